#include "usd/schema/schema.h"

#include <string.h>

#include "usd/schema/table.h"
#include "usd/usda/usda.h"

static const schema_row *const tables[] = {openusd_rows, newton_rows, physx_rows, sensor_rows};

/* A schema as a prim has it. */
typedef struct schema_use {
    const char *name; /* with the instance */
    const schema_row *heading;
    const char *instance; /* "" unless it is applied with one */
} schema_use;

static bool is_heading(const schema_row *row) {
    return row->kind < ROW_BUILT_IN;
}

static bool is_api(const schema_row *heading) {
    return heading->kind == ROW_API || heading->kind == ROW_MULTIPLE;
}

static const schema_row *find_heading(const char *name, size_t length) {
    for (size_t table = 0; length && table < COUNT_OF(tables); table++) {
        for (const schema_row *row = tables[table]; row->kind != ROW_END; row++) {
            if (is_heading(row) && row->name[0] == name[0] &&
                strncmp(row->name, name, length) == 0 && !row->name[length]) {
                return row;
            }
        }
    }
    return NULL;
}

static const schema_row *find_type(const char *name) {
    const schema_row *heading = find_heading(name, strlen(name));
    return heading && !is_api(heading) ? heading : NULL;
}

bool usd_type_is_a(const char *type_name, const char *base) {
    const schema_row *type = find_type(type_name);
    while (type && !string_equal(type->name, base)) {
        type = find_type(type->type);
    }
    return type != NULL;
}

static const char *fill_pattern(arena *memory, const char *pattern, const char *instance) {
    const char *star = strchr(pattern, '*');
    return star ? string_format(memory, "%.*s%s%s", (int)(star - pattern), pattern, instance,
                                star + 1)
                : pattern;
}

static void use_api(arena *memory, name_table *uses, const char *name);

static void use_built_ins(arena *memory, name_table *uses, const schema_use *owner) {
    for (const schema_row *row = owner->heading + 1; row->kind == ROW_BUILT_IN; row++) {
        use_api(memory, uses, fill_pattern(memory, row->name, owner->instance));
    }
}

/* Passes over an unknown schema, and one that lacks its instance name or should have none. */
static void use_api(arena *memory, name_table *uses, const char *name) {
    size_t length = strcspn(name, ":");
    schema_use use = {name, find_heading(name, length), name + length + (name[length] == ':')};
    if (use.heading && use.heading->kind == (use.instance[0] ? ROW_MULTIPLE : ROW_API) &&
        !name_table_find(uses, name)) {
        name_table_add(memory, uses, arena_copy(memory, &use, sizeof use));
        use_built_ins(memory, uses, &use);
    }
}

/* Of schema_use, strongest first. */
static name_table find_uses(arena *memory, const char *type_name, const string_list *api_schemas) {
    name_table uses = {0};
    const schema_row *type = find_type(type_name);
    for (type = type && type->kind == ROW_TYPE ? type : NULL; type; type = find_type(type->type)) {
        schema_use use = {type->name, type, ""};
        name_table_add(memory, &uses, arena_copy(memory, &use, sizeof use));
    }
    for (size_t index = 0, types = uses.count; index < types; index++) {
        use_built_ins(memory, &uses, uses.items[index]);
    }
    for (size_t index = 0; index < api_schemas->count; index++) {
        use_api(memory, &uses, api_schemas->items[index]);
    }
    return uses;
}

/* Whether a row's name matches. `instance` is then the part that its "*" stands for, if any. */
static bool matches(const schema_row *row, const char *name, blob *instance) {
    if (row->kind == ROW_BUILT_IN || row->name[0] != name[0]) {
        return false;
    }
    const char *star = strchr(row->name, '*');
    if (!star) {
        *instance = (blob){"", 0};
        return string_equal(row->name, name);
    }
    size_t before = (size_t)(star - row->name);
    size_t around = before + strlen(star + 1);
    size_t length = strlen(name);
    if (length <= around || strncmp(row->name, name, before) != 0) {
        return false;
    }
    *instance = (blob){name + before, length - around};
    return string_ends_with(name, star + 1);
}

