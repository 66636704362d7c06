/* Transforms, as a script sees them in one environment of this frame. */
#include <string.h>

#include "nodes/values/internal.h"

static void index_prim(live_scene *live, string_map *map, const usd_prim *prim, size_t index) {
    string_map_put(&live->memory, map, usd_prim_path(prim),
                   arena_copy(&live->memory, &index, sizeof index));
}

static const scene_body *find_body(live_scene *live, const usd_prim *prim) {
    const scene_physics *physics = &live->model->physics;
    for (size_t body = live->bodies.count; body < physics->bodies.count; body++) {
        index_prim(live, &live->bodies, physics->bodies.items[body].prim, body);
    }
    const size_t *index = string_map_get(&live->bodies, usd_prim_path(prim));
    return index ? &physics->bodies.items[*index] : NULL;
}

static matrix4 matrix_of_pose(pose placed) {
    matrix4 matrix = matrix4_identity();
    for (uint32_t row = 0; row < 4; row++) {
        vector3 line = row < 3 ? rotate(placed.rotation, axis_vector(row)) : placed.position;
        for (uint32_t column = 0; column < 3; column++) {
            matrix.at[row][column] = component(line, column);
        }
    }
    return matrix;
}

static heddle_status check_on_host(const node_values *self, const usd_prim *prim) {
    const frame_desc *settings = frame_describe(self->live->owner);
    if (settings->envs == 1 || device_describe(settings->device)->kind == DEVICE_CPU) {
        return HEDDLE_OK;
    }
    return FAIL(
        HEDDLE_ERROR_UNSUPPORTED,
        "the transform of %s is simulated, on the GPU and for each environment, so a script "
        "cannot read it; connect an input to a RenderVar whose sourceName is "
        "rigid.positions, rigid.orientations, instance.transform or camera.transform",
        usd_prim_path(prim));
}

static heddle_status read_body(node_values *self, const scene_body *body, matrix4 *world) {
    enum { PADDED_FLOATS = 4 };
    live_scene *live = self->live;
    TRY(check_on_host(self, body->prim));
    TRY(live_scene_placement(NULL, body->prim, NULL, world));
    self->may_vary = true;
    if (!watched(live, WATCHED_POSITIONS)->buffer) {
        return HEDDLE_OK;
    }
    self->varying = usd_prim_path(body->prim);
    const void *centers, *turns, *mass_frames;
    TRY(read_watched(live, WATCHED_POSITIONS, self->varying, &centers));
    TRY(read_watched(live, WATCHED_ORIENTATIONS, self->varying, &turns));
    TRY(read_watched(live, WATCHED_MASS_FRAMES, self->varying, &mass_frames));
    size_t row = (size_t)self->env * live->model->physics.bodies.count +
                 (size_t)(body - live->model->physics.bodies.items);
    pose now;
    memcpy(&now.position, (const float *)centers + row * PADDED_FLOATS, sizeof now.position);
    memcpy(&now.rotation, (const float *)turns + row * PADDED_FLOATS, sizeof now.rotation);
    now.rotation = quaternion_normalize(now.rotation);
    now.position =
        subtract(now.position, rotate(now.rotation, ((const pose *)mass_frames)[row].position));
    /* A pose has no scale, so the prim keeps what is authored. */
    const matrix4 start = matrix_of_pose(body->placed), present = matrix_of_pose(now);
    matrix4 back = matrix4_identity();
    matrix4_invert(&start, &back);
    const matrix4 scaling = matrix4_multiply(world, &back);
    *world = matrix4_multiply(&scaling, &present);
    return HEDDLE_OK;
}

static heddle_status read_local(node_values *self, const usd_prim *prim, matrix4 *local,
                                bool *resets) {
    const setting *whole = setting_find(self->live, prim, "omni:xform");
    if (whole && whole->is_posed) {
        return read_posed(self, prim, local, resets);
    }
    double time;
    bool is_animated = usd_transform_is_animated(prim);
    TRY(is_animated ? read_time(self, usd_prim_path(prim), &time) : HEDDLE_OK);
    return local_transform(self->live, prim, is_animated ? &time : NULL, local, resets);
}

static heddle_status read_world(node_values *self, const usd_prim *prim, matrix4 *world) {
    *world = matrix4_identity();
    for (bool is_done = false; prim && !is_done; prim = usd_prim_parent(prim)) {
        const scene_body *body = find_body(self->live, prim);
        matrix4 step;
        is_done = body != NULL;
        TRY(body ? read_body(self, body, &step) : read_local(self, prim, &step, &is_done));
        *world = matrix4_multiply(world, &step);
    }
    return HEDDLE_OK;
}

