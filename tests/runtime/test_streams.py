"""Ordering on a GPU. Each test delays one side, so a missing dependency shows as wrong data."""

import pytest

import heddle
from support.scenes import COLOR

SHAPE = (3, 4, 8, 4)
STEPS = 1000
SHORT_DELAY = 200_000  # cycles: longer than the host needs to queue a step
LONG_DELAY = 400_000_000


@pytest.fixture
def levels(gpu, torch):
    """A gray level per step, which the node reproduces exactly."""
    levels = (torch.arange(STEPS, device=gpu) % 255 + 1).to(torch.uint8)
    torch.cuda.synchronize()
    return levels


@pytest.mark.parametrize("owned", [True, False], ids=["runtime's stream", "stream per call"])
@pytest.mark.parametrize("delayed", ["producer", "consumer"])
def test_one_pytorch_view_over_a_thousand_steps(gpu, scene, torch, levels, owned, delayed):
    side = torch.cuda.Stream()
    per_call = None if owned else side
    with heddle.Runtime(scene, 3, device=gpu, stream=side if owned else None) as sim, side:
        gray = torch.from_dlpack(sim.tensor("Out"))
        assert gray.data_ptr() == sim.tensor("Out").address
        colors = torch.zeros(SHAPE, dtype=torch.uint8, device=gpu)
        seen = torch.zeros((STEPS, *SHAPE), dtype=torch.uint8, device=gpu)
        for step in range(STEPS):
            torch.cuda._sleep(SHORT_DELAY * (delayed == "producer"))
            colors.copy_(levels[step])
            sim.feed(COLOR, colors, stream=per_call)
            sim.step(stream=per_call)
            torch.cuda._sleep(SHORT_DELAY * (delayed == "consumer"))
            seen[step].copy_(gray)
        assert (seen.flatten(1) == levels[:, None]).all()


@pytest.mark.parametrize("delayed", ["producer", "consumer"])
def test_one_cupy_view_over_a_thousand_steps(gpu, scene, delayed):
    cupy = pytest.importorskip("cupy")
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin(int cycles) {'
        "for (long long start = clock64(); clock64() - start < cycles;) {} }",
        "spin",
    )
    side = cupy.cuda.Stream(non_blocking=True)
    with heddle.Runtime(scene, 3, device=gpu, stream=side) as sim, side:
        gray = cupy.from_dlpack(sim.tensor("Out"))
        assert gray.data.ptr == sim.tensor("Out").address
        colors, seen = cupy.zeros(SHAPE, "u1"), cupy.zeros((STEPS, *SHAPE), "u1")
        for step in range(STEPS):
            spin((1,), (1,), (cupy.int32(SHORT_DELAY * (delayed == "producer")),))
            colors.fill(step % 255 + 1)
            sim.feed(COLOR, colors)
            sim.step()
            spin((1,), (1,), (cupy.int32(SHORT_DELAY * (delayed == "consumer")),))
            seen[step] = gray
        assert (seen.reshape(STEPS, -1) == cupy.arange(STEPS)[:, None] % 255 + 1).all()


@pytest.fixture
def side_sim(gpu, scene, torch):
    """A warmed-up runtime on a stream of its own, and that stream."""
    own = torch.cuda.Stream()
    with heddle.Runtime(scene, 3, device=gpu, stream=own) as sim:
        sim.step()
        sim.sync()
        yield sim, own


def test_feeding_waits_for_a_late_producer_without_blocking_the_host(gpu, side_sim, torch):
    sim, own = side_sim
    with torch.cuda.Stream():
        colors = torch.zeros(SHAPE, dtype=torch.uint8, device=gpu)
        torch.cuda._sleep(LONG_DELAY)
        sim.feed(COLOR, colors.fill_(77))
    sim.step()
    sim.tensor("Out").__dlpack__()
    assert not own.query()
    assert (sim.tensor("Out").numpy() == 77).all()


def test_fed_data_is_held_until_it_is_copied(gpu, side_sim, torch):
    sim, own = side_sim
    with own:
        torch.cuda._sleep(LONG_DELAY)
    with torch.cuda.Stream():
        sim.feed(COLOR, torch.full(SHAPE, 55, dtype=torch.uint8, device=gpu))
        torch.full(SHAPE, 99, dtype=torch.uint8, device=gpu)  # would reuse the memory, if free
    assert (sim.tensor(COLOR).numpy() == 55).all()


@pytest.mark.parametrize("consumer", ["side", None, 1, 2, -1])
def test_an_export_waits_for_a_late_step(gpu, side_sim, torch, consumer):
    cupy = pytest.importorskip("cupy")
    sim, own = side_sim
    streams = {"side": cupy.cuda.Stream(non_blocking=True), 2: cupy.cuda.Stream.ptds}
    stream = streams.get(consumer, cupy.cuda.Stream.null)
    gray, seen = cupy.from_dlpack(sim.tensor("Out")), cupy.zeros(SHAPE, "u1")
    colors = torch.full(SHAPE, 33, dtype=torch.uint8, device=gpu)
    seen[...] = gray  # loads the copy's kernel, which would otherwise wait for the delay
    torch.cuda.synchronize()
    with own:
        torch.cuda._sleep(LONG_DELAY)
        sim.feed(COLOR, colors)
    sim.step()
    sim.tensor("Out").__dlpack__(stream=stream.ptr if consumer == "side" else consumer)
    with stream:
        seen[...] = gray
        # With -1 the consumer asked for no ordering, so it reads the frame before.
        assert (seen.get() == 33).all() == (consumer != -1)


def test_a_step_on_another_stream_stays_in_sequence(gpu, side_sim, torch, levels):
    sim, own = side_sim
    with own:
        torch.cuda._sleep(LONG_DELAY)
        sim.feed(COLOR, levels[10].expand(SHAPE))
    with torch.cuda.Stream() as other:
        torch.cuda._sleep(2 * LONG_DELAY)
    sim.step(stream=other)
    assert (sim.tensor("Out").numpy() == 11).all()


def test_a_step_joins_the_callers_cuda_graph(gpu, scene, torch):
    with heddle.Runtime(scene, 3, device=gpu) as sim:
        gray = torch.from_dlpack(sim.tensor("Out"))
        positions = torch.from_dlpack(sim.tensor("instance.transform"))[..., 3]
        sim.step()
        with_ball = gray.clone()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            sim.step(stream=torch.cuda.current_stream())
            captured = gray.clone()
        positions[1] += 100
        graph.replay()
        assert (captured == with_ball).flatten(1).all(1).tolist() == [True, False, True]
