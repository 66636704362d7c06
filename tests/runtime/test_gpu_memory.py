"""Where tensors lie on a GPU, and when that memory goes back."""

import ctypes
import os

import pytest

import heddle
from support.scenes import COLOR, luma_scene

DELAY = 400_000_000  # cycles


def test_a_gpu_is_chosen_by_uuid_and_gives_its_memory_back(gpu, torch):
    uuid = torch.cuda.get_device_properties(0).uuid
    for _ in range(2):  # the first round pays for what the driver keeps
        free_before = torch.cuda.mem_get_info()[0]
        with heddle.Runtime(heddle.example(), 256, device=f"cuda:GPU-{uuid}") as sim:
            sim.step()
            held = sim.memory_bytes
            assert sim.device == "cuda:0" and held > 2**29
        still_held = free_before - torch.cuda.mem_get_info()[0]
    assert still_held < held / 10


def export_as_file(address):
    """A file descriptor for the memory behind `address`, or None."""
    driver = ctypes.CDLL("libcuda.so.1")
    memory, descriptor = ctypes.c_uint64(), ctypes.c_int()
    pointer, allowed_handle_types, kinds = ctypes.c_void_p(address), 14, ctypes.c_uint64()
    assert driver.cuPointerGetAttribute(ctypes.byref(kinds), allowed_handle_types, pointer) == 0
    if not kinds.value:
        return None
    assert driver.cuMemRetainAllocationHandle(ctypes.byref(memory), pointer) == 0
    as_file, no_flags = 1, ctypes.c_uint64()
    failed = driver.cuMemExportToShareableHandle(
        ctypes.byref(descriptor), memory, as_file, no_flags
    )
    driver.cuMemRelease(memory)
    return None if failed else descriptor.value


@pytest.mark.parametrize("arenas", ["1", "0"])
def test_every_tensor_can_be_exported_unless_arenas_are_off(gpu, torch, monkeypatch, arenas):
    monkeypatch.setenv("HEDDLE_ARENAS", arenas)
    torch.cuda.synchronize()  # makes the context current
    with heddle.Runtime(heddle.example(), 4, device=gpu) as sim:
        for tensor in sim.tensors().values():
            assert tensor.address % 256 == 0
            descriptor = export_as_file(tensor.address)
            assert (descriptor is not None) == (arenas == "1"), tensor.name
            if descriptor is not None:
                os.close(descriptor)


@pytest.fixture(params=[(8, 4), (1024, 1024)], ids=["shared arena", "own arena"])
def orphans(gpu, torch, tmp_path, request):
    """A list of the one view that is left of a closed runtime; every byte is 7."""
    with heddle.Runtime(luma_scene(tmp_path, request.param), device=gpu) as sim:
        sim.feed(COLOR, torch.full(sim.tensor(COLOR).shape, 7, dtype=torch.uint8))
        return [torch.from_dlpack(sim.tensor(COLOR))]


def test_dropping_the_last_view_waits_for_its_late_reader(torch, orphans):
    seen = orphans[0] + 1  # loads the kernel, which would otherwise wait for the delay
    torch.cuda.synchronize()
    with torch.cuda.Stream():
        torch.cuda._sleep(DELAY)
        torch.add(orphans[0], 2, out=seen)
        orphans.clear()
    torch.cuda.synchronize()
    assert (seen == 9).all()


def test_dropping_the_last_view_does_not_spoil_a_capture(gpu, torch, orphans):
    count = torch.zeros(1, device=gpu)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        count += 1
        orphans.clear()
        count += 2
    graph.replay()
    assert count.item() == 3
