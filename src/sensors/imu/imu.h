/* Inertial measurement units, as makers of a product's outputs. The first two calls are those of
 * sensors.h. */
#ifndef SENSORS_IMU_IMU_H
#define SENSORS_IMU_IMU_H

#include "sensors/tables.h"

MUST_CHECK heddle_status imu_describe_output(const char *source_name, output_form *described);
MUST_CHECK heddle_status imu_set_outputs(sensors *shared, const scene_product *product,
                                         const sensor_output *outputs, size_t count);
MUST_CHECK heddle_status imu_find_knobs(sensors *shared, knob_query *query);

#endif
