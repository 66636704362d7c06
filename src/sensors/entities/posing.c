#include "sensors/entities/posing.h"

#include <string.h>

#include "sensors/poses/poses.h"

#define WHOLE_NAME "omni:xform"

typedef struct bound_op {
    const char *name; /* an op's, or WHOLE_NAME, which then is the only one */
    sensor_table values;
} bound_op;

typedef struct posed_prim {
    knob_target source; /* without an attribute */
    uint32_t entity;
    ARRAY(bound_op *) bound;
    const pose_op *ops; /* [capacity] on the device */
    size_t capacity;
    bool is_stale; /* they are */
} posed_prim;

typedef struct pose_set {
    string_map by_path;
    ARRAY(posed_prim *) stale;
} pose_set;

static posed_prim *find_posed(const sensors *shared, const usd_prim *prim) {
    return shared && shared->poses && prim
               ? string_map_get(&shared->poses->by_path, usd_prim_path(prim))
               : NULL;
}

static bound_op *find_bound(const posed_prim *posed, const char *name) {
    for (size_t index = 0; posed && index < posed->bound.count; index++) {
        if (string_equal(posed->bound.items[index]->name, name)) {
            return posed->bound.items[index];
        }
    }
    return NULL;
}

static void mark_stale(sensors *shared, posed_prim *posed) {
    if (!posed->is_stale) {
        posed->is_stale = true;
        ARRAY_PUSH(frame_memory(shared->owner), &shared->poses->stale, posed);
    }
}

/* ---- Values ---- */

static motion_step step_of_name(const char *name) {
    return scene_step_of_op(string_equal(name, WHOLE_NAME) ? "xformOp:transform" : name);
}

static const usd_value *present_value(const knob_target *source, const char *name) {
    const usd_value *set = source->find_set(source->context, source->prim, name);
    return set ? set : usd_property_value(usd_prim_property(source->prim, name));
}

/* As a key. An op without a value does nothing. */
static void read_op(const knob_target *source, const char *name, double *numbers) {
    const motion_step step = step_of_name(name);
    const usd_value *value = present_value(source, name);
    bool fits = value && usd_value_is_numeric(value) && !value->is_array &&
                value->components == (int)step.width;
    for (uint32_t index = 0; index < step.width; index++) {
        bool is_one = step.kind == MOTION_SCALE || (step.kind >= MOTION_ORIENT && index % 5 == 0);
        numbers[index] = fits ? usd_value_number(value, index) : is_one;
    }
}

/* As a binding has it. */
static heddle_status read_row(const sensors *shared, const knob_target *source, const char *name,
                              float *row) {
    const motion_step step = step_of_name(name);
    double numbers[MOTION_MAX_WIDTH] = {0};
    read_op(source, name, numbers);
    if (string_equal(name, WHOLE_NAME)) {
        matrix4 local;
        TRY(entities_find_local(shared->entities, source->prim, &local));
        memcpy(numbers, local.at, sizeof numbers);
    }
    for (uint32_t index = 0; index < step.width; index++) {
        row[index] = (float)numbers[step.kind == MOTION_ORIENT ? (index + 1) % 4 : index];
    }
    if (step.kind == MOTION_ORIENT && numbers[0] == 0 && numbers[1] == 0 && numbers[2] == 0 &&
        numbers[3] == 0) {
        row[3] = 1; /* as USD takes it */
    }
    return HEDDLE_OK;
}

/* ---- The chain of ops ---- */

/* A bound op that xformOpOrder lacks takes its usual place. */
static string_list order_of(arena *scratch, const posed_prim *posed) {
    const usd_value *given = present_value(&posed->source, "xformOpOrder");
    usd_value order = {.scalar = USD_SCALAR_TEXT, .is_array = true, .components = 1};
    order = given && given->scalar == USD_SCALAR_TEXT && !find_bound(posed, WHOLE_NAME) ? *given
                                                                                        : order;
    for (size_t index = 0; index < posed->bound.count; index++) {
        const string_list longer =
            transform_order_with(scratch, &order, posed->bound.items[index]->name);
        order.data = longer.count ? (const void *)longer.items : order.data;
        order.count = longer.count ? longer.count : order.count;
    }
    return (string_list){(const char **)order.data, order.count, order.count};
}

