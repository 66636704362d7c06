/* A layer: the opinions in one file, whatever its format, before composition.
 *
 * A format's reader makes scene paths absolute and anchors asset paths as it fills a layer. */
#ifndef USD_LAYER_H
#define USD_LAYER_H

#include "usd/list_edit.h"

/* Sets the message "file:line: ..." and evaluates to `status`. */
#define FAIL_AT(status, place, format, ...)                                                        \
    FAIL((status), USD_PLACE_FORMAT ": " format, USD_PLACE_ARGUMENTS(place), __VA_ARGS__)

/* One piece of metadata, or one entry of a dictionary. At most one of its contents is set.
 * `variants` holds an entry for each set, with the selection as text. `relocates` holds an entry
 * for each source path, in order, with the target path as text: "" if there is none. */
typedef struct field {
    const char *name;
    usd_place place;
    const char *type_name; /* of a dictionary's entry, such as "double2[]" or "dictionary" */
    const usd_value *value;
    list_edit *list;
    name_table entries; /* of field */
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

/* What one layer says about one prim or property. */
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
            bool has_unknown_type; /* then its values are NULL */
            bool has_default;
            const usd_value *default_value; /* NULL if blocked */
            ARRAY(time_sample) samples;     /* as written */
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

/* Each is NULL when the field is absent or holds something else. */
const field *spec_field(const spec *owner, const char *name);
const usd_value *spec_value(const spec *owner, const char *name);
const list_edit *spec_list(const spec *owner, const char *name);

#endif
