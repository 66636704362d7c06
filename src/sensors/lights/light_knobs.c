/* The attributes of lights that can differ between environments. */
#include <string.h>

#include "sensors/lights/light_set.h"

#define DOMES (1U << (uint32_t)LIGHT_DOME)
#define DISTANT (1U << (uint32_t)LIGHT_DISTANT)
#define RECTS (1U << (uint32_t)LIGHT_RECT)
#define ROUND (1U << (uint32_t)LIGHT_SPHERE | 1U << (uint32_t)LIGHT_DISK)
#define AREAS (RECTS | ROUND)
#define ALL (DOMES | DISTANT | AREAS)

#define AT(member) offsetof(light_settings, member)
#define MOST_STOPS 100

typedef struct light_knob {
    const char *name;
    uint32_t kinds; /* of the lights that have it */
    uint32_t offset, count, choices;
    float least, most;
    uint32_t features; /* that its other values need */
} light_knob;

static const light_knob light_knobs[] = {
    {"inputs:intensity", ALL, AT(intensity), 1, 0, 0, KNOB_LARGEST, 0},
    {"inputs:color", ALL, AT(color), 3, 0, 0, KNOB_LARGEST, 0},
    {"inputs:exposure", ALL, AT(exposure), 1, 0, -MOST_STOPS, MOST_STOPS, 0},
    {"inputs:colorTemperature", ALL, AT(temperature), 1, 0, COLDEST_LIGHT, HOTTEST_LIGHT, 0},
    {"inputs:enableColorTemperature", ALL, AT(uses_temperature), 1, 2, 0, 1, 0},
    {"inputs:diffuse", ALL, AT(diffuse), 1, 0, 0, KNOB_LARGEST, LIGHTS_HAVE_FACTORS},
    {"inputs:specular", ALL, AT(specular), 1, 0, 0, KNOB_LARGEST, LIGHTS_HAVE_FACTORS},
    {"inputs:shadow:enable", DISTANT | AREAS, AT(casts_shadows), 1, 2, 0, 1, LIGHTS_CAST_SHADOWS},
    {"inputs:shadow:enable", DOMES, AT(casts_shadows), 1, 2, 0, 1, 0},
    {"inputs:angle", DISTANT, AT(angle), 1, 0, 0, 180, LIGHTS_ARE_WIDE},
    {"inputs:radius", ROUND, AT(radius), 1, 0, 0, KNOB_LARGEST, 0},
    {"inputs:width", RECTS, AT(width), 1, 0, 0, KNOB_LARGEST, 0},
    {"inputs:height", RECTS, AT(height), 1, 0, 0, KNOB_LARGEST, 0},
    {"inputs:shaping:cone:angle", AREAS, AT(cone_angle), 1, 0, 0, 180, LIGHTS_ARE_SHAPED},
    {"inputs:shaping:cone:softness", AREAS, AT(cone_softness), 1, 0, 0, 1, 0},
    {"inputs:shaping:focus", AREAS, AT(focus), 1, 0, 0, KNOB_LARGEST, LIGHTS_ARE_SHAPED},
    {"inputs:shaping:focusTint", AREAS, AT(focus_tint), 3, 0, 0, KNOB_LARGEST, 0},
    {"heddle:file", DOMES, AT(file), 1, 0, 0, 0, 0},
};

/* Older files spell a light's inputs without their prefix. */
static bool is_asked(knob_query *query, const char *name) {
    return knob_is_asked(query, name) || (string_starts_with(name, "inputs:") &&
                                          string_equal(name + strlen("inputs:"), query->attribute));
}

static heddle_status free_knob(sensors *shared, const scene_light *light, uint32_t place,
                               const light_knob *entry) {
    light_set *set = shared->lights;
    light_freedom *freedom = &set->freedoms[place];
    if (entry->offset == AT(temperature) && !freedom->temperature) {
        TRY(diagnostics_warn(frame_describe(shared->owner)->report,
                             "%s: inputs:colorTemperature does nothing until "
                             "inputs:enableColorTemperature is set",
                             usd_prim_path(light->prim)));
    }
    bool frees_shadows = entry->offset == AT(casts_shadows);
    if ((entry->features & ~set->features) || (frees_shadows && !freedom->shadows)) {
        shared->revision++;
    }
    set->features |= entry->features;
    freedom->shadows = freedom->shadows || frees_shadows;
    freedom->temperature = freedom->temperature || entry->offset == AT(uses_temperature);
    freedom->any_file = freedom->any_file || entry->offset == AT(file);
    return set->placed ? read_dome_maps(shared) : HEDDLE_OK;
}

static heddle_status find_in_light(sensors *shared, size_t row, knob_query *query) {
    TRY(make_light_set(shared));
    light_set *set = shared->lights;
    const scene_light *light = &shared->model->lights.items[row];
    uint32_t place = set->places[row];
    if (light->kind == SCENE_DOME_LIGHT && !light->lists_files &&
        (string_equal(query->attribute, "heddle:file") ||
         strstr(query->attribute, "texture:file"))) {
        query->obstacle = "list the dome's textures in `asset[] heddle:files`, and choose among "
                          "them with heddle:file";
    }
    for (size_t index = 0; index < COUNT_OF(light_knobs); index++) {
        const light_knob *entry = &light_knobs[index];
        bool is_file = entry->offset == AT(file);
        if (!(entry->kinds >> authored_light(set, place)->kind & 1U) ||
            (is_file && !light->lists_files)) {
            continue;
        }
        if (is_asked(query, entry->name)) {
            TRY(query->will_turn ? free_knob(shared, light, place, entry) : HEDDLE_OK);
            const knob found = {.table = &set->settings,
                                .row = place,
                                .offset = entry->offset,
                                .count = entry->count,
                                .choices = is_file ? light->file_count : entry->choices,
                                .least = entry->least,
                                .most = entry->most};
            ARRAY_PUSH(query->memory, &query->found, found);
        }
    }
    return HEDDLE_OK;
}

heddle_status lights_find_knobs(sensors *shared, knob_query *query) {
    for (size_t row = 0; row < shared->model->lights.count; row++) {
        if (shared->model->lights.items[row].prim == query->prim) {
            return find_in_light(shared, row, query);
        }
    }
    return HEDDLE_OK;
}
