// Random draws for sensors.
#ifndef NOISE_CUH
#define NOISE_CUH

#include "Pixel.cuh"

template <class Image>
DEVICE heddle_random pixel_stream(heddle_random random, Image image, int x, int y) {
    return heddle_stream(random, (unsigned long long)y * heddle_format(image).width + x);
}

// Two independent standard normal numbers, for the cost of one.
DEVICE float2 draw_normals(heddle_random *stream) {
    const float radius = sqrtf(fmaxf(-2 * __logf(heddle_uniform(stream)), 0.0f));
    float sine, cosine;
    __sincosf(6.2831853f * (heddle_uniform(stream) - 0.5f), &sine, &cosine);
    return {radius * sine, radius * cosine};
}

// `normal` is a standard normal number that nothing else uses.
DEVICE float draw_poisson(float mean, float normal, heddle_random *stream) {
    if (!(mean < 16)) {
        // The Cornish-Fisher expansion of the quantile.
        const float root = sqrtf(mean), square = normal * normal;
        return fmaxf(floorf(mean + root * normal + (2 + square) * (1 / 6.0f) -
                            __fdividef(normal * (2 + square), 72 * root)),
                     0.0f);
    }
    // Inverts the distribution. Rounding may leave a remainder that no term reaches.
    float remainder = heddle_uniform(stream), chance = __expf(-mean), count = 0;
    while (remainder > chance && (count < mean || chance > 1e-7f)) {
        remainder -= chance;
        count += 1;
        chance *= __fdividef(mean, count);
    }
    return count;
}

#endif
