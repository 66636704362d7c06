/* Solids for the tests of `collide`, and their distance by brute force in double precision. */
#ifndef TESTS_PHYSICS_COLLIDE_REFERENCE_H
#define TESTS_PHYSICS_COLLIDE_REFERENCE_H

#include "physics/collision/collide.kernel.h"
#include "physics/collision/solids.h"
#include "support/support.h"

typedef struct specimen {
    solid form;
    scene_hull hull;
    solid_tables tables;
    vector3 origin; /* of the solid, among the points that it was made from */
    pose placed;    /* of the solid */
} specimen;

typedef struct contacts {
    uint32_t count;
    contact_point at[MAX_PAIR_CONTACTS];
} contacts;

static struct {
    device *target;
    diagnostics report;
    frame *owner;
    uint64_t random;
} bench;

/* The tests call `collide` themselves, so the tables have to be the host's. */
static inline int open_bench(void **state) {
    (void)state;
    assert_ok(device_open("cpu", &bench.target));
    bench.owner =
        frame_create(&(frame_desc){.device = bench.target, .report = &bench.report, .envs = 1});
    return 0;
}

static inline int close_bench(void **state) {
    (void)state;
    frame_destroy(bench.owner);
    device_close(bench.target);
    diagnostics_free(&bench.report);
    return 0;
}

static inline float uniform(float low, float high) {
    bench.random = bench.random * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (float)(bench.random >> 40U) / (float)(1U << 24U);
}

static inline vector3 random_direction(void) {
    float z = uniform(-1, 1);
    float angle = uniform(0, 2 * HALF_TURN);
    return vector(sqrtf(1 - z * z) * cosf(angle), sqrtf(1 - z * z) * sinf(angle), z);
}

static inline quaternion random_rotation(void) {
    vector3 axis = random_direction();
    return rotation_about(axis, uniform(0, 2 * HALF_TURN));
}

static inline quaternion upright(void) {
    return quaternion_of(splat(0), 1);
}

static inline specimen specimen_from(scene *model, uint32_t kind, vector3 size) {
    ARRAY_PUSH(test_memory(), &model->physics.colliders,
               (scene_collider){.solid = (scene_solid)kind, .size = size});
    solid_set set;
    assert_ok(solids_build(test_memory(), bench.owner, model, &set));
    return (specimen){.form = set.solids[0],
                      .tables = set.tables,
                      .origin = set.origins[0],
                      .placed = pose_of(set.origins[0], upright())};
}

static inline specimen plain(uint32_t kind, float x, float y, float z) {
    return specimen_from(&(scene){0}, kind, vector(x, y, z));
}

/* `rings` regular polygons, one above the other and within a unit of the origin, mapped by `axes`.
 * With two rings it is a prism. Its quadrilaterals and ends come as triangles. */
static inline specimen barrel(uint32_t sides, uint32_t rings, basis axes, vector3 center) {
    vector3 *points = ARENA_NEW(test_memory(), vector3, sides * rings);
    ARRAY(uint32_t) corners = {0};
    for (uint32_t index = 0; index < sides * rings; index++) {
        uint32_t ring = index / sides;
        uint32_t side = index % sides;
        float z = 2.0F * (float)ring / (float)(rings - 1) - 1;
        float radius = rings == 2 ? 1 : sqrtf(1 - 0.8F * z * z);
        float angle = 2 * HALF_TURN * (float)side / (float)sides;
        points[index] =
            add(center, basis_apply(&axes, vector(radius * cosf(angle), radius * sinf(angle), z)));
        uint32_t next = ring * sides + (side + 1) % sides;
        uint32_t wall[] = {index, next, next + sides, index, next + sides, index + sides};
        uint32_t end[] = {ring * sides, ring ? index : next, ring ? next : index};
        for (uint32_t corner = 0; corner < 6 && ring + 1 < rings; corner++) {
            ARRAY_PUSH(test_memory(), &corners, wall[corner]);
        }
        for (uint32_t corner = 0; corner < 3 && fabsf(z) == 1 && side && side + 1 < sides;
             corner++) {
            ARRAY_PUSH(test_memory(), &corners, end[corner]);
        }
    }
    scene model = {0};
    scene_hull hull = {sides * rings, (uint32_t)corners.count / 3, points, corners.items};
    ARRAY_PUSH(test_memory(), &model.physics.hulls, hull);
    specimen made = specimen_from(&model, KIND_HULL, splat(1));
    made.hull = hull;
    return made;
}

