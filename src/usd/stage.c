#include "usd/stage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "usd/scene_path.h"
#include "usd/value_type.h"

static heddle_status read_unit(const spec *root, const char *name, double fallback, double *unit) {
    const usd_value *value = spec_value(root, name);
    *unit = value ? usd_value_number(value, 0) : fallback;
    if (!isfinite(*unit) || *unit <= 0) {
        return FAIL_AT(HEDDLE_ERROR_SCENE, spec_field(root, name)->place,
                       "%s must be a positive number, such as 1 or 0.01", name);
    }
    return HEDDLE_OK;
}

/* As in USD, only the root layer's metadata counts. */
static heddle_status read_metrics(usd_stage *stage, const spec *root) {
    TRY(read_unit(root, "metersPerUnit", 0.01, &stage->meters_per_unit));
    TRY(read_unit(root, "kilogramsPerUnit", 1, &stage->kilograms_per_unit));
    TRY(read_unit(root, "framesPerSecond", 24, &stage->time_codes_per_second));
    TRY(read_unit(root, "timeCodesPerSecond", stage->time_codes_per_second,
                  &stage->time_codes_per_second));
    const usd_value *start = spec_value(root, "startTimeCode");
    stage->state.start_time = start && usd_value_is_numeric(start) ? usd_value_number(start, 0) : 0;
    const char *axis = value_text(spec_value(root, "upAxis"));
    if (axis && !string_equal(axis, "Y") && !string_equal(axis, "Z")) {
        return FAIL_AT(HEDDLE_ERROR_SCENE, spec_field(root, "upAxis")->place,
                       "upAxis is \"%s\"; set it to \"Y\" or \"Z\"", axis);
    }
    stage->up_axis = axis ? axis[0] : 'Y';
    return HEDDLE_OK;
}

static heddle_status compose(usd_stage *stage, const usd_mask *mask) {
    stage->state.mask = mask;
    stage->state.working = &stage->state.levels[0].memory;
    const layer_stack *stack;
    TRY(layer_stack_of_stage(&stage->state, &stack));
    TRY(read_metrics(stage, stack->root->root));
    return compose_prims(&stage->state, stack, &stage->root);
}

/* Sets `*stage` first, so that the caller can close it after a jump to the memory guard. */
static usd_stage *stage_create(diagnostics *report, usd_stage **stage) {
    *stage = heap_allocate(sizeof **stage);
    (*stage)->state = (composer){.memory = &(*stage)->memory, .report = report};
    return *stage;
}

static heddle_status stage_finish(usd_stage **stage, heddle_status status) {
    composer_free(&(*stage)->state);
    if (status != HEDDLE_OK) {
        usd_stage_close(*stage);
        *stage = NULL;
    }
    return status;
}

heddle_status usd_stage_compose(usd_document *document, const usd_mask *mask, diagnostics *report,
                                usd_stage **stage) {
    stage_create(report, stage)->state.document = document;
    usd_document_retain(document);
    return stage_finish(stage, compose(*stage, mask));
}

heddle_status usd_stage_open(const char *path, diagnostics *report, usd_stage **stage) {
    usd_document **document = &stage_create(report, stage)->state.document;
    heddle_status status = usd_document_open(&(usd_document_desc){.path = path}, document);
    return stage_finish(stage, status == HEDDLE_OK ? compose(*stage, NULL) : status);
}

void usd_stage_close(usd_stage *stage) {
    if (stage) {
        composer_free(&stage->state);
        arena_free(&stage->memory);
        usd_document_release(stage->state.document);
        free(stage);
    }
}

usd_document *usd_stage_document(const usd_stage *stage) {
    return stage->state.document;
}

double usd_stage_time_codes_per_second(const usd_stage *stage) {
    return stage->time_codes_per_second;
}

double usd_stage_start_time(const usd_stage *stage) {
    return stage->state.start_time;
}

const usd_prim *usd_stage_root(const usd_stage *stage) {
    return &stage->root;
}

/* The prim named by the first `length` bytes of `path`. */
static const usd_prim *find_prim(const usd_stage *stage, const char *path, size_t length) {
    if (path[0] != '/') {
        return NULL;
    }
    const usd_prim *prim = &stage->root;
    char *names = heap_allocate(length + 1);
    memcpy(names, path, length);
    for (char *rest = names[1] ? names + 1 : NULL; prim && rest;) {
        prim = name_table_find(prim_children(prim), strsep(&rest, "/"));
    }
    free(names);
    return prim;
}

const usd_prim *usd_stage_prim(const usd_stage *stage, const char *path) {
    return find_prim(stage, path, strlen(path));
}

static void gather_paths(arena *memory, const usd_prim *parent, const char *parent_path,
                         string_list *paths) {
    const usd_prim *original = prim_original(parent);
    for (size_t index = 0; index < original->children.count; index++) {
        const usd_prim *child = original->children.items[index];
        if (child->is_def) {
            const char *path = original->path == parent_path
                                   ? child->path
                                   : scene_path_child(memory, parent_path, child->name);
            ARRAY_PUSH(memory, paths, path);
            gather_paths(memory, child, path, paths);
        }
    }
}

string_list usd_stage_paths(const usd_stage *stage, arena *memory) {
    size_t most = stage->state.prims;
    string_list paths = {ARENA_NEW(memory, const char *, most), 0, most};
    gather_paths(memory, &stage->root, stage->root.path, &paths);
    return paths;
}

const usd_prim *usd_stage_target(const usd_stage *stage, const char *path, const char **property) {
    size_t length = strcspn(path, ".");
    *property = path + length + (path[length] == '.');
    return find_prim(stage, path, length);
}

const usd_stage *usd_prim_stage(const usd_prim *prim) {
    while (prim->parent) {
        prim = prim->parent;
    }
    return (const usd_stage *)((const char *)prim - offsetof(usd_stage, root));
}

double usd_stage_meters_per_unit(const usd_stage *stage) {
    return stage->meters_per_unit;
}

double usd_stage_kilograms_per_unit(const usd_stage *stage) {
    return stage->kilograms_per_unit;
}

char usd_stage_up_axis(const usd_stage *stage) {
    return stage->up_axis;
}
