/* Front header of the USD layer: a composed, read-only stage.
 *
 * Everything returned belongs to the stage and lives until it is closed. */
#ifndef USD_USD_H
#define USD_USD_H

#include <math.h>

#include <heddle/resolver.h>
#include <heddle/stage.h>

#include "base/base.h"

typedef struct usd_document usd_document;
typedef struct usd_stage usd_stage;
typedef struct usd_prim usd_prim;
typedef struct usd_property usd_property;

/* Where the strongest opinion is written, for messages. */
typedef struct usd_place {
    const char *file;
    int line; /* 0 where the file has no lines */
} usd_place;

/* The file of what an edit wrote. */
#define USD_EDIT_FILE "<edit>"

/* Prints "file:line", or "file" alone. */
#define USD_PLACE_FORMAT "%s%s%.0d"
#define USD_PLACE_ARGUMENTS(place) (place).file, (place).line ? ":" : "", (place).line

/* ---- Documents: the layers of a scene, each read once, beneath a top layer that can be edited.
 * One thread at a time may edit or compose a document. ---- */

/* Set one of `path`, `text` and `original`, or none for an empty scene in metres with Z up. */
typedef struct usd_document_desc {
    const char *path; /* an asset path */
    bool is_kept;     /* makes `path` absolute, as the working folder may change */
    const char *text; /* of the top layer */
    const char
        *folder; /* of the relative asset paths in text and edits; NULL for the working one */
    usd_document *original;   /* to copy; the two can then be used from different threads */
    heddle_resolver resolver; /* NULL keeps the original's */
    void *user;
} usd_document_desc;

/* Release `*document` after a failure too, or a jump to the memory guard. */
MUST_CHECK heddle_status usd_document_open(const usd_document_desc *desc, usd_document **document);
/* From any thread. Its stages keep it alive. Accepts NULL. */
void usd_document_release(usd_document *document);

/* ---- Assets that are not layers, such as kernels and scripts, by the paths that values hold ----
 */

/* Makes each of `files` an asset, whose path is this prefix and its name. */
#define USD_EMBEDDED_PREFIX "heddle://"
void usd_document_embed(usd_document *document, const embedded_file *files);
/* False for a member of a package, and for a URI. */
bool usd_asset_is_file(const char *asset);
/* Its file name, without folders or packages. */
const char *usd_asset_name(arena *memory, const char *asset);
/* What `path` means when `asset` names it. */
const char *usd_asset_beside(arena *memory, const char *asset, const char *path);
/* Like file_read_text, which is all that it is if `document` is NULL. It counts as using the
 * document. The contents live as long as both `memory` and the document. */
MUST_CHECK heddle_status usd_asset_read_text(usd_document *document, arena *memory,
                                             const char *asset, blob *contents);
/* The same for any bytes. */
MUST_CHECK heddle_status usd_asset_read(usd_document *document, arena *memory, const char *asset,
                                        blob *contents);

/* ---- Stages. Prims beneath an instance are made when they are first asked for, so even reading
 * is for one thread at a time, and may allocate. ---- */

/* Part of a stage: one prim, which need not exist, and its ancestors. Composing it takes no longer
 * in a large scene than in a small one. */
typedef struct usd_mask {
    const char *path;
    bool with_descendants;
} usd_mask;

/* Whatever is authored and not honoured is an error or a warning. `mask` is NULL for the whole
 * stage. `*stage` is NULL after a failure, and can be closed after a jump to the memory guard. The
 * stage points into the top layer's specs, so those must not change while it is open. */
MUST_CHECK heddle_status usd_stage_compose(usd_document *document, const usd_mask *mask,
                                           diagnostics *report, usd_stage **stage);
/* The same for all of a file, with no resolver. */
MUST_CHECK heddle_status usd_stage_open(const char *path, diagnostics *report, usd_stage **stage);
void usd_stage_close(usd_stage *stage);

