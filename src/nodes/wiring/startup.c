/* Giving a blueprint its tensors, and running the scripts that shape them. */
#include "nodes/wiring/blueprint.h"

static heddle_status provide(blueprint *plan, wire *self, const vertex *reader);

static void adopt(blueprint *plan, wire *self) {
    const wire *former =
        plan->former ? string_map_get(&plan->former->wires_by_key, self->key) : NULL;
    if (former) {
        self->data = former->data;
        self->former = former;
        self->former_desc = former->data->desc;
        self->was_lent = former->data->is_lent;
    }
}

static void adopt_or_add(blueprint *plan, wire *self) {
    if (!self->data) {
        adopt(plan, self);
    }
    if (!self->data) {
        self->data = frame_add_tensor(plan->set->desc.owner, &self->desc);
    }
}

/* A script has to be told the layout of an earlier frame before the node that computes it has run,
 * which may be that script's own. These are tried in turn, until the node's answer can be used. */
static layout guess_form(const blueprint *plan, const wire *live, const vertex *reader) {
    static const element_type pixels[] = {
        {kDLUInt, 8, 4}, {kDLFloat, 32, 4}, {kDLFloat, 16, 4}, {kDLFloat, 32, 1}};
    size_t remaining = plan->search_for_forms->guess;
    if (live->former && remaining-- == 0) {
        return live->former_desc.form;
    }
    for (size_t index = 0; reader && index < reader->input_count; index++) {
        const wire *source = reader->inputs[index].source;
        if (!source->live && !source->composite && remaining-- == 0) {
            return source->data->desc.form;
        }
    }
    plan->search_for_forms->has_more_guesses = remaining + 1 < COUNT_OF(pixels);
    const scene_product *product = live->product; /* only a camera's has a size */
    return (layout){
        .element = pixels[remaining % COUNT_OF(pixels)],
        .is_image = true,
        .rank = 2,
        .shape = {product->height ? product->height : 1, product->width ? product->width : 1}};
}

static heddle_status foresee_output(blueprint *plan, wire *live, const vertex *reader) {
    adopt_or_add(plan, live);
    const layout *known = string_map_get(&plan->search_for_forms->known, live->key);
    if (!vertex_is_fresh(live->writer) && !known) {
        live->form = live->data->desc.form;
    } else if (known) {
        live->form = *known;
    } else {
        live->form = guess_form(plan, live, reader);
        live->is_guessed = true;
        plan->search_for_forms->open_guesses++;
    }
    live->is_foreseen = true;
    return live->former ? HEDDLE_OK : frame_reshape(plan->set->desc.owner, live->data, &live->form);
}

static heddle_status provide_earlier(blueprint *plan, wire *self, const vertex *reader) {
    frame *owner = plan->set->desc.owner;
    wire *live = self->live;
    bool is_ahead = live->writer && !live->writer->is_started;
    if (!live->data) {
        TRY(is_ahead ? foresee_output(plan, live, reader) : provide(plan, live, reader));
    }
    adopt(plan, self);
    heddle_status status =
        self->data ? HEDDLE_OK
                   : history_open(owner, live->data, self->frames_ago, &self->desc, &self->data);
    if (status != HEDDLE_OK) {
        usd_error_set(self->variable, NAME_ATTRIBUTE, "%s",
                      string_copy(&plan->memory, error_message()));
        return status;
    }
    ARRAY_PUSH(&plan->memory, &plan->sequence, self->data);
    return frame_reshape(owner, self->data, is_ahead ? &live->form : &live->data->desc.form);
}

static heddle_status provide(blueprint *plan, wire *self, const vertex *reader) {
    const node_engine *engine = &plan->set->desc.engine;
    if (self->data) {
        return HEDDLE_OK;
    }
    switch (self->kind) {
    case WIRE_STATE:
        return engine->find_state(engine->context, self->source_name, &self->data);
    case WIRE_EARLIER:
        return provide_earlier(plan, self, reader);
    case WIRE_RENDERED:
        adopt_or_add(plan, self);
        return frame_reshape(plan->set->desc.owner, self->data, &self->form);
    default:
        adopt_or_add(plan, self);
        return HEDDLE_OK;
    }
}

static heddle_status check_foreseen(blueprint *plan, const vertex *writer) {
    form_search *search = plan->search_for_forms;
    heddle_status status = HEDDLE_OK;
    for (const wire *output = writer->outputs; output < writer->outputs + writer->output_count;
         output++) {
        search->open_guesses -= output->is_guessed;
        const layout *form = &output->data->desc.form;
        if (output->is_foreseen) {
            string_map_put(&search->memory, &search->known,
                           string_copy(&search->memory, output->key),
                           arena_copy(&search->memory, form, sizeof *form));
        }
        if (output->is_foreseen && !layout_equal(&output->form, form)) {
            search->has_learnt = true;
            status = USD_FAIL(writer->prim, NULL,
                              "the shape of %s keeps changing with that of its own earlier frame; "
                              "take it from another input, or from a value",
                              output->desc.name);
        }
    }
    return status;
}

