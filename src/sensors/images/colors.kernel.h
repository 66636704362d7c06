/* Light as a pixel: tone-mapped bytes, and halves. */
#ifndef SENSORS_IMAGES_COLORS_KERNEL_H
#define SENSORS_IMAGES_COLORS_KERNEL_H

#include "geometry/vector.kernel.h"

#define LARGEST_HALF 65504.0F

/* The exposed light at which the tone curve reaches white. */
#define WHITE_POINT 7.2416574F
/* Adding this rounds a small number, and leaves it in the lowest bits. A GPU adds eight times as
 * fast as it converts. */
#define ROUNDING_BIAS 8388608.0F

/* Narkowicz's fit of the ACES film curve, and then the sRGB transfer function, as one ratio of
 * quartics that is within 0.08 of a level. It gives the bits of ROUNDING_BIAS + the byte. */
KERNEL_FUNCTION uint32_t biased_level(float exposed) {
    float x = kernel_saturate(exposed * (1 / WHITE_POINT));
    float above = kernel_multiply_add(x, 1.71286590e11F, 6.18685933e9F);
    above = kernel_multiply_add(x, kernel_multiply_add(x, above, -2.28082085e6F), 5855.54639F);
    float below = kernel_multiply_add(x, 6.62761315e8F, 3.27986018e7F);
    below = kernel_multiply_add(x, kernel_multiply_add(x, below, 614388.118F), -411.672420F);
    float inverse = kernel_reciprocal(kernel_multiply_add(x, below, 1));
    return kernel_bits_of(kernel_multiply_add(x * above, inverse, ROUNDING_BIAS));
}

/* The bytes R, G, B, 255. Shifting drops the bias of the second and the third. */
KERNEL_FUNCTION uint32_t encode_color(vector3 exposed) {
    return biased_level(exposed.x) + (biased_level(exposed.y) << 8U) +
           (biased_level(exposed.z) << 16U) + (0xff000000U - kernel_bits_of(ROUNDING_BIAS));
}

/* The bits of the nearest half that is finite and not negative. */
KERNEL_FUNCTION uint64_t encode_half(float light) {
    const uint32_t dropped_bits = 13;
    const uint32_t rebias = 112U << 23U;
    union {
        float number;
        uint32_t bits;
    } value = {clamp(light, 0, LARGEST_HALF)};
    if (value.number < 1.0F / 16384) { /* subnormal, in steps of 2^-24 */
        return (uint32_t)rintf(value.number * 16777216.0F);
    }
    uint32_t is_odd = value.bits >> dropped_bits & 1U;
    return (value.bits - rebias + (1U << dropped_bits) / 2 - 1 + is_odd) >> dropped_bits;
}

#endif
