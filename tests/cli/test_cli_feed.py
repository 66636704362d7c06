"""--feed, from files that Pillow, OpenEXR and NumPy write."""

import io
import struct
import zlib

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from support.scenes import COLOR, DISTANCE, IDS, luma, luma_scene, product, variable, write_scene

HDR = "HdrColor"
WIDTH, HEIGHT = 11, 19
RANDOM = np.random.default_rng(0)
RGBA = RANDOM.integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
DEEP = RANDOM.integers(0, 65536, (HEIGHT, WIDTH, 4), np.uint16)
LIGHT = RANDOM.uniform(-0.1, 1.5, (HEIGHT, WIDTH, 4)).astype(np.float32)
ADAM7 = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
ADAM7 += [(1, 0, 2, 1)]


def png_bytes(pixels, interlaced=False, size=None):
    """Pillow writes neither 16-bit colour nor interlacing."""
    height, width, channels = pixels.shape
    stored = pixels.astype(pixels.dtype.newbyteorder(">"))
    passes = (
        [stored[y::down, x::across] for y, x, down, across in ADAM7] if interlaced else [stored]
    )
    rows = b"".join(b"\0" + row.tobytes() for image in passes for row in image)
    kind = [0, 4, 2, 6][channels - 1]
    header = struct.pack(
        ">IIBBBBB", *(size or (width, height)), 8 * pixels.itemsize, kind, 0, 0, interlaced
    )
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


def pillow_bytes(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def as_rgba(pixels):
    channels = pixels.shape[2]
    colors = pixels[..., :3] if channels > 2 else pixels[..., [0, 0, 0]]
    return np.dstack([colors, np.full(colors.shape[:2], 255) if channels % 2 else pixels[..., -1]])


@pytest.fixture
def exr_bytes(tmp_path, needs_exr):
    def encode(channels, **header):
        path = str(tmp_path / "made.exr")
        planes = {name: np.ascontiguousarray(plane) for name, plane in channels.items()}
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION} | header, planes).write(path)
        return (tmp_path / "made.exr").read_bytes()

    return encode


@pytest.fixture
def feed(command, tmp_path, device):
    """Feeds a file's bytes, and gives the batch that is saved; or with `status=1`, the error."""
    names = [COLOR, DISTANCE, IDS, HDR]
    scene = write_scene(
        tmp_path, product("Test", names, "".join(map(variable, names)), (WIDTH, HEIGHT))
    )

    def run(name, contents, *more, envs=1, status=0):
        (tmp_path / "fed").write_bytes(contents)
        options = ("--device", device, "--envs", envs, "--format", "npy", "--strict", *more)
        result = command("run", scene, "--feed", f"{name}=fed", *options, status=status)
        if status:
            assert result.stderr.count("heddle: error: ") == 1 and not (tmp_path / "out").exists()
            return result.stderr
        return np.load(tmp_path / f"out/Test/{name}.0000.npy")

    return run


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("interlaced", [False, True])
def test_png_colour_types_and_depths(feed, channels, interlaced):
    shallow, deep = RGBA[..., :channels], DEEP[..., :channels]
    assert (np.atleast_3d(Image.open(io.BytesIO(png_bytes(shallow, interlaced)))) == shallow).all()
    assert (feed(COLOR, png_bytes(shallow, interlaced), envs=3) == as_rgba(shallow)).all()
    assert (feed(COLOR, png_bytes(deep, interlaced)) == as_rgba(np.rint(deep / 257))).all()


def test_a_palette_gives_colours_or_ids(feed):
    indexed = Image.fromarray(RGBA[..., :3]).quantize(13)
    contents = pillow_bytes(indexed, transparency=2)
    assert (feed(COLOR, contents) == Image.open(io.BytesIO(contents)).convert("RGBA")).all()
    assert (feed(IDS, contents)[0, ..., 0] == indexed).all()
    mask = RGBA[..., 0] > 127
    assert (feed(COLOR, pillow_bytes(Image.fromarray(mask)))[0, ..., 1] == mask * 255).all()
    assert (feed(IDS, pillow_bytes(Image.fromarray(mask)))[0, ..., 0] == mask).all()


def test_png_levels_become_distances_ids_and_light(feed):
    for name in (DISTANCE, IDS):
        assert (feed(name, png_bytes(DEEP[..., :1])) == DEEP[..., :1]).all()
    assert (feed(IDS, png_bytes(as_rgba(RGBA[..., :1]).astype(np.uint8))) == RGBA[..., :1]).all()
    level = RGBA / 255
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    light[..., 3] = level[..., 3]
    assert (feed(HDR, png_bytes(RGBA)) == light.astype(np.float16)).all()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_versions_orders_and_batches(feed, version):
    batch = RANDOM.uniform(0, 9, (3, HEIGHT, WIDTH, 1)).astype(np.float32)
    for stored in (batch, np.asfortranarray(batch.astype(">f8")), batch[..., 0].astype(">f4")):
        assert (feed(DISTANCE, npy_bytes(stored, version), envs=3) == batch).all()
    for stored in (batch[:1], batch[0], np.asfortranarray(batch[0, ..., 0])):
        assert (feed(DISTANCE, npy_bytes(stored, version), envs=3) == batch[0]).all()


