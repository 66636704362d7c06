/* An editor's lifetime, and the stages that it keeps. */
#include "usd/edit/editor.h"

#include <stdlib.h>
#include <string.h>

heddle_status usd_editor_open(const usd_document_desc *desc, const heddle_variant *variants,
                              size_t variant_count, diagnostics *report, usd_editor **result) {
    usd_editor *editor = *result = heap_allocate(sizeof *editor);
    editor->report = report;
    if (variant_count && !variants) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "variants is NULL; pass variant_count of them");
    }
    TRY(usd_document_open(desc, &editor->document));
    /* All before any is checked: one may bring in another's set, or replace a broken default. */
    for (size_t index = 0; index < variant_count; index++) {
        TRY(write_selection(editor, &variants[index]));
    }
    usd_stage *stage;
    TRY(usd_editor_stage(editor, &stage));
    for (size_t index = 0; index < variant_count; index++) {
        TRY(check_selection(editor, &variants[index]));
    }
    return usd_editor_finish(editor, HEDDLE_OK);
}

void usd_editor_close(usd_editor *editor) {
    if (editor) {
        editor_drop_stages(editor);
        usd_document_release(editor->document);
        arena_free(&editor->scratch);
        free(editor);
    }
}

usd_document *usd_editor_document(const usd_editor *editor) {
    return editor->document;
}

static void drop_part(usd_editor *editor) {
    usd_stage_close(editor->part);
    free(editor->part_path);
    editor->part = NULL;
    editor->part_path = NULL;
}

void editor_drop_stages(usd_editor *editor) {
    drop_part(editor);
    usd_stage_close(editor->whole);
    editor->whole = NULL;
}

heddle_status usd_editor_stage(usd_editor *editor, usd_stage **stage) {
    if (!editor->whole) {
        TRY(usd_stage_compose(editor->document, NULL, editor->report, &editor->whole));
    }
    *stage = editor->whole;
    return HEDDLE_OK;
}

heddle_status editor_compose(usd_editor *editor, const usd_mask *mask, const usd_stage **stage) {
    bool has_part =
        editor->part && !mask->with_descendants && string_equal(editor->part_path, mask->path);
    if (!editor->whole && !has_part) {
        size_t size = strlen(mask->path) + 1;
        char *path = memcpy(heap_allocate(size), mask->path, size); /* it may be the old part's */
        drop_part(editor);
        editor->part_path = path;
        TRY(usd_stage_compose(editor->document, &(usd_mask){path, mask->with_descendants},
                              editor->report, &editor->part));
    }
    *stage = editor->whole ? editor->whole : editor->part;
    return HEDDLE_OK;
}
