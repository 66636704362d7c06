/* Setting properties in the top layer. */
#include <string.h>

#include "usd/edit/editor.h"
#include "usd/stage.h"

static const char connect_suffix[] = ".connect";

/* One call of set. What it learns from the composed prim is copied, as writing drops that. */
typedef struct assignment {
    const char *prim_path, *name;
    bool is_connection;
    double time;
    heddle_value value;
    const char *type_name;
    bool is_uniform, is_custom;
    bool has_interpolation;
    string_list op_order; /* the new xformOpOrder, if it changes */
} assignment;

heddle_status usd_host_value_check(const heddle_value *given, heddle_value *value) {
    enum { SCALAR_LIMIT = INT32_MAX };
    *value = *given;
    value->components = given->components ? given->components : 1;
    value->count = given->is_array || given->count ? given->count : 1;
    if (value->scalar == HEDDLE_SCALAR_NONE) {
        return HEDDLE_OK;
    }
    if ((unsigned)value->scalar > HEDDLE_SCALAR_TEXT || (value->count && !value->data) ||
        (!value->is_array && value->count != 1) ||
        value->count > SCALAR_LIMIT / value->components) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the value is malformed; give a heddle_scalar and data, is_array if there are "
                    "several elements, and at most %d numbers",
                    SCALAR_LIMIT);
    }
    size_t texts = value->scalar == HEDDLE_SCALAR_TEXT ? value->count * value->components : 0;
    for (size_t index = 0; index < texts; index++) {
        if (!((const char *const *)value->data)[index]) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "string %zu is NULL; pass a valid one", index);
        }
    }
    return HEDDLE_OK;
}

/* Whether anyone may add names like this to the prim. A light's inputs are its schema's. */
static bool is_open_name(const usd_prim *prim, const char *name) {
    static const char *const prefixes[] = {"xformOp:", "primvars:",        "outputs:",    "info:",
                                           "heddle:",  "material:binding", "omni:rtx:aov"};
    for (size_t index = 0; index < COUNT_OF(prefixes); index++) {
        if (string_starts_with(name, prefixes[index])) {
            return true;
        }
    }
    return string_starts_with(name, "inputs:") && !strstr(usd_prim_type(prim), "Light");
}

/* The API schema without which the property would do nothing; NULL if there is none. */
static const char *missing_schema(arena *memory, const usd_prim *prim, const char *name) {
    if (string_starts_with(name, "material:binding")) { /* its schema declares no property */
        return string_list_contains(usd_prim_api_schemas(prim), "MaterialBindingAPI")
                   ? NULL
                   : "MaterialBindingAPI";
    }
    usd_definition definition;
    if (!strchr(name, ':') || is_open_name(prim, name) ||
        usd_schema_property(prim, name, memory, &definition)) {
        return NULL;
    }
    string_list schemas = usd_schemas_defining(name, memory);
    bool is_material = string_equal(usd_prim_type(prim), "Material");
    for (size_t index = 0; index < schemas.count; index++) {
        if ((strstr(schemas.items[index], "MaterialAPI") != NULL) == is_material) {
            return schemas.items[index];
        }
    }
    return schemas.count ? schemas.items[0] : NULL;
}

/* For a new property that no schema of the prim defines. */
static heddle_status check_new_name(usd_editor *editor, const usd_prim *prim,
                                    const assignment *job) {
    arena *memory = &editor->scratch;
    if (string_starts_with(job->name, "xformOp:") && !transform_op_type(job->name)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "that is not a transform op; use one such as xformOp:translate, "
                    "xformOp:rotateXYZ, xformOp:orient, xformOp:scale or xformOp:transform");
    }
    if (job->value.type || transform_op_type(job->name) ||
        !usd_type_is_a(usd_prim_type(prim), "Typed")) {
        return HEDDLE_OK;
    }
    string_list names = property_names(memory, prim);
    if (is_open_name(prim, job->name)) {
        /* Only a slip counts here, so the namespace must not make the name seem long. */
        string_list declared = usd_schema_property_names(prim, memory);
        const char *meant = find_misspelt(job->name, declared.items, declared.count);
        if (!meant || strlen(strchr(job->name, ':')) < strlen(":color")) {
            return HEDDLE_OK;
        }
    }
    return diagnostics_warn(editor->report,
                            "%s: a %s has no property %s, so it is set as a custom one; the "
                            "nearest are: %s. If it is meant, give its type",
                            job->prim_path, usd_prim_type(prim), job->name,
                            list_nearest(memory, job->name, names.items, names.count));
}

