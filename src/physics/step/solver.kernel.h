/* Projected Gauss-Seidel. A crew takes a group's rows one after another, and holds the velocities
 * of their trees in its registers, a quad or more to a lane.
 *
 * The first sweeps also mend errors in position, and give the velocities that move the positions.
 * The last ones take that push out again and add bounces, so mending adds no energy. */
#ifndef PHYSICS_STEP_SOLVER_KERNEL_H
#define PHYSICS_STEP_SOLVER_KERNEL_H

#include "physics/step/contacts.kernel.h"
#include "physics/step/groups.kernel.h"
#include "physics/step/rows.kernel.h"

#ifndef LANE_QUADS
#define LANE_QUADS MAX_ROW_QUADS
#endif

/* A small world stops sweeping once no impulse changes by more than this part of itself. */
#define SETTLED_CHANGE 1e-4F



typedef struct crew_work {
    quad held[LANE_QUADS];
    uint32_t lane, count; /* of the trees' quads */
    bool is_moving;
} crew_work;

/* Over this lane's quads: `own` counts them, and `index` counts all. */
#define LANE_FOR(own, index, crew)                                                                 \
    KERNEL_UNROLLED for (uint32_t own = 0, index = (crew)->lane;                                   \
                         (own) < LANE_QUADS && (index) < (crew)->count;                            \
                         (own)++, (index) += CREW_LANES)

/* Friction, a spring and hard limits all act along one direction, so they are solved exactly. */
KERNEL_FUNCTION float row_impulse(const row_head *row, float velocity, uint32_t sweep) {
    velocity -= row->mobility * row->impulse;
    float impulse = 0;
    if (row->soft_inertia > 0 || row->friction > 0) {
        impulse = clamp((row->rest - velocity) * row->inertia - row->soft_at_rest, -row->friction,
                        row->friction);
        float rubbed = velocity + row->mobility * impulse;
        impulse += clamp_to((clamp_to(rubbed, row->soft) - rubbed) * row->soft_inertia,
                            row->soft_impulses);
        velocity += row->mobility * impulse;
    }
    range allowed = sweep == SWEEP_MENDING ? row->hard[SWEEP_MENDING] : row->hard[SWEEP_SETTLING];
    return impulse + (clamp_to(velocity, allowed) - velocity) * row->inertia;
}

KERNEL_FUNCTION void solve_row(crew_work *crew, row_head *row, uint32_t sweep) {
    const quad *jacobian = (const quad *)(row + 1);
    const row_head head = *row;
    float change = head.impulse;
    if (sweep != SWEEP_STARTING) {
        quad products = quad_of(0);
        LANE_FOR(own, index, crew) {
            products = quad_multiply_add(jacobian[index], crew->held[own], products);
        }
        float impulse = row_impulse(&head, crew_sum(quad_sum(products)), sweep);
        change = impulse - head.impulse;
        crew->is_moving |= fabsf(change) > SETTLED_CHANGE * fabsf(impulse);
        crew_sync();
        if (crew->lane == 0) {
            row->impulse = impulse;
        }
    }
    LANE_FOR(own, index, crew) {
        crew->held[own] = quad_multiply_add(jacobian[index], quad_of(change), crew->held[own]);
    }
}

/* Sticks if Coulomb's cone allows it. Else it steps against the slip, whatever the inertia, so
 * that friction ends up opposing the slip exactly. */
