"""What `heddle run` writes, and what it says about it."""

import os
import pty
import re
import select
import signal
import subprocess

import numpy as np
from PIL import Image

import heddle
from support.scenes import COLOR, DISTANCE, IDS, node_scene, product, variable, write_scene

BLUE = [32, 64, 160]

# Each output is 4 x 1 pixels.
TYPES = {
    "Bytes": "uchar",
    "Scaled": "float",
    "Half": "half",
    "Flat": "double",
    "Pairs": "float2",
    "Clamped": "float4",
    "Ids": "int",
    "Black": "uchar4",
    "Clear": "uchar4",
    "Void": "float",
}
TYPES_SOURCE = """
extern "C" __global__ void kernel(unsigned char *bytes, float *scaled, unsigned char *half,
        double *flat, float2 *pairs, float4 *clamped, int *ids, uchar4 *black, uchar4 *clear,
        float *empty) {
    const float infinity = __int_as_float(0x7F800000);
    const float levels[] = {-2, 8, 0, infinity};
    const unsigned char high_bytes[] = {0xC0, 0x48, 0x00, 0x7E}; // -2, 8, 0 and NaN
    int x = threadIdx.x;
    bytes[x] = 80 * x;
    scaled[x] = levels[x];
    half[2 * x] = 0;
    half[2 * x + 1] = high_bytes[x];
    flat[x] = 7;
    pairs[x] = make_float2(0.2f * x, 1);
    clamped[x] = make_float4(levels[x], 0.2f, infinity - infinity, 1);
    ids[x] = x == 3 ? -1 : x;
    black[x] = make_uchar4(0, 0, 0, 255);
    clear[x] = make_uchar4(9, 9, 9, 0);
    empty[x] = infinity;
}
"""
TYPES_SCRIPT = (
    "function kernel(inputs, outputs)\n"
    + "".join(f"outputs.{name} = cuda.image(4, 1, cuda.{kind})\n" for name, kind in TYPES.items())
    + "return cuda.kernel{block = {4}, args = {"
    + ", ".join(f"cuda.array(outputs.{name}{', cuda.uchar' * (name == 'Half')})" for name in TYPES)
    + "}} end"
)

COUNT_SOURCE = 'extern "C" __global__ void kernel(int *out) { out[threadIdx.x] = threadIdx.x + 1; }'
GROWING_SCRIPT = """
local count = 0
function kernel(inputs, outputs)
    count = count + 1
    print("detail") info("news") warning("careful")
    outputs.Out = cuda.empty({count}, cuda.int)
    return cuda.kernel{args = {cuda.array(outputs.Out)}, block = {count}}
end
"""


def camera_scene(folder, names=(COLOR,), size=(8, 4)):
    return write_scene(folder, product("View", names, "".join(map(variable, names)), size))


def picture(path):
    with Image.open(path) as image:
        return np.asarray(image)


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_files_hold_what_python_sees(command, tmp_path, device):
    names = (COLOR, DISTANCE, IDS)
    scene = camera_scene(tmp_path, names, size=(24, 16))
    flags = f"--device={device} --envs 5 --frames=2 --dt 1/30 --format png,npy --out a/b/"
    result = command("run", scene, *flags.split())
    out = tmp_path / "a/b/View"
    assert files(out) == sorted(
        f"{name}.000{frame}.{kind}" for name in names for frame in (0, 1) for kind in ("png", "npy")
    )
    assert f"2 frames of 5 environments on {device}" in result.stdout
    assert "12 files to a/b/" in result.stdout and not result.stderr
    with heddle.Runtime(scene, envs=5, device=device) as sim:
        sim.step(dt=1 / 30)
        values = {name: sim.tensor(name).numpy() for name in names}
    for name, expected in values.items():
        np.testing.assert_array_equal(np.load(out / f"{name}.0000.npy"), expected, strict=True)

    tiles = picture(out / f"{COLOR}.0000.png").reshape(2, 16, 3, 24, 4).swapaxes(1, 2)
    np.testing.assert_array_equal(tiles.reshape(6, 16, 24, 4)[:5], values[COLOR])
    assert not tiles[1, 2].any()
    missed = np.isinf(values[DISTANCE][0, ..., 0])
    blue = (picture(out / f"{DISTANCE}.0000.png")[:16, :24] == BLUE).all(axis=-1)
    assert missed.any() and not missed.all() and (blue == missed).all()


def test_tiles_go_by_rows(command, tmp_path, device):
    # Environments differ only in where their memory lies.
    source = """extern "C" __global__ void kernel(unsigned char *out) {
        *out = (unsigned long long)out % 251;
    }"""
    script = """function kernel(inputs, outputs)
        outputs.Out = cuda.image(1, 1, cuda.uchar)
        return cuda.kernel{args = {cuda.array(outputs.Out)}, block = {1}}
    end"""
    scene = node_scene(tmp_path, source, script, inputs=[])
    command("run", scene, "--device", device, "--envs", 12, "--format", "png,npy")
    batch = np.load(tmp_path / "out/Test/Out.0000.npy")
    assert len(np.unique(batch)) == 12
    np.testing.assert_array_equal(picture(tmp_path / "out/Test/Out.0000.png"), batch.reshape(3, 4))


