"""The ready-made lidar and IMU, judged by what they measure."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import heddle


def test_the_example(device, capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples/lidar/run.py"))["main"](device)
    found = np.array(
        re.findall(r"is (\S+) m ahead; braking at (\S+)", capsys.readouterr().out), float
    )
    braking = np.array([0, 1, 1]) * 0.5 * 9.81
    ahead = 3 - np.array([0, 3, 4]) * 0.25 + braking * 0.25**2 / 2
    np.testing.assert_allclose(found, np.stack([ahead, braking], -1), atol=0.1)


@pytest.mark.parametrize(("units", "up"), [(1, "Z"), (0.01, "Y")])
@pytest.mark.parametrize("rows", [1, 128])
def test_a_lidar_stands_upright(tmp_path, units, up, rows):
    (tmp_path / "empty.usda").write_text(
        f'#usda 1.0\n(\nmetersPerUnit = {units}\nupAxis = "{up}"\n)\n'
    )
    stage = heddle.Stage(tmp_path / "empty.usda")
    stage.add_ground(height=-2 / units)
    names = stage.add_lidar(
        size=(7, rows), elevations=(-60, -20), channels=["Coordinates"], rate=20
    )
    stage.set("/Lidar.omni:sensor:Core:rangeAccuracyM", 0)
    stage.save(tmp_path / "saved.usda")
    with heddle.Runtime(tmp_path / "saved.usda", device="cpu", strict=True) as sim:
        sim.step(0.05)
        azimuths, _, ranges = sim.tensor(names["Coordinates"]).numpy().reshape(3, 7, rows)
        elevations = np.linspace(60, 20, rows) if rows > 1 else [40]
        np.testing.assert_allclose(ranges[3], 2 / np.sin(np.radians(elevations)), rtol=1e-5)
        np.testing.assert_allclose(azimuths[1], -360 / 7, rtol=1e-5)
        sim.step(0.04)
        assert sim.tensor(names["Counts"]).numpy().tolist() == [[0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (2**14, 2**14)}, "beams in all"),
        ({"elevations": (0, 100)}, "from -90 to 90"),
        ({"channels": ["Range"]}, 'no channel "Range"'),
        ({"rate": -1}, "rate"),
        ({"name": "a/b"}, "name is"),
        ({"on_prim": "/Absent"}, "/Absent"),
    ],
)
def test_a_bad_lidar_adds_nothing(options, message):
    stage = heddle.Stage()
    with pytest.raises(heddle.Error, match=message):
        stage.add_lidar(**options)
    assert not stage.prims()
