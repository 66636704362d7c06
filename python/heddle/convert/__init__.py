"""URDF and MJCF models as USD, through Newton's converters."""

import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path

from heddle._error import Error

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
    stiffness: float | None = None,
    damping: float | None = None,
) -> str:
    """The USD file for `path`: a cached conversion if it holds URDF or MJCF, and else `path`.

    The options are for URDF. `packages` gives the folders of ROS packages, by name. `floating`
    frees the base. `stiffness` and `damping`, per radian or metre, give each joint a drive. With
    neither, the log warns that the robot is limp.
    """
    name = os.fsdecode(path)
    if _USD_OR_URI.search(name) or not _is_xml(name):
        if (packages or floating or stiffness or damping) and (
            _USD_OR_URI.search(name) or os.access(name, os.R_OK)
        ):
            raise Error(f"{name} is not a URDF file, and the options are only for those")
        return name

    from heddle.convert._conversion import LIMP, Options, convert

    made = convert(Path(name), packages or {}, Options(floating, stiffness or 0, damping or 0))
    if made.needs_gains and stiffness is None and damping is None:
        logging.getLogger("heddle").warning(
            "%s: %s; load heddle.convert.scene_file(path, stiffness=2000, damping=100), with gains "
            "that suit it, or stiffness=0 if you set gains or efforts yourself",
            name,
            LIMP,
        )
    return str(made.scene)
