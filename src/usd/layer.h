/* A layer: the opinions in one file, whatever its format, before composition.
 *
 * A format's reader makes scene paths absolute and anchors asset paths as it fills a layer. So
 * that a layer can be saved as it was written, a value of asset paths may set `keeps_spelling`:
 * its `data` then goes on with `count` more strings, the paths before they were anchored.
 *
 * A default or a time sample of an array may be an edit, which `value_as_edit` tells. */
#ifndef USD_LAYER_H
#define USD_LAYER_H

#include "usd/array_edit.h"
#include "usd/list_edit.h"
#include "usd/spline.h"

/* Sets the message "file:line: ..." and evaluates to `status`. */
#define FAIL_AT(status, place, format, ...)                                                        \
    FAIL((status), USD_PLACE_FORMAT ": " format, USD_PLACE_ARGUMENTS(place), __VA_ARGS__)

/* One piece of metadata, or one entry of a dictionary. At most one of `value`, `list` and `entries`
 * is set. Names are those of the text format: doc, inherits, specializes, variantSets, variants.
 * `permission`, `displayUnit` and `symmetryFunction` hold their bare word as text.
 * `variants` holds an entry for each set, with the selection as text. `relocates` holds an entry
 * for each source path, in order, with the target path as text: "" if there is none. Both paths
 * are absolute, and name prims. */
typedef struct field {
    const char *name;
    usd_place place;
    const char *type_name; /* of a dictionary's entry, such as "double2[]" or "dictionary" */
    const usd_value *value;
    list_edit *list;
    name_table entries; /* of field */
    const char *raw;    /* what follows the "=" in text, where its type is unknown; else NULL */
} field;

typedef enum spec_kind {
    SPEC_PRIM, /* the pseudo-root too, whose fields are the layer's metadata */
    SPEC_VARIANT_SET,
    SPEC_VARIANT, /* holds what a prim holds */
    SPEC_ATTRIBUTE,
    SPEC_RELATIONSHIP
} spec_kind;

typedef enum specifier { SPECIFIER_OVER, SPECIFIER_DEF, SPECIFIER_CLASS } specifier;

typedef struct time_sample {
    double time;
    const usd_value *value; /* NULL if blocked */
} time_sample;

/* What one layer says about one prim or property. A property's spec is allocated without room for
 * the `prim` part, so never copy or assign one whole. */
typedef struct spec {
    const char *name;
    spec_kind kind;
    usd_place place;
    const char *type_name; /* "" for a prim without one; "rel" for a relationship */
    name_table fields;     /* of field; "reorder" statements are primOrder and propertyOrder */
    union {
        struct {
            specifier specifier;
            const char *path;    /* without variant selections */
            name_table children; /* of spec, like the next two; a variant set's are its variants */
            name_table properties;
            name_table variant_sets;
        } prim;
        struct {
            /* Then its values are NULL, and fields named default and timeSamples may hold their
             * raw text. */
            bool has_unknown_type;
            bool is_custom;
            bool is_uniform; /* a relationship is, unless it is declared "varying" */
            bool has_default;
            /* The default is AnimationBlock, which hides weaker samples and splines but not weaker
             * defaults. `has_default` is then false. */
            bool blocks_animation;
            bool has_samples;               /* even an empty set of them; only saving needs this */
            const usd_value *default_value; /* NULL if blocked */
            ARRAY(time_sample) samples;     /* sorted by time, with no repeats and no NaN */
            const spline *spline;           /* NULL if unauthored */
            list_edit *targets;             /* or connections; NULL if unauthored */
        } property;
    };
} spec;

typedef struct layer {
    const char *file;
    bool lacks_header; /* text that is read only to say what to add to it */
    spec *root;
} layer;

spec *spec_create(arena *memory, spec_kind kind, const char *name, usd_place place);
/* Finds or adds the field, and moves its place. */
field *field_define(arena *memory, name_table *fields, const char *name, usd_place place);
/* Call these after filling an attribute's samples or a spline's knots. Of those with one time, the
 * last sample stays, and the first knot. A time that is NaN is dropped. */
void spec_sort_samples(arena *memory, spec *attribute);
void spline_sort_knots(arena *memory, spline *curve);

/* Each is NULL when the field is absent or holds something else. */
const field *spec_field(const spec *owner, const char *name);
const usd_value *spec_value(const spec *owner, const char *name);
const list_edit *spec_list(const spec *owner, const char *name);

#endif
