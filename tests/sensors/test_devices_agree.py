"""The CPU and a GPU, within the tolerances that docs/camera.md states."""

import numpy as np
import pytest

import heddle

STUDIO = heddle.example("studio")
GEOMETRY = ["DistanceToCameraSD", "NormalSD", "TargetMotionSD", "InstanceIndex"]


def studio():
    stage = heddle.Stage(STUDIO)
    stage.define("/Render/Studio", active=False)
    return stage


def add_camera(stage, outputs, **options):
    return stage.add_camera(
        size=(96, 64), outputs=outputs, position=(0.3, -3.6, 2.2), look_at=(0, 0, 0.3), **options
    )


def on_both(stage, names, gpu):
    """For each device, the second frame of two environments, in which the rings move apart."""
    for device in ("cpu", gpu):
        with heddle.Runtime(stage, 2, device=device, strict=True) as sim:
            sim.step()
            rings = sim.bind("/World/*Ring", attribute="xformOp:translate")
            shifts = np.random.default_rng(0).uniform(-0.2, 0.2, rings.shape)
            rings.write(rings.read().numpy() + shifts.astype(np.float32))
            sim.step()
            yield {name: sim.tensor(path).numpy().astype(float) for name, path in names.items()}


def assert_most_agree(first, second, name, **tolerance):
    """Rounding moves an edge past a few pixels or beams."""
    agrees = np.isclose(first[name], second[name], **{"rtol": 0, "atol": 0} | tolerance).all(-1)
    assert agrees.mean() >= 0.995, name


@pytest.mark.parametrize("lens", ["pinhole", "fisheye"])
def test_the_fast_mode(gpu, lens):
    stage = studio()
    names = add_camera(stage, ["LdrColor", "HdrColor", *GEOMETRY], lens=lens)
    images = list(on_both(stage, names, gpu))
    assert len(np.unique(images[0]["InstanceIndex"])) > 10
    assert_most_agree(*images, "InstanceIndex")
    assert_most_agree(*images, "DistanceToCameraSD", rtol=1e-4)
    assert_most_agree(*images, "NormalSD", atol=1e-3)
    assert_most_agree(*images, "TargetMotionSD", atol=1e-2)
    assert_most_agree(*images, "HdrColor", rtol=1e-2, atol=1e-4)
    assert_most_agree(*images, "LdrColor", atol=1)


def test_the_path_traced_mode(gpu):
    stage = studio()
    names = add_camera(stage, ["LdrColor"])
    stage.set("/Render/Camera.omni:rtx:rendermode", "PathTracing", type="token")
    stage.set("/Render/Camera.heddle:samples", 16, type="int")
    first, second = (images["LdrColor"] for images in on_both(stage, names, gpu))
    assert first.std() > 20 and np.abs(first - second).mean() < 0.5


def test_a_lidar_with_its_noise(gpu):
    stage = studio()
    names = stage.add_lidar(elevations=(-50, -5), position=(0, -2, 1.5))
    clouds = [
        {name: np.moveaxis(values.reshape(2, -1, 360 * 16), 1, 2) for name, values in cloud.items()}
        for cloud in on_both(stage, {name: names[name] for name in ("Coordinates", "Flags")}, gpu)
    ]
    assert clouds[0]["Flags"].all()
    assert_most_agree(*clouds, "Flags")
    assert_most_agree(*clouds, "Coordinates", rtol=1e-4, atol=1e-4)
