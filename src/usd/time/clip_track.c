/* Finds an attribute in the manifest and the clips. */
#include "usd/time/clip_track.h"

#include <string.h>

#include "usd/scene_path.h"
#include "usd/time/asset_values.h"
#include "usd/time/curve.h"

/* An attribute's address in the clips. */
typedef struct clip_path {
    string_list prims; /* names, from the root down */
    const char *name;
} clip_path;

static clip_path translate_path(arena *memory, const clip_sets *set, const site *at,
                                const char *name) {
    clip_path path = {.name = name};
    char *rest =
        string_format(memory, "%s%s", set->prim_path + 1, at->path + strlen(set->site_path));
    while (rest) {
        ARRAY_PUSH(memory, &path.prims, strsep(&rest, "/"));
    }
    return path;
}

/* `source` and the result may be NULL. */
static const spec *find_attribute(const layer *source, const clip_path *path) {
    const spec *found = source ? source->root : NULL;
    for (size_t index = 0; found && index < path->prims.count; index++) {
        found = name_table_find(&found->prim.children, path->prims.items[index]);
    }
    found = found ? name_table_find(&found->prim.properties, path->name) : NULL;
    return found && found->kind == SPEC_ATTRIBUTE ? found : NULL;
}

/* Without a manifest, the first clip with samples stands for one, or else the first with a spline.
 */
static const spec *find_declaration(const clip_sets *set, const clip_path *path) {
    if (set->has_manifest) {
        return find_attribute(set->manifest, path);
    }
    const spec *curved = NULL;
    for (size_t index = 0; index < set->clips.count; index++) {
        const spec *found = find_attribute(set->clips.items[index].source, path);
        if (found && found->property.samples.count) {
            return found;
        }
        curved = !curved && found && found->property.spline ? found : curved;
    }
    return curved;
}

/* A block in the manifest, at the time when a clip starts, says that the clip has no values. */
static bool is_marked_empty(const clip_track *track, const spec *declared, double start) {
    if (!track->set->has_manifest) {
        return false;
    }
    if (track->is_spline) {
        const spline *curve = declared->property.spline;
        return curve->knots.count &&
               !curve_value(curve, track->traits, start, SIDE_AFTER, &(double){0});
    }
    sample_track marks = track_of(declared);
    const time_sample *mark = marks.count ? &marks.items[track_find(&marks, start)] : NULL;
    return mark && mark->time == start && !mark->value;
}

static heddle_status gather_opinions(value_origin origin, const clip_path *path,
                                     const spec *declared, clip_track *track) {
    const clip_sets *set = track->set;
    bool has_filler = set->has_manifest && declared->property.has_default;
    if (has_filler) {
        track->filler = declared->property.default_value;
        TRY(assets_evaluate(&origin, &track->filler));
        track->has_edits = value_as_edit(track->filler) != NULL;
    }
    clip_opinion *opinions = ARENA_NEW(origin.state->memory, clip_opinion, set->clips.count);
    track->opinions = opinions;
    for (size_t index = 0; index < set->clips.count; index++) {
        clip_opinion *said = &opinions[index];
        origin.source = set->clips.items[index].source;
        const spec *found = find_attribute(origin.source, path);
        if (found && track->is_spline) {
            said->curve = found->property.spline;
        } else if (found) {
            said->samples = track_of(found);
            origin.place = found->place;
            TRY(assets_evaluate_track(&origin, &said->samples));
            track->has_edits |= track_has_edits(&said->samples);
        }
        said->is_skipped = set->interpolates_missing && !has_filler &&
                           ((!said->samples.count && !said->curve) ||
                            is_marked_empty(track, declared, set->clips.items[index].start));
    }
    return HEDDLE_OK;
}

heddle_status clip_track_find(composer *state, const char *prim_path, const clip_sets *set,
                              const site *at, const char *name, const clip_track **result) {
    *result = NULL;
    if (set->stack != at->stack || !scene_path_has_prefix(at->path, set->site_path)) {
        return HEDDLE_OK;
    }
    clip_path path = translate_path(state->working, set, at, name);
    const spec *declared = find_declaration(set, &path);
    if (!declared || declared->property.is_uniform) {
        return HEDDLE_OK;
    }
    bool declares_samples =
        declared->property.samples.count || (set->has_manifest && declared->property.has_samples);
    clip_track *track = ARENA_NEW(state->memory, clip_track, 1);
    *track = (clip_track){.set = set,
                          .traits = value_traits_of(declared->type_name),
                          .is_spline = declared->property.spline && !declares_samples};
    *result = track;
    value_origin origin = {state, prim_path, set->stack, set->manifest, declared->place};
    return gather_opinions(origin, &path, declared, track);
}
