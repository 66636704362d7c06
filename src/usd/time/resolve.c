/* Within a layer, samples come before a spline, a default and then clips. The default time sees
 * defaults alone. */
#include "usd/time/resolve.h"

#include "usd/stage.h"
#include "usd/time/animation.h"
#include "usd/time/asset_values.h"
#include "usd/time/edits.h"

/* The search for the value at the default time, or for those at all other times. */
typedef struct inquiry {
    bool is_settled;  /* then no weaker opinion counts */
    track_list edits; /* empty unless the strongest opinion has array edits */
} inquiry;

/* One attribute's way through its opinions, from the strongest. */
typedef struct search {
    composer *state;
    const char *prim_path, *name;
    resolved_value *result;
    inquiry at_default, in_time;
    bool blocks_animation;
} search;

static bool is_finished(const search *walk) {
    return walk->at_default.is_settled && walk->in_time.is_settled;
}

static bool wants_animation(const search *walk) {
    return !walk->in_time.is_settled && !walk->blocks_animation;
}

static void set_animation(search *walk, const animation *found) {
    arena *memory = walk->state->memory;
    walk->result->animation = arena_copy(memory, found, sizeof *found);
    walk->result->at_start = animation_value(found, walk->state->start_time, memory);
}

static void take_animation(search *walk, const animation *found, usd_place place) {
    inquiry *asked = &walk->in_time;
    asked->is_settled = found->clips ? !found->clips->has_edits : !track_has_edits(&found->samples);
    if (!asked->edits.count) {
        walk->result->place = place;
    }
    if (asked->is_settled && !asked->edits.count) {
        set_animation(walk, found);
        return;
    }
    sample_track samples = animation_samples(found, walk->state->memory);
    if (samples.count) {
        ARRAY_PUSH(walk->state->working, &asked->edits, samples);
    }
}

static void answer(search *walk, inquiry *asked, const char *type_name, const usd_value *value,
                   const usd_value **result) {
    asked->is_settled = !value_as_edit(value);
    if (asked->is_settled && !asked->edits.count) {
        *result = value;
        return;
    }
    arena *memory = walk->state->working;
    time_sample always = {-INFINITY, value};
    sample_track track = {arena_copy(memory, &always, sizeof always), 1,
                          value_traits_of(type_name)};
    ARRAY_PUSH(memory, &asked->edits, track);
}

static heddle_status take_default(search *walk, const value_origin *origin, const spec *attribute,
                                  time_mapping time, bool counts_in_time) {
    const usd_value *value = attribute->property.default_value;
    if (value && value->scalar == USD_SCALAR_ASSET) {
        TRY(assets_evaluate(origin, &value));
    } else if (value && value->scalar == USD_SCALAR_DOUBLE && !time_mapping_is_unchanged(time)) {
        value =
            value_retime(walk->state->memory, value_traits_of(attribute->type_name), value, time);
    }
    if (!walk->at_default.is_settled) {
        answer(walk, &walk->at_default, attribute->type_name, value, &walk->result->at_default);
    }
    if (counts_in_time) {
        walk->result->place = walk->in_time.edits.count ? walk->result->place : attribute->place;
        answer(walk, &walk->in_time, attribute->type_name, value, &walk->result->at_start);
    }
    return HEDDLE_OK;
}

static heddle_status take_spec(search *walk, const site *at, const site_spec *owner) {
    const spec *attribute = name_table_find(&owner->source->prim.properties, walk->name);
    if (!attribute || attribute->kind != SPEC_ATTRIBUTE) {
        return HEDDLE_OK;
    }
    value_origin origin = {walk->state, walk->prim_path, at->stack,
                           at->stack->layers.items[owner->layer].source, attribute->place};
    time_mapping time = site_layer_time(at, owner->layer);
    bool has_samples = attribute->property.samples.count != 0;
    bool is_animated = (has_samples || attribute->property.spline) && wants_animation(walk);
    if (is_animated) {
        animation found = {.time = time,
                           .samples = track_of(attribute),
                           .curve = has_samples ? NULL : attribute->property.spline};
        TRY(assets_evaluate_track(&origin, &found.samples));
        take_animation(walk, &found, attribute->place);
    }
    walk->blocks_animation |= attribute->property.blocks_animation;
    if (attribute->property.has_default) {
        TRY(take_default(walk, &origin, attribute, time,
                         !is_animated && !walk->in_time.is_settled));
    }
    if (attribute->property.has_unknown_type && (is_animated || attribute->property.has_default)) {
        return composer_warn(walk->state, attribute->place, walk->prim_path,
                             "the value of %s is ignored, because '%s' is not a known type; use "
                             "one such as float, double3 or token[]",
                             attribute->name, attribute->type_name);
    }
    return HEDDLE_OK;
}

