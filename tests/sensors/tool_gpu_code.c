/* sensors_gpu_code SCENE ARCHITECTURE: compiles the kernels that are specialised to a scene for a
 * GPU, and prints their names and definitions. This needs NVRTC, but no GPU. */
#include <stdio.h>

#include "frame/state.h"
#include "sensors/sensors.h"
#include "support/kernels.h"

typedef ARRAY(sensor_output) output_list;

static void add_output(frame *owner, output_list *outputs, const char *source, const char *field,
                       layout form) {
    tensor *filled = frame_add_tensor(owner, &(tensor_desc){.name = source, .form = form});
    ARRAY_PUSH(frame_memory(owner), outputs, (sensor_output){source, filled, field});
}

static heddle_status add_product(frame *owner, const scene *model, sensors *shared,
                                 const scene_product *product) {
    output_list outputs = {0};
    for (size_t index = 0; index < product->variables.count; index++) {
        const usd_prim *variable = product->variables.items[index];
        const char *source = "";
        output_form whole = {0};
        TRY(usd_read_text(variable, "sourceName", &source));
        TRY(sensors_describe_output(model, product, variable, source, frame_memory(owner), &whole));
        for (size_t part = 0; part < whole.field_count; part++) {
            add_output(owner, &outputs, source, whole.fields[part].name, whole.fields[part].form);
        }
        if (!whole.fields) {
            add_output(owner, &outputs, source, NULL, whole.form);
        }
    }
    return sensors_set_outputs(shared, product, outputs.items, outputs.count);
}

static heddle_status compile_scene(const char *path, int architecture) {
    static diagnostics report;
    usd_stage *stage;
    scene *model;
    device *host;
    sensors *shared;
    TRY(usd_stage_open(path, &report, &stage));
    TRY(scene_load(stage, &report, &model));
    TRY(device_open("cpu", &host));
    frame *owner = frame_create(&(frame_desc){.device = host, .report = &report, .envs = 1});
    TRY(sensors_create(owner, model, &shared));
    for (size_t index = 0; index < model->products.count; index++) {
        TRY(add_product(owner, model, shared, &model->products.items[index]));
    }
    for (size_t index = 0; index < owner->requested.count; index++) {
        const engine_kernel *kernel = &owner->requested.items[index].wanted;
        if (kernel->definitions) {
            printf("%s\n%s", kernel->name, kernel->definitions);
            build_request request = engine_request(frame_memory(owner), kernel, architecture);
            build_output output;
            TRY(build(frame_memory(owner), frame_builder(owner), &request, &output));
        }
    }
    return HEDDLE_OK;
}

int main(int count, char **arguments) {
    return test_compile_command(count, arguments, compile_scene);
}
