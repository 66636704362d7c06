/* The lights of UsdLux. */
#include "scene/light_reader.h"

/* Blender and OpenUSD's viewer take an intensity of 1 for white, where Omniverse and our default
 * exposure take about 1,000. Lights that add up to less than the limit would give a black image. */
#define UNIT_LIGHTS_LIMIT 12
#define UNIT_LIGHTS_GAIN 1000
#define UNIT_LIGHTS_REASON                                                                         \
    "these lights are so weak that an intensity of 1 is taken for white, and each counts 1,000 "   \
    "times; to choose, set `float " LIGHT_SCALE "` on them or above them"
/* To judge its brightness, an area light is taken to fill this much of the sky; or if it is
 * normalised, to be this many metres away. */
#define USUAL_SKY_SHARE 0.1
#define USUAL_DISTANCE 2.0

static const unread_attribute unread[] = {
    {"inputs:shadow:color", 0},
    {"shadow:color", 0},
    {"inputs:shadow:distance", -1},
    {"shadow:distance", -1},
    {"inputs:shaping:ies:file", 0},
    {"shaping:ies:file", 0},
    {"collection:lightLink:includeRoot", 1},
    {"collection:shadowLink:includeRoot", 1},
    {NULL, 0},
};

bool find_light_kind(const usd_prim *prim, scene_light_kind *kind) {
    static const struct {
        const char *type;
        scene_light_kind kind;
    } types[] = {{"DomeLight", SCENE_DOME_LIGHT},       {"DomeLight_1", SCENE_DOME_LIGHT},
                 {"DistantLight", SCENE_DISTANT_LIGHT}, {"SphereLight", SCENE_SPHERE_LIGHT},
                 {"RectLight", SCENE_RECT_LIGHT},       {"DiskLight", SCENE_DISK_LIGHT}};
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        if (string_equal(usd_prim_type(prim), types[index].type)) {
            *kind = types[index].kind;
            return true;
        }
    }
    return false;
}

scene_light default_light(scene_light_kind kind) {
    return (scene_light){.kind = kind,
                         .color = {1, 1, 1},
                         .intensity = kind == SCENE_DISTANT_LIGHT ? 50000 : 1,
                         .gain = 1,
                         .temperature = 6500,
                         .diffuse = 1,
                         .specular = 1,
                         .radius = 0.5,
                         .width = 1,
                         .height = 1,
                         .angle = 0.53,
                         .cone_angle = 180,
                         .casts_shadows = true,
                         .transform = matrix4_identity()};
}

static heddle_status read_amount(const usd_prim *prim, const char *input, double *amount) {
    return read_not_negative(prim, spelling(prim, input), amount);
}

static heddle_status read_switch(const usd_prim *prim, const char *name, bool *is_on) {
    double number = *is_on;
    TRY(read_finite(prim, name, 1, &number));
    *is_on = number != 0;
    return HEDDLE_OK;
}

static heddle_status read_emission(const usd_prim *prim, scene_light *light) {
    TRY(read_finite(prim, spelling(prim, "inputs:color"), 3, light->color));
    TRY(read_amount(prim, "inputs:intensity", &light->intensity));
    TRY(read_finite(prim, spelling(prim, "inputs:exposure"), 1, &light->exposure));
    for (int channel = 0; channel < 3; channel++) {
        if (!is_in_range(light->color[channel] * light->intensity * exp2(light->exposure)) ||
            light->color[channel] < 0) {
            return USD_FAIL(prim, NULL, "color * intensity * 2^exposure must be from 0 to 1e15");
        }
    }
    TRY(read_switch(prim, spelling(prim, "inputs:enableColorTemperature"),
                    &light->uses_temperature));
    TRY(read_finite(prim, spelling(prim, "inputs:colorTemperature"), 1, &light->temperature));
    TRY(read_amount(prim, "inputs:diffuse", &light->diffuse));
    TRY(read_amount(prim, "inputs:specular", &light->specular));
    return read_switch(prim, spelling(prim, "inputs:shadow:enable"), &light->casts_shadows);
}

static heddle_status read_distant(loader *load, scene_light *light) {
    if (!isnormal(axis_length(&light->transform, 2))) {
        return USD_FAIL(light->prim, "xformOpOrder",
                        "the light has no direction; remove the scale of 0 from its transform");
    }
    TRY(read_finite(light->prim, spelling(light->prim, "inputs:angle"), 1, &light->angle));
    if (light->angle > 180) {
        omit(load, light->prim, "inputs:angle stops at 180 degrees; for more, use a DomeLight");
    }
    return HEDDLE_OK;
}

static heddle_status read_shaping(const usd_prim *prim, scene_light *light) {
    const string_list *schemas = usd_prim_api_schemas(prim);
    for (size_t index = 0; index < schemas->count; index++) {
        if (string_equal(schemas->items[index], "ShapingAPI")) {
            light->cone_angle = 90;
        }
    }
    TRY(read_amount(prim, "inputs:shaping:cone:angle", &light->cone_angle));
    TRY(read_finite(prim, spelling(prim, "inputs:shaping:cone:softness"), 1,
                    &light->cone_softness));
    TRY(read_finite(prim, spelling(prim, "inputs:shaping:focus"), 1, &light->focus));
    const char *tint = spelling(prim, "inputs:shaping:focusTint");
    TRY(read_finite(prim, tint, 3, light->focus_tint));
    return fmin(fmin(light->focus_tint[0], light->focus_tint[1]), light->focus_tint[2]) < 0
               ? USD_FAIL(prim, tint, "%s must not be negative", tint)
               : HEDDLE_OK;
}

