/* The names of a shader's constants: "gain", "lights[1].color", or with the block, "Task.gain". */
#include <stdlib.h>
#include <string.h>

#include "nodes/pass/internal.h"

typedef struct field_name {
    const char *plain; /* without the subscripts */
    uint64_t subscripts[SHADER_MAX_AXES];
    int subscript_count;
    const char *after_bare; /* in `plain`, the latest part without one that comes before one */
} field_name;

static heddle_status parse_name(arena *scratch, const char *name, field_name *parsed) {
    char *plain = ARENA_NEW(scratch, char, strlen(name) + 1);
    const char *bare = NULL;
    *parsed = (field_name){.plain = plain};
    for (const char *next = name; *next; next++) {
        if (*next != '[') {
            bare = *next == '.' && next > name && next[-1] != ']' ? plain : bare;
            *plain++ = *next;
            continue;
        }
        size_t digits = strspn(next + 1, "0123456789");
        if (digits == 0 || next[digits + 1] != ']' || parsed->subscript_count == SHADER_MAX_AXES) {
            return FAIL(HEDDLE_ERROR_BINDING,
                        "'%s' is not a constant's name; write one like lights[1].color", name);
        }
        parsed->subscripts[parsed->subscript_count++] = strtoull(next + 1, NULL, 10);
        parsed->after_bare = bare;
        next += digits + 1;
    }
    return HEDDLE_OK;
}

static size_t block_of(const shader_interface *takes, size_t field) {
    size_t block = 0;
    while (field - takes->blocks.items[block].first_field >=
           takes->blocks.items[block].field_count) {
        block++;
    }
    return block;
}

static const char *full_name(arena *scratch, const shader_interface *takes, size_t field) {
    const shader_block *block = &takes->blocks.items[block_of(takes, field)];
    const char *name = takes->fields.items[field].name;
    if (!*name) { /* of a ConstantBuffer<float4> */
        return block->name;
    }
    return block->kind == BLOCK_NAMED ? string_format(scratch, "%s.%s", block->name, name) : name;
}

static const char *short_name(arena *scratch, const shader_interface *takes, size_t field) {
    const char *name = takes->fields.items[field].name;
    return *name ? name : full_name(scratch, takes, field);
}

static heddle_status refuse_name(arena *scratch, const user_pass *self, const char *name) {
    const shader_interface *takes = self->takes;
    for (size_t index = 0; index < takes->resources.count; index++) {
        if (string_equal(takes->resources.items[index].name, name)) {
            return FAIL(HEDDLE_ERROR_BINDING, "'%s' is a resource, so it belongs in bindings",
                        name);
        }
    }
    string_list names = {0};
    for (size_t index = 0; index < takes->fields.count; index++) {
        if (takes->blocks.items[block_of(takes, index)].kind != BLOCK_BUILT_IN) {
            ARRAY_PUSH(scratch, &names, short_name(scratch, takes, index));
        }
    }
    return FAIL(HEDDLE_ERROR_BINDING,
                "'%s' is not a number, vector, matrix or array among the shader's constants; they "
                "may name: %s",
                name, string_join(scratch, names.items, names.count));
}

/* A name that includes its block goes before one that leaves it out. */
static heddle_status find_field(arena *scratch, const user_pass *self, const char *name,
                                size_t *found) {
    const shader_interface *takes = self->takes;
    string_list namesakes = {0};
    for (size_t index = 0; index < takes->fields.count; index++) {
        const char *own = takes->fields.items[index].name;
        const char *full = string_ends_with(name, own) ? full_name(scratch, takes, index) : "";
        if (*full && string_equal(full, name)) {
            *found = index;
            return HEDDLE_OK;
        }
        if (string_equal(own, name)) {
            *found = index;
            ARRAY_PUSH(scratch, &namesakes, full);
        }
    }
    if (namesakes.count > 1) {
        return FAIL(HEDDLE_ERROR_BINDING, "several blocks have a '%s'; name one of: %s", name,
                    string_join(scratch, namesakes.items, namesakes.count));
    }
    return namesakes.count ? HEDDLE_OK : refuse_name(scratch, self, name);
}

static heddle_status apply_subscripts(const char *name, const field_name *parsed,
                                      field_part *part) {
    const shader_field *field = part->field;
    /* A field does not say which part of its name each axis belongs to. */
    const char *own = parsed->plain + strlen(parsed->plain) - strlen(field->name);
    bool is_unclear = parsed->after_bare && parsed->after_bare > own &&
                      parsed->subscript_count < field->axis_count - 2 * field->is_matrix;
    if (parsed->subscript_count > field->axis_count || is_unclear) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "'%s' has %d subscript(s), but '%s' has %d axes; give each array one, or none",
                    name, parsed->subscript_count, field->name, field->axis_count);
    }
    part->first_axis = parsed->subscript_count;
    part->count = shader_field_count(field);
    for (int axis = 0; axis < parsed->subscript_count; axis++) {
        if (parsed->subscripts[axis] >= field->axes[axis].count) {
            return FAIL(HEDDLE_ERROR_BINDING, "'%s' is beyond its array, which has %u elements",
                        name, field->axes[axis].count);
        }
        part->count /= field->axes[axis].count;
        part->first += parsed->subscripts[axis] * part->count;
    }
    return HEDDLE_OK;
}

heddle_status fields_find(arena *scratch, const user_pass *self, const char *name,
                          field_part *found) {
    field_name parsed;
    size_t index = 0;
    TRY(parse_name(scratch, name, &parsed));
    TRY(find_field(scratch, self, parsed.plain, &index));
    *found = (field_part){.field = &self->takes->fields.items[index],
                          .block = block_of(self->takes, index)};
    if (self->takes->blocks.items[found->block].kind == BLOCK_BUILT_IN) {
        return FAIL(HEDDLE_ERROR_BINDING, "'%s' is built in, so leave it out", name);
    }
    return apply_subscripts(name, &parsed, found);
}

/* Such as _pad0, padding, g_Pad, reserved1 and unused; but not paddle. */
static bool is_padding(arena *scratch, const char *name) {
    static const char *const words[] = {"pad", "padding", "reserved", "unused"};
    char *lower = string_lower(scratch, name);
    size_t length = strlen(lower);
    while (length && strchr("0123456789_", lower[length - 1])) {
        lower[--length] = '\0';
    }
    for (size_t index = 0; index < COUNT_OF(words); index++) {
        if (!string_ends_with(lower, words[index])) {
            continue;
        }
        size_t start = length - strlen(words[index]);
        if (start == 0 || strchr("._", lower[start - 1]) || name[start] != lower[start]) {
            return true;
        }
    }
    return false;
}

heddle_status fields_check_given(arena *scratch, const user_pass *self, const bool *is_given) {
    const shader_interface *takes = self->takes;
    string_list missing = {0};
    const char *hint = "";
    for (size_t index = 0; index < takes->fields.count; index++) {
        const shader_block *block = &takes->blocks.items[block_of(takes, index)];
        const char *name = short_name(scratch, takes, index);
        if (!is_given[index] && block->is_used && block->kind != BLOCK_BUILT_IN &&
            !is_padding(scratch, name)) {
            ARRAY_PUSH(scratch, &missing, name);
            if (string_starts_with(name, "heddle_")) {
                hint = ". A built-in value is a global scalar, outside any cbuffer";
            }
        }
    }
    if (missing.count) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "each value must be given, by name or as packed bytes; add to constants: %s%s",
                    string_join(scratch, missing.items, missing.count), hint);
    }
    return HEDDLE_OK;
}
