"""Resets, the reset state and snapshots."""

import numpy as np
import pytest

import heddle
from support.bodies import (
    ARM,
    BALL,
    BOX,
    bits,
    body_frame,
    body_scene,
    change,
    differing,
    physics_bits,
    row,
    run,
    stir,
)

MASK = np.array([False, True, False, True])


def assert_same_future(first, second, envs=slice(None)):
    assert not differing(physics_bits(first, envs), physics_bits(second, envs))
    for frames in (1, 15):
        run(first, frames)
        run(second, frames)
        assert not differing(bits(first, envs), bits(second, envs))


@pytest.mark.parametrize("diverges", [False, True])
def test_a_reset_environment_is_a_new_one(make_bodies, diverges):
    used, new = make_bodies(), make_bodies()
    stir(used)
    if diverges:
        for name in ("rigid.positions", "rigid.wrenches", "dof.velocities", "dof.forces"):
            change(used, name, MASK, np.nan)
        run(used, 2)
    change(used, "rigid.wrenches", MASK, 5)
    used.reset(MASK)
    assert_same_future(used, new, MASK)


@pytest.mark.parametrize("mask", [MASK, MASK * np.uint8(7), MASK.repeat(3)[::3]])
def test_a_reset_leaves_the_others_and_the_images_alone(make_bodies, mask):
    sim, twin = make_bodies(), make_bodies()
    stir(sim)
    stir(twin)
    sim.reset(mask)
    assert not differing(bits(sim, prefix="/Render"), bits(twin, prefix="/Render"))
    assert "rigid.positions" in differing(bits(sim, MASK), bits(twin, MASK))
    assert_same_future(sim, twin, ~MASK)


def test_the_divergence_flags_are_a_mask(make_bodies):
    sim, new = make_bodies(), make_bodies()
    stir(sim)
    change(sim, "dof.velocities", MASK, np.nan)
    sim.step()
    sim.reset(sim.tensor("physics.diverged"))
    assert_same_future(sim, new, MASK)


def test_parameters_survive_a_reset_and_the_body_frame_returns(make_bodies):
    sim = make_bodies()
    authored = {path: body_frame(sim, 0, path) for path in (BOX, ARM)}
    for path in authored:
        change(sim, "rigid.mass_frames", np.s_[1, row(sim, path), :3], (0.1, 0.05, -0.07))
    change(sim, "rigid.masses", np.s_[1, row(sim, BOX)], 4)
    change(sim, "dof.stiffnesses", 1, 33)
    change(sim, "instance.transform", np.s_[1, row(sim, "/World/Floor", "instance.transform")], 0)
    kept = ("rigid.mass", "dof.stiffnesses", "instance.transform")
    stir(sim)
    before = bits(sim, prefix=kept)
    sim.reset()
    assert not differing(before, bits(sim, prefix=kept))
    assert sim.tensor("rigid.positions").numpy()[1, row(sim, BOX), 3] == pytest.approx(0.25)
    for path, frame in authored.items():
        np.testing.assert_allclose(body_frame(sim, 1, path), frame, atol=1e-5)


def test_the_reset_state_can_be_set_for_some_environments(make_bodies):
    sim, new = make_bodies(), make_bodies()
    stir(sim)
    stored = ("rigid.positions", "rigid.orientations", "rigid.linear_v", "rigid.angular_v")
    stored += ("dof.positions", "dof.velocities", "dof.position_targets")
    wanted, box = bits(sim, MASK, stored), body_frame(sim, 1, BOX)
    held = sim.memory_bytes
    sim.set_reset_state(MASK)
    assert sim.memory_bytes > held
    change(sim, "dof.position_targets", ..., 1)
    run(sim, 10)
    sim.reset()
    assert not differing(wanted, bits(sim, MASK, stored))
    assert not sim.tensor("dof.forces").numpy().any()
    assert_same_future(sim, new, ~MASK)

    change(sim, "rigid.mass_frames", np.s_[1, row(sim, BOX), :3], (-0.1, 0.05, 0.02))
    sim.reset()
    np.testing.assert_allclose(body_frame(sim, 1, BOX), box, atol=1e-5)


