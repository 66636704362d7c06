/* The targets of relationships and the connections of attributes, carried to the stage's paths. */
#include "usd/stage.h"

static heddle_status map_targets(composer *state, const char *prim_path, const index_node *node,
                                 const spec *written, list_edit *mapped) {
    const list_edit *edit = written->property.targets;
    *mapped = (list_edit){.is_explicit = edit->is_explicit};
    for (int operation = 0; operation < LIST_OPERATION_COUNT; operation++) {
        for (size_t index = 0; index < edit->items[operation].count; index++) {
            const list_item *item = edit->items[operation].items[index];
            const char *path = path_map_outwards(state->working, &node->to_root, item->text);
            state->context_uses += !path;
            if (path && !name_table_find(&mapped->items[operation], path)) {
                list_item *moved = arena_copy(state->working, item, sizeof *item);
                moved->text = path;
                name_table_add(state->working, &mapped->items[operation], moved);
            } else if (!path && operation != LIST_DELETE) {
                TRY(composer_warn(state, item->place, prim_path,
                                  "the target <%s> of %s is outside the referenced prim and is "
                                  "ignored; move it inside, or set it in the referring layer",
                                  item->text, written->name));
            }
        }
        state->opinions += edit->items[operation].count * node->to_root.count;
    }
    return HEDDLE_OK;
}

heddle_status compose_targets(composer *state, const site_list *sites, const char *prim_path,
                              usd_property *property) {
    typedef struct edit {
        const index_node *node;
        const spec *written;
    } edit;
    ARRAY(edit) edits = {0}; /* strongest first, up to one that replaces all weaker ones */
    bool is_replaced = false;
    for (size_t index = 0; index < sites->count; index++) {
        const site *at = sites->items[index];
        for (size_t position = 0; position < at->spec_count && !is_replaced; position++) {
            const spec *written =
                name_table_find(&at->specs[position].source->prim.properties, property->name);
            if (written && written->kind == property->strongest.source->kind &&
                written->property.targets) {
                ARRAY_PUSH(state->working, &edits, (edit){(const index_node *)at, written});
                is_replaced = written->property.targets->is_explicit;
            }
        }
    }
    name_table targets = {0};
    while (edits.count) {
        const edit *next = &edits.items[--edits.count];
        list_edit mapped;
        TRY(map_targets(state, prim_path, next->node, next->written, &mapped));
        list_edit_apply(state->working, &mapped, &targets);
        state->opinions += targets.count;
    }
    if (targets.count) {
        string_list paths = list_texts(state->memory, &targets);
        property->targets = arena_copy(state->memory, &paths, sizeof paths);
    }
    return HEDDLE_OK;
}
