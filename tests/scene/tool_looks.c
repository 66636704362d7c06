/* Prints what a scene draws: a line for each instance, with tabs between its path, its mesh, and
 * the numbers of its colour, emission and transform. Warnings follow a "!". */
#include <stdio.h>

#include "scene/scene.h"

static void print_instance(const scene_instance *instance) {
    printf("%s\t%d\t", instance->path, instance->shape == SCENE_MESH ? (int)instance->mesh : -1);
    for (int index = 0; index < 6; index++) {
        printf("%.17g ", index < 3 ? instance->color[index] : instance->emission[index - 3]);
    }
    for (int index = 0; index < 16; index++) {
        printf("%.17g ", instance->transform.at[index / 4][index % 4]);
    }
    putchar('\n');
}

int main(int count, char **arguments) {
    diagnostics report = {0};
    usd_stage *stage = NULL;
    scene *model = NULL;
    bool is_loaded = count == 2 && usd_stage_open(arguments[1], &report, &stage) == HEDDLE_OK &&
                     scene_load(stage, &report, &model) == HEDDLE_OK;
    for (size_t index = 0; is_loaded && index < model->instances.count; index++) {
        print_instance(&model->instances.items[index]);
    }
    for (size_t index = 0; index < report.warnings.count; index++) {
        printf("!%s\n", report.warnings.items[index]);
    }
    fputs(is_loaded ? "" : error_message(), stderr);
    scene_destroy(model);
    if (stage) {
        usd_stage_close(stage);
    }
    diagnostics_free(&report);
    return !is_loaded;
}
