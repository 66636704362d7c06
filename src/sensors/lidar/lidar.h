/* Lidars, as makers of a product's outputs. The first two calls are those of sensors.h. */
#ifndef SENSORS_LIDAR_LIDAR_H
#define SENSORS_LIDAR_LIDAR_H

#include "sensors/tables.h"

MUST_CHECK heddle_status lidar_describe_output(const scene_product *product,
                                               const usd_prim *variable, const char *source_name,
                                               arena *memory, output_form *described);
MUST_CHECK heddle_status lidar_set_outputs(sensors *shared, const scene_product *product,
                                           const sensor_output *outputs, size_t count);
MUST_CHECK heddle_status lidar_find_knobs(sensors *shared, knob_query *query);

#endif
