import contextlib

import pytest

import heddle
from support.bodies import body_scene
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


@pytest.fixture
def make_bodies(tmp_path, device):
    """Makes runtimes of the scene with bodies, and closes them afterwards."""
    with contextlib.ExitStack() as stack:
        yield lambda envs=4, size=(25, 15), **options: stack.enter_context(
            heddle.Runtime(body_scene(tmp_path, size), envs, device=device, **options)
        )


@pytest.fixture
def bodies(make_bodies):
    return make_bodies(strict=True)
