"""Time-sampled value-inputs and attributes, and rtx.frameId."""

import numpy as np
import pytest
from pxr import Usd

import heddle
from support.probe import NODE, open_probe, shown, step
from support.scenes import WORLD

RAMP = "double inputs:x.timeSamples = {0: 0, 240: 10}"  # the seconds
VALUE = "inputs.x.value"
DT = 0.25


def seconds(sim):
    sim.step(DT)
    return [row[0] for row in shown(sim)]


def test_samples_agree_with_openusd(device, tmp_path):
    inputs = """float2 inputs:x.timeSamples = {3: (1, 2), 20: (5, -3)}
    int inputs:n.timeSamples = {0: 1, 13: 2}
    token inputs:t.timeSamples = {0: "a", 7: "b"}
    double inputs:c.connect = </Knobs.gain>"""
    world = WORLD + 'def Scope "Knobs" {\ndouble gain.timeSamples = {0: 0, 24: 7}\n}'
    shows = f"{VALUE}, inputs.n.value, inputs.t.value, inputs.c.value, calls, knobs.gain"
    before = 'local knobs = rtx.stage.prim("/Knobs")'
    with open_probe(tmp_path, device, shows, inputs, 2, before, world=world) as sim:
        stage = Usd.Stage.Open(str(tmp_path / "scene.usda"))
        for frame in range(1, 6):
            x, n, t, gain = (
                stage.GetAttributeAtPath(path).Get(frame * DT * 24)
                for path in (*(f"{NODE}.inputs:{name}" for name in "xnt"), "/Knobs.gain")
            )
            assert step(sim, dt=DT) == pytest.approx([*x, n, ord(t), gain, frame, gain])


def test_time_follows_resets_snapshots_and_halves_of_steps(device, tmp_path):
    with open_probe(tmp_path, device, VALUE, RAMP, 3) as sim:
        assert seconds(sim) == pytest.approx([0.25] * 3)
        saved = sim.snapshot()
        sim.step_physics(1)
        sim.step_sensors()
        assert shown(sim) == [[pytest.approx(1.25)]] * 3
        sim.reset(np.array([False, True, False]))
        sim.refresh()
        assert np.ravel(shown(sim)) == pytest.approx([1.25, 0, 1.25])
        assert seconds(sim) == pytest.approx([1.5, 0.25, 1.5])
        assert seconds(sim) == pytest.approx([1.75, 0.5, 1.75])
        sim.restore(saved, np.array([True, False, False]))
        assert seconds(sim) == pytest.approx([0.5, 0.75, 2])
        sim.set_reset_state()
        sim.step(3)
        sim.reset()
        assert seconds(sim) == pytest.approx([0.75, 1, 2.25])
        sim.set(f"{NODE}.inputs:x", 9)
        assert seconds(sim) == [9] * 3


def test_a_clock_written_through_a_view_is_followed(device, tmp_path):
    arrays = np if device == "cpu" else pytest.importorskip("torch")
    with open_probe(tmp_path, device, VALUE, RAMP, 2) as sim:
        clock = arrays.from_dlpack(sim.tensor("animation.time"))
        assert seconds(sim) == pytest.approx([0.25, 0.25])
        clock[1] = 4
        assert seconds(sim) == pytest.approx([0.5, 4.25])


def test_a_clock_that_a_pass_writes_within_the_step_is_followed(device, tmp_path):
    source = """extern "C" __global__ void twice(double *time) {
        if (threadIdx.x + threadIdx.y + threadIdx.z == 0) time[0] *= 2;
    }"""
    with open_probe(tmp_path, device, VALUE, RAMP) as sim:
        sim.add_pass(
            source=source,
            language="cuda",
            entry="twice",
            bindings={"time": "animation.time"},
            groups=(1, 1, 1),
            stage="after_physics",
        )
        assert [seconds(sim)[0] for _ in range(3)] == pytest.approx([0.5, 1.5, 3.5])


def test_a_failed_frame_takes_no_time_and_no_frame_id(device, tmp_path):
    inputs, before = RAMP + "\nbool inputs:ok = true", "assert(inputs.ok.value)"
    with open_probe(tmp_path, device, f"{VALUE}, rtx.frameId", inputs, 1, before) as sim:
        assert step(sim, dt=DT) == pytest.approx([0.25, 0])
        sim.set(f"{NODE}.inputs:ok", False)
        with pytest.raises(heddle.Error, match="assert"):
            sim.step(DT)
        sim.set(f"{NODE}.inputs:ok", True)
        assert step(sim, dt=DT) == pytest.approx([0.5, 1])


def test_the_frame_id_counts_rendered_frames(device, tmp_path):
    with open_probe(tmp_path, device, "rtx.frameId", envs=2) as sim:
        assert [step(sim), step(sim)] == [[0], [1]]
        saved = sim.snapshot()
        sim.step_physics()
        sim.reset()
        sim.refresh()
        assert shown(sim) == [[1], [1]]
        assert [step(sim), step(sim)] == [[2], [3]]
        sim.restore(saved)
        assert step(sim) == [2]


def test_a_captured_step_cannot_read_the_time(gpu, tmp_path):
    torch = pytest.importorskip("torch")
    with open_probe(tmp_path, gpu, VALUE, RAMP) as sim:
        sim.step(DT)
        marker = torch.zeros(1, device=gpu)
        with torch.cuda.graph(torch.cuda.CUDAGraph()):
            marker += 1
            with pytest.raises(heddle.Error, match="a captured CUDA graph would not do again"):
                sim.step(DT, stream=torch.cuda.current_stream())
        assert seconds(sim) == pytest.approx([0.5])
