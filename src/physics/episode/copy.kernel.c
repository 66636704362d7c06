#include "physics/episode/copy.kernel.h"

KERNEL_FUNCTION const uint8_t *share_of(const share_source *source, uint64_t env) {
    return source->address ? source->address + env * source->env_bytes : NULL;
}

KERNEL_FUNCTION void copy_share(const share_copy *copy, uint64_t env, uint64_t lane,
                                uint64_t lanes) {
    uint8_t *destination = copy->destination + env * copy->bytes;
    const uint8_t *source = share_of(&copy->source, env);
    if (copy->bytes % sizeof(uint32_t) != 0) {
        KERNEL_ROLLED
        for (uint64_t index = lane; index < copy->bytes; index += lanes) {
            destination[index] = source ? source[index] : 0;
        }
        return;
    }
    uint64_t words = copy->bytes / sizeof(uint32_t);
    KERNEL_ROLLED
    for (uint64_t index = lane; index < words; index += lanes) {
        ((uint32_t *)destination)[index] = source ? ((const uint32_t *)source)[index] : 0;
    }
}

/* Puts the body's frame back where it was. */
KERNEL_FUNCTION void copy_position(const position_copy *bodies, uint64_t env, uint64_t link) {
    uint64_t row = env * bodies->link_count + link;
    padded_vector position = ((const padded_vector *)share_of(&bodies->positions, env))[link];
    const pose *stored = (const pose *)share_of(&bodies->stored_mass_frames, env);
    vector3 shift = subtract(bodies->mass_frames[row].position, stored[link].position);
    if (shift.x != 0 || shift.y != 0 || shift.z != 0) {
        const aligned_rotation *turns =
            (const aligned_rotation *)share_of(&bodies->orientations, env);
        position.xyz = add(position.xyz, rotate(quaternion_normalize(turns[link].rotation), shift));
    }
    bodies->destination[row] = position;
}

KERNEL_FUNCTION void copy_item(const copy_parameters *parameters, uint64_t item) {
    uint64_t env = item >> parameters->lane_bits;
    if (parameters->mask && !parameters->mask[env]) {
        return;
    }
    uint64_t lanes = (uint64_t)1 << parameters->lane_bits;
    uint64_t lane = item & (lanes - 1);
    KERNEL_ROLLED
    for (uint32_t index = 0; index < parameters->copy_count; index++) {
        copy_share(&parameters->copies[index], env, lane, lanes);
    }
    KERNEL_ROLLED
    for (uint64_t link = lane; link < parameters->bodies.link_count; link += lanes) {
        copy_position(&parameters->bodies, env, link);
    }
}

KERNEL(copy_shares, copy_parameters, copy_item)
