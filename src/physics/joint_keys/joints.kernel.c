/* The elements of the joint.* keys. */
#include "physics/joint_keys/single.kernel.h"
#include "physics/joint_keys/spherical.kernel.h"

typedef struct KERNEL_ALIGNED four_floats {
    float x, y, z, w;
} four_floats;

typedef struct KERNEL_ALIGNED four_words {
    uint32_t at[4];
} four_words;

typedef union joint_element {
    uint32_t words[SINGLE_WORDS];
    struct {
        uint32_t bodies[2], enabled, mode; /* a ball has no mode, and ends after its anchors */
        padded_vector anchors[2];
        union {
            struct {
                aligned_rotation rotations[2];
                four_floats swings, twist;
                aligned_rotation orientation;
                four_floats drive;
            } spherical;
            struct {
                padded_vector axes[3];
                four_floats projections[3], limits, targets, servo;
            } single;
        };
    };
    four_words quads[SINGLE_WORDS / 4];
} joint_element;

_Static_assert(sizeof(joint_element) == SINGLE_WORDS * sizeof(uint32_t), "it has no padding");
_Static_assert(sizeof(joint_settings) == JOINT_SETTINGS_WORDS * sizeof(uint32_t), "likewise");

KERNEL_FUNCTION four_floats four(float x, float y, float z, float w) {
    four_floats made = {x, y, z, w};
    return made;
}

KERNEL_FUNCTION uint32_t word_count(uint32_t kind) {
    return kind == KEY_BALL ? BALL_WORDS : kind == KEY_SPHERICAL ? SPHERICAL_WORDS : SINGLE_WORDS;
}

KERNEL_FUNCTION void copy_quads(four_words *destination, const four_words *source, uint32_t kind) {
    KERNEL_UNROLLED
    for (uint32_t quad = 0; quad < word_count(kind) / 4; quad++) {
        destination[quad] = source[quad];
    }
}

KERNEL_FUNCTION four_words *quads_at(void *elements, uint64_t index, uint32_t kind) {
    return (four_words *)elements + index * (word_count(kind) / 4);
}

KERNEL_FUNCTION joint_settings present_settings(const key_slot *slot) {
    uint32_t kind = KIND_OF(slot->given);
    joint_settings shown = ((const joint_settings *)slot->given->kept)[slot->index];
    show_enabled(slot, &shown);
    if (kind == KEY_SPHERICAL) {
        show_spherical(slot, &shown);
    } else if (kind != KEY_BALL) {
        show_single(slot, &shown);
    }
    return shown;
}

/* ---- Packing ---- */

KERNEL_FUNCTION void pack_spherical(const joint_row *joint, const joint_settings *shown,
                                    joint_element *element) {
    element->spherical.rotations[0].rotation = joint->frames[0].rotation;
    element->spherical.rotations[1].rotation = joint->frames[1].rotation;
    element->spherical.swings = four(shown->has_limits, shown->swings[0], shown->swings[1], 0);
    element->spherical.twist = four(shown->limits.low, shown->limits.high, 0, 0);
    element->spherical.orientation.rotation = shown->orientation;
    element->spherical.drive.x = shown->compliance;
}

KERNEL_FUNCTION void pack_single(const joint_row *joint, const joint_settings *shown, bool slides,
                                 joint_element *element) {
    basis axes = basis_of(joint->frames[0].rotation);
    element->single.axes[0].xyz = axes.x;
    element->single.axes[1].xyz = axes.y;
    element->single.axes[2].xyz = slides ? axes.z : basis_of(joint->frames[1].rotation).y;
    element->single.limits = four(shown->has_limits, shown->limits.low, shown->limits.high, 0);
    element->single.targets = slides ? four(shown->position, 0, shown->velocity, shown->compliance)
                                     : four(shown->position, shown->velocity, shown->compliance, 0);
    element->single.servo = four(shown->damping, shown->top_speed, 0, 0);
}

KERNEL_FUNCTION void pack_joint(const joint_key_parameters *given, uint64_t item) {
    uint32_t kind = KIND_OF(given);
    key_slot slot = slot_at(given, item);
    const joint_row *joint = joint_of(&slot);
    joint_settings shown = present_settings(&slot);
    joint_element element = {{0}};
    KERNEL_UNROLLED
    for (uint32_t side = 0; side < 2; side++) {
        element.bodies[side] = global_body(&slot, joint->bodies[side]);
        element.anchors[side].xyz =
            anchor_of(&slot, joint->bodies[side], joint->frames[side].position);
    }
    element.enabled = shown.enabled;
    element.mode = shown.mode;
    if (kind == KEY_SPHERICAL) {
        pack_spherical(joint, &shown, &element);
    } else if (kind != KEY_BALL) {
        pack_single(joint, &shown, kind == KEY_SLIDER, &element);
    }
    copy_quads(quads_at(given->key, item, kind), element.quads, kind);
    copy_quads(quads_at(given->shadow, item, kind), element.quads, kind);
}

