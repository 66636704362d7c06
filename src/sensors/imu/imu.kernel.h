/* An IMU's readings, from the accelerations that physics found. Nothing is differenced, so a write
 * of the state makes no spike. An item is an environment. */
#ifndef SENSORS_IMU_IMU_KERNEL_H
#define SENSORS_IMU_IMU_KERNEL_H

#include "sensors/moving.kernel.h"
#include "sensors/tables.kernel.h"

enum { IMU_ACCELERATION, IMU_ANGULAR_VELOCITY, IMU_ORIENTATION, IMU_OUTPUT_COUNT };

typedef struct imu_errors {
    vector3 bias;
    float bias_spread, noise;
} imu_errors;

/* What may differ by environment. */
typedef struct imu_settings {
    imu_errors accelerometer, gyroscope;
} imu_settings;

/* Of a body's centre of mass, and about it. */
typedef struct body_acceleration {
    vector3 linear, angular;
} body_acceleration;

/* Zeros are a new one. */
typedef struct imu_memory {
    uint64_t frames;
    body_acceleration sum; /* of the substeps before the latest: in the body's axes, less gravity */
    uint32_t substeps;
    uint32_t is_unread; /* no frame has read the latest, so the sum goes on */
} imu_memory;

typedef struct imu_parameters {
    uint64_t item_count;
    moving_bodies bodies;
    const body_acceleration *accelerations; /* [env, body] in the latest substep */
    const vector3 *gravity;                 /* [env] */
    const affine *transforms;               /* [env, sensor_count] */
    imu_memory *memories;                   /* [env] */
    table_rows settings;
    const uint8_t *mask;
    void *outputs[IMU_OUTPUT_COUNT]; /* NULL where it is not wanted */
    uint64_t key, first_env;
    uint32_t body, sensor, sensor_count;
    float meters_per_unit;
    uint32_t is_refresh;
} imu_parameters;

KERNEL_DECLARE(sum_accelerations);
KERNEL_DECLARE(read_imus);

#endif
