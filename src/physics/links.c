/* The scene's bodies and joints as links, dofs and trees. */
#include "physics/step/work.kernel.h"
#include "physics/world.h"

_Static_assert(NO_INDEX == SCENE_NONE && (int)FIRST_TURN == (int)JOINT_TURN_X &&
                   (int)DRIVE_KIND_ACCELERATION == (int)DRIVE_ACCELERATION,
               "kernels number things as the scene does");

typedef struct link_builder {
    physics *world;
    arena *memory;
    link_model *links;
    tree_model *trees;
    ARRAY(dof_model) dofs;
    string_list dof_names;
} link_builder;

joint_frames frames_of_joint(const scene_joint *joint) {
    /* By a bit for each turn that moves. */
    static const uint8_t orders[8][3] = {{0, 1, 2}, {0, 1, 2}, {1, 2, 0}, {0, 2, 1},
                                         {2, 0, 1}, {0, 1, 2}, {1, 0, 2}, {0, 1, 2}};
    uint32_t moving = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        moving |= (uint32_t)joint->axes[FIRST_TURN + axis].moves << axis;
    }
    const uint8_t *order = orders[moving];
    return (joint_frames){
        {joint->frames[0], joint->frames[1]}, {order[0], order[1], order[2]}, joint->is_ball};
}

static uint32_t moving_axes(const scene_joint *joint) {
    uint32_t count = 0;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        count += joint->axes[axis].moves;
    }
    return count;
}

joint_motion motion_of_joint(const scene_joint *joint) {
    const scene_joint_axis *axes = joint->axes;
    bool slides = axes[0].moves || axes[1].moves || axes[2].moves;
    if (moving_axes(joint) == 1) {
        return slides ? MOTION_SLIDER : MOTION_HINGE;
    }
    return !slides && moving_axes(joint) == 3 ? MOTION_BALL : MOTION_OTHER;
}

static void add_dofs(link_builder *build, uint32_t index, const scene_joint *joint) {
    static const char *const names[] = {"transX", "transY", "transZ", "rotX", "rotY", "rotZ"};
    static const uint32_t sequences[3][AXIS_COUNT] = {
        {0, 1, 2, 3, 4, 5}, {5, 4, 3, 0, 1, 2}, {3, 4, 5, 0, 1, 2}};
    link_model *link = &build->links[index];
    const uint32_t *sequence = sequences[link->sign > 0 ? 0 : 1 + joint->is_ball];
    const char *path = usd_prim_path(joint->prim);
    for (const uint32_t *axis = sequence; axis < sequence + AXIS_COUNT; axis++) {
        if (!joint->axes[*axis].moves) {
            continue;
        }
        ARRAY_PUSH(build->memory, &build->dofs,
                   (dof_model){index, link->first_slot + link->slot_count, *axis,
                               joint->axes[*axis].drive});
        ARRAY_PUSH(build->memory, &build->dof_names,
                   moving_axes(joint) > 1
                       ? string_format(build->memory, "%s:%s", path, names[*axis])
                       : path);
        link->axes |= *axis << (AXIS_BITS * link->slot_count++);
    }
}

static void add_link(link_builder *build, uint32_t index, uint32_t first_slot) {
    const scene_physics *authored = &build->world->model->physics;
    const scene_body *body = &authored->bodies.items[index];
    link_model *link = &build->links[index];
    *link = (link_model){.parent = body->parent,
                         .first_child = NO_INDEX,
                         .next_sibling = NO_INDEX,
                         .kind = body->is_kinematic ? LINK_KINEMATIC : LINK_FREE,
                         .first_slot = first_slot,
                         .first_dof = (uint32_t)build->dofs.count,
                         .tree = body->tree,
                         .sign = 1,
                         .is_animated = body->is_kinematic && body->motion,
                         .linear_damping = body->linear_damping,
                         .angular_damping = body->angular_damping,
                         .max_linear_velocity = body->max_linear_velocity,
                         .max_angular_velocity = body->max_angular_velocity,
                         .max_depenetration_velocity = body->max_depenetration_velocity};
    if (body->joint != SCENE_NONE) {
        const scene_joint *joint = &authored->joints.items[body->joint];
        link->joint = frames_of_joint(joint);
        if (joint->bodies[0] == index) {
            link->sign = -1;
            link->joint.frames[0] = joint->frames[1];
            link->joint.frames[1] = joint->frames[0];
        }
        add_dofs(build, index, joint);
        link->kind = link->slot_count || body->parent != SCENE_NONE ? LINK_JOINTED : LINK_FIXED;
    } else if (link->kind == LINK_FREE) {
        link->slot_count = AXIS_COUNT;
    }
    uint32_t parent_weld = link->parent == NO_INDEX ? NO_INDEX : build->links[link->parent].weld;
    link->weld = link->slot_count ? index : parent_weld;
}

