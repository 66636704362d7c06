"""Animation plays as time advances."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, DISTANCE, product, variable

Usd = pytest.importorskip("pxr.Usd")
from pxr import Gf, Sdf, UsdGeom  # noqa: E402

START, RATE = 10, 30
TIME = "animation.time"
CAMERA = """def Camera "Camera" {
    double3 xformOp:translate = (0, 0, 10)
    token[] xformOpOrder = ["xformOp:translate"]
}
"""


def write(folder, prims, camera=CAMERA, light="def DomeLight 'Sky' { float intensity = 900\n}"):
    path = folder / "scene.usda"
    path.write_text(
        f"#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = 'Z'\nstartTimeCode = {START}\n"
        f"endTimeCode = 100\ntimeCodesPerSecond = {RATE}\n)\n"
        f"def Xform 'World' {{\n{camera}{light}\n{prims}\n}}\n"
        + product("View", [COLOR, DISTANCE], variable(COLOR) + variable(DISTANCE), (5, 5))
    )
    return path


def moving(name, kind, op, samples, body="", schemas=()):
    """`samples` maps seconds to values."""
    keys = ", ".join(f"{START + RATE * seconds}: {value}" for seconds, value in samples.items())
    holds = "double" if op[-1] in "XYZ" else "double3"
    return (
        f"def {kind} '{name}' (apiSchemas = {list(schemas)}) {{\n"
        f"{holds} xformOp:{op}.timeSamples = {{{keys}}}\n"
        f"token[] xformOpOrder = ['xformOp:{op}']\n{body}\n}}\n"
    )


LIFT = moving("Lift", "Cube", "translateZ", {0: 0, 2: 4})


def heights(sim):
    """Of the top of what is beneath the camera."""
    return 10 - sim.tensor(DISTANCE).numpy()[:, 2, 2, 0]


def rows(sim, name="instance.transform"):
    tensor = sim.tensor(name)
    return dict(zip(tensor.labels, tensor.numpy().swapaxes(0, 1), strict=True))


def assert_plays_as_usd(path, device, seconds, tolerance):
    stage = Usd.Stage.Open(str(path))
    with heddle.Runtime(path, len(seconds), device=device) as sim:
        sim.tensor(TIME).write(seconds)
        sim.refresh()
        for label, matrices in (rows(sim) | rows(sim, "camera.transform")).items():
            prim = UsdGeom.Imageable(stage.GetPrimAtPath(label))
            for time, matrix in zip(START + RATE * seconds, matrices, strict=True):
                wanted = np.array(prim.ComputeLocalToWorldTransform(time)).T[:3]
                if prim.ComputeVisibility(time) == "invisible" and label != "/World/Camera":
                    wanted[:] = 0
                size = 1 + np.abs(wanted).max()
                np.testing.assert_allclose(matrix, wanted, atol=tolerance * size, err_msg=label)
        return sim.diagnostics()


def random_value(chance, op):
    if op == "Orient":
        return Gf.Quatd(*chance.normal(size=4)).GetNormalized()
    if op == "Transform":
        matrix = np.eye(4)
        matrix[:, :3] += chance.uniform(-0.3, 0.3, (4, 3))
        return Gf.Matrix4d(matrix)
    low, high = (-720, 720) if "Rotate" in op else (0.7, 1.4) if "Scale" in op else (-2, 2)
    is_single = op[-1] in "XYZ" and op[-2] not in "XYZ"
    return chance.uniform(low, high) if is_single else tuple(chance.uniform(low, high, 3))


def animate_randomly(prim, chance):
    ops = "Translate TranslateY Scale ScaleZ RotateX RotateZ RotateXYZ RotateZXY Orient Transform"
    moved = UsdGeom.Xformable(prim)
    is_still = chance.random() < 0.4
    for index, op in enumerate(chance.choice(ops.split(), chance.integers(4))):
        add = getattr(moved, f"Add{op}Op")
        precision = UsdGeom.XformOp.PrecisionDouble
        attribute = add(precision, f"n{index}").GetAttr()
        attribute.Set(random_value(chance, op))
        for time in chance.uniform(0, 70, 0 if is_still else chance.integers(5)):
            is_blocked = chance.random() < 0.1 and not prim.IsA(UsdGeom.Camera)
            attribute.Set(Sdf.ValueBlock() if is_blocked else random_value(chance, op), time)
        if chance.random() < 0.3 and op != "ScaleZ":
            if chance.random() < 0.7:
                moved.AddRotateYOp(opSuffix=f"between{index}").Set(30)
            add(precision, f"n{index}", True)
    if chance.random() < 0.1:
        moved.SetResetXformStack(True)
    if chance.random() < 0.15:
        for time in chance.uniform(0, 70, 3):
            moved.CreateVisibilityAttr().Set(str(chance.choice(["inherited", "invisible"])), time)


@pytest.mark.parametrize("seed", range(12))
def test_random_ops_play_as_in_usd(device, tmp_path, seed):
    chance = np.random.default_rng(seed)
    path = write(tmp_path, LIFT, camera="def Camera 'Camera' {}\n")
    stage = Usd.Stage.Open(str(path))
    prims = [stage.GetPrimAtPath("/World")]
    for index in range(14):
        parent = prims[chance.integers(len(prims))]
        prims.append(stage.DefinePrim(parent.GetPath().AppendChild(f"P{index}"), "Cube"))
    for prim in [*prims[seed % 2 :], stage.GetPrimAtPath("/World/Camera")]:
        animate_randomly(prim, chance)
    stage.Save()
    assert_plays_as_usd(path, device, chance.uniform(-0.5, 2.5, 16), 2e-5)


def curved(op, knots):
    return (
        f"def Cube 'Box' {{\ndouble xformOp:{op}.spline = {{\n{knots}\n}}\n"
        f"token[] xformOpOrder = ['xformOp:{op}']\n}}\n"
    )


KNOTS = """15: 0; post curve (6, 0.5),
30.5: 2 & -1; pre (3, -0.4); post held,
35: 1; post linear,
41: 3; post curve (2, 1),
50: 0; pre (5, 0),"""


@pytest.mark.parametrize(
    ("ends", "goes_on"),
    [
        ("", False),
        ("pre: none, post: none,", False),
        ("loop: (15, 35, 0, 2, 0.5),", False),
        ("pre: linear, post: loop oscillate,", True),
        ("pre: loop reset, post: loop repeat,", True),
    ],
)
def test_a_spline_plays_within_its_tolerance(device, tmp_path, ends, goes_on):
    path = write(tmp_path, curved("translateX", f"{ends}\n{KNOTS}"))
    warnings = assert_plays_as_usd(path, device, np.linspace(0.001, 2.99, 200), 5e-5)
    assert ["a spline stops" in warning for warning in warnings] == [True] * goes_on


def test_clips_and_layer_offsets_play(device, tmp_path):
    for name, turn in [("first", 500), ("second", -90)]:
        cube = moving("Box", "Cube", "rotateY", {0: 0, 0.3: 40, 1: turn})
        (tmp_path / f"{name}.usda").write_text(f"#usda 1.0\n{cube}")
    prims = """
