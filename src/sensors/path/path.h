/* The path-traced mode. It draws only colours, and its calls are those of fast_mode. */
#ifndef SENSORS_PATH_PATH_H
#define SENSORS_PATH_PATH_H

#include "sensors/camera/picture.h"

typedef struct path_mode path_mode;

MUST_CHECK heddle_status path_create(sensors *shared, const scene_product *product,
                                     path_mode **created);
MUST_CHECK heddle_status path_request(path_mode *mode, const picture *drawn, uint32_t kinds);
/* The pass must read the instances' transforms. */
MUST_CHECK heddle_status path_emit(path_mode *mode, const picture *drawn);

#endif
