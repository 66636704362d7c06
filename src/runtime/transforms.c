/* Moving a prim between steps: whatever is drawn, sees, shines or is simulated at or beneath it.
 *
 * The model is kept up to date, with its bodies where they are authored. */
#include "runtime/bindings.h"

/* What is kept between moves. */
typedef struct mover {
    heddle_binding **poses; /* [bodies], each made by the first move of a root */
    matrix4 **in_holders;   /* [instances]: an instancer's copy in the instancer, as authored */
} mover;

typedef struct move {
    heddle_runtime *runtime;
    const live_scene *live;
    const usd_prim *prim; /* of the model's stage */
    device_stream stream;
    bool is_checked;     /* the first round only looks for what cannot move */
    const uint8_t *mask; /* the environments that forget writes to the entity, or NULL for all */
} move;

static heddle_status is_displaced(const move *work, const usd_prim *prim, const usd_prim *base,
                                  bool *differs) {
    matrix4 authored, now;
    TRY(live_scene_placement(NULL, prim, base, &authored));
    TRY(live_scene_placement(work->live, prim, base, &now));
    *differs = false;
    for (int index = 0; index < 16; index++) {
        double before = authored.at[index / 4][index % 4];
        *differs =
            *differs || fabs(now.at[index / 4][index % 4] - before) > 1e-6 * fmax(1, fabs(before));
    }
    return HEDDLE_OK;
}

/* ---- Physics ---- */

static heddle_status check_colliders(const move *work) {
    const scene_physics *model = &work->runtime->model->physics;
    for (size_t index = 0; work->runtime->physics && index < model->colliders.count; index++) {
        const scene_collider *next = &model->colliders.items[index];
        const usd_prim *body =
            next->body == SCENE_NONE ? NULL : model->bodies.items[next->body].prim;
        bool differs = false;
        if (usd_prim_is_within(next->prim, work->prim) && !usd_prim_is_within(body, work->prim)) {
            TRY(is_displaced(work, next->prim, body, &differs));
        }
        if (differs) {
            return FAIL(HEDDLE_ERROR_UNSUPPORTED, "the collider %s is fixed %s%s; %s",
                        usd_prim_path(next->prim), body ? "to the body " : "in the world",
                        body ? usd_prim_path(body) : "",
                        body ? "move that" : "to move it, make it a kinematic rigid body");
        }
    }
    return HEDDLE_OK;
}

static bool has_moving_axis(const scene_joint *joint) {
    bool moves = false;
    for (int axis = 0; axis < JOINT_AXIS_COUNT; axis++) {
        moves = moves || joint->axes[axis].moves;
    }
    return moves;
}

static heddle_status check_body(const move *work, const scene_body *body) {
    const scene_physics *model = &work->runtime->model->physics;
    const scene_body *root = &model->bodies.items[model->trees.items[body->tree].first_body];
    const char *path = usd_prim_path(body->prim);
    if (!usd_prim_is_within(root->prim, work->prim)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "joints place the body %s; move its root %s, or write its joints' positions",
                    path, usd_prim_path(root->prim));
    }
    if (body == root && body->joint != SCENE_NONE &&
        has_moving_axis(&model->joints.items[body->joint])) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the joint %s ties the body %s to a fixed place in the world; write that "
                    "joint's position instead",
                    usd_prim_path(model->joints.items[body->joint].prim), path);
    }
    if (body->is_kinematic && body->motion) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "the body %s follows its animation; write " CLOCK_TENSOR
                    ", or its kinematic target",
                    path);
    }
    matrix4 authored, now;
    TRY(live_scene_placement(NULL, body->prim, NULL, &authored));
    TRY(live_scene_placement(work->live, body->prim, NULL, &now));
    if (!transforms_are_congruent(&authored, &now)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "that would resize or mirror the body %s; keep the scale that it is authored "
                    "with",
                    path);
    }
    return HEDDLE_OK;
}

