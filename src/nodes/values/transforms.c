/* Setting a prim's transform, through omni:xform or one of its ops. */
#include <string.h>

#include "nodes/values/internal.h"

static const char matrix_name[] = "omni:xform";
static const char order_name[] = "xformOpOrder";

bool is_transform_name(const char *name) {
    return string_equal(name, matrix_name) || string_starts_with(name, "xformOp:");
}

static bool has_transform(const usd_prim *prim) {
    const char *type = usd_prim_type(prim);
    return type[0] && !string_equal(type, "Scope");
}

heddle_status local_transform(const live_scene *live, const usd_prim *prim, const double *time,
                              matrix4 *local, bool *resets) {
    *local = matrix4_identity();
    *resets = false;
    if (!has_transform(prim)) {
        return HEDDLE_OK;
    }
    TRY(usd_local_transform_from(prim, &(usd_op_source){.time = time}, local, resets));
    const setting *set = live ? setting_find(live, prim, matrix_name) : NULL;
    if (set && set->moved) {
        memcpy(local, set->held.value->data, sizeof *local);
    }
    return HEDDLE_OK;
}

heddle_status live_scene_placement(const live_scene *live, const usd_prim *prim,
                                   const usd_prim *base, matrix4 *placement) {
    *placement = matrix4_identity();
    for (bool resets = false; prim && prim != base && !resets; prim = usd_prim_parent(prim)) {
        matrix4 local;
        TRY(local_transform(live, prim, NULL, &local, &resets));
        *placement = matrix4_multiply(placement, &local);
    }
    return HEDDLE_OK;
}

const usd_prim *live_scene_next_moved(const live_scene *live, uint64_t edits, size_t *position) {
    while (*position < live->all_settings.count) {
        const setting *next = live->all_settings.items[(*position)++];
        if (next->moved && next->moved_at > edits) {
            return next->moved;
        }
    }
    return NULL;
}

/* One call of live_scene_set_transform. The values that lose are left here. */
typedef struct transform_edit {
    live_scene *live;
    const usd_prim *prim;
    const char *name;
    held_value op, order, matrix;
} transform_edit;

static const usd_value *replace_op(const void *context, const char *name) {
    const transform_edit *edit = context;
    if (string_equal(name, edit->name)) {
        return edit->op.value;
    }
    if (string_equal(name, order_name) && edit->order.value) {
        return edit->order.value;
    }
    const setting *set = setting_find(edit->live, edit->prim, name);
    return set ? set->held.value : NULL;
}

/* An op that the prim does not list yet takes its usual place. */
static void extend_order(transform_edit *edit) {
    arena *memory = &edit->order.memory;
    const usd_value *before = replace_op(edit, order_name);
    before = before ? before : usd_property_value(usd_prim_property(edit->prim, order_name));
    string_list order = transform_order_with(memory, before, edit->name);
    for (size_t index = 0; index < order.count; index++) {
        order.items[index] = string_copy(memory, order.items[index]);
    }
    usd_value value = {.scalar = USD_SCALAR_TEXT,
                       .is_array = true,
                       .components = 1,
                       .count = order.count,
                       .data = (const void *)order.items};
    edit->order.value = order.count ? arena_copy(memory, &value, sizeof value) : NULL;
}

static heddle_status hold_op(transform_edit *edit, const heddle_value *value) {
    attribute target = {.prim = edit->prim, .name = edit->name};
    const usd_property *authored = usd_prim_property(edit->prim, edit->name);
    if (!transform_op_type(edit->name)) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "that is not a transform op; use omni:xform, or one such as xformOp:translate, "
                    "xformOp:rotateXYZ, xformOp:orient or xformOp:scale");
    }
    target.type = authored ? usd_property_type(authored) : transform_op_type(edit->name);
    TRY(hold_value(&target, value, &edit->op));
    extend_order(edit);
    matrix4 *local = ARENA_NEW(&edit->matrix.memory, matrix4, 1);
    bool resets;
    TRY(usd_local_transform_from(edit->prim, &(usd_op_source){NULL, replace_op, edit}, local,
                                 &resets));
    usd_value result = {.scalar = USD_SCALAR_DOUBLE, .components = 16, .count = 1, .data = local};
    edit->matrix.value = arena_copy(&edit->matrix.memory, &result, sizeof result);
    return HEDDLE_OK;
}

