/* Front header of the scene layer: a stage flattened into the arrays that physics and sensors read.
 *
 * Lengths are in stage units, transforms are world from prim at the start time, and colours are
 * linear RGB. Lists are in the order of a depth-first walk of the stage. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "scene/cameras.h"
#include "scene/imus.h"
#include "scene/lidars.h"
#include "scene/lights.h"
#include "scene/semantics.h"
#include "scene/surfaces.h"
#include "scene/textures.h"

enum {
    SCENE_MAX_RESOLUTION = 16384, /* pixels along one side */
    SCENE_MAX_DOME_RAYS = 1024,
    SCENE_MAX_INSTANCED = 4000000, /* shapes that PointInstancers make, and prims of prototypes */
    SCENE_MAX_INSTANCER_DEPTH = 32,
    SCENE_MAX_KEY_NUMBERS = 1U << 27U, /* the times and values of all distinct animation */
    SCENE_MAX_CONCAVE_CORNERS = 4096   /* of one face: cutting it up takes quadratic time */
};

/* No authored number is larger, so that products of two still fit a float. */
#define SCENE_MAX_MAGNITUDE 1e15

typedef enum scene_shape {
    SCENE_MESH,
    SCENE_SPHERE,
    SCENE_CUBE,
    SCENE_CAPSULE,
    SCENE_CYLINDER,
    SCENE_CONE,
    SCENE_PLANE
} scene_shape;

/* A body, a shape, an instancer, a camera, a light, or a prim above one of those. */
typedef struct scene_entity {
    const usd_prim *prim;
    uint32_t parent;               /* SCENE_NONE if it inherits no transform */
    uint32_t body;                 /* that it is, or SCENE_NONE */
    uint32_t first_step, end_step; /* its own animated ops; MOTION_NONE if it has none */
    bool is_carried;               /* a body that can go wherever its parent takes it */
    bool holds_solid;              /* it is a collider, or is above a collider or a body */
    bool holds_fixture;            /* and physics would keep one of those in place if this moved */
} scene_entity;

static inline bool mount_is_animated(const scene_mount *mount) {
    return mount->motion || mount->visibility != MOTION_NONE;
}

/* A geometric prim that is visible at some time, or a PointInstancer's copy of one. */
typedef struct scene_instance {
    const usd_prim *prim;
    const usd_prim *holder; /* where it stands: `prim`, or the outermost instancer */
    const char *path;       /* the prim's, or such as "/Rocks[7]/Rock/Mesh" */
    matrix4 transform;
    scene_mount mount;
    scene_meaning meaning;
    uint32_t choice; /* 1 + its index in the scene's choices, or 0 if it shows only itself */
    scene_shape shape;
    size_t mesh; /* of a SCENE_MESH: an index into the scene's meshes */
    int axis;    /* 0, 1 or 2: along a capsule, cylinder or cone, or normal to a plane */
    /* Of the other shapes: half the size along the prim's x, y and z, without a capsule's caps. */
    double half_size[3];
    uint32_t first_part;          /* of its run, in the scene's parts */
    const usd_prim *color_source; /* whose displayColor it shows; NULL if `color` is a fallback */
    double color[3];
} scene_instance;

#define MESH_ATTRIBUTE "heddle:mesh"
#define MESHES_ATTRIBUTE "heddle:meshes"

/* A prim that shows one of several shapes. */
typedef struct scene_choice {
    const usd_prim *prim;
    uint32_t first, count; /* of the scene's options */
    uint32_t chosen;       /* among its own */
} scene_choice;

/* `omni:rtx:rendermode`. The first two are drawn in the fast mode. */
typedef enum render_mode { RENDER_REAL_TIME, RENDER_MINIMAL, RENDER_PATH_TRACED } render_mode;

typedef struct scene_paths {
    int samples, bounces;
    double firefly_limit; /* in exposed light; 0 for none */
} scene_paths;

