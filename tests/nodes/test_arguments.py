"""Launch arguments: checked against the kernel, and followed from frame to frame."""

import numpy as np
import pytest

import heddle
from support.scenes import node_scene

COLOR, OUT = "inputs.LdrColor", "outputs.Out"


def script(arguments, output="cuda.image(3, 1, cuda.float)", launch="block = {1}, grid = {1}"):
    return f"""local frame = 0
    function kernel(inputs, outputs)
        frame = frame + 1
        outputs.Out = {output}
        return cuda.kernel({{args = {{{arguments}}}, {launch}}})
    end"""


def kernel(parameters, body=""):
    return f'#include <cuda_fp16.h>\nextern "C" __global__ void kernel({parameters}) {{ {body} }}'


GOOD = ["cuda.int(1)", f"cuda.TextureObject({COLOR})", f"cuda.array({OUT})", "cuda.float2(1, 2)"]


@pytest.mark.parametrize(
    ("index", "argument", "message"),
    [
        (0, "cuda.float(1)", r"args\[1\] is cuda.float, but the kernel takes 'int size'.*cuda.int"),
        (0, "cuda.int64(1 << 40)", r"args\[1\] is cuda.int64"),
        (1, f"cuda.SurfaceObject({OUT})", r"args\[2\].*pass cuda.TextureObject"),
        (1, f"cuda.array({COLOR})", r"args\[2\] is cuda.array of LdrColor"),
        (1, "cuda.uint64(5)", r"args\[2\].*pass cuda.TextureObject"),
        (2, f"cuda.array({COLOR})", r"args\[3\].*\(uchar4\).*'float \*out'"),
        (2, f"cuda.TextureObject({COLOR})", r"args\[3\].*pass a cuda.array of float"),
        (3, "cuda.float(1)", r"args\[4\].*'float2 shift'"),
        (3, "", r"args has 3 entries, but the kernel takes 4 \(int size, "),
    ],
)
def test_a_wrong_argument_is_refused(device, tmp_path_factory, index, argument, message):
    folder = tmp_path_factory.getbasetemp() / "wrong-arguments"  # one folder, so one compilation
    folder.mkdir(exist_ok=True)
    arguments = ", ".join([*GOOD[:index], argument, *GOOD[index + 1 :]])
    source = kernel("int size, cudaTextureObject_t in, float *out, float2 shift")
    with pytest.raises(heddle.Error, match=r"kernel\.cu\.lua:5: " + message) as caught:
        heddle.Runtime(node_scene(folder, source, script(arguments)), device=device)
    assert caught.value.status == "binding"


def test_a_pointer_must_be_aligned_in_every_environment(device, tmp_path):
    scene = node_scene(tmp_path, kernel("float4 *out"), script(f"cuda.array({OUT})"))
    with pytest.raises(heddle.Error, match=r"12 bytes per environment.*aligned to 16"):
        heddle.Runtime(scene, 2, device=device)


def test_too_much_shared_memory_is_refused(device, tmp_path):
    scene = node_scene(tmp_path, kernel(""), script("", launch="sharedMemSize = 1000000"))
    with pytest.raises(heddle.Error, match=r"kernel\.cu\.lua.*1000000"):
        heddle.Runtime(scene, device=device)


def test_values_of_every_width_arrive(device, tmp_path):
    source = kernel(
        "bool a, unsigned char b, __half c, int3 d, double4 e, long long f, uchar4 g, float gain, "
        "double *out",
        "const double all[] = {1.0 * a, 1.0 * b, (double)(float)c, 1.0 * d.z, e.w, 1.0 * f, "
        "1.0 * g.w, gain}; for (int i = 0; i < 8; i++) out[i] = all[i];",
    )
    arguments = (
        "cuda.bool(true), cuda.uchar(200), cuda.half(1.5), cuda.int3(1, 2, -3), "
        "cuda.double4(1, 2, 3, 0.1), cuda.int64(-(1 << 40)), cuda.uchar4(1, 2, 3, 4), "
        f"cuda.float(inputs.gain), cuda.array({OUT})"
    )
    launch = script(arguments, "cuda.empty({8}, cuda.double)")
    scene = node_scene(tmp_path, source, launch, extra="float inputs:gain = 2.25")
    with heddle.Runtime(scene, 2, device=device) as sim:
        sim.step()
        assert sim.tensor("Out").numpy()[1].tolist() == [1, 200, 1.5, -3, 0.1, -(2**40), 4, 2.25]


