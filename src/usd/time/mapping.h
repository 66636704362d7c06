/* Layer offsets. */
#ifndef USD_TIME_MAPPING_H
#define USD_TIME_MAPPING_H

/* outer time = offset + scale * inner time. The scale is finite and not 0. */
typedef struct time_mapping {
    double offset, scale;
} time_mapping;

#define TIME_UNCHANGED ((time_mapping){0, 1})

/* Applies `inner` first. */
static inline time_mapping time_mapping_chain(time_mapping outer, time_mapping inner) {
    return (time_mapping){outer.offset + outer.scale * inner.offset, outer.scale * inner.scale};
}

#endif
