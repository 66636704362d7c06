#include "sensors/images/images.h"

#include "sensors/images/survey.kernel.h"
#include "sensors/world/world.h"

struct survey {
    picture_kernels kernels;
    const void *parents; /* on the device */
};

heddle_status survey_create(sensors *shared, survey **created) {
    TRY(labels_prepare(shared));
    world_add_tree(shared);
    survey *self = *created = ARENA_NEW(frame_memory(shared->owner), survey, 1);
    self->kernels = (picture_kernels){
        .shared = shared,
        .source = image_kernel("survey_picture", survey_picture, "sensors/images/survey.kernel.c")};
    const label_numbers *numbers = &shared->labels->numbers;
    return upload_array(shared->owner, numbers->parents.items, numbers->parents.count,
                        sizeof(uint32_t), &self->parents);
}

heddle_status survey_request(survey *self, const picture *drawn, uint32_t kinds) {
    return picture_request_kernel(&self->kernels, drawn, kinds);
}

heddle_status survey_emit(survey *self, const picture *drawn) {
    const sensors *shared = self->kernels.shared;
    device_kernel kernel;
    TRY(picture_find_kernel(&self->kernels, drawn, &kernel));
    survey_parameters parameters = {.item_count = (uint64_t)frame_describe(shared->owner)->envs *
                                                  PATCH_PIXELS *
                                                  patches_over(drawn->width, PATCH_WIDTH) *
                                                  patches_over(drawn->height, PATCH_HEIGHT),
                                    .drawn = *drawn,
                                    .groups = table_view(&shared->labels->groups),
                                    .parents = self->parents};
    return frame_emit_items(shared->owner, kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}
