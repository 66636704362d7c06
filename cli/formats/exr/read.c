/* Reading an OpenEXR picture with tinyexr. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tinyexr.h>

#include "formats/array_file.h"

enum { LANE_BYTES = 4, DECODING_SECONDS = 60 };

typedef struct exr_source {
    const file_bytes *file;
    EXRHeader header;
    int channels[4]; /* the file's, in the picture's order */
    int channel_count;
} exr_source;

/* ---- The header ---- */

static bool take_channel(exr_source *source, const char *layer, size_t length, char letter) {
    for (int index = 0; index < source->header.num_channels; index++) {
        const char *name = source->header.channels[index].name;
        if (strncmp(name, layer, length) == 0 && name[length] == letter && !name[length + 1]) {
            source->channels[source->channel_count++] = index;
            return true;
        }
    }
    return false;
}

/* A layer's channels are named "layer.R" and so on. The first `length` letters give the layer. */
static bool take_layer(exr_source *source, const char *layer, size_t length) {
    static const char *const sets[] = {"RGBA", "RGB", "XYZ", "RG", "YA", "Y"};
    for (size_t index = 0; index < COUNT_OF(sets); index++) {
        const char *letter = sets[index];
        source->channel_count = 0;
        while (*letter && take_channel(source, layer, length, *letter)) {
            letter++;
        }
        if (!*letter) {
            return true;
        }
    }
    return false;
}

static bool choose_channels(exr_source *source, array_file *array) {
    const EXRHeader *header = &source->header;
    const char *first = header->channels[0].name, *dot = strrchr(first, '.');
    size_t length = dot ? (size_t)(dot + 1 - first) : 0;
    bool is_one_layer = true;
    for (int index = 0; index < header->num_channels; index++) {
        const EXRChannelInfo *channel = &header->channels[index];
        is_one_layer = is_one_layer && strncmp(channel->name, first, length) == 0;
        if (channel->x_sampling != 1 || channel->y_sampling != 1) {
            return FAIL("%s has subsampled channels; save it as RGB", array->path);
        }
    }
    if (header->num_channels == 1) {
        source->channel_count = 1;
    } else if (!take_layer(source, "", 0) && !(is_one_layer && take_layer(source, first, length))) {
        return FAIL("%s has %d channels, and it is not clear which to feed; save one channel, or "
                    "one layer of R, G, B and perhaps A",
                    array->path, header->num_channels);
    }
    bool is_integer = header->pixel_types[source->channels[0]] == TINYEXR_PIXELTYPE_UINT;
    for (int index = 0; index < source->channel_count; index++) {
        if ((header->pixel_types[source->channels[index]] == TINYEXR_PIXELTYPE_UINT) !=
            is_integer) {
            return FAIL("%s mixes integer and floating-point channels; save one kind", array->path);
        }
    }
    array->type = (DLDataType){is_integer ? kDLUInt : kDLFloat, 8 * LANE_BYTES, 1};
    return true;
}

static bool read_header(exr_source *source, array_file *array) {
    const file_bytes *file = source->file;
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, file->data, file->size) != TINYEXR_SUCCESS) {
        return array_file_refuse_damage(array, "it has no known version");
    }
    if (version.multipart || version.non_image) {
        return FAIL("%s is a deep or multi-part EXR; save one flat part", array->path);
    }
    const char *complaint = NULL;
    int status =
        ParseEXRHeaderFromMemory(&source->header, &version, file->data, file->size, &complaint);
    bool is_read = status == TINYEXR_SUCCESS && source->header.num_channels > 0;
    if (!is_read && complaint && strstr(complaint, "compression type")) {
        console_error("%s has a compression that --feed does not read; save it with ZIP, ZIPS, "
                      "PIZ, RLE or none",
                      array->path);
    } else if (!is_read) {
        array_file_refuse_damage(array, "its header cannot be read");
    }
    FreeEXRErrorMessage(complaint);
    return is_read && choose_channels(source, array);
}

