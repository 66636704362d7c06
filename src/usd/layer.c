#include "usd/layer.h"

#include <stdlib.h>
#include <string.h>

spec *spec_create(arena *memory, spec_kind kind, const char *name, usd_place place) {
    bool is_property = kind == SPEC_ATTRIBUTE || kind == SPEC_RELATIONSHIP;
    size_t property_bytes = offsetof(spec, property) + sizeof((spec){0}.property);
    spec *created = arena_allocate(memory, 1, is_property ? property_bytes : sizeof(spec));
    if (kind == SPEC_RELATIONSHIP) {
        created->property.is_uniform = true;
    }
    created->name = name;
    created->kind = kind;
    created->place = place;
    created->type_name = "";
    return created;
}

field *field_define(arena *memory, name_table *fields, const char *name, usd_place place) {
    field *defined = name_table_find(fields, name);
    if (!defined) {
        defined = ARENA_NEW(memory, field, 1);
        defined->name = name;
        name_table_add(memory, fields, defined);
    }
    defined->place = place;
    return defined;
}

/* Earlier items first, where times are equal. */
static int compare_times(const void *left, const void *right) {
    const double *first = *(const double *const *)left;
    const double *second = *(const double *const *)right;
    if (*first != *second) {
        return *first < *second ? -1 : 1;
    }
    return (first > second) - (first < second);
}

static const double *time_at(const void *items, size_t index, size_t item_bytes) {
    return (const void *)((const char *)items + index * item_bytes);
}

/* Sorts items that start with their time, and returns how many stay. */
static size_t sort_by_time(arena *memory, void *items, size_t count, size_t item_bytes,
                           bool last_stays) {
    size_t in_order = count && !isnan(*time_at(items, 0, item_bytes));
    while (in_order && in_order < count &&
           *time_at(items, in_order - 1, item_bytes) < *time_at(items, in_order, item_bytes)) {
        in_order++;
    }
    if (in_order == count) {
        return count;
    }
    const void *copy = arena_copy(memory, items, count * item_bytes);
    const double **order = ARENA_NEW(memory, const double *, count);
    size_t timed = 0;
    for (size_t index = 0; index < count; index++) {
        order[timed] = time_at(copy, index, item_bytes);
        timed += !isnan(*order[timed]);
    }
    qsort((void *)order, timed, sizeof *order, compare_times);
    size_t kept = 0;
    for (size_t index = 0; index < timed; index++) {
        bool is_repeat = index && *order[index] == *order[index - 1];
        kept += !is_repeat;
        if (!is_repeat || last_stays) {
            memcpy((char *)items + (kept - 1) * item_bytes, order[index], item_bytes);
        }
    }
    return kept;
}

void spec_sort_samples(arena *memory, spec *attribute) {
    attribute->property.has_samples = true;
    attribute->property.samples.count =
        sort_by_time(memory, attribute->property.samples.items, attribute->property.samples.count,
                     sizeof(time_sample), true);
}

void spline_sort_knots(arena *memory, spline *curve) {
    curve->knots.count =
        sort_by_time(memory, curve->knots.items, curve->knots.count, sizeof(spline_knot), false);
}

const field *spec_field(const spec *owner, const char *name) {
    return name_table_find(&owner->fields, name);
}

const usd_value *spec_value(const spec *owner, const char *name) {
    const field *found = spec_field(owner, name);
    return found ? found->value : NULL;
}

const list_edit *spec_list(const spec *owner, const char *name) {
    const field *found = spec_field(owner, name);
    return found ? found->list : NULL;
}
