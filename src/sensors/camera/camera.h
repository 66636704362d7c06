/* Cameras, as makers of a product's outputs. The calls are those of sensors.h. */
#ifndef SENSORS_CAMERA_CAMERA_H
#define SENSORS_CAMERA_CAMERA_H

#include "sensors/shared.h"

MUST_CHECK heddle_status camera_describe_output(const scene *model, const scene_product *product,
                                                const char *source_name, arena *memory,
                                                output_form *described);
MUST_CHECK heddle_status camera_set_outputs(sensors *shared, const scene_product *product,
                                            const sensor_output *outputs, size_t count);

#endif
