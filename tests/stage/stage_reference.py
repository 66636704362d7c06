"""Compares a heddle.Stage with OpenUSD's, through the public interface alone."""

import numpy as np
import pytest

pytest.importorskip("pxr")

from pxr import Gf, Usd, UsdGeom

from usd.usd_reference import components, components_agree, flat_array

__all__ = ["Gf", "Usd", "UsdGeom", "compare"]

DEFAULT = Usd.TimeCode.Default()


def compare_value(ours, attribute, time):
    theirs = attribute.Get(time)
    place = (attribute, time, ours, theirs)
    if ours is None or theirs is None or attribute.GetTypeName() in ("opaque", "group"):
        assert ours is None, place
        assert theirs is None or attribute.GetTypeName() in ("opaque", "group"), place
    elif isinstance(ours, np.ndarray):
        assert len(ours) == len(theirs), place
        assert not len(ours) or np.array_equal(ours.ravel(), flat_array(theirs), True), place
    else:
        pairs = zip(components(ours), components(theirs), strict=True)
        assert all(components_agree(*pair, attribute, time) for pair in pairs), place


def compare_properties(stage, prim, times):
    path = str(prim.GetPath())
    assert set(stage.properties(path, authored=True)) == set(prim.GetAuthoredPropertyNames())
    assert set(stage.properties(path)) >= set(prim.GetPropertyNames()), prim
    for item in prim.GetProperties():
        name = f"{path}.{item.GetName()}"
        if isinstance(item, Usd.Relationship):
            assert stage.get(name) == stage.targets(name) == list(map(str, item.GetTargets()))
            continue
        assert stage.targets(name) == list(map(str, item.GetConnections())), name
        for time in times:
            compare_value(stage.get(name, time), item, DEFAULT if time is None else time)


def compare(stage, theirs, times=(None,)):
    """`theirs` is a pxr stage or a file."""
    if not isinstance(theirs, Usd.Stage):
        theirs = Usd.Stage.Open(str(theirs))
    prims = list(theirs.Traverse(Usd.TraverseInstanceProxies()))
    assert stage.prims() == [str(prim.GetPath()) for prim in prims]
    assert stage.meters_per_unit == UsdGeom.GetStageMetersPerUnit(theirs)
    assert stage.up_axis == UsdGeom.GetStageUpAxis(theirs)
    assert stage.time_codes_per_second == theirs.GetTimeCodesPerSecond()
    assert stage.start_time == theirs.GetStartTimeCode()
    assert stage.end_time == theirs.GetEndTimeCode()
    caches = {time: UsdGeom.XformCache(DEFAULT if time is None else time) for time in times}
    for prim in prims:
        path = str(prim.GetPath())
        assert stage.type_name(path) == prim.GetTypeName(), path
        assert stage.is_instance(path) == prim.IsInstance(), path
        assert stage.schemas(path) == list(prim.GetPrimTypeInfo().GetAppliedAPISchemas()), path
        compare_properties(stage, prim, times)
        for time, cache in caches.items():
            wanted = np.array(cache.GetLocalToWorldTransform(prim))
            error = np.abs(stage.world_transform(path, time) - wanted).max()
            assert error <= 1e-9 * max(1, np.abs(wanted).max()), (path, time)
