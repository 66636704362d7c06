/* Which kind of sensor fills a product. */
#include "sensors/camera/camera.h"
#include "sensors/imu/imu.h"
#include "sensors/lidar/lidar.h"

heddle_status sensors_describe_output(const scene *model, const scene_product *product,
                                      const usd_prim *variable, const char *source_name,
                                      arena *memory, output_form *described) {
    if (product->lidar) {
        return lidar_describe_output(product, variable, source_name, memory, described);
    }
    if (product->imu) {
        return imu_describe_output(source_name, described);
    }
    return camera_describe_output(model, product, source_name, memory, described);
}

heddle_status sensors_set_outputs(sensors *shared, const scene_product *product,
                                  const sensor_output *outputs, size_t count) {
    if (product->lidar) {
        return lidar_set_outputs(shared, product, outputs, count);
    }
    if (product->imu) {
        return imu_set_outputs(shared, product, outputs, count);
    }
    return camera_set_outputs(shared, product, outputs, count);
}