usd_document *usd_stage_document(const usd_stage *stage);
const usd_prim *usd_stage_root(const usd_stage *stage);                   /* the pseudo-root, "/" */
const usd_prim *usd_stage_prim(const usd_stage *stage, const char *path); /* or NULL */
double usd_stage_meters_per_unit(const usd_stage *stage);                 /* 0.01 if unauthored */
double usd_stage_kilograms_per_unit(const usd_stage *stage);              /* 1 if unauthored */
char usd_stage_up_axis(const usd_stage *stage);                           /* 'Y' or 'Z' */
double usd_stage_time_codes_per_second(const usd_stage *stage);           /* 24 if unauthored */
double usd_stage_start_time(const usd_stage *stage);                      /* 0 if unauthored */
/* The paths of the concrete prims, depth first. It makes no prim beneath an instance. */
string_list usd_stage_paths(const usd_stage *stage, arena *memory);
/* The prim, or NULL, of a path such as "/Node.outputs:Color". `property` is "" if it names none. */
const usd_prim *usd_stage_target(const usd_stage *stage, const char *path, const char **property);
/* `path`, which may be relative to the prim `anchor`, as an absolute path. NULL if it is
 * malformed, climbs above the root or selects a variant. */
const char *scene_path_absolute(arena *memory, const char *anchor, const char *path);

/* ---- Prims. Inactive prims and their descendants are not on the stage. ---- */

const char *usd_prim_path(const usd_prim *prim);
const char *usd_prim_name(const usd_prim *prim);
const char *usd_prim_type(const usd_prim *prim); /* "" if it has none */
usd_place usd_prim_place(const usd_prim *prim);
/* Defined and not abstract, like all its ancestors: what a default traversal visits. */
bool usd_prim_is_concrete(const usd_prim *prim);
/* The same for the prim alone, whatever its ancestors are. */
bool usd_prim_is_def(const usd_prim *prim);
bool usd_prim_is_instanceable(const usd_prim *prim);
/* Instanceable, with an arc: what is written beneath it does not count. */
bool usd_prim_is_instance(const usd_prim *prim);
const string_list *usd_prim_api_schemas(const usd_prim *prim);
/* List-edited metadata such as "inactiveIds", with numbers in decimal. */
string_list usd_prim_metadata_list(const usd_prim *prim, const char *key, arena *memory);
/* The names in the strongest "reorder properties" statement. */
string_list usd_prim_property_order(const usd_prim *prim, arena *memory);

typedef struct usd_variant_set {
    const char *name;
    const char *selection; /* "" if there is none */
    string_list variants;
} usd_variant_set;

size_t usd_prim_variant_set_count(const usd_prim *prim);
const usd_variant_set *usd_prim_variant_set(const usd_prim *prim, size_t index);

const usd_stage *usd_prim_stage(const usd_prim *prim);
const usd_prim *usd_prim_parent(const usd_prim *prim); /* NULL for the pseudo-root */
/* Whether it is the ancestor, or beneath it. False if it is NULL. */
bool usd_prim_is_within(const usd_prim *prim, const usd_prim *ancestor);
size_t usd_prim_child_count(const usd_prim *prim);
const usd_prim *usd_prim_child(const usd_prim *prim, size_t index);

/* Authored properties, in the order they are first written, from the weakest layer up. */
size_t usd_prim_property_count(const usd_prim *prim);
const usd_property *usd_prim_property_at(const usd_prim *prim, size_t index);
const usd_property *usd_prim_property(const usd_prim *prim, const char *name); /* or NULL */

/* ---- Properties ---- */

const char *usd_property_name(const usd_property *property);
/* As declared, such as "color3f[]" or "opaque"; "rel" for a relationship. */
const char *usd_property_type(const usd_property *property);
usd_place usd_property_place(const usd_property *property);
/* A relationship's targets or an attribute's connections, as absolute stage paths such as
 * "/World/Camera" or "/Render/Node.outputs:Color". Empty for a NULL property. */
const string_list *usd_property_targets(const usd_property *property);
/* String or token metadata such as "interpolation"; NULL if unauthored. */
const char *usd_property_metadata_text(const usd_property *property, const char *key);

