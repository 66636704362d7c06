/* Builds a prim's index: adds arcs, and does the tasks that they bring. */
#include "usd/compose/indexer.h"

#include <string.h>

#include "usd/scene_path.h"

enum { ARC_DEPTH_LIMIT = 128, PRIM_ARC_LIMIT = 10000 };

static const char *const arc_nouns[] = {
    [ARC_INHERIT] = "inherit",     [ARC_VARIANT] = "variant", [ARC_RELOCATE] = "relocation",
    [ARC_REFERENCE] = "reference", [ARC_PAYLOAD] = "payload", [ARC_SPECIALIZE] = "specialize"};

static heddle_status (*const task_functions[TASK_KIND_COUNT])(indexer *work, index_node *node) = {
    [TASK_RELOCATES] = follow_relocates,
    [TASK_IMPLIED_RELOCATES] = imply_relocates,
    [TASK_REFERENCES] = follow_references,
    [TASK_PAYLOADS] = follow_payloads,
    [TASK_INHERITS] = follow_inherits,
    [TASK_SPECIALIZES] = follow_specializes,
    [TASK_LIFT_SPECIALIZES] = lift_specializes,
    [TASK_IMPLIED_CLASSES] = imply_classes,
    [TASK_FIND_ANCESTRAL_VARIANTS] = find_ancestral_variant_sets,
    [TASK_CHOOSE_ANCESTRAL_VARIANT] = choose_ancestral_variant,
    [TASK_FIND_VARIANTS] = find_variant_sets,
    [TASK_CHOOSE_VARIANT] = choose_variant,
};

/* ---- Tasks ---- */

void add_task(indexer *work, index_node *node, task_kind kind) {
    node->tasks |= 1U << kind;
    work->tasks |= 1U << kind;
}

static void add_written_tasks(indexer *work, index_node *node, bool only_variants) {
    static const struct {
        const char *field;
        task_kind kind;
    } written[] = {{"variantSets", TASK_FIND_VARIANTS},
                   {"references", TASK_REFERENCES},
                   {"payload", TASK_PAYLOADS},
                   {"inherits", TASK_INHERITS},
                   {"specializes", TASK_SPECIALIZES}};
    /* An inner indexer leaves variants to the prim on the stage, which sees every selection. */
    size_t first = work->outer ? 1 : 0;
    size_t end = only_variants ? 1 : COUNT_OF(written);
    for (size_t position = 0; !node->muted_from && position < node->at.spec_count; position++) {
        const spec *source = node->at.specs[position].source;
        for (size_t index = first; source->fields.count && index < end; index++) {
            if (spec_field(source, written[index].field)) {
                add_task(work, node, written[index].kind);
            }
        }
    }
}

/* With `is_indexed`, an inner indexer has done all but the variants. */
static void add_tasks_beneath(indexer *work, index_node *top, bool is_indexed) {
    for (index_node *node = top; node; node = node_next(node, top)) {
        add_written_tasks(work, node, is_indexed);
        if (!is_indexed && node->at.stack->relocations.list.count) {
            add_task(work, node, TASK_RELOCATES);
        }
        if (node->via.kind == ARC_RELOCATE) {
            add_task(work, node, TASK_IMPLIED_RELOCATES);
        }
        if (is_indexed && !work->outer) {
            add_task(work, node, TASK_FIND_ANCESTRAL_VARIANTS);
        }
    }
}

/* The strongest beneath `top` that has the task, or NULL. */
static index_node *strongest_with_task(composer *state, const index_node *top, task_kind kind) {
    index_node *node = top->first_child;
    size_t steps = 0;
    for (; node && !(node->tasks & (1U << kind)); node = node_next(node, top)) {
        steps++;
    }
    state->opinions += steps / 16;
    return node;
}

/* Most tasks go to the oldest node. Variants are chosen in order of strength, and so are classes
 * implied, but there a node waits for those beneath it. */
