/* Projected Gauss-Seidel, sped up as a nonlinear conjugate gradient method: each sweep starts
 * further along the way that the last one went.
 *
 * The first sweeps settle the velocities, and their forces are remembered. The last ones go on to
 * mend errors in position. What they add moves the positions only, so it adds no energy. */
#ifndef PHYSICS_STEP_SOLVER_KERNEL_H
#define PHYSICS_STEP_SOLVER_KERNEL_H

#include "physics/step/contacts.kernel.h"
#include "physics/step/crew.kernel.h"
#include "physics/step/groups.kernel.h"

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
