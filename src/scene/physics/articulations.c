/* Which prim names each tree as an articulation, and what depends on a body's place in its tree. */
#include "scene/physics/section.h"

/* The API on a body or joint itself, or else on an ancestor of one. */
static physics_prim *find_root(const physics_reader *reader, const scene_tree *tree) {
    const scene_body *bodies = reader->physics->bodies.items;
    physics_prim *above = NULL;
    bool has_joint = false;
    for (uint32_t body = tree->first_body; body < tree->first_body + tree->body_count; body++) {
        uint32_t joint = bodies[body].joint;
        physics_prim *parts[] = {reader->bodies.items[body],
                                 joint == SCENE_NONE ? NULL : reader->joints.items[joint]};
        has_joint = has_joint || parts[1];
        for (int part = 0; part < 2 && parts[part]; part++) {
            if (parts[part]->articulation == parts[part]) {
                return parts[part];
            }
            above = above ? above : parts[part]->articulation;
        }
    }
    return has_joint ? above : NULL;
}

static void read_root(physics_reader *reader, physics_prim *root, scene_tree *tree) {
    open_section(reader, root, "PhysicsArticulationRootAPI", "");
    section physx = open_section(reader, root, NULL, "physxArticulation:");
    section newton = open_section(reader, root, NULL, "newton:");
    section_property(&newton, "jointsAddMobility"); /* chain_joints reads it where it counts */
    tree->articulation = root->prim;
    tree->collides_with_itself = section_flag(&physx, "enabledSelfCollisions",
                                              section_flag(&newton, "selfCollisionEnabled", true));
}

void read_articulation_roots(physics_reader *reader) {
    for (size_t index = 0; index < reader->physics->trees.count; index++) {
        scene_tree *tree = &reader->physics->trees.items[index];
        physics_prim *root = find_root(reader, tree);
        if (root) {
            read_root(reader, root, tree);
        }
    }
    for (size_t index = 0; index < reader->bodies.count; index++) {
        const scene_body *body = &reader->physics->bodies.items[index];
        if (body->joint != SCENE_NONE &&
            (isfinite(body->max_linear_velocity) || isfinite(body->max_angular_velocity))) {
            omit(reader->load, body->prim,
                 "maxLinearVelocity and maxAngularVelocity are ignored on a body that hangs from a "
                 "joint; set physxJoint:maxJointVelocity");
        }
    }
}
