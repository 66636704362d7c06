/* Following connections, from the listed RenderVars back to the engine. */
#include "nodes/wiring/blueprint.h"

#include <string.h>

static heddle_status find_vertex(blueprint *plan, const scene_product *product,
                                 const usd_prim *prim, vertex **found) {
    const char *key = product_key(plan, product, usd_prim_path(prim));
    *found = string_map_get(&plan->vertices_by_key, key);
    if (*found) {
        return HEDDLE_OK;
    }
    vertex *added = *found = ARENA_NEW(&plan->memory, vertex, 1);
    *added = (vertex){.prim = prim, .product = product, .key = key};
    string_map_put(&plan->memory, &plan->vertices_by_key, key, added);
    ARRAY_PUSH(&plan->memory, &plan->vertices, added);
    heddle_status status = choose_runner(plan, added);
    if (status != HEDDLE_OK) {
        return excuse_vertex(plan, added, status);
    }
    added->input_count = added->runner->definition.inputs.count;
    added->output_count = added->runner->definition.outputs.count;
    added->inputs = ARENA_NEW(&plan->memory, edge, added->input_count);
    added->outputs = ARENA_NEW(&plan->memory, wire, added->output_count);
    for (size_t index = 0; index < added->output_count; index++) {
        added->outputs[index] = (wire){.kind = WIRE_OUTPUT, .product = product, .writer = added};
        ARRAY_PUSH(&plan->memory, &plan->wires, &added->outputs[index]);
    }
    return HEDDLE_OK;
}

static heddle_status find_output(blueprint *plan, const usd_prim *reader, const vertex *writer,
                                 const char *port, edge *found) {
    const string_list *outputs = &writer->runner->definition.outputs;
    for (size_t index = 0; index < outputs->count; index++) {
        if (string_equal(outputs->items[index], port)) {
            found->source = &writer->outputs[index];
            return HEDDLE_OK;
        }
    }
    return USD_FAIL(reader, found->attribute, "%s has no output '%s'; connect %s to one of: %s",
                    usd_prim_path(writer->prim), port, found->attribute,
                    string_join(&plan->memory, outputs->items, outputs->count));
}

heddle_status follow(blueprint *plan, const scene_product *product, const usd_prim *reader,
                     const char *attribute, edge *found) {
    *found = (edge){.attribute = attribute};
    const string_list *targets = connections_of(reader, attribute);
    if (targets->count != 1) {
        return USD_FAIL(reader, attribute, "%s has %zu connections; give it one", attribute,
                        targets->count);
    }
    const char *property;
    const usd_prim *prim = usd_stage_target(plan->stage, targets->items[0], &property);
    if (!prim) {
        return USD_FAIL(reader, attribute,
                        "%s is connected to <%s>, which is not on the stage; correct the path",
                        attribute, targets->items[0]);
    }
    bool is_from_node = string_equal(usd_prim_type(reader), "Shader");
    bool is_to_node =
        string_equal(usd_prim_type(prim), "Shader") && string_starts_with(property, OUTPUT_PREFIX);
    bool is_to_variable =
        string_equal(usd_prim_type(prim), "RenderVar") && string_equal(property, IMAGE_ATTRIBUTE);
    if (!is_to_node && !(is_from_node && is_to_variable)) {
        return USD_FAIL(
            reader, attribute, "%s is connected to <%s>; connect it to a Shader's output%s",
            attribute, targets->items[0], is_from_node ? " or a RenderVar's " IMAGE_ATTRIBUTE : "");
    }
    TRY(choose_product(plan, reader, attribute, prim, &product));
    if (is_to_variable) {
        TRY(find_outlet(plan, product, prim, &found->through));
        /* Where a node replaces it, the order of the nodes decides which of the two this reads. */
        found->source = found->through->replacer ? NULL : found->through->shown;
        return HEDDLE_OK;
    }
    vertex *writer;
    TRY(find_vertex(plan, product, prim, &writer));
    return writer->is_broken
               ? HEDDLE_OK
               : find_output(plan, reader, writer, property + strlen(OUTPUT_PREFIX), found);
}

static heddle_status follow_inputs(blueprint *plan, vertex *reader) {
    for (size_t index = 0; index < reader->input_count; index++) {
        const char *attribute = string_format(&plan->memory, INPUT_PREFIX "%s",
                                              reader->runner->definition.inputs.items[index]);
        TRY(excuse_link(
            plan, follow(plan, reader->product, reader->prim, attribute, &reader->inputs[index])));
    }
    for (size_t index = 0; index < reader->loose_inputs.count; index++) {
        TRY(excuse_link(plan, follow(plan, reader->product, reader->prim,
                                     reader->loose_inputs.items[index], &(edge){0})));
    }
    return HEDDLE_OK;
}

static heddle_status follow_product(blueprint *plan, const scene_product *product) {
    string_map publishers = {0}; /* by the path of an output */
    for (size_t index = 0; index < product->variables.count; index++) {
        const usd_prim *variable =
            usd_stage_prim(plan->stage, usd_prim_path(product->variables.items[index]));
        const string_list *targets = connections_of(variable, IMAGE_ATTRIBUTE);
        const usd_prim *earlier =
            targets->count ? string_map_get(&publishers, targets->items[0]) : NULL;
        if (earlier) {
            TRY(diagnostics_excuse(
                blueprint_report(plan),
                USD_FAIL(variable, IMAGE_ATTRIBUTE,
                         "<%s> already feeds %s; an output feeds one RenderVar, so remove one",
                         targets->items[0], usd_prim_path(earlier))));
        }
        if (targets->count) {
            string_map_put(&plan->memory, &publishers, targets->items[0], (void *)variable);
        }
        outlet *listed;
        heddle_status status = find_outlet(plan, product, variable, &listed);
        TRY(targets->count ? excuse_link(plan, status)
                           : diagnostics_excuse(blueprint_report(plan), status));
    }
    return HEDDLE_OK;
}

heddle_status follow_connections(blueprint *plan) {
    const scene *model = plan->set->desc.model;
    for (size_t index = 0; index < model->products.count; index++) {
        TRY(follow_product(plan, &model->products.items[index]));
    }
    for (size_t index = 0; index < plan->vertices.count; index++) { /* which grows meanwhile */
        TRY(follow_inputs(plan, plan->vertices.items[index]));
    }
    return HEDDLE_OK;
}
