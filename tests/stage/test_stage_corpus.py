"""Every root of an outside corpus must read the same through heddle.Stage as in OpenUSD."""

from pathlib import Path

import pytest
from stage_reference import compare

import heddle

CORPUS = Path(__file__).parents[3] / "shared" / "usd-corpus"
if not CORPUS.is_dir():
    pytest.skip("there is no corpus beside the repository", allow_module_level=True)


@pytest.mark.parametrize("root", (CORPUS / "roots.txt").read_text().splitlines())
def test_root_matches_openusd(root):
    with heddle.Stage(CORPUS / root) as stage:
        compare(stage, CORPUS / root, (None, stage.start_time + 0.5))
