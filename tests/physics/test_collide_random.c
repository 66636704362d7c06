/* Random pairs of every two kinds, against a brute-force search in double precision. */
#include "physics/collide_reference.h"

#ifndef TRIALS
#define TRIALS 50 /* for each pair of kinds, in each test */
#endif

typedef struct trial {
    float size, other_size;
    float distance;  /* from the origin */
    bool is_grazing; /* moved until they nearly touch, or just overlap */
    bool is_square;  /* turned by nearly whole quarters, so that faces and edges are parallel */
} trial;

static quaternion rotation_for(const trial *plan) {
    if (!plan->is_square) {
        return random_rotation();
    }
    float error = uniform(0, 1) < 0.3F ? 0 : powf(10, uniform(-6, -1));
    quaternion turn = rotation_about(random_direction(), error);
    for (uint32_t axis = 0; axis < 3; axis++) {
        turn = quaternion_multiply(
            turn, rotation_about(axis_vector(axis), floorf(uniform(0, 4)) * HALF_TURN / 2));
    }
    return quaternion_normalize(turn);
}

/* Half a separation either way from a contact, there are the two solids. */
static void check_on_surfaces(const specimen *first, const specimen *second, contact_point found,
                              float tolerance) {
    specimen probe = {.form.kind = KIND_SPHERE, .placed.rotation = upright()};
    for (int side = -1; side < 2; side += 2) {
        probe.placed.position =
            add_scaled(found.point, found.normal, 0.5F * (float)side * found.separation);
        precise normal = precise_of(scale(found.normal, (float)-side));
        assert_near(fmax(true_gap(&probe, side > 0 ? first : second, &normal), 0), 0, tolerance);
    }
}

static void check_pair(const specimen *first, const specimen *second, const trial *plan) {
    contacts found = touch(first, second, INFINITY);
    contact_point best = deepest(&found);
    precise normal = precise_unit(precise_of(best.normal));
    double along = gap_along(first, second, normal);
    double gap = true_gap(first, second, &normal);
    double rounding = 1e-6 * (plan->distance + 2 * plan->other_size);
    double tolerance = 1e-3 * plan->size + rounding + (gap < -0.1 * plan->size ? -0.03 * gap : 0);
    assert_near(best.separation, gap, tolerance);
    assert_near(along, gap, 4 * tolerance);
    assert_int_equal(touch(first, second, (float)(gap - tolerance)).count, 0);
    contacts swapped = touch(second, first, (float)(gap + 2 * tolerance));
    assert_near(deepest(&swapped).separation, gap, tolerance);
    assert_near(gap_along(first, second, precise_of(negate(deepest(&swapped).normal))), gap,
                4 * tolerance);
    if (plan->is_grazing && gap > -0.1 * plan->size) {
        found = touch(first, second, (float)gap + 0.05F * plan->size);
        check_on_surfaces(first, second, found.at[(uint32_t)uniform(0, (float)found.count - 0.01F)],
                          (float)(0.01 * plan->size + 5e-4 * plan->other_size + rounding));
    }
}

static void run_trials(trial plan) {
    for (uint32_t low = 0; low < KIND_PLANE; low++) {
        for (uint32_t index = 0; index < (KIND_TRIANGLES - low) * TRIALS; index++) {
            uint32_t high = low + index / TRIALS;
            bool swaps = index % 2 && high != KIND_PLANE;
            vector3 place = scale(random_direction(), plan.distance);
            specimen second = random_solid(swaps ? low : high, plan.other_size);
            second = at(second, place, rotation_for(&plan));
            vector3 offset = random_direction();
            place = add_scaled(place, offset, plan.other_size * uniform(plan.is_grazing, 2.5F));
            specimen first = random_solid(swaps ? high : low, plan.size);
            first = at(first, place, rotation_for(&plan));
            if (plan.is_grazing) {
                precise normal = precise_of(offset);
                float move = (index % 4 < 2 ? 1 : -1) * plan.size * powf(10, uniform(-6, -1.5F));
                move -= (float)true_gap(&first, &second, &normal);
                first.placed.position =
                    add_scaled(first.placed.position, vector(normal.x, normal.y, normal.z), move);
            }
            check_pair(&first, &second, &plan);
        }
    }
}

static void from_deep_overlap_to_far_apart(void **state) {
    (void)state;
    run_trials((trial){.size = 1, .other_size = 1});
}

static void grazing_in_centimetres(void **state) {
    (void)state;
    run_trials((trial){.size = 100, .other_size = 100, .distance = 1e4F, .is_grazing = true});
}

static void grazing_with_parallel_faces_and_edges(void **state) {
    (void)state;
    run_trials((trial){.size = 0.01F, .other_size = 0.01F, .is_grazing = true, .is_square = true});
}

static void small_against_large_far_from_the_origin(void **state) {
    (void)state;
    run_trials((trial){.size = 0.1F, .other_size = 10, .distance = 100, .is_grazing = true});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(from_deep_overlap_to_far_apart),
        cmocka_unit_test(grazing_in_centimetres),
        cmocka_unit_test(grazing_with_parallel_faces_and_edges),
        cmocka_unit_test(small_against_large_far_from_the_origin),
    };
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
