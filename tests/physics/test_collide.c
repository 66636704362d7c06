/* `collide` against closed forms, at rest, and on bad input. */
#include "physics/collide_reference.h"

static const vector3 up = {0, 0, 1};

static quaternion lying(void) {
    return rotation_about(axis_vector(1), HALF_TURN / 2);
}

/* Each expected point is found once, and there are no others. They are given in `frame`. */
static void check_points(const contacts *found, pose frame_pose, const vector3 *points,
                         uint32_t count, float tolerance) {
    assert_int_equal(found->count, count);
    for (uint32_t point = 0; point < count; point++) {
        float nearest = INFINITY;
        for (uint32_t index = 0; index < count; index++) {
            nearest = fminf(nearest, length(subtract(found->at[index].point,
                                                     pose_apply(frame_pose, points[point]))));
        }
        assert_near(nearest, 0, tolerance);
    }
}

/* The first solid is `gap` above the second at `points`, however the pair is turned or ordered. */
static void check_resting(specimen first, specimen second, float gap, const vector3 *points,
                          uint32_t count) {
    for (int turn = 0; turn < 6; turn++) {
        pose outer =
            pose_of(scale(random_direction(), (float)turn), turn ? random_rotation() : upright());
        specimen upper = carried(first, outer);
        specimen lower = carried(second, outer);
        contacts found = turn % 2 ? touch(&lower, &upper, 0.02F) : touch(&upper, &lower, 0.02F);
        check_points(&found, outer, points, count, 4e-3F);
        for (uint32_t index = 0; index < count; index++) {
            assert_same_vector(found.at[index].normal,
                               rotate(outer.rotation, turn % 2 ? negate(up) : up), 3e-3);
            assert_near(found.at[index].separation, gap, 2e-5);
        }
    }
}

/* Its top is at z = 0. */
static specimen ground_of(uint32_t kind) {
    if (kind == KIND_PLANE) {
        return plain(KIND_PLANE, 0, 0, 0);
    }
    specimen made = kind == KIND_HULL ? prism(32, 4, 1) : plain(kind, 4, 4, 1);
    return at(made, vector(0.3F, -0.2F, -1),
              kind == KIND_CONE ? rotation_about(axis_vector(0), HALF_TURN) : upright());
}

static void every_solid_rests_on_every_flat_ground(void **state) {
    (void)state;
    static const float gaps[] = {0.01F, 0, -0.01F};
    for (uint32_t index = 0; index < 15; index++) {
        specimen ground = ground_of(KIND_BOX + index / 3);
        float gap = gaps[index % 3];
        float z = gap / 2;
        vector3 center = vector(0, 0, 0.5F + gap);
        check_resting(at(plain(KIND_SPHERE, 0.5F, 0.5F, 0), center, lying()), ground, gap,
                      &(vector3){0, 0, z}, 1);
        vector3 ends[] = {{-0.7F, 0, z}, {0.7F, 0, z}};
        check_resting(at(plain(KIND_CAPSULE, 0.5F, 0.5F, 0.7F), center, lying()), ground, gap, ends,
                      2);
        check_resting(at(plain(KIND_CYLINDER, 0.5F, 0.5F, 0.7F), center, lying()), ground, gap,
                      ends, 2);
        vector3 corners[] = {
            {-0.7F, -0.3F, z}, {0.7F, -0.3F, z}, {0.7F, 0.3F, z}, {-0.7F, 0.3F, z}};
        check_resting(at(plain(KIND_BOX, 0.7F, 0.3F, 0.5F), center, upright()), ground, gap,
                      corners, 4);
        vector3 diamond[] = {{-0.7F, 0, z}, {0, -0.7F, z}, {0.7F, 0, z}, {0, 0.7F, z}};
        check_resting(at(prism(4, 0.7F, 0.5F), center, upright()), ground, gap, diamond, 4);
        /* A 3-4-5 cone on its side, which is 1 long. */
        quaternion over = rotation_about(axis_vector(1), HALF_TURN / 2 + asinf(0.6F));
        vector3 side[] = {{0.4F * 0.8F, 0, z}, {0.4F * 0.8F - 1, 0, z}};
        check_resting(at(plain(KIND_CONE, 0.6F, 0.6F, 0.4F), vector(0, 0, 0.24F + gap), over),
                      ground, gap, side, 2);
    }
}

