/* Convex solids against triangle meshes. */
#include "physics/collide_reference.h"

#ifndef TRIALS
#define TRIALS 600
#endif

static const vector3 up = {0, 0, 1};

/* The square from -2 to 2 in `cells` * `cells` * 2 triangles. They share no points, and their
 * diagonals and windings are random. */
static scene_mesh sheet(uint32_t cells, vector3 (*surface)(float x, float y)) {
    static const uint32_t halves[2][6] = {{0, 1, 3, 0, 2, 3}, {0, 1, 2, 1, 2, 3}};
    size_t count = (size_t)6 * cells * cells;
    vector3 *points = ARENA_NEW(test_memory(), vector3, count);
    uint32_t *corners = ARENA_NEW(test_memory(), uint32_t, count);
    for (uint32_t cell = 0; cell < cells * cells; cell++) {
        const uint32_t *order = halves[uniform(0, 1) < 0.5F];
        for (uint32_t index = 0; index < 6; index++) {
            uint32_t column = cell % cells + order[index] % 2;
            uint32_t row = cell / cells + order[index] / 2;
            points[6 * cell + index] =
                surface(4 * (float)column / (float)cells - 2, 4 * (float)row / (float)cells - 2);
            corners[6 * cell + index] = 6 * cell + index;
        }
    }
    return (scene_mesh){.point_count = count,
                        .triangle_count = count / 3,
                        .points = &points->x,
                        .triangles = corners};
}

static vector3 level(float x, float y) {
    return vector(x, y, 0);
}

static vector3 dome(float x, float y) {
    return vector(x, y, -0.05F * (x * x + y * y));
}

static vector3 floor_and_wall(float x, float y) {
    return vector(fminf(x, 0), y, fmaxf(x, 0));
}

/* Its lowest point is `gap` above z = 0. */
static specimen lowered(specimen moved, float gap) {
    moved.placed.position.z += gap + (float)extent(&moved, (precise){0, 0, -1});
    return moved;
}

static vector3 somewhere(void) {
    float x = uniform(-1, 1);
    float y = uniform(-1, 1);
    /* Half of them are right over an edge or a vertex. */
    return uniform(0, 1) < 0.5F ? vector(x, y, 0) : vector(roundf(4 * x) / 4, roundf(8 * y) / 8, 0);
}

static void a_flat_mesh_is_a_plane_from_both_sides(void **state) {
    (void)state;
    specimen floors[] = {mesh_solid(sheet(1, level), vector(300, -300, 1)),
                         mesh_solid(sheet(16, level), splat(1)),
                         mesh_solid(sheet(64, level), vector(-1, 1, 1))};
    for (uint32_t index = 0; index < TRIALS; index++) {
        float gap = uniform(-0.01F, 0.02F);
        specimen own = random_solid(index % 6, 0.4F);
        own = lowered(at(own, somewhere(), index / 6 % 2 ? random_rotation() : upright()), gap);
        pose outer = pose_of(splat(3), random_rotation());
        quaternion side = rotation_about(axis_vector(0), index / 12 % 2 ? HALF_TURN : 0);
        specimen ground = carried(at(floors[index / 24 % 3], splat(0), side), outer);
        own = carried(own, outer);
        contacts found = touch(&own, &ground, 0.03F);
        assert_near(deepest(&found).separation, gap, 5e-4);
        assert_true(found.count <= 4);
        for (uint32_t contact = 0; contact < found.count; contact++) {
            assert_same_vector(found.at[contact].normal, rotate(outer.rotation, up), 1e-5);
        }
    }
}

static void a_box_on_a_fine_floor_stands_on_its_corners(void **state) {
    (void)state;
    specimen ground = mesh_solid(sheet(64, level), splat(1));
    for (uint32_t index = 0; index < 100; index++) {
        specimen own =
            at(plain(KIND_BOX, 0.4F, 0.3F, 0.2F), somewhere(), rotation_about(up, (float)index));
        own = lowered(own, -1e-3F);
        contacts found = touch(&own, &ground, 0.004F);
        assert_int_equal(found.count, 4);
        for (uint32_t contact = 0; contact < 4; contact++) {
            vector3 corner = rotate_back(own.placed.rotation,
                                         subtract(found.at[contact].point, own.placed.position));
            assert_same_vector(absolute(corner), own.form.size, 1e-3);
        }
    }
}

