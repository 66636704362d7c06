/* Editing and saving a stage. */
#include "runtime/stage.h"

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

static heddle_status set(heddle_stage *stage, const char *path, double time,
                         const heddle_value *given) {
    heddle_value value;
    TRY(check_pointer(path, "path"));
    TRY(read_descriptor(given, &value, sizeof value, "heddle_value"));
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
