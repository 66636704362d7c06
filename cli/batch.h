/* One tensor's values on the host, and the two ways to save them. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "console.h"

typedef struct batch {
    heddle_tensor_info info;
    const unsigned char *data; /* dense, info.bytes long */
} batch;

/* Writes all of it, exactly, in NumPy's format. */
bool npy_write(const char *path, const batch *values);

enum {
    /* A picture shows the first environments that fit both limits, and always one. */
    PICTURE_MAX_TILES = 1024,
    PICTURE_MAX_PIXELS = 4096 * 4096
};

typedef struct picture {
    size_t width, height, tiles;
    int channels;          /* gray, gray and alpha, RGB or RGBA */
    unsigned char *pixels; /* [height][width][channels]; release with free() */
    bool has_no_finite_pixel;
} picture;

typedef struct picture_flaw {
    const char *text; /* why nothing can be seen, and the cure; NULL if something can */
    bool is_fault;    /* a run whose every frame has this flaw has failed */
} picture_flaw;

picture_flaw picture_find_flaw(const batch *values, const picture *image);

bool picture_is_possible(const batch *values);
/* Tiles the environments, by rows, in a near-square grid. */
bool picture_make(const batch *values, picture *made);
bool picture_write(const char *path, const picture *image);

#endif
