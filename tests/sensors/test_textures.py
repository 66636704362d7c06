"""Decoding, levels and filtering of textures, against Pillow, OpenEXR and NumPy."""

import io
import struct
import subprocess
import zlib

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from support.packages import LFS_POINTER, zipped

AUTO, RAW, SRGB = range(3)
REPEAT, MIRROR, CLAMP, BLACK = range(4)
LOOKUP = np.dtype([("at", "f4", 2), ("width", "f4", 2), ("wrap", "u4", 2)])
COLORS = np.random.default_rng(0).integers(0, 256, (13, 22, 4), np.uint8)
HALF = {"rtol": 2**-11, "atol": 2**-25}


@pytest.fixture
def load(build_folder, tmp_path):
    """Gives a level and the looked-up texels for each file that can be read, and the warnings."""

    def run(*files, space=RAW, most=16384, lookups=(), path=None):
        for index, contents in enumerate(files):
            (tmp_path / f"{index}.png").write_bytes(contents)
        paths = [path] if path else [f"{index}.png" for index in range(len(files))]
        listed = ", ".join(f"@{name}@" for name in paths)
        scene = tmp_path / "scene.usda"
        scene.write_text(f'#usda 1.0\ndef "Shader" {{\nasset[] inputs:file = [{listed}]\n}}')
        done = subprocess.run(
            [build_folder / "tests/sensors_texture", scene, str(space), str(most)],
            input=np.asarray(list(lookups), LOOKUP).tobytes(),
            capture_output=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        numbers, found = np.frombuffer(done.stdout, np.float32), []
        while numbers.size:
            width, height = numbers[:2].astype(int)
            level, texels, numbers = np.split(
                numbers[2:], [4 * width * height, 4 * (width * height + len(lookups))]
            )
            found.append((level.reshape(height, width, 4), texels.reshape(-1, 4)))
        return found, done.stderr.decode(errors="replace").splitlines()

    return run


@pytest.fixture
def level_of(load):
    def run(*files, **options):
        [(level, _)], warnings = load(*files, **options)
        assert not warnings
        return level

    return run


def saved(image, kind, **options):
    output = io.BytesIO()
    image.save(output, kind, **options)
    return output.getvalue()


def chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(pixels, extra=b"", interlaced=False, size=None):
    """Of 8 or 16 bits and 1 to 4 channels, which Pillow cannot all write."""
    height, width, channels = pixels.shape
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
    parts = [pixels[y::down, x::across] for x, y, across, down in [*passes, (0, 1, 1, 2)]]
    rows = [row for part in (parts if interlaced else [pixels]) for row in part]
    data = b"".join(b"\0" + row.astype(f">u{pixels.itemsize}").tobytes() for row in rows)
    kind = [0, 4, 2, 6][channels - 1]
    header = struct.pack(
        ">IIBBxxB", *size or (width, height), 8 * pixels.itemsize, kind, interlaced
    )
    chunks = [chunk(b"IHDR", header), extra, chunk(b"IDAT", zlib.compress(data))]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks) + chunk(b"IEND", b"")


@pytest.fixture
def exr(tmp_path):
    def write(channels, **header):
        planes = {name: np.ascontiguousarray(plane) for name, plane in channels.items()}
        OpenEXR.File(header, planes).write(str(tmp_path / "made.exr"))
        return (tmp_path / "made.exr").read_bytes()

    return write


def linear(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


# ---- Formats ----


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
@pytest.mark.parametrize("order", [(0, 0, 0, -1), (0, 0, 0, 1), (0, 1, 2, -1), (0, 1, 2, 3)])
def test_png_of_every_depth_and_channel_count(level_of, order, kind, interlaced):
    most = np.iinfo(kind).max
    pixels = np.random.default_rng(1).integers(0, most, (11, 9, max(order) + 1), kind)
    expected = np.dstack([pixels / most, np.ones((11, 9))])[..., order]
    np.testing.assert_allclose(level_of(png(pixels, interlaced=interlaced)), expected, **HALF)


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("P", "PNG", {"transparency": 3}),
        ("1", "PNG", {}),
        ("RGB", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("L", "JPEG", {}),
        ("CMYK", "JPEG", {}),
    ],
)
def test_files_decode_as_in_pillow_whatever_their_extension(level_of, mode, kind, options):
    file = saved(Image.fromarray(COLORS[..., :3]).convert(mode), kind, **options)
    expected = np.asarray(Image.open(io.BytesIO(file)).convert("RGBA")) / 255
    np.testing.assert_allclose(level_of(file), expected, atol=2.1 / 255 if kind == "JPEG" else 3e-4)


