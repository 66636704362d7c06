"""SensorNoise and DepthNoise, by their statistics. Tolerances are about five standard errors."""

import math

import numpy as np
import pytest

import heddle
from support import sensor_models as models
from support.scenes import COLOR, DISTANCE, random_colors

ENVS, SIDE = 4, 128


def node_fixture(name):
    @pytest.fixture(scope="module")
    def fixture(device):
        def run(pixels, **values):
            pixels = np.broadcast_to(pixels, (ENVS, SIDE, SIDE, pixels.shape[-1])).copy()
            return node.run({"Input": pixels, **values})["Output"]

        with heddle.Node(f"heddle:{name}", device, envs=ENVS, strict=True) as node:
            yield run

    return fixture


noise, depth_noise = node_fixture("SensorNoise"), node_fixture("DepthNoise")


def assert_moments(samples, mean, variance):
    samples = samples.astype(np.float64)
    assert abs(samples.mean() - mean) < 5 * math.sqrt(variance / samples.size)
    assert samples.var() == pytest.approx(variance, rel=5 * math.sqrt(2 / samples.size))


@pytest.mark.parametrize("mean", [0.05, 3, 15.9, 16, 100, 5000])
def test_shot_noise_is_poisson(noise, mean):
    result = noise(np.float32([mean / 8192] * 3 + [0.25]), fullWell=8192, readNoise=0)
    electrons = result[..., :3].ravel() * 8192
    assert (electrons == np.round(electrons)).all() and (result[..., 3] == 0.25).all()
    counts = np.bincount(electrons.astype(int))
    chances = [math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in range(len(counts))]
    distance = np.abs(np.cumsum(counts) / electrons.size - np.cumsum(chances)).max()
    assert distance < 2.5 / math.sqrt(electrons.size)  # Kolmogorov and Smirnov's
    assert chances[-1] * electrons.size > 1e-5  # no outlier


def test_variances_add(noise):
    result = noise(np.float32([0, 0.01, 2, 1]), fullWell=1000, readNoise=4, darkSignal=6) * 1000
    for lane, signal in enumerate([0, 10, 2000]):
        assert_moments(result[..., lane], signal + 6, signal + 6 + 4**2)


def test_raw_data_follows_the_photon_transfer_curve(noise):
    gain = (4095 - 200) / 8000  # counts for an electron
    for level in (200, 400, 3000):
        result = noise(np.uint16([level]), blackLevel=200, fullWell=8000, readNoise=5)
        assert_moments(result, level, gain * (level - 200) + (5 * gain) ** 2 + 1 / 12)
    assert noise(np.uint16([4095])).max() == 4095


def test_encoded_colour_gets_its_noise_in_linear_light(noise):
    result = noise(np.uint8([60, 128, 200, 77]), fullWell=500, readNoise=0)
    assert (result[..., 3] == 77).all()
    for lane, code in enumerate([60, 128, 200]):
        electrons = np.round(models.from_srgb(result[..., lane]) * 500)
        expected = models.from_srgb(np.array(code)) * 500
        assert electrons.mean() == pytest.approx(expected, rel=0.01)
        assert electrons.var() == pytest.approx(expected, rel=0.05)


def test_what_is_not_finite_stays(noise):
    pixel = np.float32([np.inf, np.nan, -np.inf, 1])
    np.testing.assert_array_equal(noise(pixel)[0, 0, 0], pixel)


def test_lanes_pixels_environments_and_frames_are_independent(noise):
    first, second = (noise(np.float32([0.5] * 4)) for _ in range(2))
    views = [first[0, ..., 0], first[0, ..., 1], first[1, ..., 0], second[0, ..., 0]]
    views += [np.roll(views[0], 1, axis) for axis in (0, 1)] + [second[1, ..., 0]]
    correlation = np.corrcoef([view.ravel() for view in views])
    assert np.abs(correlation - np.eye(len(views))).max() < 5 / SIDE


def test_each_environment_has_its_own_settings(noise):
    wells = np.float32([100, 1000, 10000, 100000])
    results = noise(np.float32([0.5] * 4), fullWell=wells, readNoise=0)
    for result, well in zip(results, wells.tolist(), strict=True):
        assert_moments(result[..., :3], 0.5, 0.5 / well)


