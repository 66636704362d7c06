/* Finding attributes, what has been set of them, and where their connections lead. */
#include <stdlib.h>
#include <string.h>

#include "nodes/values/internal.h"

enum { MAX_VALUE_CHAIN = 256, KEY_CAPACITY = 256 };

static bool is_animated(const usd_prim *prim) {
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        if (usd_property_is_animated(usd_prim_property_at(prim, index))) {
            return true;
        }
    }
    return false;
}

static bool has_any(const usd_prim *prim, bool (*is_sought)(const usd_prim *prim)) {
    bool is_found = usd_prim_parent(prim) && is_sought(prim);
    for (size_t index = 0; !is_found && index < usd_prim_child_count(prim); index++) {
        is_found = has_any(usd_prim_child(prim, index), is_sought);
    }
    return is_found;
}

bool nodes_need_clock(const usd_stage *stage) {
    return has_any(usd_stage_root(stage), prim_is_node) &&
           has_any(usd_stage_root(stage), is_animated);
}

live_scene *live_scene_create(frame *owner, const scene *model) {
    live_scene *live = heap_allocate(sizeof *live);
    *live = (live_scene){.owner = owner, .model = model, .moment = 1};
    live->clock = model->needs_clock ? watched(live, WATCHED_CLOCK) : NULL;
    return live;
}

void live_scene_destroy(live_scene *live) {
    if (!live) {
        return;
    }
    for (size_t index = 0; index < live->all_settings.count; index++) {
        setting *next = live->all_settings.items[index];
        arena_free(&next->held.memory);
        free(next->drawn_copy.bytes);
        free(next->per_env ? next->per_env->copy.bytes : NULL);
    }
    for (int which = 0; which < WATCHED_COUNT; which++) {
        free(live->copies[which].bytes);
    }
    arena_free(&live->memory);
    free(live);
}

const char *input_name_of(const char *name) {
    bool is_input = string_starts_with(name, "inputs:") || string_starts_with(name, "params:");
    return is_input ? strchr(name, ':') + 1 : NULL;
}

bool prim_is_node(const usd_prim *prim) {
    if (!string_equal(usd_prim_type(prim), "Shader")) {
        return false;
    }
    const usd_value *id = usd_property_value(usd_prim_property(prim, "info:id"));
    return usd_prim_property(prim, "info:spg:sourceAsset") ||
           (id && id->scalar == USD_SCALAR_TEXT && !id->is_array &&
            (strstr(*(const char *const *)id->data, "spg") ||
             strstr(*(const char *const *)id->data, "heddle")));
}

/* Writes the key if it fits, and returns its length. */
static size_t write_key(char *key, size_t capacity, const usd_prim *prim, const char *name) {
    const char *input = string_equal(usd_prim_type(prim), "Shader") ? input_name_of(name) : NULL;
    const char *parts[] = {usd_prim_path(prim), input ? ".inputs:" : ".", input ? input : name};
    size_t length = 0;
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        size_t size = strlen(parts[index]);
        if (length + size < capacity) {
            memcpy(key + length, parts[index], size + 1);
        }
        length += size;
    }
    return length;
}

static const char *make_key(arena *memory, const usd_prim *prim, const char *name) {
    size_t capacity = write_key(NULL, 0, prim, name) + 1;
    char *key = ARENA_NEW(memory, char, capacity);
    write_key(key, capacity, prim, name);
    return key;
}

setting *setting_find(const live_scene *live, const usd_prim *prim, const char *name) {
    char key[KEY_CAPACITY];
    if (write_key(key, sizeof key, prim, name) < sizeof key) {
        return string_map_get(&live->settings, key);
    }
    arena scratch = {0};
    setting *found = string_map_get(&live->settings, make_key(&scratch, prim, name));
    arena_free(&scratch);
    return found;
}

