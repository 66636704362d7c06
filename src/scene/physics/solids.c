#include "scene/physics/solids.h"

#include "scene/physics/frames.h"
#include "scene/physics/section.h"
#include "scene/primvar.h"

/* Scales that differ by less than this share are equal, and axes this near a right angle are at
 * one. */
#define SCALE_TOLERANCE 1e-4

typedef enum approximation { AS_TRIANGLES, AS_HULL, AS_SPHERE, AS_BOX, AS_PIECES } approximation;

static const char *const approximations[] = {
    "none",         "convexHull",          "boundingSphere",
    "boundingCube", "convexDecomposition", "meshSimplification",
    "sdf",          "sphereFill",          NULL};

/* A prim's transform in its body: a stretch, then a frame. */
typedef struct placement {
    matrix4 stretch, frame;
    bool is_sheared;
} placement;

/* The frame's z is the prim's `axis`, and keeps its sense even in a mirror. */
static placement place(const physics_prim *at, int axis) {
    matrix4 authored = transform_in_owner(at);
    matrix4 turned = authored;
    for (int row = 0; row < 3; row++) {
        transform_set_row(&turned, row, transform_row(&authored, (axis + 1 + row) % 3));
    }
    matrix4 unmirrored = turned;
    if (transform_determinant(&turned) < 0) {
        transform_set_row(&unmirrored, 0, scale3d(transform_row(&turned, 0), -1));
    }
    placement placed = {.frame = frame_of_transform(&unmirrored)};
    placed.stretch = transform_in_frame(&turned, &placed.frame);
    /* Without the noise of rounding, copies of a prim at other angles share one hull. */
    for (int row = 0; row < 3; row++) {
        double *entries = placed.stretch.at[row];
        double least = SCALE_TOLERANCE * fabs(entries[row]);
        for (int column = 0; column < 3; column++) {
            bool counts = column <= row && fabs(entries[column]) > least;
            entries[column] = counts ? (float)entries[column] : 0;
            placed.is_sheared = placed.is_sheared || (counts && column != row);
        }
    }
    return placed;
}

static bool are_equal(double first, double second) {
    return fabs(fabs(first) - fabs(second)) <= SCALE_TOLERANCE * fabs(first);
}

static bool keeps_its_kind(scene_solid solid, const placement *placed) {
    const double (*at)[4] = placed->stretch.at;
    bool has_round_ends = solid == SOLID_SPHERE || solid == SOLID_CAPSULE;
    return !placed->is_sheared && (solid == SOLID_BOX || are_equal(at[0][0], at[1][1])) &&
           (!has_round_ends || are_equal(at[0][0], at[2][2]));
}

/* These leave the mass in the placement's frame. */
static void set_solid(physics_reader *reader, const placement *placed, scene_solid solid,
                      vector3d size, scene_collider *collider, mass_sum *mass) {
    size.at[2] = solid == SOLID_SPHERE ? 0 : size.at[2];
    mass_sum unscaled = mass_of_solid(solid, size);
    *mass = mass_transformed(&unscaled, &placed->stretch);
    const shared_hull *hull =
        keeps_its_kind(solid, placed) ? NULL : hull_of_solid(reader, solid, size, &placed->stretch);
    if (hull) {
        collider->solid = SOLID_HULL;
        collider->shape = hull->index;
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        size.at[axis] *= fabs(placed->stretch.at[axis][axis]);
    }
    size.at[1] = solid == SOLID_BOX ? size.at[1] : size.at[0];
    collider->solid = solid;
    collider->size = vector_from_doubles(size.at);
}