static bool sees_new_forms(const vertex *kept) {
    for (size_t index = 0; index < kept->input_count; index++) {
        const wire *source = kept->inputs[index].source;
        if (source->former && !layout_equal(&source->former_desc.form, &source->data->desc.form)) {
            return true;
        }
    }
    return false;
}

static bool is_connected(const blueprint *plan, const wire *output) {
    bool found = false;
    for (size_t index = 0; index < plan->outlets.count; index++) {
        const wire *shown = plan->outlets.items[index]->shown;
        found = found || shown == output || (shown && shown->live == output);
    }
    for (size_t index = 0; index < plan->vertices.count; index++) {
        const vertex *reader = plan->vertices.items[index];
        for (size_t input = 0; input < reader->input_count; input++) {
            found = found || reader->inputs[input].source == output;
        }
    }
    return found;
}

static uint64_t find_unread_outputs(const blueprint *plan, const vertex *self) {
    uint64_t unread = 0;
    /* A node with one output runs only because that is read. */
    for (size_t index = 0; self->output_count > 1 && index < self->output_count; index++) {
        unread |= (uint64_t)!is_connected(plan, &self->outputs[index]) << index;
    }
    return unread;
}

static heddle_status provide_parts(blueprint *plan, wire *self, const vertex *reader) {
    for (size_t index = 0; index < wire_part_count(self); index++) {
        TRY(provide(plan, wire_part(self, index), reader));
    }
    return HEDDLE_OK;
}

static composite_input describe_input(blueprint *plan, wire *source) {
    tensor **fields = ARENA_NEW(&plan->memory, tensor *, wire_part_count(source));
    for (size_t index = 0; index < wire_part_count(source); index++) {
        fields[index] = wire_part(source, index)->data;
    }
    return (composite_input){source->composite, fields};
}

static heddle_status start_fresh(blueprint *plan, const vertex *self) {
    node *runner = self->runner;
    composite_input *inputs = ARENA_NEW(&plan->memory, composite_input, self->input_count);
    runner->ports = ARENA_NEW(&runner->memory, tensor *, node_port_count(runner));
    for (size_t index = 0; index < self->input_count; index++) {
        wire *source = self->inputs[index].source;
        inputs[index] = describe_input(plan, source);
        runner->ports[index] = inputs[index].fields[0];
        runner->waits_for_history =
            runner->waits_for_history || (source->composite && source->live);
    }
    for (size_t index = 0; index < self->output_count; index++) {
        runner->ports[self->input_count + index] = self->outputs[index].data;
    }
    return node_start(runner, inputs);
}

static heddle_status start_vertex(blueprint *plan, vertex *self) {
    for (int is_earlier = 0; is_earlier <= 1; is_earlier++) { /* guesses need the others */
        for (size_t index = 0; index < self->input_count; index++) {
            wire *source = self->inputs[index].source;
            TRY((source->live != NULL) == is_earlier ? provide_parts(plan, source, self)
                                                     : HEDDLE_OK);
        }
    }
    for (size_t index = 0; index < self->output_count; index++) {
        TRY(provide(plan, &self->outputs[index], self));
    }
    ARRAY_PUSH(&plan->memory, &plan->sequence, self->outputs[0].data);
    node *runner = self->runner;
    runner->unread_outputs = find_unread_outputs(plan, self);
    if (vertex_is_fresh(self)) {
        TRY(start_fresh(plan, self));
    } else if (sees_new_forms(self)) {
        self->is_replanned = true;
        TRY(node_replan(runner));
    }
    self->is_started = true;
    return check_foreseen(plan, self);
}

heddle_status start_blueprint(blueprint *plan) {
    for (size_t index = 0; index < plan->wires.count; index++) {
        wire *next = plan->wires.items[index];
        TRY(next->writer || next->live ? HEDDLE_OK : provide(plan, next, NULL));
    }
    for (size_t index = 0; index < plan->vertices.count; index++) {
        suspect(plan, plan->vertices.items[index]->key);
        TRY(start_vertex(plan, plan->vertices.items[index]));
    }
    for (size_t index = 0; index < plan->wires.count; index++) {
        wire *next = plan->wires.items[index];
        if (next->live) { /* it may be only listed, and its source may have been lent since */
            suspect(plan, usd_prim_path(next->variable));
            TRY(provide(plan, next, NULL));
            tensor_stop_lending(next->live->data);
        }
    }
    return HEDDLE_OK;
}
