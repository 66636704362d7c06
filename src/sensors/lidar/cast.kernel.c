#include "sensors/lidar/echoes.kernel.h"
#include "sensors/noise.kernel.h"
#include "sensors/world/schedule.kernel.h"

enum { PATCH_TICKS = 8 };

/* Turns a true echo into what the sensor reports. */
KERNEL_FUNCTION void measure_echo(const lidar_parameters *parameters, const lidar_shape *shape,
                                  uint32_t env, const lidar_beam *fired, uint32_t number,
                                  lidar_echo *echo) {
    const lidar_plan *plan = &parameters->plans[env];
    const lidar_optics optics = kernel_load(&plan->optics);
    if (optics.accuracy > 0) {
        uint64_t key = fired->is_later ? plan->window.later_key : plan->window.key;
        float error = noise_gaussian(key, (uint64_t)number << 32U | fired->index);
        echo->range = kernel_max(kernel_multiply_add(error, optics.accuracy, echo->range), 0);
    }
    if (optics.resolution > TINY_DIVISOR) {
        echo->range = kernel_multiply(rintf(echo->range / optics.resolution), optics.resolution);
    }
    const lidar_stand stand = kernel_load(&plan->stand);
    if (lidar_has(shape, LIDAR_IS_ANCHORED)) {
        echo->point = add_scaled(scale(stand.origin, parameters->meters_per_unit),
                                 basis_apply(&stand.axes, fired->direction), echo->range);
    } else {
        echo->normal = basis_apply_back(&stand.axes, echo->normal);
        echo->velocity = basis_apply_back(&stand.axes, echo->velocity);
    }
}

/* Sends a beam's echoes where they belong, and gives how many points they will make. */
KERNEL_FUNCTION uint32_t serve_beam(const lidar_cast_parameters *cast, const lidar_shape *shape,
                                    const lidar_window *window, uint32_t env, uint32_t place,
                                    const lidar_beam *fired) {
    const lidar_parameters *parameters = &cast->lidar;
    bool is_for_later = lidar_holds(shape) && fired->is_later;
    bool was_held = lidar_holds(shape) && !fired->is_later && fired->time < window->fresh_from;
    bool is_cast = !was_held && is_fired(parameters, shape, fired);
    beam_search rays = {{{0, 0, 0}}, {0}, -1};
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t number = 0; number < shape->echoes; number++) {
        lidar_echo echo = no_echo();
        if (was_held) {
            echo = load_echo(shape, parameters->held, env, place, number);
        } else if (is_cast) {
            echo = next_echo(cast, shape, env, fired, &rays);
        }
        if (is_cast && echo.range >= 0) {
            measure_echo(parameters, shape, env, fired, number, &echo);
        }
        count += echo.range >= 0;
        if (is_for_later || lidar_packs(shape)) {
            store_echo(shape, is_for_later ? parameters->held : parameters->staged, env, place,
                       number, echo);
        } else {
            write_point(parameters, shape, window, env, place * shape->returns + number, fired,
                        number, echo);
        }
    }
    for (uint32_t number = shape->echoes;
         !is_for_later && !lidar_packs(shape) && number < shape->returns; number++) {
        write_point(parameters, shape, window, env, place * shape->returns + number, fired, number,
                    no_echo());
    }
    return lidar_has(shape, LIDAR_KEEPS_INVALID) ? shape->returns : count;
}

/* Items go along a few ticks before they go to the next emitter. So a warp's beams are a patch, and
 * not a column, and meet the same things. */
KERNEL_FUNCTION uint32_t place_in_patch(const lidar_shape *shape, uint32_t order) {
    uint32_t within = order % (PATCH_TICKS * shape->emitters);
    uint32_t first = order - within;
    return first + PATCH_TICKS * shape->emitters > lidar_beams(shape)
               ? order
               : first + within % PATCH_TICKS * shape->emitters + within / PATCH_TICKS;
}

/* One item delivers what a place holds and then fills it anew, so nothing is overwritten early. */
KERNEL_FUNCTION void cast_place(const lidar_cast_parameters *cast, uint64_t item) {
    const lidar_parameters *parameters = &cast->lidar;
    const lidar_shape shape = LIDAR_SHAPE;
    uint32_t groups = lidar_groups(&shape);
    const ray_bundle bundle = bundle_at((uint32_t)(item / GROUP_BEAMS),
                                        (uint32_t)(cast->item_count / GROUP_BEAMS), groups);
    uint32_t env = bundle.env;
    uint32_t place =
        place_in_patch(&shape, bundle.index * GROUP_BEAMS + (uint32_t)item % GROUP_BEAMS);
    if (parameters->mask && !parameters->mask[env]) {
        return;
    }
    const lidar_window window = kernel_load(&parameters->plans[env].window);
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t turn = 0; place < lidar_beams(&shape) && turn <= lidar_holds(&shape); turn++) {
        lidar_beam fired;
        bool is_due = turn ? window.later_from < window.later_to : window.delivers;
        if (is_due && turn) {
            fired = find_beam(parameters, &shape, &window, place, true);
            is_due = fired.time >= window.later_from && fired.time < window.later_to;
        } else if (is_due) {
            is_due = find_delivered(parameters, &shape, &window, place, &fired);
        }
        if (is_due) {
            uint32_t points = serve_beam(cast, &shape, &window, env, place, &fired);
            count = turn ? count : points;
        }
    }
    if (lidar_packs(&shape) && window.delivers) {
        parameters->beam_counts[(uint64_t)env * groups * GROUP_BEAMS + place] = (uint8_t)count;
    }
}

KERNEL_WITHIN(CASTING_REGISTERS, cast_beams, lidar_cast_parameters, cast_place)
