#include "usd/compose/composer.h"

#include <stdio.h>

enum {
    COMPOSED_PRIM_LIMIT = 4000000,
    PRIM_LIMIT = 20000000,
    OPINION_LIMIT = 100000000,
    WARNING_CAPACITY = 2048
};

void composer_free(composer *state) {
    arena_free(&state->scratch);
    arena_free(&state->shared);
    for (size_t depth = 0; depth < COUNT_OF(state->levels); depth++) {
        arena_free(&state->levels[depth].memory);
    }
}

heddle_status composer_check_size(const composer *state, usd_place place, const char *path) {
    if (state->composed_prims <= COMPOSED_PRIM_LIMIT && state->prims <= PRIM_LIMIT &&
        state->opinions <= OPINION_LIMIT) {
        return HEDDLE_OK;
    }
    return FAIL_AT(HEDDLE_ERROR_SCENE, place,
                   "%s: the stage exceeds the limit of %d prims, %d with those beneath instances, "
                   "or %d opinions; look for "
                   "references that multiply, and make copies with environments",
                   path, COMPOSED_PRIM_LIMIT, PRIM_LIMIT, OPINION_LIMIT);
}

heddle_status composer_warn(composer *state, usd_place place, const char *path, const char *format,
                            ...) {
    char problem[WARNING_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    plain_format_list(problem, sizeof problem, format, arguments);
    va_end(arguments);

    char key[2 * WARNING_CAPACITY];
    snprintf(key, sizeof key, "%d:%s:%s", place.line, problem, place.file);
    if (string_map_get(&state->warned, key)) {
        return HEDDLE_OK;
    }
    char *kept = string_copy(&state->shared, key);
    string_map_put(&state->shared, &state->warned, kept, kept);
    return diagnostics_warn(state->report, USD_PLACE_FORMAT ": %s: %s", USD_PLACE_ARGUMENTS(place),
                            path, problem);
}

void key_append(text *key, const void *data, size_t bytes) {
    const unsigned char *octets = data;
    key->data =
        array_reserve(key->memory, key->data, &key->capacity, key->length + 2 * bytes + 1, 1);
    for (size_t index = 0; index < bytes; index++) {
        if (octets[index] <= 1) {
            key->data[key->length++] = 1;
        }
        key->data[key->length++] = (char)(octets[index] <= 1 ? octets[index] + 1 : octets[index]);
    }
    key->data[key->length] = '\0';
}
