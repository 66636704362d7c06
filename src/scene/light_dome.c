/* What a dome has beyond other lights. */
#include "scene/light_reader.h"

static heddle_status add_dome_files(loader *load, scene_light *light, const char *attribute,
                                    size_t count) {
    scene *model = load->model;
    texture_space space = texture_space_named(
        usd_property_metadata_text(usd_prim_property(light->prim, attribute), "colorSpace"));
    light->first_file = (uint32_t)model->dome_files.count;
    for (size_t element = 0; element < count; element++) {
        uint32_t texture = SCENE_NONE;
        TRY(add_texture(load, light->prim, attribute, element, space, &texture));
        if (texture != SCENE_NONE || light->lists_files) {
            ARRAY_PUSH(&model->memory, &model->dome_files, texture);
            light->file_count++;
        }
    }
    return HEDDLE_OK;
}

static heddle_status read_dome_files(loader *load, scene_light *light) {
    const usd_prim *prim = light->prim;
    const char *own = spelling(prim, "inputs:texture:file");
    const usd_value *listed = usd_property_value(usd_prim_property(prim, "heddle:files"));
    light->lists_files = listed && listed->count;
    if (!light->lists_files) {
        if (has_value(prim, "heddle:file")) {
            omit(load, prim, "heddle:file is ignored without an asset[] heddle:files");
        }
        return add_dome_files(load, light, own, 1);
    }
    if (listed->scalar != USD_SCALAR_ASSET || !listed->is_array) {
        return USD_FAIL(prim, "heddle:files", "heddle:files must be declared asset[]");
    }
    const char *own_path = "";
    TRY(usd_read_text(prim, own, &own_path));
    double file = 0;
    for (size_t index = 0; *own_path && index < listed->count; index++) {
        file = string_equal(((const char *const *)listed->data)[index], own_path) ? (double)index
                                                                                  : file;
    }
    TRY(read_finite(prim, "heddle:file", 1, &file));
    if (file < 0 || file >= (double)listed->count || file != floor(file)) {
        return USD_FAIL(prim, "heddle:file",
                        "heddle:file must be a whole number below %zu, the length of heddle:files",
                        listed->count);
    }
    light->file = (uint32_t)file;
    return add_dome_files(load, light, "heddle:files", listed->count);
}

heddle_status read_dome(loader *load, scene_light *light) {
    enum { SCENE_POLE, Y_POLE, Z_POLE };
    static const char *const poles[] = {"scene", "Y", "Z", NULL};
    static const char *const formats[] = {"automatic", "latlong", NULL};
    static const unread_attribute shaping[] = {
        {"inputs:shaping:cone:angle", 180}, {"inputs:shaping:focus", 0}, {NULL, 0}};
    const usd_prim *prim = light->prim;
    if (string_equal(usd_prim_type(prim), "DomeLight_1")) {
        int pole = SCENE_POLE;
        TRY(read_choice(prim, "poleAxis", poles, &pole));
        light->has_z_pole = pole == Z_POLE || (pole == SCENE_POLE && load->model->up_axis == 2);
    }
    const matrix4 *transform = &light->transform;
    if (axis_length(transform, 0) * axis_length(transform, 1) * axis_length(transform, 2) == 0) {
        omit(load, prim, COLLAPSED_LIGHT_REASON);
    }
    omit_attributes(load, prim, shaping);
    TRY(read_dome_files(load, light));
    const char *format = formats[0];
    TRY(usd_read_text(prim, spelling(prim, "inputs:texture:format"), &format));
    if (light->file_count && !is_listed(format, formats)) {
        omit(load, prim, "inputs:texture:format is ignored; a dome's texture is read as latlong");
    }
    return HEDDLE_OK;
}
