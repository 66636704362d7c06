/* The types that can be bound. */
#include "physics/bindings/shared.h"

#include <ctype.h>

#include "physics/bindings/nearest.h"

enum { BOTH = CAN_READ | CAN_WRITE, PLACING = BOTH | MOVES_LINKS };

static const binding_type types[] = {
    {"rigid_body_pose", SUBJECT_BODY, ALONG_NOTHING, 7, FORMAT_POSE, .access = PLACING, .rule = RULE_POSE},
    {"rigid_body_velocity", SUBJECT_BODY, ALONG_NOTHING, 6, FORMAT_VELOCITY, .access = PLACING},
    {"rigid_body_acceleration", SUBJECT_BODY, ALONG_NOTHING, 6, FORMAT_FLOATS, .access = CAN_READ, .field = PHYSICS_accelerations},
    {"rigid_body_mass", SUBJECT_BODY, ALONG_NOTHING, 1, FORMAT_FLOATS, .access = PLACING, .rule = RULE_POSITIVE, .field = PHYSICS_masses},
    {"rigid_body_inertia", SUBJECT_BODY, ALONG_NOTHING, 9, FORMAT_FLOATS, .access = PLACING, .rule = RULE_INERTIA, .field = PHYSICS_inertias},
    {"rigid_body_com_pose", SUBJECT_BODY, ALONG_NOTHING, 7, FORMAT_MASS_FRAME, .access = PLACING, .rule = RULE_MASS_FRAME, .field = PHYSICS_mass_frames},
    {"rigid_body_inv_mass", SUBJECT_BODY, ALONG_NOTHING, 1, FORMAT_INVERSE_MASS, .access = CAN_READ},
    {"rigid_body_inv_inertia", SUBJECT_BODY, ALONG_NOTHING, 9, FORMAT_INVERSE_INERTIA, .access = CAN_READ},
    {"rigid_body_disable_gravity", SUBJECT_BODY, ALONG_NOTHING, 1, FORMAT_FLAG, .access = BOTH, .field = PHYSICS_ignores_gravity},
    {"rigid_body_disable_simulation", SUBJECT_BODY, ALONG_NOTHING, 1, FORMAT_FLAG, .access = PLACING, .field = PHYSICS_is_disabled},
    {"rigid_body_force", SUBJECT_BODY, ALONG_NOTHING, 3, FORMAT_FORCE, .access = CAN_WRITE},
    {"rigid_body_wrench", SUBJECT_BODY, ALONG_NOTHING, 9, FORMAT_WRENCH, .access = CAN_WRITE},
    {"rigid_body_shape_friction_and_restitution", SUBJECT_BODY, ALONG_COLLIDERS, 3, FORMAT_MATERIAL, .access = BOTH, .rule = RULE_MATERIAL},
    {"rigid_body_contact_offset", SUBJECT_BODY, ALONG_COLLIDERS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_offsets},
    {"rigid_body_rest_offset", SUBJECT_BODY, ALONG_COLLIDERS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_FINITE, .field = PHYSICS_offsets, .offset = offsetof(collider_offsets, rest)},

    {"articulation_root_pose", SUBJECT_ARTICULATION, ALONG_NOTHING, 7, FORMAT_POSE, .access = PLACING, .rule = RULE_POSE},
    {"articulation_root_velocity", SUBJECT_ARTICULATION, ALONG_NOTHING, 6, FORMAT_VELOCITY, .access = PLACING},
    {"articulation_link_pose", SUBJECT_ARTICULATION, ALONG_LINKS, 7, FORMAT_POSE, .access = CAN_READ},
    {"articulation_link_velocity", SUBJECT_ARTICULATION, ALONG_LINKS, 6, FORMAT_VELOCITY, .access = CAN_READ},
    {"articulation_link_acceleration", SUBJECT_ARTICULATION, ALONG_LINKS, 6, FORMAT_FLOATS, .access = CAN_READ, .field = PHYSICS_accelerations},
    {"articulation_link_wrench", SUBJECT_ARTICULATION, ALONG_LINKS, 9, FORMAT_WRENCH, .access = CAN_WRITE},
    {"articulation_body_mass", SUBJECT_ARTICULATION, ALONG_LINKS, 1, FORMAT_FLOATS, .access = PLACING, .rule = RULE_POSITIVE, .field = PHYSICS_masses},
    {"articulation_body_inertia", SUBJECT_ARTICULATION, ALONG_LINKS, 9, FORMAT_FLOATS, .access = PLACING, .rule = RULE_INERTIA, .field = PHYSICS_inertias},
    {"articulation_body_com_pose", SUBJECT_ARTICULATION, ALONG_LINKS, 7, FORMAT_MASS_FRAME, .access = PLACING, .rule = RULE_MASS_FRAME, .field = PHYSICS_mass_frames},
    {"articulation_body_inv_mass", SUBJECT_ARTICULATION, ALONG_LINKS, 1, FORMAT_INVERSE_MASS, .access = CAN_READ},
    {"articulation_body_inv_inertia", SUBJECT_ARTICULATION, ALONG_LINKS, 9, FORMAT_INVERSE_INERTIA, .access = CAN_READ},
    {"articulation_body_disable_gravity", SUBJECT_ARTICULATION, ALONG_LINKS, 1, FORMAT_FLAG, .access = BOTH, .field = PHYSICS_ignores_gravity},
    {"articulation_shape_friction_and_restitution", SUBJECT_ARTICULATION, ALONG_COLLIDERS, 3, FORMAT_MATERIAL, .access = BOTH, .rule = RULE_MATERIAL},
    {"articulation_contact_offset", SUBJECT_ARTICULATION, ALONG_COLLIDERS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_offsets},
    {"articulation_rest_offset", SUBJECT_ARTICULATION, ALONG_COLLIDERS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_FINITE, .field = PHYSICS_offsets, .offset = offsetof(collider_offsets, rest)},

    {"articulation_dof_position", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = PLACING, .field = PHYSICS_dof_positions},
    {"articulation_dof_velocity", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = PLACING, .field = PHYSICS_dof_velocities},
    {"articulation_dof_position_target", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .field = PHYSICS_position_targets},
    {"articulation_dof_velocity_target", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .field = PHYSICS_velocity_targets},
    {"articulation_dof_actuation_force", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .field = PHYSICS_dof_forces},
    {"articulation_dof_stiffness", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_stiffnesses},
    {"articulation_dof_damping", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_dampings},
    {"articulation_dof_limit", SUBJECT_ARTICULATION, ALONG_DOFS, 2, FORMAT_FLOATS, .access = BOTH, .rule = RULE_RANGE, .field = PHYSICS_limits},
    {"articulation_dof_max_velocity", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_BOUND, .field = PHYSICS_max_velocities},
    {"articulation_dof_max_force", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_BOUND, .field = PHYSICS_max_forces},
    {"articulation_dof_armature", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_armatures},
    {"articulation_dof_friction_properties", SUBJECT_ARTICULATION, ALONG_DOFS, 3, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_frictions},
    {"articulation_dof_drive_model", SUBJECT_ARTICULATION, ALONG_DOFS, 3, FORMAT_FLOATS, .access = BOTH, .rule = RULE_BOUND, .field = PHYSICS_drive_models},
    {"articulation_dof_drive_type", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_DRIVE_TYPE, .access = CAN_READ},

    {"articulation_fixed_tendon_stiffness", SUBJECT_ARTICULATION, ALONG_FIXED_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_fixed_tendons, .offset = offsetof(tendon_properties, stiffness)},
    {"articulation_fixed_tendon_damping", SUBJECT_ARTICULATION, ALONG_FIXED_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_fixed_tendons, .offset = offsetof(tendon_properties, damping)},
    {"articulation_fixed_tendon_limit_stiffness", SUBJECT_ARTICULATION, ALONG_FIXED_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_fixed_tendons, .offset = offsetof(tendon_properties, limit_stiffness)},
    {"articulation_fixed_tendon_offset", SUBJECT_ARTICULATION, ALONG_FIXED_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_FINITE, .field = PHYSICS_fixed_tendons, .offset = offsetof(tendon_properties, offset)},
    {"articulation_fixed_tendon_limit", SUBJECT_ARTICULATION, ALONG_FIXED_TENDONS, 2, FORMAT_FLOATS, .access = BOTH, .rule = RULE_RANGE, .field = PHYSICS_fixed_tendons, .offset = offsetof(tendon_properties, limits)},
    {"articulation_fixed_tendon_rest_length", SUBJECT_ARTICULATION, ALONG_FIXED_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_FINITE, .field = PHYSICS_fixed_tendons, .offset = offsetof(tendon_properties, rest_length)},
    {"articulation_spatial_tendon_stiffness", SUBJECT_ARTICULATION, ALONG_SPATIAL_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_spatial_tendons, .offset = offsetof(spring_properties, stiffness)},
    {"articulation_spatial_tendon_damping", SUBJECT_ARTICULATION, ALONG_SPATIAL_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_spatial_tendons, .offset = offsetof(spring_properties, damping)},
    {"articulation_spatial_tendon_limit_stiffness", SUBJECT_ARTICULATION, ALONG_SPATIAL_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_GAIN, .field = PHYSICS_spatial_tendons, .offset = offsetof(spring_properties, limit_stiffness)},
    {"articulation_spatial_tendon_offset", SUBJECT_ARTICULATION, ALONG_SPATIAL_TENDONS, 1, FORMAT_FLOATS, .access = BOTH, .rule = RULE_FINITE, .field = PHYSICS_spatial_tendons, .offset = offsetof(spring_properties, offset)},

    {"articulation_mass_center_world", SUBJECT_ARTICULATION, ALONG_NOTHING, 3, FORMAT_WORLD_CENTER, .access = CAN_READ},
    {"articulation_mass_center_local", SUBJECT_ARTICULATION, ALONG_NOTHING, 3, FORMAT_LOCAL_CENTER, .access = CAN_READ},
    {"articulation_jacobian", SUBJECT_ARTICULATION, ALONG_UNKNOWNS, 1, FORMAT_JACOBIAN, .access = CAN_READ},
    {"articulation_mass_matrix", SUBJECT_ARTICULATION, ALONG_UNKNOWNS, 1, FORMAT_MASS_MATRIX, .access = CAN_READ},
    {"articulation_centroidal_momentum", SUBJECT_ARTICULATION, ALONG_UNKNOWNS, 1, FORMAT_CENTROIDAL, .access = CAN_READ},
    {"articulation_coriolis_and_centrifugal_force", SUBJECT_ARTICULATION, ALONG_UNKNOWNS, 1, FORMAT_CORIOLIS, .access = CAN_READ},
    {"articulation_gravity_force", SUBJECT_ARTICULATION, ALONG_UNKNOWNS, 1, FORMAT_GRAVITY, .access = CAN_READ},
    {"articulation_link_incoming_joint_force", SUBJECT_ARTICULATION, ALONG_LINKS, 6, FORMAT_JOINT_WRENCH, .access = CAN_READ},
    {"articulation_dof_projected_joint_force", SUBJECT_ARTICULATION, ALONG_DOFS, 1, FORMAT_JOINT_EFFORT, .access = CAN_READ},

    {"contact_net_forces", SUBJECT_PARTY, ALONG_NOTHING, 3, FORMAT_NET_FORCE, .access = CAN_READ},
    {"contact_force_matrix", SUBJECT_PARTY, ALONG_FILTERS, 3, FORMAT_FORCE_MATRIX, .access = CAN_READ},
    {"contact_data", SUBJECT_PARTY, ALONG_FILTERS, 1, FORMAT_CONTACT_DATA, .access = CAN_READ},
    {"contact_friction_data", SUBJECT_PARTY, ALONG_FILTERS, 1, FORMAT_FRICTION_DATA, .access = CAN_READ},
};

heddle_status find_binding_type(const char *name, const binding_type **found) {
    arena scratch = {0};
    char *lowered = string_copy(&scratch, name);
    for (char *letter = lowered; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    const char *names[COUNT_OF(types)];
    *found = NULL;
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        names[index] = types[index].name;
        *found = string_equal(lowered, names[index]) ? &types[index] : *found;
    }
    if (!*found) {
        error_set("there is no type '%s' to bind; the nearest are: %s", name,
                  list_nearest(&scratch, lowered, names, COUNT_OF(types)));
    }
    arena_free(&scratch);
    return *found ? HEDDLE_OK : HEDDLE_ERROR_ARGUMENT;
}
