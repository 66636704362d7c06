/* Triangles must cover their polygon exactly: none turned over, and the areas adding up. */
#include <math.h>

#include "scene/polygon.h"
#include "support/support.h"

typedef double point2[2];

static double signed_area(const double *a, const double *b, const double *c) {
    return ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
}

/* `variant` picks the plane and the direction, and `start` the first corner. */
static void check_variant(point2 *points, uint32_t count, double area, int variant,
                          uint32_t start) {
    polygon_corner *corners = ARENA_NEW(test_memory(), polygon_corner, count);
    uint32_t *order = ARENA_NEW(test_memory(), uint32_t, count);
    uint32_t *triangles = ARENA_NEW(test_memory(), uint32_t, 3 * (size_t)(count - 2));
    bool reversed = variant >= 3;
    for (uint32_t corner = 0; corner < count; corner++) {
        order[corner] = (start + (reversed ? count - corner : corner)) % count;
        corners[corner].position[variant % 3] = points[order[corner]][0];
        corners[corner].position[(variant + 1) % 3] = points[order[corner]][1];
        corners[corner].position[(variant + 2) % 3] = 7;
    }
    assert_true(polygon_triangulate(corners, count, triangles));
    double covered = 0;
    for (const uint32_t *at = triangles; at < triangles + 3 * (size_t)(count - 2); at += 3) {
        covered +=
            fabs(signed_area(points[order[at[0]]], points[order[at[1]]], points[order[at[2]]]));
    }
    assert_true(fabs(covered - area) < 1e-9);
}

static void check_cover(point2 *points, uint32_t count, double area) {
    for (int variant = 0; variant < 6; variant++) {
        for (uint32_t start = 0; start < count; start++) {
            check_variant(points, count, area, variant, start);
        }
    }
}

static point2 *star(uint32_t count, double inner_radius) {
    point2 *points = ARENA_NEW(test_memory(), point2, count);
    for (uint32_t corner = 0; corner < count; corner++) {
        double radius = corner % 2 ? inner_radius : 1;
        points[corner][0] = radius * cos(2 * M_PI * corner / count);
        points[corner][1] = radius * sin(2 * M_PI * corner / count);
    }
    return points;
}

static void concave_outlines_are_covered(void **state) {
    (void)state;
    point2 dart[] = {{0, 0}, {2, 1}, {4, 0}, {2, 3}};
    check_cover(dart, COUNT_OF(dart), 4);
    point2 comb[] = {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                     {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
    check_cover(comb, COUNT_OF(comb), 11);
    check_cover(star(30, 0.3), 30, 30 * 0.3 * sin(2 * M_PI / 30) / 2);
}

static void repeated_and_collinear_corners_are_covered(void **state) {
    (void)state;
    point2 corner[] = {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1}};
    check_cover(corner, COUNT_OF(corner), 3);
    point2 keyhole[] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0},
                        {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    check_cover(keyhole, COUNT_OF(keyhole), 8);
}

static void an_outline_that_crosses_itself_still_gives_triangles(void **state) {
    (void)state;
    polygon_corner corners[] = {{.position = {0, 0}},
                                {.position = {2, 2}},
                                {.position = {2, 0}},
                                {.position = {0, 2}},
                                {.position = {3, 1}}};
    uint32_t triangles[9];
    assert_true(polygon_triangulate(corners, COUNT_OF(corners), triangles));
    uint32_t used = 0;
    for (size_t index = 0; index < COUNT_OF(triangles); index++) {
        used |= 1U << triangles[index];
    }
    assert_int_equal(used, 0x1f);
}

static void only_concave_faces_have_a_size_limit(void **state) {
    (void)state;
    enum { COUNT = SCENE_MAX_CONCAVE_CORNERS + 2 };
    check_variant(star(COUNT, 1), COUNT, COUNT * sin(2 * M_PI / COUNT) / 2, 0, 0);
    point2 *points = star(COUNT, 0.5);
    polygon_corner *corners = ARENA_NEW(test_memory(), polygon_corner, COUNT);
    for (int corner = 0; corner < COUNT; corner++) {
        corners[corner] = (polygon_corner){.position = {points[corner][0], points[corner][1]}};
    }
    assert_false(polygon_triangulate(corners, COUNT, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concave_outlines_are_covered),
        cmocka_unit_test(repeated_and_collinear_corners_are_covered),
        cmocka_unit_test(an_outline_that_crosses_itself_still_gives_triangles),
        cmocka_unit_test(only_concave_faces_have_a_size_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
