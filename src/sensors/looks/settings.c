/* The tables of authored values, and where bindings find each attribute in them. */
#include <string.h>

#include "sensors/looks/look_set.h"

#define DISPLAY_COLOR "primvars:displayColor"

/* Where a setting lies in its row. */
typedef struct field {
    uint32_t offset, count;
    float least, most;
    bool is_integer;
} field;

#define MATERIAL(member, count, most)                                                              \
    {offsetof(material_settings, member), (count), 0, (most), false}
#define FLAG(member) {offsetof(material_settings, member), 1, 0, 1, true}
#define MAP(member, count)                                                                         \
    {offsetof(map_settings, member), (count), -KNOB_LARGEST, KNOB_LARGEST, false}

/* A constant normal has none. */
static const field material_fields[MATERIAL_INPUT_COUNT] = {
    [MATERIAL_COLOR] = MATERIAL(color, 3, KNOB_LARGEST),
    [MATERIAL_EMISSION] = MATERIAL(emission, 3, KNOB_LARGEST),
    [MATERIAL_SPECULAR_COLOR] = MATERIAL(specular_color, 3, 1),
    [MATERIAL_OCCLUSION] = MATERIAL(occlusion, 1, 1),
    [MATERIAL_ROUGHNESS] = MATERIAL(roughness, 1, 1),
    [MATERIAL_METALLIC] = MATERIAL(metallic, 1, 1),
    [MATERIAL_IOR] = MATERIAL(ior, 1, KNOB_LARGEST),
    [MATERIAL_CLEARCOAT] = MATERIAL(clearcoat, 1, 1),
    [MATERIAL_CLEARCOAT_ROUGHNESS] = MATERIAL(clearcoat_roughness, 1, 1),
    [MATERIAL_TINT] = MATERIAL(tint, 3, KNOB_LARGEST),
    [MATERIAL_WEIGHT] = MATERIAL(weight, 1, KNOB_LARGEST),
    [MATERIAL_EMISSION_STRENGTH] = MATERIAL(emission_strength, 1, KNOB_LARGEST),
    [MATERIAL_EMISSION_WEIGHT] = MATERIAL(emission_weight, 1, KNOB_LARGEST),
    [MATERIAL_EMITS] = FLAG(emits),
    [MATERIAL_USES_SPECULAR_COLOR] = FLAG(uses_specular_color)};

static const field map_fields[MAP_INPUT_COUNT] = {
    [MAP_SCALE] = MAP(levels.scale, 4),
    [MAP_BIAS] = MAP(levels.bias, 4),
    [MAP_STRETCH] = MAP(placing.stretch, 2),
    [MAP_ROTATION] = MAP(placing.rotation, 1),
    [MAP_SHIFT] = MAP(placing.shift, 2),
    [MAP_FILE] = {offsetof(map_settings, placing.file), 1, 0, KNOB_LARGEST, true}};

static const uint32_t kernel_conventions[] = {[MAP_AS_USD] = CONVENTION_USD,
                                              [MAP_AS_MDL] = CONVENTION_MDL,
                                              [MAP_AS_MATERIALX] = CONVENTION_MATERIALX};

/* ---- Tables ---- */

static void fill_row(void *row, const field *fields, const scene_setting *settings, size_t count) {
    for (size_t index = 0; index < count; index++) {
        const field *place = &fields[index];
        float first = settings[index].value[0];
        int32_t whole = place->most == 1 ? first != 0 : place->is_integer ? (int32_t)first : 0;
        memcpy((char *)row + place->offset,
               place->is_integer ? (const void *)&whole : settings[index].value,
               place->count * sizeof(float));
    }
}

