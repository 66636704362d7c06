/* Finding where an attribute's value is kept. */
#include "sensors/entities/posing.h"
#include "sensors/imu/imu.h"
#include "sensors/knobs/internal.h"
#include "sensors/knobs/showing.h"
#include "sensors/labels/labels.h"
#include "sensors/lenses/lenses.h"
#include "sensors/lidar/lidar.h"
#include "sensors/lights/lights.h"
#include "sensors/looks/looks.h"

static heddle_status (*const finders[])(sensors *shared, knob_query *query) = {
    looks_find_knobs,   lights_find_knobs,     lenses_find_knobs,
    labels_find_knobs,  lidar_find_knobs,      imu_find_knobs,
    choices_find_knobs, visibility_find_knobs, posing_find_knobs,
};

heddle_status find_knobs(sensors *shared, const knob_target *target, bool will_turn, arena *memory,
                         knob_query *query) {
    *query = (knob_query){.prim = target->prim,
                          .attribute = target->attribute,
                          .will_turn = will_turn,
                          .memory = memory,
                          .find_set = target->find_set,
                          .context = target->context};
    for (size_t index = 0; index < COUNT_OF(finders); index++) {
        TRY(finders[index](shared, query));
    }
    const knob *found = query->found.items;
    for (size_t index = 1; index < query->found.count; index++) {
        if (found[index].count != found->count || !found[index].choices != !found->choices) {
            query->obstacle =
                "it feeds inputs of different types; give each an attribute of its own";
            query->found.count = 0;
        }
    }
    return HEDDLE_OK;
}

knob_form form_of_knobs(const knob_list *knobs) {
    const knob *first = knobs->items;
    return knobs->count ? (knob_form){first->count, first->choices > 0, first->tokens}
                        : (knob_form){0};
}

heddle_status knobs_probe(sensors *shared, const knob_target *target, knob_form *form) {
    arena scratch = {0};
    knob_query query;
    heddle_status status = find_knobs(shared, target, false, &scratch, &query);
    *form = form_of_knobs(&query.found);
    arena_free(&scratch);
    return status;
}

const char *knobs_explain(sensors *shared, const knob_target *target, arena *memory) {
    knob_query query;
    if (find_knobs(shared, target, false, memory, &query) != HEDDLE_OK) {
        return string_copy(memory, error_message());
    }
    if (query.obstacle || !query.known.count) {
        return query.obstacle;
    }
    text names = {.memory = memory};
    text_append(&names, "of this prim, only these can change while the scene runs:");
    for (size_t index = 0; index < query.known.count; index++) {
        const char *name = query.known.items[index];
        if (!string_list_contains(&(string_list){query.known.items, index, index}, name)) {
            text_append(&names, "%s %s", index ? "," : "", name);
        }
    }
    return names.data;
}

uint64_t knobs_revision(const sensors *shared) {
    return shared->revision;
}

knob_limits limits_of_knobs(const knob_list *knobs) {
    const knob *first = knobs->items;
    knob_limits limits = {first->choices, first->rule, first->least, first->most};
    for (const knob *next = first + 1; next < first + knobs->count; next++) {
        limits.choices = next->choices < limits.choices ? next->choices : limits.choices;
        limits.least = fmaxf(limits.least, next->least);
        limits.most = fminf(limits.most, next->most);
    }
    return limits;
}

const char *describe_limits(arena *memory, const knob_limits *limits) {
    static const char *const rules[] = {
        [KNOB_PLAIN] = "",
        [KNOB_ASCENDING] = ", the first below the second",
        [KNOB_QUATERNION] = " that are not all 0; (0, 0, 0, 1) is no rotation",
        [KNOB_AFFINE] = ", with 0, 0, 0, 1 in the last column and the translation in the last row"};
    if (limits->choices) {
        return string_format(memory, "whole numbers from 0 to %u", limits->choices - 1);
    }
    return string_format(memory, "finite numbers from %g to %g%s", limits->least, limits->most,
                         rules[limits->rule]);
}
