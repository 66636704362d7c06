/* Domes' textures, and their blurred levels for the fast mode. */
#include "sensors/lights/light_set.h"
#include "sensors/textures/textures.h"

/* The blur reads a grid of patches, which are narrower than the narrowest lobe. They are summed
 * from a much finer level, since a level's means forget that texels shrink towards the poles. */
enum { PATCHES_ACROSS = 128, PATCHES_DOWN = 64, SOURCE_SIDE = 2048 };
enum { PATCH_COUNT = PATCHES_ACROSS * PATCHES_DOWN, BLUR_POINTS = BLUR_SIDE * BLUR_SIDE };

typedef struct sky_patch {
    vector3 direction;
    float light[4]; /* its colour, and 1; times its solid angle */
} sky_patch;

typedef struct blur_job {
    sky_patch *patches; /* [PATCHES_DOWN, PATCHES_ACROSS]; NULL without a texture */
    arena memory;
} blur_job;

static vector3 direction_of_patch(uint32_t column, uint32_t row) {
    double polar = M_PI * (row + 0.5) / PATCHES_DOWN;
    double longitude = M_PI * (1 - 2 * (column + 0.5) / PATCHES_ACROSS);
    const double direction[3] = {sin(polar) * sin(longitude), cos(polar),
                                 sin(polar) * cos(longitude)};
    return vector_from_doubles(direction);
}

/* A coarse texture is cut finer, so that every patch gets some of it. */
static heddle_status list_patches(void *context, const float *texels, uint32_t width,
                                  uint32_t height) {
    blur_job *job = context;
    job->patches = ARENA_NEW(&job->memory, sky_patch, PATCH_COUNT);
    for (uint32_t index = 0; index < PATCH_COUNT; index++) {
        job->patches[index].direction =
            direction_of_patch(index % PATCHES_ACROSS, index / PATCHES_ACROSS);
    }
    size_t across = divide_up(PATCHES_ACROSS, width), down = divide_up(PATCHES_DOWN, height);
    size_t columns = width * across, rows = height * down;
    for (size_t row = 0; row < rows; row++) {
        float size = (float)sin(M_PI * ((double)row + 0.5) / (double)rows);
        sky_patch *band = job->patches + row * PATCHES_DOWN / rows * PATCHES_ACROSS;
        for (size_t column = 0; column < columns; column++) {
            const float *color = texels + 4 * (row / down * width + column / across);
            float *light = band[column * PATCHES_ACROSS / columns].light;
            for (int channel = 0; channel < 4; channel++) {
                light[channel] += size * (channel < 3 ? clamp(color[channel], 0, HUGE_LENGTH) : 1);
            }
        }
    }
    return HEDDLE_OK;
}

/* The inverse of blur_square_of. */
static vector3 direction_of_point(uint32_t column, uint32_t row) {
    float x = 2.0F * (float)column / BLUR_CELLS - 1, z = 2.0F * (float)row / BLUR_CELLS - 1;
    float y = 1 - fabsf(x) - fabsf(z);
    float fold = fmaxf(-y, 0);
    return normalize(vector(x - copysignf(fold, x), y, z - copysignf(fold, z)));
}

/* Weighs the sky by GGX and the cosine, as a surface does that is seen head on. */
static void blur_point(const blur_job *job, vector3 normal, dome_texel *first_level) {
    float narrowing[BLUR_LEVELS];
    float totals[4][BLUR_LEVELS] = {{0}};
    for (int level = 0; level < BLUR_LEVELS; level++) {
        narrowing[level] = (1 - powf((float)(level + 1) / BLUR_LEVELS, 4)) / 2;
    }
    for (size_t index = 0; index < PATCH_COUNT; index++) {
        const sky_patch *piece = &job->patches[index];
        float cosine = dot(normal, piece->direction);
        if (cosine <= 0) {
            continue;
        }
        for (int level = 0; level < BLUR_LEVELS; level++) {
            float falloff = 1 - (1 + cosine) * narrowing[level];
            float weight = cosine / (falloff * falloff);
            totals[0][level] += weight * piece->light[0];
            totals[1][level] += weight * piece->light[1];
            totals[2][level] += weight * piece->light[2];
            totals[3][level] += weight * piece->light[3];
        }
    }
    for (size_t level = 0; level < BLUR_LEVELS; level++) {
        first_level[level * BLUR_POINTS].color = scale(
            vector(totals[0][level], totals[1][level], totals[2][level]), 1 / totals[3][level]);
    }
}

static heddle_status blur_texture(sensors *shared, uint32_t texture, blur_job *job, dome_map *map) {
    TRY(textures_find(shared, texture, &map->image));
    TRY(textures_read(shared, texture, SOURCE_SIDE, list_patches, job));
    if (!job->patches) {
        return HEDDLE_OK;
    }
    const size_t count = (size_t)BLUR_LEVELS * BLUR_POINTS;
    dome_texel *levels = ARENA_NEW(&job->memory, dome_texel, count);
    for (uint32_t point = 0; point < BLUR_POINTS; point++) {
        blur_point(job, direction_of_point(point % BLUR_SIDE, point / BLUR_SIDE), &levels[point]);
    }
    return upload_array(shared->owner, levels, count, sizeof *levels, (const void **)&map->blurred);
}

static heddle_status read_map(sensors *shared, uint32_t file, bool *has_changed) {
    light_set *set = shared->lights;
    uint32_t texture = shared->model->dome_files.items[file];
    if (set->is_map_read[file] || texture == SCENE_NONE) {
        return HEDDLE_OK;
    }
    blur_job job = {0};
    heddle_status status = blur_texture(shared, texture, &job, &set->host_maps[1 + file]);
    arena_free(&job.memory);
    set->is_map_read[file] = status == HEDDLE_OK;
    *has_changed = true;
    return status;
}

heddle_status read_dome_maps(sensors *shared) {
    light_set *set = shared->lights;
    const scene *model = shared->model;
    size_t count = 1 + model->dome_files.count;
    if (!set->host_maps) {
        set->host_maps = ARENA_NEW(frame_memory(shared->owner), dome_map, count);
        set->is_map_read = ARENA_NEW(frame_memory(shared->owner), bool, count);
    }
    bool has_changed = !set->maps && model->dome_files.count;
    for (size_t row = 0; row < model->lights.count; row++) {
        const scene_light *light = &model->lights.items[row];
        for (uint32_t file = 0; file < light->file_count; file++) {
            if (file == light->file || set->freedoms[set->places[row]].any_file) {
                TRY(read_map(shared, light->first_file + file, &has_changed));
            }
        }
    }
    return has_changed ? upload_array(shared->owner, set->host_maps, count, sizeof(dome_map),
                                      (const void **)&set->maps)
                       : HEDDLE_OK;
}