def "Slow" (references = @first.usda@</Box> (offset = 5; scale = 1.5)) {}
def "Twin" (references = @first.usda@</Box> (offset = 5; scale = 1.5)) {}
def "Late" (references = @first.usda@</Box> (offset = 20)) {}
def Cube "Clipped" (
    clips = {
        dictionary default = {
            asset[] assetPaths = [@first.usda@, @second.usda@]
            double2[] active = [(0, 0), (47, 1)]
            double2[] times = [(0, 10), (30, 40), (30, 10), (70, 35)]
            string primPath = "/Box"
        }
    }
) {
    double xformOp:rotateY
    token[] xformOpOrder = ["xformOp:rotateY"]
}"""
    assert not assert_plays_as_usd(write(tmp_path, prims), device, np.linspace(0, 2.5, 99), 1e-4)


def test_an_angle_turns_twice_between_two_samples(device, tmp_path):
    path = write(tmp_path, moving("Fan", "Cube", "rotateZ", {0: 0, 1: 720}))
    with heddle.Runtime(path, device=device, strict=True) as sim:
        for step in range(1, 12):
            sim.step(0.1)
            angle = 4 * np.pi * min(step / 10, 1)
            x_axis = rows(sim)["/World/Fan"][0, :2, 0]
            np.testing.assert_allclose(x_axis, [np.cos(angle), np.sin(angle)], atol=1e-5)


def test_time_follows_steps_resets_and_snapshots(device, tmp_path):
    first, second = np.array([True, False]), np.array([False, True])
    with heddle.Runtime(write(tmp_path, LIFT), 2, device=device, strict=True) as sim:

        def assert_shows(seconds):
            for render in (sim.refresh, sim.step_sensors):
                render()
                np.testing.assert_allclose(sim.tensor(TIME).numpy(), seconds)
                np.testing.assert_allclose(heights(sim), 1 + 2 * np.array(seconds), atol=1e-5)

        assert_shows([0, 0])
        sim.step(0.5)
        np.testing.assert_allclose(heights(sim), 2, atol=1e-5)
        sim.reset(first)
        assert_shows([0, 0.5])
        with sim.snapshot() as saved:
            sim.step_physics(0.25, substeps=3)
            sim.set_reset_state(second)
            sim.step(0.25, products=[])
            assert_shows([0.5, 1])
            sim.reset()
            assert_shows([0, 0.75])
            sim.restore(saved)
        assert_shows([0, 0.5])
        sim.reset()
        assert_shows([0, 0])


def test_a_captured_frame_advances_time_on_each_replay(gpu, torch, tmp_path):
    with heddle.Runtime(write(tmp_path, LIFT), 2, device=gpu) as sim:
        sim.step(0.25)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(0.25, stream=torch.cuda.current_stream())
        for _ in range(3):
            graph.replay()
        torch.cuda.synchronize()
        np.testing.assert_allclose(heights(sim), 3, atol=1e-5)


def test_a_pass_reads_the_time_of_its_stage(device, tmp_path):
    source = """extern "C" __global__ void main_kernel(const double *time, double *seen) {
        seen[0] = time[0];
    }"""
    with heddle.Runtime(write(tmp_path, LIFT), device=device, strict=True) as sim:
        stages = {"before_physics": 0.25, "substep": 0.5, "after_physics": 0.5}
        for stage in stages:
            sim.buffer(stage, shape=(1,), dtype="float64")
            bindings = {"time": TIME, "seen": stage}
            sim.add_pass(
                source,
                language="cuda",
                entry="main_kernel",
                bindings=bindings,
                stage=stage,
                groups=(1, 1, 1),
            )
        sim.step(0.25)
        sim.step(0.25)
        assert {stage: sim.tensor(stage).numpy()[0] for stage in stages} == stages


def test_a_still_scene_has_no_clock(device, tmp_path):
    path = write(tmp_path, moving("Lift", "Cube", "translateZ", {1: 3}))
    with heddle.Runtime(path, device=device, strict=True) as sim:
        sim.step()
        assert TIME not in sim.tensors()
        np.testing.assert_allclose(heights(sim), 4, atol=1e-5)


def test_visibility_changes_on_its_own_frame(device, tmp_path):
    keys = "10: 'invisible', 13: 'inherited', 40: 'invisible'"
    path = write(tmp_path, f"def Cube 'Blink' {{\ntoken visibility.timeSamples = {{{keys}}}\n}}")
    with heddle.Runtime(path, device=device, strict=True) as sim:
        for frame in range(START + 1, 45):
            sim.step(1 / RATE)
            assert np.isfinite(heights(sim)[0]) == (13 <= frame < 40)


def test_a_distant_light_turns_and_goes_out(device, tmp_path):
    def brightness(light, seconds=None):
        path = write(tmp_path, "def Cube 'Box' {}", light=light)
        with heddle.Runtime(path, 3, device=device, strict=True) as sim:
            if seconds is not None:
                sim.tensor(TIME).write(np.array(seconds))
            sim.refresh()
            return sim.tensor(COLOR).numpy()[:, 2, 2, 0].astype(int)

    bright = "float inputs:intensity = 3000\n"
    blink = "token visibility.timeSamples = {0: 'inherited', 70: 'invisible'}"
    seen = brightness(
        moving("Sun", "DistantLight", "rotateX", {0: 0, 1: 80}, bright + blink), [0, 0.75, 2]
    )
    still = [
        brightness(moving("Sun", "DistantLight", "rotateX", {0: angle}, bright))[0]
        for angle in (0, 60)
    ]
    assert still[0] > still[1] + 10
    np.testing.assert_allclose(seen, [*still, 0], atol=1)


def test_an_instancers_points_move_with_it(device, tmp_path):
    points = (
        "rel prototypes = <P>\n int[] protoIndices = [0]\n point3f[] positions = [(1, 0, 2)]\n"
        "def Cube 'P' {}"
    )
    path = write(tmp_path, moving("I", "PointInstancer", "rotateZ", {0: 0, 1: 180}, points))
    with heddle.Runtime(path, device=device, strict=True) as sim:
        sim.step(0.5)
        np.testing.assert_allclose(rows(sim)["/World/I[0]/P"][0, :, 3], [0, 1, 2], atol=1e-5)


@pytest.mark.parametrize("parent", ["still", "animated", "body"])
def test_an_instancers_points_play_as_in_usd(device, tmp_path, parent):
    turn = {0: 30, 2: 120} if parent != "still" else {0: 30}
    schemas, extra = (BODY[:1], KINEMATIC) if parent == "body" else ((), "")
    inner = moving("P", "Cube", "translate", {0: (0.5, 0, 0)})
    inner = moving("I", "PointInstancer", "translate", {0: (1, 2, 3)}, inner)
    path = write(tmp_path, moving("Arm", "Xform", "rotateX", turn, extra + inner, schemas))
    stage = Usd.Stage.Open(str(path))
    points = UsdGeom.PointInstancer.Get(stage, "/World/Arm/I")
    points.CreatePrototypesRel().AddTarget("/World/Arm/I/P")
    points.CreateProtoIndicesAttr([0] * 5)
    chance = np.random.default_rng(0)
    for time in (START, START + 20, START + 45):
        turns = [Gf.Quatf(*row).GetNormalized() for row in chance.normal(size=(5, 4))]
        points.CreateOrientationsfAttr().Set(turns, time)
        points.CreatePositionsAttr().Set([tuple(row) for row in chance.normal(size=(5, 3))], time)
        points.CreateScalesAttr().Set([tuple(row) for row in chance.uniform(1, 2, (5, 3))], time)
    stage.Save()
    with heddle.Runtime(path, device=device) as sim:
        assert not any("does not play" in text for text in sim.diagnostics())
        for step in range(1, 9):
            sim.step(0.25)
            time = START + RATE * step / 4
            world = points.ComputeLocalToWorldTransform(time)
            for point, local in enumerate(points.ComputeInstanceTransformsAtTime(time, time)):
                found = rows(sim)[f"/World/Arm/I[{point}]/P"][0]
                np.testing.assert_allclose(found, np.array(local * world).T[:3], atol=1e-3)


def test_half_precision_orientations_play(tmp_path):
    path = write(tmp_path, "def PointInstancer 'I' {\nrel prototypes = <P>\ndef Cube 'P' {}\n}")
    stage = Usd.Stage.Open(str(path))
    points = UsdGeom.PointInstancer.Get(stage, "/World/I")
    count = 20000  # so that some make almost exactly half a turn
    points.CreateProtoIndicesAttr([0] * count)
    points.CreatePositionsAttr([(0, 0, 0)] * count)
    for time, turns in enumerate(np.random.default_rng(0).normal(size=(2, count, 4))):
        halves = [Gf.Quath(Gf.Quatd(*row).GetNormalized()) for row in turns]
        points.CreateOrientationsAttr().Set(halves, START + time)
    stage.Save()
    wanted = np.array(points.ComputeInstanceTransformsAtTime(START + 1, START + 1))
    with heddle.Runtime(path, device="cpu", strict=True) as sim:
        sim.step(1)
        found = sim.tensor("instance.transform").numpy()[0]
    np.testing.assert_allclose(found, wanted.swapaxes(1, 2)[:, :3], atol=5e-3)


def test_points_that_change_in_number_hold(tmp_path):
    points = """def PointInstancer "I" {
        rel prototypes = <P>
        int[] protoIndices = [0]
        point3f[] positions.timeSamples = {10: [(1, 0, 2)], 20: [(5, 5, 5), (6, 6, 6)]}
        def Cube "P" {}
    }"""
    with heddle.Runtime(write(tmp_path, points), device="cpu") as sim:
        sim.step(1)
        (warning,) = sim.diagnostics()
        assert "the animation of positions does not play" in warning
        np.testing.assert_array_equal(rows(sim)["/World/I[0]/P"][0, :, 3], [1, 0, 2])


# ---- Bodies ----

BODY = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]
KINEMATIC = "bool physics:kinematicEnabled = 1\n"
CARGO = """def Cube "Cargo" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
    double size = 1
    double3 xformOp:translate = (0, 0, 1.5)
    token[] xformOpOrder = ["xformOp:translate"]
}
"""
PLATFORM = moving("Lift", "Cube", "translateZ", {0: 0, 4: 4}, KINEMATIC, BODY)


def test_a_kinematic_body_lifts_what_rests_on_it(device, tmp_path):
    with heddle.Runtime(write(tmp_path, PLATFORM + CARGO), 2, device=device, strict=True) as sim:
        sim.step()
        first = sim.tensor("rigid.positions").numpy()
        for _ in range(59):
            sim.step()
        np.testing.assert_allclose(heights(sim), 3, atol=5e-3)
        np.testing.assert_allclose(
            rows(sim, "rigid.linear_velocities")["/World/Cargo"][:, 2], 1, atol=1e-2
        )
        sim.reset(np.array([True, False]))
        sim.step()
        assert (sim.tensor("rigid.positions").numpy()[0] == first[0]).all()
        np.testing.assert_allclose(heights(sim)[1], 3 + 1 / 60, atol=5e-3)


def test_a_flagged_target_overrides_the_animation(device, tmp_path):
    with heddle.Runtime(write(tmp_path, PLATFORM), 2, device=device, strict=True) as sim:
        flags = sim.tensor("rigid.kinematic_target_flags")
        sim.tensor("rigid.kinematic_target_positions").write(
            np.tile(np.float32([0, 0, -2, 0]), (2, 1, 1))
        )
        for flagged, wanted in [([1, 0], [-1, 1.5]), ([1, 0], [-1, 2]), ([0, 0], [2.5, 2.5])]:
            flags.write(np.array(flagged, flags.numpy().dtype).reshape(flags.shape))
            sim.step(0.5)
            np.testing.assert_allclose(heights(sim), wanted, atol=1e-4)


@pytest.mark.parametrize("scale", [(1, 2, 3), (-1, 1, 2)])
@pytest.mark.parametrize("axis", "XYZ")
def test_a_turning_body_and_what_moves_on_it_play_as_in_usd(device, tmp_path, axis, scale):
    body = f"""def Cube "Body" (apiSchemas = {[*BODY, "PhysicsMassAPI"]}) {{
        {KINEMATIC}
        point3f physics:centerOfMass = (0.2, -0.1, 0.3)
        double3 xformOp:translate = (1, 2, 0)
        float3 xformOp:rotateXYZ = (10, 20, 15)
        float3 xformOp:scale = {scale}
        token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]
        {moving("Flag", "Cube", "translate", {0: (0, 0, 1), 1: (1, 2, 1)})}
    }}"""
    path = write(tmp_path, moving("Wheel", "Xform", f"rotate{axis}", {-1: -350, 1: 360}, body))
    stage = Usd.Stage.Open(str(path))
    with heddle.Runtime(path, device=device, strict=True) as sim:
        for step in range(1, 13):
            sim.step(0.1)
            for label, matrices in rows(sim).items():
                prim = UsdGeom.Imageable(stage.GetPrimAtPath(label))
                wanted = prim.ComputeLocalToWorldTransform(START + RATE * step / 10)
                np.testing.assert_allclose(matrices[0], np.array(wanted).T[:3], atol=1e-4)


def test_an_animated_prim_rides_on_a_dynamic_body(device, tmp_path):
    rotor = moving("Rotor", "Cube", "translateX", {0: 0, 1: 2})
    path = write(tmp_path, moving("Drone", "Cube", "translateY", {0: 3, 1: 9}, rotor, BODY))
    with heddle.Runtime(path, device=device) as sim:
        sim.step(0.5)
        (warning,) = sim.diagnostics()
        assert warning.startswith("/World/Drone: a dynamic body starts")
        height = sim.tensor("rigid.positions").numpy()[0, 0, 2]
        assert height < -1
        place = rows(sim)["/World/Drone/Rotor"][0, :, 3]
        np.testing.assert_allclose(place, [1, 3, height], atol=1e-5)


@pytest.mark.parametrize(
    ("prims", "reason"),
    [
        (moving("A", "Cube", "translateZ", {0: 0, 1: 1}, "", BODY[1:]), "collides where it starts"),
        (moving("A", "Cube", "scaleX", {0: 1, 1: 2}, KINEMATIC, BODY), "keeps the scale"),
        (
            LIFT + "def PhysicsSphericalJoint 'J' {\nrel physics:body0 = <../Lift>\n"
            "rel physics:body1 = <../Cargo>\npoint3f physics:localPos0 = (0, 0, 1.5)\n}",
            "a joint does not follow",
        ),
    ],
    ids=["collider", "scale", "joint"],
)
def test_what_physics_does_not_follow_gets_a_warning(tmp_path, prims, reason):
    with heddle.Runtime(write(tmp_path, prims + "\n" + CARGO), device="cpu") as sim:
        (warning,) = sim.diagnostics()
        assert reason in warning


def test_a_key_that_is_not_finite_is_refused(tmp_path):
    path = write(tmp_path, moving("A", "Cube", "translateZ", {0: 0, 1: 1, 2: np.inf}))
    with pytest.raises(heddle.Error, match=r"/World/A: xformOp:translateZ must be finite"):
        heddle.Runtime(path, device="cpu")
