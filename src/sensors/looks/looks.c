#include "sensors/looks/look_set.h"

static heddle_status gather_images(sensors *shared, arena *scratch) {
    const scene *model = shared->model;
    look_set *set = shared->looks;
    const map_settings *settings = set->maps.authored;
    size_t count = set->first_images[model->maps.count];
    texture_image *images = ARENA_NEW(scratch, texture_image, count);
    for (uint32_t map = 0; map < model->maps.count; map++) {
        for (uint32_t choice = 0; choice <= settings[map].placing.last_file; choice++) {
            if (set->chooses_file[map] || choice == settings[map].placing.file) {
                TRY(find_map_image(shared, map, choice, &images[set->first_images[map] + choice]));
            }
        }
    }
    const void *address;
    TRY(upload_array(shared->owner, images, count, sizeof *images, &address));
    set->constants.images = address;
    return HEDDLE_OK;
}

heddle_status upload_map_images(sensors *shared) {
    arena scratch = {0};
    heddle_status status = gather_images(shared, &scratch);
    arena_free(&scratch);
    return status;
}

static heddle_status upload_looks(sensors *shared, arena *scratch, look_need need) {
    const look_set *set = shared->looks;
    TRY(set->prepared == LOOKS_UNUSED ? upload_normals(shared, scratch) : HEDDLE_OK);
    if (need == LOOKS_COLORS) {
        TRY(upload_channels(shared, scratch));
        TRY(set->constants.turning & TURNS_MAPS ? gather_images(shared, scratch) : HEDDLE_OK);
    }
    return upload_parts(shared, scratch, need);
}

heddle_status looks_prepare(sensors *shared, look_need need) {
    if (need <= (shared->looks ? shared->looks->prepared : LOOKS_UNUSED)) {
        return HEDDLE_OK;
    }
    TRY(looks_start(shared));
    arena scratch = {0};
    heddle_status status = upload_looks(shared, &scratch, need);
    arena_free(&scratch);
    TRY(status);
    /* A kernel made before now that meets surfaces knows only of their normals. */
    shared->revision += shared->looks->prepared != LOOKS_UNUSED;
    shared->looks->prepared = need;
    return HEDDLE_OK;
}

looks looks_view(const sensors *shared) {
    const look_set *set = shared->looks;
    if (!set || set->prepared == LOOKS_UNUSED) {
        return (looks){0};
    }
    looks view = set->constants;
    view.appearances = table_view(&set->appearances);
    view.materials = table_view(&set->materials);
    view.maps = table_view(&set->maps);
    return view;
}

static uint32_t input_bit(uint32_t input) {
    return 1U << input;
}

void looks_define(const sensors *shared, text *definitions) {
    const look_set *set = shared->looks ? shared->looks : &(look_set){0};
    const look_usage *usage = &set->usage;
    uint32_t turned = set->turned_inputs;
    uint32_t varied = turned | usage->fields[KIND_INPUT];
    const uint32_t emissive = input_bit(MATERIAL_EMISSION) | input_bit(MATERIAL_EMISSION_STRENGTH) |
                              input_bit(MATERIAL_EMISSION_WEIGHT) | input_bit(MATERIAL_EMITS);
    const uint32_t metallic =
        input_bit(MATERIAL_METALLIC) | input_bit(MATERIAL_USES_SPECULAR_COLOR);
    bool has_metal = usage->has_metal || (turned & metallic);
    text_append(definitions,
                "#define LOOKS_PART_FLAGS %uU\n"
                "#define LOOKS_MOST_LINKS %u\n"
                "#define LOOKS_INPUTS %uU\n"
                "#define LOOKS_SOURCES %uU\n"
                "#define LOOKS_CHANNELS %uU\n"
                "#define LOOKS_WRAPS_S %uU\n"
                "#define LOOKS_WRAPS_T %uU\n"
                "#define LOOKS_TURNING %uU\n",
                usage->part_flags, usage->most_links, usage->fields[KIND_INPUT],
                usage->fields[KIND_SOURCE], usage->fields[KIND_CHANNEL], usage->fields[KIND_WRAP_S],
                usage->fields[KIND_WRAP_T], set->constants.turning);
    text_append(definitions,
                "#define LOOKS_HAVE_EMISSION %d\n"
                "#define LOOKS_HAVE_OCCLUSION %d\n"
                "#define LOOKS_HAVE_METAL %d\n"
                "#define LOOKS_HAVE_SPECULAR %d\n"
                "#define LOOKS_HAVE_CLEARCOAT %d\n",
                usage->has_emission || (turned & emissive),
                usage->has_occlusion || (varied & input_bit(MATERIAL_OCCLUSION)), has_metal,
                usage->has_specular || has_metal ||
                    (varied & (input_bit(MATERIAL_IOR) | input_bit(MATERIAL_SPECULAR_COLOR))),
                usage->has_clearcoat || (turned & input_bit(MATERIAL_CLEARCOAT)));
}
