/* physics_kernel SCENE ARCHITECTURE: compiles a scene's step kernel for a GPU, and prints its
 * definitions. This needs NVRTC, but no GPU. */
#include <stdio.h>

#include "physics/step/layout.h"
#include "support/kernels.h"

static heddle_status compile_scene(const char *path, int architecture) {
    static diagnostics report;
    usd_stage *stage;
    scene *model;
    device *host;
    physics *world;
    TRY(usd_stage_open(path, &report, &stage));
    TRY(scene_load(stage, &report, &model));
    TRY(device_open("cpu", &host));
    frame *owner = frame_create(&(frame_desc){.device = host, .report = &report, .envs = 1});
    TRY(physics_create(owner, model, &(physics_settings){0}, &world));
    world->takes_arcs = true;
    step_layout chosen = choose_layout(world);
    engine_kernel kernel = step_kernel(frame_memory(owner), world, &chosen);
    build_request request = engine_request(frame_memory(owner), &kernel, architecture);
    puts(request.source);
    build_output output;
    return build(frame_memory(owner), frame_builder(owner), &request, &output);
}

int main(int count, char **arguments) {
    return test_compile_command(count, arguments, compile_scene);
}
