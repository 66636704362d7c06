#include "usd/time/edits.h"

#include <string.h>

#include "usd/value_type.h"

/* Bytes that the edits of one attribute may allocate and move. */
static const size_t work_limit = (size_t)1 << 31U;

typedef struct editor {
    arena *memory;
    size_t work;
    usd_value array; /* being edited; its `data` is set at the end */
    char *bytes;
    size_t capacity, element_bytes;
} editor;

static heddle_status spend(editor *state, size_t elements) {
    if (elements > (work_limit - state->work) / state->element_bytes) {
        return FAIL(HEDDLE_ERROR_SCENE, "its array edits exceed the limit of 2 GiB written; use "
                                        "smaller sizes, or write the whole array");
    }
    state->work += elements * state->element_bytes;
    return HEDDLE_OK;
}

static char *element_at(const editor *state, size_t index) {
    return state->bytes + index * state->element_bytes;
}

/* New elements are left for the caller to fill. */
static heddle_status set_count(editor *state, size_t count) {
    if (count > state->array.count) {
        TRY(spend(state, count - state->array.count));
        state->bytes = array_reserve(state->memory, state->bytes, &state->capacity, count,
                                     state->element_bytes);
    }
    state->array.count = count;
    return HEDDLE_OK;
}

/* False if it is out of range. `extra` is 1 where the position after the end counts. */
static bool find_position(const editor *state, int64_t written, int64_t extra, size_t *position) {
    int64_t count = (int64_t)state->array.count;
    int64_t found = written == ARRAY_END ? count : written < 0 ? written + count : written;
    *position = (size_t)found;
    return found >= 0 && found < count + extra;
}

static heddle_status resize(editor *state, const array_step *step, const void *fill) {
    size_t old_count = state->array.count;
    size_t count = (size_t)step->at;
    if (step->operation != ARRAY_RESIZE &&
        (step->operation == ARRAY_MIN_SIZE) != (count > old_count)) {
        return HEDDLE_OK;
    }
    TRY(set_count(state, count));
    for (size_t index = old_count; index < count; index++) {
        memcpy(element_at(state, index), fill, state->element_bytes);
    }
    return HEDDLE_OK;
}

static heddle_status take_step(editor *state, const array_edit *edit, const array_step *step) {
    union {
        double numbers[16]; /* a matrix, the largest element */
        const char *string;
    } element = {0};
    size_t size = state->element_bytes;
    size_t at;
    if (step->source == ARRAY_FROM_LITERAL) {
        memcpy(&element, (const char *)edit->literals.data + (size_t)step->from * size, size);
    } else if (step->source == ARRAY_FROM_ELEMENT) {
        if (!find_position(state, step->from, 0, &at)) {
            return HEDDLE_OK;
        }
        memcpy(&element, element_at(state, at), size);
    } else if (!usd_value_is_numeric(&state->array)) {
        element.string = "";
    }
    if (step->operation >= ARRAY_MIN_SIZE) {
        return resize(state, step, &element);
    }
    if (!find_position(state, step->at, step->operation == ARRAY_INSERT, &at)) {
        return HEDDLE_OK;
    }
    size_t behind = state->array.count - at;
    TRY(spend(state, step->operation == ARRAY_WRITE ? 1 : behind));
    if (step->operation == ARRAY_ERASE) {
        memmove(element_at(state, at), element_at(state, at + 1), (behind - 1) * size);
        return set_count(state, state->array.count - 1);
    }
    if (step->operation == ARRAY_INSERT) {
        TRY(set_count(state, state->array.count + 1));
        memmove(element_at(state, at + 1), element_at(state, at), behind * size);
    }
    memcpy(element_at(state, at), &element, size);
    return HEDDLE_OK;
}

/* A weaker value that is blocked, or of another type, counts as empty. */
static heddle_status apply(editor *state, const array_edit *edit, const usd_value *weaker,
                           const usd_value **result) {
    const usd_value *model = &edit->value;
    *state = (editor){
        .memory = state->memory,
        .work = state->work,
        .array = {.scalar = model->scalar, .is_array = true, .components = model->components},
        .bytes = arena_allocate(state->memory, 0, 1),
        .element_bytes = (size_t)model->components * scalar_bytes(model->scalar)};
    TRY(spend(state, edit->steps.count));
    if (weaker && weaker->count && weaker->is_array && weaker->scalar == model->scalar &&
        weaker->components == model->components) {
        TRY(set_count(state, weaker->count));
        memcpy(state->bytes, weaker->data, usd_value_bytes(weaker));
    }
    for (size_t index = 0; index < edit->steps.count; index++) {
        TRY(take_step(state, edit, &edit->steps.items[index]));
    }
    state->array.data = state->bytes;
    *result = arena_copy(state->memory, &state->array, sizeof state->array);
    return HEDDLE_OK;
}

static double time_at(const sample_track *track, size_t index) {
    return index < track->count ? track->items[index].time : INFINITY;
}

/* Each track is held between its samples. The weaker one shows only beneath edits. */
static heddle_status overlay(editor *state, const sample_track *strong, sample_track *weak) {
    ARRAY(time_sample) merged = {0};
    size_t next_strong = 0;
    size_t next_weak = 0;
    while (next_strong < strong->count || next_weak < weak->count) {
        time_sample sample = {.time = fmin(time_at(strong, next_strong), time_at(weak, next_weak))};
        bool is_strong = next_strong < strong->count && time_at(strong, next_strong) == sample.time;
        next_strong += is_strong;
        next_weak += next_weak < weak->count && time_at(weak, next_weak) == sample.time;
        sample.value = strong->items[next_strong ? next_strong - 1 : 0].value;
        const array_edit *edit = value_as_edit(sample.value);
        bool is_last = next_strong == strong->count && next_weak == weak->count;
        if ((!is_strong && !edit) || (sample.time == -INFINITY && !is_last)) {
            continue;
        }
        if (edit) {
            const usd_value *beneath =
                weak->count ? weak->items[next_weak ? next_weak - 1 : 0].value : NULL;
            TRY(apply(state, edit, beneath, &sample.value));
        }
        ARRAY_PUSH(state->memory, &merged, sample);
    }
    *weak = (sample_track){merged.items, merged.count, strong->traits};
    return HEDDLE_OK;
}

heddle_status edits_compose(arena *memory, const track_list *opinions, sample_track *result) {
    editor state = {.memory = memory};
    *result = (sample_track){0};
    for (size_t index = opinions->count; index--;) {
        TRY(overlay(&state, &opinions->items[index], result));
    }
    return HEDDLE_OK;
}
