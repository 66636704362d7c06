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

static unsigned read_level(const picture *image, const unsigned char *pixel, int channel) {
    uint16_t level = 0;
    memcpy(&level, pixel + channel * image->lane_bytes, image->lane_bytes);
    return level;
}

/* Stops once the picture is sure to be sound. */
static census take_census(const picture *image, unsigned dimmest) {
    bool has_alpha = image->channels % 2 == 0;
    size_t pixel_bytes = (size_t)image->channels * image->lane_bytes;
    census found = {.pixels = image->grid.width * image->grid.height, .is_visible = !has_alpha};
    for (size_t index = 0; index < found.pixels; index++) {
        const unsigned char *pixel = image->pixels + index * pixel_bytes;
        bool is_lit = false;
        for (int channel = 0; channel < image->channels - has_alpha; channel++) {
            is_lit = is_lit || read_level(image, pixel, channel) >= dimmest;
        }
        bool is_opaque =
            read_level(image, pixel, image->channels - 1) > 0; /* unused tiles are not */
        found.lit += is_lit;
        found.is_visible = found.is_visible || is_opaque;
        found.is_varied =
            found.is_varied || (is_opaque && memcmp(pixel, image->pixels, pixel_bytes) != 0);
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
                              FLAW_FAULT};
    }
    return (picture_flaw){found.is_varied || found.pixels == image->grid.tiles
                              ? NULL
                              : "is one flat colour; check that the camera faces the scene, and "
                                "its clippingRange",
                          FLAW_WARNING};
}

/* Zeros are right for a difference of equal frames, or for a frame before the first. */
static picture_flaw find_computed_flaw(const picture *image) {
    census found = take_census(image, 1);
    const char *text = NULL;
    if (!found.lit) {
        text = "is black; if a kernel should have written it, check its bounds test and grid";
    } else if (!found.is_visible) {
        text = "has alpha 0 everywhere, so viewers show nothing; write an opaque last channel";
    } else if (image->has_no_finite_pixel) {
        text = "has no finite pixel; check the node's kernel and its inputs";
    }
    return (picture_flaw){text, FLAW_NOTE};
}

picture_flaw picture_find_flaw(const batch *values, const picture *image) {
    if (!values->info.feedable) {
        return find_computed_flaw(image);
    }
    if (batch_shows(values, "LdrColor")) {
        return find_render_flaw(image);
    }
    if (batch_shows(values, "TargetMotionSD") || batch_shows(values, "SelectionState")) {
        const char *text = batch_shows(values, "SelectionState")
                               ? "is black, as nothing that is selected is in view"
                               : "is black, as motion needs an earlier frame; use --frames 2";
        return (picture_flaw){take_census(image, 1).lit ? NULL : text, FLAW_NOTE};
    }
    const char *text = NULL;
    if (!take_census(image, 1).lit) {
        text = "is entirely black; check that the camera faces the scene";
    } else if (image->has_no_finite_pixel) {
        text = "has no finite pixel; check that the camera faces the scene";
    }
    return (picture_flaw){text, FLAW_WARNING};
}
