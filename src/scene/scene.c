/* The walk over the stage: what prims inherit, and which reader takes each. */
#include <stdlib.h>
#include <string.h>

#include "scene/loader.h"
#include "scene/primvar.h"

/* Types that only group others, or that are read on behalf of another prim or by another layer. */
static const char *const passive_types[] = {"",       "Xform",     "Scope",      "SkelRoot",
                                            "Shader", "RenderVar", "GeomSubset", NULL};
/* Nothing below these is drawn where it stands. */
static const char *const shading_types[] = {"Material", "NodeGraph", NULL};
/* API schemas that are honoured, or that change no picture. */
static const char *const harmless_schemas[] = {"MaterialBindingAPI", "ShadowAPI",    "ShapingAPI",
                                               "CollectionAPI",      "GeomModelAPI", NULL};

static void omit_unordered_operations(loader *load, const usd_prim *prim) {
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        if (string_starts_with(usd_property_name(property), "xformOp:") &&
            usd_property_value(property)) {
            omit(load, prim,
                 "an xformOp does nothing by itself; list it in `uniform token[] xformOpOrder`");
        }
    }
}

static heddle_status inherit_transform(loader *load, visit *at) {
    const char *type = usd_prim_type(at->prim);
    if (!has_value(at->prim, "xformOpOrder")) {
        omit_unordered_operations(load, at->prim);
        return HEDDLE_OK;
    }
    if (!*type || string_equal(type, "Scope")) {
        omit(load, at->prim, "a Scope or untyped prim has no transform; make it an Xform");
        return HEDDLE_OK;
    }
    matrix4 local;
    TRY(usd_local_transform(at->prim, &local, &at->resets_transform));
    at->transform = at->resets_transform ? local : matrix4_multiply(&local, &at->transform);
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            if (!is_in_range(at->transform.at[row][column])) {
                return USD_FAIL(at->prim, "xformOpOrder",
                                "the world transform must be finite and at most 1e15 in size");
            }
        }
        if ((float)(1 + local.at[row][3]) != (row == 3 ? 2.0F : 1.0F)) {
            return USD_FAIL(at->prim, "xformOpOrder",
                            "the transform is not affine; its last column must be 0, 0, 0, 1");
        }
    }
    return HEDDLE_OK;
}

static heddle_status inherit_visibility(visit *at) {
    static const char *const visibilities[] = {"inherited", "invisible", NULL};
    static const char *const purposes[] = {"default", "render", "proxy", "guide", NULL};
    enum { FIRST_UNRENDERED_PURPOSE = 2 };
    int invisible = 0;
    int purpose = at->is_guide ? FIRST_UNRENDERED_PURPOSE : 0;
    TRY(read_choice(at->prim, "visibility", visibilities, &invisible));
    TRY(read_choice(at->prim, "purpose", purposes, &purpose));
    at->is_invisible = at->is_invisible || invisible;
    at->is_guide = purpose >= FIRST_UNRENDERED_PURPOSE;
    return HEDDLE_OK;
}

static void inherit_binding(const usd_prim *prim, const char *name, const usd_prim **source) {
    if (!usd_property_targets(usd_prim_property(prim, name))->count) {
        return;
    }
    const usd_property *above = *source ? usd_prim_property(*source, name) : NULL;
    const char *strength = usd_property_metadata_text(above, "bindMaterialAs");
    if (!strength || !string_equal(strength, "strongerThanDescendants")) {
        *source = prim;
    }
}

static void inherit_appearance(visit *at) {
    if (has_value(at->prim, DISPLAY_COLOR)) {
        at->color_source = primvar_is_constant(at->prim, DISPLAY_COLOR) ? at->prim : NULL;
    }
    inherit_binding(at->prim, "material:binding", &at->binding_source);
    inherit_binding(at->prim, "material:binding:physics", &at->physics_binding_source);
}

