/* Finds what a user's path names, or says why it names nothing. */
#include <string.h>

#include "usd/edit/editor.h"
#include "usd/scene_path.h"

enum { PATH_DEPTH_LIMIT = 256, NAMESAKE_LIMIT = 3 };

heddle_status check_prim_path(const char *path) {
    const char *end = path;
    int depth = 0;
    for (; end[0] == '/' && is_name_start(end[1]); depth++) {
        end = skip_identifier(end + 1);
    }
    if (!depth || *end) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "\"%s\" is not the path of a prim; write one such as /World/Box_2, whose names "
                    "have only letters, digits and '_', and start with no digit",
                    path);
    }
    if (depth > PATH_DEPTH_LIMIT) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "a path is nested beyond the limit of %d levels; nest its prims less",
                    PATH_DEPTH_LIMIT);
    }
    return HEDDLE_OK;
}

heddle_status split_property_path(arena *memory, const char *path, const char **prim_path,
                                  const char **name) {
    const char *dot = strchr(path, '.');
    if (!dot || !dot[1] || *skip_namespaced_name(dot + 1)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "\"%s\" is not the path of a property; write one such as /World/Box.size or "
                    "/World/Box.xformOp:translate",
                    path);
    }
    *prim_path = string_copy_length(memory, path, (size_t)(dot - path));
    *name = dot + 1;
    return check_prim_path(*prim_path);
}

const usd_prim *nearest_prim(const usd_stage *stage, arena *memory, const char *path) {
    char *shortened = string_copy(memory, path);
    for (; shortened[0]; *strrchr(shortened, '/') = '\0') {
        const usd_prim *prim = usd_stage_prim(stage, shortened);
        if (prim) {
            return prim;
        }
    }
    return usd_stage_root(stage);
}

heddle_status check_outside_instances(usd_editor *editor, const char *path) {
    const usd_stage *stage;
    TRY(editor_compose(editor, &(usd_mask){.path = path}, &stage));
    const char *outermost = NULL;
    for (const usd_prim *prim = nearest_prim(stage, &editor->scratch, path); prim;
         prim = usd_prim_parent(prim)) {
        if (usd_prim_is_instance(prim) && !string_equal(usd_prim_path(prim), path)) {
            outermost = usd_prim_path(prim);
        }
    }
    if (outermost) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%s is beneath the instance %s, where edits do not count; first call "
                    "define(\"%s\", instanceable=False)",
                    path, outermost, outermost);
    }
    return HEDDLE_OK;
}

static void gather_namesakes(arena *memory, const usd_prim *parent, const char *wanted,
                             string_list *paths) {
    for (size_t index = 0; index < usd_prim_child_count(parent); index++) {
        const usd_prim *child = usd_prim_child(parent, index);
        if (paths->count == NAMESAKE_LIMIT) {
            return;
        }
        if (string_equal(usd_prim_name(child), path_name(wanted)) &&
            !string_equal(usd_prim_path(child), wanted)) {
            ARRAY_PUSH(memory, paths, usd_prim_path(child));
        }
        gather_namesakes(memory, child, wanted, paths);
    }
}

heddle_status fail_missing_prim(usd_editor *editor, const char *path) {
    arena *memory = &editor->scratch;
    usd_stage *stage;
    TRY(usd_editor_stage(editor, &stage));
    char *parent_path = string_copy_length(memory, path, (size_t)(strrchr(path, '/') - path));
    const usd_prim *parent = nearest_prim(stage, memory, parent_path);
    string_list paths = {0};
    gather_namesakes(memory, usd_stage_root(stage), path, &paths);
    for (size_t index = 0, namesakes = paths.count;
         !namesakes && index < usd_prim_child_count(parent); index++) {
        const char *sibling = usd_prim_path(usd_prim_child(parent, index));
        if (!string_equal(sibling, path)) {
            ARRAY_PUSH(memory, &paths, sibling);
        }
    }
    if (!paths.count) {
        return FAIL(HEDDLE_ERROR_NOT_FOUND,
                    "there is no active prim %s, nor any beneath %s; check the path, or define it",
                    path, usd_prim_path(parent));
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "there is no active prim %s; the nearest are: %s", path,
                list_nearest(memory, path, paths.items, paths.count));
}

heddle_status usd_editor_find(usd_editor *editor, const char *path, const usd_prim **prim) {
    TRY(string_equal(path, "/") ? HEDDLE_OK : check_prim_path(path));
    const usd_stage *stage;
    TRY(editor_compose(editor, &(usd_mask){.path = path}, &stage));
    *prim = usd_stage_prim(stage, path);
    return HEDDLE_OK;
}

heddle_status usd_editor_prim(usd_editor *editor, const char *path, const usd_prim **prim) {
    TRY(usd_editor_find(editor, path, prim));
    return *prim ? HEDDLE_OK : fail_missing_prim(editor, path);
}

heddle_status usd_editor_subtree(usd_editor *editor, const char *path, const usd_prim **prim) {
    TRY(usd_editor_prim(editor, path, prim));
    const usd_stage *stage;
    TRY(editor_compose(editor, &(usd_mask){path, .with_descendants = true}, &stage));
    *prim = usd_stage_prim(stage, path);
    return HEDDLE_OK;
}

/* An inactive prim is not on the stage, so this tries one in its place: that stays off too. */
heddle_status usd_editor_is_taken(usd_editor *editor, const char *path, bool *is_taken) {
    const usd_prim *prim;
    TRY(usd_editor_find(editor, path, &prim));
    *is_taken = prim != NULL;
    TRY(prim ? HEDDLE_OK : usd_editor_find(editor, path_folder(&editor->scratch, path), &prim));
    if (*is_taken || !prim) {
        return HEDDLE_OK;
    }
    TRY(check_outside_instances(editor, path));
    size_t steps = editor->journal.count;
    journal_prim(editor, path);
    TRY(usd_editor_find(editor, path, &prim));
    *is_taken = !prim;
    journal_undo(editor, steps);
    return HEDDLE_OK;
}
