/* What a team works on while it steps one environment.
 *
 * A small world has a few lanes of a warp, and works in shared memory. A wide world has whole
 * blocks, and works in the team's scratch memory. Which it is depends on the model alone. */
#ifndef PHYSICS_STEP_WORK_KERNEL_H
#define PHYSICS_STEP_WORK_KERNEL_H

#include "device/team.h"
#include "physics/joint.kernel.h"

enum { CACHE_LINE_QUADS = 8, MAX_TREE_SLOTS = 1024, MAX_ROW_QUADS = 2 * MAX_TREE_SLOTS / QUAD };

typedef struct KERNEL_ALIGNED quad {
    float at[QUAD];
} quad;

typedef struct symmetric {
    vector3 diagonal; /* xx, yy, zz */
    vector3 off;      /* yz, zx, xy */
} symmetric;

/* Of a link and all below it, whose joints give way. */
typedef struct articulated_inertia {
    symmetric linear, angular;
    basis mixed; /* the force from a unit angular acceleration about each axis */
} articulated_inertia;

/* These are an odd number of quads, which spreads neighbours over the banks of shared memory. */
typedef struct KERNEL_ALIGNED link_work {
    quaternion rotation;
    vector3 position; /* of the centre of mass */
    vector3 offset;   /* of that from the parent's */
    vector3 center;   /* the same, in the link */
    spatial velocity, bias;
    spatial change;       /* what the substep adds to the velocity: at first, without constraints */
    vector3 turning;      /* the angular velocity that the bias is for */
    float allowed_energy; /* a root's */
} link_work;

/* What a link hands to its parent or its children. No rows exist then, so they share memory. */
typedef union KERNEL_ALIGNED link_message {
    struct { /* up the tree; at last about the parent's centre */
        articulated_inertia inertia;
        spatial impulse;
    };
    struct { /* down: what constraints add to the velocity, without and with mending */
        spatial held, drift;
    };
    vector3 carrying; /* a root's, between substeps: see energy.kernel.h */
} link_message;

/* The mass matrix is L' D L, where L[slot][ancestor] is this response on the ancestor's motion. */
typedef struct KERNEL_ALIGNED slot_work {
    spatial response;
    float whitening;        /* 1 / sqrt(D); before that, the inertia that the dof itself adds */
    float next;             /* the velocity at the end of the substep; before that, impulses */
    float drift;            /* the velocity that moves the position, and so also mends its errors */
    float resistance, goal; /* the drive's impulse is resistance * (goal - next) */
    bool drive_is_row, drive_is_capped, drive_scales, is_frozen;
} slot_work;

/* A sphere that holds a shape wherever the substep may take it. */
typedef struct KERNEL_ALIGNED shape_bounds {
    vector3 center;
    float reach; /* NaN if the shape is off */
} shape_bounds;

/* A row or a contact acts on the first tree, and on the second unless that is NO_INDEX. */
typedef struct tree_pair {
    uint32_t first, second;
} tree_pair;

/* The kinds of sweep. Rows and contacts have a goal for each. */
enum { SWEEP_SETTLING, SWEEP_MENDING };

/* A constraint on one velocity. It is followed by its whitened Jacobian, D^-1/2 L^-T J', over the
 * slots of its trees. Velocities count from what they would be without any constraint. */
typedef struct KERNEL_ALIGNED row_head {
    tree_pair trees;
    uint32_t source;         /* a dof, or the count of dofs plus a tie */
    float impulse, trend;    /* the trend is what the latest sweep added */
    float mobility, inertia; /* the velocity from a unit impulse, and its inverse or 0 */
    range hard[2];           /* the velocities allowed, without and with mending the position */
    range soft;              /* a spring or drive pulls towards these */
    range soft_impulses;
    float soft_inertia, soft_at_rest;
    float rest, friction; /* dry friction pulls towards `rest`, with at most this impulse */
} row_head;

/* Followed by three whitened Jacobians: of the normal, and of two tangents. */
typedef struct KERNEL_ALIGNED contact_head {
    tree_pair trees;
    shape_pair shapes;
    vector3 impulse; /* along those three; until the Jacobians are built, a force in the world */
    vector3 trend;
    float mobility, inertia; /* along the normal */
    float least[2];          /* normal velocity, without and with mending the position */
    float slip[2];           /* along the tangents, without any constraint */
    float coupling[2];       /* the slip from a unit normal impulse */
    float friction, sliding_inertia;
    vector3 sticking_inertia; /* a symmetric 2 x 2: its diagonal, then the rest */
    contact_point where;
} contact_head;

