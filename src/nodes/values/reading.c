/* Attributes, as a script sees them in one environment of this frame. */
#include "nodes/values/internal.h"

const usd_prim *node_values_prim(const node_values *self) {
    return self->prim;
}

const scene *node_values_model(const node_values *self) {
    return self->live->model;
}

arena *start_reading(node_values *self, scene_reading *reading) {
    arena_free(&self->reading);
    self->has_read_scene = true;
    *reading = (scene_reading){0};
    return &self->reading;
}

heddle_status read_attribute_now(node_values *reader, const attribute *source, arena *memory,
                                 const usd_value **value) {
    *value = attribute_value(source);
    if (setting_is_per_env(source->set)) {
        const void *row;
        TRY(per_env_row(reader, source->set, &row));
        layout form = per_env_form(source->set);
        *value = value_from_row(memory, source->type, &form, row);
    } else if (source->set && source->set->drawn.rows) {
        TRY(read_drawn(reader, source->set, source->type, memory, value));
    } else if (attribute_is_animated(source)) {
        double time;
        TRY(read_time(reader, source->name, &time));
        *value = usd_property_value_at(source->property, time, memory);
    }
    return HEDDLE_OK;
}

/* What gives a running node's value-input its value, or NULL. It may be a schema's default. */
static const attribute *find_input(const live_scene *live, const usd_prim *prim, const char *name) {
    const node_values *running = input_name_of(name) ? inputs_find_node(live, prim) : NULL;
    for (size_t index = 0; running && index < running->count; index++) {
        if (string_equal(running->inputs[index].name, input_name_of(name))) {
            return running->links[index].source;
        }
    }
    return NULL;
}

static heddle_status find_source(live_scene *live, arena *memory, const usd_prim *prim,
                                 const char *name, const attribute **source) {
    *source = find_input(live, prim, name);
    attribute own;
    if (*source || !attribute_find(memory, prim, name, &own)) {
        return HEDDLE_OK;
    }
    bool is_connected = prim_is_node(prim) && usd_property_targets(own.property)->count;
    own.set = is_connected ? setting_of(live, prim, name) : setting_find(live, prim, name);
    attribute_chain chain = {0};
    ARRAY_PUSH(memory, &chain, own);
    const char *dangling;
    TRY(is_connected ? chain_follow(live, memory, &chain, &dangling) : HEDDLE_OK);
    *source = chain_source(&chain);
    *source = *source ? *source : chain.items;
    return HEDDLE_OK;
}

/* A path that leads nowhere is given as it was written. */
static const usd_value *spell_assets(arena *memory, const usd_value *value) {
    if (!value || value->scalar != USD_SCALAR_ASSET || !value->keeps_spelling) {
        return value;
    }
    const char *const *given = value->data;
    const char **paths = arena_copy(memory, value->data, value->count * sizeof(char *));
    for (size_t index = 0; index < value->count; index++) {
        const char *written = given[value->count + index];
        if (written && usd_asset_is_file(paths[index]) && !file_exists(paths[index])) {
            paths[index] = written;
        }
    }
    usd_value *spelt = arena_copy(memory, value, sizeof *value);
    spelt->data = (const void *)paths;
    spelt->keeps_spelling = false;
    return spelt;
}

heddle_status node_values_read(node_values *self, const usd_prim *prim, const char *name,
                               scene_reading *reading) {
    arena *memory = start_reading(self, reading);
    const attribute *source;
    TRY(find_source(self->live, memory, prim, name, &source));
    if (!source) { /* setting a transform may have added it */
        setting *added = setting_find(self->live, prim, name);
        if (added && added->drawn.rows) {
            reading->type = transform_op_type(name) ? transform_op_type(name) : "";
            return read_drawn(self, added, reading->type, memory, &reading->value);
        }
        reading->value = added ? added->held.value : NULL;
        reading->type = !reading->value ? NULL : transform_op_type(name);
        reading->type = reading->type || !reading->value ? reading->type : "";
        return HEDDLE_OK;
    }
    reading->type = source->type;
    if (string_equal(source->type, "rel")) {
        reading->targets = usd_property_targets(source->property);
        return HEDDLE_OK;
    }
    TRY(read_attribute_now(self, source, memory, &reading->value));
    reading->value = spell_assets(memory, reading->value);
    bool is_fixed =
        string_equal(usd_prim_type(prim), "RenderProduct") && string_equal(name, "resolution");
    if (self->trial && reading->value && !is_fixed && usd_value_is_numeric(reading->value)) {
        reading->value = perturb(memory, reading->value, self->trial);
    }
    return HEDDLE_OK;
}

string_list node_values_names(node_values *self, const usd_prim *prim) {
    arena *memory = start_reading(self, &(scene_reading){0});
    string_list names = {0};
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        ARRAY_PUSH(memory, &names, usd_property_name(usd_prim_property_at(prim, index)));
    }
    string_list defined = usd_schema_property_names(prim, memory);
    for (size_t index = 0; index < defined.count; index++) {
        if (!usd_prim_property(prim, defined.items[index])) {
            ARRAY_PUSH(memory, &names, defined.items[index]);
        }
    }
    return names;
}
