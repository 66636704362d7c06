/* Defining prims in the top layer. */
#include <string.h>

#include "usd/edit/editor.h"
#include "usd/scene_path.h"
#include "usd/schema/schema.h"
#include "usd/schema/table.h"

static spec *write_def(usd_editor *editor, const char *path) {
    spec *prim = journal_prim(editor, path);
    journal_remember(editor, &prim->prim.specifier, sizeof prim->prim.specifier);
    prim->prim.specifier = SPECIFIER_DEF;
    return prim;
}

static void write_type(usd_editor *editor, spec *prim, const char *type) {
    journal_remember(editor, &prim->type_name, sizeof prim->type_name);
    prim->type_name = string_copy(&editor->document->memory, type);
}

heddle_status define_path(usd_editor *editor, const char *path, spec **prim, bool *is_new) {
    TRY(check_prim_path(path));
    TRY(check_outside_instances(editor, path));
    const usd_stage *stage;
    TRY(editor_compose(editor, &(usd_mask){.path = path}, &stage));
    size_t existing = strlen(usd_prim_path(nearest_prim(stage, &editor->scratch, path)));
    *is_new = path[existing] != '\0';
    for (const char *end = *is_new ? strchr(path + existing + 1, '/') : NULL; end;
         end = strchr(end + 1, '/')) {
        const char *ancestor = string_copy_length(&editor->scratch, path, (size_t)(end - path));
        write_type(editor, write_def(editor, ancestor), "Xform");
    }
    *prim = write_def(editor, path);
    return HEDDLE_OK;
}

heddle_status check_defined(usd_editor *editor, const usd_mask *mask, const usd_prim **prim) {
    const usd_stage *stage;
    TRY(editor_compose(editor, mask, &stage));
    *prim = usd_stage_prim(stage, mask->path);
    if (!*prim) {
        const char *above = usd_prim_path(nearest_prim(stage, &editor->scratch, mask->path));
        int length = (int)(strchrnul(mask->path + strlen(above) + 1, '/') - mask->path);
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "%.*s is inactive, so %s would not be on the stage; first call "
                    "define(\"%.*s\", active=True)",
                    length, mask->path, mask->path, length, mask->path);
    }
    const usd_prim *outermost = NULL;
    for (const usd_prim *at = *prim; !usd_prim_is_concrete(at); at = usd_prim_parent(at)) {
        outermost = at;
    }
    if (!outermost) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(editor->report,
                            "%s is not in the scene, because %s is a class or only an over; "
                            "define that too",
                            mask->path, usd_prim_path(outermost));
}

/* The known API schemas, or prim types, that are most like `name`. */
static const char *nearest_schemas(arena *memory, const char *name, bool is_api) {
    const schema_row *const tables[] = {openusd_rows, newton_rows, physx_rows};
    string_list names = {0};
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        for (const schema_row *row = tables[table]; row->kind != ROW_END; row++) {
            if (row->kind == (is_api ? ROW_API : ROW_TYPE)) {
                ARRAY_PUSH(memory, &names, row->name);
            } else if (is_api && row->kind == ROW_MULTIPLE) {
                ARRAY_PUSH(memory, &names, string_format(memory, "%s:NAME", row->name));
            }
        }
    }
    string_list longer = {0}; /* pxr's class for PhysicsRigidBodyAPI is RigidBodyAPI */
    for (size_t index = 0; index < names.count; index++) {
        if (strstr(names.items[index], name)) {
            ARRAY_PUSH(memory, &longer, names.items[index]);
        }
    }
    names = longer.count ? longer : names;
    return list_nearest(memory, name, names.items, names.count);
}

static heddle_status check_schema(usd_editor *editor, const char *path, const char *name,
                                  bool is_api) {
    const char *noun = is_api ? "API schema" : "prim type";
    if (*(is_api ? skip_namespaced_name(name) : skip_identifier(name)) || (is_api && !name[0])) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s: \"%s\" cannot name a %s; write one such as %s",
                    path, name, noun, is_api ? "PhysicsRigidBodyAPI" : "Cube");
    }
    bool is_known = is_api ? schema_applied("", &(string_list){&name, 1, 1}, &editor->scratch).count
                           : !name[0] || usd_type_is_a(name, "Typed");
    if (is_known) {
        return HEDDLE_OK;
    }
    return diagnostics_warn(editor->report, "%s: %s is not a known %s; the nearest are: %s", path,
                            name, noun, nearest_schemas(&editor->scratch, name, is_api));
}

static heddle_status write_switch(usd_editor *editor, spec *prim, const char *name,
                                  heddle_switch setting) {
    if (setting == HEDDLE_ON || setting == HEDDLE_OFF) {
        journal_field(editor, prim, name)->value = document_flag(setting == HEDDLE_ON);
    } else if (setting != HEDDLE_KEEP) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s is %d; use HEDDLE_KEEP, HEDDLE_ON or HEDDLE_OFF",
                    name, (int)setting);
    }
    return HEDDLE_OK;
}

heddle_status usd_editor_define(usd_editor *editor, const heddle_prim_desc *desc) {
    const usd_prim *composed;
    if (desc->active == HEDDLE_OFF) { /* a misspelt path would switch nothing off */
        TRY(usd_editor_prim(editor, desc->path, &composed));
    }
    spec *prim;
    bool is_new;
    TRY(define_path(editor, desc->path, &prim, &is_new));
    if (desc->type) {
        TRY(check_schema(editor, desc->path, desc->type, false));
        write_type(editor, prim, desc->type);
    }
    for (size_t index = 0; index < desc->schema_count; index++) {
        TRY(check_schema(editor, desc->path, desc->schemas[index], true));
        journal_list_item(editor, prim, "apiSchemas", (list_item){.text = desc->schemas[index]});
    }
    TRY(write_switch(editor, prim, "active", desc->active));
    TRY(write_switch(editor, prim, "instanceable", desc->instanceable));
    if (desc->active == HEDDLE_OFF) {
        return HEDDLE_OK;
    }
    bool reveals_prims = desc->active == HEDDLE_ON || desc->instanceable != HEDDLE_KEEP;
    TRY(check_defined(editor, &(usd_mask){desc->path, reveals_prims}, &composed));
    /* Only now is it known that the prim was not merely inactive. */
    if (is_new && !desc->type && !usd_prim_type(composed)[0]) {
        write_type(editor, prim, "Xform");
    }
    return HEDDLE_OK;
}
