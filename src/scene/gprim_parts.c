/* An instance's parts: its materials, and where they find the primvars that they read. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "scene/mesh.h"

/* A prim whose parts are being read. */
typedef struct painter {
    const visit *at;
    scene_instance *instance;
    const mesh_source *mesh; /* NULL for a shape */
    bool has_fallback;       /* the instance's colour is that of an earlier link */
} painter;

bool parts_show_display_color(const scene_part *first) {
    for (uint32_t index = 0; index < first->run * MATERIAL_LINK_COUNT; index++) {
        if (first[index / MATERIAL_LINK_COUNT].sources[index % MATERIAL_LINK_COUNT].kind ==
            FROM_DISPLAY_COLOR) {
            return true;
        }
    }
    return false;
}

uint32_t store_parts(loader *load, const scene_part *run) {
    scene *model = load->model;
    size_t bytes = run->run * sizeof *run;
    char key[32];
    snprintf(key, sizeof key, "%" PRIx32 " %" PRIx64, run->run, hash_bytes(run, bytes));
    uint32_t *known = string_map_get(&load->parts_by_content, key);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what is wanted */
    if (!known || memcmp(&model->parts.items[*known], run, bytes) != 0) {
        known = ARENA_NEW(&load->scratch, uint32_t, 1);
        *known = (uint32_t)model->parts.count;
        string_map_put(&load->scratch, &load->parts_by_content, string_copy(&load->scratch, key),
                       known);
        for (uint32_t index = 0; index < run->run; index++) {
            ARRAY_PUSH(&model->memory, &model->parts, run[index]);
        }
    }
    return *known;
}

/* The prim's primvar of two components that a texture reads if it names none. */
static const char *main_coordinates(const usd_prim *prim) {
    static const char *const usual[] = {"primvars:st", "primvars:st0", "primvars:st_0"};
    for (size_t index = 0; index < COUNT_OF(usual); index++) {
        if (has_value(prim, usual[index])) {
            return usual[index];
        }
    }
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        const usd_value *value = string_starts_with(usd_property_name(property), "primvars:")
                                     ? usd_property_value(property)
                                     : NULL;
        if (value && value->components == 2 && value->is_array) {
            return usd_property_name(property);
        }
    }
    return usual[0];
}

/* The display colour of a whole instance. */
static heddle_status read_display_color(loader *load, painter *self, const usd_prim *owner,
                                        primvar *read) {
    size_t count = (read->indices ? read->indices : read->values)->count;
    TRY(primvar_check(load, owner, read, count ? count : 1));
    if (count > 1) {
        omit(load, owner,
             "only the first displayColor is used; colours vary only over a Mesh, and only with "
             "an interpolation other than constant");
    }
    self->instance->color_source = read->values ? owner : NULL;
    for (int channel = 0; read->values && channel < 3; channel++) {
        self->instance->color[channel] = primvar_number(read, 0, channel);
    }
    return HEDDLE_OK;
}

/* The instance has one colour, so a second link with another fallback keeps that to itself. */
static void take_fallback(painter *self, const scene_link *wanted, scene_source *found) {
    for (int channel = 0; channel < 3; channel++) {
        if (!self->has_fallback) {
            self->instance->color[channel] = wanted->fallback[channel];
        } else if ((float)self->instance->color[channel] != wanted->fallback[channel]) {
            found->kind = FROM_VALUE;
            memcpy(found->value, wanted->fallback, sizeof found->value);
        }
    }
    self->has_fallback = true;
}

static void omit_if_lacking(loader *load, const painter *self, const scene_link *wanted,
                            const char *name) {
    const visit *at = self->at;
    if (!wanted->has_fallback && !has_value(at->prim, name) &&
        !(at->instancer && has_value(at->instancer->prim, name))) {
        omit(load, at->prim, "the prim lacks %s, which its material reads; a plain value stands in",
             name);
    }
}

static heddle_status find_display_color(loader *load, painter *self, const scene_link *wanted,
                                        scene_source *found) {
    const visit *at = self->at;
    const usd_prim *owner = has_value(at->prim, DISPLAY_COLOR) ? at->prim : at->color_source;
    primvar read = {0};
    TRY(owner ? primvar_read(load, owner, DISPLAY_COLOR, PER_PRIM, &read) : HEDDLE_OK);
    found->channel = SCENE_NONE;
    if (read.values && read.rate != PER_PRIM && self->mesh) {
        TRY(add_primvar_channel(load, owner, self->mesh, &read, CHANNEL_VALUES, &found->channel));
    } else if (read.values) {
        TRY(read_display_color(load, self, owner, &read));
    }
    found->kind = found->channel == SCENE_NONE ? FROM_DISPLAY_COLOR : FROM_CHANNEL;
    if (!read.values) {
        take_fallback(self, wanted, found);
        omit_if_lacking(load, self, wanted, DISPLAY_COLOR);
    }
    return HEDDLE_OK;
}

