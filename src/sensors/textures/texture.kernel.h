/* Textures: chains of ever smaller levels of linear texels, in plain memory. */
#ifndef SENSORS_TEXTURES_TEXTURE_KERNEL_H
#define SENSORS_TEXTURES_TEXTURE_KERNEL_H

#include "geometry/vector.kernel.h"

enum { WRAP_REPEAT, WRAP_MIRROR, WRAP_CLAMP, WRAP_BLACK };

typedef struct KERNEL_ALIGNED texture_image {
    const uint64_t *texels; /* four halves each; NULL if the file could not be read */
    uint16_t width, height;
    uint32_t levels;
} texture_image;

typedef struct texel {
    vector3 color;
    float alpha;
} texel;

/* (0, 0) is the picture's bottom left corner, and (1, 1) its top right. */
typedef struct texture_lookup {
    float s, t;
    float s_width, t_width; /* of the area that it stands for; 0 takes the finest level */
    uint32_t wrap_s, wrap_t;
} texture_lookup;

/* Filtered within and between levels. The image has texels; the lookup may hold anything. */
KERNEL_FUNCTION texel texture_sample(const texture_image *image, texture_lookup at);

#endif
