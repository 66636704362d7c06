"""HLSL that its own compilers take, and that Slang takes only with help."""

import numpy as np
import pytest

import heddle
from support.shader_passes import empty_runtime, run_shader, shader_text


@pytest.fixture
def sim(device, tmp_path):
    with empty_runtime(tmp_path, device) as runtime:
        yield runtime


def check(sim, before, cases):
    """Each case is statements that end with a value for `r`, and that value."""
    body = "".join(
        f"{{ float r = 0; {statements}; o[{index}] = r; }}\n"
        for index, statements in enumerate(cases)
    )
    found = run_shader(sim, len(cases), source=shader_text(body, before), language="hlsl")
    assert dict(zip(cases, found, strict=True)) == cases


def test_everyday_habits(sim):
    before = """
        #pragma once
        #pragma warning(disable: 3557)
        typedef float3 Point;
        using Pair = float2;
        enum Kind { First, Second = 3 };
        static const float3 corners[2] = {1, 2, 3, 4, 5, 6};
        static float counter = 3;
        namespace tools { void add(inout Point p, out float w, in float x) { p += x; w = 1; } }
        struct Box { float a; int b; float twice() { return 2 * a; } };
        class Cell { float a; float get() const { return a; } };
        enum class Mode { Off, On };
        // unsigned int and 1h in a comment, and an "open string
    """
    tenth = float(np.float32(0.1))
    cases = {
        "for (int i = 0; i < 3; i++) r++; for (uint i = 0; i < 4; i++) r++": 7,
        "int i = 9; [unroll] for (int i = 0; i < 3; i++) {} r = i": 9,
        "[loop] [allow_uav_condition] for (int i = 0; i < 5; i++) [branch] if (i) r += i": 10,
        "half h = 2049; min16float2 m = h; r = m.y": 2049,
        "float16_t h = float16_t(2048.5); r = h": 2048,
        "r = 0.1h": tenth,
        "r = 1e-1H": tenth,
        "min16uint u = 65536; min12int i = 70000; r = u + i": 135536,
        "unsigned int u = -1; unsigned  int2 v = u; dword d = v.y; r = d > 0": 1,
        "int k = Second; r = k + (First == 0)": 4,
        "Pair p = float2(1, 2); r = p.y + corners[1].y + counter++": 10,
        "Point p = 1; float w; tools::add(p, w, 2); r = p.z + w": 4,
        "precise float a = 2; Box b = (Box)0; b.a = a; r = b.twice()": 4,
        "float2 a = {1, -1}; r = dot(a > 0 && a < 2 ? 5 : 7, float2(1, 10))": 75,
        "float2x2 m = {1, 2, 3, 4}; r = m._21 * 10 + m._m01": 32,
        "unsigned u = 5; r = (u * 2654435761) >> 24": 5 * 2654435761 % 2**32 >> 24,
        "uint u = 5; r = (u - 3000000000) >> 24": (5 - 3000000000) % 2**32 >> 24,
        "int64_t i = -3000000000; r = -2147483648; r += i < 0 ? r : 0": -(2**32),
        "Box b = (Box)0.0f, c = {1, 2}; b = b.b ? (Box)b : (Box)c; r = b.b": 2,
        "Cell c; c.a = 2; r = c.get() + int(Mode::On)": 3,
    }
    check(sim, before, cases)


def test_vectors_are_shortened(sim):
    before = """static const float4 v = float4(1, 2, 3, 4); static const uint3 id = uint3(5, 6, 7);
        float last(float3 a) { return a.z; } float3 head() { return v; }"""
    cases = {
        "float3 a = v; r = a.z": 3,
        "int2 p = id; float2 q = id; r = p.y + q.x": 11,
        "r = last(v) + head().y": 5,
        "r = ((float3)v).z + (float)v + (int)id": 9,
        "float3 a = v.zyx * v; a -= v; r = dot(a, float3(1, 10, 100))": 22,
        "float2 a = id * v.xy; r = a.y": 12,
        "float3 list[2] = {v.xyz, head()}; r = list[0].y": 2,
        "for (int i = 0; i < 2; i++) r++; for (int i = 0; i < 2; i++) r++": 4,
    }
    check(sim, before, cases)


