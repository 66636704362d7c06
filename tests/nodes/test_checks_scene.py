"""heddle.check and `heddle check` report every problem once, and run no kernel."""

import json
import os
import re
import subprocess
import sys

import pytest

import heddle
from support.scenes import COLOR, product, shader, variable, write_scene

FOUND = {component.name: component.found for component in heddle.survey()}
needs_nvrtc = pytest.mark.skipif(not FOUND["NVRTC"], reason="no NVRTC")
QUICK = "cuda" if FOUND["NVRTC"] else "cpu"  # the compiler, for tests that need just one

KERNEL = """extern "C" __global__ void kernel(int width, int height, cudaTextureObject_t in,
                                  cudaSurfaceObject_t out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) surf2Dwrite<uchar4>(tex2D<uchar4>(in, x, y), out, 4 * x, y);
}"""
SCRIPT = """function kernel(inputs, outputs)
    local height, width = table.unpack(inputs.In.shape)
    outputs.Out = cuda.image(width, height, cuda.uchar4)
    return cuda.kernel{args = {cuda.int(width), cuda.int(height), inputs.In, outputs.Out}}
end"""
SOURCE = f"{COLOR}.omni:rtx:aov"
BAD_KERNEL = KERNEL.replace("4 * x", "4 * column")
BAD_ARGUMENTS = SCRIPT.replace("cuda.int(width)", "cuda.float(width)")


def with_launch(launch, script=SCRIPT):
    return script.replace("outputs.Out}}", f"outputs.Out}}, {launch}}}")


class Builder:
    def __init__(self, folder):
        self.folder, self.children, self.listed = folder, variable(COLOR), [COLOR]

    def node(self, name, reads=SOURCE, kernel=KERNEL, script=SCRIPT, publishes=True, extra=""):
        file = "Good.cu" if (kernel, script) == (KERNEL, SCRIPT) else f"{name}.cu"
        if kernel:
            (self.folder / file).write_text(kernel)
        (self.folder / f"{file}.lua").write_text(script)
        self.children += shader(name, {"In": reads}, ["Out"], file, extra=extra)
        if publishes:
            self.variable(f"Of{name}", f"{name}.outputs:Out")
        return self

    def variable(self, name, source=None):
        self.children += variable(name, source)
        self.listed.append(name)
        return self

    def write(self, others=""):
        text = product("Test", self.listed, self.children, (40, 24))
        return write_scene(self.folder, text + others)


@pytest.fixture
def scene(tmp_path):
    return Builder(tmp_path)


def expect(problems, errors=(), warnings=()):
    """Each pattern matches one problem, and there are no others."""
    messages = [problem.message for problem in problems]
    for severity, patterns in (("error", errors), ("warning", warnings)):
        found = [problem.message for problem in problems if problem.severity == severity]
        for pattern in patterns:
            assert sum(bool(re.search(pattern, text, re.S)) for text in found) == 1, (
                pattern,
                messages,
            )
        assert len(found) == len(patterns), messages


def run(*arguments, **settings):
    command = [sys.executable, "-m", "heddle", "check", *map(str, arguments)]
    environment = os.environ | settings
    return subprocess.run(command, capture_output=True, text=True, timeout=120, env=environment)


def test_a_sound_scene_has_no_problem():
    assert heddle.check(heddle.example()) == []


