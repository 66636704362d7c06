/* Loops, cones, couplings, tendons and actuators, as ties. */
#include "physics/step/jacobian.kernel.h"
#include "physics/world.h"

typedef struct tie_builder {
    physics *world;
    arena *memory;
    ARRAY(tie_model) ties, spares;
    ARRAY(loop_model) loops;
    ARRAY(term_model) terms;
    ARRAY(attachment_model) attachments;
    string_list path_names;
} tie_builder;

static tie_model plain_tie(uint32_t kind, size_t first, size_t count, const uint32_t links[2],
                           const physics *world) {
    return (tie_model){
        .kind = kind,
        .first = (uint32_t)first,
        .count = (uint32_t)count,
        .trees = {moving_tree(&world->host, links[0]), moving_tree(&world->host, links[1])},
        .tendon = NO_INDEX,
        .max_force = INFINITY};
}

/* One between things that cannot move has nothing to do. */
static bool can_act(const tie_model *tie) {
    return tie->trees[0] != NO_INDEX || tie->trees[1] != NO_INDEX;
}

static void add_tie(tie_builder *build, tie_model tie, float low, float high) {
    tie.limits[0] = low;
    tie.limits[1] = high;
    if (can_act(&tie)) {
        ARRAY_PUSH(build->memory, &build->ties, tie);
    }
}

/* What is not authored becomes a spare, if a pass could ask for it. */
static void add_tie_or_spare(tie_builder *build, const scene_joint *joint, const tie_model *tie,
                             bool is_authored) {
    if (is_authored) {
        add_tie(build, *tie, tie->limits[0], tie->limits[1]);
    } else if (can_act(tie) && motion_of_joint(joint) != MOTION_OTHER) {
        ARRAY_PUSH(build->memory, &build->spares, *tie);
    }
}

static heddle_status add_loop_axis(tie_builder *build, const scene_joint *joint, tie_model tie) {
    const scene_joint_axis *axis = &joint->axes[tie.count];
    if (!axis->moves) {
        add_tie(build, tie, 0, 0);
        return HEDDLE_OK;
    }
    tie_model drive = tie;
    drive.role = ROLE_DRIVE;
    drive.limits[0] = drive.limits[1] = axis->target_position;
    drive.stiffness = axis->stiffness;
    drive.damping = axis->damping;
    drive.target_velocity = axis->target_velocity;
    drive.max_force = axis->max_force;
    drive.drives_acceleration = axis->drive == DRIVE_ACCELERATION;
    add_tie_or_spare(build, joint, &drive, axis->stiffness > 0 || axis->damping > 0);
    if (axis->friction[2] > 0) {
        tie_model viscous = tie;
        viscous.damping = axis->friction[2];
        add_tie(build, viscous, 0, 0);
    }
    tie_model limit = tie;
    limit.role = ROLE_LIMIT;
    limit.limits[0] = axis->limits[0];
    limit.limits[1] = axis->limits[1];
    add_tie_or_spare(build, joint, &limit, isfinite(axis->limits[0]) || isfinite(axis->limits[1]));
    if (axis->spring_stiffness > 0) {
        tie_model spring = tie;
        spring.stiffness = axis->spring_stiffness;
        add_tie(build, spring, axis->spring_position, axis->spring_position);
    }
    if (axis->armature > 0 || axis->friction[0] > 0 || axis->friction[1] > 0 ||
        isfinite(axis->max_velocity) || isfinite(axis->drive_model[1])) {
        return diagnostics_warn(
            frame_describe(build->world->owner)->report,
            "%s: a joint that closes a loop has no armature, dry friction or top "
            "speed; set physics:excludeFromArticulation on another of the loop",
            usd_prim_path(joint->prim));
    }
    return HEDDLE_OK;
}