def test_npy_numbers_are_converted_without_loss(feed):
    for stored in (RGBA.astype(">i8"), RGBA / 255, np.asfortranarray(RGBA.astype(np.float16))):
        assert (feed(COLOR, npy_bytes(stored)) == RGBA).all()
    assert (feed(COLOR, npy_bytes(RGBA[..., :3])) == as_rgba(RGBA[..., :3])).all()
    assert (feed(IDS, npy_bytes(RGBA[..., :1] > 99)) == (RGBA[..., :1] > 99)).all()
    signed = DEEP[..., :1].astype(np.int16)
    assert (feed(DISTANCE, npy_bytes(signed)) == signed).all()
    wide = LIGHT * 2.0 ** RANDOM.integers(-27, 15, LIGHT.shape)
    wide[0, 0] = np.inf, np.nan, 65519, 2049
    np.testing.assert_array_equal(feed(HDR, npy_bytes(wide))[0], wide.astype(np.float16))


@pytest.mark.parametrize("compression", ["NO", "RLE", "ZIPS", "ZIP", "PIZ"])
def test_exr_compressions(feed, exr_bytes, compression):
    header = {"compression": getattr(OpenEXR, f"{compression}_COMPRESSION")}
    for values in (LIGHT, np.round(LIGHT)):  # noise is stored raw, and steps are compressed
        half = values.astype(np.float16)
        assert (feed(HDR, exr_bytes({"RGBA": half}, **header)) == half).all()
        assert (feed(DISTANCE, exr_bytes({"Z": values[..., 0]}, **header)) == values[..., :1]).all()


def test_exr_layouts(feed, exr_bytes):
    plane, tiles = LIGHT[..., 0], OpenEXR.TileDescription()
    tiles.xSize, tiles.ySize = 8, 4
    for header in (
        {"type": OpenEXR.tiledimage, "tiles": tiles},
        {"lineOrder": OpenEXR.DECREASING_Y},
    ):
        assert (feed(DISTANCE, exr_bytes({"Y": plane}, **header))[0, ..., 0] == plane).all()
    windows = {
        "displayWindow": (np.int32([0, 0]), np.int32([WIDTH - 1, HEIGHT - 1])),
        "dataWindow": (np.int32([2, -3]), np.int32([WIDTH + 1, HEIGHT - 4])),
    }
    shifted = np.pad(plane[3:, :-2], ((0, 3), (2, 0)))
    assert (feed(DISTANCE, exr_bytes({"Y": plane}, **windows))[0, ..., 0] == shifted).all()
    layer = {f"beauty.{name}": LIGHT[..., index] for index, name in enumerate("RGB")}
    assert (feed(HDR, exr_bytes(layer))[0, ..., :3] == LIGHT[..., :3].astype(np.float16)).all()
    ids = DEEP[..., 0].astype(np.uint32) * 65537
    assert (feed(IDS, exr_bytes({"id": ids}))[0, ..., 0] == ids).all()


def test_exr_light_becomes_srgb(feed, exr_bytes):
    light = np.clip(LIGHT[..., :3].astype(np.float64), 0, 1)
    level = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    assert (feed(COLOR, exr_bytes({"RGB": LIGHT[..., :3]})) == as_rgba(np.rint(level * 255))).all()


def test_exr_files_that_are_refused(feed, exr_bytes):
    good = exr_bytes({"RGBA": np.round(LIGHT)})
    for contents, message in [
        (good[:60], "fed is damaged (its header"),
        (good[:-40], "fed is damaged (its pixels"),
        (good[:-40] + bytes(40), "fed is damaged (its pixels"),
        (exr_bytes({"RGB": LIGHT[..., :3]}, compression=OpenEXR.DWAA_COMPRESSION), "with ZIP"),
        (exr_bytes({"u": LIGHT[..., 0], "v": LIGHT[..., 1]}), "not clear which"),
    ]:
        assert message in feed(HDR, contents, status=1)


