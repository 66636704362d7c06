"""With check_bounds, a bad access fails and says where. Only the CPU has the mode."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, node_scene, random_colors

SOURCE = (Path(__file__).parent / "checks_bounds.cu").read_text()
OUTPUTS = ("Out", "Counts", "Image")


def script(mode):
    return f"""function kernel(inputs, outputs)
        outputs.Out = cuda.empty({{4, 8}}, cuda.float)
        outputs.Counts = cuda.empty({{2}}, cuda.int)
        outputs.Image = cuda.image(8, 4, cuda.float)
        return cuda.kernel{{block = {{4, 2}}, grid = {{2, 2}}, sharedMemSize = 32, args = {{
            cuda.float({mode}), cuda.int64(inputs.at), cuda.array(inputs.LdrColor),
            cuda.array(outputs.Out), cuda.array(outputs.Counts), cuda.array({{10, 20}}, cuda.float),
            cuda.SurfaceObject(outputs.Image)}}}}
    end"""


@pytest.fixture(params=["g++", "clang++"])
def compiler(request, monkeypatch):
    if not shutil.which(request.param):
        pytest.skip(f"no {request.param}")
    monkeypatch.setenv("HEDDLE_CXX", request.param)


@pytest.fixture
def write(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "checked-bounds"  # one folder, so one compilation
    folder.mkdir(exist_ok=True)
    return lambda mode, at: node_scene(
        folder, SOURCE, script(mode), outputs=OUTPUTS, extra=f"int64 inputs:at = {at}"
    )


def marked_colors():
    colors = random_colors(3, 4, 8)
    colors[:, 0, 0, 0] = [0, 255, 0]
    return colors


OUT = r"argument 4 \('float \*out', which is Out\)"
IN = r"argument 3 \('uchar4 \*color', which is LdrColor\)"
MISTAKES = [
    (
        1,
        32,
        "write",
        f"writes 4 bytes out of bounds through {OUT}: at index 32 of 32, .* 128 of 128",
    ),
    (1, -1, "write", f"{OUT}: at index -1 of 32, which is byte -4 of 128"),
    (1, 2**32 - 1, "write", f"{OUT}: at index 4294967295 of 32"),
    (2, 2**20, "read", f"reads .* out of bounds through {IN}: at index 1048576 of 32"),
    (3, 5, "input", f"writes 1 byte at byte 22 of {IN}, but that is an input"),
    (4, 1, "array", r"byte 4 of argument 6 \('const float \*weights'.* shared by all environments"),
    (5, 2, "atomic", r"argument 5 \('int \*counts', which is Counts\): at index 2 of 2"),
    (6, 40, "helper", f"{OUT}: at index 40 of 32"),
    (7, 129, "memset", f"writes 129 bytes out of bounds through {OUT}: at index 32"),
    (
        8,
        32,
        "surface",
        r"argument 7 \(.* image', which is Image\): at x = byte 32 of 32, y = 3 of 4",
    ),
    (9, 8, "shared", r"index 8, which is out of bounds for an array of type 'float ?\[8\]'"),
    (10, 9, "dynamic", "at byte 36 of the 32 of its extern __shared__ memory"),
    (11, -2, "local", r"index -2, .* 'float ?\[3\]'"),
    (12, 7, "variable", r"index 7, .* 'float ?\[6\]'"),
    (13, 16, "wild", "reads 4 bytes at the address 0x10, where there is no memory"),
    (14, 1, "misaligned", "misaligned for its type"),
]


@pytest.mark.parametrize(("mode", "at", "mark", "message"), MISTAKES)
def test_a_bad_access_is_named(compiler, write, mode, at, mark, message):
    scene = write(mode, at)
    (line,) = (n for n, text in enumerate(SOURCE.splitlines(), 1) if text.endswith(f"// {mark}"))
    with heddle.Runtime(scene, 3, check_bounds=True) as sim:
        sim.feed(COLOR, marked_colors())
        with pytest.raises(heddle.Error, match=message) as caught:
            sim.step()
    text = str(caught.value)
    assert text.startswith(
        f"/Render/Test/Node: {scene.parent}/kernel.cu:{line}: the kernel 'kernel' "
    )
    assert text.endswith("(environment 1, block [1, 1, 0], thread [2, 1, 0])")


def test_a_correct_kernel_gives_its_results(compiler, write):
    colors = marked_colors()
    green = colors[..., 1].astype(np.float32)
    mirrored = green.reshape(3, 2, 2, 2, 4)[:, :, ::-1, :, ::-1].reshape(3, 4, 8)
    y, x = np.mgrid[:4, :8]
    expected = mirrored + green + (x % 3 + 1) + (y + 1) + 10 * (x % 2 + 1)
    with heddle.Runtime(write(0, 0), 3, check_bounds=True, strict=True) as sim:
        assert sim.device == "cpu"
        sim.feed(COLOR, colors)
        for _ in range(2):
            sim.step()
            np.testing.assert_array_equal(sim.tensor("Out").numpy(), expected)
            np.testing.assert_array_equal(sim.tensor("Image").numpy()[..., 0], expected)
            assert sim.tensor("Counts").numpy().tolist() == [[16, 16]] * 3


def test_a_pass_is_checked(camera_scene):
    source = """extern "C" __global__ void shift(const float *before, float *after, int by) {
        after[threadIdx.x + by] = before[threadIdx.x] + 1;
    }"""
    with heddle.Runtime(camera_scene, 2, check_bounds=True) as sim:
        out = sim.buffer("task.output", shape=(6,), dtype="float32")
        sim.buffer("task.input", shape=(6,), dtype="float32")
        bindings = {"before": "task.input", "after": "task.output"}
        task = sim.add_pass(
            source=source, bindings=bindings, constants={"by": 2}, groups=(1,), threads=(4,)
        )
        task.run()
        assert out.numpy().tolist() == [0, 0, 1, 1, 1, 1]
        task.set_constants({"by": 3})
        with pytest.raises(heddle.Error) as caught:
            task.run()
    assert re.search(
        r": <source>:2: the kernel 'shift' writes 4 bytes out of bounds through argument 2 "
        r"\('float \*after', which is task.output\): at index 6 of 6.* thread \[3, 0, 0\]",
        str(caught.value),
    )


def test_a_gpu_is_refused(camera_scene):
    with pytest.raises(heddle.Error, match="on the CPU only, but the device is 'cuda'; use cpu"):
        heddle.Runtime(camera_scene, device="cuda", check_bounds=True)


def test_the_command_fails_with_the_message(tmp_path):
    source = 'extern "C" __global__ void kernel(float *out) {\n out[threadIdx.x] = 1; }'
    launch = """function kernel(inputs, outputs)
        outputs.Out = cuda.empty({5}, cuda.float)
        return cuda.kernel{args = {cuda.array(outputs.Out)}}
    end"""
    node_scene(tmp_path, source, launch)
    command = [sys.executable, "-m", "heddle", "run", "scene.usda", "--check-bounds"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert re.search(r"kernel.cu:2: .* at index 5 of 5.* thread \[5, 0, 0\]", result.stderr)
