/* From a file's numbers to those of the image that it feeds. */
#ifndef CLI_FEED_CONVERT_H
#define CLI_FEED_CONVERT_H

#include "formats/array_file.h"

enum { AXIS_ENV, AXIS_ROW, AXIS_COLUMN, AXIS_CHANNEL, AXIS_COUNT };

/* A file's array, seen as [envs, height, width, channels]. */
typedef struct fed_images {
    const array_file *file;
    int64_t shape[AXIS_COUNT];
    int64_t strides[AXIS_COUNT]; /* bytes */
} fed_images;

typedef struct feed_target {
    const char *name;
    DLDataType type;
    int channels;
    bool is_linear_light;
} feed_target;

/* Fills `out`, which is dense, with the images' extents and the target's type and channels. Prints
 * the error if something would be lost. */
bool feed_convert(const fed_images *images, const feed_target *target, unsigned char *out);

#endif
