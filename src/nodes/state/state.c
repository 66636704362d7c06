/* One node's resources beyond its ports, and the outputs that it keeps. */
#include <stdlib.h>

#include "nodes/state/internal.h"

static plan_resource *extra_resource(node *self, size_t index) {
    return &self->resources[node_port_count(self) + index];
}

static tensor *find_memory(const node_state *state, const char *key) {
    for (size_t index = 0; index < state->memories.count; index++) {
        if (string_equal(state->memories.items[index].key, key)) {
            return state->memories.items[index].held;
        }
    }
    return NULL;
}

static heddle_status declare_memory(node *self, const script_extra *extra) {
    node_state *state = self->state;
    tensor *held = find_memory(state, extra->name);
    if (held) {
        return frame_reshape(self->owner, held, &extra->form);
    }
    if (state->memories.count == MAX_MEMORIES) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "self.memory.%s is one more than the %d memories that a node may keep; use the "
                    "same keys in every frame",
                    extra->name, MAX_MEMORIES);
    }
    arena *memory = &state->pool.memory;
    const char *name = string_format(memory, "%s.memory:%s", node_path(self), extra->name);
    ARRAY_PUSH(memory, &state->memories,
               (node_memory){string_copy(memory, extra->name),
                             declare_state(self->owner, name, &extra->form)});
    return HEDDLE_OK;
}

/* An edit may bring its first reader, so it starts where it would have stood. */
static void declare_count(const node *self) {
    timeline *shared = self->state->pool.shared;
    if (!shared->count) {
        shared->first_count = live_scene_stamp(self->shared->live).frames;
        shared->count =
            frame_add_tensor(shared->owner, &(tensor_desc){.name = "the count of rendered frames",
                                                           .form = {.element = {kDLUInt, 64, 1}},
                                                           .initial = &shared->first_count,
                                                           .is_shared = true,
                                                           .is_saved = true,
                                                           .starts_as_zeros = true});
    }
}

static void declare_has_run(node *self) {
    node_state *state = self->state;
    if (!state->has_run) {
        const char *name = string_format(&state->pool.memory, "%s.has_run", node_path(self));
        state->has_run = declare_state(self->owner, name, &(layout){.element = {kDLUInt, 8, 1}});
    }
}

static heddle_status declare_extra(node *self, size_t index, size_t *arrays) {
    const script_extra *extra = &self->result.extras[index];
    plan_resource *resource = extra_resource(self, index);
    switch (extra->kind) {
    case EXTRA_MEMORY:
        *resource =
            (plan_resource){extra->name, extra->form, .is_output = true, .keeps_state = true};
        return declare_memory(self, extra);
    case EXTRA_UPLOAD:
        return array_declare(self, (*arrays)++, index);
    case EXTRA_FRAME_COUNT:
        declare_count(self);
        *resource = (plan_resource){extra->name, self->state->pool.shared->count->desc.form,
                                    .is_shared = true};
        return HEDDLE_OK;
    default:
        return HEDDLE_OK;
    }
}

heddle_status node_state_declare(node *planned) {
    if (!planned->state) {
        planned->state = heap_allocate(sizeof *planned->state);
        TRY(timeline_find(planned->owner, &planned->state->pool.shared));
    }
    size_t inputs = planned->definition.inputs.count;
    for (size_t index = inputs; index < node_port_count(planned); index++) {
        planned->resources[index].keeps_state = planned->result.is_stateful[index - inputs];
        if (planned->resources[index].keeps_state) {
            declare_has_run(planned);
        }
    }
    if (planned->waits_for_history) {
        declare_has_run(planned);
    }
    size_t arrays = 0;
    for (size_t index = 0; index < planned->result.extra_count; index++) {
        TRY(declare_extra(planned, index, &arrays));
    }
    return HEDDLE_OK;
}

heddle_status find_address(frame *owner, const tensor *held, void **address) {
    TRY(held->buffer ? HEDDLE_OK : frame_allocate(owner));
    *address = tensor_address(held);
    return HEDDLE_OK;
}

heddle_status node_state_allocate(node *planned) {
    const node_state *state = planned->state;
    size_t arrays = 0;
    for (size_t index = 0; index < planned->result.extra_count; index++) {
        const script_extra *extra = &planned->result.extras[index];
        void **address = &extra_resource(planned, index)->address;
        if (extra->kind == EXTRA_UPLOAD) {
            TRY(array_allocate(planned, &state->arrays.items[arrays++], index));
        } else if (extra->kind == EXTRA_MEMORY) {
            TRY(find_address(planned->owner, find_memory(state, extra->name), address));
        } else if (extra->kind == EXTRA_FRAME_COUNT) {
            TRY(find_address(planned->owner, state->pool.shared->count, address));
        }
    }
    return state->has_run && !state->has_run->buffer ? frame_allocate(planned->owner) : HEDDLE_OK;
}

