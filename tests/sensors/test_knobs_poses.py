"""Transform ops that differ between environments."""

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

BALL, BOX, CAMERA = "/World/Props/Ball", "/World/Props/Box", "/World/Camera"

ROBOT = """
def Xform "Arm" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
    float physics:mass = 2
    point3f physics:centerOfMass = (0.1, 0, -0.2)
    vector3f physics:velocity = (0.3, 0, 2)
    vector3f physics:angularVelocity = (10, 20, 60)
    double3 xformOp:translate = (0, -4, 2)
    float3 xformOp:rotateXYZ = (70, 5, 0)
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
    def Camera "Wrist" {
        float focalLength = 14
        float2 clippingRange = (0.05, 100)
        double3 xformOp:translate = (0.1, 0, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Cube "Finger" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
        double size = 0.2
        double3 xformOp:translate = (0.2, -0.2, -0.8)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
}"""


def floats(*numbers):
    return np.array(numbers, np.float32)


def authored(values, env):
    """A Stage takes quaternions as USD writes them."""
    return {
        path: np.roll(rows[env], 1) / np.linalg.norm(rows[env]) if "orient" in path else rows[env]
        for path, rows in values.items()
    }


def write_all(sim, values):
    for path, rows in values.items():
        prim, name = path.split(".")
        sim.bind(prim, attribute=name).write(rows)


def world_of(sim, path, name="instance.transform"):
    tensor = sim.tensor(name)
    return tensor.numpy()[:, tensor.labels.index(path)]


@pytest.mark.parametrize(
    "values",
    [
        {
            f"{CAMERA}.xformOp:translate": floats((0, -5, 2), (1, -6, 3), (-1, -4, 2.5)),
            f"{CAMERA}.xformOp:rotateXYZ": floats((70, 0, 0), (65, 10, 12), (60, -5, -10)),
        },
        {
            "/World/Props.xformOp:rotateZ": floats(0, 75, -130),
            "/World/Props.xformOp:scale": floats((1, 1, 1), (0.5, 1.5, 1), (1.2, 0.7, 2)),
            f"{BOX}.xformOp:orient": floats((0, 0, 0, 1), (0.2, -0.4, 0.1, 0.9), (2, 1, 0, 3)),
            f"{BALL}.xformOp:scale": floats((1, 1, 1), (1, 2, 1), (0.5, 0.5, 1.5)),  # a new op
        },
        {
            "/World/Sun.xformOp:rotateXYZ": floats((0, 0, 0), (50, 10, 0), (-20, -40, 0)),
            f"{BALL}.xformOp:translate:jitter": floats((0, 0, 0), (0.3, 0, 1), (0, -1, 0)),
        },
    ],
    ids=["camera", "nested", "light"],
)
def test_each_environment_equals_a_runtime_authored_with_its_ops(tmp_path, device, values):
    path = write_world(tmp_path)
    with heddle.Runtime(path, 3, device=device, strict=True) as sim:
        sim.step()
        write_all(sim, values)
        images = render(sim)
    assert_all_differ(images)
    for env in range(3):
        assert_close(images, env, render_authored(path, device, authored(values, env)))


def test_a_whole_local_transform_is_composed_with_its_parents(tmp_path, device):
    local = np.tile(np.eye(4, dtype=np.float32), (2, 1, 1))
    local[1, :, :3] = [[0.5, 0.2, 0], [0, 1, 0.3], [-0.1, 0, 2], [3, -2, 1]]
    with heddle.Runtime(write_world(tmp_path), 2, device=device) as sim:
        bound = sim.bind(BALL, attribute="omni:xform")
        np.testing.assert_array_equal(bound.read().numpy()[:, 3], [[-1, 0, 0, 1]] * 2)
        bound.write(local)
        cosine, sine = np.cos(np.radians(20)), np.sin(np.radians(20))
        parent = np.array(
            [[cosine, -1.2 * sine, 0, 0.2], [sine, 1.2 * cosine, 0, 0.1], [0, 0, 0.9, 0.6]]
        )
        np.testing.assert_allclose(
            world_of(sim, BALL), parent @ local.transpose(0, 2, 1), atol=1e-6
        )
        with pytest.raises(heddle.Error, match=r"row 1.*translation in the last row"):
            bound.write(local.transpose(0, 2, 1).copy())
        with pytest.raises(heddle.Error, match="omni:xform is bound"):
            sim.bind(BALL, attribute="xformOp:scale")
        with pytest.raises(heddle.Error, match="omni:xform is bound"):
            sim.set(f"{BALL}.xformOp:translate", (0, 0, 1))


