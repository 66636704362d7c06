/* OmniLidar prims, and the channels that their RenderVars ask for. */
#include "scene/lidar.h"

#include <math.h>

#define FRAME_RATE "omni:sensor:frameRate"
/* Scans a second. A scan's times must fit an int32 of nanoseconds. */
#define SLOWEST_RATE 0.5
#define FASTEST_RATE 1e6

#define CHANNELS_IN_WORDS                                                                          \
    "it has Coordinates, Intensity, TimeOffsetNs, EmitterId, ChannelId, TickId, MaterialId, "      \
    "EchoId, TickState, ObjectId, HitNormal and Velocity"

const char *const lidar_channel_names[] = {"Counts",       "Coordinates", "Flags",     "Intensity",
                                           "TimeOffsetNs", "EmitterId",   "ChannelId", "TickId",
                                           "MaterialId",   "EchoId",      "TickState", "ObjectId",
                                           "HitNormal",    "Velocity",    NULL};

heddle_status check_lidar_channel(const char *name) {
    return is_listed(name, lidar_channel_names)
               ? HEDDLE_OK
               : FAIL(HEDDLE_ERROR_ARGUMENT,
                      "a PointCloud has no channel \"%s\"; " CHANNELS_IN_WORDS, name);
}

heddle_status read_lidar_channels(const usd_prim *variable, arena *memory, uint32_t *channels,
                                  string_list *unknown) {
    static const char *const usual[] = {"Coordinates", "Intensity", "TimeOffsetNs"};
    const usd_value *listed =
        variable ? usd_property_value(usd_prim_property(variable, "channels")) : NULL;
    if (listed && listed->scalar != USD_SCALAR_TEXT) {
        return USD_FAIL(variable, "channels", "channels must be a token[] of names");
    }
    const string_list wanted = {.items = (const char **)(listed ? listed->data : usual),
                                .count = listed ? listed->count : COUNT_OF(usual)};
    *channels = 0;
    for (uint32_t channel = 0; lidar_channel_names[channel]; channel++) {
        const char *name = lidar_channel_names[channel];
        bool always_comes = string_equal(name, "Counts") || string_equal(name, "Flags");
        *channels |= (always_comes || string_list_contains(&wanted, name) ? 1U : 0U) << channel;
    }
    for (size_t index = 0; index < wanted.count; index++) {
        if (!is_listed(wanted.items[index], lidar_channel_names)) {
            ARRAY_PUSH(memory, unknown, wanted.items[index]);
        }
    }
    return HEDDLE_OK;
}

static heddle_status omit_unknown_channels(loader *load, const usd_prim *variable) {
    uint32_t channels;
    string_list unknown = {0};
    TRY(read_lidar_channels(variable, &load->scratch, &channels, &unknown));
    for (size_t index = 0; index < unknown.count; index++) {
        omit(load, variable,
             "a PointCloud has no channel \"%.80s\", so it is dropped; " CHANNELS_IN_WORDS,
             unknown.items[index]);
    }
    return HEDDLE_OK;
}

/* ---- Attributes ---- */

const char *lidar_attribute(lidar_reader *reader, const char *name) {
    const char *full = string_format(&reader->load->scratch, LIDAR_PREFIX "%s", name);
    string_map_put(&reader->load->scratch, &reader->asked, full, reader);
    return full;
}

heddle_status read_lidar_count(lidar_reader *reader, const char *name, uint32_t most,
                               uint32_t *count) {
    const char *full = lidar_attribute(reader, name);
    double number = *count;
    TRY(usd_read_numbers(reader->prim, full, 1, &number));
    if (has_value(reader->prim, full) &&
        !(number >= 1 && number <= most && number == floor(number))) {
        return USD_FAIL(reader->prim, full, "%s must be a whole number from 1 to %u", full, most);
    }
    *count = (uint32_t)number;
    return HEDDLE_OK;
}

