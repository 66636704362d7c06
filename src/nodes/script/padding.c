/* Structured buffers whose elements Vulkan pads, by its std430 rules, and the kernel does not. A
 * node's data may come either way, so its size, dtype and shape have to say which. */
#include <string.h>

#include "nodes/script/slang.h"

static bool tiles(size_t unit, size_t stride) {
    return unit % stride == 0 || stride % unit == 0;
}

bool padding_is_present(lua_State *lua, const shader_resource *wanted, const char *name,
                        const layout *form, element_type type) {
    size_t bytes = layout_bytes(form), tight = wanted->stride, padded = wanted->declared_stride;
    if ((tight == padded && !wanted->field_count) || bytes == 0 || bytes % padded != 0) {
        return false;
    }
    if (bytes % tight != 0) {
        return true;
    }
    /* From one element of the dtype outwards, the first unit that suits only one of them. */
    size_t unit = element_bytes(type);
    for (int axis = element_equal(type, form->element) ? form->rank : 0; axis >= 0; axis--) {
        if (tiles(unit, tight) != tiles(unit, padded)) {
            return tiles(unit, padded);
        }
        unit *= axis ? (size_t)form->shape[axis - 1] : 1;
    }
    sandbox_report(lua, HEDDLE_LOG_WARNING,
                   "the elements of '%s' may be padded to %zu bytes, as Vulkan has the shader's "
                   "'%s', or tight at %zu, and are taken as padded; give it a dtype or a last axis "
                   "of one element, or declare it with <type, ScalarDataLayout> if it is tight",
                   name, padded, wanted->name, tight);
    return true;
}

/* A memory is not reported, since nothing else sees its bytes. */
void padding_check_port(lua_State *lua, const shader_resource *wanted, const char *name) {
    if (wanted->field_count) {
        sandbox_report(lua, HEDDLE_LOG_WARNING,
                       "'%s' has Vulkan's %u bytes for each element of the shader's '%s', a %s, "
                       "but the shader reads and writes them with no gaps, as the first %u; "
                       "declare the padding as members, or use vectors of 4",
                       name, wanted->declared_stride, wanted->name, wanted->type_name,
                       wanted->stride);
    }
}

static heddle_status grow_copy(void *context, size_t bytes) {
    tight_copy *copy = context;
    copy->bytes = arena_allocate(copy->memory, bytes, 2);
    copy->capacity = 2 * bytes;
    return HEDDLE_OK;
}

static void copy_member(const shader_field *member, const script_extra *array, size_t start,
                        char *element) {
    const char *pattern = array->bytes;
    size_t size = element_bytes(member->type);
    for (size_t index = 0; index < shader_field_count(member); index++) {
        char *place = element + shader_field_offset(member, index, false);
        size_t source = start + shader_field_offset(member, index, true);
        for (size_t byte = 0; byte < size; byte++) {
            place[byte] = pattern[(source + byte) % array->pattern_bytes];
        }
    }
}

void padding_close_gaps(lua_State *lua, const shader_resource *wanted, script_extra *array) {
    script *program = script_of(lua);
    const shader_interface *takes = program->desc.shader;
    size_t ordinal = (size_t)(wanted - takes->resources.items), stride = wanted->declared_stride;
    tight_copy *copy = &program->shader->tight_copies[ordinal];
    /* A filled array repeats after a whole number of both kinds of element. */
    size_t bytes = array->pattern_bytes;
    while (bytes % stride != 0) {
        bytes += array->pattern_bytes;
    }
    if (bytes > copy->capacity) {
        copy->memory = &program->memory;
        copy->serial = 0;
        sandbox_call_host(lua, grow_copy, copy, bytes);
    }
    if (!array->serial || array->serial != copy->serial) {
        for (size_t start = 0; start < bytes; start += stride) {
            for (size_t member = 0; member < wanted->field_count; member++) {
                copy_member(&takes->fields.items[wanted->first_field + member], array, start,
                            copy->bytes + start);
            }
        }
        copy->serial = array->serial;
    }
    array->bytes = copy->bytes;
    array->pattern_bytes = bytes;
    array->serial = array->serial ? hash_mix(array->serial, ordinal) : 0;
}
