"""PyTorch, CuPy and JAX, used as the manual says."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, luma, random_colors


def assert_gray(gray, colors):
    assert np.abs(np.asarray(gray)[..., 0] - luma(np.asarray(colors))).max() < 0.501


def test_pytorch_shares_memory_that_outlives_the_runtime(sim, torch):
    gray = torch.from_dlpack(sim.tensor("Out"))
    assert gray.data_ptr() == sim.tensor("Out").address and str(gray.device) == sim.device
    for _ in range(20):
        planar = torch.randint(256, (3, 4, 4, 9), dtype=torch.uint8, device=sim.device)
        colors = planar[..., 1:].permute(0, 2, 3, 1)
        sim.feed(COLOR, colors)
        sim.step()
        assert_gray(gray.cpu(), colors.cpu())
    sim.close()
    assert_gray(gray.cpu(), colors.cpu())


def test_cupy_shares_memory(gpu, scene):
    cupy = pytest.importorskip("cupy")
    with heddle.Runtime(scene, 3, device=gpu) as sim:
        gray = cupy.from_dlpack(sim.tensor("Out"))
        assert gray.data.ptr == sim.tensor("Out").address
        colors = cupy.asarray(random_colors(3, 4, 8))[::-1, :, ::-1]
        sim.feed(COLOR, colors)
        sim.step()
        assert_gray(gray.get(), colors.get())


def test_jax_sees_the_address_and_its_copies_stay_right(sim):
    jax = pytest.importorskip("jax")
    gray = sim.tensor("Out")
    assert jax.numpy.from_dlpack(gray).unsafe_buffer_pointer() == gray.address
    place = jax.devices("cpu" if sim.device == "cpu" else "gpu")[0]
    frames = []
    for seed in range(50):
        colors = jax.device_put(random_colors(3, 4, 8, seed), place)
        sim.feed(COLOR, colors)
        sim.step()
        frames.append((jax.numpy.from_dlpack(gray).copy().block_until_ready(), colors))
    for copied, colors in frames:
        assert_gray(copied, colors)


def test_gpu_data_is_refused_by_a_cpu_runtime(gpu, scene, torch):
    with heddle.Runtime(scene, device="cpu") as sim, pytest.raises(heddle.Error, match="on cuda:0"):
        sim.feed(COLOR, torch.zeros((1, 4, 8, 4), dtype=torch.uint8, device=gpu))
