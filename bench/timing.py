"""Clocks for work on either device, and the lines that report them."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 9


def show(name, figure, met=None):
    verdict = "" if met is None else "  [met]" if met else "  [MISSED]"
    print(f"  {name:<44}{figure}{verdict}")
    return met is not False


def device_seconds(work, device, repeats):
    """Per call, the median over rounds of `repeats` calls, waiting for the device."""
    clock = _wall_time if device == "cpu" else _event_time
    clock(work, 3)  # warms up
    return statistics.median(clock(work, repeats) for _ in range(ROUNDS)) / repeats


def _wall_time(work, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    return time.perf_counter() - start


def _event_time(work, repeats):
    import torch

    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    _wall_time(work, repeats)
    end.record()
    end.synchronize()
    return start.elapsed_time(end) / 1000


def seconds_between(advance, work, device):
    """The mean time of `work` alone, when `advance` comes before each call."""
    if device == "cpu":
        times = []
        for _ in range(6):
            advance()
            times.append(_wall_time(work, 1))
        return statistics.mean(times[1:])
    import torch

    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(60)]
    for start, end in events:
        advance()
        start.record()
        work()
        end.record()
    torch.cuda.synchronize()
    return statistics.mean(start.elapsed_time(end) for start, end in events[10:]) / 1000


def host_seconds(sim, bursts=100, steps=10):
    """How long `step()` keeps the host. Bursts are short, so the GPU's queue never fills."""
    times = []
    for _ in range(bursts):
        sim.sync()
        times.append(_wall_time(sim.step, steps) / steps)
    return statistics.median(times)


FIRST_FRAME = """
import heddle, logging, sys, time
logging.disable()
sim = heddle.Runtime(sys.argv[1], int(sys.argv[2]), device=sys.argv[3])
sim.step()
sim.sync()
print(time.monotonic())
"""


def start_seconds(scene, envs, device):
    """From starting Python to a finished frame: with an empty kernel cache, then a filled one."""
    times = []
    with tempfile.TemporaryDirectory() as cache:
        # NVRTC has a cache of its own, which would hide the cost of compiling.
        settings = os.environ | {"HEDDLE_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
        for _ in range(2):
            start = time.monotonic()
            command = [sys.executable, "-c", FIRST_FRAME, scene, str(envs), device]
            times.append(float(subprocess.check_output(command, env=settings)) - start)
    return times
