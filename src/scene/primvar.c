#include "scene/primvar.h"

#include <stdio.h>

enum { NAME_CAPACITY = 64 };

static const char *interpolation_of(const usd_prim *prim, const char *name) {
    return usd_property_metadata_text(usd_prim_property(prim, name), "interpolation");
}

bool primvar_is_constant(const usd_prim *prim, const char *name) {
    const char *interpolation = interpolation_of(prim, name);
    return !interpolation || string_equal(interpolation, "constant");
}

heddle_status read_integers(const usd_prim *prim, const char *name, const usd_value **array) {
    TRY(usd_read_array(prim, name, 1, array));
    if (*array && (*array)->scalar != USD_SCALAR_INT && (*array)->scalar != USD_SCALAR_INT64) {
        return USD_FAIL(prim, name, "%s must be declared int[]", name);
    }
    return HEDDLE_OK;
}

heddle_status primvar_read(const usd_prim *prim, const char *name, primvar_rate fallback,
                           primvar *read) {
    static const char *const interpolations[] = {"constant", "uniform",     "vertex",
                                                 "varying",  "faceVarying", NULL};
    static const primvar_rate rates[] = {PER_PRIM, PER_FACE, PER_POINT, PER_POINT, PER_CORNER};
    *read = (primvar){.name = name, .rate = fallback};
    TRY(usd_read_array(prim, name, 3, &read->values));
    if (!read->values || !read->values->count) {
        read->values = NULL;
        return HEDDLE_OK;
    }
    const char *interpolation = interpolation_of(prim, name);
    if (interpolation) {
        int chosen = 0;
        TRY(find_choice(prim, name, interpolation, interpolations, &chosen));
        read->rate = rates[chosen];
    }
    char indices_name[NAME_CAPACITY];
    snprintf(indices_name, sizeof indices_name, "%s:indices", name);
    return read_integers(prim, indices_name, &read->indices);
}

heddle_status check_indices(const usd_prim *prim, const char *name, const usd_value *indices,
                            size_t count, const char *things) {
    for (size_t position = 0; indices && position < indices->count; position++) {
        double index = usd_value_number(indices, position);
        if (index < 0 || index >= (double)count) {
            return USD_FAIL(prim, name, "index %zu of %s is %.0f, but there are %zu %s", position,
                            name, index, count, things);
        }
    }
    return HEDDLE_OK;
}

heddle_status check_finite(const usd_prim *prim, const char *name, const usd_value *values) {
    for (size_t index = 0; index < values->count * values->components; index++) {
        if (!is_in_range(usd_value_number(values, index))) {
            return USD_FAIL(prim, name, "%s[%zu] must be finite and at most 1e15 in size", name,
                            index / values->components);
        }
    }
    return HEDDLE_OK;
}

heddle_status primvar_check(loader *load, const usd_prim *prim, primvar *checked, size_t count) {
    static const char *const elements[RATE_COUNT] = {"the whole prim", "each face", "each point",
                                                     "each corner of each face"};
    if (!checked->values) {
        return HEDDLE_OK;
    }
    size_t given = (checked->indices ? checked->indices : checked->values)->count;
    if (given != count) {
        omit(load, prim, "%s is ignored; with its interpolation it needs one %s for %s",
             checked->name, checked->indices ? "index" : "value", elements[checked->rate]);
        checked->values = NULL;
        return HEDDLE_OK;
    }
    TRY(check_indices(prim, checked->name, checked->indices, checked->values->count, "values"));
    /* Exporters give faces without an area normals of NaN, and shading passes over those. */
    return string_ends_with(checked->name, "normals")
               ? HEDDLE_OK
               : check_finite(prim, checked->name, checked->values);
}

double primvar_number(const primvar *source, size_t element, int component) {
    size_t index = source->indices ? (size_t)usd_value_number(source->indices, element) : element;
    return usd_value_number(source->values, index * 3 + component);
}