@pytest.mark.parametrize("kind", [np.float16, np.float32])
@pytest.mark.parametrize("layout", ["zip", "piz", "upwards", "tiles", "layer"])
def test_exr_keeps_its_numbers(level_of, exr, layout, kind):
    generator = np.random.default_rng(2)
    values = generator.normal(size=(37, 21, 4)) * 10 ** generator.uniform(-8, 4, (37, 21, 4))
    values = values.astype(kind)
    tiles = OpenEXR.TileDescription()
    tiles.xSize = tiles.ySize = 16
    header = {
        "piz": {"compression": OpenEXR.PIZ_COMPRESSION},
        "upwards": {"lineOrder": OpenEXR.DECREASING_Y},
        "tiles": {"type": OpenEXR.tiledimage, "tiles": tiles},
    }.get(layout, {})
    prefix = "View.Color." if layout == "layer" else ""
    file = exr({prefix + name: values[..., at] for at, name in enumerate("RGBA")}, **header)
    np.testing.assert_array_equal(level_of(file, space=SRGB), values.astype(np.float16))


def test_exr_beyond_a_half_is_clipped_with_a_warning(load, exr):
    [(level, _)], [warning] = load(exr({"Y": np.float32([[np.nan, np.inf, 1e6, 2]])}))
    assert level[0].tolist() == [[gray] * 3 + [1] for gray in (0, 65504, 65504, 2)]
    assert "/Shader" in warning
    assert "exceeds 65504" in warning


@pytest.mark.parametrize(
    ("space", "channels", "kind", "extra", "is_srgb"),
    [
        (AUTO, 4, np.uint8, b"", True),
        (AUTO, 2, np.uint8, b"", False),
        (AUTO, 4, np.uint16, b"", False),
        (AUTO, 4, np.uint16, chunk(b"sRGB", b"\0"), True),
        (AUTO, 2, np.uint8, chunk(b"gAMA", struct.pack(">I", 45455)), True),
        (AUTO, 4, np.uint8, chunk(b"gAMA", struct.pack(">I", 100000)), False),
        (SRGB, 2, np.uint16, b"", True),
        (RAW, 4, np.uint8, chunk(b"sRGB", b"\0"), False),
    ],
)
def test_colour_spaces_leave_alpha_alone(level_of, space, channels, kind, extra, is_srgb):
    pixels = COLORS[..., :channels].astype(kind) * (np.iinfo(kind).max // 255)
    level, values = level_of(png(pixels, extra), space=space), COLORS / 255
    red = linear(values[..., 0]) if is_srgb else values[..., 0]
    np.testing.assert_allclose(level[..., 0], red, **HALF)
    np.testing.assert_allclose(level[..., 3], values[..., channels - 1], **HALF)


def test_a_member_of_a_package_is_read(level_of, tmp_path):
    (tmp_path / "kit.usdz").write_bytes(zipped({"a.usda": "#usda 1.0", "0/b.png": png(COLORS)}))
    np.testing.assert_allclose(level_of(path="kit.usdz[0/b.png]"), COLORS / 255, **HALF)


# ---- Levels and filtering ----


def halved(level):
    """Each coarser texel is the mean of the area that it covers."""
    for axis in (0, 1):
        side = level.shape[axis]
        coarse = max(side // 2, 1)
        parts = np.split(np.repeat(level, coarse, axis), coarse, axis)
        level = np.stack([part.mean(axis) for part in parts], axis)
    return level


def levels_of(level):
    return [level] + (levels_of(halved(level)) if level.shape[:2] != (1, 1) else [])


def bilinear(level, at, wraps):
    taps = []
    for coordinates, side, wrap in zip(at.T, level.shape[1::-1], wraps, strict=True):
        place = coordinates.astype(float) * side - 0.5
        index = np.floor(place).astype(int) + np.array([[0], [1]])
        weight = 1 - abs(index - place)
        if wrap == BLACK:
            weight *= (index >= 0) & (index < side)
        if wrap == MIRROR:
            index = np.minimum(index % (2 * side), (-1 - index) % (2 * side))
        taps.append((index % side if wrap == REPEAT else index.clip(0, side - 1), weight))
    (columns, across), (rows, up) = taps
    return np.einsum("rcnk,rn,cn->nk", level[::-1][rows[:, None], columns], up, across)


def test_levels_average_linear_light_over_odd_sizes(level_of):
    finest = np.dstack([linear(COLORS[..., :3] / 255), COLORS[..., 3] / 255])
    for expected in levels_of(finest):
        level = level_of(png(COLORS), space=SRGB, most=max(expected.shape[:2]))
        np.testing.assert_allclose(level, expected, atol=1e-3)
    np.testing.assert_allclose(level[0, 0], finest.mean((0, 1)), atol=1e-3)


@pytest.mark.parametrize(
    "wraps", [(REPEAT, REPEAT), (MIRROR, CLAMP), (BLACK, MIRROR), (CLAMP, BLACK), (REPEAT, CLAMP)]
)
def test_sampling_is_trilinear(load, wraps):
    generator = np.random.default_rng(3)
    lookups = np.zeros(3000, LOOKUP)
    lookups["at"] = generator.uniform(-1.3, 2.3, (3000, 2))
    lookups["width"] = 2 ** generator.uniform(-9, 1, (3000, 2))
    lookups["wrap"] = wraps
    [(_, texels)], _ = load(png(COLORS), lookups=lookups)
    levels = levels_of(COLORS / 255)
    covered, spans = (lookups["width"] * [22, 13]).max(1), 2.0 ** np.arange(len(levels))
    expected = sum(
        np.interp(covered, spans, chosen)[:, None] * bilinear(level, lookups["at"], wraps)
        for level, chosen in zip(levels, np.eye(len(levels)), strict=True)
    )
    np.testing.assert_allclose(texels, expected, atol=1e-3)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (5, 4)])
