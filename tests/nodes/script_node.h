/* For tests of launch scripts: a node with two inputs, two outputs and many kinds of value-input.
 */
#ifndef TESTS_NODES_SCRIPT_NODE_H
#define TESTS_NODES_SCRIPT_NODE_H

#include <string.h>

#include "nodes/script/script.h"
#include "support/support.h"

enum { COLOR, POINTS, RESULT, EXTRA, PORT_COUNT, FIRST_BODY_LINE = 4 };

#define VALUE(kind, width, type, ...)                                                              \
    (&(const usd_value){.scalar = USD_SCALAR_##kind,                                               \
                        .is_array = false,                                                         \
                        .components = (width),                                                     \
                        .count = 1,                                                                \
                        .data = (const type[]){__VA_ARGS__}})

static const script_value_input values[] = {
    {.name = "gain", .type = "float", .value = VALUE(FLOAT, 1, float, 0.5f)},
    {.name = "radius", .type = "int", .value = VALUE(INT, 1, int32_t, -3)},
    {.name = "count", .type = "uint", .value = VALUE(INT64, 1, int64_t, 4000000000)},
    {.name = "address", .type = "uint64", .value = VALUE(UINT64, 1, uint64_t, UINT64_MAX)},
    {.name = "enabled", .type = "bool", .value = VALUE(BOOL, 1, uint8_t, 1)},
    {.name = "tint", .type = "color3f", .value = VALUE(FLOAT, 3, float, 1, 2, 3)},
    {.name = "turn", .type = "quatf", .value = VALUE(FLOAT, 4, float, 4, 1, 2, 3)},
    {.name = "basis", .type = "matrix2d", .value = VALUE(DOUBLE, 4, double, 1, 2, 3, 4)},
    {.name = "mode", .type = "token", .value = VALUE(TEXT, 1, char *const, "fast")},
    {.name = "taps",
     .type = "int2[]",
     .value = &(const usd_value){.scalar = USD_SCALAR_INT,
                                 .is_array = true,
                                 .components = 2,
                                 .count = 3,
                                 .data = (const int32_t[]){1, 2, 3, 4, 5, 6}}}};

typedef struct node {
    script_desc desc;
    diagnostics report;
    text log;
    script *program;
    layout inputs[2];
    script_result result;
} node;

static inline void keep_line(void *user, heddle_log_level level, const char *message) {
    text_append(user, "%d %s\n", level, message);
}

static inline int make_node(void **state) {
    static const char *const input_names[] = {"Color", "Points"};
    static const char *const output_names[] = {"Result", "Extra"};
    node *made = ARENA_NEW(test_memory(), node, 1);
    made->log.memory = test_memory();
    made->report = (diagnostics){.log = keep_line, .user = &made->log};
    made->desc = (script_desc){.function = "run",
                               .node = "/Render/Node",
                               .input_names = input_names,
                               .input_count = 2,
                               .output_names = output_names,
                               .output_count = 2,
                               .values = values,
                               .value_count = COUNT_OF(values),
                               .report = &made->report};
    made->inputs[COLOR] = (layout){{kDLUInt, 8, 4}, true, 2, {50, 70}};
    made->inputs[POINTS] = (layout){{kDLFloat, 32, 1}, false, 1, {9}};
    *state = made;
    return 0;
}

static inline int free_node(void **state) {
    node *self = *state;
    script_destroy(self->program);
    diagnostics_free(&self->report);
    return 0;
}

static inline heddle_status load(node *self, const char *source) {
    script_destroy(self->program);
    self->program = NULL;
    self->desc.path = test_file(
        "a folder whose name is much longer than the sixty letters Lua keeps/k.cu.lua", source);
    return script_load(&self->desc, &self->program);
}

static inline heddle_status call(node *self) {
    return script_call(self->program, self->inputs, &self->result);
}

/* Runs `body` at FIRST_BODY_LINE of a function that is otherwise complete. */
static inline heddle_status run_body(node *self, const char *body) {
    TRY(load(self, string_format(test_memory(),
                                 "function run(inputs, outputs)\n"
                                 "outputs.Result = cuda.image(70, 50, cuda.uchar4)\n"
                                 "outputs.Extra = cuda.empty({6}, cuda.float)\n"
                                 "do %s end\n"
                                 "return cuda.kernel{args = {}}\n"
                                 "end\n",
                                 body)));
    return call(self);
}

static inline const plan_argument *run_argument(node *self, const char *expression) {
    assert_ok(run_body(
        self, string_format(test_memory(), "return cuda.kernel{args = {%s}}", expression)));
    assert_int_equal(self->result.plan.argument_count, 1);
    return &self->result.plan.arguments[0];
}

static inline void check_failure(node *self, heddle_status status, int line, const char *fragment) {
    assert_fails(status, HEDDLE_ERROR_SCRIPT, fragment);
    const char *place = string_format(test_memory(), "%s:%d: ", self->desc.path, line);
    if (!string_starts_with(error_message(), place)) {
        fail_msg("'%s' does not start with '%s'", error_message(), place);
    }
}

/* Each case is a body and a fragment of the message that it must fail with. */
static inline void check_refusals(node *self, const char *const (*cases)[2], size_t count) {
    for (size_t index = 0; index < count; index++) {
        check_failure(self, run_body(self, cases[index][0]), FIRST_BODY_LINE, cases[index][1]);
    }
}

/* Each case is a body and a fragment of its one warning, or NULL if it must give none. */
static inline void check_warnings(node *self, const char *const (*cases)[2], size_t count) {
    for (size_t index = 0; index < count; index++) {
        diagnostics_free(&self->report);
        self->report = (diagnostics){0};
        assert_ok(run_body(self, cases[index][0]));
        for (int call_index = 1; call_index < 8; call_index++) {
            assert_ok(call(self));
        }
        const string_list *given = &self->report.warnings;
        const char *wanted = cases[index][1];
        if (given->count != (wanted != NULL) ||
            (wanted &&
             !(strstr(given->items[0], wanted) && strstr(given->items[0], "/Render/Node: ") &&
               strstr(given->items[0], "k.cu.lua:4: ")))) {
            fail_msg("'%s' warned of: %s", cases[index][0],
                     string_join(test_memory(), given->items, given->count));
        }
    }
}

static inline const script_extra *extra_of(const node *self, const plan_argument *argument) {
    assert_in_range(argument->resource, PORT_COUNT, PORT_COUNT + self->result.extra_count - 1);
    return &self->result.extras[argument->resource - PORT_COUNT];
}

static inline void check_shape(const node *self, launch_shape expected) {
    assert_memory_equal(&self->result.plan.shape, &expected, sizeof expected);
}

#define BYTES(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})

#define NODE_TEST(name) cmocka_unit_test_setup_teardown(name, make_node, free_node)

#endif
