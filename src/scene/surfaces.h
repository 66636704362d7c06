/* A scene's meshes and materials, and the parts in which the two meet. */
#ifndef SCENE_SURFACES_H
#define SCENE_SURFACES_H

#include "scene/mounts.h"

/* ---- Meshes ---- */

/* The edges across which a mesh without normals is shaded smoothly. */
typedef enum mesh_smoothing { SMOOTH_NONE, SMOOTH_SHALLOW, SMOOTH_ALL } mesh_smoothing;

typedef struct scene_mesh {
    size_t point_count, triangle_count;
    const float *points;       /* [point, 3] */
    const uint32_t *triangles; /* [triangle, corner] indices of points; either winding */
    const float *normals;      /* [triangle, corner, 3] as authored, or NULL */
    const float *coordinates;  /* [triangle, corner, 2] if it stands for a shape, or NULL */
    mesh_smoothing smoothing;
} scene_mesh;

/* The authored normals or computed ones, as [triangle, corner, 3] of any length. NULL if the mesh
 * is shaded flat. */
const float *mesh_shading_normals(arena *memory, const scene_mesh *mesh);

/* Each is the count of numbers for one triangle. */
typedef enum channel_kind {
    CHANNEL_PARTS = 1,       /* which of the instance's parts it is in */
    CHANNEL_COORDINATES = 6, /* [corner, 2] */
    CHANNEL_VALUES = 9       /* [corner, 3] */
} channel_kind;

/* Something that varies over a mesh. */
typedef struct scene_channel {
    size_t mesh;
    channel_kind kind;
    const float *numbers; /* [triangle, kind] */
} scene_channel;

/* ---- Materials ---- */

/* An input or output of a Shader, NodeGraph or Material. */
typedef struct scene_port {
    const usd_prim *prim; /* NULL for none */
    const char *name;
} scene_port;

/* A constant input. */
typedef struct scene_setting {
    float value[4];          /* one number stands four times */
    ARRAY(scene_port) ports; /* the input, and those that it is connected to */
} scene_setting;

typedef enum material_input {
    MATERIAL_COLOR,
    MATERIAL_EMISSION,
    MATERIAL_SPECULAR_COLOR,
    MATERIAL_OCCLUSION, /* these three are neighbours because they often share a texture */
    MATERIAL_ROUGHNESS,
    MATERIAL_METALLIC,
    MATERIAL_IOR,
    MATERIAL_CLEARCOAT,
    MATERIAL_CLEARCOAT_ROUGHNESS,
    MATERIAL_NORMAL,
    MATERIAL_LINK_COUNT,                 /* the rest are always constant */
    MATERIAL_TINT = MATERIAL_LINK_COUNT, /* two factors of the colour */
    MATERIAL_WEIGHT,
    MATERIAL_EMISSION_STRENGTH, /* three of the emission */
    MATERIAL_EMISSION_WEIGHT,
    MATERIAL_EMITS,
    MATERIAL_USES_SPECULAR_COLOR,
    MATERIAL_INPUT_COUNT
} material_input;

typedef enum map_input {
    MAP_SCALE, /* of the texel */
    MAP_BIAS,
    MAP_STRETCH, /* of the coordinates */
    MAP_ROTATION,
    MAP_SHIFT,
    MAP_FILE, /* an index into `files` */
    MAP_INPUT_COUNT
} map_input;

/* Whose rule turns a stretch, a rotation and a shift into a transform of coordinates. */
typedef enum map_convention { MAP_AS_USD, MAP_AS_MDL, MAP_AS_MATERIALX } map_convention;
typedef enum map_wrap { MAP_REPEAT, MAP_MIRROR, MAP_CLAMP, MAP_BLACK } map_wrap;

enum { MAP_RGB = 4 };

/* A texture, as one input uses it. */
typedef struct scene_map {
    const usd_prim *node;
    ARRAY(uint32_t) files; /* the scene's textures or SCENE_NONE; at least one */
    scene_setting settings[MAP_INPUT_COUNT];
    map_convention convention;
    map_wrap wraps[2];
    uint32_t channel;  /* 0 to 3, or MAP_RGB */
    float stand_in[3]; /* the input's value if the file cannot be read */
} scene_map;

typedef enum scene_link_kind {
    LINKED_TO_NOTHING,
    LINKED_TO_PRIMVAR,
    LINKED_TO_MAP,      /* whose coordinates are the primvar */
    LINKED_TO_MAP_POINT /* whose coordinates are `fallback` */
} scene_link_kind;

/* What an input's setting is multiplied by. */
typedef struct scene_link {
    scene_link_kind kind;
    uint32_t map;
    const char *primvar; /* such as "primvars:st"; NULL for the prim's main coordinates */
    float fallback[3];   /* for a prim without the primvar */
    bool has_fallback;   /* if not, such a prim gets a warning */
} scene_link;

typedef struct scene_material {
    scene_setting settings[MATERIAL_INPUT_COUNT]; /* one with a link is 1, and has no ports */
    scene_link links[MATERIAL_LINK_COUNT];
    float emission_unit; /* the intensity of a dome that is as bright as an emission of 1 */
} scene_material;

/* ---- Parts ---- */

typedef enum source_kind {
    FROM_NOWHERE, /* the input has no link, or the prim lacks the primvar */
    FROM_VALUE,
    FROM_DISPLAY_COLOR, /* the instance's */
    FROM_CHANNEL,
    FROM_SHAPE /* the coordinates of an analytic shape */
} source_kind;

/* Where a link finds its primvar on some prim. */
typedef struct scene_source {
    source_kind kind;
    uint32_t channel;
    float value[3];
} scene_source;

/* A material on a shape, or on a subset of a mesh's faces. Instances that are alike share a run of
 * parts. It has no padding, so that parts can be compared as bytes. */
typedef struct scene_part {
    uint32_t material;
    uint32_t shape, axis, mesh; /* the instance's; `mesh` is 0 for another shape */
    uint32_t run;               /* parts in the run, in its first; 0 in the others */
    uint32_t subsets;           /* the channel that picks from the run, or SCENE_NONE */
    scene_source sources[MATERIAL_LINK_COUNT];
} scene_part;

/* Whether any input of the run that begins here is the instance's display colour. */
bool parts_show_display_color(const scene_part *first);

#endif
