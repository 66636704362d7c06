"""Bindings with arrays on a GPU, and the examples."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import heddle
from support.bound_scenes import zoo

REPOSITORY = Path(__file__).resolve().parents[2]
EXAMPLE = REPOSITORY / "examples/bindings"
LONG_DELAY = 400_000_000  # cycles


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def sim(gpu, tmp_path):
    with heddle.Runtime(zoo(tmp_path), 4, device=gpu) as runtime:
        yield runtime


def test_calls_follow_a_late_stream_without_blocking_the_host(gpu, sim, torch):
    mass = sim.bind("/World/box*", "rigid_body_mass")
    side = torch.cuda.Stream()
    held = sim.memory_bytes
    for delay in (0, LONG_DELAY):  # the first round loads kernels and fills PyTorch's pool
        torch.cuda.synchronize()
        with side:
            out, rows = torch.zeros(12, device=gpu), torch.arange(0, 12, 2, device=gpu)
            torch.cuda._sleep(delay)
            mass.write(torch.full((12,), 5.0 + bool(delay), device=gpu), rows, stream=side)
            mass.read(out, stream=side)
    assert not side.query()
    assert sim.memory_bytes == held
    side.synchronize()
    assert out.tolist() == mass.read().numpy().tolist() == [6, 2, 6, 1, 6, 3] * 2


def test_values_are_held_until_they_are_written(gpu, sim, torch):
    mass = sim.bind("/World/box*", "rigid_body_mass")
    torch.cuda._sleep(LONG_DELAY)
    with torch.cuda.Stream():
        mass.write(torch.full((12,), 5.0, device=gpu))
        torch.full((12,), 99.0, device=gpu)  # would reuse the memory, if free
    assert mass.read().numpy().tolist() == [5] * 12


@pytest.mark.parametrize(
    ("rows", "value", "message"), [([1, 12], 5.0, "index 12"), ([1], -1.0, "row 1")]
)
def test_the_gpu_refuses_a_write_and_a_later_call_says_so(gpu, sim, torch, rows, value, message):
    mass = sim.bind("/World/box*", "rigid_body_mass")
    mass.write(torch.full((12,), value, device=gpu), torch.tensor(rows, device=gpu))
    del mass
    with pytest.raises(heddle.Error, match=rf"rigid_body_mass of /World/box\*.*{message}"):
        sim.sync()
    sim.step()
    sim.sync()
    assert sim.bind("/World/box*", "rigid_body_mass").read().numpy().tolist() == [1, 2, 3] * 4


def test_writes_steps_and_reads_join_the_callers_cuda_graph(gpu, sim, torch):
    velocity = sim.bind("/World/box*", "rigid_body_velocity")
    matrix = sim.bind("/World/Arm*", "articulation_mass_matrix")
    contacts = sim.bind_contacts("/World/box*", "/World/Floor", 8)
    contacts.read_contact_data()
    values, out = torch.zeros((2, 12, 6), device=gpu)
    matrices = torch.zeros(matrix.shape, device=gpu)
    rows = torch.zeros(1, dtype=torch.int32, device=gpu)
    sim.step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        stream = torch.cuda.current_stream()
        velocity.write(values, rows, stream=stream)
        sim.step(stream=stream)
        velocity.read(out, stream=stream)
        matrix.read(matrices, stream=stream)
        contacts.read_contact_data(stream=stream)
    del velocity, contacts
    for row in (3, 7):
        values[:, 0], rows[0] = row, row
        graph.replay()
    np.testing.assert_allclose(out[:, 0].cpu(), [n * (n in (3, 7)) for n in range(12)], atol=1e-5)
    assert torch.equal(matrices, torch.from_dlpack(matrix.read()))


def test_a_cpu_runtime_refuses_arrays_on_the_gpu(gpu, tmp_path, torch):
    with heddle.Runtime(zoo(tmp_path), device="cpu") as sim:
        mass = sim.bind("/World/box*", "rigid_body_mass")
        for call in (mass.read, mass.write):
            with pytest.raises(heddle.Error, match=r"rigid_body_mass.*on cuda:0.*on cpu"):
                call(torch.ones(3, device=gpu))


def test_the_python_example(device, torch):
    output = subprocess.check_output([sys.executable, EXAMPLE / "drop.py", device], text=True)
    assert f"fell 1.251 m on {device}" in output


@pytest.fixture(scope="module")
def c_example(build_folder, tmp_path_factory):
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        pytest.skip("no CUDA toolkit")
    program, library = tmp_path_factory.mktemp("example") / "drop", build_folder / "lib"
    linking = [f"-L{library}", "-lheddle", "-Xlinker", f"-rpath={library}"]
    source = [f"-I{REPOSITORY / 'include'}", "-Xcompiler", "-Wall,-Werror", EXAMPLE / "drop.c"]
    subprocess.run([nvcc, *source, *linking, "-o", program], check=True)
    return program


def test_the_c_example_builds(c_example):
    assert subprocess.run([c_example], capture_output=True, check=False).returncode == 2


def test_the_c_example(gpu, c_example):
    output = subprocess.check_output([c_example, EXAMPLE / "scene.usda"], text=True)
    assert output == "768 boxes fell 1.251 m, and 0 did not\n"
