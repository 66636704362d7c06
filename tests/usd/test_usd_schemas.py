"""Compares the table of schemas with OpenUSD's registry."""

import json
import random
import subprocess

import numpy as np
import pytest

pytest.importorskip("pxr")

from pxr import Gf, Plug, Sdf, Tf, Usd

REGISTRY = Usd.SchemaRegistry()
SCHEMAS = sorted(
    REGISTRY.GetSchemaTypeName(each)
    for each in Plug.Registry.GetAllDerivedTypes(Tf.Type.FindByName("UsdSchemaBase"))
)


def components(value):
    if isinstance(value, Gf.Quatf | Gf.Quatd | Gf.Quath):
        return [value.real, *value.imaginary]
    if isinstance(value, Gf.TimeCode):
        return [value.GetValue()]
    if isinstance(value, Sdf.AssetPath):
        return [value.path]
    return None if value is None else np.ravel(value).tolist()


def expected(stage, type_name, *api_schemas):
    spec = Sdf.CreatePrimInLayer(stage.GetRootLayer(), "/A")
    spec.typeName = type_name
    spec.SetInfo("apiSchemas", Sdf.TokenListOp.CreateExplicit(api_schemas))
    prim = stage.GetPrimAtPath("/A")
    properties = {each.GetName(): ["rel", 1, None] for each in prim.GetRelationships()}
    for each in prim.GetAttributes():
        is_uniform = each.GetVariability() == Sdf.VariabilityUniform
        properties[each.GetName()] = [str(each.GetTypeName()), is_uniform, components(each.Get())]
    return [list(prim.GetAppliedSchemas()), properties]


def test_every_schema_and_mixture_matches(build_folder):
    applied = [
        name + ":one:two" * REGISTRY.IsMultipleApplyAPISchema(name)
        for name in SCHEMAS
        if REGISTRY.IsAppliedAPISchema(name)
    ]
    cases = [(name,) for name in SCHEMAS]
    cases += [("", name + instance) for name in SCHEMAS for instance in ("", ":x")]
    generator = random.Random(0)
    cases += [(name, *generator.sample(applied, 20)) for name in SCHEMAS]
    lines = subprocess.check_output(
        build_folder / "tests" / "usd_schema",
        input="".join(",".join(case) + "\n" for case in cases),
        text=True,
    ).splitlines()
    stage = Usd.Stage.CreateInMemory()
    for case, line in zip(cases, lines, strict=True):
        assert json.loads(line) == expected(stage, *case), case