static inline specimen prism(uint32_t sides, float radius, float half) {
    return barrel(sides, 2, (basis){{radius, 0, 0}, {0, radius, 0}, {0, 0, half}}, splat(0));
}

/* Each of its half sizes is between a fifth of `size` and `size`. */
static inline specimen random_solid(uint32_t kind, float size) {
    float x = size * uniform(0.2F, 1);
    float y = size * uniform(0.2F, 1);
    float z = size * uniform(0.2F, 1);
    if (kind != KIND_HULL) {
        return plain(kind, x, kind == KIND_BOX ? y : x, kind == KIND_SPHERE ? 0 : z);
    }
    uint32_t rings = (uint32_t)uniform(2, 5.9F);
    uint32_t sides = (uint32_t)uniform(3, (float)SCENE_MAX_HULL_POINTS / (float)rings + 0.1F);
    basis axes = {{x, 0, 0}, {0.3F * x, y, 0}, {0, -0.2F * y, z}};
    return barrel(sides, rings, axes, vector(0.2F * x, 0, 0.1F * z));
}

static inline specimen mesh_solid(scene_mesh mesh, vector3 factors) {
    scene model = {0};
    ARRAY_PUSH(test_memory(), &model.meshes, mesh);
    return specimen_from(&model, KIND_TRIANGLES, factors);
}

#define assert_near(actual, expected, tolerance)                                                   \
    check_near((actual), (expected), (tolerance), #actual, __LINE__)
static inline void check_near(double actual, double expected, double tolerance, const char *what,
                              int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        fail_msg("line %d: %s is %.8g, not within %g of %.8g", line, what, actual, tolerance,
                 expected);
    }
}

#define assert_same_vector(actual, expected, tolerance)                                            \
    assert_near(length(subtract((actual), (expected))), 0, (tolerance))

static inline specimen at(specimen moved, vector3 position, quaternion rotation) {
    moved.placed = pose_multiply(pose_of(position, rotation), pose_of(moved.origin, upright()));
    return moved;
}

static inline specimen carried(specimen moved, pose outer) {
    moved.placed = pose_multiply(outer, moved.placed);
    return moved;
}

/* Each was built alone, so a second hull's tables are put behind the first's. */
static inline solid_tables shared_tables(const specimen *first, const specimen *second,
                                         solid *second_form) {
    static vector3 points[1024];
    static hull_face faces[256];
    solid_tables tables = first->form.kind == KIND_TRIANGLES ? first->tables : second->tables;
    uint32_t point_count = 0;
    uint32_t face_count = 0;
    for (int side = 0; side < 2; side++) {
        const specimen *own = side ? second : first;
        uint32_t start = point_count;
        if (side && own->form.kind == KIND_HULL) {
            second_form->data.first_point = start;
            second_form->data.start = face_count;
        }
        for (uint32_t face = 0; face < own->form.data.face_count; face++) {
            faces[face_count] = own->tables.hull_faces[face];
            faces[face_count].first_corner += start;
            point_count = faces[face_count].first_corner + faces[face_count].corner_count;
            face_count++;
        }
        for (uint32_t index = start; index < point_count; index++) {
            points[index] = own->tables.hull_points[index - start];
        }
    }
    tables.hull_points = points;
    tables.hull_faces = faces;
    return tables;
}

/* Also checks what holds for any input. */
static __attribute__((noinline, unused)) contacts touch(const specimen *first,
                                                        const specimen *second, float margin) {
    solid second_form = second->form;
    solid_tables tables = shared_tables(first, second, &second_form);
    contacts found;
    found.count = collide(&tables, &first->form, first->placed, &second_form, second->placed,
                          margin, found.at);
    assert_true(found.count <= solids_most_contacts(first->form.kind, second->form.kind));
    for (uint32_t index = 0; index < found.count; index++) {
        assert_true(isfinite(sum(found.at[index].point)) && isfinite(found.at[index].separation));
        assert_true(fabsf(length(found.at[index].normal) - 1) < 1e-4F);
        assert_true(found.at[index].separation < margin);
    }
    return found;
}

