/* Trees hold every item once, stay within their depth, and lose nothing that a ray touches. */
#include "geometry/bvh.h"
#include "support/support.h"

/* In [0, 1). */
static float next_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (float)(*seed >> 40U) * 0x1p-24F;
}

static vector3 random_point(uint64_t *seed) {
    float x = next_random(seed);
    float y = next_random(seed);
    return vector(x, y, next_random(seed));
}

/* Counts each item's appearances, and returns the depth. */
static int survey(const bvh_forest *forest, uint32_t link, uint32_t parent, const bvh_item *items,
                  int *appearances) {
    if (link & BVH_LEAF) {
        for (uint32_t index = 0; index < leaf_count(link); index++) {
            appearances[items[leaf_first(link) + index].index]++;
        }
        return 0;
    }
    const bvh_node *node = &forest->nodes.items[link];
    assert_int_equal(node->parent, parent);
    int left = survey(forest, node->links[0], 2 * link, items, appearances);
    int right = survey(forest, node->links[1], 2 * link + 1, items, appearances);
    return 1 + (left > right ? left : right);
}

static int checked_depth(bvh_item *items, uint32_t count, uint32_t leaf_items) {
    bvh_forest forest = {0};
    uint32_t root = bvh_build(test_memory(), &forest, items, count, leaf_items);
    int *appearances = ARENA_NEW(test_memory(), int, count);
    int depth = survey(&forest, root, BVH_NONE, items, appearances);
    for (uint32_t index = 0; index < count; index++) {
        assert_int_equal(appearances[index], 1);
    }
    if (leaf_items == 1) {
        assert_int_equal(forest.nodes.count, count - 1);
    }
    return depth;
}

/* Each box dwarfs the next, so the heuristic alone would make a chain. */
static void nested_boxes_stay_within_the_depth(void **state) {
    (void)state;
    enum { COUNT = 300 };
    for (uint32_t leaf_items = 1; leaf_items <= BVH_MAX_LEAF_ITEMS; leaf_items += 3) {
        bvh_item items[COUNT];
        for (uint32_t index = 0; index < COUNT; index++) {
            float size = 1e15F * powf(0.25F, (float)(index % 60));
            items[index] = (bvh_item){splat(size), splat(2 * size), index};
        }
        assert_in_range(checked_depth(items, COUNT, leaf_items), BVH_MAX_DEPTH - 2, BVH_MAX_DEPTH);
    }
}

static void identical_boxes_are_halved(void **state) {
    (void)state;
    enum { COUNT = 1024 };
    bvh_item *items = ARENA_NEW(test_memory(), bvh_item, COUNT);
    for (uint32_t index = 0; index < COUNT; index++) {
        items[index] = (bvh_item){splat(0), splat(1), index};
    }
    assert_int_equal(checked_depth(items, COUNT, 1), 10);
    assert_int_equal(checked_depth(items, COUNT, 4), 8);
}

static void a_floor_is_set_apart_at_the_root(void **state) {
    (void)state;
    enum { COUNT = 20 };
    uint64_t seed = 1;
    bvh_item items[COUNT] = {{vector(-100, -100, 0), vector(100, 100, 0), 0}};
    for (uint32_t index = 1; index < COUNT; index++) {
        vector3 low = subtract(random_point(&seed), splat(0.5F));
        items[index] = (bvh_item){low, add(low, splat(0.1F)), index};
    }
    bvh_forest forest = {0};
    uint32_t root = bvh_build(test_memory(), &forest, items, COUNT, 1);
    assert_int_equal(forest.nodes.items[root].links[0], BVH_LEAF);
    assert_int_equal(items[0].index, 0);
}

static bool walk_reaches(const bvh_forest *forest, uint32_t root, ray path, uint32_t item) {
    uint32_t stack[BVH_STACK_SIZE];
    bvh_walk walk = bvh_begin(forest->nodes.items, path, stack);
    for (uint32_t link = root;; link = bvh_pop(&walk)) {
        link = bvh_next_leaf(&walk, link, 0, HUGE_LENGTH);
        if (link == BVH_NONE || item - leaf_first(link) < leaf_count(link)) {
            return link != BVH_NONE;
        }
    }
}

static void a_ray_through_a_corner_reaches_its_box(void **state) {
    (void)state;
    enum { COUNT = 3000 };
    uint64_t seed = 2;
    bvh_item *items = ARENA_NEW(test_memory(), bvh_item, COUNT);
    for (uint32_t index = 0; index < COUNT; index++) {
        vector3 low = random_point(&seed);
        items[index] = (bvh_item){low, add_scaled(low, random_point(&seed), 0.02F), index};
    }
    bvh_forest forest = {0};
    uint32_t root = bvh_build(test_memory(), &forest, items, COUNT, BVH_MAX_LEAF_ITEMS);
    for (uint32_t index = 0; index < COUNT; index++) {
        vector3 corner = items[index].high;
        vector3 origin = scale(subtract(random_point(&seed), splat(0.5F)), index % 2 ? 3 : 3e4F);
        assert_true(walk_reaches(&forest, root, (ray){origin, subtract(corner, origin)}, index));
        ray along_edge = {vector(corner.x, corner.y, 9), vector(0, 0, -1)};
        assert_true(walk_reaches(&forest, root, along_edge, index));
        along_edge.direction.z = 1;
        assert_false(walk_reaches(&forest, root, along_edge, index));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_boxes_stay_within_the_depth),
        cmocka_unit_test(identical_boxes_are_halved),
        cmocka_unit_test(a_floor_is_set_apart_at_the_root),
        cmocka_unit_test(a_ray_through_a_corner_reaches_its_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
