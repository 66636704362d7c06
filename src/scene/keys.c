/* A property's values in time, as keys that a kernel interpolates. Time samples give a key each.
 * Where the values between two keys are not what those would give, more are put in. */
#include <inttypes.h>
#include <string.h>

#include "scene/loader.h"

/* How far from the true value a key's interpolation may be. */
#define TOLERANCE 1e-4
#define DEGREES_TOLERANCE 1e-2
#define FLOAT_ROUNDING 1e-6
#define HALF_ROUNDING 4e-3

/* Just before a key: this fraction of the way back to the one before it. */
#define JUST_BEFORE 1e-7

enum { MAX_HALVINGS = 20, PROBES = 4 };

typedef struct key {
    double time, value[MOTION_MAX_WIDTH];
} key;

typedef struct sampler {
    const usd_prim *prim;
    const usd_property *property;
    const motion_step *step;
    double rounding; /* of the property's type, as a fraction of a value */
    ARRAY(double) times, values;
    arena memory;
} sampler;

static heddle_status refuse_keys(const usd_prim *prim) {
    return USD_FAIL(prim, NULL,
                    "the scene's animation needs over %d numbers for its keys; shorten it, or use "
                    "fewer samples",
                    SCENE_MAX_KEY_NUMBERS);
}

static heddle_status check_key(const sampler *self, const key *made) {
    const char *name = usd_property_name(self->property);
    for (uint32_t index = 0; index < self->step->width; index++) {
        if (!is_in_range(made->value[index])) {
            return USD_FAIL(self->prim, name, "%s must be finite and at most 1e15 at time %g", name,
                            made->time);
        }
    }
    matrix4 matrix;
    memcpy(matrix.at, made->value, sizeof matrix.at);
    return self->step->kind == MOTION_MATRIX ? check_transform(self->prim, name, &matrix)
                                             : HEDDLE_OK;
}

/* An op without a value does nothing, and a prim without a visibility is visible. */
static heddle_status key_at(sampler *self, double time, key *made) {
    const motion_step *step = self->step;
    const usd_value *value = usd_property_value_at(self->property, time, &self->memory);
    bool is_visibility = step->kind == MOTION_VISIBILITY;
    *made = (key){.time = time};
    if (value && (value->is_array || value->components != (int)step->width ||
                  usd_value_is_numeric(value) == is_visibility)) {
        const char *name = usd_property_name(self->property);
        return USD_FAIL(self->prim, name, "%s has a value of the wrong type at time %g", name,
                        time);
    }
    if (is_visibility) {
        made->value[0] = !value || !string_equal(*(const char *const *)value->data, "invisible");
        return HEDDLE_OK;
    }
    for (uint32_t index = 0; index < step->width; index++) {
        bool is_one = step->kind == MOTION_SCALE || (step->kind >= MOTION_ORIENT && index % 5 == 0);
        made->value[index] = value ? usd_value_number(value, index) : is_one;
    }
    return check_key(self, made);
}

/* Whether interpolating between the two gives `probe`. */
static bool lies_between(const sampler *self, const key *earlier, const key *later,
                         const key *probe) {
    const motion_step *step = self->step;
    double blended[MOTION_MAX_WIDTH];
    motion_blend(step, earlier->value, later->value,
                 (probe->time - earlier->time) / (later->time - earlier->time), blended);
    double tolerance = step->kind == MOTION_ROTATE ? DEGREES_TOLERANCE : TOLERANCE;
    for (uint32_t index = 0; index < step->width; index++) {
        double size = step->kind == MOTION_ORIENT
                          ? 1
                          : fmax(fabs(earlier->value[index]), fabs(later->value[index]));
        /* Between probes the error can be larger than at them. */
        if (fabs(blended[index] - probe->value[index]) > tolerance / 2 + self->rounding * size) {
            return false;
        }
    }
    return true;
}

static heddle_status add_key(sampler *self, const key *added) {
    ARRAY_PUSH(&self->memory, &self->times, added->time);
    for (uint32_t index = 0; index < self->step->width; index++) {
        ARRAY_PUSH(&self->memory, &self->values, added->value[index]);
    }
    return self->times.count + self->values.count > SCENE_MAX_KEY_NUMBERS ? refuse_keys(self->prim)
                                                                          : HEDDLE_OK;
}

