"""What is found wrong with a precompiled kernel without a GPU."""

import struct

import numpy as np
import pytest

import heddle
from support.packages import LFS_POINTER, zipped
from support.precompiled import build
from support.scenes import COLOR, WORLD, product, shader, variable, write_scene

SOURCE = """
extern "C" __global__ void kernel(int width, float gain, float3 shift, const float *table,
                                  cudaTextureObject_t in, cudaSurfaceObject_t out) {
    float value = tex2D<uchar4>(in, threadIdx.x, threadIdx.y).x * gain + shift.z + table[width];
    surf2Dwrite(value, out, threadIdx.x * 4, threadIdx.y);
}
extern "C" __global__ void other() {}
__global__ void hidden(int *out) { *out = 1; }
"""
ARGUMENTS = [
    "cuda.int(0)",
    "cuda.float(2)",
    "cuda.float3(1)",
    "cuda.array({1}, cuda.float)",
    "cuda.TextureObject(inputs.In)",
    "cuda.SurfaceObject(outputs.Out)",
]
FORMS = ["ptx", "cubin", "fatbin"]


def script(arguments=ARGUMENTS, function="kernel", dtype="float"):
    return f"""function {function}(inputs, outputs)
    outputs.Out = cuda.image(8, 4, cuda.{dtype})
    return cuda.kernel{{block = {{8, 4}}, args = {{{", ".join(arguments)}}}}}
end"""


def scene(folder, name, code, function="kernel", **changes):
    (folder / name).write_bytes(code)
    (folder / f"{name}.lua").write_text(script(function=function, **changes))
    children = (
        variable(COLOR)
        + variable("Out", "Node.outputs:Out")
        + shader("Node", {"In": f"{COLOR}.omni:rtx:aov"}, ["Out"], name, function)
    )
    return write_scene(folder, product("Test", [COLOR, "Out"], children), WORLD)


def passes(path):
    return [found.name for found in heddle.inspect(path).passes]


def replaced(index, argument):
    return [*ARGUMENTS[:index], argument, *ARGUMENTS[index + 1 :]]


@pytest.mark.parametrize("form", [*FORMS, "packed"])
def test_a_sound_file_is_accepted_in_any_case_and_in_a_package(tmp_path, form):
    name, code = build(SOURCE, form)
    path = scene(tmp_path, name.upper(), code)
    assert "/Render/Test/Node" in passes(path)
    members = [path.name, name.upper(), f"{name.upper()}.lua"]
    package = tmp_path / "packed" / "scene.usdz"
    package.parent.mkdir()
    package.write_bytes(zipped({member: (tmp_path / member).read_bytes() for member in members}))
    assert "/Render/Test/Node" in passes(package)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (ARGUMENTS[1:], "args has 5 entries, but the kernel takes 6"),
        (replaced(1, "cuda.double(2)"), r"args\[2\] is cuda.double, but .* of 4 bytes there"),
        (replaced(2, "cuda.float4(2)"), r"args\[3\] is cuda.float4, but .* of 12 bytes there"),
        (replaced(0, ARGUMENTS[3]), r"args\[1\] is cuda.array .* of 4 bytes there"),
        (replaced(3, "heddle.random"), r"args\[4\] is heddle.random, but a precompiled kernel"),
        (replaced(3, "cuda.array(outputs.Out)"), r"args\[6\] .* also passed as a cuda.array"),
    ],
)
def test_arguments_are_checked(tmp_path, form, arguments, message):
    name, code = build(SOURCE, form)
    with pytest.raises(heddle.Error, match=f"/Render/Test/Node: .*{name}.lua:3: {message}"):
        passes(scene(tmp_path, name, code, arguments=arguments))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"arguments": replaced(0, "cuda.float(0)")}, "takes an integer of 4 bytes"),
        ({"arguments": replaced(1, "cuda.int(2)")}, "takes a float of 4 bytes"),
        ({"arguments": replaced(3, ARGUMENTS[4])}, "takes a pointer"),
        ({"arguments": replaced(4, ARGUMENTS[5])}, "takes a texture"),
        ({"arguments": replaced(5, ARGUMENTS[4])}, "takes a surface"),
        ({"dtype": "float3"}, "CUDA has no such texture or surface"),
    ],
)
def test_ptx_shows_kinds_too(tmp_path, changes, message):
    with pytest.raises(heddle.Error, match=message):
        passes(scene(tmp_path, *build(SOURCE, "ptx"), **changes))


@pytest.mark.parametrize("form", FORMS)
def test_a_missing_or_mangled_kernel(tmp_path, form):
    name, code = build(SOURCE, form)
    with pytest.raises(heddle.Error, match=f"{name} has no kernel 'lost'; set .* one of: .*other"):
        passes(scene(tmp_path, name, code, "lost"))
    with pytest.raises(heddle.Error, match=r'the C\+\+ name _Z6hiddenPi; declare it extern "C"'):
        passes(scene(tmp_path, name, code, "hidden"))


@pytest.mark.parametrize("form", [*FORMS, "packed"])
def test_a_file_that_is_cut_short(tmp_path, form):
    name, code = build(SOURCE, form)
    for size in (0, 3, 12, 40, 70, len(code) // 3, len(code) - 9):
        with pytest.raises(heddle.Error, match=f"{name} cannot be used: .*; make it again"):
            passes(scene(tmp_path, name, code[:size]))


def test_files_of_other_kinds(tmp_path, build_folder):
    for code, message in [
        ((build_folder / "bin/heddle").read_bytes(), "it is not code for an NVIDIA GPU"),
        (SOURCE.encode(), "it is not PTX, a cubin or a fatbin"),
        (bytes(range(256)), "it is not PTX, a cubin or a fatbin"),
        (LFS_POINTER.encode(), "Git LFS"),
    ]:
        with pytest.raises(heddle.Error, match=message):
            passes(scene(tmp_path, "kernel.cubin", code))


def test_sizes_in_headers_are_not_trusted(tmp_path):
    name, code = build(SOURCE, "cubin")
    (table,) = struct.unpack_from("<Q", code, 40)
    for section in (1, 2, 3, 4):
        for field in (24, 32):  # its offset, and its size
            damaged = bytearray(code)
            struct.pack_into("<Q", damaged, table + 64 * section + field, 2**63 + 8)
            with pytest.raises(heddle.Error, match=r"its section \d+ is damaged"):
                passes(scene(tmp_path, name, damaged))
    name, code = build(SOURCE, "fatbin")
    with pytest.raises(heddle.Error, match="one of its parts does not fit in it"):
        passes(scene(tmp_path, name, code[:24] + struct.pack("<Q", 2**64 - 8) + code[32:]))


@pytest.mark.parametrize("form", FORMS)
def test_random_damage_is_refused_by_name_or_goes_unseen(tmp_path, form):
    name, code = build(SOURCE, form)
    random, refusals = np.random.default_rng(0), []
    for _ in range(100):
        damaged = np.frombuffer(code, np.uint8).copy()
        damaged[random.integers(0, len(code), 6)] = random.integers(1, 256, 6)
        try:
            passes(scene(tmp_path, name, damaged.tobytes()))
        except heddle.Error as error:
            refusals.append(str(error))
    assert refusals
    assert all(name in message for message in refusals)


@pytest.mark.parametrize("form", ["cubin", "fatbin"])
def test_the_cpu_refuses_machine_code(tmp_path, form):
    name, code = build(SOURCE, form)
    message = f"/Render/Test/Node: .*{name} is code for a GPU.*choose the device cuda"
    with pytest.raises(heddle.Error, match=message):
        heddle.Runtime(scene(tmp_path, name, code), device="cpu")