static heddle_status find_primvar(loader *load, const painter *self, const char *name,
                                  channel_kind kind, scene_source *found) {
    const usd_prim *owner = primvar_owner(self->at->prim, name);
    primvar read = {0};
    TRY(owner ? primvar_read_any(load, owner, name, &read) : HEDDLE_OK);
    if (read.values && read.rate == PER_PRIM) {
        TRY(primvar_check(load, owner, &read, 1));
        *found = read.values ? primvar_source(&read, 0) : *found;
    } else if (read.values && self->mesh) {
        TRY(add_primvar_channel(load, owner, self->mesh, &read, kind, &found->channel));
        found->kind = found->channel == SCENE_NONE ? FROM_NOWHERE : FROM_CHANNEL;
    } else if (read.values) {
        omit(load, owner, "%s is ignored; a primvar may vary only over a Mesh", name);
    }
    return HEDDLE_OK;
}

static heddle_status find_source(loader *load, painter *self, const scene_link *wanted,
                                 scene_source *found) {
    const usd_prim *prim = self->at->prim;
    bool is_map = wanted->kind == LINKED_TO_MAP;
    if (!is_map && (wanted->kind != LINKED_TO_PRIMVAR || !wanted->primvar)) {
        return HEDDLE_OK;
    }
    const char *name = wanted->primvar ? wanted->primvar : main_coordinates(prim);
    if (!is_map && string_equal(name, DISPLAY_COLOR)) {
        return find_display_color(load, self, wanted, found);
    }
    TRY(find_primvar(load, self, name, is_map ? CHANNEL_COORDINATES : CHANNEL_VALUES, found));
    if (found->kind != FROM_NOWHERE) {
        return HEDDLE_OK;
    }
    if (is_map && self->instance->shape != SCENE_MESH) {
        found->kind = FROM_SHAPE;
    } else if (is_map && !self->mesh) {
        *found = (scene_source){FROM_CHANNEL, add_shape_channel(load, self->instance->mesh), {0}};
    } else if (has_value(prim, name)) {
        return HEDDLE_OK; /* it is unfit, which has been said */
    } else if (is_map && !wanted->primvar) {
        omit_minor(load, prim, "a mesh without coordinates gets the average of its texture");
    } else if (is_map && !wanted->has_fallback) {
        omit(load, prim, "the mesh lacks %s, so it gets the average of its texture", name);
    } else {
        omit_if_lacking(load, self, wanted, name);
    }
    return HEDDLE_OK;
}

static heddle_status read_run(loader *load, painter *self, const subset_list *subsets,
                              scene_part *run) {
    const scene_instance *instance = self->instance;
    TRY(read_material(load, self->at->bindings, self->at->prim, &run->material));
    run->run = (uint32_t)subsets->count + 1;
    for (uint32_t index = 0; index < run->run; index++) {
        scene_part *part = &run[index];
        part->material = index ? subsets->items[index - 1].material : part->material;
        part->shape = instance->shape;
        part->axis = (uint32_t)instance->axis;
        part->mesh = instance->shape == SCENE_MESH ? (uint32_t)instance->mesh : 0;
        part->subsets =
            !index && subsets->count ? add_subset_channel(load, self->mesh, subsets) : SCENE_NONE;
        for (int input = 0; input < MATERIAL_LINK_COUNT; input++) {
            const scene_link *wanted = &load->model->materials.items[part->material].links[input];
            TRY(find_source(load, self, wanted, &part->sources[input]));
        }
    }
    return HEDDLE_OK;
}

heddle_status read_parts(loader *load, const visit *at, const struct mesh_source *mesh,
                         scene_instance *instance) {
    painter self = {.at = at, .instance = instance, .mesh = mesh};
    subset_list subsets = {0};
    TRY(read_subsets(load, at, &subsets));
    scene_part *run = ARENA_NEW(&load->scratch, scene_part, subsets.count + 1);
    TRY(read_run(load, &self, &subsets, run));
    instance->first_part = store_parts(load, run);
    return HEDDLE_OK;
}
