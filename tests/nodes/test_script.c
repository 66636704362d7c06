/* Launch scripts: the plans they give, the faults they are told of, and their sandbox. */
#include "nodes/script_node.h"

/* ---- Plans ---- */

static void an_image_node_gives_its_plan(void **state) {
    node *self = *state;
    assert_ok(load(self, "\xEF\xBB\xBF"
                         "function run(inputs, outputs)\r\n"
                         "  local rows, columns = table.unpack(inputs.Color.shape)\r\n"
                         "  outputs.Result = cuda.image(columns, rows, inputs.Color.dtype)\r\n"
                         "  outputs.Extra = cuda.empty({rows, 2, 3}, cuda.half3)\r\n"
                         "  return cuda.kernel{block = {8, 4}, grid = {math.ceil(columns / 8), 13},"
                         "    sharedMemSize = 96, maxThreadsPerBlock = 32,"
                         "    args = {cuda.int(columns), cuda.TextureObject(inputs.Color),"
                         "      cuda.SurfaceObject(outputs.Result), cuda.array(outputs.Extra),"
                         "      cuda.array(inputs.Points, cuda.float3), inputs.Color}}\r\n"
                         "end\r\n"));
    static const plan_argument expected[] = {
        {.kind = ARGUMENT_VALUE, .type = {kDLInt, 32, 1}, .resource = 0, .value = {70}},
        {.kind = ARGUMENT_TEXTURE, .type = {kDLUInt, 8, 4}, .resource = COLOR, .value = {0}},
        {.kind = ARGUMENT_SURFACE, .type = {kDLUInt, 8, 4}, .resource = RESULT, .value = {0}},
        {.kind = ARGUMENT_ARRAY, .type = {kDLFloat, 16, 3}, .resource = EXTRA, .value = {0}},
        {.kind = ARGUMENT_ARRAY, .type = {kDLFloat, 32, 3}, .resource = POINTS, .value = {0}},
        {.kind = ARGUMENT_TEXTURE, .type = {kDLUInt, 8, 4}, .resource = COLOR, .value = {0}}};
    memset(&self->result.plan, 0xFF, sizeof self->result.plan);
    assert_ok(call(self));
    assert_true(layout_equal(&self->result.outputs[0], &self->inputs[COLOR]));
    assert_true(
        layout_equal(&self->result.outputs[1], &(layout){{kDLFloat, 16, 3}, false, 3, {50, 2, 3}}));
    check_shape(self, (launch_shape){{9, 13, 1}, {8, 4, 1}, 96});
    assert_int_equal(self->result.plan.argument_count, COUNT_OF(expected));
    assert_memory_equal(self->result.plan.arguments, expected, sizeof expected);
}

static void geometry_has_defaults(void **state) {
    static const struct {
        const char *body;
        launch_shape shape;
    } cases[] = {
        {"", {{5, 4, 1}, {16, 16, 1}, 0}},
        {"return cuda.kernel{args = {}, block = {64}}", {{2, 50, 1}, {64, 1, 1}, 0}},
        {"return cuda.kernel{args = {}, grid = 7.0}", {{7, 1, 1}, {16, 16, 1}, 0}},
        {"outputs.Result = cuda.empty({257}, cuda.int)", {{2, 1, 1}, {256, 1, 1}, 0}},
        {"outputs.Result = cuda.empty({}, cuda.int)", {{1, 1, 1}, {256, 1, 1}, 0}},
        {"outputs.Result = cuda.empty({17, 33, 5}, cuda.int)", {{3, 2, 5}, {16, 16, 1}, 0}},
        {"outputs.Result = cuda.empty({17, 33, 5, 2, 3}, cuda.int)", {{3, 2, 30}, {16, 16, 1}, 0}},
        {"outputs.Result = cuda.image(65 / 2, 33 / 2, cuda.int)", {{2, 1, 1}, {16, 16, 1}, 0}},
        {"return cuda.kernel{args = {}, grid = {(70 + 15) / 16, 4}}", {{5, 4, 1}, {16, 16, 1}, 0}}};
    node *self = *state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_ok(run_body(self, cases[index].body));
        check_shape(self, cases[index].shape);
    }
    const script_value_input sizes[] = {
        {.name = "blockDimY", .type = "int", .value = VALUE(INT, 1, int32_t, 10)},
        {.name = "gridDimZ", .type = "int", .value = VALUE(INT, 1, int32_t, 3)}};
    self->desc.values = sizes;
    self->desc.value_count = 1;
    assert_ok(run_body(self, ""));
    check_shape(self, (launch_shape){{70, 5, 1}, {1, 10, 1}, 0});
    self->desc.value_count = 2;
    assert_ok(run_body(self, "return cuda.kernel{args = {}, block = {2}}"));
    check_shape(self, (launch_shape){{1, 1, 3}, {2, 1, 1}, 0});
}