static void solids_touch_where_they_overlap(void **state) {
    (void)state;
    specimen block = plain(KIND_BOX, 0.5F, 0.5F, 0.5F);
    vector3 square[] = {
        {-0.5F, -0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}, {-0.5F, 0.5F, 0.5F}};
    check_resting(at(block, up, upright()), block, 0, square, 4);
    vector3 shared[] = {
        {0.1F, -0.2F, 0.5F}, {0.5F, -0.2F, 0.5F}, {0.5F, 0.5F, 0.5F}, {0.1F, 0.5F, 0.5F}};
    check_resting(at(block, vector(0.6F, 0.3F, 1), upright()), block, 0, shared, 4);
    specimen hull = at(prism(4, sqrtf(0.5F), 0.5F), splat(0), rotation_about(up, HALF_TURN / 4));
    check_resting(at(block, vector(0.6F, 0.3F, 1), upright()), hull, 0, shared, 4);
    vector3 line[] = {{-0.2F, 0, 0.5F}, {0.5F, 0, 0.5F}};
    for (uint32_t index = 0; index < 6; index++) {
        specimen rod = plain(index % 2 ? KIND_CAPSULE : KIND_CYLINDER, 0.3F, 0.3F, 1);
        specimen under = at(plain(KIND_CAPSULE + index / 2, 0.5F, 0.5F, 0.5F), splat(0), lying());
        check_resting(at(rod, vector(0.8F, 0, 0.8F), lying()), under, 0, line, 2);
        if (under.form.kind != KIND_BOX) {
            quaternion across = rotation_about(axis_vector(0), HALF_TURN / 2);
            check_resting(at(rod, vector(0.5F, 0.3F, 0.8F), across),
                          at(under, vector(0.3F, 0, 0), lying()), 0, &line[1], 1);
        }
    }
    /* Two edges that cross. */
    check_resting(at(block, vector(0.1F, 0.2F, sqrtf(2) + 0.01F),
                     rotation_about(axis_vector(1), HALF_TURN / 4)),
                  at(block, splat(0), rotation_about(axis_vector(0), HALF_TURN / 4)), 0.01F,
                  &(vector3){0.1F, 0, sqrtf(0.5F) + 0.005F}, 1);
}

static void boxes_apart_at_a_corner_have_their_true_distance(void **state) {
    (void)state;
    specimen block = plain(KIND_BOX, 1, 1, 1);
    specimen other = at(block, vector(2.1F, 2.2F, 2.2F), upright());
    assert_int_equal(touch(&other, &block, 0.29F).count, 0);
    contacts found = touch(&other, &block, 0.31F);
    assert_int_equal(found.count, 1);
    assert_near(found.at[0].separation, 0.3, 1e-5);
    assert_same_vector(found.at[0].normal, scale(vector(1, 2, 2), 1 / 3.0F), 1e-5);
}

static specimen trembling(specimen still) {
    vector3 position = add_scaled(still.placed.position, random_direction(), 1e-5F);
    quaternion turn = rotation_about(random_direction(), 3e-5F);
    still.placed = pose_of(position, quaternion_multiply(turn, still.placed.rotation));
    return still;
}

static void points_hold_still_while_solids_tremble(void **state) {
    (void)state;
    specimen solids[] = {plain(KIND_BOX, 0.5F, 0.5F, 0.5F), plain(KIND_CYLINDER, 0.5F, 0.5F, 0.5F),
                         prism(6, 0.5F, 0.5F), prism(32, 0.5F, 0.5F), plain(KIND_BOX, 2, 2, 0.5F)};
    for (uint32_t index = 0; index < 2 * 4 * 5; index++) {
        specimen upper = at(solids[index / 2 % 4], up, rotation_about(up, index % 2 ? 0.3F : 0));
        specimen lower = solids[index / 8];
        contacts still = touch(&upper, &lower, 0.004F);
        assert_int_equal(still.count, 4);
        vector3 points[] = {still.at[0].point, still.at[1].point, still.at[2].point,
                            still.at[3].point};
        /* They surround the centre, with room to spare. */
        for (int side = 0; side < 16; side++) {
            vector3 outward =
                rotate(rotation_about(up, HALF_TURN * (float)side / 8), axis_vector(0));
            assert_true(fmaxf(fmaxf(dot(points[0], outward), dot(points[1], outward)),
                              fmaxf(dot(points[2], outward), dot(points[3], outward))) > 0.2F);
        }
        for (int shake = 0; shake < 40; shake++) {
            specimen shaken = trembling(upper);
            contacts found = touch(&shaken, &lower, 0.004F);
            check_points(&found, pose_of(splat(0), upright()), points, 4, 0.01F);
        }
    }
}

