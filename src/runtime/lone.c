/* The public calls on a lone node. */
#include "runtime/lone.h"

#include <stdlib.h>

static const char *keep(arena *memory, const char *string) {
    return string ? string_copy(memory, string) : NULL;
}

/* Leaves a node that failed half way in `*result`, for the caller to destroy. */
static heddle_status create(const heddle_node_desc *given, heddle_node **result) {
    heddle_node_desc desc;
    TRY(read_descriptor(given, &desc, sizeof desc, "heddle_node_desc"));
    if (!desc.path || !desc.path[0]) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "no node was named; give a USD file's path, or an id");
    }
    TRY(check_strings(desc.schemas, desc.schema_count, "schemas"));
    heddle_node *node = *result = heap_allocate(sizeof *node);
    const char **schemas = ARENA_NEW(&node->memory, const char *, desc.schema_count);
    for (size_t index = 0; index < desc.schema_count; index++) {
        schemas[index] = path_real(&node->memory, desc.schemas[index]);
    }
    node->desc = desc;
    node->desc.path = keep(&node->memory, desc.path);
    node->desc.prim = keep(&node->memory, desc.prim);
    node->desc.schemas = schemas;
    node->report = (diagnostics){.log = desc.log, .user = desc.user};
    TRY(lone_build(node, false));
    node->desc.device = keep(&node->memory, device_describe(node->runtime->device)->label);
    return lone_read_shader(node);
}

static heddle_status create_guarded(const heddle_node_desc *desc, heddle_node **node) {
    RETURN_GUARDED(NULL, create(desc, node));
}

heddle_status heddle_node_create(const heddle_node_desc *desc, heddle_node **node) {
    TRY(check_pointer(node, "node"));
    *node = NULL;
    heddle_status status = create_guarded(desc, node);
    if (status != HEDDLE_OK) {
        heddle_node_destroy(*node);
        *node = NULL;
    }
    return status;
}

void heddle_node_destroy(heddle_node *node) {
    if (node) {
        heddle_runtime_destroy(node->runtime);
        heddle_stage_close(node->stage);
        diagnostics_free(&node->report);
        arena_free(&node->run_memory);
        arena_free(&node->memory);
        free(node);
    }
}

heddle_status heddle_node_describe(heddle_node *node, heddle_node_info *info) {
    TRY(check_pointer(node, "node"));
    heddle_node_info known = {.device = node->desc.device,
                              .inputs = node->port_names.items,
                              .input_count = node->port_names.count,
                              .values = node->value_names.items,
                              .value_types = node->value_types.items,
                              .value_count = node->value_names.count,
                              .outputs = node->outputs.items,
                              .output_count = node->outputs.count};
    return write_descriptor(info, &known, sizeof known, "heddle_node_info");
}

/* Whether the scene has to say more of it than the Shader does, in a way that heddle_set can
 * neither add nor take back. */
static bool needs_supplying(const lone_input *input) {
    bool is_given =
        input->now.data || input->now.composite || input->now.value.scalar != HEDDLE_SCALAR_NONE;
    return is_given && (input->authored.scalar == HEDDLE_SCALAR_NONE || input->is_animated);
}

static bool are_supplied(const lone_input_list *inputs) {
    for (size_t index = 0; index < inputs->count; index++) {
        const lone_input *input = &inputs->items[index];
        if (input->is_supplied != needs_supplying(input) ||
            input->digest != lone_digest_composite(input->now.composite)) {
            return false;
        }
    }
    return true;
}

static void note_supplied(lone_input_list *inputs) {
    for (lone_input *input = inputs->items; input < inputs->items + inputs->count; input++) {
        input->is_supplied = needs_supplying(input);
        input->digest = lone_digest_composite(input->now.composite);
        input->is_overridden = input->now.is_in_scene =
            input->now.value.scalar != HEDDLE_SCALAR_NONE;
    }
}

