/* Fills one of the id maps. An item is one row of one environment. */
#ifndef SENSORS_IMAGES_MAPS_KERNEL_H
#define SENSORS_IMAGES_MAPS_KERNEL_H

#include "sensors/images/kinds.kernel.h"

enum { STABLE_CLASS_WORDS = 5 };

typedef struct map_parameters {
    uint64_t item_count;
    labels names;
    const placement *placements; /* [env, instance] by slot */
    const uint8_t *mask;         /* [env], or NULL */
    void *filled;
    uint32_t kind, row_count;
} map_parameters;

KERNEL_DECLARE(fill_map);

#endif
