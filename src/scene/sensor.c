#include "scene/sensor.h"

bool is_other_sensor(const usd_prim *prim) {
    return string_equal(usd_prim_type(prim), LIDAR_TYPE) ||
           string_equal(usd_prim_type(prim), IMU_TYPE);
}

bool scene_is_sensor(const usd_prim *prim) {
    return string_equal(usd_prim_type(prim), "Camera") || is_other_sensor(prim);
}

heddle_status place_other_sensor(loader *load, const visit *at) {
    scene_camera placed = {
        .prim = at->prim, .transform = at->transform, .mount = mount_of(at), .has_no_lens = true};
    placed.mount.visibility = MOTION_NONE;
    if (is_singular(&at->transform)) {
        return USD_FAIL(at->prim, "xformOpOrder",
                        "the sensor's world transform is singular; look for a scale of 0 on it "
                        "or on an ancestor");
    }
    ARRAY_PUSH(&load->model->memory, &load->model->cameras, placed);
    return HEDDLE_OK;
}

heddle_status read_other_sensor(loader *load, const usd_prim *prim, scene_product *product) {
    const scene *model = load->model;
    if (usd_property_targets(usd_prim_property(product->prim, "camera"))->count > 1) {
        return USD_FAIL(product->prim, "camera",
                        "camera names %s among others; give each lidar or IMU a RenderProduct of "
                        "its own",
                        usd_prim_path(prim));
    }
    for (product->sensor = 0; product->sensor < model->cameras.count; product->sensor++) {
        if (model->cameras.items[product->sensor].prim == prim) {
            return string_equal(usd_prim_type(prim), LIDAR_TYPE) ? read_lidar(load, prim, product)
                                                                 : read_imu(load, prim, product);
        }
    }
    return USD_FAIL(product->prim, "camera",
                    "camera names %s, which has no place in the world; move it under an Xform",
                    usd_prim_path(prim));
}

void omit_misspelt_settings(loader *load, const usd_prim *prim, const char *sensor) {
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const char *name = usd_property_name(usd_prim_property_at(prim, index));
        usd_definition definition;
        if (string_starts_with(name, "heddle:") &&
            !usd_schema_property(prim, name, &load->scratch, &definition)) {
            omit(load, prim, "%s is no attribute of %s, and is ignored", name, sensor);
        }
    }
}

void omit_idle_sensors(loader *load) {
    const scene *model = load->model;
    string_map named = {0};
    for (size_t index = 0; index < load->products.count; index++) {
        const string_list *targets =
            usd_property_targets(usd_prim_property(load->products.items[index], "camera"));
        for (size_t target = 0; target < targets->count; target++) {
            string_map_put(&load->scratch, &named, targets->items[target], load);
        }
    }
    for (size_t row = 0; row < model->cameras.count; row++) {
        const scene_camera *next = &model->cameras.items[row];
        if (next->has_no_lens && !string_map_get(&named, usd_prim_path(next->prim))) {
            omit(load, next->prim,
                 "a sensor measures nothing until a RenderProduct's camera names it");
        }
    }
}
