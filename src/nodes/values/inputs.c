/* Keeping a node's value-inputs equal to their sources. */
#include <stdlib.h>
#include <string.h>

#include "nodes/values/internal.h"

heddle_status value_as_type(const usd_prim *prim, arena *memory, const char *type,
                            const usd_value **value) {
    static const heddle_scalar scalars[] = {
        [USD_SCALAR_BOOL] = HEDDLE_SCALAR_BOOL,   [USD_SCALAR_INT] = HEDDLE_SCALAR_INT32,
        [USD_SCALAR_INT64] = HEDDLE_SCALAR_INT64, [USD_SCALAR_UINT64] = HEDDLE_SCALAR_UINT64,
        [USD_SCALAR_FLOAT] = HEDDLE_SCALAR_FLOAT, [USD_SCALAR_DOUBLE] = HEDDLE_SCALAR_DOUBLE,
        [USD_SCALAR_TEXT] = HEDDLE_SCALAR_TEXT,   [USD_SCALAR_ASSET] = HEDDLE_SCALAR_TEXT};
    const usd_value *given = *value;
    heddle_value plain = {.scalar = scalars[given->scalar],
                          .data = given->data,
                          .components = (size_t)given->components,
                          .is_array = given->is_array,
                          .count = given->count};
    return usd_value_from_host(prim ? usd_stage_document(usd_prim_stage(prim)) : NULL, memory, type,
                               &plain, value);
}

/* A new node reads the file again, as it may have been made to take up a change of it. */
static heddle_status load_asset(const attribute *source, bool is_new, arena *memory,
                                script_value_input *input) {
    input->contents = (blob){0};
    if (input->value->scalar != USD_SCALAR_ASSET || input->value->is_array) {
        return HEDDLE_OK;
    }
    const char *path = *(const char *const *)input->value->data;
    if ((input->value == source->set->held.value && !is_new) || !path[0]) {
        input->contents = source->set->held.contents;
        return HEDDLE_OK;
    }
    heddle_status status = usd_asset_read(usd_stage_document(usd_prim_stage(source->prim)), memory,
                                          path, &input->contents);
    if (status != HEDDLE_OK) {
        usd_error_set(source->prim, source->name, "cannot load the asset of %s: %s", source->name,
                      error_message());
    }
    return status;
}

static heddle_status fit(const input_link *link, const attribute *source, arena *memory,
                         script_value_input *input) {
    const attribute *own = link->chain.items;
    if (!string_equal(source->type, input->type) &&
        value_as_type(own->prim, memory, input->type, &input->value) != HEDDLE_OK) {
        return USD_FAIL(own->prim, own->name, "%s cannot take the %s of <%s>: %s", own->name,
                        source->type, source->set->path, error_message());
    }
    return load_asset(source, !link->source, memory, input);
}

/* Makes `value`, which may lie in `memory`, the input's. A failure leaves the input as it was. */
static heddle_status adopt(node_values *self, size_t index, const attribute *source,
                           const usd_value *value, arena *memory) {
    input_link *link = &self->links[index];
    script_value_input next = self->inputs[index];
    next.value = value;
    next.version = ++self->live->versions;
    next.is_per_env = setting_is_per_env(source->set);
    next.per_env_form = next.is_per_env ? per_env_form(source->set) : (layout){0};
    TRY(fit(link, source, memory, &next));
    arena older = link->memory;
    link->memory = *memory;
    *memory = older;
    link->source = source;
    self->inputs[index] = next;
    return HEDDLE_OK;
}

/* Until a call needs them, the time and the environment are left out. */
static heddle_status take_source(node_values *self, size_t index) {
    const attribute *source = chain_source(&self->links[index].chain);
    const usd_value *value = attribute_value(source);
    arena memory = {0};
    if (setting_is_per_env(source->set)) {
        TRY_AT(source->set->path, check_follower(source->set, &self->inputs[index]));
        layout form = per_env_form(source->set);
        value = value_from_row(&memory, source->type, &form, NULL);
    }
    heddle_status status = adopt(self, index, source, value, &memory);
    arena_free(&memory);
    return status;
}

static bool are_equal(const usd_value *left, const usd_value *right) {
    if (left->scalar != right->scalar || left->count != right->count ||
        left->components != right->components) {
        return false;
    }
    if (!usd_value_is_numeric(left)) {
        return !left->is_array &&
               string_equal(*(const char *const *)left->data, *(const char *const *)right->data);
    }
    return !left->count || memcmp(left->data, right->data, usd_value_bytes(left)) == 0;
}

