/* Answers about the stage, copied so that they outlive the part of it that was composed. */
#include "usd/edit/editor.h"
#include "usd/layer_file.h"
#include "usd/stage.h"

static string_list copy_strings(arena *memory, const char *const *strings, size_t count) {
    string_list copies = {ARENA_NEW(memory, const char *, count), count, count};
    for (size_t index = 0; index < count; index++) {
        copies.items[index] = string_copy(memory, strings[index]);
    }
    return copies;
}

string_list layer_files(const usd_editor *editor, arena *memory) {
    const string_map *layers = &editor->document->layers;
    string_list keys = string_map_keys(memory, layers);
    string_list files = {0};
    for (size_t index = 0; index < keys.count; index++) {
        const layer *source = string_map_get(layers, keys.items[index]);
        if (string_equal(source->file, keys.items[index]) && /* not another spelling of it */
            !string_starts_with(source->file, USD_EMBEDDED_PREFIX)) {
            ARRAY_PUSH(memory, &files, source->file);
        }
    }
    return files;
}

heddle_status usd_editor_describe(usd_editor *editor, arena *memory, heddle_stage_info *info) {
    const usd_stage *stage = editor->part;
    if (!stage) {
        TRY(editor_compose(editor, &(usd_mask){.path = "/"}, &stage));
    }
    const layer *top = editor->document->top;
    const usd_value *end = spec_value(top->root, "endTimeCode");
    *info = (heddle_stage_info){.meters_per_unit = usd_stage_meters_per_unit(stage),
                                .kilograms_per_unit = usd_stage_kilograms_per_unit(stage),
                                .up_axis = usd_stage_up_axis(stage),
                                .start_time = usd_stage_start_time(stage),
                                .end_time =
                                    end && usd_value_is_numeric(end) ? usd_value_number(end, 0) : 0,
                                .time_codes_per_second = usd_stage_time_codes_per_second(stage)};
    if (layer_default_prim(memory, top, &info->default_prim) != HEDDLE_OK) {
        info->default_prim = NULL;
    }
    string_list layers = layer_files(editor, memory);
    info->layers = layers.items;
    info->layer_count = layers.count;
    return HEDDLE_OK;
}

heddle_status usd_editor_prims(usd_editor *editor, arena *memory, string_list *paths) {
    usd_stage *stage;
    TRY(usd_editor_stage(editor, &stage));
    *paths = usd_stage_paths(stage, memory);
    return HEDDLE_OK;
}

string_list property_names(arena *memory, const usd_prim *prim) {
    string_list names = {0};
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const char *name = usd_property_name(usd_prim_property_at(prim, index));
        ARRAY_PUSH(memory, &names, string_copy(memory, name));
    }
    string_list declared = usd_schema_property_names(prim, memory);
    for (size_t index = 0; index < declared.count; index++) {
        if (!usd_prim_property(prim, declared.items[index])) {
            ARRAY_PUSH(memory, &names, declared.items[index]);
        }
    }
    return names;
}

heddle_status usd_editor_describe_prim(usd_editor *editor, arena *memory, const char *path,
                                       heddle_prim_info *info) {
    const usd_prim *prim;
    TRY(usd_editor_prim(editor, path, &prim));
    size_t set_count = usd_prim_variant_set_count(prim);
    heddle_variant_set *sets = ARENA_NEW(memory, heddle_variant_set, set_count);
    for (size_t index = 0; index < set_count; index++) {
        const usd_variant_set *set = usd_prim_variant_set(prim, index);
        sets[index] = (heddle_variant_set){
            string_copy(memory, set->name), string_copy(memory, set->selection),
            copy_strings(memory, set->variants.items, set->variants.count).items,
            set->variants.count};
    }
    const string_list *schemas = usd_prim_api_schemas(prim);
    string_list properties = property_names(memory, prim);
    *info =
        (heddle_prim_info){.type = string_copy(memory, usd_prim_type(prim)),
                           .is_instance = usd_prim_is_instance(prim),
                           .schemas = copy_strings(memory, schemas->items, schemas->count).items,
                           .schema_count = schemas->count,
                           .properties = properties.items,
                           .property_count = properties.count,
                           .authored_count = usd_prim_property_count(prim),
                           .variant_sets = sets,
                           .variant_set_count = set_count};
    return HEDDLE_OK;
}

