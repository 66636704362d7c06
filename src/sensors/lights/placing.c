/* Placing the lights: once on the host, and in each frame and environment if they vary. */
#include <string.h>

#include "sensors/knobs/showing.h"
#include "sensors/lights/light_set.h"
#include "sensors/poses/poses.h"

static const engine_kernel placing_kernel = {.name = "place_lights",
                                             .host = place_lights,
                                             .file = "sensors/lights/place.kernel.c",
                                             .files = sensors_embedded_files};

bool lights_vary(const sensors *shared) {
    return shared->light_transforms || shared->lights->settings.own ||
           visibility_view(shared, SCENE_LIGHTS).entities;
}

static affine authored_transform(const scene *model, size_t row) {
    const matrix4 transform =
        model->lights.count ? model->lights.items[row].transform : matrix4_identity();
    return affine_from_matrix(&transform);
}

static placed_light place_authored(const sensors *shared, size_t place) {
    const light_settings *light = authored_light(shared->lights, place);
    const affine transform = authored_transform(shared->model, light->row);
    return place_light(light, &transform, (float)shared->model->meters_per_unit);
}

/* The tensor has to exist before it is needed, so that cameras can list it among their reads. */
static layout placed_layout(const sensors *shared) {
    return (layout){.element = {kDLUInt, 32, 1},
                    .rank = 2,
                    .shape = {lights_vary(shared) ? (int64_t)shared->lights->settings.count : 0,
                              sizeof(placed_light) / sizeof(uint32_t)}};
}

static heddle_status plan_placing(void *state, frame *owner) {
    const sensors *shared = state;
    light_set *set = shared->lights;
    if (!lights_vary(shared)) {
        return HEDDLE_OK;
    }
    const layout form = placed_layout(shared);
    TRY(frame_reshape(owner, set->placed, &form));
    if (!set->kernel.host && !set->kernel.cuda) {
        TRY(frame_load_kernel(owner, &placing_kernel, &set->kernel));
    }
    const tensor *moving = shared->light_transforms;
    place_parameters parameters = {
        .item_count = (uint64_t)frame_describe(owner)->envs * set->settings.count,
        .settings = table_view(&set->settings),
        .transforms = moving ? (table_rows){tensor_address(moving), set->settings.count}
                             : (table_rows){set->transforms, 0},
        .visibility = visibility_view(shared, SCENE_LIGHTS),
        .placed = tensor_address(set->placed),
        .light_count = (uint32_t)set->settings.count,
        .meters_per_unit = (float)shared->model->meters_per_unit};
    return frame_emit_items(owner, set->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}

static heddle_status upload_authored(sensors *shared, arena *scratch) {
    light_set *set = shared->lights;
    size_t count = set->settings.count;
    placed_light *placed = set->host_common =
        ARENA_NEW(frame_memory(shared->owner), placed_light, count);
    affine *transforms = ARENA_NEW(scratch, affine, count);
    for (size_t index = 0; index < count; index++) {
        placed[index] = place_authored(shared, index);
        transforms[index] = authored_transform(shared->model, index);
    }
    TRY(upload_array(shared->owner, transforms, count, sizeof *transforms,
                     (const void **)&set->transforms));
    return upload_array(shared->owner, placed, count, sizeof *placed, (const void **)&set->common);
}

heddle_status add_light_placing(sensors *shared) {
    light_set *set = shared->lights;
    frame *owner = shared->owner;
    if (set->placed) {
        return HEDDLE_OK;
    }
    arena scratch = {0};
    heddle_status status = upload_authored(shared, &scratch);
    arena_free(&scratch);
    TRY(status);
    TRY(lights_vary(shared) ? frame_request_kernel(owner, &placing_kernel, &set->kernel)
                            : HEDDLE_OK);
    set->placed = frame_add_tensor(
        owner, &(tensor_desc){.name = "light.placed", .form = placed_layout(shared)});
    frame_add_pass(owner, &(pass_desc){.name = "placing lights",
                                       .stage = STAGE_SENSORS,
                                       .reads = &shared->light_transforms,
                                       .read_count = shared->light_transforms != NULL,
                                       .writes = &set->placed,
                                       .write_count = 1,
                                       .plan = plan_placing,
                                       .state = shared});
    return HEDDLE_OK;
}

/* Writes only the pieces that have changed, since each takes a launch. */
heddle_status place_lights_again(sensors *shared, device_stream stream) {
    const light_set *set = shared->lights;
    const size_t piece = sizeof(affine); /* the most that write_constant takes */
    if (!set->placed || lights_vary(shared)) {
        return HEDDLE_OK;
    }
    for (size_t place = 0; place < set->settings.count; place++) {
        const placed_light placed = place_authored(shared, place);
        for (size_t done = 0; done < sizeof placed; done += piece) {
            size_t bytes = sizeof placed - done < piece ? sizeof placed - done : piece;
            const char *fresh = (const char *)&placed + done;
            char *kept = (char *)&set->host_common[place] + done;
            if (memcmp(kept, fresh, bytes) != 0) {
                TRY(write_constant(shared, (const char *)&set->common[place] + done, fresh, bytes,
                                   stream));
                memcpy(kept, fresh, bytes);
            }
        }
    }
    return HEDDLE_OK;
}

heddle_status lights_follow_model(sensors *shared, size_t row, device_stream stream) {
    const light_set *set = shared->lights;
    if (!set || !set->placed) {
        return HEDDLE_OK;
    }
    const affine transform = authored_transform(shared->model, row);
    TRY(write_constant(shared, &set->transforms[row], &transform, sizeof transform, stream));
    return place_lights_again(shared, stream);
}