static index_node *node_with_task(const indexer *work, task_kind kind) {
    const prim_index *index = work->index;
    size_t oldest = 0;
    while (oldest < index->count && !(index->items[oldest]->tasks & (1U << kind))) {
        oldest++;
    }
    work->state->opinions += oldest / 16;
    if (oldest == index->count) {
        return NULL;
    }
    index_node *node = index->items[oldest];
    if (kind == TASK_IMPLIED_CLASSES) {
        for (index_node *next = index->items[0]; next;
             next = strongest_with_task(work->state, node, kind)) {
            node = next;
        }
    } else if (oldest && (kind == TASK_CHOOSE_VARIANT || kind == TASK_CHOOSE_ANCESTRAL_VARIANT)) {
        node = strongest_with_task(work->state, index->items[0], kind);
    }
    return node;
}

static heddle_status do_tasks(indexer *work) {
    if (is_moved_away(work->index)) {
        index_node *root = work->index->items[0];
        node_mute(root);
        for (index_node *child = root->first_child; child; child = child->next_sibling) {
            node_cull(child);
        }
        return HEDDLE_OK;
    }
    add_tasks_beneath(work, work->index->items[0], false);
    while (work->tasks) {
        task_kind kind = (task_kind)__builtin_ctz(work->tasks);
        index_node *node = node_with_task(work, kind);
        if (node) {
            node->tasks &= ~(1U << kind);
            TRY(task_functions[kind](work, node));
        } else {
            work->tasks &= ~(1U << kind);
        }
    }
    return check_targets(work);
}

/* ---- Arcs ---- */

arc written_arc(arc_kind kind, index_node *node, size_t order, usd_place place) {
    return (arc){.kind = kind,
                 .parent = node,
                 .origin = node,
                 .map = path_map_identity(),
                 .depth = node->depth,
                 .order = (int)order,
                 .place = place};
}

path_map map_to_node(composer *state, const char *path, const index_node *node) {
    path_map map = path_map_of_pair(state->working, path, node->at.prim_path);
    const relocation_table *relocations = &node->at.stack->relocations;
    if (!relocations->list.count) {
        return map;
    }
    path_map moves = relocations_beneath(state->working, relocations, node->at.prim_path);
    state->opinions += relocations->list.count + moves.count * moves.count;
    return path_map_chain(state->working, &moves, &map);
}

heddle_status fail_arc(heddle_status status, const arc *failed) {
    return FAIL_AT(status, failed->place, "%s: cannot follow its %s: %s",
                   failed->parent->at.prim_path, arc_nouns[failed->kind], error_message());
}

/* An inner indexer works on an ancestor of its target, so seen from outside a path is deeper. */
static const char *path_seen_from_outside(const indexer *work, const char *path) {
    const char *reached = work->index->items[0]->at.path;
    return scene_path_move(work->state->working, work->request->path, reached, path);
}

/* The node through which the site was reached, if the site is at, above or beneath it. */
static const index_node *find_cycle(const indexer *work, const arc_request *request) {
    const char *path = request->path;
    for (const index_node *node = request->via.parent;;) {
        for (; node; node = is_lifted(node) ? node->via.origin : node->via.parent) {
            if (node->at.stack == request->stack && (scene_path_has_prefix(path, node->at.path) ||
                                                     scene_path_has_prefix(node->at.path, path))) {
                return node;
            }
        }
        if (!work->outer) {
            return NULL;
        }
        path = path_seen_from_outside(work, path);
        node = work->request->via.parent;
        work = work->outer;
    }
}

/* The next arc towards the prim on the stage, or NULL. `*work` follows it outwards. */
static const arc *arc_above(const indexer **work, const arc *below) {
    if (below->parent->via.parent) {
        return &below->parent->via;
    }
    const arc_request *request = (*work)->request;
    *work = (*work)->outer;
    return request ? &request->via : NULL;
}

/* A variant stays in its prim, and a class implied beneath a relocation only marks a place. */
static bool may_close_cycle(const indexer *work, const arc *added) {
    if (is_class_arc(added->kind) && added->origin != added->parent) {
        while (added && is_class_arc(added->kind)) {
            added = arc_above(&work, added);
        }
        return !added || added->kind != ARC_RELOCATE;
    }
    return added->kind != ARC_VARIANT;
}

