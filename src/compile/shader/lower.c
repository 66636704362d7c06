/* Walks a shader's parameters, and writes the kernel that gives them to its program.
 *
 * The kernel reaches the members of Slang's structs by position, through structured bindings, and
 * asserts their sizes. So a layout that we have misjudged fails to compile. */
#include "compile/shader/lower.h"

#include <stdio.h>
#include <string.h>

#include "compile/plan.h"
#include "compile/shader/program.h"
#include "compile/shader/reflection.h"
#include "compile/shader/respell.h"
#include "compile/shader/rewrite.h"

/* Of a launch's parameters, those that blocks may take by value. */
enum { MOST_VALUES = PLAN_MAX_ARGUMENTS / 2 };

typedef struct open_block {
    shader_block block;
    ARRAY(shader_field) fields;
    bool is_by_value;
} open_block;

typedef struct lowering {
    arena *memory;
    const lowering_request *request;
    shader_interface *takes;
    ARRAY(open_block *) blocks;
    text parameters, body;
    size_t value_count;
    int variable_count;
} lowering;

/* Where the walk is. */
typedef struct place {
    const char *variable;   /* in the kernel */
    const char *name;       /* from the top, for a resource */
    const char *inner_name; /* from its block, for a field */
    open_block *owner;
    uint32_t declared_offset;
    bool is_used;
} place;

static heddle_status copy_name(const lowering *job, char *name, const char *given) {
    if (snprintf(name, SHADER_NAME_CAPACITY, "%s", given) >= SHADER_NAME_CAPACITY) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "%s: the name '%s' has over %d letters; shorten it",
                    job->request->path, given, SHADER_NAME_CAPACITY - 1);
    }
    return HEDDLE_OK;
}

static const char *join(const lowering *job, const char *outer, const char *inner) {
    return string_format(job->memory, "%s%s%s", outer, *outer && *inner ? "." : "", inner);
}

static const char *new_variable(lowering *job) {
    return string_format(job->memory, "part%d", job->variable_count++);
}

/* Gives its name, which is `name` unless that is NULL. */
static const char *add_parameter(lowering *job, const char *type, const char *name) {
    int index = job->takes->parameter_count++;
    name = name ? name : string_format(job->memory, "given%d", index);
    text_append(&job->parameters, "%s%s %s", index ? ", " : "", type, name);
    return name;
}

static const char *cuda_type_name(arena *memory, element_type type) {
    static const char *const integers[][2] = {[1] = {"signed char", "char"},
                                              [2] = {"short", "short"},
                                              [4] = {"int", "int"},
                                              [8] = {"long long", "longlong"}};
    bool is_unsigned = type.code == kDLUInt, is_vector = type.lanes > 1;
    const char *name = type.code != kDLFloat ? integers[type.bits / 8][is_vector]
                       : type.bits == 64     ? "double"
                                             : "float";
    if (is_vector) {
        return string_format(memory, "%s%s%d", is_unsigned ? "u" : "", name, type.lanes);
    }
    return is_unsigned ? string_format(memory, "unsigned %s", type.bits == 8 ? "char" : name)
                       : name;
}

/* ---- Data ---- */

/* `field` has what lies between its block and `item`. */
static heddle_status list_fields(lowering *job, const reflected *item, shader_field field,
                                 open_block *owner) {
    const shader_field *own = &item->numbers;
    int added = item->kind == REFLECTED_ARRAY ? 1 : own->axis_count;
    if (field.axis_count + added > SHADER_MAX_AXES) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "%s: '%s' has over %d dimensions; flatten it",
                    job->request->path, field.name, SHADER_MAX_AXES);
    }
    memcpy(field.axes + field.axis_count, own->axes, (size_t)added * sizeof own->axes[0]);
    field.axis_count += added;
    if (item->kind == REFLECTED_NUMBERS) {
        field.type = own->type;
        field.is_matrix = own->is_matrix;
        ARRAY_PUSH(job->memory, &owner->fields, field);
    }
    for (size_t index = 0; index < item->members.count; index++) {
        const reflected *member = item->members.items[index];
        field.offset = (uint32_t)round_up(field.offset, member->alignment);
        shader_field inner = field;
        inner.declared_offset += member->declared_offset;
        TRY(copy_name(job, inner.name, join(job, field.name, member->name)));
        TRY(list_fields(job, member, inner, owner));
        field.offset += (uint32_t)member->bytes;
    }
    return HEDDLE_OK;
}

