/* Front header of the scene layer: a stage flattened into the arrays that physics and sensors read.
 *
 * Lengths are in stage units, transforms are world from prim, and colours are linear RGB. Lists
 * are in the order of a depth-first walk of the stage. */
#ifndef SCENE_SCENE_H
#define SCENE_SCENE_H

#include "scene/physics.h"

enum {
    SCENE_MAX_RESOLUTION = 16384, /* pixels along one side */
    SCENE_MAX_DOME_RAYS = 1024,
    SCENE_MAX_CONCAVE_CORNERS = 4096 /* of one face: cutting it up takes quadratic time */
};

/* No authored number is larger, so that products of two still fit a float. */
#define SCENE_MAX_MAGNITUDE 1e15

typedef struct scene_mesh {
    size_t point_count, triangle_count;
    const float *points;       /* [point, 3] */
    const uint32_t *triangles; /* [triangle, corner] indices of points; either winding */
    const float *normals;      /* [triangle, corner, 3] as authored, or NULL */
    const float *colors;       /* [triangle, corner, 3], or NULL for the instance's colour */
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

/* A visible geometric prim. */
typedef struct scene_instance {
    const usd_prim *prim;
    matrix4 transform;
    uint32_t body; /* that it rides on, or SCENE_NONE */
    scene_shape shape;
    size_t mesh; /* of a SCENE_MESH: an index into the scene's meshes */
    int axis;    /* 0, 1 or 2: along a capsule, cylinder or cone, or normal to a plane */
    /* Of the other shapes: half the size along the prim's x, y and z, without a capsule's caps. */
    double half_size[3];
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
} scene_light;

/* Looks down its -Z axis, with +Y up. */
typedef struct scene_camera {
    const usd_prim *prim;
    matrix4 transform;
    uint32_t body; /* that it rides on, or SCENE_NONE */
    bool is_orthographic;
    /* The aperture's width and height, and its centre: at a distance of 1 for a perspective
     * camera, and in stage units for an orthographic one. */
    double window_size[2], window_center[2];
    double clipping_range[2]; /* along the view axis */
    double exposure;          /* scales light before tone mapping */
} scene_camera;

typedef struct scene_product {
    const usd_prim *prim;
    int width, height;                 /* pixels */
    size_t camera;                     /* an index into the scene's cameras */
    ARRAY(const usd_prim *) variables; /* the RenderVars of orderedVars; at least one, distinct */
    double window_size[2];             /* the camera's, conformed to the image's aspect ratio */
    int dome_rays;                     /* occlusion rays per pixel */
    bool dithers_dome; /* a large image gets a fine grain, where it would show bands */
} scene_product;

typedef struct scene {
    double meters_per_unit;
    int up_axis;              /* 1 for Y, 2 for Z */
    ARRAY(scene_mesh) meshes; /* distinct */
    ARRAY(scene_instance) instances;
    ARRAY(scene_light) lights;
    ARRAY(scene_camera) cameras;
    ARRAY(scene_product) products;
    scene_physics physics;
    arena memory;
} scene;

/* The scene borrows from the stage, which must outlive it. */
MUST_CHECK heddle_status scene_load(const usd_stage *stage, diagnostics *report, scene **loaded);
void scene_destroy(scene *model);

#endif
