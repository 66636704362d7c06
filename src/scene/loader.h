/* What the readers of each kind of prim share while a scene is loaded. */
#ifndef SCENE_LOADER_H
#define SCENE_LOADER_H

#include "scene/scene.h"

/* Prims that have something in common which is not honoured: one warning. */
typedef struct omission {
    const char *reason;
    string_list paths;
    string_map seen;
    bool is_minor; /* logged, and not a warning */
} omission;

typedef struct loader {
    const usd_stage *stage;
    scene *model;
    diagnostics *report;
    ARRAY(omission *) omissions;
    string_map omissions_by_reason;
    string_map meshes_by_address, meshes_by_content, channels_by_key, parts_by_content;
    string_map materials_by_path, collections_by_path;
    string_map keys_by_address, keys_by_content, tapers_by_size;
    string_map textures_by_path;
    size_t instanced;                   /* counts towards SCENE_MAX_INSTANCED */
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
    const usd_prim *binding_source;         /* whose material:binding physics takes, or NULL */
    const usd_prim *physics_binding_source; /* likewise, for material:binding:physics */
    const struct binder *bindings;          /* of materials to draw with */
    const scene_motion *motion;             /* NULL if nothing at or above it is animated */
    uint32_t visibility;           /* the innermost step that can hide it, or MOTION_NONE */
    const struct visit *instancer; /* whose prototype is being walked, or NULL */
    struct physics_prim *physics;
    scene_meaning meaning;
} visit;

/* Reads `root`, which arrives with the state of its parent, and all that is below it. */
MUST_CHECK heddle_status read_subtree(loader *load, const visit *root);
/* Whether the walk enters this child. */
bool is_walked(const visit *parent, const usd_prim *child);
/* Turns the state of the prim's parent into its own. */
MUST_CHECK heddle_status inherit_state(loader *load, visit *at);
MUST_CHECK heddle_status check_transform(const usd_prim *prim, const char *property,
                                         const matrix4 *transform);

static inline scene_mount mount_of(const visit *at) {
    return (scene_mount){SCENE_NONE, at->visibility, at->motion, SCENE_NONE};
}

/* False if the prim is of no geometric type. */
bool find_shape(const usd_prim *prim, scene_shape *shape);
/* Sets `axis` and `half_size` from `prim` and `shape`, which is not a mesh. */
MUST_CHECK heddle_status read_size(loader *load, scene_instance *instance);
/* Whether its size or its transform leaves nothing of it. */
bool is_collapsed(const scene_instance *instance);

MUST_CHECK heddle_status read_gprim(loader *load, const visit *at, scene_shape shape);
/* False if the prim is no light that is rendered. */
bool find_light_kind(const usd_prim *prim, scene_light_kind *kind);
MUST_CHECK heddle_status read_light(loader *load, const visit *at, scene_light_kind kind);
MUST_CHECK heddle_status read_camera(loader *load, const visit *at);
/* Whether read_camera honours the API schema. */
bool is_lens_schema(const char *name);
MUST_CHECK heddle_status read_product(loader *load, const usd_prim *prim);
MUST_CHECK heddle_status read_path_settings(loader *load, scene_product *product);

/* After the products: brightens lights that take an intensity of 1 for white. */
void convert_unit_lights(loader *load);

/* After the physics: reads the shapes that the instances may show in place of their own. */
MUST_CHECK heddle_status read_alternatives(loader *load);
/* Notes attributes for that which do nothing on this prim. */
void omit_idle_choice(loader *load, const usd_prim *prim);
bool lists_meshes(const usd_prim *prim);

MUST_CHECK heddle_status read_instancer(loader *load, const visit *at);
MUST_CHECK heddle_status count_instanced(loader *load, const usd_prim *prim, size_t count);

/* ---- Meshes and materials ---- */

/* The index of the prim's, given its own `bindings` and its ancestors'. A prim without one gets a
 * matte one that shows its display colour. */
MUST_CHECK heddle_status read_material(loader *load, const struct binder *bindings,
                                       const usd_prim *prim, uint32_t *index);

typedef struct subset {
    const usd_prim *prim;
    const usd_value *faces;
    uint32_t material;
} subset;

typedef ARRAY(subset) subset_list;

MUST_CHECK heddle_status read_subsets(loader *load, const visit *at, subset_list *subsets);

struct mesh_source;

/* Sets the parts and the display colour of an instance that has its shape. `mesh` is NULL unless
 * the prim is a Mesh. */
MUST_CHECK heddle_status read_parts(loader *load, const visit *at, const struct mesh_source *mesh,
                                    scene_instance *instance);
/* Finds or adds a run of parts, which does not lie in the scene. */
uint32_t store_parts(loader *load, const scene_part *run);

