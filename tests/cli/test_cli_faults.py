"""Each fault gives exit status 1, one message with the place and the cure, and no file."""

import resource

import pytest

from support.scenes import (
    COLOR,
    DISTANCE,
    IDS,
    luma_scene,
    node_scene,
    product,
    variable,
    write_scene,
)

SOURCE = """extern "C" __global__ void kernel(int value, cudaSurfaceObject_t out) {
    surf2Dwrite(make_uchar4(value, 0, 0, 255), out, 0, 0);
}
"""
SCRIPT = """function kernel(inputs, outputs)
    outputs.Out = cuda.image(1, 1, cuda.uchar4)
    return cuda.kernel{args = {cuda.int(9), cuda.SurfaceObject(outputs.Out)}, block = {1}}
end
"""


@pytest.fixture
def fails(command, tmp_path):
    def check(arguments, *fragments, **options):
        message = command("run", *arguments, status=1, **options).stderr
        assert message.startswith("heddle: error: ")
        assert sum(line.startswith("heddle:") for line in message.splitlines()) == 1
        for fragment in fragments:
            assert str(fragment) in message
        assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]

    return check


def test_the_scene_that_other_tests_break_is_sound(command, tmp_path, device):
    assert not command("run", node_scene(tmp_path, SOURCE, SCRIPT), "--device", device).stderr
    assert (tmp_path / "out/Test/Out.0000.png").exists()


def test_missing_scene(fails, tmp_path):
    fails(["absent.usda"], "absent.usda does not exist", "check the path")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "cure"), [("kernel.cu", "path"), ("kernel.cu.lua", "beside")])
def test_missing_node_file(fails, tmp_path, name, cure):
    scene = node_scene(tmp_path, SOURCE, SCRIPT)
    (tmp_path / name).unlink()
    fails([scene], f"{tmp_path / name} does not exist", cure)


def test_bad_usd(fails, tmp_path):
    (tmp_path / "bad.usda").write_text('#usda 1.0\ndef Sphere "Ball" {\n  double radius 2\n}\n')
    fails(["bad.usda"], "bad.usda:3", "expected")


def test_no_product(fails, tmp_path):
    scene = write_scene(tmp_path, "")
    fails([scene, "--as-is"], scene, "RenderProduct", "orderedVars")


@pytest.mark.parametrize(
    ("statement", "cure"),
    [
        ("local rank = inputs.Colour.rank", "use one of: LdrColor"),
        ("local = 1", "<name> expected"),
        ("while true do end", "endless loop"),
    ],
)
def test_script_fault(fails, tmp_path, statement, cure):
    scene = node_scene(tmp_path, SOURCE, SCRIPT.replace("\n", f"\n{statement}\n", 1))
    fails([scene], f"{tmp_path}/kernel.cu.lua:2: ", cure)


def test_compile_error_is_not_cached_away(fails, tmp_path, device):
    scene = node_scene(tmp_path, SOURCE.replace("(value,", "(valeu,"), SCRIPT)
    for _ in range(2):
        fails([scene, "--device", device], f"{tmp_path}/kernel.cu:2", "valeu")


def test_wrong_launch_argument(fails, tmp_path, device):
    scene = node_scene(tmp_path, SOURCE, SCRIPT.replace("cuda.int", "cuda.float"))
    fails([scene, "--device", device], "kernel.cu", "value", "cuda.int")


def test_a_device_fault_is_not_hidden_behind_a_picture(fails, tmp_path, device):
    scene = node_scene(tmp_path, SOURCE.replace("out, 0, 0", "out, 0, 5"), SCRIPT)
    fails([scene, "--device", device, "--strict"], "/Render/Test/Node")


def test_a_named_gpu_never_falls_back(fails, tmp_path):
    arguments = [luma_scene(tmp_path), "--device", "cuda"]
    fails(arguments, "GPU", "cpu", env={"CUDA_VISIBLE_DEVICES": ""})


@pytest.mark.parametrize("envs", [200_000, 16_000_000])
def test_a_batch_too_large_for_memory(fails, tmp_path, device, envs):
    names = [COLOR, DISTANCE, IDS]
    scene = write_scene(tmp_path, product("View", names, "".join(map(variable, names)), (512, 512)))
    fails([scene, "--device", device, "--envs", envs], "/Render/View", "bytes", "use fewer")


def test_an_unwritable_folder_fails_before_the_scene_is_read(fails, tmp_path):
    (tmp_path / "taken").touch()
    fails(["absent.usda", "--out", "taken/out"], "cannot write taken/out", "--out")


@pytest.mark.parametrize("kind", ["png", "npy"])
def test_a_failed_write_leaves_no_part_of_a_file(fails, tmp_path, kind):
    scene = write_scene(tmp_path, product("View", [COLOR], variable(COLOR), (512, 512)))
    fails(
        [scene, "--device", "cpu", "--format", kind],
        f"cannot write out/View/LdrColor.0000.{kind}: File too large",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
