"""Finding the Slang compiler, and our declarations of its interface."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.shader_passes import shader_text
from support.slang_modules import library_path

REPOSITORY = Path(__file__).resolve().parents[2]
PACKAGES = "lib/python3.12/site-packages"
NAME = "libslang-compiler.so.0.1"


@pytest.fixture
def installed(build_folder, tmp_path):
    """A folder with the command in it as pip --target lays it out, which sees no other Slang."""
    package = tmp_path / "target/heddle"
    shutil.copytree(build_folder / "lib", package / "lib", symlinks=True)
    shutil.copytree(build_folder / "bin", package / "bin")
    return package


def doctor(package, **settings):
    output = subprocess.check_output([package / "bin/heddle", "doctor"], env=settings, text=True)
    return re.search(r"^Slang +(.*)", output, re.MULTILINE)[1]


@pytest.mark.parametrize(
    ("setting", "value", "folder"),
    [
        ("UNUSED", "", "target/slangpy"),
        ("UNUSED", "", f"target/heddle/{PACKAGES}/slangpy"),
        ("PYTHONPATH", "/absent::{}/path", "path/slangpy"),
        ("VIRTUAL_ENV", "{}/a [venv]", f"a [venv]/{PACKAGES}/slangpy"),
        ("CONDA_PREFIX", "{}/conda", f"conda/{PACKAGES}/slangpy"),
        ("HOME", "{}", f".local/{PACKAGES}/slangpy"),
        ("PATH", "{}/venv/bin", f"venv/{PACKAGES}/slangpy"),
        ("PATH", "{}/sdk/bin", "sdk/lib"),
        ("LD_LIBRARY_PATH", "{}/libraries", "libraries"),
        ("HEDDLE_SLANG", "{}/anywhere/" + NAME, "anywhere"),
    ],
)
def test_where_it_is_found(installed, tmp_path, setting, value, folder):
    for made in (folder, "venv/bin", "sdk/bin"):
        (tmp_path / made).mkdir(parents=True, exist_ok=True)
    (tmp_path / folder / NAME).symlink_to(library_path())
    line = doctor(installed, **{setting: value.format(tmp_path)})
    assert re.fullmatch(rf"found +20\d\d\.[\d.]+ at {re.escape(str(library_path()))}", line)


def test_without_it_the_cure_is_given(installed, build_folder, tmp_path):
    cure = "pip install 'heddle-sim[slang]'"
    assert re.match("not found .*Slang, which compiles", doctor(installed))
    assert cure in doctor(installed)
    shader = tmp_path / "main.hlsl"
    shader.write_text(shader_text(""))
    others = {
        "absent": "is not a file",
        shader: "is not Slang 20",
        installed / "lib/libheddle.so": "it lacks sp",
    }
    for path, message in others.items():
        assert message in doctor(installed, HEDDLE_SLANG=path)
        command = [build_folder / "tests/compile_shader", "pass", shader, "main"]
        result = subprocess.run(command, env={"HEDDLE_SLANG": path}, capture_output=True, text=True)
        assert result.returncode == 1
        assert message in result.stdout
        assert cure in result.stdout


def test_the_extra_and_the_setup_script_pin_one_version():
    pinned = (REPOSITORY / "scripts/requirements/slang.txt").read_text().split()[-1]
    assert f'slang = ["{pinned}"]' in (REPOSITORY / "pyproject.toml").read_text()


FACTS = {
    "RESULT_NOT_IMPLEMENTED": "SLANG_E_NOT_IMPLEMENTED",
    "RESULT_NO_INTERFACE": "SLANG_E_NO_INTERFACE",
    "RESULT_NOT_FOUND": "SLANG_E_NOT_FOUND",
    "TARGET_HLSL": "SLANG_HLSL",
    "TARGET_SPIRV": "SLANG_SPIRV",
    "TARGET_CUDA": "SLANG_CUDA_SOURCE",
    "SOURCE_SLANG": "SLANG_SOURCE_LANGUAGE_SLANG",
    "SOURCE_HLSL": "SLANG_SOURCE_LANGUAGE_HLSL",
    "SOURCE_CUDA": "SLANG_SOURCE_LANGUAGE_CUDA",
    "MATRIX_ROW_MAJOR": "SLANG_MATRIX_LAYOUT_ROW_MAJOR",
    "MATRIX_COLUMN_MAJOR": "SLANG_MATRIX_LAYOUT_COLUMN_MAJOR",
    "ENTRY_COMPUTE": "SLANG_STAGE_COMPUTE",
    "ENTRY_RAY_GENERATION": "SLANG_STAGE_RAY_GENERATION",
    "FLAG_NO_CODE": "SLANG_COMPILE_FLAG_NO_CODEGEN",
    "PATH_IS_FILE": "SLANG_PATH_TYPE_FILE",
    "SCALAR_IS_VOID": "SLANG_SCALAR_TYPE_VOID",
    "SLOT_RELEASE": "slot(&ISlangUnknown::release)",
    "BLOB_DATA": "slot(&ISlangBlob::getBufferPointer)",
    "BLOB_SIZE": "slot(&ISlangBlob::getBufferSize)",
    "GLOBAL_SESSION_SET_PRELUDE": "slot(&IGlobalSession::setLanguagePrelude)",
    "SESSION_COMPOSE": "slot(&ISession::createCompositeComponentType)",
    "SESSION_LOAD_MODULE": "slot(&ISession::loadModuleFromIRBlob)",
    "COMPONENT_LAYOUT": "slot(&IComponentType::getLayout)",
    "COMPONENT_CODE": "slot(&IComponentType::getEntryPointCode)",
    "COMPONENT_LINK": "slot(&IComponentType::link)",
    "MODULE_ENTRY_COUNT": "slot(&IModule::getDefinedEntryPointCount)",
    "MODULE_ENTRY_AT": "slot(&IModule::getDefinedEntryPoint)",
    "MODULE_CHECK_ENTRY": "slot(&IModule::findAndCheckEntryPoint)",
}

COMPARISON = """
#include <cassert>
#include <cstring>
#include <type_traits>
#include <slang.h>
#include "compile/shader/slang_abi.h"
using namespace slang;

