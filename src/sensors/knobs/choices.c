#include "sensors/knobs/showing.h"

_Static_assert(SHOWING_NONE == SCENE_NONE, "the scene's indices are uploaded as they are");

typedef struct choice_set {
    sensor_table chosen;
    choice_rows constants; /* all but `chosen` */
    string_map by_path;    /* of scene_choice */
} choice_set;

static heddle_status upload_choices(sensors *shared, arena *scratch, choice_set *set) {
    const scene *model = shared->model;
    size_t count = model->choices.count;
    uint32_t *chosen = ARENA_NEW(scratch, uint32_t, count);
    uint32_t *firsts = ARENA_NEW(scratch, uint32_t, count);
    uint32_t *choices = ARENA_NEW(scratch, uint32_t, model->instances.count);
    for (size_t index = 0; index < count; index++) {
        scene_choice *next = &model->choices.items[index];
        chosen[index] = next->chosen;
        firsts[index] = next->first;
        string_map_put(frame_memory(shared->owner), &set->by_path, usd_prim_path(next->prim), next);
    }
    for (size_t index = 0; index < model->instances.count; index++) {
        choices[index] = model->instances.items[index].choice;
    }
    choice_rows *rows = &set->constants;
    TRY(upload_array(shared->owner, choices, model->instances.count, sizeof *choices,
                     (const void **)&rows->choices));
    TRY(upload_array(shared->owner, firsts, count, sizeof *firsts, (const void **)&rows->firsts));
    TRY(upload_array(shared->owner, model->options.items, model->options.count, sizeof(uint32_t),
                     (const void **)&rows->options));
    return table_create(shared, "instance.meshes", chosen, count, sizeof *chosen, &set->chosen);
}

heddle_status choices_create(sensors *shared) {
    if (!shared->model->choices.count) {
        return HEDDLE_OK;
    }
    arena scratch = {0};
    shared->choices = ARENA_NEW(frame_memory(shared->owner), choice_set, 1);
    heddle_status status = upload_choices(shared, &scratch, shared->choices);
    arena_free(&scratch);
    return status;
}

choice_rows choices_view(const sensors *shared) {
    choice_rows view = {0};
    if (shared->choices) {
        view = shared->choices->constants;
        view.chosen = table_view(&shared->choices->chosen);
    }
    return view;
}

heddle_status choices_find_knobs(sensors *shared, knob_query *query) {
    choice_set *set = shared->choices;
    const scene_choice *own =
        set ? string_map_get(&set->by_path, usd_prim_path(query->prim)) : NULL;
    if (own && knob_is_asked(query, MESH_ATTRIBUTE)) {
        ARRAY_PUSH(query->memory, &query->found,
                   (knob){.table = &set->chosen,
                          .row = (uint32_t)(own - shared->model->choices.items),
                          .count = 1,
                          .choices = own->count});
    } else if (string_equal(query->attribute, MESH_ATTRIBUTE)) {
        query->obstacle = "it needs `rel " MESHES_ATTRIBUTE
                          " = [...]` on a Mesh or a shape that is drawn; list the meshes there";
    }
    return HEDDLE_OK;
}
