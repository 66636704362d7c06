/* What the readers of each kind of prim share while a scene is loaded. */
#ifndef SCENE_LOADER_H
#define SCENE_LOADER_H

#include "scene/scene.h"

/* Prims that have something in common which is not honoured: one warning. */
typedef struct omission {
    const char *reason;
    string_list paths;
} omission;

typedef struct loader {
    const usd_stage *stage;
    scene *model;
    ARRAY(omission *) omissions;
    string_map omissions_by_reason;
    string_map meshes_by_address, meshes_by_content;
    string_map materials_by_path;
    ARRAY(const usd_prim *) products;   /* read last, when all cameras are known */
    ARRAY(struct physics_prim *) prims; /* all that were walked, in order */
    arena scratch;
} loader;

/* A prim, with what it inherits from its ancestors. */
typedef struct visit {
    const usd_prim *prim;
    matrix4 transform;
    bool resets_transform; /* by its own xformOpOrder */
    bool is_invisible;
    bool is_guide;                          /* its purpose is guide or proxy */
    const usd_prim *color_source;           /* the nearest with a constant displayColor, or NULL */
    const usd_prim *binding_source;         /* the one whose material:binding applies, or NULL */
    const usd_prim *physics_binding_source; /* likewise, for material:binding:physics */
    struct physics_prim *physics;
} visit;

/* False if the prim is of no geometric type. */
bool find_shape(const usd_prim *prim, scene_shape *shape);
/* Sets `axis` and `half_size` from `prim` and `shape`, which is not a mesh. */
MUST_CHECK heddle_status read_size(loader *load, scene_instance *instance);
/* Whether its size or its transform leaves nothing of it. */
bool is_collapsed(const scene_instance *instance);

MUST_CHECK heddle_status read_gprim(loader *load, const visit *at, scene_shape shape);
MUST_CHECK heddle_status read_light(loader *load, const visit *at, scene_light_kind kind);
MUST_CHECK heddle_status read_camera(loader *load, const visit *at);
MUST_CHECK heddle_status read_product(loader *load, const usd_prim *prim);

/* Finds or adds the prim's mesh. `index` becomes SIZE_MAX if it has no faces. */
MUST_CHECK heddle_status read_mesh(loader *load, const usd_prim *prim, bool with_colors,
                                   size_t *index);

typedef struct material {
    bool has_color;
    double color[3], emission[3];
} material;

/* The material that `binding_source` binds. */
MUST_CHECK heddle_status read_material(loader *load, const usd_prim *binding_source,
                                       material *bound);

/* ---- Physics ---- */

/* Whether the type or API schema is left to read_physics(), to honour or to report. */
bool is_physics_schema(const char *name);
/* Keeps the prim for read_physics(). `at->physics` arrives as the parent's record. */
void record_physics_prim(loader *load, visit *at);
/* After the walk: fills the scene's physics, and says what its instances and cameras ride on. */
MUST_CHECK heddle_status read_physics(loader *load);

/* ---- Omissions ---- */

/* Notes that something about the prim is not honoured. The reason should not name the prim. */
void omit(loader *load, const usd_prim *prim, const char *format, ...) PRINTF_LIKE(3);

/* An attribute that is not read, and the value at which that makes no difference. */
typedef struct unread_attribute {
    const char *name;
    double neutral;
} unread_attribute;

/* Whether every number in it is `neutral`, or every string is empty. */
bool is_neutral(const usd_value *value, double neutral);
/* Notes each that the prim sets to something else. The list ends with a NULL name. */
void omit_attributes(loader *load, const usd_prim *prim, const unread_attribute *attributes);
MUST_CHECK heddle_status report_omissions(loader *load, diagnostics *report);

/* ---- Attributes. Outputs are left alone when there is no value. ---- */

/* The list ends with NULL. */
bool is_listed(const char *name, const char *const *list);
bool has_value(const usd_prim *prim, const char *name);
/* Whether the number is finite and within SCENE_MAX_MAGNITUDE. */
bool is_in_range(double number);
/* Whether it flattens space, as far as single precision can tell. */
bool is_singular(const matrix4 *transform);
MUST_CHECK heddle_status read_finite(const usd_prim *prim, const char *name, int components,
                                     double *numbers);
MUST_CHECK heddle_status read_not_negative(const usd_prim *prim, const char *name, double *number);
MUST_CHECK heddle_status read_positive(const usd_prim *prim, const char *name, double *number);
/* The position of a token in `choices`, which ends with NULL. */
MUST_CHECK heddle_status read_choice(const usd_prim *prim, const char *name,
                                     const char *const *choices, int *chosen);
/* The position of `token`, which was read from the named property. */
MUST_CHECK heddle_status find_choice(const usd_prim *prim, const char *name, const char *token,
                                     const char *const *choices, int *chosen);

#endif