static heddle_status read_area(loader *load, scene_light *light) {
    static const unread_attribute textures[] = {
        {"inputs:texture:file", 0}, {"texture:file", 0}, {NULL, 0}};
    const usd_prim *prim = light->prim;
    TRY(read_switch(prim, spelling(prim, "inputs:normalize"), &light->normalizes));
    if (light->kind == SCENE_RECT_LIGHT) {
        TRY(read_amount(prim, "inputs:width", &light->width));
        TRY(read_amount(prim, "inputs:height", &light->height));
        omit_attributes(load, prim, textures);
    } else {
        TRY(read_amount(prim, "inputs:radius", &light->radius));
    }
    double x = axis_length(&light->transform, 0), y = axis_length(&light->transform, 1);
    double z = light->kind == SCENE_SPHERE_LIGHT ? axis_length(&light->transform, 2) : x;
    if (x * y * z == 0) {
        omit(load, prim, COLLAPSED_LIGHT_REASON);
    } else if (light->radius * light->width * light->height == 0 && !light->normalizes) {
        omit(load, prim, "a light with a size of 0 gives no light; set inputs:normalize");
    } else if (light->kind == SCENE_SPHERE_LIGHT &&
               fmax(fmax(x, y), z) > 1.01 * fmin(fmin(x, y), z)) {
        omit(load, prim, "a SphereLight stays round, with the mean of its uneven scale");
    }
    TRY(light->kind == SCENE_SPHERE_LIGHT ? read_switch(prim, "treatAsPoint", &light->is_point)
                                          : HEDDLE_OK);
    return read_shaping(prim, light);
}

static void omit_links(loader *load, const usd_prim *prim) {
    static const char *const links[] = {"collection:lightLink:excludes",
                                        "collection:shadowLink:excludes", "light:filters"};
    for (size_t index = 0; index < COUNT_OF(links); index++) {
        if (usd_property_targets(usd_prim_property(prim, links[index]))->count) {
            omit(load, prim, "%s is ignored", links[index]);
        }
    }
}

static const usd_prim *scale_owner(const usd_prim *prim) {
    while (prim && !has_value(prim, LIGHT_SCALE)) {
        prim = usd_prim_parent(prim);
    }
    return prim;
}

heddle_status read_light(loader *load, const visit *at, scene_light_kind kind) {
    scene_light light = default_light(kind);
    light.prim = at->prim;
    light.transform = at->transform;
    light.mount = mount_of(at);
    TRY(read_emission(at->prim, &light));
    const usd_prim *owner = scale_owner(at->prim);
    TRY(owner ? read_not_negative(owner, LIGHT_SCALE, &light.gain) : HEDDLE_OK);
    if (kind == SCENE_DOME_LIGHT) {
        TRY(read_dome(load, &light));
    } else {
        TRY(kind == SCENE_DISTANT_LIGHT ? read_distant(load, &light) : read_area(load, &light));
    }
    omit_attributes(load, at->prim, unread);
    omit_links(load, at->prim);
    ARRAY_PUSH(&load->model->memory, &load->model->lights, light);
    return HEDDLE_OK;
}

static double brightness_of(const scene_light *light) {
    double share = 1;
    if (light->normalizes) {
        double sides = light->kind == SCENE_SPHERE_LIGHT ? 4 : 1;
        share = 1 / (sides * M_PI * USUAL_DISTANCE * USUAL_DISTANCE);
    } else if (light->kind != SCENE_DOME_LIGHT && light->kind != SCENE_DISTANT_LIGHT) {
        share = USUAL_SKY_SHARE;
    }
    return fmax(fmax(light->color[0], light->color[1]), light->color[2]) * light->intensity *
           exp2(light->exposure) * light->gain * share;
}

double scene_brightness(const scene *model) {
    double total = 0;
    for (size_t index = 0; index < model->lights.count; index++) {
        total += brightness_of(&model->lights.items[index]);
    }
    return total;
}

void convert_unit_lights(loader *load) {
    scene *model = load->model;
    for (size_t index = 0; index < model->products.count; index++) {
        const scene_product *product = &model->products.items[index];
        for (size_t tile = 0; tile < product->tiles.count; tile++) {
            if (model->cameras.items[product->tiles.items[tile].camera].sets_exposure) {
                return;
            }
        }
    }
    for (size_t index = 0; index < model->lights.count; index++) {
        if (scale_owner(model->lights.items[index].prim)) {
            return;
        }
    }
    bool is_dim = scene_brightness(model) < UNIT_LIGHTS_LIMIT;
    for (size_t index = 0; is_dim && index < model->lights.count; index++) {
        model->lights.items[index].gain = UNIT_LIGHTS_GAIN;
        omit_minor(load, model->lights.items[index].prim, UNIT_LIGHTS_REASON);
    }
}
