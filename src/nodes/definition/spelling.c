/* A scene that overrides an input under a misspelt name adds an input, and changes nothing. */
#include <string.h>
#include <strings.h>

#include "nodes/definition/reader.h"

static bool has_two_letters_swapped(const char *name, const char *other) {
    while (*name && *name == *other) {
        name++;
        other++;
    }
    return name[0] && name[1] && name[1] == other[0] && name[0] == other[1] &&
           string_equal(name + 2, other + 2);
}

static bool is_alike(const char *name, const char *other) {
    return strcasecmp(name, other) == 0 || has_two_letters_swapped(name, other) ||
           find_misspelt(name, &other, 1);
}

/* Inputs that one file declares side by side, such as gain and gain2, are both meant. */
static const char *find_meant(arena *memory, const node_definition *definition,
                              const char *lua_text, const string_list *names,
                              const usd_property *stray) {
    const char *name = usd_property_name(stray) + strlen(INPUT_PREFIX);
    for (size_t index = 0; index < names->count; index++) {
        const char *other = names->items[index];
        if (!is_alike(name, other) || !strstr(lua_text, other)) {
            continue;
        }
        const char *attribute = string_format(memory, INPUT_PREFIX "%s", other);
        const usd_property *known = usd_prim_property(definition->prim, attribute);
        if (!known ||
            !string_equal(usd_property_place(known).file, usd_property_place(stray).file)) {
            return attribute;
        }
    }
    return NULL;
}

static string_list list_names(arena *memory, const node_definition *definition) {
    string_list names = {0};
    for (size_t index = 0; index < definition->inputs.count; index++) {
        ARRAY_PUSH(memory, &names, definition->inputs.items[index]);
    }
    for (size_t index = 0; index < definition->values.count; index++) {
        ARRAY_PUSH(memory, &names, definition->values.items[index].name);
    }
    for (size_t index = 0; index < definition->absent.count; index++) {
        ARRAY_PUSH(memory, &names, definition->absent.items[index].name);
    }
    return names;
}

heddle_status definition_check_spelling(const node_definition *definition, const char *lua_text,
                                        diagnostics *report) {
    arena scratch = {0};
    definition_reader reader = {.memory = &scratch, .prim = definition->prim, .report = report};
    string_list names = list_names(&scratch, definition);
    heddle_status status = HEDDLE_OK;
    for (size_t index = 0; status == HEDDLE_OK && index < names.count; index++) {
        const char *name = names.items[index];
        const char *attribute = string_format(&scratch, INPUT_PREFIX "%s", name);
        const usd_property *stray = usd_prim_property(definition->prim, attribute);
        /* A script may put a numbered name together. */
        bool is_numbered = name[0] && strchr("0123456789", name[strlen(name) - 1]);
        const char *meant = stray && !is_numbered && !strstr(lua_text, name)
                                ? find_meant(&scratch, definition, lua_text, &names, stray)
                                : NULL;
        if (meant) {
            status = definition_warn(&reader, attribute,
                                     "is never named by the script; write %s, or remove it", meant);
        }
    }
    arena_free(&scratch);
    return status;
}