static void descriptors_find_their_outputs(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "local made = cuda.image(2, 2, cuda.float)\n"
                             "local launch = cuda.kernel{args = {cuda.SurfaceObject(made)}}\n"
                             "outputs.Extra, outputs.Result = made, inputs.Color\n"
                             "launch.args[2] = cuda.SurfaceObject(outputs.Result)\n"
                             "launch.grid = {4}\n"
                             "return launch"));
    assert_int_equal(self->result.plan.arguments[0].resource, EXTRA);
    assert_int_equal(self->result.plan.arguments[1].resource, RESULT);
    assert_int_equal(self->result.plan.shape.grid[0], 4);
}

/* ---- Values ---- */

static void values_have_the_bytes_of_their_dtype(void **state) {
    const struct {
        const char *expression, *type;
        const void *bytes;
        size_t size;
    } cases[] = {
        {"cuda.bool(true)", "bool", BYTES(uint8_t, 1)},
        {"cuda.bool(256)", "bool", BYTES(uint8_t, 1)},
        {"cuda.uchar4(1, 2, 255.9, false)", "uchar4", BYTES(uint8_t, 1, 2, 255, 0)},
        {"cuda.int3(-2.9, 2.9, -2147483648)", "int3", BYTES(int32_t, -2, 2, INT32_MIN)},
        {"cuda.uint2{-1, -0.5}", "uint2", BYTES(uint32_t, UINT32_MAX, 0)},
        {"cuda.int64(math.mininteger + 1)", "int64", BYTES(int64_t, INT64_MIN + 1)},
        {"cuda.int64(-2.0^63)", "int64", BYTES(int64_t, INT64_MIN)},
        {"cuda.uint64(2.0^63)", "uint64", BYTES(uint64_t, UINT64_C(1) << 63U)},
        {"cuda.uint64(inputs.address)", "uint64", BYTES(uint64_t, UINT64_MAX)},
        {"cuda.double(inputs.address)", "double", BYTES(double, 0x1p64)},
        {"cuda.float((1 << 60) + (1 << 36) + 1)", "float", BYTES(float, 0x1.000002p60f)},
        {"cuda.float3(0.1)", "float3", BYTES(float, 0.1f, 0.1f, 0.1f)},
        {"cuda.float2(inputs.gain, inputs.radius)", "float2", BYTES(float, 0.5f, -3)},
        {"cuda.double4(inputs.turn)", "double4", BYTES(double, 1, 2, 3, 4)},
        {"cuda.half3(inputs.tint)", "half3", BYTES(uint16_t, 0x3C00, 0x4000, 0x4200)},
        {"cuda.half4(65519.9, -0.0, 2^-25, -1/0)", "half4",
         BYTES(uint16_t, 0x7BFF, 0x8000, 0, 0xFC00)},
        {"cuda.short3(-32768, 32767, -1.5)", "short3", BYTES(int16_t, -32768, 32767, -1)},
        {"cuda.ushort4(65535, 0, 256, -2)", "ushort4", BYTES(uint16_t, 65535, 0, 256, 65534)},
        {"cuda.char2(-128, 127)", "char2", BYTES(int8_t, -128, 127)},
        {"cuda.uchar3(200)", "uchar3", BYTES(uint8_t, 200, 200, 200)},
        {"inputs.tint", "float3", BYTES(float, 1, 2, 3)},
        {"inputs.count", "uint", BYTES(uint32_t, 4000000000)},
        {"inputs.enabled", "bool", BYTES(uint8_t, 1)}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const plan_argument *argument = run_argument(*state, cases[index].expression);
        unsigned char expected[PLAN_MAX_VALUE_BYTES] = {0};
        memcpy(expected, cases[index].bytes, cases[index].size);
        assert_int_equal(argument->kind, ARGUMENT_VALUE);
        assert_string_equal(element_script_name(argument->type).text, cases[index].type);
        assert_memory_equal(argument->value, expected, sizeof expected);
    }
}