KERNEL_FUNCTION vector3 contact_impulse(const contact_head *contact, vector3 velocity,
                                        uint32_t sweep) {
    vector3 old = contact->impulse;
    float least = sweep == SWEEP_MENDING ? contact->least[SWEEP_MENDING] : contact->least[SWEEP_SETTLING];
    float normal = kernel_max(old.x + (least - velocity.x) * contact->inertia, 0);
    float first = velocity.y + contact->slip[0] + contact->coupling[0] * (normal - old.x);
    float second = velocity.z + contact->slip[1] + contact->coupling[1] * (normal - old.x);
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

KERNEL_FUNCTION void solve_contact(crew_work *crew, contact_head *contact, uint32_t width,
                                   uint32_t sweep) {
    const quad *normal = (const quad *)(contact + 1);
    const quad *first = normal + width;
    const quad *second = first + width;
    vector3 change = contact->impulse;
    if (sweep != SWEEP_STARTING) {
        quad products[3] = {quad_of(0), quad_of(0), quad_of(0)};
        LANE_FOR(own, index, crew) {
            products[0] = quad_multiply_add(normal[index], crew->held[own], products[0]);
            products[1] = quad_multiply_add(first[index], crew->held[own], products[1]);
            products[2] = quad_multiply_add(second[index], crew->held[own], products[2]);
        }
        const contact_head head = *contact;
        vector3 velocity = vector(crew_sum(quad_sum(products[0])), crew_sum(quad_sum(products[1])),
                                  crew_sum(quad_sum(products[2])));
        vector3 impulse = contact_impulse(&head, velocity, sweep);
        change = subtract(impulse, head.impulse);
        crew->is_moving |= sum(absolute(change)) > SETTLED_CHANGE * impulse.x;
        crew_sync();
        if (crew->lane == 0) {
            contact->impulse = impulse;
        }
    }
    LANE_FOR(own, index, crew) {
        quad held = quad_multiply_add(normal[index], quad_of(change.x), crew->held[own]);
        held = quad_multiply_add(first[index], quad_of(change.y), held);
        crew->held[own] = quad_multiply_add(second[index], quad_of(change.z), held);
    }
}

KERNEL_FUNCTION quad *held_at(const stepping *step, quad_span span, uint32_t index) {
    return &step->work
                .held[index < span.split ? span.first + index : span.second + index - span.split];
}

/* Says whether any impulse is still changing. */
KERNEL_FUNCTION bool solve_group(const stepping *step, uint32_t group, uint32_t sweep) {
    bool is_alone = step->sizes->groups == 0;
    uint32_t next = is_alone ? 0 : step->work.group_starts[group];
    uint32_t end = is_alone ? step->rows + step->contacts : step->work.group_starts[group + 1];
    tree_pair trees = {0, NO_INDEX};
    quad_span span = span_of(step, is_alone ? trees : constraint_trees(step, next));
    crew_work crew;
    crew.lane = step->members.member % CREW_LANES;
    crew.count = span.count;
    crew.is_moving = false;
    LANE_FOR(own, index, &crew) {
        crew.held[own] = *held_at(step, span, index);
    }
    KERNEL_ROLLED
    for (; next < end && next < step->rows; next++) {
        solve_row(&crew, row_at(step, next), sweep);
    }
    KERNEL_ROLLED
    for (; step->sizes->counts.contacts && next < end; next++) {
        solve_contact(&crew, contact_at(step, next - step->rows), step->sizes->row_quads, sweep);
    }
    LANE_FOR(own, index, &crew) {
        *held_at(step, span, index) = crew.held[own];
    }
    crew_sync();
    return crew.is_moving;
}

KERNEL_FUNCTION void sweep_by_colour(const stepping *step, uint32_t sweep) {
    uint32_t start = 0;
    KERNEL_ROLLED
    for (uint32_t colour = 0; colour < step->colours; colour++) {
        uint32_t end = step->work.colour_ends[colour];
        KERNEL_ROLLED
        for (uint32_t index = start + step->members.member / CREW_LANES; index < end;
             index += step->members.size / CREW_LANES) {
            solve_group(step, step->work.coloured_groups[index], sweep);
        }
        if (end > start) {
            team_sync(&step->members);
        }
        start = end;
    }
}

KERNEL_FUNCTION bool sweep_in_order(const stepping *step, uint32_t sweep) {
    bool is_moving = false;
    KERNEL_ROLLED
    for (uint32_t group = 0; group < (step->sizes->groups ? step->groups : 1); group++) {
        is_moving |= solve_group(step, group, sweep);
    }
    return is_moving;
}

KERNEL_FUNCTION void run_sweeps(const stepping *step, uint32_t sweep, uint32_t most) {
    if (step->sizes->is_wide) {
        KERNEL_ROLLED
        for (uint32_t done = 0; done < most; done++) {
            sweep_by_colour(step, sweep);
        }
        return;
    }
    bool is_moving = step->members.member < CREW_LANES;
    KERNEL_ROLLED
    for (uint32_t done = 0; is_moving && done < most; done++) {
        is_moving = sweep_in_order(step, sweep);
    }
    team_sync(&step->members);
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
        step->work.held[index] = quad_of(0);
    }
    team_sync(&step->members);
    if (step->sizes->groups) {
        find_groups(step);
    }
    if (step->sizes->is_wide) {
        colour_groups(step);
    }
    run_sweeps(step, SWEEP_STARTING, 1);
    run_sweeps(step, SWEEP_SETTLING, step->given->iterations);
 remember_forces(step);
    MODEL_FOR(index, step, step->sizes->counts.quads) {
        step->work.settled[index] = step->work.held[index];
    }
    team_sync(&step->members);
    run_sweeps(step, SWEEP_MENDING,
               (step->given->iterations + SETTLING_PER_MENDING - 1) / SETTLING_PER_MENDING);
}

#endif
