/* Each environment's clock, and what a frame has to cast by it. */
#include "sensors/lidar/scan.kernel.h"
#include "sensors/noise.kernel.h"

/* In scans. A sum of steps that is this near a scan's end is at it. */
#define SCAN_SLACK 1e-6
#define WHOLE_SCAN 0xffffffffU

/* Noise has a stream for each of these. */
enum { NOISE_OF_SCANS, NOISE_OF_STILLS, NOISE_OF_REFRESHES };

KERNEL_FUNCTION void advance_scan(const lidar_time_parameters *parameters, uint64_t env) {
    lidar_moment *now = &parameters->clocks[env].now;
    double phase = now->phase + parameters->scans;
    double whole = floor(phase + SCAN_SLACK);
    now->scan += (uint64_t)fmin(whole, 1e18);
    now->phase = whole > 0 && phase - whole < SCAN_SLACK ? 0 : phase - whole;
}

KERNEL(advance_scans, lidar_time_parameters, advance_scan)

/* ---- Where it stands ---- */

/* The prim looks along -Z with +Y up, and its scale is dropped. False if it has no place. */
KERNEL_FUNCTION bool find_stand(const lidar_plan_parameters *parameters, uint64_t env,
                                lidar_stand *stand) {
    const affine placed =
        kernel_load(&parameters->transforms[env * parameters->sensor_count + parameters->sensor]);
    stand->origin = affine_translation(&placed);
    stand->axes.x = negate(normalize(affine_column(&placed, 2)));
    stand->axes.y = normalize(cross(affine_column(&placed, 1), stand->axes.x));
    stand->axes.z = cross(stand->axes.x, stand->axes.y);
    stand->velocity = velocity_at(&parameters->bodies, env, parameters->body, stand->origin);
    if (is_bounded(stand->origin) && is_bounded(stand->axes.z)) {
        return true;
    }
    stand->axes = stance_identity().axes;
    stand->origin = stand->velocity = splat(0);
    return false;
}

KERNEL_FUNCTION stance stance_of_pose(pose placed) {
    const stance made = {basis_of(placed.rotation), placed.position};
    return made;
}

/* Sets the plan's `to_cloud`, and gives the world from the cloud. `sensor` is in metres. */
KERNEL_FUNCTION affine relate_frames(const lidar_plan_parameters *parameters, const stance *sensor,
                                     lidar_plan *plan) {
    const lidar_shape *shape = &parameters->lidar.shape;
    const stance mounting = stance_of_pose(parameters->mounting);
    const stance from_world = stance_invert(sensor);
    const stance from_cloud = stance_invert(&mounting);
    if (lidar_has(shape, LIDAR_IS_IN_WORLD)) {
        plan->to_cloud = affine_of_stance(stance_identity());
        return plan->to_cloud;
    }
    plan->to_cloud = affine_of_stance(
        lidar_has(shape, LIDAR_IS_ANCHORED) ? stance_multiply(&mounting, &from_world) : mounting);
    return affine_of_stance(stance_multiply(sensor, &from_cloud));
}

/* ---- When it fires ---- */

KERNEL_FUNCTION uint32_t time_in_scan(const lidar_plan_parameters *parameters, lidar_moment when) {
    return (uint32_t)rint(when.phase * parameters->period);
}

KERNEL_FUNCTION uint64_t time_since_reset(const lidar_plan_parameters *parameters,
                                          lidar_moment when) {
    return (uint64_t)fmin(rint((double)when.scan * parameters->period), 1e19) +
           time_in_scan(parameters, when);
}

KERNEL_FUNCTION uint32_t state_tick_of(const lidar_shape *shape, uint64_t scan) {
    return (uint32_t)(scan * shape->ticks % ((uint64_t)shape->states * shape->ticks_per_state));
}

/* The time that a cloud covers. */
typedef struct lidar_span {
    lidar_moment first, last;
} lidar_span;

/* The beams since the last frame, as far back as one scan. */
KERNEL_FUNCTION lidar_span open_partial(const lidar_plan_parameters *parameters,
                                        const lidar_clock *clock, lidar_window *window) {
    const lidar_shape *shape = &parameters->lidar.shape;
    lidar_span covered = {clock->cast, clock->now};
    uint64_t scans = covered.last.scan - covered.first.scan;
    if (scans > 1 || (scans == 1 && covered.last.phase > covered.first.phase)) {
        covered.first.scan = covered.last.scan - 1;
        covered.first.phase = covered.last.phase;
    }
    uint32_t end = time_in_scan(parameters, covered.last);
    window->delivers = 1;
    window->fresh_from = time_in_scan(parameters, covered.first);
    window->fresh_to = scans ? WHOLE_SCAN : end;
    window->later_to = scans ? end : 0;
    window->first_beam = (uint32_t)(covered.first.phase * shape->ticks + SCAN_SLACK) %
                         shape->ticks * shape->emitters;
    return covered;
}

/* The latest scan to have ended, if it has not been delivered. */
KERNEL_FUNCTION lidar_span open_whole(const lidar_plan_parameters *parameters,
                                      const lidar_clock *clock, lidar_window *window) {
    const lidar_span covered = {{clock->now.scan - 1, 0}, {clock->now.scan, 0}};
    uint32_t resumed = time_in_scan(parameters, clock->cast);
    window->delivers = clock->now.scan != clock->cast.scan;
    window->fresh_from = clock->cast.scan == covered.first.scan ? resumed : 0;
    window->fresh_to = WHOLE_SCAN;
    window->later_from = window->delivers ? 0 : resumed;
    window->later_to = time_in_scan(parameters, clock->now);
    return covered;
}

