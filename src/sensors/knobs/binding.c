/* Reading and writing an attribute of some prims, in every environment. */
#include <stdlib.h>

#include "sensors/knobs/internal.h"

/* What the host needs to tell of a refusal, which may come after the binding is closed. */
typedef struct knob_watch {
    const char *attribute;
    const usd_prim **prims; /* [column_count], like the limits */
    knob_limits *limits;
    size_t column_count;
    volatile uint32_t *alarms;
} knob_watch;

struct knob_binding {
    sensors *shared;
    knob_list *columns; /* [constants.column_count] */
    ARRAY(sensor_table *) tables;
    follower_list followers;
    device_buffer *places, *firsts;
    turn_parameters constants;
    arena memory;
    bool notes_writes;
};

/* ---- Binding ---- */

/* Two rows for one place would race. */
static heddle_status claim_places(knob_binding *bound, string_map *owners,
                                  const knob_target *target, const knob_list *knobs) {
    for (const knob *next = knobs->items; next < knobs->items + knobs->count; next++) {
        const char *key =
            string_format(&bound->memory, "%p %zu", (void *)next->table, knob_offset(next));
        const knob_target *owner = string_map_get(owners, key);
        if (owner && owner != target) {
            return FAIL(HEDDLE_ERROR_BINDING,
                        "%s is one and the same value on %s and on %s; bind one of them",
                        target->attribute, usd_prim_path(owner->prim), usd_prim_path(target->prim));
        }
        string_map_put(&bound->memory, owners, key, (void *)target);
        const char *table_key = string_format(&bound->memory, "%p", (void *)next->table);
        if (!string_map_get(owners, table_key)) {
            string_map_put(&bound->memory, owners, table_key, next->table);
            ARRAY_PUSH(&bound->memory, &bound->tables, next->table);
        }
    }
    return HEDDLE_OK;
}

static heddle_status find_columns(knob_binding *bound, const knob_target *targets, size_t count) {
    bound->columns = ARENA_NEW(&bound->memory, knob_list, count);
    string_map owners = {0};
    for (size_t column = 0; column < count; column++) {
        knob_query query;
        TRY(find_knobs(bound->shared, &targets[column], true, &bound->memory, &query));
        TRY(claim_places(bound, &owners, &targets[column], &query.found));
        bound->columns[column] = query.found;
    }
    for (size_t index = 0; index < bound->tables.count; index++) {
        TRY(table_separate(bound->shared, bound->tables.items[index]));
        list_follower(&bound->memory, &bound->followers, bound->tables.items[index]);
    }
    for (size_t column = 0; column < count; column++) {
        turned_attribute *turned = turned_attribute_of(bound->shared, &targets[column]);
        turned->bound_as =
            turned->bound_as ? turned->bound_as : ++bound->shared->knobs->bound_count;
    }
    return HEDDLE_OK;
}

static heddle_status upload(const sensors *shared, const void *items, size_t bytes,
                            device_buffer **buffer) {
    const frame_desc *settings = frame_describe(shared->owner);
    TRY(device_allocate(settings->device, bytes, buffer));
    return device_copy(settings->device, (*buffer)->address, items, bytes, COPY_TO_DEVICE,
                       settings->stream);
}

static heddle_status upload_places(knob_binding *bound) {
    turn_parameters *constants = &bound->constants;
    ARRAY(knob_place) places = {0};
    uint32_t *firsts = ARENA_NEW(&bound->memory, uint32_t, constants->column_count + 1);
    for (uint32_t column = 0; column < constants->column_count; column++) {
        const knob_list *knobs = &bound->columns[column];
        const knob_limits limits = limits_of_knobs(knobs);
        for (const knob *next = knobs->items; next < knobs->items + knobs->count; next++) {
            const sensor_table *table = next->table;
            knob_place place = {
                (uint32_t *)((char *)tensor_address(table->own) + knob_offset(next)),
                (uint32_t)(table->count * table->row_bytes / sizeof(uint32_t)), column, limits,
                next->notes_writes};
            bound->notes_writes = bound->notes_writes || next->notes_writes;
            ARRAY_PUSH(&bound->memory, &places, place);
        }
        firsts[column + 1] = (uint32_t)places.count;
        constants->widest =
            knobs->count > constants->widest ? (uint32_t)knobs->count : constants->widest;
        constants->count = form_of_knobs(knobs).count;
    }
    TRY(upload(bound->shared, places.items, places.count * sizeof(knob_place), &bound->places));
    TRY(upload(bound->shared, firsts, (constants->column_count + 1) * sizeof *firsts,
               &bound->firsts));
    constants->places = bound->places->address;
    constants->firsts = bound->firsts->address;
    constants->place_count = (uint32_t)places.count;
    return HEDDLE_OK;
}

/* Flags are never freed, so bindings of the same things share theirs. */
static heddle_status find_watch(knob_binding *bound, const knob_target *targets, size_t count) {
    knob_set *set = bound->shared->knobs;
    arena *memory = frame_memory(bound->shared->owner);
    text key = {.memory = &bound->memory};
    text_append(&key, "%s", targets->attribute);
    for (size_t column = 0; column < count; column++) {
        text_append(&key, " %p", (const void *)targets[column].prim);
    }
    knob_watch *watch = string_map_get(&set->watches_by_key, key.data);
    if (!watch) {
        watch = ARENA_NEW(memory, knob_watch, 1);
        *watch = (knob_watch){string_copy(memory, targets->attribute),
                              ARENA_NEW(memory, const usd_prim *, count),
                              ARENA_NEW(memory, knob_limits, count), count, NULL};
        for (size_t column = 0; column < count; column++) {
            watch->prims[column] = targets[column].prim;
            watch->limits[column] = limits_of_knobs(&bound->columns[column]);
        }
        TRY(device_allocate_flags(frame_describe(bound->shared->owner)->device, ALARM_COUNT,
                                  &watch->alarms));
        string_map_put(memory, &set->watches_by_key, string_copy(memory, key.data), watch);
        ARRAY_PUSH(memory, &set->watches, watch);
    }
    bound->constants.alarms = watch->alarms;
    return HEDDLE_OK;
}

