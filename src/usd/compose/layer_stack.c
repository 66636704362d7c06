#include "usd/compose/layer_stack.h"

#include "usd/layer_file.h"

enum { SUBLAYER_DEPTH_LIMIT = 64, STACK_LAYER_LIMIT = 10000 };

/* A layer and those through which it was reached. */
typedef struct lineage {
    const layer *source;
    const struct lineage *parent;
    int depth;
} lineage;

static heddle_status open_sublayer(composer *state, const layer_stack *stack, const lineage *parent,
                                   const list_item *item, const layer **sublayer) {
    if (!item->asset) {
        return FAIL(HEDDLE_ERROR_SCENE, "its path is empty; name a file, or remove it");
    }
    if (parent->depth >= SUBLAYER_DEPTH_LIMIT || stack->layers.count >= STACK_LAYER_LIMIT) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "sublayers exceed the limit of %d levels or %d layers; " FLATTEN_CURE,
                    SUBLAYER_DEPTH_LIMIT, STACK_LAYER_LIMIT);
    }
    TRY(layer_open(state->document, item->asset, false, sublayer));
    for (; parent; parent = parent->parent) {
        if (parent->source == *sublayer) {
            return FAIL(HEDDLE_ERROR_SCENE,
                        "%s includes this layer, which makes a cycle; remove it from subLayers",
                        item->asset);
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_layer(composer *state, layer_stack *stack, const lineage *added) {
    const spec *root = added->source->root;
    ARRAY_PUSH(state->memory, &stack->layers, (stacked_layer){added->source, TIME_UNCHANGED});
    const field *relocates = spec_field(root, "relocates");
    if (relocates && relocates->entries.count) {
        TRY(composer_warn(state, relocates->place, "/",
                          "relocates are ignored; to apply them, " FLATTEN_CURE));
    }
    const list_edit *sublayers = spec_list(root, "subLayers");
    for (size_t index = 0; sublayers && index < sublayers->items[LIST_EXPLICIT].count; index++) {
        const list_item *item = sublayers->items[LIST_EXPLICIT].items[index];
        lineage next = {.parent = added, .depth = added->depth + 1};
        heddle_status status = open_sublayer(state, stack, added, item, &next.source);
        if (status != HEDDLE_OK) {
            return FAIL_AT(status, item->place, "cannot use a sublayer: %s", error_message());
        }
        TRY(add_layer(state, stack, &next));
    }
    return HEDDLE_OK;
}

heddle_status layer_stack_of_stage(composer *state, const layer_stack **result) {
    layer_stack *stack = ARENA_NEW(state->memory, layer_stack, 1);
    stack->root = state->document->top;
    *result = stack;
    return add_layer(state, stack, &(lineage){.source = stack->root});
}

heddle_status layer_stack_open(composer *state, const char *file, bool needs_default_prim,
                               const layer_stack **result) {
    layer_stack *stack = string_map_get(&state->stacks, file);
    if (!stack) {
        stack = ARENA_NEW(state->memory, layer_stack, 1);
        TRY(layer_open(state->document, file, needs_default_prim, &stack->root));
        TRY(add_layer(state, stack, &(lineage){.source = stack->root}));
        string_map_put(state->memory, &state->stacks, stack->root->file, stack);
    }
    *result = stack;
    return HEDDLE_OK;
}