static heddle_status place_root(const move *work, size_t index) {
    heddle_runtime *runtime = work->runtime;
    const usd_prim *prim = runtime->model->physics.bodies.items[index].prim;
    heddle_binding **bound = &runtime->mover->poses[index];
    if (!*bound) {
        const char *path = usd_prim_path(prim);
        heddle_binding_desc desc = {sizeof desc, "rigid_body_pose", .paths = &path,
                                    .path_count = 1};
        TRY(heddle_binding_create(runtime, &desc, bound));
    }
    matrix4 now;
    TRY(live_scene_placement(work->live, prim, NULL, &now));
    arena scratch = {0};
    pose *poses = ARENA_NEW(&scratch, pose, runtime->desc.envs);
    poses[0] = pose_of_transform(&now);
    for (int64_t env = 1; env < runtime->desc.envs; env++) {
        poses[env] = poses[0];
    }
    DLTensor values = (*bound)->arrays[0];
    values.data = poses;
    values.device = (DLDevice){kDLCPU, 0};
    heddle_status status = heddle_binding_write(
        *bound, &(heddle_write_desc){sizeof(heddle_write_desc), .values = &values});
    arena_free(&scratch);
    return status;
}

static heddle_status move_bodies(const move *work) {
    const scene_physics *model = &work->runtime->model->physics;
    for (size_t index = 0; index < model->bodies.count; index++) {
        const scene_body *body = &model->bodies.items[index];
        if (!usd_prim_is_within(body->prim, work->prim)) {
            continue;
        }
        if (!work->is_checked) {
            TRY(check_body(work, body));
        } else if (body->parent == SCENE_NONE) {
            TRY(place_root(work, index));
        }
    }
    return HEDDLE_OK;
}

/* ---- Instances, cameras and lights ---- */

static heddle_status find_in_holder(const move *work, const scene_item *item, size_t row,
                                    matrix4 *relative) {
    matrix4 **kept = &work->runtime->mover->in_holders[row];
    if (!*kept) {
        matrix4 authored, back;
        TRY(live_scene_placement(NULL, item->holder, NULL, &authored));
        if (!matrix4_invert(&authored, &back)) {
            return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                        "the instancer %s is authored with a scale of 0; give it another",
                        usd_prim_path(item->holder));
        }
        *relative = matrix4_multiply(item->transform, &back);
        *kept = arena_copy(&work->runtime->memory, relative, sizeof *relative);
    }
    *relative = **kept;
    return HEDDLE_OK;
}

/* Of something that animation moves: its place beneath the innermost animated prim. */
static heddle_status find_offset(const move *work, const scene_item *item, matrix4 *offset) {
    const usd_prim *animated = item->holder;
    while (animated && !usd_transform_is_animated(animated)) {
        animated = usd_prim_parent(animated);
    }
    if (item->holder != item->prim || usd_prim_is_within(animated, work->prim)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s is animated, at or beneath this prim; move a prim beneath that, or "
                    "write " CLOCK_TENSOR,
                    usd_prim_path(item->holder != item->prim ? item->holder : animated));
    }
    return live_scene_placement(work->live, item->prim, animated, offset);
}

static heddle_status find_transform(const move *work, const scene_item *item, size_t row,
                                    matrix4 *transform) {
    const scene_body *bodies = work->runtime->model->physics.bodies.items;
    const usd_prim *body = item->mount->body == SCENE_NONE ? NULL : bodies[item->mount->body].prim;
    matrix4 relative = matrix4_identity(), in_body, carrier;
    TRY(item->holder != item->prim ? find_in_holder(work, item, row, &relative) : HEDDLE_OK);
    TRY(live_scene_placement(work->live, item->holder, body, &in_body));
    TRY(live_scene_placement(NULL, body, NULL, &carrier));
    relative = matrix4_multiply(&relative, &in_body);
    *transform = matrix4_multiply(&relative, &carrier);
    return HEDDLE_OK;
}

static heddle_status check_aim(const scene_light *light, const matrix4 *transform) {
    const double *axis = transform->at[2];
    double length = hypot(hypot(axis[0], axis[1]), axis[2]);
    if (light->kind == SCENE_DISTANT_LIGHT && !(length > 0)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the light %s would have no direction; keep its scale",
                    usd_prim_path(light->prim));
    }
    return HEDDLE_OK;
}

