"""HLSL and Slang passes: their sources, groups, stages and order."""

import struct

import numpy as np
import pytest

import heddle
from support.scenes import DISTANCE, node_scene, write_scene

SCALE = """
cbuffer Task { float gain; };
StructuredBuffer<float> g_In;
RWStructuredBuffer<float> g_Out;
[numthreads(32, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
    uint count, stride;
    g_In.GetDimensions(count, stride);
    if (id.x < count) g_Out[id.x] = gain * g_In[id.x];
}
"""
COUNT = """
RWStructuredBuffer<uint> g_Out;
StructuredBuffer<float4> g_Vectors;
[numthreads(4, 2, 1)]
void count(uint3 group : SV_GroupID) {
    InterlockedAdd(g_Out[0], 1 + uint(g_Vectors[0].x));
    InterlockedMax(g_Out[1], group.x * 10000 + group.y * 100 + group.z);
}
"""


def scale(sim, values, **options):
    sim.buffer("in", values.shape[1], per_env=True).write(values)
    sim.buffer("out", values.shape[1], per_env=True)
    given = {"source": SCALE, "language": "hlsl", "constants": {"gain": 2}, "over": "in"}
    return sim.add_pass(bindings={"g_In": "in", "g_Out": "out"}, **{**given, **options})


def numbers():
    return np.random.default_rng(0).normal(size=(3, 50)).astype(np.float32)


def test_a_shader_runs_by_hand_and_follows_its_constants(sim):
    task = scale(sim, numbers(), threads=32)
    sim.step()
    assert not sim.tensor("out").numpy().any()
    task.run()
    assert (sim.tensor("out").numpy() == 2 * numbers()).all()
    task.set_constants(struct.pack("<f", -0.5))
    task.run()
    assert (sim.tensor("out").numpy() == -0.5 * numbers()).all()


@pytest.mark.parametrize("stage", ["before_physics", "substep", "after_physics", "after_sensors"])
def test_a_shader_runs_at_any_stage(sim, stage):
    scale(sim, numbers(), stage=stage)
    sim.step()
    assert (sim.tensor("out").numpy() == 2 * numbers()).all()


@pytest.mark.parametrize("name", ["task.HLSL", "task.slang"])
def test_the_path_gives_the_language_and_include_dirs_are_searched(sim, tmp_path, name):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/body.hlsli").write_text(SCALE)
    (tmp_path / name).write_text('#include "body.hlsli"\n')
    given = {"source": None, "language": None, "path": tmp_path / name}
    scale(sim, numbers(), include_dirs=[tmp_path / "shared"], **given).run()
    assert (sim.tensor("out").numpy() == 2 * numbers()).all()


@pytest.mark.parametrize(
    ("launch", "groups", "last"),
    [
        ({}, 1, 0),
        ({"groups": (2, 3, 1)}, 6, 10200),
        ({"over": "LdrColor"}, 24, 230000),  # 96 pixels
        ({"over": "other"}, 3, 20000),  # 3 x 3 numbers
        ({"over": "vectors"}, 2, 10000),  # 20 floats, which the shader takes for 5 elements
    ],
)
def test_the_groups_are_those_asked_for_or_cover_the_elements(sim, launch, groups, last):
    out = sim.buffer("out", 2, "uint32")
    sim.buffer("other", 3, per_env=True)
    bindings = {"g_Out": out, "g_Vectors": sim.buffer("vectors", 20)}
    sim.add_pass(COUNT, language="hlsl", entry="count", bindings=bindings, **launch).run()
    assert out.numpy().tolist() == [8 * groups, last]


