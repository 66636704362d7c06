/* --set for an input that a node has from a schema or the library, and the stage does not show. */
#include <stdio.h>

#include "literal.h"
#include "settings.h"

static bool set_as(heddle_runtime *runtime, const assignment *setting, const char *type) {
    literal parsed;
    bool is_set = literal_parse(setting, type, &parsed) &&
                  heddle_set(runtime, setting->name, &parsed.value) == HEDDLE_OK;
    literal_free(&parsed);
    return is_set;
}

bool late_settings_apply(const edited_stage *scene, heddle_runtime *runtime) {
    for (size_t index = 0; index < scene->late_count; index++) {
        if (set_as(runtime, scene->late[index], NULL)) {
            continue;
        }
        /* A token may look like a number, as the swizzle 0001 does. */
        char complaint[2048];
        snprintf(complaint, sizeof complaint, "%s", heddle_last_error());
        if (!set_as(runtime, scene->late[index], "token")) {
            return FAIL("--set %s", complaint);
        }
    }
    return true;
}

static bool check_value_name(const heddle_node_info *node, const assignment *setting) {
    const char *wanted = strchr(setting->name, ':') + 1;
    char names[1024] = "";
    for (size_t index = 0; index < node->value_count; index++) {
        if (strcmp(node->values[index], wanted) == 0) {
            return true;
        }
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%sinputs:%s", length ? ", " : "",
                 node->values[index]);
    }
    return FAIL("--set %s: there is no such value-input; %s%s", setting->name,
                names[0] ? "use one of: " : "declare it in the scene", names);
}

bool late_setting_check_name(const options *chosen, const char *prim, const assignment *setting) {
    const heddle_node_desc desc = {.struct_size = sizeof desc,
                                   .path = chosen->subject,
                                   .prim = prim,
                                   .device = "cpu",
                                   .schemas = chosen->schemas,
                                   .schema_count = chosen->schema_count};
    heddle_node *node = NULL;
    heddle_node_info info = {.struct_size = sizeof info};
    bool is_known = heddle_node_create(&desc, &node) == HEDDLE_OK &&
                            heddle_node_describe(node, &info) == HEDDLE_OK
                        ? check_value_name(&info, setting)
                        : FAIL("--set %s: %s", setting->name, heddle_last_error());
    heddle_node_destroy(node);
    return is_known;
}
