/* Following a product's connections, from its RenderVars back to the renderer. */
#include "nodes/node.h"

#include <string.h>

enum { MAX_CHAIN_LENGTH = 256 };

static const char image_attribute[] = "omni:rtx:aov";

typedef struct wiring {
    const node_set_desc *desc;
    node_set *set;
    const scene_product *product;
    wired_product *graph;
    arena *memory;
    string_map nodes;      /* by prim path */
    string_map rendered;   /* tensors, by RenderVar path */
    string_map publishers; /* the listed RenderVar, by the path of the output that it shows */
    int depth;
} wiring;

static heddle_status follow(wiring *state, const usd_prim *prim, const char *attribute,
                            tensor **source);

static bool lists(const scene_product *product, const usd_prim *variable) {
    for (size_t index = 0; index < product->variables.count; index++) {
        if (product->variables.items[index] == variable) {
            return true;
        }
    }
    return false;
}

static bool is_taken(const frame *owner, const char *name) {
    tensor *found;
    return frame_find_tensor(owner, name, &found) == HEDDLE_OK;
}

/* Another product that lists the RenderVar, or NULL. */
static const scene_product *other_lister(const wiring *state, const usd_prim *variable) {
    const scene *model = state->desc->model;
    for (size_t index = 0; index < model->products.count; index++) {
        const scene_product *other = &model->products.items[index];
        if (other != state->product && lists(other, variable)) {
            return other;
        }
    }
    return NULL;
}

/* A RenderVar's path; but each product that shares one gets its own, named under the product. */
static const char *name_for(const wiring *state, const usd_prim *variable) {
    const node_set_desc *desc = state->desc;
    const char *path = usd_prim_path(variable);
    if (!is_taken(desc->owner, path) && !other_lister(state, variable)) {
        return path;
    }
    const char *product = usd_prim_path(state->product->prim);
    const char *name = string_format(state->memory, "%s/%s", product, usd_prim_name(variable));
    const usd_prim *namesake = usd_stage_prim(desc->stage, name);
    bool clashes = is_taken(desc->owner, name) || (namesake && namesake != variable);
    return clashes ? string_format(state->memory, "%s%s", product, path) : name;
}

static tensor_desc describe_variable(const wiring *state, const usd_prim *variable) {
    const scene_product *product = state->product;
    return (tensor_desc){.name = name_for(state, variable),
                         .published = true,
                         .product = lists(product, variable) ? usd_prim_path(product->prim) : NULL};
}

static heddle_status read_source_name(const usd_prim *variable, const char **source_name) {
    *source_name = "";
    TRY(usd_read_text(variable, "sourceName", source_name));
    if (!(*source_name)[0]) {
        return USD_FAIL(variable, "sourceName",
                        "a RenderVar needs a name; add uniform string sourceName = \"%s\"",
                        usd_prim_name(variable));
    }
    return HEDDLE_OK;
}

static heddle_status add_rendered(wiring *state, const usd_prim *variable, const char *source_name,
                                  tensor **source) {
    if (strstr(source_name, ":-")) {
        usd_error_set(variable, "sourceName",
                      "\"%s\" names an earlier frame, and those are not kept; remove the suffix",
                      source_name);
        return HEDDLE_ERROR_UNSUPPORTED;
    }
    tensor_desc desc = describe_variable(state, variable);
    desc.feedable = true;
    heddle_status status = state->desc->rendered_layout(state->product, source_name, &desc.form);
    if (status != HEDDLE_OK) {
        usd_error_set(variable, "sourceName", "%s; or connect its %s to a node's output",
                      string_copy(state->memory, error_message()), image_attribute);
        return status;
    }
    *source = frame_add_tensor(state->desc->owner, &desc);
    string_map_put(state->memory, &state->rendered, usd_prim_path(variable), *source);
    ARRAY_PUSH(state->memory, &state->graph->rendered, (rendered_image){source_name, *source});
    return HEDDLE_OK;
}

static const string_list *connections_of(const usd_prim *prim, const char *attribute) {
    return usd_property_targets(usd_prim_property(prim, attribute));
}

static heddle_status resolve_variable(wiring *state, const usd_prim *variable, tensor **source) {
    const char *source_name;
    TRY(read_source_name(variable, &source_name));
    if (connections_of(variable, image_attribute)->count) {
        return follow(state, variable, image_attribute, source);
    }
    *source = string_map_get(&state->rendered, usd_prim_path(variable));
    return *source ? HEDDLE_OK : add_rendered(state, variable, source_name, source);
}

