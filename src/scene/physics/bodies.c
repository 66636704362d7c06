/* Rigid bodies, in the order of the stage, without their masses. */
#include "scene/physics/frames.h"
#include "scene/physics/section.h"

#define PHYSX_ANGULAR_DAMPING 0.05
#define DEPENETRATION_METERS_PER_SECOND 3.0

static void read_tuning(physics_reader *reader, physics_prim *at, scene_body *body) {
    section physx = open_section(reader, at, "PhysxRigidBodyAPI", "physxRigidBody:");
    body->linear_damping = (float)section_number(&physx, "linearDamping", NOT_NEGATIVE, 0);
    body->angular_damping = (float)section_number(&physx, "angularDamping", NOT_NEGATIVE,
                                                  physx.is_applied ? PHYSX_ANGULAR_DAMPING : 0);
    body->max_linear_velocity =
        (float)section_number(&physx, "maxLinearVelocity", BOUND_NOT_NEGATIVE, INFINITY);
    body->max_angular_velocity =
        (float)(section_number(&physx, "maxAngularVelocity", BOUND_NOT_NEGATIVE, INFINITY) *
                RADIANS_PER_DEGREE);
    body->max_depenetration_velocity =
        (float)section_number(&physx, "maxDepenetrationVelocity", BOUND_NOT_NEGATIVE,
                              DEPENETRATION_METERS_PER_SECOND * reader->meter);
    section mujoco = open_section(reader, at, NULL, "mjc:body:");
    double lift = section_number(&mujoco, "gravcomp", ANY_NUMBER, 0);
    if (lift != 0 && lift != 1) {
        omit(reader->load, at->prim, "mjc:body:gravcomp is ignored unless it is 0 or 1");
    }
    body->ignores_gravity = section_flag(&physx, "disableGravity", lift == 1);
}

/* Velocities are authored in the space of the body's translation: along its parent's axes. */
static vector3 read_velocity(const section *core, const char *name, const matrix4 *frame,
                             double unit) {
    vector3d own = scale3d(section_vector(core, name, ANY_NUMBER), unit);
    return vector_from_doubles(transform_direction(frame, own).at);
}

static void read_body(physics_reader *reader, physics_prim *at) {
    section core = open_section(reader, at, "PhysicsRigidBodyAPI", "physics:");
    matrix4 frame = frame_of_transform(&at->transform);
    matrix4 outer = at->parent && !at->resets_transform ? frame_of_transform(&at->parent->transform)
                                                        : matrix4_identity();
    scene_body body = {.prim = at->prim,
                       .placed = pose_of_frame(&frame),
                       .linear_velocity = read_velocity(&core, "velocity", &outer, 1),
                       .angular_velocity =
                           read_velocity(&core, "angularVelocity", &outer, RADIANS_PER_DEGREE),
                       .is_kinematic = section_flag(&core, "kinematicEnabled", false),
                       .tree = SCENE_NONE,
                       .parent = SCENE_NONE,
                       .joint = SCENE_NONE};
    bool is_enabled = section_flag(&core, "rigidBodyEnabled", true);
    if (!core.is_applied) {
        return;
    }
    read_tuning(reader, at, &body);
    at->owner = is_enabled ? at : NULL;
    if (!is_enabled) {
        return;
    }
    if (is_singular(&at->transform)) {
        REFUSE(reader, at, "xformOpOrder",
               "the body's world transform is singular; look for a scale of 0 on it or on an "
               "ancestor");
    }
    at->body = (uint32_t)reader->bodies.count;
    ARRAY_PUSH(reader->scratch, &reader->bodies, at);
    ARRAY_PUSH(reader->memory, &reader->physics->bodies, body);
}

void read_rigid_bodies(physics_reader *reader) {
    for (size_t index = 0; index < reader->load->prims.count; index++) {
        physics_prim *at = reader->load->prims.items[index];
        if (at->parent) {
            at->owner = at->resets_transform ? NULL : at->parent->owner;
            at->articulation = at->parent->articulation;
        }
        if (at->readings) {
            at->articulation =
                has_schema(at, "PhysicsArticulationRootAPI", NULL) ? at : at->articulation;
            read_body(reader, at);
        }
    }
}
