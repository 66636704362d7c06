/* Which shapes may collide at all. */
#ifndef PHYSICS_FILTER_KERNEL_H
#define PHYSICS_FILTER_KERNEL_H

#include "physics/model.kernel.h"

/* The first of `count` sorted pairs, `stride` bytes apart, that is not before `wanted`. */
KERNEL_FUNCTION uint32_t find_pair(const shape_pair *sorted, uint32_t count, uint64_t stride,
                                   shape_pair wanted) {
    uint32_t first = 0;
    while (first < count) {
        uint32_t middle = (first + count) / 2;
        if (pair_key(*(const shape_pair *)((const char *)sorted + middle * stride)) <
            pair_key(wanted)) {
            first = middle + 1;
        } else {
            count = middle;
        }
    }
    return first;
}

KERNEL_FUNCTION bool may_collide(const model_tables *tables, const model_counts *counts,
                                 shape_pair pair) {
    const shape_model *high = &tables->shapes[pair.high];
    const shape_model *low = &tables->shapes[pair.low];
    if (high->weld == low->weld ||
        !tables->groups_collide[(uint64_t)high->group * counts->groups + low->group]) {
        return false;
    }
    if (!high->collides_with_own_tree && low->link != NO_INDEX &&
        tables->links[high->link].tree == tables->links[low->link].tree) {
        return false;
    }
    uint32_t found = find_pair(tables->filtered, counts->filtered, sizeof pair, pair);
    return found == counts->filtered || pair_key(tables->filtered[found]) != pair_key(pair);
}

#endif
