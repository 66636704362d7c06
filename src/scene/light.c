/* Dome and distant lights. */
#include <math.h>
#include <string.h>

#include "scene/loader.h"

/* Degrees. A light no wider than the sun passes for a point. */
#define SUN_ANGLE 0.53F
/* Kelvin. */
#define WHITE_TEMPERATURE 6500

/* Blender and OpenUSD's viewer take an intensity of 1 for white, where Omniverse and our default
 * exposure take about 1,000. Lights that add up to less than the limit would give a black image. */
#define UNIT_LIGHTS_LIMIT 12
#define UNIT_LIGHTS_GAIN 1000

static const unread_attribute unread[] = {
    {"inputs:texture:file", 0},
    {"texture:file", 0},
    {"inputs:diffuse", 1},
    {"inputs:shadow:color", 0},
    {"inputs:shadow:distance", -1},
    {"inputs:shaping:cone:angle", 180},
    {"collection:lightLink:includeRoot", 1},
    {"collection:shadowLink:includeRoot", 1},
    {NULL, 0},
};

/* Older files spell a light's inputs without their prefix. */
static const char *spelling(const usd_prim *prim, const char *input) {
    return has_value(prim, input) ? input : input + strlen("inputs:");
}

static heddle_status read_color(const usd_prim *prim, scene_light *light) {
    double intensity = light->kind == SCENE_DISTANT_LIGHT ? 50000 : 1;
    double exposure = 0;
    TRY(read_finite(prim, spelling(prim, "inputs:color"), 3, light->color));
    TRY(read_not_negative(prim, spelling(prim, "inputs:intensity"), &intensity));
    TRY(read_finite(prim, spelling(prim, "inputs:exposure"), 1, &exposure));
    for (int channel = 0; channel < 3; channel++) {
        light->color[channel] *= intensity * exp2(exposure);
        if (!is_in_range(light->color[channel]) || light->color[channel] < 0) {
            return USD_FAIL(prim, NULL, "color * intensity * 2^exposure must be from 0 to 1e15");
        }
    }
    return HEDDLE_OK;
}

/* The light shines down its -Z axis. */
static heddle_status read_direction(const visit *at, scene_light *light) {
    const double *z = at->transform.at[2];
    double length = sqrt(z[0] * z[0] + z[1] * z[1] + z[2] * z[2]);
    if (!isnormal(length)) {
        return USD_FAIL(at->prim, "xformOpOrder",
                        "the light has no direction; remove the scale of 0 from its transform");
    }
    for (int axis = 0; axis < 3; axis++) {
        light->direction[axis] = z[axis] / length;
    }
    return HEDDLE_OK;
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

static heddle_status omit_temperature(loader *load, const usd_prim *prim) {
    double is_enabled = 0;
    double kelvin = WHITE_TEMPERATURE;
    TRY(usd_read_numbers(prim, spelling(prim, "inputs:enableColorTemperature"), 1, &is_enabled));
    TRY(usd_read_numbers(prim, spelling(prim, "inputs:colorTemperature"), 1, &kelvin));
    if (is_enabled != 0 && kelvin != WHITE_TEMPERATURE) {
        omit(load, prim, "inputs:colorTemperature is ignored; set inputs:color");
    }
    return HEDDLE_OK;
}

static bool is_visible_at_start(const loader *load, const visit *at) {
    const motion_keys *animation = &load->model->animation;
    motion_tables tables = {.steps = animation->steps.items, .numbers = animation->numbers.items};
    return motion_is_visible(&tables, at->visibility, animation->start_time);
}

heddle_status read_light(loader *load, const visit *at, scene_light_kind kind) {
    scene_light light = {.prim = at->prim,
                         .kind = kind,
                         .color = {1, 1, 1},
                         .transform = at->transform,
                         .mount = mount_of(at)};
    double shadows = 1;
    TRY(read_color(at->prim, &light));
    TRY(read_finite(at->prim, spelling(at->prim, "inputs:shadow:enable"), 1, &shadows));
    light.casts_shadows = shadows != 0;
    if (kind == SCENE_DOME_LIGHT) {
        light.mount = (scene_mount){SCENE_NONE, MOTION_NONE, NULL, SCENE_NONE};
        if (at->visibility != MOTION_NONE) {
            omit(
                load, at->prim,
                "a dome's animated visibility does not play; it keeps its value at the start time");
        }
        if (!is_visible_at_start(load, at)) {
            return HEDDLE_OK;
        }
    } else {
        double angle = 0;
        TRY(read_direction(at, &light));
        TRY(read_finite(at->prim, spelling(at->prim, "inputs:angle"), 1, &angle));
        if (angle > SUN_ANGLE) {
            omit(load, at->prim, "inputs:angle is ignored; shadows have hard edges");
        }
    }
    omit_attributes(load, at->prim, unread);
    omit_links(load, at->prim);
    ARRAY_PUSH(&load->model->memory, &load->model->lights, light);
    return omit_temperature(load, at->prim);
}

void convert_unit_lights(scene *model) {
    for (size_t index = 0; index < model->products.count; index++) {
        const scene_product *product = &model->products.items[index];
        for (size_t tile = 0; tile < product->tiles.count; tile++) {
            if (model->cameras.items[product->tiles.items[tile].camera].sets_exposure) {
                return;
            }
        }
    }
    double total = 0;
    for (size_t index = 0; index < model->lights.count; index++) {
        const double *color = model->lights.items[index].color;
        total += fmax(fmax(color[0], color[1]), color[2]);
    }
    for (size_t index = 0; total < UNIT_LIGHTS_LIMIT && index < model->lights.count; index++) {
        for (int channel = 0; channel < 3; channel++) {
            model->lights.items[index].color[channel] *= UNIT_LIGHTS_GAIN;
        }
    }
}
