"""Distance constraints and routed cables, against the bodies' poses and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import heddle
from support.joint_keys import WORLD, anchors_of, edit, point_of, records, store
from support.worlds import GRAVITY, body, joint, placed, prim

DISTANCES = "constraint.rigid_distance_constraints"
CABLES = "constraint.routed_cable_descriptors"
POINTS = "constraint.routed_cable_route_points"
ENVS = 3
LENGTHS = np.array([[0.7], [1.2], [1.6]])
COMPLIANCES = np.array([[0.001], [0.002], [0.003]])
CENTER = "point3f physics:centerOfMass = (0.1, -0.2, 0.3)"


def hung(name, reverse=False, schemas=(), **values):
    """2 kg, whose anchor is above its centre and 1 below the world's."""
    lines = [
        f"float physics:{key} = {value}"
        if key.endswith("Distance")
        else f"{'bool' if value is True else 'float'} physxPhysicsDistanceJoint:{key} = {+value}"
        for key, value in values.items()
    ]
    ends = [(None, name), ((0.1, -0.2, 1.5), (0.1, -0.2, 0.5))]
    ends = [pair[::-1] if reverse else pair for pair in ends]
    return [
        body(name, (0, 0, 0), 2, lines=[CENTER]),
        joint("Distance", f"{name}Tie", *ends, lines=lines, schemas=schemas),
    ]


@pytest.fixture
def ties(world):
    spring = {"springEnabled": True, "springStiffness": 500, "springDamping": 40}
    return world(
        *hung("Rod", minDistance=1, maxDistance=1),
        *hung("Rope", reverse=True, maxDistance=1),
        *hung("Spring", False, ["PhysxPhysicsDistanceJointAPI"], maxDistance=1, **spring),
        *hung("Strut", minDistance=0.5),
        envs=ENVS,
    )


def distances(sim):
    ends = [anchors_of(sim, record) for record in records(sim, DISTANCES).ravel()]
    return np.linalg.norm(np.diff(ends, axis=1), axis=-1).reshape(ENVS, -1)


def test_distances_show_what_is_authored(ties):
    assert ties.tensor(DISTANCES).labels == ("/RodTie", "/RopeTie", "/SpringTie", "/StrutTie")
    assert ties.tensor(DISTANCES).shape == (ENVS, 4, 14)
    found = records(ties, DISTANCES)[2]
    assert_array_equal(found["bodies"], [(WORLD, 8), (9, WORLD), (WORLD, 10), (WORLD, 11)])
    assert_array_equal(found["length"], (1, 1, 1, 0.5))
    assert_allclose(found["compliance"], (0, 0, 1 / 500, 0))
    assert_array_equal(found["enabled"], 1)
    assert_allclose(distances(ties), 1, atol=1e-6)


def test_a_rod_pushes_and_pulls_a_rope_pulls_and_a_strut_pushes(ties):
    ties["physics.gravity"] = (0, 0, 0)
    edit(ties, DISTANCES, length=LENGTHS, compliance=0)
    ties.run(0.3)
    shorter, longer = np.minimum(LENGTHS, 1), np.maximum(LENGTHS, 1)
    assert_allclose(distances(ties), np.hstack([LENGTHS, shorter, shorter, longer]), atol=1e-4)


def test_distances_yield_by_their_compliance_and_let_go(ties):
    edit(ties, DISTANCES, slice(3), length=LENGTHS, compliance=COMPLIANCES)
    ties.run(12)
    stretched = LENGTHS + 2 * GRAVITY * COMPLIANCES
    assert_allclose(distances(ties)[:, :3], np.tile(stretched, 3), atol=5e-4)
    saved, written = ties.snapshot(), records(ties, DISTANCES)
    edit(ties, DISTANCES, enabled=[[1], [0], [1]])
    ties.run(0.5)
    stretched[1] += GRAVITY / 8 * (1 + 1 / 60)
    assert_allclose(distances(ties)[:, :3], np.tile(stretched, 3), atol=1e-3)
    ties.restore(saved)
    ties.reset()
    assert records(ties, DISTANCES).tobytes() == written.tobytes()


def site(name, position):
    return prim("Sphere", name, ["MjcSiteAPI"], placed(position))


def leaf(name):
    lines = [
        'token physxTendon:end:parentAttachment = "top"',
        "rel physxTendon:end:parentLink = </Base>",
        CENTER,
    ]
    return [
        body(name, (0, 0, -1), 2, lines=lines, schemas=["PhysxTendonAttachmentLeafAPI:end"]),
        joint("Prismatic", f"{name}Rail", ("Base", name), ((0, 0, -1), (0, 0, 0)), "Z"),
    ]


