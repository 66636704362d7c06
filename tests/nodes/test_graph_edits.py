"""Structural edits between steps."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import heddle
from support import bodies
from support.graphs import ENVS, MIX, address, aov, feed, host_bytes, level, mix, named, out, read
from support.random_graphs import Node, compute_graph, write_graph
from support.scenes import (
    COLOR,
    DISTANCE,
    node_scene,
    product,
    random_colors,
    variable,
    write_scene,
)

P = "/Render/P"


@pytest.fixture
def sim(tmp_path, device):
    """Three graphs that count frames: Head and Tail; Next, which reads them; and Apart."""
    children = (
        named("In")
        + mix("Head", step=1)
        + mix("Tail", out("Head"), step=10)
        + variable("Out", out("Tail"))
        + mix("Next", None, aov("Out"), step=100)
        + variable("After", out("Next"))
        + mix("Apart", step=1, per_call=1000)
        + variable("Aside", out("Apart"))
    )
    scene = write_scene(tmp_path, product("P", ["Out", "After", "Aside"], children), bodies.WORLD)
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as runtime:
        runtime.step()
        runtime.step()
        assert levels(runtime) == (22, 222, 2002)
        yield runtime


def levels(sim):
    return tuple(level(sim, name) for name in ("Out", "After", "Aside"))


def stepped(sim):
    sim.step()
    return levels(sim)


@pytest.mark.parametrize(
    ("path", "value", "kind", "expected"),
    [
        ("Tail.inputs:B.connect", f"{P}/{out('Head')}", None, 12),
        ("Tail.inputs:A.connect", None, None, 10),
        ("Head.inputs:offset", 5, "float", 16),
        ("Head.inputs:step", None, None, 10),
        ("Head.inputs:step.connect", f"{P}/Tail.inputs:step", None, 20),
        ("Out.sourceName", "Renamed", None, 11),
        ("Out.omni:rtx:aov.connect", f"../{out('Head')}", None, 1),
    ],
)
def test_an_edit_rebuilds_its_graph_alone(sim, path, value, kind, expected):
    before = address(sim, "Out")
    sim.set(f"{P}/{path}", value, type=kind)
    assert levels(sim) == (22, 222, 2002)
    assert stepped(sim) == (expected, 300 + expected, 3003)
    assert address(sim, "Out") == before


def test_a_new_source_and_function_are_found_beside_the_scene(sim, tmp_path):
    source = MIX.read_text()
    second = source.replace("void mix", "void twice").replace("+= step", "+= 2 * step")
    (tmp_path / "Both.cu").write_text(source.replace("+= step", "+= 3 * step") + second)
    (tmp_path / "Both.cu.lua").write_text(MIX.with_suffix(".cu.lua").read_text() + "twice = mix")
    sim.set(f"{P}/Head.info:spg:sourceAsset", "Both.cu")
    assert stepped(sim) == (13, 313, 3003)
    sim.set(f"{P}/Head.info:spg:sourceAsset:subIdentifier", "twice")
    assert stepped(sim) == (12, 412, 4004)
    sim.set(f"{P}/Head.info:spg:sourceAsset", str(MIX))
    assert stepped(sim)[0] == 11
    sim.set(f"{P}/Head.info:spg:sourceAsset", ["Both.cu", "twice"])
    assert stepped(sim)[0] == 12


def test_an_edit_that_changes_nothing_keeps_the_memory(sim):
    sim.set(f"{P}/Tail.inputs:A.connect", f"{P}/{out('Head')}")
    assert stepped(sim) == (33, 333, 3003)


def test_values_that_were_set_outlast_a_rebuild_but_not_their_input(sim):
    sim.set(f"{P}/Head.inputs:step", 3)
    sim.set(f"{P}/Out.sourceName", "Renamed")
    assert stepped(sim)[0] == 13
    sim.set(f"{P}/Head.inputs:step", None)
    sim.set(f"{P}/Head.inputs:step", 4)
    assert stepped(sim)[0] == 14
    sim.set(f"{P}/Head.inputs:step", 5)
    assert stepped(sim)[0] == 29


def test_a_node_is_reordered_after_the_graph_that_it_comes_to_read(sim):
    sim.set(f"{P}/Head.inputs:B.connect", f"{P}/{aov('Aside')}")
    assert stepped(sim) == (3014, 3314, 3003)


def test_edits_bring_in_the_camera_state_and_history(sim):
    sim.set(f"{P}/Head.inputs:A.connect", f"{P}/{aov('In')}")
    sim.step()
    rendered = read(sim, "In")
    assert np.isfinite(rendered).any()
    assert_array_equal(read(sim, "Out"), rendered + 1 + 10)
    x = feed(sim, "In")
    sim.step()
    assert_array_equal(read(sim, "Out"), x + 22)

    sim.set(f"{P}/In.sourceName", "Aside:-1")
    assert stepped(sim)[0] == 11
    assert stepped(sim)[0] == 5005 + 22
    assert f"{P}/In" not in sim.tensors()

    sim.set(f"{P}/Next.inputs:A.connect", f"{P}/{aov('Out')}")
    sim.set(f"{P}/In.sourceName", "rigid.positions")
    sim.step()
    expected = read(sim, "rigid.positions") + 1 + 10
    assert_array_equal(read(sim, "Out"), expected, strict=True)
    assert_array_equal(read(sim, "After"), expected + expected + 100, strict=True)


def test_a_listed_image_changes_its_kind(tmp_path, device):
    scene = write_scene(tmp_path, product("P", ["In"], named("In", COLOR), (9, 9)))
    with heddle.Runtime(scene, device=device, strict=True) as sim:
        sim.step()
        colors = read(sim, "In")
        sim.feed("In", np.zeros_like(colors))
        sim.set(f"{P}/In.sourceName", DISTANCE)
        sim.step()
        assert read(sim, "In")[0, 4, 4, 0] == pytest.approx(9)
        sim.set(f"{P}/In.sourceName", COLOR)
        sim.step()
        assert_array_equal(read(sim, "In"), colors, strict=True)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("Head.inputs:A.connect", f"{P}/{out('Tail')}", "closes a loop"),
        ("Head.inputs:A.connect", f"{P}/Gone.outputs:Out", "not on the stage"),
        ("Head.info:spg:sourceAsset", "gone.cu", r"gone\.cu does not exist"),
        ("Head.info:spg:sourceAsset", "broken.cu", r"broken\.cu\D1"),
        ("Head.info:spg:sourceAsset:subIdentifier", "other", "other"),
        ("Head.info:spg:sourceAset", "a.cu", "no part of the wiring"),
        ("Head.inputs:stepp", None, "no such input to remove"),
        ("Head.inputs:stepp", 2, "the nearest are: inputs:step"),
        ("Tail.inputs:A", None, r"set /Render/P/Tail.inputs:A.connect to None"),
        ("Out.sourceName", "Out:-1", "cannot publish an earlier frame"),
        ("Out.omni:rtx:aov.connect", None, 'does not render "Out"'),
    ],
)
def test_a_failed_edit_changes_nothing(sim, tmp_path, path, value, message):
    (tmp_path / "broken.cu").write_text("nonsense")
    shutil.copy(f"{MIX}.lua", tmp_path / "broken.cu.lua")
    before = sorted(sim.tensors()), sim.memory_bytes
    with pytest.raises(heddle.Error, match=message):
        sim.set(f"{P}/{path}", value)
    assert (sorted(sim.tensors()), sim.memory_bytes) == before
    assert stepped(sim) == (33, 333, 3003)
    sim.set(f"{P}/Head.inputs:offset", 5, type="float")
    assert stepped(sim) == (16, 416, 4004)


def test_an_edit_fails_if_another_graph_refuses_the_new_shape(sim):
    sim.set(f"{P}/In.sourceName", "instance.transform")
    sim.set(f"{P}/Next.inputs:A.connect", f"{P}/{aov('Out')}")
    sim.set(f"{P}/Next.inputs:most", 32, type="float")
    before = address(sim, "Out"), sim.tensor("Out").generation
    with pytest.raises(heddle.Error, match=r"/Render/P/Next: .*A is too large"):
        sim.set(f"{P}/Head.inputs:A.connect", f"{P}/{aov('In')}")
    assert (address(sim, "Out"), sim.tensor("Out").generation) == before
    assert stepped(sim) == (33, 166, 3003)


def test_a_tensor_that_a_pass_uses_is_not_removed(sim):
    sim.set(f"{P}/Head.inputs:A.connect", f"{P}/{aov('In')}")
    source = 'extern "C" __global__ void look(const float *image) {}'
    task = sim.add_pass(source=source, language="cuda", bindings={"image": "In"}, groups=(1, 1, 1))
    with pytest.raises(heddle.Error, match="would remove /Render/P/In, which the pass"):
        sim.set(f"{P}/Head.inputs:A.connect", None)
    task.close()
    sim.set(f"{P}/Head.inputs:A.connect", None)
    assert stepped(sim)[0] == 11


def test_a_buffer_can_be_read_and_then_not_be_closed(sim):
    held = sim.buffer("task.goal", shape=(4, 8), dtype="float32", per_env=True)
    sim.tensor("task.goal").write(np.full((ENVS, 4, 8), 7, np.float32))
    sim.set(f"{P}/Aside.sourceName", "task.goal")
    sim.set(f"{P}/Aside.omni:rtx:aov.connect", None)
    assert stepped(sim) == (33, 333, 7)
    with pytest.raises(heddle.Error, match=r"/Render/P/Aside shows task\.goal"):
        held.close()


def test_memory_stays_flat_over_many_edits(sim):
    def edit(times):
        for _ in range(times):
            for name in (DISTANCE, "Aside:-2"):
                sim.set(f"{P}/In.sourceName", name)
                sim.set(f"{P}/Head.inputs:B.connect", f"{P}/{aov('In')}")
                sim.step()
            sim.set(f"{P}/Head.inputs:B.connect", None)
            sim.step()
        return sim.memory_bytes, host_bytes()

    device_before, host_before = edit(5)
    device_after, host_after = edit(40)
    assert device_after == device_before
    if sim.device == "cpu":  # the driver keeps memory of its own
        assert host_after - host_before < 200 * 10_000


def test_a_stateful_output_starts_again_and_an_older_snapshot_still_restores(tmp_path, device):
    source = 'extern "C" __global__ void kernel(float *sum) { *sum += 1; }'
    script = """function kernel(inputs, outputs)
        outputs.Out = cuda.empty({1}, cuda.float, cuda.stateful)
        return cuda.kernel({args = {cuda.array(outputs.Out)}, block = {1}})
    end"""
    with heddle.Runtime(
        node_scene(tmp_path, source, script, ()), device=device, strict=True
    ) as sim:
        sim.step()
        sim.step()
        saved = sim.snapshot()
        sim.set("/Render/Test/Out.sourceName", "Sum")
        assert level(sim, "Out") == 2
        sim.step()
        assert level(sim, "Out") == 1
        sim.restore(saved)
        sim.step()
        assert level(sim, "Out") == 1


def test_random_edits_agree_with_a_model_of_the_graph(tmp_path, device):
    """Edits that close a loop must fail, and whatever else they did must not show."""
    names = "ABCDE"
    children = named("In") + variable("Out", out("E")) + variable("Mid", out("C"))
    children += "".join(mix(name, aov("In"), aov("In"), offset=ord(name)) for name in names)
    scene = write_scene(tmp_path, product("P", ["In", "Out", "Mid"], children))
    edges = {(name, port): aov("In") for name in names for port in "AB"}
    shown = {"Out": out("E"), "Mid": out("C")}

    def compute(source, above=()):
        name = source.split(".")[0]
        if name == "In":
            return x
        if name in shown:
            return compute(shown[name], above)
        if name in above:
            raise RecursionError
        return sum(compute(edges[name, port], (*above, name)) for port in "AB") + ord(name)

    rng = np.random.default_rng(3)
    sources = [aov("In"), aov("Mid"), aov("Out"), *map(out, names)]
    refused = 0
    with heddle.Runtime(scene, ENVS, device=device) as sim:
        x = feed(sim, "In")
        for _ in range(60):
            name, port = edge = names[rng.integers(5)], "AB"[rng.integers(2)]
            before, edges[edge] = edges[edge], sources[rng.integers(len(sources))]
            path, target = f"{P}/{name}.inputs:{port}.connect", f"{P}/{edges[edge]}"
            try:
                expected = {key: compute(source) for key, source in shown.items()}
                sim.set(path, target)
            except RecursionError:
                with pytest.raises(heddle.Error, match="closes a loop"):
                    sim.set(path, target)
                edges[edge] = before
                refused += 1
                expected = {key: compute(source) for key, source in shown.items()}
            sim.step()
            for key, values in expected.items():
                assert_array_equal(read(sim, key), values)
    assert 5 < refused < 40


def test_a_failed_edit_that_asked_for_an_intermediates_history_changes_nothing(tmp_path, device):
    children = mix("Head", offset=1) + variable("Mid", out("Head")) + named("In")
    children += mix("Tail", aov("Mid"), gain=2, most=32) + variable("Out", out("Tail"))
    children += mix("Frail", aov("Old"), failing_call=1) + named("Old", "Mid:-1")
    with heddle.Runtime(
        write_scene(tmp_path, product("P", ["Out"], children)), device=device
    ) as sim:
        sim.step()
        with pytest.raises(heddle.Error, match="told to fail"):
            sim.set(f"{P}/Tail.inputs:B.connect", f"{P}/{out('Frail')}")
        sim.step()
        assert level(sim, "Out") == 2
        sim.set(f"{P}/Tail.inputs:B.connect", f"{P}/{aov('Old')}")
        for expected in (2, 3):
            sim.step()
            assert level(sim, "Out") == expected


def test_a_fused_chain_is_rewired(tmp_path, device):
    nodes = [Node("A", [(COLOR, "x, y")]), Node("B", [("A", "x, y")]), Node("C", [("B", "x, y")])]
    nodes[2].is_published = True
    colors = random_colors(ENVS, 24, 40)
    with heddle.Runtime(write_graph(tmp_path, nodes, (40, 24)), ENVS, device=device) as sim:
        sim.feed(COLOR, colors)
        for source in "AB":
            nodes[2].reads = [(source, "x, y")]
            sim.set("/Render/Test/C.inputs:In0.connect", f"/Render/Test/{source}.outputs:Out")
            sim.step()
            assert_array_equal(read(sim, "CVar"), compute_graph(nodes, colors)["CVar"])
        assert any("B + " in each.name for each in sim.profile())
