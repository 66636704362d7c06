/* A stage: a composed USD scene to read, beneath a top layer to edit and save. It runs no kernel.
 *
 * Paths are absolute: "/World/Box" is a prim, and "/World/Box.size" a property. What a call returns
 * stays valid until the same function is next called on the stage, or that is edited or closed.
 * An edit that fails changes nothing. One thread at a time may use a stage. */
#ifndef HEDDLE_STAGE_H
#define HEDDLE_STAGE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include <heddle/resolver.h>
#include <heddle/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct heddle_stage heddle_stage;

/* Times are the stage's time codes. This one means default values, not samples. */
#define HEDDLE_DEFAULT_TIME ((double)NAN)

typedef struct heddle_variant {
    const char *prim;
    const char *set;
    const char *selection;
} heddle_variant;

/* With neither `path` nor `text`, the stage is empty, in metres, with Z up. */
typedef struct heddle_stage_desc {
    size_t struct_size;
    const char *path; /* a file or URI, which the top layer takes as its sublayer */
    const char *text; /* or the top layer itself, as .usda */
    const char
        *folder; /* of relative asset paths in calls and in `text`; default the working one */
    const heddle_variant *variants;
    size_t variant_count;
    bool strict; /* warnings are errors */
    heddle_log_callback log;
    heddle_resolver resolver; /* runtimes made from the stage may call it as long as they live */
    void *user;               /* passed to the callbacks */
} heddle_stage_desc;

/* Reads and composes the whole scene. */
HEDDLE_API heddle_status heddle_stage_open(const heddle_stage_desc *desc, heddle_stage **stage);
/* Accepts NULL. */
HEDDLE_API void heddle_stage_close(heddle_stage *stage);

/* The distinct warnings so far, oldest first; NULL past the last. They last as long as the stage.
 */
HEDDLE_API const char *heddle_stage_diagnostic(heddle_stage *stage, size_t index);

/* ---- Reading ---- */

typedef struct heddle_stage_info {
    size_t struct_size;
    double meters_per_unit, kilograms_per_unit;
    char up_axis; /* 'Y' or 'Z' */
    double start_time, end_time, time_codes_per_second;
    const char *default_prim;  /* a path; NULL if there is none */
    const char *const *layers; /* the files and URIs read so far, sorted */
    size_t layer_count;
} heddle_stage_info;

HEDDLE_API heddle_status heddle_stage_describe(heddle_stage *stage, heddle_stage_info *info);

/* The active, defined, non-abstract prims, depth first, with instances expanded. */
HEDDLE_API heddle_status heddle_stage_prims(heddle_stage *stage, const char *const **paths,
                                            size_t *count);

typedef struct heddle_variant_set {
    const char *name;
    const char *selection; /* "" if there is none */
    const char *const *variants;
    size_t variant_count;
} heddle_variant_set;

typedef struct heddle_prim_info {
    size_t struct_size;
    const char *type; /* "" if it has none */
    bool is_instance;
    const char *const *schemas; /* the API schemas that the scene applies */
    size_t schema_count;
    const char *const *properties; /* names: the authored ones, then the rest of its schemas' */
    size_t property_count;
    size_t authored_count;
    const heddle_variant_set *variant_sets;
    size_t variant_set_count;
} heddle_prim_info;

HEDDLE_API heddle_status heddle_stage_describe_prim(heddle_stage *stage, const char *path,
                                                    heddle_prim_info *info);

typedef enum heddle_scalar {
    HEDDLE_SCALAR_NONE = 0,  /* there is no value */
    HEDDLE_SCALAR_BOOL = 1,  /* uint8_t */
    HEDDLE_SCALAR_INT32 = 2, /* USD's uchar and int */
    HEDDLE_SCALAR_INT64 = 3, /* uint and int64 */
    HEDDLE_SCALAR_UINT64 = 4,
    HEDDLE_SCALAR_FLOAT = 5, /* half and float */
    HEDDLE_SCALAR_DOUBLE = 6,
    HEDDLE_SCALAR_TEXT = 7 /* const char *: strings, tokens, resolved asset paths and targets */
} heddle_scalar;

