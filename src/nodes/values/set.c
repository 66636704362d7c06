/* Setting an attribute, if anything follows it. */
#include <string.h>

#include "nodes/values/internal.h"

/* The attribute in an input's chain, and that chain; false if no input follows it. */
static bool find_followed(const live_scene *live, const setting *wanted, attribute_chain *rest) {
    for (size_t number = 0; wanted && number < live->nodes.count; number++) {
        const node_values *next = live->nodes.items[number];
        for (const input_link *link = next->links; link < next->links + next->count; link++) {
            for (size_t index = 0; index < link->chain.count; index++) {
                if (link->chain.items[index].set == wanted) {
                    *rest = (attribute_chain){link->chain.items + index, link->chain.count - index,
                                              link->chain.count - index};
                    return true;
                }
            }
        }
    }
    return false;
}

const script_value_input *next_follower(const live_scene *live, const setting *followed,
                                        size_t *position) {
    size_t passed = 0;
    for (size_t number = 0; number < live->nodes.count; number++) {
        const node_values *next = live->nodes.items[number];
        for (size_t index = 0; index < next->count; index++) {
            const attribute_chain *chain = &next->links[index].chain;
            for (size_t link = 0; link < chain->count; link++) {
                if (chain->items[link].set == followed && passed++ == *position) {
                    ++*position;
                    return &next->inputs[index];
                }
            }
        }
    }
    return NULL;
}

static heddle_status refuse_unknown(const live_scene *live, arena *scratch, const usd_prim *prim,
                                    const char *name) {
    const node_values *running = inputs_find_node(live, prim);
    string_list names = {0};
    for (size_t index = 0; running && index < running->count; index++) {
        ARRAY_PUSH(scratch, &names,
                   string_format(scratch, "inputs:%s", running->inputs[index].name));
    }
    if (!running) {
        names = usd_schema_property_names(prim, scratch);
    }
    for (size_t index = 0; !running && index < usd_prim_property_count(prim); index++) {
        const char *authored = usd_property_name(usd_prim_property_at(prim, index));
        if (!string_list_contains(&names, authored)) {
            ARRAY_PUSH(scratch, &names, authored);
        }
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "there is no such %s; %s%s",
                running ? "value-input" : "attribute",
                names.count ? "the nearest are: " : "declare it in the scene",
                names.count ? list_nearest(scratch, name, names.items, names.count) : "");
}

/* For an attribute that no input follows. */
static heddle_status check_unfollowed(const live_scene *live, const attribute *target) {
    if (string_equal(target->type, "opaque") || string_equal(target->type, "rel")) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "it is %s, and holds no value; %s",
                    target->type[0] == 'o' ? "a port" : "a relationship",
                    target->type[0] == 'o' ? "feed its RenderVar, or set its .connect"
                                           : "set it on a Stage, and make a new runtime");
    }
    bool is_running = inputs_find_node(live, target->prim) != NULL;
    if (prim_is_node(target->prim) && input_name_of(target->name) &&
        (is_running || !live->may_be_read)) {
        return diagnostics_warn(frame_describe(live->owner)->report, "%s: %s has no effect yet; %s",
                                usd_prim_path(target->prim), target->name,
                                is_running
                                    ? "give it a value in the scene, so that the script gets it"
                                    : "the node does not run until an output leads to orderedVars");
    }
    if (!live->may_be_read) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "a runtime does not follow this attribute, and no node reads it; set it on a "
                    "Stage, and make a new runtime from that");
    }
    return HEDDLE_OK;
}

heddle_status find_target(live_scene *live, arena *scratch, const usd_prim *prim, const char *name,
                          attribute *target) {
    attribute_chain chain = {0};
    if (!find_followed(live, setting_find(live, prim, name), &chain)) {
        if (!attribute_find(scratch, prim, name, target)) {
            return refuse_unknown(live, scratch, prim, name);
        }
        TRY(check_unfollowed(live, target));
        target->set = setting_of(live, prim, name);
        ARRAY_PUSH(scratch, &chain, *target);
        const char *dangling;
        TRY(prim_is_node(prim) ? chain_follow(live, scratch, &chain, &dangling) : HEDDLE_OK);
    }
    *target = chain.items[0];
    const attribute *source = chain_source(&chain);
    if (source && source != chain.items && (source->authored || setting_has_value(source->set))) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it is connected, so a value of its own would have no effect; set %s instead",
                    source->set->path);
    }
    if (!target->set->drawn.rows && scene_may_read(prim, name, scratch)) {
        return diagnostics_warn(frame_describe(live->owner)->report,
                                "%s: nodes see the value that is set, but rendering and physics do "
                                "not follow this attribute; to change those, set it on a Stage",
                                target->set->path);
    }
    return HEDDLE_OK;
}

