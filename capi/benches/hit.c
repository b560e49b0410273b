/*
 * The cost of one hit from C, against the racy baseline in the same run. The cases take turns, so
 * that all meet the same state of the machine. The Makefile checks that every hit was counted.
 */

#define _POSIX_C_SOURCE 199309L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "racy.h"
#include "vprof.h"

/* VALUES is too many for the branch predictor to learn. */
enum { VALUES = 1 << 16, PASSES = 8, ROUNDS = 201 };

static int64_t values[VALUES];
static void *generated;

/* A site of the original keeps its record in a static, and tests it at each hit. */
#define RACY_SITE(function, value)                                                               \
    do {                                                                                         \
        static struct racy *record;                                                              \
        if (!record) {                                                                           \
            record = new_record();                                                               \
        }                                                                                        \
        function(record, value);                                                                 \
    } while (0)

static struct racy *new_record(void) {
    static const int64_t bounds[] = {1000, 5000, 5001, 10000};
    struct racy *record = calloc(1, sizeof *record);
    record->bound_count = 4;
    record->bounds = bounds;
    return record;
}

static void add_to_register(void *vprofID) {
    _I64VAR0 += _VAL;
}

#define CASE(name, hit)                                                                          \
    static void name(void) {                                                                     \
        for (int at = 0; at < VALUES; at++) {                                                    \
            int64_t value = values[at];                                                          \
            hit;                                                                                 \
        }                                                                                        \
    }

CASE(racy, RACY_SITE(racy_value, value))
CASE(small, _nvprof("small", value))
CASE(around_zero, _nvprof("around zero", value - 6000))
CASE(large, _nvprof("large", value * 1000))
CASE(by_id, _jvprof(generated, value))
CASE(hooked, _vprof(value, add_to_register))
CASE(racy_bounded, RACY_SITE(racy_histogram, value))
CASE(bounded, _nhprof("bounded", value, 4, 1000, 5000, 5001, 10000))

static struct {
    const char *name;
    void (*pass)(void);
    /* The index of the case to compare with. */
    int against;
    double nanos[ROUNDS];
} cases[] = {
    {"racy baseline", racy, 0, {0}},
    {"racy histogram", racy_bounded, 1, {0}},
    {"_nvprof, below 12,000", small, 0, {0}},
    {"_nvprof, around zero", around_zero, 0, {0}},
    {"_nvprof, below 12,000,000", large, 0, {0}},
    {"_jvprof, below 12,000", by_id, 0, {0}},
    {"_vprof with a hook", hooked, 0, {0}},
    {"_nhprof, four bounds", bounded, 1, {0}},
};

enum { CASES = sizeof cases / sizeof cases[0] };

static double now_in_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The median over the rounds of `nanos`, each divided by that of `other` if there is one. */
static double median(const double *nanos, const double *other) {
    double sorted[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        sorted[round] = other ? nanos[round] / other[round] : nanos[round];
    }
    qsort(sorted, ROUNDS, sizeof sorted[0], ascending);
    return sorted[ROUNDS / 2];
}

int main(void) {
    for (int at = 0; at < VALUES; at++) {
        values[at] = rand() % 12000;
    }
    _jnvprof_init(&generated, "by id");

    for (int round = 0; round < ROUNDS; round++) {
        for (int at = 0; at < CASES; at++) {
            double start = now_in_nanos();
            for (int pass = 0; pass < PASSES; pass++) {
                cases[at].pass();
            }
            cases[at].nanos[round] = (now_in_nanos() - start) / (PASSES * VALUES);
        }
    }

    printf("%-28s%8s%8s  against\n", "case", "ns", "ratio");
    for (int at = 0; at < CASES; at++) {
        const int against = cases[at].against;
        printf("%-28s%8.2f", cases[at].name, median(cases[at].nanos, NULL));
        if (against != at) {
            printf("%8.2f  %s", median(cases[at].nanos, cases[against].nanos), cases[against].name);
        }
        printf("\n");
    }
    printf("Medians of %d interleaved rounds.\n", ROUNDS);
    return 0;
}
