/* What launch scripts keep from frame to frame: memory, stateful outputs and cuda.static. */
#include "nodes/script_node.h"

static void memories_become_extras(void **state) {
    node *self = *state;
    assert_ok(run_body(
        self,
        "assert(next(self.memory) == nil)\n"
        "local image, list = cuda.image(3, 2, cuda.float), cuda.empty({5}, cuda.int)\n"
        "self.memory.ping, self.memory.pong, self.memory.list = image, image, list\n"
        "self.memory.unused, self.memory.copy = image, inputs.Color\n"
        "kept = kept or cuda.SurfaceObject(self.memory.pong)\n"
        "return cuda.kernel{args = {cuda.TextureObject(self.memory.ping), kept, cuda.array(list),"
        "  self.memory.copy, self.memory.ping}}"));
    assert_ok(call(self));
    static const struct {
        const char *name;
        argument_kind kind;
        size_t bytes;
    } expected[] = {{"ping", ARGUMENT_TEXTURE, 24},
                    {"pong", ARGUMENT_SURFACE, 24},
                    {"list", ARGUMENT_ARRAY, 20},
                    {"copy", ARGUMENT_SURFACE, 14000},
                    {"ping", ARGUMENT_SURFACE, 24}};
    assert_int_equal(self->result.extra_count, 4);
    for (size_t index = 0; index < COUNT_OF(expected); index++) {
        const plan_argument *argument = &self->result.plan.arguments[index];
        const script_extra *extra = extra_of(self, argument);
        assert_true(extra->kind == EXTRA_MEMORY && argument->kind == expected[index].kind);
        assert_string_equal(extra->name, expected[index].name);
        assert_int_equal(layout_bytes(&extra->form), expected[index].bytes);
    }
    assert_ok(run_body(self, "self.memory = {sum = cuda.empty({2}, cuda.int)}\n"
                             "return cuda.kernel{args = {cuda.array(self.memory.sum)}}"));
    assert_string_equal(self->result.extras[0].name, "sum");
}

static void outputs_can_be_stateful_or_filled(void **state) {
    static const struct {
        const char *body;
        bool is_stateful[2];
        size_t fill_bytes;
    } cases[] = {{"", {false, false}, 0},
                 {"outputs.Result = cuda.image(1, 1, cuda.int, cuda.stateful)", {true, false}, 0},
                 {"outputs.Extra = cuda.empty({1}, cuda.int, cuda.stateful)", {false, true}, 0},
                 {"outputs.Extra = cuda.zeros({1}, cuda.int, cuda.stateful)", {false, true}, 0},
                 {"self.stateful = true", {true, true}, 0},
                 {"local sevens = cuda.full({3}, 7, cuda.short2) outputs.Extra = sevens "
                  "return cuda.kernel{args = {sevens}}",
                  {false, false},
                  4}};
    node *self = *state;
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        assert_ok(run_body(self, cases[index].body));
        assert_memory_equal(self->result.is_stateful, cases[index].is_stateful, sizeof(bool[2]));
        assert_int_equal(self->result.fills[1].pattern_bytes, cases[index].fill_bytes);
    }
    assert_int_equal(self->result.fills[1].pattern[0], 0x70007);
    assert_int_equal(self->result.plan.arguments[0].resource, EXTRA);
}

#define THEN_LAUNCH " return cuda.kernel{args = {}}"

static void bad_state_is_named(void **state) {
    static const char *const cases[][2] = {
        {"self.memory[1] = cuda.empty({1}, cuda.int)", "has a key that is 1"},
        {"self.memory.sum = 5", "self.memory[\"sum\"] is 5"},
        {"self.memory.sum = cuda.zeros({1}, cuda.int)", "is an array argument"},
        {"self.memory = {cuda.empty({1}, cuda.int)}" THEN_LAUNCH, "has a key that is 1"},
        {"self.memory = {sum = {}}" THEN_LAUNCH, "is a table"},
        {"self.memory = {sum = inputs.Color}" THEN_LAUNCH, "the descriptor of a port"},
        {"self.memory = 'x'" THEN_LAUNCH, "self.memory is a string"},
        {"cuda.array(self.memory.sum)", "'sum' is not in self.memory"},
        {"local d = cuda.empty({1}, cuda.int) self.memory.a, self.memory.b = d, d "
         "return cuda.kernel{args = {d}}",
         "share a descriptor"},
        {"self.memory.a = cuda.empty({1}, cuda.int) cuda.SurfaceObject(self.memory.a)",
         "'a' is a buffer"},
        {"cuda.image(1, 1, cuda.int, 'stateful')", "only cuda.stateful may follow"},
        {"outputs.Extra = cuda.ones({1}, cuda.int, cuda.stateful)" THEN_LAUNCH, "starts as zeros"},
        {"outputs.Extra = cuda.ones({0}, cuda.int)", "would be empty"},
        {"cuda.static(cuda.array({1}, cuda.int))", "write cuda.static(function"},
        {"cuda.static(function() for i = 1, 1010000 do end end)", "1000000 instructions"}};
    static const char *const slips[][2] = {
        {"self.statefull = true" THEN_LAUNCH, "write self.stateful"}, {"self.state = 1", NULL}};
    check_refusals(*state, cases, COUNT_OF(cases));
    check_warnings(*state, slips, COUNT_OF(slips));
}

