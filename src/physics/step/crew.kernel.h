/* One sweep over one group. A crew takes its rows one after another, and holds the velocities of
 * their trees in its registers, a quad or more to a lane.
 *
 * This is compiled once for near memory and once for far, and the batch decides which a constraint
 * is in. So every product here is rounded explicitly, to give the same bits in both. */
#ifndef PHYSICS_STEP_CREW_KERNEL_H
#define PHYSICS_STEP_CREW_KERNEL_H

#include "physics/step/rows.kernel.h"

#ifndef LANE_QUADS
#define LANE_QUADS MAX_ROW_QUADS
#endif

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
        impulse = clamp(kernel_multiply_add(row->rest - velocity, row->inertia, -row->soft_at_rest),
                        -row->friction, row->friction);
        float rubbed = kernel_multiply_add(row->mobility, impulse, velocity);
        impulse +=
            clamp_to(kernel_multiply(clamp_to(rubbed, row->soft) - rubbed, row->soft_inertia),
                     row->soft_impulses);
        velocity = kernel_multiply_add(row->mobility, impulse, velocity);
    }
    range allowed = kind == SWEEP_SETTLING ? row->hard[SWEEP_SETTLING] : row->hard[SWEEP_MENDING];
    return kernel_multiply_add(clamp_to(velocity, allowed) - velocity, row->inertia, impulse);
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
        start = kernel_multiply_add(sweep.carried, head.trend, old);
        float velocity = velocities_along(crew, jacobian, 0, 1).x;
        impulse =
            row_impulse(&head, kernel_multiply_add(-head.mobility, start, velocity), sweep.kind);
    }
    float change = impulse - start;
    crew->progress =
        kernel_multiply_add(kernel_multiply(change, change), row->mobility, crew->progress);
    push_along(crew, jacobian, 0, 1, splat(change));
    if (writes_for_crew(crew, sweep)) {
        row->impulse = impulse;
        row->trend = impulse - old;
    }
}

/* Never 0. */
KERNEL_FUNCTION float squared_friction(vector3 impulse) {
    return kernel_multiply_add(impulse.y, impulse.y,
                               kernel_multiply_add(impulse.z, impulse.z, 1e-36F));
}

/* Sticks if Coulomb's cone allows it. Else it steps against the slip, whatever the inertia, so
 * that friction ends up opposing the slip exactly. */
KERNEL_FUNCTION vector3 add_friction(const contact_head *contact, vector3 old, float normal,
                                     float first, float second) {
    first += kernel_multiply_add(contact->coupling[0], normal - old.x, contact->slip[0]);
    second += kernel_multiply_add(contact->coupling[1], normal - old.x, contact->slip[1]);
    vector3 inertia = contact->sticking_inertia;
    vector3 sticking = add_scaled(add_scaled(old, vector(0, inertia.x, inertia.z), -first),
                                  vector(0, inertia.z, inertia.y), -second);
    vector3 sliding = add_scaled(old, vector(0, first, second), -contact->sliding_inertia);
    float most = kernel_multiply(contact->friction, normal);
    sliding = scale(sliding,
                    kernel_min(kernel_multiply(most, kernel_rsqrt(squared_friction(sliding))), 1));
    bool sticks = squared_friction(sticking) <= kernel_multiply(most, most);
    return vector(normal, sticks ? sticking.y : sliding.y, sticks ? sticking.z : sliding.z);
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
        impulse.x = kernel_max(kernel_multiply_add(least - velocity.x, head.inertia, start.x), 0);
        vector3 rubbed = add_friction(&head, start, impulse.x, velocity.y, velocity.z);
        impulse = sweep.kind == SWEEP_SETTLING ? rubbed : impulse;
    }
    vector3 change = subtract(impulse, start);
    crew->progress = kernel_multiply_add(dot(change, change), head.mobility, crew->progress);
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

#endif