/* ---- Values ---- */

typedef enum usd_scalar {
    USD_SCALAR_BOOL,   /* uint8_t */
    USD_SCALAR_INT,    /* int32_t: uchar and int */
    USD_SCALAR_INT64,  /* int64_t: uint and int64 */
    USD_SCALAR_UINT64, /* uint64_t */
    USD_SCALAR_FLOAT,  /* float: half and float */
    USD_SCALAR_DOUBLE, /* double: double and timecode */
    USD_SCALAR_TEXT,   /* const char *: string and token */
    USD_SCALAR_ASSET   /* const char *: a path resolved against the layer that names it */
} usd_scalar;

typedef struct usd_value {
    usd_scalar scalar;
    bool is_array;
    bool is_edit, keeps_spelling; /* for layers alone: see layer.h */
    int components;   /* 3 for float3, 16 for matrix4d; quaternions as written: w, x, y, z */
    size_t count;     /* elements; 1 unless an array */
    const void *data; /* [count][components] */
} usd_value;

/* Times are the stage's time codes. This one asks for default values, and passes over samples. */
#define USD_DEFAULT_TIME ((double)NAN)

/* The authored value at the stage's start time, which is what the readers below give too. NULL for
 * a NULL property, or one with no value or a blocked one. */
const usd_value *usd_property_value(const usd_property *property);
/* The same at any time. A value that has to be computed is allocated from `memory`. */
const usd_value *usd_property_value_at(const usd_property *property, double time, arena *memory);
/* False if the value is the same at every time but the default one, and for a NULL property. */
bool usd_property_is_animated(const usd_property *property);
/* The times of the samples that give the values, ascending; none for a default or a spline. */
typedef ARRAY(double) usd_time_list;
usd_time_list usd_property_sample_times(const usd_property *property, arena *memory);
/* Ascending times between which the value is smooth: its samples, or a spline's knots and, where
 * that extrapolates, the time codes from the stage's start to its end. `goes_on` is set if the
 * value still changes after the last. */
usd_time_list usd_property_key_times(const usd_stage *stage, const usd_property *property,
                                     arena *memory, bool *goes_on);
/* False for strings, tokens and asset paths. */
bool usd_value_is_numeric(const usd_value *value);
/* The size of `data`. */
size_t usd_value_bytes(const usd_value *value);
/* Component `index` of any numeric value, counted across elements. */
double usd_value_number(const usd_value *value, size_t index);

/* Checks a host's value, and fills in its `count` and `components`. */
MUST_CHECK heddle_status usd_host_value_check(const heddle_value *given, heddle_value *value);
/* Converts such a value to a type, which it must fit. NULL for HEDDLE_SCALAR_NONE. */
MUST_CHECK heddle_status usd_value_from_host(const usd_document *document, arena *memory,
                                             const char *type_name, const heddle_value *value,
                                             const usd_value **result);
/* How a kernel holds a value of the type: a tuple is lanes, a matrix two axes, and an array of
 * `count` elements a first axis. False unless the type is numeric. */
bool usd_type_layout(const char *type_name, size_t count, layout *form);

/* The readers leave their output alone when the attribute has no value, so set the fallback
 * first. A value of the wrong kind or size is an error that names its file and line. */
MUST_CHECK heddle_status usd_read_numbers(const usd_prim *prim, const char *name, int components,
                                          double *numbers);
MUST_CHECK heddle_status usd_read_text(const usd_prim *prim, const char *name, const char **string);
/* A numeric array whose elements have `components` numbers. */
MUST_CHECK heddle_status usd_read_array(const usd_prim *prim, const char *name, int components,
                                        const usd_value **array);

/* The product of the prim's transform ops. `resets` is set by "!resetXformStack!". */
MUST_CHECK heddle_status usd_local_transform(const usd_prim *prim, matrix4 *transform,
                                             bool *resets);
/* The same at any time. It allocates nothing that outlives the call. */
MUST_CHECK heddle_status usd_local_transform_at(const usd_prim *prim, double time,
                                                matrix4 *transform, bool *resets);
