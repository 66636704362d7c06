/* Visiting one party's contacts, in an order that depends on nothing but the records. */
#ifndef PHYSICS_BINDINGS_CONTACTS_KERNEL_H
#define PHYSICS_BINDINGS_CONTACTS_KERNEL_H

#include "physics/bindings/parameters.kernel.h"

/* A contact as the party feels it. */
typedef struct touch {
    uint32_t other; /* the shape that it meets */
    vector3 point, normal, force;
    float separation;
} touch;

typedef struct contact_walk {
    const contact_record *records;
    const uint64_t *by_low;
    uint32_t count;
    const uint32_t *shapes;
    uint32_t side, side_count; /* two for each shape: as the high one, and as the low one */
    uint32_t position;         /* in that side's order; NO_INDEX until it is found */
} contact_walk;

KERNEL_FUNCTION uint32_t count_records(const binding_parameters *parameters, uint64_t env) {
    uint32_t count = parameters->state.contact_count[env];
    return count < parameters->counts.contacts ? count : parameters->counts.contacts;
}

KERNEL_FUNCTION contact_walk walk_contacts(const binding_parameters *parameters, uint64_t env,
                                           uint32_t party) {
    const grouping *shapes = &parameters->party_shapes;
    contact_walk walk = {NULL, NULL, 0, NULL, 0, 0, NO_INDEX};
    if (parameters->counts.contacts) {
        walk.records = parameters->state.contacts + env * parameters->counts.contacts;
        walk.by_low = parameters->contacts_by_low + env * parameters->counts.contacts;
        walk.count = count_records(parameters, env);
        walk.shapes = shapes->members + shapes->starts[party];
        walk.side_count = 2 * (shapes->starts[party + 1] - shapes->starts[party]);
    }
    return walk;
}

KERNEL_FUNCTION uint32_t shape_at(const contact_walk *walk, uint32_t position) {
    return walk->side % 2 ? (uint32_t)(walk->by_low[position] >> 32U)
                          : walk->records[position].shapes.high;
}

KERNEL_FUNCTION uint32_t first_position(const contact_walk *walk, uint32_t shape) {
    uint32_t low = 0;
    for (uint32_t high = walk->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (shape_at(walk, middle) < shape) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

KERNEL_FUNCTION touch reverse_touch(touch felt) {
    felt.normal = negate(felt.normal);
    felt.force = negate(felt.force);
    return felt;
}

KERNEL_FUNCTION bool next_touch(contact_walk *walk, touch *found) {
    for (; walk->side < walk->side_count; walk->side++, walk->position = NO_INDEX) {
        uint32_t shape = walk->shapes[walk->side / 2];
        uint32_t position =
            walk->position == NO_INDEX ? first_position(walk, shape) : walk->position;
        if (position < walk->count && shape_at(walk, position) == shape) {
            bool is_low = walk->side % 2;
            const contact_record *record =
                &walk->records[is_low ? (uint32_t)walk->by_low[position] : position];
            touch felt = {is_low ? record->shapes.high : record->shapes.low, record->point,
                          record->normal, record->force, record->separation};
            *found = is_low ? reverse_touch(felt) : felt;
            walk->position = position + 1;
            return true;
        }
    }
    return false;
}

#endif