def test_what_slang_refuses_is_mended(sim):
    before = """static float4 v = float4(1, 2, 3, 4); static uint3 id = uint3(5, 6, 7);
        float twice(float x) { return 2 * x; } float second() { return v.yz; }
        const uint N = 2, M = N + 1; /* \u00e9 */ const float six = twice(M);
        groupshared float tile[N];
        enum Flag { A = 1, B = 2 }; enum { Seven = 7 };
        struct Random {
            uint state;
            void step() { state = 3 * state + 1; }
            uint next() { if (state) { step(); } return state++; }
            uint peek() { return state; }
        };
        struct Agent { Random random; uint act() { return random.next(); } };
        static const Random fixed = {9};"""
    cases = {
        "Agent a = {{1}}; r = a.act(); r += 10 * a.act() + fixed.peek()": 173,
        "tile[1] = six; r = tile[1] + M": 9,
        "uint i = id; float a = v * 3, b = -v.wz; r = i + a + b": 4,
        "r = twice(v.zw) + second(); r += v.wx": 12,
        "float list[2] = {8, 9}; r = list[id - 4]": 9,
        "r = dot(v, v.xyz) + min(max(v, v.zyx), v.wz).y + lerp(v, v.zyx, 0.5).x": 18,
        "float3x3 m = float4x4(v, v, 2 * v, v); r = m._m21 + mul(m, v).x": 18,
        "r = mul(float4x4(v, v, v, 2 * v), v.xyz).w + mul(v.xyz, float4x4(v, v, v, v)).w": 52,
        "r = float3x3(v, v.xy, 7, id.xy)._m21 * 10 + float2x2(1, v.xyz)._m10": 52,
        "r = float3x3(v.xyz, v.zyx, 0, 0, 8)._m22": 8,
        "bool b = false; b += 1; r = b; b -= 1; r += 2 * b": 1,
        "uint flags = A | B; r = Seven; r += flags + (flags - 1 == Flag::B)": 11,
        "uint u = id.x; u *= 0.5; int i = id.x; i -= v.x / 2; r = 10 * u + i": 24,
        "int2 i = id.xy; i *= v.xy / 4; i /= 0.5; r = i.y": 6,
        "uint u = id.z; u += 1ull << 33; r = u": 7,
    }
    check(sim, before, cases)


def test_function_templates(sim):
    before = """template<typename T> T square(T x) { return x * x; }
        template <class T, typename U>
        T blend(T a, T b, U t) {
            return square(a) * (1 - t) + b * t; // on several lines
        }
        template<typename T> void trade(inout T a, inout T b) { T t = a; a = b; b = t; }
        template<typename T> T last(vector<T, 2> x) { return x.y; }
        template<typename T> T at(RWStructuredBuffer<T> from, uint i) { return from[i]; }
        struct S { float a; };"""
    cases = {
        "r = square(3) / 2 + square(1.5) + square(float2(1, 4)).y": 22.25,
        "r = square<float>(3) / 2 + square(square(2))": 20.5,
        "r = blend(float2(1, 3), float2(2, 5), 0.5).y + last(int2(1, 7)) / 2": 10,
        "S a = {1}, b = {2}; trade(a, b); r = 10 * a.a + b.a + at(o, 2)": 31,
    }
    check(sim, before, cases)


@pytest.mark.parametrize("language", ["hlsl", "slang"])
def test_system_values_may_come_in_a_struct(sim, language):
    source = """struct Inputs { uint3 id : SV_DispatchThreadID; uint lane : SV_GroupIndex; };
        RWStructuredBuffer<float> o;
        [numthreads(2, 2, 1)] void main(in Inputs given, uint3 group : SV_GroupID) {
            o[given.lane] = 10 * given.id.y + given.id.x + group.x;
        }"""
    assert run_shader(sim, 4, source=source, language=language) == [0, 1, 10, 11]


def test_the_buffer_macros_are_mended_and_blamed_where_they_are_used(sim):
    before = '#include "structured_buffer_compat.hlsli"\nStructuredBuffer<float> fixed;'
    body = """float2 v = float2(3, 4); CRESSIM_SB_STORE(o, uint2(0, 1), v);
        CRESSIM_SB_STORE(o, v.x - 2, CRESSIM_SB_LOAD(o, min(0, 1)) + v.yx);"""
    assert run_shader(sim, 2, source=shader_text(body, before), language="hlsl") == [3, 7]
    source = shader_text("\nCRESSIM_SB_STORE(fixed, 0, 1);", before)
    with pytest.raises(heddle.Error, match=r"below\n<source>:4:\d+: error: .*l-value"):
        run_shader(sim, source=source, language="hlsl")


def test_a_comment_may_be_in_another_encoding(sim, tmp_path):
    path = tmp_path / "old.hlsl"
    path.write_bytes(shader_text("/*\xe9*/ o[0] = 1; // caf\xe9\no[0] = 2;\n").encode("latin-1"))
    assert run_shader(sim, path=path) == [2]


def test_includes_are_mended_and_keep_their_lines(sim, tmp_path):
    part = tmp_path / "part.hlsli"
    source = shader_text("S s = {1}; s.add(); o[0] = s.a;", '#include "part.hlsli"')
    options = {"source": source, "language": "hlsl", "include_dirs": [tmp_path]}
    part.write_text("const float k = 2;\nstruct S { float a; void add() { a += k; } };")
    assert run_shader(sim, **options) == [3]
    part.write_text(part.read_text() + "\nfloat f() { return oops; }")
    with pytest.raises(heddle.Error, match=r"below\n\S*part\.hlsli:3:20: error: [^\n]*'oops'.$"):
        run_shader(sim, **options)


