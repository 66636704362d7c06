"""16-bit PNG, and --format exr."""

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from support.scenes import COLOR, DISTANCE, IDS, node_scene, product, variable, write_scene

SOURCE = """
extern "C" __global__ void kernel(unsigned short *raw, short *sign, ushort4 *color) {
    int index = threadIdx.x;
    raw[index] = index * 2111;
    sign[index] = index * 2111 - 32768;
    color[index] = make_ushort4(index * 2048 + 1, 0x1200, 0x0034, 65535);
}"""
SCRIPT = """
function kernel(inputs, outputs)
    outputs.Raw = cuda.image(8, 4, cuda.ushort)
    outputs.Signed = cuda.image(8, 4, cuda.short)
    outputs.Color = cuda.image(8, 4, cuda.ushort4)
    local args = {cuda.array(outputs.Raw), cuda.array(outputs.Signed), cuda.array(outputs.Color)}
    return cuda.kernel{args = args, block = {32}, grid = {1}}
end"""


def test_16_bit_images_keep_their_values(command, tmp_path, device):
    scene = node_scene(tmp_path, SOURCE, SCRIPT, inputs=[], outputs=["Raw", "Signed", "Color"])
    command("run", scene, "--device", device, "--envs", 2, "--strict")
    raw, signed, color = (
        np.asarray(Image.open(tmp_path / f"out/Test/{name}.0000.png"))
        for name in ("Raw", "Signed", "Color")
    )
    index = np.tile(np.arange(32).reshape(4, 8), 2)
    assert (raw == index * 2111).all() and (signed == index * 2111).all()
    # Pillow keeps the high byte of 16-bit colour.
    assert (color[..., 0] == index * 8).all() and (color[..., 1:] == [0x12, 0, 255]).all()


@pytest.mark.usefixtures("needs_exr")
def test_exr_tiles_the_values(command, tmp_path, device):
    names = [COLOR, DISTANCE, IDS, "HdrColor"]
    scene = write_scene(tmp_path, product("Test", names, "".join(map(variable, names)), (24, 18)))
    np.save(tmp_path / "color.npy", np.random.default_rng(0).integers(0, 256, (18, 24, 4)))
    np.save(tmp_path / "depth.npy", np.random.default_rng(0).uniform(0, 9, (3, 18, 24, 1)))
    run = ("run", scene, "--device", device, "--format", "exr,npy")
    command(*run, "--envs", 3, "--feed", f"{DISTANCE}=depth.npy")
    for name, channels in [(DISTANCE, "Y"), (IDS, "Y"), ("HdrColor", "RGBA")]:
        batch = np.load(tmp_path / f"out/Test/{name}.0000.npy")
        tiles = np.vstack([np.hstack(batch[:2]), np.hstack([batch[2], np.zeros_like(batch[2])])])
        pixels = (
            OpenEXR.File(str(tmp_path / f"out/Test/{name}.0000.exr")).channels()[channels].pixels
        )
        assert pixels.dtype == batch.dtype and (np.atleast_3d(pixels) == tiles).all()

    # 8-bit colour is saved as linear light, and comes back exactly.
    command(*run, "--feed", "LdrColor=color.npy")
    color = np.load(tmp_path / "color.npy")
    light = OpenEXR.File(str(tmp_path / "out/Test/LdrColor.0000.exr")).channels()["RGBA"].pixels
    np.testing.assert_allclose(light[..., :3], (color[..., :3] / 255) ** 2.2, atol=0.01)
    command(*run, "--feed", "LdrColor=out/Test/LdrColor.0000.exr", "--out", "again")
    assert (np.load(tmp_path / "again/Test/LdrColor.0000.npy") == color).all()
