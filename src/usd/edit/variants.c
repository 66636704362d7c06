/* Variant selections in the top layer. */
#include "usd/edit/editor.h"

heddle_status write_selection(usd_editor *editor, const heddle_variant *variant) {
    if (!variant->prim || !variant->set || !variant->selection) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "a variant needs a prim, a set and a selection");
    }
    TRY(check_prim_path(variant->prim));
    arena *memory = &editor->document->memory;
    field *selections = journal_field(editor, journal_prim(editor, variant->prim), "variants");
    name_table shared = selections->entries;
    selections->entries = (name_table){0};
    for (size_t index = 0; index < shared.count; index++) {
        name_table_add(memory, &selections->entries,
                       arena_copy(memory, shared.items[index], sizeof(field)));
    }
    field *entry =
        field_define(memory, &selections->entries, string_copy(memory, variant->set), EDIT_PLACE);
    entry->type_name = "string";
    entry->value = document_text(editor, variant->selection);
    return HEDDLE_OK;
}

heddle_status check_selection(usd_editor *editor, const heddle_variant *variant) {
    arena *memory = &editor->scratch;
    const usd_prim *prim;
    TRY(check_outside_instances(editor, variant->prim));
    TRY(usd_editor_prim(editor, variant->prim, &prim));
    string_list names = {0};
    for (size_t index = 0; index < usd_prim_variant_set_count(prim); index++) {
        const usd_variant_set *set = usd_prim_variant_set(prim, index);
        ARRAY_PUSH(memory, &names, set->name);
        if (!string_equal(set->name, variant->set)) {
            continue;
        }
        if (!variant->selection[0] || string_list_contains(&set->variants, variant->selection)) {
            return HEDDLE_OK;
        }
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "%s: the variant set %s has no variant \"%s\"; its variants are: %s",
                    variant->prim, set->name, variant->selection,
                    string_join(memory, set->variants.items, set->variants.count));
    }
    if (!names.count && !usd_prim_is_concrete(prim) && !usd_prim_type(prim)[0]) {
        return fail_missing_prim(editor, variant->prim); /* it is only the selection's own over */
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s has no variant set \"%s\"; its sets are: %s",
                variant->prim, variant->set, string_join(memory, names.items, names.count));
}

heddle_status usd_editor_select(usd_editor *editor, const heddle_variant *variant) {
    TRY(check_prim_path(variant->prim));
    TRY(check_selection(editor, variant));
    journal_remember_layers(editor);
    TRY(write_selection(editor, variant));
    const usd_stage *stage;
    return editor_compose(editor, &(usd_mask){variant->prim, .with_descendants = true}, &stage);
}
