"""Clocks for work on either device."""

import statistics
import time

ROUNDS = 9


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


def host_seconds(sim, bursts=100, steps=10):
    """How long `step()` keeps the host. Bursts are short, so the GPU's queue never fills."""
    times = []
    for _ in range(bursts):
        sim.sync()
        times.append(_wall_time(sim.step, steps) / steps)
    return statistics.median(times)
