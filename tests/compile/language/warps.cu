// Warp calls in a block of 8 x 9 threads, whose last warp has 8 lanes. out is [result, thread].
extern "C" __global__ void kernel(const float *in, int *out) {
    const int thread = threadIdx.y * blockDim.x + threadIdx.x, lane = thread % 32;
    const unsigned all = thread < 64 ? ~0u : 0xff;
    const int value = in[thread];
    out += thread;
    auto emit = [&](int result) { *out = result, out += 72; };

    emit(__shfl_sync(all, value, 5));
    emit(__shfl_sync(all, value, lane + 3, 4));
    emit(__shfl_up_sync(all, value, 3));
    emit(__shfl_up_sync(all, value, 1, 8));
    emit(__shfl_down_sync(all, value, 2, 8));
    emit(__shfl_xor_sync(all, value, 6));
    emit(__shfl_xor_sync(all, value, 4, 4));
    emit(__shfl_xor_sync(all, value * 1e12, 1) / 1e12);
    emit(__ballot_sync(all, value & 2));
    emit(!!__any_sync(all, thread == 40) + 2 * !!__all_sync(all, thread != 3));
    emit(__match_any_sync(all, value % 3));
    int are_equal;
    const bool has_mask = __match_all_sync(all, thread / 48, &are_equal) == all;
    emit(has_mask + 2 * !!are_equal);
#if __CUDA_ARCH__ >= 800 || defined(HEDDLE_HOST)
    emit(__reduce_add_sync(all, value) + 1000 * __reduce_min_sync(all, -value));
#else
    int total = 0, least = 0;
    for (int source = 0; source < __popc(all); source++) {
        total += __shfl_sync(all, value, source);
        least = min(least, __shfl_sync(all, -value, source));
    }
    emit(total + 1000 * least);
#endif

    // Two groups of lanes go their own ways, one for longer.
    int sum = value;
    if (lane % 2) {
        sum += __shfl_xor_sync(all & 0xaaaaaaaa, sum, 2);
        sum += __shfl_xor_sync(all & 0xaaaaaaaa, sum, 4);
    } else {
        sum = __shfl_sync(all & 0x55555555, sum, 2);
    }
    emit(sum);
    // One call may be made from two places.
    emit(lane < 4 ? __shfl_sync(all, value, 7) : __shfl_sync(all, -value, 0));

    // A GPU may split a warp as it likes, so only this much is certain.
    const unsigned branch = __ballot_sync(all, value % 2);
    const unsigned active = value % 2 ? __activemask() : 0;
    emit(value % 2 == 0 || ((active >> lane & 1) && !(active & ~all) && (active & branch)));

    __shared__ int cells[72];
    cells[thread] = value;
    __syncwarp(all);
    emit(cells[thread ^ 7]);

    if (lane < 3) {
        return emit(0);
    }
    emit(__ballot_sync(all, 1));
}