typedef struct usd_op_source {
    const double *time; /* NULL for the stage's start */
    /* Optional: a value that stands for that of an op or of xformOpOrder; or else NULL. */
    const usd_value *(*replace)(const void *context, const char *name);
    const void *context;
} usd_op_source;

MUST_CHECK heddle_status usd_local_transform_from(const usd_prim *prim, const usd_op_source *source,
                                                  matrix4 *transform, bool *resets);
/* Of an entry of xformOpOrder that stands for an op's inverse. */
#define INVERT_PREFIX "!invert!"
/* The usual type of an op such as "xformOp:rotateXYZ:tilt"; NULL if the name is no op's. */
const char *transform_op_type(const char *name);
/* An xformOpOrder, which may be NULL, with the op in its place; empty if it is there already. */
string_list transform_order_with(arena *memory, const usd_value *value, const char *name);
/* Whether an op that xformOpOrder lists is animated. */
bool usd_transform_is_animated(const usd_prim *prim);
/* From the prim's coordinates to the stage's. Only prims of Xformable types add their ops. */
MUST_CHECK heddle_status usd_world_transform(const usd_prim *prim, double time, matrix4 *transform);

/* ---- Schemas: what a prim's type and its API schemas define, whether authored or not. The table
 * is constant, so any thread may ask. Results are allocated from `memory`. ---- */

typedef struct usd_definition {
    const char *type_name; /* such as "float3[]"; "rel" for a relationship */
    bool is_uniform;
    const usd_value *fallback; /* NULL if there is none */
} usd_definition;

/* False if no schema of the prim defines the property. */
bool usd_schema_property(const usd_prim *prim, const char *name, arena *memory,
                         usd_definition *definition);
string_list usd_schema_property_names(const usd_prim *prim, arena *memory);
/* The known API schemas that apply, built-in ones too, strongest first. */
string_list usd_schema_applied(const usd_prim *prim, arena *memory);
/* The API schemas that would define a property if they were applied, the most general first:
 * "PhysicsMassAPI" for "physics:mass", "PhysicsDriveAPI:angular" for
 * "drive:angular:physics:damping". */
string_list usd_schemas_defining(const char *name, arena *memory);
/* Whether a prim type is `base` or derives from it, as "Cube" does from "Gprim" and "Xformable".
 * Every known type derives from "Typed". */
bool usd_type_is_a(const char *type_name, const char *base);

/* ---- Registered schemas: single-apply API schemas from the host's files. Only nodes use them.
 * ----
 */

typedef struct usd_declaration {
    const char *name, *type_name;
    const usd_value *fallback; /* NULL if there is none */
} usd_declaration;
typedef ARRAY(usd_declaration) usd_declarations;

/* `path` is a generatedSchema.usda, a schema.usda, a plugInfo.json or a plugin's folder. */
MUST_CHECK heddle_status usd_schemas_register(usd_document *document, const char *path);
/* Adds the properties of the prim's schemas that are registered, here or by PXR_PLUGINPATH_NAME.
 * `unknown` gets the schemas that are neither those nor OpenUSD's. */
void usd_declare_applied(usd_document *document, const usd_prim *prim, diagnostics *report,
                         arena *memory, usd_declarations *declared, string_list *unknown);
/* Adds the properties that one layer writes on its default prim. */
MUST_CHECK heddle_status usd_declare_default_prim(usd_document *document, const char *asset,
                                                  arena *memory, usd_declarations *declared);
const usd_declaration *usd_declaration_find(const usd_declarations *list, const char *name);

/* Sets the message "file:line: /prim/path: ..." and evaluates to HEDDLE_ERROR_SCENE. The place is
 * that of the named property if the prim has it, and else the prim's. `property` may be NULL. */
#define USD_FAIL(prim, property, ...)                                                              \
    (usd_error_set((prim), (property), __VA_ARGS__), HEDDLE_ERROR_SCENE)
void usd_error_set(const usd_prim *prim, const char *property, const char *format, ...)
    PRINTF_LIKE(3);

#endif
