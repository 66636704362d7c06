"""Measures Slang nodes for docs/performance.md, and fails if a GPU misses the target."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from run import check_gray, write_scene
from timing import device_seconds, host_seconds, show, start_seconds

import heddle
from nodes import SIDE, time_chain

GRAYSCALE = Path(__file__).parents[1] / "examples" / "grayscale"
CHAIN = Path(__file__).with_name("chain") / "slang.usda"
LOADS_SLANG = """
import heddle, pathlib, sys
heddle.Runtime(sys.argv[1], device=sys.argv[2]).step()
print("libslang" in pathlib.Path("/proc/self/maps").read_text())
"""


def small_scene(folder, name):
    arguments = argparse.Namespace(scene=GRAYSCALE / name, product="Demo")
    (folder / name).mkdir()
    return write_scene(folder / name, arguments, ["LdrColor", "LdrGrayscale"])


def time_node(scene, device, colors, title):
    with heddle.Runtime(scene, len(colors), device=device, strict=True) as sim:
        sim.feed("LdrColor", colors)
        seconds = device_seconds(sim.step, device, 10 if device == "cpu" else 100)
        check_gray(sim)
        show(title, f"{seconds * 1e6:.1f} us")
        if device != "cpu":
            show("  host time of step()", f"{host_seconds(sim) * 1e6:.1f} us")
    return seconds


def check_graded(sim, colors, strength):
    """As in nodes.py, but a store rounds ties to even, which may move a level in each node."""
    gray = np.rint(colors[..., :3].astype(np.float32) @ np.float32([0.299, 0.587, 0.114]))
    tinted = np.rint((gray[..., None] * np.float32([1.25, 1, 0.75])).clip(0, 255))
    graded = sim.tensor("Graded").numpy()
    error = np.abs(graded[..., :3] - (tinted + np.float32(strength) * (255 - 2 * tinted)))
    assert error.max() <= 2 and error.mean() < 0.5 and (graded[..., 3] == colors[..., 3]).all()


def measure_start(scene, device):
    cold, warm = start_seconds(scene, 16 if device == "cpu" else 4096, device)
    show("a new process, to its first frame", f"{cold:.2f} s cold, {warm:.2f} s from the cache")
    command = [sys.executable, "-c", LOADS_SLANG, scene, device]
    loads = subprocess.check_output(command, text=True).strip() == "True"
    return show("a warm start loads the Slang compiler", "yes" if loads else "no", not loads)


def measure(folder, device):
    envs = 256 if device == "cpu" else 8192
    colors = np.random.default_rng(0).integers(0, 256, (envs, SIDE, SIDE, 4), np.uint8)
    print(f"The grayscale node on {envs:,} random {SIDE}x{SIDE} images")
    cuda = time_node(small_scene(folder, "scene.usda"), device, colors, "CUDA")
    scene = small_scene(folder, "slang.usda")
    slang = time_node(scene, device, colors, "Slang")
    is_met = None if device == "cpu" else slang <= 1.15 * cuda
    verdicts = [show("time against CUDA (at most 1.15)", f"{slang / cuda:.2f}x", is_met)]
    verdicts.append(measure_start(scene, device))
    print("Three per-pixel Slang nodes on the same images, the last published")
    time_chain(device, colors, "fused", CHAIN, check_graded)
    return all(verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["HEDDLE_CACHE_DIR"] = str(Path(temporary, "cache"))
        with heddle.Runtime(GRAYSCALE / "world.usda", device=arguments.device) as sim:
            device = sim.device
            print(f"Heddle {heddle.__version__} on {device} ({sim.device_name})")
        return 0 if measure(Path(temporary), device) else 1


if __name__ == "__main__":
    sys.exit(main())
