/* From a prim and an environment to a slot of a tensor, and back. */
#include "runtime/runtime.h"

static heddle_status describe_rows(heddle_runtime *runtime, const char *name,
                                   heddle_tensor_info *info) {
    *info = (heddle_tensor_info){.struct_size = sizeof *info};
    TRY(heddle_tensor_describe(runtime, name, info));
    if (info->label_count == 0) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the rows of %s are not prims; ask a tensor that has labels", info->name);
    }
    return HEDDLE_OK;
}

heddle_status heddle_tensor_slot(heddle_runtime *runtime, const char *name, const char *path,
                                 int64_t env, int64_t *slot) {
    heddle_tensor_info info;
    TRY(describe_rows(runtime, name, &info));
    TRY(check_pointer(path, "path"));
    TRY(check_pointer(slot, "slot"));
    if (env < 0 || env >= runtime->desc.envs) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "env is %lld; use 0 to %lld", (long long)env,
                    (long long)runtime->desc.envs - 1);
    }
    for (size_t row = 0; row < info.label_count; row++) {
        if (string_equal(info.labels[row], path)) {
            *slot = env * (int64_t)info.label_count + (int64_t)row;
            return HEDDLE_OK;
        }
    }
    return FAIL(HEDDLE_ERROR_NOT_FOUND, "%s has no row for %s; use one of its labels, such as %s",
                info.name, path, info.labels[0]);
}

heddle_status heddle_tensor_locate(heddle_runtime *runtime, const char *name, int64_t slot,
                                   const char **path, int64_t *env) {
    heddle_tensor_info info;
    TRY(describe_rows(runtime, name, &info));
    TRY(check_pointer((const void *)path, "path"));
    TRY(check_pointer(env, "env"));
    int64_t rows = (int64_t)info.label_count;
    if (slot < 0 || slot / rows >= runtime->desc.envs) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "%s has no slot %lld; use 0 to %lld", info.name,
                    (long long)slot, (long long)(rows * runtime->desc.envs) - 1);
    }
    *path = info.labels[slot % rows];
    *env = slot / rows;
    return HEDDLE_OK;
}