def test_load_takes_an_offset(sim):
    before = "Texture2DArray<float> layers; Texture2D<float> image;"
    body = "o[0] = layers.Load(int4(1, 1, 1, 0), int2(1, -1)) + image.Load(0, int2(0, 1)) / 10;"
    texels, output = sim.buffer("texels", (2, 2, 3)), sim.buffer("o", (1,))
    texels.write(np.arange(12, dtype=np.float32).reshape(2, 2, 3))
    image = heddle.PassBinding(texels, layer_count=1)
    bindings = {"layers": texels, "image": image, "o": output}
    sim.add_pass(shader_text(body, before), language="hlsl", bindings=bindings).run()
    assert output.numpy()[0] == pytest.approx(8.3)


def test_flat_bytes_take_vectors(sim):
    raw, output = sim.buffer("raw", (32,), "uint8"), sim.buffer("o", (1,))
    raw.write(np.arange(8, dtype=np.float32).view(np.uint8))
    source = shader_text("o[0] = raw[1].z;", "StructuredBuffer<float4> raw;")
    sim.add_pass(source, language="hlsl", bindings={"raw": raw, "o": output}, over=raw).run()
    assert output.numpy()[0] == 6


@pytest.mark.parametrize(
    ("before", "body", "cure"),
    [
        ("", "o[0] = ddx(o[1]);", "QuadReadAcrossX"),
        ("", "o[0] = float1x2(1, 2)[0][1];", "use a vector"),
        ("", "o[0] = any((float3)o[0] < (float2)1);", "swizzle them to one length"),
        ("template<typename T> struct S { T a; };", "", "an overload for each type"),
        ("struct S { int f(); }; int S::f() { return 1; }", "", "inside its struct"),
        ("struct S { S operator+(S b) { return b; } };", "S s; s = s + s;", "outside its struct"),
        ("", "o[0] = " + "(" * 300, "more than 256 deep"),
        ("struct S { float a, b; };", "S s = (S)1; o[0] = s.b;", "only 0 can be cast"),
        ("struct S { float a, b; };", "o[0] = ((S)float2(1, 2)).b;", "only 0 can be cast"),
        ("", "float a[1 << 27]; a[int(o[0])] = 1; o[0] = a[int(o[1])];", "512 KiB at most"),
    ],
    ids=lambda words: words[:20],
)
def test_what_is_missing_has_a_cure(sim, before, body, cure):
    with pytest.raises(heddle.Error, match=cure):
        run_shader(sim, source=shader_text(body, before), language="hlsl")


def test_a_loop_variable_may_outlive_its_loop(sim):
    check(sim, "const int n = 5;", {"for (int i = 0; i < n; i++) {} r = i": 5})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("S s = {(float4)o[0] * v}; o[0] = s.b;", "<source>:2:.*in braces fills one member"),
        ("S list[1] = {{v}}; o[0] = list[0].b;", "<source>:2:.*in braces fills one member"),
        ("float2 list[2] = {v}; o[0] = list[1].x;", "<source>:2:.*in braces fills one member"),
        ("float a = v; S s = {v}; o[0] = a;", "<source>:2:.*in braces fills one member"),
    ],
)
def test_no_shortening_gives_another_result_than_hlsl(sim, body, message):
    before = "struct S { float3 a; float b; }; static const float4 v = 1;"
    with pytest.raises(heddle.Error, match=message):
        run_shader(sim, source=shader_text(body, before), language="hlsl")


def test_pack_matrix_holds_from_its_line_on(sim):
    before = """StructuredBuffer<float2x2> a : register(t0);
        #pragma pack_matrix( row_major )
        StructuredBuffer<float2x2> b : register(t1, space1);
        struct S { column_major half2x2 m; }; StructuredBuffer<S> c;
        #if 0
        #pragma pack_matrix(column_major)
        #endif
        StructuredBuffer<matrix<float, 2, 2> > d;
        #pragma pack_matrix(column_major)
        globallycoherent RWStructuredBuffer<float2x2> e : register(u0);"""
    body = """float2x2 m[] = {a[0], b[0], c[0].m, d[0], e[0], mul(b[0], float2x2(0, 1, 1, 0))};
        for (int i = 0; i < 6; i++) o[i] = m[i][0][1];"""
    bindings = {name: sim.buffer(name, (4,), "float32") for name in "abcde"}
    for buffer in bindings.values():
        buffer.write(np.float32([10, 11, 12, 13]))
    output = bindings["o"] = sim.buffer("o", (6,), "float32")
    sim.add_pass(shader_text(body, before), language="hlsl", bindings=bindings, groups=1).run()
    assert output.numpy().tolist() == [12, 11, 12, 11, 12, 10]


def test_packoffset_places_constants(sim):
    before = "cbuffer C : register(b0) { float a : packoffset(c1.y); float2 b : packoffset(c0.z); }"
    source = shader_text("o[0] = a; o[1] = b.x;", before)
    constants = np.arange(8, dtype=np.float32).tobytes()
    assert run_shader(sim, 2, source=source, language="hlsl", constants=constants) == [5, 2]
