/* The scene's parts as kernels read them, each with its links. */
#include "sensors/looks/look_set.h"
#include "sensors/textures/textures.h"

_Static_assert((int)LINK_NORMAL == (int)MATERIAL_NORMAL && (int)LINK_IOR == (int)MATERIAL_IOR &&
                   (int)LINK_RGB == (int)MAP_RGB,
               "kernels number inputs and channels as the scene does");

static const uint32_t kernel_wraps[] = {[MAP_REPEAT] = WRAP_REPEAT,
                                        [MAP_MIRROR] = WRAP_MIRROR,
                                        [MAP_CLAMP] = WRAP_CLAMP,
                                        [MAP_BLACK] = WRAP_BLACK};

typedef struct part_writer {
    sensors *shared;
    arena *scratch;
    ARRAY(look_link) links;
    look_usage usage;
} part_writer;

static vector3 vector_from(const float *numbers) {
    return vector(numbers[0], numbers[1], numbers[2]);
}

static void set_field(part_writer *self, look_link *made, uint32_t field, uint32_t value) {
    made->head.kind |= value << 4 * field;
    self->usage.fields[field] |= 1U << value;
}

heddle_status find_map_image(sensors *shared, uint32_t map, uint32_t choice, texture_image *image) {
    uint32_t file = shared->model->maps.items[map].files.items[choice];
    *image = (texture_image){0};
    return file == SCENE_NONE ? HEDDLE_OK : textures_find(shared, file, image);
}

static uint32_t source_of(const scene_part *part, const scene_link *wanted, source_kind found) {
    if (wanted->kind == LINKED_TO_PRIMVAR) {
        return found == FROM_CHANNEL         ? SOURCE_CORNERS
               : found == FROM_DISPLAY_COLOR ? SOURCE_DISPLAY_COLOR
                                             : SOURCE_VALUE;
    }
    if (found == FROM_SHAPE) {
        return part->shape == SCENE_PLANE  ? SOURCE_PLANE
               : part->shape == SCENE_CUBE ? SOURCE_CUBE
                                           : SOURCE_ROUND;
    }
    bool has_point =
        found == FROM_VALUE || wanted->has_fallback || wanted->kind == LINKED_TO_MAP_POINT;
    return found == FROM_CHANNEL ? SOURCE_MESH : has_point ? SOURCE_POINT : SOURCE_AVERAGE;
}

/* Shapes without an axis of their own stand as the stage does. */
static bool is_turned(const scene *model, const scene_part *part) {
    return part->shape == SCENE_PLANE
               ? part->axis == 1
               : (part->shape == SCENE_CUBE || part->shape == SCENE_SPHERE) && model->up_axis == 1;
}

static heddle_status add_map(part_writer *self, const scene_part *part, uint32_t index,
                             uint32_t source, look_link *made) {
    const look_set *set = self->shared->looks;
    const scene_map *map = &self->shared->model->maps.items[index];
    const map_settings *settings = (const map_settings *)set->maps.authored + index;
    bool turned = is_turned(self->shared->model, part);
    made->head.transform = derive_transform(&settings->placing);
    if (source == SOURCE_PLANE) {
        made->head.transform = transform_for_plane(made->head.transform, turned);
    }
    made->head.kind |= turned ? KIND_TURNED : 0;
    set_field(self, made, KIND_CHANNEL, map->channel);
    for (uint32_t axis = 0; axis < 2; axis++) {
        set_field(self, made, KIND_WRAP_S + axis,
                  source == SOURCE_AVERAGE ? WRAP_REPEAT : kernel_wraps[map->wraps[axis]]);
    }
    made->levels = settings->levels;
    made->tail.map = index;
    made->tail.stand_in = vector_from(map->stand_in);
    made->tail.first_image = set->first_images[index];
    return find_map_image(self->shared, index, settings->placing.file, &made->image);
}

