/* An editor: a document, with as much of its stage composed as questions and edits need.
 *
 * Its calls check the paths and names that they are given, which are never NULL. */
#ifndef USD_EDIT_EDIT_H
#define USD_EDIT_EDIT_H

#include <heddle/stage.h>

#include "usd/usd.h"

typedef struct usd_editor usd_editor;

/* Composes the whole stage. Close `*editor` after a failure too, or a jump to the memory guard. */
MUST_CHECK heddle_status usd_editor_open(const usd_document_desc *desc,
                                         const heddle_variant *variants, size_t variant_count,
                                         diagnostics *report, usd_editor **editor);
void usd_editor_close(usd_editor *editor);
usd_document *usd_editor_document(const usd_editor *editor);

/* ---- Reading. Stages and prims last until the editor's next call, and answers as long as
 * `memory`. ---- */

MUST_CHECK heddle_status usd_editor_stage(usd_editor *editor, usd_stage **stage);
/* `*prim` is NULL if there is none. Only its ancestors need be on its stage. */
MUST_CHECK heddle_status usd_editor_find(usd_editor *editor, const char *path,
                                         const usd_prim **prim);
/* The same, but a missing prim is an error that suggests others. */
MUST_CHECK heddle_status usd_editor_prim(usd_editor *editor, const char *path,
                                         const usd_prim **prim);

/* Whether there is a prim, active or not. */
MUST_CHECK heddle_status usd_editor_is_taken(usd_editor *editor, const char *path, bool *is_taken);
/* As usd_editor_prim, with its descendants. */
MUST_CHECK heddle_status usd_editor_subtree(usd_editor *editor, const char *path,
                                            const usd_prim **prim);

MUST_CHECK heddle_status usd_editor_describe(usd_editor *editor, arena *memory,
                                             heddle_stage_info *info);
/* These paths last until the next edit. */
MUST_CHECK heddle_status usd_editor_prims(usd_editor *editor, arena *memory, string_list *paths);
MUST_CHECK heddle_status usd_editor_describe_prim(usd_editor *editor, arena *memory,
                                                  const char *path, heddle_prim_info *info);
MUST_CHECK heddle_status usd_editor_get(usd_editor *editor, arena *memory, const char *path,
                                        double time, heddle_value *value);
/* Fills in all of `value` but its type and interpolation, with a copy. */
void usd_value_to_host(arena *memory, const usd_value *source, heddle_value *value);
MUST_CHECK heddle_status usd_editor_targets(usd_editor *editor, arena *memory, const char *path,
                                            string_list *targets);

/* ---- Editing. Edits stand or fall together, at the next usd_editor_finish. ---- */

/* Undoes the edits unless `status` is HEDDLE_OK, and returns it. */
heddle_status usd_editor_finish(usd_editor *editor, heddle_status status);

MUST_CHECK heddle_status usd_editor_select(usd_editor *editor, const heddle_variant *variant);
MUST_CHECK heddle_status usd_editor_define(usd_editor *editor, const heddle_prim_desc *desc);
MUST_CHECK heddle_status usd_editor_set(usd_editor *editor, const char *path, double time,
                                        const heddle_value *value);
/* `asset` or `target` may be NULL. */
MUST_CHECK heddle_status usd_editor_reference(usd_editor *editor, const char *path,
                                              const char *asset, const char *target);

MUST_CHECK heddle_status usd_editor_text(usd_editor *editor, text *output);
MUST_CHECK heddle_status usd_editor_save(usd_editor *editor, const heddle_save_desc *desc);

#endif
