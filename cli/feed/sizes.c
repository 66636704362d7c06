/* Giving a product the size of the pictures that feed it. */
#include <inttypes.h>

#include "feed/feeds.h"
#include "files.h"
#include "stage_values.h"

/* An array of another shape is more likely a slip than a wish, so only pictures count. */
static const array_file *find_picture(const feed_set *set, const char *variable) {
    for (size_t index = 0; index < set->chosen->feeds.count; index++) {
        if (feed_names(set->chosen->feeds.items[index].name, variable)) {
            return set->files[index].format == ARRAY_NPY ? NULL : &set->files[index];
        }
    }
    return NULL;
}

/* Those that the product lists, and those beneath it, which its nodes may read. */
static bool list_variables(heddle_stage *stage, const char *product, const text_list *all,
                           text_list *own) {
    const char *const *listed = NULL;
    size_t count = stage_targets(stage, product, "orderedVars", &listed);
    for (size_t index = 0; index < all->count + count; index++) {
        const char *path = index < count ? listed[index] : all->items[index - count];
        bool is_own = index < count || (starts_with(path, product) && path[strlen(product)] == '/');
        if (is_own && !text_list_add(own, path)) {
            return false;
        }
    }
    return true;
}

/* A picture of the size that all the rendered ones are fed in; or NULL. */
static const array_file *find_common_size(const feed_set *set, heddle_stage *stage,
                                          const text_list *variables) {
    const array_file *common = NULL;
    for (size_t index = 0; index < variables->count; index++) {
        if (!stage_variable_is_sensed(stage, variables->items[index])) {
            continue;
        }
        const array_file *picture = find_picture(set, variables->items[index]);
        if (!picture ||
            (common && memcmp(picture->shape, common->shape, 2 * sizeof(int64_t)) != 0)) {
            return NULL;
        }
        common = picture;
    }
    return common;
}

static bool is_set(const options *chosen, const char *path) {
    for (size_t index = 0; index < chosen->settings.count; index++) {
        if (strcmp(chosen->settings.items[index].name, path) == 0) {
            return true;
        }
    }
    return false;
}

static bool lend_size(const feed_set *set, heddle_stage *stage, const char *product,
                      const text_list *variables) {
    const char *const *cameras;
    const array_file *picture = find_common_size(set, stage, variables);
    file_path path;
    if (!path_format(&path, "%s.resolution", product)) {
        return false;
    }
    /* A tiled product's size also says where its tiles lie. */
    if (!picture || set->chosen->size[0] || is_set(set->chosen, path.text) ||
        stage_targets(stage, product, "camera", &cameras) > 1) {
        return true;
    }
    const int32_t size[] = {(int32_t)picture->shape[1], (int32_t)picture->shape[0]};
    heddle_value value;
    if (stage_value(stage, product, "resolution", &value) && value.scalar == HEDDLE_SCALAR_INT32 &&
        value.components == 2 && value.count == 1 && memcmp(value.data, size, sizeof size) == 0) {
        return true;
    }
    value = (heddle_value){
        .struct_size = sizeof value, .scalar = HEDDLE_SCALAR_INT32, .data = size, .components = 2};
    if (heddle_stage_set(stage, path.text, HEDDLE_DEFAULT_TIME, &value) != HEDDLE_OK) {
        return FAIL("%s", heddle_last_error());
    }
    console_log(HEDDLE_LOG_INFO, "%s takes the size of %s, %" PRId32 " x %" PRId32, product,
                picture->path, size[0], size[1]);
    return true;
}

bool feeds_lend_sizes(const feed_set *set, heddle_stage *stage) {
    text_list products = {0}, variables = {0};
    bool is_done =
        set->chosen->feeds.count == 0 || (stage_find_prims(stage, "RenderProduct", &products) &&
                                          stage_find_prims(stage, "RenderVar", &variables));
    for (size_t index = 0; is_done && index < products.count; index++) {
        text_list own = {0};
        is_done = list_variables(stage, products.items[index], &variables, &own) &&
                  lend_size(set, stage, products.items[index], &own);
        text_list_free(&own);
    }
    text_list_free(&products);
    text_list_free(&variables);
    return is_done;
}