/* The bounds are taken after the stretch, so that a bounding sphere stays a sphere. */
static void set_bounds(physics_reader *reader, const usd_value *points, scene_solid solid,
                       placement *placed, scene_collider *collider, mass_sum *mass) {
    vector3d low = {{INFINITY, INFINITY, INFINITY}};
    vector3d high = scale3d(low, -1);
    for (size_t index = 0; index < points->count; index++) {
        vector3d point = transform_direction(&placed->stretch, point_in_array(points, index));
        for (int axis = 0; axis < 3; axis++) {
            low.at[axis] = fmin(low.at[axis], point.at[axis]);
            high.at[axis] = fmax(high.at[axis], point.at[axis]);
        }
    }
    vector3d size = scale3d(subtract3d(high, low), 0.5);
    vector3d center = add_scaled3d(low, size, 1);
    double radius = 0;
    for (size_t index = 0; index < points->count; index++) {
        vector3d point = transform_direction(&placed->stretch, point_in_array(points, index));
        radius = fmax(radius, length3d(subtract3d(point, center)));
    }
    for (int axis = 0; axis < 3; axis++) {
        /* A flat mesh gets some thickness, as its hull would. */
        size.at[axis] = solid == SOLID_SPHERE ? radius
                        : size.at[axis]       ? size.at[axis]
                                              : 1e-3 * radius;
    }
    transform_set_row(&placed->frame, 3, transform_point(&placed->frame, center));
    placed->stretch = matrix4_identity();
    placed->is_sheared = false;
    if (radius > 0) {
        set_solid(reader, placed, solid, size, collider, mass);
    }
}

static bool set_triangles(physics_reader *reader, const physics_prim *at, const placement *placed,
                          scene_collider *collider) {
    scene *model = reader->load->model;
    size_t index = SIZE_MAX;
    if (!keep_status(reader, read_mesh(reader->load, at->prim, &index)) || index == SIZE_MAX) {
        return false;
    }
    const double (*stretch)[4] = placed->stretch.at;
    collider->solid = SOLID_TRIANGLES;
    collider->size = vector((float)stretch[0][0], (float)stretch[1][1], (float)stretch[2][2]);
    collider->shape = (uint32_t)index;
    if (placed->is_sheared) {
        scene_mesh mesh = model->meshes.items[index];
        usd_value points = {.scalar = USD_SCALAR_FLOAT,
                            .is_array = true,
                            .components = 3,
                            .count = mesh.point_count,
                            .data = mesh.points};
        vector3 *sheared = ARENA_NEW(reader->memory, vector3, mesh.point_count);
        for (size_t point = 0; point < mesh.point_count; point++) {
            sheared[point] = vector_from_doubles(
                transform_direction(&placed->stretch, point_in_array(&points, point)).at);
        }
        collider->size = splat(1);
        collider->shape = (uint32_t)model->meshes.count;
        ARRAY_PUSH(reader->memory, &model->meshes,
                   (scene_mesh){.point_count = mesh.point_count,
                                .triangle_count = mesh.triangle_count,
                                .points = (const float *)sheared,
                                .triangles = mesh.triangles});
    }
    return true;
}

static approximation choose_approximation(physics_reader *reader, physics_prim *at) {
    section core =
        open_section(reader, at->collision_source, "PhysicsMeshCollisionAPI", "physics:");
    int chosen = section_choice(&core, "approximation", approximations);
    if (chosen >= AS_HULL && chosen <= AS_BOX) {
        return (approximation)chosen;
    }
    if (!is_dynamic_body(reader, owning_body(at))) {
        return AS_TRIANGLES; /* what all the others approximate */
    }
    if (chosen == AS_PIECES) {
        return AS_PIECES;
    }
    omit(reader->load, at->prim,
         "a Mesh on a dynamic body collides as its convex hull, not with the approximation \"%s\"; "
         "choose \"convexHull\" or \"convexDecomposition\"",
         approximations[chosen]);
    return AS_HULL;
}

/* References to one asset share its array, which is then checked only once. */
static bool check_points_once(physics_reader *reader, const physics_prim *at,
                              const usd_value *points) {
    const char *key = string_format(reader->scratch, "%p", points->data);
    if (string_map_get(&reader->checked_points, key)) {
        return true;
    }
    string_map_put(reader->scratch, &reader->checked_points, key, (void *)points);
    return keep_status(reader, check_finite(at->prim, "points", points));
}

