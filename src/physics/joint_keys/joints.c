/* Which joints go in which key, and where the engine has their numbers. */
#include "physics/joint_keys/joint_keys.h"

#define JOINTS_FILE "physics/joint_keys/joints.kernel.c"

const joint_key_code joint_code = {JOINTS_FILE, "pack_joints", "apply_joints",
                                   pack_joints, apply_joints,  JOINT_SETTINGS_WORDS};

typedef struct joint_list {
    ARRAY(joint_row) rows;
    string_list labels;
    bool has_loops, has_balls;
} joint_list;

static uint32_t main_axis(const scene_joint *joint) {
    uint32_t axis = 0;
    while (axis + 1 < AXIS_COUNT && !joint->axes[axis].moves) {
        axis++;
    }
    return axis + joint->cone_axis;
}

/* Without its ties. */
static joint_row row_of(const physics *world, uint32_t index) {
    static const quaternion cycles[] = {
        {{0, 0, 0}, 1}, {{0.5F, 0.5F, 0.5F}, 0.5F}, {{-0.5F, -0.5F, -0.5F}, 0.5F}};
    const scene_joint *joint = &world->model->physics.joints.items[index];
    joint_row row = {.bodies = {joint->bodies[0], joint->bodies[1]},
                     .axis = main_axis(joint),
                     .loop = NO_INDEX,
                     .tie = NO_INDEX,
                     .is_ball = joint->is_ball && !joint->closes_loop};
    for (int side = 0; side < 2; side++) {
        row.frames[side] =
            pose_multiply(joint->frames[side], pose_of(splat(0), cycles[row.axis % 3]));
    }
    for (uint32_t turn = 0; turn < 3; turn++) {
        scene_term term = {.joint = index, .axis = row.axis / 3 * 3 + (row.axis + turn) % 3};
        const scene_joint_axis *axis = &joint->axes[term.axis];
        row.axes[turn] = (joint_axis_row){
            .dof = axis->moves && !joint->closes_loop ? dof_of_term(world, &term) : NO_INDEX,
            .inertia = (float)(axis->drive == DRIVE_ACCELERATION),
            .damping = axis->damping,
            .top_speed = joint->closes_loop ? INFINITY : axis->max_velocity};
    }
    return row;
}

static void find_ties(const physics *world, joint_row *rows) {
    for (uint32_t index = 0; index < world->counts.ties; index++) {
        const tie_model *tie = &world->host.ties[index];
        if (!is_of_loop(tie)) {
            continue;
        }
        uint32_t joint = world->host.loops[tie->first].source;
        joint_row *row = &rows[joint];
        joint_axis_row *axis = &row->axes[(tie->count + AXIS_COUNT - row->axis) % 3];
        row->loop = world->model->physics.joints.items[joint].closes_loop ? tie->first : NO_INDEX;
        row->tie = tie->kind == TIE_AXIS ? row->tie : index;
        axis->drive = tie->role == ROLE_DRIVE ? index : axis->drive;
        axis->limit = tie->role == ROLE_LIMIT ? index : axis->limit;
    }
}

/* The mass of a side's whole tree or, for a turn, a bound on its inertia about the joint. */
static double inertia_at(const physics *world, const joint_row *row, int side) {
    if (row->bodies[side] == NO_INDEX) {
        return 0;
    }
    const scene_physics *authored = &world->model->physics;
    const scene_body *own = &authored->bodies.items[row->bodies[side]];
    const scene_tree *tree = &authored->trees.items[own->tree];
    const scene_body *first = &authored->bodies.items[tree->first_body];
    vector3 anchor = pose_apply(own->placed, row->frames[side].position);
    double total = 0;
    for (const scene_body *body = first; body < first + tree->body_count; body++) {
        vector3 arm = subtract(pose_apply(body->placed, body->mass_frame.position), anchor);
        double inertia = largest(body->inertia) + body->mass * dot(arm, arm);
        bool moves = world->host.links[body - authored->bodies.items].weld != NO_INDEX;
        total += !moves ? 0 : row->axis < FIRST_TURN ? body->mass : inertia;
    }
    return total;
}

static void weigh_drives(const physics *world, void *rows, size_t count) {
    for (joint_row *row = rows; row < (joint_row *)rows + count; row++) {
        double inertia = fmax(inertia_at(world, row, 0), inertia_at(world, row, 1));
        for (joint_axis_row *axis = row->axes; axis < row->axes + 3; axis++) {
            double armature = axis->dof == NO_INDEX ? 0 : axis_of_dof(world, axis->dof)->armature;
            axis->inertia = axis->inertia > 0 ? axis->inertia : (float)(inertia + armature);
        }
    }
}

