/* Projected Gauss-Seidel, sped up as a nonlinear conjugate gradient method: each sweep starts
 * further along the way that the last one went. A crew takes a group's rows one after another, and
 * holds the velocities of their trees in its registers, a quad or more to a lane.
 *
 * The first sweeps settle the velocities, and their forces are remembered. The last ones go on to
 * mend errors in position. What they add moves the positions only, so it adds no energy. */
#ifndef PHYSICS_STEP_SOLVER_KERNEL_H
#define PHYSICS_STEP_SOLVER_KERNEL_H

#include "physics/step/contacts.kernel.h"
#include "physics/step/groups.kernel.h"
#include "physics/step/rows.kernel.h"

#ifndef LANE_QUADS
#define LANE_QUADS MAX_ROW_QUADS
#endif

/* Sweeps end once one changes the impulses by less than these parts of what the first did, and of
 * the impulses themselves. Any more of the second would let a stack sway. */
#define SETTLED_CHANGE 1e-3F
#define ROUNDING 5e-7F
/* Past the usual count, sweeps go on while their progress is this many times too much: a light body
 * that is squeezed by a heavy one needs that. */
#define UNSETTLED 1e4F
#define OVERTIME 8
/* Keeps the inverse of a progress finite. */
#define LEAST_PROGRESS 1e-30F

typedef struct sweep_plan {
    bool only_starts; /* applies the remembered impulses, and changes none */
    uint32_t kind;
    float carried; /* the part of the last sweep's change that this one starts with */
} sweep_plan;

typedef struct crew_work {
    quad held[LANE_QUADS];
    uint32_t lane, count; /* of the trees' quads */
    float progress;       /* the energy of the changes in its impulses, doubled */
} crew_work;

#define LANE_FOR(own, crew)                                                                        \
    KERNEL_UNROLLED for (uint32_t own = 0;                                                         \
                         (own) < (LANE_QUADS < MAX_ROW_QUADS ? LANE_QUADS : (crew)->count);        \
                         (own)++)

KERNEL_FUNCTION bool has_quad(const crew_work *crew, uint32_t own) {
    return CREW_LANES == 1 || crew->lane + own * CREW_LANES < crew->count;
}

/* A lane with no quad of its own shadows the first, which saves a branch at every use. */
KERNEL_FUNCTION uint32_t quad_index(const crew_work *crew, uint32_t own) {
    return has_quad(crew, own) ? crew->lane + own * CREW_LANES : 0;
}

/* Friction, a spring and hard limits all act along one direction, so they are solved exactly.
 * `velocity` is without the row's own impulse. */
KERNEL_FUNCTION float row_impulse(const row_head *row, float velocity, uint32_t kind) {
    float impulse = 0;
    if (row->soft_inertia > 0 || row->friction > 0) {
        impulse = clamp((row->rest - velocity) * row->inertia - row->soft_at_rest, -row->friction,
                        row->friction);
        float rubbed = velocity + row->mobility * impulse;
        impulse += clamp_to((clamp_to(rubbed, row->soft) - rubbed) * row->soft_inertia,
                            row->soft_impulses);
        velocity += row->mobility * impulse;
    }
    range allowed = kind == SWEEP_SETTLING ? row->hard[SWEEP_SETTLING] : row->hard[SWEEP_MENDING];
    return impulse + (clamp_to(velocity, allowed) - velocity) * row->inertia;
}

/* The velocities along the first `count` of three Jacobians, which are `width` quads apart. */
KERNEL_FUNCTION vector3 velocities_along(const crew_work *crew, const quad *jacobians,
                                         uint32_t width, uint32_t count) {
    float sums[3] = {0, 0, 0};
    KERNEL_UNROLLED
    for (uint32_t row = 0; row < count; row++) {
        quad products = quad_of(0);
        LANE_FOR(own, crew) {
            quad more = quad_multiply_add(jacobians[row * width + quad_index(crew, own)],
                                          crew->held[own], products);
            products = LANE_QUADS == 1 || has_quad(crew, own) ? more : products;
        }
        sums[row] = has_quad(crew, 0) ? quad_sum(products) : 0;
    }
    crew_sum(sums, count);
    return vector(sums[0], sums[1], sums[2]);
}