def test_any_lookup_stays_inside_the_texture(load, shape):
    odd = [np.nan, np.inf, -np.inf, 3e38, -1e9, -1e-9, 0, 1]
    lookups = [
        ((s, t), (width, width), (wrap, wrap))
        for s in odd
        for t in odd
        for width in odd
        for wrap in range(5)
    ]
    [(_, texels)], _ = load(png(np.full((*shape, 4), 255, np.uint8)), lookups=lookups)
    fades = np.array([wraps[0] == BLACK for _, _, wraps in lookups])
    np.testing.assert_allclose(texels[~fades], 1, atol=1e-6)
    assert ((texels[fades] >= 0) & (texels[fades] <= 1 + 1e-6)).all()


# ---- Faults ----


@pytest.mark.parametrize(
    ("path", "contents", "words"),
    [
        ("absent.png", b"", "absent.png"),
        ("wall.<UDIM>.png", b"", "UDIM tiles are not supported"),
        ("0.png", b"", "not a PNG, JPEG or EXR"),
        ("0.png", LFS_POINTER.encode(), "LFS"),
        ("0.png", png(COLORS)[:200], "damaged PNG"),
        ("0.png", png(COLORS, size=(2**31 - 1, 9)), "scale it down"),
        ("0.png", png(COLORS, size=(16384, 16384)), "scale it down"),
        ("0.png", saved(Image.fromarray(COLORS[..., :3]), "JPEG")[:-60], "damaged JPEG"),
        ("0.png", b"v/1\x01\x02\0\0\0channels", "damaged EXR"),
    ],
    ids=range(9),
)
def test_a_fault_gives_one_warning_with_the_prim_and_the_file(load, path, contents, words):
    found, [warning] = load(contents, path=path)
    assert not found
    assert all(part in warning for part in ("/Shader", path, words))


def test_damaged_files_are_read_or_reported_and_print_nothing(load, exr):
    planes = {name: np.float16(COLORS[..., index]) for index, name in enumerate("RGB")}
    image = Image.fromarray(COLORS[..., :3])
    wholes = [png(COLORS), saved(image, "JPEG"), saved(image, "JPEG", progressive=True)]
    wholes += [exr(planes), exr(planes, compression=OpenEXR.RLE_COMPRESSION)]
    generator, files = np.random.default_rng(4), []
    for whole in wholes * 20:
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[generator.integers(4, len(whole), 2)] = generator.integers(0, 256, 2)
        files.append(damaged.tobytes())
    found, warnings = load(*files, most=1)
    assert all("/Shader: the texture" in warning for warning in warnings)
    assert len(found) + sum("is left out" in warning for warning in warnings) == len(files)
