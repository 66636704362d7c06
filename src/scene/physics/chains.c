/* MuJoCo gives a body any number of joints, which act one after another. USD would close a loop
 * with each but the first, so a link of next to no mass goes between each two. */
#include "scene/physics/section.h"

/* Of the mass and inertia of the body that the joints move. */
#define SPACER_SHARE 1e-6F

static bool adds_mobility(physics_reader *reader, const physics_prim *at,
                          const scene_joint *joint) {
    if (joint->closes_loop || !is_dynamic_body(reader, joint->bodies[1])) {
        return false;
    }
    physics_prim *root = reader->bodies.items[joint->bodies[1]]->articulation;
    if (!root || has_schema(at, "MjcJointAPI", NULL)) {
        return has_schema(at, "MjcJointAPI", NULL);
    }
    section newton = open_section(reader, root, NULL, "newton:");
    return section_flag(&newton, "jointsAddMobility", false);
}

/* The new link bears the name of the joint that leads to it. */
static void insert_spacer(physics_reader *reader, scene_joint *earlier, scene_joint *later) {
    physics_prim *moved = reader->bodies.items[later->bodies[1]];
    scene_body body = reader->physics->bodies.items[moved->body];
    body.prim = earlier->prim;
    body.linear_velocity = body.angular_velocity = splat(0);
    physics_prim *spacer = ARENA_NEW(reader->scratch, physics_prim, 1);
    *spacer = (physics_prim){.prim = earlier->prim,
                             .articulation = moved->articulation,
                             .body = (uint32_t)reader->bodies.count,
                             .spaces = moved};
    earlier->bodies[1] = later->bodies[0] = spacer->body;
    later->frames[0] = later->frames[1];
    ARRAY_PUSH(reader->scratch, &reader->bodies, spacer);
    ARRAY_PUSH(reader->memory, &reader->physics->bodies, body);
}

/* Moves frame 0 back, so that a position counts from mjc:ref in the authored pose. */
static void apply_references(scene_joint *joint) {
    for (uint32_t axis = 0; axis < JOINT_AXIS_COUNT; axis++) {
        float back = -joint->axes[axis].reference;
        if (back != 0) {
            vector3 along = axis_vector(axis % JOINT_TURN_X);
            bool turns = axis >= JOINT_TURN_X;
            pose shift =
                pose_of(scale(along, turns ? 0 : back), rotation_about(along, turns ? back : 0));
            joint->frames[0] = pose_multiply(joint->frames[0], shift);
        }
    }
}

void chain_joints(physics_reader *reader) {
    struct chain {
        scene_joint *last;
        uint32_t parent;
    } *chains = ARENA_NEW(reader->scratch, struct chain, reader->bodies.count);
    for (size_t index = 0; index < reader->joints.count; index++) {
        scene_joint *joint = &reader->physics->joints.items[index];
        if (adds_mobility(reader, reader->joints.items[index], joint)) {
            struct chain *chain = &chains[joint->bodies[1]];
            if (!chain->last) {
                *chain = (struct chain){joint, joint->bodies[0]};
            } else if (chain->parent == joint->bodies[0]) {
                insert_spacer(reader, chain->last, joint);
                chain->last = joint;
            }
        }
        apply_references(joint);
    }
}

void weigh_spacers(physics_reader *reader) {
    scene_body *bodies = reader->physics->bodies.items;
    for (size_t index = 0; index < reader->bodies.count; index++) {
        const physics_prim *moved = reader->bodies.items[index]->spaces;
        if (moved) {
            bodies[index].mass = SPACER_SHARE * bodies[moved->body].mass;
            bodies[index].inertia = scale(bodies[moved->body].inertia, SPACER_SHARE);
            bodies[index].mass_frame = bodies[moved->body].mass_frame;
        }
    }
}
