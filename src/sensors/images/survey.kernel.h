/* The survey finds what lies behind the nearest surface. An item is a pixel of one tile. */
#ifndef SENSORS_IMAGES_SURVEY_KERNEL_H
#define SENSORS_IMAGES_SURVEY_KERNEL_H

#include "sensors/camera/picture.kernel.h"
#include "sensors/tables.kernel.h"

typedef struct survey_parameters {
    uint64_t item_count;
    picture drawn;
    table_rows groups;       /* uint32 [instance] */
    const uint32_t *parents; /* by object id */
} survey_parameters;

KERNEL_DECLARE(survey_picture);

#endif
