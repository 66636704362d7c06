/* Where in a picture each object is. Pixels add to it with maxima and sums of integers, whose
 * order cannot matter. */
#ifndef SENSORS_IMAGES_TALLY_KERNEL_H
#define SENSORS_IMAGES_TALLY_KERNEL_H

#include "sensors/images/kinds.kernel.h"

/* The greatest ~column, ~row, column + 1 and row + 1, so that zeros are an empty box. */
typedef struct pixel_bounds {
    uint32_t edges[4];
} pixel_bounds;

/* Only `covered` counts the objects inside this one too. */
typedef struct object_tally {
    pixel_bounds tight, loose;
    uint32_t visible, covered; /* pixels */
} object_tally;

#ifdef __CUDACC_RTC__
#define tally_add atomicAdd

/* Most pixels lie inside the box so far, and need not queue for it. */
KERNEL_FUNCTION void tally_raise(uint32_t *word, uint32_t value) {
    if (*(volatile uint32_t *)word < value) {
        atomicMax(word, value);
    }
}
#else
#define tally_add(word, count) __atomic_fetch_add((word), (count), __ATOMIC_RELAXED)

// NOLINTNEXTLINE(readability-non-const-parameter): the exchange writes it
KERNEL_FUNCTION void tally_raise(uint32_t *word, uint32_t value) {
    uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (seen < value && !__atomic_compare_exchange_n(word, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
}
#endif

KERNEL_FUNCTION void bounds_take(pixel_bounds *bounds, uint32_t column, uint32_t row) {
    tally_raise(&bounds->edges[0], ~column);
    tally_raise(&bounds->edges[1], ~row);
    tally_raise(&bounds->edges[2], column + 1);
    tally_raise(&bounds->edges[3], row + 1);
}

/* `object` is an id, from FIRST_LABEL up. */
KERNEL_FUNCTION object_tally *tally_of(const camera_images *images, uint32_t kind, uint32_t env,
                                       uint32_t tile, uint32_t object) {
    return (object_tally *)images->at[kind] +
           (((uint64_t)env * images->tile_count + tile) * images->object_count +
            (object - FIRST_LABEL));
}

#endif
