"""A shader's buffers: their layouts, and what they may be bound to."""

from pathlib import Path

import numpy as np
import pytest

import heddle
from heddle import PassBinding
from support.scenes import COLOR, IDS, product, random_colors, variable, write_scene

CARTPOLE = Path(__file__).resolve().parents[2] / "examples/cartpole/scene.usda"

# Resources that the entry does not use are checked all the same, so one shader serves every case.
MANY = """
struct Wide { float4 rows[4]; };
struct Half { float2 pair; };
struct Row { float4 row; };
StructuredBuffer<float> floats; StructuredBuffer<float2> pairs; StructuredBuffer<float3> triples;
StructuredBuffer<float4> vectors; StructuredBuffer<uint> words; StructuredBuffer<double> doubles;
StructuredBuffer<Wide> wides; StructuredBuffer<Half> halves; StructuredBuffer<Row> rows;
RWStructuredBuffer<float> written; RWStructuredBuffer<uint> flags;
ByteAddressBuffer raw; Buffer<float4> typed; Buffer<uint> typed_words;
RWStructuredBuffer<float> g_Out;
[numthreads(1, 1, 1)] void main() { g_Out[0] = 1; }
"""


@pytest.fixture(scope="module")
def cartpole(device):
    stage = heddle.Stage(CARTPOLE)
    stage.add_ground()
    with heddle.Runtime(stage, 3, device=device, strict=True) as sim:
        sim.buffer("out", 1)
        sim.buffer("flat", 24)
        sim.buffer("six", 6)
        sim.buffer("by_three", (4, 3))
        sim.buffer("ints", 16, "int32")
        sim.buffer("bytes", 16, "uint8")
        sim.buffer("each", 3, per_env=True)
        yield sim


def bind(sim, **bindings):
    return sim.add_pass(MANY, language="hlsl", bindings={"g_Out": "out", **bindings})


@pytest.mark.parametrize(
    ("name", "bound"),
    [
        ("vectors", "rigid.positions"),
        ("floats", "rigid.positions"),
        ("rows", "rigid.positions"),
        ("raw", "rigid.positions"),
        ("pairs", "dof.positions"),
        ("words", "physics.diverged"),
        ("words", "collider.geometry"),
        ("vectors", "collider.geometry"),
        ("vectors", "flat"),
        ("triples", "by_three"),
        ("triples", "each"),
        ("words", "ints"),
        ("wides", "ints"),
        ("rows", "bytes"),
        ("raw", "bytes"),
        ("floats", PassBinding("flat", access="read")),
        ("written", PassBinding("flat", access="write")),
        ("written", PassBinding("dof.positions", access="read_write")),
    ],
)
def test_a_resource_takes_a_tensor_that_fits(cartpole, name, bound):
    cartpole.tensor("out").write(np.zeros(1, np.float32))
    with bind(cartpole, **{name: bound}) as task:
        task.run()
    assert cartpole.tensor("out").numpy() == 1


