/* What launch scripts upload, and how they pass what differs by environment. */
#include "nodes/script_node.h"

#define LIST(kind, width, type, ...)                                                               \
    (&(const usd_value){.scalar = USD_SCALAR_##kind,                                               \
                        .is_array = true,                                                          \
                        .components = (width),                                                     \
                        .count = sizeof((const type[]){__VA_ARGS__}) / sizeof(type) / (width),     \
                        .data = (const type[]){__VA_ARGS__}})

static const char file[] = {1, 0, 0, 0, 2, 0, 0, (char)0x80};

static const script_value_input lists[] = {
    {.name = "weights", .type = "float[]", .value = LIST(FLOAT, 1, float, 1.5f, -2.5f, 3, 4, 5, 6)},
    {.name = "bytes", .type = "uchar[]", .value = LIST(INT, 1, int32_t, 0, 0, 128, 63, 1, 1, 0, 0)},
    {.name = "counts", .type = "uint[]", .value = LIST(INT64, 1, int64_t, 7, 4000000000)},
    {.name = "steps", .type = "int[]", .value = LIST(INT, 1, int32_t, -1, 300)},
    {.name = "keys", .type = "uint64[]", .value = LIST(UINT64, 1, uint64_t, UINT64_MAX)},
    {.name = "flags", .type = "bool[]", .value = LIST(BOOL, 1, uint8_t, 1, 0, 1)},
    {.name = "colors", .type = "color3h[]", .value = LIST(FLOAT, 3, float, 1, 2, 3)},
    {.name = "turns", .type = "quatf[]", .value = LIST(FLOAT, 4, float, 4, 1, 2, 3, 8, 5, 6, 7)},
    {.name = "bases", .type = "matrix2d[]", .value = LIST(DOUBLE, 4, double, 1, 2, 3, 4)},
    {.name = "none",
     .type = "float[]",
     .value = &(const usd_value){.scalar = USD_SCALAR_FLOAT, .is_array = true, .components = 1}},
    {.name = "lut",
     .type = "asset",
     .value = VALUE(ASSET, 1, char *const, "a.bin"),
     .contents = {file, sizeof file}},
    {.name = "blank", .type = "asset", .value = VALUE(ASSET, 1, char *const, "b.bin")}};

typedef struct upload_case {
    const char *expression, *type;
    const void *bytes;
    size_t size;
} upload_case;

static node *use_inputs(void **state, const script_value_input *inputs, size_t count) {
    node *self = *state;
    self->desc.values = inputs;
    self->desc.value_count = count;
    return self;
}

static void check_uploads(node *self, const upload_case *cases, size_t count) {
    for (const upload_case *expected = cases; expected < cases + count; expected++) {
        const plan_argument *argument = run_argument(self, expected->expression);
        const script_extra *extra = extra_of(self, argument);
        assert_int_equal(argument->kind, ARGUMENT_ARRAY);
        assert_int_equal(extra->kind, EXTRA_UPLOAD);
        assert_string_equal(element_script_name(argument->type).text, expected->type);
        assert_int_equal(layout_bytes(&extra->form), expected->size);
        for (size_t byte = 0; byte < expected->size; byte += extra->pattern_bytes) {
            if (memcmp(extra->bytes, (const char *)expected->bytes + byte, extra->pattern_bytes) !=
                0) {
                fail_msg("%s differs after byte %zu", expected->expression, byte);
            }
        }
    }
    assert_int_equal(self->report.warnings.count, 1); /* one case wraps */
}