GOOD_PNG, GOOD_NPY = png_bytes(RGBA), npy_bytes(RGBA)
REFUSED = [
    (COLOR, b"", "fed is empty"),
    (COLOR, b"hello", "give a PNG, EXR or NPY"),
    (COLOR, pillow_bytes(Image.fromarray(RGBA[..., :3]), "JPEG"), "fed is a JPEG"),
    (COLOR, b"PK\3\4", "numpy.save"),
    (COLOR, GOOD_PNG[:-30], "fed is damaged (it ends early)"),
    (COLOR, GOOD_PNG[:99] + b"\0\1" + GOOD_PNG[101:], "fed is damaged (IDAT"),
    (COLOR, png_bytes(RGBA, size=(99999, 99999)), "claims 99999 x 99999 pixels"),
    (COLOR, png_bytes(RGBA[:5, :7]), "use --set /Render/Test.resolution=7,5"),
    (COLOR, GOOD_NPY[:7], "ends inside its header"),
    (COLOR, GOOD_NPY[:50], "ends inside its header"),
    (COLOR, GOOD_NPY[:-1], "its length does not match"),
    (COLOR, GOOD_NPY.replace(b"shape", b"shapr"), "has no shape"),
    (COLOR, GOOD_NPY.replace(b"NUMPY\1", b"NUMPY\4"), "version 4"),
    (COLOR, npy_bytes(RGBA.astype(complex)), "plain real numbers"),
    (COLOR, npy_bytes(RGBA.astype(object)), "plain real numbers"),
    (COLOR, npy_bytes(np.zeros(3, "u1,f4")), "plain real numbers"),
    (COLOR, npy_bytes(RGBA.ravel()), "has the shape [836]"),
    (COLOR, npy_bytes(RGBA[:0]), "has the shape [0, 11, 4]"),
    (COLOR, npy_bytes(RGBA[None, None]), "more than 4 axes"),
    (COLOR, npy_bytes(RGBA.transpose(2, 0, 1)[None]), "[height, width, channels] = [19, 11, 4]"),
    (COLOR, npy_bytes(RGBA.transpose(2, 0, 1)), "move the channels to the last axis"),
    (COLOR, npy_bytes(np.stack([RGBA] * 2)), "use --envs 2"),
    (COLOR, npy_bytes(np.full(RGBA.shape, 300)), "holds 300 at row 0, column 0"),
    (COLOR, npy_bytes(np.full(RGBA.shape, 1.5)), "fractions from 0 to 1"),
    (IDS, npy_bytes(np.full((HEIGHT, WIDTH), -1)), "uint32 image"),
    (HDR, npy_bytes(np.full(RGBA.shape, 1e6)), "float16 image"),
    (DISTANCE, GOOD_PNG, "has 4 channels that differ"),
    ("LdrColour", GOOD_PNG, "/Render/Test/LdrColor"),
]


@pytest.mark.parametrize(("name", "contents", "message"), REFUSED, ids=[row[2] for row in REFUSED])
def test_a_file_that_cannot_be_fed(feed, name, contents, message):
    assert message in feed(name, contents, status=1)


def test_slips_in_the_option(feed):
    assert "cannot read no.png: No such" in feed(COLOR, GOOD_PNG, "--feed=A=no.png", status=1)
    assert "fed twice" in feed(COLOR, GOOD_PNG, f"--feed=/Render/Test/{COLOR}=fed", status=1)


def test_a_product_that_renders_nothing_takes_the_pictures_size(command, tmp_path, device):
    (tmp_path / "a.png").write_bytes(GOOD_PNG)
    (tmp_path / "a.npy").write_bytes(GOOD_NPY)
    run = ("run", luma_scene(tmp_path), "--device", device, "--format=npy", "--strict", "--feed")
    assert "/Render/Test takes the size of a.png, 11 x 19" in command(*run, "LdrColor=a.png").stdout
    assert np.abs(np.load(tmp_path / "out/Test/Out.0000.npy")[0, ..., 0] - luma(RGBA)).max() < 0.51

    cure = "--set /Render/Test.resolution=11,19"
    assert cure in command(*run, "LdrColor=a.npy", status=1).stderr
    assert "takes the size" not in command(*run, "LdrColor=a.npy", *cure.split()).stdout
    unlisted = "--set=/Render/Test.orderedVars=Out"
    assert cure in command(*run, "LdrColor=a.npy", unlisted, status=1).stderr
    assert "takes the size" in command(*run, "LdrColor=a.png", unlisted).stdout
    fixed = "--set=/Render/Test.resolution=8,4"
    assert cure in command(*run, "LdrColor=a.png", fixed, status=1).stderr
    assert "only the renderer's images" in command(*run, "Out=a.png", status=1).stderr


def test_a_black_picture_may_be_fed(command, tmp_path, device):
    (tmp_path / "a.png").write_bytes(png_bytes(np.zeros_like(RGBA)))
    run = ("run", luma_scene(tmp_path), "--device", device, "--strict", "--feed=LdrColor=a.png")
    assert command(*run).stderr == ""