typedef struct scene_product {
    const usd_prim *prim;
    int width, height; /* pixels, of the whole image */
    /* One for each camera, if any, in the relationship's order. They fill rows from the top left.
     */
    ARRAY(scene_tile) tiles;
    /* In place of tiles it may have one of these, and `sensor` is that one's row in the cameras. */
    const scene_lidar *lidar;
    const scene_imu *imu;
    size_t sensor;
    int tiles_across, tiles_down;
    conform_policy policy;
    double tile_aspect;                /* width over height, with pixelAspectRatio */
    int tile_width, tile_height;       /* pixels */
    ARRAY(const usd_prim *) variables; /* the RenderVars of orderedVars; at least one, distinct */
    render_mode mode;
    scene_paths paths;  /* zeros in the fast mode */
    int dome_rays;      /* occlusion rays per pixel */
    bool dithers_dome;  /* a large tile gets a fine grain, where it would show bands */
    bool has_float_hdr; /* HdrColor is float4, not half4 */
} scene_product;

typedef struct scene {
    double meters_per_unit;
    int up_axis;                   /* 1 for Y, 2 for Z */
    ARRAY(scene_mesh) meshes;      /* distinct */
    ARRAY(scene_channel) channels; /* distinct */
    ARRAY(scene_material) materials;
    ARRAY(scene_map) maps;
    ARRAY(scene_part) parts;
    ARRAY(scene_instance) instances;
    /* What instances may show in place of themselves. None stands anywhere, so only their shapes
     * and colours count. */
    ARRAY(scene_instance) alternatives;
    ARRAY(scene_choice) choices;
    ARRAY(uint32_t) options;       /* each an alternative, or SCENE_NONE for the prim's own shape */
    ARRAY(scene_texture) textures; /* distinct */
    ARRAY(scene_light) lights;
    ARRAY(uint32_t) dome_files; /* indices of textures, or SCENE_NONE */
    ARRAY(scene_camera) cameras;
    ARRAY(scene_entity) entities;
    /* Those in the entity.* keys. The rest hold only lights that stand still. */
    size_t keyed_entities;
    bool has_switched_off; /* some prim is PRIM_SWITCHED_OFF */
    ARRAY(scene_product) products;
    scene_physics physics;
    motion_keys animation;
    bool needs_clock; /* even without those: set for nodes, which may read any animation */
    arena memory;
} scene;

typedef enum scene_list { SCENE_INSTANCES, SCENE_CAMERAS, SCENE_LIGHTS } scene_list;

/* What the entries of those lists have in common. */
typedef struct scene_item {
    const usd_prim *prim, *holder;
    matrix4 *transform;
    const scene_mount *mount;
} scene_item;

/* The instances, and past the last of them, the alternatives. */
static inline const scene_instance *scene_look_at(const scene *model, size_t look) {
    return look < model->instances.count
               ? &model->instances.items[look]
               : &model->alternatives.items[look - model->instances.count];
}

scene_item scene_item_at(const scene *model, scene_list list, size_t row);

/* Whether its type is one of those in the list of cameras. */
bool scene_is_sensor(const usd_prim *prim);

#define SWITCHABLE_ATTRIBUTE "heddle:switchable"

/* By a prim's own attributes, and not its ancestors'. Animation counts as shown. */
typedef enum prim_visibility {
    PRIM_SHOWN,
    PRIM_SWITCHED_OFF, /* invisible, but loaded, since it is switchable */
    PRIM_LEFT_OUT
} prim_visibility;

prim_visibility authored_visibility(const usd_prim *prim);

/* Without keys. `name` is that of a valid op, such as "xformOp:rotateZYX:pivot". */
motion_step scene_step_of_op(const char *name);

/* Whether loading may read the attribute, unlike a node's and the user's own. */
bool scene_may_read(const usd_prim *prim, const char *name, arena *scratch);

/* A transform without its scale, as a body's is read. */
pose pose_of_transform(const matrix4 *transform);
/* Whether one is the other, turned and shifted. */
bool transforms_are_congruent(const matrix4 *first, const matrix4 *second);

/* The scene borrows from the stage, which must outlive it. */
MUST_CHECK heddle_status scene_load(const usd_stage *stage, diagnostics *report, scene **loaded);
void scene_destroy(scene *model);

#endif