/* `start` is where the variable lies in the block. */
static void pass_by_value(lowering *job, shader_field *field, const place *at, uint32_t start) {
    element_type carrier = shader_field_carrier(field);
    size_t step = field->is_matrix ? field->axes[1].stride : carrier.bits / 8U;
    field->parameter = job->takes->parameter_count;
    for (int row = 0; row < shader_field_parameter_count(field); row++) {
        const char *given =
            add_parameter(job, cuda_type_name(job->memory, carrier),
                          at->owner->block.kind == BLOCK_BUILT_IN ? at->name : NULL);
        size_t offset = shader_field_offset(field, (size_t)row * carrier.lanes, false) - start;
        text_append(&job->body, "    kit::scatter<%zu, %zu>(%s, %s);\n", offset, step, at->variable,
                    given);
    }
}

static const char *block_pointer(lowering *job, shader_block *block) {
    if (block->parameter == SHADER_NO_PARAMETER) {
        block->parameter = job->takes->parameter_count;
        add_parameter(job, "const void *", NULL);
    }
    return string_format(job->memory, "given%d", block->parameter);
}

/* Adds plain data to its block, and gives where it starts there. */
static heddle_status list_data(lowering *job, const reflected *item, const place *at,
                               uint32_t *start) {
    shader_block *block = &at->owner->block;
    if (at->owner->fields.count == 0) {
        ARRAY_PUSH(job->memory, &job->blocks, at->owner);
    }
    *start = (uint32_t)round_up(block->bytes, item->alignment);
    if (*start + item->bytes > SHADER_MAX_BLOCK_BYTES) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s: '%s' has over %d bytes of constants; put its arrays in a StructuredBuffer",
                    job->request->path, block->name, SHADER_MAX_BLOCK_BYTES);
    }
    block->bytes = *start + (uint32_t)item->bytes;
    shader_field field = {
        .declared_offset = at->declared_offset, .offset = *start, .parameter = SHADER_NO_PARAMETER};
    /* In a ConstantBuffer<float4>, the block's name is the only one. */
    bool is_unnamed = !*at->inner_name && item->kind != REFLECTED_STRUCT;
    TRY(copy_name(job, field.name, is_unnamed ? block->name : at->inner_name));
    return list_fields(job, item, field, at->owner);
}

static heddle_status fill_data(lowering *job, const reflected *item, const place *at) {
    open_block *owner = at->owner;
    size_t first = owner->fields.count;
    uint32_t start;
    TRY(list_data(job, item, at, &start));
    if (!owner->block.is_used) {
        return HEDDLE_OK;
    }
    for (size_t index = first; owner->is_by_value && index < owner->fields.count; index++) {
        pass_by_value(job, &owner->fields.items[index], at, start);
    }
    if (!owner->is_by_value) {
        text_append(&job->body, "    kit::copy_from<%u>(%s, %s);\n", start, at->variable,
                    block_pointer(job, &owner->block));
    }
    text_append(&job->body, "    static_assert(sizeof %s == %u);\n", at->variable,
                (unsigned)item->bytes);
    return HEDDLE_OK;
}

static bool has_gaps(const shader_field *field) {
    size_t last = shader_field_count(field) - 1;
    return shader_field_offset(field, last, true) != shader_field_offset(field, last, false);
}

