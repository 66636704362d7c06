/* The solids that collide, and the contacts between them. */
#ifndef PHYSICS_COLLISION_SOLID_KERNEL_H
#define PHYSICS_COLLISION_SOLID_KERNEL_H

#include "geometry/bvh.kernel.h"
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

#define HAS_KIND(kind) ((((uint32_t)(SOLID_KINDS) >> (uint32_t)(kind)) & 1U) != 0)

enum {
    HAS_ROUNDED = HAS_KIND(KIND_SPHERE) || HAS_KIND(KIND_CAPSULE),
    /* Those that have no closed forms. */
    HAS_GENERAL = HAS_KIND(KIND_CYLINDER) || HAS_KIND(KIND_CONE) || HAS_KIND(KIND_HULL),
    MAX_PAIR_CONTACTS = HAS_KIND(KIND_TRIANGLES) ? 8
    : HAS_GENERAL || HAS_KIND(KIND_BOX)          ? 4
                                                 : 2
};

/* Lengths that differ by less than this fraction of a pair's `solid_thickness` count as equal. */
#define CONTACT_TOLERANCE 1e-3F

typedef struct KERNEL_ALIGNED solid {
    vector3 size; /* as in scene_collider */
    uint32_t kind;
    vector3 half; /* of a box about the solid's origin that holds it; INFINITY for a plane */
    float radius; /* of such a sphere */
    struct {
        uint32_t first_point, point_count, face_count; /* of a hull */
        uint32_t start; /* a hull's first face, or the link to the tree over a mesh's triangles */
    } data;
} solid;

typedef struct KERNEL_ALIGNED hull_face {
    vector3 normal;
    float height;                        /* above the solid's origin */
    uint64_t members;                    /* a bit for each of the hull's points that lies in it */
    uint32_t first_corner, corner_count; /* in `hull_points`, anticlockwise from outside */
} hull_face;

/* Corners that coincide are one vertex. */
typedef struct KERNEL_ALIGNED mesh_vertex {
    vector3 position;
    uint32_t first_neighbour; /* they end where those of the next vertex begin */
} mesh_vertex;

/* Radians. Triangles that bend less than this at an edge are flat there. */
#define FLAT_ANGLE 2e-4F

/* Seen from that side, the mesh falls away or ends at some edge of a triangle. */
#define RIDGE_IN_FRONT 1U
#define RIDGE_BEHIND 2U

/* Edge k runs from corner k to the next. */
typedef struct KERNEL_ALIGNED mesh_triangle {
    vector3 normal; /* the corners run anticlockwise about it */
    uint32_t edges; /* RIDGE_ bits; 0 amid flat ground */
    uint32_t corners[3];
    uint32_t wings[3]; /* the vertex beyond each edge; at a rim, the triangle's own third corner */
} mesh_triangle;

/* On the device: what hulls and triangles refer to. */
typedef struct solid_tables {
    const vector3 *hull_points;
    const hull_face *hull_faces;
    const bvh_node *nodes;
    const mesh_triangle *triangles;
    const mesh_vertex *vertices;
    const uint32_t *neighbours; /* the vertices that edges join to each vertex */
} solid_tables;

typedef struct contact_point {
    vector3 point;    /* midway between the surfaces */
    vector3 normal;   /* unit; it pushes the first solid out of the second */
    float separation; /* negative when they overlap */
} contact_point;

/* A constant false for a kind that the scene lacks. */
KERNEL_FUNCTION bool is_kind(uint32_t kind, uint32_t wanted) {
    return HAS_KIND(wanted) && kind == wanted;
}

KERNEL_FUNCTION bool is_rounded(uint32_t kind) {
    return HAS_ROUNDED && kind <= KIND_CAPSULE;
}

/* The length that tolerances are fractions of. For a sheet or a rod it is more than the real
 * thickness, so that they stay above the rounding of the other dimensions. */
KERNEL_FUNCTION float solid_thickness(const solid *form) {
    return kernel_max(smallest(form->half), 0.05F * form->radius);
}

KERNEL_FUNCTION uint32_t most_contacts(uint32_t first_kind, uint32_t second_kind) {
    uint32_t low = first_kind < second_kind ? first_kind : second_kind;
    if (low >= KIND_PLANE) {
        return 0;
    }
    if (is_kind(first_kind, KIND_TRIANGLES) || is_kind(second_kind, KIND_TRIANGLES)) {
        return low == KIND_SPHERE ? 4 : 8;
    }
    return low == KIND_SPHERE ? 1 : low == KIND_CAPSULE ? 2 : 4;
}

KERNEL_FUNCTION contact_point contact_of(vector3 point, vector3 normal, float separation) {
    contact_point made = {point, normal, separation};
    return made;
}

/* From a point that lies `rounding` inside the first solid, and its distance from the second. */
KERNEL_FUNCTION contact_point contact_below(vector3 core, float rounding, vector3 normal,
                                            float distance) {
    return contact_of(add_scaled(core, normal, -0.5F * (distance + rounding)), normal,
                      distance - rounding);
}

#endif
