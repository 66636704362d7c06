"""Concave meshes on moving bodies, split by CoACD."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import heddle
from support.worlds import World, ball, floor, numbers, placed, prim, solid, write_world

# A square cup, 0.2 m wide and high, with walls and a bottom of 0.02 m: (half width, height).
CUP = [(0.1, 0), (0.1, 0.2), (0.08, 0.2), (0.08, 0.02)]
STEPS = [(0.1, 0), (0.1, 0.05), (0.06, 0.05), (0.06, 0.1), (0.02, 0.1), (0.02, 0.2)]
BLOCK = [(0.1, 0), (0.1, 0.2)]
VOLUME = 0.2**3 - 0.16**2 * 0.18
SQUARE = [(1, 1), (-1, 1), (-1, -1), (1, -1)]


def mesh(name, rings=CUP, size=(1, 1, 1), lines=()):
    """No two faces share a point, as in an STL file, and they look inwards."""
    corners = np.array([(x * half, y * half, z) for half, z in rings for x, y in SQUARE])
    last = len(corners) - 4
    quads = [(3, 2, 1, 0), range(last, last + 4)]
    for ring in range(0, last, 4):
        quads += [ring + np.array([k, (k + 1) % 4, (k + 1) % 4 + 4, k + 4]) for k in range(4)]
    points = corners[np.array(quads)[:, ::-1].ravel()]
    own = [
        f"point3f[] points = [{', '.join(map(numbers, points))}]",
        f"int[] faceVertexCounts = {[4] * (len(points) // 4)}",
        f"int[] faceVertexIndices = {list(range(len(points)))}",
        'uniform token physics:approximation = "convexDecomposition"',
        *placed((0, 0, 0), size=size),
    ]
    return solid("Mesh", name, [*own, *lines], schemas=["PhysicsMeshCollisionAPI"])


def piece_count(sim):
    return sim.tensor("collider.offsets").labels.count("/Cup")


@pytest.mark.parametrize("size", [(1, 1, 1), (-2, 1, 1)])
def test_a_ball_rests_in_a_cup_of_the_right_mass(device, tmp_path, size):
    cup = mesh("Cup", size=size)
    path = write_world(tmp_path, floor(), cup, ball("Ball", (0.01, 0, 0.3), 0.04))
    sim = World(path, device=device)
    assert 5 <= piece_count(sim) <= 32
    assert sim["rigid.masses"][0] == approx(1000 * VOLUME * abs(size[0]), rel=1e-5)
    height = (0.2**3 * 0.1 - 0.16**2 * 0.18 * 0.11) / VOLUME
    assert sim["rigid.positions"][0] == approx([0, 0, height], abs=1e-6)
    touching = sim.bind_contacts("/Ball", filters=["/Cup"])
    sim.run(1)
    assert sim["rigid.positions"][1, 2] == approx(0.02 + 0.04, abs=0.012)
    weight = 9.81 * sim["rigid.masses"][1]
    assert touching.read_force_matrix().numpy()[0, 0, 2] == approx(weight, rel=0.05)


def test_all_pieces_are_one_collider_to_filters_and_sensors(device, tmp_path):
    cup = mesh("Cup").replace('"PhysicsRigidBodyAPI"', '"PhysicsMassAPI"')
    holder = prim("Xform", "Holder", ["PhysicsRigidBodyAPI"], [cup])
    group = [
        "rel collection:colliders:includes = [</Holder/Cup>, </Ball>]",
        'uniform token collection:colliders:expansionRule = "explicitOnly"',
        "rel physics:filteredGroups = </Group>",
    ]
    prims = [floor(), holder, prim("PhysicsCollisionGroup", "Group", [], group)]
    sim = World(write_world(tmp_path, *prims, ball("Ball", (0, 0, 0.1), 0.04)), device=device)
    pairs = [("/Holder/Cup", "/Floor"), ("/Floor", "/Holder/Cup")]
    sensors = [sim.bind_contacts(own, filters=[other]) for own, other in pairs]
    sim.run(0.5)
    assert sim["rigid.positions"][1, 2] == approx(0.04, abs=1e-3)
    loads = [sensor.read_force_matrix().numpy()[0, 0, 2] for sensor in sensors]
    assert loads == approx(np.array([1, -1]) * 9810 * VOLUME, rel=0.01)


def test_the_count_is_honoured_and_the_result_is_cached_and_repeats(tmp_path, monkeypatch):
    limit = ["int physxConvexDecompositionCollision:maxConvexHulls = 2"]
    path = write_world(
        tmp_path, floor(), mesh("Cup", STEPS, lines=limit), ball("Ball", (0, 0, 0.3), 0.04)
    )
    ends = []
    for cache in "aab":
        monkeypatch.setenv("HEDDLE_CACHE_DIR", str(tmp_path / cache))
        sim = World(path, device="cpu")
        sim.run(0.5)
        (entry,) = (tmp_path / cache).iterdir()
        ends.append((sim["rigid.positions"].tolist(), entry.stat().st_mtime_ns))
    assert piece_count(sim) == 2
    assert ends[0] == ends[1] and ends[0][0] == ends[2][0]


def test_without_the_library_only_a_concave_mesh_warns(tmp_path, monkeypatch):
    assert {piece.name: piece.found for piece in heddle.survey()}["CoACD"]
    monkeypatch.setenv("HEDDLE_COACD", str(tmp_path / "none.so"))
    path = write_world(tmp_path, mesh("Block", BLOCK), mesh("Cup"))
    sim = World(path, device="cpu", strict=False)
    (warning,) = sim.diagnostics()
    assert warning.startswith("/Cup: ") and "pip install 'heddle-sim[decompose]'" in warning
    assert piece_count(sim) == 1
    assert sim["rigid.masses"] == approx([8, 1000 * VOLUME])


def mock_library(folder, monkeypatch, body, at_load=""):
    headers = ["pthread", "signal", "stdio", "stdlib", "unistd"]
    source = "".join(f"#include <{name}.h>\n" for name in headers)
    source += 'static void mark(void) { fclose(fopen("mark", "w")); }\n'
    source += f"__attribute__((constructor)) static void load(void) {{ {at_load}; }}\n"
    source += f"void CoACD_run(void) {{ {body}; }}\n"
    library = Path(folder, "mock.so")
    compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(compiler, input=source, text=True, check=True)
    monkeypatch.setenv("HEDDLE_COACD", str(library))


@pytest.mark.parametrize("ending", ["abort()", "exit(0)"])
def test_the_host_survives_the_library(tmp_path, monkeypatch, capfd, ending):
    mock_library(tmp_path, monkeypatch, f'puts("!"); {ending}')
    sim = World(write_world(tmp_path, mesh("Cup")), device="cpu", strict=False)
    assert "CoACD failed" in sim.diagnostics()[0] and not capfd.readouterr().out


def test_the_host_is_not_forked(tmp_path, monkeypatch):
    """A fork hangs another thread that is in a product of NumPy's."""
    monkeypatch.chdir(tmp_path)
    mock_library(tmp_path, monkeypatch, "exit(1)", "pthread_atfork(mark, NULL, NULL)")
    code = "import heddle, sys; print(heddle.Runtime(sys.argv[1], device='cpu').diagnostics())"
    line = [sys.executable, "-c", code, write_world(tmp_path, mesh("Cup"))]
    assert "CoACD failed" in subprocess.check_output(line, text=True)
    assert not Path("mark").exists()


def test_a_signal_to_the_host_alone_cancels_it(tmp_path, monkeypatch):
    body = "usleep(100000); kill(getppid(), SIGUSR1); sleep(60); mark(); exit(1)"
    mock_library(tmp_path, monkeypatch, body)
    monkeypatch.chdir(tmp_path)
    path = write_world(tmp_path, mesh("Cup"))
    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            heddle.Runtime(path, device="cpu")
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert not Path("mark").exists()
