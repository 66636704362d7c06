/* Resolves the values and targets of a prim's properties. */
#include "usd/stage.h"

static heddle_status map_targets(composer *state, const usd_prim *prim, const opinion *written,
                                 list_edit *mapped) {
    const list_edit *edit = written->source->property.targets;
    *mapped = (list_edit){.is_explicit = edit->is_explicit};
    for (int operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
        for (size_t index = 0; index < edit->items[operation].count; index++) {
            const list_item *item = edit->items[operation].items[index];
            const char *path = index_map_to_stage(state->working, written->node, item->text);
            if (path && !name_table_find(&mapped->items[operation], path)) {
                list_item *moved = arena_copy(state->working, item, sizeof *item);
                moved->text = path;
                name_table_add(state->working, &mapped->items[operation], moved);
            } else if (!path && operation != LIST_DELETE) {
                TRY(composer_warn(state, item->place, prim->path,
                                  "the target <%s> of %s is outside the referenced prim and is "
                                  "ignored; move it inside, or set it in the referring layer",
                                  item->text, written->source->name));
            }
        }
        state->opinions += edit->items[operation].count;
    }
    return HEDDLE_OK;
}

static heddle_status resolve_targets(composer *state, const usd_prim *prim,
                                     usd_property *property) {
    ARRAY(const opinion *) edits = {0};
    for (const opinion *at = &property->strongest; at; at = at->weaker) {
        if (at->source->property.targets) {
            ARRAY_PUSH(state->working, &edits, at);
            if (at->source->property.targets->is_explicit) {
                break;
            }
        }
    }
    name_table targets = {0};
    while (edits.count) {
        list_edit mapped;
        TRY(map_targets(state, prim, edits.items[--edits.count], &mapped));
        list_edit_apply(state->working, &mapped, &targets);
    }
    if (targets.count) {
        string_list paths = list_texts(state->memory, &targets);
        property->targets = arena_copy(state->memory, &paths, sizeof paths);
    }
    return HEDDLE_OK;
}

/* `source` is stronger than every opinion that the property has. */
static heddle_status add_opinion(composer *state, usd_prim *prim, const spec *source,
                                 const index_node *node) {
    usd_property *property = name_table_find(&prim->properties, source->name);
    const opinion *weaker = NULL;
    if (!property) {
        property = ARENA_NEW(state->memory, usd_property, 1);
        property->name = source->name;
        name_table_add(state->memory, &prim->properties, property);
    } else if (property->strongest.source->kind == source->kind) {
        weaker = arena_copy(state->memory, &property->strongest, sizeof(opinion));
    } else {
        TRY(composer_warn(state, property->value.place, prim->path,
                          "%s is ignored here, because %s:%d declares it as %s; give it one type",
                          source->name, source->place.file, source->place.line, source->type_name));
    }
    property->strongest = (opinion){source, node, weaker};
    property->value.place = source->place;
    state->opinions++;
    return HEDDLE_OK;
}

heddle_status compose_properties(composer *state, const opinion_list *opinions,
                                 const site_list *sites, usd_prim *prim) {
    const list_edit *order = NULL;
    for (size_t position = 0; position < opinions->count; position++) {
        const opinion *owner = &opinions->items[position];
        const name_table *specs = &owner->source->prim.properties;
        for (size_t index = 0; index < specs->count; index++) {
            TRY(add_opinion(state, prim, specs->items[index], owner->node));
        }
        const list_edit *own_order = spec_list(owner->source, "propertyOrder");
        order = own_order ? own_order : order;
    }
    if (order) {
        name_table_reorder(state->memory, &prim->properties, &order->items[LIST_REORDER]);
    }
    for (size_t index = 0; index < prim->properties.count; index++) {
        usd_property *property = prim->properties.items[index];
        if (property->strongest.source->kind == SPEC_ATTRIBUTE) {
            TRY(resolve_value(state, prim->path, sites, prim->clips, property->name,
                              &property->value));
        }
        TRY(resolve_targets(state, prim, prim->properties.items[index]));
    }
    return HEDDLE_OK;
}