static heddle_status check_matrix(const matrix4 *local) {
    for (int index = 0; index < 16; index++) {
        if (!(fabs(local->at[index / 4][index % 4]) <= SCENE_MAX_MAGNITUDE)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "a transform must be finite and at most 1e15 in size; pass one that is");
        }
    }
    for (int row = 0; row < 4; row++) {
        if ((float)(1 + local->at[row][3]) != (row == 3 ? 2.0F : 1.0F)) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "the matrix's last column must be 0, 0, 0, 1, with the translation in its "
                        "last row; transpose it if it acts on column vectors");
        }
    }
    return HEDDLE_OK;
}

static heddle_status check_movable(const usd_prim *prim) {
    const char *type = usd_prim_type(prim);
    if (!has_transform(prim) ||
        (usd_type_is_a(type, "Typed") && !usd_type_is_a(type, "Xformable"))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "a prim %s%s has no transform; move an Xform above or beneath it",
                    type[0] ? "of type " : "without a type", type);
    }
    if (usd_transform_is_animated(prim)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "its transform is animated, and follows " CLOCK_TENSOR "; write that, or move "
                    "a prim beneath it");
    }
    return HEDDLE_OK;
}

static heddle_status hold_transform(transform_edit *edit, const heddle_value *value) {
    TRY(check_movable(edit->prim));
    attribute whole = {.prim = edit->prim, .name = matrix_name, .type = "matrix4d"};
    TRY(string_equal(edit->name, matrix_name) ? hold_value(&whole, value, &edit->matrix)
                                              : hold_op(edit, value));
    return check_matrix(edit->matrix.value->data);
}

/* Calling it twice undoes it. */
static heddle_status exchange_all(transform_edit *edit, bool has_order) {
    live_scene *live = edit->live;
    exchange_values(&setting_of(live, edit->prim, matrix_name)->held, &edit->matrix);
    if (has_order) {
        exchange_values(&setting_of(live, edit->prim, order_name)->held, &edit->order);
    }
    setting *named = setting_of(live, edit->prim, edit->name);
    if (!string_equal(edit->name, matrix_name)) {
        exchange_values(&named->held, &edit->op);
    }
    return inputs_follow(live, named);
}

static heddle_status apply(transform_edit *edit, heddle_status (*move)(void *context),
                           void *context) {
    setting *result = setting_of(edit->live, edit->prim, matrix_name);
    const usd_prim *moved = result->moved;
    bool has_order = edit->order.value != NULL;
    result->moved = edit->prim;
    heddle_status status = exchange_all(edit, has_order);
    status = status == HEDDLE_OK ? move(context) : status;
    if (status != HEDDLE_OK) {
        const char *problem = string_copy(&result->held.memory, error_message());
        result->moved = moved;
        TRY(exchange_all(edit, has_order));
        return FAIL(status, "%s", problem);
    }
    result->moved_at = ++edit->live->edits;
    return HEDDLE_OK;
}

heddle_status live_scene_set_transform(live_scene *live, const usd_prim *prim, const char *name,
                                       const heddle_value *value,
                                       heddle_status (*move)(void *context), void *context) {
    transform_edit edit = {.live = live, .prim = prim, .name = name};
    heddle_status status = hold_transform(&edit, value);
    status = status == HEDDLE_OK ? apply(&edit, move, context) : status;
    arena_free(&edit.op.memory);
    arena_free(&edit.order.memory);
    arena_free(&edit.matrix.memory);
    return status;
}
