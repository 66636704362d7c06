#include "scene/physics/section.h"

#include <string.h>

#include "scene/physics/frames.h"

/* Schemas that bring another with them. */
static const struct {
    const char *applied, *implied;
} implications[] = {
    {"NewtonArticulationRootAPI", "PhysicsArticulationRootAPI"},
    {"NewtonCollisionAPI", "PhysicsCollisionAPI"},
    {"NewtonMeshCollisionAPI", "PhysicsCollisionAPI"},
    {"NewtonMeshCollisionAPI", "PhysicsMeshCollisionAPI"},
    {"NewtonMassAPI", "PhysicsMassAPI"},
    {"NewtonMaterialAPI", "PhysicsMaterialAPI"},
    {"MjcEqualityJointAPI", "NewtonMimicAPI"},
};

bool keep_status(physics_reader *reader, heddle_status status) {
    reader->status = reader->status == HEDDLE_OK ? status : reader->status;
    return reader->status == HEDDLE_OK;
}

static bool provides(const char *applied, const char *schema, const char *instance) {
    for (size_t index = 0; applied[0] != 'P' && index < COUNT_OF(implications); index++) {
        if (string_equal(applied, implications[index].applied) &&
            string_equal(schema, implications[index].implied)) {
            return true;
        }
    }
    if (!string_starts_with(applied, schema)) {
        return false;
    }
    const char *rest = applied + strlen(schema);
    return instance ? *rest == ':' && string_equal(rest + 1, instance) : !*rest;
}

bool has_schema(const physics_prim *at, const char *schema, const char *instance) {
    const string_list *applied = usd_prim_api_schemas(at->prim);
    for (size_t index = 0; index < applied->count; index++) {
        if (provides(applied->items[index], schema, instance)) {
            return true;
        }
    }
    return false;
}

string_list schema_instances(physics_reader *reader, const physics_prim *at, const char *schema) {
    const string_list *applied = usd_prim_api_schemas(at->prim);
    size_t length = strlen(schema);
    string_list names = {0};
    for (size_t index = 0; index < applied->count; index++) {
        if (string_starts_with(applied->items[index], schema) &&
            applied->items[index][length] == ':') {
            ARRAY_PUSH(reader->scratch, &names, applied->items[index] + length + 1);
        }
    }
    return names;
}

section open_instance(physics_reader *reader, physics_prim *at, const char *schema,
                      const char *instance, const char *prefix) {
    section opened = {reader, at, schema, instance, prefix, .is_applied = !schema};
    const string_list *applied = usd_prim_api_schemas(at->prim);
    for (size_t index = 0; schema && at->readings && index < applied->count; index++) {
        if (provides(applied->items[index], schema, instance)) {
            at->readings[usd_prim_property_count(at->prim) + index] = "";
            opened.is_applied = true;
        }
    }
    return opened;
}

section open_section(physics_reader *reader, physics_prim *at, const char *schema,
                     const char *prefix) {
    return open_instance(reader, at, schema, NULL, prefix);
}

void pass_over(physics_prim *at) {
    size_t count = usd_prim_property_count(at->prim) + usd_prim_api_schemas(at->prim)->count;
    for (size_t index = 0; index < count; index++) {
        at->readings[index] = "";
    }
}

const char *section_name(const section *from, const char *name) {
    text *full = &from->reader->name;
    size_t head = strcspn(from->prefix, "*");
    full->length = 0;
    text_append_bytes(full, from->prefix, head);
    if (from->prefix[head]) {
        text_append_bytes(full, from->instance, strlen(from->instance));
        text_append_bytes(full, from->prefix + head + 1, strlen(from->prefix + head + 1));
    }
    text_append_bytes(full, name, strlen(name));
    return full->data;
}

static void note_reading(const section *from, const usd_property *property) {
    size_t index = 0;
    while (usd_prim_property_at(from->at->prim, index) != property) {
        index++;
    }
    const char **reading = &from->at->readings[index];
    if (from->is_applied) {
        *reading = "";
    } else if (!*reading) {
        *reading = from->instance
                       ? string_format(from->reader->scratch, "%s:%s", from->schema, from->instance)
                       : from->schema;
    }
}

const usd_property *section_property(const section *from, const char *name) {
    const usd_property *property = usd_prim_property(from->at->prim, section_name(from, name));
    if (property && from->at->readings) {
        note_reading(from, property);
    }
    return from->is_applied && from->reader->status == HEDDLE_OK ? property : NULL;
}

bool section_has(const section *from, const char *name) {
    return usd_property_value(section_property(from, name)) != NULL;
}

/* What the number must be, or NULL if it is. */
static const char *broken_rule(number_rule rule, double number) {
    if (rule >= ANY_BOUND ? isnan(number) : !is_in_range(number)) {
        return rule >= ANY_BOUND ? "be a number" : "be finite and at most 1e15 in size";
    }
    if (rule == ABOVE_ZERO && number <= 0) {
        return "be greater than 0";
    }
    bool has_sign = rule == ANY_NUMBER || rule == ANY_BOUND;
    return number < 0 && !has_sign ? "not be negative" : NULL;
}

