"""What shaders include and import, their errors, and the cache."""

import logging
import subprocess
import sys

import pytest

import heddle
from support.packages import LFS_POINTER, write_files, zipped
from support.scenes import WORLD, product, shader, variable
from support.shader_passes import empty_runtime, run_shader, shader_text
from support.slang_modules import write_module


@pytest.fixture
def sim(device, tmp_path):
    with empty_runtime(tmp_path, device) as runtime:
        yield runtime


def test_files_are_found_in_order_and_as_people_save_them(sim, tmp_path):
    root = tmp_path / 'my "shaders" $(é) 100%s [1]'
    includes = f"""#include "parts\\outer.hlsli"
        #include "parts/../parts/once.hlsli"
        #include <parts/once.hlsli>
        #include "link.hlsli"
        #include "order.hlsli"
        #include "{tmp_path}/absolute.hlsli"
        #define NAME "physics/core/physics_math.hlsli"
        #include NAME
        #include "include/physics/core/physics_math.hlsli"
        #include <physics_math.hlsli>
        #include "structured_buffer_compat.hlsli"
        import tools.long_name;
        import compiled;"""
    values = "INNER, once(), ORDER, ABSOLUTE, OVERRIDE, imported(), precompiled(), __LINE__"
    body = f"""float v[] = {{{values}, QuaternionConjugate(float4(9, 0, 0, 0)).x}};
        for (int i = 0; i < 9; i++) o[i] = v[i];"""
    files = {
        "own/main.HLSL": "\ufeff" + shader_text(body, includes).replace("\n", "\r\n"),
        "own/parts/outer.hlsli": '\ufeff#include "inner.hlsli"\r\n',
        "own/parts/inner.hlsli": "#define INNER \\\r\n 1",
        "own/inner.hlsli": "#define INNER -1",
        "own/parts/once.hlsli": "#pragma once\nfloat once() { return 2; }",
        "first/order.hlsli": "#define ORDER 3",
        "second/order.hlsli": "#define ORDER -3",
        "second/structured_buffer_compat.hlsli": "#define OVERRIDE 5",
        "second/tools/long-name.slang": "import near; public float imported() { return near(); }",
        "second/tools/near.slang": "public float near() { return 6; }",
    }
    path = write_files(root, files)
    (root / "own/link.hlsli").symlink_to("parts/once.hlsli")
    (tmp_path / "absolute.hlsli").write_text("#define ABSOLUTE 4")
    write_module(root / "first/compiled.slang-module", "public float precompiled() { return 7; }")
    found = run_shader(sim, 9, path=path, include_dirs=[root / "first", root / "second"])
    assert found == [1, 2, 3, 4, 5, 6, 7, 14, -9]


def test_a_module_runs_like_its_source(sim, tmp_path):
    source = shader_text("o[0] = 5 + k;", "uniform float k;", entry="go")
    source += '[shader("raygeneration")] void rays() { o[0] = 1; }'
    path = write_module(tmp_path / "task.slang-module", source)
    assert run_shader(sim, path=path, entry="go", constants={"k": 2}) == [7]
    with pytest.raises(heddle.Error, match=r"no entry point named 'main' \(it has: go, rays\)"):
        run_shader(sim, path=path)
    with pytest.raises(heddle.Error, match="'rays' is a ray-generation shader"):
        run_shader(sim, path=path, entry="rays")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(heddle.Error, match=r"task\.slang-module is not a module that Slang 20"):
        run_shader(sim, path=path, entry="go")


