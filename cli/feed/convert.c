#include "feed/convert.h"

#include <inttypes.h>
#include <math.h>

#include "formats/numbers.h"

typedef struct conversion {
    const fed_images *images;
    const feed_target *target;
    int channels;                    /* of the file */
    double source_full, target_full; /* the levels that mean white, or opaque */
    bool is_scaled;          /* from one of those to the other; else numbers stay as they are */
    double (*curve)(double); /* for scaled colours, but not their alpha; or NULL */
} conversion;

static int64_t count_pixels(const fed_images *images) {
    return images->shape[AXIS_ENV] * images->shape[AXIS_ROW] * images->shape[AXIS_COLUMN];
}

static void read_pixel(const fed_images *images, int64_t index, double lanes[4]) {
    const unsigned char *pixel = images->file->data;
    for (int axis = AXIS_COLUMN; axis >= AXIS_ENV; axis--) {
        pixel += index % images->shape[axis] * images->strides[axis];
        index /= images->shape[axis];
    }
    for (int64_t channel = 0; channel < images->shape[AXIS_CHANNEL]; channel++) {
        lanes[channel] =
            number_read(images->file->type, pixel + channel * images->strides[AXIS_CHANNEL]);
    }
}

static bool holds_fractions(const fed_images *images) {
    for (int64_t index = 0; index < count_pixels(images); index++) {
        double lanes[4] = {0};
        read_pixel(images, index, lanes);
        for (int channel = 0; channel < 4; channel++) {
            if (!(lanes[channel] >= 0 && lanes[channel] <= 1)) {
                return false;
            }
        }
    }
    return true;
}

/* Colours are scaled between the two ranges. Distances and ids never are. */
static conversion plan(const fed_images *images, const feed_target *target) {
    const array_file *file = images->file;
    bool is_to_bytes = is_unsigned_of(target->type, 8), is_real = file->type.code == kDLFloat;
    conversion job = {.images = images,
                      .target = target,
                      .channels = (int)images->shape[AXIS_CHANNEL],
                      .source_full = file->format == ARRAY_PNG ? ldexp(1, file->type.bits) - 1 : 1,
                      .target_full = is_to_bytes ? 255 : 1};
    if (target->channels < 3 || !(is_to_bytes || target->type.code == kDLFloat)) {
        return job;
    }
    if (file->format == ARRAY_PNG || (is_unsigned_of(file->type, 8) && !is_to_bytes)) {
        job.is_scaled = true;
        job.source_full = ldexp(1, file->type.bits) - 1;
        job.curve = target->is_linear_light ? srgb_decode : NULL;
    } else if (is_to_bytes && is_real) {
        job.is_scaled = file->format == ARRAY_EXR || holds_fractions(images);
        job.curve = file->format == ARRAY_EXR ? srgb_encode : NULL;
    }
    return job;
}

static double convert_level(const conversion *job, double number, bool is_alpha) {
    if (!job->is_scaled) {
        return number;
    }
    number /= job->source_full;
    number = job->curve && !is_alpha ? job->curve(number) : number;
    return job->target_full == 1 ? number : rint(fmin(fmax(number, 0), 1) * job->target_full);
}

static bool are_same(double left, double right) {
    return left == right || (isnan(left) && isnan(right));
}

/* Gray spreads to three colours, and a missing alpha is opaque. The other way, channels may go only
 * if they say nothing. False if they do. */
static bool convert_pixel(const conversion *job, const double in[4], double out[4]) {
    int from = job->channels, to = job->target->channels;
    bool has_alpha = from == 4 || (from == 2 && job->images->file->format != ARRAY_NPY);
    int colors = from - has_alpha;
    for (int channel = 0; channel < to; channel++) {
        int source = from == to ? channel : channel == 3 ? from - 1 : colors == 1 ? 0 : channel;
        out[channel] = channel == 3 && !has_alpha ? job->target_full
                                                  : convert_level(job, in[source], channel == 3);
    }
    if (from == to) {
        return true;
    }
    bool keeps_colors =
        to == 1 ? colors == 1 || (colors == 3 && are_same(in[0], in[1]) && are_same(in[0], in[2]))
                : to >= 3 && colors != 2;
    return keeps_colors && (to == 4 || !has_alpha || in[from - 1] == job->source_full);
}

static bool refuse_number(const conversion *job, int64_t index, double number) {
    const fed_images *images = job->images;
    return FAIL(
        "%s holds %.9g at row %" PRId64 ", column %" PRId64 ", which the %s image %s "
        "cannot hold; %s",
        images->file->path, number, index / images->shape[AXIS_COLUMN] % images->shape[AXIS_ROW],
        index % images->shape[AXIS_COLUMN], name_dtype(job->target->type).text, job->target->name,
        is_unsigned_of(job->target->type, 8)
            ? "give whole numbers from 0 to 255, or fractions from 0 to 1"
            : "convert the file to that type first");
}

bool feed_convert(const fed_images *images, const feed_target *target, unsigned char *out) {
    const conversion job = plan(images, target);
    for (int64_t index = 0; index < count_pixels(images); index++) {
        double lanes[4] = {0}, converted[4];
        read_pixel(images, index, lanes);
        if (!convert_pixel(&job, lanes, converted)) {
            return FAIL("%s has %d channels that differ, and %s has %d; save it with %d",
                        images->file->path, job.channels, target->name, target->channels,
                        target->channels);
        }
        for (int channel = 0; channel < target->channels; channel++, out += target->type.bits / 8) {
            if (!number_write(target->type, converted[channel], out)) {
                return refuse_number(&job, index, converted[channel]);
            }
        }
    }
    return true;
}
