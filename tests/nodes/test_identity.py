"""What a kernel can ask of its place in the batch: heddle.env and heddle.random."""

import numpy as np
import pytest

import heddle
from support.scenes import node_scene

COUNT = 4096
SOURCE = """
extern "C" __global__ void kernel(long long env, int small_env, heddle_random random,
                                  long long *envs, unsigned *bits, float2 *numbers) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
    heddle_random stream = heddle_stream(random, index);
    bits[2 * index] = heddle_bits(&stream);
    bits[2 * index + 1] = heddle_bits(&stream);
    numbers[index].x = heddle_uniform(&stream);
    numbers[index].y = heddle_normal(&stream);
    envs[index % 2] = index % 2 ? small_env : env;
}
"""
SCRIPT = f"""
function kernel(inputs, outputs)
    outputs.Envs = cuda.empty({{2}}, cuda.int64)
    outputs.Bits = cuda.empty({{{COUNT}}}, cuda.uint2)
    outputs.Numbers = cuda.empty({{{COUNT}}}, cuda.float2)
    return cuda.kernel{{block = {{256}}, grid = {{{COUNT // 256}}}, args = {{
        heddle.env, cuda.int(heddle.env), heddle.random,
        outputs.Envs, outputs.Bits, outputs.Numbers}}}}
end
"""
OUTPUTS = ("Envs", "Bits", "Numbers")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return node_scene(tmp_path_factory.mktemp("identity"), SOURCE, SCRIPT, (), OUTPUTS)


def draw(scene, device, envs, frames=1, **settings):
    """Each output, as [frames, envs, ...]."""
    with heddle.Runtime(scene, envs, device=device, strict=True, **settings) as sim:
        drawn = []
        for _ in range(frames):
            sim.step()
            drawn.append([sim.tensor(name).numpy() for name in OUTPUTS])
    return [np.stack(each) for each in zip(*drawn, strict=True)]


@pytest.mark.parametrize("tier", ["serial", "batched", "coarsened"])
def test_a_shard_equals_its_slice_of_the_whole_on_the_cpu(scene, device, monkeypatch, tier):
    _, whole, numbers = draw(scene, "cpu", 30, 2, seed=7)
    monkeypatch.setenv("HEDDLE_NODE_TIER", tier)
    envs, shard, shard_numbers = draw(scene, device, 19, 2, seed=7, first_env=11)
    assert (envs == np.arange(11, 30)[:, None]).all()
    np.testing.assert_array_equal(shard, whole[:, 11:])
    np.testing.assert_array_equal(shard_numbers[..., 0], numbers[:, 11:, :, 0])
    np.testing.assert_allclose(shard_numbers[..., 1], numbers[:, 11:, :, 1], atol=1e-5)


def test_seeds_frames_environments_and_threads_draw_independently(scene, device):
    runs = [draw(scene, device, 8, 4, seed=seed) for seed in (0, 1)]
    bits, numbers = (np.stack([run[index] for run in runs]) for index in (1, 2))
    pairs = bits.view(np.uint64)
    assert len(np.unique(pairs)) == pairs.size
    uniform, normal = numbers[..., 0], numbers[..., 1]
    error = 5 / np.sqrt(uniform.size)
    assert uniform.min() > 0 and uniform.max() < 1
    assert abs(uniform.mean() - 1 / 2) < error / np.sqrt(12)
    assert abs(normal.mean()) < error and abs(normal.var() - 1) < error * np.sqrt(2)
    assert abs((np.abs(normal) < 1).mean() - 0.6827) < error / 2
    for axis in range(normal.ndim):
        assert abs((normal * np.roll(normal, 1, axis)).mean()) < error * np.sqrt(2)