static heddle_status choose_type(usd_editor *editor, const usd_prim *prim, assignment *job) {
    found_property found = property_of(prim, &editor->scratch, job->name);
    const char *given = job->value.type;
    const char *type = found.definition.type_name;
    if (type && given && !string_equal(type, given)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "its type is %s, not %s; leave the type out", type,
                    given);
    }
    job->is_uniform = found.definition.is_uniform ||
                      (found.authored && found.authored->strongest.source->property.is_uniform);
    job->has_interpolation = usd_property_metadata_text(found.authored, "interpolation") != NULL;
    if (!type) {
        TRY(check_new_name(editor, prim, job));
        job->is_custom = !is_open_name(prim, job->name);
        const heddle_value none = {0};
        type = given ? given
                     : guess_type(&editor->scratch, job->name,
                                  job->is_connection ? &none : &job->value);
    }
    if (!type) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it is new, and the value does not tell its type; give one, such as "
                    "float3[], or opaque for a node's port");
    }
    job->type_name = string_copy(&editor->document->memory, type);
    return HEDDLE_OK;
}

static heddle_status plan_op_order(usd_editor *editor, const usd_prim *prim, assignment *job) {
    if (!transform_op_type(job->name) || job->is_connection ||
        job->value.scalar == HEDDLE_SCALAR_NONE) {
        return HEDDLE_OK;
    }
    const usd_value *order = usd_property_value_at(usd_prim_property(prim, "xformOpOrder"),
                                                   USD_DEFAULT_TIME, &editor->scratch);
    job->op_order = transform_order_with(&editor->scratch, order, job->name);
    const char *type = usd_prim_type(prim);
    if (usd_type_is_a(type, "Xformable") || (type[0] && !usd_type_is_a(type, "Typed"))) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(editor->report,
                            "%s: a prim %s%s has no transform, so %s does nothing; call "
                            "define(\"%s\", \"Xform\")",
                            job->prim_path, type[0] ? "of type " : "without a type", type,
                            job->name, job->prim_path);
}

static heddle_status plan(usd_editor *editor, assignment *job) {
    const usd_prim *prim;
    TRY(usd_editor_prim(editor, job->prim_path, &prim));
    TRY(check_outside_instances(editor, job->prim_path));
    const char *schema = missing_schema(&editor->scratch, prim, job->name);
    if (schema && job->value.scalar != HEDDLE_SCALAR_NONE) {
        journal_list_item(editor, journal_prim(editor, job->prim_path), "apiSchemas",
                          (list_item){.text = schema});
        TRY(usd_editor_prim(editor, job->prim_path, &prim));
    }
    TRY(choose_type(editor, prim, job));
    return plan_op_order(editor, prim, job);
}

/* In place, so that samples given in any order take memory in proportion to their number. */
static void write_sample(usd_editor *editor, spec *attribute, time_sample sample) {
    size_t count = attribute->property.samples.count;
    size_t position = count;
    while (position && attribute->property.samples.items[position - 1].time >= sample.time) {
        position--;
    }
    bool is_new =
        position == count || attribute->property.samples.items[position].time != sample.time;
    if (is_new) {
        ARRAY_PUSH(&editor->document->memory, &attribute->property.samples, sample);
    }
    time_sample *slot = &attribute->property.samples.items[position];
    size_t moved_bytes = is_new ? (count - position) * sizeof sample : 0;
    journal_remember(editor, slot, moved_bytes + sizeof sample);
    memmove(slot + 1, slot, moved_bytes);
    *slot = sample;
    attribute->property.has_samples = true;
}

static heddle_status write_default(usd_editor *editor, const assignment *job, spec *attribute,
                                   const usd_value *value) {
    attribute->property.has_default = true;
    attribute->property.blocks_animation = false;
    attribute->property.default_value = value;
    if (!value) {
        memset(&attribute->property.samples, 0, sizeof attribute->property.samples);
        attribute->property.has_samples = false;
        attribute->property.spline = NULL;
    }
    if (!attribute->property.samples.count && !attribute->property.spline) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(editor->report,
                            "%s: %s is animated, which outweighs its default value; set it to "
                            "None first, or give a time",
                            job->prim_path, job->name);
}

