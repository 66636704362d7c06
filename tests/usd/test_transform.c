#include <math.h>

#include "stage_helpers.h"

static heddle_status evaluate(const char *attributes, const char *order, matrix4 *transform,
                              bool *resets) {
    opened scene = open_text(string_format(
        test_memory(), "def Xform \"A\" {\n%s\nuniform token[] xformOpOrder = [%s]\n}", attributes,
        order));
    heddle_status status = usd_local_transform(prim_at(&scene, "/A"), transform, resets);
    close_scene(&scene);
    return status;
}

static void ops_move_a_point_as_expected(void **state) {
    (void)state;
    static const struct {
        const char *attributes, *order;
        double image[3]; /* of the point (1, 2, 3) */
        bool resets;
    } cases[] = {
        {"float3 xformOp:translate = (10, 0, 0); float xformOp:rotateZ = 90",
         "'xformOp:translate', 'xformOp:rotateZ'",
         {8, 1, 3},
         false},
        {"float3 xformOp:rotateZYX = (90, 0, 90)", "'xformOp:rotateZYX'", {-2, -3, 1}, false},
        {"quatd xformOp:orient = (0.5, 0.5, 0.5, 0.5)", "'xformOp:orient'", {3, 1, 2}, false},
        {"double xformOp:scaleY = 4", "'!invert!xformOp:scaleY'", {1, 0.5, 3}, false},
        {"float3 xformOp:scale = (0, 0, 0)",
         "'xformOp:scale', '!invert!xformOp:scale'",
         {1, 2, 3},
         false},
        {"float xformOp:translateX = 1; float xformOp:translateZ:b = 1",
         "'xformOp:translateX', '!resetXformStack!', 'xformOp:translateZ:b'",
         {1, 2, 4},
         true},
        {"float3 xformOp:scale", "'xformOp:scale'", {1, 2, 3}, false},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        matrix4 transform;
        bool resets;
        assert_ok(evaluate(cases[index].attributes, cases[index].order, &transform, &resets));
        assert_int_equal(resets, cases[index].resets);
        for (int axis = 0; axis < 3; axis++) {
            double moved = transform.at[0][axis] + 2 * transform.at[1][axis] +
                           3 * transform.at[2][axis] + transform.at[3][axis];
            assert_true(fabs(moved - cases[index].image[axis]) < 1e-12);
        }
    }
}

static void unusable_ops_are_errors(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"float xformOp:spin = 1", "'xformOp:spin'", "not a transform op"},
        {"float xformOp:scale = 2", "'xformOp:scale'",
         ":3: /A: xformOp:scale is declared as float"},
        {"float xformOp:scaleX = 0", "'!invert!xformOp:scaleX'", "singular"},
        {"float xformOp:rotateX = nan", "'xformOp:rotateX'", "finite"},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        matrix4 transform;
        bool resets;
        assert_fails(evaluate(cases[index][0], cases[index][1], &transform, &resets),
                     HEDDLE_ERROR_SCENE, cases[index][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ops_move_a_point_as_expected),
        cmocka_unit_test(unusable_ops_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
