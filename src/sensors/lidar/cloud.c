#include "sensors/lidar/cloud.h"

#define SOURCE_NAME "PointCloud"
#define SINGLE {kDLFloat, 32, 1}
#define WORD {kDLUInt, 32, 1}
#define BYTE {kDLUInt, 8, 1}
#define LONG_WORD {kDLUInt, 64, 1}

enum { POINTS = -1 }; /* in a shape: the capacity */

static const struct {
    const char *param_name;
    element_type element;
    int rank;
    int shape[2];
} fields[CLOUD_FIELD_COUNT] = {
    [CLOUD_COUNTS] = {NULL, {kDLInt, 32, 1}, 1, {1}},
    [CLOUD_COORDINATES] = {NULL, SINGLE, 2, {3, POINTS}},
    [CLOUD_FLAGS] = {NULL, BYTE, 1, {POINTS}},
    [CLOUD_INTENSITY] = {NULL, SINGLE, 1, {POINTS}},
    [CLOUD_TIME] = {NULL, {kDLInt, 32, 1}, 1, {POINTS}},
    [CLOUD_EMITTER] = {NULL, WORD, 1, {POINTS}},
    [CLOUD_CHANNEL] = {NULL, WORD, 1, {POINTS}},
    [CLOUD_TICK] = {NULL, WORD, 1, {POINTS}},
    [CLOUD_MATERIAL] = {NULL, WORD, 1, {POINTS}},
    [CLOUD_ECHO] = {NULL, BYTE, 1, {POINTS}},
    [CLOUD_STATE] = {NULL, BYTE, 1, {POINTS}},
    [CLOUD_OBJECT] = {NULL, WORD, 2, {POINTS, 4}},
    [CLOUD_NORMAL] = {NULL, SINGLE, 2, {POINTS, 3}},
    [CLOUD_VELOCITY] = {NULL, SINGLE, 2, {POINTS, 3}},
    [CLOUD_FRAME_ID] = {"frameId", LONG_WORD, 0, {0}},
    [CLOUD_TIMESTAMP] = {"timestampNs", LONG_WORD, 0, {0}},
    [CLOUD_START_TIME] = {"frameStartTimeStampNs", LONG_WORD, 0, {0}},
    [CLOUD_END_TIME] = {"frameEndTimeStampNs", LONG_WORD, 0, {0}},
    [CLOUD_TO_WORLD] = {"modelToAppTransform", SINGLE, 2, {4, 4}},
    [CLOUD_START_POSITION] = {"frameStartPosM", SINGLE, 1, {3}},
    [CLOUD_END_POSITION] = {"frameEndPosM", SINGLE, 1, {3}},
    [CLOUD_START_ORIENTATION] = {"frameStartOrientation", SINGLE, 1, {4}},
    [CLOUD_END_ORIENTATION] = {"frameEndOrientation", SINGLE, 1, {4}},
};

typedef ARRAY(output_field) field_list;

static const char *name_of(uint32_t field) {
    return field < CLOUD_CHANNEL_COUNT ? lidar_channel_names[field] : fields[field].param_name;
}

uint32_t find_cloud_field(const char *name) {
    uint32_t field = 0;
    while (field < CLOUD_FIELD_COUNT && !string_equal(name, name_of(field))) {
        field++;
    }
    return field;
}

static output_field describe_field(uint32_t field, uint32_t capacity) {
    output_field made = {.name = name_of(field),
                         .form = {.element = fields[field].element, .rank = fields[field].rank},
                         .is_param = field >= CLOUD_CHANNEL_COUNT};
    for (int axis = 0; axis < made.form.rank; axis++) {
        int length = fields[field].shape[axis];
        made.form.shape[axis] = length == POINTS ? (int64_t)capacity : length;
    }
    return made;
}

static void add_constant(arena *memory, field_list *list, const char *name, uint8_t bits,
                         uint32_t value) {
    const uint16_t narrow = (uint16_t)value;
    const output_field added = {.name = name,
                                .form = {.element = {kDLUInt, bits, 1}},
                                .is_param = true,
                                .constant = bits == 16 ? arena_copy(memory, &narrow, sizeof narrow)
                                                       : arena_copy(memory, &value, sizeof value)};
    ARRAY_PUSH(memory, list, added);
}

heddle_status lidar_describe_output(const scene_product *product, const usd_prim *variable,
                                    const char *source_name, arena *memory,
                                    output_form *described) {
    if (!string_equal(source_name, SOURCE_NAME)) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "a lidar does not give \"%s\"; it gives " SOURCE_NAME,
                    source_name);
    }
    const scene_lidar *lidar = product->lidar;
    uint32_t capacity = lidar->tick_count * lidar->emitter_count * lidar->return_count;
    uint32_t channels;
    TRY(read_lidar_channels(variable, memory, &channels, &(string_list){0}));
    field_list list = {0};
    for (uint32_t field = 0; field < CLOUD_FIELD_COUNT; field++) {
        if (field >= CLOUD_CHANNEL_COUNT || channels >> field & 1U) {
            ARRAY_PUSH(memory, &list, describe_field(field, capacity));
        }
    }
    add_constant(memory, &list, "maxPoints", 32, capacity);
    add_constant(memory, &list, "modality", 32, 1);
    add_constant(memory, &list, "coordsType", 32, lidar->is_spherical);
    add_constant(memory, &list, "compactionType", 32, lidar->keeps_invalid ? 1 : 2);
    add_constant(memory, &list, "frameOfReference", 16, lidar->frame);
    add_constant(memory, &list, "motionCompensationState", 16, lidar->is_compensated);
    *described = (output_form){.fields = list.items,
                               .field_count = list.count,
                               .name = SOURCE_NAME,
                               .doc = "A lidar's returns, of which the first Counts[0] are new"};
    return HEDDLE_OK;
}
