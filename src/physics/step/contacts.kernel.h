/* Contacts: found from the pairs, started from the last substep's forces, and made into rows.
 *
 * They are speculative: one that is still apart lets the shapes close just that gap. */
#ifndef PHYSICS_STEP_CONTACTS_KERNEL_H
#define PHYSICS_STEP_CONTACTS_KERNEL_H

#include "physics/collision/collide.kernel.h"
#include "physics/step/pairs.kernel.h"

/* The parts of an overlap, and of a gap under a load, that a substep mends. That adds no velocity.
 */
#define CONTACT_MENDING 0.3F
#define GAP_MENDING 0.1F

/* These parts of a pair's contact offsets are an overlap that is left alone, and a gap that counts
 * as closed under a load. Chasing the last of either would rock a tall stack. */
#define ALLOWED_OVERLAP 0.025F
#define ALLOWED_GAP 0.125F
/* Nor is that gap more than this part of the smaller shape. */
#define ALLOWED_TILT 3e-3F

enum { PAIRS_PER_CONTACT = 4 }; /* the room that a wide world has for pairs */

KERNEL_FUNCTION vector3 velocity_at(const stepping *step, uint32_t link, vector3 point) {
    if (link == NO_INDEX) {
        return splat(0);
    }
    const link_work *work = &step->work.links[link];
    return motion_at(work->velocity, subtract(point, work->position)).linear;
}

/* Of the high shape against the low one. */
KERNEL_FUNCTION vector3 free_closing(const stepping *step, const shape_model *high,
                                     const shape_model *low, vector3 point) {
    return subtract(free_velocity_at(step, high->link, point).linear,
                    free_velocity_at(step, low->link, point).linear);
}

/* Returns a bit for each of `found` that the substep may close. */
KERNEL_FUNCTION uint32_t touch_pair(const stepping *step, shape_pair pair, contact_point *found) {
    const shape_model *high = &step->tables->shapes[pair.high];
    const shape_model *low = &step->tables->shapes[pair.low];
    pose high_pose = shape_pose(step, high);
    spatial high_velocity = free_velocity_at(step, high->link, high_pose.position);
    spatial low_velocity = free_velocity_at(step, low->link, high_pose.position);
    float speed = length(subtract(high_velocity.linear, low_velocity.linear)) +
                  turning_speed(high, subtract(high_velocity.angular, low_velocity.angular));
    float offset = contact_offset(step, high) + contact_offset(step, low);
    float ahead = LOOKAHEAD * step->seconds;
    uint32_t count = collide(&step->tables->solids, &high->form, high_pose, &low->form,
                             shape_pose(step, low), offset + ahead * speed, found);
    spatial relative = spatial_add_scaled(high_velocity, low_velocity, -1);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < MAX_PAIR_CONTACTS && index < count; index++) {
        vector3 arm = subtract(found[index].point, high_pose.position);
        float closing = -dot(motion_at(relative, arm).linear, found[index].normal);
        kept |= found[index].separation < offset + ahead * kernel_max(closing, 0) ? 1U << index : 0;
    }
    return kept;
}

/* Hands each old force of the pair to the nearest of its contacts [first, end), so that none is
 * lost or doubled when the points change. */
KERNEL_FUNCTION void inherit_forces(const stepping *step, shape_pair pair, uint32_t first,
                                    uint32_t end) {
    const contact_record *records = step->own.contacts;
    uint32_t count = *step->own.contact_count;
    uint32_t link = step->tables->shapes[pair.high].link;
    KERNEL_ROLLED
    for (uint32_t old = find_pair(&records->shapes, count, sizeof *records, pair);
         old < count && pair_key(records[old].shapes) == pair_key(pair); old++) {
        vector3 point = records[old].point;
        point = add_scaled(point, velocity_at(step, link, point), step->seconds);
        contact_head *nearest = contact_at(step, first);
        float least = INFINITY;
        KERNEL_ROLLED
        for (uint32_t index = first; index < end; index++) {
            contact_head *contact = contact_at(step, index);
            vector3 apart = subtract(contact->where.point, point);
            nearest = dot(apart, apart) < least ? contact : nearest;
            least = kernel_min(least, dot(apart, apart));
        }
        nearest->impulse = add(nearest->impulse, records[old].force);
    }
}

KERNEL_FUNCTION void note_overflow(const stepping *step, uint32_t needed) {
    if (step->members.member == 0 && needed > step->sizes->counts.contacts) {
        uint32_t most = needed > *step->own.overflow ? needed : *step->own.overflow;
        *step->own.overflow = most;
        *step->given->alarms.overflow = most;
    }
}

