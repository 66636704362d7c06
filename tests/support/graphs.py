"""Scenes whose nodes all run one small kernel, so that a test of wiring compiles little."""

import ctypes
from pathlib import Path

import numpy as np

from support.scenes import DISTANCE, shader

MIX = Path(__file__).parent.parent / "nodes" / "graphs" / "Mix.cu"
ENVS = 2


def aov(name):
    return f"{name}.omni:rtx:aov"


def out(name):
    return f"{name}.outputs:Out"


def mix(name, a=None, b=None, file=MIX, **values):
    """A node whose Out is gain * a + b + offset, and grows by `step` in each frame."""
    inputs = {port: source for port, source in {"A": a, "B": b}.items() if source}
    extra = "\n".join(f"float inputs:{key} = {value}" for key, value in values.items())
    return shader(name, inputs, ["Out"], file, "mix", extra)


def named(name, source_name=DISTANCE, source=None):
    """A RenderVar whose sourceName is not its own name; `source` is a sibling's attribute."""
    connection = f"opaque omni:rtx:aov.connect = <../{source}>" if source else ""
    return f'def RenderVar "{name}" {{\nstring sourceName = "{source_name}"\n{connection}\n}}\n'


def feed(sim, name, seed=0):
    """Feeds small whole numbers, so that sums and products are exact; and returns them."""
    data = np.random.default_rng(seed).integers(1, 50, sim.tensor(name).shape).astype(np.float32)
    sim.feed(name, data)
    return data


def read(sim, name):
    return sim.tensor(name).numpy()


def level(sim, name):
    """The one number that fills a tensor."""
    (number,) = np.unique(read(sim, name))
    return float(number)


def address(sim, name):
    capsule = sim.tensor(name).__dlpack__()
    unwrap = ctypes.pythonapi.PyCapsule_GetPointer
    unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
    return ctypes.c_void_p.from_address(unwrap(capsule, b"dltensor")).value


class _HeapFacts(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def host_bytes():
    """What malloc has handed out: mallinfo2's hblkhd and uordblks."""
    measure = ctypes.CDLL(None).mallinfo2
    measure.restype = _HeapFacts
    counts = measure().counts
    return counts[4] + counts[7]