static heddle_status read_size_of(lidar_reader *reader, const char *name, double fallback,
                                  double *size) {
    *size = fallback;
    return read_not_negative(reader->prim, lidar_attribute(reader, name), size);
}

static heddle_status read_flag(lidar_reader *reader, const char *name, bool *flag) {
    double number = *flag;
    TRY(usd_read_numbers(reader->prim, lidar_attribute(reader, name), 1, &number));
    *flag = number != 0;
    return HEDDLE_OK;
}

/* The first of the two is the default. */
static heddle_status read_either(lidar_reader *reader, const char *name, const char *first,
                                 const char *second, bool *is_first) {
    int chosen = 0;
    TRY(read_choice(reader->prim, lidar_attribute(reader, name),
                    (const char *[]){first, second, NULL}, &chosen));
    *is_first = chosen == 0;
    return HEDDLE_OK;
}

static bool has_attribute(const lidar_reader *reader, const char *name) {
    return has_value(reader->prim, string_format(&reader->load->scratch, LIDAR_PREFIX "%s", name));
}

/* ---- The scan ---- */

static heddle_status read_rate(lidar_reader *reader) {
    double ratio[2] = {10, 1};
    const char *name = FRAME_RATE;
    string_map_put(&reader->load->scratch, &reader->asked, name, reader);
    TRY(read_finite(reader->prim, name, 2, ratio));
    if (!has_value(reader->prim, name) && has_attribute(reader, "scanRateBaseHz")) {
        name = lidar_attribute(reader, "scanRateBaseHz");
        TRY(read_finite(reader->prim, name, 1, ratio));
    }
    reader->lidar->rate = ratio[0] / ratio[1];
    if (!(reader->lidar->rate >= SLOWEST_RATE && reader->lidar->rate <= FASTEST_RATE)) {
        return USD_FAIL(reader->prim, name, "%s must give from 0.5 to 1e6 scans a second", name);
    }
    return HEDDLE_OK;
}

/* Older files give ticks a second, under either of two names. */
static heddle_status read_ticks(lidar_reader *reader, bool is_rotary, double *ticks) {
    *ticks = is_rotary ? 3600 : 1;
    if (is_rotary && has_attribute(reader, "rotPatternFiringResDeg")) {
        double degrees = 1;
        TRY(read_positive(reader->prim, lidar_attribute(reader, "rotPatternFiringResDeg"),
                          &degrees));
        *ticks = 360 / degrees;
    } else {
        double per_second = *ticks * reader->lidar->rate;
        TRY(read_positive(reader->prim, lidar_attribute(reader, "reportRateBaseHz"), &per_second));
        TRY(read_positive(reader->prim, lidar_attribute(reader, "patternFiringRateHz"),
                          &per_second));
        *ticks = per_second / reader->lidar->rate;
    }
    *ticks = fmax(1, round(*ticks));
    return HEDDLE_OK;
}

static heddle_status read_scan(lidar_reader *reader) {
    scene_lidar *lidar = reader->lidar;
    bool is_rotary;
    bool is_clockwise;
    double ticks;
    TRY(read_rate(reader));
    TRY(read_either(reader, "scanType", "ROTARY", "SOLID_STATE", &is_rotary));
    TRY(read_either(reader, "rotationDirection", "CW", "CCW", &is_clockwise));
    TRY(read_ticks(reader, is_rotary, &ticks));
    TRY(read_emitters(reader));
    lidar->return_count = 2;
    TRY(read_lidar_count(reader, "maxReturns", LIDAR_MAX_RETURNS, &lidar->return_count));
    if (ticks * lidar->emitter_count * lidar->return_count > LIDAR_MAX_POINTS) {
        return USD_FAIL(reader->prim, NULL,
                        "%g ticks of %u emitters with %u returns are over the limit of %u points "
                        "in a scan; raise rotPatternFiringResDeg, or use fewer emitters",
                        ticks, lidar->emitter_count, lidar->return_count, LIDAR_MAX_POINTS);
    }
    lidar->tick_count = (uint32_t)ticks;
    lidar->turn_per_tick = is_rotary ? (is_clockwise ? -360 : 360) / ticks : 0;
    return read_finite(reader->prim, lidar_attribute(reader, "startAzimuthOffsetDeg"), 1,
                       &lidar->first_azimuth);
}

