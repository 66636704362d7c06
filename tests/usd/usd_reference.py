"""Describes a stage twice, through usd_dump and through OpenUSD, and compares the two."""

import json
import math
import os
import subprocess

import numpy as np
from pxr import Gf, Sdf, Usd, UsdGeom

QUATERNIONS = (Gf.Quath, Gf.Quatf, Gf.Quatd)


def dump(build_folder, *arguments):
    """One description for each file among the arguments."""
    command = [build_folder / "tests" / "usd_dump", *arguments]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return [json.loads(line.decode(errors="replace")) for line in output.splitlines()]


def components(value):
    """A value as a flat list, in the order that it is written."""
    if isinstance(value, (str, int, float, Sdf.AssetPath)):
        return [value]
    if isinstance(value, QUATERNIONS):
        return [value.real, *value.imaginary]
    if isinstance(value, Sdf.PathExpression):
        return [value.GetText()]
    if hasattr(value, "GetValue"):  # a time code
        return [value.GetValue()]
    return [part for index in range(len(value)) for part in components(value[index])]


def expected_value(attribute):
    """The authored default, or else the earliest sample. Schemas' fallbacks do not count."""
    for spec in attribute.GetPropertyStack():
        if spec.HasInfo("default") and not isinstance(spec.default, Sdf.AnimationBlock):
            if isinstance(spec.default, Sdf.ValueBlock):
                return None, spec
            return attribute.Get(), spec
    for spec in attribute.GetPropertyStack():
        if times := spec.layer.ListTimeSamplesForPath(spec.path):
            value = spec.layer.QueryTimeSample(spec.path, times[0])
            return None if isinstance(value, Sdf.ValueBlock) else value, spec
    return None, None


def compare_value(ours, attribute):
    value, spec = expected_value(attribute)
    if value is None:
        assert ours is None, attribute
        return
    expected = components(value)
    assert ours is not None and len(ours) == len(expected), attribute
    for got, wanted in zip(ours, expected, strict=True):
        if isinstance(wanted, Sdf.AssetPath):
            path = wanted.authoredPath
            if path and "://" not in path:
                path = os.path.join(os.path.dirname(spec.layer.realPath), path)
                got, path = os.path.abspath(got), os.path.abspath(path)
            assert got == path, attribute
        elif spec.typeName.scalarType == Sdf.ValueTypeNames.PathExpression:
            assert isinstance(got, str), attribute  # kept as written, where OpenUSD maps it
        elif isinstance(wanted, float):
            assert float(got) == wanted or (math.isnan(got) and math.isnan(wanted)), attribute
        else:
            assert got == wanted, attribute


def compare_property(ours, theirs):
    if isinstance(theirs, Usd.Relationship):
        assert ours["type"] == "rel", theirs
        targets = theirs.GetTargets()
    else:
        strongest = theirs.GetPropertyStack()[0]
        assert Sdf.ValueTypeNames.Find(ours["type"]) == strongest.typeName, theirs
        compare_value(ours["value"], theirs)
        authored = theirs.HasAuthoredMetadata("interpolation")
        assert ours["interpolation"] == (theirs.GetMetadata("interpolation") if authored else None)
        targets = theirs.GetConnections()
    assert ours["targets"] == [str(path) for path in targets], theirs


def compare_transform(ours, prim):
    xformable = UsdGeom.Xformable(prim)
    if not xformable or xformable.TransformMightBeTimeVarying():
        return
    if any(op.GetNumTimeSamples() for op in xformable.GetOrderedXformOps()):
        return
    assert "transform" in ours, ours["transform_error"]
    expected = np.ravel(xformable.GetLocalTransformation())
    tolerance = 1e-9 * max(1, np.abs(expected).max())
    np.testing.assert_allclose(ours["transform"], expected, rtol=0, atol=tolerance)
    assert ours["resets"] == xformable.GetResetXformStack(), prim


def is_concrete(prim):
    """An instance's descendants answer for their prototype, so every ancestor is asked."""
    return not prim or (
        prim.IsDefined() and not prim.IsAbstract() and is_concrete(prim.GetParent())
    )


def compare_prim(ours, prim):
    assert ours["type"] == prim.GetTypeName(), prim
    assert ours["concrete"] == is_concrete(prim), prim
    assert ours["instanceable"] == prim.IsInstanceable(), prim
    assert ours["schemas"] == list(prim.GetPrimTypeInfo().GetAppliedAPISchemas()), prim
    properties = {item.GetName(): item for item in prim.GetAuthoredProperties()}
    assert ours["properties"].keys() == properties.keys(), prim
    for name, theirs in properties.items():
        compare_property(ours["properties"][name], theirs)
    compare_transform(ours, prim)


def compare_stage(ours, path):
    """Fails unless the description matches OpenUSD's stage. Returns the number of prims."""
    assert ours["status"] == 0, ours["error"]
    stage = Usd.Stage.Open(str(path))
    assert ours["meters_per_unit"] == UsdGeom.GetStageMetersPerUnit(stage)
    assert ours["up_axis"] == UsdGeom.GetStageUpAxis(stage)
    prims = list(stage.Traverse(Usd.TraverseInstanceProxies(Usd.PrimIsActive)))
    described = ours["prims"][1:]
    assert [prim["path"] for prim in described] == [str(prim.GetPath()) for prim in prims]
    for description, prim in zip(described, prims, strict=True):
        compare_prim(description, prim)
    return len(prims)