@pytest.mark.parametrize(("name", "source"), [("SensorNoise", COLOR), ("DepthNoise", DISTANCE)])
def test_the_seed_and_the_index_fix_the_bits(tmp_path, device, name, source):
    path = models.chain_scene(tmp_path, source, {name: ""})
    image = random_colors(1, 4, 8) if source == COLOR else np.full((1, 4, 8, 1), 4, np.float32)

    def run(envs, **settings):
        with heddle.Runtime(path, envs, device=device, strict=True, **settings) as sim:
            sim.feed(source, image.repeat(envs, 0))
            sim.step()
            sim.step()
            return sim.tensor("Out").numpy()

    whole = run(5, seed=7)
    np.testing.assert_array_equal(run(2, seed=7, first_env=3), whole[3:])
    assert (run(5, seed=8) != whole).mean() > 0.3 and (whole[0] != whole[1]).mean() > 0.3


CLEAN = dict.fromkeys(["constantNoise", "quadraticNoise", "step", "dropout", "edgeDropout"], 0)


@pytest.mark.parametrize("depth", [0.5, 2, 8])
def test_depth_noise_grows_with_distance(depth_noise, depth):
    model = {"constantNoise": 0.002, "linearNoise": 0.001, "quadraticNoise": 0.003}
    result = depth_noise(np.float32([depth]), **CLEAN | model)
    assert_moments(result, depth, (0.002 + 0.001 * depth + 0.003 * depth**2) ** 2)


def test_depth_is_quantised(depth_noise):
    depth = np.linspace(0.5, 9, SIDE, dtype=np.float32)[:, None]
    result = depth_noise(depth, **CLEAN | {"step": 0.25})[0, 0]
    np.testing.assert_allclose(result, np.round(depth * 4) / 4)
    result = depth_noise(depth, **CLEAN | {"inverseStep": 0.0625})[0, 0]
    np.testing.assert_allclose(result, 16 / np.round(16 / depth), rtol=1e-6)


def test_depth_out_of_range_is_missing(depth_noise):
    depth = np.resize(np.float32([np.inf, np.nan, -1, 0, 0.05, 10.5, 0.2, 9]), (SIDE, 1))
    result = depth_noise(depth, **CLEAN, missing=-7)[0, 0, :8, 0]
    np.testing.assert_array_equal(result, np.float32([-7] * 6 + [0.2, 9]))
    assert (depth_noise(np.float32([np.inf]), maxRange=np.inf) == 0).all()


def test_depth_drops_out_more_at_edges(depth_noise):
    depth = np.repeat(np.float32([1, 1.05, 3, np.inf]), SIDE // 4)[:, None]
    lost = (depth_noise(depth, dropout=0.1, edgeDropout=0.5) == 0).mean((0, 1, 3))
    expected = np.r_[np.full(96, 0.1), np.ones(32)]
    expected[[63, 64, 95]] = 1 - 0.9 * 0.5
    assert (np.abs(lost - expected) <= 5 * np.sqrt(expected * (1 - expected) / (ENVS * SIDE))).all()
    assert lost[:60].mean() == pytest.approx(0.1, abs=0.01)


def test_refusals(noise, depth_noise):
    with pytest.raises(heddle.Error, match="fullWell is 0; give 1 to"):
        noise(np.float32([1] * 4), fullWell=0)
    with pytest.raises(heddle.Error, match="minRange is 11; give 0 to 10"):
        depth_noise(np.float32([1]), minRange=11)
    with pytest.raises(heddle.Error, match="connect a distance image"):
        depth_noise(np.float32([1, 1]))


def test_fusing_changes_no_bit(tmp_path, device, monkeypatch):
    nodes = {"Mosaic": "", "SensorNoise": "", "Normalize": ""}
    path = models.chain_scene(tmp_path, COLOR, nodes, (64, 64))
    results = []
    for tier in ("fused", "batched"):
        monkeypatch.setenv("HEDDLE_NODE_TIER", tier)
        with heddle.Runtime(path, 3, device=device, strict=True) as sim:
            sim.feed(COLOR, random_colors(3, 64, 64))
            sim.step()
            results.append(sim.tensor("Out").numpy())
            names = [each.name for each in sim.profile()]
            assert any(name.count(" + ") == 2 for name in names) == (tier == "fused")
    np.testing.assert_array_equal(*results)