static void tables_and_single_inputs_are_uploaded(void **state) {
    const upload_case cases[] = {
        {"cuda.array({0xA5, -1, 2.9, true}, cuda.uint)", "uint",
         BYTES(uint32_t, 0xA5, UINT32_MAX, 2, 1)},
        {"cuda.array({{1, 2, 3}, {4, 5, 6}}, cuda.float3)", "float3",
         BYTES(float, 1, 2, 3, 4, 5, 6)},
        {"cuda.array({{1, 2, 3}, inputs.tint}, cuda.half3)", "half3",
         BYTES(uint16_t, 0x3C00, 0x4000, 0x4200, 0x3C00, 0x4000, 0x4200)},
        {"cuda.array(table.pack(-7.9, inputs.radius), cuda.short)", "short",
         BYTES(int16_t, -7, -3)},
        {"cuda.array({math.maxinteger}, cuda.int64)", "int64", BYTES(int64_t, INT64_MAX)},
        {"cuda.array({}, cuda.float)", "float", NULL, 0},
        {"cuda.array(inputs.mode)", "uchar", "fast", 5},
        {"cuda.array(inputs.mode.value .. 'er')", "uchar", "faster", 7},
        {"cuda.array(inputs.tint)", "float3", BYTES(float, 1, 2, 3)},
        {"cuda.array(inputs.turn)", "float4", BYTES(float, 1, 2, 3, 4)},
        {"cuda.array(inputs.basis)", "double", BYTES(double, 1, 2, 3, 4)},
        {"cuda.array(inputs.basis, cuda.float)", "float", BYTES(float, 1, 2, 3, 4)},
        {"cuda.array(inputs.count)", "uint", BYTES(uint32_t, 4000000000)},
        {"cuda.array(cuda.int2(4, 5))", "int2", BYTES(int32_t, 4, 5)},
        {"inputs.taps", "int2", BYTES(int32_t, 1, 2, 3, 4, 5, 6)},
        {"cuda.zeros({2, 1}, cuda.float2)", "float2", BYTES(float, 0, 0, 0, 0)},
        {"cuda.array(cuda.ones({2}, cuda.uchar3))", "uchar3", BYTES(uint8_t, 1, 1, 1, 1, 1, 1)},
        {"cuda.full({2}, inputs.gain, cuda.double2)", "double2", BYTES(double, .5, .5, .5, .5)},
        {"cuda.full({1}, math.maxinteger - 2, cuda.int64)", "int64", BYTES(int64_t, INT64_MAX - 2)},
        {"cuda.full({1}, -2, cuda.uint64)", "uint64", BYTES(uint64_t, UINT64_MAX - 1)},
        {"cuda.ones({0}, cuda.int)", "int", NULL, 0}};
    check_uploads(*state, cases, COUNT_OF(cases));
}

static void array_inputs_are_regrouped_reinterpreted_or_converted(void **state) {
    const upload_case cases[] = {
        {"cuda.array(inputs.weights)", "float", BYTES(float, 1.5f, -2.5f, 3, 4, 5, 6)},
        {"cuda.array(inputs.weights, cuda.float3)", "float3",
         BYTES(float, 1.5f, -2.5f, 3, 4, 5, 6)},
        {"cuda.array(inputs.weights, cuda.int2)", "int2", BYTES(int32_t, 1, -2, 3, 4, 5, 6)},
        {"cuda.array(inputs.bytes)", "uchar", BYTES(uint8_t, 0, 0, 128, 63, 1, 1, 0, 0)},
        {"cuda.array(inputs.bytes, cuda.float)", "float", BYTES(float, 1, 257 * 0x1p-149f)},
        {"cuda.array(inputs.counts)", "uint", BYTES(uint32_t, 7, 4000000000)},
        {"cuda.array(inputs.steps, cuda.uchar)", "uchar", BYTES(uint8_t, 255, 44)},
        {"cuda.array(inputs.keys, cuda.double)", "double", BYTES(double, 0x1p64)},
        {"cuda.array(inputs.flags)", "bool", BYTES(uint8_t, 1, 0, 1)},
        {"cuda.array(inputs.flags, cuda.float)", "float", BYTES(float, 1, 0, 1)},
        {"cuda.array(inputs.colors)", "half3", BYTES(uint16_t, 0x3C00, 0x4000, 0x4200)},
        {"cuda.array(inputs.turns)", "float4", BYTES(float, 1, 2, 3, 4, 5, 6, 7, 8)},
        {"cuda.array(inputs.bases, cuda.double2)", "double2", BYTES(double, 1, 2, 3, 4)},
        {"cuda.array(inputs.none)", "float", NULL, 0},
        {"cuda.array(inputs.none, cuda.int)", "int", NULL, 0},
        {"cuda.array(inputs.lut, cuda.uint)", "uint", BYTES(uint32_t, 1, 0x80000002)},
        {"cuda.array(inputs.lut)", "uchar", file, sizeof file},
        {"(function(list) list[1], list[2], list[3], list[7] = 9, nil, true, 8 end)"
         "(inputs.weights.value) or cuda.array(inputs.weights)",
         "float", BYTES(float, 9, 0, 1, 4, 5, 6)},
        {"(function() inputs.steps.value = {2.5} end)() or cuda.array(inputs.steps, cuda.float)",
         "float", BYTES(float, 2.5f, 0)},
        {"(function() inputs.bytes.value[8] = 2 end)() or cuda.array(inputs.bytes, cuda.uint)",
         "uint", BYTES(uint32_t, 0x3F800000, 0x02000101)}};
    node *self = use_inputs(state, lists, COUNT_OF(lists));
    check_uploads(self, cases, COUNT_OF(cases));
    assert_non_null(strstr(self->log.data, "-1 is outside cuda.uchar, and wraps round"));
    assert_ok(run_body(self, "assert(table.concat(inputs.bases.sourceShape, ' ') == '1 2 2')"));
}

