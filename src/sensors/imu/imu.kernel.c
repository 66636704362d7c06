#include "sensors/imu/imu.kernel.h"
#include "sensors/noise.kernel.h"

/* Noise has a stream for each of these. */
enum { NOISE_OF_BIASES, NOISE_OF_FRAMES, NOISE_OF_REFRESHES };

KERNEL_FUNCTION quaternion rotation_of_body(const imu_parameters *parameters, uint64_t row) {
    const body_row turn = kernel_load(&parameters->bodies.orientations[row]);
    return quaternion_normalize(quaternion_of(turn.xyz, turn.w));
}

/* The environment's sum, with the latest substep added. */
KERNEL_FUNCTION body_acceleration sum_so_far(const imu_parameters *parameters, uint64_t env) {
    uint64_t row = env * parameters->bodies.count + parameters->body;
    const quaternion turn = rotation_of_body(parameters, row);
    const body_acceleration latest = parameters->accelerations[row];
    body_acceleration total = parameters->memories[env].sum;
    total.linear =
        add(total.linear, rotate_back(turn, subtract(latest.linear, parameters->gravity[env])));
    total.angular = add(total.angular, rotate_back(turn, latest.angular));
    return total;
}

/* Before each substep. */
KERNEL_FUNCTION void sum_acceleration(const imu_parameters *parameters, uint64_t env) {
    const body_acceleration nothing = {{0, 0, 0}, {0, 0, 0}};
    imu_memory *memory = &parameters->memories[env];
    memory->sum = memory->is_unread ? sum_so_far(parameters, env) : nothing;
    memory->substeps = memory->is_unread ? memory->substeps + 1 : 0;
    memory->is_unread = 1;
}

KERNEL(sum_accelerations, imu_parameters, sum_acceleration)

KERNEL_FUNCTION vector3 add_noise(vector3 value, float deviation, uint64_t key, uint32_t first) {
    if (!(deviation > 0)) {
        return value;
    }
    return add_scaled(value,
                      vector(noise_gaussian(key, first), noise_gaussian(key, first + 1),
                             noise_gaussian(key, first + 2)),
                      deviation);
}

KERNEL_FUNCTION void write_reading(const imu_parameters *parameters, uint64_t env, uint32_t output,
                                   const imu_errors *errors, vector3 truth) {
    uint64_t key = noise_key(parameters->key, parameters->first_env + env);
    uint64_t frame_key =
        noise_key(noise_key(key, parameters->is_refresh ? NOISE_OF_REFRESHES : NOISE_OF_FRAMES),
                  parameters->memories[env].frames);
    if (parameters->outputs[output]) {
        vector3 bias = add_noise(errors->bias, errors->bias_spread, noise_key(key, NOISE_OF_BIASES),
                                 3 * output);
        ((vector3 *)parameters->outputs[output])[env] =
            add_noise(add(truth, bias), errors->noise, frame_key, 3 * output);
    }
}

KERNEL_FUNCTION void take_readings(const imu_parameters *parameters, uint64_t env) {
    if (parameters->mask && !parameters->mask[env]) {
        return;
    }
    uint64_t row = env * parameters->bodies.count + parameters->body;
    const affine placed =
        kernel_load(&parameters->transforms[env * parameters->sensor_count + parameters->sensor]);
    const basis axes = {affine_column(&placed, 0), affine_column(&placed, 1),
                        affine_column(&placed, 2)};
    const quaternion orientation = rotation_of_axes(&axes);
    const quaternion turn = rotation_of_body(parameters, row);
    const body_acceleration total = sum_so_far(parameters, env);
    float share = 1 / (float)(parameters->memories[env].substeps + 1);

    vector3 arm =
        subtract(affine_translation(&placed), kernel_load(&parameters->bodies.centers[row]).xyz);
    vector3 spin = kernel_load(&parameters->bodies.spins[row]).xyz;
    vector3 felt = add(rotate(turn, total.linear), cross(rotate(turn, total.angular), arm));
    felt = add_scaled(cross(spin, cross(spin, arm)), felt, share);

    const imu_settings settings = *TABLE_ROW(imu_settings, parameters->settings, env, 0);
    write_reading(parameters, env, IMU_ACCELERATION, &settings.accelerometer,
                  scale(rotate_back(orientation, felt), parameters->meters_per_unit));
    write_reading(parameters, env, IMU_ANGULAR_VELOCITY, &settings.gyroscope,
                  rotate_back(orientation, spin));
    if (parameters->outputs[IMU_ORIENTATION]) {
        float sign = copysignf(1, orientation.real);
        ((quaternion *)parameters->outputs[IMU_ORIENTATION])[env] =
            quaternion_of(scale(orientation.imaginary, sign), orientation.real * sign);
    }
    if (!parameters->is_refresh) {
        parameters->memories[env].frames++;
        parameters->memories[env].is_unread = 0;
    }
}

KERNEL(read_imus, imu_parameters, take_readings)
