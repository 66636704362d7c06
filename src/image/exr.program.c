/* heddle-read-exr: decodes the file that is its standard input, and appends an exr_answer to it.
 * An answer that is missing or short means a damaged file. The process ends at once, so it frees
 * nothing. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <tinyexr.h>

#include "image/formats.h"

enum { ABSENT = -1, MOST_NUMBERS = 1U << 30U, PIXELS_PER_SECOND = 1U << 20U, SPARE_SECONDS = 2 };

typedef struct exr_source {
    const unsigned char *bytes;
    size_t size;
    EXRHeader header;
    int channels[4]; /* the file's for red, green, blue and alpha; or ABSENT */
    exr_answer answer;
} exr_source;

static int find_channel(const EXRHeader *header, const char *layer, int length, const char *name) {
    char wanted[sizeof header->channels->name + 2];
    snprintf(wanted, sizeof wanted, "%.*s%s", length, layer, name);
    for (int index = 0; index < header->num_channels; index++) {
        if (strcmp(header->channels[index].name, wanted) == 0) {
            return index;
        }
    }
    return ABSENT;
}

/* The first `length` letters of `layer` are what the names of its channels start with. */
static bool choose_layer(exr_source *source, const char *layer, int length) {
    static const char *const names[] = {"R", "G", "B", "A"};
    const EXRHeader *header = &source->header;
    int *channels = source->channels;
    for (int index = 0; index < 4; index++) {
        channels[index] = find_channel(header, layer, length, names[index]);
    }
    if (header->num_channels == 1) {
        memcpy(channels, (int[]){0, 0, 0, ABSENT}, sizeof source->channels);
    } else if (channels[0] == ABSENT) {
        channels[0] = channels[1] = channels[2] = find_channel(header, layer, length, "Y");
    }
    return channels[0] != ABSENT;
}

static const char *choose_channels(exr_source *source) {
    EXRHeader *header = &source->header;
    bool is_chosen = choose_layer(source, "", 0);
    for (int index = 0; index < header->num_channels; index++) {
        const EXRChannelInfo *channel = &header->channels[index];
        const char *dot = strrchr(channel->name, '.');
        if (!is_chosen && dot) {
            is_chosen = choose_layer(source, channel->name, (int)(dot + 1 - channel->name));
        }
        if (channel->x_sampling != 1 || channel->y_sampling != 1) {
            return "it has subsampled channels; save it as RGB";
        }
        if (header->pixel_types[index] == TINYEXR_PIXELTYPE_HALF) {
            header->requested_pixel_types[index] = TINYEXR_PIXELTYPE_FLOAT;
        }
    }
    return is_chosen ? NULL : "it has no channel named R or Y; save it as RGB";
}

/* Gives the problem, or NULL. */
static const char *read_header(exr_source *source) {
    EXRHeader *header = &source->header;
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, source->bytes, source->size) != TINYEXR_SUCCESS) {
        _exit(EXIT_FAILURE);
    }
    if (version.multipart || version.non_image) {
        return "it is a deep or multi-part EXR file; save one flat part";
    }
    const char *complaint = NULL;
    if (ParseEXRHeaderFromMemory(header, &version, source->bytes, source->size, &complaint)) {
        if (!complaint || !strstr(complaint, "compression type")) {
            _exit(EXIT_FAILURE);
        }
        return "its compression is not supported; save it with ZIP, ZIPS, PIZ, RLE or none";
    }
    exr_answer *answer = &source->answer;
    answer->width = (int64_t)header->data_window.max_x - header->data_window.min_x + 1;
    answer->height = (int64_t)header->data_window.max_y - header->data_window.min_y + 1;
    if (header->tiled && !image_size_is_allowed(header->tile_size_x, header->tile_size_y)) {
        _exit(EXIT_FAILURE);
    }
    if (image_size_is_allowed(answer->width, answer->height) &&
        answer->width * answer->height * header->num_channels > MOST_NUMBERS) {
        return "it holds more than 2^30 numbers; save only R, G, B and A";
    }
    return choose_channels(source);
}

static float read_number(const exr_source *source, const EXRTile *tile, int channel, int64_t at) {
    int chosen = source->channels[channel];
    if (chosen == ABSENT) {
        return channel == 3 ? 1 : 0;
    }
    const void *plane = tile->images[chosen];
    return source->header.pixel_types[chosen] == TINYEXR_PIXELTYPE_UINT
               ? (float)((const uint32_t *)plane)[at]
               : ((const float *)plane)[at];
}

static void copy_tile(const exr_source *source, const EXRTile *tile, int64_t pitch, float *pixels) {
    const exr_answer *size = &source->answer;
    int64_t left = (int64_t)tile->offset_x * source->header.tile_size_x;
    int64_t top = (int64_t)tile->offset_y * source->header.tile_size_y;
    if (left < 0 || top < 0 || left + tile->width > size->width ||
        top + tile->height > size->height) {
        _exit(EXIT_FAILURE);
    }
    for (int64_t row = 0; row < tile->height; row++) {
        float *out = pixels + ((top + row) * size->width + left) * 4;
        for (int64_t number = 0; number < (int64_t)tile->width * 4; number++) {
            out[number] = read_number(source, tile, (int)(number % 4), row * pitch + number / 4);
        }
    }
}

static bool write_pixels(exr_source *source, FILE *output) {
    EXRHeader *header = &source->header;
    size_t count = (size_t)(source->answer.width * source->answer.height);
    header->line_order = 0; /* only the order of blocks, but tinyexr would turn the picture over */
    EXRImage image;
    InitEXRImage(&image);
    float *pixels = calloc(count, 4 * sizeof *pixels);
    bool is_read =
        pixels && !LoadEXRImageFromMemory(&image, header, source->bytes, source->size, NULL);
    if (is_read && !header->tiled) {
        EXRTile whole = {.images = image.images, .width = image.width, .height = image.height};
        copy_tile(source, &whole, whole.width, pixels);
    }
    for (int tile = 0; is_read && header->tiled && tile < image.num_tiles; tile++) {
        copy_tile(source, &image.tiles[tile], header->tile_size_x, pixels);
    }
    is_read = is_read && fwrite(pixels, 4 * sizeof *pixels, count, output) == count;
    free(pixels);
    return is_read;
}

/* The hard limit is left alone, as it could not be raised again. */
static void limit_time(rlim_t seconds) {
    struct rlimit limit;
    getrlimit(RLIMIT_CPU, &limit);
    limit.rlim_cur = seconds < limit.rlim_max ? seconds : limit.rlim_max;
    setrlimit(RLIMIT_CPU, &limit);
}

int main(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* The host may have blocked or ignored the signal that ends a decoder that loops. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGXCPU, SIG_DFL);
    limit_time(SPARE_SECONDS);
    exr_source source = {.size = (size_t)lseek(STDIN_FILENO, 0, SEEK_END)};
    source.bytes = mmap(NULL, source.size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    FILE *output = fdopen(STDIN_FILENO, "a");
    if (source.bytes == MAP_FAILED || !output) {
        _exit(EXIT_FAILURE);
    }
    exr_answer *answer = &source.answer;
    const char *problem = read_header(&source);
    snprintf(answer->problem, sizeof answer->problem, "%s", problem ? problem : "");
    bool is_done = fwrite(answer, sizeof *answer, 1, output) == 1;
    if (is_done && !problem && image_size_is_allowed(answer->width, answer->height)) {
        limit_time(SPARE_SECONDS + (rlim_t)(answer->width * answer->height / PIXELS_PER_SECOND));
        is_done = write_pixels(&source, output);
    }
    _exit(is_done && fflush(output) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
