/* Creating and destroying a binding. */
#include "physics/bindings/shared.h"

#include <stdlib.h>

heddle_status binding_allocate(binding *bound, const void *data, size_t bytes, void **address) {
    const binder *shared = bound->shared;
    *address = NULL;
    if (bytes == 0) {
        return HEDDLE_OK;
    }
    device_buffer *buffer;
    TRY(device_allocate(shared->target, bytes, &buffer));
    ARRAY_PUSH(&bound->memory, &bound->buffers, buffer);
    *address = buffer->address;
    return data ? device_copy(shared->target, buffer->address, data, bytes, COPY_TO_DEVICE,
                              frame_describe(shared->owner)->stream)
                : HEDDLE_OK;
}

static heddle_status check_request(const binding_type *type, const binding_request *request) {
    if (type->subject != SUBJECT_PARTY && (request->filter_count || request->capacity)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "only the contact types take filters and a capacity; leave them out");
    }
    if (type->axis == ALONG_FILTERS && request->filter_count == 0) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it has a column for each filter, but there is none; give some filters");
    }
    if (request->capacity < format_is_list(type->format) || request->capacity > INT32_MAX) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the capacity is %lld; give the most contacts to list over all environments, "
                    "from 1 to %d",
                    (long long)request->capacity, INT32_MAX);
    }
    return HEDDLE_OK;
}

static const char *make_label(binding *bound, const binding_request *request) {
    const char *name = bound->type->name;
    if (request->pattern || request->path_count < 2) {
        const char *only = request->path_count ? request->paths[0] : "no prim";
        return string_format(&bound->memory, "%s of %s", name,
                             request->pattern ? request->pattern : only);
    }
    return string_format(&bound->memory, "%s of %s and %zu more", name, request->paths[0],
                         request->path_count - 1);
}

static heddle_status find_rows(binding *bound, const binding_request *request) {
    binder *shared = bound->shared;
    subject_kind kind = bound->type->subject;
    binding_facts *facts = &bound->facts;
    TRY(select_subjects(shared, &bound->memory, kind, request, &bound->subjects));
    facts->rows = frame_describe(shared->owner)->envs * (int64_t)bound->subjects.count;
    if (facts->rows >= INT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%lld rows are more than an int32 can index; bind fewer prims at once",
                    (long long)facts->rows);
    }
    for (size_t match = 0; match < bound->subjects.count; match++) {
        ARRAY_PUSH(&bound->memory, &facts->paths,
                   subject_path(shared, kind, bound->subjects.items[match]));
    }
    TRY(kind == SUBJECT_ARTICULATION ? describe_articulations(bound) : HEDDLE_OK);
    if (bound->type->format == FORMAT_CENTROIDAL && facts->is_fixed_base) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s has a fixed base, and this type is for floating ones; use "
                    "articulation_mass_matrix",
                    facts->paths.items[0]);
    }
    return HEDDLE_OK;
}

static tensor_part find_part(const physics *world, const binding_type *type) {
    const tensor *source = physics_tensor(world, type->field);
    size_t unit = type->format == FORMAT_FLAG ? 1 : sizeof(float);
    return source ? (tensor_part){(char *)tensor_address(source) + type->offset,
                                  layout_bytes(&source->desc.form) / unit,
                                  physics_field_row_bytes(type->field) / unit}
                  : (tensor_part){0};
}

static heddle_status prepare(binding *bound, const binding_request *request) {
    const physics *world = bound->shared->world;
    const binding_type *type = bound->type;
    binding_parameters *parameters = &bound->parameters;
    parameters->state = physics_addresses(world);
    parameters->tables = world->tables;
    parameters->counts = world->counts;
    parameters->format = type->format;
    parameters->rule = type->rule;
    parameters->rows = (uint32_t)bound->facts.rows;
    parameters->matches = (uint32_t)bound->subjects.count;
    parameters->width = type->width;
    parameters->part = find_part(world, type);
    parameters->capacity = (uint32_t)request->capacity;
    TRY(binding_allocate(bound, bound->subjects.items, bound->subjects.count * sizeof(uint32_t),
                         (void **)&parameters->subjects));
    if (bound->facts.writable || format_is_list(type->format)) {
        binding_watch watch = {bound->facts.label, bound->facts.rows, request->capacity,
                               .rule = type->rule};
        TRY(binder_watch(bound->shared, &watch, &parameters->flags));
    }
    TRY(bound->facts.readable ? prepare_reading(bound) : HEDDLE_OK);
    return bound->facts.writable ? prepare_writing(bound) : HEDDLE_OK;
}

static heddle_status build_binding(binding *bound, const binding_request *request) {
    bound->facts = (binding_facts){.type = bound->type->name,
                                   .label = make_label(bound, request),
                                   .readable = bound->type->access != WRITE_ONLY,
                                   .writable = bound->type->access != READ_ONLY};
    TRY(check_request(bound->type, request));
    TRY(find_rows(bound, request));
    TRY(lay_out_columns(bound, request));
    return bound->facts.rows ? prepare(bound, request) : HEDDLE_OK;
}

heddle_status binding_create(binder *shared, const binding_request *request, binding **created) {
    const binding_type *type;
    *created = NULL;
    TRY(find_binding_type(request->type, &type));
    binding *bound = heap_allocate(sizeof *bound);
    bound->shared = shared;
    bound->type = type;
    heddle_status status = build_binding(bound, request);
    if (status != HEDDLE_OK) {
        binding_destroy(bound);
        return FAIL(status, "%s: %s", type->name, error_message());
    }
    *created = bound;
    return HEDDLE_OK;
}

void binding_destroy(binding *bound) {
    if (!bound) {
        return;
    }
    for (size_t index = 0; index < bound->buffers.count; index++) {
        device_buffer_release(bound->buffers.items[index]);
    }
    arena_free(&bound->memory);
    free(bound);
}

const binding_facts *binding_describe(const binding *bound) {
    return &bound->facts;
}
