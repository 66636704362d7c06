/* Front header of the scene layer: a stage flattened into the arrays that physics and sensors read.
 *
 * Lengths are in stage units, transforms are world from prim at the start time, and colours are
 * linear RGB. Lists are in the order of a depth-first walk of the stage. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "scene/physics.h"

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

typedef struct scene_mesh {
    size_t point_count, triangle_count;
    const float *points;       /* [point, 3] */
    const uint32_t *triangles; /* [triangle, corner] indices of points; either winding */
    const float *normals;      /* [triangle, corner, 3] as authored, or NULL */
    const float *colors;       /* [triangle, corner, 3], or NULL for the instance's colour */
    const float *emissions;    /* likewise */
} scene_mesh;

typedef enum scene_shape {
    SCENE_MESH,
    SCENE_SPHERE,
    SCENE_CUBE,
    SCENE_CAPSULE,
    SCENE_CYLINDER,
    SCENE_CONE,
    SCENE_PLANE
} scene_shape;

/* How animation moves a prim: a chain of the scene's steps, which ends in the world. */
typedef struct scene_motion {
    uint32_t step;     /* the innermost */
    uint32_t beyond;   /* the first that is not an op of the innermost animated prim */
    matrix4 offset;    /* the step's frame from the prim's */
    matrix4 start;     /* world from the step's frame, at the start time */
    bool changes_size; /* as time passes */
} scene_motion;

/* What moves and hides something that is drawn or that sees. */
typedef struct scene_mount {
    uint32_t body;              /* that it rides on, or SCENE_NONE */
    uint32_t visibility;        /* the innermost step that can hide it, or MOTION_NONE */
    const scene_motion *motion; /* NULL unless it moves in its body, or else in the world */
    uint32_t entity;            /* where it stands; SCENE_NONE for a light that is not animated */
} scene_mount;

/* A body, a shape, an instancer, a camera, an animated light, or a prim above one of those. */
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
    scene_shape shape;
    size_t mesh; /* of a SCENE_MESH: an index into the scene's meshes */
    int axis;    /* 0, 1 or 2: along a capsule, cylinder or cone, or normal to a plane */
    /* Of the other shapes: half the size along the prim's x, y and z, without a capsule's caps. */
    double half_size[3];
    bool has_color; /* if not, `color` is a fallback */
    double color[3];
    double emission[3]; /* in the units of a light's intensity */
} scene_instance;

typedef enum scene_light_kind { SCENE_DOME_LIGHT, SCENE_DISTANT_LIGHT } scene_light_kind;

typedef struct scene_light {
    const usd_prim *prim;
    scene_light_kind kind;
    double color[3];     /* times intensity and exposure */
    double direction[3]; /* of a distant light: the unit vector towards it */
    bool casts_shadows;
    matrix4 transform;
    scene_mount mount; /* it counts only where it is animated, which a dome never is */
} scene_light;

/* Looks down its -Z axis, with +Y up. */
typedef struct scene_camera {
    const usd_prim *prim;
    matrix4 transform;
    scene_mount mount;
    bool is_orthographic;
    /* The aperture's width and height, and its centre: at a distance of 1 for a perspective
     * camera, and in stage units for an orthographic one. */
    double window_size[2], window_center[2];
    double clipping_range[2]; /* along the view axis */
    double exposure;          /* scales light before tone mapping */
    bool sets_exposure;       /* to something other than the fallbacks */
} scene_camera;

/* What one camera of a product sees. */
typedef struct scene_tile {
    size_t camera;         /* an index into the scene's cameras */
    double window_size[2]; /* the camera's, conformed to the tile's aspect ratio */
} scene_tile;

typedef struct scene_product {
    const usd_prim *prim;
    int width, height; /* pixels, of the whole image */
    /* One for each camera, if any, in the relationship's order. They fill rows from the top left.
     */
    ARRAY(scene_tile) tiles;
    int tiles_across, tiles_down;
    int tile_width, tile_height;       /* pixels */
    ARRAY(const usd_prim *) variables; /* the RenderVars of orderedVars; at least one, distinct */
    int dome_rays;                     /* occlusion rays per pixel */
    bool dithers_dome;  /* a large tile gets a fine grain, where it would show bands */
    bool has_float_hdr; /* HdrColor is float4, not half4 */
} scene_product;

typedef struct scene {
    double meters_per_unit;
    int up_axis;              /* 1 for Y, 2 for Z */
    ARRAY(scene_mesh) meshes; /* distinct */
    ARRAY(scene_instance) instances;
    ARRAY(scene_light) lights;
    ARRAY(scene_camera) cameras;
    ARRAY(scene_entity) entities;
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

scene_item scene_item_at(const scene *model, scene_list list, size_t row);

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
