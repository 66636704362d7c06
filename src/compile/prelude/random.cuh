// Seeded random numbers, with the same bits on every device. The generator is SplitMix64.
#pragma once

#include "compile/prelude/types.cuh"

// What a script's heddle.random passes: one stream for this node, environment and frame.
struct heddle_random {
    unsigned long long state;
};

namespace heddle {

constexpr word golden_ratio = 0x9E3779B97F4A7C15ULL;

HEDDLE_INLINE word scramble(word bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

} // namespace heddle

// An independent stream for each `index`, such as a pixel's.
HEDDLE_INLINE heddle_random heddle_stream(heddle_random parent, unsigned long long index) {
    return {heddle::scramble(~parent.state + (index + 1) * heddle::golden_ratio)};
}

HEDDLE_INLINE unsigned heddle_bits(heddle_random *stream) {
    stream->state += heddle::golden_ratio;
    return unsigned(heddle::scramble(stream->state) >> 32);
}

// Never 0 or 1.
HEDDLE_INLINE float heddle_uniform(heddle_random *stream) {
    return (float(heddle_bits(stream) >> 9) + 0.5F) * 0x1p-23F;
}

// Mean 0 and deviation 1, by the Box-Muller method. A template, so that it is compiled only if
// used.
template <int = 0> HEDDLE_INLINE float heddle_normal(heddle_random *stream) {
    const float radius = sqrtf(-2.0F * logf(heddle_uniform(stream)));
    return radius * cospif(2.0F * heddle_uniform(stream));
}

// For generated entries.
HEDDLE_INLINE heddle_random heddle_random_for(heddle::word key, heddle::word env,
                                              const char *frame_count) {
    return heddle_stream(heddle_stream({key}, env),
                         *reinterpret_cast<const heddle::word *>(frame_count));
}