static bool is_duplicate(const indexer *work, const arc_request *request) {
    for (const char *path = request->path;; work = work->outer) {
        work->state->opinions += work->index->count / 16;
        for (size_t position = 0; position < work->index->count; position++) {
            const index_node *node = work->index->items[position];
            if (!node->muted_from && !node->is_culled && same_site(node, request->stack, path)) {
                return true;
            }
        }
        if (!work->outer) {
            return false;
        }
        path = path_seen_from_outside(work, path);
    }
}

static heddle_status check_limits(const indexer *work, const arc_request *request) {
    int depth = 1;
    const indexer *outwards = work;
    for (const arc *above = &request->via; (above = arc_above(&outwards, above));) {
        depth++;
    }
    if (depth > ARC_DEPTH_LIMIT || ++*work->arcs > PRIM_ARC_LIMIT ||
        work->index->count > PRIM_ARC_LIMIT ||
        scene_path_length(request->path) > 2 * PRIM_DEPTH_LIMIT) {
        error_set("one prim's arcs exceed the limit of %d levels or %d in all, or lead deeper than "
                  "prims may nest; use fewer",
                  ARC_DEPTH_LIMIT, PRIM_ARC_LIMIT);
        return fail_arc(HEDDLE_ERROR_SCENE, &request->via);
    }
    return composer_check_size(work->state, request->via.place, request->via.parent->at.prim_path);
}

/* An inner index lacks its variants, so for an ancestor of the stage's prim, the stage decides. */
static bool is_at_instance(const indexer *work) {
    const index_node *reached = work->index->items[0];
    const indexer *outermost = work;
    while (outermost->outer) {
        outermost = outermost->outer;
    }
    const index_node *prim = outermost->index->items[0];
    bool is_ancestor = reached->at.stack == prim->at.stack && reached->depth < prim->depth &&
                       scene_path_has_prefix(prim->at.path, reached->at.path);
    return is_ancestor ? work->state->levels[reached->depth].is_instance
                       : index_is_instance(work->index);
}

/* Arcs above a variant selection in the target's path have been followed by those who made it. */
static heddle_status index_with_ancestors(const indexer *outer, const arc_request *request,
                                          prim_index *index) {
    composer *state = outer->state;
    indexer work = {
        .state = state, .index = index, .outer = outer, .request = request, .arcs = outer->arcs};
    const char *selection = strrchr(request->path, '}');
    size_t start = selection ? (size_t)(selection + 1 - request->path) : 0;
    const char *first = start ? string_copy_length(state->working, request->path, start) : "/";
    ARRAY_PUSH(state->working, index, node_create(state, request->stack, first));
    TRY(start ? do_tasks(&work) : HEDDLE_OK);
    char *rest =
        request->path[start] ? string_copy(state->working, request->path + start + 1) : NULL;
    while (rest) {
        const char *name = strsep(&rest, "/");
        TRY(is_at_instance(&work) ? index_mute_unshared(state, index) : HEDDLE_OK);
        for (size_t position = 0; position < index->count; position++) {
            node_descend(state, index->items[position], name);
        }
        if (!rest && request->is_muted) {
            node_mute(index->items[0]);
        }
        TRY(do_tasks(&work));
    }
    return HEDDLE_OK;
}

static heddle_status report_cycle(composer *state, const arc_request *request,
                                  const index_node *repeated) {
    const arc *via = &request->via;
    const char *problem = string_format(
        state->working, "%s in %s leads back to %s, which makes a cycle; remove one of its arcs",
        request->path, request->stack->root->file, repeated->at.prim_path);
    if (via->origin != via->parent) {
        return composer_warn(state, via->place, via->parent->at.prim_path,
                             "the %s that this arc implies is left out: %s", arc_nouns[via->kind],
                             problem);
    }
    return fail_arc(FAIL(HEDDLE_ERROR_SCENE, "%s", problem), via);
}

