/* Which product a RenderVar or a Shader belongs to. */
#include "nodes/wiring/blueprint.h"

typedef ARRAY(const scene_product *) product_list;

void index_products(blueprint *plan) {
    const scene *model = plan->set->desc.model;
    for (size_t index = 0; index < model->products.count; index++) {
        scene_product *product = &model->products.items[index];
        string_map_put(&plan->memory, &plan->products_by_path, usd_prim_path(product->prim),
                       product);
        for (size_t position = 0; position < product->variables.count; position++) {
            const char *path = usd_prim_path(product->variables.items[position]);
            product_list *listers = string_map_get(&plan->listers, path);
            if (!listers) {
                listers = ARENA_NEW(&plan->memory, product_list, 1);
                string_map_put(&plan->memory, &plan->listers, path, listers);
            }
            ARRAY_PUSH(&plan->memory, listers, product);
        }
    }
}

const char *product_key(blueprint *plan, const scene_product *product, const char *name) {
    return string_format(&plan->memory, "%s %s", usd_prim_path(product->prim), name);
}

bool product_lists(const blueprint *plan, const scene_product *product, const usd_prim *variable) {
    const product_list *listers = string_map_get(&plan->listers, usd_prim_path(variable));
    for (size_t index = 0; listers && index < listers->count; index++) {
        if (listers->items[index] == product) {
            return true;
        }
    }
    return false;
}

const scene_product *enclosing_product(const blueprint *plan, const usd_prim *prim) {
    for (prim = usd_prim_parent(prim); prim; prim = usd_prim_parent(prim)) {
        const scene_product *found = string_map_get(&plan->products_by_path, usd_prim_path(prim));
        if (found) {
            return found;
        }
    }
    return NULL;
}

static heddle_status refuse_ambiguity(blueprint *plan, const usd_prim *reader,
                                      const char *attribute, const usd_prim *variable,
                                      const product_list *listers) {
    string_list paths = {0};
    for (size_t index = 0; index < listers->count; index++) {
        ARRAY_PUSH(&plan->memory, &paths, usd_prim_path(listers->items[index]->prim));
    }
    return USD_FAIL(reader, attribute,
                    "%s reads %s, which several other products list (%s); connect it to a "
                    "RenderVar that only one lists, or list this one in the node's own product",
                    attribute, usd_prim_path(variable),
                    string_join(&plan->memory, paths.items, paths.count));
}

/* A product may list another's RenderVars, to run the same nodes through its own camera. So a
 * connection changes product only where it leaves the prim that encloses its reader. */
heddle_status choose_product(blueprint *plan, const usd_prim *reader, const char *attribute,
                             const usd_prim *target, const scene_product **product) {
    if (product_lists(plan, *product, target)) {
        return HEDDLE_OK;
    }
    const scene_product *home = enclosing_product(plan, target);
    const product_list *listers = string_map_get(&plan->listers, usd_prim_path(target));
    if (home && home == enclosing_product(plan, reader) &&
        (!listers || product_lists(plan, home, target))) {
        return HEDDLE_OK;
    }
    if (!listers || (home && product_lists(plan, home, target))) {
        *product = home ? home : *product;
        return HEDDLE_OK;
    }
    if (listers->count > 1) {
        return refuse_ambiguity(plan, reader, attribute, target, listers);
    }
    *product = listers->items[0];
    return HEDDLE_OK;
}
