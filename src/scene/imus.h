/* A product's inertial measurement unit. */
#ifndef SCENE_IMUS_H
#define SCENE_IMUS_H

#include <stdbool.h>

/* Along the IMU's axes, in m/s² or rad/s. */
typedef struct scene_imu_errors {
    double bias[3];
    double bias_spread; /* the standard deviation of a further bias, fixed for each environment */
    double noise;       /* the standard deviation of each reading */
} scene_imu_errors;

typedef struct scene_imu {
    scene_imu_errors accelerometer, gyroscope;
    bool chooses_averaging; /* if not, its body does */
    bool averages;          /* the accelerations of a step's substeps */
} scene_imu;

#endif
