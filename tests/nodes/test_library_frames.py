"""AutoExposure, EventCamera, FrameStack and Normalize, and the example that has every sensor."""

from pathlib import Path

import numpy as np
import pytest

import heddle
from support import sensor_models as models
from support.scenes import COLOR, random_colors


def meter(light):
    """The mean of the finite luminances at the centres of 32 x 32 zones, for each environment."""
    rows, columns = ((2 * np.arange(32) + 1) * extent // 64 for extent in light.shape[1:3])
    points = models.luminance(light[:, rows][:, :, columns].astype(np.float64))
    return np.ma.masked_invalid(points).mean((1, 2)).data


def test_exposure_starts_right_and_then_adapts(device):
    scene = np.random.default_rng(0).uniform(0, 1, (3, 70, 130, 4)).astype(np.float32)
    scene[:, :9, :9] = np.inf
    gain = None
    with heddle.Node("heddle:AutoExposure", device, envs=3, strict=True) as node:
        for levels in ([1, 0.1, 1e-4], [8, 0.1, 1], [8, 1e3, 1], [8, 1e3, 1]):
            light = scene * np.float32(levels)[:, None, None, None]
            wanted = np.clip(0.25 / meter(light), 1 / 64, 64)
            gain = wanted if gain is None else gain * (wanted / gain) ** 0.4
            result = node.run({"Input": light, "target": 0.25, "adaptation": 0.4})
            np.testing.assert_allclose(result["Gain"][:, 0], gain, rtol=1e-5)
            # Every block has found the very same gain.
            scale = np.c_[result["Gain"].repeat(3, 1), np.ones(3, np.float32)][:, None, None]
            np.testing.assert_array_equal(result["Output"], light * scale)
        node.reset()
        result = node.run({"Input": np.zeros_like(scene)})
        assert (result["Gain"] == 64).all() and (result["Output"] == 0).all()


def test_exposure_of_encoded_colour(device):
    colors = random_colors(1, 20, 30) // 3
    light = models.from_srgb(colors[..., :3])
    with heddle.Node("heddle:AutoExposure", device, envs=1, strict=True) as node:
        result = node.run({"Input": colors})["Output"]
    np.testing.assert_allclose(
        result[..., :3], models.to_srgb(light * 0.18 / meter(light)), atol=0.51
    )
    np.testing.assert_array_equal(result[..., 3], colors[..., 3])


@pytest.fixture
def events(device):
    """Takes the logarithm of [2, 64, 64] luminances, to which the node adds its dark level."""

    def run(level, **values):
        light = np.broadcast_to(np.exp(level) - 0.001, (2, 64, 64))[..., None].astype(np.float32)
        return node.run({"Input": light, **values})["Output"][..., 0]

    with heddle.Node("heddle:EventCamera", device, envs=2, strict=True) as node:
        yield run


def test_events_count_the_thresholds_crossed(events):
    # Whole hundredths, and thresholds whose sums stay clear of them.
    on, off = 0.2 + 1e-4, 0.3 - 1e-4 * np.pi
    walk = np.random.default_rng(0).integers(-60, 61, (6, 2, 64, 64)).cumsum(0) / 100
    reference = walk[0].copy()
    assert not events(walk[0]).any()
    for level in walk[1:]:
        expected = np.zeros_like(level)
        for _ in range(5):
            rises, falls = level - reference >= on, reference - level >= off
            expected += rises * 1 - falls
            reference += rises * on - falls * off
        np.testing.assert_array_equal(events(level, onThreshold=on, offThreshold=off), expected)


def test_events_saturate_and_pass_over_what_is_not_finite(events):
    results = [events(level, maxEvents=3) for level in (0, 5, 5, np.nan, np.inf, 4.55, -2)]
    assert [np.unique(result).item() for result in results] == [0, 3, 0, 0, 0, -2, -3]


def test_thresholds_differ_by_pixel_and_stay(events):
    settings = {"mismatch": 0.1, "onThreshold": 0.01, "offThreshold": 0.01, "maxEvents": 10000}
    _, up, down = (events(level, **settings) for level in (0, 5, 0))
    assert np.abs(up + down).max() <= 1
    mismatch = np.log(5 / (up + 0.5) / 0.01)
    assert mismatch.std() == pytest.approx(0.1, rel=0.05) and abs(mismatch.mean()) < 0.006
    assert abs(np.corrcoef(mismatch.reshape(2, -1))[0, 1]) < 0.08


def test_stray_events(events):
    counts = np.array([events(0, noiseRate=0.2) for _ in range(5)])[1:]
    assert [(counts == sign).mean() for sign in (-1, 1)] == pytest.approx([0.1, 0.1], abs=0.008)


@pytest.mark.parametrize(("shape", "kind"), [((4, 8, 4), "u1"), ((7,), "f4"), ((3, 5, 7), "f2")])
def test_frames_are_stacked_oldest_first(device, shape, kind):
    frames = np.random.default_rng(0).integers(1, 256, (5, 2, *shape)).astype(kind)
    with heddle.Node("heddle:FrameStack", device, envs=2, strict=True) as node:
        for index, frame in enumerate(frames):
            expected = frames[np.maximum(np.arange(index - 2, index + 1), 0)].swapaxes(0, 1)
            result = node.run({"Input": frame, "frames": 3})["Output"]
            np.testing.assert_array_equal(result, expected, strict=True)
        if kind == "u1":
            result = node.run({"Input": frames[0], "frames": 2})["Output"]
            np.testing.assert_array_equal(result[:, -1], frames[0])
            assert result.all()


def test_a_reset_starts_only_its_own_environments_again(tmp_path, device):
    frames = random_colors(4 * 3, 4, 8).reshape(4, 3, 4, 8, 4)
    planes = np.moveaxis(frames[..., :3], -1, 2) / 255
    nodes = {"Normalize": "", "FrameStack": "int inputs:frames = 3"}
    mask = np.array([False, True, False])

    def expect(kept, restarted):
        order = [kept, restarted, kept]
        expected = [planes[indices, env] for env, indices in enumerate(order)]
        np.testing.assert_allclose(sim.tensor("Out").numpy(), expected, rtol=1e-6)

    path = models.chain_scene(tmp_path, COLOR, nodes)
    with heddle.Runtime(path, 3, device=device, strict=True) as sim:
        for frame in frames[:2]:
            sim.feed(COLOR, frame)
            sim.step()
        sim.reset(mask)
        sim.feed(COLOR, frames[2])
        sim.refresh(mask)
        expect([0, 0, 1], [2, 2, 2])
        sim.feed(COLOR, frames[3])
        sim.step()
        expect([0, 1, 3], [3, 3, 3])  # a refresh is not remembered


@pytest.mark.parametrize("dtype", ["float", "half"])
def test_normalize(device, dtype):
    colors = random_colors(2, 9, 35)
    mean, std = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
    expected = np.moveaxis((colors / 255 - [*mean, 0]) / [*std, 1], -1, 1)
    with heddle.Node("heddle:Normalize", device, envs=2, strict=True) as node:
        for alpha, channels in [("drop", 3), ("keep", 4)]:
            values = {"mean": mean, "std": std, "dtype": dtype, "alpha": alpha}
            result = node.run({"Input": colors, **values})["Output"]
            assert result.dtype == (np.float16 if dtype == "half" else np.float32)
            tolerance = np.finfo(result.dtype).eps / 2
            np.testing.assert_allclose(result, expected[:, :channels], tolerance, 1e-6)


def test_a_policy_gets_only_finite_numbers(device):
    depth = np.float32([[np.inf, -np.inf, np.nan, 0.25, 3, 1e6]])
    with heddle.Node("heddle:Normalize", device, strict=True) as node:

        def run(**values):
            return node.run({"Input": depth, "dtype": "half", **values})["Output"].tolist()

        assert run() == [[[0, 0, 0, 0.25, 3, 65504]]]
        assert run(low=1, high=4, fill=2, std=(4, 4, 4)) == [[[1, 0.25, 0.5, 0.25, 0.75, 1]]]
        with pytest.raises(heddle.Error, match="std is 0; give at least"):
            run(std=(0, 1, 1))


def test_the_example_runs_without_a_warning(device):
    with heddle.Runtime(heddle.example("sensors"), device=device, strict=True) as sim:
        sim.step()
        sim.step()
        images = {name: sim.tensor(name).numpy()[0] for name in ("Color", "Observation", "Events")}
    colors = images["Color"][1::2, 1::2, :3] / 255
    planes = np.moveaxis((colors - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225], -1, 0)
    np.testing.assert_allclose(images["Observation"][-1], planes, atol=2e-3)
    light = models.from_srgb(images["Color"][..., :3])
    assert models.luminance(light).mean() == pytest.approx(0.25, abs=0.01)
    assert 0.005 < (images["Events"] != 0).mean() < 0.1


def test_the_manuals_chain_for_a_policy(device):
    page = (Path(__file__).parents[2] / "docs/node-library.md").read_text()
    source = page.split("```python\n")[1].split("```")[0]
    stage = heddle.Stage(strict=True)
    stage.add_light()
    names = {"stage": stage, "heddle": heddle, "np": np}
    exec(source.replace("envs=4)", f"envs=4, device={device!r}, strict=True)"), names)
    assert stage.layers() == []
    with names["sim"] as sim:
        sim.feed("LdrColor", np.full((4, 64, 64, 4), 255, np.uint8))
        sim.set("/Render/Camera/SensorNoise.inputs:readNoise", [0.0, 0.0, 0.0, 25000.5])
        sim.step()
        newest = sim.tensor("Observation").numpy()[:, -1]
        with pytest.raises(heddle.Error, match="connect a RenderVar in orderedVars to it"):
            sim.tensor("/Render/Camera/Normalize.outputs:Output")
    assert newest.shape == (4, 3, 64, 64)
    assert np.allclose(newest[2], 0.5, atol=0.02) and newest[3].std() > 5 * newest[2].std() > 0
