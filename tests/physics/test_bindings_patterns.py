"""Which prims a binding takes, and in which order."""

import numpy as np
import pytest

import heddle
from support.bound_scenes import arm, articulation, body, joint, prim, write_world

ORIGIN = (0, 0, 0)
BODIES = ["box2", "box10", "ball", "shelf/box1", "shelf/box1/box1", "shelf/box1/box3", "shelf/ball"]


@pytest.fixture(scope="module")
def sim(tmp_path_factory):
    nested = body("box1", ORIGIN, body("box1", ORIGIN), body("box3", ORIGIN))
    pair = [body("top", ORIGIN), body("end", ORIGIN)]
    deep = body("a" * 60, ORIGIN)  # a matcher that backtracks would never finish with this
    for _ in range(40):
        deep = prim("Xform", "a", (), deep)
    path = write_world(
        tmp_path_factory.mktemp("patterns"),
        *(body(name, ORIGIN, mass=index + 1) for index, name in enumerate(BODIES[:3])),
        prim("Xform", "shelf", (), nested, body("ball", ORIGIN)),
        prim("Xform", "robots", (), arm("Arm2", 0), arm("Arm1", 3)),
        articulation("Hinged", *pair, joint("Revolute", "knee", "top", "end")),
        articulation("Sliding", *pair, joint("Prismatic", "knee", "top", "end")),
        deep,
    )
    with heddle.Runtime(path, 2, device="cpu") as runtime:
        yield runtime


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("ball", [2]),
        ("box1", [3]),
        ("box*", [0, 1, 3, 5]),
        ("box?", [0, 3, 5]),
        ("box[2-9]", [0, 5]),
        ("box[!12]", [5]),
        ("b*l|box10", [1, 2, 6]),
        ("*", [0, 1, 2]),
        ("s*/b*", [3, 5, 6]),
        ("**/box1", [3, 4]),
        ("shelf/**", [3, 4, 5, 6]),
        ("**/**/ball", [2, 6]),
    ],
)
def test_patterns(sim, pattern, expected):
    paths = sim.bind(f"/World/{pattern}", "rigid_body_mass").paths
    assert paths == tuple(f"/World/{BODIES[index]}" for index in expected) * 2


def test_a_list_keeps_its_order_and_merges_repeats(sim):
    binding = sim.bind(["/World/ball", "/World/box2", "/World/ball"], "rigid_body_mass")
    assert binding.paths == ("/World/ball", "/World/box2") * 2
    assert binding.read().numpy().tolist() == [3, 1, 3, 1]


def test_any_link_selects_its_articulation(sim):
    both = ("/World/robots/Arm2", "/World/robots/Arm1")
    for prims in ["/World/hand", "/World/robots/**", [f"{both[0]}/upper", *both]]:
        assert sim.bind(prims, "articulation_root_pose").paths == both * 2


@pytest.mark.parametrize(
    ("prims", "kind", "message"),
    [
        ("/World/Box2", "rigid_body_pose", "no rigid body; the nearest are: /World/box2, "),
        ("/World/shelf", "rigid_body_pose", "/World/shelf is the wrong kind of prim"),
        ("/World/ball", "articulation_root_pose", "no articulation: .*wrong kind"),
        (["/World/ball", "/World/box3"], "rigid_body_pose", "'/World/box3' matches no"),
        ([], "rigid_body_pose", "empty"),
        ("World/ball", "rigid_body_pose", "absolute"),
        ("/World//ball", "rigid_body_pose", "extra '/'"),
        ("/World/box[0-", "rigid_body_pose", "has no ']'"),
        ("/a" * 63, "rigid_body_pose", "more than 62"),
        ("/World" + "/**/a" * 25 + "/" + "*a" * 25 + "b", "rigid_body_pose", "matches no"),
        (["/World/Hinged", "/World/robots/Arm1"], "articulation_jacobian", "2 links.*Arm1 has 3"),
        (["/World/Hinged", "/World/Sliding"], "articulation_jacobian", "Hinged/end.*Sliding/end"),
    ],
)
def test_refusals(sim, prims, kind, message):
    with pytest.raises(heddle.Error, match=message):
        sim.bind(prims, kind)


def test_a_collider_is_not_blamed_for_a_scene_without_bodies(tmp_path):
    path = write_world(tmp_path, prim("Plane", "floor", ["PhysicsCollisionAPI"]))
    with (
        heddle.Runtime(path, device="cpu") as sim,
        pytest.raises(heddle.Error, match="or collider; the scene simulates none, as it has no"),
    ):
        sim.bind_contacts("/World/floor")


@pytest.mark.parametrize("has_bodies", [False, True])
def test_an_empty_match_can_be_allowed(tmp_path, device, has_bodies):
    path = write_world(tmp_path, *[body("ball", ORIGIN)] * has_bodies)
    with heddle.Runtime(path, 2, device=device) as sim:
        pose = sim.bind("/World/box*", "rigid_body_pose", allow_empty=True)
        assert (pose.shape, pose.paths, pose.read().numpy().shape) == ((0, 7), (), (0, 7))
        pose.write(np.zeros((0, 7), np.float32))
        with pytest.raises(heddle.Error, match="no rows"):
            pose.write(np.zeros((0, 7), np.float32), [0])
        assert sim.bind([], "articulation_jacobian", allow_empty=True).read().shape == (0, 0, 0)
        contacts = sim.bind_contacts("/World/box*", "/World/ball", 4, allow_empty=True)
        assert not contacts.read_contact_data().forces.numpy().any()