heddle_status add_arc(indexer *work, const arc_request *request, index_node **added) {
    composer *state = work->state;
    *added = NULL;
    TRY(check_limits(work, request));
    const index_node *repeated =
        may_close_cycle(work, &request->via) ? find_cycle(work, request) : NULL;
    if (repeated) {
        return report_cycle(state, request, repeated);
    }
    arc_request inner = *request;
    inner.skips_duplicate =
        inner.skips_duplicate || (work->outer && work->request->skips_duplicate);
    if (inner.skips_duplicate && is_duplicate(work, request)) {
        return HEDDLE_OK;
    }
    prim_index branch = {0};
    if (request->with_ancestors) {
        TRY(index_with_ancestors(work, &inner, &branch));
    } else {
        ARRAY_PUSH(state->working, &branch, node_create(state, request->stack, request->path));
        branch.items[0]->muted_from = request->is_muted;
    }
    index_node *node = *added = branch.items[0];
    node->via = request->via;
    node_attach(state, node);
    for (size_t position = 0; position < branch.count; position++) {
        ARRAY_PUSH(state->working, work->index, branch.items[position]);
    }
    add_class_tasks(work, node);
    add_tasks_beneath(work, node, request->with_ancestors);
    return HEDDLE_OK;
}

/* ---- Whole indexes ---- */

/* Classes beneath the root of the stage's own stack stay, since they may yet imply others. */
static bool outlasts_its_opinions(arena *memory, const index_node *node, const index_node *root) {
    if (node->via.kind != ARC_INHERIT || node->at.stack != root->at.stack) {
        return false;
    }
    while (node->via.origin != node->via.parent) {
        node = node->via.origin;
    }
    return scene_path_length(node_first_path(memory, node)) > 1;
}

static void keep_with_origins(index_node *node) {
    for (; node && !node->is_needed; node = node->via.parent) {
        node->is_needed = true;
        keep_with_origins(node->via.origin == node->via.parent ? NULL : node->via.origin);
    }
}

/* A site with no spec has none beneath it either, so children need not carry it along. */
static void cull_empty_nodes(arena *memory, const prim_index *index) {
    index_node *root = index->items[0];
    for (size_t position = index->count; --position;) {
        index_node *node = index->items[position];
        bool is_alive = !node_descent(node) ||
                        ((node->at.spec_count || node->has_clips) && !node->muted_from) ||
                        outlasts_its_opinions(memory, node, root);
        for (const index_node *child = node->first_child; child; child = child->next_sibling) {
            is_alive = is_alive || !child->is_culled;
        }
        node->is_culled = node->is_culled || !is_alive;
    }
    root->is_needed = true;
    for (size_t position = 1; position < index->count; position++) {
        keep_with_origins(index->items[position]->is_culled ? NULL : index->items[position]);
    }
}

heddle_status index_complete(composer *state, prim_index *index) {
    size_t arcs = 0;
    size_t inherited = index->count;
    TRY(do_tasks(&(indexer){.state = state, .index = index, .arcs = &arcs}));
    for (size_t position = inherited; position < index->count; position++) {
        index_node *node = index->items[position];
        node->to_root = path_map_chain(state->working, &node->via.parent->to_root, &node->via.map);
        node->at.time = node->to_root.time;
        state->opinions += node->to_root.count * node->to_root.count;
    }
    cull_empty_nodes(state->working, index);
    return HEDDLE_OK;
}

prim_index index_of_stage(composer *state, const layer_stack *stack) {
    index_node *root = node_create(state, stack, "/");
    root->to_root = path_map_identity();
    root->at.time = TIME_UNCHANGED;
    root->is_needed = true;
    prim_index index = {0};
    ARRAY_PUSH(state->working, &index, root);
    return index;
}

static index_node *copy_of_first_needed(index_node *sibling) {
    while (sibling && !sibling->is_needed) {
        sibling = sibling->next_sibling;
    }
    return sibling ? sibling->copy : NULL;
}

prim_index index_of_child(composer *state, const prim_index *parent, const char *name) {
    prim_index index = {ARENA_NEW(state->working, index_node *, parent->count), 0, parent->count};
    for (index_node *node = parent->items[0]; node; node = node_next(node, NULL)) {
        if (node->is_needed) {
            node->copy = index.items[index.count++] =
                arena_copy(state->working, node, sizeof *node);
        }
    }
    for (size_t position = 0; position < index.count; position++) {
        index_node *node = index.items[position];
        node->first_child = copy_of_first_needed(node->first_child);
        node->next_sibling = copy_of_first_needed(node->next_sibling);
        if (position) {
            node->via.parent = node->via.parent->copy;
            node->via.origin = node->via.origin->copy;
        }
        node->is_needed = false;
        node_descend(state, node, name);
    }
    return index;
}
