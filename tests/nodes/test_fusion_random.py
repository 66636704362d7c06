"""Every tier gives NumPy's bits on random graphs. HEDDLE_GRAPH_SEEDS=FIRST:END tries others."""

import os

import numpy as np
import pytest

import heddle
from support.random_graphs import compute_graph, random_graph, write_graph
from support.scenes import COLOR, random_colors

SEEDS = range(*map(int, os.environ.get("HEDDLE_GRAPH_SEEDS", "0:12").split(":")))
FUSING_SEEDS = (1, 3, 7, 8, 11)  # so that the test cannot pass by fusing nothing


@pytest.mark.parametrize("seed", SEEDS)
def test_every_tier_gives_the_same_bits(device, tmp_path, monkeypatch, seed):
    nodes, size, envs = random_graph(seed)
    path = write_graph(tmp_path, nodes, size)
    for tier in ("serial", "batched", "coarsened", "fused"):
        monkeypatch.setenv("HEDDLE_NODE_TIER", tier)
        with heddle.Runtime(path, envs, device=device, strict=True) as sim:
            for frame in range(2):
                colors = random_colors(envs, size[1], size[0], frame)
                sim.feed(COLOR, colors)
                sim.step()
                for name, expected in compute_graph(nodes, colors).items():
                    np.testing.assert_array_equal(
                        sim.tensor(name).numpy(), expected, f"{name}, {tier}", strict=True
                    )
            is_fused = any(" + " in each.name for each in sim.profile())
            assert is_fused <= (tier == "fused")
    assert is_fused or seed not in FUSING_SEEDS
