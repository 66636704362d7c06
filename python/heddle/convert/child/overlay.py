"""The layer that lies over a converter's output, and adds what that leaves out."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pxr import Sdf, Usd, UsdPhysics

Job = dict[str, Any]

# USD takes a mass of 0 as unset, and would make one up. In kg, and kg m².
TOKEN_MASS, TOKEN_INERTIA = 1e-6, 1e-10


def parts_folder(job: Job) -> str:
    return str(Path(job["scene"]).with_suffix(".parts"))


def open_over(job: Job, converted: str) -> Any:
    """A stage whose edits go to the job's scene."""
    below = Path(converted).rename(Path(converted).with_name("model.usda"))
    layer = Sdf.Layer.CreateNew(job["scene"])
    layer.documentation = job["mark"]
    layer.subLayerPaths.append(f"./{below.parent.name}/{below.name}")
    stage = Usd.Stage.Open(layer)
    root = Sdf.Layer.FindOrOpen(str(below)).pseudoRoot
    for key in ("defaultPrim", "upAxis", "metersPerUnit", "kilogramsPerUnit"):
        stage.SetMetadata(key, root.GetInfo(key))
    return stage


def source_name(prim: Any) -> str:
    """The name in the model, which may be no valid name for a prim."""
    return str(prim.GetDisplayName() or prim.GetName())


def set_mass(prim: Any, mass: float, inertia: Any) -> Any:
    api = UsdPhysics.MassAPI.Apply(prim)
    api.CreateMassAttr(mass or TOKEN_MASS)
    api.CreateDiagonalInertiaAttr(tuple(float(moment) or TOKEN_INERTIA for moment in inertia))
    if prim.GetAttribute("newton:inertia").HasAuthoredValue():
        prim.GetAttribute("newton:inertia").Block()
    return api


def _messages(log: bytes) -> list[str]:
    """One for each line, without the place in the converter's code."""
    lines = log.decode(errors="replace").splitlines()
    lines = [line for line in lines if not line.startswith("Status") and "deprecated" not in line]
    place = re.compile(r"^[\w ()]+: in .*? -- |^Warning: ")
    # A flaw that is on many lines is told once.
    first: dict[str, str] = {}
    for message in filter(None, (place.sub("", line).strip() for line in lines)):
        first.setdefault(re.sub(r"\(line: \d+\)", "", message), message)
    return list(first.values())


def run(convert: Callable[[Job], Any], job: Job) -> None:
    """The converters' libraries write their warnings straight to the standard error."""
    stage, failure = None, ""
    with tempfile.TemporaryFile() as log, os.fdopen(os.dup(2), "w") as standard_error:
        os.dup2(log.fileno(), 2)
        try:
            stage = convert(job)
        except Exception as error:
            failure = re.sub(r"Error in '.*' at line \d+ in file .* : ", "", str(error)).strip()
            failure = failure or repr(error)
        sys.stderr.flush()
        os.dup2(standard_error.fileno(), 2)
        log.seek(0)
        warnings = [f"{Path(job['source']).name}: {line}" for line in _messages(log.read())]
    if stage is None:
        sys.exit("\n".join([failure, *warnings]))
    # The scene carries them, so that whoever loads it sees them.
    if warnings:
        names = Sdf.ValueTypeNames
        stage.GetDefaultPrim().CreateAttribute("heddle:warnings", names.StringArray).Set(warnings)
    stage.GetRootLayer().Save()
    Path(job["scene"]).with_name("warnings.json").write_text(json.dumps(warnings))