def test_every_broken_node_is_reported_and_none_of_its_readers(scene):
    scene.node("Compiles", kernel=BAD_KERNEL)
    scene.node("Raises", script=SCRIPT.replace("local", "assert(false, 'no luck') local"))
    scene.node("Reader", "Raises.outputs:Out")
    scene.node("Upstream", script=BAD_ARGUMENTS, publishes=False)
    scene.node("Absent", "Upstream.outputs:Out", kernel=None)
    scene.node("Downstream", "Absent.outputs:Out", script="function kernel(")
    scene.node("Small", script=with_launch("grid = {1, 1}"))
    scene.node("Idle", publishes=False)
    scene.variable("LdrColour").variable("Depht")
    problems = heddle.check(scene.write(), device=QUICK)
    expect(
        problems,
        errors=[
            r"Test/Compiles: .*Compiles.cu does not compile.*column",
            r"Test/Raises: .*Raises.cu.lua:2: .*no luck",
            r"Test/Upstream: .*args\[1\] is cuda.float",
            r"scene.usda:\d+: /Render/Test/Absent: the kernel .*Absent.cu does not exist",
            r"Test/Downstream: .*Downstream.cu.lua:1: ",
            r"Test/LdrColour: ",
            r"Test/Depht: ",
        ],
        warnings=[r"Test/Small: .*spans 16 x 16 threads", "Test/Idle never runs"],
    )
    assert {"compile", "script", "binding", None} <= {problem.status for problem in problems}


def test_every_broken_link_and_product_is_reported(scene):
    scene.node("First", "Second.outputs:Out").node("Second", "First.outputs:Out")
    scene.node("Lost", "Nowhere.outputs:Out").node("Feeder", publishes=False)
    scene.node("Misspelt", "Feeder.outputs:Oot")
    scene.children += 'def RenderVar "Old" {\nuniform string sourceName = "LdrColor:-999"\n}\n'
    scene.listed += ["Old", "Unwritten"]
    scene.node("Late", "Old.omni:rtx:aov")
    (scene.folder / "Inner.cu").write_text(BAD_KERNEL)
    (scene.folder / "Inner.cu.lua").write_text(SCRIPT)
    inner = variable(COLOR) + shader("Inner", {"In": SOURCE}, ["Out"], "Inner.cu")
    others = product("Blind", [COLOR], inner).replace("/World/Camera", "/World/Ball")
    others += product("Flat", [COLOR], variable(COLOR), (0, 4))
    expect(
        heddle.check(scene.write(others), device=QUICK),
        errors=[
            "closes a loop",
            "Test/Lost: .*Nowhere.* is not on the stage",
            "Test/Misspelt: .*has no output 'Oot'",
            "Test/Old: ",
            "orderedVars names /Render/Test/Unwritten",
            "Render/Blind: camera names /World/Ball",
            "Render/Flat: resolution is 0 x 4",
            "Blind/Inner: .*does not compile",
        ],
    )


LOOP = KERNEL.replace("if (x < width && y < height)", "for (int n = 0; n < 2; n++)")
STRIDED = LOOP.replace("n < 2", "n < gridDim.x")
WIDE = KERNEL.replace("<uchar4>(tex2D<uchar4>(in, x, y)", "(uint4{}")


@pytest.mark.parametrize(
    ("kernel", "launch", "message"),
    [
        (KERNEL, "grid = {3, 1}", r"spans 48 x 16 threads; make the grid \{3, 2\}"),
        (KERNEL, "block = {8, 8}, grid = {3, 5}", r"look swapped, so make the grid \{5, 3\}"),
        (LOOP, "grid = {2, 1}", r"spans 32 x 16 threads"),  # rounded down
        (KERNEL, "grid = {3, 2}", None),
        (KERNEL, "block = {64}, grid = {15}", None),  # one long row of threads
        (LOOP, "block = {4, 4}, grid = {5, 3}", None),  # four pixels to a thread
        (STRIDED, "grid = {2, 1}", None),
        (WIDE, "block = {10, 24}, grid = {1, 1}", None),
    ],
    ids=["short", "swapped", "rounded", "whole", "flat", "several", "strided", "wide"],
)
def test_a_grid_is_judged_without_running(scene, kernel, launch, message):
    path = scene.node("Node", kernel=kernel, script=with_launch(launch)).write()
    expect(heddle.check(path, device=QUICK), warnings=[message] if message else [])