static tensor *add_output(wiring *state, const usd_prim *prim, const char *port) {
    const char *path =
        string_format(state->memory, "%s." OUTPUT_PREFIX "%s", usd_prim_path(prim), port);
    const usd_prim *publisher = string_map_get(&state->publishers, path);
    tensor_desc desc =
        publisher ? describe_variable(state, publisher) : (tensor_desc){.name = path};
    return frame_add_tensor(state->desc->owner, &desc);
}

static heddle_status add_node(wiring *state, const usd_prim *prim, node **added) {
    node *self = *added = ARENA_NEW(state->memory, node, 1);
    self->owner = state->desc->owner;
    self->shared = &state->set->shared;
    self->product = state->product;
    string_map_put(state->memory, &state->nodes, usd_prim_path(prim), self);
    const node_definition *definition = &self->definition;
    TRY(node_definition_read(state->memory, state->desc->stage, prim,
                             frame_describe(self->owner)->report, &self->definition));
    size_t inputs = definition->inputs.count;
    tensor **ports = ARENA_NEW(state->memory, tensor *, inputs + definition->outputs.count);
    for (size_t index = 0; index < inputs; index++) {
        const char *attribute =
            string_format(state->memory, INPUT_PREFIX "%s", definition->inputs.items[index]);
        TRY(follow(state, prim, attribute, &ports[index]));
    }
    for (size_t index = 0; index < definition->outputs.count; index++) {
        ports[inputs + index] = add_output(state, prim, definition->outputs.items[index]);
    }
    self->ports = ports;
    ARRAY_PUSH(state->memory, &state->set->nodes, self);
    return node_start(self);
}

/* `reader` and its `attribute` are connected to `port` of `prim`. */
static heddle_status resolve_output(wiring *state, const usd_prim *reader, const char *attribute,
                                    const usd_prim *prim, const char *port, tensor **source) {
    node *writer = string_map_get(&state->nodes, usd_prim_path(prim));
    if (!writer) {
        TRY(add_node(state, prim, &writer));
    } else if (!writer->ports) {
        return USD_FAIL(reader, attribute,
                        "%s closes a loop through %s; a node cannot read what it helps to compute",
                        attribute, usd_prim_path(prim));
    }
    const string_list *outputs = &writer->definition.outputs;
    for (size_t index = 0; index < outputs->count; index++) {
        if (string_equal(outputs->items[index], port)) {
            *source = writer->ports[writer->definition.inputs.count + index];
            return HEDDLE_OK;
        }
    }
    return USD_FAIL(reader, attribute, "%s has no output '%s'; connect %s to one of: %s",
                    usd_prim_path(prim), port, attribute,
                    string_join(state->memory, outputs->items, outputs->count));
}

static heddle_status resolve_input_variable(wiring *state, const usd_prim *reader,
                                            const char *attribute, const usd_prim *variable,
                                            tensor **source) {
    const scene_product *product = state->product;
    const scene_product *other = other_lister(state, variable);
    if (other && !lists(product, variable)) {
        usd_error_set(reader, attribute,
                      "%s reads %s of the product %s, and nodes cannot read across products; to "
                      "render it through this one's camera, add it to the orderedVars of %s",
                      attribute, usd_prim_path(variable), usd_prim_path(other->prim),
                      usd_prim_path(product->prim));
        return HEDDLE_ERROR_UNSUPPORTED;
    }
    return resolve_variable(state, variable, source);
}

static heddle_status resolve_target(wiring *state, const usd_prim *reader, const char *attribute,
                                    const char *target, tensor **source) {
    const char *property;
    const usd_prim *prim = usd_stage_target(state->desc->stage, target, &property);
    if (!prim) {
        return USD_FAIL(reader, attribute,
                        "%s is connected to <%s>, which is not on the stage; correct the path",
                        attribute, target);
    }
    if (string_equal(usd_prim_type(prim), "Shader") &&
        string_starts_with(property, OUTPUT_PREFIX)) {
        return resolve_output(state, reader, attribute, prim, property + strlen(OUTPUT_PREFIX),
                              source);
    }
    bool from_node = string_equal(usd_prim_type(reader), "Shader");
    if (from_node && string_equal(usd_prim_type(prim), "RenderVar") &&
        string_equal(property, image_attribute)) {
        return resolve_input_variable(state, reader, attribute, prim, source);
    }
    return USD_FAIL(reader, attribute, "%s is connected to <%s>; connect it to a Shader's output%s",
                    attribute, target, from_node ? " or a RenderVar's omni:rtx:aov" : "");
}