static heddle_status upload_ops(sensors *shared, arena *scratch, posed_prim *posed,
                                device_stream stream) {
    const string_list order = order_of(scratch, posed);
    pose_op *ops = ARENA_NEW(scratch, pose_op, order.count);
    size_t count = 0;
    for (size_t index = 0; index < order.count; index++) {
        const char *name = order.items[index];
        bool is_inverted = string_starts_with(name, INVERT_PREFIX);
        name += is_inverted ? strlen(INVERT_PREFIX) : 0;
        const bound_op *bound = find_bound(posed, name);
        if (bound || transform_op_type(name)) {
            pose_op *op = &ops[count++];
            op->step = step_of_name(name);
            op->step.is_inverted = is_inverted;
            op->bound = bound ? table_view(&bound->values) : (table_rows){0};
            read_op(&posed->source, name, op->numbers);
        }
        count = string_equal(name, "!resetXformStack!") ? 0 : count;
    }
    if (count > posed->capacity) {
        TRY(upload_array(shared->owner, ops, count, sizeof *ops, (const void **)&posed->ops));
        posed->capacity = count;
    } else if (count) {
        TRY(device_copy(frame_describe(shared->owner)->device, (void *)posed->ops, ops,
                        count * sizeof *ops, COPY_TO_DEVICE, stream));
    }
    return entities_pose(shared->entities, posed->entity, posed->ops, (uint32_t)count, stream);
}

static heddle_status upload_stale(sensors *shared, device_stream stream) {
    pose_set *set = shared->poses;
    for (; set->stale.count; set->stale.count--) {
        posed_prim *posed = set->stale.items[set->stale.count - 1];
        arena scratch = {0};
        heddle_status status = upload_ops(shared, &scratch, posed, stream);
        arena_free(&scratch);
        TRY(status);
        posed->is_stale = false;
    }
    return HEDDLE_OK;
}

static heddle_status follow_ops(sensors *shared, device_stream stream) {
    TRY(upload_stale(shared, stream));
    return entities_draw_posed(shared->entities, NULL, stream);
}

/* ---- Binding ---- */

static const char *find_clash(const posed_prim *posed, const char *name) {
    bool is_whole = string_equal(name, WHOLE_NAME);
    if (!posed || !posed->bound.count || is_whole == (find_bound(posed, WHOLE_NAME) != NULL)) {
        return NULL;
    }
    return is_whole ? "one of the prim's ops is bound, and " WHOLE_NAME
                      " would replace it; use the ops"
                    : "the prim's " WHOLE_NAME " is bound, which replaces its ops; use that";
}

static const usd_value *set_value_of(const void *query, const char *name) {
    const knob_query *asked = query;
    return asked->find_set(asked->context, asked->prim, name);
}

/* Whether WHOLE_NAME has been set to something else than the ops give. */
static bool ops_are_replaced(const knob_query *query) {
    const usd_value *whole = set_value_of(query, WHOLE_NAME);
    matrix4 local;
    bool resets, differs = false;
    if (whole && usd_local_transform_from(query->prim, &(usd_op_source){NULL, set_value_of, query},
                                          &local, &resets) == HEDDLE_OK) {
        for (size_t index = 0; index < 16; index++) {
            differs = differs || usd_value_number(whole, index) != local.at[index / 4][index % 4];
        }
    }
    return differs;
}

static const char *find_obstacle(const sensors *shared, arena *memory, const usd_prim *prim,
                                 uint32_t entity) {
    const scene_physics *physics = &shared->model->physics;
    const char *type = usd_prim_type(prim);
    if (!type[0] || (usd_type_is_a(type, "Typed") && !usd_type_is_a(type, "Xformable"))) {
        return "a prim of this type has no transform; use an Xform above or beneath it";
    }
    if (entity == SCENE_NONE) {
        return "nothing at or beneath the prim is drawn, shines or senses where it stands; use a "
               "prim that does";
    }
    if (usd_transform_is_animated(prim)) {
        return "its transform is animated; use a prim above or beneath it";
    }
    const scene_entity *own = &shared->model->entities.items[entity];
    for (size_t index = 0;
         (own->holds_solid || own->body != SCENE_NONE) && index < physics->bodies.count; index++) {
        if (usd_prim_is_within(physics->bodies.items[index].prim, prim)) {
            return string_format(memory, "physics places the body %s; bind its rigid_body_pose",
                                 usd_prim_path(physics->bodies.items[index].prim));
        }
    }
    return NULL;
}

static heddle_status add_posed(sensors *shared, const knob_query *query, uint32_t entity,
                               posed_prim **added) {
    arena *memory = frame_memory(shared->owner);
    if (shared->model->entities.items[entity].holds_solid) {
        TRY(diagnostics_warn(
            frame_describe(shared->owner)->report,
            "%s: %s moves only what sensors see; the colliders at or beneath it stay as authored",
            usd_prim_path(query->prim), query->attribute));
    }
    TRY(holds_light(shared->model, query->prim) ? separate_light_transforms(shared) : HEDDLE_OK);
    shared->poses = shared->poses ? shared->poses : ARENA_NEW(memory, pose_set, 1);
    posed_prim *posed = *added = ARENA_NEW(memory, posed_prim, 1);
    *posed = (posed_prim){.source = {query->prim, NULL, query->find_set, query->context},
                          .entity = entity};
    string_map_put(memory, &shared->poses->by_path, usd_prim_path(query->prim), posed);
    return HEDDLE_OK;
}

