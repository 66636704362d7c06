#include "stage_values.h"

#include "files.h"

static bool join(file_path *path, const char *prim, const char *name) {
    return snprintf(path->text, sizeof path->text, "%s.%s", prim, name) < (int)sizeof path->text;
}

bool stage_value(heddle_stage *stage, const char *prim, const char *name, heddle_value *value) {
    file_path path;
    *value = (heddle_value){.struct_size = sizeof *value};
    return join(&path, prim, name) &&
           heddle_stage_get(stage, path.text, HEDDLE_DEFAULT_TIME, value) == HEDDLE_OK;
}

const char *stage_text(heddle_stage *stage, const char *prim, const char *name) {
    heddle_value value;
    bool is_text = stage_value(stage, prim, name, &value) && value.scalar == HEDDLE_SCALAR_TEXT;
    return is_text && value.count == 1 ? *(const char *const *)value.data : NULL;
}

size_t stage_targets(heddle_stage *stage, const char *prim, const char *name,
                     const char *const **targets) {
    file_path path;
    size_t count = 0;
    return join(&path, prim, name) &&
                   heddle_stage_targets(stage, path.text, targets, &count) == HEDDLE_OK
               ? count
               : 0;
}

bool stage_variable_is_sensed(heddle_stage *stage, const char *variable) {
    const char *const *sources;
    const char *name = stage_text(stage, variable, "sourceName");
    return !(name && strpbrk(name, ":.")) &&
           stage_targets(stage, variable, "omni:rtx:aov", &sources) == 0;
}

bool stage_find_prims(heddle_stage *stage, const char *type, text_list *found) {
    const char *const *paths;
    size_t count;
    if (heddle_stage_prims(stage, &paths, &count) != HEDDLE_OK) {
        return FAIL("%s", heddle_last_error());
    }
    for (size_t index = 0; index < count; index++) {
        heddle_prim_info prim = {.struct_size = sizeof prim};
        if (heddle_stage_describe_prim(stage, paths[index], &prim) != HEDDLE_OK) {
            return FAIL("%s", heddle_last_error());
        }
        if (strcmp(prim.type, type) == 0 && !text_list_add(found, paths[index])) {
            return false;
        }
    }
    return true;
}

bool stage_has_prim(heddle_stage *stage, const char *path) {
    heddle_prim_info info = {.struct_size = sizeof info};
    return heddle_stage_describe_prim(stage, path, &info) == HEDDLE_OK;
}
