/* The PointCloud composite. */
#ifndef SENSORS_LIDAR_CLOUD_H
#define SENSORS_LIDAR_CLOUD_H

#include "sensors/lidar/fields.kernel.h"
#include "sensors/lidar/lidar.h"

/* CLOUD_COUNTS and so on, or CLOUD_FIELD_COUNT for a param that never changes. */
uint32_t find_cloud_field(const char *name);

#endif
