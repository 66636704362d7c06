"""The first-node walkthrough runs as it is written, where the reference material is present."""

from pathlib import Path

import numpy as np
import pytest

import heddle
from support.scenes import luma, random_colors

REFERENCE = sorted((Path(__file__).resolve().parents[3] / "shared").glob("*/004_*.txt"))
HEADER = '#usda 1.0\n(\n    defaultPrim = "GrayscaleKernel"\n)\n'

pytestmark = pytest.mark.skipif(not REFERENCE, reason="the reference material is absent")


def write_project(folder, header):
    text = REFERENCE[0].read_text()

    def block(first, after):
        return text[text.index(first) : text.index(after)]

    (folder / "GrayscaleKernel.cu").write_text(block("// SPG kernel:", "Three things"))
    (folder / "GrayscaleKernel.cu.lua").write_text(block("-- Launch script", "Again, what"))
    (folder / "GrayscaleKernel.usda").write_text(header + block("# Reusable", "Four things"))
    world = heddle.example().parent / "world.usda"
    scene = folder / "scene.usda"
    scene.write_text(
        f'#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Z"\nsubLayers = [@{world}@]\n)\n'
        + block('def Scope "Render"', "Follow the wiring")
    )
    return scene


def test_gray_is_within_one_of_bt601(device, tmp_path):
    with heddle.Runtime(write_project(tmp_path, HEADER), 2, device=device, strict=True) as sim:
        for fed in (None, random_colors(2, 720, 1280)):
            sim.feed("LdrColor", fed)
            sim.step()
            color = sim.tensor("/Render/GrayscaleDemo/LdrColor").numpy()
            gray = sim.tensor("/Render/GrayscaleDemo/LdrGrayscale").numpy()
            assert color[..., :3].std() > 20
            # The kernel truncates, so a level that float32 puts just below a whole number is 1 off.
            assert np.abs(gray[..., :3] - luma(color)[..., None]).max() <= 1 + 1e-9
            np.testing.assert_array_equal(gray[..., 3], color[..., 3])


def test_a_definition_without_a_header_is_shown_what_to_add(tmp_path):
    with pytest.raises(heddle.Error, match=r'(?s)#usda 1\.0.*defaultPrim = "GrayscaleKernel"'):
        heddle.Runtime(write_project(tmp_path, ""), device="cpu")
