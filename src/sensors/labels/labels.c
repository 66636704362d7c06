#include "sensors/labels/labels.h"

stable_id stable_id_of(const char *path) {
    __extension__ typedef unsigned __int128 wide;
    const wide prime = ((wide)1 << 88U) + 0x13bU;
    wide hash = (wide)0x6c62272e07bb0142U << 64U | 0x62b821756295c58dU;
    for (; *path; path++) {
        hash = (hash ^ (uint8_t)*path) * prime;
    }
    return (stable_id){{(uint32_t)hash, (uint32_t)(hash >> 32U), (uint32_t)(hash >> 64U),
                        (uint32_t)(hash >> 96U)}};
}

static string_list start_names(arena *memory) {
    string_list names = {0};
    ARRAY_PUSH(memory, &names, "BACKGROUND");
    ARRAY_PUSH(memory, &names, "UNLABELLED");
    return names;
}

/* The id of the object, or LABEL_NONE, looking only at and above the one with the id `from`. */
static uint32_t find_above(const label_numbers *numbers, uint32_t from,
                           const scene_object *object) {
    while (from != LABEL_NONE && numbers->objects.items[from] != object) {
        from = numbers->parents.items[from];
    }
    return from;
}

/* Instances are depth first, so an object that has a number holds the instance before this. */
static uint32_t number_object(label_numbers *numbers, arena *memory, uint32_t latest,
                              const scene_object *object) {
    size_t unnumbered = 0;
    const scene_object *above = object;
    for (; above && find_above(numbers, latest, above) == LABEL_NONE; above = above->parent) {
        unnumbered++;
    }
    uint32_t id = find_above(numbers, latest, above);
    while (unnumbered--) {
        const scene_object *next = object;
        for (size_t level = 0; level < unnumbered; level++) {
            next = next->parent;
        }
        ARRAY_PUSH(memory, &numbers->parents, id);
        id = (uint32_t)numbers->objects.count;
        ARRAY_PUSH(memory, &numbers->objects, next);
        ARRAY_PUSH(memory, &numbers->object_paths, next->path);
    }
    return id;
}

static void number_objects(const scene *model, arena *memory, label_numbers *numbers) {
    numbers->object_paths = start_names(memory);
    for (uint32_t id = 0; id < FIRST_LABEL; id++) {
        ARRAY_PUSH(memory, &numbers->objects, NULL);
        ARRAY_PUSH(memory, &numbers->parents, LABEL_NONE);
    }
    numbers->instance_objects = ARENA_NEW(memory, uint32_t, model->instances.count);
    uint32_t latest = LABEL_NONE;
    for (size_t index = 0; index < model->instances.count; index++) {
        latest =
            number_object(numbers, memory, latest, model->instances.items[index].meaning.object);
        numbers->instance_objects[index] = latest;
    }
}

static uint32_t class_of(const string_map *ids, const scene_object *object) {
    return object ? *(const uint32_t *)string_map_get(ids, object->class_name) : LABEL_NONE;
}

static void number_classes(const scene *model, arena *memory, label_numbers *numbers) {
    size_t look_count = model->instances.count + model->alternatives.count;
    arena scratch = {0};
    string_map ids = {0};
    for (size_t id = FIRST_LABEL; id < numbers->objects.count; id++) {
        string_map_put(&scratch, &ids, numbers->objects.items[id]->class_name, numbers);
    }
    for (size_t index = 0; index < model->alternatives.count; index++) {
        const scene_object *object = model->alternatives.items[index].meaning.object;
        if (object) {
            string_map_put(&scratch, &ids, object->class_name, numbers);
        }
    }
    numbers->class_names = start_names(memory);
    const string_list sorted = string_map_keys(&scratch, &ids);
    for (size_t index = 0; index < sorted.count; index++) {
        uint32_t id = (uint32_t)numbers->class_names.count;
        string_map_put(&scratch, &ids, sorted.items[index], arena_copy(&scratch, &id, sizeof id));
        ARRAY_PUSH(memory, &numbers->class_names, sorted.items[index]);
    }
    numbers->object_classes = ARENA_NEW(memory, uint32_t, numbers->objects.count);
    for (size_t id = LABEL_NONE; id < numbers->objects.count; id++) {
        numbers->object_classes[id] = class_of(&ids, numbers->objects.items[id]);
    }
    numbers->look_classes = ARENA_NEW(memory, uint32_t, look_count);
    for (size_t look = 0; look < look_count; look++) {
        numbers->look_classes[look] = class_of(&ids, scene_look_at(model, look)->meaning.object);
    }
    arena_free(&scratch);
}

