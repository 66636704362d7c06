#include "usd/time/clip_sets.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "usd/layer_file.h"
#include "usd/scene_path.h"
#include "usd/time/asset_values.h"
#include "usd/value_type.h"

/* How long a jump takes: OpenUSD's smallest step that survives layer offsets. */
static const double jump_duration = DBL_EPSILON * 1e6 * 10 * 2;

heddle_status clip_reader_reject(clip_reader *reader, clip_key key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    reader->problem = string_format_list(reader->state->working, format, arguments);
    va_end(arguments);
    usd_place place = reader->definition->settings[key].place;
    reader->problem_place = place.file ? place : reader->definition->place;
    return HEDDLE_OK;
}

static const layer *anchor_layer(const clip_reader *reader) {
    return reader->set.stack->layers.items[reader->set.layer].source;
}

const char *clip_reader_anchor(const clip_reader *reader, const char *written) {
    const char *file = anchor_layer(reader)->file;
    return asset_named_by(reader->state, reader->state->working, file, written);
}

heddle_status clip_reader_open(const clip_reader *reader, const char *asset, const layer **result) {
    heddle_status status = layer_open(reader->state->document, asset, false, result);
    if (status == HEDDLE_OK) {
        return status;
    }
    *result = NULL;
    return status == HEDDLE_ERROR_NOT_FOUND
               ? HEDDLE_OK
               : FAIL_AT(status, reader->set.place, "%s: cannot read a value clip: %s",
                         reader->prim_path, error_message());
}

static heddle_status open_named(const clip_reader *reader, clip_key key, const char *asset,
                                const layer **result) {
    TRY(clip_reader_open(reader, asset, result));
    return *result ? HEDDLE_OK
                   : composer_warn(reader->state, reader->definition->settings[key].place,
                                   reader->prim_path, "a file in %s gives no values: %s",
                                   clip_key_name(key), error_message());
}

static heddle_status read_assets(const clip_reader *reader, clip_key key, const usd_value **paths) {
    const clip_setting *setting = &reader->definition->settings[key];
    value_origin origin = {reader->state, reader->prim_path, reader->set.stack,
                           anchor_layer(reader), setting->place};
    *paths = setting->value;
    return assets_evaluate(&origin, paths);
}

/* As in OpenUSD, a key follows its own layer's offset only if that layer is stronger than the
 * anchor and in the same site. Else it follows the anchor's. */
static time_mapping setting_time(const clip_definition *definition, clip_key key) {
    const clip_setting *setting = &definition->settings[key];
    bool is_own = setting->at == definition->anchor && setting->layer < definition->layer;
    return site_layer_time(definition->anchor, is_own ? setting->layer : definition->layer);
}

static void read_listed_corners(clip_reader *reader) {
    const usd_value *times = reader->definition->settings[CLIP_TIMES].value;
    time_mapping own = setting_time(reader->definition, CLIP_TIMES);
    time_mapping relative =
        own.offset == reader->set.time.offset && own.scale == reader->set.time.scale
            ? TIME_UNCHANGED
            : time_mapping_chain(own, time_mapping_inverse(reader->set.time));
    for (size_t index = 0; times && index < times->count; index++) {
        clip_corner corner = {.written =
                                  time_to_outer(relative, usd_value_number(times, 2 * index)),
                              .inner = usd_value_number(times, 2 * index + 1)};
        ARRAY_PUSH(reader->state->memory, &reader->set.corners, corner);
    }
}

static heddle_status read_listed_clips(clip_reader *reader) {
    const clip_setting *active = &reader->definition->settings[CLIP_ACTIVE];
    if (!active->value) {
        return clip_reader_reject(
            reader, CLIP_ACTIVE, "add `double2[] active`, with a (time, index) pair for each clip");
    }
    reader->set.time = setting_time(reader->definition, CLIP_ACTIVE);
    const usd_value *assets;
    TRY(read_assets(reader, CLIP_ASSET_PATHS, &assets));
    const char *const *paths = assets->data;
    for (size_t index = 0; index < assets->count; index++) {
        if (!paths[index][0]) {
            return clip_reader_reject(reader, CLIP_ASSET_PATHS, "give assetPaths no empty path");
        }
    }
    const double (*pairs)[2] = active->value->data;
    for (size_t index = 0; index < active->value->count; index++) {
        double chosen = pairs[index][1];
        if (!(chosen >= 0 && chosen < (double)assets->count)) {
            return clip_reader_reject(reader, CLIP_ACTIVE,
                                      "give each pair in active the index of one of the %zu "
                                      "assetPaths, counting from 0",
                                      assets->count);
        }
        active_clip clip = {.start = pairs[index][0]};
        TRY(open_named(reader, CLIP_ASSET_PATHS, paths[(size_t)chosen], &clip.source));
        ARRAY_PUSH(reader->state->memory, &reader->set.clips, clip);
    }
    read_listed_corners(reader);
    return HEDDLE_OK;
}

static int compare_times(double left, double right) {
    return (left > right) - (left < right);
}

static int compare_clips(const void *left, const void *right) {
    return compare_times(((const active_clip *)left)->start, ((const active_clip *)right)->start);
}