KERNEL_FUNCTION void push_along(crew_work *crew, const quad *jacobians, uint32_t width,
                                uint32_t count, vector3 impulses) {
    LANE_FOR(own, crew) {
        quad held = crew->held[own];
        KERNEL_UNROLLED
        for (uint32_t row = 0; row < count; row++) {
            held = quad_multiply_add(jacobians[row * width + quad_index(crew, own)],
                                     quad_of(component(impulses, row)), held);
        }
        crew->held[own] = held;
    }
}

/* Waits until the crew has read a head, and says whether this lane is to write it. */
KERNEL_FUNCTION bool writes_for_crew(const crew_work *crew, sweep_plan sweep) {
    if (sweep.only_starts) {
        return false;
    }
    crew_sync();
    return crew->lane == 0;
}

KERNEL_FUNCTION void solve_row(crew_work *crew, row_head *row, sweep_plan sweep) {
    const quad *jacobian = (const quad *)(row + 1);
    float old = row->impulse;
    float start = 0;
    float impulse = old;
    if (!sweep.only_starts) {
        const row_head head = *row;
        start = old + sweep.carried * head.trend;
        float velocity = velocities_along(crew, jacobian, 0, 1).x;
        impulse = row_impulse(&head, velocity - head.mobility * start, sweep.kind);
    }
    crew->progress += (impulse - start) * (impulse - start) * row->mobility;
    push_along(crew, jacobian, 0, 1, splat(impulse - start));
    if (writes_for_crew(crew, sweep)) {
        row->impulse = impulse;
        row->trend = impulse - old;
    }
}

/* Sticks if Coulomb's cone allows it. Else it steps against the slip, whatever the inertia, so
 * that friction ends up opposing the slip exactly. */
KERNEL_FUNCTION vector3 add_friction(const contact_head *contact, vector3 old, float normal,
                                     float first, float second) {
    first += contact->slip[0] + contact->coupling[0] * (normal - old.x);
    second += contact->slip[1] + contact->coupling[1] * (normal - old.x);
    vector3 inertia = contact->sticking_inertia;
    vector3 sticking = vector(normal, old.y - inertia.x * first - inertia.z * second,
                              old.z - inertia.z * first - inertia.y * second);
    float most = contact->friction * normal;
    first = old.y - contact->sliding_inertia * first;
    second = old.z - contact->sliding_inertia * second;
    float shrink = kernel_min(most * kernel_rsqrt(first * first + second * second + 1e-36F), 1);
    bool sticks = sticking.y * sticking.y + sticking.z * sticking.z <= most * most;
    return vector(normal, sticks ? sticking.y : first * shrink,
                  sticks ? sticking.z : second * shrink);
}

/* Mending leaves friction alone: it keeps no record of slip, so it would ratchet a stack over. */
KERNEL_FUNCTION void solve_contact(crew_work *crew, contact_head *contact, uint32_t width,
                                   sweep_plan sweep) {
    const quad *jacobians = (const quad *)(contact + 1);
    const contact_head head = *contact;
    vector3 start = splat(0);
    vector3 impulse = head.impulse;
    if (!sweep.only_starts) {
        vector3 velocity = velocities_along(crew, jacobians, width, 3);
        float least =
            sweep.kind == SWEEP_SETTLING ? head.least[SWEEP_SETTLING] : head.least[SWEEP_MENDING];
        impulse = start = add_scaled(head.impulse, head.trend, sweep.carried);
        impulse.x = kernel_max(start.x + (least - velocity.x) * head.inertia, 0);
        vector3 rubbed = add_friction(&head, start, impulse.x, velocity.y, velocity.z);
        impulse = sweep.kind == SWEEP_SETTLING ? rubbed : impulse;
    }
    vector3 change = subtract(impulse, start);
    crew->progress += dot(change, change) * head.mobility;
    push_along(crew, jacobians, width, 3, change);
    if (writes_for_crew(crew, sweep)) {
        contact->impulse = impulse;
        contact->trend = subtract(impulse, head.impulse);
    }
}

