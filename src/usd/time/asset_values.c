#include "usd/time/asset_values.h"

#include "usd/expression.h"

const char *asset_named_by(composer *state, arena *memory, const char *file, const char *written) {
    const char *asset = asset_path_anchor(memory, file, written);
    return written[0] == '.' ? asset : asset_search(&state->document->assets, memory, file, asset);
}

static heddle_status evaluate_path(const value_origin *origin, const char **path) {
    composer *state = origin->state;
    const char *written = *path;
    const char *result = NULL;
    *path = "";
    if (expression_evaluate(state->memory, written, &origin->stack->variables, &result) !=
        HEDDLE_OK) {
        return composer_warn(state, origin->place, origin->prim_path,
                             "the asset path %s is left empty: %s", written, error_message());
    }
    if (result) {
        *path = asset_named_by(state, state->memory, origin->source->file, result);
    }
    return HEDDLE_OK;
}

heddle_status assets_evaluate(const value_origin *origin, const usd_value **value) {
    if (!*value || (*value)->scalar != USD_SCALAR_ASSET) {
        return HEDDLE_OK;
    }
    arena *memory = origin->state->memory;
    const array_edit *edit = value_as_edit(*value);
    const usd_value *written = edit ? &edit->literals : *value;
    const char *const *paths = written->data;
    const char **evaluated = NULL;
    for (size_t index = 0; index < written->count; index++) {
        if (expression_is(paths[index])) {
            evaluated = evaluated ? evaluated : arena_copy(memory, paths, usd_value_bytes(written));
            TRY(evaluate_path(origin, &evaluated[index]));
        }
    }
    if (evaluated) {
        usd_value *copy = arena_copy(memory, written, sizeof *written);
        copy->keeps_spelling = false;
        copy->data = evaluated;
        *value = edit ? edit_with_literals(memory, edit, copy) : copy;
    }
    return HEDDLE_OK;
}

heddle_status assets_evaluate_track(const value_origin *origin, sample_track *track) {
    time_sample *copies = NULL;
    for (size_t index = 0; index < track->count; index++) {
        const usd_value *value = track->items[index].value;
        if (value && value->scalar != USD_SCALAR_ASSET) {
            break;
        }
        TRY(assets_evaluate(origin, &value));
        if (value != track->items[index].value) {
            if (!copies) {
                track->items = copies =
                    arena_copy(origin->state->memory, track->items, track->count * sizeof *copies);
            }
            copies[index].value = value;
        }
    }
    return HEDDLE_OK;
}
