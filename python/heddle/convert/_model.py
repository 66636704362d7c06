"""What a URDF or MJCF file is, and which other files it names."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from heddle._error import Error

Packages = Mapping[str, str | os.PathLike[str]]

_COMMENT = re.compile(rb"<!--.*?-->|<\?xml.*?\?>", re.DOTALL)
# How a file with this suffix names others.
_NAMES_IN = {
    ".obj": re.compile(rb"^[ \t]*mtllib[ \t]+(.+)", re.MULTILINE),
    ".mtl": re.compile(rb"^[ \t]*(?:map_\w+|bump|norm|disp)[ \t]+(.+)", re.MULTILINE | re.I),
    ".dae": re.compile(rb"<(?:init_from|ref)>([^<]+)"),
}


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    line: int


class Model(NamedTuple):
    language: str  # "urdf" or "mujoco"
    files: list[Path]  # all that may be read, whether they exist or not
    packages: dict[str, str]
    needs_gains: bool = False  # it has joints that move, and nothing to hold them


def _elements(path: Path) -> list[Element]:
    """MuJoCo allows comments that XML does not, and URDFs often have undeclared namespaces."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}", "not_found") from None
    content = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), content)
    found: list[Element] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: found.append(
        Element(tag, attributes, parser.CurrentLineNumber)
    )
    try:
        parser.Parse(content.decode("utf-8-sig", "replace"), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise Error(f"{path}:{error.lineno}: this is not valid XML: {reason}", "scene") from None
    return found


def _with_materials(path: Path) -> Iterator[Path]:
    yield path
    pattern = _NAMES_IN.get(path.suffix.lower())
    for match in pattern.findall(path.read_bytes()) if pattern and path.is_file() else ():
        # A name may have spaces in it, or options before it.
        text = os.fsdecode(match).strip().replace("\\", "/")
        for name in dict.fromkeys([text, *text.split(), text.replace("%20", " ")]):
            named = path.parent / name.removeprefix("file://")
            is_library = path.suffix.lower() == ".obj" and named.suffix.lower() == ".mtl"
            yield from _with_materials(named) if is_library else [named]


def _package_folders(name: str, model: Path) -> Iterator[Path]:
    """The likeliest first. A package's folder need not bear its name."""
    yield from (folder for folder in model.parents if folder.name == name)
    yield from (folder / name for folder in model.parents)
    for variable, below in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
        for entry in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            root = Path(entry, below).absolute()
            yield from [root] if root.name == name else [root / name]
            yield from (group / name for group in sorted(root.glob("*/")))
    yield from model.parents


def _locate(uri: str, model: Path, packages: dict[str, str]) -> Path:
    """Adds the package that `uri` names, if it can be found."""
    if not uri.startswith("package://"):
        return model.parent / uri.removeprefix("file://")
    name, _, rest = uri.removeprefix("package://").partition("/")
    rest = rest.lstrip("/")
    if name not in packages:
        for folder in _package_folders(name, model):
            if os.path.isfile(folder / rest):
                packages[name] = str(folder)
                break
    return Path(packages.get(name, model.parent), rest)


def _missing_mesh(path: Path, line: int, uri: str) -> Error:
    cure = "correct the path, which is relative to the URDF"
    if uri.startswith("package://"):
        cure = (
            f"give the folder of the package {uri.split('/')[2]!r} in ROS_PACKAGE_PATH, with "
            "--package NAME=DIR, or with heddle.convert.scene_file(path, packages={NAME: DIR})"
        )
    return Error(f"{path}:{line}: the mesh {uri} was not found; {cure}", "not_found")


def _urdf(path: Path, elements: list[Element], given: Packages) -> Model:
    if any(element.tag.startswith("xacro:") for element in elements):
        raise Error(
            f"{path} has xacro macros; expand them first: pip install xacro, and then "
            f"xacro {path.name} > robot.urdf",
            "scene",
        )
    # The converter names a file after the robot.
    if "/" in elements[0].attributes.get("name", ""):
        raise Error(f"{path}:{elements[0].line}: take the / out of the robot's name", "scene")
    packages = {name: os.path.abspath(folder) for name, folder in given.items()}
    files = [path]
    for tag, attributes, line in elements:
        if tag in ("mesh", "texture") and (uri := attributes.get("filename")):
            named = _locate(uri, Path(os.path.abspath(path)), packages)
            if tag == "mesh" and not os.path.isfile(named):
                raise _missing_mesh(path, line, uri)
            files += [] if named in files else _with_materials(named)
    kinds = {attributes.get("type") for tag, attributes, _ in elements if tag == "joint"}
    return Model("urdf", files, packages, bool(kinds & {"revolute", "continuous", "prismatic"}))


def _mjcf(path: Path) -> Model:
    """Takes every name in every folder that MuJoCo might look in."""
    documents = {path.resolve(): path}
    pending = [path]
    asset_folders, names = {""}, set()
    while pending:
        document = pending.pop()
        for tag, attributes, _ in _elements(document):
            asset_folders |= {value for key, value in attributes.items() if key.endswith("dir")}
            named = {value for key, value in attributes.items() if key.startswith("file")}
            names |= named | {Path(name).name for name in named}
            for name in named if tag in ("include", "model") else ():
                for other in (path.parent / name, document.parent / name):
                    if os.path.isfile(other) and other.resolve() not in documents:
                        documents[other.resolve()] = other
                        pending += [other] if other.suffix != ".mjb" else []
    folders = dict.fromkeys(document.parent for document in documents.values())
    assets = [
        folder / below / name.replace("\\", "/")
        for folder in folders
        for below in sorted(asset_folders)
        for name in sorted(names)
    ]
    return Model("mujoco", [*documents.values(), *assets], {})


def read_model(path: Path, packages: Packages) -> Model:
    elements = _elements(path)
    if elements[0].tag == "robot":
        return _urdf(path, elements, packages)
    if elements[0].tag == "mujoco":
        return _mjcf(path)
    raise Error(
        f"{path} starts with <{elements[0].tag}>, so it is neither URDF nor MJCF",
        "scene",
    )
