/* The scene's colliders as shapes, and which of them may collide. */
#include <stdlib.h>

#include "physics/collision/solids.h"
#include "physics/filter.kernel.h"
#include "physics/world.h"

enum { MOST_CANDIDATES = 4096, MOST_PAIRS_TRIED = 1U << 20U };

_Static_assert(MOST_CANDIDATES <= UINT16_MAX, "the step numbers them in 16 bits");

/* A shape is large if it is this many times the size of nine in ten of those that move. */
#define LARGE_RATIO 2.0F

static int order_of(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

static int compare_floats(const void *left, const void *right) {
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

static uint64_t shape_rank(const shape_model *shape) {
    return (uint64_t)(2 * (shape->weld != NO_INDEX) + !shape->is_large) << 32U | shape->link;
}

static int compare_shapes(const void *left, const void *right) {
    const shape_model *one = left;
    const shape_model *other = right;
    int order = order_of(shape_rank(one), shape_rank(other));
    return order ? order : order_of(one->collider, other->collider);
}

static int compare_pairs(const void *left, const void *right) {
    return order_of(pair_key(*(const shape_pair *)left), pair_key(*(const shape_pair *)right));
}

static shape_model shape_of(const physics *world, const solid_set *solids, uint32_t index) {
    const scene_physics *authored = &world->model->physics;
    const scene_collider *collider = &authored->colliders.items[index];
    shape_model shape = {.form = solids->solids[index],
                         .placed = collider->placed,
                         .link = collider->body,
                         .collider = index,
                         .group = collider->group,
                         .friction_mixing = (uint8_t)collider->friction_mixing,
                         .restitution_mixing = (uint8_t)collider->restitution_mixing,
                         .collides_with_own_tree = true,
                         .weld = NO_INDEX};
    shape.placed.position = pose_apply(collider->placed, solids->origins[index]);
    if (shape.link != NO_INDEX) {
        const link_model *link = &world->host.links[shape.link];
        shape.collides_with_own_tree = authored->trees.items[link->tree].collides_with_itself;
        shape.weld = link->weld;
    }
    return shape;
}

static void mark_large_shapes(physics *world, arena *scratch, shape_model *shapes) {
    float *radii = ARENA_NEW(scratch, float, world->counts.shapes + 1);
    size_t count = 0;
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        if (shapes[index].weld != NO_INDEX) {
            radii[count++] = shapes[index].form.radius;
        }
    }
    qsort(radii, count, sizeof *radii, compare_floats);
    world->ordinary_radius = LARGE_RATIO * radii[count * 9 / 10];
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        shapes[index].is_large = shapes[index].form.radius > world->ordinary_radius;
    }
}

static void renumber_filtered_pairs(physics *world, arena *scratch) {
    const scene_physics *authored = &world->model->physics;
    uint32_t *places = ARENA_NEW(scratch, uint32_t, world->counts.shapes);
    for (uint32_t shape = 0; shape < world->counts.shapes; shape++) {
        places[world->host.shapes[shape].collider] = shape;
    }
    size_t count = authored->filtered_pairs.count;
    shape_pair *pairs = ARENA_NEW(frame_memory(world->owner), shape_pair, count);
    for (size_t index = 0; index < count; index++) {
        uint32_t one = places[authored->filtered_pairs.items[index].high];
        uint32_t other = places[authored->filtered_pairs.items[index].low];
        pairs[index] = one > other ? (shape_pair){one, other} : (shape_pair){other, one};
    }
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    world->host.filtered = pairs;
    world->counts.filtered = (uint32_t)count;
}

/* False if there are too many. */
static bool list_candidates(physics *world) {
    ARRAY(shape_pair) pairs = {0};
    uint64_t tried = 0;
    for (uint32_t high = 0; high < world->counts.shapes; high++) {
        for (uint32_t low = 0; low < high && world->host.shapes[high].weld != NO_INDEX; low++) {
            if (may_collide(&world->host, &world->counts, (shape_pair){high, low})) {
                ARRAY_PUSH(frame_memory(world->owner), &pairs, (shape_pair){high, low});
            }
            if (pairs.count > MOST_CANDIDATES || ++tried > MOST_PAIRS_TRIED) {
                return false;
            }
        }
    }
    world->host.candidates = pairs.items;
    world->counts.candidates = (uint32_t)pairs.count;
    return true;
}

heddle_status build_shapes(physics *world, arena *scratch) {
    const scene_physics *authored = &world->model->physics;
    solid_set solids;
    TRY(solids_build(scratch, world->owner, world->model, &solids));
    world->tables.solids = solids.tables;
    world->counts.shapes = (uint32_t)authored->colliders.count;
    world->counts.groups = authored->group_count;
    world->host.groups_collide = authored->groups_collide;
    shape_model *shapes = ARENA_NEW(frame_memory(world->owner), shape_model, world->counts.shapes);
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        shapes[index] = shape_of(world, &solids, index);
    }
    mark_large_shapes(world, scratch, shapes);
    qsort(shapes, world->counts.shapes, sizeof *shapes, compare_shapes);
    world->host.shapes = shapes;
    renumber_filtered_pairs(world, scratch);
    world->is_crowded = !list_candidates(world);
    return HEDDLE_OK;
}

/* Loose bodies pile up, while a robot at worst lies down on all its links. */
static uint32_t contact_allowance(const physics *world, const shape_model *shape) {
    enum { PILED_CONTACTS = 4, LEAST_PILED = 6 };
    const tree_model *tree = &world->host.trees[world->host.links[shape->link].tree];
    uint32_t resting = solids_most_contacts(shape->form.kind, KIND_PLANE);
    if (tree->link_count > 1) {
        return resting;
    }
    return PILED_CONTACTS * resting > LEAST_PILED ? PILED_CONTACTS * resting : LEAST_PILED;
}

uint64_t default_contact_capacity(const physics *world) {
    enum { LEAST = 32 };
    const shape_model *shapes = world->host.shapes;
    uint64_t likely = 0;
    for (uint32_t index = 0; index < world->counts.shapes; index++) {
        likely += shapes[index].weld == NO_INDEX ? 0 : contact_allowance(world, &shapes[index]);
    }

    likely = likely > LEAST ? likely : LEAST;
    uint64_t possible = 0;
    for (uint32_t index = 0; index < world->counts.candidates; index++) {
        shape_pair pair = world->host.candidates[index];
        possible += solids_most_contacts(shapes[pair.high].form.kind, shapes[pair.low].form.kind);
    }
    return possible && possible < likely ? possible : likely;
}
