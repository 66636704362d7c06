#include "usd/stage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    const char *axis = value_text(spec_value(root, "upAxis"));
    if (axis && !string_equal(axis, "Y") && !string_equal(axis, "Z")) {
        return FAIL_AT(HEDDLE_ERROR_SCENE, spec_field(root, "upAxis")->place,
                       "upAxis is \"%s\"; set it to \"Y\" or \"Z\"", axis);
    }
    stage->up_axis = axis ? axis[0] : 'Y';
    return HEDDLE_OK;
}

static heddle_status compose(usd_stage *stage, const char *path, diagnostics *report) {
    stage->state = (composer){.memory = &stage->memory, .report = report};
    const layer_stack *stack;
    TRY(layer_stack_open(&stage->state, path, false, &stack));
    TRY(read_metrics(stage, stack->root->root));
    return compose_prims(&stage->state, stack, &stage->root);
}

heddle_status usd_stage_open(const char *path, diagnostics *report, usd_stage **stage) {
    /* Set first, so that the caller can close it after a jump to the memory guard. */
    *stage = heap_allocate(sizeof **stage);
    heddle_status status = compose(*stage, path, report);
    composer_free(&(*stage)->state);
    if (status != HEDDLE_OK) {
        usd_stage_close(*stage);
        *stage = NULL;
    }
    return status;
}

void usd_stage_close(usd_stage *stage) {
    if (stage) {
        composer_free(&stage->state);
        arena_free(&stage->memory);
        free(stage);
    }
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
        prim = name_table_find(&prim->children, strsep(&rest, "/"));
    }
    free(names);
    return prim;
}

const usd_prim *usd_stage_prim(const usd_stage *stage, const char *path) {
    return find_prim(stage, path, strlen(path));
}

const usd_prim *usd_stage_target(const usd_stage *stage, const char *path, const char **property) {
    size_t length = strcspn(path, ".");
    *property = path + length + (path[length] == '.');
    return find_prim(stage, path, length);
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