@pytest.mark.parametrize("is_packaged", [True, False])
def test_a_node_finds_its_files_in_a_package_or_through_a_resolver(device, tmp_path, is_packaged):
    source = shader_text(
        "o[0] = GAIN * offset();", '#include "parts/gain.h"\nimport offsets;', "go"
    )
    children = variable("Out", "Node.outputs:Out") + shader("Node", {}, ["Out"], "n/go.slang", "go")
    module = write_module(tmp_path / "offsets.slang-module", "public float offset() { return 3; }")
    files = {
        "scene.usda": f'#usda 1.0\n{WORLD}def Scope "R" {{\n{product("P", ["Out"], children)}}}',
        "n/go.slang": source,
        "n/go.slang.lua": """function go(inputs, outputs)
            outputs.Out = slang.empty({1}, slang.float)
            return slang.compute({bind = {slang.RWStructuredBuffer(outputs.Out)}})
        end""",
        "n/parts/gain.h": '#include "../../gain.h"',
        "gain.h": "#define GAIN 2",
        "n/offsets.slang-module": module.read_bytes(),
    }

    def resolve(uri):
        contents = files[uri.removeprefix("store://host/")]
        return contents.encode() if isinstance(contents, str) else contents

    def run():
        package = write_files(tmp_path, {"scene.usdz": zipped(files)})
        scene = package if is_packaged else "store://host/scene.usda"
        with heddle.Runtime(scene, device=device, resolver=resolve, strict=True) as sim:
            sim.step()
            return sim.tensor("Out").numpy().item()

    assert run() == 6
    files["gain.h"] = "\n#error changed"
    with pytest.raises(heddle.Error, match=r"gain\.h\]?:2:\d+: error: .*changed"):
        run()


INCLUDING = shader_text("", '\n#include "part.hlsli"')
IMPORTING = shader_text("o[0] = f();", "import part;")


@pytest.mark.parametrize(
    ("source", "files", "message"),
    [
        (shader_text("o[0] = oops;", "\n"), {}, r"main\.hlsl:3:\d+: error: undefined .* 'oops'"),
        (INCLUDING, {"part.hlsli": "\n\nfloat f() { return oops; }"}, r"t\.hlsli:3:20: error: "),
        (INCLUDING, {}, r"main\.hlsl:2:10: error: .*'part\.hlsli'"),
        (INCLUDING, {"Part.hlsli": ""}, r"Part\.hlsli"),
        (INCLUDING, {"part.hlsli": "float x;".encode("utf-16")}, "UTF-16"),
        (INCLUDING, {"part.hlsli": LFS_POINTER}, "LFS"),
        (INCLUDING, {"part.hlsli": '#include "part.hlsli"'}, r"part\.hlsli:1:10: error: .*cycl"),
        (IMPORTING, {"part.slang": "module part; float f() { return 1; }"}, "not accessible"),
        (IMPORTING, {"part.slang": "\nfloat f() { return oops; }"}, r"part\.slang:2:20: error: "),
        (IMPORTING, {"part.slang-module": "RIFF"}, r"part\.slang-module is not a module"),
        (shader_text("", entry="blur"), {}, r"no entry point named 'main' \(it has: blur\)"),
        ("", {}, r"no entry point named 'main' \(it has: none\)"),
        ("float4 main(): SV_Target { return 1; }", {}, "'main' returns a value"),
        (shader_text("", "#define F a = 1\nstruct S { int a; void f() { F; } };"), {}, "mutating"),
        (
            shader_text("o[0] = f();", 'float f() { __intrinsic_asm "not_in_cuda()"; }'),
            {},
            r"(?s)uses something that Heddle lacks.*main\.hlsl.2\b.*not_in_cuda",
        ),
    ],
)
def test_errors_name_the_users_line_on_every_attempt(sim, tmp_path, source, files, message):
    path = write_files(tmp_path / 'a "b"', {"main.hlsl": source, **files})
    for _ in range(2):
        with pytest.raises(heddle.Error, match=message) as caught:
            run_shader(sim, path=path)
        assert caught.value.status == "compile"


RAYS = """RaytracingAccelerationStructure scene; RWTexture2D<float> o; struct Hit { float t; };
[shader("raygeneration")] void main() {
    Hit hit = {0};
    TraceRay(scene, 0, 255, 0, 0, 0, RayDesc(float3(0), 0, float3(1), 1), hit);
    o[DispatchRaysIndex().xy] = hit.t;
}"""


