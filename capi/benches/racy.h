/* The racy baseline, which stands in for the C vprof. */

#include <stdint.h>

struct racy {
    int64_t last, count, sum, min, max;
    void (*hook)(void *record);
    int bound_count;
    const int64_t *bounds;
    int64_t buckets[8];
};

void racy_value(struct racy *record, int64_t value);
void racy_histogram(struct racy *record, int64_t value);
