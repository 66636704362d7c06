"""Specialised kernels compile for old and recent GPUs. This needs NVRTC, but no GPU."""

import subprocess

import pytest

import heddle

SKIPPED = 77
STUDIO = heddle.example("studio")
IMAGES = ["LdrColor", "HdrColor", "DepthSD", "NormalSD", "TargetMotionSD", "StableIdSegmentation"]
SURVEYED = ["SelectionState", "OcclusionSD", "BoundingBox2DTightSD"]
CHANNELS = ["Coordinates", "Intensity", "HitNormal", "ObjectId", "MaterialId", "TimeOffsetNs"]


@pytest.fixture
def compiled(build_folder, tmp_path):
    def run(stage, architecture):
        stage.save(tmp_path / "scene.usda")
        command = [build_folder / "tests" / "sensors_gpu_code", tmp_path / "scene.usda"]
        done = subprocess.run([*command, str(architecture)], capture_output=True, text=True)
        if done.returncode == SKIPPED:
            pytest.skip(done.stderr)
        assert done.returncode == 0, done.stderr
        return set(done.stdout.splitlines())

    return run


@pytest.mark.parametrize("architecture", [75, 90])
def test_a_scene_with_everything(compiled, architecture):
    stage = heddle.Stage(STUDIO)
    stage.set("/Render/Studio.omni:rtx:rendermode", "PathTracing", type="token")
    stage.add_camera(outputs=[*IMAGES, *SURVEYED])
    stage.add_camera(lens="fisheye")
    stage.add_lidar(channels=CHANNELS, rate=10)
    stage.set("/Lidar.omni:sensor:Core:includeInvalidPoints", False)
    wanted = {"draw_fast", "draw_paths", "survey_picture", "cast_beams", "pack_points"}
    wanted |= {"#define SIEVE_HAS_CAMERA 0", "#define SIEVE_HAS_CAMERA 1"}
    assert compiled(stage, architecture) >= wanted


@pytest.mark.parametrize(("shapes", "words"), [(0, 0), (40, 2), (130, 0)])
def test_scenes_of_each_size(compiled, shapes, words):
    stage = heddle.Stage()
    for index in range(shapes):
        stage.define(f"/Ball{index}", "Sphere")
    stage.add_light()
    stage.add_camera(position=(0, 0, 9))
    assert f"#define SIEVE_WORDS {words}U" in compiled(stage, 90)
