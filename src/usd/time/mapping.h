/* Layer offsets. */
#ifndef USD_TIME_MAPPING_H
#define USD_TIME_MAPPING_H

#include <stdbool.h>

/* outer time = offset + scale * inner time. The scale is finite and not 0. */
typedef struct time_mapping {
    double offset, scale;
} time_mapping;

#define TIME_UNCHANGED ((time_mapping){0, 1})

/* Applies `inner` first. */
static inline time_mapping time_mapping_chain(time_mapping outer, time_mapping inner) {
    return (time_mapping){outer.offset + outer.scale * inner.offset, outer.scale * inner.scale};
}

static inline bool time_mapping_is_unchanged(time_mapping time) {
    return time.offset == 0 && time.scale == 1;
}

static inline double time_to_outer(time_mapping time, double inner) {
    return inner * time.scale + time.offset;
}

static inline time_mapping time_mapping_inverse(time_mapping time) {
    double scale = 1 / time.scale;
    return (time_mapping){-time.offset * scale, scale};
}

/* Rounded as in OpenUSD, since the last bit decides which side of a sample a time falls on. */
static inline double time_to_inner(time_mapping time, double outer) {
    return time_to_outer(time_mapping_inverse(time), outer);
}

#endif
