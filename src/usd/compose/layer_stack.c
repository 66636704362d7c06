#include "usd/compose/layer_stack.h"

#include "usd/compose/index.h"
#include "usd/expression.h"
#include "usd/layer_file.h"
#include "usd/time/asset_values.h"
#include "usd/value_type.h"

enum { SUBLAYER_DEPTH_LIMIT = 64, STACK_LAYER_LIMIT = 10000 };

/* A layer and those through which it was reached. */
typedef struct lineage {
    stacked_layer stacked;
    const struct lineage *parent;
    int depth;
} lineage;

double layer_time_codes_per_second(const layer *source) {
    const usd_value *rate = spec_value(source->root, "timeCodesPerSecond");
    rate = rate ? rate : spec_value(source->root, "framesPerSecond");
    return rate && usd_value_is_numeric(rate) ? usd_value_number(rate, 0) : 24;
}

heddle_status layer_time_mapping(const layer *owner, const list_item *item, const layer *target,
                                 time_mapping *time) {
    double outer_rate = layer_time_codes_per_second(owner);
    double inner_rate = layer_time_codes_per_second(target);
    *time = (time_mapping){item->time_offset, item->time_scale};
    if (outer_rate != inner_rate) {
        time->scale = time->scale * outer_rate / inner_rate;
    }
    if (!isfinite(time->offset) || !isfinite(time->scale) || time->scale <= 0) {
        return FAIL(HEDDLE_ERROR_SCENE, "its offset must be finite, and its scale and both layers' "
                                        "timeCodesPerSecond above 0; correct them");
    }
    return HEDDLE_OK;
}

heddle_status layer_stack_asset(composer *state, const layer_stack *stack, const layer *owner,
                                const list_item *item, const char **asset) {
    *asset = item->asset;
    if (*asset && expression_is(*asset)) {
        TRY(expression_evaluate(state->working, item->asset, &stack->variables, asset));
        *asset =
            *asset && **asset ? asset_named_by(state, state->working, owner->file, *asset) : NULL;
    }
    return HEDDLE_OK;
}

/* Leaves the source NULL if there is no layer to open. */
static heddle_status open_sublayer(composer *state, const layer_stack *stack, const lineage *parent,
                                   const list_item *item, stacked_layer *sublayer) {
    if (!item->asset) {
        return FAIL(HEDDLE_ERROR_SCENE, "its path is empty; name a file, or remove it");
    }
    if (parent->depth >= SUBLAYER_DEPTH_LIMIT || stack->layers.count >= STACK_LAYER_LIMIT) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "sublayers exceed the limit of %d levels or %d layers; " FLATTEN_CURE,
                    SUBLAYER_DEPTH_LIMIT, STACK_LAYER_LIMIT);
    }
    const char *asset;
    TRY(layer_stack_asset(state, stack, parent->stacked.source, item, &asset));
    if (!asset) {
        return HEDDLE_OK;
    }
    if (string_ends_with(asset, ".metricsAssembler")) {
        return composer_warn(state, item->place, "/",
                             "a metricsAssembler sublayer exists only inside Omniverse, and is "
                             "left out; check the sizes of assets that have other units");
    }
    TRY(layer_open(state->document, asset, false, &sublayer->source));
    TRY(layer_time_mapping(parent->stacked.source, item, sublayer->source, &sublayer->time));
    sublayer->time = time_mapping_chain(parent->stacked.time, sublayer->time);
    for (; parent; parent = parent->parent) {
        if (parent->stacked.source == sublayer->source) {
            return FAIL(HEDDLE_ERROR_SCENE,
                        "%s includes this layer, which makes a cycle; remove it from subLayers",
                        asset);
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_layer(composer *state, layer_stack *stack, const lineage *added) {
    ARRAY_PUSH(state->memory, &stack->layers, added->stacked);
    state->opinions++;
    TRY(relocations_add_layer(state, &stack->relocations, added->stacked.source));
    const list_edit *sublayers = spec_list(added->stacked.source->root, "subLayers");
    for (size_t index = 0; sublayers && index < sublayers->items[LIST_EXPLICIT].count; index++) {
        const list_item *item = sublayers->items[LIST_EXPLICIT].items[index];
        lineage next = {.parent = added, .depth = added->depth + 1};
        heddle_status status = open_sublayer(state, stack, added, item, &next.stacked);
        if (status != HEDDLE_OK) {
            return FAIL_AT(status, item->place, "cannot use a sublayer: %s", error_message());
        }
        TRY(next.stacked.source ? add_layer(state, stack, &next) : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

static void add_variables(arena *memory, layer_stack *stack, const name_table *variables) {
    for (size_t index = 0; index < variables->count; index++) {
        field *variable = variables->items[index];
        if (!name_table_find(&stack->variables, variable->name)) {
            name_table_add(memory, &stack->variables, variable);
        }
    }
}

static heddle_status warn_of_relocated_specs(composer *state, const layer_stack *stack) {
    for (size_t index = 0; index < stack->relocations.list.count; index++) {
        const relocation *moved = &stack->relocations.list.items[index];
        const site_spec *specs;
        if (find_specs(state, stack, moved->source, &specs)) {
            TRY(composer_warn(state, specs[0].source->place, moved->source,
                              "the prim is relocated, so what is written here is ignored; %s%s",
                              moved->target ? "write it at " : "remove it",
                              moved->target ? moved->target : ""));
        }
    }
    return HEDDLE_OK;
}

/* The variables of `outer`, which is NULL for the stage's own stack, outweigh the root's. */
static heddle_status create_stack(composer *state, const layer *root, const layer_stack *outer,
                                  const layer_stack **result) {
    layer_stack *stack = ARENA_NEW(state->memory, layer_stack, 1);
    *result = stack;
    stack->root = root;
    const field *own = spec_field(root->root, "expressionVariables");
    if (outer) {
        add_variables(state->memory, stack, &outer->variables);
    }
    if (own) {
        add_variables(state->memory, stack, &own->entries);
    }
    stack->variables_owner =
        outer && outer->variables.count == stack->variables.count ? outer : stack;
    TRY(add_layer(state, stack, &(lineage){.stacked = {root, TIME_UNCHANGED}}));
    TRY(relocations_finish(state, &stack->relocations));
    return warn_of_relocated_specs(state, stack);
}

heddle_status layer_stack_of_stage(composer *state, const layer_stack **result) {
    return create_stack(state, state->document->top, NULL, result);
}

heddle_status layer_stack_open(composer *state, const layer_stack *referrer, const char *file,
                               bool needs_default_prim, const layer_stack **result) {
    const layer *root;
    TRY(layer_open(state->document, file, needs_default_prim, &root));
    text key = {.memory = state->working};
    KEY_APPEND(&key, root);
    KEY_APPEND(&key, referrer->variables_owner);
    *result = string_map_get(&state->stacks, key.data);
    if (!*result) {
        TRY(create_stack(state, root, referrer->variables_owner, result));
        string_map_put(&state->shared, &state->stacks, string_copy(&state->shared, key.data),
                       (void *)*result);
    }
    return HEDDLE_OK;
}
