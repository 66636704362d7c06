"""CUDA that Slang generated goes through the same layer as a user's."""

import shutil
from pathlib import Path

import numpy as np

import heddle
from support.scenes import COLOR, node_scene, random_colors

FOLDER = Path(__file__).parent / "slang"
SCRIPT = """
function kernel(inputs, outputs)
    outputs.Out = cuda.image(16, 8, cuda.float4)
    local color, result = cuda.TextureObject(inputs.LdrColor), cuda.SurfaceObject(outputs.Out)
    return cuda.kernel({args = {cuda.float(3), color, result}, block = {8, 8}})
end
"""


def test_group_memory_textures_and_surfaces(device, tmp_path):
    shutil.copy(FOLDER / "prelude.cuh", tmp_path)
    scene = node_scene(tmp_path, (FOLDER / "mirror.cu.txt").read_text(), SCRIPT, size=(16, 8))
    colors = random_colors(3, 8, 16)
    with heddle.Runtime(scene, 3, device=device, strict=True) as sim:
        sim.feed(COLOR, colors)
        sim.step()
        result = sim.tensor("Out").numpy()

    expected = colors.reshape(3, 8, 2, 8, 4)[:, ::-1, :, ::-1].reshape(colors.shape) / 255
    expected[..., 0] = 3 * np.sqrt(expected[..., 0])
    expected[..., 3] = 1
    np.testing.assert_allclose(result, expected, rtol=1e-6)
