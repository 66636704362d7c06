/* Taking up the nodes' files that have changed on disk. */
#include "nodes/values/inputs.h"
#include "nodes/wiring/blueprint.h"

static void watch_asset(watched_node *self, const char *asset) {
    if (asset && asset[0] && usd_asset_is_file(asset)) {
        watch_add(&self->code, asset);
    }
}

/* A source that cannot be read, or that has a mistake, is reported by whoever compiles it. */
static string_list find_includes(arena *scratch, node_definition definition) {
    user_source source;
    if (string_ends_with(string_lower(scratch, definition.source), ".cu") &&
        user_source_read(scratch, NULL, definition.source, definition.function, &source) ==
            HEDDLE_OK) {
        return source.includes.sought;
    }
    diagnostics unheard = {0};
    definition.document = NULL;
    definition.shader = NULL;
    heddle_status status = node_definition_open_shader(scratch, &definition, &unheard);
    (void)status;
    diagnostics_free(&unheard);
    return definition.shader ? definition.shader->source.includes.sought : (string_list){0};
}

static void watch_includes(watched_node *self) {
    if (!usd_asset_is_file(self->runner.definition.source)) {
        return;
    }
    arena scratch = {0};
    string_list sought = find_includes(&scratch, self->runner.definition);
    for (size_t index = 0; index < sought.count; index++) {
        watch_asset(self, sought.items[index]);
    }
    arena_free(&scratch);
}

void watch_code(watched_node *self) {
    watch_clear(&self->code);
    watch_asset(self, self->runner.definition.source);
    watch_asset(self, self->runner.definition.script);
    watch_includes(self);
}

/* NULL unless the input is an asset that is a file. */
static const char *file_of(const script_value_input *input) {
    bool is_asset = input->value->scalar == USD_SCALAR_ASSET && !input->value->is_array;
    const char *path = is_asset ? *(const char *const *)input->value->data : "";
    return path[0] && usd_asset_is_file(path) ? path : NULL;
}

/* An input can be set to another file at any time, so the watch starts from what the node holds. */
static bool assets_have_changed(watched_node *self) {
    const script_value_input *inputs = node_values_inputs(self->runner.values);
    const script_value_input *end = inputs + self->runner.definition.values.count;
    uint64_t versions = 0;
    for (const script_value_input *input = inputs; input < end; input++) {
        versions += file_of(input) ? input->version : 0;
    }
    if (versions != self->asset_versions) {
        self->asset_versions = versions;
        watch_clear(&self->assets);
        for (const script_value_input *input = inputs; input < end; input++) {
            if (file_of(input)) {
                watch_add_read(&self->assets, file_of(input), input->contents);
            }
        }
    }
    return watch_has_changed(&self->assets);
}

static void note_changes(watched_node *self) {
    bool has_new_code = watch_has_changed(&self->code);
    if (has_new_code) {
        watch_code(self);
    }
    if (assets_have_changed(self) || has_new_code) {
        self->is_behind = self->is_unreported = true;
    }
}

/* Replaces the nodes that are behind their files: all, or those of one source that are newly so. */
static heddle_status catch_up(node_set *set, const char *source, bool *changed) {
    for (size_t index = 0; index < set->nodes.count; index++) {
        watched_node *next = watched(set->nodes.items[index]);
        next->is_chosen =
            source ? next->is_unreported && string_equal(next->runner.definition.source, source)
                   : next->is_behind;
    }
    heddle_status status = assemble(set, set->in_force->stage);
    for (size_t index = 0; index < set->nodes.count; index++) {
        watched(set->nodes.items[index])->is_chosen = false;
    }
    *changed = *changed || status == HEDDLE_OK;
    return status;
}

static bool ends_reloading(heddle_status status) {
    return status == HEDDLE_ERROR_DEVICE || status == HEDDLE_ERROR_CANCELLED;
}

/* So that a mistake in one file does not hold back the others. */
static heddle_status catch_up_singly(arena *scratch, node_set *set, const string_list *sources,
                                     bool *changed) {
    heddle_status first = HEDDLE_OK;
    text failures = {.memory = scratch};
    for (size_t index = 0; index < sources->count; index++) {
        heddle_status status = catch_up(set, sources->items[index], changed);
        if (ends_reloading(status)) {
            return status;
        }
        if (status != HEDDLE_OK) {
            text_append(&failures, "%s%s", first == HEDDLE_OK ? "" : "\n", error_message());
            first = first == HEDDLE_OK ? status : first;
        }
    }
    return first == HEDDLE_OK ? HEDDLE_OK : FAIL(first, "%s", failures.data);
}

static heddle_status reload(arena *scratch, node_set *set, bool *changed) {
    string_list sources = {0};
    bool has_older_edits = false;
    for (size_t index = 0; index < set->nodes.count; index++) {
        watched_node *next = watched(set->nodes.items[index]);
        note_changes(next);
        has_older_edits = has_older_edits || (next->is_behind && !next->is_unreported);
        if (next->is_unreported &&
            !string_list_contains(&sources, next->runner.definition.source)) {
            ARRAY_PUSH(scratch, &sources, string_copy(scratch, next->runner.definition.source));
        }
    }
    if (!sources.count) {
        return HEDDLE_OK;
    }
    /* First all together, as an edit that failed may have been waiting for this one. */
    heddle_status status = catch_up(set, NULL, changed);
    if (status != HEDDLE_OK && !ends_reloading(status) && (has_older_edits || sources.count > 1)) {
        status = catch_up_singly(scratch, set, &sources, changed);
    }
    for (size_t index = 0; !ends_reloading(status) && index < set->nodes.count; index++) {
        watched(set->nodes.items[index])->is_unreported = false;
    }
    return status;
}

heddle_status node_set_reload(node_set *set, bool *changed) {
    arena scratch = {0};
    *changed = false;
    heddle_status status = reload(&scratch, set, changed);
    arena_free(&scratch);
    if (*changed) {
        launcher_hurry(set->shared.launches);
    }
    return status;
}
