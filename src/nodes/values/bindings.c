/* Copying between per-environment values and a binding's arrays. */
#include "nodes/values/internal.h"

heddle_status per_env_prepare(live_scene *live, setting *value) {
    const frame_desc *settings = frame_describe(live->owner);
    if (!live->verdict) {
        TRY(device_allocate_flag(settings->device, &live->has_bad_index));
        tensor_desc desc = {.name = "the verdict on a write's indices",
                            .form = {.element = {kDLUInt, 32, 1}},
                            .is_shared = true};
        TRY(frame_add_allocated(live->owner, &desc, &live->verdict));
    }
    TRY(rows_launch(live, (rows_parameters){0}, settings->stream));
    TRY(rows_freshen(live, value, settings->stream));
    return device_wait(settings->device, settings->stream); /* the first use may be on another */
}

static rows_parameters describe_column(const per_env_rows *rows, size_t column, uint32_t work) {
    rows_parameters parameters = rows_describe_copy(rows->values[column], work, rows->address);
    parameters.columns = rows->value_count;
    parameters.column = column;
    return parameters;
}

heddle_status per_env_read(live_scene *live, const per_env_rows *rows, device_stream stream) {
    for (size_t column = 0; column < rows->value_count; column++) {
        setting *value = rows->values[column];
        if (value->per_env->is_animated && !setting_has_value(value)) {
            return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                        "%s is animated, so it has no stored values; write some first, or read "
                        "its samples from a Stage",
                        value->path);
        }
        TRY(rows_freshen(live, value, stream));
        TRY(rows_launch(live, describe_column(rows, column, ROWS_READ), stream));
    }
    return HEDDLE_OK;
}

heddle_status per_env_write(live_scene *live, const per_env_rows *rows, device_stream stream) {
    for (size_t column = 0; column < rows->value_count; column++) {
        setting *value = rows->values[column];
        TRY(rows_freshen(live, value, stream));
        rows_parameters parameters = describe_column(rows, column, ROWS_CHECK);
        parameters.mask = rows->mask;
        parameters.indices = rows->indices;
        parameters.has_wide_indices = rows->has_wide_indices;
        parameters.verdict = tensor_address(live->verdict);
        parameters.flag = live->has_bad_index;
        if (rows->indices && column == 0) {
            parameters.item_count = rows->index_count;
            TRY(device_zero(live->verdict->buffer->owner, parameters.verdict, sizeof(uint32_t),
                            stream));
            TRY(rows_launch(live, parameters, stream));
        }
        parameters.work = ROWS_WRITE;
        parameters.item_count = rows->indices ? rows->index_count * parameters.bytes
                                              : value->per_env->rows->buffer->bytes;
        TRY(rows_launch(live, parameters, stream));
        TRY(rows_adopt(live, value, !rows->mask && !rows->indices, rows->is_from_host, stream));
    }
    return HEDDLE_OK;
}

heddle_status live_scene_report(live_scene *live) {
    if (!live || !live->has_bad_index || !*live->has_bad_index) {
        return HEDDLE_OK;
    }
    *live->has_bad_index = 0;
    return FAIL(HEDDLE_ERROR_ARGUMENT,
                "a write to a binding of value-inputs had an index outside its rows, and changed "
                "nothing; use indices from 0 to one less than the binding's count");
}
