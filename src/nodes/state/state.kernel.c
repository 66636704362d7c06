#include "nodes/state/state.kernel.h"

KERNEL_FUNCTION void upload_item(const upload_parameters *parameters, uint64_t item) {
    const piece *pattern = parameters->staged ? parameters->staged : parameters->carried;
    uint64_t first = item * PIECE_BYTES;
    uint64_t next = first % parameters->pattern_bytes;
    if (first + PIECE_BYTES <= parameters->bytes && next % PIECE_BYTES == 0 &&
        next + PIECE_BYTES <= parameters->pattern_bytes) {
        parameters->destination[item] = pattern[next / PIECE_BYTES];
        return;
    }
    uint8_t *destination = (uint8_t *)&parameters->destination[item];
    for (uint32_t index = 0; index < PIECE_BYTES && first + index < parameters->bytes; index++) {
        destination[index] = ((const uint8_t *)pattern)[next];
        next = next + 1 < parameters->pattern_bytes ? next + 1 : 0;
    }
}

KERNEL(state_upload, upload_parameters, upload_item)

KERNEL_FUNCTION bool is_chosen(const move_parameters *parameters, uint64_t env) {
    bool is_unmasked = parameters->mask && !parameters->mask[env];
    switch (parameters->choice) {
    case MOVE_UNMASKED:
        return is_unmasked;
    case MOVE_NEW:
        return !parameters->has_run[env];
    case MOVE_UNMASKED_OR_OLD:
        return is_unmasked || parameters->has_run[env];
    case MOVE_OUTDATED:
        return parameters->origins[env] != parameters->origin;
    default:
        return true;
    }
}

KERNEL_FUNCTION void move_bytes(uint8_t *destination, const uint8_t *source, uint64_t bytes,
                                uint64_t lane, uint64_t lanes) {
    if (bytes % PIECE_BYTES == 0) {
        for (uint64_t index = lane; index < bytes / PIECE_BYTES; index += lanes) {
            piece moved = {{0}};
            if (source) {
                moved = ((const piece *)source)[index];
            }
            ((piece *)destination)[index] = moved;
        }
    } else if (bytes % sizeof(uint32_t) == 0) {
        for (uint64_t index = lane; index < bytes / sizeof(uint32_t); index += lanes) {
            ((uint32_t *)destination)[index] = source ? ((const uint32_t *)source)[index] : 0;
        }
    } else {
        for (uint64_t index = lane; index < bytes; index += lanes) {
            destination[index] = source ? source[index] : 0;
        }
    }
}

KERNEL_FUNCTION uint8_t *find_share(const share_place *place, uint64_t env, uint64_t stamp,
                                    uint64_t bytes) {
    return place->address + env * place->env_bytes +
           (place->stamps ? stamp % place->depth * bytes : 0);
}

KERNEL_FUNCTION uint64_t *find_stamp(const share_place *ring, uint64_t env, uint64_t stamp) {
    return &ring->stamps[env * ring->depth + stamp % ring->depth];
}

KERNEL_FUNCTION void move_item(const move_parameters *parameters, uint64_t item) {
    uint64_t env = item >> parameters->lane_bits;
    if (!is_chosen(parameters, env)) {
        return;
    }
    const share_place *from = &parameters->source;
    const share_place *to = &parameters->destination;
    uint64_t now = parameters->frames ? parameters->frames[env] : 0;
    uint64_t stamp = now > parameters->frames_ago ? now - parameters->frames_ago : 0;
    bool is_held = from->stamps ? stamp && *find_stamp(from, env, stamp) == stamp : !!from->address;
    if (to->stamps && !is_held) {
        return;
    }
    uint64_t lanes = (uint64_t)1 << parameters->lane_bits;
    uint64_t lane = item & (lanes - 1);
    uint64_t bytes = parameters->bytes;
    move_bytes(find_share(to, env, stamp, bytes),
               is_held ? find_share(from, env, stamp, bytes) : NULL, bytes, lane, lanes);
    if (to->stamps && lane == 0) {
        *find_stamp(to, env, stamp) = stamp;
    }
}

KERNEL(state_move, move_parameters, move_item)

KERNEL_FUNCTION void advance_item(const advance_parameters *parameters, uint64_t item) {
    if (parameters->count && item == 0) {
        ++*parameters->count;
    }
    if (parameters->frames) {
        parameters->frames[item]++;
    }
    if (parameters->has_run) {
        parameters->has_run[item] = 1;
    }
}

KERNEL(state_advance, advance_parameters, advance_item)