/* Those that belong to the site's layers in [first, end). */
static heddle_status take_clips(search *walk, const clip_sets *clips, const site *at, size_t first,
                                size_t end) {
    while (first < end) {
        size_t next = end;
        for (const clip_sets *set = clips; set && wants_animation(walk); set = set->weaker) {
            const clip_track *track = NULL;
            if (set->layer == first) {
                TRY(clip_track_find(walk->state, walk->prim_path, set, at, walk->name, &track));
            } else if (set->layer > first && set->layer < next) {
                next = set->layer;
            }
            if (track) {
                animation found = {
                    .time = set->time, .samples.traits = track->traits, .clips = track};
                take_animation(walk, &found, set->place);
            }
        }
        first = next;
    }
    return HEDDLE_OK;
}

static heddle_status take_site(search *walk, const site *at, const clip_sets *clips) {
    size_t first_layer = 0;
    for (size_t position = 0; position < at->spec_count && !is_finished(walk); position++) {
        const site_spec *owner = &at->specs[position];
        if (clips) {
            TRY(take_clips(walk, clips, at, first_layer, owner->layer));
            first_layer = owner->layer;
        }
        TRY(take_spec(walk, at, owner));
    }
    return clips ? take_clips(walk, clips, at, first_layer, at->stack->layers.count) : HEDDLE_OK;
}

static heddle_status compose_edits(const search *walk, const inquiry *asked, sample_track *track) {
    heddle_status status = edits_compose(walk->state->memory, &asked->edits, track);
    return status == HEDDLE_OK ? status
                               : FAIL_AT(status, walk->result->place, "%s.%s: %s", walk->prim_path,
                                         walk->name, error_message());
}

/* Edits that found no array to change apply to the schema's. In time, that is so beneath a block
 * too. */
static void take_fallback(search *walk, const usd_prim *prim) {
    track_list *timed = &walk->in_time.edits;
    usd_definition definition;
    if ((!walk->at_default.edits.count && !timed->count) ||
        !usd_schema_property(prim, walk->name, walk->state->working, &definition) ||
        !definition.fallback) {
        return;
    }
    if (walk->at_default.edits.count && !walk->at_default.is_settled) {
        answer(walk, &walk->at_default, definition.type_name, definition.fallback,
               &walk->result->at_default);
    }
    const time_sample *weakest = timed->count ? timed->items[timed->count - 1].items : NULL;
    bool is_blocked = weakest && weakest->time == -INFINITY && !weakest->value;
    if (weakest && (is_blocked || !walk->in_time.is_settled)) {
        timed->count -= is_blocked;
        answer(walk, &walk->in_time, definition.type_name, definition.fallback,
               &walk->result->at_start);
    }
}

static heddle_status finish_edits(search *walk) {
    animation found = {.time = TIME_UNCHANGED};
    const track_list *defaults = &walk->at_default.edits;
    /* As in OpenUSD, a block beneath edits blocks the default, but is an empty array in time. */
    if (defaults->count && defaults->items[defaults->count - 1].items[0].value) {
        TRY(compose_edits(walk, &walk->at_default, &found.samples));
        walk->result->at_default = found.samples.items[0].value;
    }
    if (walk->in_time.edits.count) {
        TRY(compose_edits(walk, &walk->in_time, &found.samples));
        if (found.samples.count && found.samples.items[0].time == -INFINITY) {
            walk->result->at_start = found.samples.items[0].value;
        } else if (found.samples.count) {
            set_animation(walk, &found);
        }
    }
    return HEDDLE_OK;
}

heddle_status resolve_value(composer *state, const usd_prim *prim, const site_list *sites,
                            const char *name, resolved_value *result) {
    search walk = {.state = state, .prim_path = prim->path, .name = name, .result = result};
    for (size_t index = 0; index < sites->count && !is_finished(&walk); index++) {
        TRY(take_site(&walk, sites->items[index], prim->clips));
    }
    take_fallback(&walk, prim);
    return finish_edits(&walk);
}
