/* Convex hulls with a bounded number of corners. */
#ifndef GEOMETRY_HULL_H
#define GEOMETRY_HULL_H

#include "base/base.h"
#include "geometry/vector3d.h"

enum { HULL_MAX_POINTS = 64, HULL_MAX_TRIANGLES = 2 * HULL_MAX_POINTS - 4 };

typedef struct convex_hull {
    uint32_t point_count, triangle_count;
    vector3d points[HULL_MAX_POINTS];
    uint32_t triangles[HULL_MAX_TRIANGLES][3]; /* anticlockwise from outside */
} convex_hull;

/* Takes the farthest point first, until none is outside or there are HULL_MAX_POINTS. Input that is
 * thinner than 1e-4 of its length is given a thickness of 1e-3 of it. The points must be finite.
 * False if there are no two distinct ones. */
bool convex_hull_build(const vector3d *points, size_t count, convex_hull *built);

#endif