heddle_status knobs_bind(sensors *shared, const knob_target *targets, size_t count,
                         knob_binding **created) {
    const frame_desc *settings = frame_describe(shared->owner);
    knob_binding *bound = *created = heap_allocate(sizeof *bound);
    *bound = (knob_binding){
        .shared = shared,
        .constants = {.envs = (uint64_t)settings->envs, .column_count = (uint32_t)count}};
    if (bound->constants.envs * count >= UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "a binding of an attribute has fewer than 2^32 rows; match fewer prims");
    }
    TRY(knobs_prepare(shared));
    tensor_desc desc = {.name = "the verdict on a write of an attribute",
                        .form = {.element = {kDLUInt, 32, 1}},
                        .is_shared = true};
    tensor **verdict = &shared->knobs->verdict;
    TRY(*verdict ? HEDDLE_OK : frame_add_allocated(shared->owner, &desc, verdict));
    TRY(find_columns(bound, targets, count));
    TRY(upload_places(bound));
    TRY(find_watch(bound, targets, count));
    TRY(run_followers(shared, &bound->followers, settings->stream));
    return device_wait(settings->device, settings->stream); /* the first use may be on another */
}

void knobs_close(knob_binding *bound) {
    if (bound) {
        device_buffer_release(bound->places);
        device_buffer_release(bound->firsts);
        arena_free(&bound->memory);
        free(bound);
    }
}

knob_store knobs_locate(const knob_binding *bound, size_t target) {
    const knob *first = bound->columns[target].items;
    return (knob_store){first->table->own, knob_offset(first),
                        form_of_knobs(&bound->columns[target]), &first->table->has_gpu_values};
}

/* ---- Reading and writing ---- */

static heddle_status turn(const knob_binding *bound, const turn_parameters *parameters,
                          device_stream stream) {
    return run_knob_kernel(bound->shared, bound->shared->knobs->turn, parameters,
                           sizeof *parameters, parameters->item_count, stream);
}

heddle_status knobs_read(const knob_binding *bound, void *array, device_stream stream) {
    turn_parameters parameters = bound->constants;
    parameters.item_count = parameters.envs * parameters.column_count;
    parameters.array = array;
    parameters.work = TURN_READ;
    return turn(bound, &parameters, stream);
}

heddle_status knobs_write(const knob_binding *bound, const knob_input *input,
                          device_stream stream) {
    turn_parameters parameters = bound->constants;
    parameters.item_count = input->indices ? input->index_count * parameters.widest
                                           : parameters.envs * parameters.place_count;
    parameters.array = (void *)input->values;
    parameters.mask = input->mask;
    parameters.indices = input->indices;
    parameters.value_bytes = input->value_bytes;
    parameters.index_bytes = input->index_bytes;
    if (input->is_from_host) {
        const device_buffer *verdict = bound->shared->knobs->verdict->buffer;
        parameters.verdict = verdict->address;
        parameters.work = TURN_CHECK;
        TRY(device_zero(verdict->owner, verdict->address, sizeof(uint32_t), stream));
        TRY(turn(bound, &parameters, stream));
    }
    for (size_t index = 0; !input->is_from_host && index < bound->tables.count; index++) {
        bound->tables.items[index]->has_gpu_values = true;
    }
    parameters.work = TURN_WRITE;
    TRY(turn(bound, &parameters, stream));
    TRY(run_followers(bound->shared, &bound->followers, stream));
    parameters.work = TURN_FORGET;
    parameters.item_count = parameters.envs * parameters.place_count;
    return bound->notes_writes ? turn(bound, &parameters, stream) : HEDDLE_OK;
}

/* ---- Refusals ---- */

static heddle_status report(const sensors *shared, const knob_watch *watch) {
    uint32_t has_bad_index = watch->alarms[ALARM_INDEX];
    uint32_t row = watch->alarms[ALARM_ROW];
    if (!has_bad_index && !row) {
        return HEDDLE_OK;
    }
    watch->alarms[ALARM_INDEX] = watch->alarms[ALARM_ROW] = 0;
    const char *result =
        watch->alarms[ALARM_WAS_WHOLE] ? "so it changed nothing" : "which it passed over";
    if (has_bad_index) {
        return FAIL(
            HEDDLE_ERROR_ARGUMENT,
            "the binding of %s: a write had an index outside its rows, %s; use indices "
            "from 0 to %lld",
            watch->attribute, result,
            (long long)frame_describe(shared->owner)->envs * (long long)watch->column_count - 1);
    }
    size_t column = (row - 1) % watch->column_count;
    arena scratch = {0};
    error_set("%s.%s: a write had a bad value in row %u, %s; give %s",
              usd_prim_path(watch->prims[column]), watch->attribute, row - 1, result,
              describe_limits(&scratch, &watch->limits[column]));
    arena_free(&scratch);
    return HEDDLE_ERROR_ARGUMENT;
}

heddle_status knobs_report(sensors *shared) {
    for (size_t index = 0; shared && shared->knobs && index < shared->knobs->watches.count;
         index++) {
        TRY(report(shared, shared->knobs->watches.items[index]));
    }
    return HEDDLE_OK;
}