static heddle_status prepare_runtime(heddle_node *node) {
    if (node->has_node && node->runtime->fatal_status == HEDDLE_OK && are_supplied(&node->ports) &&
        are_supplied(&node->values)) {
        return HEDDLE_OK;
    }
    TRY(lone_build(node, true));
    note_supplied(&node->ports);
    note_supplied(&node->values);
    return HEDDLE_OK;
}

static heddle_status copy_output(heddle_node *node, size_t index, DLTensor *copy) {
    arena *memory = &node->run_memory;
    const char *name = lone_output_tensor(memory, index);
    heddle_tensor_info info = {.struct_size = sizeof info};
    TRY(heddle_tensor_describe(node->runtime, name, &info));
    int first = node->desc.envs ? 0 : 1;
    size_t shape_bytes = (size_t)(info.view.ndim - first) * sizeof(int64_t);
    *copy = (DLTensor){.data = arena_allocate(memory, info.bytes, 1),
                       .device = {kDLCPU, 0},
                       .ndim = info.view.ndim - first,
                       .dtype = info.view.dtype,
                       .shape = arena_copy(memory, info.view.shape + first, shape_bytes),
                       .strides = arena_copy(memory, info.view.strides + first, shape_bytes)};
    return heddle_tensor_read(node->runtime, name, copy->data, info.bytes, NULL);
}

static heddle_status run(heddle_node *node, const heddle_node_input *inputs, size_t count) {
    TRY(lone_read_inputs(node, inputs, count));
    TRY(prepare_runtime(node));
    heddle_status status = lone_supply_inputs(node);
    status = status == HEDDLE_OK ? heddle_step(node->runtime, NULL) : status;
    if (status != HEDDLE_OK) { /* the caller's arrays must still be free to go */
        TRY(device_wait(node->runtime->device, node->runtime->desc.stream));
        return status;
    }
    TRY(heddle_sync(node->runtime));
    DLTensor *results = ARENA_NEW(&node->run_memory, DLTensor, node->outputs.count);
    for (size_t index = 0; index < node->outputs.count; index++) {
        TRY(copy_output(node, index, &results[index]));
    }
    node->results = results;
    return HEDDLE_OK;
}

static heddle_status run_guarded(heddle_node *node, const heddle_node_input *inputs, size_t count) {
    RETURN_GUARDED(NULL, run(node, inputs, count));
}

heddle_status heddle_node_run(heddle_node *node, const heddle_node_input *inputs, size_t count) {
    TRY(check_pointer(node, "node"));
    arena previous = node->run_memory; /* the inputs may be its outputs */
    node->run_memory = (arena){0};
    node->results = NULL;
    heddle_status status = run_guarded(node, inputs, count);
    arena_free(&previous);
    return status;
}

static heddle_status find_output(heddle_node *node, const char *name, DLTensor *output) {
    TRY(check_pointer(node, "node"));
    TRY(check_pointer(name, "name"));
    TRY(check_pointer(output, "output"));
    if (!node->results) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s has no results; run it first", node->shader);
    }
    for (size_t index = 0; index < node->outputs.count; index++) {
        if (string_equal(node->outputs.items[index], name)) {
            *output = node->results[index];
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s has no output '%s'; use one of: %s", node->shader, name,
                string_join(&node->run_memory, node->outputs.items, node->outputs.count));
}

heddle_status heddle_node_output(heddle_node *node, const char *name, DLTensor *output) {
    RETURN_GUARDED(NULL, find_output(node, name, output));
}

heddle_status heddle_node_reset(heddle_node *node) {
    TRY(check_pointer(node, "node"));
    /* The next run replaces a runtime that has failed. */
    return node->runtime->fatal_status == HEDDLE_OK ? heddle_reset(node->runtime, NULL) : HEDDLE_OK;
}

const char *heddle_node_diagnostic(heddle_node *node, size_t index) {
    return node && index < node->report.warnings.count ? node->report.warnings.items[index] : NULL;
}
