"""Where a pass's parameters get their values: bindings, constants and built-in names."""

import struct

import numpy as np
import pytest

import heddle
from support.scenes import COLOR

VALUES = """
#include <cuda_fp16.h>
enum mode : short { off, on = 7 };
struct table { float entries[20]; };
__global__ void show(unsigned char small, double *out, float4 vector, bool flag, int heddle_envs,
                     unsigned long long large, __half fraction, mode chosen, table many,
                     int2 pair = {}) {
    const double shown[] = {double(small), vector.x, vector.w, double(flag), double(large % 1000),
                            __half2float(fraction), double(chosen), many.entries[19],
                            double(pair.y)};
    for (int index = 0; index < 9; index++) out[index] = shown[index];
}
"""
TABLE = np.arange(20, dtype=np.float32).tobytes()
NAMED = {
    "small": 255,
    "vector": (1, 2, 3, 4.5),
    "flag": True,
    "large": 2**64 - 1,
    "fraction": 0.25,
    "chosen": 7.0,
    "many": TABLE,
    "pair": np.array([1, -2], np.int8),
}
SHOWN = [255, 1, 4.5, 1, 615, 0.25, 7, 19, -2]
POINTERS = """
struct pair { float first, second; };
struct odd { float numbers[5]; };
__global__ void copy(%s in, float out[], float gain) { *out = gain * ((const float *)in)[1]; }
"""


@pytest.fixture
def show(sim):
    out = sim.buffer("out", 9, "float64")
    task = sim.add_pass(VALUES, bindings={"out": out}, constants=NAMED, threads=1)

    def shown():
        task.run()
        return out.numpy().tolist()

    return task, shown


def test_named_and_packed_constants_reach_the_kernel(show):
    task, shown = show
    assert shown() == SHOWN
    task.set_constants({"small": 3})
    assert shown() == [3, *SHOWN[1:]]
    packed = struct.pack("<B15x4f?7xQeh80s4x2i", 9, 8, 0, 0, 7, False, 1006, -1.5, 0, TABLE, 0, 5)
    task.set_constants(packed)
    assert shown() == [9, 8, 7, 0, 6, -1.5, 0, 19, 5]


def test_wrong_constants_are_refused_and_change_nothing(show):
    task, shown = show
    for wrong, message in [
        ({"small": 256}, "256 does not fit 'unsigned char small'.* 0 to 255"),
        ({"small": 1.5}, "1.5 does not fit"),
        ({"small": float("nan")}, "nan does not fit"),
        ({"large": -1}, "-1 does not fit"),
        ({"large": 2**64}, "18446744073709551616 does not fit"),
        ({"flag": 2}, "from 0 to 1"),
        ({"fraction": 1e5}, "too large for '__half fraction'"),
        ({"vector": (0, 0, 0, 1e39)}, "too large for 'float4 vector'"),
        ({"vector": 1}, "given 1 number.*give it 4"),
        ({"many": TABLE[:-1]}, "give its 80 bytes"),
        ({"small": "1"}, "give numbers"),
        ({"small": None}, "give numbers"),
        ({"smal": 1}, "'smal' is not a parameter.*constants may name: small, vector, flag"),
        ({"out": 1}, "'out' is a pointer"),
        ({"heddle_envs": 1}, "'heddle_envs' is built in"),
    ]:
        with pytest.raises(heddle.Error, match=message):
            task.set_constants({"chosen": 0, **wrong})
    with pytest.raises(heddle.Error, match=r"have 4 bytes; pack 144, .* float4 vector at 16"):
        task.set_constants(bytes(4))
    with pytest.raises(heddle.Error, match="give a dict by name, or packed bytes"):
        task.set_constants([1, 2])
    assert shown() == SHOWN


def add_copy(sim, pointer, **changes):
    given = {"bindings": {"in": "in", "out": "out"}, "constants": {"gain": 2}, "threads": 1}
    return sim.add_pass(POINTERS % pointer, **{**given, **changes})


@pytest.fixture
def out(sim):
    sim.buffer("in", (2, 4), per_env=True).write(np.arange(24, dtype=np.float32).reshape(3, 2, 4))
    return sim.buffer("out")