static inline contact_point deepest(const contacts *found) {
    contact_point best = {.separation = INFINITY};
    for (uint32_t index = 0; index < found->count; index++) {
        best = found->at[index].separation < best.separation ? found->at[index] : best;
    }
    return best;
}

/* ---- The reference ---- */

typedef struct precise {
    double x, y, z;
} precise;

static inline precise precise_of(vector3 a) {
    return (precise){a.x, a.y, a.z};
}

static inline double precise_dot(precise a, precise b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline precise precise_cross(precise a, precise b) {
    return (precise){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline precise precise_add(precise a, precise b, double factor) {
    return (precise){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline precise precise_unit(precise a) {
    return precise_add((precise){0}, a, 1 / sqrt(precise_dot(a, a)));
}

static inline precise into_frame(quaternion q, precise a) {
    precise v = precise_of(negate(q.imaginary));
    double norm = precise_dot(v, v) + (double)q.real * q.real;
    return precise_add(a, precise_cross(v, precise_add(precise_cross(v, a), a, q.real)), 2 / norm);
}

/* How far a bounded solid reaches along a unit vector. */
static inline double extent(const specimen *own, precise direction) {
    precise d = into_frame(own->placed.rotation, direction);
    precise size = precise_of(own->form.size);
    double radial = size.x * sqrt(d.x * d.x + d.y * d.y);
    double most = -INFINITY;
    switch (own->form.kind) {
    case KIND_SPHERE:
        most = size.x;
        break;
    case KIND_CAPSULE:
        most = size.x + size.z * fabs(d.z);
        break;
    case KIND_BOX:
        most = size.x * fabs(d.x) + size.y * fabs(d.y) + size.z * fabs(d.z);
        break;
    case KIND_CYLINDER:
        most = radial + size.z * fabs(d.z);
        break;
    case KIND_CONE:
        most = fmax(size.z * d.z, radial - size.z * d.z);
        break;
    default:
        for (uint32_t index = 0; index < own->hull.point_count; index++) {
            double reach = precise_dot(precise_of(own->hull.points[index]), d);
            most = reach > most ? reach : most;
        }
        most -= precise_dot(precise_of(own->origin), d);
    }
    return most + precise_dot(precise_of(own->placed.position), direction);
}

static inline double gap_along(const specimen *first, const specimen *second, precise normal) {
    double top = second->form.kind == KIND_PLANE
                     ? precise_dot(precise_of(second->placed.position), normal)
                     : extent(second, normal);
    return -extent(first, precise_add((precise){0}, normal, -1)) - top;
}

/* A random walk uphill. The step is widened after each success, which gets it along ridges. */
static inline double climb(const specimen *first, const specimen *second, precise *normal) {
    double best = gap_along(first, second, *normal);
    precise drift = {0};
    for (double step = 0.2; step > 1e-6;) {
        precise move = precise_add(drift, precise_of(random_direction()), step);
        precise tried = precise_unit(precise_add(*normal, move, 1));
        double gap = gap_along(first, second, tried);
        step = gap > best + 1e-12 * fabs(best) ? fmin(step * 1.3, 0.2) : step * 0.92;
        drift = precise_add((precise){0}, gap > best ? move : drift, gap > best ? 1 : 0.7);
        *normal = gap > best ? tried : *normal;
        best = fmax(gap, best);
    }
    return best;
}

/* The largest gap along any direction: the distance, or minus the depth. It may fall a little
 * short, but is never too large. `normal` comes in as one of the directions to start from. */
static inline double true_gap(const specimen *first, const specimen *second, precise *normal) {
    if (second->form.kind == KIND_PLANE) {
        *normal = precise_unit(into_frame(conjugate(second->placed.rotation), (precise){0, 0, 1}));
        return gap_along(first, second, *normal);
    }
    *normal = precise_unit(*normal);
    double best = climb(first, second, normal);
    for (int start = 0; start < 2; start++) {
        precise chosen = {0, 0, 1};
        double most = -INFINITY;
        for (int sample = 0; sample < 60; sample++) {
            precise tried = precise_unit(precise_of(random_direction()));
            double gap = gap_along(first, second, tried);
            chosen = gap > most ? tried : chosen;
            most = fmax(gap, most);
        }
        most = climb(first, second, &chosen);
        *normal = most > best ? chosen : *normal;
        best = fmax(most, best);
    }
    return best;
}

#endif