static void bad_arrays_are_named(void **state) {
    static const char *const cases[][2] = {
        {"cuda.array({1})", "needs a dtype"},
        {"cuda.array({1, 2, 3}, cuda.float3)",
         "entry 1 of the list for cuda.array is 1; each float3"},
        {"cuda.array({{1, 2}}, cuda.float3)", "given 2 values; give it 3"},
        {"cuda.array({1, nil, 3}, cuda.int)", "entry 2 of the list for cuda.array is nil"},
        {"cuda.array({1, '2'}, cuda.int)", "entry 2 of the list for cuda.array is a string"},
        {"cuda.array({1 << 31}, cuda.int)", "does not fit cuda.int"},
        {"cuda.array({1 / 0}, cuda.uint)", "does not fit cuda.uint"},
        {"cuda.array(5, cuda.int)", "cuda.array was given 5"},
        {"cuda.array(inputs.weights, cuda.float4)", "'weights' has 24 bytes, which is not a whole"},
        {"cuda.array(inputs.weights, cuda.int4)", "not a whole number of int4"},
        {"cuda.array(inputs.weights, cuda.uint)", "-2.5 does not fit cuda.uint"},
        {"cuda.array(inputs.counts, cuda.int)", "4000000000 does not fit cuda.int"},
        {"cuda.array(inputs.bytes, cuda.uchar3)", "not a whole number of uchar3"},
        {"cuda.array(inputs.lut, cuda.half3)", "'lut' has 8 bytes, which is not a whole"},
        {"cuda.array(inputs.lut, cuda.float4)", "less than one float4"},
        {"cuda.array(inputs.blank)", "less than one uchar"},
        {"inputs.steps.value[1] = 'x' cuda.array(inputs.steps)", "was given a string"},
        {"inputs.steps.value[1] = {} cuda.array(inputs.steps)", "was given a table"},
        {"cuda.full({1}, 2^40, cuda.int)", "does not fit"},
        {"cuda.TextureObject(cuda.ones({1}, cuda.int))", "was given an array argument"},
        {"outputs.Extra = cuda.array({1}, cuda.int)", "'Extra' was given an array argument"},
        {"local t = {} for i = 1, 1e5 do t[i] = i end for i = 1, 9 do cuda.array(t, cuda.int) end",
         "1000000 instructions"},
        {"local t, e = {}, {1, 2, 3, 4} for i = 1, 130000 do t[i] = e end local kept = {} "
         "for i = 1, 3 do kept[i] = cuda.array(t, cuda.double4) end",
         "10 MiB"}};
    static const char *const slips[][2] = {
        {"cuda.array({[0] = 1, 2}, cuda.int)", "start the list at 1"},
        {"cuda.array({x = 1}, cuda.int)", "this one is empty"}};
    node *self = use_inputs(state, lists, COUNT_OF(lists));
    check_refusals(self, cases, COUNT_OF(cases));
    check_warnings(self, slips, COUNT_OF(slips));
}

