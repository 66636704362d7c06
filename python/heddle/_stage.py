from __future__ import annotations

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heddle import _bundle, _core, _source, _values
from heddle._error import Error


class VariantSet(NamedTuple):
    selection: str | None
    variants: list[str]


def _time(time: float | None) -> float:
    return math.nan if time is None else time


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _switch(setting: bool | None) -> int:
    """As a heddle_switch."""
    return 0 if setting is None else 1 if setting else 2


def _image_size(size: Any) -> tuple[int, int]:
    sides = np.asarray(size, dtype=object)
    if sides.shape != (2,) or not all(
        isinstance(s, int | np.integer) and 0 < s < 2**31 for s in sides
    ):
        raise Error(f"size is {size!r}; give the width and height in pixels, such as (64, 64)")
    return sides[0], sides[1]


class Stage:
    """A composed USD scene to read, beneath a top layer to edit and save. It runs no kernel.

    `path` is a USD, URDF or MJCF file, a URI, or a `pxr.Usd.Stage`, which is copied as it now is.
    Or else `text` is the top layer, as .usda. With neither it is empty, in metres, with Z up.
    Relative asset paths, in `text` and in calls, start from `folder` or else the working folder.
    `variants` is such as {"/Robot": {"gripper": "suction"}}.
    `resolver` turns a URI into bytes or the path of a file.
    With `strict`, warnings are errors; otherwise they go to the logger "heddle".
    """

    def __init__(
        self,
        path: _source.Scene | None = None,
        *,
        text: str | None = None,
        folder: _source.FilePath | None = None,
        variants: _source.Variants | None = None,
        resolver: _source.Resolver | None = None,
        strict: bool = False,
    ) -> None:
        if text is not None and (not isinstance(text, str) or "\0" in text):
            raise Error("text must be a str that holds .usda; give a binary file by its path")
        if text is not None and path is not None:
            raise Error("both a path and text were given; give one")
        self._folder = None if folder is None else _source.file_name(folder)
        if self._folder and "://" not in self._folder:
            self._folder = os.path.abspath(self._folder)
        if _source.is_live(path):
            text = _source.flatten(path, variants)
            path = None
        self._resolver = resolver
        self._core = _core.Stage(
            None if path is None else os.fsencode(self._usd_file(path)),
            text,
            os.fsencode(self._folder) if self._folder else None,
            _source.variant_words(variants),
            strict,
            _source.log,
            _source.bridge(resolver),
        )

    def _usd_file(self, path: object) -> str:
        name = _source.file_name(path)
        beside = os.path.join(self._folder or "", name)
        return _source.usd_file(beside if os.path.exists(beside) or not self._folder else name)

    @property
    def meters_per_unit(self) -> float:
        return self._core.describe()["meters_per_unit"]

    @property
    def kilograms_per_unit(self) -> float:
        return self._core.describe()["kilograms_per_unit"]

    @property
    def up_axis(self) -> str:
        """Either "Y" or "Z"."""
        return self._core.describe()["up_axis"]

    @property
    def start_time(self) -> float:
        return self._core.describe()["start_time"]

    @property
    def end_time(self) -> float:
        return self._core.describe()["end_time"]

    @property
    def time_codes_per_second(self) -> float:
        return self._core.describe()["time_codes_per_second"]

    @property
    def default_prim(self) -> str | None:
        return self._core.describe()["default_prim"]

    def layers(self) -> list[str]:
        """The files and URIs that have been read, sorted."""
        return self._core.describe()["layers"]

    def prims(self) -> list[str]:
        """The active, defined, non-abstract prims, depth first, with instances expanded."""
        return self._core.prims()

    def type_name(self, path: str) -> str:
        """Such as "Mesh"; "" for a prim without a type."""
        return self._core.describe_prim(path)["type"]

    def is_instance(self, path: str) -> bool:
        return self._core.describe_prim(path)["is_instance"]

    def schemas(self, path: str) -> list[str]:
        """The API schemas that the scene applies to the prim."""
        return self._core.describe_prim(path)["schemas"]

    def properties(self, path: str, *, authored: bool = False) -> list[str]:
        """The names of the prim's authored properties, and then of the rest of its schemas'."""
        prim = self._core.describe_prim(path)
        return prim["properties"][: prim["authored_count"] if authored else None]

    def variant_sets(self, path: str) -> dict[str, VariantSet]:
        sets = self._core.describe_prim(path)["variant_sets"]
        return {name: VariantSet(selection or None, variants) for name, selection, variants in sets}

    def get(self, path: str, time: float | None = None) -> Any:
        """The value of a property such as "/Box.size", or else its schema's fallback, or None.

        `time` is a time code; None asks for the default value, and passes over time samples.
        """
        return _values.unpack(self._core.get(path, _time(time)))

    def targets(self, path: str) -> list[str]:
        """A relationship's targets, or an attribute's connections."""
        return self._core.targets(path)

    def world_transform(self, path: str, time: float | None = None) -> NDArray[np.float64]:
        """A 4 x 4 matrix as in USD: points are rows, and row 3 holds the translation."""
        return np.frombuffer(self._core.world_transform(path, _time(time))).reshape(4, 4)

    def select_variant(self, path: str, variant_set: str, variant: str) -> None:
        self._core.select_variant(path, variant_set, variant)

    def define(
        self,
        path: str,
        type: str | None = None,
        schemas: str | Iterable[str] = (),
        *,
        active: bool | None = None,
        instanceable: bool | None = None,
    ) -> None:
        """Makes or changes a prim, and adds API schemas to it. Missing ancestors become Xforms.

        Without `type`, a new prim is an Xform, and one that exists keeps its type.
        """
        self._core.define(path, type, _names(schemas), _switch(active), _switch(instanceable))

    def set(
        self,
        path: str,
        value: object,
        *,
        type: str | None = None,
        time: float | None = None,
        interpolation: str | None = None,
    ) -> None:
        """Sets an attribute, a relationship's targets, or "/Prim.name.connect". None blocks.

        `type` is needed only for a new property whose type its name and value do not give.
        A transform op joins xformOpOrder, and an API schema's attribute applies that schema.
        """
        try:
            packed = _values.pack(value, type)
        except Error as error:
            raise Error(f"{path}: {error}") from None
        self._core.set(path, _time(time), packed, interpolation)

    def reference(self, path: str, asset: _source.FilePath | None, prim: str | None = None) -> None:
        """Brings in a USD, URDF or MJCF file at `path`, or with no asset a prim of this stage.

        `prim` is by default the asset's defaultPrim, or else its only root prim.
        """
        file = None if asset is None else os.fsencode(self._usd_file(asset))
        self._core.reference(path, file, prim)

    def add_ground(
        self, height: float = 0.0, size: float | None = None, color: ArrayLike | None = None
    ) -> str:
        """Adds a floor that is seen and collides, and returns its path. `size` is 100 m."""
        return self._core.add_ground(
            height, _values.positive("size", size), _values.vector("color", color)
        )

    def add_light(
        self,
        brightness: float = 1.0,
        direction: ArrayLike | None = None,
        color: ArrayLike | None = None,
    ) -> str:
        """Adds a sky, and a sun that shines along `direction`, and returns their parent's path."""
        return self._core.add_light(
            _values.positive("brightness", brightness),
            _values.vector("direction", direction),
            _values.vector("color", color),
        )

    def add_camera(
        self,
        on_prim: str | None = None,
        size: tuple[int, int] = (64, 64),
        fov: float = 70.0,
        outputs: str | Iterable[str] = ("LdrColor",),
        *,
        position: ArrayLike | None = None,
        look_at: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        near: float | None = None,
        name: str | None = None,
        lens: str = "pinhole",
        fill: float | None = None,
    ) -> dict[str, str]:
        """Adds a camera that rides on a prim or the world, and returns each output's tensor name.

        On a prim it sits just past the prim's shapes and looks along +Z; on the world it frames
        the scene. `position`, and `look_at` or `orientation` (w, x, y, z), are in the prim's
        coordinates. `size` is (width, height), `fov` is horizontal degrees, and `near` is 1 cm.
        With `lens="fisheye"`, `fov` spans an image circle as wide as the picture, and may be 360.
        `fill` is the share of the picture that the box around a framed scene spans.
        """
        names = _names(outputs)
        if not names:
            raise Error('outputs is empty; list images such as "LdrColor"')
        product = self._core.add_camera(
            on_prim,
            name,
            *_image_size(size),
            _values.positive("fov", fov),
            _values.positive("near", near),
            names,
            _values.vector("position", position),
            _values.vector("look_at", look_at),
            _values.vector("orientation", orientation, 4),
            lens,
            _values.positive("fill", fill),
        )
        return {output: f"{product}/{output}" for output in names}

    def add_lidar(
        self,
        on_prim: str | None = None,
        size: tuple[int, int] = (360, 16),
        elevations: ArrayLike = (-15, 15),
        channels: str | Iterable[str] = ("Coordinates",),
        *,
        rate: float | None = None,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        name: str | None = None,
    ) -> dict[str, str]:
        """Adds a rotary lidar on a prim or the world, and returns each channel's tensor name.

        It gives a point for each beam, valid or not. `size` is (columns, rows), and `elevations`
        are the first and last row's, in degrees. Without a `rate` in Hz, each step is a whole scan.
        """
        names = ("Counts", "Flags", *_names(channels))
        product = self._core.add_lidar(
            on_prim,
            name,
            *_image_size(size),
            _values.vector("elevations", elevations, 2),
            _values.positive("rate", rate),
            names,
            _values.vector("position", position),
            _values.vector("orientation", orientation, 4),
        )
        return {channel: f"{product}/PointCloud.{channel}" for channel in names}

    def add_imu(
        self,
        on_prim: str,
        *,
        position: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
        name: str | None = None,
    ) -> dict[str, str]:
        """Adds an IMU on or beneath a rigid body, and returns each reading's tensor name."""
        product = self._core.add_imu(
            on_prim,
            name,
            _values.vector("position", position),
            _values.vector("orientation", orientation, 4),
        )
        readings = ("LinearAcceleration", "AngularVelocity", "Orientation")
        return {reading: f"{product}/{reading}" for reading in readings}

    def text(self) -> str:
        """The top layer as .usda, with absolute asset paths."""
        return self._core.text()

    def save(self, path: _source.FilePath) -> None:
        """Writes the top layer as .usda, and converted robots into a folder NAME.assets by it."""
        file = Path(self._folder or "", _source.file_name(path)).absolute()
        with _bundle.lasting_copies(self.layers(), file) as copies:
            self._core.save(os.fsencode(path), copies)

    def diagnostics(self) -> list[str]:
        """The distinct warnings so far, oldest first."""
        return self._core.diagnostics()

    def close(self) -> None:
        """Frees the stage. Runtimes that were made from it carry on."""
        self._core.close()

    def __enter__(self) -> Stage:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()
