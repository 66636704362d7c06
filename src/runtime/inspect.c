/* Outlining a runtime that is declared, and never started. */
#include "runtime/runtime.h"

typedef ARRAY(const heddle_outline_pass *) pass_list;

static const heddle_outline_tensor *outline_tensor(heddle_runtime *runtime, const tensor *source) {
    const tensor_desc *desc = &source->desc;
    heddle_outline_tensor outline = {.name = desc->name,
                                     .dtype = {desc->form.element.code, desc->form.element.bits, 1},
                                     .shape = source->shape,
                                     .rank = (size_t)source->rank,
                                     .is_internal = !desc->published,
                                     .writable = tensor_is_writable(source),
                                     .composite = desc->composite};
    int64_t copies = desc->is_shared ? 1 : runtime->desc.envs;
    copies = tensor_is_dormant(source) ? 0 : copies;
    if (__builtin_mul_overflow(layout_bytes(&desc->form), copies, &outline.bytes)) {
        outline.bytes = UINT64_MAX;
    }
    return arena_copy(&runtime->memory, &outline, sizeof outline);
}

static const size_t *find_indices(heddle_runtime *runtime, tensor *const *tensors, size_t count) {
    size_t *indices = ARENA_NEW(&runtime->memory, size_t, count);
    for (size_t position = 0; position < count; position++) {
        while (frame_tensor_at(runtime->frame, indices[position]) != tensors[position]) {
            indices[position]++;
        }
    }
    return indices;
}

static void add_pass(heddle_runtime *runtime, pass_list *passes, const pass_desc *desc) {
    static const char *const stages[] = {[STAGE_BEFORE_PHYSICS] = "before_physics",
                                         [STAGE_SUBSTEP] = "substep",
                                         [STAGE_PHYSICS] = "physics",
                                         [STAGE_AFTER_PHYSICS] = "after_physics",
                                         [STAGE_SENSORS] = "sensors",
                                         [STAGE_NODES] = "nodes",
                                         [STAGE_AFTER_SENSORS] = "after_sensors"};
    heddle_outline_pass outline = {.name = desc->name,
                                   .stage = stages[desc->stage],
                                   .reads = find_indices(runtime, desc->reads, desc->read_count),
                                   .read_count = desc->read_count,
                                   .writes = find_indices(runtime, desc->writes, desc->write_count),
                                   .write_count = desc->write_count,
                                   .note = desc->note ? *desc->note : NULL};
    ARRAY_PUSH(&runtime->memory, passes, arena_copy(&runtime->memory, &outline, sizeof outline));
}

/* A step launches physics itself, so the frame has no pass for it. */
static void add_physics_pass(heddle_runtime *runtime, pass_list *passes) {
    tensor_list reads = {0}, writes = {0};
    for (physics_field field = 0; field < PHYSICS_FIELD_COUNT; field++) {
        tensor *used = physics_tensor(runtime->physics, field);
        field_role role = physics_field_role(field);
        if (used && role != FIELD_RESULT) {
            ARRAY_PUSH(&runtime->memory, &reads, used);
        }
        if (used && role != FIELD_INPUT && role != FIELD_PARAMETER) {
            ARRAY_PUSH(&runtime->memory, &writes, used);
        }
    }
    add_pass(runtime, passes,
             &(pass_desc){.name = "physics",
                          .stage = STAGE_PHYSICS,
                          .reads = reads.items,
                          .read_count = reads.count,
                          .writes = writes.items,
                          .write_count = writes.count});
}

static pass_list list_passes(heddle_runtime *runtime) {
    pass_list passes = {0};
    size_t index = 0;
    const pass_desc *next = frame_pass_at(runtime->frame, index);
    for (; next && next->stage < STAGE_PHYSICS; next = frame_pass_at(runtime->frame, ++index)) {
        add_pass(runtime, &passes, next);
    }
    if (runtime->physics) {
        add_physics_pass(runtime, &passes);
    }
    for (; next; next = frame_pass_at(runtime->frame, ++index)) {
        add_pass(runtime, &passes, next);
    }
    return passes;
}

/* Leaves the runtime, which holds the outline, for the caller to destroy. */
static heddle_status make_outline(const heddle_runtime_desc *desc, heddle_runtime **declared,
                                  heddle_outline *outline) {
    TRY(runtime_declare(desc, declared));
    heddle_runtime *runtime = *declared;
    TRY(node_set_check(&runtime->nodes));
    for (size_t index = 0; index < runtime->nodes.nodes.count; index++) {
        node_state_outline(runtime->nodes.nodes.items[index]);
    }
    size_t count = frame_tensor_count(runtime->frame);
    const heddle_outline_tensor **tensors =
        ARENA_NEW(&runtime->memory, const heddle_outline_tensor *, count);
    uint64_t bytes = device_allocated_bytes(runtime->device);
    for (size_t index = 0; index < count; index++) {
        const tensor *source = frame_tensor_at(runtime->frame, index);
        tensors[index] = outline_tensor(runtime, source);
        if (!source->buffer && !source->is_lent &&
            __builtin_add_overflow(bytes, tensors[index]->bytes, &bytes)) {
            bytes = UINT64_MAX;
        }
    }
    if (__builtin_add_overflow(bytes, launcher_memory_bytes(runtime->nodes.shared.launches),
                               &bytes)) {
        bytes = UINT64_MAX;
    }
    pass_list passes = list_passes(runtime);
    *outline = (heddle_outline){sizeof *outline, tensors, count, passes.items, passes.count, bytes};
    return HEDDLE_OK;
}

static heddle_status make_guarded(const heddle_runtime_desc *desc, heddle_runtime **declared,
                                  heddle_outline *outline) {
    RETURN_GUARDED(NULL, make_outline(desc, declared, outline));
}

heddle_status heddle_inspect(const heddle_runtime_desc *desc, heddle_outline_callback report,
                             void *user) {
    if (!report) {
        return check_pointer(NULL, "report");
    }
    heddle_runtime *runtime = NULL;
    heddle_outline outline;
    heddle_status status = make_guarded(desc, &runtime, &outline);
    if (status == HEDDLE_OK) {
        report(user, &outline);
    }
    heddle_runtime_destroy(runtime);
    return status;
}