static void large_inputs_are_neither_copied_nor_charged(void **state) {
    enum { COUNT = 3 * 1024 * 1024 };
    const float *numbers = ARENA_NEW(test_memory(), float, COUNT);
    usd_value array = {.scalar = USD_SCALAR_FLOAT,
                       .is_array = true,
                       .components = 1,
                       .count = COUNT,
                       .data = numbers};
    script_value_input inputs[] = {{.name = "table", .type = "float[]", .value = &array},
                                   {.name = "lut",
                                    .type = "asset",
                                    .value = VALUE(ASSET, 1, char *const, "a.bin"),
                                    .contents = {(const char *)numbers, COUNT * sizeof(float)}}};
    node *self = use_inputs(state, inputs, COUNT_OF(inputs));
    assert_ok(run_body(self,
                       "kept = kept or cuda.array(inputs.lut, cuda.uint)\n"
                       "return cuda.kernel{args = {cuda.array(inputs.table, cuda.float2), kept,"
                       "  cuda.static(cuda.array, 'text'), cuda.array(inputs.table),"
                       "  cuda.zeros({1 << 28}, cuda.float)}}"));
    const script_extra *extras = self->result.extras;
    uint64_t serials[] = {extras[0].serial, extras[1].serial, extras[2].serial};
    assert_int_equal(self->result.extra_count, 4);
    assert_ok(call(self));
    for (size_t index = 0; index < COUNT_OF(serials); index++) {
        assert_true(serials[index] && extras[index].serial == serials[index]);
    }
    assert_true(extras[0].bytes == numbers && extras[1].bytes == numbers);

    inputs[1].contents = (blob){file, sizeof file};
    inputs[1].version++;
    assert_ok(call(self));
    assert_true(extras[0].serial == serials[0] && extras[1].serial != serials[1]);
    assert_true(extras[1].bytes == file && extras[1].form.shape[0] == 2);
    check_failure(self, run_body(self, "cuda.array(inputs.table, cuda.half)"), FIRST_BODY_LINE,
                  "1000000 instructions");
    self->desc.values = NULL;
}

/* ---- What differs by environment ---- */

static heddle_status count_read(void *context, size_t index) {
    ((int *)context)[index]++;
    return index < 2 ? HEDDLE_OK : FAIL(HEDDLE_ERROR_SCRIPT, "it is on the device");
}

static void per_environment_inputs_are_read_only_when_needed(void **state) {
    const script_value_input inputs[] = {{.name = "gain",
                                          .type = "float",
                                          .value = VALUE(FLOAT, 1, float, 2),
                                          .is_per_env = true,
                                          .per_env_form = {.element = {kDLFloat, 32, 1}}},
                                         {.name = "tint",
                                          .type = "float3",
                                          .value = VALUE(FLOAT, 3, float, 1, 2, 3),
                                          .is_per_env = true,
                                          .per_env_form = {.element = {kDLFloat, 32, 3}}},
                                         {.name = "blockDimX",
                                          .type = "int",
                                          .value = VALUE(INT, 1, int32_t, 8),
                                          .is_per_env = true,
                                          .per_env_form = {.element = {kDLInt, 32, 1}}}};
    static const struct {
        const char *expression;
        argument_kind kind;
        int input;
        bool is_read;
    } cases[] = {{"cuda.float(inputs.gain)", ARGUMENT_GATHERED, 0, false},
                 {"inputs.tint", ARGUMENT_GATHERED, 1, false},
                 {"cuda.array(inputs.tint, cuda.float)", ARGUMENT_ARRAY, 1, false},
                 {"cuda.int(inputs.gain)", ARGUMENT_VALUE, 0, true},
                 {"cuda.float2(inputs.gain)", ARGUMENT_VALUE, 0, true},
                 {"cuda.float(inputs.gain.value)", ARGUMENT_VALUE, 0, true},
                 {"cuda.float(cuda.float(inputs.gain).value)", ARGUMENT_VALUE, 0, true},
                 {"cuda.array(inputs.tint, cuda.int)", ARGUMENT_ARRAY, 1, true}};
    node *self = use_inputs(state, inputs, 2);
    int reads[COUNT_OF(inputs)];
    self->desc.host = (script_host){.context = reads, .read_value = count_read};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        memset(reads, 0, sizeof reads);
        const plan_argument *argument = run_argument(self, cases[index].expression);
        assert_int_equal(argument->kind, cases[index].kind);
        assert_int_equal(reads[cases[index].input] > 0, cases[index].is_read);
        if (!cases[index].is_read) {
            assert_int_equal(extra_of(self, argument)->kind, EXTRA_VALUE);
            assert_int_equal(extra_of(self, argument)->value_index, cases[index].input);
        }
    }
    self->desc.value_count = COUNT_OF(inputs);
    check_failure(self, run_body(self, "return cuda.kernel{args = {}}"), FIRST_BODY_LINE,
                  "on the device");
    self->desc = (script_desc){0};
}