def test_every_type_becomes_a_picture(command, tmp_path, device):
    scene = node_scene(tmp_path, TYPES_SOURCE, TYPES_SCRIPT, inputs=[], outputs=list(TYPES))
    result = command("run", scene, "--device", device, "--frames", 2, "--format", "npy,png")
    rows = {name: picture(tmp_path / f"out/Test/{name}.0001.png")[0].tolist() for name in TYPES}
    assert rows["Bytes"] == [0, 80, 160, 240]
    assert rows["Scaled"] == rows["Half"] == [[0] * 3, [255] * 3, [51] * 3, BLUE]
    assert rows["Flat"] == [[255] * 3] * 4
    assert rows["Pairs"] == [[51 * x, 255, 0] for x in range(4)]
    assert rows["Clamped"] == [[red, 51, 0, 255] for red in (0, 255, 0, 255)]
    assert rows["Ids"][0] == [0, 0, 0] and len(set(map(tuple, rows["Ids"]))) == 4
    np.testing.assert_array_equal(
        np.load(tmp_path / "out/Test/Half.0001.npy"),
        np.array([-2, 8, 0, np.nan], np.float16).reshape(1, 1, 4, 1),
        strict=True,
    )

    black, clear, void = result.stdout.splitlines()[-3:]
    assert black.startswith("/Render/Test/Black: every frame is black")
    assert clear.startswith("/Render/Test/Clear: every frame has alpha 0")
    assert void.startswith("/Render/Test/Void: every frame has no finite pixel")


def test_a_buffer_is_saved_as_npy_and_may_change_shape(command, tmp_path, device):
    scene = node_scene(tmp_path, COUNT_SOURCE, GROWING_SCRIPT, inputs=[])
    result = command("run", scene, "--device", device, "--frames", 3, "--envs", 2)
    assert result.stdout.count("/Render/Test/Out is not an image") == 1
    arrays = [np.load(tmp_path / "out" / name) for name in files(tmp_path / "out")]
    first = arrays[0].size // 2
    assert [array.reshape(2, -1).tolist() for array in arrays] == [
        [list(range(1, first + frame + 1))] * 2 for frame in range(3)
    ]


def test_logs_follow_the_chosen_level(command, tmp_path):
    scene = node_scene(tmp_path, COUNT_SOURCE, GROWING_SCRIPT, inputs=[])
    quiet, usual, verbose = (
        command("run", scene, *flags) for flags in (["--quiet"], [], ["--verbose"])
    )
    assert quiet.stdout == ""
    assert "news" in usual.stdout and "detail" not in usual.stdout
    assert "news" in verbose.stdout and "detail" in verbose.stdout
    for result in (quiet, usual, verbose):
        assert result.stderr == "heddle: warning: /Render/Test/Node: careful\n"
    assert "careful" in command("run", scene, "--strict", status=1).stderr


def test_a_picture_has_a_stated_limit(command, tmp_path):
    result = command("run", camera_scene(tmp_path), "--envs", 1100, "--format", "png,npy")
    assert "first 1024 of 1100 environments" in result.stdout
    assert picture(tmp_path / f"out/View/{COLOR}.0000.png").shape == (32 * 4, 32 * 8, 4)
    assert len(np.load(tmp_path / f"out/View/{COLOR}.0000.npy")) == 1100


def test_equal_names_do_not_overwrite_each_other(command, tmp_path):
    def scope(name, children):
        return f'def Scope "{name}" {{\n{children}}}\n'

    distance_named_color = variable(DISTANCE).replace(f'Var "{DISTANCE}"', f'Var "{COLOR}"')
    both = scope("A", variable(COLOR)) + scope("B", distance_named_color)
    render = (
        scope("Left", product("View", [COLOR], variable(COLOR), (3, 2)))
        + scope("Right", product("View", [COLOR], variable(COLOR), (5, 2)))
        + product("Both", [f"A/{COLOR}", f"B/{COLOR}"], both)
    )
    command("run", write_scene(tmp_path, render), "--format", "npy")
    out = tmp_path / "out"
    assert {name: np.load(out / name).shape for name in files(out)} == {
        "Render.Left.View/LdrColor.0000.npy": (1, 2, 3, 4),
        "Render.Right.View/LdrColor.0000.npy": (1, 2, 5, 4),
        "Both/Render.Both.A.LdrColor.0000.npy": (1, 4, 8, 4),
        "Both/Render.Both.B.LdrColor.0000.npy": (1, 4, 8, 1),
    }


def test_a_long_run_shows_progress_and_stops_cleanly(program, tmp_path):
    scene = camera_scene(tmp_path, size=(128, 128))
    terminal, device_end = pty.openpty()
    with subprocess.Popen(
        [program, "run", scene, "--frames", "1000000", "--device", "cpu"],
        cwd=tmp_path,
        env=os.environ | {"TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=device_end,
        text=True,
    ) as process:
        os.close(device_end)
        try:
            shown = b""
            while not re.search(rb"\r[^\n]* [1-9]\d*/1000000 frames, [\d.]+ a second", shown):
                assert select.select([terminal], [], [], 60)[0], shown
                shown += os.read(terminal, 4096)
            process.send_signal(signal.SIGINT)
            summary = process.communicate(timeout=60)[0]
        finally:
            process.kill()
            os.close(terminal)
    assert process.returncode == 130 and b"\n" not in shown
    frames = int(re.search(r"Ran (\d+) frame", summary)[1])
    out = tmp_path / "out/View"
    assert set(files(out)) == {f"{COLOR}.{frame:04}.png" for frame in range(frames)}
    assert picture(out / f"{COLOR}.{frames - 1:04}.png").shape == (128, 128, 4)
