/* Rays against triangles, without gaps between neighbours.
 *
 * Corners are projected along the ray onto a plane. A corner lands on the same bits whichever
 * triangle it belongs to, and the side tests never give the wrong sign, so a ray that leaves one
 * triangle across an edge or a corner is inside the next. */
#ifndef SENSORS_TRIANGLE_KERNEL_H
#define SENSORS_TRIANGLE_KERNEL_H

#include "geometry/vector.kernel.h"

typedef struct KERNEL_ALIGNED triangle {
    vector3 corners[3];
    vector3 normal; /* of unit length, or 0 if there is no area */
} triangle;

/* Two directions at right angles to a ray. */
typedef struct ray_screen {
    vector3 u, v;
} ray_screen;

KERNEL_FUNCTION ray_screen screen_of(vector3 direction) {
    vector3 size = absolute(direction);
    vector3 d = scale(direction, kernel_reciprocal(largest(size)));
    ray_screen screen;
    bool is_wide = size.x > size.z;
    screen.u = vector(is_wide ? -d.y : 0, is_wide ? d.x : -d.z, is_wide ? 0 : d.y);
    screen.v = cross(d, screen.u);
    return screen;
}

typedef struct screen_point {
    float u, v;
} screen_point;

KERNEL_FUNCTION screen_point on_screen(vector3 corner, vector3 origin, ray_screen screen) {
    vector3 offset = subtract(corner, origin);
    screen_point point = {dot(offset, screen.u), dot(offset, screen.v)};
    return point;
}

/* Fusing one of the products would round an edge's two sides differently. */
KERNEL_FUNCTION float side_of_edge(screen_point from, screen_point to) {
    return kernel_multiply(from.u, to.v) - kernel_multiply(to.u, from.v);
}

/* The weight of each corner, times a factor of either sign. */
KERNEL_FUNCTION vector3 triangle_weights(const triangle *face, vector3 origin, ray_screen screen) {
    screen_point a = on_screen(face->corners[0], origin, screen);
    screen_point b = on_screen(face->corners[1], origin, screen);
    screen_point c = on_screen(face->corners[2], origin, screen);
    return vector(side_of_edge(b, c), side_of_edge(c, a), side_of_edge(a, b));
}

/* The ray is inside unless their signs differ, or all are 0. */
KERNEL_FUNCTION bool weights_are_inside(vector3 weights) {
    return (smallest(weights) < 0) != (largest(weights) > 0);
}

/* From the plane, and not the weights, so that it is exact on a level floor of any size. */
KERNEL_FUNCTION float plane_distance(const triangle *face, ray path) {
    return kernel_multiply(dot(subtract(face->corners[0], path.origin), face->normal),
                           kernel_reciprocal(dot(path.direction, face->normal)));
}

#endif