typedef struct heddle_value {
    size_t struct_size;
    const char *type; /* USD's, such as "color3f[]"; "rel" for a relationship */
    heddle_scalar scalar;
    const void *data;  /* [count][components] */
    size_t components; /* as USD writes them: a quaternion is w, x, y, z, and a matrix row by row */
    bool is_array;
    size_t count;              /* 1 unless it is an array */
    const char *interpolation; /* of a primvar, such as "vertex"; NULL if it is not authored */
} heddle_value;

/* An attribute's value, or else its schema's fallback; or a relationship's targets. */
HEDDLE_API heddle_status heddle_stage_get(heddle_stage *stage, const char *path, double time,
                                          heddle_value *value);

/* A relationship's targets, or an attribute's connections. */
HEDDLE_API heddle_status heddle_stage_targets(heddle_stage *stage, const char *path,
                                              const char *const **targets, size_t *count);

/* Row by row, as in USD: points are rows, and elements 12 to 14 are the translation. */
HEDDLE_API heddle_status heddle_stage_world_transform(heddle_stage *stage, const char *path,
                                                      double time, double matrix[16]);

/* ---- Editing ---- */

HEDDLE_API heddle_status heddle_stage_select_variant(heddle_stage *stage, const char *prim,
                                                     const char *set, const char *selection);

typedef enum heddle_switch { HEDDLE_KEEP = 0, HEDDLE_ON = 1, HEDDLE_OFF = 2 } heddle_switch;

typedef struct heddle_prim_desc {
    size_t struct_size;
    const char *path;
    const char *type;           /* by default the type it has, or "Xform" for a new prim */
    const char *const *schemas; /* API schemas to add */
    size_t schema_count;
    heddle_switch active, instanceable;
} heddle_prim_desc;

/* Makes or changes a prim. Its missing ancestors become Xforms. */
HEDDLE_API heddle_status heddle_stage_define(heddle_stage *stage, const heddle_prim_desc *desc);

/* Sets a default value or a time sample, a relationship's targets, or with a path that ends in
 * ".connect" an attribute's connections. Numbers are converted to the property's type, and must fit
 * it. `type` is needed only for a new property whose type its name and value do not give. Zero
 * `components`, and `count` outside an array, mean 1. HEDDLE_SCALAR_NONE blocks weaker values.
 * A transform op joins xformOpOrder, and an API schema's attribute applies that schema. */
HEDDLE_API heddle_status heddle_stage_set(heddle_stage *stage, const char *path, double time,
                                          const heddle_value *value);

/* Brings in the asset's `prim` at `path`, which is defined if it is missing. A NULL `prim` means
 * its defaultPrim, or else its only root prim. A NULL `asset` means this stage. */
HEDDLE_API heddle_status heddle_stage_reference(heddle_stage *stage, const char *path,
                                                const char *asset, const char *prim);

/* ---- Ready-made parts. Lengths are in stage units, and a NULL `desc` gives the defaults. Each
 * call adds new prims, and gives a path unless `path` is NULL. ---- */

typedef struct heddle_ground_desc {
    size_t struct_size;
    double height;       /* along the up axis */
    double size;         /* of the visible square; default 100 m. It collides without end */
    const double *color; /* [3], linear */
} heddle_ground_desc;

HEDDLE_API heddle_status heddle_stage_add_ground(heddle_stage *stage,
                                                 const heddle_ground_desc *desc, const char **path);

typedef struct heddle_light_desc {
    size_t struct_size;
    double brightness;       /* default 1, which suits a camera's default exposure */
    const double *direction; /* [3], in which the sun shines; by default down at a slant */
    const double *color;     /* [3], linear */
} heddle_light_desc;