/* Where the quads of a Jacobian lie among all the slots. */
typedef struct quad_span {
    uint32_t first, split, second, count; /* quad `split` is the first of the second tree */
} quad_span;

/* A run of rows and contacts on the same trees. */
typedef struct KERNEL_ALIGNED group_work {
    quad_span span;
    uint32_t first, end;
} group_work;

/* Counters that a wide world's team adds to. */
typedef struct KERNEL_ALIGNED tallies {
    uint64_t colours;
    uint32_t strays;
} tallies;

/* On a GPU these are constants. */
typedef struct step_sizes {
    model_counts counts;
    uint32_t is_wide, moving_trees, spinning_links;
    uint32_t row_quads;    /* of one Jacobian */
    uint32_t pairs, cells; /* capacities; the cells are a power of two */
    uint32_t groups;       /* a capacity; 0 if there is only one tree to solve */
} step_sizes;

#define WIDE(count) (sizes->is_wide ? (count) : 0U)

/* WORK(type, name, count): a small world has these in shared memory. */
#define NEAR_ARRAYS(WORK)                                                                          \
    WORK(link_work, links, sizes->counts.links)                                                    \
    WORK(joint_slot, joints, sizes->counts.quads *QUAD)                                            \
    WORK(slot_work, slots, sizes->counts.quads *QUAD)                                              \
    /* What the constraints add to the velocities, times D^1/2 L: so far, and before mending. */   \
    WORK(quad, held, sizes->counts.quads)                                                          \
    WORK(quad, settled, sizes->counts.quads)                                                       \
    WORK(quad, previous, sizes->counts.quads) /* `held` a sweep ago */                             \
    WORK(shape_bounds, bounds, sizes->counts.contacts ? sizes->counts.shapes : 0U)                 \
    WORK(uint32_t, group_starts, sizes->groups ? sizes->groups + 1 : 0U)                           \
    /* Then the near constraints, which may go on beyond these. */                                 \
    WORK(link_message, messages, sizes->counts.links)

#define FAR_ARRAYS(WORK)                                                                           \
    WORK(uint16_t, near_candidates, sizes->is_wide ? 0U : sizes->pairs)                            \
    WORK(shape_pair, pairs, WIDE(sizes->pairs))                                                    \
    WORK(tallies, tally, WIDE(1U))                                                                 \
    WORK(uint32_t, cell_heads, sizes->cells)                                                       \
    WORK(uint32_t, cell_next, WIDE(sizes->counts.shapes))                                          \
    WORK(uint32_t, strays, WIDE(sizes->counts.shapes))                                             \
    WORK(uint64_t, tree_claims, WIDE(sizes->counts.trees))                                         \
    WORK(uint32_t, tree_colours, WIDE(sizes->counts.trees))                                        \
    WORK(uint32_t, group_colours, WIDE(sizes->groups))                                             \
    WORK(group_work, coloured_groups, WIDE(sizes->groups))                                         \
    WORK(uint32_t, colour_ends, WIDE(sizes->groups + WARP_LANES))

typedef struct workspace {
#define DECLARE_ARRAY(type, name, count) __typeof__(type) *(name);
    NEAR_ARRAYS(DECLARE_ARRAY)
    FAR_ARRAYS(DECLARE_ARRAY)
#undef DECLARE_ARRAY
    quad *far_constraints; /* where the first would be, were they all far */
} workspace;

#define ARRAY_QUADS(type, count)                                                                   \
    (((uint64_t)(count) * sizeof(type) + sizeof(quad) - 1) / sizeof(quad))
#define ADD_ARRAY_QUADS(type, name, count) quads += ARRAY_QUADS(type, count);

KERNEL_FUNCTION uint64_t near_quads(const step_sizes *sizes) {
    uint64_t quads = 0;
    NEAR_ARRAYS(ADD_ARRAY_QUADS)
    return quads;
}

KERNEL_FUNCTION uint64_t far_quads(const step_sizes *sizes) {
    uint64_t quads = 0;
    FAR_ARRAYS(ADD_ARRAY_QUADS)
    return quads;
}

KERNEL_FUNCTION uint32_t row_stride(const step_sizes *sizes) {
    return (uint32_t)(sizeof(row_head) / sizeof(quad)) + sizes->row_quads;
}

/* Odd, so that lanes that build neighbouring contacts use different banks of shared memory. */
KERNEL_FUNCTION uint32_t contact_stride(const step_sizes *sizes) {
    return ((uint32_t)(sizeof(contact_head) / sizeof(quad)) + 3 * sizes->row_quads) | 1U;
}

