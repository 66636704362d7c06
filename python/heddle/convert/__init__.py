"""URDF and MJCF models as USD, through Newton's converters."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

__all__ = ["scene_file"]

_USD_OR_URI = re.compile(r"^[a-z][a-z0-9+.-]*://|^file:|\.usd[acz]?\]*$", re.IGNORECASE)


def _is_xml(path: str) -> bool:
    # What cannot be read is left to the USD reader, which says why.
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")


def scene_file(
    path: str | os.PathLike[str],
    *,
    packages: Mapping[str, str | os.PathLike[str]] | None = None,
    floating: bool = False,
    stiffness: float = 0.0,
    damping: float = 0.0,
) -> str:
    """The USD file for `path`: a cached conversion if it holds URDF or MJCF, and else `path`.

    The options are for URDF. `packages` gives the folders of ROS packages, by name. `floating`
    frees the base. `stiffness` and `damping`, per radian or metre, give each joint a drive.
    """
    name = os.fsdecode(path)
    if _USD_OR_URI.search(name) or not _is_xml(name):
        return name

    from heddle.convert._conversion import Options, convert

    return str(convert(Path(name), packages or {}, Options(floating, stiffness, damping)).scene)