/* In the environments that no step has run the node in since their reset. */
static heddle_status emit_zeroing_new(const node *self, const plan_resource *resource) {
    size_t bytes = layout_bytes(&resource->form);
    return timeline_emit_move(
        self->state->pool.shared,
        (move_parameters){.destination = {.address = resource->address, .env_bytes = bytes},
                          .bytes = bytes,
                          .has_run = tensor_address(self->state->has_run),
                          .choice = MOVE_NEW});
}

static heddle_status emit_output(node *self, size_t output) {
    const node_state *state = self->state;
    const plan_resource *resource = &self->resources[self->definition.inputs.count + output];
    const script_fill *fill = &self->result.fills[output];
    size_t bytes = layout_bytes(&resource->form);
    if (fill->pattern_bytes) {
        return upload_emit_fill(state->pool.shared, resource->address,
                                bytes * (size_t)frame_describe(self->owner)->envs, fill);
    }
    if (!resource->keeps_state) {
        return HEDDLE_OK;
    }
    /* A refresh may have left a new episode's first picture there, which is not yet state. */
    return emit_zeroing_new(self, resource);
}

heddle_status node_state_emit_before(node *planned) {
    node_state *state = planned->state;
    TRY(state->pool.shared->is_refresh ? refresh_emit_saving(planned) : HEDDLE_OK);
    size_t arrays = 0;
    for (size_t index = 0; index < planned->result.extra_count; index++) {
        if (planned->result.extras[index].kind == EXTRA_UPLOAD) {
            TRY(array_emit(planned, &state->arrays.items[arrays++], index));
        }
    }
    for (size_t index = 0; index < planned->definition.outputs.count; index++) {
        TRY(emit_output(planned, index));
    }
    return HEDDLE_OK;
}

/* With no frame of its composite held, a node does not run. Environments differ in that, and only
 * the device knows how, so the launch is made and then taken back. */
static heddle_status emit_taking_back(node *self) {
    size_t ports = node_port_count(self);
    for (size_t index = self->definition.inputs.count; index < node_resource_count(self); index++) {
        if (index < ports || self->result.extras[index - ports].kind == EXTRA_MEMORY) {
            TRY(emit_zeroing_new(self, &self->resources[index]));
        }
    }
    return HEDDLE_OK;
}

heddle_status node_state_emit_after(node *planned) {
    const node_state *state = planned->state;
    TRY(planned->waits_for_history ? emit_taking_back(planned) : HEDDLE_OK);
    if (state->pool.shared->is_refresh) {
        return refresh_emit_restoring(planned);
    }
    if (!state->has_run) {
        return HEDDLE_OK;
    }
    advance_parameters parameters = {.item_count = (uint64_t)frame_describe(planned->owner)->envs,
                                     .has_run = tensor_address(state->has_run)};
    return timeline_emit(state->pool.shared, KERNEL_ADVANCE, parameters.item_count, &parameters,
                         sizeof parameters);
}

static void drop_memories(node *self, size_t kept) {
    node_state *state = self->state;
    for (; state->memories.count > kept; state->memories.count--) {
        frame_drop_tensor(self->owner, state->memories.items[state->memories.count - 1].held);
    }
}

void node_state_settle(node *planned, bool is_queued) {
    node_state *state = planned->state;
    planned->has_queued_plan = is_queued;
    if (!state) {
        return;
    }
    for (size_t index = 0; index < state->arrays.count; index++) {
        array_settle(planned, &state->arrays.items[index], is_queued);
    }
    pool_settle(&state->pool, is_queued);
    if (!is_queued) {
        drop_memories(planned, state->settled_memories);
        return;
    }
    state->settled_memories = state->memories.count;
    for (size_t index = planned->definition.inputs.count; index < node_port_count(planned);
         index++) {
        tensor_desc *desc = &planned->ports[index]->desc;
        desc->is_cleared_by_reset = desc->is_saved = desc->starts_as_zeros =
            planned->resources[index].keeps_state;
    }
}

void node_state_release(node *finished) {
    node_state *state = finished->state;
    if (!state) {
        return;
    }
    drop_memories(finished, 0);
    if (state->has_run) {
        frame_drop_tensor(finished->owner, state->has_run);
    }
    for (size_t index = 0; index < state->arrays.count; index++) {
        array_release(finished, &state->arrays.items[index]);
    }
    pool_retire(&state->pool, &state->backup);
    pool_release(&state->pool);
    free(state);
    finished->state = NULL;
}
