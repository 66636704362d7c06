/* The directions along which the fast mode looks for the dome. */
#include "sensors/lights/light_set.h"

/* A point of a Fibonacci spiral, which is evenly spread over the upper hemisphere however many
 * there are. Each set lifts and turns it by its own amount, so the sets interleave. */
static vector3 dome_direction(const lighting *lights, int up, uint32_t set, uint32_t axis) {
    /* A Bayer matrix: neighbouring pixels get distant ranks, so their errors cancel. */
    static const uint32_t ranks[DITHER_SETS] = {0, 8,  2, 10, 12, 4, 14, 6,
                                                3, 11, 1, 9,  15, 7, 13, 5};
    enum { LIFT_STRIDE = 7 }; /* spreads the pairs of turn and lift evenly */
    double turn = (double)ranks[set] / DITHER_SETS;
    double lift = (ranks[set] * LIFT_STRIDE % DITHER_SETS + 0.5) / (double)lights->asked_sets;
    double height = 1 - (axis + lift) / lights->asked_rays;
    double azimuth = M_PI * ((axis + 0.5) * (3 - sqrt(5)) + 2 * turn);
    double direction[3];
    direction[up] = height;
    direction[(up + 1) % 3] = sqrt(1 - height * height) * cos(azimuth);
    direction[(up + 2) % 3] = sqrt(1 - height * height) * sin(azimuth);
    return vector_from_doubles(direction);
}

heddle_status upload_dome_axes(const sensors *shared, lighting *lights) {
    uint32_t rays = lights->asked_rays, count = lights->asked_sets * rays;
    arena scratch = {0};
    dome_axis *axes = ARENA_NEW(&scratch, dome_axis, count);
    for (uint32_t index = 0; index < count; index++) {
        axes[index].direction =
            dome_direction(lights, shared->model->up_axis, index / rays, index % rays);
    }
    heddle_status status =
        upload_array(shared->owner, axes, count, sizeof *axes, (const void **)&lights->dome_axes);
    arena_free(&scratch);
    return status;
}