KERNEL_FUNCTION void find_contacts(stepping *step) {
    uint32_t capacity = step->sizes->counts.contacts;
    uint32_t wanted_pairs = find_pairs(step);
    uint32_t pairs = wanted_pairs < step->sizes->pairs ? wanted_pairs : step->sizes->pairs;
    uint32_t total = 0;
    KERNEL_ROLLED
    for (uint32_t base = 0; base < pairs; base += step->members.size) {
        bool has_pair = base + step->members.member < pairs;
        shape_pair pair = found_pair(step, has_pair ? base + step->members.member : 0);
        contact_point found[MAX_PAIR_CONTACTS];
        uint32_t kept = has_pair ? touch_pair(step, pair, found) : 0;
        uint32_t first = team_place(&step->members, kernel_count_bits(kept), &total);
        uint32_t end = first;
        for (uint32_t index = 0; index < MAX_PAIR_CONTACTS; index++) {
            if ((kept >> index) % 2 && end < capacity) {
                contact_head *contact = contact_at(step, end++);
                contact->shapes = pair;
                contact->impulse = splat(0);
                contact->where = found[index];
            }
        }
        if (end > first) {
            inherit_forces(step, pair, first, end);
        }
    }
    step->contacts = total < capacity ? total : capacity;
    note_overflow(step, total);
    if (wanted_pairs > pairs) {
        note_overflow(step, (wanted_pairs + PAIRS_PER_CONTACT - 1) / PAIRS_PER_CONTACT);
    }
    team_sync(&step->members);
}

KERNEL_FUNCTION basis contact_axes(vector3 normal) {
    vector3 tangent = perpendicular(normal);
    basis axes = {normal, tangent, cross(normal, tangent)};
    return axes;
}

/* By the later of two scene_mixing modes. */
KERNEL_FUNCTION float mix(float one, float other, uint32_t mode, uint32_t other_mode) {
    enum { AVERAGE, MINIMUM, MULTIPLY };
    mode = mode > other_mode ? mode : other_mode;
    return mode == AVERAGE    ? 0.5F * (one + other)
           : mode == MINIMUM  ? kernel_min(one, other)
           : mode == MULTIPLY ? one * other
                              : kernel_max(one, other);
}

/* The speed to leave with, so that the next flight peaks where an exact one would. A substep's
 * velocity is that of its middle, so it leads the position by half a substep of gravity. */
KERNEL_FUNCTION float rebound(const stepping *step, const contact_head *contact, float approach,
                              float gap, float restitution) {
    uint32_t high = step->tables->shapes[contact->shapes.high].link;
    bool falls =
        !step->own.ignores_gravity[high] &&
        moving_tree(step->tables, step->tables->shapes[contact->shapes.low].link) == NO_INDEX;
    float pull = falls ? -dot(*step->own.gravity, contact->where.normal) : 0;
    float lead = 0.5F * step->seconds * pull;
    float squared = (approach + lead) * (approach + lead) + 2 * pull * kernel_max(gap, 0);
    return restitution * kernel_sqrt(kernel_max(squared, 0)) + lead;
}

KERNEL_FUNCTION float contact_scale(const stepping *step, const contact_head *contact) {
    return mobility_scale(step, contact->trees, spatial_of(axis_vector(0), splat(0)));
}

/* The normal velocity that mends an overlap of this depth, or if that is negative a gap. */
KERNEL_FUNCTION float mending_velocity(const stepping *step, const contact_head *contact,
                                       float depth) {
    const shape_model *high = &step->tables->shapes[contact->shapes.high];
    const shape_model *low = &step->tables->shapes[contact->shapes.low];
    float fastest = step->tables->links[high->link].max_depenetration_velocity;
    if (low->weld != NO_INDEX) {
        fastest = kernel_min(fastest, step->tables->links[low->link].max_depenetration_velocity);
    }
    /* A mechanism that can hardly move this way would have to race. */
    fastest *=
        kernel_min(4 * contact->mobility * kernel_reciprocal(contact_scale(step, contact)), 1);
    return kernel_min(depth * (depth > 0 ? CONTACT_MENDING : GAP_MENDING) * step->rate, fastest);
}

/* Sets the velocities that the contact allows, and its friction. */
KERNEL_FUNCTION void set_contact_goals(const stepping *step, const basis *axes,
                                       contact_head *contact) {
    const shape_model *high = &step->tables->shapes[contact->shapes.high];
    const shape_model *low = &step->tables->shapes[contact->shapes.low];
    contact_material one = step->own.materials[high->collider];
    contact_material other = step->own.materials[low->collider];
    vector3 point = contact->where.point;
    vector3 unheld = basis_apply_back(axes, free_closing(step, high, low, point));
    vector3 before = basis_apply_back(
        axes, subtract(velocity_at(step, high->link, point), velocity_at(step, low->link, point)));
    float gap = contact->where.separation - step->own.offsets[high->collider].rest -
                step->own.offsets[low->collider].rest;
    float offsets = contact_offset(step, high) + contact_offset(step, low);
    float allowed = kernel_min(ALLOWED_GAP * offsets,
                               ALLOWED_TILT * kernel_min(high->form.radius, low->form.radius));
    float closed = contact->impulse.x > 0 ? clamp(gap, 0, allowed) : 0;
    float depth = kernel_max(-gap - ALLOWED_OVERLAP * offsets, 0) - closed;
    float least = -kernel_max(gap - closed, 0) * step->rate;
    contact->least[SWEEP_MENDING] = least + mending_velocity(step, contact, depth) - unheld.x;
    float restitution =
        mix(one.restitution, other.restitution, high->restitution_mixing, low->restitution_mixing);
    if (restitution > 0 && -before.x > step->given->bounce_threshold && unheld.x < least) {
        least = rebound(step, contact, -before.x, gap, restitution);
    }
    contact->least[SWEEP_SETTLING] = least - unheld.x;
    contact->slip[0] = unheld.y;
    contact->slip[1] = unheld.z;
    float resting = step->given->resting_speed;
    float sliding = mix(one.dynamic_friction, other.dynamic_friction, high->friction_mixing,
                        low->friction_mixing);
    float sticking = mix(one.static_friction, other.static_friction, high->friction_mixing,
                         low->friction_mixing);
    bool rests = before.y * before.y + before.z * before.z < resting * resting;
    contact->friction = rests ? kernel_max(sticking, sliding) : sliding;
}