/* Each call checks one binade: every half in it, the tie above it, and both sides of the tie. */
static void halves_round_once_to_nearest_even(void **state) {
    node *self = *state;
    assert_ok(load(self, "local field = -1\n"
                         "local function rounded(x) return cuda.half(x).value end\n"
                         "function run(inputs, outputs)\n"
                         "  field = field + 1\n"
                         "  local step = 2.0^(math.max(field, 1) - 25)\n"
                         "  for fraction = 0, field == 30 and 1022 or 1023 do\n"
                         "    local low = (fraction + (field > 0 and 1024 or 0)) * step\n"
                         "    local tie, hair = low + step / 2, step * 2^-40\n"
                         "    assert(rounded(low) == low and rounded(-low) == -low)\n"
                         "    assert(rounded(tie - hair) == low)\n"
                         "    assert(rounded(tie + hair) == low + step)\n"
                         "    assert(rounded(tie) == low + fraction % 2 * step)\n"
                         "  end\n"
                         "  assert(rounded(0 / 0) ~= rounded(0 / 0))\n"
                         "  outputs.Result, outputs.Extra = inputs.Color, inputs.Color\n"
                         "  return cuda.kernel{args = {cuda.half(2.0^(field - 15))}}\n"
                         "end"));
    for (int field = 0; field <= 30; field++) {
        assert_ok(call(self));
        assert_int_equal(self->result.plan.arguments[0].value[0], field ? field * 0x400 : 0x200);
    }
    assert_int_equal(self->log.length, 0);
}

static void lossy_conversions_are_reported(void **state) {
    node *self = *state;
    assert_int_equal(run_argument(self, "cuda.half(65520)")->value[0], 0x7C00);
    assert_int_equal(self->report.warnings.count, 1);
    assert_non_null(strstr(self->log.data, "k.cu.lua:4: a number too large for cuda.half"));
    self->log.length = 0;
    assert_int_equal(run_argument(self, "cuda.uchar(257)")->value[0], 1);
    assert_non_null(strstr(self->log.data, "k.cu.lua:4: 257 is outside cuda.uchar"));
    assert_non_null(strstr(self->report.warnings.items[1], "write & 0xFF"));
    size_t logged = self->log.length;
    assert_ok(call(self));
    assert_int_equal(self->log.length, logged);
}

