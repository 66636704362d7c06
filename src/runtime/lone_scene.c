/* The scene around a lone node. */
#include "runtime/lone.h"

#define PORTS "/Ports"

const char *lone_input_tensor(arena *memory, size_t index) {
    return string_format(memory, PORTS "/Input%zu", index);
}

const char *lone_output_tensor(arena *memory, size_t index) {
    return string_format(memory, PORTS "/Output%zu", index);
}

static void forward_log(void *user, heddle_log_level level, const char *message) {
    heddle_node *node = user;
    if (level != HEDDLE_LOG_WARNING || diagnostics_warn(&node->report, "%s", message)) {
        diagnostics_log(&node->report, level, "%s", message);
    }
}

static heddle_status forward_resolver(void *user, const char *uri, heddle_asset *asset) {
    const heddle_node *node = user;
    return node->desc.resolver(node->desc.user, uri, asset);
}

heddle_status lone_open_stage(heddle_node *node, const char *path, const char *scene_text,
                              heddle_stage **stage) {
    heddle_stage_desc desc = {.struct_size = sizeof desc,
                              .path = path,
                              .text = scene_text,
                              .resolver = node->desc.resolver ? forward_resolver : NULL,
                              .user = node};
    return heddle_stage_open(&desc, stage);
}

heddle_status lone_define(heddle_stage *stage, const char *path, const char *type) {
    heddle_prim_desc desc = {.struct_size = sizeof desc, .path = path, .type = type};
    return heddle_stage_define(stage, &desc);
}

heddle_status lone_set(heddle_stage *stage, const char *path, const char *type,
                       heddle_value value) {
    value.struct_size = sizeof value;
    value.type = type;
    return heddle_stage_set(stage, path, HEDDLE_DEFAULT_TIME, &value);
}

heddle_value lone_text(const char *const *string) {
    return (heddle_value){.scalar = HEDDLE_SCALAR_TEXT, .data = string};
}

static heddle_value list_of(heddle_scalar scalar, const void *items, size_t count) {
    return (heddle_value){.scalar = scalar, .data = items, .is_array = true, .count = count};
}

/* ---- The product ---- */

static heddle_status connect(arena *memory, heddle_stage *stage, const char *path, const char *type,
                             const char *source) {
    return lone_set(stage, string_format(memory, "%s.connect", path), type,
                    list_of(HEDDLE_SCALAR_TEXT, (const void *)&source, source != NULL));
}

static heddle_status add_variable(arena *memory, heddle_stage *stage, const char *path,
                                  string_list *listed) {
    const char *name = path_name(path);
    ARRAY_PUSH(memory, listed, path);
    TRY(lone_define(stage, path, "RenderVar"));
    return lone_set(stage, string_format(memory, "%s.sourceName", path), "string",
                    lone_text(&name));
}

/* The run's arguments say what the data is like, where a sensor would. */
static heddle_status describe_argument(void *user, const char *source_name, arena *memory,
                                       output_form *described) {
    const heddle_node *node = user;
    for (size_t index = 0; index < node->ports.count; index++) {
        const lone_argument *given = &node->ports.items[index].now;
        if (string_equal(path_name(lone_input_tensor(memory, index)), source_name)) {
            *described = given->composite ? lone_describe_composite(memory, given->composite)
                                          : (output_form){.form = given->form};
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "a node alone has no sensor to give %s", source_name);
}

static heddle_status add_ports(heddle_node *node, heddle_stage *stage, string_list *listed) {
    arena *memory = &node->run_memory;
    for (size_t index = 0; index < node->ports.count; index++) {
        const lone_input *port = &node->ports.items[index];
        const char *variable = lone_input_tensor(memory, index);
        if (port->now.data || port->now.composite) {
            TRY(add_variable(memory, stage, variable, listed));
            TRY(connect(memory, stage, port->path, "opaque",
                        string_format(memory, "%s.omni:rtx:aov", variable)));
        }
    }
    for (size_t index = 0; index < node->outputs.count; index++) {
        const char *variable = lone_output_tensor(memory, index);
        TRY(add_variable(memory, stage, variable, listed));
        TRY(connect(
            memory, stage, string_format(memory, "%s.omni:rtx:aov", variable), "opaque",
            string_format(memory, "%s.outputs:%s", node->shader, node->outputs.items[index])));
    }
    return HEDDLE_OK;
}

/* The script's first call comes as the runtime is created, and has to see them. */
static heddle_status add_values(heddle_node *node, heddle_stage *stage) {
    arena *memory = &node->run_memory;
    for (size_t index = 0; index < node->values.count; index++) {
        const lone_input *input = &node->values.items[index];
        if (input->now.value.scalar != HEDDLE_SCALAR_NONE) {
            TRY(connect(memory, stage, input->path, input->type, NULL));
            TRY(lone_set(stage, input->path, input->type,
                         (heddle_value){0})); /* drops time samples */
            TRY(lone_set(stage, input->path, input->type,
                         lone_turn_quaternions(memory, input->type, input->now.value, true)));
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_resolution(const heddle_node *node, heddle_stage *stage) {
    int size[2];
    lone_measure_product(node, size);
    return lone_set(stage, LONE_PRODUCT ".resolution", "int2",
                    (heddle_value){.scalar = HEDDLE_SCALAR_INT32, .data = size, .components = 2});
}

static heddle_status add_product(heddle_node *node, heddle_stage *stage) {
    const char *camera = PORTS "/Camera";
    string_list listed = {0};
    TRY(lone_define(stage, LONE_PRODUCT, "RenderProduct"));
    TRY(lone_define(stage, camera, "Camera"));
    TRY(lone_set(stage, LONE_PRODUCT ".camera", "rel", lone_text(&camera)));
    TRY(add_resolution(node, stage));
    TRY(add_ports(node, stage, &listed));
    TRY(add_values(node, stage));
    return lone_set(stage, LONE_PRODUCT ".orderedVars", "rel",
                    list_of(HEDDLE_SCALAR_TEXT, (const void *)listed.items, listed.count));
}

static heddle_status start_runtime(heddle_node *node, heddle_stage *stage,
                                   heddle_runtime **runtime) {
    const heddle_node_desc *given = &node->desc;
    heddle_runtime_desc desc = {.struct_size = sizeof desc,
                                .stage = stage,
                                .device = given->device,
                                .envs = given->envs,
                                .seed = given->seed,
                                .strict = given->strict,
                                .check_bounds = given->check_bounds,
                                .schemas = given->schemas,
                                .schema_count = given->schema_count,
                                .log = forward_log,
                                .user = node};
    return runtime_create_fed(&desc, describe_argument, runtime);
}

heddle_status lone_build(heddle_node *node, bool has_node) {
    heddle_stage *stage;
    heddle_runtime *runtime = NULL;
    TRY(lone_open_stage(node, NULL, has_node ? node->scene : NULL, &stage));
    heddle_status status = has_node ? add_product(node, stage) : HEDDLE_OK;
    status = status == HEDDLE_OK ? start_runtime(node, stage, &runtime) : status;
    heddle_stage_close(stage);
    TRY(status);
    heddle_runtime_destroy(node->runtime);
    node->runtime = runtime;
    node->has_node = has_node;
    return HEDDLE_OK;
}
