"""Layer stacks made at random must compose to the same stage as in OpenUSD.

HEDDLE_RANDOM_SCENES sets how many are tried.
"""

import multiprocessing
import os
import signal
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

import pytest

pytest.importorskip("pxr")

from pxr import Pcp, Sdf, Usd
from random_layers import RandomLayers
from usd_reference import compare_stage, dump

SCENES = int(os.environ.get("HEDDLE_RANDOM_SCENES", "200"))
BATCH = 100
OPENUSD_SECONDS = 3  # of processor time; it needs a hundredth of that, or never finishes


def nodes_beneath(node):
    yield node
    for child in node.children:
        yield from nodes_beneath(child)


def loses_a_class(stage):
    """OpenUSD 26.11 can switch off a specialized class that is reached twice, both times."""
    for prim in stage.TraverseAll():
        index = prim.GetPrimIndex()
        live = {str(node.site) for node in nodes_beneath(index.rootNode) if not node.isInert}
        for node in index.rootNode.children:
            is_lost = node.arcType == Pcp.ArcTypeSpecialize and str(node.site) not in live
            if is_lost and not node.isCulled:
                return True
    return False


def to_binary(path):
    layer = Sdf.Layer.OpenAsAnonymous(str(path))
    layer.Export(str(path), args={"format": "usdc"})


def try_scene(build_folder, folder, seed):
    root = RandomLayers(seed).write(folder)
    for path in sorted(folder.iterdir())[seed % 3 :: 3]:
        to_binary(path)
    (ours,) = dump(build_folder, "--count", root)
    messages = " ".join([*ours["warnings"], ours.get("error", "")])
    if "makes a cycle" in messages or "limit of" in messages:
        return "cyclic"
    signal.setitimer(signal.ITIMER_PROF, OPENUSD_SECONDS)  # which ends this process
    stage = Usd.Stage.Open(str(root))
    signal.setitimer(signal.ITIMER_PROF, 0)
    if ours["status"]:
        assert "has no prim" in ours["error"] and stage.GetCompositionErrors(), (seed, ours)
        return "broken"
    try:
        compare_stage(dump(build_folder, root)[0], root)
    except AssertionError as difference:
        if loses_a_class(stage):
            return "wrong in OpenUSD"
        raise AssertionError(f"seed {seed}, in {folder}: {difference}") from None
    return "equal"


def try_scenes(build_folder, folder, seeds):
    """Yields each outcome, from a process that is replaced whenever OpenUSD ends it."""
    seeds = iter(seeds)
    while True:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            try:
                for seed in seeds:
                    yield worker.submit(try_scene, build_folder, folder / str(seed), seed).result()
                return
            except BrokenExecutor:
                yield "wrong in OpenUSD"


@pytest.mark.parametrize("first_seed", range(0, SCENES, BATCH))
def test_random_layer_stacks(build_folder, tmp_path, first_seed):
    outcomes = Counter(try_scenes(build_folder, tmp_path, range(first_seed, first_seed + BATCH)))
    print(outcomes)
    assert outcomes["equal"] >= 75 and outcomes["wrong in OpenUSD"] <= 6, outcomes