static void objects_have_their_fields(void **state) {
    static const char *const truths[] = {
        "inputs.Color.dtype == cuda.uchar4 and inputs.Color.dtype ~= cuda.uint",
        "inputs.Color.rank == 2 and inputs.Color.bufferType == 'TEXTURE'",
        "inputs.Points.bufferType == 'BUFFER' and inputs.Points.isValid",
        "inputs.Points.isOutput == false and outputs.Extra.isOutput",
        "inputs.Color.value == nil and inputs.absent == nil",
        "cuda.half3.bits == 16 and cuda.half3.lanes == 3 and cuda.half3.name == 'half3'",
        "cuda.int.code ~= cuda.uint.code and tostring(cuda.int64) == 'int64'",
        "inputs.gain.value == 0.5 and math.type(inputs.radius.value) == 'integer'",
        "inputs.enabled.value == true and inputs.address.value == -1",
        "inputs.mode.value == 'fast' and tostring(inputs.mode) == 'SpgArgWrapper'",
        "table.concat(inputs.turn.value, ' ') == '1.0 2.0 3.0 4.0'",
        "table.concat(inputs.basis.sourceShape, ' ') == '2 2'",
        "inputs.taps.sourceShape[1] == 3 and inputs.taps.value[6] == 6 and #inputs.taps == 6",
        "cuda.float(inputs.gain).value == 0.5 and cuda.int2(-1, 2).value[1] == -1",
        "cuda.short(-5).value == -5 and cuda.char4.bits == 8 and #cuda.ushort3(1) == 3",
        "collectgarbage('stop') and collectgarbage('isrunning') and collectgarbage('count') > 0",
        "collectgarbage() == 0 and select('#', warn('x')) == 0 and #string.pack('f', 1) == 4",
        "assert(5) == true and type(self) == 'table' and type(WORLD_MATRIX) == 'string'",
        "size(cuda) == 39 + 11 and size(inputs) == 12 and size(outputs) == 2",
        "size(inputs.gain) == 4 and size(cuda.kernel{args = {}}) == 3",
        "('ab'):rep(2, '-') == 'ab-ab' and (''):rep(math.maxinteger) == ''",
        "table.concat(sorted{3, 1, 2}) == '123' and table.move({1, 2}, 1, 2, 2)[3] == 2"};
    for (size_t index = 0; index < COUNT_OF(truths); index++) {
        assert_ok(run_body(
            *state, string_format(test_memory(),
                                  "function size(t) local n = 0 for _ in pairs(t) do n = n + 1 end "
                                  "return n end function sorted(t) table.sort(t) return t end "
                                  "assert(%s, %zu)",
                                  truths[index], index)));
    }
}

static void wrappers_and_launches_act_like_tables(void **state) {
    node *self = *state;
    self->report.strict = true;
    assert_ok(run_body(
        self,
        "local value, array = cuda.int(1), cuda.array({1, 2, 3}, cuda.int)\n"
        "local launch = cuda.kernel{args = {value, array}, block = {4, 4}, stage = 'compute'}\n"
        "for _, object in ipairs{value, array, inputs.gain, cuda.array(inputs.Points), launch} do\n"
        "  assert(type(object) == 'userdata' and object.isValid and object.note == nil)\n"
        "  assert(tostring(object) == (object == launch and 'SpgLaunch' or 'SpgArgWrapper'))\n"
        "  object.note = 7\n"
        "  local seen = {}\n"
        "  for key, field in pairs(object) do seen[key] = field end\n"
        "  assert(object.note == 7 and seen.note == 7 and seen.isValid and #object >= 0)\n"
        "end\n"
        "assert(#array == 3 and array.shape[1] == 3 and array.dtype == cuda.int)\n"
        "assert(launch.args[2] == array and table.concat(launch.order) == '12')\n"
        "value.value, launch.block[2], launch.sharedMemSize = 9, 10, 32\n"
        "return launch"));
    assert_int_equal(self->result.plan.arguments[0].value[0], 9);
    check_shape(self, (launch_shape){{18, 5, 1}, {4, 10, 1}, 32});
}