def test_built_in_values_are_global_scalars(camera_scene, device):
    source = """
    uint heddle_count; int heddle_envs; uint heddle_first_env; uint64_t heddle_seed;
    uint heddle_frame; uint heddle_substep; float heddle_dt; double heddle_substep_dt;
    cbuffer Task { float last; };
    RWStructuredBuffer<float> g_Out;
    [numthreads(16, 1, 1)] void main(uint id : SV_DispatchThreadID) {
        float values[9] = {heddle_count, heddle_envs, heddle_first_env, float(heddle_seed),
            heddle_frame, heddle_substep, heddle_dt, float(heddle_substep_dt), last};
        if (id < heddle_count) g_Out[id] = values[id];
    }"""
    options = {"device": device, "seed": 7, "first_env": 5, "strict": True}
    with heddle.Runtime(camera_scene, 3, **options) as sim:
        out = sim.buffer("out", 9)
        task = sim.add_pass(
            source,
            language="hlsl",
            bindings={"g_Out": out},
            constants=struct.pack("<f", 11),
            over=out,
            stage="substep",
        )
        for _ in range(2):
            sim.step(0.5, substeps=4)
        assert out.numpy().tolist() == [9, 3, 5, 7, 2, 3, 0.5, 0.125, 11]
        with pytest.raises(heddle.Error, match="'heddle_dt' is built in, so leave it out"):
            task.set_constants({"heddle_dt": 1})


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"language": None}, "compile", 'compiled as CUDA; pass language="hlsl"'),
        ({"path": "task.hlsl"}, "argument", "both source and path"),
        ({"source": None}, "argument", "neither source nor path"),
        ({"source": None, "path": "absent.hlsl"}, "not_found", "absent.hlsl"),
        ({"source": "\n\n" + SCALE.replace("gain *", "gian *")}, "compile", r"<source>.11.*gian"),
        ({"entry": "other"}, "compile", "other"),
        ({"threads": 64}, "argument", r"main in <source>: .* has \[numthreads\(32, 1, 1\)\]"),
        ({"threads": 0}, "argument", "threads is 0"),
        ({"shared_bytes": 16}, "argument", "declare a groupshared array"),
        ({"over": None, "groups": (1, 0, 1)}, "argument", "groups is"),
        ({"over": "absent"}, "not_found", "over: there is no tensor 'absent'"),
    ],
)
def test_a_wrong_description_is_refused(sim, changes, status, message):
    with pytest.raises(heddle.Error, match=f"(?s){message}") as raised:
        scale(sim, numbers(), stage="after_sensors", **changes)
    assert raised.value.status == status
    sim.step()
    assert not sim.tensor("out").numpy().any()


def test_a_buffer_follows_a_node_output_that_grows(tmp_path, device):
    script = """
    function kernel(inputs, outputs)
        local size = inputs.size.value
        outputs.Out = cuda.empty({size}, cuda.float)
        local args = {cuda.array(outputs.Out), cuda.int(size)}
        return cuda.kernel({args = args, block = {64}, grid = {1}})
    end"""
    node = (
        "__global__ void kernel(float *out, int n) { if (threadIdx.x < n) out[threadIdx.x] = n; }"
    )
    scene = node_scene(tmp_path, node, script, [DISTANCE], extra="int inputs:size = 1")
    with heddle.Runtime(scene, 2, device=device) as sim:
        out = sim.buffer("out", 200)
        sim.add_pass(
            SCALE,
            language="hlsl",
            bindings={"g_In": "Out", "g_Out": out},
            constants={"gain": 2},
            over="Out",
            stage="after_sensors",
        )
        for size in (1, 20, 60):
            sim.set("/Render/Test/Node.inputs:size", size)
            sim.step()
            assert out.numpy().tolist() == [2 * size] * 2 * size + [0] * (200 - 2 * size)


def test_a_stray_write_is_dropped_and_reported_by_the_users_entry(camera_scene, device):
    with heddle.Runtime(camera_scene, 3, device=device) as sim:
        bindings = {"g_Out": sim.buffer("out", 1, "uint32"), "g_Vectors": sim.buffer("in", 4)}
        sim.add_pass(COUNT, language="hlsl", entry="count", bindings=bindings).run()
        sim.sync()
        assert sim.tensor("out").numpy() == 8
        assert [str(warning)[:18] for warning in sim.diagnostics()] == ["count: in <source>"]


@pytest.mark.parametrize("delayed", ["producer", "consumer"])
def test_pytorch_needs_no_call_to_be_ordered_with_a_shader(camera_scene, gpu, delayed):
    torch = pytest.importorskip("torch")
    with heddle.Runtime(camera_scene, 3, device=gpu, strict=True) as sim:
        task = scale(sim, numbers())
        source, out = (torch.from_dlpack(sim.tensor(name)) for name in ("in", "out"))
        seen = []
        for turn in range(20):
            torch.cuda._sleep(2_000_000 * (delayed == "producer"))
            source.fill_(turn)
            task.set_constants({"gain": turn + 1})
            task.run()
            torch.cuda._sleep(2_000_000 * (delayed == "consumer"))
            seen.append(out.clone())
        assert [value.unique().item() for value in seen] == [n * (n + 1) for n in range(20)]


@pytest.mark.parametrize(
    ("statement", "verb"), [("o[id.x + 4] = i[0];", "writes"), ("o[0] = i[id.x + 4];", "reads")]
)
def test_check_bounds_names_the_line_of_a_stray_access(tmp_path, statement, verb):
    source = f"""RWStructuredBuffer<float> o; StructuredBuffer<float> i;
    [numthreads(1, 1, 1)] void main(uint3 id : SV_DispatchThreadID) {{
        {statement}
    }}"""
    sim = heddle.Runtime(write_scene(tmp_path, ""), device="cpu", check_bounds=True)
    bindings = {name: sim.buffer(name, 4) for name in "oi"}
    task = sim.add_pass(source=source, language="hlsl", bindings=bindings, groups=1)
    with pytest.raises(heddle.Error, match=f"<source>:3: .* {verb} 4 bytes .* at byte 16 of 16"):
        task.run()
        sim.sync()
