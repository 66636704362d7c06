/* A PointInstancer's animated points: each gets steps of its own, inside those of the instancer. */
#include "scene/point_motion.h"

/* As fractions of a value. Quaternions are often interpolated in half precision. */
#define TOLERANCE 1e-3
#define TURN_TOLERANCE 2e-2

#define AXES_XYZ (1U | 2U << MOTION_AXIS_BITS | 3U << (2 * MOTION_AXIS_BITS))

/* Outermost first. */
static const motion_step forms[POINT_CHANNELS] = {
    {.kind = MOTION_TRANSLATE, .width = 3, .axes = AXES_XYZ},
    {.kind = MOTION_ORIENT, .width = 4},
    {.kind = MOTION_SCALE, .width = 3, .axes = AXES_XYZ},
};

bool is_point_channel(const char *name) {
    static const char *const names[] = {"positions", "orientations", "orientationsf", "scales",
                                        NULL};
    return is_listed(name, names);
}

static void read_point(const usd_value *array, size_t point, double *numbers) {
    for (int part = 0; part < array->components; part++) {
        numbers[part] = usd_value_number(array, point * array->components + part);
    }
}

static bool has_form_of(const usd_value *array, const usd_value *start) {
    bool fits = array && usd_value_is_numeric(array) && array->count == start->count &&
                array->components == start->components;
    for (size_t index = 0; fits && index < array->count * array->components; index++) {
        fits = is_in_range(usd_value_number(array, index));
    }
    return fits;
}

static bool is_halfway(const motion_step *form, const double *earlier, const double *later,
                       const double *wanted) {
    double blended[4] = {0};
    motion_blend(form, earlier, later, 0.5, blended);
    bool is_turn = form->kind == MOTION_ORIENT;
    bool is_near = true;
    double cosine = 0;
    for (uint32_t part = 0; part < form->width; part++) {
        double slack =
            is_turn ? TURN_TOLERANCE : TOLERANCE * (fabs(earlier[part]) + fabs(later[part]));
        is_near = is_near && fabs(blended[part] - wanted[part]) <= slack;
        cosine += earlier[part] * later[part];
    }
    /* Rounding decides which way a half turn goes. */
    return is_near || (is_turn && fabs(cosine) < TURN_TOLERANCE);
}

/* Whether interpolation gives the values up to the key. Between clips they may jump instead. */
static bool leads_straight_to(const point_channel *channel, const usd_property *property,
                              const motion_step *form, size_t key) {
    const double *times = channel->times + key - 1;
    arena memory = {0};
    const usd_value *middle = usd_property_value_at(property, (times[0] + times[1]) / 2, &memory);
    bool is_straight = has_form_of(middle, channel->arrays[key]);
    for (size_t point = 0; is_straight && point < middle->count; point++) {
        double earlier[4] = {0};
        double later[4] = {0};
        double wanted[4] = {0};
        read_point(channel->arrays[key - 1], point, earlier);
        read_point(channel->arrays[key], point, later);
        read_point(middle, point, wanted);
        is_straight = is_halfway(form, earlier, later, wanted);
    }
    arena_free(&memory);
    return is_straight;
}

/* False if the property cannot play. */
static bool sample_channel(loader *load, const usd_property *property, const motion_step *form,
                           const usd_value *start, point_channel *channel) {
    bool goes_on = false;
    usd_time_list times = usd_property_key_times(load->stage, property, &load->scratch, &goes_on);
    size_t numbers = times.count * start->count * (1 + form->width);
    if (!times.count || load->model->animation.numbers.count + numbers > SCENE_MAX_KEY_NUMBERS) {
        return false;
    }
    *channel = (point_channel){times.count, times.items,
                               ARENA_NEW(&load->scratch, const usd_value *, times.count)};
    for (size_t key = 0; key < times.count; key++) {
        channel->arrays[key] = usd_property_value_at(property, times.items[key], &load->scratch);
        if (!has_form_of(channel->arrays[key], start) ||
            (key && !leads_straight_to(channel, property, form, key))) {
            return false;
        }
    }
    return true;
}

heddle_status read_point_motion(loader *load, const visit *at, const char *const *names,
                                const usd_value *const *starts, point_motion *read) {
    static const double any_time = 0;
    *read = (point_motion){.at = at, .outer = MOTION_NONE};
    for (int index = 0; index < POINT_CHANNELS; index++) {
        const usd_property *property = usd_prim_property(at->prim, names[index]);
        point_channel *channel = &read->channels[index];
        if (starts[index] && !at->instancer && usd_property_is_animated(property) &&
            sample_channel(load, property, &forms[index], starts[index], channel)) {
            read->plays = true;
            continue;
        }
        omit_if_animated(load, at->prim, property);
        *channel = (point_channel){starts[index] != NULL, &any_time,
                                   ARENA_NEW(&load->scratch, const usd_value *, 1)};
        channel->arrays[0] = starts[index];
    }
    if (!read->plays) {
        return HEDDLE_OK;
    }
    scene_motion frame =
        at->motion ? *at->motion : (scene_motion){.step = MOTION_NONE, .offset = at->transform};
    TRY(add_offset_step(load, at->prim, &frame));
    read->outer = frame.step;
    read->keys = ARENA_NEW(&load->scratch, double,
                           3 * read->channels[0].key_count + 4 * read->channels[1].key_count +
                               3 * read->channels[2].key_count);
    return HEDDLE_OK;
}

/* A step takes its angle from the real part alone, which in half precision is too coarse. */
static void normalize_turn(double *turn) {
    double size = hypot(hypot(turn[0], turn[1]), hypot(turn[2], turn[3]));
    for (int part = 0; size > 0 && part < 4; part++) {
        turn[part] /= size;
    }
}

heddle_status add_point_steps(loader *load, const point_motion *points, size_t point,
                              uint32_t *innermost) {
    *innermost = points->outer;
    for (int index = 0; index < POINT_CHANNELS; index++) {
        const point_channel *channel = &points->channels[index];
        motion_step step = forms[index];
        step.outer = *innermost;
        step.key_count = (uint32_t)channel->key_count;
        for (size_t key = 0; key < channel->key_count; key++) {
            read_point(channel->arrays[key], point, points->keys + key * step.width);
            if (step.kind == MOTION_ORIENT) {
                normalize_turn(points->keys + key * step.width);
            }
        }
        if (step.key_count) {
            TRY(store_keys(load, points->at->prim, channel->times, points->keys, &step));
            *innermost = add_step(load, step);
        }
    }
    return HEDDLE_OK;
}
