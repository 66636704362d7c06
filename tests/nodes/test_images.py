"""Texture and surface calls."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, node_scene, product, random_colors, shader, variable, write_scene

SIGNATURE = 'extern "C" __global__ void kernel(cudaTextureObject_t in, cudaSurfaceObject_t out)'


def image_script(dtype, source="LdrColor"):
    return f"""function kernel(inputs, outputs)
        outputs.Out = cuda.image(8, 4, cuda.{dtype})
        local args = {{cuda.TextureObject(inputs.{source}), cuda.SurfaceObject(outputs.Out)}}
        return cuda.kernel({{args = args, block = {{8, 4}}, grid = {{1}}}})
    end"""


def image_kernel(body, before=""):
    return f"{before}\n{SIGNATURE} {{ const int x = threadIdx.x, y = threadIdx.y; {body} }}"


@pytest.fixture
def run_image(device, tmp_path):
    """Returns the input, the output and the warnings of a kernel body over 8x4 images."""

    def run(body, dtype="uchar4", before=""):
        colors = random_colors(3, 4, 8)
        scene = node_scene(tmp_path, image_kernel(body, before), image_script(dtype))
        with heddle.Runtime(scene, 3, device=device) as sim:
            sim.feed(COLOR, colors)
            sim.step()
            return colors, sim.tensor("Out").numpy(), sim.diagnostics()

    return run


def test_reads_floor_and_clamp(run_image):
    colors, result, warnings = run_image("""
        uchar4 far;
        tex2D(&far, in, 1e30f, -1e30f);
        surf2Dwrite(make_uchar4(tex2D<uchar4>(in, x - 0.25f, y + 0.75f).x,
                                tex2D<uchar4>(in, x + 3, y - 2).y,
                                tex2DLod<uchar4>(in, x + 0.5f, y + 0.5f, 0).z, far.w),
                    out, x * 4, y);""")
    x, y = np.arange(8), np.arange(4)[:, None]
    np.testing.assert_array_equal(result[..., 0], colors[:, y, np.maximum(x - 1, 0), 0])
    np.testing.assert_array_equal(
        result[..., 1], colors[:, np.maximum(y - 2, 0), np.minimum(x + 3, 7), 1]
    )
    np.testing.assert_array_equal(result[..., 2], colors[..., 2])
    assert (result[..., 3] == colors[:, :1, 7:, 3]).all()
    assert warnings == []


def test_handles_survive_shared_memory_and_calls(run_image):
    colors, result, _ = run_image(
        """__shared__ unsigned long long handles[2];
        if (x == 0 && y == 0) { handles[0] = in; handles[1] = out; }
        __syncthreads();
        surf2Dwrite(fetch(handles[0], x, y), handles[1], x * 16, y);""",
        "float4",
        "__device__ __noinline__ float4 fetch(cudaTextureObject_t t, int x, int y) "
        "{ return tex2D<float4>(t, x, y); }",
    )
    np.testing.assert_array_equal(result, colors.astype(np.float32) / np.float32(255))


def test_stray_writes_are_dropped_and_reported(run_image):
    colors, result, warnings = run_image(
        "surf2Dwrite(tex2D<uchar4>(in, x, y), out, (x + 1) * 4, y + 1);"
    )
    expected = np.zeros_like(colors)
    expected[:, 1:, 1:] = colors[:, :-1, :-1]
    np.testing.assert_array_equal(result, expected)
    assert len(warnings) == 1 and "/Render/Test/Node" in warnings[0] and "dropped" in warnings[0]


def test_boundary_modes_that_are_asked_for_are_silent(run_image):
    _, result, warnings = run_image(
        """surf2Dwrite(x + 10 * y + 1, out, x * 4, y);
        surf2Dwrite(-1, out, x * 4, y + 4, cudaBoundaryModeZero);
        __syncthreads();
        int zero, edge = surf2Dread<int>(out, 400, y, cudaBoundaryModeClamp);
        surf2Dread(&zero, out, -4, y, cudaBoundaryModeZero);
        __syncthreads();
        surf2Dwrite(edge + zero, out, x * 4, y);""",
        "int",
    )
    assert (result[..., 0] == np.array([8, 18, 28, 38])[:, None]).all()
    assert warnings == []


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("surf2Dwrite(make_uchar4(1, 1, 1, 1), in, x * 4, y);", "got an input"),
        ("surf2Dwrite(tex2D<uchar4>(0, x, y), out, x * 4, y);", "not one"),
        ("surf2Dwrite(make_uchar4(1, 1, 1, 1), out, 1, y);", "misaligned"),
        ("surf2Dwrite(0 * int(tex2D<double>(in, x, y) > 0), out, x * 4, y);", "does not hold"),
    ],
)
def test_misuse_is_reported(run_image, body, warning):
    _, result, warnings = run_image(body)
    assert not result.any()
    assert warning in warnings[0]


@pytest.mark.parametrize(
    ("value", "size", "dtype", "suits"),
    [
        ("make_uchar4(1, 2, 3, 4)", 4, "float", False),
        ("1.0f", 4, "uchar4", False),
        ("make_float4(1, 2, 3, 4)", 16, "half4", False),
        ("0xff0000ffu", 4, "uchar4", True),
        ("make_uint2(1, 2)", 8, "half4", True),
    ],
)
def test_a_surface_written_as_another_type_is_reported(run_image, value, size, dtype, suits):
    *_, warnings = run_image(f"surf2Dwrite({value}, out, x * {size}, y);", dtype)
    assert warnings == [] if suits else "script's dtype agree" in warnings[0]


def test_halves_widen_along_a_chain(device, tmp_path):
    (tmp_path / "narrow.cu").write_text(
        image_kernel("""const uchar4 c = tex2D<uchar4>(in, x, y);
        const unsigned short bits = c.x << 8 | c.y;
        surf2Dwrite(make_ushort4(bits, bits & 0x83ff, 0xfc00, 0x3c00), out, x * 8, y);""")
    )
    (tmp_path / "narrow.cu.lua").write_text(image_script("half4"))
    (tmp_path / "widen.cu").write_text(
        image_kernel("surf2Dwrite(tex2D<float4>(in, x, y), out, x * 16, y);")
    )
    (tmp_path / "widen.cu.lua").write_text(image_script("float4", "Half"))
    children = (
        variable(COLOR)
        + variable("Wide", "Widen.outputs:Out")
        + variable("Half", "Narrow.outputs:Out")
        + shader("Widen", {"Half": "Narrow.outputs:Out"}, ["Out"], "widen.cu")
        + shader("Narrow", {COLOR: f"{COLOR}.omni:rtx:aov"}, ["Out"], "narrow.cu")
    )
    scene = write_scene(tmp_path, product("Test", ["Wide", "Half"], children))
    with heddle.Runtime(scene, 50, device=device, strict=True) as sim:
        sim.feed(COLOR, random_colors(50, 4, 8))
        sim.step()
        half, wide = sim.tensor("Half").numpy(), sim.tensor("Wide").numpy()
    assert half.dtype == np.float16 and len(np.unique(half)) > 1000
    np.testing.assert_array_equal(wide, half.astype(np.float32))
