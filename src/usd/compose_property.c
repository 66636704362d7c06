/* Resolves the values and targets of a prim's properties. */
#include "usd/stage.h"

static const usd_value *earliest_sample(const spec *attribute) {
    const time_sample *samples = attribute->property.samples.items;
    size_t earliest = 0;
    for (size_t index = 1; index < attribute->property.samples.count; index++) {
        earliest = samples[index].time <= samples[earliest].time ? index : earliest;
    }
    return samples[earliest].value;
}

static heddle_status resolve_value(composer *state, const usd_prim *prim, usd_property *property) {
    const spec *sampled = NULL;
    const spec *with_default = NULL;
    for (const opinion *at = &property->strongest; at && !with_default; at = at->weaker) {
        const field *spline = spec_field(at->source, "spline");
        if (spline) {
            TRY(composer_warn(state, spline->place, prim->path,
                              "the spline of %s is ignored; give it a default value instead",
                              property->name));
        }
        if (!sampled && at->source->property.samples.count) {
            sampled = at->source;
        }
        with_default = at->source->property.has_default ? at->source : NULL;
    }
    if (with_default) {
        property->value = with_default->property.default_value;
        property->place = with_default->place;
    } else if (sampled) {
        property->value = earliest_sample(sampled);
        property->place = sampled->place;
    }
    const spec *chosen = with_default ? with_default : sampled;
    if (chosen && chosen->property.has_unknown_type) {
        return composer_warn(state, chosen->place, prim->path,
                             "the value of %s is ignored, because '%s' is not a known type; use "
                             "one such as float, double3 or token[]",
                             property->name, chosen->type_name);
    }
    if (!sampled) {
        return HEDDLE_OK;
    }
    return composer_warn(state, sampled->place, prim->path,
                         "the time samples of %s are ignored, and it keeps its %s; replace them "
                         "with one default value",
                         property->name, with_default ? "default value" : "earliest sample");
}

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
        TRY(composer_warn(state, property->place, prim->path,
                          "%s is ignored here, because %s:%d declares it as %s; give it one type",
                          source->name, source->place.file, source->place.line, source->type_name));
    }
    property->strongest = (opinion){source, node, weaker};
    property->place = source->place;
    state->opinions++;
    return HEDDLE_OK;
}

heddle_status compose_properties(composer *state, const opinion_list *opinions, usd_prim *prim) {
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
        TRY(resolve_value(state, prim, prim->properties.items[index]));
        TRY(resolve_targets(state, prim, prim->properties.items[index]));
    }
    return HEDDLE_OK;
}
