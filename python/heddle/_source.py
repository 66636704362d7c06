"""What stages and runtimes are opened with, in the forms that the extension takes."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol, TypeAlias, TypeGuard

from heddle import _core
from heddle._error import Error
from heddle.convert import scene_file


class LiveStage(Protocol):
    """A `pxr.Usd.Stage`."""

    def ExportToString(self, addSourceFileComment: bool, /) -> str: ...


FilePath: TypeAlias = str | os.PathLike[str]
Scene: TypeAlias = FilePath | LiveStage
Variants: TypeAlias = Mapping[str, Mapping[str, str]]
Schemas: TypeAlias = FilePath | Iterable[FilePath]
Resolver: TypeAlias = Callable[[str], bytes | FilePath]

_LOGGER = logging.getLogger("heddle")
_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING)  # by heddle_log_level
_PROBLEM_LENGTH = 500


def log(level: int, message: str) -> None:
    _LOGGER.log(_LEVELS[level], "%s", message)


def file_name(path: object) -> str:
    if not isinstance(path, str | bytes | os.PathLike) or "\0" in os.fsdecode(path):
        raise Error(f"{path!r} is not the path of a file; pass a str or a pathlib.Path")
    return os.fsdecode(path)


def usd_file(path: object) -> str:
    name = file_name(path)
    if name.lstrip().startswith("#usda"):
        raise Error("that is the text of a scene, not its path; pass it as Stage(text=...)")
    return scene_file(name)


def is_live(scene: object) -> TypeGuard[LiveStage]:
    usd = sys.modules.get("pxr.Usd")  # whoever holds such a stage has imported it
    return usd is not None and isinstance(scene, usd.Stage)


def flatten(live: LiveStage, variants: Variants | None) -> str:
    """Its text, in which OpenUSD keeps instances and anchors asset paths."""
    if variants:
        raise Error(
            "a pxr stage brings only the variants that it has selected; select them there, with "
            "prim.GetVariantSet(name).SetVariantSelection(variant)"
        )
    return live.ExportToString(False)


def schema_paths(schemas: Schemas) -> tuple[str, ...]:
    paths = (schemas,) if isinstance(schemas, str | os.PathLike) else schemas
    return tuple(os.fspath(path) for path in paths)


def variant_words(variants: Variants | None) -> tuple[str, ...]:
    """The prim, set and selection of each, in a row."""
    if variants is None:
        return ()
    if isinstance(variants, Mapping) and all(isinstance(s, Mapping) for s in variants.values()):
        words = tuple(
            word
            for prim, sets in variants.items()
            for name, selection in sets.items()
            for word in (prim, name, selection)
        )
        if all(isinstance(word, str) for word in words):
            return words
    raise Error(f'variants is {variants!r}; write it as {{"/Robot": {{"gripper": "suction"}}}}')


def bridge(resolver: Resolver | None) -> _core.Bridge | None:
    """Gives (whether it is a file; the path, data or problem; the exception)."""
    if resolver is None:
        return None
    if not callable(resolver):
        raise Error(f"resolver is {resolver!r}; pass a function from a URI to bytes or a path")

    def ask(uri: str) -> tuple[bool, bytes, Exception | None]:
        try:
            answer = resolver(uri)
            if isinstance(answer, bytes | bytearray | memoryview):
                return False, bytes(answer), None
            if not isinstance(answer, str | os.PathLike):
                raise TypeError(f"the resolver gave {answer!r}; give bytes, or a file's path")
            return True, os.fsencode(file_name(answer)), None
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"[:_PROBLEM_LENGTH]
            return False, problem.encode(errors="backslashreplace"), error

    return ask
