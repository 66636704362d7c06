/* Collision groups. Each distinct set of groups gets a row in a square table. Where thousands of
 * small groups would make that large, their filters become filtered pairs instead. */
#include <string.h>

#include "scene/physics/pairs.h"
#include "scene/physics/section.h"

enum {
    MAX_ROWS = 16384,
    CHEAP_TABLE_BYTES = 65536,
    SMALL_FILTER_PAIRS = 4096 /* a filter between more pairs stays in the table */
};

typedef struct collision_group collision_group;
typedef ARRAY(collision_group *) group_list;

/* One prim, or all that share a mergeGroup. */
struct collision_group {
    const physics_prim *first;
    index_list members; /* colliders, perhaps with repeats */
    group_list filtered;
    bool is_inverted; /* then it collides only with `allowed` */
    group_list allowed;
    bool needs_rows;
    index_list rows;
};

static collision_group *find_or_add(physics_reader *reader, physics_prim *at, group_list *groups,
                                    string_map *merged) {
    section core = open_section(reader, at, NULL, "physics:");
    const char *name = section_text(&core, "mergeGroup");
    collision_group *group = *name ? string_map_get(merged, name) : NULL;
    if (!group) {
        group = ARENA_NEW(reader->scratch, collision_group, 1);
        group->first = at;
        ARRAY_PUSH(reader->scratch, groups, group);
        string_map_put(reader->scratch, merged, name, group);
    }
    return group;
}

static void mark_named(const physics_prim_list *prims, const physics_prim *by, bool is_excluded) {
    for (size_t index = 0; index < prims->count; index++) {
        prims->items[index]->named_by = by;
        prims->items[index]->is_excluded = is_excluded;
    }
}

/* Adds the colliders in the range whose nearest named prim is `included`, or none if it is NULL. */
static void add_members(physics_reader *reader, const physics_prim *at,
                        const physics_prim *included, uint32_t first, uint32_t end) {
    for (uint32_t collider = first; collider < end; collider++) {
        const physics_prim *named = reader->colliders.items[collider];
        while (named && named->named_by != at) {
            named = named->parent;
        }
        if (named == included && !(named && named->is_excluded)) {
            ARRAY_PUSH(reader->scratch, &at->group->members, collider);
        }
    }
}

static void read_members(physics_reader *reader, physics_prim *at) {
    static const char *const rules[] = {"expandPrims", "explicitOnly", "expandPrimsAndProperties",
                                        NULL};
    section collection = open_section(reader, at, NULL, "collection:colliders:");
    bool is_explicit = section_choice(&collection, "expansionRule", rules) == 1;
    physics_prim_list includes = section_targets(&collection, "includes");
    physics_prim_list excludes = section_targets(&collection, "excludes");
    mark_named(&includes, at, false);
    mark_named(&excludes, at, true);
    if (section_flag(&collection, "includeRoot", false) && !is_explicit) {
        add_members(reader, at, NULL, 0, (uint32_t)reader->colliders.count);
    }
    for (size_t index = 0; index < includes.count; index++) {
        const physics_prim *included = includes.items[index];
        uint32_t own_end = end_of_own_colliders(included);
        add_members(reader, at, included, included->first_collider,
                    is_explicit ? own_end : included->end_collider);
    }
}

static void read_filters(physics_reader *reader, physics_prim *at) {
    section core = open_section(reader, at, NULL, "physics:");
    bool is_inverted = section_flag(&core, "invertFilteredGroups", false);
    group_list *list = is_inverted ? &at->group->allowed : &at->group->filtered;
    at->group->is_inverted = at->group->is_inverted || is_inverted;
    physics_prim_list targets = section_targets(&core, "filteredGroups");
    for (size_t index = 0; index < targets.count; index++) {
        if (targets.items[index]->group) {
            ARRAY_PUSH(reader->scratch, list, targets.items[index]->group);
        } else {
            omit(
                reader->load, at->prim,
                "a target of physics:filteredGroups is ignored, as it is no PhysicsCollisionGroup");
        }
    }
}

/* ---- The table ---- */

/* The pairs that a filter covers if they are few, and else SIZE_MAX. */
static size_t small_filter_size(const collision_group *group, const collision_group *other) {
    size_t pairs = group->members.count * other->members.count;
    return pairs <= SMALL_FILTER_PAIRS ? pairs : SIZE_MAX;
}

static void mark_groups_in_filters(const group_list *groups) {
    for (size_t index = 0; index < groups->count; index++) {
        collision_group *group = groups->items[index];
        group->needs_rows = group->is_inverted || group->filtered.count;
    }
    for (size_t index = 0; index < groups->count; index++) {
        const collision_group *group = groups->items[index];
        for (size_t other = 0; other < group->filtered.count; other++) {
            group->filtered.items[other]->needs_rows = true;
        }
        for (size_t other = 0; other < group->allowed.count; other++) {
            group->allowed.items[other]->needs_rows = true;
        }
    }
}

