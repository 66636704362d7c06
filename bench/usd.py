"""Measures how fast stages open, against usd-core, and fails if a target is missed."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import show

COPIES = 4096
LINKS = 5
PRIMS = 3 * LINKS  # in the asset
RUNS = 5

# Each runs in a process of its own, which has imported its library and opened a small stage.
READERS = {
    "heddle": """
import heddle
def read(path):
    stage = heddle.Stage(path)
    return stage, stage.prims()
""",
    "unlisted": """
import heddle
def read(path):
    return heddle.Stage(path), []
""",
    "usd-core": """
from pxr import Usd
def read(path):
    stage = Usd.Stage.Open(path)
    return stage, [prim.GetPath() for prim in stage.Traverse(Usd.TraverseInstanceProxies())]
""",
}
MEASURE = """
import hashlib, json, re, sys, time
def memory(name):
    return 1024 * int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1])
read(sys.argv[2])
before, start = memory("VmRSS"), time.perf_counter()
stage, paths = read(sys.argv[1])
seconds, grown = time.perf_counter() - start, memory("VmHWM") - before
digest = hashlib.sha256(" ".join(map(str, paths)).encode()).hexdigest()
print(json.dumps([seconds, grown, len(paths), digest]))
"""


def link(index):
    """A body, its shape and, but for the first, its joint."""
    joint = f"""def PhysicsRevoluteJoint "Joint{index}" {{
        rel physics:body0 = </Robot/Link{index - 1}>
        rel physics:body1 = </Robot/Link{index}>
        uniform token physics:axis = "Y"
        point3f physics:localPos0 = (0, 0, 0.3)
    }}"""
    return f"""def Xform "Link{index}" (prepend apiSchemas = ["PhysicsRigidBodyAPI"]) {{
        double3 xformOp:translate = (0, 0, {0.3 * index})
        uniform token[] xformOpOrder = ["xformOp:translate"]
        def Capsule "Shape" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {{
            double radius = 0.05
            double height = 0.2
        }}
    }}
    {joint if index else ""}
    """


def write_asset(folder):
    links = "".join(map(link, range(LINKS)))
    path = folder / "robot.usda"
    path.write_text(f'#usda 1.0\n(defaultPrim = "Robot")\ndef Xform "Robot" {{\n{links}\n}}\n')
    return path


def write_scene(folder, copies, kind):
    instanceable = kind == "instances"
    override = 'over "Link1" { float physics:mass = 2; }' if kind == "overridden references" else ""
    prims = (
        f"""def "Robot{index}" (references = @./robot.usda@; instanceable = {int(instanceable)}) {{
            double3 xformOp:translate = ({index % 64}, {index // 64}, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
            {override}
        }}\n"""
        for index in range(copies)
    )
    path = folder / f"{copies} {kind}.usda"
    path.write_text("#usda 1.0\n" + "".join(prims))
    return path


def measure(reader, scene, asset):
    """Median seconds and bytes, the number of prims, and a digest of their paths."""
    command = [sys.executable, "-c", READERS[reader] + MEASURE, scene, asset]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(RUNS)]
    seconds, grown, counts, digests = zip(*runs, strict=True)
    return statistics.median(seconds), statistics.median(grown), counts[0], digests[0]


def figure(result):
    return f"{result[0] * 1e3:,.0f} ms, {result[1] / 2**20:,.0f} MiB"


def compare(folder, asset, copies, kind):
    print(f"{copies:,} {kind}, each of {PRIMS} prims")
    scene = write_scene(folder, copies, kind)
    ours, theirs = (measure(reader, scene, asset) for reader in ("heddle", "usd-core"))
    assert ours[2:] == theirs[2:] and ours[2] == copies * PRIMS, "the stages' prims differ"
    show("open and list every prim", figure(ours))
    show("open alone", figure(measure("unlisted", scene, asset)))
    show("usd-core, open and list", figure(theirs))
    return ours, theirs[0] / ours[0]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        asset = write_asset(folder)
        small, speedup = compare(folder, asset, COPIES, "references")
        met = show("against usd-core (target 3x)", f"{speedup:.1f}x as fast", speedup >= 3)
        large, _ = compare(folder, asset, 10 * COPIES, "references")
        time, memory = large[0] / small[0], large[1] / small[1]
        growth = f"{time:.1f}x the time, {memory:.1f}x the memory"
        met &= show("ten times the prims (target about 10x)", growth, max(time, memory) <= 13)
        compare(folder, asset, 10 * COPIES, "instances")
        compare(folder, asset, COPIES, "overridden references")
    return not met


if __name__ == "__main__":
    sys.exit(main())
