#include "sensors/knobs/turn.kernel.h"

KERNEL_FUNCTION int64_t integer_at(const void *array, uint64_t index, uint32_t bytes) {
    if (bytes == 1) {
        return ((const uint8_t *)array)[index];
    }
    return bytes == 8 ? ((const int64_t *)array)[index] : ((const int32_t *)array)[index];
}

KERNEL_FUNCTION void read_row(const turn_parameters *given, uint64_t row) {
    const knob_place *place = &given->places[given->firsts[row % given->column_count]];
    const uint32_t *kept = place->first + row / given->column_count * place->stride;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < given->count; index++) {
        ((uint32_t *)given->array)[row * given->count + index] = kept[index];
    }
}

KERNEL_FUNCTION void refuse(const turn_parameters *given, uint32_t alarm, uint32_t word) {
    given->alarms[ALARM_WAS_WHOLE] = given->work == TURN_CHECK;
    given->alarms[alarm] = word;
    if (given->work == TURN_CHECK) {
        *given->verdict = 1;
    }
}

/* NULL if the item has nothing to do. */
KERNEL_FUNCTION const knob_place *choose_place(const turn_parameters *given, uint64_t item,
                                               uint64_t *row) {
    if (!given->indices) {
        const knob_place *place = &given->places[item % given->place_count];
        *row = item / given->place_count * given->column_count + place->column;
        return !given->mask || given->mask[*row] ? place : NULL;
    }
    *row = (uint64_t)integer_at(given->indices, item / given->widest, given->index_bytes);
    if (*row >= given->envs * given->column_count) {
        refuse(given, ALARM_INDEX, 1);
        return NULL;
    }
    const uint32_t *range = &given->firsts[*row % given->column_count];
    uint64_t place = range[0] + item % given->widest;
    return place < range[1] ? &given->places[place] : NULL;
}

KERNEL_FUNCTION void write_place(const turn_parameters *given, const knob_place *place,
                                 uint64_t row) {
    uint32_t choices = place->limits.choices;
    uint64_t choice = choices ? (uint64_t)integer_at(given->array, row, given->value_bytes) : 0;
    if (choices ? choice >= choices
                : !limits_allow(&place->limits, (const float *)given->array + row * given->count,
                                given->count)) {
        refuse(given, ALARM_ROW, (uint32_t)row + 1);
        return;
    }
    uint32_t *kept = place->first + row / given->column_count * place->stride;
    KERNEL_ROLLED
    for (uint32_t index = 0; given->work == TURN_WRITE && index < given->count; index++) {
        kept[index] = choices ? (uint32_t)choice
                              : ((const uint32_t *)given->array)[row * given->count + index];
    }
    if (given->work == TURN_WRITE && place->notes_writes) {
        kept[given->count] = 1;
    }
}

KERNEL_FUNCTION void turn_item(const turn_parameters *given, uint64_t item) {
    if (given->work == TURN_READ) {
        read_row(given, item);
        return;
    }
    if (given->work == TURN_FORGET) {
        const knob_place *place = &given->places[item % given->place_count];
        if (place->notes_writes) {
            place->first[item / given->place_count * place->stride + given->count] = 0;
        }
        return;
    }
    if (given->work == TURN_WRITE && given->verdict && *given->verdict) {
        return;
    }
    uint64_t row;
    const knob_place *place = choose_place(given, item, &row);
    if (place) {
        write_place(given, place, row);
    }
}

KERNEL(turn_knobs, turn_parameters, turn_item)

KERNEL_FUNCTION void fill_item(const fill_parameters *given, uint64_t item) {
    uint64_t env = item / given->count;
    uint64_t word = item % given->count;
    if (!given->mask || given->mask[env]) {
        given->first[env * given->stride + word] =
            given->source ? given->source[word] : given->words[word];
    }
}

KERNEL(fill_knobs, fill_parameters, fill_item)
