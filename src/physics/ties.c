/* Loops, cones, couplings and tendons, as ties. */
#include "physics/step/jacobian.kernel.h"
#include "physics/world.h"

typedef struct tie_builder {
    physics *world;
    arena *memory;
    ARRAY(tie_model) ties;
    ARRAY(loop_model) loops;
    ARRAY(term_model) terms;
    ARRAY(attachment_model) attachments;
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
static void add_tie(tie_builder *build, tie_model tie, float low, float high) {
    tie.limits[0] = low;
    tie.limits[1] = high;
    if (tie.trees[0] != NO_INDEX || tie.trees[1] != NO_INDEX) {
        ARRAY_PUSH(build->memory, &build->ties, tie);
    }
}

static heddle_status add_loop_axis(tie_builder *build, const scene_joint *joint, tie_model tie) {
    const scene_joint_axis *axis = &joint->axes[tie.count];
    if (!axis->moves) {
        add_tie(build, tie, 0, 0);
        return HEDDLE_OK;
    }
    if (axis->stiffness > 0 || axis->damping > 0) {
        tie_model drive = tie;
        drive.stiffness = axis->stiffness;
        drive.damping = axis->damping;
        drive.target_velocity = axis->target_velocity;
        drive.max_force = axis->max_force;
        drive.drives_acceleration = axis->drive == DRIVE_ACCELERATION;
        add_tie(build, drive, axis->target_position, axis->target_position);
    }
    if (axis->friction[2] > 0) {
        tie_model viscous = tie;
        viscous.damping = axis->friction[2];
        add_tie(build, viscous, 0, 0);
    }
    if (isfinite(axis->limits[0]) || isfinite(axis->limits[1])) {
        add_tie(build, tie, axis->limits[0], axis->limits[1]);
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
               (loop_model){{joint->bodies[0], joint->bodies[1]}, frames_of_joint(joint)});
    for (; joint->closes_loop && tie.count < AXIS_COUNT; tie.count++) {
        TRY(add_loop_axis(build, joint, tie));
    }
    if (has_cone) {
        const float narrowest = 1e-4F; /* the kernel divides by the angles */
        tie.kind = TIE_CONE;
        tie.count = joint->cone_axis;
        add_tie(build, tie, fmaxf(joint->cone_angles[0], narrowest),
                fmaxf(joint->cone_angles[1], narrowest));
    }
    if (joint->is_distance) {
        tie.kind = TIE_DISTANCE;
        tie.stiffness = joint->distance_stiffness;
        tie.damping = joint->distance_damping;
        add_tie(build, tie, joint->distance_limits[0], joint->distance_limits[1]);
    }
    return HEDDLE_OK;
}

/* Returns the link whose joint it is. */
static uint32_t add_term(tie_builder *build, const scene_term *term) {
    const scene_physics *authored = &build->world->model->physics;
    const uint32_t *bodies = authored->joints.items[term->joint].bodies;
    bool is_second =
        bodies[1] != SCENE_NONE && authored->bodies.items[bodies[1]].joint == term->joint;
    uint32_t link = bodies[is_second];
    uint32_t dof = build->world->host.links[link].first_dof;
    while (build->world->host.dofs[dof].axis != term->axis) {
        dof++;
    }
    ARRAY_PUSH(build->memory, &build->terms, (term_model){dof, term->factor});
    return link;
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

/* A tendon has a tie for its spring and one for its limits. */
static void add_tendon(tie_builder *build, tie_model tie, uint32_t tree, float rest_length,
                       const float limits[2]) {
    tie.trees[0] = build->world->host.trees[tree].quad_count ? tree : NO_INDEX;
    tie.trees[1] = NO_INDEX;
    tie.max_force = INFINITY;
    add_tie(build, tie, rest_length, rest_length);
    tie.is_limit = true;
    add_tie(build, tie, limits[0], limits[1]);
}

static void add_fixed_tendon(tie_builder *build, uint32_t index) {
    const scene_fixed_tendon *tendon = &build->world->model->physics.fixed_tendons.items[index];
    tie_model tie = {.kind = TIE_FIXED_TENDON,
                     .first = (uint32_t)build->terms.count,
                     .count = (uint32_t)tendon->terms.count,
                     .tendon = index};
    for (size_t term = 0; term < tendon->terms.count; term++) {
        add_term(build, &tendon->terms.items[term]);
    }
    add_tendon(build, tie, tendon->tree, tendon->rest_length, tendon->limits);
}

static void add_spatial_tendon(tie_builder *build, uint32_t index) {
    const scene_spatial_tendon *tendon = &build->world->model->physics.spatial_tendons.items[index];
    for (size_t leaf = 0; leaf < tendon->paths.count; leaf++) {
        const scene_tendon_path *path = &tendon->paths.items[leaf];
        tie_model tie = {.kind = TIE_PATH,
                         .first = (uint32_t)build->attachments.count,
                         .count = (uint32_t)path->attachments.count,
                         .tendon = index};
        for (size_t point = 0; point < path->attachments.count; point++) {
            const scene_attachment *at = &path->attachments.items[point];
            ARRAY_PUSH(build->memory, &build->attachments,
                       (attachment_model){at->body, at->position, at->factor});
        }
        add_tendon(build, tie, tendon->tree, path->rest_length, path->limits);
    }
}

heddle_status build_ties(physics *world) {
    const scene_physics *authored = &world->model->physics;
    model_counts *counts = &world->counts;
    tie_builder build = {.world = world, .memory = frame_memory(world->owner)};
    counts->fixed_tendons = (uint32_t)authored->fixed_tendons.count;
    counts->spatial_tendons = (uint32_t)authored->spatial_tendons.count;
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
    counts->ties = (uint32_t)build.ties.count;
    counts->loops = (uint32_t)build.loops.count;
    counts->terms = (uint32_t)build.terms.count;
    counts->attachments = (uint32_t)build.attachments.count;
    world->host.ties = build.ties.items;
    world->host.loops = build.loops.items;
    world->host.terms = build.terms.items;
    world->host.attachments = build.attachments.items;
    return HEDDLE_OK;
}
