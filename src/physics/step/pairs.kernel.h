/* The pairs of shapes that may touch in this substep, in sorted order.
 *
 * A small world tests a list that the host made. A wide world puts its shapes in a hashed grid;
 * those too large or too fast for a cell are strays, which are tested against all. */
#ifndef PHYSICS_STEP_PAIRS_KERNEL_H
#define PHYSICS_STEP_PAIRS_KERNEL_H

#include "physics/filter.kernel.h"
#include "physics/step/jacobian.kernel.h"

/* Speed may widen the cells to this many times the ordinary radius. */
#define WIDEST_REACH 8.0F
/* Constraints may speed a shape up, so contacts are sought this many substeps ahead. */
#define LOOKAHEAD 1.25F

KERNEL_FUNCTION pose shape_pose(const stepping *step, const shape_model *shape) {
    if (shape->link == NO_INDEX) {
        return shape->placed;
    }
    const link_work *link = &step->work.links[shape->link];
    return pose_multiply(
        pose_of(link->position, link->rotation),
        pose_of(subtract(shape->placed.position, link->center), shape->placed.rotation));
}

/* Of a point of a link or the world, were nothing constrained. */
KERNEL_FUNCTION spatial free_velocity_at(const stepping *step, uint32_t link, vector3 point) {
    return link == NO_INDEX ? spatial_zero()
                            : motion_at(free_velocity(step, link),
                                        subtract(point, step->work.links[link].position));
}

/* How fast turning can move a shape's surface. */
KERNEL_FUNCTION float turning_speed(const shape_model *shape, vector3 angular_velocity) {
    bool stays = shape->form.kind == KIND_SPHERE || shape->form.kind == KIND_PLANE;
    return stays ? 0 : length(angular_velocity) * shape->form.radius;
}

/* How far from its surface a shape starts to touch. */
KERNEL_FUNCTION float contact_offset(const stepping *step, const shape_model *shape) {
    collider_offsets offsets = step->own.offsets[shape->collider];
    return kernel_max(offsets.contact, offsets.rest);
}

KERNEL_FUNCTION shape_bounds bound_shape(const stepping *step, const shape_model *shape) {
    vector3 center = shape_pose(step, shape).position;
    spatial velocity = free_velocity_at(step, shape->link, center);
    float speed = length(velocity.linear) + turning_speed(shape, velocity.angular);
    float radius = shape->form.kind == KIND_PLANE ? 0 : shape->form.radius;
    shape_bounds bounds = {center, radius + contact_offset(step, shape) +
                                       LOOKAHEAD * step->seconds * speed};
    if (!is_bounded(center) ||
        (shape->link != NO_INDEX && (step->own.is_disabled[shape->link] ||
                                     is_frozen(step, step->tables->links[shape->link].tree)))) {
        bounds.reach = INFINITY - INFINITY;
    }
    return bounds;
}

KERNEL_FUNCTION bool are_near(const stepping *step, shape_pair pair) {
    shape_bounds high = step->work.bounds[pair.high];
    shape_bounds low = step->work.bounds[pair.low];
    const shape_model *shape = &step->tables->shapes[pair.low];
    vector3 apart = subtract(high.center, low.center);
    float reach = high.reach + low.reach;
    if (shape->is_large) {
        apart = rotate_back(shape_pose(step, shape).rotation, apart);
        if (shape->form.kind == KIND_PLANE) {
            return apart.z < reach;
        }
        apart = maximum(subtract(absolute(apart), shape->form.half), splat(0));
        reach -= shape->form.radius;
    }
    return dot(apart, apart) < reach * reach;
}

KERNEL_FUNCTION uint32_t find_listed_pairs(stepping *step) {
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t base = 0; base < step->sizes->counts.candidates; base += step->members.size) {
        uint32_t index = base + step->members.member;
        bool is_listed = index < step->sizes->counts.candidates;
        bool is_near = is_listed && are_near(step, step->tables->candidates[index]);
        uint32_t place = team_place(&step->members, is_near, &count);
        if (is_near) {
            step->work.near_candidates[place] = (uint16_t)index;
        }
    }
    return count;
}

typedef struct grid_cell {
    uint32_t x, y, z;
} grid_cell;

KERNEL_FUNCTION grid_cell cell_of(vector3 point, float cells_per_unit) {
    vector3 at = minimum(maximum(scale(point, cells_per_unit), splat(-1e9F)), splat(1e9F));
    grid_cell cell = {(uint32_t)(int32_t)floorf(at.x), (uint32_t)(int32_t)floorf(at.y),
                      (uint32_t)(int32_t)floorf(at.z)};
    return cell;
}

KERNEL_FUNCTION uint32_t *cell_head(const stepping *step, grid_cell cell) {
    uint32_t hash = cell.x * 0x9e3779b1U + cell.y * 0x85ebca77U + cell.z * 0xc2b2ae3dU;
    return &step->work.cell_heads[(hash ^ (hash >> 16U)) & (step->sizes->cells - 1)];
}

KERNEL_FUNCTION bool fits_grid(const stepping *step, uint32_t shape) {
    return !step->tables->shapes[shape].is_large &&
           step->work.bounds[shape].reach <= WIDEST_REACH * step->given->ordinary_radius;
}

