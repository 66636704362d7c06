/* The arrays among a launch's arguments.
 *
 * All environments share one, unless the kernel may write it. Then each has a copy, which keeps
 * what was written until the script's bytes change or the environment is reset. */
#include "nodes/state/internal.h"

static bool may_be_written(const node *self, size_t resource) {
    const launch_plan *plan = &self->result.plan;
    for (int index = 0; self->kernel && index < plan->argument_count; index++) {
        const plan_argument *argument = &plan->arguments[index];
        if (argument->kind == ARGUMENT_ARRAY && (size_t)argument->resource == resource &&
            user_kernel_may_write(self->kernel, index)) {
            return true;
        }
    }
    return false;
}

heddle_status array_declare(node *self, size_t ordinal, size_t extra_index) {
    node_state *state = self->state;
    if (ordinal == state->arrays.count) {
        ARRAY_PUSH(&state->pool.memory, &state->arrays, (node_array){0});
    }
    node_array *array = &state->arrays.items[ordinal];
    const script_extra *extra = &self->result.extras[extra_index];
    size_t resource = node_port_count(self) + extra_index;
    bool is_written = layout_bytes(&extra->form) > 0 && may_be_written(self, resource);
    self->resources[resource] = (plan_resource){.name = extra->name,
                                                .form = extra->form,
                                                .is_output = is_written,
                                                .is_shared = !extra->is_per_env && !is_written,
                                                .keeps_state = is_written};
    if (!is_written) {
        return HEDDLE_OK;
    }
    if (!array->copies) {
        const char *name = string_format(&state->pool.memory, "%s.written_array:%zu",
                                         node_path(self), ordinal + 1);
        array->copies = declare_state(self->owner, name, &extra->form);
        array->origins =
            declare_state(self->owner, string_format(&state->pool.memory, "%s.origins", name),
                          &(layout){.element = {kDLUInt, 64, 1}});
        diagnostics_log(frame_describe(self->owner)->report, HEDDLE_LOG_INFO,
                        "%s: the kernel may write %s, so each environment has a copy; if it does "
                        "not, make the parameter const",
                        node_path(self), extra->name);
    }
    array->is_reshaped =
        array->is_reshaped || !layout_equal(&array->copies->desc.form, &extra->form);
    return frame_reshape(self->owner, array->copies, &extra->form);
}

heddle_status array_allocate(node *self, node_array *array, size_t extra_index) {
    plan_resource *resource = &self->resources[node_port_count(self) + extra_index];
    upload *sent = &array->sent;
    TRY(upload_follow(&self->state->pool, sent, node_path(self),
                      &self->result.extras[extra_index]));
    if (resource->keeps_state && array->digested_version != sent->version) {
        array->digest = hash_mix(hash_bytes(sent->pattern, sent->pattern_bytes), sent->bytes) | 1U;
        array->digested_version = sent->version;
    }
    resource->address = sent->bytes ? sent->memory.buffer->address : NULL;
    if (!resource->keeps_state) {
        return HEDDLE_OK;
    }
    TRY(array->origins->buffer ? HEDDLE_OK : frame_allocate(self->owner));
    return find_address(self->owner, array->copies, &resource->address);
}

heddle_status array_emit(node *self, node_array *array, size_t extra_index) {
    node_state *state = self->state;
    const script_extra *extra = &self->result.extras[extra_index];
    TRY(upload_emit(&state->pool, &array->sent, node_path(self), extra));
    if (!self->resources[node_port_count(self) + extra_index].keeps_state) {
        return HEDDLE_OK;
    }
    share_place copies = shares_of(array->copies);
    timeline *shared = state->pool.shared;
    TRY(timeline_emit_move(
        shared, (move_parameters){.destination = copies,
                                  .source = {.address = array->sent.memory.buffer->address,
                                             .env_bytes = extra->is_per_env ? copies.env_bytes : 0},
                                  .bytes = copies.env_bytes,
                                  .origins = tensor_address(array->origins),
                                  .origin = array->digest,
                                  .choice = array->is_reshaped ? MOVE_ALL : MOVE_OUTDATED}));
    if (shared->is_refresh && !array->is_reshaped) {
        return HEDDLE_OK;
    }
    /* A refresh puts the copies back, and reshaped ones are then zeros. */
    script_fill origin = {sizeof array->digest, {shared->is_refresh ? 0 : array->digest}};
    return upload_emit_fill(shared, tensor_address(array->origins), array->origins->buffer->bytes,
                            &origin);
}

static void drop_copies(node *self, node_array *array) {
    if (array->copies) {
        frame_drop_tensor(self->owner, array->copies);
        frame_drop_tensor(self->owner, array->origins);
        array->copies = array->origins = NULL;
    }
}

void array_settle(node *self, node_array *array, bool is_queued) {
    if (!is_queued && array->copies && !array->copies->buffer) {
        drop_copies(self, array); /* or every later allocation would ask for them too */
    }
    upload_settle(&array->sent, is_queued);
    array->is_reshaped = false;
}

void array_release(node *self, node_array *array) {
    upload_release(&self->state->pool, &array->sent);
    drop_copies(self, array);
}

void node_state_outline(node *checked) {
    size_t ordinal = 0;
    for (size_t index = 0; index < checked->result.extra_count; index++) {
        const script_extra *extra = &checked->result.extras[index];
        if (extra->kind == EXTRA_UPLOAD) {
            const char *name = string_format(frame_memory(checked->owner), "%s.array:%zu",
                                             node_path(checked), ++ordinal);
            frame_add_tensor(
                checked->owner,
                &(tensor_desc){.name = name, .form = extra->form, .is_shared = !extra->is_per_env});
        }
    }
}
