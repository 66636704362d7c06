"""Compares the text roots of an outside corpus with OpenUSD. Run with -s to see the figures."""

from collections import Counter
from pathlib import Path

import pytest

pytest.importorskip("pxr")

from usd_reference import compare_stage, dump

CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
UNSUPPORTED = 11


@pytest.mark.skipif(not CORPUS.is_dir(), reason="there is no corpus beside the repository")
def test_corpus_matches_or_says_what_it_ignores(build_folder):
    figures = Counter()
    for name in (CORPUS / "roots.txt").read_text().splitlines():
        path = CORPUS / name
        (ours,) = dump(build_folder, path)
        if not path.read_bytes().startswith(b"#usda"):
            assert ours["status"] == UNSUPPORTED and "usdcat" in ours["error"], name
            figures["binary roots"] += 1
        elif ours["status"] == UNSUPPORTED:
            assert "binary USD" in ours["error"], name
            figures["roots with binary dependencies"] += 1
        elif any("usdcat --flatten" in warning for warning in ours["warnings"]):
            assert "usdcat --flatten" in ours.get("error", "usdcat --flatten"), name
            figures["roots with ignored arcs" + (", refused" if ours["status"] else "")] += 1
        else:
            figures["equal prims"] += compare_stage(ours, path)
            figures["equal roots"] += 1
    print(dict(figures))
    assert figures["equal roots"] > 100
