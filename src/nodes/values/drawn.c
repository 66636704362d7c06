/* Attributes that the sensors follow too, as scripts see them. */
#include <string.h>

#include "nodes/values/internal.h"

const usd_value *live_scene_set_value(const void *live, const usd_prim *prim, const char *name) {
    const setting *kept = setting_find(live, prim, name);
    return kept ? kept->held.value : NULL;
}

void live_scene_note_drawn(live_scene *live, const usd_prim *prim, const char *name,
                           const drawn_value *store) {
    setting_of(live, prim, name)->drawn = *store;
    if (is_transform_name(name)) {
        setting_of(live, prim, "omni:xform")->is_posed = true;
    }
    live->versions++;
}

static heddle_status fetch(node_values *reader, setting *set, const char **bytes) {
    const drawn_value *store = &set->drawn;
    int64_t envs = frame_describe(reader->live->owner)->envs;
    if (envs > 1 && *store->has_gpu_values) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "%s has a value for each environment, and those are on the GPU, so a script "
                    "cannot read it; connect a value-input to it, or write it from the host",
                    set->path);
    }
    size_t stride = layout_bytes(&store->rows->desc.form);
    bool is_stale = set->drawn_copy.moment != reader->live->moment;
    TRY(is_stale ? copy_to_host(reader->live, store->rows, set->path, &set->drawn_copy)
                 : HEDDLE_OK);
    const char *first = (const char *)set->drawn_copy.bytes + store->offset;
    reader->may_vary = true;
    for (int64_t env = 1; !reader->varying && env < envs; env++) {
        bool differs =
            memcmp(first, first + (size_t)env * stride, store->count * sizeof(float)) != 0;
        reader->varying = differs ? set->path : NULL;
    }
    *bytes = first + (size_t)reader->env * stride;
    return HEDDLE_OK;
}

heddle_status read_drawn(node_values *reader, setting *set, const char *type, arena *memory,
                         const usd_value **value) {
    const drawn_value *store = &set->drawn;
    const char *bytes;
    TRY(fetch(reader, set, &bytes));
    usd_value *made = ARENA_NEW(memory, usd_value, 1);
    *made = (usd_value){.scalar = store->is_choice ? USD_SCALAR_INT : USD_SCALAR_FLOAT,
                        .is_array = string_ends_with(type, "[]"),
                        .components = (int)store->count,
                        .count = 1,
                        .data = arena_copy(memory, bytes, store->count * sizeof(float))};
    if (store->tokens) {
        made->scalar = USD_SCALAR_TEXT;
        made->data = (const void *)&store->tokens[*(const int32_t *)made->data];
    } else if (store->is_choice && string_equal(type, "bool")) {
        made->scalar = USD_SCALAR_BOOL; /* the first byte of a little-endian word */
    } else if (string_starts_with(type, "quat")) {
        turn_quaternions(made);
    }
    *value = made;
    return HEDDLE_OK;
}

typedef struct posed_prim {
    node_values *reader;
    const usd_prim *prim;
    arena *memory;
    heddle_status *status;
} posed_prim;

static const usd_value *replace_op(const void *context, const char *name) {
    const posed_prim *at = context;
    setting *set = setting_find(at->reader->live, at->prim, name);
    const usd_value *value = set ? set->held.value : NULL;
    if (set && set->drawn.rows && *at->status == HEDDLE_OK) {
        const char *type = transform_op_type(name);
        *at->status = read_drawn(at->reader, set, type ? type : "matrix4d", at->memory, &value);
    }
    return value;
}

heddle_status read_posed(node_values *reader, const usd_prim *prim, matrix4 *local, bool *resets) {
    heddle_status status = HEDDLE_OK;
    posed_prim at = {reader, prim, &reader->reading, &status};
    if (setting_find(reader->live, prim, "omni:xform")->drawn.rows) {
        TRY(local_transform(reader->live, prim, NULL, local, resets));
        const usd_value *whole = replace_op(&at, "omni:xform");
        for (size_t index = 0; status == HEDDLE_OK && index < 16; index++) {
            local->at[index / 4][index % 4] = usd_value_number(whole, index);
        }
        return status;
    }
    TRY(usd_local_transform_from(prim, &(usd_op_source){NULL, replace_op, &at}, local, resets));
    return status;
}

void live_scene_add_op(live_scene *live, const usd_prim *prim, const char *name) {
    held_value *kept = &setting_of(live, prim, "xformOpOrder")->held;
    const usd_value *order =
        kept->value ? kept->value : usd_property_value(usd_prim_property(prim, "xformOpOrder"));
    string_list names =
        transform_order_with(&kept->memory, order, string_copy(&kept->memory, name));
    usd_value value = {.scalar = USD_SCALAR_TEXT,
                       .is_array = true,
                       .components = 1,
                       .count = names.count,
                       .data = (const void *)names.items};
    kept->value = names.count ? arena_copy(&kept->memory, &value, sizeof value) : kept->value;
}
