/* Editing and saving a stage. */
#include "runtime/stage.h"

#include <string.h>

#include "nodes/nodes.h"

heddle_status heddle_stage_select_variant(heddle_stage *stage, const char *prim, const char *set,
                                          const char *selection) {
    TRY(check_pointer(prim, "prim"));
    TRY(check_pointer(set, "set"));
    TRY(check_pointer(selection, "selection"));
    RETURN_FROM_STAGE(stage,
                      usd_editor_select(stage->editor, &(heddle_variant){prim, set, selection}));
}

static heddle_status define(heddle_stage *stage, const heddle_prim_desc *given) {
    heddle_prim_desc desc;
    TRY(read_descriptor(given, &desc, sizeof desc, "heddle_prim_desc"));
    TRY(check_pointer(desc.path, "path"));
    TRY(check_strings(desc.schemas, desc.schema_count, "schemas"));
    return usd_editor_define(stage->editor, &desc);
}

heddle_status heddle_stage_define(heddle_stage *stage, const heddle_prim_desc *desc) {
    RETURN_FROM_STAGE(stage, define(stage, desc));
}

/* The type of "/Prim.name" or "/Prim.name.connect", if that is a port or belongs to a node. */
static const char *find_node_type(heddle_stage *stage, arena *memory, const char *path) {
    const char *dot = strchr(path, '.');
    const char *name = dot ? string_copy_length(memory, dot + 1, strcspn(dot + 1, ".")) : "";
    bool is_aov = string_equal(name, "omni:rtx:aov");
    const usd_prim *prim = NULL;
    if (!(is_aov || string_starts_with(name, INPUT_PREFIX) ||
          string_starts_with(name, OUTPUT_PREFIX)) ||
        usd_editor_find(stage->editor, string_copy_length(memory, path, strcspn(path, ".")),
                        &prim) != HEDDLE_OK ||
        !prim || !string_equal(usd_prim_type(prim), is_aov ? "RenderVar" : "Shader")) {
        return NULL;
    }
    const usd_property *authored = usd_prim_property(prim, name);
    if (authored) {
        return string_copy(memory, usd_property_type(authored));
    }
    return is_aov ? "opaque" : node_library_type(memory, prim, name);
}

/* A value alone would make an int of a sigma of 2, and a connection tells no type at all. */
static heddle_status choose_node_type(heddle_stage *stage, arena *memory, const char *path,
                                      heddle_value *value) {
    value->type = find_node_type(stage, memory, path);
    bool is_connection = string_ends_with(path, ".connect") && strstr(path, "." INPUT_PREFIX);
    if (value->type || !is_connection || value->scalar != HEDDLE_SCALAR_TEXT) {
        return HEDDLE_OK;
    }
    heddle_value sources;
    TRY(usd_host_value_check(value, &sources));
    const char *prim = string_copy_length(memory, path, strcspn(path, "."));
    const char *source = sources.count && prim[0] == '/'
                             ? scene_path_absolute(memory, prim, *(const char *const *)sources.data)
                             : NULL;
    const char *type = source ? find_node_type(stage, memory, source) : NULL;
    value->type = type && string_equal(type, "opaque") ? "opaque" : NULL;
    return HEDDLE_OK;
}

static heddle_status set(heddle_stage *stage, const char *path, double time,
                         const heddle_value *given) {
    heddle_value value;
    TRY(check_pointer(path, "path"));
    TRY(read_descriptor(given, &value, sizeof value, "heddle_value"));
    if (!value.type) {
        TRY(choose_node_type(stage, fresh_answer(stage, ANSWER_TYPE), path, &value));
    }
    return usd_editor_set(stage->editor, path, time, &value);
}

heddle_status heddle_stage_set(heddle_stage *stage, const char *path, double time,
                               const heddle_value *value) {
    RETURN_FROM_STAGE(stage, set(stage, path, time, value));
}

heddle_status heddle_stage_reference(heddle_stage *stage, const char *path, const char *asset,
                                     const char *prim) {
    TRY(check_pointer(path, "path"));
    RETURN_FROM_STAGE(stage, usd_editor_reference(stage->editor, path, asset, prim));
}

static heddle_status write_text(heddle_stage *stage, const char **result) {
    TRY(check_pointer(result, "text"));
    text output = {.memory = fresh_answer(stage, ANSWER_TEXT)};
    TRY(usd_editor_text(stage->editor, &output));
    *result = output.data;
    return HEDDLE_OK;
}

heddle_status heddle_stage_text(heddle_stage *stage, const char **result) {
    RETURN_FROM_STAGE(stage, write_text(stage, result));
}

static heddle_status save(heddle_stage *stage, const heddle_save_desc *given) {
    heddle_save_desc desc;
    TRY(read_descriptor(given, &desc, sizeof desc, "heddle_save_desc"));
    TRY(check_pointer(desc.path, "path"));
    for (size_t index = 0; index < desc.copy_count; index++) {
        TRY(check_pointer(desc.copies, "copies"));
        TRY(check_pointer(desc.copies[index].layer, "a copy's layer"));
        TRY(check_pointer(desc.copies[index].copy, "a layer's copy"));
    }
    return usd_editor_save(stage->editor, &desc);
}

heddle_status heddle_stage_save(heddle_stage *stage, const heddle_save_desc *desc) {
    RETURN_FROM_STAGE(stage, save(stage, desc));
}
