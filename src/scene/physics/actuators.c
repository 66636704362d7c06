/* MjcActuator: a force on a joint or a tendon that is affine in a control, a length and a speed. */
#include "scene/physics/joints.h"
#include "scene/physics/mujoco.h"

/* Why the actuator cannot act, or NULL. */
static const char *read_law(const section *own, scene_actuator *actuator) {
    enum { PLAIN, AFFINE };
    static const char *const gains[] = {"fixed", "affine", "muscle", "user", NULL};
    static const char *const biases[] = {"none", "affine", "muscle", "user", NULL};
    static const char *const dynamics[] = {"none",   "filter", "filterexact", "integrator",
                                           "muscle", "user",   NULL};
    int gain = section_choice(own, "gainType", gains);
    int bias = section_choice(own, "biasType", biases);
    int delay = section_choice(own, "dynType", dynamics);
    if (gain > AFFINE || bias > AFFINE || delay > DYNAMICS_INTEGRATOR) {
        return "an actuator does nothing if it is a muscle or a user's function";
    }
    actuator->dynamics = (scene_dynamics)delay;
    actuator->time_constant = (float)fmax(array_number(section_array(own, "dynPrm"), 0, 1), 1e-15);
    read_mujoco_range(own, "actLimited", "actRange", actuator->activation_limits);
    const usd_value *gain_terms = section_array(own, "gainPrm");
    const usd_value *bias_terms = section_array(own, "biasPrm");
    for (size_t term = 0; term < COUNT_OF(actuator->gain); term++) {
        actuator->gain[term] = gain || !term ? (float)array_number(gain_terms, term, !term) : 0;
        actuator->bias[term] = bias ? (float)array_number(bias_terms, term, 0) : 0;
    }
    /* MuJoCo's compiler turns this into a damping. */
    if (actuator->bias[2] > 0 && actuator->bias[1] == -actuator->gain[0]) {
        omit(own->reader->load, own->at->prim,
             "an actuator's damping ratio is ignored; make the third mjc:biasPrm minus a damping, "
             "or load the MJCF file");
        actuator->bias[2] = 0;
    }
    actuator->gear = (float)array_number(section_array(own, "gear"), 0, 1);
    return NULL;
}

static const float *limits_of(const physics_reader *reader, const scene_transmission *through) {
    const scene_physics *physics = reader->physics;
    if (through->kind == TRANSMISSION_JOINT) {
        return physics->joints.items[through->term.joint].axes[through->term.axis].limits;
    }
    return through->kind == TRANSMISSION_FIXED_TENDON
               ? physics->fixed_tendons.items[through->tendon].limits
               : physics->spatial_tendons.items[through->tendon].paths.items->limits;
}

static void inherit_range(const section *own, scene_actuator *actuator) {
    float share = (float)section_number(own, "inheritRange", NOT_NEGATIVE, 0);
    const float *limits = limits_of(own->reader, &actuator->through);
    if (share > 0 && isfinite(limits[0] + limits[1])) {
        float middle = (limits[0] + limits[1]) / 2;
        float *range = actuator->dynamics == DYNAMICS_INTEGRATOR ? actuator->activation_limits
                                                                 : actuator->control_limits;
        range[0] = middle + share * (limits[0] - middle);
        range[1] = middle + share * (limits[1] - middle);
    }
}

/* A joint or a tendon may bound the sum of its actuators' efforts. */
static void limit_by_target(physics_reader *reader, physics_prim *target,
                            scene_actuator *actuator) {
    section mujoco = open_section(reader, target, NULL, "mjc:");
    float efforts[2];
    if (!read_mujoco_range(&mujoco, "actuatorfrclimited", "actuatorfrcrange", efforts) ||
        actuator->gear == 0) {
        return;
    }
    if (target->is_actuated) {
        omit(reader->load, target->prim,
             "mjc:actuatorfrcrange bounds each of the actuators here, and not their sum");
    }
    float scale = target->joint == SCENE_NONE ? 1 : 1 / actuator->gear;
    float low = fminf(efforts[0] * scale, efforts[1] * scale);
    float high = fmaxf(efforts[0] * scale, efforts[1] * scale);
    for (int side = 0; side < 2; side++) {
        actuator->force_limits[side] = clamp(actuator->force_limits[side], low, high);
    }
}

static void omit_joint_bound(physics_reader *reader, uint32_t joint) {
    section mujoco = open_section(reader, reader->joints.items[joint], NULL, "mjc:");
    float efforts[2];
    if (read_mujoco_range(&mujoco, "actuatorfrclimited", "actuatorfrcrange", efforts)) {
        omit(reader->load, mujoco.at->prim,
             "mjc:actuatorfrcrange does not bound the actuators of tendons that pull on the joint");
    }
}

static void omit_joint_bounds(physics_reader *reader, const scene_transmission *through) {
    const scene_physics *physics = reader->physics;
    if (through->kind == TRANSMISSION_FIXED_TENDON) {
        const scene_fixed_tendon *tendon = &physics->fixed_tendons.items[through->tendon];
        for (size_t term = 0; term < tendon->terms.count; term++) {
            omit_joint_bound(reader, tendon->terms.items[term].joint);
        }
        return;
    }
    const scene_tree *tree =
        &physics->trees.items[physics->spatial_tendons.items[through->tendon].tree];
    for (uint32_t body = tree->first_body; body < tree->first_body + tree->body_count; body++) {
        if (physics->bodies.items[body].joint != SCENE_NONE) {
            omit_joint_bound(reader, physics->bodies.items[body].joint);
        }
    }
}

static const char *read_transmission(const section *own, scene_actuator *actuator) {
    physics_reader *reader = own->reader;
    physics_prim_list targets = section_targets(own, "target");
    physics_prim *target = targets.count == 1 ? targets.items[0] : NULL;
    scene_term term;
    if (target && find_joint_term(reader, target, SCENE_NONE, &term)) {
        term.factor = 1;
        actuator->through = (scene_transmission){.kind = TRANSMISSION_JOINT, .term = term};
    } else if (target && target->tendon.kind != TRANSMISSION_NONE) {
        actuator->through = target->tendon;
        omit_joint_bounds(reader, &target->tendon);
    } else {
        return "an actuator does nothing unless its mjc:target is a tendon that is simulated, or a "
               "joint with one axis that closes no loop";
    }
    inherit_range(own, actuator);
    limit_by_target(reader, target, actuator);
    target->is_actuated = true;
    return NULL;
}

void read_actuators(physics_reader *reader) {
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        if (!has_type(at, "MjcActuator")) {
            continue;
        }
        section own = open_section(reader, at, NULL, "mjc:");
        scene_actuator actuator = {.prim = at->prim};
        read_mujoco_range(&own, "ctrlLimited", "ctrlRange", actuator.control_limits);
        read_mujoco_range(&own, "forceLimited", "forceRange", actuator.force_limits);
        const char *flaw = read_law(&own, &actuator);
        flaw = flaw ? flaw : read_transmission(&own, &actuator);
        if (flaw) {
            omit(reader->load, at->prim, "%s", flaw);
            pass_over(at);
        }
        ARRAY_PUSH(reader->memory, &reader->physics->actuators, actuator);
    }
}
