/* physics_kernel SCENE ARCHITECTURE: compiles a scene's step kernel for a GPU, and prints its
 * definitions. This needs NVRTC, but no GPU. */
#include <stdio.h>
#include <stdlib.h>

#include "physics/step/layout.h"
#include "support/support.h"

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
    heddle_status status = count == 3
                               ? compile_scene(arguments[1], (int)strtol(arguments[2], NULL, 10))
                               : FAIL(HEDDLE_ERROR_ARGUMENT, "give a scene and an architecture");
    if (status != HEDDLE_OK) {
        fprintf(stderr, "%s\n", error_message());
    }
    return status == HEDDLE_ERROR_UNAVAILABLE ? EXIT_SKIPPED : status != HEDDLE_OK;
}