/* Finds the tensor behind a connected attribute, adding whatever computes it. */
static heddle_status follow(wiring *state, const usd_prim *prim, const char *attribute,
                            tensor **source) {
    const string_list *targets = connections_of(prim, attribute);
    if (targets->count != 1) {
        return USD_FAIL(prim, attribute, "%s has %zu connections; give it one", attribute,
                        targets->count);
    }
    if (state->depth == MAX_CHAIN_LENGTH) {
        return USD_FAIL(prim, attribute,
                        "a chain may have %d connections at most; merge some nodes",
                        MAX_CHAIN_LENGTH);
    }
    state->depth++;
    heddle_status status = resolve_target(state, prim, attribute, targets->items[0], source);
    state->depth--;
    return status;
}

static heddle_status find_publishers(wiring *state) {
    const scene_product *product = state->product;
    for (size_t index = 0; index < product->variables.count; index++) {
        const usd_prim *variable = product->variables.items[index];
        const string_list *targets = connections_of(variable, image_attribute);
        if (targets->count == 0) {
            continue;
        }
        const usd_prim *earlier = string_map_get(&state->publishers, targets->items[0]);
        if (earlier) {
            return USD_FAIL(variable, image_attribute,
                            "<%s> already feeds %s; an output feeds one RenderVar, so remove one",
                            targets->items[0], usd_prim_path(earlier));
        }
        string_map_put(state->memory, &state->publishers, targets->items[0], (void *)variable);
    }
    return HEDDLE_OK;
}

/* Every RenderVar shows what it is connected to, which a scene that reuses a name may not expect.
 */
static heddle_status warn_of_reused_names(const wiring *state) {
    const scene_product *product = state->product;
    const wired_product *graph = state->graph;
    for (size_t index = 0; index < product->variables.count; index++) {
        const usd_prim *variable = product->variables.items[index];
        const char *name;
        TRY(read_source_name(variable, &name));
        bool is_published = connections_of(variable, image_attribute)->count > 0;
        for (size_t other = 0; is_published && other < graph->rendered.count; other++) {
            if (string_equal(graph->rendered.items[other].source_name, name)) {
                TRY(diagnostics_warn(frame_describe(state->desc->owner)->report,
                                     "%s publishes a node's output as %s, but %s still shows the "
                                     "renderer's image; give one of them another sourceName",
                                     usd_prim_path(variable), name,
                                     graph->rendered.items[other].image->desc.name));
            }
        }
    }
    return HEDDLE_OK;
}

/* Not a warning, since leaving a RenderVar out is also how an output is switched off. */
static void tell_of_unlisted_outputs(const wiring *state) {
    const scene_product *product = state->product;
    for (size_t index = 0; index < usd_prim_child_count(product->prim); index++) {
        const usd_prim *child = usd_prim_child(product->prim, index);
        if (connections_of(child, image_attribute)->count && !lists(product, child) &&
            !other_lister(state, child)) {
            diagnostics_log(frame_describe(state->desc->owner)->report, HEDDLE_LOG_INFO,
                            "%s is not published; to get it, add it to the orderedVars of %s",
                            usd_prim_path(child), usd_prim_path(product->prim));
        }
    }
}

static heddle_status wire_product(wiring *state) {
    TRY(find_publishers(state));
    for (size_t index = 0; index < state->product->variables.count; index++) {
        tensor *listed;
        TRY(resolve_variable(state, state->product->variables.items[index], &listed));
        ARRAY_PUSH(state->memory, &state->graph->wanted, listed);
    }
    tell_of_unlisted_outputs(state);
    return warn_of_reused_names(state);
}

heddle_status node_set_build(const node_set_desc *desc, node_set *set) {
    arena *memory = frame_memory(desc->owner);
    set->shared.owner = desc->owner;
    set->shared.model = desc->model;
    set->products = ARENA_NEW(memory, wired_product, desc->model->products.count);
    for (size_t index = 0; index < desc->model->products.count; index++) {
        TRY(wire_product(&(wiring){.desc = desc,
                                   .set = set,
                                   .product = &desc->model->products.items[index],
                                   .graph = &set->products[index],
                                   .memory = memory}));
    }
    return HEDDLE_OK;
}
