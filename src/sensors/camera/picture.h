/* What the two modes of drawing share on the host. */
#ifndef SENSORS_CAMERA_PICTURE_H
#define SENSORS_CAMERA_PICTURE_H

#include "sensors/camera/picture.kernel.h"
#include "sensors/shared.h"

/* The kernels of one file that a product has needed so far. */
typedef struct picture_kernels {
    sensors *shared;
    engine_kernel source; /* without definitions */
    /* Optional: adds the mode's own. */
    void (*define)(const void *mode, const picture *drawn, text *definitions);
    const void *mode;
    ARRAY(struct picture_kernel *) made;
} picture_kernels;

/* Both specialise a kernel to the scene, the picture's size and lens, and a bit for each kind of
 * image. The first compiles in the background, and needs none of the picture's addresses. */
MUST_CHECK heddle_status picture_request_kernel(picture_kernels *kernels, const picture *drawn,
                                                uint32_t kinds);
MUST_CHECK heddle_status picture_find_kernel(picture_kernels *kernels, const picture *drawn,
                                             device_kernel *found);

/* A mode has these three calls. `drawn` is as picture_request_kernel takes it in the second, and
 * is complete in the third. */
typedef struct fast_mode fast_mode;

MUST_CHECK heddle_status fast_create(sensors *shared, fast_mode **created);
MUST_CHECK heddle_status fast_request(fast_mode *mode, const picture *drawn, uint32_t kinds);
MUST_CHECK heddle_status fast_emit(fast_mode *mode, const picture *drawn);

#endif
