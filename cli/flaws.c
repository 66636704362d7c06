/* Noticing that a picture shows nothing. */
#include <string.h>

#include "batch.h"

enum {
    /* A render this dim looks black. A node's low values may be labels, so there only 0 does. */
    DIMMEST_RENDERED = 8,
    /* A picture with fewer lit pixels than one in this many looks black too. */
    PIXELS_PER_SPECK = 20000
};

typedef struct census {
    size_t pixels, lit;
    bool is_visible, is_varied;
} census;

/* Stops once the picture is sure to be sound. */
static census take_census(const picture *image, int dimmest) {
    bool has_alpha = image->channels % 2 == 0;
    census found = {.pixels = image->width * image->height, .is_visible = !has_alpha};
    for (size_t index = 0; index < found.pixels; index++) {
        const unsigned char *pixel = image->pixels + index * image->channels;
        bool is_lit = false;
        for (int channel = 0; channel < image->channels - has_alpha; channel++) {
            is_lit = is_lit || pixel[channel] >= dimmest;
        }
        bool is_opaque = pixel[image->channels - 1] > 0; /* unused tiles are not */
        found.lit += is_lit;
        found.is_visible = found.is_visible || is_opaque;
        found.is_varied =
            found.is_varied || (is_opaque && memcmp(pixel, image->pixels, image->channels) != 0);
        if (found.lit > found.pixels / PIXELS_PER_SPECK && found.is_visible && found.is_varied) {
            break;
        }
    }
    return found;
}

static picture_flaw find_render_flaw(const picture *image) {
    census found = take_census(image, DIMMEST_RENDERED);
    if (found.lit <= found.pixels / PIXELS_PER_SPECK) {
        return (picture_flaw){"is black; check that the camera faces the scene and that no wall "
                              "blocks the light, or add a DomeLight of intensity 1000",
                              true};
    }
    return (picture_flaw){found.is_varied || found.pixels == image->tiles
                              ? NULL
                              : "is one flat colour; check that the camera faces the scene, and "
                                "its clippingRange",
                          false};
}

picture_flaw picture_find_flaw(const batch *values, const picture *image) {
    const DLTensor *view = &values->info.view;
    bool is_color = view->dtype.code == kDLUInt && view->dtype.bits == 8 && view->shape[3] == 4;
    if (is_color && values->info.feedable) {
        return find_render_flaw(image);
    }
    census found = take_census(image, 1);
    if (is_color && !found.lit && !found.is_visible) {
        return (picture_flaw){
            "is black and transparent, as if nothing wrote it; check the "
            "kernel's bounds test and grid, or pass --format npy if zeros are right",
            true};
    }
    const char *text = NULL;
    if (!found.lit) {
        text = "is entirely black; check the camera, or that the node's kernel writes this output";
    } else if (!found.is_visible) {
        text = "has alpha 0 everywhere, so viewers show nothing; write an opaque last channel";
    } else if (image->has_no_finite_pixel) {
        text = "has no finite pixel; check that the camera faces the scene, or the node's kernel";
    }
    return (picture_flaw){text, false};
}