static const schema_row *find_property(const schema_use *use, const char *name) {
    for (const schema_row *row = use->heading + 1; !is_heading(row); row++) {
        blob instance;
        if (matches(row, name, &instance) && instance.size == strlen(use->instance) &&
            memcmp(instance.data, use->instance, instance.size) == 0) {
            return row;
        }
    }
    return NULL;
}

/* As in OpenUSD, a weaker schema that agrees on the type may supply the fallback. */
static const char *find_fallback(const name_table *uses, size_t strongest, const char *name,
                                 const schema_row *declared) {
    for (size_t index = strongest; index < uses->count; index++) {
        const schema_row *row = find_property(uses->items[index], name);
        if (row && row->fallback[0] && string_equal(row->type, declared->type)) {
            return row->fallback;
        }
    }
    return NULL;
}

bool schema_property(const char *type_name, const string_list *api_schemas, const char *name,
                     arena *memory, usd_definition *definition) {
    name_table uses = find_uses(memory, type_name, api_schemas);
    for (size_t index = 0; index < uses.count; index++) {
        const schema_row *row = find_property(uses.items[index], name);
        if (row) {
            *definition = (usd_definition){row->type, row->kind == ROW_UNIFORM, NULL};
            const char *fallback = find_fallback(&uses, index, name, row);
            return !fallback || usda_read_value(memory, "schema", row->type, fallback,
                                                &definition->fallback) == HEDDLE_OK;
        }
    }
    return false;
}

string_list schema_property_names(const char *type_name, const string_list *api_schemas,
                                  arena *memory) {
    name_table uses = find_uses(memory, type_name, api_schemas);
    string_list names = {0};
    string_map seen = {0};
    for (size_t index = 0; index < uses.count; index++) {
        schema_use *use = uses.items[index];
        for (const schema_row *row = use->heading + 1; !is_heading(row); row++) {
            const char *name = fill_pattern(memory, row->name, use->instance);
            if (row->kind != ROW_BUILT_IN && !string_map_get(&seen, name)) {
                string_map_put(memory, &seen, name, use);
                ARRAY_PUSH(memory, &names, name);
            }
        }
    }
    return names;
}

string_list schema_applied(const char *type_name, const string_list *api_schemas, arena *memory) {
    name_table uses = find_uses(memory, type_name, api_schemas);
    string_list names = {0};
    for (size_t index = 0; index < uses.count; index++) {
        const schema_use *use = uses.items[index];
        if (is_api(use->heading)) {
            ARRAY_PUSH(memory, &names, use->name);
        }
    }
    return names;
}

/* The name to apply, or NULL if the schema itself does not define the property. An instance name
 * with a colon is passed over, or "collection:*" would claim all of a collection's properties. */
static const char *name_if_defining(arena *memory, const schema_row *heading, const char *name) {
    for (const schema_row *row = heading + 1; !is_heading(row); row++) {
        blob instance;
        if (matches(row, name, &instance) && !memchr(instance.data, ':', instance.size)) {
            return string_format(memory, "%s%s%.*s", heading->name, instance.size ? ":" : "",
                                 (int)instance.size, instance.data);
        }
    }
    return NULL;
}

string_list usd_schemas_defining(const char *name, arena *memory) {
    string_list names = {0};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (const schema_row *row = tables[table]; row->kind != ROW_END; row++) {
            const char *schema = is_api(row) ? name_if_defining(memory, row, name) : NULL;
            if (schema) {
                ARRAY_PUSH(memory, &names, schema);
            }
        }
    }
    return names;
}

bool usd_schema_property(const usd_prim *prim, const char *name, arena *memory,
                         usd_definition *definition) {
    return schema_property(usd_prim_type(prim), usd_prim_api_schemas(prim), name, memory,
                           definition);
}

string_list usd_schema_property_names(const usd_prim *prim, arena *memory) {
    return schema_property_names(usd_prim_type(prim), usd_prim_api_schemas(prim), memory);
}

string_list usd_schema_applied(const usd_prim *prim, arena *memory) {
    return schema_applied(usd_prim_type(prim), usd_prim_api_schemas(prim), memory);
}
