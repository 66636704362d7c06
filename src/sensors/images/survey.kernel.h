/* The survey finds what lies behind the nearest surface. An item is a pixel of one picture, and a
 * warp covers a patch of them, so that its rays stay together. */
#ifndef SENSORS_IMAGES_SURVEY_KERNEL_H
#define SENSORS_IMAGES_SURVEY_KERNEL_H

#include "sensors/camera/picture.kernel.h"
#include "sensors/tables.kernel.h"

enum { PATCH_WIDTH = 8, PATCH_HEIGHT = 4, PATCH_PIXELS = PATCH_WIDTH * PATCH_HEIGHT };

KERNEL_FUNCTION uint32_t patches_over(uint32_t pixels, uint32_t patch_size) {
    return (pixels + patch_size - 1) / patch_size;
}

typedef struct survey_parameters {
    uint64_t item_count;
    picture drawn;
    table_rows groups;       /* uint32 [instance] */
    const uint32_t *parents; /* by object id */
} survey_parameters;

KERNEL_DECLARE(survey_picture);

#endif
