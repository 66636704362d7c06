/* Hulls are closed, convex and tight, whatever the input. */
#include <stdlib.h>

#include "geometry/geometry.h"
#include "support/support.h"

enum { MAX_INPUT = 4000 };

static vector3d input[MAX_INPUT];

/* Tilted and far from the origin, with the rounding of a file's floats. */
static vector3d tilt(double x, double y, double z) {
    return (vector3d){{(float)(3 + (2 * x - y + 2 * z) / 3), (float)(-2 + (2 * x + 2 * y - z) / 3),
                       (float)(1 + (-x + 2 * y + 2 * z) / 3)}};
}

static double random_unit(void) {
    return 2 * drand48() - 1;
}

/* Checks that the hull is closed, and that no point is more than `slack` outside it. */
static double checked_volume(size_t count, double slack, convex_hull *hull) {
    assert_true(convex_hull_build(input, count, hull));
    assert_in_range(hull->point_count, 4, HULL_MAX_POINTS);
    assert_int_equal(hull->triangle_count, 2 * hull->point_count - 4);
    int edges[HULL_MAX_POINTS][HULL_MAX_POINTS] = {0};
    double volume = 0;
    for (uint32_t triangle = 0; triangle < hull->triangle_count; triangle++) {
        const uint32_t *corners = hull->triangles[triangle];
        vector3d origin = hull->points[corners[0]];
        vector3d normal = cross3d(subtract3d(hull->points[corners[1]], origin),
                                  subtract3d(hull->points[corners[2]], origin));
        volume += dot3d(normal, subtract3d(origin, hull->points[0])) / 6;
        normal = normalize3d(normal);
        for (size_t point = 0; point < count; point++) {
            assert_true(dot3d(normal, subtract3d(input[point], origin)) <= slack);
        }
        for (int side = 0; side < 3; side++) {
            edges[corners[side]][corners[(side + 1) % 3]]++;
        }
    }
    for (uint32_t from = 0; from < hull->point_count; from++) {
        for (uint32_t to = 0; to < hull->point_count; to++) {
            assert_true(edges[from][to] <= 1 && edges[from][to] == edges[to][from]);
        }
    }
    return volume;
}

static void a_lattice_with_repeats_gives_its_eight_corners(void **state) {
    (void)state;
    for (int steps = 1; steps <= 11; steps++) {
        size_t count = 0;
        int side = steps + 1;
        for (int index = 0; index < 2 * side * side * side; index++) {
            int cell[] = {index % side, index / side % side, index / side / side % side};
            input[count++] =
                tilt(1.0 * cell[0] / steps, 2.0 * cell[1] / steps, 0.5 * cell[2] / steps);
        }
        convex_hull hull;
        assert_float_equal(checked_volume(count, 1e-5, &hull), 1, 1e-5);
        assert_int_equal(hull.point_count, 8);
    }
}

static void a_fine_sphere_stops_at_the_limit(void **state) {
    (void)state;
    for (size_t index = 0; index < MAX_INPUT; index++) {
        vector3d unit = normalize3d((vector3d){{random_unit(), random_unit(), random_unit()}});
        input[index] = tilt(unit.at[0], unit.at[1], unit.at[2]);
    }
    convex_hull hull;
    assert_true(checked_volume(MAX_INPUT, 0.08, &hull) > 0.88 * 4 * M_PI / 3);
    assert_int_equal(hull.point_count, HULL_MAX_POINTS);
}

static void clouds_of_any_proportions_are_enclosed(void **state) {
    (void)state;
    for (int trial = 0; trial < 600; trial++) {
        double width = pow(10, -6 * drand48());
        double depth = pow(10, -6 * drand48());
        size_t count = 2 + (size_t)trial % 15;
        for (size_t index = 0; index < count; index++) {
            /* Coarse coordinates make many points collinear or coplanar. */
            double grain = trial % 2 ? 2 : 1e6;
            double along = index < 2 ? (double)index : round(grain * random_unit()) / grain;
            input[index] = tilt(along, width * round(grain * random_unit()) / grain,
                                depth * round(grain * random_unit()) / grain);
        }
        convex_hull hull;
        assert_true(checked_volume(count, 2e-4, &hull) > 0);
    }
}

static void flat_input_gets_a_thickness(void **state) {
    (void)state;
    convex_hull hull;
    input[0] = tilt(0, 0, 0);
    input[1] = tilt(3, 4, 0);
    input[2] = tilt(3, 0, 0);
    input[3] = tilt(0, 4, 0);
    assert_float_equal(checked_volume(4, 1e-5, &hull), 12 * 5e-3, 1e-6);
    assert_float_equal(checked_volume(2, 1e-5, &hull), 5 * 5e-3 * 5e-3, 1e-8);
    input[1] = input[0];
    assert_false(convex_hull_build(input, 2, &hull));
    assert_false(convex_hull_build(input, 0, &hull));
}

int main(void) {
    srand48(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lattice_with_repeats_gives_its_eight_corners),
        cmocka_unit_test(a_fine_sphere_stops_at_the_limit),
        cmocka_unit_test(clouds_of_any_proportions_are_enclosed),
        cmocka_unit_test(flat_input_gets_a_thickness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
