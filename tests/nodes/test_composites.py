"""Sensors' composites in scenes: their tensors, the nodes that read them, and earlier frames."""

import numpy as np
import pytest

import heddle
from support.lidars import drifting, lidar, sphere
from support.scenes import node_scene, shader, variable
from support.worlds import prim, write_world

# Each lidar scans in every frame, and is carried along X at its own speed.
PROBE = """extern "C" __global__ void kernel(const int *counts, float3 position, int status,
                                             float *out, int *runs) {
    out[0] = counts[0], out[1] = position.x, out[2] = status, out[3] = ++*runs;
}"""
PROBE_SCRIPT = """function kernel(inputs, outputs)
    local cloud = inputs.Cloud
    outputs.Out = cuda.empty({4}, cuda.float)
    self.memory.runs = cuda.empty({1}, cuda.int)
    local status = ({empty = 0, partial = 1, complete = 2})[cloud.status]
    return cuda.kernel{block = {1}, grid = {1}, args = {cloud.tensors.Counts, POSITION,
        cuda.int(status), outputs.Out, self.memory.runs}}
end"""
BEAMS = 180
SPEEDS = np.array([1, 2, 4], np.float32)


def cloud_variable(name, source="PointCloud", channels=None):
    lines = [f'uniform string sourceName = "{source}"']
    lines += [] if channels is None else [f"token[] channels = {channels}".replace("'", '"')]
    return prim("RenderVar", name, [], lines)


def write(
    folder, source="PointCloud", position="cloud.params.frameEndPosM", listed="<Out>", **rest
):
    (folder / "kernel.cu").write_text(PROBE)
    (folder / "kernel.cu.lua").write_text(PROBE_SCRIPT.replace("POSITION", position))
    children = [
        cloud_variable("Live", channels=["Coordinates", "EchoId"]),
        cloud_variable("Read", source, rest.pop("channels", None)),
        shader("Node", {"Cloud": "Read.omni:rtx:aov"}, ["Out"]),
        variable("Out", "Node.outputs:Out"),
    ]
    lines = ["rel camera = </Rover/Lidar>", f"rel orderedVars = [{listed}]", *children]
    rover = drifting("Rover", (1, 0, 0), lidar(maxReturns=1, **rest))
    scan = prim("RenderProduct", "Scan", [], lines)
    return write_world(folder, sphere("Room", (0, 0, 0), 20), rover, scan, gravity=0)


def start(folder, device, envs=3, **options):
    sim = heddle.Runtime(write(folder, **options), envs, device=device, strict=True)
    velocities = np.zeros(sim.tensor("rigid.linear_velocities").shape, np.float32)
    velocities[:, 0, 0] = SPEEDS[:envs]
    sim.tensor("rigid.linear_velocities").write(velocities)
    sim.set_reset_state()
    return sim


def step(sim):
    sim.step(0.1)
    return sim.tensor("Out").numpy()


def test_fields_are_tensors(tmp_path):
    with start(tmp_path, "cpu", listed="<Live>, <Read>, <Out>", channels=["Intensity"]) as sim:
        assert sim.tensor("Live.params:maxPoints").numpy().tolist() == [BEAMS] * 3
        assert sim.tensor("PointCloud.Coordinates").shape == (3, 3, BEAMS)
        assert {"/Scan/Live.EchoId", "/Scan/Read.Intensity"} <= sim.tensors().keys()
        assert not {"/Scan/Read.EchoId", "/Scan/Live.Intensity"} & sim.tensors().keys()
        sim.step(0.1)
        assert sim.tensor("Read.Counts").numpy().tolist() == [[BEAMS]] * 3
        for name in ("Live", "/Scan/Live", "PointCloud"):
            with pytest.raises(heddle.Error, match=r"is a composite.*Live\.Counts.*params:maxP"):
                sim.tensor(name)


def test_a_node_gets_each_environments_params(tmp_path, device):
    with start(tmp_path, device) as sim:
        for frame in (1, 2):
            wanted = [[BEAMS, speed * frame / 10, 2, frame] for speed in SPEEDS]
            np.testing.assert_allclose(step(sim), wanted, rtol=1e-5)


def test_feeding_a_field(tmp_path, device):
    with start(tmp_path, device, partialOutputs=True) as sim:
        assert step(sim)[0, 2] == 1
        sim.feed("Read.Counts", np.array([[5], [6], [7]], np.int32))
        sim.feed("Read.params:frameEndPosM", np.full((3, 3), 9, np.float32))
        assert step(sim)[:, :3].tolist() == [[5, 9, 2], [6, 9, 2], [7, 9, 2]]
        sim.feed("Read.Counts", None)
        assert step(sim)[0, :3].tolist() == [BEAMS, 9, 1]
        with pytest.raises(heddle.Error, match="cannot be fed: it follows from the sensor's"):
            sim.feed("Read.params:maxPoints", np.zeros(3, np.uint32))


def test_a_script_reads_a_live_param_of_one_environment(tmp_path, device):
    position = "cuda.float3(2 * cloud.params.frameEndPosM.value[1], 0, 0)"
    with start(tmp_path, device, 1, position=position) as sim:
        assert [step(sim)[0, 1] for _ in range(3)] == pytest.approx([0.2, 0.4, 0.6])
    with start(tmp_path, device, 1, position=position, source="PointCloud:-1") as sim:
        assert [step(sim)[0, 1] for _ in range(3)] == pytest.approx([0, 0.2, 0.4])
    with pytest.raises(heddle.Error, match=r"Cloud\.params:frameEndPosM has a value for each env"):
        heddle.inspect(write(tmp_path, position=position), 2)


