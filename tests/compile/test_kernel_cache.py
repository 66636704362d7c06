"""Compile errors, includes and the disk cache."""

import logging
import subprocess
import sys

import pytest

import heddle
from support.scenes import DISTANCE, array_script, node_scene

SOURCE = """#include "parts/outer.cuh"
extern "C" __global__ void kernel(const float *in, float *out) { out[0] = ANSWER; }
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A kernel, in an awkwardly named folder, whose result comes from a nested include."""
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / 'my "kernels" $(é) 100%s'
    (folder / "parts").mkdir(parents=True)
    (folder / "parts/outer.cuh").write_text('#include "inner.cuh"\n')
    (folder / "parts/inner.cuh").write_text("#define ANSWER 1\n")
    node_scene(folder, SOURCE, array_script(), inputs=[DISTANCE])
    return folder


@pytest.fixture
def answer(project, device, caplog):
    """Runs the project, and returns its result and whether the kernel had to be compiled."""
    caplog.set_level(logging.DEBUG, "heddle")

    def run():
        caplog.clear()
        with heddle.Runtime(project / "scene.usda", device=device) as sim:
            sim.step()
            return sim.tensor("Out").numpy().item(), f"compiling {project}" in caplog.text

    return run


def test_the_cache_follows_nested_includes_and_survives_damage(project, answer):
    assert answer() == (1, True)
    assert answer() == (1, False)
    (project / "parts/inner.cuh").write_text("#define ANSWER 2\n")
    assert answer() == (2, True)
    for index, entry in enumerate(sorted((project.parent / "cache").iterdir())):
        stored = entry.read_bytes()
        entry.write_bytes(stored[: len(stored) // 2] if index % 2 else stored[:-99] + b"\x55" * 99)
    assert answer() == (2, True)
    assert answer() == (2, False)


def test_an_include_named_by_a_macro_is_never_stale(project, answer):
    (project / "parts/outer.cuh").write_text('#define FILE_NAME "inner.cuh"\n#include FILE_NAME\n')
    assert answer() == (1, True)
    (project / "parts/inner.cuh").write_text("#define ANSWER 2\n")
    assert answer() == (2, True)


def test_the_working_folder_is_not_searched(project, answer, monkeypatch):
    (project.parent / "parts").mkdir()
    (project.parent / "parts/outer.cuh").write_text("#define ANSWER 9\n")
    monkeypatch.chdir(project.parent)
    assert answer() == (1, True)


def test_a_cache_that_cannot_be_written_only_costs_time(project, answer, monkeypatch, caplog):
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(project / "scene.usda" / "cache"))
    assert answer() == (1, True)
    assert "HEDDLE_CACHE_DIR" in caplog.text


def test_processes_fill_one_cache_at_once(project, device, answer):
    program = "import heddle, sys; heddle.Runtime(sys.argv[1], device=sys.argv[2]).step()"
    command = [sys.executable, "-c", program, project / "scene.usda", device]
    assert [child.wait() for child in [subprocess.Popen(command) for _ in range(3)]] == [0, 0, 0]
    assert answer() == (1, False)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("kernel.cu", SOURCE + "\n__device__ int f() { return oops; }", r"kernel\.cu:4:.*oops"),
        ("parts/inner.cuh", "#define ANSWER 1\nbroken line;", r"inner\.cuh:2:.*broken"),
        ("kernel.cu", '\n#include "gone.h"', r"kernel\.cu:2:.*gone\.h"),
        (
            "kernel.cu",
            SOURCE.replace("kernel", "blur"),
            r"no kernel named 'kernel' \(it has: blur\)",
        ),
        ("kernel.cu", SOURCE.replace("}", ""), r"kernel\.cu"),
    ],
)
def test_errors_name_the_users_line_on_every_attempt(project, answer, file, text, message):
    (project / file).write_text(text)
    for _ in range(2):
        with pytest.raises(heddle.Error, match=message) as caught:
            answer()
        assert caught.value.status == "compile"


def test_an_edit_during_compilation_is_not_cached(project, answer):
    inner = project / "parts/inner.cuh"

    def edit(record):
        if record.getMessage().startswith(f"compiling {project}"):
            inner.write_text("#define ANSWER 2\n")

    logging.getLogger("heddle").addFilter(edit)
    try:
        with pytest.raises(heddle.Error, match="was edited"):
            answer()
    finally:
        logging.getLogger("heddle").removeFilter(edit)
    inner.write_text("#define ANSWER 1\n")
    assert answer() == (1, True)


def test_c_headers_exist_but_the_users_own_come_first(project, answer):
    names = "cmath cstdint cfloat climits cstdio cassert cstddef cuda_fp16.h"
    (project / "parts/inner.cuh").write_text(
        "".join(f"#include <{name}>\n" for name in names.split())
        + """constexpr float far = INFINITY;
        static_assert(far > FLT_MAX && INT_MAX == INT32_MAX && 1 + FLT_EPSILON > 1, "limits");
        #define ANSWER (std::sqrt(9.0f) + std::size_t(OWN))"""
    )
    (project / "stdio.h").write_text("#define OWN 10\n")
    assert answer() == (13, True)