/* ---- The pixels ---- */

/* Interleaves one tile's planes, whose rows are `pitch` long. What lies outside the display window
 * is dropped. */
static void place(const exr_source *source, const EXRTile *tile, int64_t pitch,
                  const array_file *array, unsigned char *pixels) {
    const EXRHeader *header = &source->header;
    int64_t left = (int64_t)header->data_window.min_x - header->display_window.min_x +
                   (int64_t)tile->offset_x * header->tile_size_x;
    int64_t top = (int64_t)header->data_window.min_y - header->display_window.min_y +
                  (int64_t)tile->offset_y * header->tile_size_y;
    for (int64_t y = top < 0 ? -top : 0; y < tile->height && top + y < array->shape[0]; y++) {
        for (int64_t x = left < 0 ? -left : 0; x < tile->width && left + x < array->shape[1]; x++) {
            int64_t lane = ((top + y) * array->shape[1] + left + x) * source->channel_count;
            for (int channel = 0; channel < source->channel_count; channel++) {
                memcpy(pixels + (lane + channel) * LANE_BYTES,
                       tile->images[source->channels[channel]] + (y * pitch + x) * LANE_BYTES,
                       LANE_BYTES);
            }
        }
    }
}

/* Runs in the child process, so it frees nothing. */
static bool decode_pixels(exr_source *source, const array_file *array, unsigned char *pixels) {
    EXRHeader *header = &source->header;
    for (int index = 0; index < header->num_channels; index++) {
        if (header->pixel_types[index] == TINYEXR_PIXELTYPE_HALF) {
            header->requested_pixel_types[index] = TINYEXR_PIXELTYPE_FLOAT;
        }
    }
    /* This is only the order of blocks in the file, but tinyexr would turn the picture over. */
    header->line_order = 0;
    EXRImage image;
    InitEXRImage(&image);
    if (LoadEXRImageFromMemory(&image, header, source->file->data, source->file->size, NULL)) {
        return false;
    }
    if (!header->tiled) {
        const EXRTile whole = {
            .width = image.width, .height = image.height, .images = image.images};
        place(source, &whole, image.width, array, pixels);
    }
    for (int index = 0; header->tiled && index < image.num_tiles; index++) {
        place(source, &image.tiles[index], header->tile_size_x, array, pixels);
    }
    return true;
}

/* tinyexr asserts, throws or loops on some damaged files, so a child process does the decoding. */
static bool decode_apart(exr_source *source, const array_file *array, unsigned char *shared) {
    pid_t child = fork();
    if (child == 0) {
        close(STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        setrlimit(RLIMIT_CPU, &(struct rlimit){DECODING_SECONDS, DECODING_SECONDS});
        _exit(decode_pixels(source, array, shared) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        return FAIL("cannot start a process to read %s: %s", array->path, strerror(errno));
    }
    return status == 0 || array_file_refuse_damage(array, "its pixels cannot be decoded");
}

static bool read_pixels(exr_source *source, array_file *array) {
    const EXRBox2i *window = &source->header.display_window;
    int64_t width = (int64_t)window->max_x - window->min_x + 1;
    int64_t height = (int64_t)window->max_y - window->min_y + 1;
    if (!array_file_allocate_picture(array, width, height, source->channel_count)) {
        return false;
    }
    size_t bytes = width * height * source->channel_count * LANE_BYTES;
    void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return FAIL("the host has no memory for %s; free some", array->path);
    }
    bool is_read = decode_apart(source, array, shared);
    if (is_read) {
        memcpy(array->storage, shared, bytes);
    }
    munmap(shared, bytes);
    return is_read;
}

bool exr_decode(const file_bytes *file, array_file *array) {
    exr_source source = {.file = file};
    InitEXRHeader(&source.header);
    bool is_read = read_header(&source, array) && read_pixels(&source, array);
    FreeEXRHeader(&source.header);
    return is_read;
}