def test_earlier_frames(tmp_path, device):
    """The node does not run in an episode's first frame, and the second has no frame to give."""
    with start(tmp_path, device, source="PointCloud:-2", listed="<Read>, <Out>") as sim:
        assert sim.tensor("Read.EchoId").shape == (3, BEAMS)  # the present frame's channels
        assert sim.tensor("Read.params:maxPoints").numpy()[0] == BEAMS
        first = [step(sim) for _ in range(4)]
        wanted = [[0, 0, 0, 0], [0, 0, 0, 1], [BEAMS, 0.2, 2, 2], [BEAMS, 0.4, 2, 3]]
        np.testing.assert_allclose([out[1] for out in first], wanted, rtol=1e-5)
        sim.reset(np.array([False, True, False]))
        np.testing.assert_allclose(step(sim)[:2], [[BEAMS, 0.3, 2, 4], [0, 0, 0, 0]], rtol=1e-5)
        sim.reset()
        np.testing.assert_array_equal([step(sim) for _ in range(4)], first)


def test_a_snapshot_holds_earlier_frames_and_their_statuses(tmp_path, device):
    with start(tmp_path, device, source="PointCloud:-3", partialOutputs=True) as sim:
        step(sim)
        saved = sim.snapshot()
        later = [step(sim) for _ in range(4)]
        assert [out[0, 2] for out in later] == [0, 0, 1, 1]
        sim.restore(saved)
        np.testing.assert_array_equal([step(sim) for _ in range(4)], later)


def test_an_edit_keeps_the_other_fields(tmp_path, device):
    with start(tmp_path, device, listed="<Live>, <Out>") as sim:
        step(sim)
        before = sim.tensor("Live.Coordinates").generation
        sim.set("/Scan/Read.sourceName", "PointCloud:-1")
        assert [step(sim)[0, 0] for _ in range(2)] == [0, BEAMS]
        sim.set("/Scan/Read.sourceName", "PointCloud")
        assert step(sim)[0].tolist() == pytest.approx([BEAMS, 0.4, 2, 1])
        assert sim.tensor("Live.Coordinates").generation == before


def test_a_cameras_other_outputs(tmp_path, device):
    source = """extern "C" __global__ void kernel(const float *intrinsics, const int *size,
                                                  const unsigned *ids, float *out) {
        out[0] = intrinsics[2], out[1] = size[1], out[2] = ids[0] % 256;
    }"""
    script = """function kernel(inputs, outputs)
        assert(inputs.CameraIntrinsics.isComposite == false and inputs.StableIdMap.rank == 2)
        outputs.Out = cuda.empty({3}, cuda.float)
        return cuda.kernel{block = {1}, grid = {1}, args = {inputs.CameraIntrinsics,
            inputs.CameraParams.tensors.renderProductResolution, inputs.StableIdMap, outputs.Out}}
    end"""
    inputs = ["CameraIntrinsics", "CameraParams", "StableIdMap"]
    scene = node_scene(tmp_path, source, script, inputs, size=(10, 6))
    with heddle.Runtime(scene, 2, device=device, strict=True) as sim:
        ids = sim.tensor("StableIdMap")
        assert list(ids.labels) == ["/World/Ball"]
        assert step(sim).tolist() == [[5, 6, ids.numpy()[0, 0, 0] % 256]] * 2


@pytest.mark.parametrize("scene", ["scene.usda", "slang.usda"])
def test_the_example_maps_heights(device, scene):
    path = heddle.example().parents[1] / "lidar" / scene
    with heddle.Stage(path) as stage:
        stage.set("/World/Rover/Lidar.omni:sensor:Core:rotPatternFiringResDeg", 2.0)
        sim = heddle.Runtime(stage, 2, device=device, strict=True)
    with sim:
        poses = sim.bind("/World/Rover", "rigid_body_pose")
        poses.write(np.array([[0.5, 0, 0.8, 0, 0, 0, 1], [-1, 1, 1, 0, 0, 0.6, 0.8]], np.float32))
        sim.step()
        names = ["Counts", "Coordinates", "params:modelToAppTransform"]
        fields = [sim.tensor(f"PointCloud.{name}").numpy() for name in names]
        heights, pictures = sim.tensor("Heights").numpy(), sim.tensor("BirdsEye").numpy()
    for (count,), points, pose, found in zip(*fields, heights, strict=True):
        x, y, z = pose[:3, :3] @ points[:, :count].astype(float)
        rows, columns = np.floor([80 - y / 0.1, 80 + x / 0.1]).astype(int)
        inside = (np.minimum(rows, columns) >= 0) & (np.maximum(rows, columns) < 160)
        wanted = np.zeros((160, 160))
        np.maximum.at(
            wanted, (rows[inside], columns[inside]), (z + pose[2, 3] + 0.1)[inside] * 1000
        )
        wall = round(80 - (6.3 - pose[1, 3]) / 0.1)  # its face runs along the world's X
        assert (found[wall - 1 : wall + 1, 50:110].max(0) > 1000).mean() > 0.5
        assert (np.abs(found - wanted) > 2).sum() <= 2  # a point may lie on the edge of a cell
    assert (heights[0] != heights[1]).any()
    np.testing.assert_allclose(pictures[..., 0], 255 * np.minimum(heights / 1500, 1), atol=0.51)
    assert ((pictures[..., :3] == 0).all(-1) == (heights == 0)).all()
