"""Binding and setting the attributes that sensors follow, shown on a camera's lens."""

import numpy as np
import pytest

import heddle
from support.randomised import (
    assert_all_differ,
    assert_close,
    assert_same,
    render,
    render_authored,
    write_world,
)
from support.scenes import DISTANCE, product, shader, variable

CAMERA = "/World/Camera"
OTHER = 'def Camera "Other" {\nfloat focalLength = 30\n}'


def floats(*numbers):
    return np.array(numbers, np.float32)


@pytest.fixture
def sim(tmp_path, device):
    with heddle.Runtime(write_world(tmp_path, world=OTHER), 3, device=device) as made:
        yield made


@pytest.mark.parametrize("policy", ["expandAperture", "cropAperture", "adjustPixelAspectRatio"])
def test_each_environment_equals_a_runtime_authored_with_its_lens(tmp_path, device, policy):
    path = write_world(tmp_path, settings=f'uniform token aspectRatioConformPolicy = "{policy}"')
    values = {
        "focalLength": floats(14, 22, 19),
        "horizontalAperture": floats(30, 16, 21),  # wider than the picture, and narrower
        "verticalAperture": floats(15, 18, 12),
        "horizontalApertureOffset": floats(0, 2, -3),
        "verticalApertureOffset": floats(1, -2, 0),
        "clippingRange": floats((0.1, 6), (4.8, 100), (1, 7)),
        "exposure": floats(0, 1.5, -1),
        "exposure:time": floats(0.01, 0.02, 0.05),
    }
    with heddle.Runtime(path, 3, device=device) as sim:
        for name, rows in values.items():
            sim.bind(CAMERA, attribute=name).write(rows)
        images = render(sim)
    assert_all_differ(images)
    for env in range(3):
        authored = {f"{CAMERA}.{name}": rows[env] for name, rows in values.items()}
        assert_same(images, env, render_authored(path, device, authored))


def test_rows_are_environment_major_and_start_as_authored(sim):
    before = render(sim)
    focal = sim.bind("/World/*", attribute="focalLength")
    assert focal.paths == (CAMERA, "/World/Other") * 3
    assert (focal.shape, focal.dtype) == ((6,), np.float32)
    assert focal.read().numpy().tolist() == [18, 30] * 3
    assert_same(render(sim), slice(None), before)


@pytest.mark.parametrize("choice", [{"mask": [0, 0, 1, 0, 0, 1]}, {"indices": [5, 2, 2]}])
def test_a_partial_write_leaves_the_other_rows_alone(sim, choice):
    before = render(sim)
    focal = sim.bind([CAMERA, "/World/Other"], attribute="focalLength")
    choice = {key: np.array(rows, bool if key == "mask" else int) for key, rows in choice.items()}
    focal.write(floats(np.nan, -1, 25, 0, 7, 40), **choice)
    assert focal.read().numpy().tolist() == [18, 30, 25, 30, 18, 40]
    after = render(sim)
    assert_same(after, [0, 2], [image[[0, 2]] for image in before])
    assert not np.array_equal(after[1][1], before[1][1])


@pytest.mark.parametrize(
    ("name", "rows", "words"),
    [
        ("focalLength", floats(20, 0, 20), "Camera.focalLength: .* row 1, so it changed nothing"),
        ("exposure", floats(1, 1, np.nan), "row 2.*finite numbers"),
        ("clippingRange", floats((1, 2), (3, 2), (1, 2)), "row 1.*the first below the second"),
    ],
)
def test_a_bad_value_from_the_host_changes_nothing(sim, name, rows, words):
    bound = sim.bind(CAMERA, attribute=name)
    before = bound.read().numpy()
    with pytest.raises(heddle.Error, match=words):
        bound.write(rows)
    with pytest.raises(heddle.Error, match=r"index outside its rows.* 0 to 2"):
        bound.write(before + 1, indices=[0, -1])
    np.testing.assert_array_equal(bound.read().numpy(), before)


def test_a_bad_row_on_the_gpu_is_passed_over_and_reported(tmp_path, gpu):
    with heddle.Runtime(write_world(tmp_path), 3, device=gpu) as sim:
        focal = sim.bind(CAMERA, attribute="focalLength")
        rows = sim.buffer("rows", shape=(3,), dtype="float32")
        rows.write(floats(20, np.inf, 24))
        focal.write(rows)
        with pytest.raises(heddle.Error, match="row 1, which it passed over"):
            sim.sync()
        assert focal.read().numpy().tolist() == [20, 18, 24]


def test_tensors_on_the_gpu_randomise_each_environment(tmp_path, gpu):
    torch = pytest.importorskip("torch")
    path = write_world(tmp_path)
    ranges = {
        "/World/Props/Ball.primvars:displayColor": (0, 1),
        "/World/Sun.inputs:intensity": (500, 4000),
        f"{CAMERA}.focalLength": (14, 24),
        "/World/Props.xformOp:rotateZ": (-90, 90),
    }
    torch.manual_seed(0)
    with heddle.Runtime(path, 3, device=gpu) as sim:
        bound = {
            name: sim.bind(name.split(".")[0], attribute=name.split(".")[1]) for name in ranges
        }
        for _ in range(2):  # the second writes come while a frame may still be drawn
            values = {
                name: torch.empty(bound[name].shape, device=sim.device).uniform_(*ranges[name])
                for name in ranges
            }
            for name, rows in values.items():
                bound[name].write(rows)
            sim.step()
        images = render(sim)
    assert_all_differ(images)
    for env in range(3):
        authored = {name: rows[env].cpu().numpy() for name, rows in values.items()}
        color = "/World/Props/Ball.primvars:displayColor"
        authored[color] = authored[color][None]  # USD holds a list of colours
        assert_close(images, env, render_authored(path, gpu, authored))