static void harmless_slips_are_warned_of(void **state) {
    static const char *const cases[][2] = {
        {"return cuda.kernel{args = {}, threads = {8, 8}}", "no key 'threads'"},
        {"return cuda.kernel{args = {}, sharedMemSise = 'x'}", "no key 'sharedMemSise'"},
        {"cuda.kernel{args = {}}.blocks = {8}", "no key 'blocks'"},
        {"return cuda.kernel{args = {}, label = 'blur', maxThreadsPerBlock = 64}", NULL},
        {"inputs.gain.values = 2", "'values' of a value-input has no effect"},
        {"outputs.Reslut = inputs.Color", "not an output of this node; use one of: Result, Extra"},
        {"assert(cuda.flaot == nil)", "cuda.flaot does not exist"},
        {"return cuda.kernel{args = {}, grid = {70 / 16, 4}}", "x was rounded down to 4"},
        {"return cuda.kernel{args = {}, grid = {(70 + 15) / 16, (50 + 15) / 16}}", NULL},
        {"local io_count = 'os.execute' -- require, io.open, load, pcall, debug\n", NULL}};
    check_warnings(*state, cases, COUNT_OF(cases));
}

static void a_file_may_serve_a_shader_too(void **state) {
    node *self = *state;
    assert_ok(load(self, "local gpu, compute, real = slang, slang.compute, slang.float\n"
                         "function other() return compute{slang.Texture2D()} end\n"
                         "function run(inputs, outputs)\n"
                         "  assert(inputs.Points.dtype == real and gpu.uchar4 == cuda.uchar4)\n"
                         "  return compute{}\n"
                         "end"));
    check_failure(self, call(self), 3, "returned slang.compute, but the node's source is CUDA");
}

static void the_older_form_gets_params(void **state) {
    node *self = *state;
    assert_ok(load(self, "function run(inputs, outputs, params)\n"
                         "  assert(params.Color == nil)\n"
                         "  outputs.Result, outputs.Extra = inputs.Color, inputs.Color\n"
                         "  return cuda.kernel{args = {cuda.uchar(-params.radius.value)}}\n"
                         "end"));
    assert_ok(call(self));
    assert_int_equal(self->result.plan.arguments[0].value[0], 3);
}

/* ---- From call to call ---- */

static void edits_do_not_outlive_a_call(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "assert(self.mark == nil and inputs.tint.value[1] == 1)\n"
                             "self.mark, inputs.tint.value[1], inputs.gain.value = 1, 9, 2\n"
                             "local shape = inputs.Points.shape\n"
                             "shape[1] = shape[1] * 2\n"
                             "outputs.Extra, inputs.Points = cuda.empty(shape, cuda.int), nil\n"
                             "return cuda.kernel{args = {cuda.uchar(inputs.gain),"
                             "  cuda.int3(inputs.tint)}}"));
    for (int call_index = 0; call_index < 2000; call_index++) {
        assert_ok(call(self));
        assert_int_equal(self->result.outputs[1].shape[0], 18);
        assert_int_equal(self->result.plan.arguments[0].value[0], 2);
        assert_int_equal((int32_t)self->result.plan.arguments[1].value[0], 9);
    }
}

static void kept_objects_follow_their_port(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "first = first or inputs.Color\n"
                             "assert(first.shape[2] == 70)\n"
                             "outputs.Result = inputs.Color\n"
                             "kept = kept or cuda.kernel{args = {cuda.TextureObject(first)}}\n"
                             "return kept"));
    self->inputs[COLOR] = (layout){{kDLUInt, 16, 4}, true, 2, {16, 160}};
    assert_ok(call(self));
    assert_true(element_equal(self->result.plan.arguments[0].type, self->inputs[COLOR].element));
    check_shape(self, (launch_shape){{10, 1, 1}, {16, 16, 1}, 0});
    self->inputs[COLOR].is_image = false;
    check_failure(self, call(self), FIRST_BODY_LINE + 3, "'Color' is a buffer");
}

