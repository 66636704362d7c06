#include "sensors/knobs/showing.h"
#include "sensors/poses/poses.h"

typedef struct visibility_set {
    sensor_table shown;
    const uint32_t *above, *instances, *lights; /* on the device */
    bool hides_lights;                          /* or may */
} visibility_set;

static heddle_status upload_entities_of(sensors *shared, arena *scratch, scene_list list,
                                        size_t count, const uint32_t **address) {
    uint32_t *rows = ARENA_NEW(scratch, uint32_t, count);
    for (size_t row = 0; row < count; row++) {
        rows[row] = scene_item_at(shared->model, list, row).mount->entity;
    }
    return upload_array(shared->owner, rows, count, sizeof *rows, (const void **)address);
}

static heddle_status upload_visibility(sensors *shared, arena *scratch, visibility_set *set) {
    const scene *model = shared->model;
    size_t count = model->entities.count;
    uint32_t *shown = ARENA_NEW(scratch, uint32_t, count);
    uint32_t *above = ARENA_NEW(scratch, uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        const usd_prim *prim = model->entities.items[index].prim;
        shown[index] = authored_visibility(prim) != PRIM_SWITCHED_OFF;
        above[index] = find_entity(shared, usd_prim_parent(prim));
        set->hides_lights = set->hides_lights || (!shown[index] && holds_light(model, prim));
    }
    TRY(upload_array(shared->owner, above, count, sizeof *above, (const void **)&set->above));
    TRY(upload_entities_of(shared, scratch, SCENE_INSTANCES, model->instances.count,
                           &set->instances));
    TRY(upload_entities_of(shared, scratch, SCENE_LIGHTS, model->lights.count, &set->lights));
    return table_create(shared, "entity.visibility", shown, count, sizeof *shown, &set->shown);
}

static heddle_status prepare(sensors *shared) {
    if (shared->visibility) {
        return HEDDLE_OK;
    }
    arena scratch = {0};
    visibility_set *set = ARENA_NEW(frame_memory(shared->owner), visibility_set, 1);
    heddle_status status = upload_visibility(shared, &scratch, set);
    arena_free(&scratch);
    TRY(status);
    shared->visibility = set;
    shared->revision++;
    return HEDDLE_OK;
}

heddle_status visibility_create(sensors *shared) {
    return shared->model->has_switched_off ? prepare(shared) : HEDDLE_OK;
}

visibility_rows visibility_view(const sensors *shared, scene_list list) {
    const visibility_set *set = shared->visibility;
    if (!set || (list == SCENE_LIGHTS && !set->hides_lights)) {
        return (visibility_rows){0};
    }
    return (visibility_rows){table_view(&set->shown), set->above,
                             list == SCENE_LIGHTS ? set->lights : set->instances};
}

static const char *find_obstacle(arena *memory, const usd_prim *prim) {
    if (usd_property_is_animated(usd_prim_property(prim, "visibility"))) {
        return "it is animated; use that of a prim above it";
    }
    for (; usd_prim_parent(prim); prim = usd_prim_parent(prim)) {
        if (authored_visibility(prim) == PRIM_LEFT_OUT) {
            return string_format(
                memory,
                "%s is authored invisible, so it is not loaded; give it `bool " SWITCHABLE_ATTRIBUTE
                " = true`",
                usd_prim_path(prim));
        }
    }
    return NULL;
}

heddle_status visibility_find_knobs(sensors *shared, knob_query *query) {
    static const char *const tokens[] = {"invisible", "inherited", NULL};
    const char *obstacle = find_obstacle(query->memory, query->prim);
    if (string_equal(query->attribute, "visibility")) {
        obstacle = find_prototype_obstacle(shared->model, query->prim, query->memory, obstacle);
        query->obstacle = obstacle ? obstacle : query->obstacle;
    }
    uint32_t entity = find_entity(shared, query->prim);
    if (obstacle || entity == SCENE_NONE ||
        !usd_type_is_a(usd_prim_type(query->prim), "Imageable") ||
        !knob_is_asked(query, "visibility")) {
        return HEDDLE_OK;
    }
    TRY(query->will_turn ? prepare(shared) : HEDDLE_OK);
    visibility_set *set = shared->visibility;
    if (query->will_turn && !set->hides_lights && holds_light(shared->model, query->prim)) {
        set->hides_lights = true;
        shared->revision++;
    }
    ARRAY_PUSH(query->memory, &query->found,
               (knob){.table = set ? &set->shown : NULL,
                      .row = entity,
                      .count = 1,
                      .choices = 2,
                      .tokens = tokens});
    return HEDDLE_OK;
}
