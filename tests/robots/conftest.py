import os
import shutil
import sys
from pathlib import Path

import mujoco
import pytest

HERE = Path(__file__).parent

# By default, MuJoCo writes its warnings to a log in the working folder.
mujoco.set_mju_user_warning(print)


@pytest.fixture
def converters():
    if sys.version_info >= (3, 13) and "HEDDLE_CONVERTER_PYTHON" not in os.environ:
        pytest.skip("the converters need an older Python; set HEDDLE_CONVERTER_PYTHON")


@pytest.fixture
def arm(tmp_path):
    """A copy of the example's URDF, beside its mesh."""
    return shutil.copytree(HERE.parents[1] / "examples/arm", tmp_path / "my bräs") / "arm.urdf"


@pytest.fixture
def crane(tmp_path):
    return shutil.copytree(HERE / "models", tmp_path / "models") / "crane.xml"
