/* The GeomSubsets that give some faces of a mesh materials of their own. */
#include "scene/binding.h"
#include "scene/primvar.h"

static heddle_status read_subset(loader *load, const visit *at, const usd_prim *prim,
                                 subset_list *subsets) {
    const struct binder *bindings = at->bindings;
    const char *family = "";
    const char *element = "face";
    TRY(add_bindings(load, prim, &bindings));
    TRY(usd_read_text(prim, "familyName", &family));
    TRY(usd_read_text(prim, "elementType", &element));
    if (!string_equal(family, "materialBind") || !string_equal(element, "face") ||
        !string_equal(usd_prim_type(at->prim), "Mesh")) {
        if (bindings != at->bindings) {
            omit(load, prim,
                 "the subset's material is ignored; it needs to be the faces of a Mesh, with "
                 "familyName = \"materialBind\"");
        }
        return HEDDLE_OK;
    }
    subset read = {.prim = prim};
    TRY(read_integers(prim, "indices", &read.faces));
    TRY(read_material(load, bindings, prim, &read.material));
    if (read.faces && read.faces->count) {
        ARRAY_PUSH(&load->scratch, subsets, read);
    }
    return HEDDLE_OK;
}

heddle_status read_subsets(loader *load, const visit *at, subset_list *subsets) {
    for (size_t index = 0; index < usd_prim_child_count(at->prim); index++) {
        const usd_prim *child = usd_prim_child(at->prim, index);
        if (string_equal(usd_prim_type(child), "GeomSubset") && is_walked(at, child)) {
            TRY(read_subset(load, at, child, subsets));
        }
    }
    return HEDDLE_OK;
}