static bool read_mesh_solid(physics_reader *reader, physics_prim *at, placement *placed,
                            scene_collider *collider, mass_sum *mass) {
    approximation chosen = choose_approximation(reader, at);
    if (chosen == AS_TRIANGLES) {
        return set_triangles(reader, at, placed, collider);
    }
    const usd_value *points = NULL;
    if (reader->status != HEDDLE_OK ||
        !keep_status(reader, usd_read_array(at->prim, "points", 3, &points)) || !points ||
        !points->count || !check_points_once(reader, at, points)) {
        return false;
    }
    if (chosen == AS_SPHERE || chosen == AS_BOX) {
        set_bounds(reader, points, chosen == AS_BOX ? SOLID_BOX : SOLID_SPHERE, placed, collider,
                   mass);
        return mass->mass > 0;
    }
    const shared_hull *hull = hull_of_points(reader, points, &placed->stretch);
    if (hull) {
        collider->solid = SOLID_HULL;
        collider->shape = hull->index;
        *mass = hull->mass;
    }
    if (hull && chosen == AS_PIECES) {
        split_mesh(reader, at, &placed->stretch, mass);
    }
    return hull != NULL;
}

static bool read_shape_solid(physics_reader *reader, physics_prim *at, const scene_instance *shape,
                             placement *placed, scene_collider *collider, mass_sum *mass) {
    static const scene_solid solids[] = {[SCENE_SPHERE] = SOLID_SPHERE,
                                         [SCENE_CUBE] = SOLID_BOX,
                                         [SCENE_CAPSULE] = SOLID_CAPSULE,
                                         [SCENE_CYLINDER] = SOLID_CYLINDER,
                                         [SCENE_CONE] = SOLID_CONE};
    if (shape->shape == SCENE_MESH) {
        return read_mesh_solid(reader, at, placed, collider, mass);
    }
    /* Exporters put this on every collider. An analytic shape needs no approximation. */
    section mesh =
        open_section(reader, at->collision_source, "PhysicsMeshCollisionAPI", "physics:");
    section_property(&mesh, "approximation");
    if (shape->shape == SCENE_PLANE) {
        collider->solid = SOLID_PLANE;
        return true;
    }
    double across = shape->half_size[(shape->axis + 1) % 3];
    set_solid(reader, placed, solids[shape->shape],
              (vector3d){{across, across, shape->half_size[shape->axis]}}, collider, mass);
    return true;
}

/* Why the prim cannot collide, or NULL. */
static const char *find_flaw(physics_reader *reader, physics_prim *at, scene_instance *shape) {
    if (shape->shape != SCENE_MESH && reader->status == HEDDLE_OK) {
        keep_status(reader, read_size(reader->load, shape));
    }
    if (shape->shape == SCENE_PLANE && is_dynamic_body(reader, owning_body(at))) {
        return "a Plane on a dynamic body does not collide; use a Cube";
    }
    bool is_empty = shape->shape == SCENE_PLANE ? is_singular(&at->transform) : is_collapsed(shape);
    return is_empty ? "a prim with a size or scale of 0 does not collide" : NULL;
}

bool read_collider_solid(physics_reader *reader, physics_prim *at, scene_shape kind,
                         scene_collider *collider, mass_sum *mass) {
    scene_instance shape = {.prim = at->prim, .transform = at->transform, .shape = kind, .axis = 2};
    const char *flaw = find_flaw(reader, at, &shape);
    if (flaw) {
        omit(reader->load, at->prim, "%s", flaw);
        return false;
    }
    placement placed = place(at, shape.axis);
    mass_sum own = {0};
    if (!read_shape_solid(reader, at, &shape, &placed, collider, &own)) {
        omit(reader->load, at->prim, "an empty Mesh does not collide");
        return false;
    }
    double spread = own.spread[0][0] + own.spread[1][1] + own.spread[2][2];
    if (!is_in_range(sqrt(spread))) {
        REFUSE(reader, at, "xformOpOrder",
               "the collider must be at most 1e15 in size; lower its scale");
    }
    collider->placed = pose_of_frame(&placed.frame);
    *mass = mass_transformed(&own, &placed.frame);
    return true;
}
