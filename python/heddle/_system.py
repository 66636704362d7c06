"""What this installation and this machine offer."""

from pathlib import Path
from typing import NamedTuple

from heddle import _core
from heddle._error import Error

# Holds bin/, lib/, include/ and share/, like any installation prefix.
INSTALLATION = Path(_core.__file__).parent


class Component(NamedTuple):
    """An optional piece. `detail` says what was found, or how to get it."""

    name: str
    found: bool
    detail: str


def survey() -> list[Component]:
    """What `heddle doctor` reports."""
    return [Component(*entry) for entry in _core.survey()]


def example(name: str = "grayscale") -> Path:
    """The path of a scene that ships in the package."""
    folder = INSTALLATION / "share" / "heddle" / "examples"
    scenes = {scene.parent.name: scene for scene in folder.glob("*/scene.usda")}
    if name not in scenes:
        known = ", ".join(sorted(scenes))
        raise Error(f"there is no example {name!r}; choose one of: {known}", "not_found")
    return scenes[name]