static heddle_status take_present(node_values *self, size_t index) {
    const attribute *source = self->links[index].source;
    const usd_value *value = NULL;
    arena memory = {0};
    heddle_status status = read_attribute_now(self, source, &memory, &value);
    if (status == HEDDLE_OK && !value) {
        status = USD_FAIL(source->prim, source->name,
                          "a sample blocks %s at this time; give it a value there", source->name);
    }
    if (status == HEDDLE_OK && !are_equal(value, self->inputs[index].value)) {
        status = adopt(self, index, source, value, &memory);
    }
    arena_free(&memory);
    return status;
}

heddle_status inputs_follow_time(node_values *self) {
    for (size_t index = 0; self->live->clock && index < self->count; index++) {
        TRY(attribute_is_animated(self->links[index].source) ? take_present(self, index)
                                                             : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

static heddle_status read_value(void *context, size_t index) {
    node_values *self = context;
    if (index >= self->count) {
        return field_read(self, index);
    }
    if (self->links[index].read_in != self->calls) {
        TRY(take_present(self, index));
        self->links[index].read_in = self->calls;
    }
    return HEDDLE_OK;
}

script_host inputs_host(node_values *self) {
    return (script_host){.context = self,
                         .read_value = read_value,
                         .read_status = composite_read_status,
                         .scene = self};
}

const node_values *inputs_find_node(const live_scene *live, const usd_prim *prim) {
    for (size_t remaining = live->nodes.count; remaining > 0; remaining--) {
        const node_values *next = live->nodes.items[remaining - 1];
        if (string_equal(usd_prim_path(next->prim), usd_prim_path(prim))) {
            return next;
        }
    }
    return NULL;
}

heddle_status inputs_follow(live_scene *live, const setting *changed) {
    for (size_t number = 0; number < live->nodes.count; number++) {
        node_values *next = live->nodes.items[number];
        for (size_t index = 0; index < next->count; index++) {
            const input_link *link = &next->links[index];
            const attribute *source = chain_source(&link->chain);
            if (source != link->source || source->set == changed) {
                TRY(take_source(next, index));
            }
        }
    }
    return HEDDLE_OK;
}

static heddle_status link_input(node_values *self, size_t index) {
    script_value_input *input = &self->inputs[index];
    input->type = input->property ? usd_property_type(input->property) : input->type;
    attribute own = {.prim = self->prim,
                     .name = input->property
                                 ? usd_property_name(input->property)
                                 : string_format(&self->memory, "inputs:%s", input->name),
                     .type = input->type,
                     .property = input->property,
                     .authored = usd_property_value(input->property),
                     .fallback = input->value};
    own.set = setting_of(self->live, self->prim, own.name);
    attribute_chain *chain = &self->links[index].chain;
    ARRAY_PUSH(&self->memory, chain, own);
    const char *dangling;
    TRY(chain_follow(self->live, &self->memory, chain, &dangling));
    const attribute *last = &chain->items[chain->count - 1];
    if (dangling) {
        usd_place place = usd_property_place(last->property);
        TRY(diagnostics_warn(frame_describe(self->live->owner)->report,
                             USD_PLACE_FORMAT ": %s: %s is a value, and <%s> is none, so its "
                                              "connection is ignored; correct the path, or declare "
                                              "it opaque",
                             USD_PLACE_ARGUMENTS(place), usd_prim_path(last->prim), last->name,
                             dangling));
    }
    return take_source(self, index);
}

heddle_status node_values_open(live_scene *live, const usd_prim *prim, script_desc *desc,
                               node_values **opened) {
    node_values *self = *opened = heap_allocate(sizeof *self);
    *self = (node_values){.live = live, .prim = prim, .calls = 1};
    self->inputs =
        arena_copy(&self->memory, desc->values, desc->value_count * sizeof *desc->values);
    self->links = ARENA_NEW(&self->memory, input_link, desc->value_count);
    self->count = desc->value_count;
    self->input_count = desc->input_count;
    self->output_count = desc->output_count;
    for (size_t index = 0; index < self->count; index++) {
        TRY(link_input(self, index));
    }
    ARRAY_PUSH(&live->memory, &live->nodes, self);
    desc->values = self->inputs;
    desc->host = inputs_host(self);
    return HEDDLE_OK;
}

const script_value_input *node_values_inputs(const node_values *self) {
    return self->inputs;
}

void node_values_close(node_values *self) {
    if (!self) {
        return;
    }
    size_t kept = 0;
    for (size_t index = 0; index < self->live->nodes.count; index++) {
        if (self->live->nodes.items[index] != self) {
            self->live->nodes.items[kept++] = self->live->nodes.items[index];
        }
    }
    self->live->nodes.count = kept;
    for (size_t index = 0; index < self->count; index++) {
        arena_free(&self->links[index].memory);
    }
    for (size_t index = 0; index < self->field_count; index++) {
        arena_free(&self->fields[index].memory);
        free(self->fields[index].copy.bytes);
    }
    arena_free(&self->reading);
    arena_free(&self->merging);
    arena_free(&self->memory);
    free(self);
}
