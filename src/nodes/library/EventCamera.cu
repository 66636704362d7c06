// Each pixel remembers the logarithm of its luminance at its last event.
#include "Noise.cuh"

// Added to a normal number, so that what is stored is zero only before an episode's first frame.
constexpr float mismatch_offset = 8;

// A pixel of `pixels` has that logarithm, and its own draw for the mismatch.
extern "C" __global__ void event_camera(cudaTextureObject_t input, bool srgb, float on, float off,
                                        float mismatch, float dark, int most, float noise_rate,
                                        heddle_random random, cudaSurfaceObject_t pixels,
                                        cudaSurfaceObject_t output) {
    int x, y;
    if (!find_pixel(output, x, y)) {
        return;
    }
    heddle_random stream = pixel_stream(random, input, x, y);
    float2 state = surf2Dread<float2>(pixels, x * sizeof(float2), y);
    const float luminance = read_luminance(input, srgb, x, y);
    const float level = logf(fmaxf(luminance, 0.0f) + dark);
    float count = 0;
    if (isfinite(luminance) && state.y == 0) {
        state = {level, draw_normals(&stream).x + mismatch_offset};
    } else if (isfinite(luminance)) {
        const float threshold =
            (level > state.x ? on : off) * __expf(mismatch * (state.y - mismatch_offset));
        const float crossings = truncf((level - state.x) / threshold);
        count = fminf(fmaxf(crossings, -float(most)), float(most));
        // A pixel that cannot keep up starts again from the present level.
        state.x = count == crossings ? state.x + count * threshold : level;
        if (noise_rate > 0) {
            const float draw = heddle_uniform(&stream);
            count += draw < noise_rate / 2 ? -1 : draw < noise_rate ? 1 : 0;
        }
    }
    surf2Dwrite(state, pixels, x * sizeof(float2), y);
    write_pixel({{count + 0.0f}}, output, x, y); // never -0
}
