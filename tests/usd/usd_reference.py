"""Describes a stage twice, through usd_dump and through OpenUSD, and compares the two."""

import base64
import json
import math
import os
import subprocess
from functools import cache

import numpy as np
from pxr import Ar, Gf, Sdf, Usd, UsdGeom

QUATERNIONS = (Gf.Quath, Gf.Quatf, Gf.Quatd)
DEFAULT = Usd.TimeCode.Default()


def dump(build_folder, *arguments):
    """One description for each file among the arguments. Long values are NumPy arrays."""
    arrays = {}

    def decode(item):
        if not isinstance(item.get("array"), str):
            return item
        if "bytes" in item:
            arrays[item["array"]] = np.frombuffer(base64.b64decode(item["bytes"]), item["dtype"])
        return arrays[item["array"]]

    command = [build_folder / "tests" / "usd_dump", *arguments]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    return [json.loads(line.decode(errors="replace"), object_hook=decode) for line in lines]


def components(value):
    """A value as a flat list, in the order that it is written."""
    if isinstance(value, (str, int, float, Sdf.AssetPath, Sdf.PathExpression)):
        return [value]
    if isinstance(value, QUATERNIONS):
        return [value.real, *value.imaginary]
    if hasattr(value, "GetValue"):  # a time code or a duration
        return [value.GetValue()]
    return [part for index in range(len(value)) for part in components(value[index])]


def flat_array(value):
    if hasattr(value[0], "GetValue"):
        return np.array(components(value))
    array = np.asarray(value)
    return (np.roll(array, 1, axis=1) if isinstance(value[0], QUATERNIONS) else array).ravel()


def absolute(asset):
    outer, inner = Ar.SplitPackageRelativePathOuter(asset)
    return os.path.abspath(outer), inner


def beside(layer, asset):
    outer, inner = Ar.SplitPackageRelativePathInner(layer.realPath)
    if asset.startswith("/"):
        return asset
    if not inner and layer.GetFileFormat().IsPackage():
        return Ar.JoinPackageRelativePath(outer, os.path.normpath(asset))
    path = os.path.normpath(os.path.join(os.path.dirname(inner or outer), asset))
    return Ar.JoinPackageRelativePath(outer, path) if inner else path


def assets_agree(got, wanted, attribute, time):
    """OpenUSD resolves only what exists. Anything else must lie beside a layer that names it."""
    if wanted.resolvedPath:
        return absolute(got) == absolute(wanted.resolvedPath)
    if not wanted.path or "://" in wanted.path:
        return got == wanted.path
    path = wanted.path.replace("\\", "/")
    layers = (spec.layer for spec in attribute.GetPropertyStack(time))
    return any(absolute(got) == absolute(beside(layer, path)) for layer in layers)


def reals_agree(got, wanted, attribute):
    """To the bit, but for splines, where each side solves a cubic in its own way, and for values
    that are mapped in time."""
    if got == wanted or (math.isnan(got) and math.isnan(wanted)):
        return True
    type_name = str(attribute.GetTypeName().scalarType)
    if attribute.HasSpline():
        relative = 2e-3 if type_name == "half" else 1e-6
        return math.isclose(got, wanted, rel_tol=relative, abs_tol=1e-3)
    return type_name in ("timecode", "duration") and math.isclose(got, wanted, abs_tol=1e-7)


def components_agree(got, wanted, attribute, time):
    if isinstance(wanted, Sdf.AssetPath):
        return assets_agree(got, wanted, attribute, time)
    if isinstance(wanted, Sdf.PathExpression):
        return Sdf.PathExpression(got).GetText() == wanted.GetText()
    if isinstance(wanted, float):
        return reals_agree(float(got), wanted, attribute)
    return got == wanted


def is_fallback(value, attribute, time):
    """The stage holds what is authored, and leaves the schemas' fallbacks to its readers."""
    info = attribute.GetResolveInfo(time)
    is_unauthored = info.GetSource() == Usd.ResolveInfoSourceFallback or info.ValueIsBlocked()
    return is_unauthored and value == attribute.GetFallbackValue()


def values_agree(ours, theirs, attribute, time):
    if ours is None or theirs is None:
        return ours is None and (theirs is None or is_fallback(theirs, attribute, time))
    if isinstance(ours, np.ndarray):
        return len(theirs) > 0 and np.array_equal(ours, flat_array(theirs), equal_nan=True)
    expected = components(theirs)
    return len(ours) == len(expected) and all(
        components_agree(got, wanted, attribute, time)
        for got, wanted in zip(ours, expected, strict=True)
    )


