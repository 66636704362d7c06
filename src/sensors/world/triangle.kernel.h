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
    screen.u = size.x > size.z ? vector(-d.y, d.x, 0) : vector(0, -d.z, d.y);
    screen.v = cross(d, screen.u);
    return screen;
}

/* The weight of each corner, times a factor of either sign. The ray is inside unless their signs
 * differ. */
KERNEL_FUNCTION vector3 triangle_weights(const triangle *face, vector3 origin, ray_screen screen) {
    vector3 a = subtract(face->corners[0], origin);
    vector3 b = subtract(face->corners[1], origin);
    vector3 c = subtract(face->corners[2], origin);
    vector3 u = vector(dot(a, screen.u), dot(b, screen.u), dot(c, screen.u));
    vector3 v = vector(dot(a, screen.v), dot(b, screen.v), dot(c, screen.v));
    /* Not cross(): fusing one of the products would round an edge's two sides differently. */
    return subtract(multiply(vector(u.y, u.z, u.x), vector(v.z, v.x, v.y)),
                    multiply(vector(u.z, u.x, u.y), vector(v.y, v.z, v.x)));
}

/* Not finite for a miss. It comes from the plane, which is exact on a level floor of any size. */
KERNEL_FUNCTION float triangle_distance(const triangle *face, ray path, ray_screen screen) {
    vector3 weights = triangle_weights(face, path.origin, screen);
    if ((smallest(weights) < 0) == (largest(weights) > 0)) {
        return INFINITY;
    }
    return kernel_multiply(dot(subtract(face->corners[0], path.origin), face->normal),
                           kernel_reciprocal(dot(path.direction, face->normal)));
}

#endif
