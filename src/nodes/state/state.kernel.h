/* The kernels that move what nodes keep. */
#ifndef NODES_STATE_STATE_KERNEL_H
#define NODES_STATE_STATE_KERNEL_H

#include "device/kernel.h"

enum { PIECE_BYTES = 16, INLINE_BYTES = 3840 };

typedef struct KERNEL_ALIGNED piece {
    uint32_t words[PIECE_BYTES / sizeof(uint32_t)];
} piece;

/* Repeats a pattern to fill an array. An item is a piece. */
typedef struct upload_parameters {
    uint64_t item_count;
    uint64_t bytes;
    piece *destination;
    const piece *staged; /* the pattern; NULL if it is `carried` */
    uint64_t pattern_bytes;
    uint64_t padding;
    piece carried[INLINE_BYTES / PIECE_BYTES];
} upload_parameters;

/* A share for each environment, or a ring of them for each. */
typedef struct share_place {
    uint8_t *address;   /* as a source, NULL gives zeros */
    uint64_t env_bytes; /* 0 if all environments read the same */
    uint64_t *stamps;   /* of a ring: [env, depth] the frame in each slot, or 0; else NULL */
    uint64_t depth;
} share_place;

/* Which environments a move changes. */
typedef enum move_choice {
    MOVE_ALL,
    MOVE_UNMASKED, /* those outside the mask */
    MOVE_NEW,      /* those whose `has_run` is zero */
    MOVE_UNMASKED_OR_OLD,
    MOVE_OUTDATED /* those whose `origins` is not `origin` */
} move_choice;

/* Copies shares. An item is one lane of one environment, and the lanes take turns along it. */
typedef struct move_parameters {
    uint64_t item_count; /* envs << lane_bits */
    share_place destination, source;
    uint64_t bytes;
    const uint8_t *mask;     /* [env], or NULL for all */
    const uint8_t *has_run;  /* [env] */
    const uint64_t *origins; /* [env] */
    uint64_t origin;
    const uint64_t *frames; /* [env] the present frame, from 1; for rings */
    uint64_t frames_ago;    /* chooses the rings' slot */
    uint32_t lane_bits, choice;
} move_parameters;

/* An item is an environment. Each member may be NULL. */
typedef struct advance_parameters {
    uint64_t item_count;
    uint64_t *count;  /* one for all */
    uint64_t *frames; /* [env] */
    uint8_t *has_run; /* [env] */
} advance_parameters;

KERNEL_DECLARE(state_upload);
KERNEL_DECLARE(state_move);
KERNEL_DECLARE(state_advance);

#endif
