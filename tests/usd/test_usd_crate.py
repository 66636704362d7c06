"""Binary layers, as OpenUSD writes them in each version."""

import subprocess

import pytest

pytest.importorskip("pxr")

from crate_scenes import PART, whole_scene, write_crates
from pxr import Sdf, Vt
from usd_reference import compare_stage, dump

VERSIONS = ["0.0.1", *(f"0.{minor}.0" for minor in range(1, 17))]
TIMES = "-2,1,1.25,2.5,3,4.5,9"


def minor_of(version):
    return int(version.split(".")[1])


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crate")
    for name in ("part.usda", "other.usda"):
        (folder / name).write_text(PART)
    paths = {}
    for version in VERSIONS:
        (paths[version],) = write_crates(folder, version, [whole_scene(minor_of(version))])
        assert ".".join(map(str, paths[version].read_bytes()[8:11])) == version
    return paths


def facts(build_folder, path):
    command = [build_folder / "tests" / "usd_layer", path]
    return set(subprocess.run(command, check=True, capture_output=True).stdout.splitlines())


@pytest.mark.parametrize("version", VERSIONS)
def test_layer_equals_its_text_twin(build_folder, written, version):
    binary = facts(build_folder, written[version])
    text = facts(build_folder, written[version].with_suffix(".usda"))
    assert len(text) > 1000
    assert not binary ^ text, (sorted(binary - text)[:5], sorted(text - binary)[:5])


@pytest.mark.parametrize("version", ["0.4.0", "0.6.0", "0.8.0", "0.16.0"])
def test_stage_equals_openusds(build_folder, written, version):
    (ours,) = dump(build_folder, "--times", TIMES, written[version])
    assert compare_stage(ours, written[version]) > 30


def test_long_arrays_and_many_prims(build_folder, tmp_path):
    layer = Sdf.Layer.CreateNew(str(tmp_path / "large.usdc"))
    for index in range(300):
        Sdf.CreatePrimInLayer(layer, f"/Row{index % 7}/Box{index}").specifier = Sdf.SpecifierDef
    arrays = {
        "IntArray": Vt.IntArray([3] * 1_000_000),
        "Int64Array": Vt.Int64Array([index**3 for index in range(100_000)]),
        "FloatArray": Vt.FloatArray([index % 900 / 7 for index in range(100_000)]),
    }
    for name, values in arrays.items():
        kind = getattr(Sdf.ValueTypeNames, name)
        Sdf.AttributeSpec(layer.GetPrimAtPath("/Row0"), name, kind).default = values
    layer.Save()
    assert compare_stage(dump(build_folder, layer.realPath)[0], layer.realPath) == 307


def test_a_file_that_was_saved_again_is_read(build_folder, written):
    """Saving adds to the file, and leaves its old values and paths behind."""
    path = written["0.8.0"].with_name("again.usdc")
    path.write_bytes(written["0.8.0"].read_bytes())
    layer = Sdf.Layer.FindOrOpen(str(path))
    del layer.rootPrims["Variants"]
    layer.GetAttributeAtPath("/Type_int.array0").default = Vt.IntArray(range(50))
    layer.Save()
    compare_stage(dump(build_folder, path)[0], path)


@pytest.mark.parametrize("version", ["0.0.1", "0.16.0"])
def test_a_truncated_file_is_refused(build_folder, written, tmp_path, version):
    whole = written[version].read_bytes()
    sizes = {*range(8, 100), *range(100, len(whole), 211), *range(len(whole) - 210, len(whole))}
    paths = [tmp_path / f"{size}.usd" for size in sizes]
    for size, path in zip(sizes, paths, strict=True):
        path.write_bytes(whole[:size])
    for path, result in zip(paths, dump(build_folder, *paths), strict=True):
        assert result["error"].startswith(f"{path}: the binary USD file is cut short")


@pytest.mark.parametrize("version", [b"\0\x11\0", b"\1\0\0"])
def test_a_newer_version_is_refused(build_folder, written, tmp_path, version):
    whole = written["0.16.0"].read_bytes()
    (tmp_path / "new.usdc").write_bytes(whole[:8] + version + whole[11:])
    error = dump(build_folder, tmp_path / "new.usdc")[0]["error"]
    assert f"version {version[0]}.{version[1]}.0, and Heddle reads up to 0.16" in error


def test_a_missing_default_prim_is_not_cured_with_text(build_folder, tmp_path):
    (part,) = write_crates(tmp_path, "0.8.0", ['#usda 1.0\ndef "Arm" {}'])
    (tmp_path / "scene.usda").write_text(f'#usda 1.0\ndef "A" (references = @{part.name}@) {{}}')
    error = dump(build_folder, tmp_path / "scene.usda")[0]["error"]
    assert "lacks a defaultPrim" in error and "</Arm>" in error and "#usda" not in error