/* Each group in turn moves its members out of their rows, into new ones. Returns the row count. */
static uint32_t assign_rows(physics_reader *reader, const group_list *groups) {
    typedef struct split {
        const collision_group *by;
        uint32_t into, number;
    } split;
    scene_collider *colliders = reader->physics->colliders.items;
    ARRAY(split) rows = {0};
    ARRAY_PUSH(reader->scratch, &rows, (split){0});
    mark_groups_in_filters(groups);
    for (size_t index = 0; index < reader->colliders.count; index++) {
        colliders[index].group = 0;
    }
    for (size_t index = 0; index < groups->count; index++) {
        const collision_group *group = groups->items[index];
        for (size_t member = 0; group->needs_rows && member < group->members.count; member++) {
            uint32_t *row = &colliders[group->members.items[member]].group;
            if (rows.items[*row].by != group) {
                split moved = {.by = group, .into = (uint32_t)rows.count};
                rows.items[*row] = moved;
                ARRAY_PUSH(reader->scratch, &rows, moved);
            }
            *row = rows.items[*row].into;
        }
    }
    uint32_t count = 1; /* row 0 is for colliders in no group */
    for (size_t index = 0; index < reader->colliders.count; index++) {
        split *row = &rows.items[colliders[index].group];
        row->number = row->number || !colliders[index].group ? row->number : count++;
        colliders[index].group = row->number;
    }
    return count;
}

static size_t count_small_filter_pairs(const group_list *groups) {
    size_t total = 0;
    for (size_t index = 0; index < groups->count; index++) {
        const collision_group *group = groups->items[index];
        for (size_t other = 0; other < group->filtered.count; other++) {
            size_t pairs = small_filter_size(group, group->filtered.items[other]);
            total += pairs == SIZE_MAX ? 0 : pairs;
        }
    }
    return total;
}

static void turn_small_filters_into_pairs(physics_reader *reader, collision_group *group) {
    size_t kept = 0;
    for (size_t index = 0; index < group->filtered.count; index++) {
        collision_group *other = group->filtered.items[index];
        if (small_filter_size(group, other) == SIZE_MAX) {
            group->filtered.items[kept++] = other;
        } else {
            keep_colliders_apart(reader, group->first, &group->members, &other->members);
        }
    }
    group->filtered.count = kept;
}

static void list_rows(physics_reader *reader, const group_list *groups, size_t count) {
    const collision_group **listed_by = ARENA_NEW(reader->scratch, const collision_group *, count);
    for (size_t index = 0; index < groups->count; index++) {
        collision_group *group = groups->items[index];
        for (size_t member = 0; member < group->members.count; member++) {
            uint32_t row = reader->physics->colliders.items[group->members.items[member]].group;
            if (listed_by[row] != group) {
                listed_by[row] = group;
                ARRAY_PUSH(reader->scratch, &group->rows, row);
            }
        }
    }
}

static void set_rows(const group_list *groups, uint8_t value, uint8_t *line) {
    for (size_t index = 0; index < groups->count; index++) {
        const index_list *rows = &groups->items[index]->rows;
        for (size_t row = 0; row < rows->count; row++) {
            line[rows->items[row]] = value;
        }
    }
}

static const uint8_t *fill_table(physics_reader *reader, const group_list *groups, size_t count) {
    uint8_t *table = ARENA_NEW(reader->memory, uint8_t, count *count);
    uint8_t *line = ARENA_NEW(reader->scratch, uint8_t, count);
    memset(table, 1, count * count);
    list_rows(reader, groups, count);
    for (size_t index = 0; index < groups->count; index++) {
        const collision_group *group = groups->items[index];
        if (!group->is_inverted && !group->filtered.count) {
            continue;
        }
        memset(line, !group->is_inverted, count);
        set_rows(&group->allowed, 1, line);
        set_rows(&group->filtered, 0, line);
        for (size_t own = 0; own < group->rows.count; own++) {
            size_t row = group->rows.items[own];
            for (size_t column = 0; column < count; column++) {
                if (!line[column]) {
                    table[row * count + column] = table[column * count + row] = 0;
                }
            }
        }
    }
    return table;
}

void read_collision_groups(physics_reader *reader) {
    group_list groups = {0};
    string_map merged = {0};
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        if (has_type(at, "PhysicsCollisionGroup")) {
            at->group = find_or_add(reader, at, &groups, &merged);
            read_members(reader, at);
        }
    }
    for (size_t index = 0; index < reader->authored.count; index++) {
        if (reader->authored.items[index]->group) {
            read_filters(reader, reader->authored.items[index]);
        }
    }
    size_t count = assign_rows(reader, &groups);
    if (count > MAX_ROWS || count * count > CHEAP_TABLE_BYTES + count_small_filter_pairs(&groups) *
                                                                    sizeof(scene_pair)) {
        for (size_t index = 0; index < groups.count; index++) {
            turn_small_filters_into_pairs(reader, groups.items[index]);
        }
        count = assign_rows(reader, &groups);
    }
    if (groups.count && count > MAX_ROWS) {
        REFUSE(reader, groups.items[0]->first, NULL,
               "colliders belong to %zu different sets of large or inverted collision groups, over "
               "the limit of %d; merge some",
               count, MAX_ROWS);
        return;
    }
    reader->physics->group_count = (uint32_t)count;
    reader->physics->groups_collide = fill_table(reader, &groups, count);
}
