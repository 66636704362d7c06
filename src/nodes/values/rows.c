/* The tensor that holds a value for each environment. */
#include "nodes/pass/pass.h"
#include "nodes/values/internal.h"

static const usd_value *uniform_value(const setting *value) {
    return value->held.value ? value->held.value : value->per_env->authored;
}

layout uniform_form(const setting *value) {
    layout form;
    usd_type_layout(value->per_env->type, uniform_value(value)->count, &form);
    return form;
}

bool rows_have_form(const setting *value, const layout *form) {
    return value->per_env->rows && layout_equal(&value->per_env->rows->desc.form, form);
}

heddle_status rows_provide(live_scene *live, setting *value, const layout *form,
                           device_stream stream) {
    per_env_values *own = value->per_env;
    if (rows_have_form(value, form)) {
        return HEDDLE_OK;
    }
    if (own->is_captured || device_is_capturing(frame_describe(live->owner)->device, stream)) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "it needs new memory, which a captured CUDA graph cannot follow; set it for "
                    "each environment before capturing, and keep its length");
    }
    tensor *older = own->rows;
    TRY(frame_add_allocated(live->owner, &(tensor_desc){.name = value->path, .form = *form},
                            &own->rows));
    own->rows->desc.is_saved = own->state == ROWS_OWN;
    own->state = own->state == ROWS_OWN ? ROWS_OWN : ROWS_STALE;
    if (older) {
        frame_drop_tensor(live->owner, older);
    }
    return HEDDLE_OK;
}

heddle_status rows_launch(live_scene *live, rows_parameters parameters, device_stream stream) {
    if (!live->copy_rows.host && !live->copy_rows.cuda) {
        engine_kernel wanted = {.name = "copy_value_rows",
                                .host = copy_value_rows,
                                .file = "nodes/values/rows.kernel.c",
                                .files = nodes_embedded_files};
        TRY(frame_load_kernel(live->owner, &wanted, &live->copy_rows));
    }
    const frame_desc *settings = frame_describe(live->owner);
    parameters.envs = (uint64_t)settings->envs;
    device_launch work = {.kernel = live->copy_rows,
                          .parameters = &parameters,
                          .parameter_bytes = sizeof parameters,
                          .label = "copying value-inputs"};
    TRY(shape_for_items(parameters.item_count, &work.shape));
    return parameters.item_count ? device_run(settings->device, &work, stream) : HEDDLE_OK;
}

rows_parameters rows_describe_copy(const setting *value, uint32_t work, void *array) {
    const tensor *rows = value->per_env->rows;
    return (rows_parameters){.item_count = rows->buffer->bytes,
                             .own = tensor_address(rows),
                             .array = array,
                             .bytes = layout_bytes(&rows->desc.form),
                             .columns = 1,
                             .work = work};
}

heddle_status rows_fill(live_scene *live, setting *value, const uint8_t *mask,
                        device_stream stream) {
    arena scratch = {0};
    int64_t bytes = (int64_t)layout_bytes(&value->per_env->rows->desc.form);
    DLTensor row = {.data = row_from_value(&scratch, value->per_env->type, uniform_value(value)),
                    .device = {kDLCPU, 0},
                    .ndim = 1,
                    .dtype = {kDLUInt, 8, 1},
                    .shape = &bytes};
    const void *address;
    heddle_status status =
        frame_borrow_input(live->owner, &row, &row, INPUT_SPARE, stream, &address);
    if (status == HEDDLE_OK) {
        rows_parameters parameters = rows_describe_copy(value, ROWS_FILL, (void *)address);
        parameters.mask = mask;
        status = rows_launch(live, parameters, stream);
    }
    arena_free(&scratch);
    return status;
}

heddle_status rows_freshen(live_scene *live, setting *value, device_stream stream) {
    if (value->per_env->state == ROWS_STALE) {
        layout form = uniform_form(value);
        TRY(rows_provide(live, value, &form, stream));
        TRY(rows_fill(live, value, NULL, stream));
        value->per_env->state = ROWS_UNIFORM;
    }
    return HEDDLE_OK;
}

heddle_status rows_adopt(live_scene *live, setting *value, bool is_whole, bool is_from_host,
                         device_stream stream) {
    per_env_values *own = value->per_env;
    own->is_on_host = is_from_host && (is_whole || own->is_on_host || own->state != ROWS_OWN);
    own->is_captured =
        own->is_captured || device_is_capturing(frame_describe(live->owner)->device, stream);
    own->copy_is_current = false;
    own->state = ROWS_OWN;
    own->rows->desc.is_saved = true;
    return inputs_follow(live, value);
}
