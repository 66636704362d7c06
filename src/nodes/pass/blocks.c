/* Giving a shader's blocks of constants their values. */
#include <string.h>

#include "nodes/pass/internal.h"

enum { REGISTER_BYTES = 16 };

/* New values, which count only if all of them are good. */
typedef struct draft {
    arena scratch;
    user_pass *pass;
    char **tight;   /* [block]; NULL until it changes */
    bool *is_given; /* [field] */
} draft;

static char *edit_block(draft *self, size_t block) {
    if (!self->tight[block]) {
        self->tight[block] = arena_copy(&self->scratch, self->pass->blocks[block].tight,
                                        self->pass->takes->blocks.items[block].bytes);
    }
    return self->tight[block];
}

static void unpack_field(const shader_field *field, const char *declared, char *tight) {
    size_t bytes = element_bytes(field->type);
    for (size_t index = 0, count = shader_field_count(field); index < count; index++) {
        char *value = tight + shader_field_offset(field, index, false);
        memcpy(value, declared + shader_field_offset(field, index, true), bytes);
        for (size_t lane = 0; field->type.code == kDLBool && lane < field->type.lanes; lane++) {
            uint32_t *truth = (uint32_t *)value + lane;
            *truth = *truth != 0;
        }
    }
}

static heddle_status unpack(draft *self, size_t index, const void *packed, size_t bytes) {
    const shader_interface *takes = self->pass->takes;
    const shader_block *block = &takes->blocks.items[index];
    size_t room = round_up(block->declared_bytes, REGISTER_BYTES);
    if (bytes > room) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "the constants have %zu bytes, but there is room for %zu in %s; pack them by "
                    "HLSL's rules, or give a dict by name",
                    bytes, room, block->name);
    }
    char *declared = ARENA_NEW(&self->scratch, char, room);
    if (bytes) {
        memcpy(declared, packed, bytes);
    }
    for (size_t field = block->first_field; field < block->first_field + block->field_count;
         field++) {
        unpack_field(&takes->fields.items[field], declared, edit_block(self, index));
        self->is_given[field] = true;
    }
    return HEDDLE_OK;
}

/* Bytes with no name are for the only block, or else for the only one that the entry uses. */
static heddle_status set_packed(draft *self, const void *packed, size_t bytes) {
    const shader_interface *takes = self->pass->takes;
    string_list names = {0};
    size_t used_count = 0;
    size_t chosen = 0;
    for (size_t index = 0; index < takes->blocks.count; index++) {
        const shader_block *block = &takes->blocks.items[index];
        if (block->kind != BLOCK_BUILT_IN) {
            ARRAY_PUSH(&self->scratch, &names, block->name);
            chosen = block->is_used || used_count == 0 ? index : chosen;
            used_count += block->is_used;
        }
    }
    if (names.count == 0) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "the constants have %zu bytes, but the shader has no cbuffer; declare one, or "
                    "give no constants",
                    bytes);
    }
    if (names.count > 1 && used_count != 1) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "the shader has several cbuffers; give a dict from their names to their bytes, "
                    "out of: %s",
                    string_join(&self->scratch, names.items, names.count));
    }
    return unpack(self, chosen, packed, bytes);
}

/* A row may hold any number of the innermost axes. */
static heddle_status check_shape(draft *self, const heddle_constant *given,
                                 const field_part *part) {
    const shader_field *field = part->field;
    size_t numbers = field->type.lanes;
    bool has_rows = given->columns <= 1 || given->columns == numbers;
    const char *shape = numbers > 1 ? string_format(&self->scratch, "[%zu]", numbers) : "";
    for (int axis = field->axis_count - 1; axis >= part->first_axis; axis--) {
        numbers *= field->axes[axis].count;
        has_rows = has_rows || given->columns == numbers;
        shape = string_format(&self->scratch, "[%u]%s", field->axes[axis].count, shape);
    }
    if (given->count != numbers) {
        return FAIL(HEDDLE_ERROR_BINDING, "'%s' was given %zu number(s); give it %zu%s%s",
                    given->parameter, given->count, numbers, *shape ? ", as " : "", shape);
    }
    if (!has_rows) {
        return FAIL(HEDDLE_ERROR_BINDING, "'%s' was given rows of %zu numbers; give it as %s",
                    given->parameter, given->columns, shape);
    }
    return HEDDLE_OK;
}