static void measure_tree(link_builder *build, tree_model *tree) {
    const scene_body *bodies = build->world->model->physics.bodies.items + tree->first_link;
    double mass = 0;
    double inertia = 0;
    for (const scene_body *body = bodies; body < bodies + tree->link_count; body++) {
        vector3 arm = subtract(body->placed.position, bodies->placed.position);
        if (build->links[tree->first_link + (body - bodies)].weld != NO_INDEX) {
            mass += body->mass;
            inertia += largest(body->inertia) + body->mass * dot(arm, arm);
        }
    }
    tree->inverse_mass = mass > 0 ? (float)(1 / mass) : 0;
    tree->inverse_inertia = inertia > 0 ? (float)(1 / inertia) : 0;
}

static heddle_status add_tree(link_builder *build, uint32_t index) {
    const scene_physics *authored = &build->world->model->physics;
    const scene_tree *source = &authored->trees.items[index];
    model_counts *counts = &build->world->counts;
    tree_model *tree = &build->trees[index];
    *tree = (tree_model){.first_quad = counts->quads,
                         .first_link = source->first_body,
                         .link_count = source->body_count,
                         .first_dof = (uint32_t)build->dofs.count};
    uint32_t slots = 0;
    for (uint32_t link = tree->first_link; link < tree->first_link + tree->link_count; link++) {
        add_link(build, link, QUAD * tree->first_quad + slots);
        slots += build->links[link].slot_count;
        counts->kinematic_links += build->links[link].kind == LINK_KINEMATIC;
    }
    if (slots > MAX_TREE_SLOTS) {
        return USD_FAIL(authored->bodies.items[tree->first_link].prim, NULL,
                        "the bodies jointed to this one have %u degrees of freedom, over the limit "
                        "of %d; set physics:excludeFromArticulation on some joints",
                        slots, MAX_TREE_SLOTS);
    }
    tree->quad_count = divide_up(slots, QUAD);
    tree->dof_count = (uint32_t)build->dofs.count - tree->first_dof;
    counts->quads += tree->quad_count;
    measure_tree(build, tree);
    return HEDDLE_OK;
}

static bool is_pivoted_on_still_ground(const link_model *links, const link_model *link) {
    bool is_still = link->parent == NO_INDEX;
    if (!is_still && links[link->parent].weld == NO_INDEX) {
        const link_model *root = &links[link->parent];
        while (root->parent != NO_INDEX) {
            root = &links[root->parent];
        }
        is_still = root->kind == LINK_FIXED;
    }
    return is_still && link->joint.is_ball && link->slot_count == 3;
}

static void connect_children(link_model *links, uint32_t count) {
    for (uint32_t left = count; left > 0; left--) {
        link_model *link = &links[left - 1];
        link->spins_alone = link->first_child == NO_INDEX &&
                            (link->kind == LINK_FREE || is_pivoted_on_still_ground(links, link));
        if (link->parent != NO_INDEX) {
            link->next_sibling = links[link->parent].first_child;
            links[link->parent].first_child = left - 1;
        }
    }
}

static void sort_by_level(physics *world, arena *memory) {
    uint32_t count = world->counts.links;
    uint32_t *depths = ARENA_NEW(memory, uint32_t, count);
    uint32_t *starts = ARENA_NEW(memory, uint32_t, count + 2);
    uint32_t *sorted = ARENA_NEW(memory, uint32_t, count);
    for (uint32_t link = 0; link < count; link++) {
        uint32_t parent = world->host.links[link].parent;
        depths[link] = parent == NO_INDEX ? 0 : depths[parent] + 1;
        world->counts.levels += starts[depths[link] + 2]++ == 0;
    }
    for (uint32_t level = 1; level < world->counts.levels; level++) {
        starts[level + 1] += starts[level];
    }
    for (uint32_t link = 0; link < count; link++) {
        sorted[starts[depths[link] + 1]++] = link;
    }
    world->host.level_starts = starts;
    world->host.level_links = sorted;
}

heddle_status build_links(physics *world) {
    const scene_physics *authored = &world->model->physics;
    arena *memory = frame_memory(world->owner);
    link_builder build = {.world = world,
                          .memory = memory,
                          .links = ARENA_NEW(memory, link_model, authored->bodies.count),
                          .trees = ARENA_NEW(memory, tree_model, authored->trees.count)};
    world->counts.links = (uint32_t)authored->bodies.count;
    world->counts.trees = (uint32_t)authored->trees.count;
    for (uint32_t tree = 0; tree < world->counts.trees; tree++) {
        TRY(add_tree(&build, tree));
    }
    connect_children(build.links, world->counts.links);
    world->counts.dofs = (uint32_t)build.dofs.count;
    world->host.links = build.links;
    world->host.trees = build.trees;
    world->host.dofs = build.dofs.items;
    world->dof_names = build.dof_names.items;
    sort_by_level(world, memory);
    return HEDDLE_OK;
}
