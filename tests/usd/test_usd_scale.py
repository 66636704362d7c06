"""Stages too large for the C tests, which also run under sanitizers."""

import json
import subprocess


def count_prims(build_folder, path, text):
    path.write_text("#usda 1.0\n" + text)
    command = [build_folder / "tests" / "usd_dump", "--count", path]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def test_thousands_of_references_share_one_asset(build_folder, tmp_path):
    parts = "".join(f'def Cube "Part{index}" {{ rel base = <../Part0>; }}\n' for index in range(14))
    (tmp_path / "asset.usda").write_text(f'#usda 1.0\ndef "Asset" {{\n{parts}}}\n')
    copies = "".join(f'def "C{n}" (references = @asset.usda@</Asset>) {{}}\n' for n in range(4096))
    assert count_prims(build_folder, tmp_path / "scene.usda", copies)["count"] == 4096 * 15


def test_references_that_multiply_reach_a_limit(build_folder, tmp_path):
    text = 'def "Level12" {}\n'
    for level in range(12):
        children = (f'def "C{n}" (references = </Level{level + 1}>) {{}}\n' for n in range(10))
        text += f'def "Level{level}" {{\n{"".join(children)}}}\n'
    error = count_prims(build_folder, tmp_path / "scene.usda", text)["error"]
    assert "scene.usda:" in error and "exceeds the limit of 4000000 prims, 20000000 with" in error
