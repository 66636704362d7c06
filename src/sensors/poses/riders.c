/* The pass that moves instances, cameras and lights with their bodies and their animation. */
#include <stdlib.h>

#include "sensors/poses/poses.h"
#include "sensors/poses/riders.kernel.h"

enum { BODY_CENTERS, BODY_ORIENTATIONS, BODY_MASS_FRAMES, CLOCK, INPUT_COUNT };

typedef struct rider_pass {
    const sensors *shared;
    tensor *inputs[INPUT_COUNT];          /* NULL if no rider needs it */
    tensor *transforms[RIDER_KIND_COUNT]; /* NULL where nothing rides */
    rider_parameters constants;           /* all but the tensors' addresses */
    device_kernel kernel;
    const struct rider_key *keys; /* [rider_count], in order of kind and row */
} rider_pass;

typedef struct rider_key {
    uint32_t kind, row, track;
} rider_key;

_Static_assert((int)RIDER_INSTANCE == SCENE_INSTANCES && (int)RIDER_CAMERA == SCENE_CAMERAS &&
                   (int)RIDER_LIGHT == SCENE_LIGHTS,
               "a rider's kind is the scene's list");

static void *address_of(const tensor *source) {
    return source ? tensor_address(source) : NULL;
}

static heddle_status plan_riders(void *state, frame *owner) {
    const rider_pass *pass = state;
    rider_parameters parameters = pass->constants;
    parameters.centers = address_of(pass->inputs[BODY_CENTERS]);
    parameters.orientations = address_of(pass->inputs[BODY_ORIENTATIONS]);
    parameters.mass_frames = address_of(pass->inputs[BODY_MASS_FRAMES]);
    parameters.motion.seconds = address_of(pass->inputs[CLOCK]);
    for (int kind = 0; kind < RIDER_KIND_COUNT; kind++) {
        parameters.transforms[kind] = address_of(pass->transforms[kind]);
    }
    TRY(frame_emit_items(owner, pass->kernel, parameters.item_count, &parameters,
                         sizeof parameters));
    return entities_emit_riders(pass->shared->entities);
}

typedef struct rider_list {
    const scene *model;
    ARRAY(rider) riders;
    ARRAY(rider_track) tracks;
    bool has_kind[RIDER_KIND_COUNT];
    arena scratch;
} rider_list;

static stance seen_from(pose body, stance placed) {
    quaternion turn = body.rotation;
    return (stance){{rotate_back(turn, placed.axes.x), rotate_back(turn, placed.axes.y),
                     rotate_back(turn, placed.axes.z)},
                    rotate_back(turn, subtract(placed.origin, body.position))};
}

static void add_rider(rider_list *list, const scene_mount *mount, const matrix4 *transform,
                      uint32_t kind, size_t row) {
    const scene_body *body =
        mount->body == SCENE_NONE ? NULL : &list->model->physics.bodies.items[mount->body];
    if (!body && !mount_is_animated(mount)) {
        return;
    }
    rider added = {stance_from_matrix(transform), mount->body, MOTION_NONE, kind, (uint32_t)row};
    rider_track track = {stance_identity(), MOTION_NONE, MOTION_NONE, mount->visibility};
    if (mount->motion) {
        /* Physics, and not the rest of the chain, says where a body is. */
        const scene_motion *base = body ? body->motion : NULL;
        track.offset = stance_from_matrix(&mount->motion->offset);
        track.first = mount->motion->step;
        track.end = base ? base->step : MOTION_NONE;
        added.seat = base ? stance_from_matrix(&base->start) : stance_identity();
    }
    if (mount_is_animated(mount)) {
        added.track = (uint32_t)list->tracks.count;
        ARRAY_PUSH(&list->scratch, &list->tracks, track);
    }
    added.seat = body ? seen_from(body->placed, added.seat) : added.seat;
    ARRAY_PUSH(&list->scratch, &list->riders, added);
    list->has_kind[kind] = true;
}

static void list_riders(rider_list *list) {
    const scene *model = list->model;
    for (size_t row = 0; row < model->instances.count; row++) {
        const scene_instance *next = &model->instances.items[row];
        add_rider(list, &next->mount, &next->transform, RIDER_INSTANCE, row);
    }
    for (size_t row = 0; row < model->cameras.count; row++) {
        const scene_camera *next = &model->cameras.items[row];
        add_rider(list, &next->mount, &next->transform, RIDER_CAMERA, row);
    }
    for (size_t row = 0; row < model->lights.count; row++) {
        const scene_light *next = &model->lights.items[row];
        add_rider(list, &next->mount, &next->transform, RIDER_LIGHT, row);
    }
}

