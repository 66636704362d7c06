/* A lidar's settings, as its kernels take them. */
#include <math.h>
#include <stddef.h>

#include "sensors/lidar/pass.h"

#define OPACITY "heddle:lidarOpacity"

static double radians(double degrees) {
    return degrees * (M_PI / 180);
}

static heddle_status upload_ticks(frame *owner, const scene_lidar *lidar, arena *scratch,
                                  lidar_tables *tables) {
    lidar_tick *ticks = ARENA_NEW(scratch, lidar_tick, lidar->tick_count);
    for (uint32_t tick = 0; tick < lidar->tick_count; tick++) {
        double azimuth = remainder(lidar->first_azimuth + tick * lidar->turn_per_tick, 360);
        ticks[tick] =
            (lidar_tick){(float)azimuth, (float)cos(radians(azimuth)), (float)sin(radians(azimuth)),
                         (uint32_t)rint(1e9 / lidar->rate * tick / lidar->tick_count)};
    }
    const void *address;
    TRY(upload_array(owner, ticks, lidar->tick_count, sizeof *ticks, &address));
    tables->ticks = address;
    return HEDDLE_OK;
}

static heddle_status upload_emitters(frame *owner, const scene_lidar *lidar, arena *scratch,
                                     lidar_tables *tables) {
    size_t count = (size_t)lidar->state_count * lidar->emitter_count;
    lidar_emitter *emitters = ARENA_NEW(scratch, lidar_emitter, count);
    for (size_t index = 0; index < count; index++) {
        const scene_emitter *own = &lidar->emitters[index];
        double level = cos(radians(own->elevation));
        const double direction[] = {level * cos(radians(own->azimuth)),
                                    level * sin(radians(own->azimuth)),
                                    sin(radians(own->elevation))};
        emitters[index] = (lidar_emitter){vector_from_doubles(direction), own->fire_time,
                                          (float)remainder(own->azimuth, 360),
                                          (float)own->elevation, own->channel};
    }
    const void *address;
    TRY(upload_array(owner, emitters, count, sizeof *emitters, &address));
    tables->emitters = address;
    return HEDDLE_OK;
}

/* The prim's own, or else that of the nearest ancestor to have one. */
static heddle_status read_opacity(const usd_prim *prim, float *opacity) {
    while (prim && !usd_property_value(usd_prim_property(prim, OPACITY))) {
        prim = usd_prim_parent(prim);
    }
    double number = 1;
    TRY(prim ? usd_read_numbers(prim, OPACITY, 1, &number) : HEDDLE_OK);
    if (!(number >= 0 && number <= 1)) {
        return USD_FAIL(prim, OPACITY, OPACITY " is %g; use 0 to 1", number);
    }
    *opacity = (float)number;
    return HEDDLE_OK;
}

static heddle_status upload_targets(const sensors *shared, arena *scratch, lidar_tables *tables) {
    size_t count = shared->model->instances.count + shared->model->alternatives.count;
    lidar_target *targets = ARENA_NEW(scratch, lidar_target, count);
    for (size_t look = 0; look < count; look++) {
        const scene_instance *shown = scene_look_at(shared->model, look);
        targets[look].body = shown->mount.body;
        TRY(read_opacity(shown->prim, &targets[look].opacity));
        tables->sees_through = tables->sees_through || targets[look].opacity < 1;
    }
    const void *address;
    TRY(upload_array(shared->owner, targets, count, sizeof *targets, &address));
    tables->targets = address;
    return HEDDLE_OK;
}

