/* The scene's lights, in the form that shading reads. */
#include "sensors/lights/lights.h"

#include "sensors/poses/poses.h"

typedef struct light_set {
    const placed_light *placed; /* on the device */
} light_set;

#define DEFAULT_DOME_INTENSITY 1000.0F
/* A white surface with less exposed light than this comes out below 14 of 255. */
#define DARKNESS 0.01

/* A point of a Fibonacci spiral, which is evenly spread over the upper hemisphere however many
 * there are. Each set lifts and turns it by its own amount, so the sets interleave. */
static vector3 dome_direction(const lighting *lights, int up, uint32_t set, uint32_t axis) {
    /* A Bayer matrix: neighbouring pixels get distant ranks, so their errors cancel. */
    static const uint32_t ranks[DITHER_SETS] = {0, 8,  2, 10, 12, 4, 14, 6,
                                                3, 11, 1, 9,  15, 7, 13, 5};
    enum { LIFT_STRIDE = 7 }; /* spreads the pairs of turn and lift evenly */
    double turn = (double)ranks[set] / DITHER_SETS;
    double lift = (ranks[set] * LIFT_STRIDE % DITHER_SETS + 0.5) / (double)lights->dome_sets;
    double height = 1 - (axis + lift) / lights->dome_rays;
    double azimuth = M_PI * ((axis + 0.5) * (3 - sqrt(5)) + 2 * turn);
    double direction[3];
    direction[up] = height;
    direction[(up + 1) % 3] = sqrt(1 - height * height) * cos(azimuth);
    direction[(up + 2) % 3] = sqrt(1 - height * height) * sin(azimuth);
    return vector_from_doubles(direction);
}

static heddle_status upload_dome_axes(const sensors *shared, arena *scratch, lighting *lights) {
    uint32_t count = lights->dome_sets * lights->dome_rays;
    dome_axis *axes = ARENA_NEW(scratch, dome_axis, count);
    for (uint32_t index = 0; index < count; index++) {
        axes[index].direction = dome_direction(
            lights, shared->model->up_axis, index / lights->dome_rays, index % lights->dome_rays);
    }
    const void *address;
    TRY(upload_array(shared->owner, axes, count, sizeof *axes, &address));
    lights->dome_axes = address;
    return HEDDLE_OK;
}

static heddle_status upload_lights(sensors *shared, arena *scratch, lighting *lights) {
    const scene *model = shared->model;
    placed_light *distant = ARENA_NEW(scratch, placed_light, model->lights.count);
    if (!model->lights.count) {
        lights->dome = lights->shadowed_dome = splat(DEFAULT_DOME_INTENSITY);
    }
    for (size_t index = 0; index < model->lights.count; index++) {
        const scene_light *light = &model->lights.items[index];
        vector3 color = vector_from_doubles(light->color);
        if (light->kind == SCENE_DISTANT_LIGHT) {
            placed_light *added = &distant[lights->count++];
            added->place = vector_from_doubles(light->direction);
            added->color = scale(color, (float)M_1_PI);
            added->casts_shadows = light->casts_shadows;
            added->row = (uint32_t)index;
        } else {
            lights->dome = add(lights->dome, color);
            lights->shadowed_dome = add_scaled(lights->shadowed_dome, color, light->casts_shadows);
        }
    }
    if (!shared->lights) {
        const void *address;
        TRY(upload_array(shared->owner, distant, lights->count, sizeof *distant, &address));
        shared->lights = ARENA_NEW(frame_memory(shared->owner), light_set, 1);
        shared->lights->placed = address;
    }
    lights->placed.first = shared->lights->placed;
    if (largest(lights->shadowed_dome) == 0) {
        lights->dome_rays = 0;
    }
    lights->dome_sets = lights->dome_rays ? lights->dome_sets : 1;
    return upload_dome_axes(shared, scratch, lights);
}

static heddle_status warn_of_darkness(const sensors *shared, const scene_product *product) {
    const scene *model = shared->model;
    diagnostics *report = frame_describe(shared->owner)->report;
    if (!model->instances.count) {
        return HEDDLE_OK;
    }
    if (!model->lights.count) {
        return diagnostics_warn(report,
                                "%s: the scene has no DomeLight or DistantLight, so a white dome "
                                "of intensity %.0f lights it",
                                usd_prim_path(product->prim), DEFAULT_DOME_INTENSITY);
    }
    double total = 0;
    for (size_t index = 0; index < model->lights.count; index++) {
        total += largest(vector_from_doubles(model->lights.items[index].color));
    }
    double exposure = INFINITY;
    for (size_t index = 0; index < product->tiles.count; index++) {
        exposure =
            fmin(exposure, model->cameras.items[product->tiles.items[index].camera].exposure);
    }
    if (total * exposure < DARKNESS) {
        return diagnostics_warn(report,
                                "%s: the lights are too dim to show; raise their intensity (1000 "
                                "suits a dome, 3000 a distant light) or the camera's exposure",
                                usd_prim_path(product->prim));
    }
    return HEDDLE_OK;
}

heddle_status lights_prepare(sensors *shared, const scene_product *product, lighting *lights) {
    TRY(warn_of_darkness(shared, product));
    *lights = (lighting){.dome_rays = (uint32_t)product->dome_rays,
                         .dome_sets = product->dithers_dome ? DITHER_SETS : 1,
                         .row_count = (uint32_t)shared->model->lights.count};
    arena scratch = {0};
    heddle_status status = upload_lights(shared, &scratch, lights);
    arena_free(&scratch);
    return status;
}

void lights_list_reads(const sensors *shared, arena *memory, tensor_list *reads) {
    list_tensor(memory, reads, shared->light_transforms);
}

lighting lights_view(const sensors *shared, const lighting *prepared) {
    lighting view = *prepared;
    view.transforms = shared->light_transforms ? tensor_address(shared->light_transforms) : NULL;
    return view;
}

void lights_define(const sensors *shared, const lighting *prepared, text *definitions) {
    text_append(definitions,
                "#define LIGHTING_COUNT %u\n"
                "#define LIGHTING_DOME_RAYS %u\n"
                "#define LIGHTING_DOME_SETS %u\n"
                "#define LIGHTING_MOVES %d\n",
                prepared->count, prepared->dome_rays, prepared->dome_sets,
                shared->light_transforms != NULL);
}

bool light_may_cast_shadows(const sensors *shared, uint32_t placed) {
    (void)shared;
    (void)placed;
    return true;
}

heddle_status lights_find_knobs(sensors *shared, knob_query *query) {
    (void)shared;
    (void)query;
    return HEDDLE_OK;
}

heddle_status lights_follow_model(sensors *shared, size_t row, device_stream stream) {
    const scene_light *lights = shared->model->lights.items;
    if (!shared->lights || lights[row].kind != SCENE_DISTANT_LIGHT) {
        return HEDDLE_OK;
    }
    size_t place = 0;
    for (size_t earlier = 0; earlier < row; earlier++) {
        place += lights[earlier].kind == SCENE_DISTANT_LIGHT;
    }
    const vector3 direction = vector_from_doubles(lights[row].direction);
    return write_constant(shared, &shared->lights->placed[place].place, &direction,
                          sizeof direction, stream);
}