KERNEL(pack_joints, joint_key_parameters, pack_joint)

/* ---- Applying ---- */

KERNEL_FUNCTION joint_settings unpack(const joint_element *element, uint32_t kind) {
    joint_settings found = {{0}};
    found.enabled = element->enabled;
    if (kind == KEY_SPHERICAL) {
        four_floats swings = element->spherical.swings;
        found.mode = element->mode;
        found.compliance = element->spherical.drive.x;
        found.has_limits = swings.x;
        found.swings[0] = swings.y;
        found.swings[1] = swings.z;
        found.limits.low = element->spherical.twist.x;
        found.limits.high = element->spherical.twist.y;
        found.orientation = element->spherical.orientation.rotation;
    } else if (kind != KEY_BALL) {
        four_floats targets = element->single.targets;
        found.mode = element->mode;
        found.position = targets.x;
        found.velocity = kind == KEY_SLIDER ? targets.z : targets.y;
        found.compliance = kind == KEY_SLIDER ? targets.w : targets.z;
        found.damping = element->single.servo.x;
        found.top_speed = element->single.servo.y;
        found.has_limits = element->single.limits.x;
        found.limits.low = element->single.limits.y;
        found.limits.high = element->single.limits.z;
    }
    return found;
}

KERNEL_FUNCTION void refuse_fixed_fields(const key_slot *slot, const joint_element *before,
                                         const joint_element *written) {
    uint32_t kind = KIND_OF(slot->given);
    uint32_t axis_quads = kind == KEY_BALL ? 0 : kind == KEY_SPHERICAL ? 2 : 3;
    bool is_soft = false;
    if (kind == KEY_SPHERICAL) {
        is_soft = written->spherical.swings.w != 0 || written->spherical.twist.z != 0 ||
                  written->spherical.twist.w != 0;
    } else if (kind != KEY_BALL) {
        is_soft = written->single.limits.w != 0;
    }
    if (is_soft) {
        refuse(slot, REFUSED_SOFT_LIMITS);
    }
    if (words_differ(before->words, written->words, 0, 2) ||
        words_differ(before->words, written->words, 4, BALL_WORDS + 4 * axis_quads) ||
        (kind == KEY_SLIDER && written->single.targets.y != 0)) {
        refuse(slot, REFUSED_GEOMETRY);
    }
}

KERNEL_FUNCTION void apply_joint(const joint_key_parameters *given, uint64_t item) {
    uint32_t kind = KIND_OF(given);
    joint_element written = {{0}};
    joint_element before = {{0}};
    copy_quads(written.quads, quads_at(given->key, item, kind), kind);
    copy_quads(before.quads, quads_at(given->shadow, item, kind), kind);
    if (!words_differ(before.words, written.words, 0, word_count(kind))) {
        return;
    }
    copy_quads(quads_at(given->shadow, item, kind), written.quads, kind);
    key_slot slot = slot_at(given, item);
    refuse_fixed_fields(&slot, &before, &written);
    joint_settings shown = present_settings(&slot);
    joint_settings wanted = shown;
    joint_settings earlier = unpack(&before, kind);
    joint_settings later = unpack(&written, kind);
    take_changes(wanted.words, earlier.words, later.words, JOINT_SETTINGS_WORDS);
    apply_enabled(&slot, &wanted);
    if (kind == KEY_SPHERICAL) {
        apply_spherical(&slot, &shown, &wanted);
    } else if (kind != KEY_BALL) {
        apply_single(&slot, &shown, &wanted);
    }
    ((joint_settings *)given->kept)[item] = wanted;
}

KERNEL(apply_joints, joint_key_parameters, apply_joint)

/* ---- Positions and velocities ---- */

KERNEL_FUNCTION void pack_joint_state(const joint_key_parameters *given, uint64_t item) {
    key_slot slot = slot_at(given, item);
    const joint_axis_row *axis = joint_of(&slot)->axes;
    float position = 0;
    float velocity = 0;
    if (axis->dof != NO_INDEX) {
        position = slot.own.dof_positions[axis->dof];
        velocity = slot.own.dof_velocities[axis->dof];
    }
    for (uint32_t side = 0; axis->dof == NO_INDEX && side < 2; side++) {
        tie_share share =
            tie_share_at(&given->tables, &slot.own, &given->tables.ties[axis->drive], side);
        position += share.value;
        velocity += spatial_dot(share.wrench, body_velocity(&slot.own, share.link));
    }
    float wrapped = position - 2 * HALF_TURN * rintf(position / (2 * HALF_TURN));
    ((four_floats *)given->key)[item] = KIND_OF(given) == KEY_SLIDER
                                            ? four(position, velocity, 0, 0)
                                            : four(wrapped, position, velocity, 1);
}

KERNEL(pack_joint_states, joint_key_parameters, pack_joint_state)