def test_values_and_grids_that_change_are_followed(device, tmp_path):
    # The first frame's count equals the image's height, so it starts out baked into the code.
    source = kernel("int count, float *out", "out[0] = count; out[1] = gridDim.x;")
    launch = script(f"cuda.int(frame), cuda.array({OUT})", launch="block = {1}, grid = {frame}")
    with heddle.Runtime(node_scene(tmp_path, source, launch), 2, device=device) as sim:
        address = sim.tensor("Out").address
        for frame in range(1, 6):
            sim.step()
            assert sim.tensor("Out").numpy()[1, 0, :2, 0].tolist() == [frame, frame]
        assert (sim.tensor("Out").address, sim.tensor("Out").generation) == (address, 0)


def test_a_changed_shape_starts_a_generation_and_a_failure_loses_nothing(device, tmp_path):
    source = kernel("int frame, float *out", "out[threadIdx.x] = frame;")
    launch = script(
        f'cuda.int(frame + 100), assert(frame ~= 3, "third frame") and cuda.array({OUT})',
        "cuda.empty({frame}, cuda.float)",
        "block = {frame}, grid = {1}",
    )
    with heddle.Runtime(node_scene(tmp_path, source, launch), 2, device=device) as sim:
        out = sim.tensor("Out")
        sim.step()
        first = np.from_dlpack(out) if device == "cpu" else out.numpy()
        sim.step()
        with pytest.raises(heddle.Error, match=r"/Render/Test/Node: .*lua:5: .*third frame"):
            sim.step()
        assert (out.generation, out.numpy().tolist()) == (1, [[102, 102]] * 2)
        sim.step()
        assert (out.generation, out.numpy().tolist()) == (2, [[104] * 4] * 2)
    assert first.tolist() == [[101]] * 2


def test_a_count_does_not_take_an_array(device, tmp_path):
    scene = node_scene(tmp_path, kernel("size_t count"), script(f"cuda.array({OUT})"))
    with pytest.raises(heddle.Error, match=r"takes 'size_t count' there; pass cuda\.uint64"):
        heddle.Runtime(scene, device=device)


def test_one_output_as_surface_and_array_beside_a_struct(device, tmp_path):
    source = """struct Span {
        int low, high;
        template <class T> __device__ Span(T) : low(), high() {}
    };
    #if 1
    extern "C" __global__ void kernel(Span span, cudaSurfaceObject_t image, float *out) {
        out[0] = span.low;
        surf2Dwrite(float(span.high), image, 0, 0);
        out[1] = out[0];
    }
    #else
    extern "C" __global__ void kernel(Span span, cudaTextureObject_t image, float *out);
    #endif"""
    launch = script(f"cuda.int2(5, 7), cuda.SurfaceObject({OUT}), cuda.array({OUT})")
    with heddle.Runtime(node_scene(tmp_path, source, launch), 2, device=device) as sim:
        sim.step()
        assert sim.tensor("Out").numpy()[1].ravel().tolist() == [7, 7, 0]


def test_a_cast_that_some_environments_misalign_is_reported(device, tmp_path):
    source = kernel("float *out", "reinterpret_cast<float4 *>(out)[0] = make_float4(1, 2, 3, 4);")
    scene = node_scene(
        tmp_path, source, script(f"cuda.array({OUT})", "cuda.empty({9}, cuda.float)")
    )
    with pytest.raises(heddle.Error, match=r"Out has 36 bytes per environment.*multiple of 16"):
        heddle.Runtime(scene, 2, device=device, strict=True)


def test_a_changing_value_does_not_reset_a_device_variable(device, tmp_path):
    source = "__device__ int total;\n" + kernel("int frame, float *out", "out[0] = total += frame;")
    launch = script(f"cuda.int(frame), cuda.array({OUT})", "cuda.empty({1}, cuda.float)")
    with heddle.Runtime(node_scene(tmp_path, source, launch), device=device, strict=True) as sim:
        for _ in range(4):
            sim.step()
        assert sim.tensor("Out").numpy().flat[0] == 1 + 2 + 3 + 4
