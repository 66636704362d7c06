/* Clips that are named by a pattern, such as "./cache.###.usd", and a range of times. */
#include <string.h>

#include "usd/time/clip_sets.h"
#include "usd/value_type.h"

enum { FRAME_LIMIT = 100000, DIGIT_LIMIT = 15 };

/* OpenUSD counts in these parts of a time code, so that strides such as 0.1 add up exactly. */
static const double ticks_per_time = 10000;
static const double time_limit = 2e9;

typedef struct name_pattern {
    const char *text;
    int start; /* of the first # */
    int whole_digits, fraction_digits;
    const char *rest;
} name_pattern;

/* Hashes count where they fill a part of the file's name between dots. */
static size_t hashes_at(const char *part) {
    size_t count = strspn(part, "#");
    return !part[count] || part[count] == '.' ? count : 0;
}

static const char *find_hashes(const char *part) {
    while (part && !hashes_at(part)) {
        part = strchr(part, '.');
        part = part ? part + 1 : NULL;
    }
    return part;
}

static bool parse_pattern(const char *written, name_pattern *pattern) {
    const char *first = find_hashes(path_name(written));
    if (!first) {
        return false;
    }
    size_t whole = hashes_at(first);
    size_t fraction = first[whole] ? hashes_at(first + whole + 1) : 0;
    *pattern = (name_pattern){written, (int)(first - written), (int)whole, (int)fraction,
                              first + whole + (fraction ? fraction + 1 : 0)};
    return whole <= DIGIT_LIMIT && fraction <= DIGIT_LIMIT && !find_hashes(pattern->rest);
}

/* The whole part is cut off, and the fraction rounded. */
static const char *name_at(arena *memory, const name_pattern *pattern, double time) {
    text name = {.memory = memory};
    text_append(&name, "%.*s%0*d", pattern->start, pattern->text, pattern->whole_digits, (int)time);
    if (pattern->fraction_digits) {
        const char *number = string_format(memory, "%.*f", pattern->fraction_digits, time);
        text_append(&name, ".%s", number + strlen(number) - pattern->fraction_digits);
    }
    text_append(&name, "%s", pattern->rest);
    return name.data;
}

static double number_of(const clip_reader *reader, clip_key key) {
    const usd_value *value = reader->definition->settings[key].value;
    return value ? usd_value_number(value, 0) : NAN;
}

static heddle_status check_range(clip_reader *reader) {
    double start = number_of(reader, CLIP_TEMPLATE_START);
    double end = number_of(reader, CLIP_TEMPLATE_END);
    double stride = number_of(reader, CLIP_TEMPLATE_STRIDE);
    if (!(stride > 0)) {
        return clip_reader_reject(reader, CLIP_TEMPLATE_STRIDE,
                                  "set `double templateStride` to a positive number");
    }
    if (!(start <= end && start > -time_limit && end < time_limit)) {
        return clip_reader_reject(reader, CLIP_TEMPLATE_START,
                                  "set `double templateStartTime` and `double templateEndTime` to "
                                  "times within 2e9 of 0, with the start no later than the end");
    }
    if (fabs(number_of(reader, CLIP_TEMPLATE_ACTIVE_OFFSET)) > stride) {
        return clip_reader_reject(reader, CLIP_TEMPLATE_ACTIVE_OFFSET,
                                  "make templateActiveOffset no larger than templateStride");
    }
    if ((end - start) / stride >= FRAME_LIMIT) {
        return FAIL_AT(HEDDLE_ERROR_SCENE, reader->definition->settings[CLIP_TEMPLATE_STRIDE].place,
                       "%s: the template of the clip set \"%s\" exceeds the limit of %d files; "
                       "shorten its range or lengthen templateStride",
                       reader->prim_path, reader->definition->name, FRAME_LIMIT);
    }
    return HEDDLE_OK;
}

static void add_corner(clip_reader *reader, double ticks) {
    double time = ticks / ticks_per_time;
    ARRAY_PUSH(reader->state->memory, &reader->set.corners,
               (clip_corner){.written = time, .inner = time});
}

/* A time that has no file is passed over. */
static heddle_status add_frames(clip_reader *reader, const name_pattern *pattern) {
    double ticks = number_of(reader, CLIP_TEMPLATE_START) * ticks_per_time;
    double end = number_of(reader, CLIP_TEMPLATE_END) * ticks_per_time;
    double offset = number_of(reader, CLIP_TEMPLATE_ACTIVE_OFFSET) * ticks_per_time;
    if (!isnan(offset)) {
        add_corner(reader, ticks - fabs(offset));
    }
    for (int frame = 0; frame <= FRAME_LIMIT && ticks <= end; frame++) {
        const char *name = name_at(reader->state->working, pattern, ticks / ticks_per_time);
        active_clip clip = {.start = (ticks + (isnan(offset) ? 0 : offset)) / ticks_per_time};
        TRY(clip_reader_open(reader, clip_reader_anchor(reader, name), &clip.source));
        if (clip.source) {
            ARRAY_PUSH(reader->state->memory, &reader->set.clips, clip);
            add_corner(reader, ticks);
        }
        ticks += number_of(reader, CLIP_TEMPLATE_STRIDE) * ticks_per_time;
        reader->state->opinions++;
    }
    if (!isnan(offset)) {
        add_corner(reader, end + fabs(offset));
    }
    return HEDDLE_OK;
}

heddle_status clip_template_expand(clip_reader *reader) {
    name_pattern pattern;
    if (!parse_pattern(value_text(reader->definition->settings[CLIP_TEMPLATE].value), &pattern)) {
        return clip_reader_reject(reader, CLIP_TEMPLATE,
                                  "write templateAssetPath like \"./name.###.usd\" or "
                                  "\"./name.###.##.usd\"");
    }
    TRY(check_range(reader));
    if (reader->problem) {
        return HEDDLE_OK;
    }
    TRY(add_frames(reader, &pattern));
    return reader->set.clips.count
               ? HEDDLE_OK
               : clip_reader_reject(
                     reader, CLIP_TEMPLATE,
                     "no file matches templateAssetPath, so correct it or its range");
}