def compare_values(ours, attribute, start_time):
    in_time = [(start_time, ours["value"]), *ours.get("values", ())]
    for time, value in [(DEFAULT, ours.get("default", ours["value"])), *in_time]:
        theirs = attribute.Get(time)
        assert values_agree(value, theirs, attribute, time), (attribute, time, value, theirs)
    times = attribute.GetTimeSamples()
    assert ours.get("sample_times", []) == times, (attribute, ours.get("sample_times"), times)
    if times and not ours["animated"]:
        _, constant = min(ours["values"], key=lambda pair: pair[0])
        for time in times:
            assert values_agree(constant, attribute.Get(time), attribute, time), attribute


def compare_property(ours, theirs, start_time):
    if isinstance(theirs, Usd.Relationship):
        assert ours["type"] == "rel", theirs
        targets = theirs.GetTargets()
    else:
        declared = Sdf.ValueTypeNames.Find(ours["type"])
        if declared != theirs.GetTypeName():  # which a schema may dictate
            assert declared == theirs.GetPropertyStack()[0].typeName, theirs
        compare_values(ours, theirs, start_time)
        authored = theirs.HasAuthoredMetadata("interpolation")
        interpolation = theirs.GetMetadata("interpolation") if authored else None
        assert ours["interpolation"] == interpolation, theirs
        targets = theirs.GetConnections()
    assert ours["targets"] == [str(path) for path in targets], (theirs, ours["targets"], targets)


def compare_transforms(ours, prim, transforms_at):
    for time, matrix in ours["world"]:
        assert not isinstance(matrix, str), matrix
        transforms = transforms_at(None if math.isnan(time) else time)
        expected = np.ravel(transforms.GetLocalToWorldTransform(prim))
        tolerance = 1e-9 * max(1, np.abs(expected).max())
        assert np.abs(expected - matrix).max() <= tolerance, (prim, time, matrix, expected)


def is_concrete(prim):
    """An instance's descendants answer for their prototype, so every ancestor is asked."""
    return not prim or (
        prim.IsDefined() and not prim.IsAbstract() and is_concrete(prim.GetParent())
    )


def compare_variant_sets(ours, prim):
    """OpenUSD also names the sets of opinions that it ignores, so the prim's stack is asked."""
    specs = prim.GetPrimStack() if ours or prim.HasVariantSets() else []
    listed = {name for spec in specs for name in spec.variantSetNameList.GetAppliedItems()}
    expected = {}
    for name in listed.intersection(prim.GetVariantSets().GetNames()):
        sets = [spec.variantSets[name] for spec in specs if name in spec.variantSets]
        choices = sorted({choice for found in sets for choice in found.variants.keys()})  # noqa: SIM118
        expected[name] = (prim.GetVariantSet(name).GetVariantSelection(), choices)
    got = {item["name"]: (item["selection"], item["variants"]) for item in ours}
    assert got == expected, (prim, got, expected)


def compare_prim(ours, prim, start_time):
    assert ours["type"] == prim.GetTypeName(), prim
    assert ours["concrete"] == is_concrete(prim), prim
    assert ours["instanceable"] == prim.IsInstanceable(), prim
    assert ours["instance"] == prim.IsInstance(), prim
    compare_variant_sets(ours["variant_sets"], prim)
    assert ours["schemas"] == list(prim.GetPrimTypeInfo().GetAppliedAPISchemas()), prim
    properties = {item.GetName(): item for item in prim.GetAuthoredProperties()}
    assert ours["properties"].keys() == properties.keys(), (
        prim,
        ours["properties"].keys() ^ properties.keys(),
    )
    for name, theirs in properties.items():
        compare_property(ours["properties"][name], theirs, start_time)


def compare_stage(ours, path):
    """Fails unless the description matches OpenUSD's stage. Returns the number of prims."""
    assert ours["status"] == 0, ours["error"]
    stage = Usd.Stage.Open(str(path))
    assert ours["meters_per_unit"] == UsdGeom.GetStageMetersPerUnit(stage)
    assert ours["up_axis"] == UsdGeom.GetStageUpAxis(stage)
    assert ours["time_codes_per_second"] == stage.GetTimeCodesPerSecond()
    assert ours["start_time"] == stage.GetStartTimeCode()
    prims = list(stage.Traverse(Usd.TraverseInstanceProxies(Usd.PrimIsActive)))
    described = ours["prims"][1:]
    paths, expected = [prim["path"] for prim in described], [str(prim.GetPath()) for prim in prims]
    assert paths == expected, sorted(set(paths) ^ set(expected))[:9] or "the order differs"
    transforms_at = cache(lambda time: UsdGeom.XformCache(DEFAULT if time is None else time))
    for description, prim in zip(described, prims, strict=True):
        compare_prim(description, prim, ours["start_time"])
        compare_transforms(description, prim, transforms_at)
        assert description["instance"] == prim.IsInstance(), prim
        compare_variant_sets(description["variant_sets"], prim)
    return len(prims)
