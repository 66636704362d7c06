/* What a lidar's kernels share.
 *
 * In a frame, `plan_scans` turns each environment's clock into a plan, and `cast_beams` follows it.
 * Beams that fire before the step that ends their scan are *held* until then. A cloud that leaves
 * points out is first *staged*, and then counted and packed. */
#ifndef SENSORS_LIDAR_SCAN_KERNEL_H
#define SENSORS_LIDAR_SCAN_KERNEL_H

#include "sensors/labels/labels.kernel.h"
#include "sensors/lidar/fields.kernel.h"
#include "sensors/moving.kernel.h"
#include "sensors/tables.kernel.h"

/* Beams are counted in groups, and groups in blocks. A count within a group fits a byte. */
enum { GROUP_BEAMS = 64, BLOCK_GROUPS = 64 };

#define LIDAR_IS_SPHERICAL 1U
#define LIDAR_KEEPS_INVALID 2U
#define LIDAR_IS_PARTIAL 4U
#define LIDAR_IS_INSTANT 8U
#define LIDAR_IS_ANCHORED 16U    /* echoes are kept in the world's frame, and not the sensor's */
#define LIDAR_IS_TRANSFORMED 32U /* the cloud is in another frame than the echoes */
#define LIDAR_IS_IN_WORLD 64U
#define LIDAR_LIMITS_AZIMUTH 128U
#define LIDAR_DIVERGES 256U
#define LIDAR_SEES_THROUGH 512U /* some surface lets beams pass */

/* What a GPU's kernels are specialised to. */
typedef struct lidar_shape {
    uint32_t ticks, emitters, returns;
    uint32_t echoes; /* the returns that can be valid */
    uint32_t states, ticks_per_state;
    uint32_t channels; /* a bit for each */
    uint32_t options;
} lidar_shape;

#ifndef LIDAR_SHAPE
#define LIDAR_SHAPE parameters->shape
#endif

KERNEL_FUNCTION bool lidar_has(const lidar_shape *shape, uint32_t option) {
    return (shape->options & option) != 0;
}

KERNEL_FUNCTION bool lidar_gives(const lidar_shape *shape, uint32_t channel) {
    return (shape->channels >> channel & 1U) != 0;
}

KERNEL_FUNCTION bool lidar_holds(const lidar_shape *shape) {
    return !lidar_has(shape, LIDAR_IS_PARTIAL | LIDAR_IS_INSTANT);
}

KERNEL_FUNCTION bool lidar_packs(const lidar_shape *shape) {
    return lidar_has(shape, LIDAR_IS_PARTIAL) || !lidar_has(shape, LIDAR_KEEPS_INVALID);
}

KERNEL_FUNCTION uint32_t lidar_beams(const lidar_shape *shape) {
    return shape->ticks * shape->emitters;
}

KERNEL_FUNCTION uint32_t lidar_groups(const lidar_shape *shape) {
    return (lidar_beams(shape) + GROUP_BEAMS - 1) / GROUP_BEAMS;
}

KERNEL_FUNCTION uint32_t lidar_blocks(const lidar_shape *shape) {
    return (lidar_groups(shape) + BLOCK_GROUPS - 1) / BLOCK_GROUPS;
}

/* ---- Tables. Angles are in degrees, times in nanoseconds and ranges in metres. ---- */

typedef struct KERNEL_ALIGNED lidar_tick {
    float azimuth, cosine, sine;
    uint32_t time;
} lidar_tick;

typedef struct KERNEL_ALIGNED lidar_emitter {
    vector3 direction; /* while the head points along +X */
    uint32_t time;
    float azimuth, elevation;
    uint32_t channel;
} lidar_emitter;

/* What may differ by environment. */
typedef struct KERNEL_ALIGNED lidar_optics {
    float near, far, accuracy, resolution;
    float echo_gap, intensity_percent, intensity_range;
} lidar_optics;

/* ---- Each environment's state ---- */

typedef struct lidar_moment {
    uint64_t scan;
    double phase; /* 0 to 1 */
} lidar_moment;

/* Zeros are a new one. */
typedef struct lidar_clock {
    lidar_moment now;
    lidar_moment cast; /* the beams before this have been dealt with */
    uint64_t frames;   /* delivered */
    pose start;        /* the sensor, in metres, when the held scan began */
    uint32_t unused;
} lidar_clock;

/* Which beams a frame casts, by their times in a scan. Intervals leave out their ends. */
typedef struct KERNEL_ALIGNED lidar_window {
    uint32_t delivers;
    uint32_t fresh_from, fresh_to; /* of the scan that is delivered; earlier ones have been held */
    uint32_t first_beam;           /* of the cloud, which wraps round */
    uint32_t later_from, later_to; /* of the scan under way: to be held, or part of the cloud */
    uint32_t state_tick, later_state_tick; /* how far the cycle of states is when each begins */
    uint64_t key, later_key;               /* of their noise */
    uint32_t is_still;                     /* all the delivered beams fire at once */
} lidar_window;

typedef struct KERNEL_ALIGNED lidar_stand {
    basis axes;       /* forward, left and up */
    vector3 origin;   /* in stage units */
    vector3 velocity; /* likewise */
} lidar_stand;

typedef struct KERNEL_ALIGNED lidar_plan {
    lidar_window window;
    lidar_stand stand;
    lidar_optics optics;
    affine to_cloud; /* from the echoes' frame */
} lidar_plan;

/* ---- Launches ---- */

typedef struct lidar_parameters {
    uint64_t item_count;
    lidar_shape shape;
    const lidar_tick *ticks;
    const lidar_emitter *emitters; /* [state, emitter] */
    labels names;
    lidar_plan *plans;    /* [env] */
    float *held, *staged; /* [env, word, echo, beam] */
    /* Each is first a count, and then the sum of those before it in the next larger unit. */
    uint8_t *beam_counts;                  /* [env, group, GROUP_BEAMS], in the cloud's order */
    uint32_t *group_counts, *block_counts; /* [env, group] and [env, block] */
    const uint8_t *mask;
    void *fields[CLOUD_FIELD_COUNT]; /* NULL where it is not wanted */
    float valid_start, valid_span;
    uint32_t period; /* of a scan, rounded */
    float meters_per_unit;
} lidar_parameters;

/* An item is an environment, as in the next. */
typedef struct lidar_time_parameters {
    uint64_t item_count;
    lidar_clock *clocks;
    double scans;
} lidar_time_parameters;

typedef struct lidar_plan_parameters {
    uint64_t item_count;
    lidar_parameters lidar;
    lidar_clock *clocks;
    const affine *transforms; /* [env, sensor_count] */
    table_rows optics;
    moving_bodies bodies;
    uint64_t key, first_env;
    double period;
    pose mounting; /* the sensor in the cloud's frame, unless that is the world's */
    uint32_t sensor, sensor_count;
    uint32_t body; /* that carries it, or MOTION_NONE */
    uint32_t is_refresh, unused;
} lidar_plan_parameters;

KERNEL_DECLARE(advance_scans);
KERNEL_DECLARE(plan_scans);
/* Their items are a group, a block, an environment, and a place in a group. */
KERNEL_DECLARE(sum_groups);
KERNEL_DECLARE(sum_blocks);
KERNEL_DECLARE(sum_clouds);
KERNEL_DECLARE(pack_points);

#endif
