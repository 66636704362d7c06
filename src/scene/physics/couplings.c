/* Mimic joints. */
#include "scene/physics/axes.h"
#include "scene/physics/joints.h"

/* Adds follower + gearing * leader + offset = 0, given in degrees and stage units. */
static void couple(const section *mimic, const char *relationship, const uint32_t *axes,
                   double gearing, double offset) {
    physics_reader *reader = mimic->reader;
    const physics_prim *leader = section_target(mimic, relationship);
    const char *name = section_name(mimic, relationship);
    if (!leader || !is_joint_prim(leader)) {
        REFUSE(reader, mimic->at, name, "%s must name the joint to follow", name);
        return;
    }
    scene_coupling made = {0};
    if (!find_joint_term(reader, mimic->at, axes[0], &made.terms[0]) ||
        !find_joint_term(reader, leader, axes[1], &made.terms[1])) {
        omit(reader->load, mimic->at->prim,
             "a mimic joint is ignored unless both joints are enabled, close no loop, and move "
             "about the named axes");
        return;
    }
    if (leader == mimic->at && made.terms[0].axis == made.terms[1].axis) {
        REFUSE(reader, mimic->at, name, "%s names the joint itself; name another", name);
    }
    double unit = joint_axis_unit(made.terms[0].axis);
    made.terms[0].factor = 1;
    made.terms[1].factor = (float)(gearing * unit / joint_axis_unit(made.terms[1].axis));
    made.offset = (float)(offset * unit);
    /* MuJoCo relates how far the two joints are from their references. */
    for (int side = 0; side < 2 && has_schema(mimic->at, "MjcEqualityJointAPI", NULL); side++) {
        const scene_term *term = &made.terms[side];
        made.offset -=
            term->factor * reader->physics->joints.items[term->joint].axes[term->axis].reference;
    }
    ARRAY_PUSH(reader->memory, &reader->physics->couplings, made);
}

static void read_physx_mimic(physics_reader *reader, physics_prim *at, uint32_t axis) {
    section mimic = open_instance(reader, at, "PhysxMimicJointAPI", joint_axis_names[axis],
                                  "physxMimicJoint:*:");
    double gearing = section_number(&mimic, "gearing", ANY_NUMBER, 1);
    double offset = section_number(&mimic, "offset", ANY_NUMBER, 0);
    uint32_t axes[] = {axis,
                       JOINT_TURN_X + (uint32_t)section_choice(&mimic, "referenceJointAxis",
                                                               &joint_axis_names[JOINT_TURN_X])};
    if (mimic.is_applied) {
        couple(&mimic, "referenceJoint", axes, gearing, offset);
    }
}

static void read_newton_mimic(physics_reader *reader, physics_prim *at, bool is_coupled) {
    section mimic = open_section(reader, at, "NewtonMimicAPI", "newton:");
    /* MuJoCo's own words for the same, in radians. */
    section mujoco = open_section(reader, at, "MjcEqualityJointAPI", "mjc:");
    double unit = has_type(at, "PhysicsRevoluteJoint") ? RADIANS_PER_DEGREE : 1;
    double gearing = section_number(&mujoco, "coef1", ANY_NUMBER, 1);
    double offset = section_number(&mujoco, "coef0", ANY_NUMBER, 0) / unit;
    gearing = -section_number(&mimic, "mimicCoef1", ANY_NUMBER, gearing);
    offset = -section_number(&mimic, "mimicCoef0", ANY_NUMBER, offset);
    bool has_target = section_property(&mujoco, "target");
    has_target = !section_property(&mimic, "mimicJoint") && has_target;
    if (section_flag(&mimic, "mimicEnabled", true) && mimic.is_applied && !is_coupled) {
        couple(has_target ? &mujoco : &mimic, has_target ? "target" : "mimicJoint",
               (uint32_t[]){SCENE_NONE, SCENE_NONE}, gearing, offset);
    }
}

void read_mimic_joints(physics_reader *reader) {
    for (size_t index = 0; index < reader->joints.count; index++) {
        size_t before = reader->physics->couplings.count;
        for (uint32_t axis = JOINT_TURN_X; axis < JOINT_AXIS_COUNT; axis++) {
            read_physx_mimic(reader, reader->joints.items[index], axis);
        }
        /* Converters write one relation in both dialects. */
        read_newton_mimic(reader, reader->joints.items[index],
                          reader->physics->couplings.count > before);
    }
}