@pytest.fixture
def cables(world):
    """A springy tendon with two leaves, and a rope over a guide. Each bears 2 kg."""
    root = ["float physxTendon:top:stiffness = 1000", "float physxTendon:top:damping = 50"]
    schemas = ["PhysicsArticulationRootAPI", "PhysxTendonAttachmentRootAPI:top"]
    rope = [
        "rel mjc:path = [</Start>, </Guide>, </Load/Hook>]",
        "double mjc:range:max = 1",
        "double mjc:damping = 20",
        'token mjc:limited = "true"',
    ]
    return world(
        body("Base", (0, 0, 0), lines=root, schemas=schemas),
        joint("Fixed", "Mount", (None, "Base")),
        *leaf("Left"),
        *leaf("Right"),
        site("Start", (0.4, -0.2, 1.1)),
        site("Guide", (0.1, -0.2, 1.5)),
        body("Load", (0, 0, 0.5), 2, lines=[CENTER, site("Hook", (0.1, -0.2, 0.5))]),
        prim("MjcTendon", "Rope", lines=rope),
        envs=ENVS,
    )


def lengths(sim):
    points = [point_of(sim, at["body"], at["offset"]) for at in records(sim, POINTS).ravel()]
    routes = [points[at["start"] :][: at["count"]] for at in records(sim, CABLES).ravel()]
    found = [np.linalg.norm(np.diff(route, axis=0), axis=1).sum() for route in routes]
    return np.reshape(found, (ENVS, -1))


def test_cables_show_their_routes(cables):
    assert cables.tensor(CABLES).labels == ("/Left:end", "/Right:end", "/Rope")
    names = ["start", "count", "length", "compliance", "tension_only", "enabled"]
    assert_allclose(
        records(cables, CABLES)[2][names].tolist(),
        [(14, 2, 1, 0.001, 0, 1), (16, 2, 1, 0.001, 0, 1), (18, 3, 1, 0, 1, 1)],
    )
    assert_array_equal(records(cables, POINTS)["body"][1], (4, 5, 4, 6, WORLD, WORLD, 7))
    assert_allclose(lengths(cables), 1, atol=1e-6)
    segments = cables.tensor("constraint.routed_cable_debug_segments")
    assert_array_equal(
        segments.numpy()[2], [(14, 15, 2, 6), (16, 17, 2, 7), (18, 19, 2, 8), (19, 20, 2, 8)]
    )
    assert not segments.writable and not cables.tensor(POINTS).writable


def test_a_rigid_cable_pushes_unless_it_is_for_tension_only(cables):
    cables["physics.gravity"] = (0, 0, 0)
    edit(cables, CABLES, length=LENGTHS, compliance=0, tension_only=1)
    cables.run(0.3)
    assert_allclose(lengths(cables), np.tile(np.minimum(LENGTHS, 1), 3), atol=1e-4)
    edit(cables, CABLES, tension_only=0)
    cables.run(0.3)
    assert_allclose(lengths(cables), np.tile(LENGTHS, 3), atol=1e-4)


def test_cables_yield_by_their_compliance_and_let_go(cables):
    targets = LENGTHS + np.array([0, 0.1, 0.2])
    edit(cables, CABLES, length=targets, compliance=COMPLIANCES)
    cables.run(12)
    stretched = targets + 2 * GRAVITY * COMPLIANCES
    assert_allclose(lengths(cables), stretched, atol=5e-4)
    edit(cables, CABLES, enabled=np.eye(3) == 0)
    cables.run(0.5)
    assert_allclose(lengths(cables), stretched + np.eye(3) * GRAVITY / 8 * (1 + 1 / 60), atol=1e-3)


def test_cables_agree_with_the_tendons_bindings(cables):
    stiffness = cables.bind("/Base", "articulation_spatial_tendon_stiffness")
    values = records(cables, CABLES)
    values["compliance"][:, :1] = COMPLIANCES
    store(cables, CABLES, values)
    assert_allclose(stiffness.read().numpy(), 1 / COMPLIANCES, rtol=1e-6)
    assert_allclose(records(cables, CABLES)["compliance"][:, 1:2], COMPLIANCES, rtol=1e-6)
    stiffness.write(np.float32([[4], [0], [8]]))
    cables.bind("/Base", "articulation_spatial_tendon_offset").write(np.float32(LENGTHS / 4))
    found = records(cables, CABLES)[:, 0]
    assert_array_equal(found["compliance"], (0.25, np.inf, 0.125))
    assert_allclose(found["length"], 1 - LENGTHS[:, 0] / 4, rtol=1e-6)
    edit(cables, CABLES, length=0.9, compliance=0)
    cables.run(0.3)
    assert_allclose(lengths(cables), 0.9, atol=1e-4)


@pytest.mark.parametrize(
    ("scene", "key", "fixed"), [("ties", DISTANCES, "anchors"), ("cables", CABLES, "count")]
)
def test_what_cannot_change_is_put_back_with_a_warning(request, device, scene, key, fixed):
    sim = request.getfixturevalue(scene)
    before = records(sim, key)
    for name, value, reason in [
        (fixed, 5, "bodies, anchors, axes, routes"),
        ("length", np.nan, "a length must be finite"),
        ("compliance", -1, "a compliance, damping or top speed must be 0 or more"),
    ]:
        values = before.copy()
        values[name][1, 1] = value
        place = f"{sim.tensor(key).labels[1]} in environment 1"
        with pytest.raises(heddle.Error, match=f"{place} had no effect: {reason}"):
            store(sim, key, values)
            sim.sync()
        assert records(sim, key).tobytes() == before.tobytes()
