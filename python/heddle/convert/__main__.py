"""`python -m heddle.convert`: writes a URDF or MJCF model as USD that needs no other file."""

import argparse
import shutil
import sys
from pathlib import Path

from heddle._error import Error
from heddle.convert._conversion import LIMP, Options, convert


def _package(text: str) -> tuple[str, str]:
    name, _, folder = text.partition("=")
    if not name or not folder:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=DIR")
    return name, folder


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m heddle.convert",
        description="Writes a URDF or MJCF model as USD, and prints the path of the scene.",
    )
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("-o", "--out", type=Path, default=Path(), metavar="DIR", help="by default, this folder")
    add = parser.add_argument_group("for URDF").add_argument
    add("--package", type=_package, action="append", metavar="NAME=DIR", help="a ROS package")
    add("--floating", action="store_true", help="do not fix the base to the world")
    add("--stiffness", type=float, metavar="K", help="of a drive on every joint")
    add("--damping", type=float, metavar="D", help="of a drive on every joint")
    return parser


def main() -> None:
    given = _parser().parse_args()
    options = Options(given.floating, given.stiffness or 0, given.damping or 0)
    try:
        made = convert(given.file, dict(given.package or ()), options)
        scene = given.out / made.scene.name
        if scene.exists() and not made.may_replace(scene):
            raise Error(
                f"{scene} exists, and is no conversion; move it, or choose a folder with -o"
            )
        shutil.copytree(made.parts, given.out / made.parts.name, dirs_exist_ok=True)
        shutil.copyfile(made.scene, scene)
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")
    for warning in made.warnings():
        print(f"warning: {warning}", file=sys.stderr)
    if made.needs_gains and given.stiffness is None and given.damping is None:
        cure = "give --stiffness and --damping, or --stiffness 0 if you set them yourself"
        print(f"warning: {given.file.name}: {LIMP}; {cure}", file=sys.stderr)
    print(scene)


if __name__ == "__main__":
    main()
