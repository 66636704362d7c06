/* Setting and binding value-inputs, as a C program does. */
#include <heddle/heddle.h>

#include "support/support.h"

enum { ENVS = 3 };

static const char scene[] = "#usda 1.0\n"
                            "def RenderProduct \"P\" {\n"
                            "    rel orderedVars = <Out>\n"
                            "    def Shader \"put\" {\n"
                            "        asset info:spg:sourceAsset = @put.cu@\n"
                            "        float inputs:gain = 1\n"
                            "        opaque outputs:Out\n"
                            "    }\n"
                            "    def RenderVar \"Out\" {\n"
                            "        string sourceName = \"Out\"\n"
                            "        opaque omni:rtx:aov.connect = <../put.outputs:Out>\n"
                            "    }\n"
                            "}\n";
static const char gain[] = "/P/put.inputs:gain";

static heddle_runtime *open_runtime(void) {
    test_file("put.cu",
              "extern \"C\" __global__ void put(float value, float *out) { *out = value; }");
    test_file("put.cu.lua",
              "function put(inputs, outputs)\n"
              "    outputs.Out = cuda.empty({1}, cuda.float)\n"
              "    return cuda.kernel{args = {inputs.gain, outputs.Out}, block = {1}}\n"
              "end\n");
    heddle_runtime_desc desc = {.struct_size = sizeof desc,
                                .path = test_file("scene.usda", scene),
                                .device = test_device(),
                                .envs = ENVS};
    heddle_runtime *sim;
    assert_int_equal(heddle_runtime_create(&desc, &sim), HEDDLE_OK);
    return sim;
}

static void check_step(heddle_runtime *sim, const float wanted[ENVS]) {
    float found[ENVS];
    assert_int_equal(heddle_step(sim, NULL), HEDDLE_OK);
    assert_int_equal(heddle_tensor_read(sim, "Out", found, sizeof found, NULL), HEDDLE_OK);
    assert_memory_equal(found, wanted, sizeof found);
}

static DLTensor on_host(void *data, DLDataType type, int64_t *count) {
    return (DLTensor){
        .data = data, .device = {kDLCPU, 0}, .ndim = 1, .dtype = type, .shape = count};
}

static void values_are_set_for_all_for_each_and_through_a_binding(void **state) {
    (void)state;
    heddle_runtime *sim = open_runtime();
    heddle_value two = {sizeof two, .scalar = HEDDLE_SCALAR_INT32, .data = &(int32_t){2}};
    assert_int_equal(heddle_set(sim, gain, &two), HEDDLE_OK);
    check_step(sim, (float[]){2, 2, 2});

    int64_t count = ENVS;
    DLTensor each = on_host((double[]){3, 4, 5}, (DLDataType){kDLFloat, 64, 1}, &count);
    heddle_source_desc source = {sizeof source, .data = &each};
    assert_int_equal(heddle_set_per_env(sim, gain, &source), HEDDLE_OK);
    check_step(sim, (float[]){3, 4, 5});

    heddle_binding *bound;
    heddle_binding_desc desc = {sizeof desc, .pattern = "/P/put", .attribute = "inputs:gain"};
    assert_int_equal(heddle_binding_create(sim, &desc, &bound), HEDDLE_OK);
    DLTensor values = on_host((float[]){6, 7, 8}, (DLDataType){kDLFloat, 32, 1}, &count);
    DLTensor mask = on_host((uint8_t[]){0, 1, 0}, (DLDataType){kDLUInt, 8, 1}, &count);
    heddle_write_desc write = {sizeof write, .values = &values, .mask = &mask};
    assert_int_equal(heddle_binding_write(bound, &write), HEDDLE_OK);
    heddle_binding_destroy(bound);
    check_step(sim, (float[]){3, 7, 5});

    count = ENVS - 1;
    assert_int_equal(heddle_set_per_env(sim, gain, &source), HEDDLE_ERROR_ARGUMENT);
    each.ndim = 0;
    assert_int_equal(heddle_set_per_env(sim, gain, &source), HEDDLE_ERROR_BINDING);
    source.data = NULL;
    assert_int_equal(heddle_set_per_env(sim, gain, &source), HEDDLE_ERROR_ARGUMENT);
    assert_int_equal(heddle_set(sim, NULL, &two), HEDDLE_ERROR_ARGUMENT);
    assert_int_equal(heddle_set(sim, gain, NULL), HEDDLE_ERROR_ARGUMENT);
    desc.type = "rigid_body_pose";
    assert_int_equal(heddle_binding_create(sim, &desc, &bound), HEDDLE_ERROR_ARGUMENT);
    check_step(sim, (float[]){3, 7, 5});
    heddle_runtime_destroy(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_set_for_all_for_each_and_through_a_binding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
