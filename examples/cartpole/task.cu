// The cartpole task, with one thread for each environment.
// A float2 holds an environment's two dofs: x is the cart's, and y the pole's.

__device__ int this_env() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// SplitMix64's mixing step.
__device__ unsigned long long mix(unsigned long long bits) {
    bits += 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL;
    return bits ^ bits >> 31;
}

// From -1 to 1.
__device__ float uniform(unsigned long long bits) {
    return float(bits >> 40) / (1 << 23) - 1;
}

// Before physics.
__global__ void act(const float *actions, float2 *forces, float max_force, int heddle_envs) {
    int env = this_env();
    if (env < heddle_envs) {
        forces[env].x = max_force * fminf(fmaxf(actions[env], -1), 1);
    }
}

// After physics. The resets that it asks for come next, and zero `age`.
__global__ void judge(const float2 *positions, int *age, float *rewards, bool *done, bool *reset,
                      float2 bounds, int max_age, int heddle_envs) {
    int env = this_env();
    if (env < heddle_envs) {
        float2 position = positions[env];
        bool has_failed = fabsf(position.x) > bounds.x || fabsf(position.y) > bounds.y;
        rewards[env] = has_failed ? 0 : cosf(position.y);
        done[env] = reset[env] = ++age[env] >= max_age || has_failed;
    }
}

// After the sensors. A new episode gets a random push, which leaves its picture true.
__global__ void observe(const float2 *positions, float2 *velocities, const int *age,
                        float4 *observations, float max_push, int heddle_envs,
                        size_t heddle_first_env, size_t heddle_seed, size_t heddle_frame) {
    int env = this_env();
    if (env < heddle_envs) {
        if (age[env] == 0) {
            unsigned long long key =
                mix(mix(mix(heddle_seed) + heddle_first_env + env) + heddle_frame);
            velocities[env] = {max_push * uniform(key), max_push * uniform(mix(key))};
        }
        observations[env] = {positions[env].x, positions[env].y, velocities[env].x,
                             velocities[env].y};
    }
}
