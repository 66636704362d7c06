/* What the kernels of the joint.* and constraint.* keys are given, and what they all use.
 *
 * The engine cannot hold all that a user writes: the limits of a joint while they are off, say, or
 * the last bit of a compliance. So each slot keeps its settings as last written, and shows those
 * for as long as they explain the engine's numbers. */
#ifndef PHYSICS_JOINT_KEYS_PARAMETERS_KERNEL_H
#define PHYSICS_JOINT_KEYS_PARAMETERS_KERNEL_H

#include "device/refusal.h"
#include "physics/tie.kernel.h"

typedef enum joint_key_kind {
    KEY_BALL,
    KEY_SPHERICAL,
    KEY_HINGE,
    KEY_SLIDER,
    KEY_DISTANCE,
    KEY_CABLE
} joint_key_kind;

/* Of an element, and of what a slot keeps. */
enum { BALL_WORDS = 12, SPHERICAL_WORDS = 36, SINGLE_WORDS = 48, JOINT_SETTINGS_WORDS = 16 };
enum { DISTANCE_WORDS = 14, CABLE_WORDS = 8, POINT_WORDS = 8, LENGTH_SETTINGS_WORDS = 4 };

/* A GPU compiles one kind at a time. */
#ifndef KIND_OF
#define KIND_OF(parameters) ((parameters)->kind)
#endif

typedef enum joint_refusal {
    REFUSED_GEOMETRY,
    REFUSED_DISABLING,
    REFUSED_MODE,
    REFUSED_GAIN,
    REFUSED_LIMITS,
    REFUSED_SOFT_LIMITS,
    REFUSED_LOOP_SPEED,
    REFUSED_LENGTH,
    REFUSED_COUNT
} joint_refusal;

typedef struct joint_axis_row {
    uint32_t dof;             /* NO_INDEX in a loop, which has these two ties instead */
    uint32_t drive, limit;    /* indices of ties */
    float inertia;            /* at least what the drive moves; 1 if it gives an acceleration */
    float damping, top_speed; /* as authored */
} joint_axis_row;

/* A joint as authored, with its frames turned so that X is the axis that it moves or twists on. */
typedef struct joint_row {
    uint32_t bodies[2];
    pose frames[2];
    uint32_t axis;          /* of the scene's joint: the one that X stands for */
    uint32_t loop;          /* NO_INDEX unless it closes one */
    uint32_t tie;           /* of its cone or its distance, or NO_INDEX */
    uint32_t is_ball;       /* its angles are a rotation vector, not one turn after another */
    joint_axis_row axes[3]; /* X, Y and Z; a hinge or slider has only the first */
} joint_row;

/* A path of a spatial tendon. */
typedef struct cable_row {
    uint32_t spring; /* a tie; the next is for the limits */
    uint32_t tie;    /* whichever of the two the key shows */
    uint32_t first_point;
    uint32_t paths; /* of the tendon, in its first row; 0 in the others */
} cable_row;

typedef struct joint_key_parameters {
    uint64_t item_count;
    model_tables tables;
    physics_state state;
    const void *rows;
    void *key, *shadow, *kept; /* [env, row] */
    volatile uint32_t *alarm;
    uint32_t kind, row_count;
    uint32_t point_count; /* of all cables */
    model_counts counts;
} joint_key_parameters;

_Static_assert(sizeof(model_counts) % sizeof(uint64_t) == sizeof(uint32_t),
               "recordings compare every byte");

/* One slot of a key. */
typedef struct key_slot {
    const joint_key_parameters *given;
    physics_state own;
    uint64_t index;
    uint32_t env, row;
} key_slot;

KERNEL_FUNCTION key_slot slot_at(const joint_key_parameters *given, uint64_t index) {
    uint32_t env = (uint32_t)(index / given->row_count);
    key_slot slot = {given, state_of_env(&given->state, &given->counts, env), index, env,
                     (uint32_t)(index % given->row_count)};
    return slot;
}

KERNEL_FUNCTION const joint_row *joint_of(const key_slot *slot) {
    return (const joint_row *)slot->given->rows + slot->row;
}

KERNEL_FUNCTION void refuse(const key_slot *slot, uint32_t reason) {
    mirror_refuse(slot->given->alarm, reason, slot->index);
}

KERNEL_FUNCTION uint32_t global_body(const key_slot *slot, uint32_t link) {
    return link == NO_INDEX ? link : slot->env * slot->given->counts.links + link;
}

/* A point of a link, from its centre of mass. */
KERNEL_FUNCTION vector3 anchor_of(const key_slot *slot, uint32_t link, vector3 point) {
    return link == NO_INDEX ? point : subtract(point, slot->own.mass_frames[link].position);
}

/* What is shown of a switch, for which any number but 0 may have been written. */
KERNEL_FUNCTION uint32_t shown_switch(uint32_t kept, bool is_on) {
    return (kept != 0) == is_on ? kept : (uint32_t)is_on;
}

/* Equal, but for the rounding of an inverse. */
KERNEL_FUNCTION bool is_close(float a, float b) {
    return a == b || fabsf(a - b) < 4e-7F * kernel_min(fabsf(a), fabsf(b));
}

/* Leaves a gain every bit if it is as good as the wanted one. */
KERNEL_FUNCTION void settle(float *gain, float wanted) {
    *gain = is_close(*gain, wanted) ? *gain : wanted;
}

/* Finite, and 0 only for a compliance of 0. */
KERNEL_FUNCTION float stiffness_of(float compliance) {
    return compliance > 0 ? clamp(1 / compliance, 1e-20F, 1e15F) : 0;
}

KERNEL_FUNCTION bool words_differ(const uint32_t *a, const uint32_t *b, uint32_t first,
                                  uint32_t end) {
    bool differ = false;
    KERNEL_UNROLLED
    for (uint32_t word = first; word < end; word++) {
        differ = differ || a[word] != b[word];
    }
    return differ;
}

/* The engine may have changed since the user saw it, so only what they changed counts. */
KERNEL_FUNCTION void take_changes(uint32_t *wanted, const uint32_t *before, const uint32_t *written,
                                  uint32_t count) {
    KERNEL_UNROLLED
    for (uint32_t word = 0; word < count; word++) {
        wanted[word] = written[word] == before[word] ? wanted[word] : written[word];
    }
}

KERNEL_DECLARE(pack_joints);
KERNEL_DECLARE(apply_joints);
KERNEL_DECLARE(pack_joint_states);
KERNEL_DECLARE(pack_lengths);
KERNEL_DECLARE(apply_lengths);
KERNEL_DECLARE(pack_route_points);

#endif
