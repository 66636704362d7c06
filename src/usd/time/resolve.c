#include "usd/time/resolve.h"

#include "usd/time/animation.h"

/* One attribute's way through its opinions, from the strongest. */
typedef struct search {
    composer *state;
    const char *prim_path;
    resolved_value *result;
    bool has_default;     /* then no weaker opinion counts */
    bool hides_animation; /* by stronger animation, or an animation block */
} search;

heddle_status resolve_clips(composer *state, const char *prim_path, const site_list *sites,
                            const clip_sets **clips) {
    (void)state, (void)prim_path, (void)sites, (void)clips;
    return HEDDLE_OK;
}

static void take_samples(search *walk, const spec *attribute, time_mapping time) {
    arena *memory = walk->state->memory;
    animation found = {.time = time, .samples = track_of(attribute)};
    walk->result->animation = arena_copy(memory, &found, sizeof found);
    walk->result->at_start = animation_value(&found, walk->state->start_time, memory);
    walk->result->place = attribute->place;
}

static void take_default(search *walk, const spec *attribute, time_mapping time) {
    const usd_value *value = attribute->property.default_value;
    if (!time_mapping_is_unchanged(time)) {
        value =
            value_retime(walk->state->memory, value_traits_of(attribute->type_name), value, time);
    }
    walk->has_default = true;
    walk->result->at_default = value;
    if (!walk->result->animation) {
        walk->result->at_start = value;
        walk->result->place = attribute->place;
    }
}

static heddle_status take_opinion(search *walk, const spec *attribute, time_mapping time) {
    bool has_samples = attribute->property.samples.count && !walk->hides_animation;
    if (has_samples) {
        take_samples(walk, attribute, time);
    }
    walk->hides_animation |= has_samples || attribute->property.blocks_animation;
    if (attribute->property.has_default) {
        take_default(walk, attribute, time);
    }
    if (attribute->property.has_unknown_type && (has_samples || walk->has_default)) {
        return composer_warn(walk->state, attribute->place, walk->prim_path,
                             "the value of %s is ignored, because '%s' is not a known type; use "
                             "one such as float, double3 or token[]",
                             attribute->name, attribute->type_name);
    }
    return HEDDLE_OK;
}

heddle_status resolve_value(composer *state, const char *prim_path, const site_list *sites,
                            const clip_sets *clips, const char *name, resolved_value *result) {
    (void)clips;
    search walk = {.state = state, .prim_path = prim_path, .result = result};
    for (size_t index = 0; index < sites->count && !walk.has_default; index++) {
        const site *at = sites->items[index];
        for (size_t position = 0; position < at->spec_count && !walk.has_default; position++) {
            const site_spec *owner = &at->specs[position];
            const spec *found = name_table_find(&owner->source->prim.properties, name);
            if (found && found->kind == SPEC_ATTRIBUTE) {
                TRY(take_opinion(&walk, found, site_layer_time(at, owner->layer)));
            }
        }
    }
    return HEDDLE_OK;
}
