/* Taking up the nodes' files that have changed on disk. */
#include "nodes/wiring/blueprint.h"

static void watch_asset(watched_node *self, const char *asset) {
    if (asset && asset[0] && usd_asset_is_file(asset)) {
        watch_add(&self->files, asset);
    }
}

/* A source that cannot be read is reported by whoever compiles it. */
static void watch_includes(watched_node *self) {
    const node_definition *definition = &self->runner.definition;
    arena scratch = {0};
    user_source source;
    if (usd_asset_is_file(definition->source) &&
        string_ends_with(string_lower(&scratch, definition->source), ".cu") &&
        user_source_read(&scratch, NULL, definition->source, definition->function, &source) ==
            HEDDLE_OK) {
        for (size_t index = 0; index < source.includes.sought.count; index++) {
            watch_asset(self, source.includes.sought.items[index]);
        }
    }
    arena_free(&scratch);
}

static void watch_values(watched_node *self) {
    const node_definition *definition = &self->runner.definition;
    for (size_t index = 0; index < definition->values.count; index++) {
        const usd_value *value = definition->values.items[index].value;
        if (value->scalar == USD_SCALAR_ASSET && !value->is_array) {
            watch_asset(self, *(const char *const *)value->data);
        }
    }
}

void watch_node(watched_node *self) {
    arena_free(&self->files.memory);
    self->files = (file_watch){0};
    watch_asset(self, self->runner.definition.source);
    watch_asset(self, self->runner.definition.script);
    watch_includes(self);
    watch_values(self);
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
        watch_values(next); /* heddle_set may have named another file */
        next->is_unreported = next->is_unreported || watch_has_changed(&next->files);
        has_older_edits = has_older_edits || (next->is_behind && !next->is_unreported);
        if (!next->is_unreported) {
            continue;
        }
        watch_node(next);
        next->is_behind = true;
        if (!string_list_contains(&sources, next->runner.definition.source)) {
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
    return status;
}
