#include "scene/primvar.h"

static const char *interpolation_of(const usd_prim *prim, const char *name) {
    return usd_property_metadata_text(usd_prim_property(prim, name), "interpolation");
}

bool primvar_is_constant(const usd_prim *prim, const char *name) {
    const char *interpolation = interpolation_of(prim, name);
    return !interpolation || string_equal(interpolation, "constant");
}

const usd_prim *primvar_owner(const usd_prim *prim, const char *name) {
    const usd_prim *owner = prim;
    while (owner && !has_value(owner, name)) {
        owner = usd_prim_parent(owner);
    }
    return owner && (owner == prim || primvar_is_constant(owner, name)) ? owner : NULL;
}

heddle_status read_integers(const usd_prim *prim, const char *name, const usd_value **array) {
    TRY(usd_read_array(prim, name, 1, array));
    if (*array && (*array)->scalar != USD_SCALAR_INT && (*array)->scalar != USD_SCALAR_INT64) {
        return USD_FAIL(prim, name, "%s must be declared int[]", name);
    }
    return HEDDLE_OK;
}

/* `read` has its name, its values and a fallback rate. */
static heddle_status read_layout(loader *load, const usd_prim *prim, primvar *read) {
    static const char *const interpolations[] = {"constant", "uniform",     "vertex",
                                                 "varying",  "faceVarying", NULL};
    static const primvar_rate rates[] = {PER_PRIM, PER_FACE, PER_POINT, PER_POINT, PER_CORNER};
    const char *name = read->name;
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
    return read_integers(prim, string_format(&load->scratch, "%s:indices", name), &read->indices);
}

heddle_status primvar_read(loader *load, const usd_prim *prim, const char *name,
                           primvar_rate fallback, primvar *read) {
    *read = (primvar){.name = name, .rate = fallback};
    TRY(usd_read_array(prim, name, 3, &read->values));
    return read_layout(load, prim, read);
}

heddle_status primvar_read_any(loader *load, const usd_prim *prim, const char *name,
                               primvar *read) {
    const usd_property *property = usd_prim_property(prim, name);
    *read = (primvar){.name = name, .values = usd_property_value(property), .rate = PER_PRIM};
    if (read->values && !usd_value_is_numeric(read->values)) {
        return USD_FAIL(prim, name, "a material reads %s, so it must hold numbers", name);
    }
    omit_if_animated(load, prim, property);
    return read_layout(load, prim, read);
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
    if (string_equal(checked->name, DISPLAY_COLOR)) {
        return check_finite(prim, checked->name, checked->values);
    }
    /* Exporters give faces without an area normals of NaN, and shading passes over those. */
    size_t numbers = string_ends_with(checked->name, "normals")
                         ? 0
                         : checked->values->count * checked->values->components;
    for (size_t index = 0; index < numbers; index++) {
        if (!is_in_range(usd_value_number(checked->values, index))) {
            omit(load, prim, "%s has numbers that are not finite, or over 1e15; they count as 0",
                 checked->name);
            break;
        }
    }
    return HEDDLE_OK;
}

double primvar_number(const primvar *source, size_t element, int component) {
    size_t index = source->indices ? (size_t)usd_value_number(source->indices, element) : element;
    int components = source->values->components;
    component = components == 1 ? 0 : component;
    return component < components ? usd_value_number(source->values, index * components + component)
                                  : 0;
}

scene_source primvar_source(const primvar *source, size_t element) {
    scene_source made = {.kind = FROM_VALUE};
    for (int component = 0; component < 3; component++) {
        double number = primvar_number(source, element, component);
        made.value[component] = is_in_range(number) ? (float)number : 0;
    }
    return made;
}
