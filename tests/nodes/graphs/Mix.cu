// Out = gain * A + B + offset + a total that grows by `step` in each frame. A and B may be null.
extern "C" __global__ void mix(const float *a, const float *b, float gain, float offset, float step,
                               float *total, float *out, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) {
        total[index] += step;
        out[index] = (a ? gain * a[index] : 0.0f) + (b ? b[index] : 0.0f) + offset + total[index];
    }
}
