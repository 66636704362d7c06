"""A kernel written for one environment gives each its own result, however it is launched."""

import logging

import numpy as np
import pytest

import heddle
from support.scenes import (
    COLOR,
    DISTANCE,
    array_script,
    luma,
    luma_scene,
    node_scene,
    random_colors,
    run_array_kernel,
)


def gray_of(folder, device, colors):
    envs, height, width, _ = colors.shape
    with heddle.Runtime(
        luma_scene(folder, (width, height)), envs, device=device, strict=True
    ) as sim:
        sim.feed(COLOR, colors)
        sim.step()
        return sim.tensor("Out").numpy()


def test_the_example_matches_bt601_whatever_the_batch(device, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "heddle")
    colors = random_colors(4099, 37, 45)  # neither the tiles nor the groups of environments divide
    gray = gray_of(tmp_path, device, colors)
    assert np.abs(gray[..., 0] - luma(colors)).max() < 0.501
    assert device == "cpu" or "8 environment(s) per thread" in caplog.text
    np.testing.assert_array_equal(gray_of(tmp_path, device, colors[-1:]), gray[-1:])


def test_the_z_axis_is_the_users_own_past_65535_blocks(run_kernel):
    source = """
    __device__ __noinline__ int depth_code() { return blockIdx.z + 10 * gridDim.z; }
    extern "C" __global__ void kernel(const float *in, float *out) {
        out[blockIdx.z * blockDim.z + threadIdx.z] = in[0] * 100 + depth_code();
    }"""
    data = np.arange(30_011, dtype=np.float32)[:, None]
    result = run_kernel(source, data, shape=(6,), block=(1, 1, 2), grid=(1, 1, 3))
    np.testing.assert_array_equal(result, data * 100 + [30, 30, 31, 31, 32, 32])


def test_a_kernel_that_reuses_the_name_blockidx(run_kernel):
    source = """
    __device__ int flat(uint3 blockIdx, dim3 gridDim) {
        return blockIdx.x * gridDim.z + blockIdx.z;
    }
    extern "C" __global__ void kernel(const float *in, float *out) {
        out[flat(blockIdx, gridDim)] = in[0] + blockIdx.z;
    }"""
    data = np.array([[10], [20], [30]], np.float32)
    result = run_kernel(source, data, shape=(4,), grid=(2, 1, 2))
    np.testing.assert_array_equal(result, data + np.array([0, 1, 0, 1]))


def test_tables_and_macros_of_the_users(run_kernel):
    source = """
    #define T 3
    #define value in[0]
    #define array weights
    __device__ float array[T] = {1, 2, 4};
    __constant__ float offsets[T] = {8, 16, 32};
    extern "C" __global__ void __launch_bounds__(T)
    kernel(const float *__restrict__ in, float *out) {
        out[threadIdx.x] = value * array[threadIdx.x] + offsets[threadIdx.x];
    }"""
    data = np.array([[1], [5]], np.float32)
    result = run_kernel(source, data, shape=(3,), block=(3,))
    np.testing.assert_array_equal(result, data * [1, 2, 4] + [8, 16, 32])


def test_multiplies_and_adds_are_not_fused(run_kernel):
    source = """extern "C" __global__ void kernel(const float *in, float *out) {
        out[0] = in[0] * in[0] - in[1];
        out[1] = fmaf(in[0], in[0], -in[1]);
    }"""
    data = np.array([[1 + 2**-12, 1 + 2**-11]], np.float32)
    np.testing.assert_array_equal(run_kernel(source, data, shape=(2,)), [[0, 2**-24]])


def test_a_written_device_variable_is_shared_and_reported(device, tmp_path):
    source = """__device__ int calls;
    extern "C" __global__ void kernel(const float *in, int *out) { out[0] = calls++; }"""
    scene = node_scene(tmp_path, source, array_script("int"), inputs=[DISTANCE])
    with heddle.Runtime(scene, 3, device=device) as sim:
        sim.step()
        sim.step()
        assert sim.tensor("Out").numpy().ravel().tolist() == [3, 4, 5]
        assert "__device__ variable" in sim.diagnostics()[0]
    with pytest.raises(heddle.Error, match="__device__ variable") as caught:
        heddle.Runtime(scene, 3, device=device, strict=True)
    assert caught.value.status == "strict"