/* Overhanging the rim, or scraping along its side, a solid meets nothing that lies across its way.
 */
static void nothing_catches_along_a_rim(void **state) {
    (void)state;
    specimen ground = mesh_solid(sheet(32, level), splat(1));
    for (uint32_t index = 0; index < TRIALS; index++) {
        specimen own = random_solid(index % 6, 0.4F);
        own = at(own, vector(uniform(-1, 1), -2, 0), index / 6 % 2 ? random_rotation() : upright());
        float angle = index / 12 % 2 ? uniform(0, HALF_TURN) : 0;
        vector3 away = vector(0, -sinf(angle), cosf(angle));
        own.placed.position = add_scaled(own.placed.position, away, 0.8F);
        contacts found = {0};
        for (int step = 0; step < 12; step++) {
            found = touch(&own, &ground, 1);
            own.placed.position =
                add_scaled(own.placed.position, away, -deepest(&found).separation - 1e-4F);
        }
        found = touch(&own, &ground, 0.02F);
        for (uint32_t contact = 0; contact < found.count; contact++) {
            assert_near(found.at[contact].normal.x, 0, 1e-3);
            assert_true(found.at[contact].separation > -2e-3F);
        }
    }
}

static void a_convex_mesh_is_its_hull(void **state) {
    (void)state;
    for (uint32_t index = 0; index < TRIALS; index++) {
        specimen hull = random_solid(KIND_HULL, 1.5F);
        scene_mesh mesh = {.point_count = hull.hull.point_count,
                           .triangle_count = hull.hull.triangle_count,
                           .points = &hull.hull.points->x,
                           .triangles = hull.hull.triangles};
        quaternion turn = random_rotation();
        specimen ground = at(mesh_solid(mesh, splat(1)), splat(1), turn);
        hull = at(hull, splat(1), turn);
        vector3 away = random_direction();
        specimen own = random_solid(index % 6, 0.5F);
        own = at(own, add_scaled(splat(1), away, 3), random_rotation());
        precise normal = precise_of(away);
        float move = uniform(-0.01F, 0.03F) - (float)true_gap(&own, &hull, &normal);
        own.placed.position =
            add_scaled(own.placed.position, vector(normal.x, normal.y, normal.z), move);
        contacts found = touch(&own, &ground, 10);
        normal = precise_of(deepest(&found).normal);
        double along = gap_along(&own, &hull, normal);
        double gap = true_gap(&own, &hull, &normal);
        /* Once they overlap, the way out of one triangle is not that out of the whole. */
        assert_near(deepest(&found).separation, gap, 2e-3 + 3 * fmax(-gap, 0));
        if (gap > 2e-3) {
            assert_near(along, gap, 0.01);
        }
    }
}

static void a_dome_pushes_along_its_own_normals(void **state) {
    (void)state;
    specimen ground = mesh_solid(sheet(32, dome), splat(1));
    for (uint32_t index = 0; index < TRIALS; index++) {
        vector3 place = somewhere();
        specimen own = random_solid(index % 6, 0.4F);
        own = lowered(at(own, place, index / 6 % 2 ? random_rotation() : upright()), 0.01F);
        contacts found = {0};
        for (int step = 0; step < 3; step++) {
            found = touch(&own, &ground, 0.3F);
            own.placed.position.z -= deepest(&found).separation + 0.002F;
        }
        found = touch(&own, &ground, 0.01F);
        assert_near(deepest(&found).separation, -0.002, 1e-3);
        for (uint32_t contact = 0; contact < found.count; contact++) {
            vector3 point = found.at[contact].point;
            assert_same_vector(found.at[contact].normal,
                               normalize(vector(0.1F * point.x, 0.1F * point.y, 1)), 0.02);
            assert_near(point.z, dome(point.x, point.y).z, 0.01);
        }
    }
}

static void a_corner_keeps_both_floor_and_wall(void **state) {
    (void)state;
    specimen ground = mesh_solid(sheet(32, floor_and_wall), splat(1));
    for (uint32_t kind = KIND_SPHERE; kind <= KIND_BOX; kind++) {
        specimen own = at(plain(kind, 0.3F, 0.3F, kind ? 0.3F : 0), vector(-0.298F, 0.1F, 0.299F),
                          rotation_about(axis_vector(0), HALF_TURN / 2));
        contacts found = touch(&own, &ground, 0.004F);
        assert_int_equal(found.count, 2U << kind);
        uint32_t on_floor = 0;
        for (uint32_t index = 0; index < found.count; index++) {
            bool is_floor = found.at[index].normal.z > 0.5F;
            assert_same_vector(found.at[index].normal, is_floor ? up : vector(-1, 0, 0), 1e-5);
            assert_near(found.at[index].separation, is_floor ? -0.001 : -0.002, 1e-5);
            on_floor += is_floor;
        }
        assert_int_equal(on_floor, 1U << kind);
    }
}