static heddle_status upload_riders(frame *owner, const rider_list *list,
                                   rider_parameters *constants) {
    const scene *model = list->model;
    const void *riders;
    const void *tracks;
    TRY(upload_array(owner, list->riders.items, list->riders.count, sizeof(rider), &riders));
    TRY(upload_array(owner, list->tracks.items, list->tracks.count, sizeof(rider_track), &tracks));
    *constants = (rider_parameters){
        .item_count = (uint64_t)frame_describe(owner)->envs * list->riders.count,
        .riders = riders,
        .tracks = tracks,
        .row_counts = {(uint32_t)model->instances.count, (uint32_t)model->cameras.count,
                       (uint32_t)model->lights.count},
        .rider_count = (uint32_t)list->riders.count,
        .body_count = (uint32_t)model->physics.bodies.count,
        .track_count = (uint32_t)list->tracks.count};
    return tracks ? upload_motion(owner, &model->animation, &constants->motion) : HEDDLE_OK;
}

static const rider_key *list_keys(arena *memory, const rider_list *list) {
    rider_key *keys = ARENA_NEW(memory, rider_key, list->riders.count);
    for (size_t index = 0; index < list->riders.count; index++) {
        const rider *next = &list->riders.items[index];
        keys[index] = (rider_key){next->kind, next->row, next->track};
    }
    return keys;
}

static heddle_status add_pass(sensors *shared, const rider_list *list) {
    static const char *const names[INPUT_COUNT] = {"rigid.positions", "rigid.orientations",
                                                   "rigid.mass_frames", CLOCK_TENSOR};
    frame *owner = shared->owner;
    rider_pass *pass = shared->riders = ARENA_NEW(frame_memory(owner), rider_pass, 1);
    pass->shared = shared;
    pass->keys = list_keys(frame_memory(owner), list);
    TRY(upload_riders(owner, list, &pass->constants));
    tensor_list reads = {0};
    for (int index = 0; index < INPUT_COUNT; index++) {
        if (index == CLOCK ? pass->constants.track_count : pass->constants.body_count) {
            TRY(frame_find_tensor(owner, names[index], &pass->inputs[index]));
            ARRAY_PUSH(frame_memory(owner), &reads, pass->inputs[index]);
        }
    }
    tensor *transforms[] = {shared->instance_transforms, shared->camera_transforms,
                            shared->light_transforms};
    tensor_list writes = {0};
    for (int kind = 0; kind < RIDER_KIND_COUNT; kind++) {
        if (list->has_kind[kind]) {
            pass->transforms[kind] = transforms[kind];
            ARRAY_PUSH(frame_memory(owner), &writes, transforms[kind]);
        }
    }
    bool is_animated = list->tracks.count > 0;
    frame_add_pass(owner, &(pass_desc){.name = is_animated ? "animation" : "following bodies",
                                       .stage = STAGE_SENSORS,
                                       .reads = reads.items,
                                       .read_count = reads.count,
                                       .writes = writes.items,
                                       .write_count = writes.count,
                                       .plan = plan_riders,
                                       .state = pass});
    engine_kernel kernel = {.name = "carry_riders",
                            .host = carry_riders,
                            .file = "sensors/poses/riders.kernel.c",
                            .files = sensors_embedded_files,
                            .definitions = is_animated ? NULL : "#define RIDERS_ARE_ANIMATED 0\n"};
    return frame_request_kernel(owner, &kernel, &pass->kernel);
}

heddle_status add_riders(sensors *shared) {
    rider_list list = {.model = shared->model};
    list_riders(&list);
    heddle_status status = list.riders.count ? add_pass(shared, &list) : HEDDLE_OK;
    arena_free(&list.scratch);
    return status;
}

static int compare_keys(const void *first, const void *second) {
    const rider_key *left = first, *right = second;
    return left->kind != right->kind ? (int)left->kind - (int)right->kind
                                     : (left->row > right->row) - (left->row < right->row);
}

heddle_status reseat_rider(sensors *shared, scene_list list, size_t row, device_stream stream) {
    const rider_pass *pass = shared->riders;
    const rider_key *key = bsearch(&(rider_key){list, (uint32_t)row, 0}, pass->keys,
                                   pass->constants.rider_count, sizeof *key, compare_keys);
    scene_item item = scene_item_at(shared->model, list, row);
    rider_list one = {.model = shared->model};
    add_rider(&one, item.mount, item.transform, list, row);
    heddle_status status =
        item.mount->motion ? write_constant(shared, &pass->constants.tracks[key->track].offset,
                                            &one.tracks.items->offset, sizeof(stance), stream)
                           : write_constant(shared, &pass->constants.riders[key - pass->keys].seat,
                                            &one.riders.items->seat, sizeof(stance), stream);
    arena_free(&one.scratch);
    return status;
}