/* A frame that has nothing else to show the present with delivers a still: a scan in no time. */
KERNEL_FUNCTION bool wants_still(const lidar_plan_parameters *parameters,
                                 const lidar_clock *clock) {
    return parameters->is_refresh || lidar_has(&parameters->lidar.shape, LIDAR_IS_INSTANT) ||
           (clock->frames == 0 && clock->now.scan == 0) ||
           (clock->now.scan == clock->cast.scan && clock->now.phase == clock->cast.phase);
}

KERNEL_FUNCTION lidar_span open_window(const lidar_plan_parameters *parameters, uint64_t env,
                                       const lidar_clock *clock, lidar_window *window) {
    const lidar_shape *shape = &parameters->lidar.shape;
    const lidar_window closed = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    uint64_t key = noise_key(parameters->key, parameters->first_env + env);
    *window = closed;
    lidar_span covered = lidar_has(shape, LIDAR_IS_PARTIAL)
                             ? open_partial(parameters, clock, window)
                             : open_whole(parameters, clock, window);
    window->key = noise_key(noise_key(key, NOISE_OF_SCANS), covered.first.scan);
    window->later_key = noise_key(noise_key(key, NOISE_OF_SCANS), clock->now.scan);
    if (wants_still(parameters, clock)) {
        covered.first = covered.last = clock->now;
        window->is_still = window->delivers = 1;
        window->fresh_from = window->first_beam = 0;
        window->fresh_to = WHOLE_SCAN;
        window->later_to = lidar_holds(shape) && !parameters->is_refresh ? window->later_to : 0;
        window->key =
            noise_key(noise_key(key, parameters->is_refresh ? NOISE_OF_REFRESHES : NOISE_OF_STILLS),
                      clock->frames);
    }
    window->state_tick = state_tick_of(
        shape, lidar_has(shape, LIDAR_IS_INSTANT) ? clock->frames : covered.first.scan);
    window->later_state_tick = state_tick_of(shape, clock->now.scan);
    return covered;
}

/* ---- Params ---- */

#define WRITE_FIELD(type, field, value)                                                            \
    do {                                                                                           \
        if (parameters->lidar.fields[field]) {                                                     \
            ((__typeof__(type) *)parameters->lidar.fields[field])[env] = (value);                  \
        }                                                                                          \
    } while (0)

typedef struct square_matrix {
    affine upper;
    float last_row[4];
} square_matrix;

KERNEL_FUNCTION void write_params(const lidar_plan_parameters *parameters, uint64_t env,
                                  lidar_span covered, pose start, pose end) {
    WRITE_FIELD(uint64_t, CLOUD_TIMESTAMP, time_since_reset(parameters, covered.first));
    WRITE_FIELD(uint64_t, CLOUD_START_TIME, time_since_reset(parameters, covered.first));
    WRITE_FIELD(uint64_t, CLOUD_END_TIME, time_since_reset(parameters, covered.last));
    WRITE_FIELD(vector3, CLOUD_START_POSITION, start.position);
    WRITE_FIELD(vector3, CLOUD_END_POSITION, end.position);
    WRITE_FIELD(quaternion, CLOUD_START_ORIENTATION, start.rotation);
    WRITE_FIELD(quaternion, CLOUD_END_ORIENTATION, end.rotation);
}

KERNEL_FUNCTION void plan_scan(const lidar_plan_parameters *parameters, uint64_t env) {
    const lidar_shape *shape = &parameters->lidar.shape;
    if (parameters->lidar.mask && !parameters->lidar.mask[env]) {
        return;
    }
    lidar_clock *clock = &parameters->clocks[env];
    lidar_plan *plan = &parameters->lidar.plans[env];
    plan->optics = *TABLE_ROW(lidar_optics, parameters->optics, env, 0);
    if (!find_stand(parameters, env, &plan->stand)) {
        plan->optics.far = 0;
    }
    const stance sensor = {plan->stand.axes,
                           scale(plan->stand.origin, parameters->lidar.meters_per_unit)};
    const pose present = pose_of(sensor.origin, rotation_of_axes(&sensor.axes));
    const square_matrix to_world = {relate_frames(parameters, &sensor, plan), {0, 0, 0, 1}};
    const lidar_span covered = open_window(parameters, env, clock, &plan->window);
    const lidar_window window = plan->window;

    /* Where the points are packed, sum_clouds counts them later. */
    uint32_t count = window.delivers ? lidar_beams(shape) * shape->returns : 0;
    WRITE_FIELD(uint32_t, CLOUD_COUNTS, count);
    if (window.delivers) {
        bool began_earlier = lidar_holds(shape) && window.fresh_from > 0;
        WRITE_FIELD(uint64_t, CLOUD_FRAME_ID, clock->frames);
        WRITE_FIELD(square_matrix, CLOUD_TO_WORLD, to_world);
        write_params(parameters, env, covered, began_earlier ? clock->start : present, present);
    }
    if (!parameters->is_refresh) {
        clock->start = window.later_from == 0 ? present : clock->start;
        clock->cast = clock->now;
        clock->frames += window.delivers;
    }
}

KERNEL(plan_scans, lidar_plan_parameters, plan_scan)
