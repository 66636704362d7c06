/* Bindings, as a C program uses them. */
#include <heddle/heddle.h>

#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum { ENVS = 2, ROWS = 3 * ENVS };

static int set_up(void **state) {
    heddle_runtime_desc desc = {.struct_size = sizeof desc,
                                .path = EXAMPLES_FOLDER "/bindings/scene.usda",
                                .device = test_device(),
                                .envs = ENVS,
                                .strict = true};
    return heddle_runtime_create(&desc, (heddle_runtime **)state);
}

static int tear_down(void **state) {
    heddle_runtime_destroy(*state); /* with the bindings that are left */
    return 0;
}

/* The library has its own copy of the message. */
static void assert_message(heddle_status actual, heddle_status expected, const char *fragment) {
    assert_int_equal(actual, expected);
    assert_non_null(strstr(heddle_last_error(), fragment));
}

static heddle_binding *bind_boxes(heddle_runtime *sim, heddle_binding_desc desc,
                                  heddle_binding_info *info) {
    heddle_binding *binding;
    desc.struct_size = sizeof desc;
    desc.pattern = "/World/box*";
    assert_int_equal(heddle_binding_create(sim, &desc, &binding), HEDDLE_OK);
    info->struct_size = sizeof *info;
    assert_int_equal(heddle_binding_describe(binding, info), HEDDLE_OK);
    return binding;
}

static DLTensor on_host(DLTensor form, void *data) {
    form.device = (DLDevice){kDLCPU, 0};
    form.data = data;
    return form;
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void a_write_is_read_back_and_each_call_releases_once(void **state) {
    heddle_binding_info info;
    heddle_binding *mass =
        bind_boxes(*state, (heddle_binding_desc){.type = "RIGID_BODY_MASS"}, &info);
    assert_int_equal(info.count, ROWS);
    assert_string_equal(info.paths[4 % info.path_count], "/World/box1");

    float masses[1 + ROWS] = {0, 10, 11, 12, 13, 14, 15};
    int32_t rows[] = {4, ROWS};
    int releases = 0;
    DLTensor values = on_host(info.arrays[0], masses);
    values.byte_offset = sizeof(float);
    DLTensor indices = {rows, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, (int64_t[]){2}, NULL, 0};
    heddle_write_desc writing = {sizeof writing, &values, &indices, .release = count_release,
                                 .owner = &releases};
    assert_message(heddle_binding_write(mass, &writing), HEDDLE_ERROR_ARGUMENT, "index 6");
    rows[0] = rows[1] = 3;
    assert_int_equal(heddle_binding_write(mass, &writing), HEDDLE_OK);
    assert_message(heddle_binding_write(NULL, &writing), HEDDLE_ERROR_ARGUMENT, "binding is NULL");

    const float expected[ROWS] = {1, 2, 3, 13, 2, 3};
    heddle_read_desc reading = {sizeof reading, &values, 1, NULL, count_release, &releases};
    assert_int_equal(heddle_binding_read(mass, &reading), HEDDLE_OK);
    assert_memory_equal(masses + 1, expected, sizeof expected);
    assert_int_equal(releases, 4);

    assert_int_equal(heddle_binding_read(mass, NULL), HEDDLE_OK);
    assert_int_equal(
        heddle_tensor_read(*state, info.tensor_names[0], masses, sizeof expected, NULL), HEDDLE_OK);
    assert_memory_equal(masses, expected, sizeof expected);
    heddle_binding_destroy(mass);
    heddle_binding_destroy(NULL);
}

static void wrong_descriptors_and_arrays_are_refused(void **state) {
    heddle_binding *binding;
    heddle_binding_desc desc = {.struct_size = sizeof desc, .type = "rigid_body_mass"};
    assert_message(heddle_binding_create(*state, &desc, &binding), HEDDLE_ERROR_ARGUMENT,
                   "a pattern or paths");
    desc.paths = (const char *[]){"/World/box0", NULL};
    desc.path_count = 2;
    assert_message(heddle_binding_create(*state, &desc, &binding), HEDDLE_ERROR_ARGUMENT,
                   "paths[1] is NULL");
    assert_null(binding);

    heddle_binding_info info;
    binding = bind_boxes(*state, (heddle_binding_desc){.type = "rigid_body_mass"}, &info);
    float masses[1 + ROWS];
    DLTensor output = on_host(info.arrays[0], NULL);
    heddle_read_desc reading = {sizeof reading, &output, .output_count = 2};
    assert_message(heddle_binding_read(binding, &reading), HEDDLE_ERROR_ARGUMENT, "1 array");
    reading.output_count = 1;
    assert_message(heddle_binding_read(binding, &reading), HEDDLE_ERROR_ARGUMENT, "is NULL");
    output.data = masses;
    output.byte_offset = 1;
    assert_message(heddle_binding_read(binding, &reading), HEDDLE_ERROR_ARGUMENT, "aligned");
    output.device = (DLDevice){kDLCUDA, 99};
    assert_message(heddle_binding_read(binding, &reading), HEDDLE_ERROR_ARGUMENT, "cuda:99");
}

static void a_strict_runtime_fails_a_list_that_overflows(void **state) {
    heddle_binding_info info;
    heddle_binding_desc desc = {.type = "contact_friction_data",
                                .filters = (const char *[]){"/World/Floor"},
                                .filter_count = 1,
                                .capacity = 2};
    heddle_binding *friction = bind_boxes(*state, desc, &info);
    assert_int_equal(info.array_count, 4);
    assert_int_equal(heddle_step(*state, NULL), HEDDLE_OK);
    float forces[2][3];
    float points[2][3];
    int32_t counts[ROWS];
    int32_t starts[ROWS];
    DLTensor outputs[] = {on_host(info.arrays[0], forces), on_host(info.arrays[1], points),
                          on_host(info.arrays[2], counts), on_host(info.arrays[3], starts)};
    heddle_read_desc reading = {sizeof reading, outputs, .output_count = 4};
    assert_message(heddle_binding_read(friction, &reading), HEDDLE_ERROR_STRICT, "at least 24");
    assert_int_equal(counts[ROWS - 1], 4);
    assert_int_equal(starts[ROWS - 1], 20);
    assert_int_equal(heddle_sync(*state), HEDDLE_OK);
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_write_is_read_back_and_each_call_releases_once, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(wrong_descriptors_and_arrays_are_refused, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_strict_runtime_fails_a_list_that_overflows, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
