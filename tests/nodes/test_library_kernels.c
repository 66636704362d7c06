/* The shipped nodes compile for a GPU, and the per-pixel ones fuse there. It takes no GPU. */
#include "nodes/definition.h"
#include "support/support.h"

enum { HOPPER = 90, WIDTH = 64, HEIGHT = 60, COARSE_ENVS = 2 };

static const element_type color = {kDLUInt, 8, 4}, raw = {kDLUInt, 16, 1};
static const element_type light = {kDLFloat, 16, 4}, depth = {kDLFloat, 32, 1};

static diagnostics strict = {.strict = true};
static builder compilers = {.report = &strict};

typedef struct planned_node {
    user_source source;
    source_names names;
    kernel_probe probe;
    script_result result;
    plan_resource resources[PLAN_MAX_RESOURCES];
    specialisation made_for;
} planned_node;

static usd_stage *open_node(const char *name) {
    bool has_two = string_equal(name, "Add") || string_equal(name, "Multiply");
    const char *scene = string_format(
        test_memory(), "#usda 1.0\ndef Shader 'N' {\ntoken info:id = 'heddle:%s'\n%s\n%s\n}\n",
        name,
        has_two ? "opaque inputs:A.connect = </N.a>\nopaque inputs:B.connect = </N.a>"
                : "opaque inputs:Input.connect = </N.a>",
        string_equal(name, "LensDistortion") ? "float4 inputs:inputIntrinsics = (9, 9, 9, 9)" : "");
    usd_stage *stage;
    assert_ok(usd_stage_open(test_file("scene.usda", scene), &strict, &stage));
    return stage;
}

static size_t list_resources(const node_definition *node, plan_resource input, planned_node *made) {
    const script_result *result = &made->result;
    size_t count = 0;
    while (count < node->inputs.count) {
        made->resources[count++] = input;
    }
    for (size_t index = 0; index < node->outputs.count + result->extra_count; index++, count++) {
        const script_extra *extra =
            index < node->outputs.count ? NULL : &result->extras[index - node->outputs.count];
        bool is_shared = extra && extra->kind == EXTRA_FRAME_COUNT;
        made->resources[count] = (plan_resource){
            "Out", extra ? extra->form : result->outputs[index],
            .identity = &made->resources[count], .is_output = !is_shared, .is_shared = is_shared};
    }
    return count;
}

/* Of the prim /N. It closes the stage. */
static planned_node *plan_on_stage(usd_stage *stage, plan_resource input) {
    arena *memory = test_memory();
    planned_node *made = ARENA_NEW(memory, planned_node, 1);
    node_definition node;
    assert_ok(node_definition_read(memory, stage, usd_stage_prim(stage, "/N"), &strict, &node));
    assert_ok(node_definition_open_shader(memory, &node, &strict));
    script_desc desc = node_definition_script(&node, &strict);
    script *program;
    assert_ok(script_load(&desc, &program));
    assert_ok(script_call(program, (layout[]){input.form, input.form}, &made->result));
    size_t count = list_resources(&node, input, made);
    script_destroy(program);
    if (node.shader) {
        made->source = node.shader->source;
    } else {
        assert_ok(
            user_source_read(memory, node.document, node.source, node.function, &made->source));
    }
    made->names = source_names_find(memory, &made->source);
    assert_ok(probe_kernel(memory, &made->source, HOPPER, &compilers, &made->probe));
    assert_ok(signature_check(&made->probe.signature, &made->result.plan, made->resources, 2));
    specialisation_follow(ARENA_NEW(memory, specialisation, 1), &made->result.plan, made->resources,
                          count, &made->made_for);
    usd_stage_close(stage);
    return made;
}

static planned_node *plan_node(const char *name, plan_resource input) {
    return plan_on_stage(open_node(name), input);
}

static plan_resource image_of(element_type type) {
    return (plan_resource){"In", {type, true, 2, {HEIGHT, WIDTH}}, .identity = &compilers};
}

static void check_compiles(const planned_node *made) {
    batch_tier tier = made->probe.tier;
    assert_int_not_equal(tier, TIER_SERIAL);
    entry_request entry = {.architecture = HOPPER,
                           .tier = tier,
                           .envs_per_thread = tier == TIER_COARSENED ? COARSE_ENVS : 1,
                           .signature = &made->probe.signature,
                           .plan = &made->result.plan,
                           .resources = made->resources,
                           .baked = made->made_for.baked,
                           .grid_is_baked = made->made_for.grid_is_baked};
    build_request request = entry_generate(test_memory(), &made->source, &entry);
    build_output output;
    assert_ok(build(test_memory(), &compilers, &request, &output));
    assert_memory_equal(output.code.data, "\177ELF", 4);
}

