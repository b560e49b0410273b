/*
 * The racy baseline of benches/probes/racy.rs, in C: one shared record, updated with plain loads and
 * stores. It is compiled by itself, as the original's library was, so no call of it is inlined.
 */

#include "racy.h"

static inline void update(struct racy *record, int64_t value) {
    record->last = value;
    record->sum += value;
    if (record->count++ == 0) {
        record->min = record->max = value;
    } else {
        record->min = value < record->min ? value : record->min;
        record->max = value > record->max ? value : record->max;
    }
}

void racy_value(struct racy *record, int64_t value) {
    update(record, value);
    if (record->hook) {
        record->hook(record);
    }
}

void racy_histogram(struct racy *record, int64_t value) {
    int bucket = 0;
    update(record, value);
    while (bucket < record->bound_count && value >= record->bounds[bucket]) {
        bucket++;
    }
    record->buckets[bucket]++;
}