/* The prim's row in a transform tensor, if nothing but the user writes that; or NULL. */
static const size_t *find_row(live_scene *live, const usd_prim *prim) {
    const scene *model = live->model;
    bool is_indexed = live->rows.count > 0;
    for (size_t row = 0; !is_indexed && row < model->cameras.count; row++) {
        const scene_camera *next = &model->cameras.items[row];
        if (next->mount.body == SCENE_NONE && !mount_is_animated(&next->mount)) {
            index_prim(live, &live->rows, next->prim, row);
        }
    }
    for (size_t row = 0; !is_indexed && row < model->instances.count; row++) {
        const scene_instance *next = &model->instances.items[row];
        if (next->mount.body == SCENE_NONE && !mount_is_animated(&next->mount) &&
            next->holder == next->prim) {
            index_prim(live, &live->rows, next->prim, row);
        }
    }
    return string_map_get(&live->rows, usd_prim_path(prim));
}

/* Replaces `*world` if the user has written something else to the prim's row. */
static heddle_status read_row(node_values *self, const usd_prim *prim, matrix4 *world,
                              bool *is_written) {
    enum { ROW_FLOATS = 12 };
    watched_tensor which = scene_is_sensor(prim) ? WATCHED_CAMERAS : WATCHED_INSTANCES;
    const tensor *rows = watched(self->live, which);
    *is_written = false;
    bool may_be_written = rows && rows->buffer &&
                          (rows->exposure == EXPOSURE_WRITES ||
                           (rows->writing_stages & ~(1U << (uint32_t)STAGE_SENSORS)));
    const size_t *row = may_be_written ? find_row(self->live, prim) : NULL;
    if (!row) {
        return HEDDLE_OK;
    }
    const void *bytes;
    TRY(read_watched(self->live, which, rows->desc.name, &bytes));
    size_t stride = (size_t)rows->desc.form.shape[0] * ROW_FLOATS;
    const float *first = (const float *)bytes + *row * ROW_FLOATS;
    self->may_vary = true;
    for (int64_t env = 1; !self->varying && env < frame_describe(self->live->owner)->envs; env++) {
        bool differs = memcmp((const char *)first, (const char *)(first + (size_t)env * stride),
                              ROW_FLOATS * sizeof(float)) != 0;
        self->varying = differs ? rows->desc.name : NULL;
    }
    matrix4 written = matrix4_identity();
    for (int index = 0; index < ROW_FLOATS; index++) {
        float number = first[(size_t)self->env * stride + (size_t)index];
        written.at[index % 4][index / 4] = number;
        *is_written = *is_written || number != (float)world->at[index % 4][index / 4];
    }
    *world = *is_written ? written : *world;
    return HEDDLE_OK;
}

static heddle_status read_transform(node_values *self, const usd_prim *prim, bool is_world,
                                    matrix4 *matrix) {
    bool resets = false, is_placed = find_body(self->live, prim) != NULL;
    matrix4 world, parent, back;
    TRY(is_world ? HEDDLE_OK : read_local(self, prim, matrix, &resets));
    if (is_world || is_placed) {
        TRY(read_world(self, prim, &world));
    } else {
        TRY(live_scene_placement(self->live, prim, NULL, &world));
    }
    TRY(is_placed ? HEDDLE_OK : read_row(self, prim, &world, &is_placed));
    if (is_world || (is_placed && resets)) {
        *matrix = world;
    } else if (is_placed) {
        TRY(read_world(self, usd_prim_parent(prim), &parent));
        *matrix = matrix4_invert(&parent, &back) ? matrix4_multiply(&world, &back) : *matrix;
    }
    return HEDDLE_OK;
}

heddle_status node_values_transform(node_values *self, const usd_prim *prim, bool is_world,
                                    scene_reading *reading) {
    arena *memory = start_reading(self, reading);
    const char *type = usd_prim_type(prim);
    if (string_equal(type, "RenderProduct") || string_equal(type, "RenderVar")) {
        return HEDDLE_OK;
    }
    matrix4 *matrix = ARENA_NEW(memory, matrix4, 1);
    TRY(read_transform(self, prim, is_world, matrix));
    usd_value value = {.scalar = USD_SCALAR_DOUBLE, .components = 16, .count = 1, .data = matrix};
    reading->type = "matrix4d";
    reading->value = arena_copy(memory, &value, sizeof value);
    reading->value = self->trial ? perturb(memory, reading->value, self->trial) : reading->value;
    return HEDDLE_OK;
}
