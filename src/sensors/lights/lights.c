/* The scene's lights, as a table of settings and as cameras see them. */
#include "sensors/lights/light_set.h"

/* A white surface with less exposed light than this comes out below 40 of 255. */
#define DARKNESS 0.03
/* Degrees. A distant light up to this wide is taken to set all at once. */
#define NARROW_ANGLE 2

static light_settings settings_of(const scene_light *light, size_t row) {
    static const uint32_t kinds[] = {[SCENE_DOME_LIGHT] = LIGHT_DOME,
                                     [SCENE_DISTANT_LIGHT] = LIGHT_DISTANT,
                                     [SCENE_SPHERE_LIGHT] = LIGHT_SPHERE,
                                     [SCENE_RECT_LIGHT] = LIGHT_RECT,
                                     [SCENE_DISK_LIGHT] = LIGHT_DISK};
    return (light_settings){.color = vector_from_doubles(light->color),
                            .intensity = (float)light->intensity,
                            .exposure = (float)light->exposure,
                            .temperature = (float)light->temperature,
                            .uses_temperature = light->uses_temperature,
                            .normalizes = light->normalizes,
                            .casts_shadows = light->casts_shadows,
                            .diffuse = (float)light->diffuse,
                            .specular = (float)light->specular,
                            .radius = (float)light->radius,
                            .width = (float)light->width,
                            .height = (float)light->height,
                            .angle = (float)light->angle,
                            .cone_angle = (float)light->cone_angle,
                            .cone_softness = (float)light->cone_softness,
                            .focus = (float)light->focus,
                            .focus_tint = vector_from_doubles(light->focus_tint),
                            .file = light->file,
                            .first_map = light->file_count ? 1 + light->first_file : 0,
                            .kind = kinds[light->kind],
                            .is_point = light->is_point,
                            .has_z_pole = light->has_z_pole,
                            .row = (uint32_t)row,
                            .gain = (float)light->gain};
}

static uint32_t features_of(const light_settings *light) {
    uint32_t features = light->diffuse != 1 || light->specular != 1 ? LIGHTS_HAVE_FACTORS : 0;
    if (light->kind == LIGHT_DOME) {
        return features | (light->first_map ? LIGHTS_HAVE_MAPS : 0);
    }
    bool is_wide = light->kind == LIGHT_DISTANT ? light->angle > NARROW_ANGLE : !light->is_point;
    return features | (light->casts_shadows ? LIGHTS_CAST_SHADOWS : 0) |
           (is_wide ? LIGHTS_ARE_WIDE : 0) |
           (light->cone_angle < 180 || light->focus > 0 ? LIGHTS_ARE_SHAPED : 0);
}

heddle_status make_light_set(sensors *shared) {
    if (shared->lights) {
        return HEDDLE_OK;
    }
    scene_light stand_in = default_light(SCENE_DOME_LIGHT);
    stand_in.intensity = DEFAULT_DOME_INTENSITY;
    const scene *model = shared->model;
    const scene_light *lights = model->lights.count ? model->lights.items : &stand_in;
    size_t total = model->lights.count ? model->lights.count : 1;
    arena *memory = frame_memory(shared->owner);
    light_set *set = ARENA_NEW(memory, light_set, 1);
    set->places = ARENA_NEW(memory, uint32_t, total);
    set->freedoms = ARENA_NEW(memory, light_freedom, total);
    for (size_t row = 0; row < total; row++) {
        set->count += lights[row].kind != SCENE_DOME_LIGHT;
    }
    light_settings *rows = ARENA_NEW(memory, light_settings, total);
    uint32_t next_light = 0, next_dome = set->count;
    for (size_t row = 0; row < total; row++) {
        const light_settings made = settings_of(&lights[row], row);
        set->places[row] = made.kind == LIGHT_DOME ? next_dome++ : next_light++;
        rows[set->places[row]] = made;
        set->freedoms[set->places[row]] =
            (light_freedom){.shadows = made.casts_shadows, .temperature = made.uses_temperature};
        set->kinds |= made.kind == LIGHT_DOME ? 0 : 1U << made.kind;
        set->features |= features_of(&made);
    }
    TRY(table_create(shared, "light.settings", rows, total, sizeof *rows, &set->settings));
    set->settings.follow = place_lights_again;
    shared->lights = set;
    return HEDDLE_OK;
}