static void kernels_can_get_their_environment_and_a_stream(void **state) {
    static const char *const cases[][2] = {
        {"local index = heddle.env.value", "only the kernel knows the value of heddle.env"},
        {"cuda.float(heddle.env)", "bare or as an int"},
        {"cuda.array({heddle.random}, cuda.uint64)", "the value of heddle.random"},
        {"heddle.env.value = 1", "cannot be set"},
        {"return cuda.kernel{args = {heddle.rand, heddle.env}}", "use env, random"}};
    node *self = *state;
    check_refusals(self, cases, COUNT_OF(cases));
    assert_ok(run_body(self, "return cuda.kernel{args = {heddle.env, cuda.uint(heddle.env),"
                             "  heddle.random, heddle.random}}"));
    static const plan_argument expected[] = {
        {.kind = ARGUMENT_ENV, .type = {kDLInt, 64, 1}, .resource = 0, .value = {0}},
        {.kind = ARGUMENT_ENV, .type = {kDLUInt, 32, 1}, .resource = 0, .value = {0}},
        {.kind = ARGUMENT_RANDOM, .type = {kDLUInt, 64, 1}, .resource = PORT_COUNT, .value = {0}}};
    for (size_t index = 0; index < COUNT_OF(expected); index++) {
        const plan_argument *argument = &self->result.plan.arguments[index];
        assert_true(argument->kind == expected[index].kind &&
                    argument->resource == expected[index].resource &&
                    element_equal(argument->type, expected[index].type));
    }
    assert_int_equal(self->result.extra_count, 1);
    assert_int_equal(self->result.extras[0].kind, EXTRA_FRAME_COUNT);
}

static void numbers_that_may_follow_an_input_are_marked(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "return cuda.kernel{grid = {1}, args = {cuda.int(inputs.radius),"
                             "  cuda.int(70), inputs.count}}"));
    const launch_plan *plan = &self->result.plan;
    assert_true(plan->arguments[0].may_change && plan->arguments[2].may_change);
    assert_false(plan->arguments[1].may_change || plan->grid_may_change);
    assert_ok(run_body(self, "return cuda.kernel{args = {cuda.int(70),"
                             "  cuda.int(73 + inputs.radius.value)}, grid = {1}}"));
    assert_true(!plan->arguments[0].may_change && plan->arguments[1].may_change &&
                plan->grid_may_change);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NODE_TEST(tables_and_single_inputs_are_uploaded),
        NODE_TEST(array_inputs_are_regrouped_reinterpreted_or_converted),
        NODE_TEST(bad_arrays_are_named),
        NODE_TEST(large_inputs_are_neither_copied_nor_charged),
        NODE_TEST(per_environment_inputs_are_read_only_when_needed),
        NODE_TEST(kernels_can_get_their_environment_and_a_stream),
        NODE_TEST(numbers_that_may_follow_an_input_are_marked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
