#include "scene/physics/axes.h"

const char *const joint_axis_names[JOINT_AXIS_COUNT + 1] = {"transX", "transY", "transZ", "rotX",
                                                            "rotY",   "rotZ",   NULL};

double joint_axis_unit(uint32_t axis) {
    return axis >= JOINT_TURN_X ? RADIANS_PER_DEGREE : 1;
}

scene_joint_axis free_joint_axis(void) {
    return (scene_joint_axis){.moves = true,
                              .limits = {-INFINITY, INFINITY},
                              .max_force = INFINITY,
                              .drive_model = {0, INFINITY, 0},
                              .max_velocity = INFINITY};
}

static void read_drive(const section *drive, double unit, scene_joint_axis *axis) {
    static const char *const types[] = {"force", "acceleration", NULL};
    bool accelerates = section_choice(drive, "type", types);
    axis->drive = !drive->is_applied ? DRIVE_NONE : accelerates ? DRIVE_ACCELERATION : DRIVE_FORCE;
    axis->stiffness = section_gain(drive, "stiffness", 1 / unit);
    axis->damping = section_gain(drive, "damping", 1 / unit);
    axis->target_position = (float)(section_number(drive, "targetPosition", ANY_NUMBER, 0) * unit);
    axis->target_velocity = (float)(section_number(drive, "targetVelocity", ANY_NUMBER, 0) * unit);
    /* A URDF must give an effort, so 0 stands for no limit. */
    section urdf = open_section(drive->reader, drive->at, NULL, "urdf:limit:");
    double effort = section_number(&urdf, "effort", ANY_BOUND, 0);
    axis->max_force = (float)section_number(drive, "maxForce", BOUND_NOT_NEGATIVE,
                                            effort > 0 ? effort : INFINITY);
}

static void read_envelope(const section *envelope, double unit, float *model) {
    model[0] = section_gain(envelope, "speedEffortGradient", unit);
    model[1] =
        (float)(section_number(envelope, "maxActuatorVelocity", BOUND_NOT_NEGATIVE, INFINITY) *
                unit);
    model[2] = section_gain(envelope, "velocityDependentResistance", 1 / unit);
}

static void read_state(const section *state, double unit, scene_joint_axis *axis) {
    axis->has_position = section_has(state, "position");
    axis->has_velocity = section_has(state, "velocity");
    axis->position = (float)(section_number(state, "position", ANY_NUMBER, 0) * unit);
    axis->velocity = (float)(section_number(state, "velocity", ANY_NUMBER, 0) * unit);
}

/* Each engine has its own words for these. Of two that are authored, the later one here counts. */
static void read_passive_terms(const section *own, double unit, scene_joint_axis *axis) {
    section mujoco = open_section(own->reader, own->at, NULL, "mjc:");
    section newton = open_section(own->reader, own->at, NULL, "newton:");
    /* Robots often author these without applying PhysxJointAPI. */
    section physx = open_section(own->reader, own->at, NULL, "physxJoint:");

    double armature = section_number(&mujoco, "armature", NOT_NEGATIVE, 0);
    armature = section_number(&newton, "armature", NOT_NEGATIVE, armature);
    armature = section_number(&physx, "armature", NOT_NEGATIVE, armature);
    axis->armature = (float)section_number(own, "armature", NOT_NEGATIVE, armature);

    double speed = section_number(&newton, "velocityLimit", BOUND_NOT_NEGATIVE, INFINITY);
    speed = section_number(&physx, "maxJointVelocity", BOUND_NOT_NEGATIVE, speed);
    speed = section_number(own, "maxJointVelocity", BOUND_NOT_NEGATIVE, speed);
    axis->max_velocity = (float)(speed * unit);

    /* MuJoCo's alone is per radian. */
    double viscous = section_number(&mujoco, "damping", NOT_NEGATIVE, 0) * unit;
    viscous = section_number(&newton, "damping", NOT_NEGATIVE, viscous);
    viscous = section_number(own, "viscousFrictionCoefficient", NOT_NEGATIVE, viscous);
    axis->friction[2] = (float)(viscous / unit);

    double dry = section_number(&mujoco, "frictionloss", NOT_NEGATIVE, 0);
    dry = section_number(&newton, "friction", NOT_NEGATIVE, dry);
    double coefficient = section_number(&physx, "jointFriction", NOT_NEGATIVE, 0);
    if (coefficient > 0 && !section_has(own, "staticFrictionEffort")) {
        omit(own->reader->load, own->at->prim,
             "physxJoint:jointFriction is taken as an effort, not as a share of the joint's load; "
             "use PhysxJointAxisAPI");
        dry = coefficient;
    }
    double sliding = section_number(own, "dynamicFrictionEffort", NOT_NEGATIVE, dry);
    axis->friction[0] = (float)section_number(own, "staticFrictionEffort", NOT_NEGATIVE, sliding);
    axis->friction[1] = (float)sliding;
}

/* MuJoCo's stiffness is per radian, whatever the unit of its angles. */
static void read_spring(physics_reader *reader, physics_prim *at, double unit,
                        scene_joint_axis *axis) {
    section mujoco = open_section(reader, at, NULL, "mjc:");
    axis->spring_stiffness = section_gain(&mujoco, "stiffness", 1);
    if (has_type(at, "PhysicsRevoluteJoint") || has_type(at, "PhysicsPrismaticJoint")) {
        unit = reader->has_radians ? 1 : unit;
        axis->spring_position = (float)(section_number(&mujoco, "springref", ANY_NUMBER, 0) * unit);
        axis->reference = (float)(section_number(&mujoco, "ref", ANY_NUMBER, 0) * unit);
    }
}

void read_joint_axis(physics_reader *reader, physics_prim *at, const char *instance, double unit,
                     scene_joint_axis *axis) {
    section drive = open_instance(reader, at, "PhysicsDriveAPI", instance, "drive:*:physics:");
    section envelope = open_instance(reader, at, "PhysxDrivePerformanceEnvelopeAPI", instance,
                                     "physxDrivePerformanceEnvelope:*:");
    section state = open_instance(reader, at, "PhysicsJointStateAPI", instance, "state:*:physics:");
    section own = open_instance(reader, at, "PhysxJointAxisAPI", instance, "physxJointAxis:*:");
    read_drive(&drive, unit, axis);
    read_envelope(&envelope, unit, axis->drive_model);
    read_state(&state, unit, axis);
    read_passive_terms(&own, unit, axis);
    read_spring(reader, at, unit, axis);
}
