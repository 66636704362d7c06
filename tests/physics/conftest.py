import pytest

from support.worlds import GRAVITY, World, write_world


@pytest.fixture
def world(device, tmp_path):
    """Makes a World of the given prims."""

    def make(*prims, gravity=GRAVITY, **options):
        return World(write_world(tmp_path, *prims, gravity=gravity), device=device, **options)

    return make