static heddle_status create_tables(sensors *shared, arena *scratch, look_set *set) {
    const scene *model = shared->model;
    appearance *shown = ARENA_NEW(scratch, appearance, look_count(model));
    for (size_t index = 0; index < look_count(model); index++) {
        const scene_instance *instance = scene_look_at(model, index);
        bool shows_color = parts_show_display_color(&model->parts.items[instance->first_part]);
        shown[index] = (appearance){shows_color ? vector_from_doubles(instance->color) : splat(1),
                                    instance->first_part};
    }
    material_settings *materials = ARENA_NEW(scratch, material_settings, model->materials.count);
    for (size_t index = 0; index < model->materials.count; index++) {
        const scene_material *material = &model->materials.items[index];
        fill_row(&materials[index], material_fields, material->settings, MATERIAL_INPUT_COUNT);
        materials[index].emission_unit = material->emission_unit;
    }
    map_settings *maps = ARENA_NEW(scratch, map_settings, model->maps.count);
    for (size_t index = 0; index < model->maps.count; index++) {
        const scene_map *map = &model->maps.items[index];
        fill_row(&maps[index], map_fields, map->settings, MAP_INPUT_COUNT);
        maps[index].placing.convention = kernel_conventions[map->convention];
        maps[index].placing.last_file = (uint32_t)map->files.count - 1;
        set->first_images[index + 1] = set->first_images[index] + (uint32_t)map->files.count;
    }
    TRY(table_create(shared, "instance.appearance", shown, look_count(model), sizeof *shown,
                     &set->appearances));
    TRY(table_create(shared, "material.settings", materials, model->materials.count,
                     sizeof *materials, &set->materials));
    return table_create(shared, "texture.settings", maps, model->maps.count, sizeof *maps,
                        &set->maps);
}

heddle_status looks_start(sensors *shared) {
    if (shared->looks) {
        return HEDDLE_OK;
    }
    const scene *model = shared->model;
    arena *memory = frame_memory(shared->owner);
    look_set *set = ARENA_NEW(memory, look_set, 1);
    set->normals_offsets = ARENA_NEW(memory, uint32_t, model->meshes.count);
    set->has_normals = ARENA_NEW(memory, bool, model->meshes.count);
    set->channel_offsets = ARENA_NEW(memory, uint32_t, model->channels.count);
    set->first_images = ARENA_NEW(memory, uint32_t, model->maps.count + 1);
    set->chooses_file = ARENA_NEW(memory, bool, model->maps.count);
    arena scratch = {0};
    heddle_status status = create_tables(shared, &scratch, set);
    arena_free(&scratch);
    shared->looks = status == HEDDLE_OK ? set : NULL;
    return status;
}

/* ---- Knobs ---- */

/* One place that an attribute of some prim feeds. */
typedef struct listed_knob {
    const char *attribute;
    uint32_t table; /* TURNS_COLORS and so on */
    uint32_t row, input;
} listed_knob;

typedef ARRAY(listed_knob) listed_knobs;

static void list_knob(sensors *shared, const usd_prim *prim, listed_knob added) {
    arena *memory = frame_memory(shared->owner);
    string_map *all = &shared->looks->knobs_by_path;
    listed_knobs *own = string_map_get(all, usd_prim_path(prim));
    if (!own) {
        own = ARENA_NEW(memory, listed_knobs, 1);
        string_map_put(memory, all, usd_prim_path(prim), own);
    }
    ARRAY_PUSH(memory, own, added);
}

static void list_ports(sensors *shared, const scene_setting *setting, listed_knob added) {
    for (size_t index = 0; index < setting->ports.count; index++) {
        added.attribute = setting->ports.items[index].name;
        list_knob(shared, setting->ports.items[index].prim, added);
    }
}

static bool varies(const usd_prim *owner) {
    const char *interpolation =
        usd_property_metadata_text(usd_prim_property(owner, DISPLAY_COLOR), "interpolation");
    return interpolation && !string_equal(interpolation, "constant");
}

static bool may_show_itself(const scene *model, const scene_instance *instance) {
    const scene_choice *choice =
        instance->choice ? &model->choices.items[instance->choice - 1] : NULL;
    for (uint32_t index = 0; choice && index < choice->count; index++) {
        if (model->options.items[choice->first + index] == SCENE_NONE) {
            return true;
        }
    }
    return !choice;
}