static heddle_status read_azimuths(lidar_reader *reader) {
    double start = 0;
    double end = 360;
    TRY(read_finite(reader->prim, lidar_attribute(reader, "validStartAzimuthDeg"), 1, &start));
    TRY(read_finite(reader->prim, lidar_attribute(reader, "validEndAzimuthDeg"), 1, &end));
    double span = end - start;
    reader->lidar->valid_start = remainder(start, 360);
    reader->lidar->valid_span = span >= 360 ? 360 : span - 360 * floor(span / 360);
    return HEDDLE_OK;
}

static heddle_status read_optics(lidar_reader *reader) {
    scene_lidar *lidar = reader->lidar;
    TRY(read_size_of(reader, "nearRangeM", 0.3, &lidar->near));
    TRY(read_size_of(reader, "farRangeM", 200, &lidar->far));
    if (lidar->near >= lidar->far) {
        return USD_FAIL(reader->prim, LIDAR_PREFIX "farRangeM",
                        "farRangeM is %g; make it more than nearRangeM, which is %g", lidar->far,
                        lidar->near);
    }
    TRY(read_size_of(reader, "rangeAccuracyM", 0.02, &lidar->accuracy));
    TRY(read_size_of(reader, "rangeResolutionM", 0, &lidar->resolution));
    TRY(read_size_of(reader, "minDistBetweenEchosM", 0.4, &lidar->echo_gap));
    TRY(read_size_of(reader, "divergenceHorDeg", 0, &lidar->divergence[0]));
    TRY(read_size_of(reader, "divergenceVerDeg", 0, &lidar->divergence[1]));
    if (fmax(lidar->divergence[0], lidar->divergence[1]) > 90) {
        return USD_FAIL(reader->prim, NULL,
                        "divergenceHorDeg and divergenceVerDeg may be 90 at most");
    }
    TRY(read_size_of(reader, "intensityScalePercent", 100, &lidar->intensity_percent));
    lidar->intensity_range = 10;
    return read_positive(reader->prim, "heddle:intensityRangeM", &lidar->intensity_range);
}

/* ---- The output ---- */

static heddle_status read_frame(lidar_reader *reader) {
    static const char *const frames[] = {"SENSOR", "WORLD", "CUSTOM", NULL};
    int frame = LIDAR_IN_SENSOR;
    TRY(read_choice(reader->prim, lidar_attribute(reader, "outputFrameOfReference"), frames,
                    &frame));
    reader->lidar->frame = (lidar_frame)frame;
    if (frame != LIDAR_IN_CUSTOM) {
        return HEDDLE_OK;
    }
    const char *name = lidar_attribute(reader, "customFrameOfReferenceTrafo");
    const usd_value *numbers = NULL;
    TRY(usd_read_array(reader->prim, name, 1, &numbers));
    for (size_t index = 0; numbers && index < 6; index++) {
        if (numbers->count != 6 || !is_in_range(usd_value_number(numbers, index))) {
            return USD_FAIL(reader->prim, name,
                            "%s must be [x, y, z, roll, pitch, yaw], all finite", name);
        }
        reader->lidar->mounting[index] = usd_value_number(numbers, index);
    }
    return HEDDLE_OK;
}