static void a_failed_call_leaves_the_script_usable(void **state) {
    node *self = *state;
    assert_ok(run_body(self,
                       "calls = (calls or 0) + 1\n"
                       "if calls % 4 == 2 then while true do end end\n"
                       "if calls % 4 == 3 then local s = 'x' for i = 1, 30 do s = s..s end end\n"
                       "if calls % 4 == 0 then error('no') end\n"
                       "return cuda.kernel{args = {cuda.int(calls)}}"));
    for (int calls = 5; calls < 20; calls += 4) {
        check_failure(self, call(self), FIRST_BODY_LINE + 1, "endless loop");
        check_failure(self, call(self), FIRST_BODY_LINE + 2, "10 MiB");
        check_failure(self, call(self), FIRST_BODY_LINE + 3, "no");
        assert_ok(call(self));
        assert_int_equal(self->result.plan.arguments[0].value[0], calls);
    }
}

static void budgets_are_per_call(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "for i = 1, 990000 do end print(('x'):rep(60000))"));
    assert_ok(call(self));
}

static void garbage_does_not_count_as_memory(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "if not kept then kept = {} "
                             "for i = 1, 60 do kept[i] = ('x'):rep(100000) end end "
                             "local text = ('y'):rep(100000)"));
    for (int call_index = 0; call_index < 200; call_index++) {
        assert_ok(call(self));
    }
}

static void random_numbers_repeat(void **state) {
    uint64_t first = run_argument(*state, "cuda.int64(math.random(0))")->value[0];
    assert_int_equal(run_argument(*state, "cuda.int64(math.random(0))")->value[0], first);
    assert_int_equal(
        run_argument(*state, "cuda.int64(math.randomseed() and math.random(0))")->value[0], first);
}

static void logs_reach_the_host(void **state) {
    node *self = *state;
    assert_ok(run_body(self, "print('a', 1.5, nil) info('100%s') warning('c') warning('c')"));
    assert_string_equal(self->log.data,
                        "0 /Render/Node: a 1.5 nil\n1 /Render/Node: 100%s\n2 /Render/Node: c\n");
    self->report.strict = true;
    assert_fails(call(self), HEDDLE_ERROR_STRICT, "k.cu.lua:4: /Render/Node: c");
}

/* ---- Faults ---- */

static void mistakes_are_named(void **state) {
    static const char *const cases[][2] = {
        {"local x = inputs.Colour.shape",
         "'Colour' is not an input of this node; use one of: Color"},
        {"cuda.TextureObject(inputs.Colour)", "use one of: Color, Points, gain"},
        {"cuda.array(outputs.Reslut)", "not an output of this node; use one of: Result, Extra"},
        {"outputs.Result = 5", "output 'Result' was given 5"},
        {"local x = inputs.Color.width + 1", "'width' is not a field of a descriptor"},
        {"inputs.Color.shape = {1}", "'shape' of a descriptor cannot be set"},
        {"local x = inputs.gain * 2", "use the wrapper's .value"},
        {"local x = cuda.flaot(1)", "'flaot' is not in the cuda table"},
        {"assert(false, 'need more')", "assertion failed: need more"},
        {"error({})", "without a text message"},
        {"error('plain', 0)", "plain"},
        {"cuda.int(2147483648)", "from -2147483648 to 2147483647"},
        {"cuda.int(inputs.address)", "18446744073709551615 does not fit cuda.int"},
        {"cuda.short(32768)", "from -32768 to 32767"},
        {"cuda.int64(2.0^63)", "does not fit"},
        {"cuda.uint(-1.0)", "does not fit"},
        {"cuda.uchar(0 / 0)", "does not fit"},
        {"cuda.float('1')", "was given a string"},
        {"cuda.float()", "given 0 values; give it 1"},
        {"cuda.float(inputs.tint)", "given 3 values; give it 1"},
        {"cuda.float3(1, 2)", "given 2 values; give it 3"},
        {"cuda.float3{1, nil, 3}", "entry 2 of the vector is nil"},
        {"cuda.image(0, 1, cuda.int)", "width is 0; give a whole number from 1 to 65536"},
        {"cuda.image(1, 0.5, cuda.int)", "height is 0.5"},
        {"cuda.image(inputs.radius, 1, cuda.int)", "use its .value"},
        {"cuda.image(1, 1)", "argument 3 of cuda.image is nil"},
        {"cuda.empty({1, 1, 1, 1, 1, 1, 1, 1, 1}, cuda.int)", "at most 8"},
        {"cuda.empty({1 << 30, 1 << 30, 1 << 30}, cuda.int)", "larger than any memory"},
        {"cuda.TextureObject(inputs.Points)", "'Points' is a buffer"},
        {"outputs.Extra = inputs.Points cuda.SurfaceObject(outputs.Extra)", "'Extra' is a buffer"},
        {"cuda.SurfaceObject(inputs.Color)", "'Color' is an input"},
        {"cuda.array(inputs.Points, cuda.float2)", "not a whole number of float2"}};
    check_refusals(*state, cases, COUNT_OF(cases));
}

