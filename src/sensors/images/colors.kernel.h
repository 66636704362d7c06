/* Light as a pixel: tone-mapped bytes, and halves. */
#ifndef SENSORS_IMAGES_COLORS_KERNEL_H
#define SENSORS_IMAGES_COLORS_KERNEL_H

#include "geometry/vector.kernel.h"

#define LARGEST_HALF 65504.0F

/* Narkowicz's fit of the ACES film curve, and then the sRGB transfer function. */
KERNEL_FUNCTION uint32_t encode_channel(float exposed) {
    float x = clamp(exposed, 0, 16);
    float curve = x * (2.51F * x + 0.03F) * kernel_reciprocal(x * (2.43F * x + 0.59F) + 0.14F);
    float linear = kernel_min(curve, 1);
    float encoded =
        linear <= 0.0031308F ? 12.92F * linear : 1.055F * kernel_power(linear, 1 / 2.4F) - 0.055F;
    return (uint32_t)rintf(255 * encoded);
}

/* The bytes R, G, B, 255. */
KERNEL_FUNCTION uint32_t encode_color(vector3 exposed) {
    return encode_channel(exposed.x) | encode_channel(exposed.y) << 8U |
           encode_channel(exposed.z) << 16U | 0xff000000U;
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
