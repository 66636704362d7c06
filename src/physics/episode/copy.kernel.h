/* Copies or zeroes the masked environments' shares of many tensors. An item is one lane of one
 * environment, and the lanes take turns along each share. */
#ifndef PHYSICS_EPISODE_COPY_KERNEL_H
#define PHYSICS_EPISODE_COPY_KERNEL_H

#include "physics/state.kernel.h"

enum { COPY_CAPACITY = 32 };

/* Aligned to 4 bytes, and dense. */
typedef struct share_source {
    const uint8_t *address; /* NULL for zeros */
    uint64_t env_bytes;     /* 0 if all environments read the same */
} share_source;

typedef struct share_copy {
    uint8_t *destination; /* [env, bytes] */
    uint64_t bytes;
    share_source source;
} share_copy;

/* Positions are of centres of mass, which may have moved in their bodies since they were stored. */
typedef struct position_copy {
    padded_vector *destination; /* [env, link] */
    const pose *mass_frames;    /* the same, as they are now */
    share_source positions, orientations, stored_mass_frames;
    uint64_t link_count;
} position_copy;

typedef struct copy_parameters {
    uint64_t item_count; /* envs << lane_bits */
    const uint8_t *mask; /* [env], or NULL for all */
    uint32_t lane_bits, copy_count;
    position_copy bodies;
    share_copy copies[COPY_CAPACITY];
} copy_parameters;

KERNEL_DECLARE(copy_shares);

#endif