label_numbers labels_number(const scene *model, arena *memory) {
    label_numbers numbers = {0};
    number_objects(model, memory, &numbers);
    number_classes(model, memory, &numbers);
    return numbers;
}

static heddle_status upload_labels(sensors *shared, arena *scratch, label_set *set) {
    const scene *model = shared->model;
    const label_numbers *numbers = &set->numbers;
    size_t count = model->instances.count;
    stable_id *instance_ids = ARENA_NEW(scratch, stable_id, count);
    uint32_t *groups = ARENA_NEW(scratch, uint32_t, count);
    for (size_t index = 0; index < count; index++) {
        instance_ids[index] = stable_id_of(model->instances.items[index].path);
        groups[index] = model->instances.items[index].meaning.selection_group;
    }
    stable_id *object_ids = ARENA_NEW(scratch, stable_id, numbers->objects.count);
    object_ids[LABEL_NONE].words[3] = 1;
    for (size_t id = FIRST_LABEL; id < numbers->objects.count; id++) {
        object_ids[id] = stable_id_of(numbers->object_paths.items[id]);
    }
    frame *owner = shared->owner;
    const void *at[4];
    TRY(upload_array(owner, numbers->look_classes, count + model->alternatives.count,
                     sizeof(uint32_t), &at[0]));
    TRY(upload_array(owner, numbers->instance_objects, count, sizeof(uint32_t), &at[1]));
    TRY(upload_array(owner, instance_ids, count, sizeof(stable_id), &at[2]));
    TRY(upload_array(owner, object_ids, numbers->objects.count, sizeof(stable_id), &at[3]));
    set->uploaded = (labels){at[0], at[1], at[2], at[3]};
    return table_create(shared, "instance.selection", groups, count, sizeof *groups, &set->groups);
}

heddle_status labels_prepare(sensors *shared) {
    if (shared->labels) {
        return HEDDLE_OK;
    }
    arena *memory = frame_memory(shared->owner);
    label_set *set = ARENA_NEW(memory, label_set, 1);
    set->numbers = labels_number(shared->model, memory);
    arena scratch = {0};
    heddle_status status = upload_labels(shared, &scratch, set);
    arena_free(&scratch);
    shared->labels = status == HEDDLE_OK ? set : NULL;
    return status;
}

labels labels_view(const sensors *shared) {
    return shared->labels ? shared->labels->uploaded : (labels){0};
}

/* Whether the prim's group reaches the instance, with none on a prim in between. */
static bool takes_group_from(const scene_instance *instance, const usd_prim *prim) {
    const usd_prim *source = instance->meaning.selection;
    return (usd_prim_is_within(instance->prim, prim) ||
            usd_prim_is_within(instance->holder, prim)) &&
           (source == prim || !usd_prim_is_within(source, prim));
}

heddle_status labels_find_knobs(sensors *shared, knob_query *query) {
    for (size_t index = 0; index < shared->model->instances.count; index++) {
        if (!takes_group_from(&shared->model->instances.items[index], query->prim)) {
            continue;
        }
        if (!knob_is_asked(query, SELECTION_GROUP)) {
            break;
        }
        TRY(labels_prepare(shared));
        ARRAY_PUSH(query->memory, &query->found,
                   (knob){.table = &shared->labels->groups,
                          .row = (uint32_t)index,
                          .count = 1,
                          .choices = SELECTION_GROUP_COUNT});
    }
    return HEDDLE_OK;
}
