"""Images show the bodies where physics has them."""

import numpy as np

from support.bodies import (
    ABOVE,
    ARM,
    BALL,
    BOX,
    EYE,
    bits,
    body_frame,
    change,
    differing,
    physics_bits,
    row,
    stir,
)
from support.scenes import COLOR, DISTANCE

RIDERS = [
    ("instance.transform", f"{BOX}/Shape", BOX),
    ("instance.transform", BALL, BALL),
    ("instance.transform", f"{ARM}/Shape", ARM),
    ("camera.transform", f"{ARM}/Eye", ARM),
]


def transform(sim, env, name, path):
    return np.vstack([sim.tensor(name).numpy()[env, row(sim, path, name)], [0, 0, 0, 1]])


def middle_distances(sim, product):
    return sim.tensor(product + DISTANCE).numpy()[:, 7, 12, 0]


def test_prims_keep_their_place_and_scale_on_their_bodies(bodies):
    offsets = [
        np.linalg.inv(body_frame(bodies, 0, body)) @ transform(bodies, 0, name, path)
        for name, path, body in RIDERS
    ]
    np.testing.assert_allclose(
        offsets[0][:3], [[0.3, 0, 0, 0.03], [0, 0.2, 0, 0], [0, 0, 0.15, 0.02]], atol=1e-5
    )
    change(bodies, "rigid.mass_frames", np.s_[2, row(bodies, BOX), :3], (-0.1, 0.05, 0.02))
    floor = row(bodies, "/World/Floor", "instance.transform")
    change(bodies, "instance.transform", np.s_[:, floor, 2, 3], -0.5)
    stir(bodies)
    for env in range(bodies.envs):
        for (name, path, body), offset in zip(RIDERS, offsets, strict=True):
            wanted = body_frame(bodies, env, body) @ offset
            np.testing.assert_allclose(transform(bodies, env, name, path), wanted, atol=1e-5)
    assert (bodies.tensor("instance.transform").numpy()[:, floor, 2, 3] == -0.5).all()


def test_a_frame_shows_the_state_at_its_end(bodies):
    ball = row(bodies, BALL)
    change(bodies, "rigid.positions", np.s_[:, ball, :3], [(0, 0, z) for z in (2.5, 2.6, 2.7, 2.8)])
    for render in (bodies.refresh, bodies.step, bodies.step):
        render()
        tops = bodies.tensor("rigid.positions").numpy()[:, ball, 2] + 0.25
        np.testing.assert_allclose(middle_distances(bodies, ABOVE), 4 - tops, atol=1e-5)


def distance_from_arm_to_floor(angles):
    """Along the axis of the arm's camera, when the hinge has turned about y."""
    height = 2 + 0.6 * np.cos(angles) - 0.2 * np.sin(angles)
    return height / (np.cos(np.radians(10)) * np.cos(angles))


def test_a_written_joint_moves_its_link_and_camera_at_once(bodies):
    angles = np.array([0, 0.1, -0.1, 0.7])
    change(bodies, "dof.positions", np.s_[:, 0], angles)
    centers = bodies.tensor("rigid.positions").numpy()[:, row(bodies, ARM), :3]
    wanted = np.stack([0.4 * np.cos(angles), 0 * angles, 2 - 0.4 * np.sin(angles)], axis=1)
    np.testing.assert_allclose(centers, wanted, atol=1e-5)
    bodies.refresh()
    np.testing.assert_allclose(
        middle_distances(bodies, EYE), distance_from_arm_to_floor(angles), rtol=1e-5
    )


def test_a_joint_written_through_a_view_shows_in_the_next_image(bodies, request):
    on_cpu = bodies.device == "cpu"
    view = (np if on_cpu else request.getfixturevalue("torch")).from_dlpack(
        bodies.tensor("dof.positions")
    )
    for render, angle in ((bodies.refresh, 0.1), (bodies.step_sensors, -0.1)):
        view[:] = angle
        render()
        np.testing.assert_allclose(
            middle_distances(bodies, EYE), distance_from_arm_to_floor(angle), rtol=1e-5
        )


def test_a_masked_refresh_renders_a_reset_and_keeps_the_other_images(bodies):
    mask = np.array([True, False, False, True])
    bodies.refresh()
    first = bits(bodies, mask, "/Render")
    stir(bodies)
    last = bits(bodies, ~mask, "/Render")
    bodies.reset()
    state = physics_bits(bodies)
    bodies.refresh(mask)
    assert not differing(first, bits(bodies, mask, "/Render"))
    assert not differing(last, bits(bodies, ~mask, "/Render"))
    assert not differing(state, physics_bits(bodies))
    bodies.refresh()
    assert EYE + COLOR in differing(last, bits(bodies, ~mask, "/Render"))


def test_a_body_that_is_not_finite_is_hidden_and_its_camera_is_blind(make_bodies):
    sim = make_bodies()
    change(sim, "rigid.positions", np.s_[:, row(sim, BALL), :3], (0, 0, 3))
    change(sim, "rigid.orientations", np.s_[1, row(sim, BALL)], np.nan)
    change(sim, "dof.positions", 1, np.nan)
    sim.refresh()
    np.testing.assert_allclose(middle_distances(sim, ABOVE), [0.75, 4, 0.75, 0.75], rtol=1e-5)
    assert np.isinf(sim.tensor(EYE + DISTANCE).numpy()[1]).all()