// A pointer to a virtual function starts with its offset in the table, plus 0 or 1.
template <class Method> long slot(Method method) {
    long offset;
    memcpy(&offset, &method, sizeof offset);
    return offset / sizeof(void *);
}

template <class T> constexpr int width = sizeof(T) + 100 * std::is_pointer_v<T>;
template <> constexpr int width<void> = 0;
template <class R, class... A, class S, class... B> constexpr bool alike(R (*)(A...), S (*)(B...)) {
    return width<R> == width<S> && ((width<A> == width<B>) && ...);
}
#define COMPARE(member, symbol, result, parameters) \\
    static_assert(alike((result(*) parameters)nullptr, symbol), #symbol);
SLANG_FUNCTIONS(COMPARE)
"""


def test_declarations_match_slang_h(tmp_path):
    checks = "".join(f"assert((long){ours} == (long){real});\n" for ours, real in FACTS.items())
    (tmp_path / "main.cpp").write_text(f"{COMPARISON}\nint main() {{ {checks} }}")
    folder = library_path().parent
    includes = [f"-I{path}" for path in (REPOSITORY / "src", folder / "include")]
    command = ["c++", "-std=c++17", *includes, f"-I{folder.parent}/include", "main.cpp"]
    subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)


THREADS_AND_FORK = """
import os, sys, threading
from pathlib import Path
import heddle
from support.shader_passes import empty_runtime, run_shader, shader_text

def fail(sim, name):
    try:
        run_shader(sim, source=shader_text(f"o[0] = {name};"), language="hlsl")
    except heddle.Error as error:
        return f"undefined identifier '{name}'" in str(error)

sims = [empty_runtime(Path(sys.argv[1]), "cpu") for _ in range(4)]
results = [fail(sims[0], "first")]
work = lambda n: results.extend([fail(sims[n], f"name{n}_{k}") for k in range(5)])
threads = [threading.Thread(target=work, args=(n,)) for n in range(3)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
if (child := os.fork()) == 0:
    os._exit(0 if fail(sims[3], "child") else 1)
print(results == [True] * 16, os.waitpid(child, 0)[1])
"""


def test_threads_and_forked_children_use_one_compiler(tmp_path):
    command = [sys.executable, "-W", "ignore", "-c", THREADS_AND_FORK, tmp_path]
    assert subprocess.check_output(command, text=True, timeout=300).split() == ["True", "0"]