@pytest.mark.parametrize(
    ("name", "bound", "message"),
    [
        ("g_out", "out", "'g_out' is not a buffer or texture of the shader; .* g_Out, floats"),
        ("floats", "rigid.position", "floats: there is no tensor 'rigid.position'"),
        ("floats", "particle.radii", "no tensor 'particle.radii'; Heddle simulates no particles"),
        ("floats", "joint.ball", "no tensor 'joint.ball'; a key exists only if the scene has a"),
        ("floats", None, "not one of this runtime's open tensors"),
        (
            "flags",
            "physics.diverged",
            "read-only, but 'RWStructuredBuffer<uint> flags' could write",
        ),
        ("words", PassBinding("physics.diverged", access="write"), "read-only, but 'words' asks"),
        ("floats", PassBinding("flat", access="read_write"), "is read-only, but is bound with"),
        ("written", PassBinding("flat", access="read"), "is writable, but is bound with"),
        ("written", PassBinding("flat", access="rw"), "use one of .*read_write"),
        ("floats", PassBinding("flat", layer_count=1), "no texture, so it has no layers"),
        ("triples", "rigid.positions", "stride of 16 bytes, but .* have 12"),
        ("wides", "rigid.positions", "stride of 16 bytes, but .* have 64"),
        ("wides", "collider.geometry", "48 bytes, .* 64; .* struct GpuColliderGeometryData"),
        ("flags", "rigid.body_types", "rigid.body_types is read-only"),
        ("halves", "rigid.positions", "stride of 16 bytes, but .* have 8"),
        ("words", "rigid.positions", "holds float32, but .* takes uint32"),
        ("floats", "rigid.kinematic_target_flags", "holds uint32, but .* takes float32"),
        ("floats", "ints", "holds int32, but .* takes float32"),
        ("doubles", "flat", "holds float32, but .* takes float64; declare it as a Buffer"),
        ("flags", "bytes", "holds uint8, .* declare it as an RWBuffer, which converts"),
        ("vectors", "six", "the rows of six have 6 number"),
        ("vectors", "by_three", "the rows of by_three have 3 number"),
        ("pairs", "each", "the rows of each have 3 number"),
        ("wides", "flat", r"96 byte\(s\), which is no whole number of the 64-byte elements"),
        ("raw", "reset.requested", r"1 byte\(s\) per environment, .* declare it as a Buffer"),
        ("typed", "six", "the rows of six have 6 number"),
        ("typed", "ints", "it holds integers, and the shader takes floats"),
        ("typed_words", "flat", "it holds floats, and the shader takes integers"),
    ],
)
def test_a_resource_refuses_a_tensor_that_does_not(cartpole, name, bound, message):
    with pytest.raises(heddle.Error, match=message):
        bind(cartpole, **{name: bound})


def test_a_key_of_56_bytes_takes_no_struct_of_64(tmp_path, device):
    (tmp_path / "tie.usda").write_text("""#usda 1.0
    def Sphere "Ball" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {}
    def PhysicsDistanceJoint "Tie" {
        rel physics:body1 = </Ball>
        float physics:maxDistance = 2
    }""")
    with heddle.Runtime(tmp_path / "tie.usda", 8, device=device) as sim:  # 7 times 64 bytes
        sim.buffer("out", 1)
        with pytest.raises(heddle.Error, match=r"stride of 56 bytes, but .* have 64"):
            bind(sim, wides="constraint.rigid_distance_constraints")


def test_each_resource_in_use_needs_an_open_tensor(cartpole):
    with pytest.raises(heddle.Error, match=r"add to bindings: g_Out$"):
        cartpole.add_pass(MANY, language="hlsl")
    with pytest.raises(heddle.Error, match="the shader is bound to nothing"):
        cartpole.add_pass("[numthreads(1, 1, 1)] void main() {}", language="hlsl")
    brief = cartpole.buffer("brief", 1)
    with bind(cartpole, g_Out=brief), pytest.raises(heddle.Error, match="main in <source> uses"):
        brief.close()
    brief.close()
    with pytest.raises(heddle.Error, match="not one of this runtime's open tensors"):
        bind(cartpole, g_Out=brief)


def test_structured_buffers_are_tightly_packed(sim):
    source = """
    struct Distance { uint a, b; float rest, compliance; uint enabled, reserved; float4 from, to; };
    struct Odd { float first; float3 second; float2 third[2]; bool fourth; };
    StructuredBuffer<float3> points;
    StructuredBuffer<Odd> odds;
    RWStructuredBuffer<Distance> distances;
    RWByteAddressBuffer sizes;
    [numthreads(4, 1, 1)] void main(uint id : SV_DispatchThreadID) {
        distances[id].from = float4(points[id], distances[id].rest);
        distances[id].to = float4(odds[id].second, odds[id].third[1].x);
        distances[id].enabled = odds[id].fourth;
        uint count, stride;
        distances.GetDimensions(count, stride);
        sizes.Store2(0, uint2(count, stride));
    }"""
    random = np.random.default_rng(0)
    points, odds, distances = (random.random((4, size), np.float32) for size in (3, 9, 14))
    odds.view(np.uint32)[:, 8] = [0, 1, 1, 0]
    given = {"points": points.ravel(), "odds": odds, "distances": distances.view(np.uint8)}
    for name, values in {**given, "sizes": np.zeros(2, np.uint32)}.items():
        sim.buffer(name, values.shape, values.dtype).write(values)
    sim.add_pass(source, language="hlsl", bindings={name: name for name in [*given, "sizes"]}).run()
    distances[:, 4] = odds[:, 8]
    distances[:, 6:] = np.hstack([points, distances[:, 2:3], odds[:, 1:4], odds[:, 6:7]])
    assert sim.tensor("distances").numpy().tobytes() == distances.tobytes()
    assert sim.tensor("sizes").numpy().tolist() == [4, 56]


