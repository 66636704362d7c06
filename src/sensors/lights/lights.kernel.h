/* The lights as kernels see them. */
#ifndef SENSORS_LIGHTS_LIGHTS_KERNEL_H
#define SENSORS_LIGHTS_LIGHTS_KERNEL_H

#include "geometry/vector.kernel.h"
#include "sensors/tables.kernel.h"

#ifndef LIGHTING_COUNT
#define LIGHTING_COUNT (lights->count)
#define LIGHTING_DOME_RAYS (lights->dome_rays)
#define LIGHTING_DOME_SETS (lights->dome_sets)
#endif
#ifndef LIGHTING_MOVES
#define LIGHTING_MOVES (lights->transforms != NULL)
#endif

/* In a dithered image, each pixel of a square this wide has its own set of dome axes. */
enum { DITHER_SIDE = 4, DITHER_SETS = DITHER_SIDE * DITHER_SIDE };

enum { LIGHT_DISTANT, LIGHT_SPHERE, LIGHT_RECT, LIGHT_DISK };

/* A light other than a dome, as it stands in the world. */
typedef struct KERNEL_ALIGNED placed_light {
    vector3 place; /* its centre; or of a distant one, the unit vector towards it */
    uint32_t kind;
    vector3 color; /* of a white surface that faces it */
    uint32_t casts_shadows;
    uint32_t row; /* of the transforms */
} placed_light;

typedef struct KERNEL_ALIGNED dome_axis {
    vector3 direction;
} dome_axis;

typedef struct lighting {
    table_rows placed;          /* [count] of placed_light */
    const dome_axis *dome_axes; /* [dome_sets, dome_rays], each set spread over a hemisphere */
    const affine *transforms;   /* [env, row_count], or NULL if no light is animated */
    uint32_t count, dome_rays;
    uint32_t dome_sets; /* 1 or DITHER_SETS */
    uint32_t row_count;
    vector3 dome;          /* all domes together */
    vector3 shadowed_dome; /* those that cast shadows */
} lighting;

#endif