static heddle_status add_links(part_writer *self, const scene_part *part) {
    const scene *model = self->shared->model;
    const usd_prim *last_node = NULL;
    for (uint32_t input = 0; input < MATERIAL_LINK_COUNT; input++) {
        const scene_link *wanted = &model->materials.items[part->material].links[input];
        const scene_source *found = &part->sources[input];
        if (wanted->kind == LINKED_TO_NOTHING ||
            (input == MATERIAL_COLOR && found->kind == FROM_DISPLAY_COLOR)) {
            continue;
        }
        uint32_t source = source_of(part, wanted, found->kind);
        look_link made = {
            .tail.value = vector_from(found->kind == FROM_VALUE ? found->value : wanted->fallback)};
        if (found->kind == FROM_CHANNEL) {
            made.head.offset = self->shared->looks->channel_offsets[found->channel];
        }
        set_field(self, &made, KIND_INPUT, input);
        set_field(self, &made, KIND_SOURCE, source);
        if (wanted->kind != LINKED_TO_PRIMVAR) {
            const usd_prim *node = model->maps.items[wanted->map].node;
            /* A normal map may be decoded otherwise. */
            made.head.kind |= node == last_node && input != MATERIAL_NORMAL ? KIND_REPEATS : 0;
            last_node = node;
            TRY(add_map(self, part, wanted->map, source, &made));
        }
        ARRAY_PUSH(self->scratch, &self->links, made);
    }
    return HEDDLE_OK;
}

static void note_usage(look_usage *usage, const look_part *part) {
    const material_values *values = &part->values;
    uint32_t links = part->outline.end_link - part->outline.first_link;
    usage->part_flags |= part->outline.flags;
    usage->most_links = links > usage->most_links ? links : usage->most_links;
    usage->has_emission = usage->has_emission || largest(values->emission) > 0;
    usage->has_occlusion = usage->has_occlusion || values->occlusion < 1;
    usage->has_metal = usage->has_metal || values->metallic > 0;
    usage->has_specular = usage->has_specular || largest(values->reflectance) > 0;
    usage->has_clearcoat = usage->has_clearcoat || values->clearcoat > 0;
}

static heddle_status add_colors(part_writer *self, const scene_part *part, bool shows_color,
                                look_part *made) {
    const look_set *set = self->shared->looks;
    made->values =
        derive_material((const material_settings *)set->materials.authored + part->material);
    if (shows_color && part->sources[MATERIAL_COLOR].kind != FROM_DISPLAY_COLOR) {
        made->outline.flags |= PART_IGNORES_COLOR;
    }
    if (part->subsets != SCENE_NONE) {
        made->outline.flags |= PART_HAS_SUBSETS;
        made->origin.subsets_offset = set->channel_offsets[part->subsets];
    }
    made->outline.first_link = (uint32_t)self->links.count;
    TRY(add_links(self, part));
    made->outline.end_link = (uint32_t)self->links.count;
    return HEDDLE_OK;
}

heddle_status upload_parts(sensors *shared, arena *scratch, look_need need) {
    const scene *model = shared->model;
    look_set *set = shared->looks;
    part_writer self = {.shared = shared, .scratch = scratch};
    look_part *parts = ARENA_NEW(scratch, look_part, model->parts.count);
    bool shows_color = false;
    for (size_t index = 0; index < model->parts.count; index++) {
        const scene_part *part = &model->parts.items[index];
        look_part *made = &parts[index];
        shows_color = part->run ? parts_show_display_color(part) : shows_color;
        made->origin.material = part->material;
        made->values.occlusion = 1;
        if (part->shape == SCENE_MESH && set->has_normals[part->mesh]) {
            made->outline.flags = PART_HAS_NORMALS;
            made->outline.normals_offset = set->normals_offsets[part->mesh];
        }
        TRY(need == LOOKS_COLORS ? add_colors(&self, part, shows_color, made) : HEDDLE_OK);
        note_usage(&self.usage, made);
    }
    const void *at[2];
    TRY(upload_array(shared->owner, parts, model->parts.count, sizeof *parts, &at[0]));
    TRY(upload_array(shared->owner, self.links.items, self.links.count, sizeof(look_link), &at[1]));
    set->constants.parts = at[0];
    set->constants.links = at[1];
    set->usage = self.usage;
    return HEDDLE_OK;
}
