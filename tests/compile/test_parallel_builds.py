"""A scene's kernels compile side by side."""

import shutil

import pytest

import heddle
from support.scenes import DISTANCE, array_script, product, shader, variable, write_scene


def write_nodes(folder, bodies, files):
    """Kernel N.cu stores `bodies[N]`; node N runs `files[N]`.cu and publishes OutN."""
    for index, body in enumerate(bodies):
        (folder / f"{index}.cu").write_text(
            f'extern "C" __global__ void kernel(const float *in, float *out) {{ *out = {body}; }}'
        )
        (folder / f"{index}.cu.lua").write_text(array_script())
    names = [f"Out{index}" for index in range(len(files))]
    children = variable(DISTANCE) + "".join(
        variable(name, f"Make{name}.outputs:Out")
        + shader(f"Make{name}", {DISTANCE: f"{DISTANCE}.omni:rtx:aov"}, ["Out"], f"{file}.cu")
        for name, file in zip(names, files, strict=True)
    )
    return write_scene(folder, product("Test", names, children))


@pytest.mark.parametrize("threads", ["1", "4"])
def test_each_node_gets_its_own_code(device, tmp_path, monkeypatch, threads):
    monkeypatch.setenv("HEDDLE_THREADS", threads)
    with heddle.Runtime(write_nodes(tmp_path, [10, 11], [0, 1, 0]), device=device) as sim:
        sim.step()
        assert [sim.tensor(f"Out{index}").numpy().item() for index in range(3)] == [10, 11, 10]


def test_the_first_broken_node_is_the_one_reported(device, tmp_path):
    with pytest.raises(heddle.Error, match=r"(?s)MakeOut1: .*1\.cu:1:.*first"):
        heddle.Runtime(write_nodes(tmp_path, [1, "first", "second"], [0, 1, 2]), device=device)


def test_two_compilers_run_at_once(tmp_path, monkeypatch):
    # Each compilation waits until another has started, and fails if none does.
    compiler = tmp_path / "meeting-compiler"
    compiler.write_text(f"""#!/bin/sh
case "$*" in *" -o "*)
    touch "$0.arrived.$$"
    timeout 60 sh -c 'until [ $(ls "$0".arrived.* | wc -l) -ge 2 ]; do sleep 0.05; done' "$0" ||
        exit 1
esac
exec {shutil.which("c++")} "$@"
""")
    compiler.chmod(0o755)
    monkeypatch.setenv("HEDDLE_CXX", str(compiler))
    monkeypatch.setenv("HEDDLE_THREADS", "2")
    heddle.Runtime(write_nodes(tmp_path, [1, 2], [0, 1]), device="cpu").close()
    assert len(list(tmp_path.glob("*.arrived.*"))) >= 4