/* Lists the members of a node's structured buffer, if Vulkan leaves gaps between them. */
static heddle_status list_members(lowering *job, const reflected *element,
                                  shader_resource *resource) {
    open_block members = {0};
    TRY(list_fields(job, element, (shader_field){.parameter = SHADER_NO_PARAMETER}, &members));
    bool is_gapped = false;
    for (size_t index = 0; index < members.fields.count; index++) {
        is_gapped = is_gapped || has_gaps(&members.fields.items[index]);
    }
    resource->field_count = is_gapped ? (uint32_t)members.fields.count : 0;
    resource->first_field = (uint32_t)job->takes->fields.count;
    for (size_t index = 0; is_gapped && index < members.fields.count; index++) {
        ARRAY_PUSH(job->memory, &job->takes->fields, members.fields.items[index]);
    }
    return HEDDLE_OK;
}

/* ---- The walk ---- */

static heddle_status walk(lowering *job, const reflected *item, const place *at);

static heddle_status bind_resource(lowering *job, const reflected *item, const place *at) {
    shader_resource resource = item->resource;
    TRY(copy_name(job, resource.name, at->name));
    resource.space = item->space;
    resource.slot = item->slot;
    resource.is_used = at->is_used;
    resource.parameter = at->is_used ? job->takes->parameter_count : SHADER_NO_PARAMETER;
    if (at->is_used && item->members.count) {
        TRY(list_members(job, item->members.items[0], &resource));
    }
    ARRAY_PUSH(job->memory, &job->takes->resources, resource);
    if (at->is_used && resource.stride) {
        const char *data =
            add_parameter(job, resource.is_writable ? "void *" : "const void *", NULL);
        text_append(&job->body, "    %s.template attach<%u>(%s, %s);\n", at->variable,
                    resource.stride, data, add_parameter(job, "unsigned", NULL));
        if (resource.declared_stride > resource.stride) {
            text_append(&job->body, "    %s.padding = %s;\n", at->variable,
                        add_parameter(job, "unsigned", NULL));
        }
    } else if (at->is_used) {
        const char *handle = add_parameter(
            job, resource.is_writable ? "cudaSurfaceObject_t" : "cudaTextureObject_t", NULL);
        text_append(&job->body, "    %s = {%s, %d, %s};\n", at->variable, handle,
                    resource.rank ? resource.rank : 1,
                    resource.is_array ? add_parameter(job, "unsigned", NULL) : "1");
    }
    return HEDDLE_OK;
}

static heddle_status start_block(lowering *job, const reflected *item, const char *name,
                                 bool is_used, open_block **started) {
    open_block *owner = *started = ARENA_NEW(job->memory, open_block, 1);
    owner->block = (shader_block){.space = item->space,
                                  .slot = item->slot,
                                  .declared_bytes = item->declared_bytes,
                                  .is_used = is_used,
                                  .parameter = SHADER_NO_PARAMETER};
    size_t values = item->members.items[0]->value_count;
    owner->is_by_value = job->value_count + values <= MOST_VALUES;
    job->value_count += is_used && owner->is_by_value ? values : 0;
    return copy_name(job, owner->block.name, name);
}

static heddle_status walk_block(lowering *job, const reflected *item, const place *at) {
    const reflected *contents = item->members.items[0];
    place inner = {new_variable(job), at->name, "", .is_used = at->is_used};
    TRY(start_block(job, item, at->name, at->is_used, &inner.owner));
    if (contents->is_plain && contents->bytes == 0) {
        return HEDDLE_OK;
    }
    if (at->is_used && contents->is_plain && !inner.owner->is_by_value) {
        text_append(&job->body, "    kit::point_at<%u>(%s, %s);\n", (unsigned)contents->bytes,
                    at->variable, block_pointer(job, &inner.owner->block));
        uint32_t start;
        return list_data(job, contents, &inner, &start);
    }
    if (at->is_used) {
        text_append(&job->body, "    kit::pointee<decltype(%1$s)> %2$s;\n    %1$s = &%2$s;\n",
                    at->variable, inner.variable);
    }
    return walk(job, contents, &inner);
}