static void list_knobs(sensors *shared) {
    const scene *model = shared->model;
    for (uint32_t row = 0; row < look_count(model); row++) {
        const scene_instance *instance = scene_look_at(model, row);
        const usd_prim *owner = instance->color_source;
        listed_knob added = {DISPLAY_COLOR, TURNS_COLORS, row, 0};
        if (may_show_itself(model, instance) &&
            parts_show_display_color(&model->parts.items[instance->first_part])) {
            list_knob(shared, instance->prim, added);
            if (owner && owner != instance->prim && !varies(owner)) {
                list_knob(shared, owner, added);
            }
        }
    }
    for (uint32_t row = 0; row < model->materials.count; row++) {
        for (uint32_t input = 0; input < MATERIAL_INPUT_COUNT; input++) {
            if (material_fields[input].count) {
                list_ports(shared, &model->materials.items[row].settings[input],
                           (listed_knob){NULL, TURNS_MATERIALS, row, input});
            }
        }
    }
    for (uint32_t row = 0; row < model->maps.count; row++) {
        for (uint32_t input = 0; input < MAP_INPUT_COUNT; input++) {
            list_ports(shared, &model->maps.items[row].settings[input],
                       (listed_knob){NULL, TURNS_MAPS, row, input});
        }
    }
}

static knob describe_knob(const sensors *shared, const listed_knob *listed) {
    look_set *set = shared->looks;
    if (listed->table == TURNS_COLORS) {
        return (knob){
            .table = &set->appearances, .row = listed->row, .count = 3, .most = KNOB_LARGEST};
    }
    bool is_map = listed->table == TURNS_MAPS;
    const field *place = is_map ? &map_fields[listed->input] : &material_fields[listed->input];
    uint32_t choices = is_map ? (uint32_t)shared->model->maps.items[listed->row].files.count : 2;
    return (knob){.table = is_map ? &set->maps : &set->materials,
                  .row = listed->row,
                  .offset = place->offset,
                  .count = place->count,
                  .choices = place->is_integer ? choices : 0,
                  .least = place->least,
                  .most = place->most};
}

static heddle_status turn(sensors *shared, const listed_knob *listed) {
    look_set *set = shared->looks;
    uint32_t input = listed->table == TURNS_MATERIALS ? 1U << listed->input : 0;
    bool is_first = !(set->constants.turning & listed->table);
    if (listed->table == TURNS_MAPS) {
        bool chose = set->chooses_file[listed->row];
        set->chooses_file[listed->row] = chose || listed->input == MAP_FILE;
        bool needs_images = is_first || set->chooses_file[listed->row] != chose;
        heddle_status status =
            needs_images && set->prepared == LOOKS_COLORS ? upload_map_images(shared) : HEDDLE_OK;
        if (status != HEDDLE_OK) {
            set->chooses_file[listed->row] = chose;
            return status;
        }
    }
    shared->revision += is_first || (input & ~set->turned_inputs);
    set->constants.turning |= listed->table;
    set->turned_inputs |= input;
    return HEDDLE_OK;
}

/* For an attribute that was not found. NULL if there is nothing particular to say. */
static const char *obstacle_to(const knob_query *query) {
    if (string_equal(query->attribute, DISPLAY_COLOR)) {
        return "no prim shows it as a constant colour; where a material gives the colour, bind its "
               "shader's input, and where another mesh is shown, that one's colour";
    }
    if (!string_equal(usd_prim_type(query->prim), "Shader")) {
        return NULL;
    }
    if (string_equal(query->attribute, "heddle:file") ||
        string_equal(query->attribute, "inputs:file")) {
        return "list the files of a texture that is drawn in `asset[] heddle:files`, and choose "
               "one with `int heddle:file`";
    }
    return NULL;
}

heddle_status looks_find_knobs(sensors *shared, knob_query *query) {
    TRY(looks_start(shared));
    if (!shared->looks->knobs_by_path.count) {
        list_knobs(shared);
    }
    const listed_knobs *own =
        string_map_get(&shared->looks->knobs_by_path, usd_prim_path(query->prim));
    for (size_t index = 0; own && index < own->count; index++) {
        const listed_knob *listed = &own->items[index];
        if (knob_is_asked(query, listed->attribute)) {
            TRY(query->will_turn ? turn(shared, listed) : HEDDLE_OK);
            ARRAY_PUSH(query->memory, &query->found, describe_knob(shared, listed));
        }
    }
    query->obstacle = query->found.count || query->obstacle ? query->obstacle : obstacle_to(query);
    return HEDDLE_OK;
}
