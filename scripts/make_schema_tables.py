"""Writes the tables in src/usd/schema from the schemas that Python packages install.

usage: make_schema_tables.py [generatedSchema.usda of newton-usd-schemas and of mjcPhysics]

It needs usd-core. Run clang-format on the result.
"""

import json
import sys
from pathlib import Path

from pxr import Plug, Sdf, Tf, Usd

FOLDER = Path(__file__).parents[1] / "src" / "usd" / "schema"
REGISTRY = Usd.SchemaRegistry()
HEADINGS = {
    Usd.SchemaKind.ConcreteTyped: "TYPE",
    Usd.SchemaKind.AbstractTyped: "ABSTRACT",
    Usd.SchemaKind.SingleApplyAPI: "API",
    Usd.SchemaKind.MultipleApplyAPI: "MULTIPLE",
}


def fallback_text(type_name, value):
    if value is None:
        return ""
    layer = Sdf.Layer.CreateAnonymous()
    Sdf.AttributeSpec(Sdf.CreatePrimInLayer(layer, "/A"), "a", type_name).default = value
    return layer.ExportToString().split(" a = ")[1].splitlines()[0]


def property_row(name, declared, type_name, fallback):
    kind = "UNIFORM" if declared == Sdf.VariabilityUniform else "VARYING"
    return (kind, name, str(type_name), fallback_text(type_name, fallback))


def definition_of(name):
    return (
        REGISTRY.FindConcretePrimDefinition(name)
        or REGISTRY.FindAppliedAPIPrimDefinition(name)
        or REGISTRY.FindAbstractPrimDefinition(name)
    )


def all_rows(applied_name):
    """By property name. A multiple-apply schema's instance name is filled in."""
    schema, _, instance = applied_name.partition(":")
    definition = definition_of(schema)
    rows = {}
    for pattern in definition.GetPropertyNames() if definition else ():
        name = pattern.replace("__INSTANCE_NAME__", instance or "*")
        variability = definition.GetPropertyDefinition(pattern).GetVariability()
        attribute = definition.GetAttributeDefinition(pattern)
        type_name = attribute.GetTypeName() if attribute else "rel"
        fallback = attribute.GetFallbackValue() if attribute else None
        rows[name] = property_row(name, variability, type_name, fallback)
    return rows


def built_ins(name):
    definition = definition_of(name)
    applied = definition.GetAppliedAPISchemas() if definition else []
    return [other for other in applied if other.partition(":")[0] != name]


def openusd_schema(tf_type):
    name = REGISTRY.GetSchemaTypeName(tf_type)
    base = REGISTRY.GetSchemaTypeName(tf_type.baseTypes[0]) if REGISTRY.IsTyped(tf_type) else ""
    rows = [(HEADINGS[REGISTRY.GetSchemaKind(tf_type)], name, base, "")]
    if built_ins(name) != built_ins(base):
        rows += [("BUILT_IN", other, "", "") for other in built_ins(name)]
    inherited = {}
    for weaker in [*reversed(built_ins(name)), base]:
        inherited |= all_rows(weaker)
    return rows + [row for key, row in all_rows(name).items() if inherited.get(key) != row]


def openusd_rows():
    types = Plug.Registry.GetAllDerivedTypes(Tf.Type.FindByName("UsdSchemaBase"))
    types = [each for each in types if REGISTRY.GetSchemaKind(each) in HEADINGS]
    # A schema that only changes the fallbacks of a built-in one comes after it.
    types.sort(key=lambda each: (len(built_ins(REGISTRY.GetSchemaTypeName(each))), each.typeName))
    return [("ABSTRACT", "Typed", "", "")] + [row for each in types for row in openusd_schema(each)]


def plugin_rows(path):
    """Types alone: where a plug-in is absent, as in usd-core, it gives no fallbacks."""
    layer = Sdf.Layer.FindOrOpen(path)
    rows = []
    for prim in layer.rootPrims:
        is_api = prim.name.endswith("API")
        rows.append(("API", prim.name, "", "") if is_api else ("TYPE", prim.name, "Typed", ""))
        for spec in prim.properties:
            type_name = spec.typeName if isinstance(spec, Sdf.AttributeSpec) else "rel"
            rows.append(property_row(spec.name, spec.variability, type_name, None))
    return rows


def write_table(name, subject, rows):
    lines = [
        f"/* {subject}. Written by scripts/make_schema_tables.py. */",
        '#include "usd/schema/table.h"',
        "",
        f"const schema_row {name}_rows[] = {{",
    ]
    for kind, *texts in [*rows, ("END", "", "", "")]:
        lines.append(f"    {{ROW_{kind}, {', '.join(map(json.dumps, texts))}}},")
    (FOLDER / f"{name}_table.c").write_text("\n".join([*lines, "};", ""]))


if __name__ == "__main__":
    version = ".".join(map(str, Usd.GetVersion()[1:]))
    write_table("openusd", f"The schemas of OpenUSD {version}", openusd_rows())
    if sys.argv[1:]:
        rows = [row for path in sys.argv[1:] for row in plugin_rows(path)]
        write_table("newton", "The types in Newton's and MuJoCo's schemas", rows)
