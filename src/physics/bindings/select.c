/* From patterns and paths to bodies, articulations, actuators and the parties to contacts. */
#include "physics/bindings/shared.h"

#include "physics/bindings/pattern.h"

static const struct {
    const char *noun, *definition;
} kinds[] = {
    [SUBJECT_BODY] = {"rigid body", "has an enabled PhysicsRigidBodyAPI"},
    [SUBJECT_ARTICULATION] = {"articulation", "has the PhysicsArticulationRootAPI, or is a link "
                                              "under one that has"},
    [SUBJECT_ACTUATOR] = {"actuator", "is an MjcActuator"},
    [SUBJECT_PARTY] = {"rigid body or collider",
                       "has an enabled PhysicsRigidBodyAPI or PhysicsCollisionAPI"},
};

static uint32_t count_subjects(const scene_physics *model, subject_kind kind) {
    if (kind == SUBJECT_ACTUATOR) {
        return model->actuators.count;
    }
    return kind == SUBJECT_ARTICULATION
               ? model->trees.count
               : model->bodies.count + (kind == SUBJECT_PARTY ? model->colliders.count : 0);
}

/* NULL for a tree that is no articulation. */
const char *subject_path(const binder *shared, subject_kind kind, uint32_t subject) {
    const scene_physics *model = shared->model;
    if (kind == SUBJECT_ACTUATOR) {
        return usd_prim_path(model->actuators.items[subject].prim);
    }
    if (kind == SUBJECT_ARTICULATION) {
        const usd_prim *prim = model->trees.items[subject].articulation;
        return prim ? usd_prim_path(prim) : NULL;
    }
    return usd_prim_path(subject < model->bodies.count
                             ? model->bodies.items[subject].prim
                             : model->colliders.items[subject - model->bodies.count].prim);
}

/* Only a prim that is the root of several articulations has several subjects. */
static void index_path(binder *shared, subject_kind kind, const char *path, uint32_t subject) {
    string_map *map = &shared->subjects_by_path[kind];
    subject_list *listed = string_map_get(map, path);
    if (!listed) {
        listed = ARENA_NEW(&shared->memory, subject_list, 1);
        string_map_put(&shared->memory, map, path, listed);
    }
    if (listed->count == 0 || kind == SUBJECT_ARTICULATION) {
        ARRAY_PUSH(&shared->memory, listed, subject);
    }
}

static void index_subjects(binder *shared, subject_kind kind) {
    const scene_physics *model = shared->model;
    for (uint32_t subject = 0; subject < count_subjects(model, kind); subject++) {
        const char *path = subject_path(shared, kind, subject);
        if (path) {
            index_path(shared, kind, path, subject);
        }
    }
    for (uint32_t body = 0; kind == SUBJECT_ARTICULATION && body < model->bodies.count; body++) {
        uint32_t tree = model->bodies.items[body].tree;
        if (model->trees.items[tree].articulation) {
            index_path(shared, kind, subject_path(shared, SUBJECT_BODY, body), tree);
        }
    }
}

typedef struct selection {
    const binder *shared;
    subject_kind kind;
    arena *memory;
    subject_list *found;
    size_t *matched_by; /* [subject] the number of the latest pattern to match it, from 1 */
    size_t pattern;
    /* Of that pattern. */
    bool has_matched;
    const usd_prim *wrong_kind;
} selection;

/* A pattern that matches a body does not add its colliders too. */
static bool is_part_of_match(const selection *chosen, uint32_t subject) {
    const scene_physics *model = chosen->shared->model;
    if (chosen->kind != SUBJECT_PARTY || subject < model->bodies.count) {
        return false;
    }
    uint32_t body = model->colliders.items[subject - model->bodies.count].body;
    return body != SCENE_NONE && chosen->matched_by[body] == chosen->pattern;
}

static bool choose_prim(void *context, const usd_prim *prim) {
    selection *chosen = context;
    const subject_list *listed =
        string_map_get(&chosen->shared->subjects_by_path[chosen->kind], usd_prim_path(prim));
    if (!listed) {
        chosen->wrong_kind = chosen->wrong_kind ? chosen->wrong_kind : prim;
        return false;
    }
    chosen->has_matched = true;
    for (size_t index = 0; index < listed->count; index++) {
        uint32_t subject = listed->items[index];
        if (is_part_of_match(chosen, subject)) {
            continue;
        }
        if (!chosen->matched_by[subject]) {
            ARRAY_PUSH(chosen->memory, chosen->found, subject);
        }
        chosen->matched_by[subject] = chosen->pattern;
    }
    return true;
}

static heddle_status refuse_miss(const selection *chosen, const char *pattern) {
    arena scratch = {0};
    string_list paths = {0};
    for (uint32_t subject = 0; subject < count_subjects(chosen->shared->model, chosen->kind);
         subject++) {
        const char *path = subject_path(chosen->shared, chosen->kind, subject);
        if (path) {
            ARRAY_PUSH(&scratch, &paths, path);
        }
    }
    text message = {.memory = &scratch};
    text_append(&message, "'%s' matches no %s", pattern, kinds[chosen->kind].noun);
    /* Without a body nothing is simulated, so even a collider of the right kind is no subject. */
    bool is_idle = chosen->kind == SUBJECT_PARTY && paths.count == 0;
    if (chosen->wrong_kind && !is_idle) {
        text_append(&message, ": %s is the wrong kind of prim, so name one that %s",
                    usd_prim_path(chosen->wrong_kind), kinds[chosen->kind].definition);
    }
    if (paths.count) {
        text_append(&message, "; the nearest are: %s",
                    list_nearest(&scratch, pattern, paths.items, paths.count));
    } else {
        text_append(&message, "; the scene simulates none%s",
                    is_idle ? ", as it has no enabled PhysicsRigidBodyAPI" : "");
    }
    error_set("%s", message.data);
    arena_free(&scratch);
    return HEDDLE_ERROR_NOT_FOUND;
}

static heddle_status choose(selection *chosen, const char *pattern, bool is_exact, bool may_miss) {
    const usd_stage *stage = chosen->shared->stage;
    chosen->pattern++;
    chosen->has_matched = false;
    chosen->wrong_kind = NULL;
    if (!is_exact || pattern[0] != '/' || usd_stage_prim(stage, pattern)) {
        TRY(visit_matches(stage, pattern, choose_prim, chosen));
    }
    return chosen->has_matched || may_miss ? HEDDLE_OK : refuse_miss(chosen, pattern);
}

static heddle_status choose_all(selection *chosen, const binding_request *request) {
    if (request->pattern) {
        return choose(chosen, request->pattern, false, request->allow_empty);
    }
    if (request->path_count == 0 && !request->allow_empty) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the list of paths is empty; name a prim, or set allow_empty");
    }
    for (size_t index = 0; index < request->path_count; index++) {
        TRY(choose(chosen, request->paths[index], !has_wildcards(request->paths[index]), false));
    }
    return HEDDLE_OK;
}

heddle_status select_subjects(binder *shared, arena *memory, subject_kind kind,
                              const binding_request *request, subject_list *found) {
    if (shared->subjects_by_path[kind].count == 0) {
        index_subjects(shared, kind);
    }
    arena scratch = {0};
    selection chosen = {.shared = shared,
                        .kind = kind,
                        .memory = memory,
                        .found = found,
                        .matched_by =
                            ARENA_NEW(&scratch, size_t, count_subjects(shared->model, kind))};
    heddle_status status = choose_all(&chosen, request);
    arena_free(&scratch);
    return status;
}
