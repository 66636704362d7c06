/* heddle_check and check_bounds, as a C program uses them. */
#include <heddle/heddle.h>

#include <stdlib.h>
#include <string.h>

#include "support/support.h"

static const char scene[] = "#usda 1.0\n"
                            "def RenderProduct \"P\" {\n"
                            "    rel orderedVars = [<Out>%s]\n"
                            "    def Shader \"put\" {\n"
                            "        asset info:spg:sourceAsset = @put.cu@\n"
                            "        opaque outputs:Out\n"
                            "    }\n"
                            "    def RenderVar \"Out\" {\n"
                            "        string sourceName = \"Out\"\n"
                            "        opaque omni:rtx:aov.connect = <../put.outputs:Out>\n"
                            "    }\n"
                            "}\n";

/* The kernel writes one of 8 elements in each thread. */
static heddle_runtime_desc describe(const char *more_variables, const char *threads) {
    test_file("put.cu", "extern \"C\" __global__ void put(float *out) { out[threadIdx.x] = 1; }");
    test_file(
        "put.cu.lua",
        string_format(test_memory(),
                      "function put(inputs, outputs)\n"
                      "    outputs.Out = cuda.empty({8}, cuda.float)\n"
                      "    return cuda.kernel{args = {outputs.Out}, block = {%s}, grid = {1}}\n"
                      "end\n",
                      threads));
    const char *path = test_file("scene.usda", string_format(test_memory(), scene, more_variables));
    return (heddle_runtime_desc){
        .struct_size = sizeof(heddle_runtime_desc), .path = path, .device = "cpu", .envs = 2};
}

static void expect_failure(heddle_status status, heddle_status expected, const char *fragment) {
    assert_int_equal(status, expected);
    assert_non_null(strstr(heddle_last_error(), fragment));
}

static void keep_status(void *user, const heddle_problem *problem) {
    text_append(user, "%s ", heddle_status_name(problem->status));
}

static void every_problem_is_handed_over(void **state) {
    (void)state;
    text found = {.memory = test_memory()};
    heddle_runtime_desc desc = describe(", <Absent>", "error('no block')");
    expect_failure(heddle_check(&desc, keep_status, &found), HEDDLE_ERROR_SCENE, "/P/Absent");
    assert_string_equal(found.data, "scene script ");
    expect_failure(heddle_check(NULL, NULL, NULL), HEDDLE_ERROR_ARGUMENT, "is NULL");
}

static void a_warning_fails_only_a_strict_check(void **state) {
    (void)state;
    text found = {.memory = test_memory()};
    heddle_runtime_desc desc = describe("", "4");
    assert_ok(heddle_check(&desc, keep_status, &found));
    assert_string_equal(found.data, "ok ");
    desc.strict = true;
    expect_failure(heddle_check(&desc, NULL, NULL), HEDDLE_ERROR_STRICT, "spans 4 x 1 threads");
}

static void a_rehearsal_finds_a_short_grid(void **state) {
    (void)state;
    heddle_runtime_desc desc = describe("", "4");
    desc.device = test_device();
    heddle_runtime *sim;
    assert_ok(heddle_runtime_create(&desc, &sim));
    assert_ok(heddle_step(sim, NULL));
    assert_ok(heddle_sync(sim));
    assert_non_null(strstr(heddle_diagnostic(sim, 0), "4 left unwritten, from element 4 to 7"));
    heddle_runtime_destroy(sim);
}

static void an_overrun_fails_the_step(void **state) {
    (void)state;
    heddle_runtime_desc desc = describe("", "9");
    desc.check_bounds = true;
    heddle_runtime *sim;
    assert_ok(heddle_runtime_create(&desc, &sim));
    expect_failure(heddle_step(sim, NULL), HEDDLE_ERROR_DEVICE, "at index 8 of 8");
    heddle_runtime_destroy(sim);
}

int main(void) {
    setenv("HEDDLE_CACHE_DIR", test_path("cache"), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_problem_is_handed_over),
                                       cmocka_unit_test(a_warning_fails_only_a_strict_check),
                                       cmocka_unit_test(a_rehearsal_finds_a_short_grid),
                                       cmocka_unit_test(an_overrun_fails_the_step)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
