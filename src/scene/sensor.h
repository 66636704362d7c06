/* Reading the sensors that are not cameras. */
#ifndef SCENE_SENSOR_H
#define SCENE_SENSOR_H

#include "scene/loader.h"

#define LIDAR_TYPE "OmniLidar"
#define IMU_TYPE "IsaacImuSensor"

bool is_other_sensor(const usd_prim *prim);
/* Gives it a place among the cameras, so that it moves as they do. */
MUST_CHECK heddle_status place_other_sensor(loader *load, const visit *at);
/* Sets `lidar` or `imu`, and `sensor`, of a product that has its variables. */
MUST_CHECK heddle_status read_other_sensor(loader *load, const usd_prim *prim,
                                           scene_product *product);
/* Of the prim's heddle: attributes. `sensor` is such as "an IMU". */
void omit_misspelt_settings(loader *load, const usd_prim *prim, const char *sensor);
/* After the products. */
void omit_idle_sensors(loader *load);

MUST_CHECK heddle_status read_lidar(loader *load, const usd_prim *prim, scene_product *product);
MUST_CHECK heddle_status read_imu(loader *load, const usd_prim *prim, scene_product *product);

#endif
