/* A product's lidar. Lengths are in metres and angles in degrees, whatever the stage's units. */
#ifndef SCENE_LIDARS_H
#define SCENE_LIDARS_H

#include "usd/usd.h"

#define LIDAR_PREFIX "omni:sensor:Core:"

enum {
    LIDAR_MAX_RETURNS = 4,
    LIDAR_MAX_STATES = 256,
    LIDAR_MAX_POINTS = 1U << 24U /* in a scan, and emitters over all states */
};

/* The values are those of the PointCloud's `frameOfReference`. */
typedef enum lidar_frame { LIDAR_IN_SENSOR, LIDAR_IN_WORLD, LIDAR_IN_CUSTOM } lidar_frame;

typedef struct scene_emitter {
    double azimuth, elevation; /* to the left of the head's direction, and above it */
    uint32_t fire_time;        /* nanoseconds after the tick */
    uint32_t channel;
} scene_emitter;

/* A scan is `tick_count` ticks, and in a tick each emitter fires one beam. */
typedef struct scene_lidar {
    double rate; /* scans a second */
    uint32_t tick_count, emitter_count, return_count;
    uint32_t state_count, ticks_per_state;
    const scene_emitter *emitters;  /* [state_count, emitter_count] */
    double first_azimuth;           /* of the head */
    double turn_per_tick;           /* counter-clockwise; 0 for a solid-state lidar */
    double valid_start, valid_span; /* of azimuth; a span of 360 takes all */
    double near, far, accuracy, resolution, echo_gap;
    double divergence[2]; /* the beam's whole width and height */
    double intensity_percent, intensity_range;
    lidar_frame frame;
    double mounting[6]; /* in the custom frame: x, y, z, roll, pitch, yaw */
    bool is_spherical, is_compensated, keeps_invalid, is_partial, is_instant;
} scene_lidar;

/* A PointCloud's channels, with NULL after the last. */
extern const char *const lidar_channel_names[];

/* Fails, and lists the channels, unless it is one. */
MUST_CHECK heddle_status check_lidar_channel(const char *name);
/* A bit for each channel that the RenderVar, which may be NULL, asks for. Names that are no
 * channel's are added to `unknown`. */
MUST_CHECK heddle_status read_lidar_channels(const usd_prim *variable, arena *memory,
                                             uint32_t *channels, string_list *unknown);

#endif