/* Adds the keys after `earlier`, up to `later`. */
static heddle_status add_stretch(sampler *self, const key *earlier, const key *later,
                                 int halvings) {
    double length = later->time - earlier->time;
    bool is_straight = true;
    key probe;
    for (int index = 1; index < PROBES && is_straight; index++) {
        TRY(key_at(self, earlier->time + length * index / PROBES, &probe));
        is_straight = lies_between(self, earlier, later, &probe);
    }
    if (is_straight || halvings == MAX_HALVINGS || length < MOTION_SLACK) {
        return add_key(self, later);
    }
    TRY(key_at(self, earlier->time + length / 2, &probe));
    TRY(add_stretch(self, earlier, &probe, halvings + 1));
    return add_stretch(self, &probe, later, halvings + 1);
}

/* Moves `last` on to `time`, where the value may jump. */
static heddle_status advance_to(sampler *self, key *last, double time) {
    key next;
    key before;
    TRY(key_at(self, time, &next));
    TRY(key_at(self, time - (time - last->time) * JUST_BEFORE, &before));
    bool jumps = !lies_between(self, last, &next, &before);
    before.time = time;
    TRY(add_stretch(self, last, jumps ? &before : &next, 0));
    *last = next;
    return jumps ? add_key(self, &next) : HEDDLE_OK;
}

static heddle_status sample_property(loader *load, sampler *self) {
    bool goes_on = false;
    usd_time_list times =
        usd_property_key_times(load->stage, self->property, &self->memory, &goes_on);
    if (goes_on) {
        omit(load, self->prim,
             "a spline stops at its last knot or the stage's endTimeCode, whichever is later");
    }
    key last;
    TRY(key_at(self, times.count ? times.items[0] : load->model->animation.start_time, &last));
    TRY(add_key(self, &last));
    for (size_t index = 1; index < times.count; index++) {
        TRY(times.items[index] > last.time ? advance_to(self, &last, times.items[index])
                                           : HEDDLE_OK);
    }
    return HEDDLE_OK;
}

heddle_status store_keys(loader *load, const usd_prim *prim, const double *times,
                         const double *values, motion_step *step) {
    motion_keys *animation = &load->model->animation;
    size_t time_bytes = step->key_count * sizeof *times;
    size_t value_bytes = time_bytes * step->width;
    const char *name =
        string_format(&load->scratch, "%u %u %" PRIx64 " %" PRIx64, step->key_count, step->width,
                      hash_bytes(times, time_bytes), hash_bytes(values, value_bytes));
    const motion_step *known = string_map_get(&load->keys_by_content, name);
    const double *stored = known ? animation->numbers.items + known->first_number : NULL;
    if (stored && memcmp((const void *)stored, (const void *)times, time_bytes) == 0 &&
        memcmp((const void *)(stored + step->key_count), (const void *)values, value_bytes) == 0) {
        step->first_number = known->first_number;
        return HEDDLE_OK;
    }
    size_t total = animation->numbers.count + (size_t)step->key_count * (1 + step->width);
    if (total > SCENE_MAX_KEY_NUMBERS) {
        return refuse_keys(prim);
    }
    step->first_number = (uint32_t)animation->numbers.count;
    animation->numbers.items = array_reserve(&load->model->memory, animation->numbers.items,
                                             &animation->numbers.capacity, total, sizeof(double));
    animation->numbers.count = total;
    memcpy(animation->numbers.items + step->first_number, times, time_bytes);
    memcpy(animation->numbers.items + step->first_number + step->key_count, values, value_bytes);
    string_map_put(&load->scratch, &load->keys_by_content, name,
                   arena_copy(&load->scratch, step, sizeof *step));
    return HEDDLE_OK;
}

heddle_status hold_key(loader *load, const usd_prim *prim, const double *value, motion_step *step) {
    step->key_count = 1;
    return store_keys(load, prim, &(double){0}, value, step);
}

heddle_status read_keys(loader *load, const usd_prim *prim, const char *name, motion_step *step) {
    sampler self = {.prim = prim, .property = usd_prim_property(prim, name), .step = step};
    /* Instances share their properties, so most repeats are found without sampling them. */
    const char *address = string_format(&load->scratch, "%p", (const void *)self.property);
    const motion_step *known = string_map_get(&load->keys_by_address, address);
    if (known) {
        step->first_number = known->first_number;
        step->key_count = known->key_count;
        return HEDDLE_OK;
    }
    const char *type = usd_property_type(self.property);
    bool is_half = string_starts_with(type, "half") || string_ends_with(type, "h");
    self.rounding = is_half ? HALF_ROUNDING : FLOAT_ROUNDING;
    heddle_status status = sample_property(load, &self);
    if (status == HEDDLE_OK) {
        step->key_count = (uint32_t)self.times.count;
        status = store_keys(load, prim, self.times.items, self.values.items, step);
        string_map_put(&load->scratch, &load->keys_by_address, address,
                       arena_copy(&load->scratch, step, sizeof *step));
    }
    arena_free(&self.memory);
    return status;
}
