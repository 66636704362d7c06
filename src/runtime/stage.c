/* Opening, reading and closing a stage. */
#include "runtime/stage.h"

#include <stdlib.h>
#include <string.h>

heddle_status check_stage(const heddle_stage *stage) {
    TRY(check_pointer(stage, "stage"));
    if (stage->is_broken) {
        return FAIL(HEDDLE_ERROR_OUT_OF_MEMORY, "this stage ran out of memory; close it");
    }
    return HEDDLE_OK;
}

heddle_status check_strings(const char *const *strings, size_t count, const char *name) {
    for (size_t index = 0; index < count; index++) {
        if (!strings || !strings[index]) {
            return FAIL(HEDDLE_ERROR_ARGUMENT, "%s lacks item %zu; pass %zu strings", name, index,
                        count);
        }
    }
    return HEDDLE_OK;
}

arena *fresh_answer(heddle_stage *stage, answer_slot slot) {
    arena_free(&stage->outdated);
    stage->outdated = stage->answers[slot];
    stage->answers[slot] = (arena){0};
    return &stage->answers[slot];
}

/* Leaves a stage that failed half way in `*result`, for the caller to close. */
static heddle_status open_stage(const heddle_stage_desc *given, heddle_stage **result) {
    heddle_stage_desc desc;
    TRY(read_descriptor(given, &desc, sizeof desc, "heddle_stage_desc"));
    if (desc.path && desc.text) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "both a path and text were given; give one");
    }
    if (desc.path && !desc.path[0]) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "the path is empty; name a file, or give no path");
    }
    heddle_stage *stage = *result = heap_allocate(sizeof *stage);
    stage->report = (diagnostics){.log = desc.log, .user = desc.user, .strict = desc.strict};
    usd_document_desc source = {.path = desc.path,
                                .is_kept = true,
                                .text = desc.text,
                                .folder = desc.folder,
                                .resolver = desc.resolver,
                                .user = desc.user};
    return usd_editor_open(&source, desc.variants, desc.variant_count, &stage->report,
                           &stage->editor);
}

static heddle_status open_guarded(const heddle_stage_desc *desc, heddle_stage **stage) {
    RETURN_GUARDED(NULL, open_stage(desc, stage));
}

heddle_status heddle_stage_open(const heddle_stage_desc *desc, heddle_stage **stage) {
    TRY(check_pointer(stage, "stage"));
    *stage = NULL;
    heddle_status status = open_guarded(desc, stage);
    if (status != HEDDLE_OK) {
        heddle_stage_close(*stage);
        *stage = NULL;
    }
    return status;
}

void heddle_stage_close(heddle_stage *stage) {
    if (stage) {
        usd_editor_close(stage->editor);
        for (int slot = 0; slot < ANSWER_SLOT_COUNT; slot++) {
            arena_free(&stage->answers[slot]);
        }
        arena_free(&stage->outdated);
        diagnostics_free(&stage->report);
        free(stage);
    }
}

const char *heddle_stage_diagnostic(heddle_stage *stage, size_t index) {
    return stage && index < stage->report.warnings.count ? stage->report.warnings.items[index]
                                                         : NULL;
}

static heddle_status describe(heddle_stage *stage, heddle_stage_info *info) {
    heddle_stage_info known;
    TRY(usd_editor_describe(stage->editor, fresh_answer(stage, ANSWER_STAGE), &known));
    return write_descriptor(info, &known, sizeof known, "heddle_stage_info");
}

heddle_status heddle_stage_describe(heddle_stage *stage, heddle_stage_info *info) {
    RETURN_FROM_STAGE(stage, describe(stage, info));
}

/* The targets of the property, or with no `path` the stage's prims. */
static heddle_status list_paths(heddle_stage *stage, const char *path, const char *const **paths,
                                size_t *count) {
    TRY(check_pointer(paths, "the place for the paths"));
    TRY(check_pointer(count, "count"));
    string_list found;
    TRY(path ? usd_editor_targets(stage->editor, fresh_answer(stage, ANSWER_TARGETS), path, &found)
             : usd_editor_prims(stage->editor, fresh_answer(stage, ANSWER_PRIMS), &found));
    *paths = found.items;
    *count = found.count;
    return HEDDLE_OK;
}

heddle_status heddle_stage_prims(heddle_stage *stage, const char *const **paths, size_t *count) {
    RETURN_FROM_STAGE(stage, list_paths(stage, NULL, paths, count));
}

heddle_status heddle_stage_targets(heddle_stage *stage, const char *path,
                                   const char *const **targets, size_t *count) {
    TRY(check_pointer(path, "path"));
    RETURN_FROM_STAGE(stage, list_paths(stage, path, targets, count));
}

static heddle_status describe_prim(heddle_stage *stage, const char *path, heddle_prim_info *info) {
    TRY(check_pointer(path, "path"));
    heddle_prim_info known;
    TRY(usd_editor_describe_prim(stage->editor, fresh_answer(stage, ANSWER_PRIM), path, &known));
    return write_descriptor(info, &known, sizeof known, "heddle_prim_info");
}

heddle_status heddle_stage_describe_prim(heddle_stage *stage, const char *path,
                                         heddle_prim_info *info) {
    RETURN_FROM_STAGE(stage, describe_prim(stage, path, info));
}

static heddle_status get(heddle_stage *stage, const char *path, double time, heddle_value *value) {
    TRY(check_pointer(path, "path"));
    heddle_value known;
    TRY(usd_editor_get(stage->editor, fresh_answer(stage, ANSWER_VALUE), path, time, &known));
    return write_descriptor(value, &known, sizeof known, "heddle_value");
}

heddle_status heddle_stage_get(heddle_stage *stage, const char *path, double time,
                               heddle_value *value) {
    RETURN_FROM_STAGE(stage, get(stage, path, time, value));
}

static heddle_status world_transform(heddle_stage *stage, const char *path, double time,
                                     double *numbers) {
    TRY(check_pointer(path, "path"));
    TRY(check_pointer(numbers, "matrix"));
    const usd_prim *prim;
    matrix4 transform;
    TRY(usd_editor_prim(stage->editor, path, &prim));
    TRY(usd_world_transform(prim, time, &transform));
    memcpy(numbers, transform.at, sizeof transform.at);
    return HEDDLE_OK;
}

heddle_status heddle_stage_world_transform(heddle_stage *stage, const char *path, double time,
                                           double matrix[16]) {
    RETURN_FROM_STAGE(stage, world_transform(stage, path, time, matrix));
}