static bool is_plain_ball(const scene_joint *joint) {
    bool is_plain = !isfinite(joint->cone_angles[0]) && !isfinite(joint->cone_angles[1]);
    for (const scene_joint_axis *axis = joint->axes + FIRST_TURN; axis < joint->axes + AXIS_COUNT;
         axis++) {
        is_plain = is_plain && axis->drive == DRIVE_NONE && !isfinite(axis->limits[0]) &&
                   !isfinite(axis->limits[1]);
    }
    return is_plain;
}

static bool belongs_in(const scene_joint *joint, joint_key_kind kind) {
    joint_motion motion = motion_of_joint(joint);
    switch (kind) {
    case KEY_BALL:
        return motion == MOTION_BALL && is_plain_ball(joint);
    case KEY_SPHERICAL:
        return motion == MOTION_BALL;
    case KEY_HINGE:
        return motion == MOTION_HINGE;
    case KEY_SLIDER:
        return motion == MOTION_SLIDER;
    default:
        return joint->is_distance;
    }
}

/* A loop between bodies that cannot move has no ties, and is left out. */
static joint_list list_joints(const physics *world, const joint_row *rows, joint_key_kind kind) {
    const scene_physics *authored = &world->model->physics;
    arena *memory = frame_memory(world->owner);
    joint_list list = {0};
    for (size_t index = 0; index < authored->joints.count; index++) {
        const scene_joint *joint = &authored->joints.items[index];
        if (belongs_in(joint, kind) && joint->closes_loop == (rows[index].loop != NO_INDEX)) {
            ARRAY_PUSH(memory, &list.rows, rows[index]);
            ARRAY_PUSH(memory, &list.labels, usd_prim_path(joint->prim));
            list.has_loops = list.has_loops || joint->closes_loop;
            list.has_balls = list.has_balls || rows[index].is_ball;
        }
    }
    return list;
}

static void add_keys_of_kind(physics *world, const joint_row *rows, joint_key_kind kind) {
    static const struct {
        const char *name, *structure, *state_name;
        uint32_t words;
    } keys[] = {
        [KEY_BALL] = {"joint.ball", "GpuBallJoint", NULL, BALL_WORDS},
        [KEY_SPHERICAL] = {"joint.spherical", "GpuSphericalJoint", NULL, SPHERICAL_WORDS},
        [KEY_HINGE] = {"joint.hinge", "GpuHingeJoint", "joint.hinge_runtime", SINGLE_WORDS},
        [KEY_SLIDER] = {"joint.slider", "GpuSliderJoint", "joint.slider_runtime", SINGLE_WORDS},
        [KEY_DISTANCE] = {"constraint.rigid_distance_constraints", "GpuRigidDistanceConstraint",
                          NULL, DISTANCE_WORDS}};
    static const joint_key_code states = {
        .file = JOINTS_FILE, .pack_name = "pack_joint_states", .pack = pack_joint_states};
    joint_list list = list_joints(world, rows, kind);
    joint_key_desc desc = {.name = keys[kind].name,
                           .structure = keys[kind].structure,
                           .code = kind == KEY_DISTANCE ? &length_code : &joint_code,
                           .labels = list.labels.items,
                           .rows = list.rows.items,
                           .finish_rows =
                               kind == KEY_DISTANCE || kind == KEY_BALL ? NULL : weigh_drives,
                           .row_count = list.rows.count,
                           .row_bytes = sizeof(joint_row),
                           .kind = kind,
                           .words = keys[kind].words,
                           .takes_arcs = kind == KEY_SPHERICAL && list.has_balls};
    add_joint_key(world, &desc);
    if (keys[kind].state_name) {
        desc.name = keys[kind].state_name;
        desc.structure = NULL;
        desc.code = &states;
        desc.finish_rows = NULL;
        desc.words = 4;
        desc.shows_links = list.has_loops;
        add_joint_key(world, &desc);
    }
}

void add_joint_keys(physics *world, arena *scratch) {
    uint32_t count = (uint32_t)world->model->physics.joints.count;
    joint_row *rows = ARENA_NEW(scratch, joint_row, count);
    for (uint32_t index = 0; index < count; index++) {
        rows[index] = row_of(world, index);
    }
    find_ties(world, rows);
    for (joint_key_kind kind = KEY_BALL; kind <= KEY_DISTANCE; kind++) {
        add_keys_of_kind(world, rows, kind);
    }
    add_cable_keys(world);
}
