"""Layer stacks made at random must compose to the same stage as in OpenUSD.

HEDDLE_RANDOM_SCENES sets how many are tried.
"""

import os
from collections import Counter

import pytest

pytest.importorskip("pxr")

from pxr import Pcp, Sdf, Usd
from random_layers import RandomLayers
from usd_reference import compare_stage, dump

SCENES = int(os.environ.get("HEDDLE_RANDOM_SCENES", "200"))
BATCH = 100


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
    (ours,) = dump(build_folder, root)
    messages = " ".join([*ours["warnings"], ours.get("error", "")])
    if "makes a cycle" in messages or "limit of" in messages:
        return "cyclic"  # OpenUSD may never finish these
    stage = Usd.Stage.Open(str(root))
    if ours["status"]:
        assert "has no prim" in ours["error"] and stage.GetCompositionErrors(), (seed, ours)
        return "broken"
    try:
        compare_stage(ours, root)
    except AssertionError as difference:
        if loses_a_class(stage):
            return "wrong in OpenUSD"
        raise AssertionError(f"seed {seed}, in {folder}") from difference
    return "equal"


@pytest.mark.parametrize("first_seed", range(0, SCENES, BATCH))
def test_random_layer_stacks(build_folder, tmp_path, first_seed):
    seeds = range(first_seed, first_seed + BATCH)
    outcomes = Counter(try_scene(build_folder, tmp_path / str(seed), seed) for seed in seeds)
    assert outcomes["equal"] >= 0.7 * BATCH and outcomes["wrong in OpenUSD"] <= 5, outcomes
