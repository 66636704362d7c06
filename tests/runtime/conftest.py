import pytest

import heddle
from support.scenes import luma_scene


@pytest.fixture
def scene(tmp_path):
    """The grayscale node over 8x4 images; it publishes Out."""
    return luma_scene(tmp_path)


@pytest.fixture
def sim(scene, device):
    with heddle.Runtime(scene, 3, device=device, strict=True) as runtime:
        yield runtime


@pytest.fixture
def torch():
    return pytest.importorskip("torch")
