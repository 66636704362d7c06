"""Every root of an outside corpus must give the same stage as in OpenUSD."""

from pathlib import Path

import pytest

pytest.importorskip("pxr")

from usd_reference import compare_stage, dump

CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
if not CORPUS.is_dir():
    pytest.skip("there is no corpus beside the repository", allow_module_level=True)


@pytest.mark.parametrize("root", (CORPUS / "roots.txt").read_text().splitlines())
def test_root_matches_openusd(build_folder, root):
    compare_stage(dump(build_folder, CORPUS / root)[0], CORPUS / root)