/* Finds or adds the prim's mesh. `index` becomes SIZE_MAX if it has no faces. */
MUST_CHECK heddle_status read_mesh(loader *load, const usd_prim *prim, size_t *index);
/* Turns a capsule or cylinder whose ends differ into a mesh. */
void taper_shape(loader *load, scene_instance *instance, const double radii[2]);

/* The index in the scene's textures of the file that `element` of an asset or asset[] attribute
 * names, or SCENE_NONE if it names none. */
MUST_CHECK heddle_status add_texture(loader *load, const usd_prim *prim, const char *attribute,
                                     size_t element, texture_space space, uint32_t *index);

/* ---- Labels and selection ---- */

/* Turns the meaning of the prim's parent into its own, once its transform is. */
MUST_CHECK heddle_status inherit_meaning(loader *load, visit *at);
/* Gives a meaning to `made`, which has its path and mount. It is the copy of a prototype's `shape`
 * that the instancer `at` places by the transform `point`. */
void repeat_meaning(loader *load, const visit *at, const matrix4 *point,
                    const scene_instance *shape, scene_instance *made);

/* ---- Animation ---- */

/* Extends `at->motion` by the prim's own transform. `at->transform` is already the product of
 * that and its parent's. */
MUST_CHECK heddle_status inherit_motion(loader *load, visit *at, const matrix4 *local,
                                        const matrix4 *parent);
/* Extends `at->visibility` by the prim's animated attribute. */
MUST_CHECK heddle_status inherit_animated_visibility(loader *load, visit *at);
/* Gives the step the keys of a property. It has its kind and width. */
MUST_CHECK heddle_status read_keys(loader *load, const usd_prim *prim, const char *name,
                                   motion_step *step);
/* The same for one value, at all times. */
MUST_CHECK heddle_status hold_key(loader *load, const usd_prim *prim, const double *value,
                                  motion_step *step);
/* The same for `step->key_count` times and their values. Equal keys are stored once. */
MUST_CHECK heddle_status store_keys(loader *load, const usd_prim *prim, const double *times,
                                    const double *values, motion_step *step);
uint32_t add_step(loader *load, motion_step step);
/* Extends `own->step` by `own->offset`, so that further steps can go inside it. */
MUST_CHECK heddle_status add_offset_step(loader *load, const usd_prim *prim, scene_motion *own);

/* ---- Physics ---- */

/* Whether the type or API schema is left to read_physics(), to honour or to report. */
bool is_physics_schema(const char *name);
/* Keeps the prim for read_physics(). `at->physics` arrives as the parent's record. */
void record_physics_prim(loader *load, visit *at);
/* After the walk: fills the scene's physics, and says what its instances and cameras ride on. */
MUST_CHECK heddle_status read_physics(loader *load);

/* ---- Omissions ---- */

/* Reasons that several readers give. */
#define EDITOR_REASON "an editor's viewport and its render settings are ignored"
#define SKINNING_REASON "skeletons are ignored; a skinned mesh is drawn as its points are"
#define PROTOTYPE_REASON "animation inside a PointInstancer's prototype does not play"

/* Notes that something about the prim is not honoured. The reason should not name the prim. */
void omit(loader *load, const usd_prim *prim, const char *format, ...) PRINTF_LIKE(3);
/* The same for what nearly every scene has, and only changes the finish of a picture. */
void omit_minor(loader *load, const usd_prim *prim, const char *reason);

/* An attribute that is not read, and the value at which that makes no difference. */
typedef struct unread_attribute {
    const char *name;
    double neutral;
} unread_attribute;

/* Whether every number in it is `neutral`, or every string is empty. */
bool is_neutral(const usd_value *value, double neutral);
/* Notes each that the prim sets to something else. The list ends with a NULL name. */
void omit_attributes(loader *load, const usd_prim *prim, const unread_attribute *attributes);
/* For a property that is read only at the start time. It may be NULL. */
void omit_if_animated(loader *load, const usd_prim *prim, const usd_property *property);
/* For a prim that has an xformOpOrder. */
void omit_absent_ops(loader *load, const usd_prim *prim);
/* Notes the prim's schemas that are not honoured, and its animation that does not play. */
void omit_unread(loader *load, const visit *at);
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
MUST_CHECK heddle_status read_whole_number(const usd_prim *prim, const char *name, int most,
                                           int *number);
MUST_CHECK heddle_status read_positive(const usd_prim *prim, const char *name, double *number);
/* The position of a token in `choices`, which ends with NULL. */
MUST_CHECK heddle_status read_choice(const usd_prim *prim, const char *name,
                                     const char *const *choices, int *chosen);
/* The position of `token`, which was read from the named property. */
MUST_CHECK heddle_status find_choice(const usd_prim *prim, const char *name, const char *token,
                                     const char *const *choices, int *chosen);

#endif
