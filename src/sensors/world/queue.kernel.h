/* The meshes whose boxes a sieved ray meets, in the order in which it enters them.
 *
 * A robot's meshes lie within each other's boxes. Taken in order, all that start beyond a hit are
 * dropped at once. */
#ifndef SENSORS_WORLD_QUEUE_KERNEL_H
#define SENSORS_WORLD_QUEUE_KERNEL_H

#include "sensors/world/sieve.kernel.h"

/* A key is the rank of a distance, which is never negative, with a slot in its lowest bits. */
#define QUEUE_SLOT_BITS ((uint32_t)SIEVE_SLOTS * SIEVE_MAX_WORDS - 1)
#define QUEUE_END 0xffffffffU

enum { QUEUE_MAX_SORTED = 4 };

typedef struct mesh_queue {
    uint32_t sorted; /* how many keys are in use: a constant, so that they stay in registers */
    uint32_t keys[QUEUE_MAX_SORTED];
    slot_set rest; /* in any order; none is nearer than the last key */
} mesh_queue;

KERNEL_FUNCTION mesh_queue queue_empty(uint32_t sorted) {
    const mesh_queue empty = {sorted, {QUEUE_END, QUEUE_END, QUEUE_END, QUEUE_END}, slots_none()};
    return empty;
}

KERNEL_FUNCTION void queue_add(mesh_queue *queue, uint32_t slot, int32_t enter) {
    uint32_t key = ((uint32_t)enter & ~QUEUE_SLOT_BITS) | slot;
    KERNEL_UNROLLED
    for (uint32_t place = 0; place < queue->sorted; place++) {
        uint32_t held = queue->keys[place];
        queue->keys[place] = key < held ? key : held;
        key = key < held ? held : key;
    }
    if (key != QUEUE_END) {
        slots_put(&queue->rest, key & QUEUE_SLOT_BITS, true);
    }
}

KERNEL_FUNCTION bool queue_is_empty(const mesh_queue *queue) {
    return queue->keys[0] == QUEUE_END;
}

/* Whether a mesh may start at or before the rank `far`. Without its sign, no rank is QUEUE_END. */
KERNEL_FUNCTION bool queue_starts_by(const mesh_queue *queue, int32_t far) {
    return queue->keys[0] <= (((uint32_t)far | QUEUE_SLOT_BITS) & 0x7fffffffU);
}

/* Removes the first of a queue that is not empty. */
KERNEL_FUNCTION uint32_t queue_take(mesh_queue *queue) {
    uint32_t slot = queue->keys[0] & QUEUE_SLOT_BITS;
    KERNEL_UNROLLED
    for (uint32_t place = 1; place < queue->sorted; place++) {
        queue->keys[place - 1] = queue->keys[place];
    }
    uint32_t *last = &queue->keys[queue->sorted - 1];
    *last = slots_are_empty(&queue->rest) ? QUEUE_END
                                          : (*last & ~QUEUE_SLOT_BITS) | slots_take(&queue->rest);
    return slot;
}

#endif
