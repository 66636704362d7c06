/* Pairs of colliders that PhysicsFilteredPairsAPI or a joint keeps apart. */
#include "scene/physics/pairs.h"

#include <stdlib.h>

#include "scene/physics/joints.h"
#include "scene/physics/section.h"

#define MAX_FILTERED_PAIRS 3e7

void keep_colliders_apart(physics_reader *reader, const physics_prim *at, const index_list *first,
                          const index_list *second) {
    scene_physics *physics = reader->physics;
    if ((double)reader->pairs.count + (double)first->count * (double)second->count >
        MAX_FILTERED_PAIRS) {
        REFUSE(reader, at, NULL,
               "more than 30,000,000 pairs of colliders are filtered; use a few large collision "
               "groups instead");
        return;
    }
    for (size_t index = 0; index < first->count * second->count; index++) {
        uint32_t one = first->items[index / second->count];
        uint32_t other = second->items[index % second->count];
        if (physics->colliders.items[one].body != physics->colliders.items[other].body) {
            ARRAY_PUSH(reader->scratch, &reader->pairs,
                       one > other ? (scene_pair){one, other} : (scene_pair){other, one});
        }
    }
}

/* A body moves its own colliders, and an articulation root that is no body moves its trees'. */
static void list_moved_colliders(physics_reader *reader) {
    const scene_physics *physics = reader->physics;
    for (uint32_t index = 0; index < reader->colliders.count; index++) {
        physics_prim *owner = reader->colliders.items[index]->owner;
        if (!owner) {
            continue;
        }
        ARRAY_PUSH(reader->scratch, &owner->moved_colliders, index);
        const usd_prim *marked =
            physics->trees.items[physics->bodies.items[owner->body].tree].articulation;
        physics_prim *root =
            marked ? string_map_get(&reader->prims_by_path, usd_prim_path(marked)) : NULL;
        if (root && root->body == SCENE_NONE) {
            ARRAY_PUSH(reader->scratch, &root->moved_colliders, index);
        }
    }
}

static index_list colliders_below(physics_reader *reader, const physics_prim *at,
                                  bool only_static) {
    index_list found = {0};
    for (uint32_t index = at->first_collider; index < at->end_collider; index++) {
        if (!only_static || !reader->colliders.items[index]->owner) {
            ARRAY_PUSH(reader->scratch, &found, index);
        }
    }
    return found;
}

static index_list colliders_named_by(physics_reader *reader, const physics_prim *at) {
    return at->body != SCENE_NONE || at->moved_colliders.count ? at->moved_colliders
                                                               : colliders_below(reader, at, false);
}

static void read_pairs_of(physics_reader *reader, physics_prim *at) {
    section core = open_section(reader, at, "PhysicsFilteredPairsAPI", "physics:");
    physics_prim_list targets = section_targets(&core, "filteredPairs");
    index_list own = targets.count ? colliders_named_by(reader, at) : (index_list){0};
    for (size_t index = 0; index < targets.count; index++) {
        index_list others = colliders_named_by(reader, targets.items[index]);
        keep_colliders_apart(reader, at, &own, &others);
    }
}

static bool is_above(const physics_prim *ancestor, const physics_prim *at) {
    while (at && at != ancestor) {
        at = at->parent;
    }
    return at != NULL;
}

static index_list colliders_jointed(physics_reader *reader, const physics_prim *target,
                                    const physics_prim *other) {
    if (target->owner) {
        return target->owner->moved_colliders;
    }
    if (!is_above(target, other)) {
        return colliders_below(reader, target, true);
    }
    /* A prim that holds the other side stands for the world, whose floor has to stay solid. */
    index_list own = {0};
    if (target->collider != SCENE_NONE) {
        ARRAY_PUSH(reader->scratch, &own, target->collider);
    }
    return own;
}

static void read_joint_pairs(physics_reader *reader, physics_prim *at) {
    section core = open_section(reader, at, NULL, "physics:");
    const physics_prim *first = joint_target(reader, at, 0);
    const physics_prim *second = joint_target(reader, at, 1);
    if (!section_flag(&core, "collisionEnabled", false) && first && second) {
        index_list own = colliders_jointed(reader, first, second);
        index_list others = colliders_jointed(reader, second, first);
        keep_colliders_apart(reader, at, &own, &others);
    }
}

static int compare_pairs(const void *first, const void *second) {
    const scene_pair *left = first;
    const scene_pair *right = second;
    if (left->high != right->high) {
        return left->high < right->high ? -1 : 1;
    }
    return (left->low > right->low) - (left->low < right->low);
}

void read_filtered_pairs(physics_reader *reader) {
    list_moved_colliders(reader);
    for (size_t index = 0; index < reader->authored.count; index++) {
        read_pairs_of(reader, reader->authored.items[index]);
    }
    for (size_t index = 0; index < reader->joints.count; index++) {
        read_joint_pairs(reader, reader->joints.items[index]);
    }
    scene_pair *pairs = reader->pairs.items;
    if (reader->pairs.count) {
        qsort(pairs, reader->pairs.count, sizeof *pairs, compare_pairs);
    }
    for (size_t index = 0; index < reader->pairs.count; index++) {
        if (!index || compare_pairs(&pairs[index - 1], &pairs[index])) {
            ARRAY_PUSH(reader->memory, &reader->physics->filtered_pairs, pairs[index]);
        }
    }
}