/* The host gives x, y, z, w, and USD holds w, x, y, z. */
void turn_quaternions(const usd_value *value) {
    size_t lane = usd_value_bytes(value) / (value->count ? 4 * value->count : 1);
    for (size_t index = 0; index < value->count; index++) {
        char *lanes = (char *)value->data + 4 * lane * index;
        double real;
        memcpy(&real, lanes + 3 * lane, lane);
        memmove(lanes + lane, lanes, 3 * lane);
        memcpy(lanes, &real, lane);
    }
}

/* A relative path is sought in the working folder, and then beside the attribute's layer. */
static heddle_status read_asset(const attribute *target, const char *given, held_value *next) {
    usd_document *document = usd_stage_document(usd_prim_stage(target->prim));
    const char **path = (const char **)next->value->data;
    if (!given[0]) {
        return HEDDLE_OK;
    }
    heddle_status status = usd_asset_read(document, &next->memory, *path, &next->contents);
    if (status != HEDDLE_ERROR_NOT_FOUND) {
        return status;
    }
    const char *problem = string_copy(&next->memory, error_message());
    usd_place place =
        target->property ? usd_property_place(target->property) : usd_prim_place(target->prim);
    *path = usd_asset_beside(&next->memory, place.file, string_copy(&next->memory, given));
    return usd_asset_read(document, &next->memory, *path, &next->contents) == HEDDLE_OK
               ? HEDDLE_OK
               : FAIL(status, "%s", problem);
}

heddle_status hold_value(const attribute *target, const heddle_value *given, held_value *made) {
    heddle_value value;
    TRY(usd_host_value_check(given, &value));
    if (value.scalar == HEDDLE_SCALAR_NONE) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "there is no value; pass one of type %s", target->type);
    }
    if (value.type && !string_equal(value.type, target->type)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "its type is %s, not %s; leave the type out",
                    target->type, value.type);
    }
    TRY(usd_value_from_host(usd_stage_document(usd_prim_stage(target->prim)), &made->memory,
                            target->type, &value, &made->value));
    if (string_starts_with(target->type, "quat")) {
        turn_quaternions(made->value);
    }
    bool is_asset = made->value->scalar == USD_SCALAR_ASSET && !made->value->is_array;
    return is_asset ? read_asset(target, *(const char *const *)value.data, made) : HEDDLE_OK;
}

void exchange_values(held_value *left, held_value *right) {
    held_value held = *left;
    *left = *right;
    *right = held;
}

/* Leaves in `next` whichever value has lost. An input of another type may refuse the new one. */
static heddle_status replace(live_scene *live, setting *kept, held_value *next) {
    per_env_values none = {0};
    per_env_values *per_env = kept->per_env ? kept->per_env : &none;
    const per_env_values before = *per_env;
    exchange_values(&kept->held, next);
    per_env->state = ROWS_STALE;
    heddle_status status = inputs_follow(live, kept);
    if (status != HEDDLE_OK) {
        const char *problem = string_copy(&kept->held.memory, error_message());
        exchange_values(&kept->held, next);
        *per_env = before;
        TRY(inputs_follow(live, kept));
        return FAIL(status, "%s", problem);
    }
    if (per_env->rows) {
        per_env->rows->desc.is_saved = false;
    }
    return HEDDLE_OK;
}

static heddle_status assign(live_scene *live, const usd_prim *prim, const char *name,
                            const heddle_value *value, held_value *next) {
    attribute target;
    TRY(find_target(live, &next->memory, prim, name, &target));
    TRY(hold_value(&target, value, next));
    return replace(live, target.set, next);
}

heddle_status live_scene_set(live_scene *live, const usd_prim *prim, const char *name,
                             const heddle_value *value) {
    held_value next = {0};
    heddle_status status = assign(live, prim, name, value, &next);
    arena_free(&next.memory);
    return status;
}

heddle_status live_scene_set_drawn(live_scene *live, const usd_prim *prim, const char *name,
                                   const char *type, const heddle_value *value,
                                   heddle_status (*draw)(void *context, const usd_value *value),
                                   void *context) {
    held_value next = {0};
    attribute target;
    target.type = attribute_find(&next.memory, prim, name, &target) ? target.type : type;
    heddle_status status = hold_value(&target, value, &next);
    status = status == HEDDLE_OK ? draw(context, next.value) : status;
    status = status == HEDDLE_OK ? replace(live, setting_of(live, prim, name), &next) : status;
    arena_free(&next.memory);
    return status;
}

heddle_status live_scene_unset(live_scene *live, const usd_prim *prim, const char *name) {
    setting *kept = setting_find(live, prim, name);
    held_value empty = {0};
    heddle_status status = kept ? replace(live, kept, &empty) : HEDDLE_OK;
    arena_free(&empty.memory);
    return status;
}

bool live_scene_follows(const live_scene *live, const usd_prim *prim, const char *name) {
    attribute_chain rest;
    return find_followed(live, setting_find(live, prim, name), &rest);
}
