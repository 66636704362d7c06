/* What kernels know of how the scene looks, and the definitions that say which of it is in use. */
#ifndef SENSORS_LOOKS_LOOKS_KERNEL_H
#define SENSORS_LOOKS_LOOKS_KERNEL_H

#include "sensors/looks/material.kernel.h"
#include "sensors/tables.kernel.h"
#include "sensors/textures/texture.kernel.h"

/* The input that a link multiplies. */
enum {
    LINK_COLOR,
    LINK_EMISSION,
    LINK_SPECULAR_COLOR,
    LINK_OCCLUSION,
    LINK_ROUGHNESS,
    LINK_METALLIC,
    LINK_IOR,
    LINK_CLEARCOAT,
    LINK_CLEARCOAT_ROUGHNESS,
    LINK_NORMAL
};

/* Where it gets its value: from a primvar, or from SOURCE_POINT on, from a texture at some place.
 */
enum {
    SOURCE_VALUE,
    SOURCE_DISPLAY_COLOR,
    SOURCE_CORNERS,
    SOURCE_POINT,
    SOURCE_AVERAGE,
    SOURCE_MESH,
    SOURCE_PLANE,
    SOURCE_CUBE,
    SOURCE_ROUND
};

enum { LINK_RGB = 4 };

/* The fields of a link's `kind`, of four bits each. */
enum { KIND_INPUT, KIND_SOURCE, KIND_CHANNEL, KIND_WRAP_S, KIND_WRAP_T, KIND_FIELD_COUNT };
/* Its flags. */
#define KIND_TURNED (1U << 20U)  /* the shape's y is up, where it is usually z */
#define KIND_REPEATS (1U << 21U) /* its texel is that of the link before it */

/* The tables that bindings may have changed. */
#define TURNS_COLORS 1U
#define TURNS_MATERIALS 2U
#define TURNS_MAPS 4U
#define PART_HAS_NORMALS 1U
#define PART_HAS_SUBSETS 2U
#define PART_IGNORES_COLOR 4U

/* A kernel that is not specialised has everything, and reads a `const looks *paint`. */
#ifndef LOOKS_PART_FLAGS
#define LOOKS_PART_FLAGS 0xffU
#define LOOKS_MOST_LINKS 16
/* A bit for each value that the field has in some link. */
#define LOOKS_INPUTS 0xffffU
#define LOOKS_SOURCES 0xffffU
#define LOOKS_CHANNELS 0xffffU
#define LOOKS_WRAPS_S 0xffffU
#define LOOKS_WRAPS_T 0xffffU
#define LOOKS_TURNING (paint->turning)
#define LOOKS_HAVE_EMISSION 1
#define LOOKS_HAVE_OCCLUSION 1
#define LOOKS_HAVE_METAL 1
#define LOOKS_HAVE_SPECULAR 1
#define LOOKS_HAVE_CLEARCOAT 1
#endif

#define WORLD_HAS_NORMALS ((LOOKS_PART_FLAGS & PART_HAS_NORMALS) != 0)

typedef struct KERNEL_ALIGNED appearance {
    vector3 color; /* the display colour; white if none of its parts shows that */
    uint32_t part; /* the first of its run */
} appearance;

typedef struct KERNEL_ALIGNED corner_values {
    vector3 at[3];
} corner_values;

/* Texture coordinates over a triangle: their gradients, and their values at its first corner. */
typedef struct KERNEL_ALIGNED triangle_chart {
    vector3 u_slope;
    float u;
    vector3 v_slope;
    float v;
} triangle_chart;

/* An offset is added to a triangle's index, and the sum wraps around. */
typedef struct KERNEL_ALIGNED part_outline {
    uint32_t flags;
    uint32_t normals_offset;
    uint32_t first_link, end_link;
} part_outline;

typedef struct KERNEL_ALIGNED part_origin {
    uint32_t material, subsets_offset, unused[2];
} part_origin;

typedef struct KERNEL_ALIGNED look_part {
    material_values values;
    part_outline outline;
    part_origin origin;
} look_part;

typedef struct KERNEL_ALIGNED link_head {
    map_transform transform;
    uint32_t kind;
    uint32_t offset; /* into `values` or `charts` */
} link_head;

typedef struct KERNEL_ALIGNED link_tail {
    vector3 value; /* of a constant primvar */
    uint32_t map;
    vector3 stand_in; /* for a texture without texels */
    uint32_t first_image;
} link_tail;

/* One input of one part that is not simply a setting. */
typedef struct KERNEL_ALIGNED look_link {
    link_head head;
    texture_image image;
    map_levels levels;
    link_tail tail;
} look_link;

/* What belongs to triangles is in the order of the world's. */
typedef struct looks {
    table_rows appearances; /* by solid_kind.look */
    const look_part *parts;
    const look_link *links;
    const corner_values *normals, *values;
    const triangle_chart *charts;
    const uint32_t *subsets; /* the triangle's part, within the run */
    /* These are read only while they turn. */
    table_rows materials, maps;
    const texture_image *images; /* each map's files */
    uint32_t turning, unused;
} looks;

/* `used` has a bit for each value that occurs. If that is only one, the field is a constant. */
KERNEL_FUNCTION uint32_t kind_field(uint32_t kind, uint32_t field, uint32_t used) {
    KERNEL_UNROLLED
    for (uint32_t value = 0; value <= LINK_NORMAL; value++) {
        if (used == 1U << value) {
            return value;
        }
    }
    return kind >> 4 * field & 15U;
}

KERNEL_FUNCTION bool input_is(uint32_t kind, uint32_t input) {
    return (LOOKS_INPUTS >> input & 1U) && kind_field(kind, KIND_INPUT, LOOKS_INPUTS) == input;
}

KERNEL_FUNCTION bool source_is(uint32_t kind, uint32_t source) {
    return (LOOKS_SOURCES >> source & 1U) && kind_field(kind, KIND_SOURCE, LOOKS_SOURCES) == source;
}

KERNEL_FUNCTION bool part_has(const part_outline *outline, uint32_t flag) {
    return (LOOKS_PART_FLAGS & flag) && (outline->flags & flag);
}

#endif
