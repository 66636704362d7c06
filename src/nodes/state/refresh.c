/* A node runs in every environment during a refresh. What it must not change is put back. */
#include "nodes/state/internal.h"

/* Whether the resource needs a copy, and in which environments that is put back. */
static bool choose(const node *self, size_t index, move_choice *choice) {
    const plan_resource *resource = &self->resources[index];
    if (index >= node_port_count(self)) {
        *choice = MOVE_ALL;
        return resource->keeps_state;
    }
    *choice = resource->keeps_state ? MOVE_UNMASKED_OR_OLD : MOVE_UNMASKED;
    return resource->keeps_state ||
           (frame_sensor_mask(self->owner) && self->ports[index]->desc.published);
}

static size_t backup_bytes(const node *self, size_t index) {
    size_t envs = (size_t)frame_describe(self->owner)->envs;
    return round_up(layout_bytes(&self->resources[index].form) * envs, DEVICE_ALIGNMENT);
}

static heddle_status emit_copies(node *self, bool restores) {
    const node_state *state = self->state;
    size_t offset = 0;
    for (size_t index = self->definition.inputs.count; index < node_resource_count(self); index++) {
        move_choice choice;
        if (!choose(self, index, &choice) || backup_bytes(self, index) == 0) {
            continue;
        }
        size_t bytes = layout_bytes(&self->resources[index].form);
        share_place live = {.address = self->resources[index].address, .env_bytes = bytes};
        share_place copy = {.address = (uint8_t *)state->backup.buffer->address + offset,
                            .env_bytes = bytes};
        offset += backup_bytes(self, index);
        TRY(timeline_emit_move(
            state->pool.shared,
            (move_parameters){.destination = restores ? live : copy,
                              .source = restores ? copy : live,
                              .bytes = bytes,
                              .mask = frame_sensor_mask(self->owner),
                              .has_run = state->has_run ? tensor_address(state->has_run) : NULL,
                              .choice = choice}));
    }
    return HEDDLE_OK;
}

heddle_status refresh_emit_saving(node *planned) {
    node_state *state = planned->state;
    size_t bytes = 0;
    for (size_t index = planned->definition.inputs.count; index < node_resource_count(planned);
         index++) {
        move_choice choice;
        bytes += choose(planned, index, &choice) ? backup_bytes(planned, index) : 0;
    }
    if (bytes == 0) {
        return HEDDLE_OK;
    }
    TRY_AT("the copy that a refresh keeps", pool_reserve(&state->pool, &state->backup, bytes));
    state->backup.is_captured |= frame_is_captured(planned->owner);
    return emit_copies(planned, false);
}

heddle_status refresh_emit_restoring(node *planned) {
    return emit_copies(planned, true);
}
