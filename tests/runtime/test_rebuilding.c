/* Structural edits and reloads, as a C program makes them. */
#include <heddle/heddle.h>

#include <string.h>

#include "support/support.h"

static const char scene[] = "#usda 1.0\n"
                            "def RenderProduct \"P\" {\n"
                            "    rel orderedVars = [<Out>, <Old>]\n"
                            "    def Shader \"put\" {\n"
                            "        asset info:spg:sourceAsset = @put.cu@\n"
                            "        opaque outputs:Out\n"
                            "    }\n"
                            "    def RenderVar \"Out\" {\n"
                            "        string sourceName = \"Out\"\n"
                            "        opaque omni:rtx:aov.connect = <../put.outputs:Out>\n"
                            "    }\n"
                            "    def RenderVar \"Old\" { string sourceName = \"Out:-1\" }\n"
                            "}\n";

static void write_script(const char *number) {
    test_file("put.cu.lua",
              string_format(test_memory(),
                            "function put(inputs, outputs)\n"
                            "    outputs.Out = cuda.empty({1}, cuda.float)\n"
                            "    local args = {cuda.float(%s), cuda.array(outputs.Out)}\n"
                            "    return cuda.kernel{args = args, block = {1}}\n"
                            "end\n",
                            number));
}

static heddle_status set_text(heddle_runtime *sim, const char *path, const char *string) {
    heddle_value value = {
        .struct_size = sizeof value, .scalar = HEDDLE_SCALAR_TEXT, .data = &string};
    return heddle_set(sim, path, &value);
}

static void check_step(heddle_runtime *sim, float out, float old) {
    float found;
    assert_int_equal(heddle_step(sim, NULL), HEDDLE_OK);
    assert_int_equal(heddle_tensor_read(sim, "Out", &found, sizeof found, NULL), HEDDLE_OK);
    assert_float_equal(found, out, 0);
    assert_int_equal(heddle_tensor_read(sim, "Old", &found, sizeof found, NULL), HEDDLE_OK);
    assert_float_equal(found, old, 0);
}

static void edits_and_reloads_stand_or_change_nothing(void **state) {
    (void)state;
    test_file("put.cu",
              "extern \"C\" __global__ void put(float value, float *out) { *out = value; }");
    write_script("1");
    heddle_runtime_desc desc = {.struct_size = sizeof desc,
                                .path = test_file("scene.usda", scene),
                                .device = test_device()};
    heddle_runtime *sim;
    assert_int_equal(heddle_runtime_create(&desc, &sim), HEDDLE_OK);
    const char *name = heddle_tensor_name(sim, 0);
    check_step(sim, 1, 0);

    bool changed;
    write_script("2");
    assert_int_equal(heddle_reload(sim, &changed), HEDDLE_OK);
    assert_true(changed);
    check_step(sim, 2, 1);
    write_script("(");
    assert_int_equal(heddle_reload(sim, &changed), HEDDLE_ERROR_SCRIPT);
    assert_false(changed);
    assert_int_equal(heddle_reload(sim, NULL), HEDDLE_OK);
    check_step(sim, 2, 2);

    write_script("3");
    assert_int_not_equal(set_text(sim, "/P/Out.sourceName", "Other"), HEDDLE_OK);
    assert_non_null(strstr(heddle_last_error(), "/P/Old"));
    assert_int_equal(set_text(sim, "/P/Old.sourceName", "Out"), HEDDLE_OK);
    check_step(sim, 2, 2);
    assert_int_equal(heddle_reload(sim, NULL), HEDDLE_OK);
    check_step(sim, 3, 3);
    assert_string_equal(name, "/P/Out");
    heddle_runtime_destroy(sim);
    assert_int_equal(heddle_reload(NULL, &changed), HEDDLE_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(edits_and_reloads_stand_or_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
