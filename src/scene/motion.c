/* Animated transforms and visibility, as chains of steps. */
#include <string.h>

#include "scene/loader.h"

#define OP_PREFIX "xformOp:"

/* Sizes that differ by less than this fraction are the same. */
#define SIZE_TOLERANCE 1e-3

uint32_t add_step(loader *load, motion_step step) {
    motion_keys *animation = &load->model->animation;
    ARRAY_PUSH(&load->model->memory, &animation->steps, step);
    return (uint32_t)animation->steps.count - 1;
}

motion_step scene_step_of_op(const char *name) {
    static const struct {
        const char *word;
        uint32_t width;
    } kinds[] = {[MOTION_TRANSLATE] = {"translate", 3},
                 [MOTION_SCALE] = {"scale", 3},
                 [MOTION_ROTATE] = {"rotate", 3},
                 [MOTION_ORIENT] = {"orient", 4},
                 [MOTION_MATRIX] = {"transform", 16}};
    const char *word = name + strlen(OP_PREFIX);
    motion_step step = {0};
    while (step.kind < MOTION_MATRIX && !string_starts_with(word, kinds[step.kind].word)) {
        step.kind++;
    }
    step.width = kinds[step.kind].width;
    if (step.width == 3) {
        const char *letters = word + strlen(kinds[step.kind].word);
        letters = strcspn(letters, ":") ? letters : "XYZ";
        step.width = (uint32_t)strcspn(letters, ":");
        for (uint32_t index = 0; index < step.width; index++) {
            step.axes |= (uint32_t)(letters[index] - 'X' + 1) << (index * MOTION_AXIS_BITS);
        }
    }
    return step;
}

static bool changes_size(const motion_keys *animation, const motion_step *step) {
    if (step->kind != MOTION_SCALE && step->kind != MOTION_MATRIX) {
        return false;
    }
    const double *values = animation->numbers.items + step->first_number + step->key_count;
    stance first = stance_of_step(step, values);
    for (size_t key = 1; key < step->key_count; key++) {
        stance next = stance_of_step(step, values + key * step->width);
        for (uint32_t axis = 0; axis < 3; axis++) {
            float before = length(basis_apply(&first.axes, axis_vector(axis)));
            float after = length(basis_apply(&next.axes, axis_vector(axis)));
            if (fabsf(after - before) > SIZE_TOLERANCE * before) {
                return true;
            }
        }
    }
    return false;
}

static const char *attribute_of(const char *entry) {
    return string_starts_with(entry, INVERT_PREFIX) ? entry + strlen(INVERT_PREFIX) : entry;
}

/* The ops that count, outermost first: those after a reset, less pairs that cancel. */
static string_list live_ops(loader *load, const usd_prim *prim) {
    const usd_value *order = usd_property_value(usd_prim_property(prim, "xformOpOrder"));
    const char *const *entries = order->data;
    string_list ops = {0};
    for (size_t index = 0; index < order->count; index++) {
        const char *next = index + 1 < order->count ? entries[index + 1] : "";
        if (string_equal(entries[index], "!resetXformStack!")) {
            ops.count = 0;
        } else if (!string_equal(entries[index], next) &&
                   string_equal(attribute_of(entries[index]), attribute_of(next))) {
            index++;
        } else {
            ARRAY_PUSH(&load->scratch, &ops, entries[index]);
        }
    }
    return ops;
}

void omit_absent_ops(loader *load, const usd_prim *prim) {
    const usd_value *order = usd_property_value(usd_prim_property(prim, "xformOpOrder"));
    for (size_t index = 0; !usd_value_is_numeric(order) && index < order->count; index++) {
        const char *name = attribute_of(((const char *const *)order->data)[index]);
        if (string_starts_with(name, OP_PREFIX) && !usd_prim_property(prim, name)) {
            omit(load, prim,
                 "xformOpOrder lists %s, which the prim lacks, so it does nothing; add that "
                 "attribute, or remove it from the list",
                 name);
        }
    }
}

static bool is_identity(const matrix4 *matrix) {
    bool is_same = true;
    for (int index = 0; index < 16; index++) {
        is_same = is_same && matrix->at[index / 4][index % 4] == (index / 4 == index % 4);
    }
    return is_same;
}

heddle_status add_offset_step(loader *load, const usd_prim *prim, scene_motion *own) {
    if (!is_identity(&own->offset)) {
        motion_step still = {.kind = MOTION_MATRIX, .outer = own->step, .width = 16};
        double value[16];
        memcpy(value, own->offset.at, sizeof value);
        TRY(hold_key(load, prim, value, &still));
        own->step = add_step(load, still);
    }
    return HEDDLE_OK;
}

/* `own` arrives as the motion of the prim's parent. */
static heddle_status add_ops(loader *load, const usd_prim *prim, scene_motion *own) {
    TRY(add_offset_step(load, prim, own));
    own->beyond = own->step;
    string_list ops = live_ops(load, prim);
    for (size_t index = 0; index < ops.count; index++) {
        const char *name = attribute_of(ops.items[index]);
        if (!string_starts_with(name, OP_PREFIX) || !usd_prim_property(prim, name)) {
            continue;
        }
        motion_step step = scene_step_of_op(name);
        step.outer = own->step;
        step.is_inverted = name != ops.items[index];
        TRY(read_keys(load, prim, name, &step));
        own->changes_size = own->changes_size || changes_size(&load->model->animation, &step);
        own->step = add_step(load, step);
    }
    return HEDDLE_OK;
}

heddle_status inherit_motion(loader *load, visit *at, const matrix4 *local, const matrix4 *parent) {
    bool is_animated = usd_transform_is_animated(at->prim);
    if (is_animated && at->instancer) {
        omit(load, at->prim, PROTOTYPE_REASON);
        return HEDDLE_OK;
    }
    at->motion = at->resets_transform ? NULL : at->motion;
    if (!at->motion && !is_animated) {
        return HEDDLE_OK;
    }
    scene_motion still = {.step = MOTION_NONE,
                          .offset = at->resets_transform ? matrix4_identity() : *parent};
    scene_motion *own =
        arena_copy(&load->model->memory, at->motion ? at->motion : &still, sizeof *own);
    at->motion = own;
    if (!is_animated) {
        own->offset = matrix4_multiply(local, &own->offset);
        return HEDDLE_OK;
    }
    TRY(add_ops(load, at->prim, own));
    own->offset = matrix4_identity();
    own->start = at->transform;
    at->motion = own->step == MOTION_NONE ? NULL : own; /* its ops may all cancel */
    return HEDDLE_OK;
}

heddle_status inherit_animated_visibility(loader *load, visit *at) {
    motion_step step = {.kind = MOTION_VISIBILITY, .outer = at->visibility, .width = 1};
    TRY(read_keys(load, at->prim, "visibility", &step));
    at->visibility = add_step(load, step);
    return HEDDLE_OK;
}
