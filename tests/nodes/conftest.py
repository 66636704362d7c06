import pytest

import heddle
from support.scenes import COLOR, product, variable, write_scene


@pytest.fixture
def camera_scene(tmp_path):
    """An 8x4 colour image of a ball, and no physics."""
    return write_scene(tmp_path, product("Test", [COLOR], variable(COLOR)))


@pytest.fixture
def sim(camera_scene, device):
    with heddle.Runtime(camera_scene, 3, device=device, strict=True) as runtime:
        yield runtime