KERNEL_FUNCTION void set_contact_inertias(const stepping *step, contact_head *contact) {
    uint32_t width = step->sizes->row_quads;
    const quad *rows = (const quad *)(contact + 1);
    quad sums[6] = {quad_of(0), quad_of(0), quad_of(0), quad_of(0), quad_of(0), quad_of(0)};
    uint32_t count = span_of(step, contact->trees).count;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < count; index++) {
        quad normal = rows[index];
        quad first = rows[width + index];
        quad second = rows[2 * width + index];
        sums[0] = quad_multiply_add(normal, normal, sums[0]);
        sums[1] = quad_multiply_add(normal, first, sums[1]);
        sums[2] = quad_multiply_add(normal, second, sums[2]);
        sums[3] = quad_multiply_add(first, first, sums[3]);
        sums[4] = quad_multiply_add(second, second, sums[4]);
        sums[5] = quad_multiply_add(first, second, sums[5]);
    }
    float least = LEAST_MOBILITY * contact_scale(step, contact);
    float normal = quad_sum(sums[0]);
    contact->inertia = normal > least ? kernel_reciprocal(normal) : 0;
    contact->impulse = normal > least ? contact->impulse : splat(0);
    contact->mobility = normal;
    contact->trend = splat(0);
    contact->coupling[0] = quad_sum(sums[1]);
    contact->coupling[1] = quad_sum(sums[2]);
    /* The tangents of a planar mechanism are singular, so they are padded. */
    float padding = 1e-3F * (quad_sum(sums[3]) + quad_sum(sums[4]) + normal) + least;
    vector3 mobility =
        vector(quad_sum(sums[3]) + padding, quad_sum(sums[4]) + padding, quad_sum(sums[5]));
    float shear = mobility.z * kernel_reciprocal(mobility.x);
    float remainder = kernel_reciprocal(mobility.y - shear * mobility.z);
    contact->sticking_inertia = vector(kernel_reciprocal(mobility.x) + shear * shear * remainder,
                                       remainder, -shear * remainder);
    contact->sliding_inertia =
        kernel_reciprocal(kernel_max(mobility.x, mobility.y) + fabsf(mobility.z));
}

KERNEL_FUNCTION void build_contact(const stepping *step, contact_head *contact) {
    uint32_t high = step->tables->shapes[contact->shapes.high].link;
    uint32_t low = step->tables->shapes[contact->shapes.low].link;
    tree_pair trees = trees_of(moving_tree(step->tables, high), moving_tree(step->tables, low));
    basis axes = contact_axes(contact->where.normal);
    quad *jacobians = (quad *)(contact + 1);
    clear_jacobians(step, jacobians, 3);
    KERNEL_ROLLED
    for (uint32_t side = 0; side < (low == NO_INDEX ? 1 : 2); side++) {
        uint32_t link = side ? low : high;
        float sign = side ? -1.0F : 1.0F;
        vector3 arm = subtract(contact->where.point, step->work.links[link].position);
        spatial wrenches[3] = {wrench_from(spatial_of(scale(axes.x, sign), splat(0)), arm),
                               wrench_from(spatial_of(scale(axes.y, sign), splat(0)), arm),
                               wrench_from(spatial_of(scale(axes.z, sign), splat(0)), arm)};
        whiten(step, trees, link, wrenches, 3, NO_INDEX, 0, jacobians);
    }
    contact->trees = trees;
    contact->impulse = scale(basis_apply_back(&axes, contact->impulse), step->seconds);
    set_contact_inertias(step, contact);
    set_contact_goals(step, &axes, contact);
}

KERNEL_FUNCTION void build_contacts(stepping *step) {
    step->contacts = 0;
    if (step->sizes->counts.contacts) {
        find_contacts(step);
        TEAM_FOR(index, &step->members, step->contacts) {
            build_contact(step, contact_at(step, index));
        }
    }
}

#endif