static heddle_status move_item(const move *work, scene_list list, size_t row) {
    heddle_runtime *runtime = work->runtime;
    scene_item item = scene_item_at(runtime->model, list, row);
    if (!usd_prim_is_within(item.holder, work->prim)) {
        return item.holder != item.prim && usd_prim_is_within(item.prim, work->prim)
                   ? FAIL(HEDDLE_ERROR_UNSUPPORTED,
                          "%s is a prototype of %s, and its copies stay as they are; move the "
                          "instancer, or write instance.transform",
                          usd_prim_path(item.prim), usd_prim_path(item.holder))
                   : HEDDLE_OK;
    }
    uint32_t body = item.mount->body;
    if (body != SCENE_NONE &&
        usd_prim_is_within(runtime->model->physics.bodies.items[body].prim, work->prim)) {
        return HEDDLE_OK; /* it rides along */
    }
    matrix4 transform, offset;
    TRY(item.mount->motion ? find_offset(work, &item, &offset) : HEDDLE_OK);
    TRY(find_transform(work, &item, row, &transform));
    TRY(list == SCENE_LIGHTS ? check_aim(&runtime->model->lights.items[row], &transform)
                             : HEDDLE_OK);
    if (!work->is_checked) {
        return HEDDLE_OK;
    }
    *item.transform = transform;
    if (item.mount->motion) {
        ((scene_motion *)item.mount->motion)->offset = offset;
    }
    return runtime->sensors ? sensors_follow_model(runtime->sensors, list, row, work->stream)
                            : HEDDLE_OK;
}

static heddle_status move_items(const move *work) {
    const scene *model = work->runtime->model;
    const size_t counts[] = {model->instances.count, model->cameras.count, model->lights.count};
    for (scene_list list = SCENE_INSTANCES; list <= SCENE_LIGHTS; list++) {
        for (size_t row = 0; row < counts[list]; row++) {
            TRY(move_item(work, list, row));
        }
    }
    return work->is_checked ? entities_follow_model(work->runtime->entities, work->prim, work->mask,
                                                    work->stream)
                            : HEDDLE_OK;
}

static heddle_status move_all(void *context) {
    move *work = context;
    TRY(check_colliders(work));
    TRY(move_bodies(work));
    TRY(move_items(work));
    work->is_checked = true;
    TRY(move_bodies(work));
    return move_items(work);
}

static heddle_status find_placement(void *live, const usd_prim *prim, const usd_prim *base,
                                    matrix4 *placement) {
    return live_scene_placement(live, prim, base, placement);
}

void declare_entities(heddle_runtime *runtime) {
    runtime->entities = entities_declare(runtime->frame, runtime->model, find_placement,
                                         runtime->nodes.shared.live);
}

heddle_status set_transform(heddle_runtime *runtime, const char *prim_path, const char *name,
                            const heddle_value *value) {
    if (!runtime->mover) {
        const scene *model = runtime->model;
        runtime->mover = ARENA_NEW(&runtime->memory, mover, 1);
        *runtime->mover =
            (mover){ARENA_NEW(&runtime->memory, heddle_binding *, model->physics.bodies.count),
                    ARENA_NEW(&runtime->memory, matrix4 *, model->instances.count)};
    }
    live_scene *live = runtime->nodes.shared.live;
    move work = {runtime, live, usd_stage_prim(runtime->stage, prim_path), runtime->desc.stream,
                 false,   NULL};
    const knob_target target = {work.prim, name, live_scene_set_value, live};
    TRY(knobs_check_transform(runtime->sensors, &target));
    TRY(stream_enter(runtime, NULL, &work.stream));
    TRY(live_scene_set_transform(live, work.prim, name, value, move_all, &work));
    TRY(knobs_follow_transform(runtime->sensors, &target, work.stream));
    return stream_leave(runtime, work.stream);
}

heddle_status move_again(heddle_runtime *runtime, uint64_t edits, const uint8_t *mask,
                         device_stream stream) {
    move work = {runtime, runtime->nodes.shared.live, NULL, stream, true, mask};
    size_t position = 0;
    while ((work.prim = live_scene_next_moved(work.live, edits, &position))) {
        TRY(move_items(&work));
    }
    return HEDDLE_OK;
}
