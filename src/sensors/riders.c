/* The pass that carries instances and cameras along with their bodies. */
#include "sensors/riders.kernel.h"
#include "sensors/world.h"

enum { BODY_CENTERS, BODY_ORIENTATIONS, BODY_MASS_FRAMES, BODY_TENSOR_COUNT };

typedef struct rider_pass {
    tensor *bodies[BODY_TENSOR_COUNT];
    tensor *transforms[RIDER_KIND_COUNT]; /* NULL where nothing rides */
    rider_parameters constants;           /* all but the tensors' addresses */
    device_kernel kernel;
} rider_pass;

static heddle_status plan_riders(void *state, frame *owner) {
    const rider_pass *pass = state;
    rider_parameters parameters = pass->constants;
    parameters.centers = tensor_address(pass->bodies[BODY_CENTERS]);
    parameters.orientations = tensor_address(pass->bodies[BODY_ORIENTATIONS]);
    parameters.mass_frames = tensor_address(pass->bodies[BODY_MASS_FRAMES]);
    for (int kind = 0; kind < RIDER_KIND_COUNT; kind++) {
        parameters.transforms[kind] =
            pass->transforms[kind] ? tensor_address(pass->transforms[kind]) : NULL;
    }
    return frame_emit_items(owner, pass->kernel, parameters.item_count, &parameters,
                            sizeof parameters);
}

static rider rider_of(const scene *model, uint32_t body, const matrix4 *transform, uint32_t kind,
                      size_t row) {
    pose placed = model->physics.bodies.items[body].placed;
    vector3 columns[4];
    for (int axis = 0; axis < 4; axis++) {
        vector3 column = vector_from_doubles(transform->at[axis]);
        columns[axis] =
            rotate_back(placed.rotation, axis < 3 ? column : subtract(column, placed.position));
    }
    return (rider){{columns[0], columns[1], columns[2]}, columns[3], body, kind, (uint32_t)row};
}

static heddle_status upload_riders(const sensors *shared, arena *scratch, rider_pass *pass) {
    const scene *model = shared->model;
    ARRAY(rider) riders = {0};
    for (size_t row = 0; row < model->instances.count; row++) {
        const scene_instance *next = &model->instances.items[row];
        if (next->body != SCENE_NONE) {
            ARRAY_PUSH(scratch, &riders,
                       rider_of(model, next->body, &next->transform, RIDER_INSTANCE, row));
            pass->transforms[RIDER_INSTANCE] = shared->instance_transforms;
        }
    }
    for (size_t row = 0; row < model->cameras.count; row++) {
        const scene_camera *next = &model->cameras.items[row];
        if (next->body != SCENE_NONE) {
            ARRAY_PUSH(scratch, &riders,
                       rider_of(model, next->body, &next->transform, RIDER_CAMERA, row));
            pass->transforms[RIDER_CAMERA] = shared->camera_transforms;
        }
    }
    const void *address;
    TRY(upload_array(shared->owner, riders.items, riders.count, sizeof(rider), &address));
    pass->constants = (rider_parameters){
        .item_count = (uint64_t)frame_describe(shared->owner)->envs * riders.count,
        .riders = address,
        .row_counts = {(uint32_t)model->instances.count, (uint32_t)model->cameras.count},
        .rider_count = (uint32_t)riders.count,
        .body_count = (uint32_t)model->physics.bodies.count};
    return HEDDLE_OK;
}

static heddle_status add_pass(frame *owner, rider_pass *pass) {
    static const char *const names[BODY_TENSOR_COUNT] = {"rigid.positions", "rigid.orientations",
                                                         "rigid.mass_frames"};
    for (int index = 0; index < BODY_TENSOR_COUNT; index++) {
        TRY(frame_find_tensor(owner, names[index], &pass->bodies[index]));
    }
    tensor *writes[RIDER_KIND_COUNT];
    size_t write_count = 0;
    for (int kind = 0; kind < RIDER_KIND_COUNT; kind++) {
        if (pass->transforms[kind]) {
            writes[write_count++] = pass->transforms[kind];
        }
    }
    frame_add_pass(owner, &(pass_desc){.name = "following bodies",
                                       .stage = STAGE_SENSORS,
                                       .reads = pass->bodies,
                                       .read_count = BODY_TENSOR_COUNT,
                                       .writes = writes,
                                       .write_count = write_count,
                                       .plan = plan_riders,
                                       .state = pass});
    engine_kernel kernel = {.name = "carry_riders",
                            .host = carry_riders,
                            .file = "sensors/riders.kernel.c",
                            .files = sensors_embedded_files};
    return frame_request_kernel(owner, &kernel, &pass->kernel);
}

heddle_status add_riders(const sensors *shared) {
    if (shared->model->physics.bodies.count == 0) {
        return HEDDLE_OK;
    }
    rider_pass *pass = ARENA_NEW(frame_memory(shared->owner), rider_pass, 1);
    arena scratch = {0};
    heddle_status status = upload_riders(shared, &scratch, pass);
    arena_free(&scratch);
    TRY(status);
    return pass->constants.rider_count ? add_pass(shared->owner, pass) : HEDDLE_OK;
}
