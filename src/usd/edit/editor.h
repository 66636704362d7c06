/* What the editor's files share. */
#ifndef USD_EDIT_EDITOR_H
#define USD_EDIT_EDITOR_H

#include "usd/document.h"
#include "usd/edit/edit.h"

/* How to take back one step: restore `size` bytes, or cut a table back to `size` items. */
typedef struct undo_step {
    void *address;
    const void *bytes; /* NULL for a table */
    size_t size;
} undo_step;

struct usd_editor {
    usd_document *document;
    diagnostics *report;
    usd_stage *whole; /* NULL once an edit has dropped it */
    usd_stage *part;  /* stands in for it, around `part_path` */
    char *part_path;
    arena scratch; /* emptied when edits are finished */
    ARRAY(undo_step) journal;
    const string_map *layers_before; /* the document's, before an edit that may read files */
};

/* ---- editor.c ---- */

/* A stage that has the prim, if that exists, and its ancestors. */
MUST_CHECK heddle_status editor_compose(usd_editor *editor, const usd_mask *mask,
                                        const usd_stage **stage);
/* Prims and properties that were found before do not outlive this. */
void editor_drop_stages(usd_editor *editor);

/* ---- lookup.c ---- */

MUST_CHECK heddle_status check_prim_path(const char *path);
MUST_CHECK heddle_status split_property_path(arena *memory, const char *path,
                                             const char **prim_path, const char **name);
/* The prim, or else its nearest ancestor that exists, which may be the pseudo-root. */
const usd_prim *nearest_prim(const usd_stage *stage, arena *memory, const char *path);
/* Fails if what the top layer says about `path` would not count. */
MUST_CHECK heddle_status check_outside_instances(usd_editor *editor, const char *path);
/* Sets the message, with suggestions, and returns the status. */
heddle_status fail_missing_prim(usd_editor *editor, const char *path);

/* ---- query.c ---- */

/* A property that is authored, or that a schema defines, or both. */
typedef struct found_property {
    const usd_property *authored; /* may be NULL */
    usd_definition definition;    /* its type is NULL if there is no such property */
} found_property;

found_property property_of(const usd_prim *prim, arena *memory, const char *name);
/* Of the layers that have been read, sorted. */
string_list layer_files(const usd_editor *editor, arena *memory);
/* Copies: the authored ones, then the rest of its schemas'. */
string_list property_names(arena *memory, const usd_prim *prim);

/* ---- journal.c: changes to the top layer. Each drops the stages, and can be undone. What they
 * are given is copied into the document. ---- */

/* Takes back all but the first `steps`. */
void journal_undo(usd_editor *editor, size_t steps);
/* Call it before changing the bytes. */
void journal_remember(usd_editor *editor, void *address, size_t size);
/* Call it before an edit reads files, so that a failure forgets them: the user may mend one. */
void journal_remember_layers(usd_editor *editor);
/* Adds a copy of the item to what the field prepends, or to its explicit list, unless it is there.
 */
void journal_list_item(usd_editor *editor, spec *owner, const char *name, list_item item);
/* Finds the spec, or adds it and its missing ancestors as overs. */
spec *journal_prim(usd_editor *editor, const char *path);
/* Finds or adds the spec, which is then the caller's to change, but for its tables. */
spec *journal_property(usd_editor *editor, spec *prim, const char *name, spec_kind kind);
/* The same for a field. Replace its value, list or entries: copies of the document share them. */
field *journal_field(usd_editor *editor, spec *owner, const char *name);
/* Values that last as long as the document. */
const usd_value *document_text(usd_editor *editor, const char *string);
const usd_value *document_flag(bool flag);

#define EDIT_PLACE ((usd_place){USD_EDIT_FILE, 0})

/* ---- define.c ---- */

/* Makes the top layer define the prim's missing ancestors, and then the prim, without a type.
 * `*is_new` is whether it was missing. */
MUST_CHECK heddle_status define_path(usd_editor *editor, const char *path, spec **prim,
                                     bool *is_new);
/* That the prim which has been defined is on the stage, with a warning if it is not in the scene.
 */
MUST_CHECK heddle_status check_defined(usd_editor *editor, const usd_mask *mask,
                                       const usd_prim **prim);

/* ---- convert.c: values from the host, whose `count` and `components` are filled in ---- */

/* The type that the name or else the value suggests; NULL if neither does. */
const char *guess_type(arena *memory, const char *name, const heddle_value *value);
/* Into the document's memory. NULL for HEDDLE_SCALAR_NONE. */
MUST_CHECK heddle_status convert_value(usd_editor *editor, const char *type_name,
                                       const heddle_value *value, const usd_value **result);
/* Paths may be relative to the prim. */
MUST_CHECK heddle_status convert_targets(usd_editor *editor, const char *prim_path,
                                         const heddle_value *value, list_edit **targets);

/* ---- variants.c ---- */

MUST_CHECK heddle_status write_selection(usd_editor *editor, const heddle_variant *variant);
/* That it names a variant of the stage as it now is. */
MUST_CHECK heddle_status check_selection(usd_editor *editor, const heddle_variant *variant);

#endif
