#include "sensors/images/survey.kernel.h"

enum { SELECTION_SAMPLES = 4, SELECTION_IS_VISIBLE = 1U << 8U };

/* Traces the one instance in a leaf of the top level. */
KERNEL_FUNCTION hit trace_leaf(const world *view, uint32_t link, const sight *through, float far) {
    world alone = *view;
    alone.top_root = link;
    return trace(&alone, through->cast.path, through->near, far, no_departure(), false);
}

KERNEL_FUNCTION uint32_t key_of(const world *view, const uint32_t *keys, uint32_t slot) {
    return keys[view->placements[slot].solid.instance];
}

/* Among the instances that the ray meets whose key is at least `least`: the key of the nearest, or
 * else the lowest key. BVH_NONE if there is none. */
IMAGE_RARELY uint32_t find_key(const world *view, const sight *through, const uint32_t *keys,
                               uint32_t least, bool wants_nearest) {
    uint32_t found = BVH_NONE;
    float far = through->far;
    uint32_t stack[BVH_STACK_SIZE];
    bvh_walk walk = bvh_begin(view->top_nodes, through->cast.path, stack);
    for (uint32_t link = view->top_root;; link = bvh_pop(&walk)) {
        link = bvh_next_leaf(&walk, link, through->near, far);
        if (link == BVH_NONE) {
            return found;
        }
        uint32_t key = key_of(view, keys, leaf_first(link));
        if (key >= least && (wants_nearest || key < found)) {
            const hit met = trace_leaf(view, link, through, far);
            found = met.slot == BVH_NONE ? found : key;
            far = wants_nearest ? met.t : far;
        }
    }
}

KERNEL_FUNCTION uint64_t selection_at(const world *view, const sight *through,
                                      const uint32_t *groups) {
    uint32_t group = find_key(view, through, groups, 1, true);
    if (group == BVH_NONE) {
        return 0;
    }
    return find_key(view, through, groups, 0, true) ? group + SELECTION_IS_VISIBLE : group;
}

/* The samples lie on a turned grid, so that each has a row and a column of its own. */
KERNEL_FUNCTION uint64_t survey_selection(const picture *drawn, const world *view,
                                          const camera_view *camera, const uint32_t *groups,
                                          uint32_t column, uint32_t row) {
    uint64_t samples = 0;
    KERNEL_ROLLED
    for (uint32_t index = 0; index < SELECTION_SAMPLES; index++) {
        float right = (float)(0x2031U >> 4 * index & 3U) * 0.25F - 0.375F;
        float up = 0.375F - (float)index * 0.25F;
        const sight through = view_sight(camera, CAMERA_LENS, picture_x(drawn, column) + right,
                                         picture_y(drawn, row) + up);
        samples |= selection_at(view, &through, groups) << 16 * index;
    }
    return samples;
}

/* Finds the objects on the pixel's ray in the order of their ids, which needs no list of them. Ids
 * are depth first, so an ancestor whose id is not above the last has been counted. */
KERNEL_FUNCTION void survey_coverage(const survey_parameters *parameters, const world *view,
                                     const camera_view *camera, uint32_t env, uint32_t column,
                                     uint32_t row) {
    const picture *drawn = &parameters->drawn;
    const camera_images *images = &drawn->images;
    const sight through =
        view_sight(camera, CAMERA_LENS, picture_x(drawn, column), picture_y(drawn, row));
    uint32_t last = LABEL_NONE;
    for (;;) {
        uint32_t object = find_key(view, &through, images->names.objects, last + 1, false);
        if (object == BVH_NONE) {
            break;
        }
        bounds_take(&tally_of(images, IMAGE_COVERAGE, env, drawn->tile, object)->loose, column,
                    row);
        for (uint32_t above = object; above > last; above = parameters->parents[above]) {
            tally_add(&tally_of(images, IMAGE_COVERAGE, env, drawn->tile, above)->covered, 1U);
        }
        last = object;
    }
    uint32_t nearest =
        last == LABEL_NONE ? last : find_key(view, &through, images->names.objects, 0, true);
    if (nearest != LABEL_NONE && nearest != BVH_NONE) {
        tally_add(&tally_of(images, IMAGE_COVERAGE, env, drawn->tile, nearest)->visible, 1U);
    }
}

KERNEL_FUNCTION void survey_item(const survey_parameters *parameters, uint64_t item) {
    const picture *drawn = &parameters->drawn;
    uint32_t across = patches_over(CAMERA_WIDTH, PATCH_WIDTH);
    uint32_t patches = across * patches_over(CAMERA_HEIGHT, PATCH_HEIGHT);
    uint32_t env = (uint32_t)(item / PATCH_PIXELS / patches);
    uint32_t place = (uint32_t)(item / PATCH_PIXELS % patches);
    uint32_t lane = (uint32_t)item % PATCH_PIXELS;
    uint32_t column = place % across * PATCH_WIDTH + lane % PATCH_WIDTH;
    uint32_t row = place / across * PATCH_HEIGHT + lane / PATCH_WIDTH;
    if (column >= CAMERA_WIDTH || row >= CAMERA_HEIGHT || (drawn->mask && !drawn->mask[env])) {
        return;
    }
    const world view = world_of_environment(&drawn->view, env);
    const camera_view camera = kernel_load(picture_view(drawn, env));
    if (IMAGE_IS_WANTED(&drawn->images, IMAGE_SELECTION)) {
        const uint32_t *groups = TABLE_ROW(uint32_t, parameters->groups, env, 0);
        ((uint64_t *)drawn->images.at[IMAGE_SELECTION])[picture_pixel(drawn, env, column, row)] =
            survey_selection(drawn, &view, &camera, groups, column, row);
    }
    if (IMAGE_IS_WANTED(&drawn->images, IMAGE_COVERAGE)) {
        survey_coverage(parameters, &view, &camera, env, column, row);
    }
}

KERNEL(survey_picture, survey_parameters, survey_item)