FLAGS = """
%s<uint> g_Resets;
%s<uint> g_Done;
%s<uint> g_Diverged;
StructuredBuffer<float2> g_Dofs;
uint heddle_envs;
[numthreads(4, 1, 1)] void main(uint env : SV_DispatchThreadID) {
    if (env >= heddle_envs) return;
    if (g_Diverged[env] || g_Dofs[env].x > 0.5) g_Resets[env] = 1;
    g_Done[env] = g_Done[env] + g_Resets[env];
}"""
FLAG_BINDINGS = {
    "g_Resets": "reset.requested",
    "g_Done": "done",
    "g_Diverged": "physics.diverged",
    "g_Dofs": "dof.positions",
}


@pytest.mark.parametrize("kind", ["StructuredBuffer", "Buffer"])
def test_a_shader_reads_and_writes_flags_and_so_requests_resets(device, kind):
    source = FLAGS % ("RW" + kind, "RW" + kind, kind)
    with heddle.Runtime(CARTPOLE, 5, device=device, strict=True) as sim:
        done = sim.buffer("done", 5, "bool")
        done.write(np.array([0, 0, 0, 0, 1], bool))
        sim.add_pass(
            source, language="hlsl", bindings=FLAG_BINDINGS, over=done, stage="after_physics"
        )
        dofs = sim.tensor("dof.positions")
        dofs.write(np.float32([[0.25, 0], [1, 0], [0.25, 0], [1, 0], [0.25, 0]]))
        sim.step(products=[])
        assert done.numpy().tolist() == [False, True, False, True, True]
        assert dofs.numpy()[:, 0] == pytest.approx([0.25, 0, 0.25, 0, 0.25], abs=1e-3)


def test_flags_have_one_writer(cartpole):
    source = FLAGS % ("RWStructuredBuffer", "RWStructuredBuffer", "StructuredBuffer")
    bindings = {**FLAG_BINDINGS, "g_Done": "reset.requested"}
    with pytest.raises(heddle.Error, match=r"both write the flags of reset.requested"):
        cartpole.add_pass(source, language="hlsl", bindings=bindings)


def test_images_are_buffers_too(tmp_path, device):
    source = """
    Buffer<float4> colors; StructuredBuffer<uint> pixels; StructuredBuffer<uint> ids;
    RWBuffer<float3> halves; RWStructuredBuffer<uint> sums;
    [numthreads(32, 1, 1)] void main(uint id : SV_DispatchThreadID) {
        halves[id] = colors[id].bgr;
        sums[id] = (pixels[id] >> 8 & 255) + ids[id];
    }"""
    scene = write_scene(tmp_path, product("Test", [COLOR, IDS], variable(COLOR) + variable(IDS)))
    with heddle.Runtime(scene, 3, device=device, strict=True) as sim:
        colors = random_colors(3, 4, 8)
        sim.feed(COLOR, colors)
        halves = sim.buffer("halves", (4, 8, 3), "float16", per_env=True)
        sums = sim.buffer("sums", (4, 8), "uint32", per_env=True)
        bindings = {"colors": COLOR, "pixels": COLOR, "ids": IDS, "halves": halves, "sums": sums}
        sim.add_pass(source, language="hlsl", bindings=bindings, over=COLOR, stage="after_sensors")
        sim.step()
        ids = sim.tensor(IDS).numpy().reshape(3, 4, 8)
        assert halves.numpy() == pytest.approx(colors[..., 2::-1] / 255, abs=5e-4)
        assert ids.any()
        assert (sums.numpy() == colors[..., 1] + ids).all()