static void bad_launches_are_named(void **state) {
    static const char *const cases[][2] = {
        {"return cuda.kernel{}", "args is nil"},
        {"return cuda.kernel{args = {inputs.gain, nil, inputs.gain}}", "entry 2 of args is nil"},
        {"return cuda.kernel{args = {inputs.gian, inputs.gain}}", "'gian' is not an input"},
        {"return cuda.kernel{args = {width = inputs.gain}}", "args has the key 'width'"},
        {"return cuda.kernel{args = {inputs.gain, 7}}", "entry 2 of args is 7"},
        {"local t = {} for i = 1, 97 do t[i] = inputs.gain end return cuda.kernel{args = t}",
         "at most 96"},
        {"return cuda.kernel{args = {cuda.image(1, 1, cuda.int)}}", "belongs to no output"},
        {"local d = cuda.image(1, 1, cuda.int) outputs.Result, outputs.Extra = d, d "
         "return cuda.kernel{args = {d}}",
         "'Result' or 'Extra'"},
        {"local k = cuda.kernel{args = {}} k.isValid = false return k", "isValid was set to false"},
        {"return cuda.kernel{args = {}, block = {64, 32}}", "2048 threads; use at most 1024"},
        {"return cuda.kernel{args = {}, block = {1, 1, 65}}", "from 1 to 64"},
        {"return cuda.kernel{args = {}, block = {}}", "give 1 to 3"},
        {"return cuda.kernel{args = {}, grid = {1, 65536}}", "from 1 to 65535"},
        {"return cuda.kernel{args = {}, grid = {7 / 32}}", "math.ceil"},
        {"return cuda.kernel{args = {}, sharedMemSize = -1}", "sharedMemSize is -1"},
        {"outputs.Result = cuda.image(1, 65536, cuda.int) return cuda.kernel{args = {}, block = 1}",
         "larger block"}};
    check_refusals(*state, cases, COUNT_OF(cases));
}

static void the_sandbox_holds(void **state) {
    static const char *const cases[][2] = {
        {"io.write('x')", "'io' is removed"},
        {"os.time()", "'os' is removed"},
        {"require('x')", "'require' is removed"},
        {"load('return 1')", "'load' is removed"},
        {"pcall(print)", "'pcall' is removed"},
        {"setmetatable({}, {__gc = print})", "'setmetatable' is removed"},
        {"xpcall(print, print)", "'xpcall' is removed"},
        {"coroutine.wrap(print)", "'coroutine' is removed"},
        {"debug.traceback()", "'debug' is removed"},
        {"rawget({}, 1)", "'rawget' is removed"},
        {"string.gsub('a', 'a', 'b')", "'gsub' is removed"},
        {"next(inputs.gain)", "table expected"},
        {"local x = ('a'):find('a')", "'find' is removed"},
        {"local x <close> = {}", "non-closable"},
        {"for i = 1, 1010000 do end", "1000000 instructions"},
        {"local function f() return 1 + f() end f()", "endless"},
        {"local function f() table.sort({1, 2}, f) end f()", "stack overflow"},
        {"local x = ('x'):rep(1 << 30)", "10 MiB"},
        {"local t = {} while true do t = {t, t, t, t} end", "10 MiB"},
        {"for i = 1, 70000 do print() end", "64 KiB"},
        {"table.move({}, 1, 1 << 60, 2)", "cannot fit"},
        {"local t = {} for i = 61, 0, -1 do t[1 << i] = 1 end table.insert(t, 1, 1)", "cannot fit"},
        {"local s, t = ('x'):rep(1 << 21), {} for i = 1, 1 << 17 do t[i] = s end table.sort(t)",
         "2 seconds"}};
    check_refusals(*state, cases, COUNT_OF(cases));
}