setting *setting_of(live_scene *live, const usd_prim *prim, const char *name) {
    setting *found = setting_find(live, prim, name);
    if (!found) {
        found = ARENA_NEW(&live->memory, setting, 1);
        found->path = make_key(&live->memory, prim, name);
        string_map_put(&live->memory, &live->settings, found->path, found);
        ARRAY_PUSH(&live->memory, &live->all_settings, found);
    }
    return found;
}

static bool says_something(const usd_property *property) {
    return usd_property_value(property) || usd_property_targets(property)->count;
}

/* A Shader's inputs:X and params:X are one attribute, and the first wins. */
static const usd_property *find_property(arena *memory, const usd_prim *prim, const char *name) {
    const char *input = input_name_of(name);
    if (!input || !string_equal(usd_prim_type(prim), "Shader")) {
        return usd_prim_property(prim, name);
    }
    const usd_property *newer = usd_prim_property(prim, string_format(memory, "inputs:%s", input));
    if (says_something(newer)) {
        return newer;
    }
    const usd_property *older = usd_prim_property(prim, string_format(memory, "params:%s", input));
    return says_something(older) || !newer ? older : newer;
}

bool attribute_find(arena *memory, const usd_prim *prim, const char *name, attribute *found) {
    const usd_property *property = find_property(memory, prim, name);
    *found = (attribute){.prim = prim, .name = name, .property = property};
    if (property) {
        found->name = usd_property_name(property);
        found->type = usd_property_type(property);
        found->authored = usd_property_value(property);
    }
    usd_definition definition;
    if (!found->authored && usd_schema_property(prim, name, memory, &definition)) {
        found->type = property ? found->type : definition.type_name;
        found->fallback = definition.fallback;
    }
    return found->type != NULL;
}

static heddle_status check_link(const attribute_chain *chain, const attribute *next) {
    const attribute *last = &chain->items[chain->count - 1];
    for (size_t index = 0; index < chain->count; index++) {
        if (chain->items[index].set == next->set) {
            return USD_FAIL(last->prim, last->name,
                            "%s closes a loop of connections through <%s>; remove one of them",
                            last->name, next->set->path);
        }
    }
    if (chain->count > MAX_VALUE_CHAIN) {
        return USD_FAIL(last->prim, last->name,
                        "a chain may have %d connections at most; connect the input to its source",
                        MAX_VALUE_CHAIN);
    }
    return HEDDLE_OK;
}

heddle_status chain_follow(live_scene *live, arena *memory, attribute_chain *chain,
                           const char **dangling) {
    for (*dangling = NULL;;) {
        const attribute *last = &chain->items[chain->count - 1];
        const string_list *targets = usd_property_targets(last->property);
        if (targets->count == 0) {
            return HEDDLE_OK;
        }
        if (targets->count > 1) {
            return USD_FAIL(last->prim, last->name, "%s has %zu connections; give it one",
                            last->name, targets->count);
        }
        const char *name;
        const usd_prim *prim =
            usd_stage_target(usd_prim_stage(last->prim), targets->items[0], &name);
        attribute next;
        if (!prim || !attribute_find(memory, prim, name, &next) ||
            string_equal(next.type, "opaque") || string_equal(next.type, "rel")) {
            *dangling = targets->items[0];
            return HEDDLE_OK;
        }
        next.set = setting_of(live, prim, name);
        TRY(check_link(chain, &next));
        ARRAY_PUSH(memory, chain, next);
    }
}

const attribute *chain_source(const attribute_chain *chain) {
    for (size_t remaining = chain->count; remaining > 0; remaining--) {
        const attribute *next = &chain->items[remaining - 1];
        if (next->authored || setting_has_value(next->set)) {
            return next;
        }
    }
    for (size_t index = 0; index < chain->count; index++) {
        if (chain->items[index].fallback) {
            return &chain->items[index];
        }
    }
    return NULL;
}

const usd_value *attribute_value(const attribute *source) {
    if (source->set && source->set->held.value) {
        return source->set->held.value;
    }
    return source->authored ? source->authored : source->fallback;
}

bool attribute_is_animated(const attribute *source) {
    return !setting_has_value(source->set) && usd_property_is_animated(source->property);
}
