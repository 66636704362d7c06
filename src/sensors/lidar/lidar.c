/* The passes that fill a product's PointCloud. */
#include <string.h>

#include "sensors/labels/labels.h"
#include "sensors/lidar/pass.h"
#include "sensors/lidar/points.kernel.h"
#include "sensors/looks/looks.h"
#include "sensors/world/world.h"

static void add_buffers(lidar_pass *pass) {
    frame *owner = pass->shared->owner;
    const lidar_shape *shape = &pass->shape;
    tensor **buffers = pass->buffers;
    size_t echoes = (size_t)shape->echoes * lidar_beams(shape);
    size_t echo_bytes = echo_words(shape) * sizeof(float);
    buffers[LIDAR_CLOCKS] =
        add_private_tensor(owner, "a lidar's clock", NULL, 1, sizeof(lidar_clock));
    buffers[LIDAR_PLANS] = add_private_tensor(owner, "a lidar's plan", NULL, 1, sizeof(lidar_plan));
    tensor_desc *clock = &buffers[LIDAR_CLOCKS]->desc;
    clock->is_saved = clock->starts_as_zeros = clock->is_cleared_by_reset = true;
    if (lidar_holds(shape)) { /* a new clock reads none of these, so a reset can leave them */
        buffers[LIDAR_HELD] = add_private_tensor(owner, "a lidar's scan", NULL, echoes, echo_bytes);
        buffers[LIDAR_HELD]->desc.is_saved = true;
    }
    if (lidar_packs(shape)) {
        const char *counts = "a lidar's counts";
        uint32_t groups = lidar_groups(shape);
        buffers[LIDAR_STAGED] =
            add_private_tensor(owner, "a lidar's echoes", NULL, echoes, echo_bytes);
        buffers[LIDAR_BEAM_COUNTS] = add_private_tensor(owner, counts, NULL, groups, GROUP_BEAMS);
        buffers[LIDAR_GROUP_COUNTS] =
            add_private_tensor(owner, counts, NULL, groups, sizeof(uint32_t));
        buffers[LIDAR_BLOCK_COUNTS] =
            add_private_tensor(owner, counts, NULL, lidar_blocks(shape), sizeof(uint32_t));
    }
}

/* The first prim whose motion is not a body's, or NULL. */
static const usd_prim *find_animated(const scene *model, const scene_product *product) {
    const scene_camera *sensor = &model->cameras.items[product->sensor];
    for (size_t index = 0; !sensor->mount.motion && index < model->instances.count; index++) {
        if (model->instances.items[index].mount.motion) {
            return model->instances.items[index].holder;
        }
    }
    return sensor->mount.motion ? sensor->prim : NULL;
}

static heddle_status prepare_channels(const lidar_pass *pass) {
    sensors *shared = pass->shared;
    const lidar_shape *shape = &pass->shape;
    TRY(looks_prepare(shared, lidar_gives(shape, CLOUD_INTENSITY) ? LOOKS_COLORS
                              : lidar_gives(shape, CLOUD_NORMAL)  ? LOOKS_NORMALS
                                                                  : LOOKS_UNUSED));
    if (lidar_gives(shape, CLOUD_OBJECT) || lidar_gives(shape, CLOUD_MATERIAL)) {
        TRY(labels_prepare(shared));
    }
    const usd_prim *animated =
        lidar_gives(shape, CLOUD_VELOCITY) ? find_animated(shared->model, pass->product) : NULL;
    return animated ? diagnostics_warn(frame_describe(shared->owner)->report,
                                       "%s: a lidar's Velocity leaves out animation that moves no "
                                       "body; make the animated prim a kinematic body",
                                       usd_prim_path(animated))
                    : HEDDLE_OK;
}

/* A pass that an edit has replaced is kept for the next, so edits take no more and more memory. */
static heddle_status find_pass(sensors *shared, const scene_product *product, uint32_t channels,
                               lidar_pass **found) {
    lidar_tables *tables = NULL;
    for (size_t index = 0; index < shared->lidars.count; index++) {
        *found = shared->lidars.items[index];
        tables = (*found)->product == product ? (*found)->tables : tables;
        if ((*found)->product == product && (*found)->shape.channels == channels) {
            return HEDDLE_OK;
        }
    }
    TRY(tables ? HEDDLE_OK : lidar_make_tables(shared, product, &tables));
    arena *memory = frame_memory(shared->owner);
    lidar_pass *pass = *found = ARENA_NEW(memory, lidar_pass, 1);
    *pass = (lidar_pass){.shared = shared,
                         .product = product,
                         .tables = tables,
                         .shape = lidar_shape_of(product->lidar, tables, channels)};
    TRY(moving_find(shared, &pass->bodies));
    TRY(prepare_channels(pass));
    TRY(lidar_request_kernels(pass));
    add_buffers(pass);
    /* Time passes in steps that leave the product out too. */
    frame_add_pass(shared->owner, &(pass_desc){.name = "turning lidars",
                                               .stage = STAGE_PHYSICS,
                                               .writes = &pass->buffers[LIDAR_CLOCKS],
                                               .write_count = 1,
                                               .plan = lidar_plan_time,
                                               .state = pass,
                                               .always = true});
    world_add_tree(shared);
    ARRAY_PUSH(memory, &shared->lidars, pass);
    return HEDDLE_OK;
}

static void add_pass(lidar_pass *pass, const sensor_output *outputs, size_t count) {
    const sensors *shared = pass->shared;
    memset((void *)pass->fields, 0, sizeof pass->fields);
    pass->outputs.count = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t field = find_cloud_field(outputs[index].field);
        if (field < CLOUD_FIELD_COUNT) {
            pass->fields[field] = outputs[index].filled;
        }
        ARRAY_PUSH(frame_memory(shared->owner), &pass->outputs, outputs[index].filled);
    }
    arena scratch = {0};
    tensor_list reads = {0};
    list_tensor(&scratch, &reads, shared->camera_transforms);
    world_list_reads(shared, &scratch, &reads);
    moving_list_reads(&pass->bodies, &scratch, &reads);
    pass->added =
        frame_add_pass(shared->owner, &(pass_desc){.name = usd_prim_path(pass->product->prim),
                                                   .stage = STAGE_SENSORS,
                                                   .reads = reads.items,
                                                   .read_count = reads.count,
                                                   .writes = pass->outputs.items,
                                                   .write_count = pass->outputs.count,
                                                   .plan = lidar_plan_scan,
                                                   .state = pass});
    arena_free(&scratch);
}

/* The RenderVars of a product share their fields, so each comes once. */
heddle_status lidar_set_outputs(sensors *shared, const scene_product *product,
                                const sensor_output *outputs, size_t count) {
    uint32_t channels = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t field = find_cloud_field(outputs[index].field);
        channels |= field < CLOUD_CHANNEL_COUNT ? 1U << field : 0;
    }
    lidar_pass *pass = NULL;
    TRY(count ? find_pass(shared, product, channels, &pass) : HEDDLE_OK);
    for (size_t index = 0; index < shared->lidars.count; index++) {
        lidar_pass *former = shared->lidars.items[index];
        if (former->product == product && former->added) {
            frame_remove_pass(shared->owner, former->added);
            former->added = NULL;
        }
    }
    if (pass) {
        add_pass(pass, outputs, count);
    }
    return HEDDLE_OK;
}
