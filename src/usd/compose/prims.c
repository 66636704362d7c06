/* Turns prim indexes into the stage's tree of prims. */
#include <string.h>

#include "usd/scene_path.h"
#include "usd/stage.h"

/* A fresh arena block for every prim would cost more than composing it. */
enum { PRIMS_BETWEEN_FREES = 32 };

/* What lies beneath a prim. */
typedef struct subtree {
    int height;
    /* The length of the longest prefix of the prim's path that every target lies beneath. */
    size_t reach;
    bool uses_context; /* see composer.context_uses */
} subtree;

/* The first prim with its key, which later ones mirror. */
typedef struct prototype {
    const usd_prim *prim;
    size_t prims;
    subtree beneath;
} prototype;

static heddle_status compose_children(composer *state, const prim_index *index, usd_prim *prim,
                                      subtree *beneath);

static bool is_inherited_here(const index_node *node) {
    while (node && (node->via.kind != ARC_INHERIT || node->is_ancestral)) {
        node = node->via.parent;
    }
    return node != NULL;
}

/* The strongest def or class decides, but inheriting from a class does not make a class. */
static bool is_def(const site_list *sites) {
    for (size_t index = 0; index < sites->count; index++) {
        const site *at = sites->items[index];
        for (size_t position = 0; position < at->spec_count; position++) {
            specifier written = at->specs[position].source->prim.specifier;
            if (written == SPECIFIER_DEF ||
                (written == SPECIFIER_CLASS && !is_inherited_here((const index_node *)at))) {
                return written == SPECIFIER_DEF;
            }
        }
    }
    return false;
}

/* Shortens the reach until the target lies beneath it. */
static void reach_target(const char *path, const char *target, size_t *reach) {
    while (*reach && (strncmp(path, target, *reach) != 0 || !strchr("/.", target[*reach]))) {
        do {
            --*reach;
        } while (path[*reach] != '/');
    }
}

static void add_to_subtree(subtree *whole, const usd_prim *child, const subtree *beneath_child) {
    whole->height =
        beneath_child->height < whole->height ? whole->height : beneath_child->height + 1;
    whole->uses_context |= beneath_child->uses_context;
    whole->reach = beneath_child->reach < whole->reach ? beneath_child->reach : whole->reach;
    for (size_t link = 0; link < child->contents->linked.count; link++) {
        const string_list *targets = usd_property_targets(&child->linked[link]);
        for (size_t index = 0; index < targets->count; index++) {
            reach_target(child->path, targets->items[index], &whole->reach);
        }
    }
}

/* Composes the children, unless they can mirror those of an earlier prim. */
static heddle_status share_children(composer *state, const prim_index *index, usd_prim *prim,
                                    subtree *beneath) {
    for (int with_outside = 0; with_outside < 2; with_outside++) {
        const prototype *first =
            string_map_get(&state->prototypes, instance_key(state, index, prim, with_outside));
        if (first) {
            mirror_children(state->memory, prim, first->prim);
            *beneath = first->beneath;
            beneath->reach = with_outside ? 0 : strlen(prim->path);
            state->prims += first->prims;
            return composer_check_size(state, prim->place, prim->path);
        }
    }
    arena *working = state->working;
    size_t prims_before = state->prims;
    TRY(compose_children(state, index, prim, beneath));
    state->working = working;
    if (prim->is_instance || !beneath->uses_context) {
        prototype made = {prim, state->prims - prims_before, *beneath};
        bool with_outside = beneath->uses_context || beneath->reach < strlen(prim->path);
        string_map_put(&state->shared, &state->prototypes,
                       string_copy(&state->shared, instance_key(state, index, prim, with_outside)),
                       arena_copy(&state->shared, &made, sizeof made));
    }
    return HEDDLE_OK;
}

static heddle_status compose_opinions(composer *state, const prim_index *index, usd_prim *prim) {
    site_list sites = index_sites(state->working, index);
    prim->is_def = is_def(&sites);
    prim->is_concrete = prim->parent->is_concrete && prim->is_def;
    prim->is_instanceable = index_flag(index, "instanceable", false);
    prim->clips = prim->parent->clips;
    TRY(resolve_clips(state, prim->path, &sites, &prim->clips));
    TRY(compose_contents(state, &sites, prim));
    prim->place = prim->contents->specs.count ? prim->contents->specs.items[0]->place : prim->place;
    return compose_variant_sets(state, index, prim);
}

