"""Loads scenes through the scene_physics tool."""

import json
import subprocess
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def read_file(build_folder):
    """The fields of scene/physics.h, with `error` and `warnings`. SCENE_NONE is -1."""

    def read(path):
        command = [build_folder / "tests" / "scene_physics", path]
        output = subprocess.run(command, check=True, capture_output=True).stdout
        return json.loads(output, object_hook=lambda fields: SimpleNamespace(**fields))

    return read


@pytest.fixture
def try_load(read_file, tmp_path):
    def read(*prims, header="metersPerUnit = 1\nupAxis = 'Z'"):
        path = tmp_path / "scene.usda"
        path.write_text(f"#usda 1.0\n(\n{header}\n)\n" + "\n".join(prims))
        scene = read_file(path)
        scene.path = path
        return scene

    return read


@pytest.fixture
def load(try_load):
    """Also checks that there is one warning for each fragment in `warns`, and no other."""

    def read(*prims, warns=(), **options):
        scene = try_load(*prims, **options)
        assert scene.error == ""
        assert len(scene.warnings) == len(warns), scene.warnings
        for fragment in warns:
            assert any(fragment in warning for warning in scene.warnings), scene.warnings
        return scene

    return read
