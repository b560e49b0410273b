/* Eight threads take a million steps each along Collatz sequences, through the same probes. */

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#include "vprof.h"

enum { THREADS = 8, STEPS = 1000000 };

/* A hook: counts the sequences that took more than 200 steps. */
static void count_long(void *vprofID) {
    _IVAR0 += _VAL > 200;
}

static void *walk(void *first) {
    uint64_t start = *(uint64_t *)first, n = start;
    int length = 0;
    _ntprof_begin("thread");
    for (int step = 0; step < STEPS; step++) {
        _nvprof("odd", n % 2);
        n = n % 2 ? 3 * n + 1 : n / 2;
        length++;
        if (n == 1) {
            _vprof(length, count_long);
            _nhprof("steps", length, 3, 50, 100, 200);
            n = start += THREADS;
            length = 0;
        }
    }
    _ntprof_end("thread");
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    uint64_t firsts[THREADS];
    for (int at = 0; at < THREADS; at++) {
        firsts[at] = 2 + at;
        if (pthread_create(&threads[at], NULL, walk, &firsts[at]) != 0) {
            fputs("cannot start a thread\n", stderr);
            return 1;
        }
    }
    for (int at = 0; at < THREADS; at++) {
        pthread_join(threads[at], NULL);
    }
    return 0;
}
