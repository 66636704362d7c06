/* Rough bounds of a stage's shapes, for placing a camera. */
#include "runtime/stage.h"

/* A floor is this many times as wide as it is thick, and dwarfs what it is this many times larger
 * than. */
enum { FLOOR_FLATNESS = 8, FLOOR_DOMINANCE = 3 };
enum { MOST_NESTED_INSTANCERS = 3 }; /* which also ends a loop of them */

static const stage_bounds no_bounds = {{INFINITY, INFINITY, INFINITY},
                                       {-INFINITY, -INFINITY, -INFINITY}};

typedef struct shape_survey {
    bool with_bodies;
    int up; /* an axis */
    stage_bounds all, without_floors;
    int depth; /* the point instancers whose prototype this is */
} shape_survey;

static double side_of(const stage_bounds *bounds, int axis) {
    return fmax(bounds->high[axis % 3] - bounds->low[axis % 3], 0);
}

static double diagonal_of(const stage_bounds *bounds) {
    return hypot(hypot(side_of(bounds, 0), side_of(bounds, 1)), side_of(bounds, 2));
}

static void include_bounds(stage_bounds *bounds, const stage_bounds *part) {
    for (int axis = 0; axis < 3; axis++) {
        bounds->low[axis] = fmin(bounds->low[axis], part->low[axis]);
        bounds->high[axis] = fmax(bounds->high[axis], part->high[axis]);
    }
}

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

static heddle_status include_subtree(const usd_prim *prim, const matrix4 *place,
                                     shape_survey *survey);

/* From the prototype's origin to the farthest corner of its box. */
static heddle_status measure_reach(const usd_prim *prototype, int depth, double *reach) {
    shape_survey survey = {true, 0, no_bounds, no_bounds, depth + 1};
    matrix4 local;
    bool resets;
    TRY(usd_local_transform(prototype, &local, &resets));
    TRY(include_subtree(prototype, &local, &survey));
    *reach = 0;
    for (int axis = 0; axis < 3 && survey.all.low[axis] <= survey.all.high[axis]; axis++) {
        *reach = hypot(*reach, fmax(-survey.all.low[axis], survey.all.high[axis]));
    }
    return HEDDLE_OK;
}

/* Each point counts as a box that would hold the largest prototype, however that is turned. */
static heddle_status include_points(const usd_prim *prim, const matrix4 *place, int depth,
                                    stage_bounds *bounds) {
    const string_list *targets = usd_property_targets(usd_prim_property(prim, "prototypes"));
    double largest = 0;
    for (size_t index = 0; depth < MOST_NESTED_INSTANCERS && index < targets->count; index++) {
        const usd_prim *prototype = usd_stage_prim(usd_prim_stage(prim), targets->items[index]);
        double reach = 0;
        TRY(prototype ? measure_reach(prototype, depth, &reach) : HEDDLE_OK);
        largest = fmax(largest, reach);
    }
    const usd_value *positions = NULL, *scales = NULL;
    TRY(usd_read_array(prim, "positions", 3, &positions));
    TRY(usd_read_array(prim, "scales", 3, &scales));
    for (size_t index = 0; positions && index < positions->count; index++) {
        bool is_scaled = scales && index < scales->count;
        double scale = !is_scaled;
        for (size_t axis = 0; is_scaled && axis < 3; axis++) {
            scale = fmax(scale, fabs(usd_value_number(scales, 3 * index + axis)));
        }
        for (unsigned corner = 0; corner < 8; corner++) {
            double point[3];
            for (unsigned axis = 0; axis < 3; axis++) {
                point[axis] = usd_value_number(positions, 3 * index + axis) +
                              (corner >> axis & 1U ? scale : -scale) * largest;
            }
            include_point(bounds, place, point);
        }
    }
    return HEDDLE_OK;
}

static heddle_status include_subtree(const usd_prim *prim, const matrix4 *place,
                                     shape_survey *survey) {
    stage_bounds own = no_bounds;
    if (string_equal(usd_prim_type(prim), "PointInstancer")) { /* its children are not drawn */
        TRY(include_points(prim, place, survey->depth, &own));
        include_bounds(&survey->all, &own);
        include_bounds(&survey->without_floors, &own);
        return HEDDLE_OK;
    }
    TRY(include_shape(prim, place, &own));
    include_bounds(&survey->all, &own);
    double width = fmin(side_of(&own, survey->up + 1), side_of(&own, survey->up + 2));
    if (width <= FLOOR_FLATNESS * side_of(&own, survey->up)) {
        include_bounds(&survey->without_floors, &own);
    }
    for (size_t index = 0; index < usd_prim_child_count(prim); index++) {
        const usd_prim *child = usd_prim_child(prim, index);
        bool drawn;
        TRY(is_drawn(child, &drawn));
        bool is_body = string_list_contains(usd_prim_api_schemas(child), "PhysicsRigidBodyAPI");
        if (!drawn || (is_body && !survey->with_bodies)) {
            continue;
        }
        matrix4 local;
        bool resets;
        TRY(usd_local_transform(child, &local, &resets));
        if (!resets || survey->with_bodies) {
            matrix4 inner = resets ? local : matrix4_multiply(&local, place);
            TRY(include_subtree(child, &inner, survey));
        }
    }
    return HEDDLE_OK;
}

heddle_status measure_shapes(const usd_prim *prim, char up_axis, stage_bounds *bounds) {
    bool is_world = !usd_prim_parent(prim);
    shape_survey survey = {is_world, up_axis - 'X', no_bounds, no_bounds, 0};
    matrix4 place = matrix4_identity();
    TRY(include_subtree(prim, &place, &survey));
    double rest = diagonal_of(&survey.without_floors);
    bool is_dwarfed = is_world && rest > 0 && diagonal_of(&survey.all) > FLOOR_DOMINANCE * rest;
    *bounds = is_dwarfed ? survey.without_floors : survey.all;
    return HEDDLE_OK;
}
