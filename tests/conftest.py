"""Fixtures that every Python test may use.

HEDDLE_BUILD names the build folder (default: build). With HEDDLE_REQUIRE_GPU=1, a test that would
be skipped for want of a GPU fails instead.
"""

import os
import sys
import sysconfig
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("HEDDLE_BUILD", REPOSITORY / "build")).resolve()

# Child processes import the same package as the tests.
sys.path.insert(0, str(BUILD / "python"))
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(BUILD / "python"), str(REPOSITORY / "tests"), os.environ.get("PYTHONPATH")])
)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
if (CONVERTERS := REPOSITORY / ".venv/converters/bin/python").exists():
    os.environ.setdefault("HEDDLE_CONVERTER_PYTHON", str(CONVERTERS))
for library in Path(sysconfig.get_path("platlib")).glob("coacd/lib_coacd*.so"):
    os.environ.setdefault("HEDDLE_COACD", str(library))


def pytest_itemcollected(item):
    """Makes `-k cuda` select the tests that only a GPU runs, too."""
    if "gpu" in item.fixturenames:
        item.extra_keyword_matches.add("cuda")


@pytest.fixture(scope="session", autouse=True)
def private_kernel_cache(tmp_path_factory):
    os.environ["HEDDLE_CACHE_DIR"] = str(tmp_path_factory.mktemp("kernel-cache"))


@pytest.fixture(scope="session")
def build_folder():
    return BUILD


@pytest.fixture(scope="session")
def gpu():
    """The device "cuda"; skips the test on a machine without one."""
    import heddle

    found = {component.name: component for component in heddle.survey()}
    for name in ("GPU", "NVRTC"):
        if not found[name].found:
            stop = pytest.fail if os.environ.get("HEDDLE_REQUIRE_GPU") else pytest.skip
            stop(f"no {name}")
    return "cuda"


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"


@pytest.fixture
def run_kernel(device, tmp_path):
    """Runs `kernel(const float *in, T *out)` on float32 `data` of [envs, N], and returns `out`."""
    from support.scenes import run_array_kernel

    return lambda source, data, **launch: run_array_kernel(tmp_path, device, source, data, **launch)
