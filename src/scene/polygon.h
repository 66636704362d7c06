/* Cutting one face into triangles. */
#ifndef SCENE_POLYGON_H
#define SCENE_POLYGON_H

#include "scene/scene.h"

typedef struct polygon_corner {
    double position[3];
    uint32_t previous, next; /* working space */
} polygon_corner;

/* Writes `count - 2` triples of corner numbers; a convex face becomes a fan about corner 0. False
 * if the face is concave and has more than SCENE_MAX_CONCAVE_CORNERS. */
bool polygon_triangulate(polygon_corner *corners, uint32_t count, uint32_t *triangles);

#endif