/* Gives a variable of the kernel for each member. */
static const char **unpack(lowering *job, const reflected *item, const char *variable) {
    const char **parts = ARENA_NEW(job->memory, const char *, item->members.count);
    for (size_t index = 0; index < item->members.count; index++) {
        parts[index] = new_variable(job);
        if (variable) {
            text_append(&job->body, "%s%s", index ? ", " : "    auto &[", parts[index]);
        }
    }
    if (variable) {
        text_append(&job->body, "] = %s;\n", variable);
    }
    return parts;
}

static place enter(const lowering *job, const place *at, const reflected *member,
                   const char *variable) {
    return (place){variable,
                   join(job, at->name, member->name),
                   join(job, at->inner_name, member->name),
                   at->owner,
                   at->declared_offset + member->declared_offset,
                   at->is_used};
}

static heddle_status walk_struct(lowering *job, const reflected *item, const place *at) {
    const char **parts = unpack(job, item, at->is_used ? at->variable : NULL);
    for (size_t index = 0; index < item->members.count; index++) {
        place inner = enter(job, at, item->members.items[index], parts[index]);
        TRY(walk(job, item->members.items[index], &inner));
    }
    return HEDDLE_OK;
}

static heddle_status walk_array(lowering *job, const reflected *item, const place *at) {
    for (uint32_t index = 0; index < item->numbers.axes[0].count; index++) {
        place inner = *at;
        inner.variable = string_format(job->memory, "%s.m_data[%u]", at->variable, index);
        inner.name = string_format(job->memory, "%s[%u]", at->name, index);
        inner.inner_name = string_format(job->memory, "%s[%u]", at->inner_name, index);
        inner.declared_offset += index * item->numbers.axes[0].declared_stride;
        TRY(walk(job, item->members.items[0], &inner));
    }
    return HEDDLE_OK;
}

static heddle_status walk(lowering *job, const reflected *item, const place *at) {
    if (item->is_plain) {
        return fill_data(job, item, at);
    }
    if (item->kind == REFLECTED_FIXED && at->is_used) {
        text_append(&job->body, "    %1$s = decltype(%1$s)(kit::real_from_bits(%2$lluULL));\n",
                    at->variable, item->fixed_bits);
    }
    return item->kind == REFLECTED_RESOURCE ? bind_resource(job, item, at)
           : item->kind == REFLECTED_BLOCK  ? walk_block(job, item, at)
           : item->kind == REFLECTED_STRUCT ? walk_struct(job, item, at)
           : item->kind == REFLECTED_ARRAY  ? walk_array(job, item, at)
                                            : HEDDLE_OK;
}

static bool is_built_in(const lowering *job, const reflected *item) {
    return job->request->is_pass && item->kind == REFLECTED_NUMBERS && !item->numbers.is_matrix &&
           item->numbers.type.lanes == 1 && string_starts_with(item->name, "heddle_") &&
           string_is_identifier(item->name);
}

/* The globals, or the entry's parameters. `are_used` is NULL if all are. */
static heddle_status walk_scope(lowering *job, const reflected *scope, const char *const *parts,
                                const bool *are_used, open_block *built_in) {
    const reflected *contents = scope->members.items[0];
    bool has_used_data = false;
    for (size_t index = 0; index < contents->members.count; index++) {
        const reflected *member = contents->members.items[index];
        has_used_data = has_used_data || (member->bytes && !is_built_in(job, member) &&
                                          (!are_used || are_used[index]));
    }
    place top = {.name = "", .inner_name = ""};
    TRY(start_block(job, scope, scope->name, has_used_data, &top.owner));
    top.owner->block.kind = BLOCK_LOOSE;
    for (size_t index = 0; index < contents->members.count; index++) {
        const reflected *member = contents->members.items[index];
        place inner = enter(job, &top, member, parts[index]);
        inner.is_used = !are_used || are_used[index] || (has_used_data && member->bytes);
        inner.owner = is_built_in(job, member) ? built_in : top.owner;
        TRY(inner.owner == built_in && !inner.is_used ? HEDDLE_OK : walk(job, member, &inner));
    }
    return HEDDLE_OK;
}

