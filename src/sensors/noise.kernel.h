/* Noise that depends only on what it is keyed on, so that it needs no state and no order. */
#ifndef SENSORS_NOISE_KERNEL_H
#define SENSORS_NOISE_KERNEL_H

#include "geometry/pose.kernel.h"

/* A new key from a key and a number, by the SplitMix64 generator. */
KERNEL_FUNCTION uint64_t noise_key(uint64_t key, uint64_t number) {
    uint64_t bits = key + (number + 1) * 0x9e3779b97f4a7c15ULL;
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31U;
}

/* Of mean 0 and deviation 1, by the Box-Muller transform. It stays within 5.8. */
KERNEL_FUNCTION float noise_gaussian(uint64_t key, uint64_t number) {
    const float unit = 1.0F / 16777216;
    uint64_t bits = noise_key(key, number);
    float radius = kernel_sqrt(-2 * logf((float)((uint32_t)(bits >> 40U) + 1) * unit));
    float sine;
    float cosine;
    kernel_sine_cosine((float)((uint32_t)bits >> 8U) * (2 * HALF_TURN * unit), &sine, &cosine);
    return kernel_multiply(radius, cosine);
}

#endif