static heddle_status write_interpolation(usd_editor *editor, const assignment *job, spec *attribute,
                                         const usd_value *value) {
    static const char *known[] = {"constant", "uniform", "varying", "vertex", "faceVarying"};
    const string_list choices = {known, COUNT_OF(known), COUNT_OF(known)};
    const char *given = job->value.interpolation;
    if (given && !string_list_contains(&choices, given)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "\"%s\" is no interpolation; use one of: %s", given,
                    string_join(&editor->scratch, known, COUNT_OF(known)));
    }
    if (given) {
        journal_field(editor, attribute, "interpolation")->value = document_text(editor, given);
    } else if (value && value->count > 1 && !job->has_interpolation &&
               string_starts_with(job->name, "primvars:") &&
               !string_ends_with(job->name, ":indices")) {
        return diagnostics_warn(editor->report,
                                "%s: %s is constant, so only its first element counts; give an "
                                "interpolation, such as \"vertex\"",
                                job->prim_path, job->name);
    }
    return HEDDLE_OK;
}

static heddle_status write_property(usd_editor *editor, const assignment *job) {
    bool is_relationship = string_equal(job->type_name, "rel");
    bool is_timed = !isnan(job->time);
    if (is_timed && (is_relationship || job->is_connection || job->is_uniform)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "it cannot vary with time; give no time");
    }
    spec_kind kind = is_relationship ? SPEC_RELATIONSHIP : SPEC_ATTRIBUTE;
    spec *property =
        journal_property(editor, journal_prim(editor, job->prim_path), job->name, kind);
    if (property->kind != kind || (is_relationship && job->is_connection)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "it is %s; set it as one",
                    property->kind == SPEC_ATTRIBUTE ? "an attribute" : "a relationship");
    }
    property->type_name = job->type_name;
    property->property.is_uniform |= job->is_uniform;
    property->property.is_custom |= job->is_custom;
    const usd_value *value;
    if (job->is_connection) {
        TRY(convert_value(editor, job->type_name, &(heddle_value){0}, &value)); /* a known type */
    }
    if (is_relationship || job->is_connection) {
        return convert_targets(editor, job->prim_path, &job->value, &property->property.targets);
    }
    TRY(convert_value(editor, job->type_name, &job->value, &value));
    TRY(write_interpolation(editor, job, property, value));
    if (!is_timed) {
        return write_default(editor, job, property, value);
    }
    write_sample(editor, property, (time_sample){job->time, value});
    return HEDDLE_OK;
}

static heddle_status assign(usd_editor *editor, const heddle_value *value, assignment *job) {
    if (isinf(job->time)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the time is infinite; give a time code, or none");
    }
    TRY(usd_host_value_check(value, &job->value));
    TRY(plan(editor, job));
    TRY(write_property(editor, job));
    if (!job->op_order.count) {
        return HEDDLE_OK;
    }
    assignment order = {.prim_path = job->prim_path,
                        .name = "xformOpOrder",
                        .time = USD_DEFAULT_TIME,
                        .value = {.scalar = HEDDLE_SCALAR_TEXT,
                                  .data = job->op_order.items,
                                  .components = 1,
                                  .is_array = true,
                                  .count = job->op_order.count},
                        .type_name = "token[]",
                        .is_uniform = true};
    return write_property(editor, &order);
}

heddle_status usd_editor_set(usd_editor *editor, const char *path, double time,
                             const heddle_value *value) {
    assignment job = {.time = time};
    char *property_path = string_copy(&editor->scratch, path);
    char *suffix = strrchr(property_path, '.');
    if (suffix && suffix != strchr(property_path, '.') && string_equal(suffix, connect_suffix)) {
        job.is_connection = true;
        *suffix = '\0';
    }
    TRY(split_property_path(&editor->scratch, property_path, &job.prim_path, &job.name));
    TRY_AT(property_path, assign(editor, value, &job));
    return HEDDLE_OK;
}