/* A sun and a sky, beneath one prim. */
HEDDLE_API heddle_status heddle_stage_add_light(heddle_stage *stage, const heddle_light_desc *desc,
                                                const char **path);

/* On a prim, the camera by default sits just past its shapes and looks along its +Z. On the world,
 * it frames the shapes that are there. Points are in the coordinates of `prim`. */
typedef struct heddle_camera_desc {
    size_t struct_size;
    const char *prim; /* NULL for the world. "/Arm/wrist" also finds a link nested in /Arm */
    const char
        *name; /* of both the camera and its RenderProduct; default "Camera", "Camera_2"... */
    int width, height;          /* default 64 */
    double fov;                 /* horizontal, in degrees; default 70 */
    double near_plane;          /* default 1 cm */
    const char *const *outputs; /* the images' source names; default "LdrColor" */
    size_t output_count;
    const double *position;    /* [3] */
    const double *look_at;     /* [3]; or else: */
    const double *orientation; /* w, x, y, z, of a camera that looks along -Z with +Y up */
    /* Of a camera that frames the world: the share of the picture, up to 1, that the box around the
     * shapes spans. By default it stands further back, and sees the sphere around that box. */
    double fill;
    const char *lens; /* "pinhole", the default, or "fisheye", whose fov may reach 360 */
} heddle_camera_desc;

/* Gives the path of the RenderProduct. Each image is the tensor "<path>/<output>". */
HEDDLE_API heddle_status heddle_stage_add_camera(heddle_stage *stage,
                                                 const heddle_camera_desc *desc, const char **path);

/* A rotary lidar that gives one point for each beam, valid or not: column by column, clockwise. */
typedef struct heddle_lidar_desc {
    size_t struct_size;
    const char *prim, *name;  /* as a camera's; the default name is "Lidar" */
    int columns, rows;        /* default 360 and 16 */
    const double *elevations; /* [2] degrees, of the first row and the last; default -15 and 15 */
    double rate;              /* scans a second; by default, a whole scan in every step */
    const char *const *channels; /* of the PointCloud; default "Coordinates" */
    size_t channel_count;
    const double *position;    /* [3]; default the prim's origin */
    const double *orientation; /* as a camera's; by default along +X, with the stage's up axis up */
} heddle_lidar_desc;

/* Gives the path of the RenderProduct. Each channel is the tensor "<path>/PointCloud.<channel>". */
HEDDLE_API heddle_status heddle_stage_add_lidar(heddle_stage *stage, const heddle_lidar_desc *desc,
                                                const char **path);

typedef struct heddle_imu_desc {
    size_t struct_size;
    const char *prim;          /* a rigid body, or a prim beneath one */
    const char *name;          /* default "Imu" */
    const double *position;    /* [3]; default the prim's origin */
    const double *orientation; /* w, x, y, z; default the prim's axes */
} heddle_imu_desc;

/* Gives the path of the RenderProduct, which has the tensors "<path>/LinearAcceleration",
 * "<path>/AngularVelocity" and "<path>/Orientation". */
HEDDLE_API heddle_status heddle_stage_add_imu(heddle_stage *stage, const heddle_imu_desc *desc,
                                              const char **path);

/* ---- Saving the top layer ---- */

/* As .usda, with absolute asset paths. */
HEDDLE_API heddle_status heddle_stage_text(heddle_stage *stage, const char **text);

typedef struct heddle_layer_copy {
    const char *layer; /* as heddle_stage_info lists it */
    const char *copy;
} heddle_layer_copy;

typedef struct heddle_save_desc {
    size_t struct_size;
    const char *path;                /* ends in .usda or .usd */
    const heddle_layer_copy *copies; /* lasting files for it to name in place of temporary layers */
    size_t copy_count;
} heddle_save_desc;

/* Writes text with relative asset paths, in one step, and never over a layer that it needs. */
HEDDLE_API heddle_status heddle_stage_save(heddle_stage *stage, const heddle_save_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
