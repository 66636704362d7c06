/* Joints: what they connect, and which of their axes move. */
#include "scene/physics/joints.h"

#include "scene/physics/axes.h"
#include "scene/physics/frames.h"

/* Three hinges lose an axis when the middle one reaches a right angle. */
#define HINGES_MAX_PITCH (float)(85 * RADIANS_PER_DEGREE)

static const char *const axis_letters[] = {"X", "Y", "Z", NULL};

static void read_single_axis(const section *core, uint32_t first_axis, const char *instance,
                             scene_joint *joint) {
    uint32_t index = first_axis + (uint32_t)section_choice(core, "axis", axis_letters);
    scene_joint_axis *axis = &joint->axes[index];
    axis->moves = true;
    section_limits(core, "lowerLimit", "upperLimit", joint_axis_unit(index), axis->limits);
    read_joint_axis(core->reader, core->at, instance, joint_axis_unit(index), axis);
}

static void read_revolute(const section *core, scene_joint *joint) {
    read_single_axis(core, JOINT_TURN_X, "angular", joint);
}

static void read_prismatic(const section *core, scene_joint *joint) {
    read_single_axis(core, JOINT_SLIDE_X, "linear", joint);
}

/* A negative one is no limit. */
static float read_reach(const section *core, const char *name, double unit) {
    double reach = section_number(core, name, ANY_BOUND, -1);
    return reach < 0 ? INFINITY : (float)(reach * unit);
}

static void read_spherical(const section *core, scene_joint *joint) {
    joint->is_ball = true;
    joint->cone_axis = (uint32_t)section_choice(core, "axis", axis_letters);
    /* A swing towards the next axis is a swing about the one after it. */
    joint->cone_angles[1] = read_reach(core, "coneAngle0Limit", RADIANS_PER_DEGREE);
    joint->cone_angles[0] = read_reach(core, "coneAngle1Limit", RADIANS_PER_DEGREE);
    for (uint32_t axis = JOINT_TURN_X; axis < JOINT_AXIS_COUNT; axis++) {
        joint->axes[axis] = free_joint_axis();
        read_joint_axis(core->reader, core->at, joint_axis_names[axis], RADIANS_PER_DEGREE,
                        &joint->axes[axis]);
    }
}

static void read_distance(const section *core, scene_joint *joint) {
    joint->is_distance = true;
    joint->closes_loop = true;
    for (uint32_t axis = 0; axis < JOINT_AXIS_COUNT; axis++) {
        joint->axes[axis] = free_joint_axis();
    }
    joint->distance_limits[0] = (float)fmax(section_number(core, "minDistance", ANY_NUMBER, 0), 0);
    joint->distance_limits[1] = read_reach(core, "maxDistance", 1);
    if (joint->distance_limits[0] > joint->distance_limits[1]) {
        REFUSE(core->reader, core->at, "physics:minDistance",
               "physics:minDistance must not be greater than physics:maxDistance");
    }
    section spring = open_section(core->reader, core->at, "PhysxPhysicsDistanceJointAPI",
                                  "physxPhysicsDistanceJoint:");
    bool is_soft = section_flag(&spring, "springEnabled", false);
    joint->distance_stiffness = section_gain(&spring, "springStiffness", 1) * (float)is_soft;
    joint->distance_damping = section_gain(&spring, "springDamping", 1) * (float)is_soft;
}

/* PhysX fixes an articulation's base by any joint to the world, and older robots rely on that with
 * a PhysicsJoint that says nothing about its axes. */
static bool is_physx_anchor(const section *core, const scene_joint *joint) {
    physics_reader *reader = core->reader;
    if ((joint->bodies[0] == SCENE_NONE) == (joint->bodies[1] == SCENE_NONE) ||
        joint->closes_loop) {
        return false;
    }
    const physics_prim *base = reader->bodies.items[joint->bodies[joint->bodies[0] == SCENE_NONE]];
    const physics_prim *root = core->at->articulation ? core->at->articulation : base->articulation;
    return root && root != base && has_schema(root, "PhysxArticulationAPI", NULL) &&
           !schema_instances(reader, core->at, "PhysicsLimitAPI").count &&
           !schema_instances(reader, core->at, "PhysicsDriveAPI").count;
}

static void read_generic(const section *core, scene_joint *joint) {
    if (is_physx_anchor(core, joint)) {
        return;
    }
    for (uint32_t index = 0; index < JOINT_AXIS_COUNT; index++) {
        const char *name = joint_axis_names[index];
        section limit =
            open_instance(core->reader, core->at, "PhysicsLimitAPI", name, "limit:*:physics:");
        scene_joint_axis *axis = &joint->axes[index];
        axis->moves = section_number(&limit, "low", ANY_BOUND, -INFINITY) <=
                      section_number(&limit, "high", ANY_BOUND, INFINITY);
        if (axis->moves) {
            section_limits(&limit, "low", "high", joint_axis_unit(index), axis->limits);
            read_joint_axis(core->reader, core->at, name, joint_axis_unit(index), axis);
        }
    }
    const scene_joint_axis *turns = &joint->axes[JOINT_TURN_X];
    joint->is_ball =
        turns[0].moves && turns[1].moves && turns[2].moves &&
        (turns[1].limits[0] < -HINGES_MAX_PITCH || turns[1].limits[1] > HINGES_MAX_PITCH);
}

