/* A lone node, as a C program uses it. */
#include <heddle/heddle.h>

#include <stdlib.h>
#include <string.h>

#include "support/support.h"

static void assert_refused(heddle_status actual, heddle_status expected, const char *fragment) {
    assert_int_equal(actual, expected);
    assert_non_null(strstr(heddle_last_error(), fragment));
}

static heddle_node *create_luma(void) {
    heddle_node_desc desc = {.struct_size = sizeof desc,
                             .path = EXAMPLES_FOLDER "/grayscale/Luma.usda",
                             .device = test_device(),
                             .strict = true};
    heddle_node *node;
    assert_int_equal(heddle_node_create(&desc, &node), HEDDLE_OK);
    return node;
}

static void a_node_runs_on_an_array_and_then_on_its_own_output(void **state) {
    (void)state;
    uint8_t pixels[1][2][4] = {{{255, 0, 0, 7}, {0, 0, 200, 9}}};
    DLTensor image = {.data = pixels,
                      .device = {kDLCPU, 0},
                      .ndim = 3,
                      .dtype = {kDLUInt, 8, 1},
                      .shape = (int64_t[]){1, 2, 4}};
    heddle_node_input input = {.struct_size = sizeof input, .name = "Color", .data = &image};
    heddle_node *node = create_luma();
    for (int run = 0; run < 2; run++) {
        assert_int_equal(heddle_node_run(node, &input, 1), HEDDLE_OK);
        assert_int_equal(heddle_node_output(node, "Gray", &image), HEDDLE_OK);
        const uint8_t *gray = image.data;
        assert_int_equal(image.ndim, 3);
        assert_int_equal(image.shape[1], 2);
        assert_in_range(gray[0], 75, 77); /* 0.299 of 255 */
        assert_in_range(gray[4], 21, 23); /* 0.114 of 200 */
        assert_int_equal(gray[7], 9);
    }
    assert_refused(heddle_node_output(node, "Grey", &image), HEDDLE_ERROR_NOT_FOUND,
                   "one of: Gray");
    assert_null(heddle_node_diagnostic(node, 0));
    heddle_node_destroy(node);
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    DLTensor output;
    heddle_node_input twice[] = {{.struct_size = sizeof twice[0], .name = "Color"},
                                 {.struct_size = sizeof twice[0], .name = "Color"}};
    heddle_node *node = create_luma();
    assert_refused(heddle_node_output(node, "Gray", &output), HEDDLE_ERROR_ARGUMENT,
                   "run it first");
    assert_refused(heddle_node_run(node, twice, 2), HEDDLE_ERROR_ARGUMENT, "given twice");
    assert_refused(heddle_node_run(node, NULL, 1), HEDDLE_ERROR_ARGUMENT, "is NULL");
    assert_refused(heddle_node_reset(NULL), HEDDLE_ERROR_ARGUMENT, "node is NULL");
    heddle_node_destroy(node);
    assert_refused(heddle_node_create(&(heddle_node_desc){.struct_size = sizeof(size_t)}, &node),
                   HEDDLE_ERROR_ARGUMENT, "no node was named");
    assert_null(node);
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_runs_on_an_array_and_then_on_its_own_output),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
