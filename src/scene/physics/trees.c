/* The spanning forest of the joints, and the order of the bodies that follows from it. */
#include "scene/physics/joints.h"

typedef struct forest {
    physics_reader *reader;
    scene_body *bodies; /* in the order of the stage */
    scene_joint *joints;
    index_list *joints_of; /* [body] those that could be edges of a tree, in order */
    uint32_t *roots;       /* [body] SCENE_NONE until a tree takes it */
    /* Joints that lead out of the tree in hand: from body0 to body1, and the other way. */
    struct {
        index_list joints;
        size_t next;
    } queues[2];
} forest;

static void take_body(forest *grown, uint32_t body, uint32_t parent, uint32_t joint) {
    grown->roots[body] = parent == SCENE_NONE ? body : grown->roots[parent];
    grown->bodies[body].parent = parent;
    grown->bodies[body].joint = joint;
    for (size_t index = 0; index < grown->joints_of[body].count; index++) {
        uint32_t next = grown->joints_of[body].items[index];
        int side = grown->joints[next].bodies[1] == body;
        ARRAY_PUSH(grown->reader->scratch, &grown->queues[side].joints, next);
    }
}

/* Does nothing if the body is in a tree already. */
static void grow_tree(forest *grown, uint32_t root, uint32_t joint_to_world) {
    if (grown->roots[root] != SCENE_NONE) {
        return;
    }
    take_body(grown, root, SCENE_NONE, joint_to_world);
    for (;;) {
        int side = grown->queues[0].next == grown->queues[0].joints.count;
        if (grown->queues[side].next == grown->queues[side].joints.count) {
            return;
        }
        uint32_t joint = grown->queues[side].joints.items[grown->queues[side].next++];
        const uint32_t *ends = grown->joints[joint].bodies;
        if (is_dynamic_body(grown->reader, ends[!side]) &&
            grown->roots[ends[!side]] == SCENE_NONE) {
            take_body(grown, ends[!side], ends[side], joint);
        }
    }
}

/* Fixed joints come first, and of each kind those whose body0 is the world. */
static void grow_from_world(forest *grown) {
    for (int pass = 0; pass < 4; pass++) {
        int side = pass % 2;
        for (uint32_t index = 0; index < grown->reader->joints.count; index++) {
            const scene_joint *joint = &grown->joints[index];
            if (!joint->closes_loop && joint->bodies[side] == SCENE_NONE &&
                (pass >= 2 || !count_moving_axes(joint))) {
                grow_tree(grown, joint->bodies[!side], index);
            }
        }
    }
}

static bool is_kinematic(const forest *grown, uint32_t body) {
    return grown->bodies[body].is_kinematic;
}

static bool is_marked_as_root(const forest *grown, uint32_t body) {
    const physics_prim *at = grown->reader->bodies.items[body];
    return at->articulation == at;
}

static bool is_no_child(const forest *grown, uint32_t body) {
    for (size_t index = 0; index < grown->joints_of[body].count; index++) {
        if (grown->joints[grown->joints_of[body].items[index]].bodies[1] == body) {
            return false;
        }
    }
    return true;
}

/* From every body, if there is no condition. */
static void grow_from_bodies(forest *grown, bool (*condition)(const forest *, uint32_t)) {
    for (uint32_t body = 0; body < grown->reader->bodies.count; body++) {
        if (!condition || condition(grown, body)) {
            grow_tree(grown, body, SCENE_NONE);
        }
    }
}

/* Appends the tree's bodies, depth first, and gives their prims the new numbers. */
static void list_tree(const forest *grown, uint32_t root, physics_prim_list *listed,
                      index_list *stack) {
    physics_reader *reader = grown->reader;
    scene_tree tree = {.first_body = (uint32_t)listed->count, .collides_with_itself = true};
    ARRAY_PUSH(reader->scratch, stack, root);
    while (stack->count) {
        uint32_t body = stack->items[--stack->count];
        grown->bodies[body].tree = (uint32_t)reader->physics->trees.count;
        reader->bodies.items[body]->body = tree.first_body + tree.body_count++;
        ARRAY_PUSH(reader->scratch, listed, reader->bodies.items[body]);
        for (size_t index = grown->joints_of[body].count; index-- > 0;) {
            uint32_t joint = grown->joints_of[body].items[index];
            const uint32_t *ends = grown->joints[joint].bodies;
            uint32_t other = ends[ends[0] == body];
            if (other != SCENE_NONE && grown->bodies[other].joint == joint) {
                ARRAY_PUSH(reader->scratch, stack, other);
            }
        }
    }
    ARRAY_PUSH(reader->memory, &reader->physics->trees, tree);
}

static uint32_t new_number(const physics_reader *reader, uint32_t body) {
    return body == SCENE_NONE ? body : reader->bodies.items[body]->body;
}

static void renumber(const forest *grown) {
    physics_reader *reader = grown->reader;
    for (size_t index = 0; index < reader->joints.count; index++) {
        scene_joint *joint = &grown->joints[index];
        joint->closes_loop = true;
        joint->bodies[0] = new_number(reader, joint->bodies[0]);
        joint->bodies[1] = new_number(reader, joint->bodies[1]);
    }
    scene_body *old =
        arena_copy(reader->scratch, grown->bodies, reader->bodies.count * sizeof *old);
    for (uint32_t body = 0; body < reader->bodies.count; body++) {
        old[body].parent = new_number(reader, old[body].parent);
        if (old[body].joint != SCENE_NONE) {
            grown->joints[old[body].joint].closes_loop = false;
        }
        grown->bodies[new_number(reader, body)] = old[body];
    }
}

void form_joint_trees(physics_reader *reader) {
    size_t count = reader->bodies.count;
    if (!count) {
        return;
    }
    forest grown = {.reader = reader,
                    .bodies = reader->physics->bodies.items,
                    .joints = reader->physics->joints.items,
                    .joints_of = ARENA_NEW(reader->scratch, index_list, count),
                    .roots = ARENA_NEW(reader->scratch, uint32_t, count)};
    for (size_t body = 0; body < count; body++) {
        grown.roots[body] = SCENE_NONE;
    }
    for (uint32_t index = 0; index < reader->joints.count; index++) {
        for (int side = 0; side < 2; side++) {
            uint32_t body = grown.joints[index].bodies[side];
            if (body != SCENE_NONE && !grown.joints[index].closes_loop) {
                ARRAY_PUSH(reader->scratch, &grown.joints_of[body], index);
            }
        }
    }
    grow_from_bodies(&grown, is_kinematic);
    grow_from_world(&grown);
    grow_from_bodies(&grown, is_marked_as_root);
    grow_from_bodies(&grown, is_no_child);
    grow_from_bodies(&grown, NULL);

    physics_prim_list listed = {0};
    index_list stack = {0};
    for (size_t body = 0; body < count; body++) {
        if (grown.bodies[body].tree == SCENE_NONE) {
            list_tree(&grown, grown.roots[body], &listed, &stack);
        }
    }
    renumber(&grown);
    reader->bodies = listed;
}
