"""What a script sees of a composite, and how its fields reach CUDA and Slang kernels."""

import numpy as np
import pytest

import heddle
from support.slang_nodes import write_node

COPY = """extern "C" __global__ void run(const float *points, const int *counts, unsigned capacity,
                                         unsigned short frame, float3 start, const float *pose,
                                         float *out) {
    out[0] = points[2 * capacity + counts[0] - 1], out[1] = frame;
    out[2] = start.y, out[3] = pose[1], out[4] = pose[12];
}"""
COPY_SCRIPT = """local cloud = inputs.Cloud
outputs.Out = cuda.empty({5}, cuda.float)
local params = cloud.params
return cuda.kernel{block = {1}, grid = {1}, args = {cuda.array(cloud.tensors.Coordinates),
    cloud.tensors["Counts"], cuda.uint(params.maxPoints), params.frame, params.start,
    cuda.array(params.pose), outputs.Out}}"""
NOTHING = 'extern "C" __global__ void run() {}'
IDLE = "\noutputs.Out = cuda.zeros({1}, cuda.int) return cuda.kernel{args = {}}"


def node_of(folder, device, source, body, file="node.cu", **options):
    write_node(folder, source, body, ["Cloud"], file=file)
    return heddle.Node(folder / "node.usda", device, **{"strict": True} | options)


def clouds(envs=3, capacity=6):
    random = np.random.default_rng(capacity)
    params = {
        "maxPoints": capacity,
        "frame": np.full(envs, 2, np.uint16),
        "start": random.random((envs, 3), np.float32),
        "pose": random.random((envs, 4, 4), np.float32),
        "timestampNs": np.full(envs, 2**40, np.uint64),
    }
    counts = random.integers(1, capacity, (envs, 1), np.int32)
    points = random.random((envs, 3, capacity), np.float32)
    return {"Coordinates": points, "Counts": counts, "params": params}


def copied(cloud):
    params, last = cloud["params"], cloud["Counts"][:, 0] - 1
    points = cloud["Coordinates"][np.arange(len(last)), 2, last]
    pose = params["pose"]
    return np.stack([points, params["frame"], params["start"][:, 1], *pose[:, [0, 3], [1, 0]].T], 1)


def test_a_cuda_kernel_gets_each_environments_fields(tmp_path, device):
    with node_of(tmp_path, device, COPY, COPY_SCRIPT, envs=3) as node:
        for capacity in (6, 9):
            cloud = clouds(3, capacity)
            np.testing.assert_array_equal(node.run({"Cloud": cloud})["Out"], copied(cloud))


@pytest.mark.parametrize("order", ["row_major", "column_major"])
@pytest.mark.parametrize(
    "values",
    [
        "params.pose, params.start",
        "slang.float4x4(params.pose), slang.float3(params.start)",
        "slang.array(params.pose), slang.array(params.start, slang.float)",
    ],
)
def test_a_slang_block_gets_them_too(tmp_path, device, order, values):
    source = f"""struct Given {{ {order} float4x4 pose; float3 start; uint maxPoints, frame; }};
    ParameterBlock<Given> given;
    StructuredBuffer<float> points;
    StructuredBuffer<int> counts;
    RWStructuredBuffer<float> result;
    [shader("compute")] [numthreads(1, 1, 1)] void run() {{
        result[0] = points[2 * given.maxPoints + counts[0] - 1], result[1] = given.frame;
        result[2] = given.start.y, result[3] = given.pose[0][1], result[4] = given.pose[3][0];
    }}"""
    body = f"""local cloud, params = inputs.Cloud, inputs.Cloud.params
    outputs.Out = slang.empty({{5}}, slang.float)
    return slang.compute{{grid = {{1, 1, 1}}, bind = {{
        slang.ParameterBlock({values}, params.maxPoints, slang.uint(params.frame)),
        slang.StructuredBuffer(cloud.tensors.Coordinates),
        slang.StructuredBuffer(slang.array(cloud.tensors.Counts)),
        slang.RWStructuredBuffer(outputs.Out)}}}}"""
    with node_of(tmp_path, device, source, body, "node.slang", envs=3) as node:
        cloud = clouds()
        np.testing.assert_array_equal(node.run({"Cloud": cloud})["Out"], copied(cloud))