static heddle_status fill_program(lowering *job, const reflection *found,
                                  const shader_program *program) {
    open_block *built_in = ARENA_NEW(job->memory, open_block, 1);
    *built_in = (open_block){.block = {.name = "the built-in uniforms",
                                       .kind = BLOCK_BUILT_IN,
                                       .is_used = true,
                                       .parameter = SHADER_NO_PARAMETER},
                             .is_by_value = true};
    const reflected *globals = found->globals.members.items[0];
    size_t emitted = program->globals_are_used.count;
    if (emitted && emitted != globals->members.count) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s: Slang describes %zu global parameters and emits %zu; declare only data, "
                    "buffers and textures there",
                    job->request->path, globals->members.count, emitted);
    }
    TRY(walk_scope(job, &found->globals,
                   unpack(job, globals, emitted ? "shader.SLANG_globalParams" : NULL),
                   emitted ? program->globals_are_used.items
                           : ARENA_NEW(job->memory, bool, globals->members.count + 1),
                   built_in));
    const reflected *entry = found->entry.members.items[0];
    const char **parts = unpack(job, entry, NULL);
    text call = {.memory = job->memory};
    text_append(&call, "    shader.heddle_main(");
    for (size_t index = 0; index < entry->members.count; index++) {
        text_append(&job->body, "    kit::parameter<decltype(shader), %zu> %s;\n", index,
                    parts[index]);
        text_append(&call, "%s%s", index ? ", " : "", parts[index]);
    }
    TRY(walk_scope(job, &found->entry, parts, NULL, built_in));
    text_append(&job->body, "%s);\n", call.data);
    return HEDDLE_OK;
}

static void close_blocks(lowering *job) {
    for (size_t index = 0; index < job->blocks.count; index++) {
        open_block *owner = job->blocks.items[index];
        owner->block.first_field = job->takes->fields.count;
        owner->block.field_count = owner->fields.count;
        ARRAY_PUSH(job->memory, &job->takes->blocks, owner->block);
        for (size_t field = 0; field < owner->fields.count; field++) {
            ARRAY_PUSH(job->memory, &job->takes->fields, owner->fields.items[field]);
        }
    }
}

heddle_status shader_lower(arena *memory, const lowering_request *request, shader_interface *takes,
                           const char **kernel) {
    reflection found;
    TRY(reflection_read(memory, request, &found));
    *takes = (shader_interface){.threads = {found.threads[0], found.threads[1], found.threads[2]}};
    lowering job = {memory, request, takes, .parameters.memory = memory, .body.memory = memory};
    const char *cuda = shader_respell(memory, shader_rewrite(memory, request->cuda));
    shader_program program = shader_program_make(memory, cuda);
    TRY(fill_program(&job, &found, &program));
    close_blocks(&job);
    if (takes->parameter_count > PLAN_MAX_ARGUMENTS) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s: its buffers, textures and constants take %d parameters, over the limit of "
                    "%d; use fewer buffers, which take two each",
                    request->path, takes->parameter_count, PLAN_MAX_ARGUMENTS);
    }
    /* Unless it is `inline`, NVRTC calls a long kernel, and then knows no image's format. */
    *kernel = string_format(memory,
                            "#include \"compile/prelude/shader/shader.cuh\"\n"
                            "namespace heddle::shader::HEDDLE_SHADER {\n%s}\n"
                            "#line 1 \"heddle-entry\"\n"
                            "__global__ inline void " SHADER_KERNEL_NAME "(%s) {\n"
                            "    namespace kit = heddle::shader;\n"
                            "    kit::HEDDLE_SHADER::program shader;\n"
                            "    shader.heddle_place(threadIdx, blockIdx, blockDim, gridDim);\n"
                            "%s}\n",
                            program.code, job.parameters.length ? job.parameters.data : "",
                            job.body.data);
    return HEDDLE_OK;
}
