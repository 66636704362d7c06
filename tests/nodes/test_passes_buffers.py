"""Users' buffers."""

import numpy as np
import pytest

import heddle
from support.scenes import COLOR


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", np.float16, "int64", float])
@pytest.mark.parametrize(
    ("shape", "per_env"), [((), False), ((), True), ((2, 5), False), ((7,), True)]
)
def test_a_buffer_is_a_zeroed_writable_tensor(sim, shape, dtype, per_env):
    out = sim.buffer("task.output", shape=shape, dtype=dtype, per_env=per_env)
    whole = (3, *shape) if per_env else shape
    assert isinstance(out, heddle.Tensor)
    assert (out.shape, out.dtype, out.writable) == (whole, np.dtype(dtype), True)
    assert out.address % 256 == 0
    assert not out.numpy().any()
    values = np.asarray(np.random.default_rng(1).integers(0, 100, whole), dtype)
    out.write(values)
    assert (sim.tensors()["task.output"].numpy() == values).all()


def test_a_view_outlives_the_buffer_and_its_name_can_be_used_again(camera_scene):
    with heddle.Runtime(camera_scene, device="cpu") as sim:
        with sim.buffer("out", 4) as old:
            view = np.from_dlpack(old)
            view[:] = 5
            assert old.numpy().tolist() == [5] * 4
        assert "out" not in sim.tensors()
        new = sim.buffer("out", 4)
        old.close()
        for call in (old.numpy, old.__dlpack__, lambda: old.write(view)):
            with pytest.raises(heddle.Error, match="the buffer out is closed"):
                call()
        assert (view.tolist(), new.numpy().tolist()) == ([5] * 4, [0] * 4)


@pytest.mark.parametrize("stage", [None, "after_sensors"])
def test_a_buffer_stays_while_a_pass_uses_it(sim, stage):
    bound, covered = sim.buffer("bound"), sim.buffer("covered")
    source = "__global__ void fill(float *out) { *out = 1; }"
    task = sim.add_pass(source, bindings={"out": bound}, over=covered, threads=1, stage=stage)
    for buffer in (bound, covered):
        with pytest.raises(heddle.Error, match=f"fill in <source> uses {buffer.name}; close that"):
            buffer.close()
    task.run()
    assert bound.numpy() == 1
    before = sim.memory_bytes
    for closed in (task, bound, covered):
        closed.close()
    assert sim.memory_bytes < before
    sim.step()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": ""}, "cannot name a buffer"),
        ({"name": "/World/out"}, "cannot name a buffer"),
        ({"name": "two words"}, "cannot name a buffer"),
        ({"name": 3}, "give a string"),
        ({"name": "taken"}, "already a tensor 'taken'"),
        ({"name": COLOR}, "already a tensor 'LdrColor'"),
        ({"shape": (4, 0)}, "shape is"),
        ({"shape": (1.5,)}, "shape is"),
        ({"shape": (1,) * 9}, "9 axes; use at most 8"),
        ({"shape": (2**50,)}, "memory"),
        ({"shape": (2**40, 2**40), "per_env": True}, "memory"),
        ({"dtype": "complex64"}, "dtype is"),
        ({"dtype": ">f4"}, "dtype is"),
        ({"dtype": "float3"}, "dtype is"),
    ],
)
def test_a_wrong_buffer_is_refused_and_changes_nothing(sim, changes, message):
    sim.buffer("taken")
    names = list(sim.tensors())
    with pytest.raises(heddle.Error, match=message):
        sim.buffer(**{"name": "out", "shape": (4,), **changes})
    assert list(sim.tensors()) == names
    assert sim.buffer("out", 2).shape == (2,)
