/* Prints what a scene draws: a line for each instance, with tabs between its path, its mesh, and
 * the numbers of its colour, emission and transform. Warnings follow a "!". */
#include <stdio.h>

#include "scene/scene.h"

static double factor(const scene_material *material, material_input input, int channel) {
    return material->settings[input].value[channel];
}

/* Without any texture's texels. */
static double color_of(const scene *model, const scene_instance *instance, int channel) {
    const scene_part *part = &model->parts.items[instance->first_part];
    const scene_material *material = &model->materials.items[part->material];
    const scene_link *linked = &material->links[MATERIAL_COLOR];
    double base = part->sources[MATERIAL_COLOR].kind == FROM_DISPLAY_COLOR
                      ? instance->color[channel]
                  : linked->kind == LINKED_TO_MAP ? model->maps.items[linked->map].stand_in[channel]
                                                  : factor(material, MATERIAL_COLOR, channel);
    return base * factor(material, MATERIAL_TINT, channel) * factor(material, MATERIAL_WEIGHT, 0);
}

static double emission_of(const scene *model, const scene_instance *instance, int channel) {
    const scene_material *material =
        &model->materials.items[model->parts.items[instance->first_part].material];
    return material->emission_unit * factor(material, MATERIAL_EMISSION, channel) *
           factor(material, MATERIAL_EMISSION_STRENGTH, 0) *
           factor(material, MATERIAL_EMISSION_WEIGHT, 0) * factor(material, MATERIAL_EMITS, 0);
}

static void print_instance(const scene *model, const scene_instance *instance) {
    printf("%s\t%d\t", instance->path, instance->shape == SCENE_MESH ? (int)instance->mesh : -1);
    for (int index = 0; index < 6; index++) {
        printf("%.17g ", index < 3 ? color_of(model, instance, index)
                                   : emission_of(model, instance, index - 3));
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
        print_instance(model, &model->instances.items[index]);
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
