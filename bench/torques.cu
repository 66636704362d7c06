// A new uniform effort for every dof of every environment, from a generator of its own.
__global__ void torques(unsigned *states, const float *scales, float *forces, int heddle_count) {
    int dof = blockIdx.x * blockDim.x + threadIdx.x;
    if (dof < heddle_count) {
        unsigned state = states[dof] * 747796405U + 2891336453U;
        unsigned word = ((state >> ((state >> 28U) + 4U)) ^ state) * 277803737U;
        states[dof] = state;
        forces[dof] = scales[dof] * ((float)(((word >> 22U) ^ word) >> 8U) / 8388608.0F - 1.0F);
    }
}
