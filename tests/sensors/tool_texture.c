/* sensors_texture SCENE SPACE MOST: loads the textures that /Shader.inputs:file names, on the CPU.
 * For each, it writes the width and height of the level that textures_read gives, as floats, and
 * its texels; and then the texel for each texture_lookup on the standard input. */
#include <stdio.h>
#include <stdlib.h>

#include "scene/loader.h"
#include "sensors/textures/textures.h"
#include "support/support.h"

enum { MOST_LOOKUPS = 65536 };

static heddle_status write_level(void *context, const float *texels, uint32_t width,
                                 uint32_t height) {
    (void)context;
    fwrite((float[]){(float)width, (float)height}, sizeof(float), 2, stdout);
    fwrite(texels, sizeof(texel), (size_t)width * height, stdout);
    return HEDDLE_OK;
}

static heddle_status write_textures(sensors *shared, uint32_t most) {
    static texture_lookup lookups[MOST_LOOKUPS];
    size_t count = fread(lookups, sizeof *lookups, MOST_LOOKUPS, stdin);
    TRY(textures_prepare(shared));
    for (uint32_t index = 0; index < shared->model->textures.count; index++) {
        texture_image image;
        TRY(textures_find(shared, index, &image));
        TRY(textures_read(shared, index, most, write_level, NULL));
        for (size_t lookup = 0; image.texels && lookup < count; lookup++) {
            texel found = texture_sample(&image, lookups[lookup]);
            fwrite(&found, sizeof found, 1, stdout);
        }
    }
    return HEDDLE_OK;
}

static heddle_status run(char **arguments, diagnostics *report) {
    usd_stage *stage;
    TRY(usd_stage_open(arguments[1], report, &stage));
    scene model = {0};
    loader load = {.model = &model};
    const usd_prim *prim = usd_stage_prim(stage, "/Shader");
    texture_space space = (texture_space)strtol(arguments[2], NULL, 10);
    for (uint32_t element = 0, index = 0; index != SCENE_NONE; element++) {
        TRY(add_texture(&load, prim, "inputs:file", element, space, &index));
    }
    device *target;
    TRY(device_open("cpu", &target));
    frame *owner = frame_create(&(frame_desc){.device = target, .report = report, .envs = 1});
    return write_textures(&(sensors){.owner = owner, .model = &model},
                          (uint32_t)strtol(arguments[3], NULL, 10));
}

int main(int count, char **arguments) {
    diagnostics report = {0};
    heddle_status status = count == 4 ? run(arguments, &report) : HEDDLE_ERROR_ARGUMENT;
    for (size_t index = 0; index < report.warnings.count; index++) {
        fprintf(stderr, "%s\n", report.warnings.items[index]);
    }
    if (status != HEDDLE_OK) {
        fprintf(stderr, "%s\n", error_message());
    }
    fflush(stdout);
    _Exit(status != HEDDLE_OK);
}
