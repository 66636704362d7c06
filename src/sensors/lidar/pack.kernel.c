/* Closes up a staged cloud, keeping its order: three levels of prefix sums say where points go. */
#include "sensors/lidar/points.kernel.h"

KERNEL_FUNCTION bool delivers(const lidar_parameters *parameters, uint64_t env) {
    return (!parameters->mask || parameters->mask[env]) && parameters->plans[env].window.delivers;
}

typedef struct KERNEL_ALIGNED group_words {
    uint32_t words[GROUP_BEAMS / 4];
} group_words;

/* A product with ones in each byte sums four counts at once. */
KERNEL_FUNCTION void sum_group(const lidar_parameters *parameters, uint64_t item) {
    const lidar_shape shape = LIDAR_SHAPE;
    const uint32_t ones = 0x01010101U;
    if (!delivers(parameters, item / lidar_groups(&shape))) {
        return;
    }
    group_words *stored = (group_words *)parameters->beam_counts + item;
    group_words group = *stored;
    uint32_t total = 0;
    KERNEL_UNROLLED
    for (uint32_t index = 0; index < GROUP_BEAMS / 4; index++) {
        uint32_t through = group.words[index] * ones;
        group.words[index] = (through << 8U) + total * ones;
        total += through >> 24U;
    }
    *stored = group;
    parameters->group_counts[item] = total;
}

KERNEL(sum_groups, lidar_parameters, sum_group)

/* Replaces each count by the sum of those before it, and gives the total. */
KERNEL_FUNCTION uint32_t sum_counts(uint32_t *counts, uint32_t length) {
    uint32_t total = 0;
    for (uint32_t index = 0; index < length; index++) {
        uint32_t count = counts[index];
        counts[index] = total;
        total += count;
    }
    return total;
}

KERNEL_FUNCTION void sum_block(const lidar_parameters *parameters, uint64_t item) {
    const lidar_shape shape = LIDAR_SHAPE;
    uint64_t env = item / lidar_blocks(&shape);
    uint32_t first = (uint32_t)(item - env * lidar_blocks(&shape)) * BLOCK_GROUPS;
    uint32_t left = lidar_groups(&shape) - first;
    if (delivers(parameters, env)) {
        parameters->block_counts[item] =
            sum_counts(parameters->group_counts + env * lidar_groups(&shape) + first,
                       left < BLOCK_GROUPS ? left : (uint32_t)BLOCK_GROUPS);
    }
}

KERNEL(sum_blocks, lidar_parameters, sum_block)

KERNEL_FUNCTION void sum_cloud(const lidar_parameters *parameters, uint64_t env) {
    const lidar_shape shape = LIDAR_SHAPE;
    if (!delivers(parameters, env)) {
        return;
    }
    uint32_t total =
        sum_counts(parameters->block_counts + env * lidar_blocks(&shape), lidar_blocks(&shape));
    if (parameters->fields[CLOUD_COUNTS]) {
        ((uint32_t *)parameters->fields[CLOUD_COUNTS])[env] = total;
    }
}

KERNEL(sum_clouds, lidar_parameters, sum_cloud)

KERNEL_FUNCTION void pack_beam(const lidar_parameters *parameters, uint64_t item) {
    const lidar_shape shape = LIDAR_SHAPE;
    uint64_t env = item / GROUP_BEAMS / lidar_groups(&shape);
    uint32_t place = (uint32_t)(item - env * lidar_groups(&shape) * GROUP_BEAMS);
    if (place >= lidar_beams(&shape) || !delivers(parameters, env)) {
        return;
    }
    const lidar_window window = kernel_load(&parameters->plans[env].window);
    lidar_beam fired;
    if (!find_delivered(parameters, &shape, &window, place, &fired)) {
        return;
    }
    uint32_t entry =
        parameters->beam_counts[item] + parameters->group_counts[item / GROUP_BEAMS] +
        parameters->block_counts[env * lidar_blocks(&shape) + place / (GROUP_BEAMS * BLOCK_GROUPS)];
    for (uint32_t number = 0; number < shape.returns; number++) {
        const lidar_echo echo = load_echo(&shape, parameters->staged, env, place, number);
        if (echo.range >= 0 || lidar_has(&shape, LIDAR_KEEPS_INVALID)) {
            write_point(parameters, &shape, &window, env, entry++, &fired, number, echo);
        }
    }
}

KERNEL(pack_points, lidar_parameters, pack_beam)