static void incomplete_scripts_are_named(void **state) {
    node *self = *state;
    check_failure(self, load(self, "\r\n\r\nlocal = 1"), 3, "expected near '='");
    check_failure(self, load(self, "\nwhile true do end"), 2, "endless loop");
    check_failure(self, load(self, "\x1BLua"), 1, "binary chunk");
    check_failure(self, load(self, "function ran() end"), 1, "function 'run' (found: ran)");
    assert_ok(load(self, "\nfunction run()\nend"));
    check_failure(self, call(self), 2, "returned nil; end it with return cuda.kernel");
    assert_ok(load(self, "function run(inputs, outputs)\nreturn cuda.kernel{args = {}}\nend"));
    check_failure(self, call(self), 2, "output 'Result' was not described");
    assert_ok(load(self, "function run(inputs, outputs)\ncuda.array(outputs.Extra)\nend"));
    check_failure(self, call(self), 2, "'Extra' has no descriptor yet");

    const usd_value words = {
        .scalar = USD_SCALAR_TEXT, .is_array = true, .components = 1, .count = 0, .data = NULL};
    self->desc.values = &(script_value_input){.name = "words", .type = "token[]", .value = &words};
    self->desc.value_count = 1;
    check_failure(self, load(self, "function run() end"), 1, "/Render/Node.inputs:words");
    self->desc.path = test_path("absent.cu.lua");
    assert_fails(script_load(&self->desc, &self->program), HEDDLE_ERROR_NOT_FOUND,
                 "absent.cu.lua does not exist");
}

int main(void) {
    const struct CMUnitTest tests[] = {NODE_TEST(an_image_node_gives_its_plan),
                                       NODE_TEST(geometry_has_defaults),
                                       NODE_TEST(descriptors_find_their_outputs),
                                       NODE_TEST(values_have_the_bytes_of_their_dtype),
                                       NODE_TEST(halves_round_once_to_nearest_even),
                                       NODE_TEST(lossy_conversions_are_reported),
                                       NODE_TEST(objects_have_their_fields),
                                       NODE_TEST(wrappers_and_launches_act_like_tables),
                                       NODE_TEST(harmless_slips_are_warned_of),
                                       NODE_TEST(a_file_may_serve_a_shader_too),
                                       NODE_TEST(the_older_form_gets_params),
                                       NODE_TEST(edits_do_not_outlive_a_call),
                                       NODE_TEST(kept_objects_follow_their_port),
                                       NODE_TEST(a_failed_call_leaves_the_script_usable),
                                       NODE_TEST(budgets_are_per_call),
                                       NODE_TEST(garbage_does_not_count_as_memory),
                                       NODE_TEST(random_numbers_repeat),
                                       NODE_TEST(logs_reach_the_host),
                                       NODE_TEST(mistakes_are_named),
                                       NODE_TEST(bad_launches_are_named),

                                       NODE_TEST(the_sandbox_holds),
                                       NODE_TEST(incomplete_scripts_are_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
