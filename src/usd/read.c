/* Reads attributes as the types that the caller needs, and words the errors. */
#include "usd/value_type.h"

enum { PROBLEM_CAPACITY = 4096 };

void usd_error_set(const usd_prim *prim, const char *property, const char *format, ...) {
    char problem[PROBLEM_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    plain_format_list(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const usd_property *named = property ? usd_prim_property(prim, property) : NULL;
    usd_place place = named ? usd_property_place(named) : usd_prim_place(prim);
    error_set(USD_PLACE_FORMAT ": %s: %s", USD_PLACE_ARGUMENTS(place), usd_prim_path(prim),
              problem);
}

static heddle_status check_numeric(const usd_prim *prim, const usd_property *property,
                                   int components, bool is_array) {
    const usd_value *value = usd_property_value(property);
    if (usd_value_is_numeric(value) && value->components == components &&
        value->is_array == is_array) {
        return HEDDLE_OK;
    }
    const char *name = usd_property_name(property);
    return USD_FAIL(prim, name, "%s is declared as %s; declare it with a type that holds %s%d %s%s",
                    name, usd_property_type(property), is_array ? "an array with " : "", components,
                    components == 1 ? "number" : "numbers", is_array ? " in each element" : "");
}

heddle_status usd_read_numbers(const usd_prim *prim, const char *name, int components,
                               double *numbers) {
    const usd_property *property = usd_prim_property(prim, name);
    const usd_value *value = usd_property_value(property);
    if (value) {
        TRY(check_numeric(prim, property, components, false));
        for (int index = 0; index < components; index++) {
            numbers[index] = usd_value_number(value, (size_t)index);
        }
    }
    return HEDDLE_OK;
}

heddle_status usd_read_array(const usd_prim *prim, const char *name, int components,
                             const usd_value **array) {
    const usd_property *property = usd_prim_property(prim, name);
    const usd_value *value = usd_property_value(property);
    if (value) {
        TRY(check_numeric(prim, property, components, true));
        *array = value;
    }
    return HEDDLE_OK;
}

heddle_status usd_read_text(const usd_prim *prim, const char *name, const char **string) {
    const usd_property *property = usd_prim_property(prim, name);
    const usd_value *value = usd_property_value(property);
    if (!value) {
        return HEDDLE_OK;
    }
    const char *found = value_text(value);
    if (!found) {
        return USD_FAIL(prim, name, "%s is declared as %s; declare it as a token, string or asset",
                        name, usd_property_type(property));
    }
    *string = found;
    return HEDDLE_OK;
}
