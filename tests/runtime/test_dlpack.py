"""DLPack in both directions."""

import gc
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import heddle
from support.scenes import COLOR, luma, random_colors


class LegacyProducer:
    """An array from before DLPack 1.0."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


@pytest.fixture
def host_sim(scene):
    with heddle.Runtime(scene, 3, device="cpu") as sim:
        yield sim


def test_a_numpy_view_is_the_engines_memory_and_outlives_it(host_sim):
    gray = host_sim.tensor("Out")
    view, legacy_view = np.from_dlpack(gray), np.from_dlpack(LegacyProducer(gray))
    assert view.ctypes.data == legacy_view.ctypes.data == gray.address
    assert gray.address % 256 == 0 and view.flags.c_contiguous and not view.flags.writeable
    for seed in range(3):
        colors = random_colors(3, 4, 8, seed)
        host_sim.feed(COLOR, colors)
        host_sim.step()
        assert np.abs(view[..., 0] - luma(colors)).max() < 0.501
    kept = view.copy()
    host_sim.close()
    del view
    gc.collect()
    np.testing.assert_array_equal(legacy_view, kept)


def test_writing_through_a_view_moves_one_environment(host_sim):
    np.from_dlpack(host_sim.tensor("instance.transform"))[1, 0, 0, 3] = 100
    host_sim.step()
    images = host_sim.tensor(COLOR).numpy()
    assert (images[0] == images[2]).all() and (images[0] != images[1]).any()


def test_the_capsule_is_the_kind_that_was_asked_for(sim):
    gray = sim.tensor("Out")
    assert '"dltensor"' in repr(gray.__dlpack__())
    assert '"dltensor"' in repr(gray.__dlpack__(max_version=(0, 8)))
    assert '"dltensor_versioned"' in repr(gray.__dlpack__(max_version=(1, 3), copy=False))
    with pytest.raises(BufferError):
        gray.__dlpack__(dl_device=(2, 99))
    sim.step()
    copied = np.from_dlpack(gray, device="cpu", copy=True)
    assert copied.ctypes.data != gray.address
    np.testing.assert_array_equal(copied, gray.numpy())


def test_an_unconsumed_capsule_lets_go_from_any_thread(sim, device):
    capsules = [sim.tensor("Out").__dlpack__(max_version=version) for version in (None, (1, 0))]
    sim.close()
    thread = threading.Thread(target=capsules.clear)
    thread.start()
    thread.join()
    assert capsules == []


def test_exports_may_be_alive_at_exit(scene, device):
    program = """import heddle, numpy, sys
sim = heddle.Runtime(sys.argv[1], device=sys.argv[2])
sim.feed("LdrColor", numpy.zeros((1, 4, 8, 4), "u1"))
sim.step()
cycle = [sim, sim.tensor("Out").__dlpack__(), sim.tensor("Out").__dlpack__(max_version=(1, 0))]
cycle.append(cycle)"""
    done = subprocess.run([sys.executable, "-c", program, scene, device], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(
    order=st.permutations(range(4)),
    steps=st.lists(st.sampled_from([-2, -1, 1, 3]), min_size=4, max_size=4),
    is_legacy=st.booleans(),
)
def test_any_strides_are_honoured(sim, order, steps, is_legacy):
    shape = (3, 4, 8, 4)
    stored = np.random.default_rng(1).integers(
        0, 256, [shape[axis] * 3 + 1 for axis in order], "u1"
    )
    view = stored.transpose(np.argsort(order))[1:, 1:, 1:, 1:]
    view = view[tuple(slice(None, None, step) for step in steps)][:3, :4, :8, :4]
    sim.feed(COLOR, LegacyProducer(view) if is_legacy else view)
    np.testing.assert_array_equal(sim.tensor(COLOR).numpy(), view)


def test_read_only_broadcast_data_is_taken_and_let_go(sim):
    image = np.broadcast_to(random_colors(1, 4, 8), (3, 4, 8, 4))
    watcher = weakref.ref(image)
    sim.feed(COLOR, image)
    np.testing.assert_array_equal(sim.tensor(COLOR).numpy(), image)
    sim.sync()
    del image
    assert watcher() is None


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros((3, 4, 8, 4), "f4"), r"takes uint8 \[3, 4, 8, 4\], but the data is float32"),
        (np.zeros((3, 8, 4, 4), "u1"), r"the data is uint8 \[3, 8, 4, 4\]"),
        (np.zeros((3, 4, 8, 4), ">u2"), "cannot be shared through DLPack"),
        ([[1, 2]], "a list cannot be shared"),
    ],
)
def test_unfit_data_is_refused_and_the_renderer_carries_on(sim, data, message):
    with pytest.raises(heddle.Error, match=message):
        sim.feed(COLOR, data)
    sim.step()
    assert sim.tensor(COLOR).numpy().any()


def test_a_rearranged_view_of_the_tensor_itself_is_refused(host_sim):
    with pytest.raises(heddle.Error, match="pass a copy"):
        host_sim.feed(COLOR, np.from_dlpack(host_sim.tensor(COLOR))[:, ::-1])
