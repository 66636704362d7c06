/* Geometric prims: the sizes of the analytic shapes, and every instance's colour. */
#include <string.h>

#include "scene/primvar.h"

#define FALLBACK_GRAY 0.5

static const struct {
    const char *type;
    scene_shape shape;
} gprim_types[] = {
    {"Mesh", SCENE_MESH},           {"Sphere", SCENE_SPHERE},     {"Cube", SCENE_CUBE},
    {"Capsule", SCENE_CAPSULE},     {"Capsule_1", SCENE_CAPSULE}, {"Cylinder", SCENE_CYLINDER},
    {"Cylinder_1", SCENE_CYLINDER}, {"Cone", SCENE_CONE},         {"Plane", SCENE_PLANE},
};

bool find_shape(const usd_prim *prim, scene_shape *shape) {
    for (size_t index = 0; index < COUNT_OF(gprim_types); index++) {
        if (string_equal(usd_prim_type(prim), gprim_types[index].type)) {
            *shape = gprim_types[index].shape;
            return true;
        }
    }
    return false;
}

static void set_half_size(scene_instance *instance, double across, double along) {
    for (int axis = 0; axis < 3; axis++) {
        instance->half_size[axis] = axis == instance->axis ? along : across;
    }
}

static heddle_status read_axis(scene_instance *instance) {
    static const char *const axes[] = {"X", "Y", "Z", NULL};
    return read_choice(instance->prim, "axis", axes, &instance->axis);
}

/* A capsule, cylinder or cone. */
static heddle_status read_round_shape(loader *load, scene_instance *instance) {
    const usd_prim *prim = instance->prim;
    double radius = instance->shape == SCENE_CAPSULE ? 0.5 : 1;
    double height = 2 * radius;
    TRY(read_axis(instance));
    TRY(read_not_negative(prim, "height", &height));
    if (string_ends_with(usd_prim_type(prim), "_1")) {
        double top = radius;
        TRY(read_not_negative(prim, "radiusTop", &top));
        TRY(read_not_negative(prim, "radiusBottom", &radius));
        if (top != radius) {
            omit(load, prim, "radiusTop is ignored; both ends have radiusBottom");
        }
    } else {
        TRY(read_not_negative(prim, "radius", &radius));
    }
    set_half_size(instance, radius, height / 2);
    return HEDDLE_OK;
}

static heddle_status read_plane(scene_instance *instance) {
    double width = 2;
    double length = 2;
    TRY(read_axis(instance));
    TRY(read_not_negative(instance->prim, "width", &width));
    TRY(read_not_negative(instance->prim, "length", &length));
    instance->half_size[instance->axis == 0 ? 2 : 0] = width / 2;
    instance->half_size[instance->axis == 1 ? 2 : 1] = length / 2;
    return HEDDLE_OK;
}

heddle_status read_size(loader *load, scene_instance *instance) {
    double radius = 1;
    double size = 2;
    switch (instance->shape) {
    case SCENE_SPHERE:
        TRY(read_not_negative(instance->prim, "radius", &radius));
        set_half_size(instance, radius, radius);
        return HEDDLE_OK;
    case SCENE_CUBE:
        TRY(read_not_negative(instance->prim, "size", &size));
        set_half_size(instance, size / 2, size / 2);
        return HEDDLE_OK;
    case SCENE_PLANE:
        return read_plane(instance);
    default:
        return read_round_shape(load, instance);
    }
}

bool is_collapsed(const scene_instance *instance) {
    bool may_be_flat = instance->shape == SCENE_PLANE || instance->shape == SCENE_CAPSULE;
    for (int axis = 0; axis < 3 && instance->shape != SCENE_MESH; axis++) {
        if (instance->half_size[axis] == 0 && !(may_be_flat && axis == instance->axis)) {
            return true;
        }
    }
    return is_singular(&instance->transform);
}

/* The colour of a whole instance. Colours that vary belong to its mesh. */
static heddle_status read_display_color(loader *load, const visit *at, scene_instance *instance) {
    bool is_own = has_value(at->prim, DISPLAY_COLOR);
    const usd_prim *source = is_own ? at->prim : at->color_source;
    primvar color = {0};
    if (source) {
        TRY(primvar_read(source, DISPLAY_COLOR, PER_PRIM, &color));
    }
    if (!color.values || (color.rate != PER_PRIM && instance->shape == SCENE_MESH)) {
        return HEDDLE_OK;
    }
    size_t count = (color.indices ? color.indices : color.values)->count;
    TRY(primvar_check(source, &color, count ? count : 1));
    if (count > 1) {
        omit(load, source,
             "only the first displayColor is used; colours vary only over a Mesh, and only with "
             "an interpolation other than constant");
    }
    for (int channel = 0; channel < 3; channel++) {
        instance->color[channel] = primvar_number(&color, 0, channel);
    }
    return HEDDLE_OK;
}

heddle_status read_gprim(loader *load, const visit *at, scene_shape shape) {
    static const unread_attribute unread[] = {{"primvars:displayOpacity", 1}, {NULL, 0}};
    scene_instance instance = {.prim = at->prim,
                               .transform = at->transform,
                               .body = SCENE_NONE,
                               .shape = shape,
                               .axis = 2,
                               .color = {FALLBACK_GRAY, FALLBACK_GRAY, FALLBACK_GRAY}};
    material bound = {0};
    if (at->binding_source) {
        TRY(read_material(load, at->binding_source, &bound));
    }
    memcpy(instance.emission, bound.emission, sizeof instance.emission);
    if (bound.has_color) {
        memcpy(instance.color, bound.color, sizeof instance.color);
    } else {
        TRY(read_display_color(load, at, &instance));
    }
    TRY(shape == SCENE_MESH ? read_mesh(load, at->prim, !bound.has_color, &instance.mesh)
                            : read_size(load, &instance));
    if (instance.mesh == SIZE_MAX) {
        omit(load, at->prim, "a Mesh without faces is not drawn");
        return HEDDLE_OK;
    }
    const char *scheme = "none";
    TRY(shape == SCENE_MESH ? usd_read_text(at->prim, "subdivisionScheme", &scheme) : HEDDLE_OK);
    if (!string_equal(scheme, "none") && !string_equal(scheme, "bilinear")) {
        omit(load, at->prim, "subdivisionScheme is ignored; the faces are drawn as they are");
    }
    if (is_collapsed(&instance)) {
        omit(load, at->prim, "a prim with a size or scale of 0 is not drawn");
    }
    if (has_value(at->prim, "displayColor")) {
        omit(load, at->prim, "displayColor is ignored; name it " DISPLAY_COLOR);
    }
    omit_attributes(load, at->prim, unread);
    ARRAY_PUSH(&load->model->memory, &load->model->instances, instance);
    return HEDDLE_OK;
}
