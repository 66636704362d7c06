"""Setting transforms. The reference is a scene that is authored that way."""

import numpy as np
import pytest

import heddle
from support.probe import open_probe, probe_scene, showing, step

WORLD = """
def Xform "World" {
    def Camera "Camera" {
        double3 xformOp:translate = (0, 0, 30)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def DistantLight "Sun" {
        float inputs:intensity = 3000
    }
    def Xform "Group" {
        float xformOp:rotateZ = 20
        uniform token[] xformOpOrder = ["xformOp:rotateZ"]
        def Cube "Box" {
            double3 xformOp:translate = (2, 0, 0)
            quatf xformOp:orient = (1, 0, 0, 0)
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:orient"]
        }
        def Sphere "Apart" {
            uniform token[] xformOpOrder = ["!resetXformStack!"]
        }
        def PointInstancer "Rocks" {
            rel prototypes = <Rock>
            int[] protoIndices = [0, 0]
            point3f[] positions = [(-3, 0, 0), (-3, 3, 0)]
            def Sphere "Rock" {}
        }
    }
    def Xform "Carrier" {
        def Xform "Spinner" {
            float xformOp:rotateZ.timeSamples = {0: 0, 24: 900}
            uniform token[] xformOpOrder = ["xformOp:rotateZ"]
            def Cube "Blade" {}
        }
    }
    def Cube "Floor" (apiSchemas = ["PhysicsCollisionAPI"]) {
        double3 xformOp:translate = (0, -20, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Body" (apiSchemas = ["PhysicsRigidBodyAPI"]) {
        double3 xformOp:translate = (4, 3, 0)
        float xformOp:rotateZ = 30
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateZ"]
        def Cube "Hull" (apiSchemas = ["PhysicsCollisionAPI"]) {}
        def Sphere "Rider" {}
    }
    def Xform "Robot" (apiSchemas = ["PhysicsArticulationRootAPI"]) {
        def Cube "Base" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {}
        def Sphere "Arm" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
            double3 xformOp:translate = (0, -3, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }
        def PhysicsFixedJoint "Mount" {
            rel physics:body1 = <../Base>
            rel physics:body0 = </World/Robot>
        }
        def PhysicsRevoluteJoint "Hinge" {
            rel physics:body0 = <../Base>
            rel physics:body1 = <../Arm>
            point3f physics:localPos1 = (0, 3, 0)
        }
    }
    def Scope "Plain" {}
}
"""
IMAGES = ["LdrColor", "DistanceToCameraSD"]
TURN = [[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [-2, 1, 1, 1]]


def watching(prim):
    return f'rtx.stage.prim("{prim}").world_matrix'


def frame_of(sim):
    sim.step(0.05)
    names = ["instance.transform", "camera.transform", "Out", *IMAGES]
    return {name: sim.tensor(name).numpy() for name in names}


def assert_same_frames(moved, authored):
    for name in ("instance.transform", "camera.transform", "Out"):
        np.testing.assert_allclose(moved[name], authored[name], atol=1e-4, err_msg=name)
    assert np.mean(np.abs(moved["LdrColor"].astype(int) - authored["LdrColor"]) > 1) < 0.005


@pytest.mark.parametrize(
    ("prim", "name", "value", "watched"),
    [
        ("/World/Camera", "xformOp:translate", (1, 2, 25), "/World/Camera"),
        ("/World/Sun", "xformOp:rotateY", 60, "/World/Sun"),
        ("/World/Group", "omni:xform", TURN, "/World/Group/Box"),
        ("/World/Group", "xformOp:translate", (1, 2, 3), "/World/Group/Apart"),
        ("/World/Group/Box", "xformOp:scale", (1, 2, 0.5), "/World/Group/Box"),
        ("/World/Group/Box", "xformOp:orient", (0, 0, 0.6, 0.8), "/World/Group/Box"),
        ("/World/Carrier/Spinner/Blade", "omni:xform", TURN, "/World/Carrier/Spinner/Blade"),
        ("/World/Body/Rider", "omni:xform", np.ravel(TURN), "/World/Body/Rider"),
        ("/World/Body", "omni:xform", TURN, "/World/Body/Hull"),
        ("/World/Robot", "xformOp:translate", (-4, 4, 0), "/World/Robot/Arm"),
    ],
)
def test_a_prim_moves_as_if_it_were_authored_there(device, tmp_path, prim, name, value, watched):
    scene = probe_scene(tmp_path, showing(watching(watched)), world=WORLD, listed=IMAGES)
    envs = 1 if "Body" in prim or "Robot" in prim else 2
    stage = heddle.Stage(scene)
    with heddle.Runtime(stage, envs, device=device, strict=True) as sim:
        before = frame_of(sim)
        sim.reset()
        sim.set(f"{prim}.{name}", value)
        moved = frame_of(sim)
    if name == "omni:xform":
        stage.set(f"{prim}.xformOp:transform", np.reshape(value, (4, 4)))
        stage.set(f"{prim}.xformOpOrder", ["xformOp:transform"])
    else:
        stage.set(f"{prim}.{name}", (value[3], *value[:3]) if "orient" in name else value)
    with heddle.Runtime(stage, envs, device=device, strict=True) as sim:
        assert_same_frames(moved, frame_of(sim))
    assert not np.array_equal(moved["LdrColor"], before["LdrColor"])


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("/World/Floor.omni:xform", TURN, "collider /World/Floor is fixed in the world.*kinematic"),
        ("/World.omni:xform", TURN, "collider /World/Floor is fixed in the world"),
        ("/World/Body/Hull.omni:xform", TURN, "is fixed to the body /World/Body; move that"),
        ("/World/Body.xformOp:scale", (2, 2, 2), "would resize or mirror the body"),
        ("/World/Robot/Arm.omni:xform", TURN, "joints place.*move its root /World/Robot/Base"),
        ("/World/Carrier/Spinner.omni:xform", TURN, "its transform is animated"),
        ("/World/Carrier.omni:xform", TURN, "/World/Carrier/Spinner is animated"),
        ("/World/Group/Rocks/Rock.omni:xform", TURN, "is a prototype of /World/Group/Rocks"),
        ("/World/Plain.omni:xform", TURN, "a prim of type Scope has no transform"),
        ("/World/Sun.xformOp:scale", (0, 0, 0), "would have no direction"),
        ("/World/Group.omni:xform", np.transpose(TURN), "transpose it"),
        ("/World/Group.xformOp:translate", (0, 1e20, 0), "finite and at most 1e15"),
        ("/World/Group.xformOp:translat", (0, 0, 0), "not a transform op"),
    ],
)
def test_what_cannot_move_is_refused_and_stays(device, tmp_path, path, value, message):
    shows = watching(path.split(".")[0])
    with open_probe(tmp_path, device, shows, world=WORLD, listed=IMAGES) as sim:
        before = frame_of(sim)
        sim.reset()
        with pytest.raises(heddle.Error, match=message):
            sim.set(path, value)
        assert_same_frames(frame_of(sim), before)


def test_moves_add_up_and_outlast_resets_and_snapshots(device, tmp_path):
    box = "/World/Group/Box"
    shows = (
        f'rtx.stage.prim("{box}")["xformOp:scale"] or {{}}, table.unpack({watching(box)}, 13, 15)'
    )
    with open_probe(tmp_path, device, shows, envs=2, world=WORLD, listed=IMAGES) as sim:
        saved = sim.snapshot()
        sim.set("/World/Group.xformOp:scale", (0, 0, 0))
        sim.set("/World/Group.xformOp:rotateZ", 90)
        sim.set("/World/Group.xformOp:scale", (2, 2, 2))
        sim.set(f"{box}.xformOp:scale", (3, 3, 3))
        sim.set(f"{box}.xformOp:translate", (1, 0, 1))
        sim.reset()
        sim.restore(saved)
        assert step(sim) == pytest.approx([3, 3, 3, 0, 2, 2])
        rows = sim.tensor("instance.transform")
        wanted = {box: [0, 2, 2], "/World/Group/Rocks[1]/Rock": [-6, -6, 0]}
        for path, place in wanted.items():
            seen = rows.numpy()[:, rows.labels.index(path), :, 3]
            np.testing.assert_allclose(seen, [place] * 2, atol=1e-5)