@pytest.mark.parametrize("pointer", ["const float4 *__restrict__", "pair *", "void const *"])
def test_a_pointer_may_be_to_a_vector_a_struct_or_void(sim, out, pointer):
    add_copy(sim, pointer).run()
    assert out.numpy() == 2


@pytest.mark.parametrize(
    ("pointer", "message"),
    [
        ("const int *", "in holds float32, but the kernel takes 'const int . in'; point to float"),
        ("float3 *", "rows of in have 4 number.*takes 3 at a time"),
        ("odd *", "32 bytes per environment, which is no whole number of the 20"),
        ("cudaTextureObject_t", "take a pointer to their pixels"),
    ],
)
def test_any_other_pointer_is_refused(sim, out, pointer, message):
    with pytest.raises(heddle.Error, match=message):
        add_copy(sim, pointer)


def test_wrong_names_and_access_are_refused_with_the_right_names(sim, out, camera_scene):
    with heddle.Runtime(camera_scene, device="cpu") as other:
        for changes, message in [
            ({"bindings": {"in": "in"}}, "copy in <source>: .*add to bindings: out$"),
            ({"bindings": {"inn": "in"}}, "'inn' is not a parameter.*may name: in, out$"),
            ({"bindings": {"gain": "in"}}, "'gain' is a value"),
            ({"bindings": {"in": "absent"}}, "in: there is no tensor 'absent'.*LdrColor.*in, out"),
            ({"bindings": {"in": COLOR}}, "LdrColor is read-only.*pointer to const"),
            ({"bindings": {"in": other.buffer("in")}}, "not one of this runtime's"),
            ({"bindings": {"in": np.zeros(4)}}, "copy the data into a buffer"),
            ({"constants": None}, "add to constants: gain$"),
        ]:
            with pytest.raises(heddle.Error, match=message):
                add_copy(sim, "pair *", **changes)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("__global__ void f(float *) {}", "has no name"),
        ("#define LIST int a, int b\n__global__ void f(LIST) {}", "not in a macro"),
        ("__global__ void f(int heddle_time) {}", "not a built-in.*heddle_count, heddle_envs"),
        ("__global__ void f(int heddle_dt) {}", "declare it as a float or a double"),
        ("__global__ void f(short heddle_frame) {}", "integer of 32 or 64 bits"),
        ("__global__ void f(int heddle_count) {}", "name that with over"),
        ("struct big { char bytes[5000]; }; __global__ void f(big all) {}", "more than 4096 bytes"),
    ],
)
def test_parameters_that_cannot_be_given_are_refused(sim, source, message):
    with pytest.raises(heddle.Error, match=message):
        sim.add_pass(source)


def test_a_kernel_may_be_declared_through_a_macro(sim):
    source = '#define KERNEL extern "C" __global__\nKERNEL void fill (float *out) { *out = 3; }'
    out = sim.buffer("out")
    sim.add_pass(source, entry="fill", bindings={"out": out}, threads=1).run()
    assert out.numpy() == 3


def test_built_in_parameters(camera_scene, device):
    source = """
    __global__ void show(double *out, int heddle_envs, long long heddle_first_env,
                         size_t heddle_seed, unsigned heddle_frame, double heddle_dt,
                         int heddle_count) {
        out[0] = heddle_envs, out[1] = heddle_first_env, out[2] = heddle_seed % 1000;
        out[3] = heddle_frame, out[4] = heddle_dt, out[5] = heddle_count;
    }"""
    with heddle.Runtime(camera_scene, 3, device=device, seed=2**64 - 1, first_env=2**40) as sim:
        out = sim.buffer("out", 6, "float64")
        task = sim.add_pass(source, bindings={"out": out}, over=COLOR, stage="after_sensors")
        task.run()
        assert out.numpy().tolist() == [3, 2**40, 615, 0, 1 / 60, 96]
        for frame, dt in enumerate([0.01, 0.01, 0.125], 1):
            sim.step(dt)
            assert out.numpy().tolist() == [3, 2**40, 615, frame, dt, 96]
        with pytest.raises(heddle.Error, match="does not fit 'int heddle_seed'"):
            sim.add_pass("__global__ void narrow(int heddle_seed) {}")
