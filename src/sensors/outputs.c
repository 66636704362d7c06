/* Which kind of sensor fills a product. */
#include "sensors/camera/camera.h"

heddle_status sensors_describe_output(const scene *model, const scene_product *product,
                                      const usd_prim *variable, const char *source_name,
                                      arena *memory, output_form *described) {
    (void)variable;
    return camera_describe_output(model, product, source_name, memory, described);
}

heddle_status sensors_set_outputs(sensors *shared, const scene_product *product,
                                  const sensor_output *outputs, size_t count) {
    return camera_set_outputs(shared, product, outputs, count);
}