/* False if there is no valid value. */
static bool read_numbers(const section *from, const char *name, number_rule rule, int count,
                         double *numbers) {
    if (!section_has(from, name)) {
        return false;
    }
    const char *full = from->reader->name.data;
    keep_status(from->reader, usd_read_numbers(from->at->prim, full, count, numbers));
    for (int index = 0; index < count; index++) {
        const char *broken = broken_rule(rule, numbers[index]);
        if (broken) {
            REFUSE(from->reader, from->at, full, "%s must %s", full, broken);
        }
        if (!is_in_range(numbers[index])) {
            numbers[index] = copysign(INFINITY, numbers[index]);
        }
    }
    return from->reader->status == HEDDLE_OK;
}

double section_number(const section *from, const char *name, number_rule rule, double fallback) {
    double number = 0;
    return read_numbers(from, name, rule, 1, &number) ? number : fallback;
}

float section_gain(const section *from, const char *name, double factor) {
    double gain = section_number(from, name, BOUND_NOT_NEGATIVE, 0);
    return (float)fmin(gain * factor, SCENE_MAX_MAGNITUDE);
}

void section_limits(const section *from, const char *low, const char *high, double factor,
                    float *limits) {
    limits[0] = (float)(section_number(from, low, ANY_BOUND, -INFINITY) * factor);
    limits[1] = (float)(section_number(from, high, ANY_BOUND, INFINITY) * factor);
    if (limits[0] > limits[1] || limits[0] == INFINITY || limits[1] == -INFINITY) {
        const char *full = section_name(from, low);
        REFUSE(from->reader, from->at, full, "%s must be less than %s, or equal and finite", full,
               high);
    }
}

bool section_flag(const section *from, const char *name, bool fallback) {
    return section_number(from, name, ANY_NUMBER, fallback) != 0;
}

vector3d section_vector(const section *from, const char *name, number_rule rule) {
    vector3d read = {0};
    return read_numbers(from, name, rule, 3, read.at) ? read : (vector3d){0};
}

bool section_rotation(const section *from, const char *name, matrix4 *rotation) {
    double parts[4] = {0};
    bool is_set = read_numbers(from, name, ANY_NUMBER, 4, parts) &&
                  fabs(parts[0]) + fabs(parts[1]) + fabs(parts[2]) + fabs(parts[3]) > 1e-30;
    *rotation = is_set ? frame_from_quaternion(parts[0], (vector3d){{parts[1], parts[2], parts[3]}})
                       : matrix4_identity();
    return is_set;
}

const usd_value *section_array(const section *from, const char *name) {
    const usd_value *array = NULL;
    const char *full = section_has(from, name) ? from->reader->name.data : NULL;
    if (!full || !keep_status(from->reader, usd_read_array(from->at->prim, full, 1, &array))) {
        return NULL;
    }
    for (size_t index = 0; index < array->count; index++) {
        if (!is_in_range(usd_value_number(array, index))) {
            REFUSE(from->reader, from->at, full, "%s must hold finite numbers", full);
            return NULL;
        }
    }
    return array;
}

double array_number(const usd_value *array, size_t index, double fallback) {
    return array && index < array->count ? usd_value_number(array, index) : fallback;
}

const char *section_text(const section *from, const char *name) {
    const char *read = "";
    if (section_has(from, name)) {
        keep_status(from->reader, usd_read_text(from->at->prim, from->reader->name.data, &read));
    }
    return read;
}

int section_choice(const section *from, const char *name, const char *const *choices) {
    int chosen = 0;
    if (section_has(from, name)) {
        keep_status(from->reader,
                    read_choice(from->at->prim, from->reader->name.data, choices, &chosen));
    }
    return chosen;
}

static const string_list *read_paths(const section *from, const char *name) {
    const usd_property *property = section_property(from, name);
    if (usd_property_value(property)) {
        const char *full = usd_property_name(property);
        REFUSE(from->reader, from->at, full, "%s is declared as %s; write `rel %s = </Path>`", full,
               usd_property_type(property), full);
    }
    return usd_property_targets(property);
}

physics_prim_list section_targets(const section *from, const char *name) {
    physics_reader *reader = from->reader;
    const string_list *paths = read_paths(from, name);
    physics_prim_list found = {0};
    for (size_t index = 0; index < paths->count; index++) {
        physics_prim *target = string_map_get(&reader->prims_by_path, paths->items[index]);
        if (target) {
            ARRAY_PUSH(reader->scratch, &found, target);
        } else {
            omit(reader->load, from->at->prim,
                 "a target of %s is ignored, as it is no defined prim", reader->name.data);
        }
    }
    return found;
}

physics_prim *section_target(const section *from, const char *name) {
    physics_reader *reader = from->reader;
    const string_list *paths = read_paths(from, name);
    const char *full = reader->name.data;
    if (!paths->count) {
        return NULL;
    }
    physics_prim *target = string_map_get(&reader->prims_by_path, paths->items[0]);
    if (paths->count > 1) {
        REFUSE(reader, from->at, full, "%s has %zu targets; keep one", full, paths->count);
    } else if (!target) {
        REFUSE(reader, from->at, full, "%s names %s, which is no active, defined prim; correct it",
               full, paths->items[0]);
    }
    return target;
}