static heddle_status set_field(draft *self, const heddle_constant *given) {
    field_part part;
    TRY(fields_find(&self->scratch, self->pass, given->parameter, &part));
    TRY(check_shape(self, given, &part));
    element_type type = part.field->type;
    char *tight = edit_block(self, part.block);
    for (size_t index = 0; index < given->count; index++) {
        size_t offset = shader_field_offset(part.field, part.first + index / type.lanes, false);
        TRY(number_store(type, given->parameter, number_read(given, index),
                         tight + offset + index % type.lanes * type.bits / 8));
    }
    self->is_given[part.field - self->pass->takes->fields.items] = true;
    return HEDDLE_OK;
}

static heddle_status set_named(draft *self, const heddle_constant *given) {
    const shader_interface *takes = self->pass->takes;
    TRY_AT(given->parameter, check_number_type(given->dtype));
    size_t block = 0;
    while (block < takes->blocks.count &&
           (takes->blocks.items[block].kind == BLOCK_BUILT_IN ||
            !string_equal(takes->blocks.items[block].name, given->parameter))) {
        block++;
    }
    field_part namesake;
    if (block < takes->blocks.count && element_equal(given->dtype, (element_type){kDLUInt, 8, 1})) {
        return unpack(self, block, given->data, given->count);
    }
    if (block < takes->blocks.count &&
        fields_find(&self->scratch, self->pass, given->parameter, &namesake) != HEDDLE_OK) {
        return FAIL(
            HEDDLE_ERROR_BINDING,
            "'%s' is a cbuffer, but was given numbers; give its bytes, or its fields by name",
            given->parameter);
    }
    return set_field(self, given);
}

static heddle_status fill(draft *self, const heddle_constants_desc *given, bool needs_all) {
    TRY(given->packed_bytes ? set_packed(self, given->packed, given->packed_bytes) : HEDDLE_OK);
    if (given->packed && !given->packed_bytes && !needs_all) {
        return FAIL(HEDDLE_ERROR_BINDING, "the constants have no bytes; give at least one");
    }
    string_map seen = {0};
    for (size_t index = 0; index < given->named_count; index++) {
        const char *name = given->named[index].parameter;
        if (string_map_get(&seen, name)) {
            return FAIL(HEDDLE_ERROR_BINDING, "'%s' is given twice; keep one", name);
        }
        string_map_put(&self->scratch, &seen, name, self);
        TRY(set_named(self, &given->named[index]));
    }
    return needs_all ? fields_check_given(&self->scratch, self->pass, self->is_given) : HEDDLE_OK;
}

static void keep_block(user_pass *self, size_t index, const char *tight) {
    const shader_block *block = &self->takes->blocks.items[index];
    bool is_by_value = block->is_used && block->parameter == SHADER_NO_PARAMETER;
    transfers_note_change(&self->blocks[index], tight, block->bytes);
    memcpy(self->blocks[index].tight, tight, block->bytes);
    for (size_t member = 0; is_by_value && member < block->field_count; member++) {
        const shader_field *field = &self->takes->fields.items[block->first_field + member];
        for (int row = 0; row < shader_field_parameter_count(field); row++) {
            shader_field_gather(field, row, tight,
                                self->parameters.items[field->parameter + row].words);
        }
    }
}

heddle_status blocks_set(user_pass *self, const heddle_constants_desc *given, bool needs_all) {
    size_t count = self->takes->blocks.count;
    if (!self->blocks) {
        self->blocks = ARENA_NEW(&self->memory, block_values, count);
        for (size_t index = 0; index < count; index++) {
            self->blocks[index].tight =
                ARENA_NEW(&self->memory, char, self->takes->blocks.items[index].bytes);
        }
    }
    draft changed = {.pass = self};
    changed.tight = ARENA_NEW(&changed.scratch, char *, count);
    changed.is_given = ARENA_NEW(&changed.scratch, bool, self->takes->fields.count);
    heddle_status status = fill(&changed, given, needs_all);
    for (size_t index = 0; status == HEDDLE_OK && index < count; index++) {
        if (changed.tight[index]) {
            keep_block(self, index, changed.tight[index]);
        }
    }
    arena_free(&changed.scratch);
    return status;
}
