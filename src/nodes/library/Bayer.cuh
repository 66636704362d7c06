// Raw sensor data.
#ifndef BAYER_CUH
#define BAYER_CUH

#include "Pixel.cuh"

// The filter over a pixel: 0 red, 1 green, 2 blue. `pattern` is red's place in the first 2x2
// pixels, by rows.
DEVICE int filter_at(int pattern, int x, int y) {
    return ((x ^ pattern) & 1) + ((y ^ pattern >> 1) & 1);
}

DEVICE float white_level(int bit_depth) {
    return float((1 << min(max(bit_depth, 1), 16)) - 1);
}

// Linear light, with 1 for white, as a converter's output before rounding.
DEVICE float light_to_raw(float light, int bit_depth, float black) {
    const float white = white_level(bit_depth);
    return fminf(fmaxf(black + light * (white - black), 0.0f), white);
}

DEVICE float raw_to_light(float raw, int bit_depth, float black) {
    return (raw - black) * (1 / (white_level(bit_depth) - black));
}

#endif