def riding(folder):
    path = write_world(folder, world=ROBOT)
    path.write_text(path.read_text().replace("</World/Camera>", "</World/Arm/Wrist>"))
    return path


def test_a_camera_on_a_body_keeps_riding_with_its_own_offset(tmp_path, device):
    path = riding(tmp_path)
    values = {
        "/World/Arm/Wrist.xformOp:translate": floats(
            (0.1, 0, 0), (-0.2, 0.1, 0.3), (0, -0.1, -0.2)
        ),
        "/World/Arm/Wrist.xformOp:rotateXYZ": floats((0, 0, 0), (-8, 5, 20), (4, -9, -15)),
    }
    with heddle.Runtime(path, 3, device=device) as sim:
        write_all(sim, values)
        sim.step(0.2)
        images = render(sim)
    assert_all_differ(images)
    for env in range(3):
        stage = heddle.Stage(path)
        for name, value in authored(values, env).items():
            stage.set(name, value)
        with heddle.Runtime(stage, device=device) as one:
            one.step(0.2)
            assert_close(images, env, [image[0] for image in render(one)])


def test_bodies_are_refused_and_colliders_warn(tmp_path):
    with heddle.Runtime(riding(tmp_path), 2, device="cpu") as sim:
        for prim in ("/World/Arm", "/World"):
            with pytest.raises(heddle.Error, match="/World/Arm; bind its rigid_body_pose"):
                sim.bind(prim, attribute="xformOp:translate")
        with pytest.raises(heddle.Error, match="not all 0"):
            sim.bind(BOX, attribute="xformOp:orient").write(np.zeros((2, 4), np.float32))
        sim.bind("/World/Arm/Finger", attribute="xformOp:scale")
        assert any("Finger" in str(note) and "colliders" in str(note) for note in sim.diagnostics())


def test_a_masked_write_leaves_other_environments_bit_for_bit(tmp_path, device):
    with heddle.Runtime(write_world(tmp_path), 3, device=device) as sim:
        bound = sim.bind("/World/Props", attribute="xformOp:translate")
        before = render(sim)
        bound.write(floats((9, 9, 9), (0, 1, 1), (9, 9, 9)), mask=[False, True, False])
        sim.reset()
        after = render(sim)
    assert_same(after, [0, 2], [image[[0, 2]] for image in before])
    assert not np.array_equal(after[1][1], before[1][1])


def test_setting_goes_along_with_what_is_bound(tmp_path, device):
    path = write_world(tmp_path)
    heights = floats((1, 0, 0), (1, 0, 1))
    others = {"/World/Props.xformOp:rotateZ": 80, f"{BOX}.xformOp:scale": floats(1, 2, 0.5)}
    with heddle.Runtime(path, 2, device=device) as sim, sim.snapshot() as unbound:
        sim.set(f"{BOX}.xformOp:translate", heights)
        for name, value in others.items():
            sim.set(name, value)
        assert_close(
            render(sim),
            1,
            render_authored(path, device, others | {f"{BOX}.xformOp:translate": heights[1]}),
        )
        with sim.snapshot() as bound:
            sim.set(f"{BOX}.xformOp:translate", (0, 2, 0))
            assert (
                sim.bind(BOX, attribute="xformOp:translate").read().numpy().tolist()
                == [[0, 2, 0]] * 2
            )
            sim.restore(bound)
        assert_close(
            render(sim),
            1,
            render_authored(path, device, others | {f"{BOX}.xformOp:translate": heights[1]}),
        )
        sim.restore(unbound)
        assert_close(
            render(sim),
            1,
            render_authored(path, device, others | {f"{BOX}.xformOp:translate": floats(0, 2, 0)}),
        )