static heddle_status upload_tables(sensors *shared, const scene_lidar *lidar, arena *scratch,
                                   lidar_tables *tables) {
    const lidar_optics optics = {.near = (float)lidar->near,
                                 .far = (float)lidar->far,
                                 .accuracy = (float)lidar->accuracy,
                                 .resolution = (float)lidar->resolution,
                                 .echo_gap = (float)lidar->echo_gap,
                                 .intensity_percent = (float)lidar->intensity_percent,
                                 .intensity_range = (float)lidar->intensity_range};
    TRY(upload_targets(shared, scratch, tables));
    TRY(upload_ticks(shared->owner, lidar, scratch, tables));
    TRY(upload_emitters(shared->owner, lidar, scratch, tables));
    return table_create(shared, "a lidar's optics", &optics, 1, sizeof optics, &tables->optics);
}

heddle_status lidar_make_tables(sensors *shared, const scene_product *product,
                                lidar_tables **made) {
    *made = ARENA_NEW(frame_memory(shared->owner), lidar_tables, 1);
    arena scratch = {0};
    heddle_status status = upload_tables(shared, product->lidar, &scratch, *made);
    arena_free(&scratch);
    return status;
}

static uint32_t option_if(bool condition, uint32_t option) {
    return condition ? option : 0;
}

lidar_shape lidar_shape_of(const scene_lidar *lidar, const lidar_tables *tables,
                           uint32_t channels) {
    bool diverges = lidar->divergence[0] > 0 || lidar->divergence[1] > 0;
    bool is_in_world = lidar->frame == LIDAR_IN_WORLD;
    /* Only beams that are held were cast from another pose than the frame's. */
    bool is_compensated = lidar->is_compensated && !lidar->is_instant && !lidar->is_partial;
    return (lidar_shape){
        .ticks = lidar->tick_count,
        .emitters = lidar->emitter_count,
        .returns = lidar->return_count,
        .echoes = diverges || tables->sees_through ? lidar->return_count : 1,
        .states = lidar->state_count,
        .ticks_per_state = lidar->ticks_per_state,
        .channels = channels,
        .options = option_if(lidar->is_spherical, LIDAR_IS_SPHERICAL) |
                   option_if(lidar->keeps_invalid, LIDAR_KEEPS_INVALID) |
                   option_if(lidar->is_partial, LIDAR_IS_PARTIAL) |
                   option_if(lidar->is_instant, LIDAR_IS_INSTANT) |
                   option_if(is_in_world || is_compensated, LIDAR_IS_ANCHORED) |
                   option_if(!is_in_world && (is_compensated || lidar->frame == LIDAR_IN_CUSTOM),
                             LIDAR_IS_TRANSFORMED) |
                   option_if(is_in_world, LIDAR_IS_IN_WORLD) |
                   option_if(lidar->valid_span < 360, LIDAR_LIMITS_AZIMUTH) |
                   option_if(diverges, LIDAR_DIVERGES) |
                   option_if(tables->sees_through, LIDAR_SEES_THROUGH)};
}

heddle_status lidar_find_knobs(sensors *shared, knob_query *query) {
    static const struct {
        const char *name;
        uint32_t offset;
    } places[] = {
        {LIDAR_PREFIX "nearRangeM", offsetof(lidar_optics, near)},
        {LIDAR_PREFIX "farRangeM", offsetof(lidar_optics, far)},
        {LIDAR_PREFIX "rangeAccuracyM", offsetof(lidar_optics, accuracy)},
        {LIDAR_PREFIX "rangeResolutionM", offsetof(lidar_optics, resolution)},
        {LIDAR_PREFIX "minDistBetweenEchosM", offsetof(lidar_optics, echo_gap)},
        {LIDAR_PREFIX "intensityScalePercent", offsetof(lidar_optics, intensity_percent)}};
    for (size_t index = 0; index < shared->lidars.count; index++) {
        const lidar_pass *pass = shared->lidars.items[index];
        bool is_its =
            pass->added && shared->model->cameras.items[pass->product->sensor].prim == query->prim;
        for (size_t place = 0; is_its && place < COUNT_OF(places); place++) {
            offer_knob(query, places[place].name, &pass->tables->optics, places[place].offset, 1,
                       0);
        }
    }
    return HEDDLE_OK;
}
