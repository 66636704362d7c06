/* The walk over the stage, and which reader takes each prim. */
#include <stdlib.h>

#include "scene/sensor.h"

/* Types that only group others, or that are read on behalf of another prim or by another layer. */
static const char *const passive_types[] = {"",       "Xform",     "Scope",      "SkelRoot",
                                            "Shader", "RenderVar", "GeomSubset", NULL};
/* Nothing below these is drawn where it stands. */
static const char *const shading_types[] = {"Material", "NodeGraph", NULL};

static heddle_status read_visible(loader *load, const visit *at) {
    const char *type = usd_prim_type(at->prim);
    scene_shape shape;
    if (find_shape(at->prim, &shape)) {
        return read_gprim(load, at, shape);
    }
    if (string_equal(type, "PointInstancer")) {
        return read_instancer(load, at);
    }
    if (is_listed(type, passive_types) || is_physics_schema(type)) {
        return HEDDLE_OK;
    }
    scene_light_kind light;
    if (at->instancer) {
        omit(load, at->prim, "prims of type %s are not repeated by a PointInstancer", type);
    } else if (find_light_kind(at->prim, &light)) {
        return read_light(load, at, light);
    } else if (string_equal(type, "Skeleton") || string_equal(type, "SkelAnimation")) {
        omit(load, at->prim, SKINNING_REASON);
    } else if (string_starts_with(type, "OmniGraph")) {
        omit(load, at->prim, "OmniGraphs are not run");
    } else if (string_equal(usd_prim_name(at->prim), "OmniverseGlobalRenderSettings")) {
        omit(load, at->prim, EDITOR_REASON);
    } else {
        omit(load, at->prim, "prims of type %s are ignored", type);
    }
    return HEDDLE_OK;
}

/* `at` arrives with its parent's state, and leaves with its own. */
static heddle_status read_prim(loader *load, visit *at) {
    const char *type = usd_prim_type(at->prim);
    TRY(at->instancer ? count_instanced(load, at->instancer->prim, 1) : HEDDLE_OK);
    TRY(inherit_state(load, at));
    record_physics_prim(load, at);
    omit_unread(load, at);
    omit_idle_choice(load, at->prim);
    if (!at->instancer && string_equal(type, "Camera")) {
        return read_camera(load, at);
    }
    if (!at->instancer && is_other_sensor(at->prim)) {
        return place_other_sensor(load, at);
    }
    if (!at->instancer && string_equal(type, "RenderProduct")) {
        ARRAY_PUSH(&load->scratch, &load->products, at->prim);
        return HEDDLE_OK;
    }
    if (!at->is_invisible && !at->is_guide) {
        TRY(read_visible(load, at));
    }
    /* Prototypes are drawn only through their instancer. */
    at->is_invisible = at->is_invisible || string_equal(type, "PointInstancer");
    return HEDDLE_OK;
}

/* A prototype may lie beneath an `over` or a class, where no prim is concrete. */
bool is_walked(const visit *parent, const usd_prim *child) {
    return usd_prim_is_concrete(child) || (parent->instancer && usd_prim_is_def(child));
}

typedef struct level {
    visit parent;
    size_t next_child;
} level;

typedef ARRAY(level) level_list;

static heddle_status enter(loader *load, visit at, level_list *levels) {
    at.resets_transform = false;
    if (is_listed(usd_prim_type(at.prim), shading_types)) {
        record_physics_prim(load, &at);
        return HEDDLE_OK;
    }
    TRY(usd_prim_parent(at.prim) ? read_prim(load, &at) : HEDDLE_OK);
    /* Nothing hidden inside a prototype is of use. */
    if (!at.instancer || !at.is_invisible) {
        ARRAY_PUSH(&load->scratch, levels, (level){.parent = at});
    }
    return HEDDLE_OK;
}

heddle_status read_subtree(loader *load, const visit *root) {
    level_list levels = {0};
    TRY(enter(load, *root, &levels));
    while (levels.count) {
        level *deepest = &levels.items[levels.count - 1];
        if (deepest->next_child == usd_prim_child_count(deepest->parent.prim)) {
            levels.count--;
            continue;
        }
        visit at = deepest->parent;
        at.prim = usd_prim_child(at.prim, deepest->next_child++);
        TRY(is_walked(&deepest->parent, at.prim) ? enter(load, at, &levels) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

static heddle_status read_stage(loader *load, diagnostics *report) {
    load->model->meters_per_unit = usd_stage_meters_per_unit(load->stage);
    load->model->up_axis = usd_stage_up_axis(load->stage) - 'X';
    load->model->animation.start_time = usd_stage_start_time(load->stage);
    load->model->animation.time_codes_per_second = usd_stage_time_codes_per_second(load->stage);
    TRY(read_subtree(load, &(visit){.prim = usd_stage_root(load->stage),
                                    .transform = matrix4_identity(),
                                    .visibility = MOTION_NONE}));
    for (size_t index = 0; index < load->products.count; index++) {
        TRY(diagnostics_excuse(report, read_product(load, load->products.items[index])));
    }
    convert_unit_lights(load);
    TRY(read_physics(load));
    omit_idle_sensors(load);
    TRY(read_alternatives(load));
    return report_omissions(load, report);
}

heddle_status scene_load(const usd_stage *stage, diagnostics *report, scene **loaded) {
    loader load = {.stage = stage, .report = report, .model = heap_allocate(sizeof(scene))};
    heddle_status status = read_stage(&load, report);
    arena_free(&load.scratch);
    if (status == HEDDLE_OK) {
        *loaded = load.model;
    } else {
        scene_destroy(load.model);
    }
    return status;
}

void scene_destroy(scene *model) {
    if (model) {
        arena_free(&model->memory);
        free(model);
    }
}

scene_item scene_item_at(const scene *model, scene_list list, size_t row) {
    if (list == SCENE_INSTANCES) {
        scene_instance *instance = &model->instances.items[row];
        return (scene_item){instance->prim, instance->holder, &instance->transform,
                            &instance->mount};
    }
    if (list == SCENE_CAMERAS) {
        scene_camera *camera = &model->cameras.items[row];
        return (scene_item){camera->prim, camera->prim, &camera->transform, &camera->mount};
    }
    scene_light *light = &model->lights.items[row];
    return (scene_item){light->prim, light->prim, &light->transform, &light->mount};
}
