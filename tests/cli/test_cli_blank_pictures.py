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


def test_a_node_that_never_writes_fails_but_a_late_one_only_warns(command, tmp_path, device):
    source = """extern "C" __global__ void kernel(uchar4 *out, int frame) {
        if (frame > 1) *out = make_uchar4(9, 9, 9, 255);
    }"""
    script = """local frame = -1
    function kernel(inputs, outputs)
        frame = frame + 1
        outputs.Out = cuda.image(1, 1, cuda.uchar4)
        return cuda.kernel{args = {cuda.array(outputs.Out), cuda.int(frame)}, block = {1}}
    end"""
    run = ("run", node_scene(tmp_path, source, script, inputs=[]), "--device", device, "--frames")
    [error] = command(*run, 2, status=1).stderr.splitlines()
    assert error.startswith("heddle: error: /Render/Test/Out: every frame is black and transparent")
    [warning] = command(*run, 3).stderr.splitlines()
    assert warning.startswith("heddle: warning: /Render/Test/Out: frame 0 is black")
    assert command(*run, 2, "--format", "npy").stderr == ""
