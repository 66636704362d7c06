/* Ways to turn one pixel of an image into one of a picture. */
#ifndef CLI_PICTURES_PAINTER_H
#define CLI_PICTURES_PAINTER_H

#include <math.h>

#include "batch.h"
#include "formats/numbers.h"

typedef struct painter painter;
typedef void (*paint_pixel)(const painter *source, const unsigned char *pixel, unsigned char *out);

struct painter {
    DLDataType type;
    size_t channels, lane_bytes;
    /* The finite range of a channel, or of the lengths of motion: whatever `measure` finds. */
    double least[3], most[3];
    void (*measure)(painter *source, const unsigned char *pixel); /* may be NULL */
    paint_pixel paint;
    int painted_channels, painted_lane_bytes;
};

static inline double lane_of(const painter *source, const unsigned char *pixel, size_t channel) {
    return number_read(source->type, pixel + channel * source->lane_bytes);
}

/* Clamps to [0, 1]; NaN gives 0. */
static inline unsigned char to_byte(double level) {
    return level > 0 ? (unsigned char)lrint(fmin(level, 1) * 255) : 0;
}

static inline void widen_range(painter *source, size_t axis, double value) {
    if (isfinite(value)) {
        source->least[axis] = fmin(source->least[axis], value);
        source->most[axis] = fmax(source->most[axis], value);
    }
}

/* Gives the painter the functions for an image whose numbers have a known meaning, such as
 * normals. False for any other. */
bool painter_choose_by_meaning(const batch *values, painter *source);

#endif
