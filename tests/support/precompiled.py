"""Precompiled kernels, made with NVRTC and nvcc."""

import ctypes
import functools
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import heddle
from support.scenes import shader


def component(name):
    return next(piece for piece in heddle.survey() if piece.name == name)


def architecture():
    """The first GPU's, or else an H100's."""
    found = re.search(r"sm_(\d+)", component("GPU").detail)
    return int(found[1]) if found else 90


@functools.cache
def compile_cuda(source, target, *options):
    """PTX for a target such as "compute_75", and a cubin for one such as "sm_90"."""
    if not component("NVRTC").found:
        pytest.skip("no NVRTC")
    nvrtc = ctypes.CDLL(component("NVRTC").detail.split(" at ", 1)[1])
    program, size = ctypes.c_void_p(), ctypes.c_size_t()

    def fetch(name):
        getattr(nvrtc, f"nvrtcGet{name}Size")(program, ctypes.byref(size))
        data = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{name}")(program, data)
        return data.raw

    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"kernel.cu", 0, None, None)
    words = [f"-arch={target}", f"-I{component('CUDA headers').detail}", *options]
    listed = (ctypes.c_char_p * len(words))(*(word.encode() for word in words))
    assert nvrtc.nvrtcCompileProgram(program, len(words), listed) == 0, fetch("ProgramLog")
    code = fetch("PTX" if target.startswith("compute") else "CUBIN")
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return code


@functools.cache
def make_fatbin(source, is_packed):
    """A cubin and compressed PTX; or if it is packed, both compressed."""
    homes = [os.environ.get("CUDA_HOME", ""), os.environ.get("CUDA_PATH", ""), "/usr/local/cuda"]
    folders = [os.environ["PATH"], *(f"{home}/bin" for home in homes if home)]
    nvcc = shutil.which("nvcc", path=os.pathsep.join(folders)) or pytest.skip("no nvcc")
    options = [f"-arch=sm_{architecture()}", *(["-Xfatbin=-compress-all"] if is_packed else [])]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.cu").write_text(source)
        subprocess.run([nvcc, "--fatbin", *options, "kernel.cu"], cwd=folder, check=True)
        return Path(folder, "kernel.fatbin").read_bytes()


def build(source, form):
    """The file name and contents for "cu", "ptx", "cubin", "fatbin" or "packed", a fatbin."""
    if form in ("fatbin", "packed"):
        return "kernel.fatbin", make_fatbin(source, form == "packed")
    if form == "cu":
        return "kernel.cu", source.encode()
    target = "compute_75" if form == "ptx" else f"sm_{architecture()}"
    return f"kernel.{form}", compile_cuda(source, target)


def write_node(folder, name, code, script, ports="", outputs=("Out",), function="kernel"):
    """A Shader, whose file's path is returned."""
    (folder / name).write_bytes(code)
    (folder / f"{name}.lua").write_text(script)
    path = folder / "Node.usda"
    path.write_text("#usda 1.0\n" + shader("Node", {}, outputs, name, function, ports))
    return path