static const struct joint_type {
    const char *name;
    void (*read_axes)(const section *core, scene_joint *joint);
} joint_types[] = {
    {"PhysicsFixedJoint", NULL},
    {"PhysicsRevoluteJoint", read_revolute},
    {"PhysicsPrismaticJoint", read_prismatic},
    {"PhysicsSphericalJoint", read_spherical},
    {"PhysicsDistanceJoint", read_distance},
    {"DistancePhysicsJoint", read_distance}, /* a draft's name, in OpenUSD's own example */
    {"PhysicsJoint", read_generic},
};

static const struct joint_type *find_joint_type(const physics_prim *at) {
    for (size_t index = 0; index < COUNT_OF(joint_types); index++) {
        if (has_type(at, joint_types[index].name)) {
            return &joint_types[index];
        }
    }
    return NULL;
}

bool is_joint_prim(const physics_prim *at) {
    return find_joint_type(at) != NULL;
}

uint32_t count_moving_axes(const scene_joint *joint) {
    uint32_t count = 0;
    for (uint32_t axis = 0; axis < JOINT_AXIS_COUNT; axis++) {
        count += joint->axes[axis].moves;
    }
    return count;
}

bool find_joint_term(const physics_reader *reader, const physics_prim *at, uint32_t axis,
                     scene_term *term) {
    if (at->joint == SCENE_NONE) {
        return false;
    }
    const scene_joint *joint = &reader->physics->joints.items[at->joint];
    bool has_choice = count_moving_axes(joint) > 1;
    for (uint32_t index = 0; index < JOINT_AXIS_COUNT && !joint->closes_loop; index++) {
        if (joint->axes[index].moves && (index == axis || !has_choice)) {
            *term = (scene_term){.joint = at->joint, .axis = index};
            return true;
        }
    }
    return false;
}

physics_prim *joint_target(physics_reader *reader, physics_prim *joint, int side) {
    section core = open_section(reader, joint, NULL, "physics:");
    return section_target(&core, side ? "body1" : "body0");
}

static void read_side(const section *core, int side, scene_joint *joint) {
    const physics_prim *target = joint_target(core->reader, core->at, side);
    matrix4 holder = target ? transform_in_owner(target) : matrix4_identity();
    if (is_singular(&holder)) {
        REFUSE(core->reader, core->at, side ? "physics:body1" : "physics:body0",
               "physics:body%d has a singular transform; look for a scale of 0", side);
    }
    matrix4 turn;
    section_rotation(core, side ? "localRot1" : "localRot0", &turn);
    vector3d position = section_vector(core, side ? "localPos1" : "localPos0", ANY_NUMBER);
    matrix4 frame = frame_of_transform(&holder);
    frame = matrix4_multiply(&turn, &frame);
    transform_set_row(&frame, 3, transform_point(&holder, position));
    joint->bodies[side] = owning_body(target);
    joint->frames[side] = pose_of_frame(&frame);
}

static void read_joint(physics_reader *reader, physics_prim *at, const struct joint_type *type) {
    section core = open_section(reader, at, NULL, "physics:");
    if (!section_flag(&core, "jointEnabled", true)) {
        pass_over(at);
        return;
    }
    scene_joint joint = {.prim = at->prim,
                         .closes_loop = section_flag(&core, "excludeFromArticulation", false),
                         .cone_angles = {INFINITY, INFINITY},
                         .distance_limits = {0, INFINITY}};
    read_side(&core, 0, &joint);
    read_side(&core, 1, &joint);
    if (type->read_axes) {
        type->read_axes(&core, &joint);
    }
    if (joint.bodies[0] != joint.bodies[1] &&
        (is_dynamic_body(reader, joint.bodies[0]) || is_dynamic_body(reader, joint.bodies[1]))) {
        at->joint = (uint32_t)reader->joints.count;
        ARRAY_PUSH(reader->scratch, &reader->joints, at);
        ARRAY_PUSH(reader->memory, &reader->physics->joints, joint);
        return;
    }
    omit(reader->load, at->prim,
         "a joint does nothing unless it connects a dynamic body to something else");
    pass_over(at);
}

void read_joint_prims(physics_reader *reader) {
    for (size_t index = 0; index < reader->authored.count; index++) {
        const struct joint_type *type = find_joint_type(reader->authored.items[index]);
        if (type) {
            read_joint(reader, reader->authored.items[index], type);
        }
    }
}
