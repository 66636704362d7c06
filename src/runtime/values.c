/* Setting attributes between steps. */
#include <string.h>

#include "runtime/bindings.h"
#include "usd/edit/edit.h"

static heddle_status find_attribute(heddle_runtime *runtime, const char *path,
                                    const usd_prim **prim, const char **name) {
    TRY(check_pointer(path, "path"));
    *prim = path[0] == '/' ? usd_stage_target(runtime_wired_stage(runtime), path, name) : NULL;
    if (*prim && (*name)[0]) {
        return HEDDLE_OK;
    }
    if (*prim || path[0] != '/' || !strchr(path, '.')) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "\"%s\" is not the path of an attribute; write one such as "
                    "/Render/Demo/Blur.inputs:radius or /World/Box.omni:xform",
                    path);
    }
    arena scratch = {0};
    heddle_status status = usd_editor_prim(
        runtime->editor, string_copy_length(&scratch, path, strcspn(path, ".")), prim);
    arena_free(&scratch);
    return status;
}

static heddle_status set(heddle_runtime *runtime, const char *path, const heddle_value *given) {
    TRY(check_runtime(runtime));
    heddle_value value;
    TRY(read_descriptor(given, &value, sizeof value, "heddle_value"));
    const usd_prim *prim;
    const char *name;
    TRY(find_attribute(runtime, path, &prim, &name));
    if (is_structural(runtime, prim, name, &value)) {
        return set_structure(runtime, path, &value);
    }
    if (is_transform_name(name)) {
        TRY_AT(path, set_transform(runtime, usd_prim_path(prim), name, &value));
        return HEDDLE_OK;
    }
    const knob_target target = knob_target_of(runtime, prim, name);
    knob_form form;
    TRY_AT(path, probe_sensors(runtime, &target, &form));
    TRY_AT(path, form.count ? set_scene_attribute(runtime, prim, name, &form, &value)
                            : explain_unfollowed(
                                  runtime, prim, name,
                                  live_scene_set(runtime->nodes.shared.live, prim, name, &value)));
    return HEDDLE_OK;
}

heddle_status heddle_set(heddle_runtime *runtime, const char *path, const heddle_value *value) {
    RETURN_GUARDED(runtime, set(runtime, path, value));
}

static heddle_status set_per_env(heddle_runtime *runtime, const void *path, const DLTensor *data,
                                 device_stream stream) {
    const usd_prim *prim;
    const char *name;
    TRY(find_attribute(runtime, path, &prim, &name));
    TRY(check_pointer(data, "the source's data"));
    const knob_target target = knob_target_of(runtime, prim, name);
    knob_form form;
    TRY_AT((const char *)path, probe_sensors(runtime, &target, &form));
    if (form.count) {
        TRY_AT((const char *)path, set_scene_rows(runtime, path, &target, &form, data, stream));
        return HEDDLE_OK;
    }
    live_scene *live = runtime->nodes.shared.live;
    setting *value;
    TRY_AT((const char *)path,
           explain_unfollowed(runtime, prim, name, per_env_find(live, prim, name, &value)));
    TRY_AT((const char *)path, per_env_set(live, value, data, stream));
    return HEDDLE_OK;
}

heddle_status heddle_set_per_env(heddle_runtime *runtime, const char *path,
                                 const heddle_source_desc *source) {
    return call_with_source(runtime, source, set_per_env, path);
}
