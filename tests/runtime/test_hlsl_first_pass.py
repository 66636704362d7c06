"""The first pass of CRESSim-Neo's manual: four constants go to a buffer that frameworks share."""

import re
import struct
from pathlib import Path

import numpy as np
import pytest

OURS = """
#include "structured_buffer_compat.hlsli"

CRESSIM_RW_STRUCTURED_BUFFER(float, g_Output);
cbuffer TaskConstants { float4 numbers; };

[numthreads(4, 1, 1)]
void main(uint lane : SV_GroupIndex) { CRESSIM_SB_STORE(g_Output, lane, numbers[lane]); }
"""


def theirs():
    """The manual's own shader, from a copy that has lost its line breaks."""
    folders = Path(__file__).resolve().parents[2:4]
    for page in (page for folder in folders for page in folder.glob("shared/*/000*.txt")):
        if found := re.search(r'```hlsl\s+(#include "\S+")(.*?)```', page.read_text(), re.DOTALL):
            return "\n".join(found.groups())
    pytest.skip("there is no copy of that manual beside the repository")


@pytest.fixture(params=[lambda: OURS, theirs], ids=["ours", "theirs"])
def task(request, sim):
    sim.buffer("task.output", shape=(4,), dtype="float32")
    return sim.add_pass(
        source=request.param(),
        language="hlsl",
        bindings={"g_Output": "task.output"},
        constants=struct.pack("<4f", 1, 2, 3, 4),
        groups=(1, 1, 1),
    )


def check_view(task, view):
    assert view.tolist() == [0, 0, 0, 0]
    task.run()
    assert view.tolist() == [1, 2, 3, 4]
    task.set_constants(struct.pack("<4f", 5, 6, 7, 8))
    task.run()
    assert view.tolist() == [5, 6, 7, 8]


def test_numpy_reads_the_four_values(sim, task):
    output = sim.tensor("task.output")
    if sim.device == "cpu":
        view = np.from_dlpack(output)
        assert view.ctypes.data == output.address
        check_view(task, view)
    else:
        task.run()
        assert output.numpy().tolist() == [1, 2, 3, 4]
    assert not sim.diagnostics()


def test_pytorch_reads_them_without_a_copy(torch, sim, task):
    output = sim.tensor("task.output")
    view = torch.from_dlpack(output)
    assert view.data_ptr() == output.address and str(view.device) == sim.device
    check_view(task, view)
