/* What the readers of a lidar's settings and of its emitters share. */
#ifndef SCENE_LIDAR_H
#define SCENE_LIDAR_H

#include "scene/sensor.h"

typedef struct lidar_reader {
    loader *load;
    const usd_prim *prim;
    scene_lidar *lidar;
    string_map asked; /* the attributes that have been looked for */
} lidar_reader;

/* The full name of an attribute under LIDAR_PREFIX, which from now on counts as honoured. */
const char *lidar_attribute(lidar_reader *reader, const char *name);
/* A whole number from 1 to `most`. `*count` is left alone if there is none. */
MUST_CHECK heddle_status read_lidar_count(lidar_reader *reader, const char *name, uint32_t most,
                                          uint32_t *count);
MUST_CHECK heddle_status read_emitters(lidar_reader *reader);

#endif
