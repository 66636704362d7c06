/* A lidar's emitters, in each of their states. */
#include <math.h>

#include "scene/lidar.h"

enum { AZIMUTHS, ELEVATIONS, FIRE_TIMES, CHANNELS, ARRAY_COUNT };
enum { USUAL_EMITTERS = 128, USUAL_COLUMN = 32 };

static const struct {
    const char *name;
    double least, most;
} arrays[ARRAY_COUNT] = {{"azimuthDeg", -720, 720},
                         {"elevationDeg", -90, 90},
                         {"fireTimeNs", 0, INT32_MAX},
                         {"channelId", 0, UINT32_MAX}};

/* `*values` is NULL for an array that is absent or empty. */
static heddle_status find_array(lidar_reader *reader, uint32_t state, int array, const char **name,
                                const usd_value **values) {
    *name = lidar_attribute(reader, string_format(&reader->load->scratch, "emitterState:s%03u:%s",
                                                  state + 1, arrays[array].name));
    *values = NULL;
    TRY(usd_read_array(reader->prim, *name, 1, values));
    *values = *values && (*values)->count ? *values : NULL;
    return HEDDLE_OK;
}

/* Of the state's first array; 0 if it has none. */
static heddle_status measure_state(lidar_reader *reader, uint32_t state, size_t *count) {
    *count = 0;
    for (int array = 0; array < ARRAY_COUNT && !*count; array++) {
        const char *name;
        const usd_value *values;
        TRY(find_array(reader, state, array, &name, &values));
        *count = values ? values->count : 0;
    }
    return HEDDLE_OK;
}

static heddle_status count_emitters(lidar_reader *reader) {
    scene_lidar *lidar = reader->lidar;
    size_t count;
    TRY(measure_state(reader, 0, &count));
    lidar->emitter_count = count ? (uint32_t)fmin((double)count, UINT32_MAX) : USUAL_EMITTERS;
    TRY(read_lidar_count(reader, "numberOfEmitters", LIDAR_MAX_POINTS, &lidar->emitter_count));
    for (lidar->state_count = 1; lidar->state_count < LIDAR_MAX_STATES; lidar->state_count++) {
        TRY(measure_state(reader, lidar->state_count, &count));
        if (!count) {
            break;
        }
    }
    if ((uint64_t)lidar->state_count * lidar->emitter_count > LIDAR_MAX_POINTS) {
        return USD_FAIL(reader->prim, NULL,
                        "%u states of %u emitters are over the limit of %u in all; use fewer",
                        lidar->state_count, lidar->emitter_count, LIDAR_MAX_POINTS);
    }
    lidar->ticks_per_state = 1;
    return read_lidar_count(reader, "stateResolutionStep", LIDAR_MAX_POINTS / LIDAR_MAX_STATES,
                            &lidar->ticks_per_state);
}

/* From 15 degrees down to 10 up: in four columns if there are as many as usual, and else in one. */
static scene_emitter usual_emitter(uint32_t index, uint32_t count, uint32_t channels) {
    uint32_t rows = count == USUAL_EMITTERS ? USUAL_COLUMN : count;
    uint32_t column = index / rows;
    double elevation = rows > 1 ? -15 + 25.0 * (index % rows) / (rows - 1) : 0;
    return (scene_emitter){.azimuth = count == USUAL_EMITTERS ? -3.0 + 2 * column : 0,
                           .elevation = round(elevation * 100) / 100,
                           .channel = index % channels + 1};
}

static heddle_status read_array(lidar_reader *reader, uint32_t state, int array,
                                scene_emitter *emitters) {
    const char *name;
    const usd_value *values;
    TRY(find_array(reader, state, array, &name, &values));
    if (values && values->count != reader->lidar->emitter_count) {
        return USD_FAIL(reader->prim, name,
                        "%s has %zu entries; give it one for each of the %u "
                        "emitters, or change numberOfEmitters",
                        name, values->count, reader->lidar->emitter_count);
    }
    for (size_t index = 0; values && index < values->count; index++) {
        double number = usd_value_number(values, index);
        if (!(number >= arrays[array].least && number <= arrays[array].most)) {
            return USD_FAIL(reader->prim, name, "entry %zu of %s is %g; use %.0f to %.0f", index,
                            name, number, arrays[array].least, arrays[array].most);
        }
        if (array == FIRE_TIMES && number * reader->lidar->rate >= 1e9) {
            return USD_FAIL(reader->prim, name,
                            "entry %zu of %s is %.0f, which is after the scan ends; lower it, or "
                            "the frame rate",
                            index, name, number);
        }
        scene_emitter *own = &emitters[index];
        own->azimuth = array == AZIMUTHS ? number : own->azimuth;
        own->elevation = array == ELEVATIONS ? number : own->elevation;
        own->fire_time = array == FIRE_TIMES ? (uint32_t)number : own->fire_time;
        own->channel = array == CHANNELS ? (uint32_t)number : own->channel;
    }
    return HEDDLE_OK;
}

/* What a later state leaves out is as in the first. */
heddle_status read_emitters(lidar_reader *reader) {
    scene_lidar *lidar = reader->lidar;
    TRY(count_emitters(reader));
    uint32_t count = lidar->emitter_count;
    uint32_t channels = count;
    TRY(read_lidar_count(reader, "numberOfChannels", LIDAR_MAX_POINTS, &channels));
    scene_emitter *all =
        ARENA_NEW(&reader->load->model->memory, scene_emitter, (size_t)lidar->state_count * count);
    for (uint32_t state = 0; state < lidar->state_count; state++) {
        scene_emitter *own = all + (size_t)state * count;
        for (uint32_t index = 0; index < count; index++) {
            own[index] = state ? all[index] : usual_emitter(index, count, channels);
        }
        for (int array = 0; array < ARRAY_COUNT; array++) {
            TRY(read_array(reader, state, array, own));
        }
    }
    lidar->emitters = all;
    return HEDDLE_OK;
}
