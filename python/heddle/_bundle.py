"""Copies of converted robots beside a saved scene, so that it does not need the cache."""

from __future__ import annotations

import contextlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from heddle._error import Error

_CACHE_MARK = "warnings.json"  # beside each scene in the cache, and left out of a copy


def _is_cached(layer: Path) -> bool:
    return layer.with_suffix(".parts").is_dir() and (layer.parent / _CACHE_MARK).is_file()


def _copy_folder(source: Path, folder: Path) -> None:
    """Others see it whole, or not at all."""
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".unfinished-") as work:
        draft = Path(work, "draft")
        for file in source.rglob("*"):
            if file.is_file() and file != source / _CACHE_MARK:
                copy = draft / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        draft.rename(folder)


@contextlib.contextmanager
def lasting_copies(layers: Iterable[str], saved: Path) -> Iterator[tuple[str, ...]]:
    """Gives each cached layer and then its copy. If saving fails, new copies are removed."""
    words: list[str] = []
    made: list[Path] = []
    try:
        for layer in filter(_is_cached, map(Path, layers)):
            # The cache's folder is named by a hash, so a copy that exists is up to date.
            folder = saved.with_suffix(".assets") / f"{layer.stem}-{layer.parent.name[:12]}"
            if not (folder / layer.name).is_file():
                try:
                    _copy_folder(layer.parent, folder)
                except OSError as error:
                    raise Error(f"cannot copy {layer} to {folder}: {error}", "io") from error
                made.append(folder)
            words += [str(layer), str(folder / layer.name)]
        yield tuple(words)
    except BaseException:
        for folder in made:
            shutil.rmtree(folder, ignore_errors=True)
            with contextlib.suppress(OSError):
                folder.parent.rmdir()
        raise