static void a_huge_floor_costs_a_small_solid_no_precision(void **state) {
    (void)state;
    specimen floors[] = {at(plain(KIND_BOX, 750, 750, 10), vector(0, 0, -10), upright()),
                         at(prism(8, 750, 10), vector(0, 0, -10), upright())};
    for (uint32_t index = 0; index < 1200; index++) {
        specimen small =
            at(random_solid(index / 2 % 6, 0.01F), vector(100, -70, 0), random_rotation());
        float gap = uniform(-5e-4F, 5e-4F);
        small.placed.position.z += gap + (float)extent(&small, (precise){0, 0, -1});
        contacts found = touch(&floors[index % 2], &small, 1e-3F);
        assert_near(deepest(&found).separation, gap, 5e-6);
        assert_same_vector(deepest(&found).normal, negate(up), 1e-3);
    }
}

static void coincident_solids_are_pushed_apart(void **state) {
    (void)state;
    for (uint32_t index = 0; index < 6 * 7 * 4; index++) {
        specimen first = random_solid(index % 6, 1);
        specimen second = index / 6 % 7 == index % 6 ? first : random_solid(index / 6 % 7, 1);
        first.placed = pose_of(splat(0), index / 42 % 2 ? lying() : upright());
        second.placed = pose_of(splat(0), upright());
        contacts found = touch(&first, &second, 0);
        assert_true(found.count > 0);
        contact_point worst = deepest(&found);
        assert_near(worst.separation, gap_along(&first, &second, precise_of(worst.normal)), 1e-3);
    }
}

static void bad_poses_give_no_contacts(void **state) {
    (void)state;
    static const float bad[] = {NAN, INFINITY, -INFINITY, 3e38F};
    for (uint32_t index = 0; index < 7 * 7 * 4; index++) {
        specimen first = random_solid(index % 7, 1);
        specimen second = random_solid(index / 7 % 7, 1);
        assert_int_equal(touch(&first, &second, NAN).count, 0);
        touch(&first, &second, INFINITY);
        specimen broken = first;
        broken.placed.position.y = bad[index / 49];
        assert_int_equal(touch(&broken, &second, INFINITY).count, 0);
        broken = first;
        broken.placed.rotation.real = index % 2 ? 0 : bad[index / 49];
        assert_int_equal(touch(&second, &broken, INFINITY).count, 0);
        broken = at(first, scale(random_direction(), 1e16F), random_rotation());
        touch(&broken, &second, INFINITY);
    }
}

static void coplanar_triangles_become_one_face(void **state) {
    (void)state;
    specimen hull =
        barrel(7, 3, (basis){{1, 0.2F, 0}, {0, 2, 0.3F}, {0.1F, 0, 0.5F}}, vector(5, 6, 7));
    assert_same_vector(hull.origin, vector(5, 6, 7), 1e-5);
    assert_int_equal(hull.form.data.face_count, 2 * 7 + 2);
    uint32_t corners = 0;
    for (uint32_t index = 0; index < hull.form.data.face_count; index++) {
        corners += hull.tables.hull_faces[index].corner_count;
    }
    assert_int_equal(corners, 2 * 7 * 4 + 2 * 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_solid_rests_on_every_flat_ground),
        cmocka_unit_test(solids_touch_where_they_overlap),
        cmocka_unit_test(boxes_apart_at_a_corner_have_their_true_distance),
        cmocka_unit_test(points_hold_still_while_solids_tremble),
        cmocka_unit_test(a_huge_floor_costs_a_small_solid_no_precision),
        cmocka_unit_test(coincident_solids_are_pushed_apart),
        cmocka_unit_test(bad_poses_give_no_contacts),
        cmocka_unit_test(coplanar_triangles_become_one_face),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