/* Words of pinned memory, for the host to poll. */
typedef struct step_alarms {
    volatile uint32_t *overflow; /* a capacity that was needed */
    volatile uint32_t *diverged; /* an environment, plus 1 */
} step_alarms;

typedef struct step_parameters {
    model_tables tables;
    physics_state state;
    step_alarms alarms;
    quad *scratch;          /* a line for team_next_work, then [team, scratch_quads] */
    uint64_t scratch_quads; /* the far arrays, any near ones, where blocks meet, and constraints */
    int64_t far_shift;      /* from a team's scratch to its far_constraints, in quads */
    uint64_t envs;
    uint32_t near_quads, near_room; /* a small world's: in all, and for constraints */
    uint32_t teams, team_blocks;
    uint32_t first_substep, end_substep, substeps;
    uint32_t iterations;
    float seconds; /* of a substep */
    float bounce_threshold, resting_speed;
    float ordinary_radius; /* of the largest shape that is not large */
    step_sizes sizes;
} step_parameters;

_Static_assert(sizeof(step_sizes) % sizeof(uint64_t) == 0, "recordings compare every byte");

/* Centrifugal and Coriolis forces come from the velocities at the start of a substep. If it proves
 * fast, the links are placed once to peek at those in its middle, and it is taken again. */
enum { BIAS_AT_START, BIAS_PEEKING, BIAS_AT_MIDDLE };

typedef struct stepping {
    const step_parameters *given;
    const step_sizes *sizes;
    const model_tables *tables;
    team members;
    physics_state own;
    workspace work;
    float seconds, rate; /* of a substep, and its inverse */
    uint32_t rows, contacts;
    uint32_t groups, colours;
    uint32_t substep, attempt, bias;
    bool is_guarded; /* the roots hold the energies that the last substep allows */
} stepping;

#define MODEL_FOR(index, step, count)                                                              \
    MODEL_LOOP for (uint32_t index = (step)->members.member; (index) < (count);                    \
                    (index) += (step)->members.size)

/* Links go level by level, and a team waits between levels. One thread takes them all as one
 * level, since each follows its parent. */
KERNEL_FUNCTION uint32_t level_count(const stepping *step) {
    return TEAM_LANES == 1 ? 1 : step->sizes->counts.levels;
}

KERNEL_FUNCTION uint32_t level_size(const stepping *step, uint32_t level) {
    return TEAM_LANES == 1
               ? step->sizes->counts.links
               : step->tables->level_starts[level + 1] - step->tables->level_starts[level];
}

KERNEL_FUNCTION uint32_t level_link(const stepping *step, uint32_t level, uint32_t index) {
    return TEAM_LANES == 1 ? index
                           : step->tables->level_links[step->tables->level_starts[level] + index];
}

/* Constraints are the rows, then the contacts. In quads. */
KERNEL_FUNCTION uint32_t constraint_offset(const stepping *step, uint32_t index) {
    uint32_t rows = index < step->rows ? index : step->rows;
    return rows * row_stride(step->sizes) + (index - rows) * contact_stride(step->sizes);
}

#define HAS_NEAR_CONSTRAINTS (TEAM_LANES > 1)

/* How many of them would fit near. The others lie whole in the far memory. */
KERNEL_FUNCTION uint32_t near_constraints(const stepping *step) {
    uint32_t room = HAS_NEAR_CONSTRAINTS ? step->given->near_room : 0;
    uint32_t taken = step->rows * row_stride(step->sizes);
    return taken >= room ? room / row_stride(step->sizes)
                         : step->rows + (room - taken) / contact_stride(step->sizes);
}

KERNEL_FUNCTION quad *constraint_at(const stepping *step, uint32_t offset, uint32_t quads) {
    bool is_near = HAS_NEAR_CONSTRAINTS && offset + quads <= step->given->near_room;
    return (is_near ? (quad *)step->work.messages : step->work.far_constraints) + offset;
}

KERNEL_FUNCTION row_head *row_at(const stepping *step, uint32_t row) {
    uint32_t stride = row_stride(step->sizes);
    return (row_head *)constraint_at(step, row * stride, stride);
}

KERNEL_FUNCTION contact_head *contact_at(const stepping *step, uint32_t contact) {
    uint32_t stride = contact_stride(step->sizes);
    return (contact_head *)constraint_at(
        step, step->rows * row_stride(step->sizes) + contact * stride, stride);
}

KERNEL_FUNCTION bool is_frozen(const stepping *step, uint32_t tree) {
    return tree != NO_INDEX && step->own.is_disabled[step->tables->trees[tree].first_link];
}

KERNEL_DECLARE(physics_step);

#endif
