"""Running the heddle command."""

import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def program(build_folder):
    return build_folder / "bin" / "heddle"


@pytest.fixture
def command(program, tmp_path):
    """Runs the command in the test's folder, and checks its exit status."""

    def run(*arguments, status=0, env=None, **options):
        result = subprocess.run(
            [program, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert result.returncode == status, result.stderr
        # Whether progress appears depends on the machine's speed.
        lines = result.stderr.splitlines(keepends=True)
        result.stderr = "".join(line for line in lines if not line.startswith("heddle: ["))
        return result

    return run


@pytest.fixture(scope="session")
def needs_exr(build_folder):
    if "HEDDLE_TINYEXR_INCLUDE_DIR-NOTFOUND" in (build_folder / "CMakeCache.txt").read_text():
        pytest.skip("built without tinyexr")
