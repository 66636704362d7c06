"""Motion vectors."""

from dataclasses import replace

import numpy as np
import pytest
from output_scenes import FISHEYE, LENSES, chain, mismatches, move, pixels, project, read, solids
from reference_scene import Shape, View, cast, looking, open_scene, pose

MOTION = "TargetMotionSD"
NUDGE = pose((0.25, 0.1, -0.1), (0.1, -0.2, 0.25), (1.1, 1, 0.9))


def expected_motion(view, old_view, shapes, old_shapes):
    origins, directions = view.rays()
    t, ids, _ = cast(shapes, origins, directions, view.clipping[0])
    hits = ids > 0
    points = origins + np.where(hits, t, 1e9)[:, None] * directions
    old = points.copy()
    for index, (now, then) in enumerate(zip(shapes, old_shapes, strict=True)):
        own = ids == index + 2
        local = (points[own] - now.transform[:, 3]) @ np.linalg.inv(now.transform[:, :3]).T
        old[own] = local @ then.transform[:, :3].T + then.transform[:, 3]
    centres, (places, depth) = project(view, points)[0], project(old_view, old)
    if view.focal_length:
        starts = np.broadcast_to(old_view.transform[:, 3], old.shape)
        rays = starts, (old - starts) / depth[:, None]
    else:
        places[~hits] = centres[~hits]
        rays = old_view.rays()
        rays[0][hits] = (old + depth[:, None] * old_view.transform[:, 2])[hits]
    nearest = cast(old_shapes, *rays, view.clipping[0])[0]
    hidden = nearest < np.where(hits, depth * 0.999, np.inf)
    hidden |= ((places < 0) | (places > view.size)).any(-1)
    return np.column_stack([places - centres, hidden, hits])


@pytest.mark.parametrize("lens", LENSES)
def test_motion_matches_closed_forms(tmp_path, device, lens):
    old_view, old_shapes = LENSES[lens], solids()
    view = replace(old_view, transform=looking((2.6, -3.8, 2.4), (0.2, 0, 0.1), (0.1, 0, 1)))
    shapes = [replace(shape, transform=chain(NUDGE, shape.transform)) for shape in old_shapes]
    shapes[1] = old_shapes[1]
    prims = [*old_shapes, old_view.usd("", [MOTION])]
    with open_scene(tmp_path, device, prims, envs=3, meters=0.01, up="Y") as sim:
        sim.step()
        assert (read(sim, MOTION) == -1).all()
        for shape in shapes:
            move(sim, f"/{shape.name}", shape.transform, slice(1, 3))
        move(sim, "/Camera", view.transform, 2, "camera.transform")
        sim.step()
        still, objects, both = (pixels(sim, MOTION, env) for env in range(3))
    assert not still[:, :3].any() and 200 < still[:, 3].sum() < len(still)
    for found, seen_from in ((objects, old_view), (both, view)):
        expected = expected_motion(seen_from, old_view, shapes, old_shapes)
        assert (expected[:, 2] * expected[:, 3]).sum() > 10
        assert mismatches(found, expected, 2e-3) <= 4


def test_rolling_a_fisheye_turns_its_picture(tmp_path, device):
    angle = 0.1
    with open_scene(tmp_path, device, [*solids(), FISHEYE.usd("", [MOTION])]) as sim:
        sim.step()
        move(
            sim,
            "/Camera",
            chain(FISHEYE.transform, pose(turn=(0, 0, angle))),
            0,
            "camera.transform",
        )
        sim.step()
        motion = pixels(sim, MOTION)
    rows, columns = np.mgrid[:34, :45].reshape(2, -1) + 0.5
    place = (columns / 45 - 0.5) * 36 + 1j * (0.5 - rows / 34) * 27
    shift = place * (np.exp(1j * angle) - 1)
    valid = motion[:, 3] >= 0
    assert (valid == (abs(place) <= 9 * np.pi / 2)).mean() > 0.995
    assert valid.sum() > 500 and (motion[:, 3] == 1).sum() > 10
    expected = np.stack([shift.real * 45 / 36, -shift.imag * 34 / 27], -1)
    np.testing.assert_allclose(motion[valid, :2], expected[valid], atol=1e-3)


def falling_ball(folder, device, envs=2):
    ball = Shape("Ball", pose((0, 0, 0.5))).usd()
    ball = ball.replace(
        '"Ball"', '"Ball" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])'
    )
    view = View(looking((0, -4, 0)), size=(16, 12))
    return open_scene(folder, device, [ball, view.usd("", [MOTION])], envs=envs)


def stepped(sim):
    sim.step(dt=0.05)
    return read(sim, MOTION)


def test_a_reset_forgets_the_frame_before(tmp_path, device):
    with falling_ball(tmp_path, device) as sim:
        frames = [stepped(sim) for _ in range(4)]
    hits = frames[1][..., 3] == 1
    assert hits.any() and (frames[1][hits][:, 1] < 0).all(), "it was higher, in a lower row"
    with falling_ball(tmp_path, device) as sim:
        stepped(sim), stepped(sim)
        sim.reset(np.array([False, True]))
        sim.refresh()
        np.testing.assert_array_equal(read(sim, MOTION), [frames[1][0], frames[0][1]])
        for index in range(2):
            np.testing.assert_array_equal(stepped(sim), [frames[2 + index][0], frames[index][1]])


def test_a_refresh_and_a_snapshot_repeat_the_same_bits(tmp_path, device):
    with falling_ball(tmp_path, device, 1) as sim:
        stepped(sim)
        second = stepped(sim)
        with sim.snapshot() as saved:
            third = stepped(sim)
            sim.restore(saved)
        assert not np.array_equal(second, third)
        for _ in range(2):
            sim.refresh()
            np.testing.assert_array_equal(read(sim, MOTION), second)
        np.testing.assert_array_equal(stepped(sim), third)


def test_each_product_remembers_its_own_last_frame(tmp_path, device):
    view = View(looking((0, -4, 0)), size=(12, 12), aperture=(30, 30), focal_length=None)
    prims = [Shape("Ball"), view.usd("A", [MOTION]), view.usd("B", [MOTION])]
    with open_scene(tmp_path, device, prims) as sim:
        for step, products in enumerate((None, ["ProductA"], None)):
            move(sim, "/Ball", pose((0.1 * step, 0, 0)))
            sim.step(products=products)
        shifts = [read(sim, MOTION, f"Product{name}")[0, 6, 6, 0] for name in "AB"]
    np.testing.assert_allclose(shifts, [-0.4, -0.8], atol=1e-4)


def test_what_was_not_there_has_no_motion(tmp_path, device):
    with open_scene(
        tmp_path, device, [Shape("Ball"), View().usd("", [MOTION, "InstanceIndex"])]
    ) as sim:
        move(sim, "/Ball", np.zeros((3, 4)))
        sim.step()
        move(sim, "/Ball", pose())
        sim.step()
        motion, hits = pixels(sim, MOTION), pixels(sim, "InstanceIndex") > 0
    assert hits.any() and (motion[hits] == -1).all() and not motion[~hits].any()