static void omit_schemas(loader *load, const usd_prim *prim) {
    const string_list *schemas = usd_prim_api_schemas(prim);
    for (size_t index = 0; index < schemas->count; index++) {
        const char *applied = schemas->items[index];
        const char *name = string_copy_length(&load->scratch, applied, strcspn(applied, ":"));
        if (!is_listed(name, harmless_schemas) && !is_physics_schema(name)) {
            omit(load, prim, "the schema %s is ignored", name);
        }
    }
}

static void omit_bindings(loader *load, const usd_prim *prim) {
    bool is_subset = string_equal(usd_prim_type(prim), "GeomSubset");
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        const char *name = usd_property_name(property);
        if (string_starts_with(name, is_subset ? "material:binding" : "material:binding:") &&
            !string_ends_with(name, ":physics") && usd_property_targets(property)->count) {
            omit(load, prim, "materials bound to subsets, collections or purposes are ignored");
        }
    }
}

static heddle_status read_visible(loader *load, const visit *at) {
    const char *type = usd_prim_type(at->prim);
    omit_bindings(load, at->prim);
    scene_shape shape;
    if (find_shape(at->prim, &shape)) {
        return read_gprim(load, at, shape);
    }
    if (string_equal(type, "DomeLight") || string_equal(type, "DomeLight_1")) {
        return read_light(load, at, SCENE_DOME_LIGHT);
    }
    if (string_equal(type, "DistantLight")) {
        return read_light(load, at, SCENE_DISTANT_LIGHT);
    }
    if (!is_listed(type, passive_types) && !is_physics_schema(type)) {
        omit(load, at->prim, "prims of type %s are ignored", type);
    }
    return HEDDLE_OK;
}

/* `at` arrives with its parent's state, and leaves with its own. */
static heddle_status read_prim(loader *load, visit *at) {
    const char *type = usd_prim_type(at->prim);
    TRY(inherit_transform(load, at));
    TRY(inherit_visibility(at));
    inherit_appearance(at);
    record_physics_prim(load, at);
    if (!string_equal(type, "Shader")) {
        omit_schemas(load, at->prim);
    }
    if (string_equal(type, "Camera")) {
        return read_camera(load, at);
    }
    if (string_equal(type, "RenderProduct")) {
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

static heddle_status read_prims(loader *load) {
    typedef struct level {
        visit parent;
        size_t next_child;
    } level;
    ARRAY(level) levels = {0};
    visit root = {.prim = usd_stage_root(load->stage), .transform = matrix4_identity()};
    ARRAY_PUSH(&load->scratch, &levels, (level){.parent = root});
    while (levels.count) {
        level *deepest = &levels.items[levels.count - 1];
        if (deepest->next_child == usd_prim_child_count(deepest->parent.prim)) {
            levels.count--;
            continue;
        }
        visit at = deepest->parent;
        at.prim = usd_prim_child(at.prim, deepest->next_child++);
        at.resets_transform = false;
        if (!usd_prim_is_concrete(at.prim)) {
            continue;
        }
        if (is_listed(usd_prim_type(at.prim), shading_types)) {
            record_physics_prim(load, &at);
        } else {
            TRY(read_prim(load, &at));
            ARRAY_PUSH(&load->scratch, &levels, (level){.parent = at});
        }
    }
    return HEDDLE_OK;
}

static heddle_status read_stage(loader *load, diagnostics *report) {
    load->model->meters_per_unit = usd_stage_meters_per_unit(load->stage);
    load->model->up_axis = usd_stage_up_axis(load->stage) - 'X';
    TRY(read_prims(load));
    for (size_t index = 0; index < load->products.count; index++) {
        TRY(read_product(load, load->products.items[index]));
    }
    TRY(read_physics(load));
    return report_omissions(load, report);
}

heddle_status scene_load(const usd_stage *stage, diagnostics *report, scene **loaded) {
    loader load = {.stage = stage, .model = heap_allocate(sizeof(scene))};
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
