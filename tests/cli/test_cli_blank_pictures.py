"""A picture that shows nothing never passes in silence."""

import pytest

from support.scenes import COLOR, WORLD, node_scene, product, variable, write_scene

SUNLIT = WORLD.replace("DomeLight", "DistantLight")
ROOM = 'def Cube "Room" {\ndouble size = 40\n}\n'


def turned_away(world):
    return world.replace("(0, 0, 10)", "(0, 0, -10)")


@pytest.mark.parametrize(
    ("world", "status", "message"),
    [
        (turned_away(SUNLIT), 1, "error: /Render/Test/LdrColor: every frame is black"),
        (SUNLIT + ROOM, 1, "no wall blocks the light"),
        (WORLD.replace("800", "0.001"), 1, "every frame is black"),
        (turned_away(WORLD), 0, "warning: /Render/Test/LdrColor: frame 0 is one flat colour"),
        (WORLD.replace("uniform token[] xformOpOrder", "#"), 0, "list it in `uniform token[]"),
        (WORLD.replace("primvars:", ""), 0, "name it primvars:displayColor"),
    ],
    ids=["facing away", "walled in", "dim", "only sky", "no xformOpOrder", "no primvars"],
)
def test_a_render_of_nothing(command, tmp_path, device, world, status, message):
    scene = write_scene(tmp_path, product("Test", [COLOR], variable(COLOR), (32, 24)), world)
    result = command("run", scene, "--device", device, "--frames", 2, "--envs", 3, status=status)
    assert result.stderr.count(message) == 1
    assert (tmp_path / "out/Test/LdrColor.0001.png").exists()


def test_a_nodes_zeros_are_only_mentioned(command, tmp_path, device):
    """They are right for a difference of equal frames."""
    source = """extern "C" __global__ void kernel(uchar4 *out, int level) {
        *out = make_uchar4(level, level, level, level);
    }"""
    script = """local calls = 0
    function kernel(inputs, outputs)
        calls = calls + 1
        outputs.Out = cuda.image(1, 1, cuda.uchar4)
        local level = cuda.int(calls > 2 and 255 or 0)
        return cuda.kernel{args = {cuda.array(outputs.Out), level}, block = {1}, grid = {1}}
    end"""
    scene = node_scene(tmp_path, source, script, inputs=[])
    run = ("run", scene, "--device", device, "--strict", "--frames")
    assert "/Render/Test/Out: every frame is black" in command(*run, 2).stdout
    assert "black" not in command(*run, 3).stdout


def test_strict_refuses_a_flat_render(command, tmp_path, device):
    scene = write_scene(tmp_path, product("Test", [COLOR], variable(COLOR)), turned_away(WORLD))
    error = command("run", scene, "--device", device, "--strict", status=1).stderr
    assert error.startswith("heddle: error: /Render/Test/LdrColor: frame 0 is one flat colour")
    assert not (tmp_path / "out").exists()
