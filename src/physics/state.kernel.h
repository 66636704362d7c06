/* What each environment holds: one table makes the tensors and the kernels' view of them.
 *
 * All is in stage units, seconds and radians, and in the world frame unless it says otherwise. */
#ifndef PHYSICS_STATE_KERNEL_H
#define PHYSICS_STATE_KERNEL_H

#include "physics/model.kernel.h"

typedef struct KERNEL_ALIGNED padded_vector {
    vector3 xyz;
    float w;
} padded_vector;

typedef struct KERNEL_ALIGNED aligned_rotation {
    quaternion rotation;
} aligned_rotation;

/* A velocity or acceleration of a point and the body around it, or a force and a torque. */
typedef struct spatial {
    vector3 linear, angular;
} spatial;

typedef struct range {
    float low, high;
} range;

typedef struct dof_friction {
    float at_rest, sliding; /* efforts */
    float viscous;          /* effort per speed */
} dof_friction;

typedef struct drive_model {
    float speed_per_effort, top_speed, effort_per_speed;
} drive_model;

/* Efforts of the latest substep. */
typedef struct dof_memory {
    float held;  /* by its row: limits, dry friction and a drive near its greatest effort */
    float drive; /* as the gains ask for it, before any cap */
} dof_memory;

typedef struct KERNEL_ALIGNED contact_material {
    float dynamic_friction, restitution, unused, static_friction;
} contact_material;

typedef struct collider_offsets {
    float contact, rest;
} collider_offsets;

/* A spatial tendon has the first four. */
typedef struct tendon_properties {
    float stiffness, damping, limit_stiffness, offset;
    range limits;
    float rest_length;
} tendon_properties;

typedef struct spring_properties {
    float stiffness, damping, limit_stiffness, offset;
} spring_properties;

/* Replaces the numbers of a tie_model. A path takes its gains from its tendon. */
typedef struct tie_settings {
    range limits;
    float stiffness, damping;
    uint16_t is_off;  /* of a path */
    uint16_t is_hard; /* of a path, while its tendon has no stiffness for it */
} tie_settings;

typedef struct tie_target {
    float position, velocity;
} tie_target;

/* A contact of the latest substep. An environment's are sorted by `shapes`. */
typedef struct KERNEL_ALIGNED contact_record {
    shape_pair shapes;
    vector3 point;
    vector3 normal; /* pushes the high shape out of the low one */
    float separation;
    vector3 force; /* on the high shape, with friction: the impulse over the substep's length */
} contact_record;

/* What a tensor means to a reset and a snapshot. */
typedef enum field_role {
    FIELD_STATE,     /* a reset restores the reset state */
    FIELD_INPUT,     /* a reset restores what was authored */
    FIELD_PARAMETER, /* survives a reset */
    FIELD_RESULT,    /* a reset zeroes it; users may not write it */
    FIELD_MEMORY     /* the same, and users do not see it */
} field_role;

/* FIELD(member, type, tensor's name, element, rows in model_counts or `one`, role)
 *
 * The rigid.* state of a jointed link follows from its root and the dofs. Tensors with no rows do
 * not exist. Without kinematic bodies the targets have none, and a mirror stands in for them.
 * Users do not see those whose name has no dot. */
