/* The wires of a sensor's outputs. A composite has no tensor itself: each of its fields is a wire,
 * which all the RenderVars of a product that ask for that field share. */
#include "nodes/wiring/blueprint.h"

wire *share_wire(blueprint *plan, const char *key, wire wanted) {
    wire *shared = string_map_get(&plan->wires_by_source, key);
    if (!shared) {
        shared = arena_copy(&plan->memory, &wanted, sizeof wanted);
        string_map_put(&plan->memory, &plan->wires_by_source, key, shared);
        ARRAY_PUSH(&plan->memory, &plan->wires, shared);
    }
    return shared;
}

static wire *share_in_product(blueprint *plan, wire wanted) {
    const char *name = field_path(&plan->memory, wanted.source_name, wanted.field);
    return share_wire(plan, product_key(plan, wanted.product, name), wanted);
}

static wire *add_composite(blueprint *plan, wire whole, const output_form *described) {
    whole.composite = described;
    whole.fields = ARENA_NEW(&plan->memory, wire *, described->field_count);
    wire *added = arena_copy(&plan->memory, &whole, sizeof whole);
    ARRAY_PUSH(&plan->memory, &plan->composites, added);
    return added;
}

wire *wire_of_sensor(blueprint *plan, wire wanted, const output_form *described) {
    wanted.kind = WIRE_RENDERED;
    if (!described->fields) {
        wanted.form = described->form;
        wanted.labels = described->labels;
        return share_in_product(plan, wanted);
    }
    const output_form *kept = arena_copy(&plan->memory, described, sizeof *described);
    wire *whole = add_composite(plan, wanted, kept);
    for (size_t index = 0; index < kept->field_count; index++) {
        wanted.field = &kept->fields[index];
        wanted.form = wanted.field->form;
        whole->fields[index] = share_in_product(plan, wanted);
    }
    return whole;
}

/* A constant is its own earlier frame. */
wire *wire_of_earlier(blueprint *plan, wire wanted) {
    const wire *live = wanted.live;
    wanted.kind = WIRE_EARLIER;
    if (!live->composite) {
        wanted.field = live->field;
        wanted.labels = live->labels;
        return share_in_product(plan, wanted);
    }
    wire *whole = add_composite(plan, wanted, live->composite);
    for (size_t index = 0; index < live->composite->field_count; index++) {
        wanted.live = live->fields[index];
        whole->fields[index] =
            wanted.live->field->constant ? wanted.live : wire_of_earlier(plan, wanted);
    }
    return whole;
}

/* A node that reads one is made anew if it gains or loses a field. */
void key_composites(blueprint *plan) {
    for (size_t index = 0; index < plan->composites.count; index++) {
        wire *whole = plan->composites.items[index];
        text key = {.memory = &plan->memory};
        for (size_t part = 0; part < wire_part_count(whole); part++) {
            text_append(&key, "%s;", whole->fields[part]->key ? whole->fields[part]->key : "");
        }
        whole->key = key.data;
    }
}
