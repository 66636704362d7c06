// A separable Gaussian. A block blurs rows into shared memory, a tile's height at a time, and adds
// each such band to its own pixels. So its memory does not grow with the radius.
#include "Pixel.cuh"

constexpr int tile = 32, block_rows = 8, rows_per_thread = tile / block_rows, most_radius = 96;

// `weight` leaves out pixels that are not finite.
struct Sum {
    Pixel value;
    float weight;
};

template <class Texture>
DEVICE Sum blur_row(Texture input, const float *weights, int radius, int x, int y) {
    Sum sum = {};
    for (int offset = -radius; offset <= radius; offset++) {
        const Pixel pixel = read_pixel(input, x + offset, y);
        const float weight = weights[abs(offset)];
        if (!holds_floats(input) || is_finite(pixel)) {
            EACH_LANE(lane) {
                sum.value[lane] = fmaf(weight, pixel[lane], sum.value[lane]);
            }
            sum.weight += weight;
        }
    }
    return sum;
}

extern "C" __global__ void blur(cudaTextureObject_t input, float sigma,
                                cudaSurfaceObject_t output) {
    __shared__ float weights[most_radius + 1];
    __shared__ float band[5][tile][tile]; // [lane, then the weight][row][column]
    const auto format = heddle_format(input);
    const int column = threadIdx.x, x = blockIdx.x * tile + column, top = blockIdx.y * tile;
    const int radius = sigma > 0 ? int(fminf(ceilf(3 * sigma), most_radius)) : 0;
    const int thread = threadIdx.y * tile + column;
    if (thread <= radius) {
        weights[thread] = thread ? expf(-0.5f * (thread / sigma) * (thread / sigma)) : 1;
    }
    Sum sums[rows_per_thread] = {};
    const int last = min(top + tile, format.height) - 1 + radius;
    for (int first = top - radius; first <= last; first += tile) {
        __syncthreads();
        for (int row = threadIdx.y; row < tile && first + row <= last; row += block_rows) {
            const Sum sum = blur_row(input, weights, radius, x, first + row);
            for (int lane = 0; lane < format.lanes; lane++) {
                band[lane][row][column] = sum.value[lane];
            }
            band[4][row][column] = sum.weight;
        }
        __syncthreads();
#pragma unroll
        for (int own = 0; own < rows_per_thread; own++) {
            const int middle = top + own * block_rows + int(threadIdx.y) - first;
            const int end = min(min(middle + radius, tile - 1), last - first);
            for (int row = max(middle - radius, 0); row <= end; row++) {
                const float weight = weights[abs(row - middle)];
                for (int lane = 0; lane < format.lanes; lane++) {
                    sums[own].value[lane] =
                        fmaf(weight, band[lane][row][column], sums[own].value[lane]);
                }
                sums[own].weight = fmaf(weight, band[4][row][column], sums[own].weight);
            }
        }
    }
#pragma unroll
    for (int own = 0; own < rows_per_thread; own++) {
        const int y = top + own * block_rows + threadIdx.y;
        if (x < format.width && y < format.height) {
            Pixel pixel = read_pixel(input, x, y);
            if (!holds_floats(input) || is_finite(pixel)) {
                EACH_LANE(lane) {
                    pixel[lane] = sums[own].value[lane] * (1 / sums[own].weight);
                }
            }
            write_pixel(pixel, output, x, y);
        }
    }
}