static void a_plank_that_reaches_under_a_sheet_is_not_lifted_through_it(void **state) {
    (void)state;
    specimen ground = mesh_solid(sheet(16, level), splat(1));
    specimen plank = at(plain(KIND_BOX, 1.5F, 0.2F, 0.05F), vector(2.4F, 0, 0.1F),
                        rotation_about(axis_vector(1), -0.5F));
    assert_int_equal(touch(&plank, &ground, 0.01F).count, 0);
    contacts found = touch(&plank, &ground, 0.1F);
    assert_near(deepest(&found).separation, 0.4 * sin(0.5) - 0.1 * cos(0.5) - 0.05, 1e-4);
    assert_same_vector(deepest(&found).normal, vector(sinf(0.5F), 0, -cosf(0.5F)), 1e-4);
}

static void a_heap_of_broken_triangles_gives_sound_contacts(void **state) {
    (void)state;
    vector3 points[12];
    uint32_t corners[3 * 60];
    for (uint32_t index = 0; index < COUNT_OF(corners); index++) {
        points[index % 12] = index % 12 < 4 ? splat(0.2F * (float)(index % 3)) : random_direction();
        corners[index] = (uint32_t)uniform(0, 11.99F);
    }
    scene_mesh mesh = {
        .point_count = 12, .triangle_count = 60, .points = &points->x, .triangles = corners};
    specimen heap = mesh_solid(mesh, splat(1));
    specimen collapsed = mesh_solid(mesh, vector(1, 0, 0));
    for (uint32_t index = 0; index < 60; index++) {
        specimen own = at(random_solid(index % 6, 1), points[index % 5], random_rotation());
        assert_true(touch(&heap, &own, index % 2 ? INFINITY : 0.5F).count > 0);
        assert_int_equal(touch(&own, &collapsed, 1).count, 0);
        assert_int_equal(touch(&own, &heap, NAN).count, 0);
    }
    assert_int_equal(touch(&heap, &heap, 1).count, 0);
}

static void colliders_of_one_mesh_and_scale_share_a_tree(void **state) {
    (void)state;
    scene model = {0};
    ARRAY_PUSH(test_memory(), &model.meshes, sheet(4, floor_and_wall));
    for (int index = 0; index < 3; index++) {
        ARRAY_PUSH(test_memory(), &model.physics.colliders,
                   (scene_collider){.solid = SOLID_TRIANGLES, .size = splat(index == 1 ? 2 : 1)});
    }
    solid_set set;
    assert_ok(solids_build(test_memory(), bench.owner, &model, &set));
    assert_int_equal(set.solids[0].data.start, set.solids[2].data.start);
    specimen ball = at(plain(KIND_SPHERE, 0.5F, 0.5F, 0), vector(-3, 0.3F, 0.6F), upright());
    for (int index = 0; index < 3; index++) {
        specimen ground = {.form = set.solids[index],
                           .tables = set.tables,
                           .placed = pose_of(set.origins[index], upright())};
        contacts found = touch(&ball, &ground, 1);
        assert_near(deepest(&found).separation, index == 1 ? 0.1 : hypot(1, 0.6) - 0.5, 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_mesh_is_a_plane_from_both_sides),
        cmocka_unit_test(a_box_on_a_fine_floor_stands_on_its_corners),
        cmocka_unit_test(nothing_catches_along_a_rim),
        cmocka_unit_test(a_convex_mesh_is_its_hull),
        cmocka_unit_test(a_dome_pushes_along_its_own_normals),
        cmocka_unit_test(a_corner_keeps_both_floor_and_wall),
        cmocka_unit_test(a_plank_that_reaches_under_a_sheet_is_not_lifted_through_it),
        cmocka_unit_test(a_heap_of_broken_triangles_gives_sound_contacts),
        cmocka_unit_test(colliders_of_one_mesh_and_scale_share_a_tree),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
