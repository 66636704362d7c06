/* Giving an attribute one value for all environments. */
#include <string.h>

#include "sensors/knobs/internal.h"

heddle_status knobs_prepare(sensors *shared) {
    if (shared->knobs) {
        return HEDDLE_OK;
    }
    knob_set made = {0};
    engine_kernel wanted = {.name = "turn_knobs",
                            .host = turn_knobs,
                            .file = "sensors/knobs/turn.kernel.c",
                            .files = sensors_embedded_files};
    TRY(frame_load_kernel(shared->owner, &wanted, &made.turn));
    wanted.name = "fill_knobs";
    wanted.host = fill_knobs;
    TRY(frame_load_kernel(shared->owner, &wanted, &made.fill));
    shared->knobs = arena_copy(frame_memory(shared->owner), &made, sizeof made);
    return HEDDLE_OK;
}

heddle_status run_knob_kernel(const sensors *shared, device_kernel kernel, const void *parameters,
                              size_t bytes, uint64_t items, device_stream stream) {
    device_launch launch = {.kernel = kernel,
                            .parameters = parameters,
                            .parameter_bytes = bytes,
                            .label = "a scene attribute"};
    TRY(shape_for_items(items, &launch.shape));
    return items ? device_run(frame_describe(shared->owner)->device, &launch, stream) : HEDDLE_OK;
}

void list_follower(arena *memory, follower_list *followers, const sensor_table *table) {
    for (size_t index = 0; index < followers->count; index++) {
        if (followers->items[index] == table->follow) {
            return;
        }
    }
    if (table->follow) {
        ARRAY_PUSH(memory, followers, table->follow);
    }
}

heddle_status run_followers(sensors *shared, const follower_list *followers, device_stream stream) {
    for (size_t index = 0; index < followers->count; index++) {
        TRY(followers->items[index](shared, stream));
    }
    return HEDDLE_OK;
}

turned_attribute *turned_attribute_of(sensors *shared, const knob_target *target) {
    arena *memory = frame_memory(shared->owner), scratch = {0};
    const char *path =
        string_format(&scratch, "%s.%s", usd_prim_path(target->prim), target->attribute);
    turned_attribute *found = string_map_get(&shared->knobs->turned_by_path, path);
    if (!found) {
        found = ARENA_NEW(memory, turned_attribute, 1);
        string_map_put(memory, &shared->knobs->turned_by_path, string_copy(memory, path), found);
        ARRAY_PUSH(memory, &shared->knobs->turned, found);
    }
    arena_free(&scratch);
    return found;
}

static heddle_status fill(const sensors *shared, const fill_parameters *parameters,
                          device_stream stream) {
    return run_knob_kernel(shared, shared->knobs->fill, parameters, sizeof *parameters,
                           parameters->item_count, stream);
}

/* From the common rows to the environments' own, if they have any. */
static heddle_status spread(const sensors *shared, const sensor_table *table, size_t first_word,
                            size_t count, const uint8_t *mask, device_stream stream) {
    if (!table->own) {
        return HEDDLE_OK;
    }
    fill_parameters parameters = {.item_count =
                                      (uint64_t)frame_describe(shared->owner)->envs * count,
                                  .first = (uint32_t *)tensor_address(table->own) + first_word,
                                  .source = (const uint32_t *)table->common + first_word,
                                  .mask = mask,
                                  .stride = table->count * table->row_bytes / sizeof(uint32_t),
                                  .count = count};
    return fill(shared, &parameters, stream);
}

heddle_status knob_write(sensors *shared, const knob *place, const void *words,
                         device_stream stream) {
    TRY(knobs_prepare(shared));
    sensor_table *table = place->table;
    size_t first = knob_offset(place) / sizeof(uint32_t);
    for (size_t done = 0; done < place->count; done += FILL_MAX_WORDS) {
        size_t count = place->count - done < FILL_MAX_WORDS ? place->count - done : FILL_MAX_WORDS;
        fill_parameters parameters = {
            .item_count = count, .first = (uint32_t *)table->common + first + done, .count = count};
        memcpy(parameters.words, (const uint32_t *)words + done, count * sizeof(uint32_t));
        TRY(fill(shared, &parameters, stream));
    }
    memcpy((uint32_t *)table->authored + first, words, place->count * sizeof(uint32_t));
    return spread(shared, table, first, place->count, NULL, stream);
}

