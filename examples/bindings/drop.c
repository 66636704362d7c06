/* Writes poses from cudaMalloc memory, steps, reads them back, and compares with free fall.
 *
 *     nvcc drop.c $(pkg-config --cflags --libs heddle) -o drop
 *     ./drop scene.usda
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <cuda_runtime_api.h>
#include <heddle/heddle.h>

enum { ENVS = 256, ROWS = ENVS * 3, STEPS = 50 };

static const double dt = 0.01, gravity = 9.81;

static void check(heddle_status status) {
    if (status != HEDDLE_OK) {
        fprintf(stderr, "%s\n", heddle_last_error());
        exit(1);
    }
}

static void check_cuda(cudaError_t error) {
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

static float start_height(int row) {
    return 5 + 0.01F * (float)row;
}

/* All of it is queued on the default stream, which is also the runtime's. */
static void drop(heddle_runtime *sim, heddle_binding *binding, float poses[ROWS][7]) {
    heddle_binding_info info = {.struct_size = sizeof info};
    check(heddle_binding_describe(binding, &info));
    if (info.count != ROWS) {
        fprintf(stderr, "the scene should have three boxes\n");
        exit(1);
    }
    DLTensor array = info.arrays[0]; /* float32 [ROWS, 7] on the GPU, but without data */
    check_cuda(cudaSetDevice(array.device.device_id));
    check_cuda(cudaMalloc(&array.data, ROWS * sizeof *poses));
    check_cuda(cudaMemcpy(array.data, poses, ROWS * sizeof *poses, cudaMemcpyHostToDevice));

    heddle_write_desc writing = {.struct_size = sizeof writing, .values = &array};
    check(heddle_binding_write(binding, &writing));
    heddle_step_desc step = {.struct_size = sizeof step, .dt = dt, .substeps = 1};
    for (int count = 0; count < STEPS; count++) {
        check(heddle_step(sim, &step));
    }
    heddle_read_desc reading = {
        .struct_size = sizeof reading, .outputs = &array, .output_count = 1};
    check(heddle_binding_read(binding, &reading));

    check_cuda(cudaMemcpy(poses, array.data, ROWS * sizeof *poses, cudaMemcpyDeviceToHost));
    check_cuda(cudaFree(array.data));
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s SCENE\n", argv[0]);
        return 2;
    }
    heddle_runtime *sim;
    heddle_runtime_desc desc = {
        .struct_size = sizeof desc, .path = argv[1], .device = "cuda", .envs = ENVS};
    check(heddle_runtime_create(&desc, &sim));
    heddle_binding *binding;
    heddle_binding_desc boxes = {
        .struct_size = sizeof boxes, .type = "rigid_body_pose", .pattern = "/World/box*"};
    check(heddle_binding_create(sim, &boxes, &binding));

    static float poses[ROWS][7]; /* x, y, z, and a quaternion's x, y, z, w */
    for (int row = 0; row < ROWS; row++) {
        poses[row][0] = (float)(row % 3);
        poses[row][2] = start_height(row);
        poses[row][6] = 1;
    }
    drop(sim, binding, poses);
    heddle_runtime_destroy(sim); /* and its bindings */

    /* Each step adds to the speed first, and then moves. */
    double fallen = gravity * dt * dt * STEPS * (STEPS + 1) / 2;
    int wrong = 0;
    for (int row = 0; row < ROWS; row++) {
        wrong += !(fabs(poses[row][2] - (start_height(row) - fallen)) < 1e-3);
    }
    printf("%d boxes fell %.3f m, and %d did not\n", ROWS - wrong, fallen, wrong);
    return wrong != 0;
}