static heddle_status bind_op(sensors *shared, const knob_query *query, uint32_t entity,
                             sensor_table **values) {
    arena *memory = frame_memory(shared->owner);
    posed_prim *posed = find_posed(shared, query->prim);
    TRY(posed ? HEDDLE_OK : add_posed(shared, query, entity, &posed));
    bound_op *op = find_bound(posed, query->attribute);
    if (!op) {
        op = ARENA_NEW(memory, bound_op, 1);
        op->name = string_copy(memory, query->attribute);
        float row[MOTION_MAX_WIDTH + 1] = {0};
        TRY(read_row(shared, &posed->source, op->name, row));
        TRY(table_create(
            shared,
            string_format(memory, "the values of %s on %s", op->name, usd_prim_path(query->prim)),
            row, 1, (step_of_name(op->name).width + 1) * sizeof(float), &op->values));
        op->values.follow = follow_ops;
        ARRAY_PUSH(memory, &posed->bound, op);
    }
    if (!op->values.own) {
        mark_stale(shared, posed);
    }
    *values = &op->values;
    return HEDDLE_OK;
}

static knob knob_of_op(const char *name, sensor_table *values) {
    const motion_step step = step_of_name(name);
    knob made = {.table = values,
                 .count = step.width,
                 .least = -KNOB_LARGEST,
                 .most = KNOB_LARGEST,
                 .notes_writes = true};
    if (step.kind >= MOTION_ORIENT) {
        made.rule = step.kind == MOTION_ORIENT ? KNOB_QUATERNION : KNOB_AFFINE;
    }
    return made;
}

heddle_status posing_find_knobs(sensors *shared, knob_query *query) {
    static const char *const usual[] = {"xformOp:translate", "xformOp:rotateXYZ", "xformOp:orient",
                                        "xformOp:scale", WHOLE_NAME};
    uint32_t entity = find_entity(shared, query->prim);
    const char *obstacle = find_obstacle(shared, query->memory, query->prim, entity);
    for (size_t index = 0; !obstacle && index < COUNT_OF(usual); index++) {
        ARRAY_PUSH(query->memory, &query->known, usual[index]);
    }
    if (!transform_op_type(query->attribute) && !string_equal(query->attribute, WHOLE_NAME)) {
        return HEDDLE_OK;
    }
    const posed_prim *posed = find_posed(shared, query->prim);
    obstacle = find_prototype_obstacle(shared->model, query->prim, query->memory, obstacle);
    query->obstacle = obstacle ? obstacle : find_clash(posed, query->attribute);
    if (!query->obstacle && !posed && !string_equal(query->attribute, WHOLE_NAME) &&
        ops_are_replaced(query)) {
        query->obstacle =
            "the prim's " WHOLE_NAME " has been set, which replaces its ops; bind that";
    }
    if (!query->obstacle) {
        sensor_table *values = NULL;
        TRY(query->will_turn ? bind_op(shared, query, entity, &values) : HEDDLE_OK);
        ARRAY_PUSH(query->memory, &query->found, knob_of_op(query->attribute, values));
    }
    return HEDDLE_OK;
}

/* ---- Setting ---- */

heddle_status knobs_check_transform(const sensors *shared, const knob_target *target) {
    const char *clash = find_clash(find_posed(shared, target->prim), target->attribute);
    return clash ? FAIL(HEDDLE_ERROR_ARGUMENT, "%s", clash) : HEDDLE_OK;
}

heddle_status knobs_follow_transform(sensors *shared, const knob_target *target,
                                     device_stream stream) {
    posed_prim *posed = find_posed(shared, target->prim);
    bound_op *op = find_bound(posed, target->attribute);
    if (op) {
        float row[MOTION_MAX_WIDTH];
        const knob place = knob_of_op(op->name, &op->values);
        TRY(read_row(shared, target, op->name, row));
        TRY(knob_write(shared, &place, row, stream));
    } else if (posed) {
        mark_stale(shared, posed);
    }
    TRY(posed ? upload_stale(shared, stream) : HEDDLE_OK);
    return posed ? entities_draw_posed(shared->entities, target->prim, stream) : HEDDLE_OK;
}
