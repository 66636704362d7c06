"""Measures a chain of nodes for docs/performance.md, and fails if a GPU misses a target."""

import argparse
import itertools
import os
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from timing import device_seconds, host_seconds, show

import heddle

CHAIN = Path(__file__).with_name("chain") / "scene.usda"
SIDE = 64  # pixels
STRENGTH = "/Chain/invert.inputs:strength"


def check_graded(sim, colors, strength):
    def to_byte(level):
        return np.clip(level + np.float32(0.5), 0, 255).astype(np.uint8).astype(np.float32)

    red, green, blue = np.moveaxis(colors[..., :3], -1, 0).astype(np.float32)
    gray = to_byte(np.float32(0.299) * red + np.float32(0.587) * green + np.float32(0.114) * blue)
    tinted = to_byte(gray[..., None] * np.float32([1.25, 1, 0.75]))
    expected = to_byte(tinted + np.float32(strength) * (255 - 2 * tinted))
    graded = sim.tensor("Graded").numpy()
    assert (graded[..., :3] == expected).all() and (graded[..., 3] == colors[..., 3]).all()


def time_chain(device, colors, title, scene=CHAIN, check=check_graded):
    """Seconds for a step, while a value-input changes in every frame."""
    cache = Path(os.environ["HEDDLE_CACHE_DIR"])
    strengths = itertools.cycle(np.linspace(0, 1, 997).tolist())
    with heddle.Runtime(scene, len(colors), device=device, strict=True) as sim:
        sim.feed("LdrColor", colors)
        compiled = sorted(cache.rglob("*"))

        def step():
            sim.set(STRENGTH, next(strengths))
            sim.step()

        seconds = device_seconds(step, device, 10 if device == "cpu" else 100)
        sim.set(STRENGTH, 0.875)
        sim.step()
        check(sim, colors, 0.875)
        assert sorted(cache.rglob("*")) == compiled, "a step compiled something"
        show(title, f"{seconds * 1e6:.1f} us, {sim.memory_bytes / 2**20:.0f} MiB")
        if device != "cpu":
            show("  host time of step()", f"{host_seconds(sim) * 1e6:.1f} us")
    return seconds


def copy_seconds(colors):
    import torch

    source = torch.from_numpy(colors).cuda()
    copy = torch.empty_like(source)
    return device_seconds(lambda: copy.copy_(source), "cuda", 100)


def measure_chain(device):
    envs = 256 if device == "cpu" else 8192
    print(f"Three per-pixel nodes on {envs:,} random {SIDE}x{SIDE} images, the last published")
    colors = np.random.default_rng(0).integers(0, 256, (envs, SIDE, SIDE, 4), np.uint8)
    fused = time_chain(device, colors, "fused")
    with mock.patch.dict(os.environ, HEDDLE_NODE_TIER="coarsened"):
        time_chain(device, colors, "one launch for each")
    if device == "cpu":
        return True
    copy = copy_seconds(colors)
    show("device copy of the same bytes", f"{copy * 1e6:.1f} us")
    return show("time against the copy (at most 2)", f"{fused / copy:.2f}x", fused <= 2 * copy)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["HEDDLE_CACHE_DIR"] = cache
        with heddle.Runtime(CHAIN, device=arguments.device) as sim:
            device = sim.device
            print(f"Heddle {heddle.__version__} on {device} ({sim.device_name})")
        return 0 if measure_chain(device) else 1


if __name__ == "__main__":
    sys.exit(main())