/* As in OpenUSD, the schema's type outweighs the authored one. */
found_property property_of(const usd_prim *prim, arena *memory, const char *name) {
    found_property found = {.authored = usd_prim_property(prim, name)};
    if (!usd_schema_property(prim, name, memory, &found.definition)) {
        found.definition = (usd_definition){
            .type_name = found.authored ? usd_property_type(found.authored) : NULL};
    }
    return found;
}

/* OpenUSD gives a fallback unless a block is authored for the kind of time that is asked about. */
static bool hides_fallback(const usd_property *property, double time) {
    if (!isnan(time)) {
        return usd_property_is_animated(property);
    }
    for (const opinion *at = property ? &property->strongest : NULL; at; at = at->weaker) {
        if (at->source->property.has_default) {
            return true;
        }
    }
    return false;
}

static heddle_status find_property(usd_editor *editor, arena *memory, const char *path,
                                   found_property *found) {
    const char *prim_path;
    const char *name;
    const usd_prim *prim;
    TRY(split_property_path(memory, path, &prim_path, &name));
    TRY(usd_editor_prim(editor, prim_path, &prim));
    *found = property_of(prim, memory, name);
    if (found->definition.type_name) {
        return HEDDLE_OK;
    }
    string_list names = property_names(memory, prim);
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s has no property %s; the nearest are: %s", prim_path,
                name, list_nearest(memory, name, names.items, names.count));
}

void usd_value_to_host(arena *memory, const usd_value *source, heddle_value *value) {
    static const heddle_scalar scalars[] = {
        [USD_SCALAR_BOOL] = HEDDLE_SCALAR_BOOL,   [USD_SCALAR_INT] = HEDDLE_SCALAR_INT32,
        [USD_SCALAR_INT64] = HEDDLE_SCALAR_INT64, [USD_SCALAR_UINT64] = HEDDLE_SCALAR_UINT64,
        [USD_SCALAR_FLOAT] = HEDDLE_SCALAR_FLOAT, [USD_SCALAR_DOUBLE] = HEDDLE_SCALAR_DOUBLE,
        [USD_SCALAR_TEXT] = HEDDLE_SCALAR_TEXT,   [USD_SCALAR_ASSET] = HEDDLE_SCALAR_TEXT};
    value->scalar = scalars[source->scalar];
    value->is_array = source->is_array;
    value->components = (size_t)source->components;
    value->count = source->count;
    value->data = usd_value_is_numeric(source)
                      ? arena_copy(memory, source->data, usd_value_bytes(source))
                      : (const void *)copy_strings(memory, source->data, source->count).items;
}

heddle_status usd_editor_get(usd_editor *editor, arena *memory, const char *path, double time,
                             heddle_value *value) {
    found_property found;
    TRY(find_property(editor, memory, path, &found));
    *value = (heddle_value){.type = string_copy(memory, found.definition.type_name)};
    const char *interpolation = usd_property_metadata_text(found.authored, "interpolation");
    value->interpolation = interpolation ? string_copy(memory, interpolation) : NULL;
    const string_list *targets = usd_property_targets(found.authored);
    usd_value listed = {.scalar = USD_SCALAR_TEXT,
                        .is_array = true,
                        .components = 1,
                        .count = targets->count,
                        .data = targets->items};
    const usd_value *source = string_equal(found.definition.type_name, "rel")
                                  ? &listed
                                  : usd_property_value_at(found.authored, time, &editor->scratch);
    if (!source && !hides_fallback(found.authored, time)) {
        source = found.definition.fallback;
    }
    if (source) {
        usd_value_to_host(memory, source, value);
    }
    return HEDDLE_OK;
}

heddle_status usd_editor_targets(usd_editor *editor, arena *memory, const char *path,
                                 string_list *targets) {
    found_property found;
    TRY(find_property(editor, memory, path, &found));
    const string_list *composed = usd_property_targets(found.authored);
    *targets = copy_strings(memory, composed->items, composed->count);
    return HEDDLE_OK;
}