def test_extreme_lenses_give_no_nan(sim):
    sim.bind(CAMERA, attribute="focalLength").write(floats(1e-14, 1e14, 18))
    sim.bind(CAMERA, attribute="horizontalAperture").write(floats(1e14, 1e-14, 20))
    sim.bind(CAMERA, attribute="exposure").write(floats(0, -1e14, 1e14))
    assert not any(np.isnan(image).any() for image in render(sim))


def test_the_error_lists_what_can_be_bound(sim):
    with pytest.raises(heddle.Error, match=r"Camera.projection cannot differ.*focalLength, hor"):
        sim.bind(CAMERA, attribute="projection")
    with pytest.raises(heddle.Error, match=r"Floor.focalLength cannot differ|/World/Floor"):
        sim.bind([CAMERA, "/World/Floor"], attribute="focalLength")
    with pytest.raises(heddle.Error, match="matches no prim"):
        sim.bind([CAMERA, "/Nowhere"], attribute="focalLength")


def test_values_survive_resets_and_are_held_by_snapshots(sim):
    with sim.snapshot() as unbound:
        focal = sim.bind(CAMERA, attribute="focalLength")
        focal.write(floats(10, 20, 30))
        sim.reset()
        assert focal.read().numpy().tolist() == [10, 20, 30]
        with sim.snapshot() as bound:
            focal.write(floats(11, 21, 31))
            sim.set(f"{CAMERA}.exposure", 2)
            sim.restore(bound, np.array([True, False, True]))
            assert focal.read().numpy().tolist() == [10, 21, 30]
        sim.restore(unbound, np.array([True, True, False]))
        assert focal.read().numpy().tolist() == [18, 18, 30]
    assert sim.bind(CAMERA, attribute="exposure").read().numpy().tolist() == [2, 2, 2]


def test_one_value_takes_no_memory_for_each_environment(tmp_path, device):
    path = write_world(tmp_path, size=(8, 6))
    with heddle.Runtime(path, 64, device=device, strict=True) as sim:
        sim.step()
        before = sim.memory_bytes
        sim.set(f"{CAMERA}.focalLength", 27)
        with pytest.raises(heddle.Error, match="focalLength: the value is out of range"):
            sim.set(f"{CAMERA}.focalLength", -1)
        images = render(sim)
        assert sim.memory_bytes == before
    assert_same(images, 63, render_authored(path, device, {f"{CAMERA}.focalLength": 27}))


def test_set_takes_a_row_for_each_environment_and_then_one_for_all(sim):
    sim.set(f"{CAMERA}.focalLength", [11, 12, 13])
    focal = sim.bind(CAMERA, attribute="focalLength")
    assert focal.read().numpy().tolist() == [11, 12, 13]
    sim.set(f"{CAMERA}.focalLength", 40)
    assert focal.read().numpy().tolist() == [40, 40, 40]


def with_node(folder, value, extra=""):
    """A node whose output is the Lua expression `value`."""
    (folder / "kernel.cu").write_text(
        'extern "C" __global__ void kernel(float value, float *out) { *out = value; }'
    )
    (folder / "kernel.cu.lua").write_text(f"""
function kernel(inputs, outputs)
    outputs.Out = cuda.empty({{1}}, cuda.float)
    return cuda.kernel({{args = {{cuda.float({value}), outputs.Out}}, block = {{1}}}})
end""")
    node = shader("Node", {"In": f"{DISTANCE}.omni:rtx:aov"}, ["Out"], extra=extra)
    children = variable(DISTANCE) + variable("Out", "Node.outputs:Out") + node
    return write_world(folder, root=product("Other", ["Out"], children))


def shown(sim):
    sim.step()
    return sim.tensor("Out").numpy().ravel().tolist()


@pytest.mark.parametrize(
    ("value", "extra"),
    [
        ("rtx.product.cameras[1].focalLength", ""),
        ("inputs.focal", f"float inputs:focal.connect = <{CAMERA}.focalLength>"),
    ],
)
def test_nodes_see_what_the_camera_renders_with(tmp_path, device, value, extra):
    with heddle.Runtime(with_node(tmp_path, value, extra), 3, device=device, strict=True) as sim:
        sim.set(f"{CAMERA}.focalLength", 25)
        assert shown(sim) == [25, 25, 25]
        focal = sim.bind(CAMERA, attribute="focalLength")
        focal.write(floats(10, 20, 30))
        with pytest.raises(heddle.Error, match="bad value"):
            focal.write(floats(1, 2, -3))
        assert shown(sim) == [10, 20, 30]
        assert_all_differ([sim.tensor("HdrColor").numpy()])


def test_a_snapshot_from_before_a_binding_gives_the_one_value(sim):
    sim.bind(CAMERA, attribute="horizontalAperture")  # so the snapshot holds the lens
    with sim.snapshot() as saved:
        sim.set(f"{CAMERA}.focalLength", 30)
        focal = sim.bind(CAMERA, attribute="focalLength")
        focal.write(floats(1, 2, 3))
        sim.restore(saved, [True, True, False])
    assert focal.read().numpy().tolist() == [30, 30, 3]
