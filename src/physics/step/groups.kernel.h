/* Groups: the runs of rows and contacts that act on the same trees. A wide world colours them, so
 * that those of one colour share no tree and can be solved at once. */
#ifndef PHYSICS_STEP_GROUPS_KERNEL_H
#define PHYSICS_STEP_GROUPS_KERNEL_H

#include "physics/step/jacobian.kernel.h"

/* Rows and contacts are counted in one sequence here. */
KERNEL_FUNCTION tree_pair constraint_trees(const stepping *step, uint32_t index) {
    return index < step->rows ? row_at(step, index)->trees
                              : contact_at(step, index - step->rows)->trees;
}

KERNEL_FUNCTION bool starts_group(const stepping *step, uint32_t index) {
    if (index == 0) {
        return true;
    }
    tree_pair own = constraint_trees(step, index);
    tree_pair before = constraint_trees(step, index - 1);
    return own.first != before.first || own.second != before.second;
}

KERNEL_FUNCTION void find_groups(stepping *step) {
    uint32_t total = step->rows + step->contacts;
    step->groups = 0;
    KERNEL_ROLLED
    for (uint32_t base = 0; base < total; base += step->members.size) {
        uint32_t index = base + step->members.member;
        bool starts = index < total && starts_group(step, index);
        uint32_t group = team_place(&step->members, starts, &step->groups);
        if (starts) {
            step->work.group_starts[group] = index;
        }
    }
    if (step->members.member == 0) {
        step->work.group_starts[step->groups] = total;
    }
    team_sync(&step->members);
}

/* With only one tree to solve, there is one group and no list of them. */
KERNEL_FUNCTION group_work group_at(const stepping *step, uint32_t index) {
    tree_pair trees = {0, NO_INDEX};
    group_work group = {span_of(step, trees), 0, step->rows + step->contacts};
    if (step->sizes->groups) {
        group.first = step->work.group_starts[index];
        group.end = step->work.group_starts[index + 1];
        group.span = span_of(step, constraint_trees(step, group.first));
    }
    return group;
}

/* A tree remembers this many colours. Each later round has a colour of its own. */
enum { REMEMBERED_COLOURS = 32 };

#define GROUP_BITS 26U
#define SHUFFLE_BITS 12U

/* Later rounds outbid earlier ones. Within one, the trees decide, so that the order lasts while
 * other contacts come and go. */
KERNEL_FUNCTION uint64_t bid_of(uint32_t round, tree_pair trees, uint32_t group) {
    uint32_t hash = trees.first * 0x9e3779b1U + trees.second * 0x85ebca77U;
    hash = (hash ^ (hash >> 15U)) * 0xc2b2ae3dU;
    return ((uint64_t)(round + 1) << SHUFFLE_BITS | hash >> (32U - SHUFFLE_BITS)) << GROUP_BITS |
           group;
}

/* In the first half of a round, uncoloured groups bid for their trees. In the second, those that
 * won both take a colour. Says whether the group has to try again. */
KERNEL_FUNCTION bool colour_group(const stepping *step, uint32_t round, uint32_t half,
                                  uint32_t group) {
    const workspace *work = &step->work;
    if (work->group_colours[group] != NO_INDEX) {
        return false;
    }
    tree_pair trees = constraint_trees(step, work->group_starts[group]);
    uint32_t second = trees.second == NO_INDEX ? trees.first : trees.second;
    uint64_t bid = bid_of(round, trees, group);
    if (half == 0) {
        team_atomic_max(&work->tree_claims[trees.first], bid);
        team_atomic_max(&work->tree_claims[second], bid);
        return true;
    }
    if (work->tree_claims[trees.first] != bid || work->tree_claims[second] != bid) {
        return true;
    }
    uint32_t taken = work->tree_colours[trees.first] | work->tree_colours[second];
    uint32_t lowest = ~taken & (taken + 1);
    uint32_t colour = lowest ? kernel_count_bits(lowest - 1) : REMEMBERED_COLOURS + round;
    work->tree_colours[trees.first] |= lowest;
    work->tree_colours[second] |= lowest;
    work->group_colours[group] = colour;
    if (team_atomic_add(&work->colour_ends[colour], 1U) == 0) {
        team_atomic_max(&work->tally->colours, (uint64_t)colour + 1);
    }
    return false;
}

/* Turns the counts in `colour_ends` into starts, which the groups move to the ends. Their order
 * within a colour varies, and makes no difference. */
KERNEL_FUNCTION void sort_by_colour(stepping *step) {
    const workspace *work = &step->work;
    step->colours = (uint32_t)work->tally->colours;
    uint32_t end = 0;
    KERNEL_ROLLED
    for (uint32_t base = 0; base < step->colours; base += step->members.size) {
        uint32_t colour = base + step->members.member;
        uint32_t count = colour < step->colours ? work->colour_ends[colour] : 0;
        uint32_t start = team_place(&step->members, count, &end);
        if (colour < step->colours) {
            work->colour_ends[colour] = start;
        }
    }
    team_sync(&step->members);
    TEAM_FOR(group, &step->members, step->groups) {
        uint32_t *place = &work->colour_ends[work->group_colours[group]];
        work->coloured_groups[team_atomic_add(place, 1U)] = group_at(step, group);
    }
    team_sync(&step->members);
}

KERNEL_FUNCTION void colour_groups(stepping *step) {
    const workspace *work = &step->work;
    TEAM_FOR(tree, &step->members, step->sizes->counts.trees) {
        work->tree_claims[tree] = 0;
        work->tree_colours[tree] = 0;
    }
    TEAM_FOR(index, &step->members, step->groups + REMEMBERED_COLOURS) {
        work->colour_ends[index] = 0;
        if (index < step->groups) {
            work->group_colours[index] = NO_INDEX;
        }
    }
    if (step->members.member == 0) {
        work->tally->colours = 0;
    }
    team_sync(&step->members);
    bool is_open = true;
    KERNEL_ROLLED
    for (uint32_t turn = 0; is_open; turn++) {
        is_open = false;
        TEAM_FOR(group, &step->members, step->groups) {
            is_open |= colour_group(step, turn / 2, turn % 2, group);
        }
        is_open = team_any(&step->members, is_open); /* a wide team also waits here */
    }
    sort_by_colour(step);
}

#endif