def test_a_restored_snapshot_continues_with_the_same_bits(make_bodies):
    sim, twin = make_bodies(), make_bodies()
    stir(sim)
    stir(twin)
    saved = sim.snapshot()
    for _ in range(2):
        change(sim, "rigid.masses", ..., 9)
        change(sim, "instance.transform", ..., 0)
        change(sim, "camera.transform", ..., 0)
        change(sim, "rigid.linear_velocities", np.s_[0, row(sim, BALL)], np.nan)
        run(sim, 3)
        sim.set_reset_state()
        sim.restore(saved)
    assert_same_future(sim, twin)
    sim.reset()  # to the reset state of the snapshot's time
    twin.reset()
    assert_same_future(sim, twin)


def test_a_masked_restore_leaves_the_others_alone(make_bodies):
    sim, earlier, later = make_bodies(), make_bodies(), make_bodies()
    for each in (sim, earlier, later):
        stir(each)
    saved = sim.snapshot()
    run(sim, 5)
    run(later, 21)
    sim.restore(saved, MASK)
    assert_same_future(sim, earlier, MASK)
    assert not differing(bits(sim, ~MASK), bits(later, ~MASK))


def test_a_snapshot_is_of_one_runtime_and_holds_its_memory(make_bodies):
    sim, other = make_bodies(), make_bodies()
    held = sim.memory_bytes
    with sim.snapshot() as saved:
        assert sim.memory_bytes > held
        with pytest.raises(heddle.Error, match="snapshot is of another runtime"):
            other.restore(saved)
    assert sim.memory_bytes == held
    with pytest.raises(heddle.Error, match="snapshot is closed"):
        sim.restore(saved)
    with pytest.raises(heddle.Error, match="a NoneType is no snapshot"):
        sim.restore(None)
    orphan = sim.snapshot()
    sim.close()
    with pytest.raises(heddle.Error, match="snapshot is of another runtime"):
        make_bodies().restore(orphan)


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        (np.ones(3, bool), r"the mask: it takes bool \[4\], but the data is bool \[3\]"),
        (np.ones((4, 1), bool), r"the mask: .* bool \[4, 1\]"),
        (np.arange(4), "the mask: .* int64"),
        ("all", "a str cannot be shared"),
    ],
)
def test_a_bad_mask_changes_nothing(bodies, mask, message):
    saved = bodies.snapshot()
    stir(bodies)
    before, held = bits(bodies), bodies.memory_bytes
    for call in (bodies.reset, bodies.refresh, bodies.set_reset_state):
        with pytest.raises(heddle.Error, match=message):
            call(mask)
    with pytest.raises(heddle.Error, match=message):
        bodies.restore(saved, mask)
    assert not differing(before, bits(bodies)) and bodies.memory_bytes == held


def test_a_scene_without_bodies_has_episodes_too(sim):
    sim.step()
    before, saved = bits(sim), sim.snapshot()
    change(sim, "instance.transform", ..., 0)
    sim.set_reset_state()
    sim.reset()
    sim.refresh(np.array([False, True, False]))
    assert "/Render/Test/Out" in differing(before, bits(sim))
    first = sim.tensor("Out").numpy()[0].tobytes()
    assert before["/Render/Test/Out"].startswith(first)
    sim.restore(saved)
    sim.refresh()
    assert not differing(before, bits(sim))


def test_masks_on_the_gpu_follow_a_slow_producer_without_waiting(gpu, torch, tmp_path):
    path = body_scene(tmp_path)
    side = torch.cuda.Stream()

    def episode(sim, mask, **stream):
        saved = sim.snapshot(**stream)
        sim.step(**stream)
        sim.reset(mask, **stream)
        sim.refresh(mask, **stream)
        sim.restore(saved, mask, **stream)
        return saved  # freeing may wait

    with heddle.Runtime(path, 4, device=gpu) as sim, heddle.Runtime(path, 4, device=gpu) as twin:
        mask, chosen = torch.zeros(4, dtype=torch.bool, device=gpu), torch.tensor(MASK, device=gpu)
        for each in (sim, twin):
            stir(each)
        kept = [episode(sim, mask), episode(twin, np.zeros(4, bool)), episode(twin, MASK)]
        mask.copy_(torch.zeros_like(chosen))
        torch.cuda._sleep(1)
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(1_000_000_000)
            mask.copy_(chosen)
            kept.append(episode(sim, mask, stream=side))
            assert not side.query()
        assert not differing(bits(sim), bits(twin))
