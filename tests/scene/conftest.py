"""Loads scenes through the scene_physics and scene_looks tools."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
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


@pytest.fixture
def looks(build_folder, tmp_path):
    """What prims, or a pxr stage, draw: `shapes` by label, `warnings` and `error`."""

    def read(source):
        path = tmp_path / "looks.usda"
        is_text = isinstance(source, str)
        path.write_text(
            f"#usda 1.0\n{source}" if is_text else source.GetRootLayer().ExportToString()
        )
        command = [build_folder / "tests" / "scene_looks", path]
        ran = subprocess.run(command, capture_output=True, text=True)
        assert ran.returncode == bool(ran.stderr)
        scene = SimpleNamespace(shapes={}, warnings=[], error=ran.stderr)
        for line in ran.stdout.splitlines():
            if line.startswith("!"):
                scene.warnings.append(line[1:])
                continue
            label, mesh, numbers = line.split("\t")
            color, emission, transform = np.split(np.array(numbers.split(), float), [3, 6])
            scene.shapes[label] = SimpleNamespace(
                mesh=int(mesh), color=color, emission=emission, transform=transform.reshape(4, 4)
            )
        return scene

    return read