#define PHYSICS_FIELDS(FIELD)                                                                      \
    /* The centre of mass; w shows the inverse mass, or 0 for a body that nothing can push. */     \
    FIELD(positions, padded_vector, "rigid.positions", FLOAT, links, STATE)                        \
    FIELD(orientations, aligned_rotation, "rigid.orientations", FLOAT, links, STATE)               \
    FIELD(linear_velocities, padded_vector, "rigid.linear_velocities", FLOAT, links, STATE)        \
    FIELD(angular_velocities, padded_vector, "rigid.angular_velocities", FLOAT, links, STATE)      \
    FIELD(target_positions, padded_vector, "rigid.kinematic_target_positions", FLOAT, targets,     \
          INPUT)                                                                                   \
    FIELD(target_orientations, aligned_rotation, "rigid.kinematic_target_orientations", FLOAT,     \
          targets, INPUT)                                                                          \
    FIELD(target_flags, uint32_t, "rigid.kinematic_target_flags", WORD, targets, INPUT)            \
    FIELD(had_target, uint8_t, "rigid.had_target", BYTE, targets, MEMORY)                          \
    /* About the centre of mass. They act for one step, and then move to `spent_wrenches`. */      \
    FIELD(wrenches, spatial, "rigid.wrenches", FLOAT, links, INPUT)                                \
    FIELD(spent_wrenches, spatial, "rigid.spent_wrenches", FLOAT, links, MEMORY)                   \
    FIELD(accelerations, spatial, "rigid.accelerations", FLOAT, links, RESULT)                     \
    FIELD(masses, float, "rigid.masses", FLOAT, links, PARAMETER)                                  \
    FIELD(mass_frames, pose, "rigid.mass_frames", FLOAT, links, PARAMETER)                         \
    /* Symmetric, in the axes of the mass frame. */                                                \
    FIELD(inertias, basis, "rigid.inertias", FLOAT, links, PARAMETER)                              \
    FIELD(ignores_gravity, uint8_t, "rigid.disable_gravity", BYTE, links, PARAMETER)               \
    /* A body's colliders are off; a root's whole tree is off, and stands still. */                \
    FIELD(is_disabled, uint8_t, "rigid.disable_simulation", BYTE, links, PARAMETER)                \
    FIELD(dof_positions, float, "dof.positions", FLOAT, dofs, STATE)                               \
    FIELD(dof_velocities, float, "dof.velocities", FLOAT, dofs, STATE)                             \
    FIELD(position_targets, float, "dof.position_targets", FLOAT, dofs, INPUT)                     \
    FIELD(velocity_targets, float, "dof.velocity_targets", FLOAT, dofs, INPUT)                     \
    FIELD(dof_forces, float, "dof.forces", FLOAT, dofs, INPUT)                                     \
    FIELD(stiffnesses, float, "dof.stiffnesses", FLOAT, dofs, PARAMETER)                           \
    FIELD(dampings, float, "dof.dampings", FLOAT, dofs, PARAMETER)                                 \
    FIELD(limits, range, "dof.limits", FLOAT, dofs, PARAMETER)                                     \
    FIELD(max_velocities, float, "dof.max_velocities", FLOAT, dofs, PARAMETER)                     \
    FIELD(max_forces, float, "dof.max_forces", FLOAT, dofs, PARAMETER)                             \
    FIELD(armatures, float, "dof.armatures", FLOAT, dofs, PARAMETER)                               \
    FIELD(frictions, dof_friction, "dof.frictions", FLOAT, dofs, PARAMETER)                        \
    FIELD(drive_models, drive_model, "dof.drive_models", FLOAT, dofs, PARAMETER)                   \
    FIELD(dof_memories, dof_memory, "dof.memory", FLOAT, dofs, MEMORY)                             \
    /* Set for a ball's turns: the drive takes the shortest arc to its target orientation. */      \
    FIELD(takes_arc, uint8_t, "the balls' drives", BYTE, dofs, PARAMETER)                          \
    FIELD(materials, contact_material, "collider.materials", FLOAT, shapes, PARAMETER)             \
    FIELD(offsets, collider_offsets, "collider.offsets", FLOAT, shapes, PARAMETER)                 \
    FIELD(fixed_tendons, tendon_properties, "tendon.fixed", FLOAT, fixed_tendons, PARAMETER)       \
    FIELD(spatial_tendons, spring_properties, "tendon.spatial", FLOAT, spatial_tendons, PARAMETER) \
    FIELD(settings, tie_settings, "the ties' settings", WORD, tie_settings, PARAMETER)             \
    FIELD(tie_targets, tie_target, "the ties' targets", FLOAT, tie_settings, INPUT)                \
    FIELD(is_loop_off, uint8_t, "the loops' switches", BYTE, loops, PARAMETER)                     \
    /* In the latest substep, towards a larger number. */                                          \
    FIELD(tie_forces, float, "tie.forces", FLOAT, ties, MEMORY)                                    \
    FIELD(contacts, contact_record, "contact.records", WORD, contacts, MEMORY)                     \
    FIELD(contact_count, uint32_t, "physics.contact_count", INTEGER, one, RESULT)                  \
    FIELD(gravity, vector3, "physics.gravity", FLOAT, one, PARAMETER)                              \
    /* Both stay until a reset. The overflow is the capacity for contacts that was needed. */      \
    FIELD(has_diverged, uint8_t, "physics.diverged", BYTE, one, RESULT)                            \
    FIELD(overflow, uint32_t, "physics.overflow", INTEGER, one, RESULT)                            \
    FIELD(controls, float, "actuator.controls", FLOAT, actuators, INPUT)                           \
    FIELD(activations, float, "actuator.activations", FLOAT, actuators, STATE)                     \
    FIELD(control_ranges, range, "actuator.control_ranges", FLOAT, actuators, PARAMETER)           \
    FIELD(actuator_forces, float, "actuator.forces", FLOAT, actuators, RESULT)

/* Each points to [env, rows], or after state_of_env to [rows]. */
typedef struct physics_state {
#define DECLARE_FIELD(member, type, ...) __typeof__(type) *member;
    PHYSICS_FIELDS(DECLARE_FIELD)
#undef DECLARE_FIELD
} physics_state;

#define FIELD_ROWS_one(counts) 1U
#define FIELD_ROWS_links(counts) (counts)->links
#define FIELD_ROWS_targets(counts) ((counts)->kinematic_links ? (counts)->links : 0U)
#define FIELD_ROWS_dofs(counts) (counts)->dofs
#define FIELD_ROWS_shapes(counts) (counts)->shapes
#define FIELD_ROWS_actuators(counts) (counts)->actuators
#define FIELD_ROWS_ties(counts) (counts)->ties
#define FIELD_ROWS_tie_settings(counts) (counts)->tie_settings
#define FIELD_ROWS_loops(counts) (counts)->loops
#define FIELD_ROWS_contacts(counts) (counts)->contacts
#define FIELD_ROWS_fixed_tendons(counts) (counts)->fixed_tendons
#define FIELD_ROWS_spatial_tendons(counts) (counts)->spatial_tendons

KERNEL_FUNCTION physics_state state_of_env(const physics_state *all, const model_counts *counts,
                                           uint64_t env) {
    physics_state own;
#define OFFSET_FIELD(member, type, name, element, rows, role)                                      \
    own.member = FIELD_ROWS_##rows(counts) ? all->member + env * FIELD_ROWS_##rows(counts) : NULL;
    PHYSICS_FIELDS(OFFSET_FIELD)
#undef OFFSET_FIELD
    return own;
}

/* The frame of the body's prim. */
KERNEL_FUNCTION pose body_pose(const physics_state *own, uint32_t link) {
    quaternion rotation = quaternion_normalize(own->orientations[link].rotation);
    vector3 center = rotate(rotation, own->mass_frames[link].position);
    return pose_of(subtract(own->positions[link].xyz, center), rotation);
}

#endif