static heddle_status add_joint_ties(tie_builder *build, const scene_joint *joint) {
    bool has_cone =
        joint->is_ball && (isfinite(joint->cone_angles[0]) || isfinite(joint->cone_angles[1]));
    if (!joint->closes_loop && !has_cone) {
        return HEDDLE_OK;
    }
    tie_model tie = plain_tie(TIE_AXIS, build->loops.count, 0, joint->bodies, build->world);
    ARRAY_PUSH(build->memory, &build->loops,
               (loop_model){{joint->bodies[0], joint->bodies[1]},
                            frames_of_joint(joint),
                            (uint32_t)(joint - build->world->model->physics.joints.items)});
    for (; joint->closes_loop && tie.count < AXIS_COUNT; tie.count++) {
        TRY(add_loop_axis(build, joint, tie));
    }
    if (has_cone) {
        tie.kind = TIE_CONE;
        tie.count = joint->cone_axis;
        add_tie(build, tie, fmaxf(joint->cone_angles[0], NARROWEST_CONE),
                fmaxf(joint->cone_angles[1], NARROWEST_CONE));
    }
    if (joint->is_distance) {
        tie.kind = TIE_DISTANCE;
        tie.stiffness = joint->distance_stiffness;
        tie.damping = joint->distance_damping;
        add_tie(build, tie, joint->distance_limits[0], joint->distance_limits[1]);
    }
    return HEDDLE_OK;
}

uint32_t dof_of_term(const physics *world, const scene_term *term) {
    const scene_physics *authored = &world->model->physics;
    const uint32_t *bodies = authored->joints.items[term->joint].bodies;
    bool is_second =
        bodies[1] != SCENE_NONE && authored->bodies.items[bodies[1]].joint == term->joint;
    uint32_t dof = world->host.links[bodies[is_second]].first_dof;
    while (world->host.dofs[dof].axis != term->axis) {
        dof++;
    }
    return dof;
}

/* Returns the link whose joint it is. */
static uint32_t add_term(tie_builder *build, const scene_term *term) {
    uint32_t dof = dof_of_term(build->world, term);
    ARRAY_PUSH(build->memory, &build->terms, (term_model){dof, term->factor});
    return build->world->host.dofs[dof].link;
}

static void add_coupling(tie_builder *build, const scene_coupling *coupling) {
    size_t first = build->terms.count;
    uint32_t links[2];
    for (int side = 0; side < 2; side++) {
        links[side] = add_term(build, &coupling->terms[side]);
    }
    add_tie(build, plain_tie(TIE_COUPLING, first, 2, links, build->world), -coupling->offset,
            -coupling->offset);
}

/* The terms are of one tree. */
static tie_model tie_of_terms(tie_builder *build, const scene_term *terms, size_t count) {
    uint32_t links[2] = {NO_INDEX, NO_INDEX};
    size_t first = build->terms.count;
    for (size_t term = 0; term < count; term++) {
        links[0] = add_term(build, &terms[term]);
    }
    return plain_tie(TIE_FIXED_TENDON, first, count, links, build->world);
}

static tie_model tie_of_path(tie_builder *build, const scene_tendon_path *path) {
    const model_tables *tables = &build->world->host;
    uint32_t links[2] = {NO_INDEX, NO_INDEX}; /* one of each tree that moves */
    size_t first = build->attachments.count;
    for (size_t point = 0; point < path->attachments.count; point++) {
        const scene_attachment *at = &path->attachments.items[point];
        ARRAY_PUSH(build->memory, &build->attachments,
                   (attachment_model){at->body, at->position, at->factor});
        uint32_t tree = moving_tree(tables, at->body);
        if (tree != NO_INDEX && tree != moving_tree(tables, links[0])) {
            links[links[0] != NO_INDEX] = at->body;
        }
    }
    return plain_tie(TIE_PATH, first, path->attachments.count, links, build->world);
}

/* A tendon has a tie for its spring and one for its limits. */
static void add_tendon(tie_builder *build, tie_model tie, bool has_hard_limits, float rest_length,
                       const float limits[2]) {
    add_tie(build, tie, rest_length, rest_length);
    tie.role = has_hard_limits ? ROLE_HARD_LIMIT : ROLE_LIMIT;
    add_tie(build, tie, limits[0], limits[1]);
}