/* Runs `body` in six calls, and gives how often it has added to `runs`. */
static int count_runs(node *self, const char *body) {
    assert_ok(load(
        self, string_format(
                  test_memory(),
                  "local frame, runs, shared = 0, 0, {}\n"
                  "local function make() runs = runs + 1 return {} end\n"
                  "local early = cuda.static(make, 'early')\n"
                  "runs = 0\n"
                  "function run(inputs, outputs)\n"
                  "  frame, outputs.Result, outputs.Extra = frame + 1, inputs.Color, inputs.Color\n"
                  "  %s\n"
                  "  return cuda.kernel{args = {cuda.int(runs)}}\n"
                  "end",
                  body)));
    for (int call_index = 0; call_index < 6; call_index++) {
        assert_ok(call(self));
    }
    return (int)self->result.plan.arguments[0].value[0];
}

static void static_runs_when_its_key_changes(void **state) {
    static const struct {
        const char *body;
        int runs;
    } cases[] = {
        {"cuda.static(make, 1.5, 'a' .. ('b'):rep(99), true, nil, cuda.int)", 1},
        {"cuda.static(make, frame // 4)", 2},
        {"cuda.static(make, frame % 2)", 6}, /* only the latest is kept */
        {"cuda.static(make, table.unpack({}, 1, frame // 6))", 2},
        {"cuda.static(function() runs = runs + 1 end)", 1},
        {"cuda.static(function() runs = runs + 1 end) cuda.static(function() runs = runs + 1 end)",
         2},
        {"local size = 1 cuda.static(function() runs = runs + size end)", 6},
        {"cuda.static(function() runs = runs + frame end)", 1},
        {"shared[1] = frame cuda.static(make, shared)", 1},
        {"cuda.static(make, {})", 6},
        {"cuda.static(make, cuda.int(1))", 6},
        {"first = first or cuda.static(make) assert(cuda.static(make) == first)", 1},
        {"assert(cuda.static(make, 'early') ~= early)", 1},
        {"assert(select('#', cuda.static(function() return make(), nil, 3 end)) == 3)", 1},
        {"cuda.static(function(n) cuda.static(make) runs = runs + 10 end, frame // 6)", 21}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        int runs = count_runs(*state, cases[index].body);
        if (runs != cases[index].runs) {
            fail_msg("'%s' ran %d times", cases[index].body, runs);
        }
    }
}

static void static_keeps_no_failure(void **state) {
    node *self = *state;
    heddle_status status = run_body(
        self,
        "local n = cuda.static(function() tries = (tries or 0) + 1 assert(tries > 1, 'early') "
        "return tries end) return cuda.kernel{args = {cuda.int(n)}}");
    check_failure(self, status, FIRST_BODY_LINE, "early");
    for (int call_index = 0; call_index < 2; call_index++) {
        assert_ok(call(self));
        assert_int_equal(self->result.plan.arguments[0].value[0], 2);
    }
}

#define COUNTING "frame = (frame or 0) + 1 "
/* Defines `build` once, with the captures `gain` and `runs`, and `set`, which changes the first. */
#define CAPTURING                                                                                  \
    COUNTING "if not build then local gain, runs, settings = 1, 0, {} "                            \
             "function build() runs = runs + 1 return gain, settings end "                         \
             "function set(g) gain, runs, settings.frame = g, runs + 1, frame end end "

static void static_warns_when_it_goes_wrong_and_only_then(void **state) {
    static const char *const cases[][2] = {
        {"local r = 2 cuda.static(function() return r end)", "captures the local 'r'; pass"},
        {"cuda.static(function() return inputs.gain.value end)", "captures the local 'inputs'"},
        {"cuda.static(print, 1, {2, 3})", "argument 2 is a new table each time"},
        {"cuda.static(print, inputs.gain)", "argument 1 is a new wrapper each time"},
        {CAPTURING "set(frame // 5) cuda.static(build)",
         "though 'gain', which the function captures"},
        {COUNTING "t = t or {{}} t[1].x = frame // 5 cuda.static(print, t)",
         "argument 1 has changed"},
        {CAPTURING "set(1) cuda.static(build)", NULL},
        {CAPTURING "set(frame) cuda.static(build, frame)", NULL},
        {COUNTING "cuda.static(print, frame, {})", NULL},
        {COUNTING "cuda.static(print, {frame})", NULL},
        {COUNTING "cuda.static(print, cuda.static(cuda.int, frame))", NULL},
        {COUNTING "if frame % 3 == 1 then t = {} end cuda.static(print, t)", NULL},
        {"t = t or {} cuda.static(table.insert, t, 1)", NULL},
        {"cuda.static(print, inputs.gain.value, inputs.Color, inputs.Color.dtype)", NULL}};
    check_warnings(*state, cases, COUNT_OF(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {NODE_TEST(memories_become_extras),
                                       NODE_TEST(outputs_can_be_stateful_or_filled),
                                       NODE_TEST(bad_state_is_named),
                                       NODE_TEST(static_runs_when_its_key_changes),
                                       NODE_TEST(static_keeps_no_failure),
                                       NODE_TEST(static_warns_when_it_goes_wrong_and_only_then)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
