"""Measures the sensors' figures in docs/performance.md, and fails if a GPU misses a target."""

import argparse
import logging
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import sensor_scenes as shots
from timing import seconds_between, show, start_seconds

import heddle


def check_pictures(sim, shot):
    """Returns the shares of pixels that see anything, and that see the subject."""
    colors = sim.tensor("LdrColor").numpy()[:256, ..., :3]
    depths = sim.tensor("DistanceToImagePlaneSD").numpy()[:256, ..., 0]
    # The floor's depth in each row follows from the camera alone.
    back = np.subtract(shot.position, shot.look_at)
    sine = back[2] / np.linalg.norm(back)
    ups = np.tan(np.radians(shot.fov) / 2) * (1 - (2 * np.arange(shots.SIDE) + 1) / shots.SIDE)
    floor = shot.position[2] / (sine - ups * np.sqrt(1 - sine**2))
    is_hit = np.isfinite(depths)
    hit, subject = is_hit.mean(), (is_hit & ~np.isclose(depths, floor[:, None], 1e-3)).mean()
    assert shot.hit[0] <= hit <= shot.hit[1], f"{hit:.1%} of the pixels are hit"
    assert shot.subject[0] <= subject <= shot.subject[1], f"the subject covers {subject:.1%}"
    assert colors[:, -6:].std(axis=2).mean() > 8, "the floor is not checkered"
    assert len(np.unique(colors, axis=0)) > 0.9 * len(colors), "the environments do not differ"
    return hit, subject


def measure_shot(folder, shot, device, targets=(None, None)):
    """Returns whether the targets, in frames per second without and with shadows, are met; and
    the seconds for a frame with them."""
    envs = 64 if device == "cpu" else 4096
    print(f"{shot.title}: {envs:,} x {shots.SIDE}x{shots.SIDE}, colour and depth")
    verdicts = []
    for shadows, target in enumerate(targets):
        with heddle.Runtime(shot.write(folder, shadows), envs, device=device) as sim:
            seconds = seconds_between(shots.start(shot, sim), sim.step_sensors, device)
            hit, subject = check_pictures(sim, shot)
        name = f"frames/s, shadows {'on' if shadows else 'off'}"
        name += f" (at least {target / 1e6:g} M)" if target else ""
        met = envs / seconds >= target if target and device != "cpu" else None
        verdicts.append(show(name, f"{envs / seconds:,.0f}, {seconds * 1e6:,.0f} us", met))
    show("pixels that are hit; that see the subject", f"{hit:.1%}; {subject:.1%}")
    return all(verdicts), seconds


def measure_triangles(folder, device):
    few, many = (measure_shot(folder, shots.rock_shot(n), device)[1] for n in (20_000, 200_000))
    return show("time for ten times as many (under 2)", f"{many / few:.2f}x", many < 2 * few)


def measure_lidar(folder, device):
    envs = 2 if device == "cpu" else 512
    print(f"A lidar among 100 rocks: {envs:,} x {shots.LIDAR_RAYS:,} rays")
    with heddle.Runtime(shots.write_rock_field(folder), envs, device=device) as sim:
        seconds = seconds_between(shots.shake_rocks(sim), lambda: sim.step(0.1), device)
        counts = sim.tensor("PointCloud.Counts").numpy()
        capacity = sim.tensor("PointCloud.Coordinates").shape[-1]
    assert capacity == shots.LIDAR_RAYS, f"a scan has {capacity} rays"
    assert counts.min() > 0.6 * capacity and len(np.unique(counts)) > 1, "the scans are wrong"
    show("rays that return", f"{counts.mean() / capacity:.1%}")
    rate = envs * capacity / seconds
    met = None if device == "cpu" else rate >= 1e9
    return show("rays/s (at least 1,000 M)", f"{rate / 1e6:,.1f} M", met)


# Other users of the GPU would spoil this, so it is the difference that one short process makes.
USED_MEMORY = """
import heddle, sys, torch
torch.zeros(1, device=sys.argv[2])
before = torch.cuda.mem_get_info(sys.argv[2])[0]
sim = heddle.Runtime(sys.argv[1], 4096, device=sys.argv[2])
sim.step()
sim.sync()
print(before - torch.cuda.mem_get_info(sys.argv[2])[0])
assert sim.tensor("LdrColor").numpy()[-1, ..., :3].std() > 5, "the picture is blank"
"""


def measure_start(scene, device):
    print("Starting 4,096 of that humanoid, with shadows")
    cold, warm = start_seconds(scene, 4096, device)
    command = [sys.executable, "-c", USED_MEMORY, scene, device]
    used = int(subprocess.run(command, check=True, capture_output=True).stdout) / 2**20
    return [
        show("to the first frame, cold (at most 5 s)", f"{cold:.2f} s", cold <= 5),
        show("from the cache (at most 1 s)", f"{warm:.2f} s", warm <= 1),
        show("GPU memory (at most 200 MiB)", f"{used:.0f} MiB", used <= 200),
    ]


def measure_all(folder, arguments, device):
    verdicts = [measure_shot(folder, shots.cartpole(), device, (10e6, 6e6))[0]]
    if arguments.robots:
        humanoid = shots.humanoid(arguments.robots)
        verdicts.append(measure_shot(folder, humanoid, device, (5e6, 2.5e6))[0])
        verdicts += [] if device == "cpu" else measure_start(humanoid.write(folder, True), device)
    else:
        print("The humanoid was not measured: name its folder with --robots")
    if arguments.anymal:
        verdicts.append(measure_shot(folder, shots.anymal(arguments.anymal), device, (1e6, 1e6))[0])
    else:
        print("ANYmal D was not measured: name its file with --anymal")
    return [*verdicts, measure_triangles(folder, device), measure_lidar(folder, device)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--robots", type=Path, help="a folder with Newton's humanoid.usda")
    parser.add_argument("--anymal", type=Path, help="anymal_d.usda of Newton's assets")
    arguments = parser.parse_args()
    logging.getLogger("heddle").setLevel(logging.ERROR)  # the robots have settings for PhysX
    with heddle.Runtime(heddle.example("cartpole"), device=arguments.device) as sim:
        device = sim.device
        print(f"Heddle {heddle.__version__} on {device} ({sim.device_name})")
    with tempfile.TemporaryDirectory() as temporary:
        return 0 if all(measure_all(Path(temporary), arguments, device)) else 1


if __name__ == "__main__":
    sys.exit(main())
