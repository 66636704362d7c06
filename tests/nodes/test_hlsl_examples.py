"""The examples in HLSL and Slang, against closed forms and NumPy."""

import re
import runpy
from pathlib import Path

import numpy as np
from pytest import approx

import heddle
from support.cartpole import advance
from support.scenes import random_colors

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def script(name):
    return runpy.run_path(str(EXAMPLES / name / "run.py"))


def runtime(name, device, envs):
    return heddle.Runtime(EXAMPLES / name / "scene.usda", envs, device=device, strict=True)


def printed_numbers(name, device, capsys):
    """Runs the example, and gives a row for each line."""
    script(name)["main"](device)
    lines = capsys.readouterr().out.splitlines()
    return np.array([re.findall(r"\d+\.?\d*", line) for line in lines], float)


def test_paddles_move_at_their_speeds_and_push_their_crates(device):
    speeds = np.linspace(0, 0.4, 35)  # 70 bodies, so the second group is not full
    with runtime("hlsl_pusher", device, len(speeds)) as sim:
        task = script("hlsl_pusher")["add_pusher"](sim, speeds)

        def play(steps):
            for _ in range(steps):
                sim.step_physics(1 / 60)
            parts = (sim.bind(f"/World/{name}", "rigid_body_pose") for name in ("Paddle", "Crate"))
            return [part.read().numpy() for part in parts]

        def poses(x, z):
            return np.array([(place, 0, z, 0, 0, 0, 1) for place in x])

        paddles, crates = play(120)
        pushed = np.maximum(2 * speeds - 0.3, 0)  # they start 0.3 apart
        assert paddles == approx(poses(2 * speeds - 0.5, 0.16), abs=1e-4)
        assert crates == approx(poses(pushed, 0.15), abs=3e-3)

        task.set_constants({"direction": (-1, 0, 0)})
        paddles, crates = play(30)
        assert paddles == approx(poses(1.5 * speeds - 0.5, 0.16), abs=1e-4)
        assert crates == approx(poses(pushed + 0.01, 0.15), abs=0.013)  # they slide to a stop


def test_the_pusher_says_how_far_the_crates_went(device, capsys):
    seconds, speeds, distances = printed_numbers("hlsl_pusher", device, capsys).T
    assert len(speeds) == 4
    assert distances == approx(np.maximum(seconds * speeds - 0.3, 0), abs=0.01)


def ray_distances(place):
    """From the ball's centre to each pixel's ray. The focal length is 72 pixels."""
    rows, columns = np.mgrid[:45, :60] + 0.5
    rays = np.stack([columns - 30, 22.5 - rows, np.full_like(rows, -72)], -1)
    offsets = np.cross(rays, [*place, 0.25 - 3])
    return np.linalg.norm(offsets, axis=-1) / np.linalg.norm(rays, axis=-1)


def test_each_layer_becomes_its_environments_observation(device):
    example, random = script("hlsl_observations"), np.random.default_rng(0)
    with runtime("hlsl_observations", device, 5) as sim:
        observations = example["add_observer"](sim)
        for places in random.uniform((-1.1, -0.8), (0.2, 0.8), (2, 5, 2)):  # clear of the block
            example["place_balls"](sim, places)
            sim.step()
            planes = observations.numpy()
            light = sim.tensor("Color").numpy().astype(float)[..., :3].transpose(0, 3, 1, 2)
            assert abs(planes[:, :3] - (light / (1 + light)) ** (1 / 2.2)).max() < 1e-5
            distances = np.array([ray_distances(place) for place in places])
            assert (planes[:, 3] == (distances < 0.25))[abs(distances - 0.25) > 1e-4].all()
            assert (planes[:, 3].sum((1, 2)) > 50).all()


def test_the_observer_says_where_the_red_balls_are(device, capsys):
    found = printed_numbers("hlsl_observations", device, capsys)
    places = np.array([(-0.7, 0.4), (0, 0), (0.6, -0.5)])
    assert found[:, :2] == approx((29.5, 22) + places * (72, -72) / 2.75, abs=0.4)
    assert (found[:, 2] > 2 * found[:, 3:].max(1)).all()


def tilts(envs, numbers):
    """What the shader draws for these episodes."""

    def scramble(bits):
        bits = bits.astype(np.uint32) * np.uint32(747796405) + np.uint32(2891336453)
        bits = ((bits >> ((bits >> 28) + 4)) ^ bits) * np.uint32(277803737)
        return (bits >> 22) ^ bits

    return 0.2 * ((scramble(scramble(envs) + numbers) >> 8) / 2**23 - 1)


def test_the_cartpole_agrees_with_numpy(device):
    envs, random, endings = np.arange(70), np.random.default_rng(0), set()
    ages, numbers = np.zeros(70, int), np.ones(70, int)
    with runtime("hlsl_cartpole", device, 70) as sim:
        script("hlsl_cartpole")["add_task"](sim, max_age=40)
        for _ in range(90):
            expected = sim.tensor("observations").numpy().astype(float)
            starts = np.outer(tilts(envs, numbers), (0, 1, 0, 0))
            assert expected[ages == 0] == approx(starts[ages == 0], abs=1e-5)

            actions = random.uniform(-1.5, 1.5, 70).astype(np.float32)
            sim.tensor("actions").write(actions)
            sim.step(1 / 60, substeps=4, products=[])
            for _ in range(4):
                expected = advance(expected, 20 * 2 * actions.clip(-1, 1), 1 / 240, damping=20)
            observations, rewards, done = (
                sim.tensor(name).numpy() for name in ("observations", "rewards", "done")
            )
            ages += 1
            has_failed = abs(expected[:, 1]) > 0.8
            is_clear = abs(abs(expected[:, 1]) - 0.8) > 1e-3
            assert (done == has_failed | (ages == 40))[is_clear].all()
            earned = np.where(has_failed, 0, np.cos(expected[:, 1]))
            assert rewards[is_clear] == approx(earned[is_clear], abs=1e-3)
            assert observations[done == 0] == approx(expected[done == 0], abs=2e-3)
            endings |= set(has_failed[done == 1])
            ages[done == 1] = 0
            numbers += done
    assert endings == {True, False}


def test_the_cartpole_balances(device, capsys):
    idle, balancing = printed_numbers("hlsl_cartpole", device, capsys)[:, 1]
    assert idle < 100 < 195 < balancing


def test_the_grayscale_node_in_slang(device):
    scene = EXAMPLES / "grayscale" / "slang.usda"
    with heddle.Runtime(scene, device=device, strict=True) as sim:
        colors = random_colors(1, 360, 640)
        sim.feed("LdrColor", colors)
        sim.step()
        gray = sim.tensor("LdrGrayscale").numpy()
    levels = colors[..., :3] @ [0.299, 0.587, 0.114]
    assert np.abs(gray[..., :3] - levels[..., None]).max() < 0.501
    assert (gray[..., 3] == colors[..., 3]).all()
