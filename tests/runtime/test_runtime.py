"""The Runtime class."""

import concurrent.futures
import pickle
import subprocess
import sys

import numpy as np
import pytest

import heddle
from support.scenes import COLOR, DISTANCE, array_script, luma, node_scene, random_colors


def test_the_first_frame_is_valid_and_repeats_to_the_bit(scene, sim, device):
    sim.step()
    first = sim.tensor("Out").numpy()
    assert len(np.unique(first[..., 0])) > 1
    with heddle.Runtime(scene, 1, device=device) as other:
        for _ in range(3):
            other.step()
        np.testing.assert_array_equal(other.tensor("Out").numpy()[0], first[2])


def test_tensors_describe_themselves(sim):
    tensors = sim.tensors()
    gray, transforms = tensors["/Render/Test/Out"], tensors["instance.transform"]
    assert (gray.shape, gray.dtype, gray.writable, gray.is_image) == (
        (3, 4, 8, 4),
        "u1",
        False,
        True,
    )
    assert (transforms.writable, transforms.labels) == (True, ("/World/Ball",))
    assert sim.memory_bytes >= sum(np.asarray(tensor).nbytes for tensor in tensors.values())


def test_a_fed_image_stays_until_it_is_fed_none(sim):
    sim.step()
    rendered = sim.tensor("Out").numpy()
    colors = random_colors(3, 4, 8)
    sim.feed(COLOR, colors)
    expected = luma(colors)
    colors[:] = 0  # the runtime has its own copy
    sim.step()
    sim.step()
    assert np.abs(sim.tensor("Out").numpy()[..., 0] - expected).max() < 0.501
    sim.feed(COLOR, None)
    sim.step()
    np.testing.assert_array_equal(sim.tensor("Out").numpy(), rendered)


def test_feeding_one_image_leaves_the_others_rendered(device):
    with heddle.Runtime(heddle.example(), device=device, strict=True) as sim:
        sim.feed(COLOR, np.full(sim.tensor(COLOR).shape, 7, np.uint8))
        sim.step()
        assert (sim.tensor(COLOR).numpy() == 7).all()
        assert sim.tensor(DISTANCE).numpy().min() > 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"envs": 0}, "envs is 0"),
        ({"envs": 1.5}, "envs is 1.5"),
        ({"envs": 2**40}, "from 1 to 16,777,216"),
        ({"seed": -1}, "seed is -1"),
        ({"device": "gpu"}, "unknown device 'gpu'"),
        ({"device": "cuda:99"}, "GPU"),
        ({"stream": "fast"}, "not a stream"),
    ],
)
def test_bad_options_are_refused(scene, options, message):
    with pytest.raises(heddle.Error, match=message):
        heddle.Runtime(scene, **options)


def test_a_batch_too_large_says_how_large(device):
    with pytest.raises(heddle.Error, match=r"\(\d{13} bytes\).*fewer than \d+ env") as caught:
        heddle.Runtime(heddle.example(), 1_000_000, device=device)
    assert pickle.loads(pickle.dumps(caught.value)).status == "out_of_memory"


def test_a_tensor_knows_its_device_and_prints_after_the_end(sim):
    color = sim.tensor(COLOR)
    assert color.device == sim.device
    assert color.feedable and not sim.tensor("Out").feedable
    sim.close()
    assert color.name in repr(color)


def test_a_closed_runtime_says_so(sim):
    gray = sim.tensor("Out")
    sim.close()
    for call in (sim.step, sim.sync, sim.tensors, gray.numpy, gray.__dlpack__):
        with pytest.raises(heddle.Error, match="closed"):
            call()


def test_threads_may_share_a_runtime(sim):
    def work(_):
        sim.step()
        return sim.tensor("Out").numpy().tobytes()

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(work, range(200)))) == 1


def test_a_fault_names_the_node_and_ends_the_runtime(device, tmp_path):
    source = 'extern "C" __global__ void kernel(const float *in, float *out) { __trap(); }'
    scene = node_scene(tmp_path, source, array_script(), inputs=[DISTANCE])
    program = """
import heddle, sys
sim = heddle.Runtime(sys.argv[1], device=sys.argv[2])
for attempt in range(2):
    try:
        sim.step()
        sim.sync()
    except heddle.Error as error:
        print(error.status, error)
"""
    # In its own process, since a fault ruins a GPU's context.
    output = subprocess.check_output([sys.executable, "-c", program, scene, device], text=True)
    first, second = output.splitlines()
    assert first.startswith("device ") and "/Render/Test/Node" in first
    assert "destroy it" in second and "/Render/Test/Node" in second


@pytest.mark.parametrize("order", ["heddle, pxr.Usd", "pxr.Usd, heddle"])
def test_openusd_shares_the_process(order, device):
    program = f"""import {order}
stage = pxr.Usd.Stage.Open(str(heddle.example()))
assert stage.GetPrimAtPath("/Render/Demo")
heddle.Runtime(heddle.example(), device="{device}").step()"""
    subprocess.run([sys.executable, "-c", program], check=True)