def test_an_instancers_copies_follow_it(tmp_path, device):
    rocks = """def PointInstancer "Rocks" {
        rel prototypes = [<Rock>]
        int[] protoIndices = [0, 0]
        point3f[] positions = [(0, -1, 0.3), (2, -1, 0.3)]
        def Sphere "Rock" {
            double radius = 0.3
        }
    }"""
    path = write_world(tmp_path, world=rocks)
    values = {"/World/Rocks.xformOp:rotateZ": floats(0, -140)}
    with heddle.Runtime(path, 2, device=device) as sim:
        write_all(sim, values)
        images = render(sim)
    assert_all_differ(images)
    assert_close(images, 1, render_authored(path, device, authored(values, 1)))


def test_the_entity_keys_show_a_bound_pose(tmp_path, device):
    with heddle.Runtime(write_world(tmp_path), 2, device=device) as sim:
        sim.bind(CAMERA, attribute="xformOp:translate").write(floats((1, 2, 3), (4, 5, 6)))
        assert world_of(sim, CAMERA, "entity.positions")[:, :3].tolist() == [[1, 2, 3], [4, 5, 6]]
        assert "/World/Sun" not in sim.tensor("entity.positions").labels


def test_a_script_reads_the_bound_pose(tmp_path, device):
    (tmp_path / "kernel.cu").write_text(
        'extern "C" __global__ void kernel(float value, float *out) { *out = value; }'
    )
    (tmp_path / "kernel.cu.lua").write_text("""
function kernel(inputs, outputs)
    outputs.Out = cuda.empty({1}, cuda.float)
    local height = rtx.stage.prim("/World/Props/Ball").world_matrix[15]
    return cuda.kernel({args = {cuda.float(height), outputs.Out}, block = {1}})
end""")
    node = shader("Node", {"In": f"{DISTANCE}.omni:rtx:aov"}, ["Out"])
    other = product(
        "Other", ["Out"], variable(DISTANCE) + variable("Out", "Node.outputs:Out") + node
    )
    with heddle.Runtime(write_world(tmp_path, root=other), 2, device=device) as sim:
        sim.bind(BALL, attribute="xformOp:translateZ").write(floats(1, 2))
        sim.step()
        np.testing.assert_allclose(sim.tensor("Out").numpy().ravel(), [1.5, 2.4], rtol=1e-6)


def test_rows_that_no_write_reaches_keep_what_was_written_to_them(tmp_path, device):
    with heddle.Runtime(write_world(tmp_path), 2, device=device) as sim:
        props, camera = (
            sim.bind(path, attribute="xformOp:translate") for path in ("/World/Props", CAMERA)
        )
        transforms = sim.tensor("instance.transform")
        props.write(floats((0, 0, 1), (0, 0, 2)))
        transforms.write(transforms.numpy() * floats(1, 0)[:, None, None, None])
        with sim.snapshot() as saved:
            sim.restore(saved)
            sim.restore(saved, [True, False])
        camera.write(floats((0, 0, 9), (0, 0, 9)))
        sim.set("/World/Floor.xformOp:translate", (0, 0, -1))
        props.write(floats((0, 0, 3), (0, 0, 3)), mask=[True, False])
        assert world_of(sim, BALL)[:, 2, 3].tolist() == [3, 0]
        props.write(floats((0, 0, 4), (0, 0, 2)), indices=[1])
        assert world_of(sim, BALL)[:, 2, 3].tolist() == [3, 2]


def test_ops_are_not_bound_beneath_a_whole_transform_that_was_set(tmp_path):
    with heddle.Runtime(write_world(tmp_path), 2, device="cpu") as sim:
        sim.set(f"{BALL}.omni:xform", np.eye(4))
        with pytest.raises(heddle.Error, match="omni:xform has been set"):
            sim.bind(BALL, attribute="xformOp:rotateZ")
        sim.set(f"{BOX}.xformOp:rotateZ", 30)
        assert sim.bind(BOX, attribute="xformOp:rotateZ").read().numpy().tolist() == [30, 30]


@pytest.mark.parametrize("attribute", ["visibility", "xformOp:translate"])
def test_a_prototype_is_refused(tmp_path, attribute):
    copies = f"""def PointInstancer "Copies" {{
        rel prototypes = <{BALL}>
        int[] protoIndices = [0]
        point3f[] positions = [(0, 2, 0)]
    }}"""
    with (
        heddle.Runtime(write_world(tmp_path, world=copies), 2, device="cpu") as sim,
        pytest.raises(heddle.Error, match="Ball is a prototype of /World/Copies"),
    ):
        sim.bind(BALL, attribute=attribute)
