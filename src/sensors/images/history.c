/* The camera and the placed instances of the frame before. The latest frame is kept as well, and
 * moves back only when a step begins, so that a refresh finds what the step found. */
#include "sensors/images/images.h"

#include "sensors/images/history.kernel.h"
#include "sensors/world/world.h"

struct flow_history {
    const sensors *shared;
    const tensor *sources[HISTORY_PART_COUNT]; /* the last two are NULL without instances */
    uint64_t starts[HISTORY_PART_COUNT + 1];   /* in pieces; the last is a frame's size */
    tensor *frames;
    device_kernel kernel;
};

heddle_status history_create(sensors *shared, const tensor *views, flow_history **created) {
    world_add_tree(shared);
    flow_history *self = ARENA_NEW(frame_memory(shared->owner), flow_history, 1);
    *self = (flow_history){
        .shared = shared,
        .sources = {views, shared->geometry->placements, shared->geometry->top_nodes},
        .starts = {1}};
    for (size_t part = 0; part < HISTORY_PART_COUNT; part++) {
        size_t bytes = self->sources[part] ? layout_bytes(&self->sources[part]->desc.form) : 0;
        self->starts[part + 1] = self->starts[part] + bytes / sizeof(history_piece);
    }
    engine_kernel kernel =
        image_kernel("keep_frame", keep_frame, "sensors/images/history.kernel.c");
    TRY(frame_request_kernel(shared->owner, &kernel, &self->kernel));
    layout form = {.element = {kDLUInt, 32, 4},
                   .rank = 2,
                   .shape = {2, (int64_t)self->starts[HISTORY_PART_COUNT]}};
    self->frames = frame_add_tensor(shared->owner, &(tensor_desc){.name = "camera.history",
                                                                  .form = form,
                                                                  .is_cleared_by_reset = true,
                                                                  .is_saved = true,
                                                                  .starts_as_zeros = true});
    *created = self;
    return HEDDLE_OK;
}

heddle_status history_emit(const flow_history *self) {
    frame *owner = self->shared->owner;
    uint64_t pieces = self->starts[HISTORY_PART_COUNT];
    history_parameters parameters = {.item_count = (uint64_t)frame_describe(owner)->envs * pieces,
                                     .frames = tensor_address(self->frames),
                                     .pieces = pieces};
    for (size_t part = 0; part < HISTORY_PART_COUNT && self->sources[part]; part++) {
        parameters.parts[part] = (history_part){tensor_address(self->sources[part]),
                                                self->starts[part + 1] - self->starts[part]};
    }
    return frame_emit_items(owner, self->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}

earlier_frame history_view(const flow_history *self) {
    const history_piece *first = tensor_address(self->frames);
    return (earlier_frame){.is_held = (const uint32_t *)first,
                           .views = (const camera_view *)(first + self->starts[HISTORY_VIEWS]),
                           .placements =
                               (const placement *)(first + self->starts[HISTORY_PLACEMENTS]),
                           .top_nodes = (const bvh_node *)(first + self->starts[HISTORY_NODES]),
                           .stride = layout_bytes(&self->frames->desc.form)};
}
