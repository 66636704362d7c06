"""Changing a value compiles nothing, and sizes stay compiled in."""

import os
from pathlib import Path

import numpy as np
import pytest

import heddle
from support.probe import NODE, probe_scene, shown

WIDTH = 12

SOURCE = """
extern "C" __global__ void kernel(int radius, int reach, int phase, int far, int width, int count,
                                  int mode, int rare, const double *table, double *out) {
    const double all[] = {8, (double)radius, (double)reach, (double)phase, (double)far,
                          (double)gridDim.x, table[count - 1], (double)width,
                          (double)(mode + rare)};
    for (int i = 0; i < width && blockIdx.x == 0; i++) out[i] = i < 9 ? all[i] : 0;
}
"""
SCRIPT = f"""
function kernel(inputs, outputs)
    local radius, list, width = inputs.radius.value, {{}}, {WIDTH}
    for place = 1, radius do list[place] = place end
    outputs.Out = cuda.empty({{width}}, cuda.double)
    return cuda.kernel{{
        args = {{
            inputs.radius, cuda.int(math.min(radius, width)), cuda.int(width + rtx.frameId),
            cuda.int(rtx.stage.prim("/World/Camera").world_matrix[15] + 2), cuda.int(width),
            cuda.int(#list), cuda.int(inputs.mode.value == "far" and 1 or width),
            cuda.int(radius == 40 and 1 or width), cuda.array(list, cuda.double), outputs.Out,
        }},
        block = {{1}}, grid = {{radius}},
    }}
end
"""


def cached():
    return sorted(path for path in Path(os.environ["HEDDLE_CACHE_DIR"]).rglob("*"))


@pytest.fixture
def sim(device, tmp_path, monkeypatch):
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(tmp_path / "cache"))
    inputs = f'int inputs:radius = {WIDTH}\ntoken inputs:mode = "near"'
    scene = probe_scene(tmp_path, SCRIPT, inputs, source=SOURCE)
    with heddle.Runtime(scene, 2, device=device, strict=True) as runtime:
        yield runtime


def test_values_that_start_as_the_width_compile_nothing(sim):
    before = cached()
    assert before
    for frame, radius in enumerate([WIDTH, 3, 40, WIDTH, 1, 700]):
        sim.set(f"{NODE}.inputs:radius", radius)
        sim.set("/World/Camera.xformOp:translate", (0, 0, 10 + frame))
        sim.set(f"{NODE}.inputs:mode", "far" if radius == 40 else "near")
        sim.step()
        wanted = [radius, min(radius, WIDTH), WIDTH + frame, WIDTH + frame, radius, radius, WIDTH]
        assert shown(sim) == [[*wanted, 2 if radius == 40 else 2 * WIDTH]] * 2
    assert cached() == before


CONSTANT = """
extern "C" __global__ void kernel(int radius, int width, double *out) {
    const double all[] = {2, (double)__builtin_constant_p(radius),
                          (double)__builtin_constant_p(width)};
    for (int i = 0; i < 12; i++) out[i] = i < 3 ? all[i] : 0;
}
"""


def test_a_width_is_compiled_in_though_it_is_passed_after_an_equal_value(tmp_path):
    script = f"""function kernel(inputs, outputs)
        local radius = inputs.radius.value
        outputs.Out = cuda.empty({{{WIDTH}}}, cuda.double)
        local args = {{cuda.int(radius), cuda.int({WIDTH}), outputs.Out}}
        return cuda.kernel{{args = args, block = 1, grid = 1}}
    end"""
    scene = probe_scene(tmp_path, script, f"int inputs:radius = {WIDTH}", source=CONSTANT)
    with heddle.Runtime(scene, device="cpu", strict=True) as runtime:
        runtime.step()
        np.testing.assert_array_equal(shown(runtime), [[0, 1]])
