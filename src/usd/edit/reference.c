/* References from the top layer. */
#include "usd/edit/editor.h"
#include "usd/layer_file.h"
#include "usd/list_items.h"
#include "usd/value_type.h"

/* Leaves `*target` NULL if the layer has a defaultPrim. */
static heddle_status choose_target(usd_editor *editor, const layer *source, const char **target) {
    const char *default_prim = value_text(spec_value(source->root, "defaultPrim"));
    if (default_prim && default_prim[0]) {
        return HEDDLE_OK;
    }
    string_list roots = {0};
    for (size_t index = 0; index < source->root->prim.children.count; index++) {
        const spec *child = source->root->prim.children.items[index];
        if (child->prim.specifier == SPECIFIER_DEF) {
            ARRAY_PUSH(&editor->scratch, &roots, child->prim.path);
        }
    }
    if (roots.count != 1) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "%s has no defaultPrim, so pass the prim to bring in; its root prims are: %s",
                    source->file, string_join(&editor->scratch, roots.items, roots.count));
    }
    *target = roots.items[0];
    return HEDDLE_OK;
}

static bool has_op(const spec *prim, const char *prefix) {
    for (size_t index = 0; index < prim->prim.properties.count; index++) {
        if (string_starts_with(((const spec *)prim->prim.properties.items[index])->name, prefix)) {
            return true;
        }
    }
    return false;
}

/* The asset's unit over the stage's; 1 if the asset states none, or they agree. */
static double unit_ratio(const layer *source, const char *name, double own) {
    const usd_value *value = spec_value(source->root, name);
    double ratio = value && usd_value_is_numeric(value) ? usd_value_number(value, 0) / own : 1;
    return fabs(ratio - 1) > 1e-5 ? ratio : 1;
}

/* USD converts nothing. A scale or a rotation that is already set is taken to be the cure. */
static heddle_status compare_metrics(usd_editor *editor, const spec *prim, const layer *source) {
    const char *path = prim->prim.path;
    const usd_stage *stage;
    TRY(editor_compose(editor, &(usd_mask){.path = path}, &stage));
    bool is_placed = has_op(prim, "xformOp:transform");
    double scale = unit_ratio(source, "metersPerUnit", usd_stage_meters_per_unit(stage));
    if (scale != 1 && !is_placed && !has_op(prim, "xformOp:scale")) {
        TRY(diagnostics_warn(editor->report,
                             "%s: %s has another metersPerUnit than the stage, so its size is "
                             "wrong; call set(\"%s.xformOp:scale\", (%g, %g, %g))",
                             path, source->file, path, scale, scale, scale));
    }
    const char *axis = value_text(spec_value(source->root, "upAxis"));
    if (axis && axis[0] != usd_stage_up_axis(stage) && !is_placed &&
        !has_op(prim, "xformOp:rotate") && !has_op(prim, "xformOp:orient")) {
        TRY(diagnostics_warn(editor->report,
                             "%s: %s has %s up and the stage has %c, so it lies on its side; call "
                             "set(\"%s.xformOp:rotateX\", %d)",
                             path, source->file, axis, usd_stage_up_axis(stage), path,
                             axis[0] == 'Y' ? 90 : -90));
    }
    if (unit_ratio(source, "kilogramsPerUnit", usd_stage_kilograms_per_unit(stage)) != 1) {
        TRY(diagnostics_warn(editor->report,
                             "%s: %s has another kilogramsPerUnit than the stage, so its masses "
                             "are wrong; open it as the stage, and add the rest to that",
                             path, source->file));
    }
    return HEDDLE_OK;
}

/* A shape that comes in beneath another type is no longer a shape. */
static heddle_status compare_types(usd_editor *editor, const usd_prim *prim, const layer *source,
                                   const char *target) {
    if (!target) {
        TRY(layer_default_prim(&editor->scratch, source, &target));
    }
    const spec *root = name_table_find(&source->root->prim.children, target + 1);
    if (!root || string_equal(usd_prim_type(prim), root->type_name) ||
        !usd_type_is_a(root->type_name, "Gprim")) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(editor->report,
                            "%s stays of type %s, and hides the %s that %s holds; call "
                            "define(\"%s\", \"%s\")",
                            usd_prim_path(prim), usd_prim_type(prim), root->type_name, source->file,
                            usd_prim_path(prim), root->type_name);
}

heddle_status usd_editor_reference(usd_editor *editor, const char *path, const char *asset,
                                   const char *target) {
    arena *memory = &editor->document->memory;
    if (asset ? !asset[0] : !target) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s: nothing was named; give an asset or a prim", path);
    }
    TRY(target ? check_prim_path(target) : HEDDLE_OK);
    spec *prim;
    bool is_new;
    TRY(define_path(editor, path, &prim, &is_new));
    journal_remember_layers(editor);
    list_item item = {.time_scale = 1};
    const layer *source = NULL;
    if (asset) {
        item.asset = usd_document_anchor(editor->document, memory, asset);
        TRY_AT(path, layer_open(editor->document, item.asset, false, &source));
        TRY_AT(path, target ? HEDDLE_OK : choose_target(editor, source, &target));
    }
    item.prim = target ? string_copy(memory, target) : NULL;
    item.text = list_item_arc_key(&editor->scratch, &item);
    journal_list_item(editor, prim, "references", item);
    const usd_prim *composed;
    TRY(check_defined(editor, &(usd_mask){path, .with_descendants = true}, &composed));
    if (!source) {
        return HEDDLE_OK;
    }
    TRY(compare_types(editor, composed, source, target));
    return compare_metrics(editor, prim, source);
}