@pytest.mark.parametrize(
    ("source", "entry", "status", "message"),
    [
        ('[shader("raygeneration")] void main() {}', "main", "unsupported", "ray-generation"),
        (RAYS, "main", "unsupported", "'main' is a ray-generation shader"),
        ('[shader("vertex")] void main() {}', "main", "unsupported", "is not a compute shader"),
        (shader_text(""), "main()", "argument", "not an identifier; set entry"),
        (shader_text("", '#include "scene.usda"'), "main", "compile", "<source>:1:10: .*not found"),
    ],
)
def test_what_cannot_run_is_refused(sim, tmp_path, monkeypatch, source, entry, status, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(heddle.Error, match=message) as caught:
        run_shader(sim, source=source, language="slang", entry=entry)
    assert caught.value.status == status


def test_warnings_are_logged_and_are_not_among_the_errors(sim, caplog):
    caplog.set_level(logging.INFO, "heddle")
    narrowing = "int k = o[0] + 2.5; o[0] = k;"
    assert run_shader(sim, source=shader_text(narrowing), language="hlsl") == [2]
    warnings = [line for line in caplog.messages if "warning" in line]
    assert len(warnings) == 1
    assert warnings[0].startswith("<source>:2:")
    assert "\n" not in warnings[0]
    assert sim.diagnostics() == []
    with pytest.raises(heddle.Error, match="oops") as caught:
        run_shader(sim, source=shader_text(narrowing + "oops;"), language="hlsl")
    assert "warning" not in str(caught.value)


@pytest.fixture
def lower(build_folder, tmp_path, monkeypatch):
    """Gives a new process's kernel for main.hlsl, and whether it loaded the compiler."""
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(tmp_path / "cache"))

    def run(*folders, kind="pass", entry="main"):
        command = [build_folder / "tests/compile_shader", kind, "main.hlsl", entry, *folders]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return result.stdout, "compiling main.hlsl" in result.stderr

    return run


def test_the_cache_follows_every_search_and_survives_damage(lower, tmp_path):
    def answer(*folders, **options):
        kernel, is_compiled = lower(*folders, **options)
        return next(n for n in range(1, 9) if f"{n}234.0f" in kernel), is_compiled

    source = shader_text("o[0] = ANSWER;", '#define NAME "answer.h"\n#include NAME')
    source += "[numthreads(1, 1, 1)] void other() { o[0] = 8234; }"
    answers = {f"{folder}/answer.h": f"#define ANSWER {folder}234" for folder in "12"}
    write_files(tmp_path, {"main.hlsl": source, **answers})
    assert answer("1") == (1, True)
    assert answer("1") == (1, False)
    assert answer("2") == (2, True)
    assert answer("1", entry="other") == (8, True)
    assert answer("1", kind="node") == (1, True)
    write_files(tmp_path, {"1/answer.h": "#define ANSWER 3234"})
    assert answer("1") == (3, True)
    nearer = write_files(tmp_path, {"answer.h": "#define ANSWER 4234"})
    assert answer("1") == (4, True)
    nearer.unlink()
    assert answer("1") == (3, True)
    for entry in (tmp_path / "cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:-99] + b"\x55" * 99)
    assert answer("1") == (3, True)
    assert answer("1") == (3, False)


def test_a_cache_that_cannot_be_written_only_costs_time(lower, tmp_path, monkeypatch):
    path = write_files(tmp_path, {"main.hlsl": shader_text("o[0] = 1;")})
    expected = lower()
    monkeypatch.setenv("HEDDLE_CACHE_DIR", str(path / "cache"))
    assert lower() == expected


CHILD = """
import sys
from pathlib import Path
from support.shader_passes import empty_runtime, run_shader
Path(sys.argv[1]).mkdir()
with empty_runtime(Path(sys.argv[1]), sys.argv[2]) as sim:
    print(*run_shader(sim, path=sys.argv[3], constants={"gain": 3, "offsets": [1, 2]}))
print("libslang" in Path("/proc/self/maps").read_text(), "slangpy" in sys.modules)
"""


def test_processes_share_the_cache_and_a_warm_one_does_not_load_slang(tmp_path, device):
    before = f'#include "two.h"\ncbuffer C {{ float gain; float offsets[2]; }} // {device}'
    source = shader_text("o[0] = TWO * gain + offsets[1];", before)
    path = write_files(tmp_path, {"main.hlsl": source, "two.h": "#define TWO 2"})

    def start(name):
        command = [sys.executable, "-c", CHILD, tmp_path / name, device, path]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    cold = [child.communicate()[0].split() for child in [start("a"), start("b")]]
    assert [output[0] for output in cold] == ["8.0", "8.0"]
    assert ["8.0", "True", "False"] in cold
    assert start("c").communicate()[0].split() == ["8.0", "False", "False"]