def test_what_a_script_sees(tmp_path):
    body = """local cloud = inputs.Cloud
    local points, params = cloud.tensors.Coordinates, cloud.params
    assert(cloud.isComposite and cloud.isValid and cloud.value == nil)
    assert(not points.isComposite and not points.isOutput and points.bufferType == "BUFFER")
    assert(points.dtype == cuda.float and table.concat(points.shape, " ") == "3 6")
    assert(table.concat(cloud.channelNames, " ") == "Coordinates Counts")
    assert(table.concat(cloud.paramNames, " ") == "maxPoints start pose gains timestampNs")
    local seen = 0
    for name, param in pairs(params) do seen = seen + (param.value ~= nil and 1 or 0) end
    assert(seen == 4 and math.type(params.maxPoints.value) == "integer")
    assert(params.pose.value[13] == 12 and table.concat(params.pose.sourceShape, " ") == "4 4")
    assert(params.start.value[2] == -0.5 and #params.gains.value == 5)
    warning(cloud.name, cloud.doc, cloud.status, params.maxPoints.value)"""
    params = {
        "maxPoints": 6,
        "start": [1, -0.5, 2],
        "pose": np.arange(16, dtype=np.float32).reshape(4, 4),
        "gains": [1, 2, 3, 4, 5],
        "timestampNs": 2**40,
    }
    cloud = {"Coordinates": np.zeros((3, 6), np.float32), "Counts": np.zeros(1, np.int32)}
    cloud |= {"name": "PointCloud", "doc": "returns"}
    with node_of(tmp_path, "cpu", NOTHING, body + IDLE, strict=False) as node:
        for status, capacity in [("complete", 6), ("empty", 6), ("partial", 7)]:
            given = cloud | {"status": status, "params": params | {"maxPoints": capacity}}
            node.run({"Cloud": given})
            assert node.diagnostics()[-1].endswith(f"PointCloud returns {status} {capacity}")


def test_state_outlasts_lengths_and_order_but_not_types(tmp_path, device):
    source = 'extern "C" __global__ void run(int *count) { ++*count; }'
    body = """outputs.Out = cuda.empty({1}, cuda.int, cuda.stateful)
    return cuda.kernel{args = {outputs.Out}, block = {1}}"""
    first, second = np.zeros(2, np.float32), np.zeros(5, np.float32)
    runs = [{"A": first, "B": first}, {"B": second, "A": first}, {"A": first, "B": first > 0}]
    with node_of(tmp_path, device, source, body) as node:
        assert [node.run({"Cloud": cloud})["Out"][0] for cloud in runs] == [1, 2, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("_ = cloud.tensors.Cordinates", "no channel 'Cordinates'; the nearest is: Coordinates"),
        ("_ = cloud.tensors.Velocity", r"no channel 'Velocity'; .*token\[\] channels"),
        ("_ = cloud.tensors[1]", "no channel '1'"),
        ("_ = cloud.params.maxpoints", "no param 'maxpoints'; the nearest is: maxPoints"),
        ("_ = cloud.params.timestampNs", "the param 'timestampNs' of 'Cloud' has 64 bits"),
        ("cuda.array(cloud)", r"'Cloud' is a composite.*tensors\[\"Coordinates\"\]"),
        ("slang.StructuredBuffer(cloud)", "'Cloud' is a composite"),
        ("heddle.check_image(cloud)", "'Cloud' is a composite"),
        ("cuda.TextureObject(cloud.tensors.Counts)", "'Cloud.Counts' is a buffer"),
        ("slang.RWStructuredBuffer(cloud.tensors.Counts)", "'Cloud.Counts' is an input"),
        ("_ = cloud.shape[1]", "'shape' is not a field of a composite"),
        ("cloud.status = 'empty'", "'status' of a composite cannot be set"),
    ],
)
def test_a_scripts_mistakes(tmp_path, line, message):
    body = f"local cloud = inputs.Cloud {line}{IDLE}"
    with (
        node_of(tmp_path, "cpu", NOTHING, body, envs=3) as node,
        pytest.raises(heddle.Error, match=rf"node.cu.lua:2: .*{message}"),
    ):
        node.run({"Cloud": clouds()})


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        ({}, "'Cloud' has no channel"),
        ({"params": {"gain": 1}}, "'Cloud' has no channel"),
        ({"A": np.zeros(1), "status": "full"}, "use empty, partial or complete"),
        ({"A": np.zeros(1), "name": np.zeros(1)}, "Cloud.name: it is text"),
        ({"A": "text"}, "Cloud.A: .*give it an array"),
        ({"A/B": np.zeros(1)}, "no slash or dot"),
        ({"A": np.zeros(1), "params": {"gain": "high"}}, "params:gain holds"),
        ({"A": np.zeros(1), "params": [1]}, "must be a dict"),
    ],
)
def test_a_bad_composite_is_refused(tmp_path, cloud, message):
    with (
        node_of(tmp_path, "cpu", NOTHING, IDLE) as node,
        pytest.raises(heddle.Error, match=message),
    ):
        node.run({"Cloud": cloud})