static heddle_status convert(arena *scratch, const knob_list *knobs, const double *numbers,
                             const void **words) {
    const knob_limits limits = limits_of_knobs(knobs);
    uint32_t count = knobs->items->count;
    bool is_allowed;
    if (limits.choices) {
        is_allowed = *numbers >= 0 && *numbers < limits.choices && *numbers == floor(*numbers);
        *words =
            arena_copy(scratch, &(uint32_t){is_allowed ? (uint32_t)*numbers : 0}, sizeof(uint32_t));
    } else {
        float *floats = ARENA_NEW(scratch, float, count);
        for (uint32_t index = 0; index < count; index++) {
            floats[index] = (float)numbers[index];
        }
        is_allowed = limits_allow(&limits, floats, count);
        *words = floats;
    }
    return is_allowed ? HEDDLE_OK
                      : FAIL(HEDDLE_ERROR_ARGUMENT, "the value is out of range; give %s",
                             describe_limits(scratch, &limits));
}

static heddle_status set(sensors *shared, arena *scratch, const knob_target *target,
                         const double *numbers, device_stream stream) {
    knob_query query;
    const void *words;
    TRY(find_knobs(shared, target, false, scratch, &query));
    TRY(convert(scratch, &query.found, numbers, &words));
    TRY(knobs_prepare(shared));
    TRY(find_knobs(shared, target, true, scratch, &query));
    turned_attribute *turned = turned_attribute_of(shared, target);
    turned->knobs.count = 0;
    follower_list followers = {0};
    for (size_t index = 0; index < query.found.count; index++) {
        const knob *place = &query.found.items[index];
        TRY(knob_write(shared, place, words, stream));
        ARRAY_PUSH(frame_memory(shared->owner), &turned->knobs, *place);
        list_follower(scratch, &followers, place->table);
    }
    return run_followers(shared, &followers, stream);
}

heddle_status knobs_set(sensors *shared, const knob_target *target, const double *numbers,
                        device_stream stream) {
    arena scratch = {0};
    heddle_status status = set(shared, &scratch, target, numbers, stream);
    arena_free(&scratch);
    return status;
}

/* ---- Snapshots ---- */

uint64_t knobs_count_bound(const sensors *shared) {
    return shared && shared->knobs ? shared->knobs->bound_count : 0;
}

/* One value lasts through a restore, even if a binding of another has its table in the snapshot. */
static heddle_status set_again(const sensors *shared, uint64_t bound_count, const uint8_t *mask,
                               device_stream stream) {
    for (size_t index = 0; index < shared->knobs->turned.count; index++) {
        const turned_attribute *next = shared->knobs->turned.items[index];
        bool was_bound = next->bound_as && next->bound_as <= bound_count;
        for (size_t number = 0; !was_bound && number < next->knobs.count; number++) {
            const knob *place = &next->knobs.items[number];
            TRY(spread(shared, place->table, knob_offset(place) / sizeof(uint32_t), place->count,
                       mask, stream));
        }
    }
    return HEDDLE_OK;
}

heddle_status knobs_follow_restore(sensors *shared, const knob_snapshot *restored,
                                   const uint8_t *mask, device_stream stream) {
    if (!shared || !shared->knobs) {
        return HEDDLE_OK;
    }
    arena scratch = {0};
    follower_list followers = {0};
    heddle_status status = set_again(shared, restored->bound_count, mask, stream);
    for (size_t index = 0; status == HEDDLE_OK && index < shared->separated.count; index++) {
        const sensor_table *table = shared->separated.items[index];
        if (!restored->holds(restored->saved, table->own)) {
            size_t words = table->count * table->row_bytes / sizeof(uint32_t);
            status = spread(shared, table, 0, words, mask, stream);
        }
        list_follower(&scratch, &followers, table);
    }
    status = status == HEDDLE_OK ? run_followers(shared, &followers, stream) : status;
    arena_free(&scratch);
    return status;
}
