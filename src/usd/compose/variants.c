/* Variant sets. A selection may come from anywhere in the index, even from a weaker arc. */
#include <string.h>

#include "usd/compose/indexer.h"
#include "usd/expression.h"
#include "usd/scene_path.h"
#include "usd/value_type.h"

/* A variant set of a node's site, or of an ancestor of it, that has no arc yet. */
typedef struct variant_choice {
    const char *path; /* where the set is written */
    const list_item *set;
    size_t order;
    bool is_ancestral;
    bool is_waiting; /* nothing selects it so far, but another variant may */
    struct variant_choice *next;
} variant_choice;

static task_kind task_for(const variant_choice *choice) {
    return choice->is_ancestral ? TASK_CHOOSE_ANCESTRAL_VARIANT : TASK_CHOOSE_VARIANT;
}

static bool counts_at(const index_node *node, const char *path) {
    return !node->muted_from || node->muted_from > scene_path_length(path);
}

static size_t specs_at(composer *state, const index_node *node, const char *path,
                       const site_spec **specs) {
    *specs = node->at.specs;
    return string_equal(path, node->at.path) ? node->at.spec_count
                                             : find_specs(state, node->at.stack, path, specs);
}

/* Puts them first, so that those nearer the root are chosen earlier. */
static void add_choices(indexer *work, index_node *node, const char *path, bool is_ancestral) {
    const site_spec *specs;
    size_t count = counts_at(node, path) ? specs_at(work->state, node, path, &specs) : 0;
    name_table sets = compose_list(work->state, count ? specs : NULL, count, "variantSets");
    for (size_t order = sets.count; order--;) {
        variant_choice choice = {path,  sets.items[order], order, is_ancestral,
                                 false, node->choices};
        node->choices = arena_copy(work->state->working, &choice, sizeof choice);
        add_task(work, node, task_for(&choice));
        work->state->context_uses += is_ancestral;
    }
}

heddle_status find_variant_sets(indexer *work, index_node *node) {
    add_choices(work, node, node->at.path, false);
    return HEDDLE_OK;
}

/* The sets above a selection in the path have been chosen already. */
heddle_status find_ancestral_variant_sets(indexer *work, index_node *node) {
    const char *path = node->at.path;
    while (!string_ends_with(path, "}") && scene_path_parent_length(path)) {
        path = scene_path_parent(work->state->working, path);
        add_choices(work, node, path, true);
    }
    return HEDDLE_OK;
}

/* ---- Finding the selection ---- */

typedef struct selection_search {
    composer *state;
    const char *set;
    const char *made;         /* by a variant arc that the index has already */
    const field *found;       /* the strongest that is written */
    const layer_stack *stack; /* of `found` */
} selection_search;

static void search_beneath(selection_search *search, const index_node *node,
                           const char *prim_path) {
    arena *memory = search->state->working;
    const char *path = prim_path;
    search->state->opinions += 4;
    if (node->via.kind == ARC_VARIANT) {
        const char *variant = node_first_path(memory, node);
        const char *owner = scene_path_without_variants(memory, variant);
        /* OpenUSD holds to an earlier choice only outside the variants of an ancestor. */
        bool is_same_prim = string_equal(owner, prim_path) && scene_path_has_prefix(variant, owner);
        search->made = is_same_prim ? variant_selected(memory, variant, search->set) : NULL;
        path = scene_path_has_prefix(path, owner) ? scene_path_move(memory, path, owner, variant)
                                                  : path;
    }
    const site_spec *specs;
    size_t count = !search->found && counts_at(node, prim_path)
                       ? specs_at(search->state, node, path, &specs)
                       : 0;
    for (size_t position = 0; position < count && !search->found; position++) {
        const field *selections = spec_field(specs[position].source, "variants");
        search->found = selections ? name_table_find(&selections->entries, search->set) : NULL;
        search->stack = node->at.stack;
    }
    for (const index_node *child = node->first_child; child && !search->made;
         child = child->next_sibling) {
        const char *inner = path_map_inwards(memory, &child->via.map, prim_path);
        if (inner) {
            search_beneath(search, child, inner);
        }
    }
}

