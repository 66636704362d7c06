#include "sensors/path/sources.h"

#include "sensors/path/albedos.h"
#include "sensors/textures/textures.h"

/* A cell of the widest grid is narrower than the sun. Each surface weighs all of the glows. */
enum { WIDEST_SKY = 1024, MOST_GLOWS = 32 };

/* ---- Domes ---- */

typedef struct sky_job {
    frame *owner;
    arena *scratch;
    sky_chances *grid;
} sky_job;

/* The mean of the interpolated texture over a texel, which takes an eighth from each neighbour. */
static double cell_brightness(const float *texels, const sky_chances *grid, uint32_t row,
                              uint32_t column) {
    static const double shares[3] = {0.125, 0.75, 0.125};
    const size_t rows[3] = {row - (row > 0), row, row + (row + 1 < grid->height)};
    double total = 0;
    for (uint32_t across = 0; across < 3; across++) {
        size_t beside = (column + grid->width + across - 1) % grid->width;
        for (uint32_t down = 0; down < 3; down++) {
            const float *color = texels + 4 * (rows[down] * grid->width + beside);
            total += shares[down] * shares[across] *
                     sum(maximum(vector(color[0], color[1], color[2]), splat(0)));
        }
    }
    return total;
}

/* Writes [count + 1] sums from 0 to 1, and gives the total of the weights. */
static double accumulate(const double *weights, uint32_t count, float *sums) {
    double total = 0, running = 0;
    for (uint32_t index = 0; index < count; index++) {
        total += weights[index];
    }
    for (uint32_t index = 0; index < count; index++) {
        sums[index] = (float)(total > 0 ? running / total : (double)index / count);
        running += weights[index];
    }
    sums[count] = 1;
    return total;
}

static heddle_status weigh_sky(void *context, const float *texels, uint32_t width,
                               uint32_t height) {
    const sky_job *job = context;
    sky_chances *grid = job->grid;
    *grid = (sky_chances){.width = width, .height = height};
    float *sums = ARENA_NEW(job->scratch, float, sky_row_start(grid, height));
    double *rows = ARENA_NEW(job->scratch, double, height);
    double *cells = ARENA_NEW(job->scratch, double, width);
    for (uint32_t row = 0; row < height; row++) {
        for (uint32_t column = 0; column < width; column++) {
            cells[column] = cell_brightness(texels, grid, row, column);
        }
        rows[row] = accumulate(cells, width, sums + sky_row_start(grid, row)) *
                    sin(M_PI * (row + 0.5) / height);
    }
    accumulate(rows, height, sums);
    return upload_array(job->owner, sums, sky_row_start(grid, height), sizeof *sums,
                        (const void **)&grid->sums);
}

static heddle_status upload_skies(sensors *shared, arena *scratch, path_sources *made) {
    size_t count = shared->model->dome_files.count;
    sky_chances *grids = ARENA_NEW(scratch, sky_chances, 1 + count);
    for (size_t file = 0; file < count; file++) {
        uint32_t texture = shared->model->dome_files.items[file];
        sky_job job = {shared->owner, scratch, &grids[1 + file]};
        TRY(texture == SCENE_NONE ? HEDDLE_OK
                                  : textures_read(shared, texture, WIDEST_SKY, weigh_sky, &job));
    }
    return upload_array(shared->owner, grids, 1 + count, sizeof *grids,
                        (const void **)&made->skies);
}

/* ---- Emissive instances ---- */

/* Of its brightest part, as authored, and without any texture. */
static float emission_of(const scene *model, const scene_instance *instance) {
    const scene_part *first = &model->parts.items[instance->first_part];
    float most = 0;
    for (const scene_part *part = first; part < first + first->run; part++) {
        const scene_material *material = &model->materials.items[part->material];
        const scene_setting *settings = material->settings;
        const float *color = settings[MATERIAL_EMISSION].value;
        most = fmaxf(most, largest(vector(color[0], color[1], color[2])) * material->emission_unit *
                               settings[MATERIAL_EMISSION_STRENGTH].value[0] *
                               settings[MATERIAL_EMISSION_WEIGHT].value[0] *
                               settings[MATERIAL_EMITS].value[0]);
    }
    return most;
}

static vector3 point_of(const scene_mesh *mesh, size_t index) {
    const float *point = &mesh->points[3 * index];
    return vector(point[0], point[1], point[2]);
}

/* The box is shrunk until the sphere through its corners just holds the points. */
static glow bound_mesh(const scene_mesh *mesh) {
    vector3 low = splat(INFINITY), high = splat(-INFINITY);
    for (size_t index = 0; index < mesh->point_count; index++) {
        low = minimum(low, point_of(mesh, index));
        high = maximum(high, point_of(mesh, index));
    }
    vector3 center = scale(add(low, high), 0.5F), half_size = subtract(high, center);
    float radius = 0;
    for (size_t index = 0; index < mesh->point_count; index++) {
        radius = fmaxf(radius, length(subtract(point_of(mesh, index), center)));
    }
    return (glow){.center = center,
                  .half_size = scale(half_size, radius * safe_reciprocal(length(half_size)))};
}

static glow bound_shape(const scene_instance *instance) {
    vector3 half_size = vector_from_doubles(instance->half_size);
    return (glow){.half_size = scale(half_size, instance->shape == SCENE_SPHERE ? 0.578F : 1)};
}

/* Of those that are too many, the dimmest are left to the scattered rays. */
static heddle_status upload_glows(sensors *shared, path_sources *made) {
    const scene *model = shared->model;
    glow kept[MOST_GLOWS] = {0};
    uint32_t count = 0;
    for (uint32_t index = 0; index < model->instances.count; index++) {
        const scene_instance *instance = &model->instances.items[index];
        float brightness = emission_of(model, instance);
        glow *dimmest = kept;
        for (glow *other = kept; brightness > 0 && other < kept + MOST_GLOWS; other++) {
            dimmest = other->brightness < dimmest->brightness ? other : dimmest;
        }
        if (brightness > dimmest->brightness) {
            count += count < MOST_GLOWS;
            *dimmest = instance->shape == SCENE_MESH
                           ? bound_mesh(&model->meshes.items[instance->mesh])
                           : bound_shape(instance);
            dimmest->instance = index;
            dimmest->brightness = brightness;
        }
    }
    made->glows = (glow_table){.count = count, .instance_count = (uint32_t)model->instances.count};
    return upload_array(shared->owner, kept, count, sizeof *kept,
                        (const void **)&made->glows.first);
}

heddle_status prepare_path_sources(sensors *shared) {
    if (shared->sources) {
        return HEDDLE_OK;
    }
    path_sources *made = ARENA_NEW(frame_memory(shared->owner), path_sources, 1);
    arena scratch = {0};
    heddle_status status = upload_skies(shared, &scratch, made);
    arena_free(&scratch);
    TRY(status);
    TRY(upload_glows(shared, made));
    facet_albedo albedos[ALBEDO_SIDE * ALBEDO_SIDE];
    measure_albedos(albedos);
    TRY(frame_add_constant(shared->owner, albedos, sizeof albedos, (const void **)&made->albedos));
    shared->sources = made;
    return HEDDLE_OK;
}