/* Solves the rows and contacts [next, end), which lie in one array. */
KERNEL_FUNCTION void solve_run(const stepping *step, crew_work *crew, quad *array, uint32_t next,
                               uint32_t end, sweep_plan sweep) {
    const step_sizes *sizes = step->sizes;
    quad *at = array + constraint_offset(step, next);
    uint32_t end_of_rows = end < step->rows ? end : step->rows;
    KERNEL_ROLLED
    for (; next < end_of_rows; next++, at += row_stride(sizes)) {
        solve_row(crew, (row_head *)at, sweep);
    }
    KERNEL_ROLLED
    for (; sizes->counts.contacts && next < end; next++, at += contact_stride(sizes)) {
        solve_contact(crew, (contact_head *)at, sizes->row_quads, sweep);
    }
}

KERNEL_FUNCTION quad *held_at(const stepping *step, quad_span span, uint32_t index) {
    return &step->work
                .held[index < span.split ? span.first + index : span.second + index - span.split];
}

/* Returns its progress. */
KERNEL_FUNCTION float solve_group(const stepping *step, group_work group, sweep_plan sweep) {
    quad_span span = group.span;

    crew_work crew;
    crew.lane = step->members.member % CREW_LANES;
    crew.count = span.count;
    crew.progress = 0;
    LANE_FOR(own, &crew) {
        crew.held[own] =
            has_quad(&crew, own) ? *held_at(step, span, quad_index(&crew, own)) : quad_of(0);
    }
    /* Two runs, so that the compiler knows which kind of memory each is in. */
    uint32_t near = near_constraints(step);
    if (HAS_NEAR_CONSTRAINTS) {
        solve_run(step, &crew, (quad *)step->work.messages, group.first,
                  group.end < near ? group.end : near, sweep);
    }
    if (!HAS_NEAR_CONSTRAINTS || group.end > near) {
        solve_run(step, &crew, step->work.far_constraints, group.first > near ? group.first : near,
                  group.end, sweep);
    }
    LANE_FOR(own, &crew) {
        if (has_quad(&crew, own)) {
            *held_at(step, span, quad_index(&crew, own)) = crew.held[own];
        }
    }
    crew_sync();
    return crew.progress;
}

/* Returns the largest progress of a group, since a sum would depend on the size of the team. */
KERNEL_FUNCTION float sweep_by_colour(stepping *step, sweep_plan sweep) {
    float progress = 0;
    uint32_t start = 0;
    KERNEL_ROLLED
    for (uint32_t colour = 0; colour < step->colours; colour++) {
        uint32_t end = step->work.colour_ends[colour];
        if (end > start && start > 0) {
            team_sync(&step->members);
        }
        KERNEL_ROLLED
        for (uint32_t index = start + step->members.member / CREW_LANES; index < end;
             index += step->members.size / CREW_LANES) {
            progress =
                kernel_max(solve_group(step, step->work.coloured_groups[index], sweep), progress);
        }
        start = end;
    }
    return team_largest(&step->members, progress);
}

KERNEL_FUNCTION float sweep_once(stepping *step, sweep_plan sweep) {
    if (step->sizes->is_wide) {
        return sweep_by_colour(step, sweep);
    }
    float progress = 0;
    KERNEL_ROLLED
    for (uint32_t group = 0; group < (step->sizes->groups ? step->groups : 1); group++) {
        progress += solve_group(step, group_at(step, group), sweep);
    }
    return progress;
}

/* A small world is solved by its team's first crew alone. */
KERNEL_FUNCTION uint32_t solver_count(const stepping *step) {
    return step->sizes->is_wide ? step->members.size : CREW_LANES;
}