/* `*selection` is NULL or empty if there is none. */
static heddle_status find_selection(composer *state, const index_node *node,
                                    const variant_choice *choice, const char **selection) {
    const char *path = scene_path_without_variants(state->working, choice->path);
    /* An arc to a descendant does not carry an ancestor's path any further. */
    for (; node->via.parent; node = node->via.parent) {
        const char *outer = path_map_outwards(state->working, &node->via.map, path);
        if (!outer) {
            break;
        }
        path = outer;
    }
    selection_search search = {.state = state, .set = choice->set->text};
    /* A search visits the whole index, and there is one for every set after every choice. */
    arena *working = state->working;
    state->working = &state->scratch;
    search_beneath(&search, node, path);
    state->working = working;
    search.made = search.made ? string_copy(working, search.made) : NULL;
    arena_free(&state->scratch);
    *selection = search.made || !search.found ? search.made : value_text(search.found->value);
    if (search.made || !*selection) {
        return HEDDLE_OK;
    }
    heddle_status status = HEDDLE_OK;
    if (expression_is(*selection)) {
        status =
            expression_evaluate(state->working, *selection, &search.stack->variables, selection);
    }
    if (status == HEDDLE_OK && *selection && strpbrk(*selection, "/{}")) {
        status = FAIL(HEDDLE_ERROR_SCENE, "\"%s\" is not a variant's name; correct it", *selection);
    }
    return status == HEDDLE_OK
               ? status
               : FAIL_AT(status, search.found->place, "%s: cannot select its %s: %s", path,
                         search.set, error_message());
}

/* ---- Adding the arc ---- */

static bool is_beneath_new_class(const index_node *node) {
    while (node && !(is_class_arc(node->via.kind) && !node_descent(node) && !node->muted_from)) {
        node = node->via.parent;
    }
    return node != NULL;
}

static void wake_choices(indexer *work) {
    work->state->opinions += work->index->count / 16;
    for (size_t position = 0; position < work->index->count; position++) {
        index_node *node = work->index->items[position];
        for (variant_choice *choice = node->choices; choice; choice = choice->next) {
            choice->is_waiting = false;
            add_task(work, node, task_for(choice));
        }
    }
}

static heddle_status add_variant(indexer *work, index_node *node, const variant_choice *choice,
                                 const char *selection) {
    arena *memory = work->state->working;
    const char *variant =
        string_format(memory, "%s/{%s=%s}", choice->path, choice->set->text, selection);
    arc_request request = {.via = written_arc(ARC_VARIANT, node, choice->order, choice->set->place),
                           .stack = node->at.stack,
                           .path = scene_path_move(memory, node->at.path, choice->path, variant),
                           .with_ancestors = choice->is_ancestral,
                           .skips_duplicate = choice->is_ancestral && is_beneath_new_class(node)};
    request.via.depth = scene_path_length(scene_path_without_variants(memory, choice->path));
    index_node *added;
    TRY(add_arc(work, &request, &added));
    if (added) {
        wake_choices(work);
    }
    return HEDDLE_OK;
}

/* Settles one set, since its arc may bring more urgent tasks. */
static heddle_status choose(indexer *work, index_node *node, task_kind kind) {
    for (variant_choice **link = &node->choices; *link; link = &(*link)->next) {
        variant_choice *choice = *link;
        if (choice->is_waiting || task_for(choice) != kind) {
            continue;
        }
        /* A name like this one could not be told from the rest of a path. */
        choice->is_waiting = true;
        if (strpbrk(choice->set->text, "/{}=")) {
            continue;
        }
        const char *selection;
        TRY(composer_check_size(work->state, choice->set->place, node->at.prim_path));
        TRY(find_selection(work->state, node, choice, &selection));
        if (selection && selection[0]) {
            *link = choice->next;
            add_task(work, node, kind);
            return add_variant(work, node, choice, selection);
        }
    }
    return HEDDLE_OK;
}

heddle_status choose_variant(indexer *work, index_node *node) {
    return choose(work, node, TASK_CHOOSE_VARIANT);
}

heddle_status choose_ancestral_variant(indexer *work, index_node *node) {
    return choose(work, node, TASK_CHOOSE_ANCESTRAL_VARIANT);
}
