/* The contact types. Nothing here is atomic, so sums and orders are the same in every run. */
#include "physics/bindings/contacts.kernel.h"

/* ---- Sorting the records by their low shapes ---- */

/* The first pass takes the records themselves. */
KERNEL_FUNCTION uint64_t key_at(const binding_parameters *parameters, uint64_t first,
                                uint64_t position) {
    const uint64_t *keys = (const uint64_t *)parameters->merge.source;
    return keys ? keys[first + position]
                : (uint64_t)parameters->state.contacts[first + position].shapes.low << 32U |
                      position;
}

/* A key's place among the merged runs is the number of their keys that are smaller. */
KERNEL_FUNCTION void sort_item(const binding_parameters *parameters, uint64_t item) {
    const merge_pass *pass = &parameters->merge;
    uint64_t env = item / parameters->counts.contacts;
    uint64_t first = env * parameters->counts.contacts;
    uint64_t position = item - first;
    uint64_t count = count_records(parameters, env);
    if (position >= count) {
        return;
    }
    uint64_t key = key_at(parameters, first, position);
    uint64_t span = pass->run_length * pass->ways;
    uint64_t start = position - position % span;
    uint64_t place = start;
    for (uint64_t run = start; run < start + span && run < count; run += pass->run_length) {
        uint64_t low = run;
        uint64_t high = run + pass->run_length < count ? run + pass->run_length : count;
        while (low < high) {
            uint64_t middle = (low + high) / 2;
            if (key_at(parameters, first, middle) < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        place += low - run;
    }
    ((uint64_t *)pass->destination)[first + place] = key;
}

KERNEL(sort_contacts, binding_parameters, sort_item)

/* ---- The contacts of one sensor with one filter, or with anything ---- */

typedef struct pair_walk {
    contact_walk contacts;
    uint32_t wanted; /* the other party, or NO_INDEX */
    bool is_reversed;
} pair_walk;

KERNEL_FUNCTION bool is_crowded(const binding_parameters *parameters, uint32_t party) {
    const grouping *shapes = &parameters->party_shapes;
    return shapes->starts[party] < shapes->starts[party + 1] &&
           parameters->tables.shapes[shapes->members[shapes->starts[party]]].is_large;
}

/* A floor may touch thousands, so its contacts with one filter are sought among the filter's. */
KERNEL_FUNCTION pair_walk walk_pair(const binding_parameters *parameters, uint64_t item) {
    cell at = cell_of(parameters, item, parameters->columns);
    uint32_t sensor = parameters->subjects[at.match];
    uint32_t filter = parameters->format == FORMAT_NET_FORCE ? NO_INDEX : entry_at(parameters, at);
    bool is_reversed = filter != NO_INDEX && is_crowded(parameters, sensor);
    pair_walk walk = {walk_contacts(parameters, at.env, is_reversed ? filter : sensor),
                      is_reversed ? sensor : filter, is_reversed};
    return walk;
}

/* A party that is no link has as many colliders in a row as it has shapes. */
KERNEL_FUNCTION bool is_piece_of(const binding_parameters *parameters, uint32_t collider,
                                 uint32_t party) {
    const uint32_t *starts = parameters->party_shapes.starts + party;
    uint32_t own = parameters->counts.links + collider;
    return party >= parameters->counts.links && own >= party && own - party < starts[1] - starts[0];
}

KERNEL_FUNCTION bool next_of_pair(const binding_parameters *parameters, pair_walk *walk,
                                  touch *found) {
    while (next_touch(&walk->contacts, found)) {
        const shape_model *other = &parameters->tables.shapes[found->other];
        if (walk->wanted == NO_INDEX || walk->wanted == other->link ||
            is_piece_of(parameters, other->collider, walk->wanted)) {
            *found = walk->is_reversed ? reverse_touch(*found) : *found;
            return true;
        }
    }
    return false;
}

/* The last two arrays of a list are its counts and starts. */
KERNEL_FUNCTION uint32_t *list_index(const binding_parameters *parameters, uint32_t which) {
    return (uint32_t *)(parameters->format == FORMAT_CONTACT_DATA ? parameters->arrays[4 + which]
                                                                  : parameters->arrays[2 + which]);
}

/* Gives the sum of the normal forces, or for a list the number of contacts. */
KERNEL_FUNCTION void total_item(const binding_parameters *parameters, uint64_t item) {
    pair_walk walk = walk_pair(parameters, item);
    vector3 force = splat(0);
    uint32_t count = 0;
    for (touch found; next_of_pair(parameters, &walk, &found); count++) {
        force = add_scaled(force, found.normal, dot(found.force, found.normal));
    }
    if (parameters->format == FORMAT_NET_FORCE || parameters->format == FORMAT_FORCE_MATRIX) {
        ((vector3 *)parameters->arrays[0])[item] = force;
    } else {
        list_index(parameters, 0)[item] = count;
    }
}

KERNEL(total_contacts, binding_parameters, total_item)

/* ---- Lists. The scratch memory holds the levels of a pyramid of sums over the counts. ---- */

KERNEL_FUNCTION void sum_item(const binding_parameters *parameters, uint64_t item) {
    const merge_pass *pass = &parameters->merge;
    uint32_t total = 0;
    for (uint64_t index = item * COUNTS_PER_SUM;
         index < (item + 1) * COUNTS_PER_SUM && index < pass->source_count; index++) {
        total += ((const uint32_t *)pass->source)[index];
    }
    ((uint32_t *)pass->destination)[item] = total;
}

KERNEL(sum_counts, binding_parameters, sum_item)

KERNEL_FUNCTION uint32_t count_earlier(const binding_parameters *parameters, uint64_t item) {
    const uint32_t *level = list_index(parameters, 0);
    const uint32_t *above = (const uint32_t *)parameters->scratch;
    uint32_t total = 0;
    for (uint64_t size = parameters->item_count;; item /= COUNTS_PER_SUM) {
        for (uint64_t index = item - item % COUNTS_PER_SUM; index < item; index++) {
            total += level[index];
        }
        if (size <= COUNTS_PER_SUM) {
            return total;
        }
        size = (size + COUNTS_PER_SUM - 1) / COUNTS_PER_SUM;
        level = above;
        above += size;
    }
}

KERNEL_FUNCTION void list_item(const binding_parameters *parameters, uint64_t item) {
    uint32_t start = count_earlier(parameters, item);
    uint32_t end = start + list_index(parameters, 0)[item];
    list_index(parameters, 1)[item] = start;
    if (item + 1 == parameters->item_count && end > parameters->capacity) {
        *parameters->flags.needed = end;
    }
    pair_walk walk = walk_pair(parameters, item);
    touch found;
    for (uint32_t slot = start;
         slot < end && slot < parameters->capacity && next_of_pair(parameters, &walk, &found);
         slot++) {
        float pressing = dot(found.force, found.normal);
        ((vector3 *)parameters->arrays[1])[slot] = found.point;
        if (parameters->format == FORMAT_CONTACT_DATA) {
            ((float *)parameters->arrays[0])[slot] = pressing;
            ((vector3 *)parameters->arrays[2])[slot] = found.normal;
            ((float *)parameters->arrays[3])[slot] = found.separation;
        } else {
            ((vector3 *)parameters->arrays[0])[slot] =
                add_scaled(found.force, found.normal, -pressing);
        }
    }
}

KERNEL(list_contacts, binding_parameters, list_item)
