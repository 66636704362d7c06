/* What the files of a lidar's pass share. */
#ifndef SENSORS_LIDAR_PASS_H
#define SENSORS_LIDAR_PASS_H

#include "sensors/lidar/cast.kernel.h"
#include "sensors/lidar/cloud.h"
#include "sensors/moving.h"

/* What a product's lidar has whatever its channels are. */
typedef struct lidar_tables {
    const lidar_tick *ticks; /* on the device, like the next two */
    const lidar_emitter *emitters;
    const lidar_target *targets;
    bool sees_through;
    sensor_table optics; /* one lidar_optics */
} lidar_tables;

enum {
    LIDAR_CLOCKS,
    LIDAR_PLANS,
    LIDAR_HELD,
    LIDAR_STAGED,
    LIDAR_BEAM_COUNTS,
    LIDAR_GROUP_COUNTS,
    LIDAR_BLOCK_COUNTS,
    LIDAR_BUFFER_COUNT
};

enum {
    LIDAR_ADVANCE,
    LIDAR_PLAN,
    LIDAR_SUM_GROUPS,
    LIDAR_SUM_BLOCKS,
    LIDAR_SUM_CLOUDS,
    LIDAR_PACK,
    LIDAR_KERNEL_COUNT
};

/* A product's lidar, for one set of channels. */
typedef struct lidar_pass {
    sensors *shared;
    const scene_product *product;
    lidar_tables *tables;
    lidar_shape shape;
    moving_tensors bodies;
    tensor *buffers[LIDAR_BUFFER_COUNT]; /* NULL where the shape has no use for one */
    device_kernel kernels[LIDAR_KERNEL_COUNT];
    special_kernel cast;
    frame_pass *added;                 /* NULL while the product has other channels */
    tensor *fields[CLOUD_FIELD_COUNT]; /* NULL for channels that it lacks */
    tensor_list outputs;               /* those, and the params that never change */
} lidar_pass;

MUST_CHECK heddle_status lidar_make_tables(sensors *shared, const scene_product *product,
                                           lidar_tables **made);
lidar_shape lidar_shape_of(const scene_lidar *lidar, const lidar_tables *tables, uint32_t channels);

MUST_CHECK heddle_status lidar_request_kernels(lidar_pass *pass);
/* The `plan` of the pass that keeps time, and of the one that scans. */
MUST_CHECK heddle_status lidar_plan_time(void *state, frame *owner);
MUST_CHECK heddle_status lidar_plan_scan(void *state, frame *owner);

#endif