GRID_SUM = """#include <cooperative_groups.h>
extern "C" __global__ void kernel(const float *in, float *out) {
    __nanosleep(1000 * blockIdx.x);
    out[blockIdx.x] = in[0] + blockIdx.x;
    cooperative_groups::this_grid().sync();
    float sum = 0;
    for (int block = 0; block < gridDim.x; block++) sum += out[block];
    cooperative_groups::this_grid().sync();
    out[blockIdx.x] = sum;
}"""


@pytest.mark.parametrize("envs", [1, 3], ids=["one launch", "a graph"])
def test_blocks_may_wait_for_each_other_on_a_gpu(gpu, tmp_path, envs):
    data = np.arange(envs, dtype=np.float32)[:, None] + 5
    result = run_array_kernel(tmp_path, gpu, GRID_SUM, data, shape=(16,), grid=(16,))
    np.testing.assert_array_equal(result, np.tile(16 * data + 120, 16))


def test_blocks_that_wait_for_each_other_must_all_fit(gpu, tmp_path):
    with pytest.raises(heddle.Error, match=r"cu.lua:\d+: .*all 100000 must run at once"):
        run_array_kernel(tmp_path, gpu, GRID_SUM, np.ones((1, 1)), grid=(100_000,))


def test_offsets_past_four_gibibytes(gpu, tmp_path):
    torch = pytest.importorskip("torch")
    source = """extern "C" __global__ void kernel(const float *in, float *out) {
        out[(1 << 20) - 1] = in[0];
    }"""
    scene = node_scene(tmp_path, source, array_script(shape=(1 << 20,)), [DISTANCE], size=(1, 1))
    with heddle.Runtime(scene, 1100, device=gpu) as sim:
        sim.feed(DISTANCE, np.arange(1100, dtype=np.float32).reshape(-1, 1, 1, 1))
        sim.step()
        assert torch.from_dlpack(sim.tensor("Out"))[:, -1].tolist() == list(range(1100))


def test_a_cast_of_infinity_saturates_or_is_reported(device, tmp_path):
    source = """extern "C" __global__ void kernel(const float *in, int *out) {
        out[0] = (int)in[0];
    }"""
    scene = node_scene(tmp_path, source, array_script("int"), inputs=[DISTANCE])
    with heddle.Runtime(scene, device=device) as sim:
        sim.step()  # the corner's ray hits nothing
        saturated = sim.tensor("Out").numpy().item() == 2**31 - 1
        reported = any("line 2, NaN or a float beyond" in line for line in sim.diagnostics())
    assert saturated != reported


def test_atomics_count_one_frame(device, tmp_path):
    source = """extern "C" __global__ void kernel(const float *in, int *out) {
        atomicAdd(out + int(in[threadIdx.x]), 1);
    }"""
    script = array_script("int", shape=(5,), block=(32,))
    values = np.random.default_rng(0).integers(0, 5, (3, 3, 4, 8, 1))
    scene = node_scene(tmp_path, source, script, inputs=[DISTANCE])
    with heddle.Runtime(scene, 3, device=device, strict=True) as sim:
        for frame in values:
            sim.feed(DISTANCE, frame.astype(np.float32))
            sim.step()
            expected = [np.bincount(image.ravel(), minlength=5) for image in frame]
            np.testing.assert_array_equal(sim.tensor("Out").numpy(), expected)


def test_dynamic_shared_memory_without_a_size_is_reported(device, tmp_path):
    uses = "(const float *in, float *out) { extern __shared__ float s[]; *s = *in; *out = *s; }\n"
    plain = "(const float *in, float *out) { *out = *in; }\n"

    def load(own, other, shared):
        source = f'extern "C" __global__ void kernel{own}__global__ void other{other}'
        scene = node_scene(tmp_path, source, array_script(shared=shared), inputs=[DISTANCE])
        heddle.Runtime(scene, device=device, strict=True).close()

    load(plain, uses, 0)
    load(uses, plain, 4)
    with pytest.raises(heddle.Error, match=r"cu.lua:\d+: .*add sharedMemSize"):
        load(uses, plain, 0)