/* Where an attribute has an older name, the newer one counts. */
static heddle_status read_output(lidar_reader *reader) {
    scene_lidar *lidar = reader->lidar;
    bool is_raw;
    bool accumulates = true;
    TRY(read_frame(reader));
    TRY(read_either(reader, "elementsCoordsType", "SPHERICAL", "CARTESIAN", &lidar->is_spherical));
    TRY(read_either(reader, "outputMotionCompensationState", "NONCOMPENSATED", "COMPENSATED",
                    &is_raw));
    lidar->is_compensated = !is_raw;
    TRY(read_flag(reader, "skipDroppingInvalidPoints", &lidar->keeps_invalid));
    TRY(read_flag(reader, "includeInvalidPoints", &lidar->keeps_invalid));
    TRY(read_flag(reader, "accumulateOutputs", &accumulates));
    lidar->is_partial = !accumulates;
    TRY(read_flag(reader, "partialOutputs", &lidar->is_partial));
    TRY(read_flag(reader, "instantLidar", &lidar->is_instant));
    lidar->is_partial = lidar->is_partial && !lidar->is_instant;
    return HEDDLE_OK;
}

/* Some only describe the lidar, and a 0 asks for no effect. */
static bool changes_nothing(const char *name, const usd_value *value) {
    if (string_starts_with(name, "omni:sensor:model") ||
        string_equal(name, "omni:sensor:marketName")) {
        return true;
    }
    if (value->scalar == USD_SCALAR_TEXT && value->count == 1) {
        static const char *const plain[] = {"", "IDEALIZED", "LINEAR", "NORMALIZATION", NULL};
        return is_listed(*(const char *const *)value->data, plain);
    }
    return is_neutral(value, 0);
}

/* A cloud has one place for each emitter of each tick. */
static void omit_shifting_times(const lidar_reader *reader) {
    const scene_lidar *lidar = reader->lidar;
    size_t count = lidar->is_partial ? (size_t)lidar->state_count * lidar->emitter_count : 0;
    for (size_t index = lidar->emitter_count; index < count; index++) {
        if (lidar->emitters[index].fire_time !=
            lidar->emitters[index % lidar->emitter_count].fire_time) {
            omit(reader->load, reader->prim,
                 "with partialOutputs, an emitter that fires at the same tick of two scans within "
                 "one step gives only the first point; give all states the same fireTimeNs");
            return;
        }
    }
}

static void omit_late_beams(const lidar_reader *reader) {
    const scene_lidar *lidar = reader->lidar;
    for (size_t index = 0;
         !lidar->is_instant && index < (size_t)lidar->state_count * lidar->emitter_count; index++) {
        if (lidar->emitters[index].fire_time * lidar->rate * lidar->tick_count > 1e9) {
            omit(reader->load, reader->prim,
                 "a fireTimeNs is longer than a tick, so the last beams would fire after their "
                 "scan; they fire at its end");
            return;
        }
    }
}

static void omit_the_rest(lidar_reader *reader) {
    const string_list known = string_map_keys(&reader->load->scratch, &reader->asked);
    for (size_t index = 0; index < usd_prim_property_count(reader->prim); index++) {
        const usd_property *property = usd_prim_property_at(reader->prim, index);
        const char *name = usd_property_name(property);
        const usd_value *value = usd_property_value(property);
        if (!value || !string_starts_with(name, "omni:sensor:") ||
            string_map_get(&reader->asked, name)) {
            continue;
        }
        const char *meant = find_misspelt(name, known.items, known.count);
        if (meant) {
            omit(reader->load, reader->prim, "%s is ignored; the nearest that counts is %s", name,
                 meant);
        } else if (!changes_nothing(name, value)) {
            omit(reader->load, reader->prim, "%s is ignored", name);
        }
    }
}

heddle_status read_lidar(loader *load, const usd_prim *prim, scene_product *product) {
    lidar_reader reader = {load, prim, ARENA_NEW(&load->model->memory, scene_lidar, 1), {0}};
    TRY(read_scan(&reader));
    TRY(read_azimuths(&reader));
    TRY(read_optics(&reader));
    TRY(read_output(&reader));
    omit_shifting_times(&reader);
    omit_late_beams(&reader);
    omit_the_rest(&reader);
    omit_misspelt_settings(load, prim, "a lidar");
    for (size_t index = 0; index < product->variables.count; index++) {
        TRY(omit_unknown_channels(load, product->variables.items[index]));
    }
    product->lidar = reader.lidar;
    return HEDDLE_OK;
}