static void every_node_compiles_to_one_launch(void **state) {
    (void)state;
    const struct {
        const char *name;
        element_type input;
    } cases[] = {{"Add", light},        {"Multiply", color},      {"NoOp", {kDLUInt, 8, 3}},
                 {"Scale", color},      {"Swizzle", light},       {"Blur", color},
                 {"Blur", depth},       {"AutoExposure", color},  {"Mosaic", color},
                 {"Demosaic", raw},     {"SensorNoise", color},   {"SensorNoise", raw},
                 {"DepthNoise", depth}, {"EventCamera", color},   {"FrameStack", color},
                 {"Normalize", color},  {"LensDistortion", color}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const planned_node *made = plan_node(cases[index].name, image_of(cases[index].input));
        check_compiles(made);
    }
}

static void a_slang_node_is_coarsened_with_its_sizes_baked(void **state) {
    (void)state;
    test_file(
        "shade.slang",
        "struct Settings { int width; int height; uint4 key; half3 tint; };\n"
        "ParameterBlock<Settings> given; Texture2D<float4> image; RWTexture2D<float4> result;\n"
        "StructuredBuffer<float> gains;\n"
        "[numthreads(16, 16, 1)] void shade(uint3 id : SV_DispatchThreadID) {\n"
        "    if (id.x < given.width && id.y < given.height)\n"
        "        result[id.xy] = image[id.xy] * gains[given.key.w & 1] * given.tint.z;\n"
        "}\n");
    test_file("shade.slang.lua",
              "function shade(inputs, outputs)\n"
              "  local height, width = table.unpack(inputs.In.shape)\n"
              "  outputs.Out = slang.image(width, height, slang.uchar4)\n"
              "  return slang.compute{bind = {slang.Texture2D(inputs.In),\n"
              "    slang.ParameterBlock(slang.int(width), slang.int(height), heddle.random,\n"
              "      slang.half3(1)), slang.RWTexture2D(outputs.Out),\n"
              "    slang.StructuredBuffer(slang.ones({2}, slang.float))}}\n"
              "end\n");
    const char *scene = "#usda 1.0\ndef Shader 'N' {\nasset info:spg:sourceAsset = @shade.slang@\n"
                        "token info:spg:sourceAsset:subIdentifier = 'shade'\n"
                        "opaque inputs:In.connect = </N.a>\nopaque outputs:Out\n}\n";
    usd_stage *stage;
    assert_ok(usd_stage_open(test_file("shade.usda", scene), &strict, &stage));
    const planned_node *made = plan_on_stage(stage, image_of(color));
    assert_int_equal(made->probe.tier, TIER_COARSENED);
    uint64_t product = 1;
    for (int index = 0; index < made->result.plan.argument_count; index++) {
        bool is_side = made->made_for.baked[index];
        product *= is_side ? made->result.plan.arguments[index].value[0] : 1;
    }
    assert_int_equal(product, WIDTH * HEIGHT);
    check_compiles(made);
}

/* `names` ends with NULL. Each node has one input, and so its output is its second resource. */
static void check_fused(element_type type, const char *const *names) {
    fused_plan *fused = ARENA_NEW(test_memory(), fused_plan, 1);
    plan_resource input = image_of(type);
    for (; *names; names++) {
        const planned_node *made = plan_node(*names, input);
        const launch_plan *plan = &made->result.plan;
        user_kernel_facts facts = {made->names.obstacle, &made->source,   &made->names,
                                   &made->probe,         &made->made_for, 0};
        assert_null(fusion_obstacle(&facts, plan));
        assert_null(fused_plan_obstacle(fused, plan, made->resources));
        fused_plan_add(fused, &facts, plan, made->resources);
        input = made->resources[1];
        input.is_output = false;
    }
    fusion_proof proof;
    assert_ok(fusion_prove(test_memory(), &compilers, fused, HOPPER, &proof));
    if (proof.cut != fused->call_count) {
        fail_msg("node %d is not fused, because %s", proof.cut, proof.reason);
    }
}

static void per_pixel_nodes_fuse(void **state) {
    (void)state;
    check_fused(light, (const char *[]){"Swizzle", "Mosaic", "SensorNoise", NULL});
    check_fused(color, (const char *[]){"SensorNoise", "EventCamera", "Normalize", NULL});
    check_fused(raw, (const char *[]){"Demosaic", "Normalize", NULL});
    check_fused(depth, (const char *[]){"DepthNoise", "NoOp", "Normalize", NULL});
}

int main(void) {
    const char *description;
    if (survey_nvrtc(test_memory(), &description) != HEDDLE_OK) {
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_node_compiles_to_one_launch),
        cmocka_unit_test(a_slang_node_is_coarsened_with_its_sizes_baked),
        cmocka_unit_test(per_pixel_nodes_fuse)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
