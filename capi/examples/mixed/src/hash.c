/* The C part: a hash function. */

#include <stddef.h>
#include <stdint.h>

#include "vprof.h"

uint32_t hash_bytes(const uint8_t *bytes, size_t length) {
    uint32_t hash = 0;
    _nvprof("bytes hashed", length);
    for (size_t at = 0; at < length; at++) {
        _vprof(bytes[at] >= 'a');
        hash = 31 * hash + bytes[at];
    }
    return hash;
}
