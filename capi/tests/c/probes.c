/*
 * Uses every macro, in the way that its argument names. It is both C99 and C++11.
 *
 * A comment that starts with @ gives its line a name, by which the tests find it.
 */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vprof.h"

#define TWICE(n) (2 * (n))

static int add(int a, int b) {
    return a + b;
}

static void values(void) {
    /* The original's macros hid a variable of this name. */
    int id, evaluated = 0;
    for (id = 1; id <= 100; id++) {
        _vprof(id); /* @id */
        _vprof(id > 75); _vprof(TWICE(add(id, 0))); /* @two */
        _nvprof("shared", id);
        _nvprof("shared", -id); /* @negative */
        _nvprof("cast", 2.75);
        _vprof(evaluated++);
        if (id % 2)
            _nvprof("odd", id);
        else
            _nvprof("even", id);
    }
    _nvprof("extremes", INT64_MAX);
    _nvprof("extremes", INT64_MIN);
    _nvprof("extremes", UINT64_MAX);
    printf("%d", add(evaluated, 0));
}

static void histograms(void) {
    char name[] = "sizes";
    size_t limit = 10;
    int n;
    for (n = 0; n < 100; n++) {
        _hprof(n, 3, 10, 20, 50); /* @plain */
        _nhprof(name, n, 2, limit, 2.0 * (double)limit);
        _nhprof("wide", (int64_t)n << 32, 1, (int64_t)90 << 32);
        _nhprof("first two", n, 2, 1, 2, 3);
        name[0] = 'X';
        limit = 1;
    }
    printf("%s %d", name, (int)limit);
}

/* Not static, so that it is compiled even where no probe uses it. */
void every_register(void *vprofID) {
    if (!_GENPTR) {
        _GENPTR = calloc(1, sizeof(int));
    }
    _IVAR0 = ++*(int *)_GENPTR;
    _IVAR1 = (int)_VAL;
    _IVAR2--;
    _IVAR3 += _VAL % 2 == 0;
    _I64VAR0 = _COUNT;
    _I64VAR1 = _SUM;
    _I64VAR2 = _MIN;
    _I64VAR3 = _MAX;
    _DVAR0 = (double)_SUM / (double)_COUNT;
    _DVAR1 += 0.5;
    _DVAR2 = -1;
    _DVAR3 = 4;
}

void count_hits(void *vprofID) {
    _I64VAR0++;
    _IVAR0 += _I64VAR0 != _COUNT;
}

static void hooks(void) {
    int n;
    for (n = 3; n <= 12; n++) {
        _vprof(add(n, 0), every_register); /* @hooked */
        _vprof(n, NULL);
    }
}

static void timers(void) {
    int n;
    for (n = 0; n < 5; n++) {
        _ntprof_begin("outer"); /* @begin */
        _ntprof_begin("overlapping");
        _ntprof_end("outer");
        _ntprof_end("overlapping");
    }
    _ntprof_begin("never ended");
    _ntprof_end("never begun");
}

static void generated(void) {
    void *ids[7] = {NULL}, *again = NULL;
    int at, n;
    for (n = 0; n < 2; n++) {
        _jvprof_init(&ids[0]); /* @init */
        _jvprof_init(&ids[1], count_hits);
        _jnvprof_init(&ids[2], n ? "too late" : "named");
        _jnvprof_init(&ids[3], "named with hook", count_hits);
        _jnvprof_init(&ids[4], "named", NULL);
        _jhprof_init(&ids[5], 1, 5);
        _jnhprof_init(&ids[6], "named histogram", 2, 2, 4);
    }
    for (n = 0; n < 10; n++) {
        for (at = 0; at < 5; at++) {
            _jvprof(ids[at], n);
        }
        _jhprof(ids[5], n);
        _jhprof(ids[6], n);
    }
    /* Either macro records in either kind of probe. */
    _jhprof(ids[2], 10);
    _jvprof(ids[6], 10);
    /* More than the limit of probes, were each of them a new one. */
    for (n = 0; n < 100001; n++) {
        again = NULL;
        _jnvprof_init(&again, "again", count_hits);
        _jvprof(again, 1);
    }
    printf("%d", ids[0] != again);
}

static void mistakes(void) {
    const char *no_name = NULL;
    void *no_id = NULL;
    int n;
    for (n = 0; n < 10; n++) {
        _nvprof(no_name, n + 1); /* @null */
        _nhprof("falling", n, 2, 5, 5); /* @falling */
        _nhprof("too few", n, 3, 1, 2); /* @few */
        _nhprof("none", n, 0); /* @none */
        _ntprof_begin(no_name); /* @timer */
        _ntprof_end(NULL);
        _jvprof(no_id, n);
        _nvprof("caf\xe9", n);
    }
    printf("%d", !no_name && !no_id);
}

static void *hit_a_million_times(void *unused) {
    int n;
    for (n = 0; n < 1000000; n++) {
        _nvprof("million", n % 1000);
    }
    for (n = 0; n < 10000; n++) {
        _vprof(n, count_hits);
        _nhprof("bounded", n, 1, 1000);
    }
    return unused;
}

static void threads(void) {
    pthread_t all[8];
    int at;
    for (at = 0; at < 8; at++) {
        pthread_create(&all[at], NULL, hit_a_million_times, NULL);
    }
    for (at = 0; at < 8; at++) {
        pthread_join(all[at], NULL);
    }
}

/* Two sites with one expression, of which each run hits one. */
static void left(void) {
    _vprof(7); /* @left */
}

static void right(void) {
    _vprof(7); /* @right */
}

static void nothing(void) {
#ifndef DOPROF
    _vprof(declared_only_for_profiling);
#endif
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"values", values},       {"histograms", histograms}, {"hooks", hooks},
        {"timers", timers},       {"generated", generated},   {"mistakes", mistakes},
        {"threads", threads},     {"left", left},             {"right", right},
        {"nothing", nothing},
    };
    size_t at;
    for (at = 0; count == 2 && at < sizeof scenarios / sizeof scenarios[0]; at++) {
        if (strcmp(arguments[1], scenarios[at].name) == 0) {
            scenarios[at].run();
            return 0;
        }
    }
    return 2;
}