/* Returns the cells per stage unit. */
KERNEL_FUNCTION float fill_grid(stepping *step) {
    tallies *tally = step->work.tally;
    float widest = TINY_DIVISOR;
    TEAM_FOR(shape, &step->members, step->sizes->counts.shapes) {
        widest = kernel_max(widest, fits_grid(step, shape) ? step->work.bounds[shape].reach : 0);
    }
    float cells_per_unit = 0.499F / team_largest(&step->members, widest);
    TEAM_FOR(shape, &step->members, step->sizes->counts.shapes) {
        shape_bounds bounds = step->work.bounds[shape];
        if (fits_grid(step, shape)) {
            uint32_t *head = cell_head(step, cell_of(bounds.center, cells_per_unit));
            step->work.cell_next[shape] = team_atomic_exchange(head, shape);
        } else if (bounds.reach >= 0) {
            step->work.strays[team_atomic_add(&tally->strays, 1U)] = shape;
        }
    }
    team_sync(&step->members);
    return cells_per_unit;
}

/* Counts the pairs of one high shape, and keeps as many as there is room for, sorted. */
typedef struct pair_sink {
    shape_pair *pairs;
    uint32_t high, count, room;
} pair_sink;

KERNEL_FUNCTION void offer_pair(const stepping *step, pair_sink *sink, uint32_t low) {
    shape_pair pair = {sink->high, low};
    if (low >= sink->high || !are_near(step, pair) ||
        !may_collide(step->tables, &step->sizes->counts, pair)) {
        return;
    }
    uint32_t place = sink->count < sink->room ? sink->count : sink->room;
    for (; place > 0 && sink->pairs[place - 1].low > low; place--) {
        if (place < sink->room) {
            sink->pairs[place] = sink->pairs[place - 1];
        }
    }
    if (place < sink->room) {
        sink->pairs[place] = pair;
    }
    sink->count++;
}

KERNEL_FUNCTION void offer_neighbours(const stepping *step, float cells_per_unit, pair_sink *sink) {
    enum { NEIGHBOURS = 27 };
    bool is_stray = !fits_grid(step, sink->high);
    uint32_t others = is_stray ? sink->high : step->work.tally->strays;
    KERNEL_ROLLED
    for (uint32_t other = 0; other < others; other++) {
        offer_pair(step, sink, is_stray ? other : step->work.strays[other]);
    }
    grid_cell own = cell_of(step->work.bounds[sink->high].center, cells_per_unit);
    KERNEL_ROLLED
    for (uint32_t index = 0; !is_stray && index < NEIGHBOURS; index++) {
        grid_cell cell = {own.x + index % 3 - 1, own.y + index / 3 % 3 - 1, own.z + index / 9 - 1};
        for (uint32_t low = *cell_head(step, cell); low != NO_INDEX;
             low = step->work.cell_next[low]) {
            grid_cell found = cell_of(step->work.bounds[low].center, cells_per_unit);
            if (found.x == cell.x && found.y == cell.y && found.z == cell.z) {
                offer_pair(step, sink, low);
            }
        }
    }
}

KERNEL_FUNCTION uint32_t find_grid_pairs(stepping *step) {
    float cells_per_unit = fill_grid(step);
    uint32_t count = 0;
    KERNEL_ROLLED
    for (uint32_t base = 0; base < step->sizes->counts.shapes; base += step->members.size) {
        pair_sink sink = {step->work.pairs, base + step->members.member, 0, 0};
        bool seeks = sink.high < step->sizes->counts.shapes &&
                     step->tables->shapes[sink.high].weld != NO_INDEX &&
                     step->work.bounds[sink.high].reach >= 0;
        KERNEL_ROLLED
        for (uint32_t round = 0; round < 2; round++) { /* counts, then fills */
            if (seeks) {
                offer_neighbours(step, cells_per_unit, &sink);
            }
            if (round == 0) {
                uint32_t first = team_place(&step->members, sink.count, &count);
                seeks = sink.count > 0 && first < step->sizes->pairs;
                sink.pairs += seeks ? first : 0;
                sink.room = step->sizes->pairs - first;
                sink.count = 0;
            }
        }
    }
    return count;
}

KERNEL_FUNCTION shape_pair found_pair(const stepping *step, uint32_t index) {
    return step->sizes->is_wide ? step->work.pairs[index]
                                : step->tables->candidates[step->work.near_candidates[index]];
}

/* Returns how many there are, which may be more than fit. */
KERNEL_FUNCTION uint32_t find_pairs(stepping *step) {
    TEAM_FOR(shape, &step->members, step->sizes->counts.shapes) {
        step->work.bounds[shape] = bound_shape(step, &step->tables->shapes[shape]);
    }
    TEAM_FOR(cell, &step->members, step->sizes->cells) {
        step->work.cell_heads[cell] = NO_INDEX;
    }
    if (step->sizes->is_wide && step->members.member == 0) {
        step->work.tally->strays = 0;
    }
    team_sync(&step->members);
    uint32_t count = step->sizes->is_wide ? find_grid_pairs(step) : find_listed_pairs(step);
    team_sync(&step->members);
    return count;
}

#endif
