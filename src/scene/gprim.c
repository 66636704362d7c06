/* Geometric prims: the sizes of the analytic shapes, and the instance that each becomes. */
#include "scene/mesh.h"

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
    const mesh_source *mesh = NULL;
    TRY(shape == SCENE_MESH ? find_mesh(load, at->prim, &mesh) : read_drawn_shape(load, &instance));
    if (shape == SCENE_MESH && !mesh && lists_meshes(at->prim)) {
        instance.shape = SCENE_SPHERE; /* holds its place, and is never shown */
        set_half_size(&instance, 1, 1);
    } else if (shape == SCENE_MESH && !mesh) {
        omit(load, at->prim, "a Mesh without faces is not drawn");
        return HEDDLE_OK;
    }
    instance.mesh = mesh ? mesh->mesh : instance.mesh;
    TRY(read_parts(load, at, mesh, &instance));
    if (mesh && mesh->smoothing == SMOOTH_ALL) {
        omit(load, at->prim, "subdivisionScheme only smooths the shading; faces are not divided");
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
