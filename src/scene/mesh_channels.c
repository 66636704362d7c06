/* Primvars and subsets, spread over the triangles of a mesh. */
#include <inttypes.h>
#include <string.h>

#include "scene/mesh.h"

size_t mesh_element_count(const mesh_source *source, primvar_rate rate) {
    const size_t counts[RATE_COUNT] = {[PER_PRIM] = 1,
                                       [PER_FACE] = length_of(source->counts),
                                       [PER_POINT] = length_of(source->points),
                                       [PER_CORNER] = length_of(source->indices)};
    return counts[rate];
}

float *spread_primvar(arena *memory, const mesh_source *source, size_t triangle_count,
                      const primvar *values, int components) {
    float *numbers = ARENA_NEW(memory, float, triangle_count * 3 * (size_t)components);
    for (size_t slot = 0; slot < triangle_count * 3; slot++) {
        size_t corner = source->corners[slot];
        size_t element = values->rate == PER_CORNER ? corner
                         : values->rate == PER_POINT
                             ? (size_t)usd_value_number(source->indices, corner)
                         : values->rate == PER_FACE ? source->faces[slot / 3]
                                                    : 0;
        for (int component = 0; component < components; component++) {
            numbers[slot * components + component] =
                (float)primvar_number(values, element, component);
        }
    }
    return numbers;
}

/* References to one asset share its arrays, so a key of addresses finds most repeats unread. */
static void append_address(text *key, const usd_value *array) {
    text_append(key, " %p:%zu:%d", array ? array->data : NULL, length_of(array),
                array ? array->components : 0);
}

/* Copies the numbers, unless the scene has them, and remembers them under `key`. */
static uint32_t store_channel(loader *load, const char *key, scene_channel made) {
    scene *model = load->model;
    size_t bytes = model->meshes.items[made.mesh].triangle_count * made.kind * sizeof(float);
    const char *content = string_format(&load->scratch, "%zu %d #%" PRIx64, made.mesh, made.kind,
                                        hash_bytes(made.numbers, bytes));
    uint32_t *known = string_map_get(&load->channels_by_key, content);
    if (!known || memcmp(model->channels.items[*known].numbers, made.numbers, bytes) != 0) {
        known = ARENA_NEW(&load->scratch, uint32_t, 1);
        *known = (uint32_t)model->channels.count;
        made.numbers = arena_copy(&model->memory, made.numbers, bytes);
        ARRAY_PUSH(&model->memory, &model->channels, made);
        string_map_put(&load->scratch, &load->channels_by_key, content, known);
    }
    string_map_put(&load->scratch, &load->channels_by_key, key, known);
    return *known;
}

heddle_status add_primvar_channel(loader *load, const usd_prim *prim, const mesh_source *source,
                                  primvar *values, channel_kind kind, uint32_t *index) {
    text key = {.memory = &load->scratch};
    text_append(&key, "%zu %d %d", source->mesh, kind, values->rate);
    append_address(&key, values->values);
    append_address(&key, values->indices);
    const uint32_t *known = string_map_get(&load->channels_by_key, key.data);
    *index = known ? *known : SCENE_NONE;
    TRY(known ? HEDDLE_OK
              : primvar_check(load, prim, values, mesh_element_count(source, values->rate)));
    if (known || !values->values) {
        return HEDDLE_OK;
    }
    arena memory = {0};
    size_t triangles = load->model->meshes.items[source->mesh].triangle_count;
    float *numbers = spread_primvar(&memory, source, triangles, values, (int)kind / 3);
    for (size_t number = 0; number < triangles * kind; number++) {
        if (!is_in_range(numbers[number])) {
            numbers[number] = 0; /* primvar_check has warned */
        }
    }
    *index = store_channel(load, key.data, (scene_channel){source->mesh, kind, numbers});
    arena_free(&memory);
    return HEDDLE_OK;
}

uint32_t add_subset_channel(loader *load, const mesh_source *source, const subset_list *subsets) {
    text key = {.memory = &load->scratch};
    text_append(&key, "%zu subsets", source->mesh);
    for (size_t index = 0; index < subsets->count; index++) {
        append_address(&key, subsets->items[index].faces);
    }
    const uint32_t *known = string_map_get(&load->channels_by_key, key.data);
    if (known) {
        return *known;
    }
    arena memory = {0};
    float *by_face = ARENA_NEW(&memory, float, source->counts->count);
    for (size_t index = 0; index < subsets->count; index++) {
        const subset *part = &subsets->items[index];
        for (size_t position = 0; position < part->faces->count; position++) {
            double face = usd_value_number(part->faces, position);
            if (face >= 0 && face < (double)source->counts->count) {
                by_face[(size_t)face] = (float)(index + 1);
            } else {
                omit(load, part->prim, "indices beyond the mesh's faces are ignored");
            }
        }
    }
    size_t triangles = load->model->meshes.items[source->mesh].triangle_count;
    float *numbers = ARENA_NEW(&memory, float, triangles);
    for (size_t triangle = 0; triangle < triangles; triangle++) {
        numbers[triangle] = by_face[source->faces[triangle]];
    }
    uint32_t added =
        store_channel(load, key.data, (scene_channel){source->mesh, CHANNEL_PARTS, numbers});
    arena_free(&memory);
    return added;
}

uint32_t add_shape_channel(loader *load, size_t mesh) {
    const char *key = string_format(&load->scratch, "%zu shape", mesh);
    const uint32_t *known = string_map_get(&load->channels_by_key, key);
    const float *numbers = load->model->meshes.items[mesh].coordinates;
    return known ? *known
                 : store_channel(load, key, (scene_channel){mesh, CHANNEL_COORDINATES, numbers});
}
