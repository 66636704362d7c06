/* What the articulations of one binding have in common. */
#include "physics/bindings/shared.h"

static bool links_are_alike(const model_tables *tables, const link_model *left,
                            const link_model *right) {
    if (left->slot_count != right->slot_count ||
        (left->kind == LINK_FREE) != (right->kind == LINK_FREE)) {
        return false;
    }
    /* Two hinges are alike whatever their axes, but several dofs must come in the same order. */
    if (left->slot_count == 1 ? (left->axes < FIRST_TURN) != (right->axes < FIRST_TURN)
                              : left->axes != right->axes) {
        return false;
    }
    return left->parent == NO_INDEX ||
           left - &tables->links[left->parent] == right - &tables->links[right->parent];
}

static heddle_status check_alike(const binding *bound, size_t match) {
    const model_tables *tables = &bound->shared->world->host;
    const tree_model *first = &tables->trees[bound->subjects.items[0]];
    const tree_model *other = &tables->trees[bound->subjects.items[match]];
    const char *const *paths = bound->facts.paths.items;
    if (first->link_count != other->link_count || first->dof_count != other->dof_count) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s has %u links and %u dofs, but %s has %u and %u; the articulations of a "
                    "binding share one topology, so bind them apart",
                    paths[0], first->link_count, first->dof_count, paths[match], other->link_count,
                    other->dof_count);
    }
    for (uint32_t index = 0; index < first->link_count; index++) {
        uint32_t left = first->first_link + index;
        uint32_t right = other->first_link + index;
        if (!links_are_alike(tables, &tables->links[left], &tables->links[right])) {
            return FAIL(HEDDLE_ERROR_ARGUMENT,
                        "%s and %s differ in how their links %s and %s are joined; the "
                        "articulations of a binding share one topology, so bind them apart",
                        paths[0], paths[match], subject_path(bound->shared, SUBJECT_BODY, left),
                        subject_path(bound->shared, SUBJECT_BODY, right));
        }
    }
    return HEDDLE_OK;
}

static void list_names(binding *bound, const tree_model *tree) {
    const physics *world = bound->shared->world;
    const scene_physics *model = bound->shared->model;
    binding_facts *facts = &bound->facts;
    for (uint32_t link = tree->first_link; link < tree->first_link + tree->link_count; link++) {
        const scene_body *body = &model->bodies.items[link];
        ARRAY_PUSH(&bound->memory, &facts->body_names, usd_prim_name(body->prim));
        if (world->host.links[link].kind == LINK_JOINTED && body->joint != SCENE_NONE) {
            ARRAY_PUSH(&bound->memory, &facts->joint_names,
                       usd_prim_name(model->joints.items[body->joint].prim));
        }
    }
    for (uint32_t dof = tree->first_dof; dof < tree->first_dof + tree->dof_count; dof++) {
        ARRAY_PUSH(&bound->memory, &facts->dof_names, path_name(world->dof_names[dof]));
    }
    facts->is_fixed_base = world->host.links[tree->first_link].kind != LINK_FREE;
}

heddle_status describe_articulations(binding *bound) {
    const binder *shared = bound->shared;
    for (size_t match = 1; match < bound->subjects.count; match++) {
        TRY(check_alike(bound, match));
    }
    if (bound->subjects.count) {
        list_names(bound, &shared->world->host.trees[bound->subjects.items[0]]);
    }
    bound->facts.fixed_tendons = largest_group(&shared->tree_fixed_tendons, &bound->subjects);
    bound->facts.spatial_tendons = largest_group(&shared->tree_spatial_tendons, &bound->subjects);
    return HEDDLE_OK;
}
