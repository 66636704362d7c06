/* Rough bounds of a stage's shapes, for placing a camera. */
#include "runtime/stage.h"

static void include_point(stage_bounds *bounds, const matrix4 *place, const double point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double moved = place->at[3][axis];
        for (int row = 0; row < 3; row++) {
            moved += point[row] * place->at[row][axis];
        }
        if (isfinite(moved)) {
            bounds->low[axis] = fmin(bounds->low[axis], moved);
            bounds->high[axis] = fmax(bounds->high[axis], moved);
        }
    }
}

/* Of a box about the origin that holds the shape; zero for a prim that is no such shape. */
static heddle_status read_half_sizes(const usd_prim *prim, double halves[3]) {
    const char *type = usd_prim_type(prim);
    bool is_capsule = string_starts_with(type, "Capsule");
    double across = 0;
    double height = is_capsule ? 1 : 2;
    const char *axis = "";
    if (string_equal(type, "Cube")) {
        TRY(usd_read_numbers(prim, "size", 1, &height));
        across = height / 2;
    } else if (is_capsule || string_starts_with(type, "Cylinder") || string_equal(type, "Cone") ||
               string_equal(type, "Sphere")) {
        across = is_capsule ? 0.5 : 1;
        axis = string_equal(type, "Sphere") ? "" : "Z";
        TRY(usd_read_numbers(prim, string_ends_with(type, "_1") ? "radiusBottom" : "radius", 1,
                             &across));
        TRY(usd_read_numbers(prim, "height", 1, &height));
        TRY(usd_read_text(prim, "axis", &axis));
    }
    for (int index = 0; index < 3; index++) {
        halves[index] = axis[0] == 'X' + index ? height / 2 + (is_capsule ? across : 0) : across;
    }
    return HEDDLE_OK;
}

static heddle_status include_shape(const usd_prim *prim, const matrix4 *place,
                                   stage_bounds *bounds) {
    const usd_value *points = NULL;
    TRY(string_equal(usd_prim_type(prim), "Mesh") ? usd_read_array(prim, "points", 3, &points)
                                                  : HEDDLE_OK);
    for (size_t index = 0; points && index < points->count * 3; index += 3) {
        include_point(bounds, place,
                      (double[]){usd_value_number(points, index),
                                 usd_value_number(points, index + 1),
                                 usd_value_number(points, index + 2)});
    }
    double halves[3];
    TRY(read_half_sizes(prim, halves));
    for (unsigned corner = 0; corner < 8 && halves[0] > 0; corner++) {
        double point[3];
        for (unsigned axis = 0; axis < 3; axis++) {
            point[axis] = corner >> axis & 1U ? halves[axis] : -halves[axis];
        }
        include_point(bounds, place, point);
    }
    return HEDDLE_OK;
}

static heddle_status is_drawn(const usd_prim *prim, bool *result) {
    const char *visibility = "";
    const char *purpose = "";
    TRY(usd_read_text(prim, "visibility", &visibility));
    TRY(usd_read_text(prim, "purpose", &purpose));
    *result = usd_prim_is_concrete(prim) && !string_equal(visibility, "invisible") &&
              !string_equal(purpose, "guide") && !string_equal(purpose, "proxy");
    return HEDDLE_OK;
}

static heddle_status include_subtree(const usd_prim *prim, const matrix4 *place, bool with_bodies,
                                     stage_bounds *bounds) {
    TRY(include_shape(prim, place, bounds));
    for (size_t index = 0; index < usd_prim_child_count(prim); index++) {
        const usd_prim *child = usd_prim_child(prim, index);
        bool drawn;
        TRY(is_drawn(child, &drawn));
        bool is_body = string_list_contains(usd_prim_api_schemas(child), "PhysicsRigidBodyAPI");
        if (!drawn || (is_body && !with_bodies)) {
            continue;
        }
        matrix4 local;
        bool resets;
        TRY(usd_local_transform(child, &local, &resets));
        if (!resets || with_bodies) {
            matrix4 inner = resets ? local : matrix4_multiply(&local, place);
            TRY(include_subtree(child, &inner, with_bodies, bounds));
        }
    }
    return HEDDLE_OK;
}

heddle_status measure_shapes(const usd_prim *prim, stage_bounds *bounds) {
    *bounds = (stage_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    matrix4 place = matrix4_identity();
    return include_subtree(prim, &place, !usd_prim_parent(prim), bounds);
}
