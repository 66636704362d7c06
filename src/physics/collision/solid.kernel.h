/* The solids that collide, and the contacts between them. */
#ifndef PHYSICS_COLLISION_SOLID_KERNEL_H
#define PHYSICS_COLLISION_SOLID_KERNEL_H

#include "geometry/pose.kernel.h"

/* The values of scene_solid. */
enum {
    KIND_SPHERE,
    KIND_CAPSULE,
    KIND_BOX,
    KIND_CYLINDER,
    KIND_CONE,
    KIND_HULL,
    KIND_PLANE,
    KIND_TRIANGLES
};

/* A bit for each kind, set on a GPU to those of the scene, so that no others are compiled. */
#ifndef SOLID_KINDS
#define SOLID_KINDS 0xffU
#endif

typedef struct KERNEL_ALIGNED solid {
    vector3 size; /* as in scene_collider */
    uint32_t kind;
    vector3 half; /* of a box about the solid's origin that holds it; INFINITY for a plane */
    float radius; /* of such a sphere */
    uint32_t data[4];
} solid;

/* On the device: what hulls and triangles refer to. */
typedef struct solid_tables {
    const void *unused;
} solid_tables;

typedef struct contact_point {
    vector3 point;    /* midway between the surfaces */
    vector3 normal;   /* unit; it pushes the first solid out of the second */
    float separation; /* negative when they overlap */
} contact_point;

#endif