static heddle_status warn_of_darkness(const sensors *shared, const scene_product *product) {
    const scene *model = shared->model;
    diagnostics *report = frame_describe(shared->owner)->report;
    if (!model->instances.count) {
        return HEDDLE_OK;
    }
    if (!model->lights.count) {
        return diagnostics_warn(report,
                                "%s: the scene has no light, so a white dome of intensity %.0f "
                                "lights it",
                                usd_prim_path(product->prim), DEFAULT_DOME_INTENSITY);
    }
    double exposure = INFINITY;
    for (size_t index = 0; index < product->tiles.count; index++) {
        exposure =
            fmin(exposure, model->cameras.items[product->tiles.items[index].camera].exposure);
    }
    if (scene_brightness(model) * exposure < DARKNESS) {
        return diagnostics_warn(report,
                                "%s: the lights are too dim to show; raise their intensity (1000 "
                                "suits a dome, 3000 a distant light), their " LIGHT_SCALE
                                " or the camera's exposure",
                                usd_prim_path(product->prim));
    }
    return HEDDLE_OK;
}

/* All that specialises a kernel, under the present revision. */
static lighting describe_lights(const sensors *shared, const lighting *prepared) {
    const light_set *set = shared->lights;
    lighting view = *prepared;
    if (!prepared->asked_sets) {
        return view;
    }
    view.count = set->count;
    view.dome_count = (uint32_t)set->settings.count - set->count;
    view.kinds = set->kinds;
    view.features = set->features;
    bool has_shadows = false;
    for (uint32_t dome = 0; dome < view.dome_count; dome++) {
        has_shadows = has_shadows || light_may_cast_shadows(shared, set->count + dome);
    }
    view.dome_rays = has_shadows ? view.asked_rays : 0;
    view.dome_sets = view.dome_rays ? view.asked_sets : 1;
    return view;
}

heddle_status lights_prepare(sensors *shared, const scene_product *product, lighting *prepared) {
    TRY(warn_of_darkness(shared, product));
    TRY(make_light_set(shared));
    TRY(read_dome_maps(shared));
    TRY(add_light_placing(shared));
    lighting asked = {.asked_rays = (uint32_t)product->dome_rays,
                      .asked_sets = product->dithers_dome ? DITHER_SETS : 1};
    TRY(upload_dome_axes(shared, &asked));
    *prepared = describe_lights(shared, &asked);
    return HEDDLE_OK;
}

void lights_list_reads(const sensors *shared, arena *memory, tensor_list *reads) {
    list_tensor(memory, reads, shared->lights ? shared->lights->placed : NULL);
}

lighting lights_view(const sensors *shared, const lighting *prepared) {
    const light_set *set = shared->lights;
    lighting view = describe_lights(shared, prepared);
    if (prepared->asked_sets) {
        view.placed = lights_vary(shared)
                          ? (table_rows){tensor_address(set->placed), set->settings.count}
                          : (table_rows){set->common, 0};
        view.maps = set->maps;
    }
    return view;
}

void lights_define(const sensors *shared, const lighting *prepared, text *definitions) {
    const lighting view = describe_lights(shared, prepared);
    text_append(definitions,
                "#define LIGHTING_COUNT %uU\n"
                "#define LIGHTING_DOME_COUNT %uU\n"
                "#define LIGHTING_DOME_RAYS %uU\n"
                "#define LIGHTING_DOME_SETS %uU\n"
                "#define LIGHTING_KINDS %uU\n"
                "#define LIGHTING_FEATURES %uU\n"
                "#define LIGHTING_VARIES %d\n",
                view.count, view.dome_count, view.dome_rays, view.dome_sets, view.kinds,
                view.features, view.asked_sets && lights_vary(shared));
}

bool light_may_cast_shadows(const sensors *shared, uint32_t placed) {
    return shared->lights->freedoms[placed].shadows;
}
