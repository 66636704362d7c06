"""--profile. Times are checked only against each other."""

import re

import pytest

from support.scenes import luma_scene


def test_the_table_adds_up_and_no_more_frames_are_saved(command, tmp_path, device):
    said = command("run", luma_scene(tmp_path), "--device", device, "--envs", 2, "--profile").stdout
    rows = {
        name: (float(time), float(share), float(launches))
        for time, share, launches, name in re.findall(r"([\d.]+) +([\d.]+)% +([\d.]+)  (.+)", said)
    }
    total = rows.pop("total")
    assert list(rows)[-2:] == ["/Render/Test", "/Render/Test/Node"]
    assert rows["/Render/Test/Node"][2] == 1 and total[0] > 0 and total[1] == 100
    assert [sum(column) for column in zip(*rows.values(), strict=True)] == pytest.approx(
        total, abs=0.3
    )
    assert len(list(tmp_path.glob("out/Test/*"))) == 2