static void add_fixed_tendon(tie_builder *build, uint32_t index) {
    const scene_fixed_tendon *tendon = &build->world->model->physics.fixed_tendons.items[index];
    tie_model tie = tie_of_terms(build, tendon->terms.items, tendon->terms.count);
    tie.tendon = index;
    add_tendon(build, tie, tendon->has_hard_limits, tendon->rest_length, tendon->limits);
}

static void add_spatial_tendon(tie_builder *build, uint32_t index) {
    const scene_spatial_tendon *tendon = &build->world->model->physics.spatial_tendons.items[index];
    for (size_t leaf = 0; leaf < tendon->paths.count; leaf++) {
        const scene_tendon_path *path = &tendon->paths.items[leaf];
        tie_model tie = tie_of_path(build, path);
        tie.tendon = index;
        add_tendon(build, tie, tendon->has_hard_limits, path->rest_length, path->limits);
        if (can_act(&tie)) {
            ARRAY_PUSH(build->memory, &build->path_names, path->name);
        }
    }
}

static void add_actuator(tie_builder *build, uint32_t index, actuator_model *model) {
    const scene_physics *authored = &build->world->model->physics;
    const scene_transmission *through = &authored->actuators.items[index].through;
    tie_model tie;
    if (through->kind == TRANSMISSION_JOINT) {
        tie = tie_of_terms(build, &through->term, 1);
    } else if (through->kind == TRANSMISSION_FIXED_TENDON) {
        const scene_fixed_tendon *tendon = &authored->fixed_tendons.items[through->tendon];
        tie = tie_of_terms(build, tendon->terms.items, tendon->terms.count);
    } else {
        tie = tie_of_path(build, authored->spatial_tendons.items[through->tendon].paths.items);
    }
    tie.tendon = index;
    tie.role = ROLE_ACTUATOR;
    model->tie = (uint32_t)build->ties.count;
    add_tie(build, tie, 0, 0);
    if (model->tie == build->ties.count) {
        model->tie = NO_INDEX;
        model->gear = 0;
    }
}

heddle_status build_ties(physics *world, actuator_model *actuators) {
    const scene_physics *authored = &world->model->physics;
    model_counts *counts = &world->counts;
    tie_builder build = {.world = world, .memory = frame_memory(world->owner)};
    counts->fixed_tendons = (uint32_t)authored->fixed_tendons.count;
    counts->spatial_tendons = (uint32_t)authored->spatial_tendons.count;
    /* First, so that a sweep ends with the ties that must hold. */
    for (uint32_t index = 0; index < counts->actuators; index++) {
        if (actuators[index].tie != NO_INDEX) {
            add_actuator(&build, index, &actuators[index]);
        }
    }
    for (uint32_t index = 0; index < counts->fixed_tendons; index++) {
        add_fixed_tendon(&build, index);
    }
    for (uint32_t index = 0; index < counts->spatial_tendons; index++) {
        add_spatial_tendon(&build, index);
    }
    for (size_t index = 0; index < authored->couplings.count; index++) {
        add_coupling(&build, &authored->couplings.items[index]);
    }
    for (size_t index = 0; index < authored->joints.count; index++) {
        TRY(add_joint_ties(&build, &authored->joints.items[index]));
    }
    for (size_t index = 0; index < build.spares.count; index++) {
        ARRAY_PUSH(build.memory, &build.ties, build.spares.items[index]);
    }
    counts->ties = (uint32_t)build.ties.count;
    counts->spare_ties = (uint32_t)build.spares.count;
    counts->tie_settings = build.loops.count + build.attachments.count ? counts->ties : 0;
    counts->loops = (uint32_t)build.loops.count;
    counts->terms = (uint32_t)build.terms.count;
    counts->attachments = (uint32_t)build.attachments.count;
    world->path_names = build.path_names.items;
    world->host.ties = build.ties.items;
    world->host.loops = build.loops.items;
    world->host.terms = build.terms.items;
    world->host.attachments = build.attachments.items;
    return HEDDLE_OK;
}
