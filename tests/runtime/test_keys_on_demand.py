"""Keys that are made on demand: what they cost, and that every reader finds them current."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support.bodies import BOX, body_scene, change, row
from support.graphs import aov, mix, named, out
from support.keys import ENVS, keyed_scene, read
from support.scenes import product, variable

INVERSE = "rigid.inverse_inertia_local"
TARGETS = [f"rigid.kinematic_target_{part}" for part in ("positions", "orientations", "flags")]

# Copies `count` floats, scaled.
SCALE = """extern "C" __global__ void scale(const float *from, float *to, float factor, int count) {
    for (int index = 0; index < count; index++) to[index] = factor * from[index];
}"""


@pytest.fixture
def sim(device, tmp_path):
    with heddle.Runtime(keyed_scene(tmp_path), ENVS, device=device, strict=True) as opened:
        yield opened


def scale(sim, source, destination, factor=1.0, stage=None):
    return sim.add_pass(
        source=SCALE,
        language="cuda",
        entry="scale",
        bindings={"from": source, "to": destination},
        constants={"factor": factor, "count": int(np.prod(sim.tensor(source).shape))},
        groups=1,
        threads=1,
        stage=stage,
    )


def watch(sim, name, stage=None):
    """A buffer that a pass copies the key into, and the pass."""
    seen = sim.buffer(name, shape=sim.tensor(INVERSE).shape)
    return seen, scale(sim, INVERSE, name, stage=stage)


def launches(sim):
    return {time.name: time.launches for time in sim.profile()}


def view_of(sim, name):
    if sim.device == "cpu":
        return np.from_dlpack(sim.tensor(name))
    return pytest.importorskip("torch").from_dlpack(sim.tensor(name))


def host(view):
    return np.array(view if isinstance(view, np.ndarray) else view.cpu().numpy())


def test_listing_and_counting_take_no_memory_and_no_launch(sim, tmp_path):
    outline = {item.name: item for item in heddle.inspect(keyed_scene(tmp_path), ENVS).tensors}
    assert (outline["collider.geometry"].shape, outline["collider.geometry"].nbytes) == (
        (ENVS, 9, 12),
        0,
    )
    counted = sim.buffer("counted", shape=(1,), dtype="int32")
    before = sim.memory_bytes
    for key in sim.tensors().values():
        assert key.count * key.stride == np.prod(key.shape) * key.dtype.itemsize
        assert not key.labels or key.locate(key.slot(key.labels[0])) == (key.labels[0], 0)
    source = (
        'extern "C" __global__ void count(int *total, int heddle_count) {*total = heddle_count;}'
    )
    sim.add_pass(
        source=source,
        language="cuda",
        entry="count",
        bindings={"total": "counted"},
        over="collider.geometry",
    ).run()
    assert counted.numpy()[0] == sim.tensor("collider.geometry").count == ENVS * 9
    assert launches(sim) == {"physics": 1} and sim.memory_bytes == before
    read(sim, "collider.geometry")
    assert launches(sim) == {"physics": 1} and sim.memory_bytes > before


def test_passes_share_a_launch_which_ends_when_they_close(sim):
    readers = [watch(sim, name, "after_physics")[1] for name in ("first", "second")]
    assert launches(sim)[INVERSE] == 1
    for reader in readers:
        reader.close()
    assert launches(sim) == {"physics": 1}
    view_of(sim, "rigid.body_types")
    assert launches(sim) == {"physics": 1}
    view_of(sim, INVERSE)
    assert launches(sim) == {"physics": 1, INVERSE: 1}


def test_passes_see_what_earlier_passes_and_calls_wrote(sim):
    authored = read(sim, INVERSE)
    before, _ = watch(sim, "before", "before_physics")
    scale(sim, "rigid.inertias", "rigid.inertias", 2.0, "before_physics")
    after, _ = watch(sim, "after", "before_physics")
    by_hand, reader = watch(sim, "by_hand")
    for factor in (1, 2):
        sim.step()
        assert_allclose(before.numpy(), authored / factor, rtol=1e-6)
        assert_allclose(after.numpy(), authored / factor / 2, rtol=1e-6)
    view_of(sim, "rigid.inertias")[...] *= 2
    reader.run()
    assert_allclose(by_hand.numpy(), authored / 8, rtol=1e-6)


def test_a_view_is_current_after_every_call(sim):
    saved = sim.snapshot()  # from before the key was made
    view, inertias = view_of(sim, INVERSE), view_of(sim, "rigid.inertias")
    authored = host(view)
    masses = sim.bind("/World/Ball", "rigid_body_mass")
    calls = [sim.step, sim.step_physics, sim.step_sensors, sim.refresh, sim.reset, sim.sync]
    for count, call in enumerate([*calls, lambda: masses.write(masses.read())], 1):
        inertias[...] *= 2
        call()
        assert_allclose(host(view), authored / 2**count, rtol=1e-6)
    sim.restore(saved, mask=[True, False, True])
    assert_allclose(host(view), authored / [[[1]], [[2**count]], [[1]]], rtol=1e-6)
    change(sim, "rigid.inertias", np.s_[:], read(sim, "rigid.inertias")[0] * 4)
    assert_allclose(host(view), authored / 4, rtol=1e-6)


def test_an_address_is_a_view(tmp_path):
    with heddle.Runtime(keyed_scene(tmp_path), ENVS, device="cpu") as sim:
        key = sim.tensor("collider.enabled_flags")
        flags = (ctypes.c_uint32 * key.count).from_address(key.address)
        assert all(flags)
        change(sim, "rigid.disable_simulation", (1, row(sim, "/World/Ball")), 1)
        assert list(flags).index(0) == key.slot("/World/Ball", 1)


def test_a_node_and_a_history_bind_a_key(device, tmp_path):
    children = named("State", INVERSE) + mix("Node", aov("State"), gain=2)
    children += variable("Out", out("Node")) + named("Earlier", f"{INVERSE}:-1")
    render = product("P", ["Out", "Earlier"], children).replace("rel camera = </World/Camera>", "")
    scene = keyed_scene(tmp_path, render)
    (listed,) = (item for item in heddle.inspect(scene, ENVS).tensors if item.name == INVERSE)
    assert listed.nbytes == ENVS * 6 * 16
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        authored = read(sim, INVERSE)
        sim.step()
        view_of(sim, "rigid.inertias")[...] *= 4
        sim.step()
        assert_allclose(read(sim, "Out"), authored / 2, rtol=1e-6)
        assert_array_equal(read(sim, "Earlier"), authored)


def test_an_edit_binds_a_key(device, tmp_path):
    render = product("P", ["State"], named("State", "dof.positions"))
    scene = keyed_scene(tmp_path, render.replace("rel camera = </World/Camera>", ""))
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        sim.set("/Render/P/State.sourceName", "rigid.body_types")
        sim.step()
        assert read(sim, "State")[2].tolist() == [2, 2, 1, 1, 0, 2]


def test_targets_exist_without_a_kinematic_body_and_are_reset_and_saved(device, tmp_path):
    with heddle.Runtime(body_scene(tmp_path, None), ENVS, device=device, strict=True) as sim:
        authored = [read(sim, "rigid.positions") * [1, 1, 1, 0], read(sim, "rigid.orientations")]
        authored.append(np.zeros(authored[0].shape[:2]))
        early = sim.snapshot()
        sim.step()

        def changed():
            return [
                (abs(read(sim, name) - values) > 1e-6).reshape(ENVS, -1).any(axis=1).tolist()
                for name, values in zip(TARGETS, authored, strict=True)
            ]

        assert changed() == [[False] * ENVS] * 3
        for name in TARGETS:
            change(sim, name, np.s_[:, row(sim, BOX)], 2)
        sim.step()
        late = sim.snapshot()
        sim.reset([False, True, False])
        assert changed() == [[True, False, True]] * 3
        sim.restore(late)
        sim.restore(early, mask=[True, False, False])
        assert changed() == [[False, True, True]] * 3
        assert launches(sim) == {"physics": 1}


def test_a_captured_step_keeps_passes_and_views_current(gpu, torch, tmp_path):
    with heddle.Runtime(keyed_scene(tmp_path), ENVS, device=gpu, strict=True) as sim:
        authored = read(sim, INVERSE)
        seen, _ = watch(sim, "seen", "after_physics")
        flags, inertias = view_of(sim, "collider.enabled_flags"), view_of(sim, "rigid.inertias")
        disabled = view_of(sim, "rigid.disable_simulation")
        sim.step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
        inertias *= 2
        disabled[1, row(sim, "/World/Ball")] = 1
        graph.replay()
        off = np.flatnonzero(host(flags) == 0)
        assert off.tolist() == [sim.tensor("collider.enabled_flags").slot("/World/Ball", 1)]
        assert_allclose(seen.numpy(), authored / 2, rtol=1e-6)
