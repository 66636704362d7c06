"""Runs a converter in a child process, and keeps the result under a hash of all that went in."""

import atexit
import contextlib
import functools
import hashlib
import json
import logging
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from heddle._error import Error
from heddle.convert._model import Model, Packages, read_model

_CHILD = Path(__file__).parent / "child"
_MARK = "Converted by heddle.convert"
LIMP = "a URDF has no gains, so its joints are limp and ignore their targets"


class Options(NamedTuple):
    floating: bool = False
    stiffness: float = 0.0
    damping: float = 0.0


class Conversion(NamedTuple):
    scene: Path
    needs_gains: bool

    @property
    def parts(self) -> Path:
        """The folder of all that the scene refers to."""
        return self.scene.with_suffix(".parts")

    def warnings(self) -> list[str]:
        return list(json.loads((self.scene.parent / "warnings.json").read_bytes()))

    def may_replace(self, other: Path) -> bool:
        with other.open("rb") as file:
            return _MARK.encode() in file.read(1024)


def _interpreter() -> tuple[str, ...]:
    # Another environment must not see this one's PYTHONPATH.
    chosen = os.environ.get("HEDDLE_CONVERTER_PYTHON")
    return (chosen, "-E") if chosen else (sys.executable,)


def _run_child(interpreter: tuple[str, ...], *arguments: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            [*interpreter, "-B", "-Wignore", "-Xutf8", str(_CHILD / "main.py"), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise Error(
            f"{interpreter[0]} cannot be run ({error.strerror}); set HEDDLE_CONVERTER_PYTHON to a "
            "Python that has the converters",
            "unavailable",
        ) from None


@functools.cache
def _versions(interpreter: tuple[str, ...], language: str) -> str:
    answer = _run_child(interpreter, "versions", language)
    if answer.returncode:
        raise Error(answer.stderr.strip(), "unavailable")
    return answer.stdout


def _key(model: Model, name: str, options: Options) -> str:
    digest = hashlib.sha256(
        ascii((_versions(_interpreter(), model.language), name, options)).encode()
    )
    for path in [*sorted(_CHILD.glob("*.py")), *model.files]:
        try:
            content = path.read_bytes() if path.is_file() else b""
        except (OSError, ValueError):
            content = b""
        digest.update(hashlib.sha256(content).digest())
    return digest.hexdigest()[:32]


@functools.cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="heddle-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _cache_folder() -> Path:
    """Within the folder of compiled kernels."""
    places = {"HEDDLE_CACHE_DIR": "", "XDG_CACHE_HOME": "heddle", "HOME": ".cache/heddle"}
    for variable, below in places.items():
        if os.environ.get(variable):
            return Path(os.environ[variable], below, "models").absolute()
    return _temporary_folder()


def _writable(folder: Path) -> Path:
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if folder.is_dir() and os.access(folder, os.W_OK) else _temporary_folder()


def _make(path: Path, model: Model, options: Options, scene: Path) -> None:
    """Others see the scene's folder whole, or not at all."""
    logging.getLogger("heddle").info("converting %s to USD", path)
    with tempfile.TemporaryDirectory(dir=scene.parent.parent, prefix="unfinished-") as work:
        draft = Path(work, "draft", scene.name)
        draft.parent.mkdir()
        job = {
            "source": str(path.absolute()),
            "scene": str(draft),
            "mark": _MARK,
            "packages": model.packages,
            **options._asdict(),
        }
        answer = _run_child(_interpreter(), "convert", model.language, json.dumps(job))
        if answer.returncode:
            reason = answer.stderr.strip() or f"the converter ended with {answer.returncode}"
            raise Error(f"{path} cannot be converted: {reason}", "scene")
        try:
            draft.parent.rename(scene.parent)
        except OSError:
            # Either another process was first, or these are the remains of a deleted entry.
            if not scene.is_file():
                shutil.copytree(draft.parent, scene.parent, dirs_exist_ok=True)


def convert(path: Path, packages: Packages, options: Options) -> Conversion:
    if not all(math.isfinite(gain) and gain >= 0 for gain in (options.stiffness, options.damping)):
        raise Error("stiffness and damping must be finite, and not negative")
    options = Options(bool(options.floating), float(options.stiffness), float(options.damping))
    model = read_model(path, packages)
    if model.language != "urdf" and options != Options():
        raise Error(f"{path} is MJCF; floating, stiffness and damping are only for URDF")
    name = re.sub(r"[^\w-]", "_", path.stem) + ".usda"
    entry = Path(_key(model, name, options), name)
    scene = _cache_folder() / entry
    if not os.path.isfile(scene):
        scene = _writable(_cache_folder()) / entry
    if not os.path.isfile(scene):
        _make(path, model, options, scene)
    return Conversion(scene, model.needs_gains)
