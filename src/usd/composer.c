#include "usd/composer.h"

#include <stdio.h>

enum { WARNING_CAPACITY = 2048 };

heddle_status composer_warn(composer *state, usd_place place, const char *path, const char *format,
                            ...) {
    char problem[WARNING_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);

    char key[2 * WARNING_CAPACITY];
    snprintf(key, sizeof key, "%d:%s:%s", place.line, problem, place.file);
    if (string_map_get(&state->warned, key)) {
        return HEDDLE_OK;
    }
    char *kept = string_copy(state->memory, key);
    string_map_put(state->memory, &state->warned, kept, kept);
    return diagnostics_warn(state->report, "%s:%d: %s: %s", place.file, place.line, path, problem);
}
