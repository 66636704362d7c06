/* Geometric prims: the sizes of the analytic shapes, and every instance's colour. */
#include <string.h>

#include "scene/primvar.h"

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

/* A capsule, cylinder or cone. `radii` are those of its bottom, which it takes, and its top. */
static heddle_status read_round_shape(scene_instance *instance, double radii[2]) {
    const usd_prim *prim = instance->prim;
    bool may_taper = string_ends_with(usd_prim_type(prim), "_1");
    radii[0] = radii[1] = instance->shape == SCENE_CAPSULE ? 0.5 : 1;
    double height = 2 * radii[0];
    TRY(read_axis(instance));
    TRY(read_not_negative(prim, "height", &height));
    TRY(read_not_negative(prim, may_taper ? "radiusBottom" : "radius", &radii[0]));
    TRY(read_not_negative(prim, may_taper ? "radiusTop" : "radius", &radii[1]));
    set_half_size(instance, radii[0], height / 2);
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
    double radii[2];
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
        TRY(read_round_shape(instance, radii));
        if (radii[0] != radii[1]) {
            omit(load, instance->prim,
                 "radiusTop is ignored in collisions; both ends have radiusBottom");
        }
        return HEDDLE_OK;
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
static heddle_status read_display_color(loader *load, const visit *at, bool is_mesh, double *color,
                                        bool *is_found) {
    const usd_prim *source = has_value(at->prim, DISPLAY_COLOR) ? at->prim : at->color_source;
    primvar read = {0};
    TRY(source ? primvar_read(source, DISPLAY_COLOR, PER_PRIM, &read) : HEDDLE_OK);
    if (!read.values || (read.rate != PER_PRIM && is_mesh)) {
        return HEDDLE_OK;
    }
    size_t count = (read.indices ? read.indices : read.values)->count;
    TRY(primvar_check(load, source, &read, count ? count : 1));
    if (count > 1) {
        omit(load, source,
             "only the first displayColor is used; colours vary only over a Mesh, and only with "
             "an interpolation other than constant");
    }
    *is_found = read.values != NULL;
    for (int channel = 0; *is_found && channel < 3; channel++) {
        color[channel] = primvar_number(&read, 0, channel);
    }
    return HEDDLE_OK;
}

/* Sets the instance's colours. `paint` keeps `display_color`, which has room for three numbers. */
static heddle_status read_paint(loader *load, const visit *at, scene_instance *instance,
                                double *display_color, mesh_paint *paint) {
    bool is_displayed = false;
    TRY(read_material(load, at->bindings, at->prim, &paint->surface));
    TRY(read_subsets(load, at, &paint->subsets));
    const material *bound = paint->surface;
    if (!bound->has_color || paint->subsets.count) {
        TRY(read_display_color(load, at, instance->shape == SCENE_MESH, display_color,
                               &is_displayed));
    }
    paint->display_color = is_displayed ? display_color : NULL;
    instance->has_color = bound->has_color || is_displayed;
    memcpy(instance->color, is_displayed && !bound->has_color ? display_color : bound->color,
           sizeof instance->color);
    memcpy(instance->emission, bound->emission, sizeof instance->emission);
    return HEDDLE_OK;
}

static heddle_status read_drawn_shape(loader *load, scene_instance *instance) {
    if (!string_ends_with(usd_prim_type(instance->prim), "_1")) {
        return read_size(load, instance);
    }
    double radii[2];
    TRY(read_round_shape(instance, radii));
    if (radii[0] != radii[1]) {
        taper_shape(load, instance, radii);
    }
    return HEDDLE_OK;
}

heddle_status read_gprim(loader *load, const visit *at, scene_shape shape) {
    static const unread_attribute unread[] = {{"primvars:displayOpacity", 1}, {NULL, 0}};
    scene_instance instance = {.prim = at->prim,
                               .holder = at->prim,
                               .path = usd_prim_path(at->prim),
                               .transform = at->transform,
                               .mount = mount_of(at),
                               .meaning = at->meaning,
                               .shape = shape,
                               .axis = 2};
    double display_color[3];
    mesh_paint paint = {0};
    TRY(read_paint(load, at, &instance, display_color, &paint));
    TRY(shape == SCENE_MESH ? read_mesh(load, at->prim, &paint, &instance.mesh)
                            : read_drawn_shape(load, &instance));
    if (instance.mesh == SIZE_MAX) {
        omit(load, at->prim, "a Mesh without faces is not drawn");
        return HEDDLE_OK;
    }
    const char *scheme = "none";
    TRY(shape == SCENE_MESH ? usd_read_text(at->prim, "subdivisionScheme", &scheme) : HEDDLE_OK);
    if (!string_equal(scheme, "none") && !string_equal(scheme, "bilinear")) {
        omit(load, at->prim, "subdivisionScheme is ignored; the faces are drawn as they are");
    }
    if (is_collapsed(&instance) && !(at->motion && at->motion->changes_size)) {
        omit(load, at->prim, "a prim with a size or scale of 0 is not drawn");
    }
    if (has_value(at->prim, "displayColor")) {
        omit(load, at->prim, "displayColor is ignored; name it " DISPLAY_COLOR);
    }
    omit_attributes(load, at->prim, unread);
    ARRAY_PUSH(&load->model->memory, &load->model->instances, instance);
    return HEDDLE_OK;
}