/* No arc outweighs a local opinion, so a prim switched off there may have broken arcs. */
static bool is_switched_off(const prim_index *index) {
    index_node local = {.at = index->items[0]->at, .muted_from = index->items[0]->muted_from};
    index_node *only = &local;
    return !index_flag(&(prim_index){&only, 1, 1}, "active", true);
}

static heddle_status compose_child(composer *state, const prim_index *parent_index,
                                   usd_prim *parent, const child_name *named, subtree *whole) {
    prim_index index = index_of_child(state, parent_index, named->name);
    const char *path = index.items[0]->at.path;
    state->prims++;
    state->composed_prims++;
    TRY(composer_check_size(state, named->place, path));
    if (is_switched_off(&index)) {
        return HEDDLE_OK;
    }
    size_t context_uses = state->context_uses;
    TRY(index_complete(state, &index));
    whole->uses_context = whole->uses_context || state->context_uses != context_uses;
    if (!index_flag(&index, "active", true)) {
        return HEDDLE_OK;
    }
    usd_prim *prim = ARENA_NEW(state->memory, usd_prim, 1);
    /* A spec's path lives as long as the document. */
    prim->path = index.items[0]->at.spec_count ? path : string_copy(state->memory, path);
    prim->name = path_name(prim->path);
    prim->parent = parent;
    prim->place = named->place;
    name_table_add(state->memory, &parent->children, prim);
    TRY(compose_opinions(state, &index, prim));
    whole->uses_context = whole->uses_context || state->context_uses != context_uses;
    prim->is_instance = prim->is_instanceable && index_is_instance(&index);
    state->levels[index.items[0]->depth].is_instance = prim->is_instance;
    TRY(prim->is_instance ? index_mute_unshared(state, &index) : HEDDLE_OK);
    subtree beneath;
    bool is_whole = !state->mask || scene_path_has_prefix(path, state->mask->path);
    bool may_share = is_whole && (prim->is_instance || has_only_shared_children(&index));
    TRY(may_share ? share_children(state, &index, prim, &beneath)
                  : compose_children(state, &index, prim, &beneath));
    if (index.items[0]->depth + beneath.height > PRIM_DEPTH_LIMIT) {
        return USD_FAIL(prim, NULL,
                        "prims are nested beyond the limit of %d levels; nest them less",
                        PRIM_DEPTH_LIMIT);
    }
    add_to_subtree(whole, prim, &beneath);
    return HEDDLE_OK;
}

/* The children that the mask lets through. */
static name_table wanted_children(composer *state, const prim_index *index, const char *path) {
    const usd_mask *mask = state->mask;
    if (!mask || (mask->with_descendants && scene_path_has_prefix(path, mask->path))) {
        return compose_child_names(state, index, NULL);
    }
    name_table wanted = {0};
    if (!string_equal(path, mask->path) && scene_path_has_prefix(mask->path, path)) {
        const char *rest = mask->path + (path[1] ? strlen(path) : 0) + 1;
        const char *name = string_copy_length(state->working, rest, strcspn(rest, "/"));
        name_table names = compose_child_names(state, index, name);
        if (name_table_find(&names, name)) {
            name_table_add(state->working, &wanted, name_table_find(&names, name));
        }
    }
    return wanted;
}

static heddle_status compose_children(composer *state, const prim_index *index, usd_prim *prim,
                                      subtree *beneath) {
    int depth = index->items[0]->depth;
    name_table names = wanted_children(state, index, prim->path);
    *beneath = (subtree){.reach = depth ? strlen(prim->path) : 0};
    if (names.count && depth == PRIM_DEPTH_LIMIT) {
        beneath->height = 1; /* which the caller refuses */
        return HEDDLE_OK;
    }
    prim->children.items = ARENA_NEW(state->memory, void *, names.count);
    prim->children.capacity = names.count;
    for (size_t child = 0; child < names.count; child++) {
        working_level *level = &state->levels[depth + 1];
        state->working = &level->memory;
        TRY(compose_child(state, index, prim, names.items[child], beneath));
        if (++level->prims % PRIMS_BETWEEN_FREES == 0) {
            arena_free(&level->memory);
        }
    }
    return HEDDLE_OK;
}

heddle_status compose_prims(composer *state, const layer_stack *stack, usd_prim *root) {
    static const prim_contents empty = {.type_name = ""};
    *root = (usd_prim){.name = "",
                       .path = "/",
                       .contents = &empty,
                       .place = stack->root->root->place,
                       .is_def = true,
                       .is_concrete = true};
    prim_index index = index_of_stage(state, stack);
    subtree beneath;
    return compose_children(state, &index, root, &beneath);
}
