/* The tensors of physics, and the authored state that they start from. */
#include <string.h>

#include "physics/tie.kernel.h"
#include "physics/world.h"

#define ELEMENT_FLOAT {kDLFloat, 32, 1}
#define ELEMENT_WORD {kDLUInt, 32, 1}
#define ELEMENT_INTEGER {kDLInt, 32, 1}
#define ELEMENT_BYTE {kDLUInt, 8, 1}

typedef enum row_kind {
    ROWS_one,
    ROWS_links,
    ROWS_targets,
    ROWS_dofs,
    ROWS_shapes,
    ROWS_ties,
    ROWS_tie_settings,
    ROWS_loops,
    ROWS_contacts,
    ROWS_fixed_tendons,
    ROWS_spatial_tendons,
    ROWS_actuators,
    ROW_KIND_COUNT
} row_kind;

static const struct {
    const char *name;
    size_t row_bytes;
    element_type element;
    row_kind rows;
    field_role role;
} fields[] = {
#define DESCRIBE_FIELD(member, type, name, element, rows, role)                                    \
    {name, sizeof(type), ELEMENT_##element, ROWS_##rows, FIELD_##role},
    PHYSICS_FIELDS(DESCRIBE_FIELD)
#undef DESCRIBE_FIELD
};

tensor *physics_tensor(const physics *world, physics_field field) {
    return world->tensors[field];
}

field_role physics_field_role(physics_field field) {
    return fields[field].role;
}

size_t physics_field_row_bytes(physics_field field) {
    return fields[field].row_bytes;
}

physics_state physics_addresses(const physics *world) {
    physics_state state;
#define ADDRESS_FIELD(member, ...)                                                                 \
    state.member = world->tensors[PHYSICS_##member]                                                \
                       ? tensor_address(world->tensors[PHYSICS_##member])                          \
                       : NULL;
    PHYSICS_FIELDS(ADDRESS_FIELD)
#undef ADDRESS_FIELD
    return state;
}

/* ---- The authored state ---- */

static void fill_link(const physics *world, const physics_state *own, uint32_t link) {
    const scene_body *body = &world->model->physics.bodies.items[link];
    float inverse_mass = world->host.links[link].weld == NO_INDEX ? 0 : 1 / body->mass;
    own->positions[link] =
        (padded_vector){pose_apply(body->placed, body->mass_frame.position), inverse_mass};
    own->orientations[link].rotation = body->placed.rotation;
    own->linear_velocities[link].xyz = body->linear_velocity;
    own->angular_velocities[link].xyz = body->angular_velocity;
    own->masses[link] = body->mass;
    own->mass_frames[link] = body->mass_frame;
    own->inertias[link] =
        (basis){{body->inertia.x, 0, 0}, {0, body->inertia.y, 0}, {0, 0, body->inertia.z}};
    own->ignores_gravity[link] = body->ignores_gravity;
    if (world->counts.kinematic_links) {
        own->target_positions[link].xyz = own->positions[link].xyz;
        own->target_orientations[link] = own->orientations[link];
    }
}

static const scene_joint *joint_of(const physics *world, uint32_t link) {
    const scene_physics *authored = &world->model->physics;
    return &authored->joints.items[authored->bodies.items[link].joint];
}

const scene_joint_axis *axis_of_dof(const physics *world, uint32_t dof) {
    return &joint_of(world, world->host.dofs[dof].link)->axes[world->host.dofs[dof].axis];
}

static void fill_dof(const physics_state *own, uint32_t dof, const scene_joint_axis *axis) {
    if (axis->has_position) {
        own->dof_positions[dof] = axis->position;
    }
    if (axis->has_velocity) {
        own->dof_velocities[dof] = axis->velocity;
    }
    own->position_targets[dof] = axis->target_position;
    own->velocity_targets[dof] = axis->target_velocity;
    own->stiffnesses[dof] = axis->stiffness;
    own->dampings[dof] = axis->damping;
    own->limits[dof] = (range){axis->limits[0], axis->limits[1]};
    own->max_velocities[dof] = axis->max_velocity;
    own->max_forces[dof] = axis->max_force;
    own->armatures[dof] = axis->armature;
    own->frictions[dof] = (dof_friction){axis->friction[0], axis->friction[1], axis->friction[2]};
    own->drive_models[dof] =
        (drive_model){axis->drive_model[0], axis->drive_model[1], axis->drive_model[2]};
}

/* Where the dofs put a jointed link's centre of mass. */
static pose pose_from_dofs(const physics *world, const physics_state *own, uint32_t link) {
    joint_slot slots[AXIS_COUNT];
    uint32_t parent = world->host.links[link].parent;
    moving_frame moved = follow_joint(&world->host, own, link, spatial_zero(), slots);
    return pose_of(parent == NO_INDEX ? moved.offset
                                      : add(own->positions[parent].xyz, moved.offset),
                   moved.rotation);
}

/* Takes the dofs from the bodies' poses. Says whether the joint allows those poses. */
static bool adopt_link(const physics *world, const physics_state *own, uint32_t link) {
    const float tolerance = 1e-3F; /* metres, and about half as many radians */
    const link_model *model = &world->host.links[link];
    for (uint32_t dof = model->first_dof; dof < model->first_dof + model->slot_count; dof++) {
        const float *limits =
            axis_of_dof(world, dof)->limits; /* choose among a hinge's whole turns */
        own->dof_positions[dof] =
            isfinite(limits[0] + limits[1]) && limits[1] - limits[0] < 2 * HALF_TURN
                ? (limits[0] + limits[1]) / 2
                : 0;
    }
    adopt_pose(&world->host, own, link);
    /* A link with no velocity of its own is carried along by its parent. */
    spatial velocity = body_velocity(own, link);
    if (spatial_dot(velocity, velocity) > 0) {
        adopt_velocity(&world->host, own, link);
    }
    pose error = pose_relative(pose_from_dofs(world, own, link),
                               pose_of(own->positions[link].xyz, own->orientations[link].rotation));
    return length(error.position) * world->model->meters_per_unit < tolerance &&
           length(error.rotation.imaginary) < 5 * tolerance;
}

static heddle_status fill_dofs(const physics *world, const physics_state *own) {
    arena *memory = frame_memory(world->owner);
    string_list strained = {0};
    for (uint32_t link = 0; link < world->counts.links; link++) {
        if (world->host.links[link].kind == LINK_JOINTED && !adopt_link(world, own, link)) {
            ARRAY_PUSH(memory, &strained, usd_prim_path(joint_of(world, link)->prim));
        }
    }
    for (uint32_t dof = 0; dof < world->counts.dofs; dof++) {
        fill_dof(own, dof, axis_of_dof(world, dof));
    }
    for (uint32_t link = 0; link < world->counts.links; link++) {
        if (world->host.links[link].kind == LINK_JOINTED) {
            pose placed = pose_from_dofs(world, own, link);
            own->positions[link].xyz = placed.position;
            own->orientations[link].rotation = placed.rotation;
        }
    }
    return strained.count == 0
               ? HEDDLE_OK
               : diagnostics_warn(frame_describe(world->owner)->report,
                                  "%s: the joint does not allow its bodies' poses, so they start "
                                  "from the nearest that it does; check its localPos and localRot",
                                  string_join(memory, strained.items, strained.count));
}

static void fill_colliders(const scene_physics *authored, const physics_state *own) {
    for (size_t index = 0; index < authored->colliders.count; index++) {
        const scene_collider *collider = &authored->colliders.items[index];
        own->materials[index] = (contact_material){.dynamic_friction = collider->dynamic_friction,
                                                   .restitution = collider->restitution,
                                                   .static_friction = collider->static_friction};
        own->offsets[index] = (collider_offsets){collider->contact_offset, collider->rest_offset};
    }
}

static void fill_tendons(const scene_physics *authored, const physics_state *own) {
    for (size_t index = 0; index < authored->fixed_tendons.count; index++) {
        const scene_fixed_tendon *tendon = &authored->fixed_tendons.items[index];
        scene_spring spring = tendon->spring;
        own->fixed_tendons[index] = (tendon_properties){spring.stiffness,
                                                        spring.damping,
                                                        spring.limit_stiffness,
                                                        spring.offset,
                                                        {tendon->limits[0], tendon->limits[1]},
                                                        tendon->rest_length};
    }
    for (size_t index = 0; index < authored->spatial_tendons.count; index++) {
        scene_spring spring = authored->spatial_tendons.items[index].spring;
        own->spatial_tendons[index] = (spring_properties){spring.stiffness, spring.damping,
                                                          spring.limit_stiffness, spring.offset};
    }
}

static void fill_rest_lengths(const physics *world, const physics_state *own) {
    tie_model *ties = (tie_model *)world->host.ties;
    for (tie_model *tie = ties; tie < ties + world->counts.ties; tie++) {
        if (tie->kind == TIE_PATH && tie->role == ROLE_PLAIN && tie->limits[0] < 0) {
            float total = 0;
            for (uint32_t share = 0; share < tie->count; share++) {
                total += tie_share_at(&world->host, own, tie, share).value;
            }
            tie->limits[0] = tie->limits[1] = total;
        }
    }
}

static void fill_ties(const physics *world, const physics_state *own) {
    for (uint32_t index = 0; index < world->counts.tie_settings; index++) {
        const tie_model *tie = &world->host.ties[index];
        own->settings[index] = (tie_settings){.limits = {tie->limits[0], tie->limits[1]},
                                              .stiffness = tie->stiffness,
                                              .damping = tie->damping,
                                              .is_hard = tie->role == ROLE_HARD_LIMIT};
        own->tie_targets[index] = (tie_target){tie->limits[0], tie->target_velocity};
    }
}

/* ---- Tensors ---- */

static void list_labels(const physics *world, const char *const *labels[ROW_KIND_COUNT]) {
    const scene_physics *authored = &world->model->physics;
    arena *memory = frame_memory(world->owner);
    string_list lists[ROW_KIND_COUNT] = {0};
    for (size_t index = 0; index < authored->bodies.count; index++) {
        ARRAY_PUSH(memory, &lists[ROWS_links], usd_prim_path(authored->bodies.items[index].prim));
    }
    for (size_t index = 0; index < authored->colliders.count; index++) {
        ARRAY_PUSH(memory, &lists[ROWS_shapes],
                   usd_prim_path(authored->colliders.items[index].prim));
    }
    for (size_t index = 0; index < authored->fixed_tendons.count; index++) {
        ARRAY_PUSH(memory, &lists[ROWS_fixed_tendons], authored->fixed_tendons.items[index].name);
    }
    for (size_t index = 0; index < authored->spatial_tendons.count; index++) {
        ARRAY_PUSH(memory, &lists[ROWS_spatial_tendons],
                   authored->spatial_tendons.items[index].name);
    }
    for (size_t index = 0; index < authored->actuators.count; index++) {
        ARRAY_PUSH(memory, &lists[ROWS_actuators],
                   usd_prim_path(authored->actuators.items[index].prim));
    }
    for (int kind = 0; kind < ROW_KIND_COUNT; kind++) {
        labels[kind] = lists[kind].items;
    }
    labels[ROWS_targets] = labels[ROWS_links];
    labels[ROWS_dofs] = world->dof_names;
}

static void add_field(physics *world, physics_field field, uint32_t rows, const void *initial,
                      const char *const *const *labels) {
    field_role role = fields[field].role;
    layout form = {.element = fields[field].element};
    int64_t columns = (int64_t)(fields[field].row_bytes / element_bytes(form.element));
    if (fields[field].rows != ROWS_one) {
        form.shape[form.rank++] = rows;
    }
    if (columns > 1) {
        form.shape[form.rank++] = columns;
    }
    tensor_desc desc = {.name = fields[field].name,
                        .form = form,
                        .initial = initial,
                        .published = role != FIELD_MEMORY && strchr(fields[field].name, '.'),
                        .writable = role < FIELD_RESULT,
                        .labels = labels[fields[field].rows]};
    world->tensors[field] = rows ? frame_add_tensor(world->owner, &desc) : NULL;
}

heddle_status add_state(physics *world) {
    const scene_physics *authored = &world->model->physics;
    const char *const *labels[ROW_KIND_COUNT];
    list_labels(world, labels);
    physics_state own;
#define ADD_FIELD(member, type, name, element, rows, role)                                         \
    own.member = FIELD_##role < FIELD_RESULT ? ARENA_NEW(frame_memory(world->owner), type,         \
                                                         FIELD_ROWS_##rows(&world->counts))        \
                                             : NULL;                                               \
    add_field(world, PHYSICS_##member, FIELD_ROWS_##rows(&world->counts), own.member, labels);
    PHYSICS_FIELDS(ADD_FIELD)
#undef ADD_FIELD
    *own.gravity = authored->gravity;
    for (uint32_t link = 0; link < world->counts.links; link++) {
        fill_link(world, &own, link);
    }
    TRY(fill_dofs(world, &own));
    fill_colliders(authored, &own);
    fill_tendons(authored, &own);
    fill_rest_lengths(world, &own);
    fill_ties(world, &own);
    for (size_t index = 0; index < authored->actuators.count; index++) {
        const float *limits = authored->actuators.items[index].control_limits;
        own.control_ranges[index] = (range){limits[0], limits[1]};
    }
    return HEDDLE_OK;
}
