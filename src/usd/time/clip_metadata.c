#include "usd/time/clip_metadata.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *type_name;
} keys[CLIP_KEY_COUNT] = {
    [CLIP_ASSET_PATHS] = {"assetPaths", "asset[]"},
    [CLIP_PRIM_PATH] = {"primPath", "string"},
    [CLIP_ACTIVE] = {"active", "double2[]"},
    [CLIP_TIMES] = {"times", "double2[]"},
    [CLIP_MANIFEST] = {"manifestAssetPath", "asset"},
    [CLIP_INTERPOLATE_MISSING] = {"interpolateMissingClipValues", "bool"},
    [CLIP_TEMPLATE] = {"templateAssetPath", "string"},
    [CLIP_TEMPLATE_START] = {"templateStartTime", "double"},
    [CLIP_TEMPLATE_END] = {"templateEndTime", "double"},
    [CLIP_TEMPLATE_STRIDE] = {"templateStride", "double"},
    [CLIP_TEMPLATE_ACTIVE_OFFSET] = {"templateActiveOffset", "double"},
};

typedef struct gatherer {
    composer *state;
    const char *prim_path;
    name_table sets; /* of clip_definition */
} gatherer;

const char *clip_key_name(clip_key key) {
    return keys[key].name;
}

static bool is_dictionary(const field *entry) {
    return entry->type_name && string_equal(entry->type_name, "dictionary");
}

static int compare_names(const void *left, const void *right) {
    return strcmp((*(const field *const *)left)->name, (*(const field *const *)right)->name);
}

/* The names of the sets that count at a site, as list items. Each layer adds those of its own
 * dictionary in alphabetical order, and then edits the list with clipSets. */
static name_table list_sets(arena *memory, const site *at) {
    name_table names = {0};
    for (size_t position = at->spec_count; position--;) {
        const spec *source = at->specs[position].source;
        const field *clips = spec_field(source, "clips");
        size_t count = clips ? clips->entries.count : 0;
        const field **sorted =
            count ? arena_copy(memory, clips->entries.items, count * sizeof(void *)) : NULL;
        if (count) {
            qsort(sorted, count, sizeof(void *), compare_names);
        }
        for (size_t index = 0; index < count; index++) {
            if (!name_table_find(&names, sorted[index]->name)) {
                list_item item = {.text = sorted[index]->name};
                name_table_add(memory, &names, arena_copy(memory, &item, sizeof item));
            }
        }
        const list_edit *edit = spec_list(source, "clipSets");
        if (edit) {
            list_edit_apply(memory, edit, &names);
        }
    }
    return names;
}

/* Fills in what the stronger opinions left open. */
static heddle_status add_settings(gatherer *found, const field *entry, const site *at,
                                  size_t position, clip_definition *set) {
    for (clip_key key = 0; key < CLIP_KEY_COUNT; key++) {
        const field *written = name_table_find(&entry->entries, keys[key].name);
        if (!written) {
            continue;
        }
        bool fits = written->value && written->type_name && !written->value->is_edit &&
                    string_equal(written->type_name, keys[key].type_name);
        if (fits && !set->anchor && (key == CLIP_ASSET_PATHS || key == CLIP_TEMPLATE)) {
            set->anchor = at;
            set->layer = position;
            set->place = entry->place;
        }
        if (set->settings[key].place.file) {
            continue;
        }
        set->settings[key] =
            (clip_setting){fits ? written->value : NULL, written->place, at, position};
        if (!fits) {
            TRY(composer_warn(found->state, written->place, found->prim_path,
                              "%s of the clip set \"%s\" is ignored; declare it as %s",
                              keys[key].name, set->name, keys[key].type_name));
        }
    }
    return HEDDLE_OK;
}

static heddle_status add_set(gatherer *found, const site *at, const char *name,
                             clip_definitions *result) {
    arena *memory = found->state->working;
    clip_definition *set = name_table_find(&found->sets, name);
    if (!set) {
        set = ARENA_NEW(memory, clip_definition, 1);
        set->name = name;
        name_table_add(memory, &found->sets, set);
    }
    bool had_anchor = set->anchor != NULL;
    for (size_t position = 0; position < at->spec_count; position++) {
        const field *clips = spec_field(at->specs[position].source, "clips");
        const field *entry = clips ? name_table_find(&clips->entries, name) : NULL;
        if (entry && name[0] && is_dictionary(entry)) {
            set->place = set->place.file ? set->place : entry->place;
            TRY(add_settings(found, entry, at, at->specs[position].layer, set));
        } else if (entry) {
            TRY(composer_warn(
                found->state, entry->place, found->prim_path,
                "\"%s\" in clips is ignored; put each set's keys in a dictionary with "
                "a name, such as `dictionary default = {...}`",
                name));
        }
    }
    if (set->anchor && !had_anchor) {
        ARRAY_PUSH(memory, result, set);
    }
    return HEDDLE_OK;
}

heddle_status clip_metadata_compose(composer *state, const char *prim_path, const site_list *sites,
                                    clip_definitions *result) {
    gatherer found = {.state = state, .prim_path = prim_path};
    *result = (clip_definitions){0};
    for (size_t index = 0; index < sites->count; index++) {
        name_table names = list_sets(state->working, sites->items[index]);
        for (size_t position = 0; position < names.count; position++) {
            const list_item *item = names.items[position];
            TRY(add_set(&found, sites->items[index], item->text, result));
        }
    }
    for (size_t index = 0; index < found.sets.count; index++) {
        const clip_definition *set = found.sets.items[index];
        if (!set->anchor && set->place.file) {
            TRY(composer_warn(state, set->place, prim_path,
                              "the clip set \"%s\" names no files; give it assetPaths or "
                              "templateAssetPath",
                              set->name));
        }
    }
    return HEDDLE_OK;
}