static heddle_status order_clips(clip_reader *reader) {
    active_clip *clips = reader->set.clips.items;
    size_t count = reader->set.clips.count;
    for (size_t index = 0; index < count; index++) {
        if (!isfinite(clips[index].start)) {
            return clip_reader_reject(reader, CLIP_ACTIVE, "give active finite times");
        }
    }
    qsort(clips, count, sizeof *clips, compare_clips);
    for (size_t index = 1; index < count; index++) {
        if (clips[index].start == clips[index - 1].start) {
            return clip_reader_reject(reader, CLIP_ACTIVE,
                                      "give each pair in active a time of its own");
        }
    }
    return HEDDLE_OK;
}

/* While they are sorted, `outer` holds the position in which each is written. */
static int compare_corners(const void *left, const void *right) {
    const clip_corner *first = left;
    const clip_corner *second = right;
    return first->written != second->written ? compare_times(first->written, second->written)
                                             : compare_times(first->outer, second->outer);
}

static heddle_status order_corners(clip_reader *reader) {
    clip_corner *corners = reader->set.corners.items;
    size_t count = reader->set.corners.count;
    for (size_t index = 0; index < count; index++) {
        if (!isfinite(corners[index].written) || !isfinite(corners[index].inner)) {
            return clip_reader_reject(reader, CLIP_TIMES, "give times finite numbers");
        }
        corners[index].outer = (double)index;
    }
    if (count) {
        qsort(corners, count, sizeof *corners, compare_corners);
    }
    for (size_t index = 0; index < count; index++) {
        double time = corners[index].written;
        if (index + 2 < count && corners[index + 2].written == time) {
            return clip_reader_reject(reader, CLIP_TIMES,
                                      "give times at most two pairs with one stage time");
        }
        bool jumps = index + 1 < count && corners[index + 1].written == time;
        corners[index].outer = jumps ? time - jump_duration : time;
    }
    /* A jump at the very start has nothing before it. */
    if (count > 1 && corners[0].written == corners[1].written) {
        memmove(corners, corners + 1, --reader->set.corners.count * sizeof *corners);
    }
    return HEDDLE_OK;
}

/* Its path is relative to the layer that names the clips, whichever layer it is written in. */
static heddle_status read_manifest(clip_reader *reader) {
    const usd_value *asset;
    TRY(read_assets(reader, CLIP_MANIFEST, &asset));
    reader->set.has_manifest = asset != NULL;
    if (!asset) {
        return HEDDLE_OK;
    }
    const char *const *paths = asset->data;
    const char *path =
        asset->keeps_spelling && paths[1] ? clip_reader_anchor(reader, paths[1]) : paths[0];
    return open_named(reader, CLIP_MANIFEST, path, &reader->set.manifest);
}

/* A set with no clips is no mistake: it switches a weaker set of its name off. */
static heddle_status read_set(clip_reader *reader) {
    const clip_setting *settings = reader->definition->settings;
    const char *path = value_text(settings[CLIP_PRIM_PATH].value);
    path = path && path[0] == '/' ? scene_path_absolute(reader->state->memory, "/", path) : NULL;
    if (!path || !scene_path_is_prim(path)) {
        return clip_reader_reject(
            reader, CLIP_PRIM_PATH,
            "set `string primPath` to the absolute path of a prim in the clips");
    }
    reader->set.prim_path = path;
    const usd_value *flag = settings[CLIP_INTERPOLATE_MISSING].value;
    reader->set.interpolates_missing = flag && usd_value_number(flag, 0) != 0;
    if (settings[CLIP_ASSET_PATHS].value) {
        TRY(read_listed_clips(reader));
    } else if (settings[CLIP_TEMPLATE].value) {
        TRY(clip_template_expand(reader));
    }
    if (reader->problem || !reader->set.clips.count) {
        return HEDDLE_OK;
    }
    TRY(order_clips(reader));
    TRY(order_corners(reader));
    return read_manifest(reader);
}

static bool has_clips(const site_list *sites) {
    for (size_t index = 0; index < sites->count; index++) {
        for (size_t position = 0; position < sites->items[index]->spec_count; position++) {
            if (spec_field(sites->items[index]->specs[position].source, "clips")) {
                return true;
            }
        }
    }
    return false;
}

heddle_status resolve_clips(composer *state, const char *prim_path, const site_list *sites,
                            const clip_sets **clips) {
    if (!has_clips(sites)) {
        return HEDDLE_OK;
    }
    clip_definitions definitions;
    TRY(clip_metadata_compose(state, prim_path, sites, &definitions));
    for (size_t index = definitions.count; index--;) {
        const clip_definition *definition = definitions.items[index];
        clip_reader reader = {.state = state, .prim_path = prim_path, .definition = definition};
        reader.set = (clip_sets){.weaker = *clips,
                                 .place = definition->place,
                                 .stack = definition->anchor->stack,
                                 .layer = definition->layer,
                                 .time = site_layer_time(definition->anchor, definition->layer),
                                 .site_path = string_copy(state->memory, definition->anchor->path)};
        TRY(read_set(&reader));
        state->opinions += reader.set.clips.count + reader.set.corners.count;
        if (reader.problem) {
            TRY(composer_warn(state, reader.problem_place, prim_path,
                              "the clip set \"%s\" is ignored; %s", definition->name,
                              reader.problem));
        } else if (reader.set.clips.count) {
            *clips = arena_copy(state->memory, &reader.set, sizeof reader.set);
        }
    }
    return HEDDLE_OK;
}
