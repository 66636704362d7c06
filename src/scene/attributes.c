/* Readers of attributes that also check the value. */
#include <math.h>

#include "scene/loader.h"

bool is_listed(const char *name, const char *const *list) {
    while (*list && !string_equal(name, *list)) {
        list++;
    }
    return *list != NULL;
}

bool has_value(const usd_prim *prim, const char *name) {
    return usd_property_value(usd_prim_property(prim, name)) != NULL;
}

bool is_in_range(double number) {
    return fabs(number) <= SCENE_MAX_MAGNITUDE;
}

bool is_singular(const matrix4 *transform) {
    const double (*at)[4] = transform->at;
    double determinant = 0;
    double terms = 0;
    for (int first = 0; first < 3; first++) {
        double even = at[0][first] * at[1][(first + 1) % 3] * at[2][(first + 2) % 3];
        double odd = at[0][first] * at[1][(first + 2) % 3] * at[2][(first + 1) % 3];
        determinant += even - odd;
        terms += fabs(even) + fabs(odd);
    }
    return fabs(determinant) <= 1e-6 * terms;
}

heddle_status read_finite(const usd_prim *prim, const char *name, int components, double *numbers) {
    TRY(usd_read_numbers(prim, name, components, numbers));
    for (int index = 0; index < components; index++) {
        if (!is_in_range(numbers[index])) {
            return USD_FAIL(prim, name, "%s must be finite and at most 1e15 in size", name);
        }
    }
    return HEDDLE_OK;
}

heddle_status read_not_negative(const usd_prim *prim, const char *name, double *number) {
    TRY(read_finite(prim, name, 1, number));
    return *number >= 0 ? HEDDLE_OK : USD_FAIL(prim, name, "%s must not be negative", name);
}

heddle_status read_whole_number(const usd_prim *prim, const char *name, int most, int *number) {
    double read = *number;
    TRY(read_finite(prim, name, 1, &read));
    if (read < 0 || read > most || read != floor(read)) {
        return USD_FAIL(prim, name, "%s must be a whole number from 0 to %d", name, most);
    }
    *number = (int)read;
    return HEDDLE_OK;
}

heddle_status read_positive(const usd_prim *prim, const char *name, double *number) {
    TRY(read_finite(prim, name, 1, number));
    return *number > 0 ? HEDDLE_OK : USD_FAIL(prim, name, "%s must be greater than 0", name);
}

heddle_status find_choice(const usd_prim *prim, const char *name, const char *token,
                          const char *const *choices, int *chosen) {
    int count = 0;
    for (; choices[count]; count++) {
        if (string_equal(token, choices[count])) {
            *chosen = count;
            return HEDDLE_OK;
        }
    }
    arena memory = {0};
    usd_error_set(prim, name, "\"%s\" is not valid for %s; use one of %s", token, name,
                  string_join(&memory, choices, count));
    arena_free(&memory);
    return HEDDLE_ERROR_SCENE;
}

heddle_status read_choice(const usd_prim *prim, const char *name, const char *const *choices,
                          int *chosen) {
    const char *token = NULL;
    TRY(usd_read_text(prim, name, &token));
    return token ? find_choice(prim, name, token, choices, chosen) : HEDDLE_OK;
}