@pytest.mark.parametrize(
    ("kernel", "script", "errors"),
    [
        (KERNEL, SCRIPT, []),
        (KERNEL, SCRIPT.replace("local", "assert(inputs.In.rank == 3) local"), []),
        (KERNEL, "local first = rtx.frameId, rtx.product, rtx.stage.prim('/Blur')\n" + SCRIPT, []),
        (KERNEL, BAD_ARGUMENTS, [r"/Blur: .*Blur.cu.lua:4: args\[1\] is cuda.float"]),
        (BAD_KERNEL, "function other() end", ["does not compile", "Blur.cu.lua.*kernel"]),
    ],
    ids=["sound", "choosy", "reads-the-scene", "arguments", "both-files"],
)
def test_a_nodes_own_file_is_checked(tmp_path, kernel, script, errors):
    (tmp_path / "Blur.cu").write_text(kernel)
    (tmp_path / "Blur.cu.lua").write_text(script)
    definition = shader("Blur", {}, ["Out"], "Blur.cu", extra="opaque inputs:In")
    (tmp_path / "Blur.usda").write_text(f"#usda 1.0\n{definition}")
    expect(heddle.check(tmp_path / "Blur.usda", device=QUICK), errors)


def test_nodes_are_checked_though_the_world_cannot_be_loaded(scene):
    path = scene.node("Node", kernel=BAD_KERNEL).write()
    path.write_text(
        path.read_text().replace("float inputs:intensity = 800", 'string inputs:intensity = ""')
    )
    expect(heddle.check(path, device=QUICK), ["World/Sky", "Node.cu does not compile"])


def test_a_file_that_cannot_be_read_is_a_problem(tmp_path):
    (problem,) = heddle.check(tmp_path / "absent.usda")
    assert (problem.severity, problem.status) == ("error", "not_found")


@needs_nvrtc
def test_code_that_only_the_hosts_compiler_accepts_is_found(scene):
    kernel = KERNEL.replace("if (", "float row[width]; if (")
    path = scene.node("Node", kernel=kernel).write()
    expect(heddle.check(path), ["Node.cu does not compile"])
    assert heddle.check(path, device="cpu") == []


@needs_nvrtc
def test_code_for_a_gpu_alone_is_no_error(scene):
    path = scene.node("Node", kernel=KERNEL.replace("if (", 'asm("membar.gl;"); if (')).write()
    expect(heddle.check(path), warnings=[] if FOUND["GPU"] else ["Node runs only on a GPU"])
    assert heddle.check(path, device="cuda") == []


@pytest.mark.parametrize("missing", [pytest.param("HEDDLE_CXX", marks=needs_nvrtc), "HEDDLE_NVRTC"])
def test_one_compiler_is_enough(scene, missing):
    result = run(scene.node("Node", script=BAD_ARGUMENTS).write(), **{missing: "/absent"})
    assert result.returncode == 1
    assert "args[1] is cuda.float" in result.stderr
    assert result.stdout.endswith("scene.usda: 1 error, 0 warnings\n")


def test_no_compiler_is_an_error(scene):
    result = run(scene.node("Node").write(), HEDDLE_CXX="/absent", HEDDLE_NVRTC="/absent")
    assert result.returncode == 1 and "without a compiler" in result.stderr


def test_no_code_is_loaded(scene):
    kernel = 'struct Loud { Loud() { printf("Boo!"); } } loud;\n' + KERNEL
    result = run(scene.node("Node", kernel=kernel).write(), "--device", "cpu")
    assert result.returncode == 0 and "Boo!" not in result.stdout


def test_the_command_reports_as_json_and_minds_strict(scene):
    path = scene.node("Small", script=with_launch("grid = {1, 1}")).write()
    for flags, status in (([], 0), (["--strict"], 1)):
        result = run(path, "--json", "--device", QUICK, *flags)
        report = json.loads(result.stdout)
        assert (result.returncode, report["ok"]) == (status, status == 0)
        assert (report["errors"], report["warnings"]) == (0, 1)
        assert report["problems"][0]["severity"] == "warning"
        assert "/Render/Test/Small" in report["problems"][0]["message"]
    report = json.loads(run(scene.folder / 'a"b.usda', "--json").stdout)
    assert [problem["status"] for problem in report["problems"]] == ["not_found"]
    assert run().returncode == run(path, "--frames", "2").returncode == 2