/* Moves the velocities on as the rows are about to move their impulses. */
KERNEL_FUNCTION void carry_velocities(const stepping *step, float carried) {
    MODEL_LOOP
    for (uint32_t index = step->members.member; index < step->sizes->counts.quads;
         index += solver_count(step)) {
        quad held = step->work.held[index];
        quad trend = quad_multiply_add(step->work.previous[index], quad_of(-1), held);
        step->work.held[index] = quad_multiply_add(trend, quad_of(carried), held);
        step->work.previous[index] = held;
    }
    if (step->sizes->is_wide) {
        team_sync(&step->members);
    } else {
        crew_sync();
    }
}

/* Stops at a progress of `enough`, which the first sweep raises. Returns that. */
KERNEL_FUNCTION float run_sweeps(stepping *step, uint32_t kind, uint32_t most, float enough) {
    sweep_plan sweep = {false, kind, 0};
    float before = 0;
    KERNEL_ROLLED
    for (uint32_t done = 0; step->members.member < solver_count(step) && done < OVERTIME * most;
         done++) {
        carry_velocities(step, sweep.carried);
        float progress = sweep_once(step, sweep);
        enough += done == 0 ? SETTLED_CHANGE * SETTLED_CHANGE * progress : 0;
        if (!(progress > (done + 1 < most ? enough : UNSETTLED * enough))) {
            break;
        }
        sweep.carried = progress < before ? progress * kernel_reciprocal(before) : 0;
        before = progress;
    }
    team_sync(&step->members);
    return enough;
}

KERNEL_FUNCTION void remember_forces(const stepping *step) {
    uint32_t dofs = step->sizes->counts.dofs;
    TEAM_FOR(index, &step->members, step->rows) {
        const row_head *row = row_at(step, index);
        *(row->source < dofs ? &step->own.dof_memories[row->source].held
                             : &step->own.tie_forces[row->source - dofs]) =
            row->impulse * step->rate;
    }
    TEAM_FOR(index, &step->members, step->contacts) {
        const contact_head *contact = contact_at(step, index);
        basis axes = contact_axes(contact->where.normal);
        contact_record record = {contact->shapes, contact->where.point, contact->where.normal,
                                 contact->where.separation,
                                 scale(basis_apply(&axes, contact->impulse), step->rate)};
        step->own.contacts[index] = record;
    }
    if (step->sizes->counts.contacts && step->members.member == 0) {
        *step->own.contact_count = step->contacts;
    }
}

KERNEL_FUNCTION void solve(stepping *step) {
    enum { SETTLING_PER_MENDING = 4 };
    MODEL_FOR(index, step, step->sizes->counts.quads) {
        step->work.held[index] = step->work.previous[index] = quad_of(0);
    }
    team_sync(&step->members);
    if (step->sizes->groups) {
        find_groups(step);
    }
    if (step->sizes->is_wide) {
        colour_groups(step);
    }
    const sweep_plan starting = {true, SWEEP_SETTLING, 0};
    float load = step->members.member < solver_count(step) ? sweep_once(step, starting) : 0;
    float enough = kernel_max(ROUNDING * ROUNDING * load, LEAST_PROGRESS);
    uint32_t most = step->given->iterations;
    /* As a loop, the two share their code, which a GPU's cache of instructions needs. */
    KERNEL_ROLLED
    for (uint32_t kind = SWEEP_SETTLING; kind <= SWEEP_MENDING; kind++) {
        enough = run_sweeps(step, kind, most, enough);
        if (kind == SWEEP_SETTLING) {
            remember_forces(step);
            MODEL_FOR(index, step, step->sizes->counts.quads) {
                step->work.settled[index] = step->work.held[index];
            }
            team_sync(&step->members);
            most = (most + SETTLING_PER_MENDING - 1) / SETTLING_PER_MENDING;
        }
    }
}

#endif
