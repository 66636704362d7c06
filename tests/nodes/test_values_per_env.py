"""Value-inputs that differ between environments."""

import numpy as np
import pytest

import heddle
from support.probe import NODE, open_probe, probe_scene, shown, step
from support.scenes import shader, variable

ENVS = 3
X = f"{NODE}.inputs:x"

UNREAD = """
extern "C" __global__ void kernel(int count, float3 tint, const float *table, double *out) {
    const double all[] = {6, (double)count, tint.x, tint.y, tint.z, table[0], table[1]};
    for (int i = 0; i < 7; i++) out[i] = all[i];
}
"""
UNREAD_SCRIPT = """
function kernel(inputs, outputs)
    info("called")
    outputs.Out = cuda.empty({7}, cuda.double)
    return cuda.kernel{
        args = {inputs.x, cuda.float3(inputs.tint), cuda.array(inputs.table), outputs.Out},
        block = {1}, grid = {1},
    }
end
"""
INPUTS = "int inputs:x = 1\ncolor3f inputs:tint = (2, 3, 4)\nfloat[] inputs:table = [5, 6]\n"


@pytest.fixture
def unread(device, tmp_path):
    scene = probe_scene(tmp_path, UNREAD_SCRIPT, INPUTS + 'token inputs:mode = "a"', source=UNREAD)
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        yield sim


def counts(sim):
    sim.step()
    return [row[0] for row in shown(sim)]


def test_unread_values_reach_the_kernel_from_one_call(unread, caplog):
    tints, tables = np.arange(9.0).reshape(3, 3), np.arange(12, dtype=np.int8).reshape(3, 4) - 5
    unread.set(X, [7, 8, 9])
    unread.set(f"{NODE}.inputs:tint", tints[:, ::-1])
    unread.set(f"{NODE}.params:table", tables)
    with caplog.at_level("INFO", "heddle"):
        unread.step()
    assert shown(unread) == np.column_stack([[7, 8, 9], tints[:, ::-1], tables[:, :2]]).tolist()
    assert caplog.text.count("called") == 1
    unread.reset()
    assert counts(unread) == [7, 8, 9]
    unread.set(X, 4)
    unread.set(f"{NODE}.inputs:tint", np.array([1, 2, 3]))  # as long as the batch, and yet one
    unread.set(f"{NODE}.inputs:table", [4, 5, 6])
    assert step(unread) == [4, 1, 2, 3, 4, 5]


def test_values_come_from_the_device(unread, device):
    arrays = np if device == "cpu" else pytest.importorskip("torch")
    unread.set(X, arrays.asarray([3, 0, 4, 0, 5, 0], dtype=arrays.int32, device=device)[::2])
    assert counts(unread) == [3, 4, 5]
    radius = unread.bind(NODE, attribute="inputs:x")
    values = arrays.asarray([6, 7, 8], dtype=arrays.int32, device=device)
    radius.write(values, indices=arrays.asarray([2], device=device))
    radius.write(values, mask=values == 6)
    assert counts(unread) == [6, 4, 8]
    assert radius.read(arrays.empty_like(values)).tolist() == [6, 4, 8]


@pytest.mark.parametrize(
    ("path", "given", "message"),
    [
        (X, [1, 2.5, 3], "2.5 does not fit the type int"),
        (X, [1, 2], "the type int takes 1 number"),
        (f"{NODE}.inputs:tint", np.ones((3, 2)), "not a color3f for each of 3 environments"),
        (f"{NODE}.inputs:mode", [1, 2, 3], "the type token takes 1 string"),
        (f"{NODE}.inputs:y", [1, 2, 3], "no such value-input; the nearest are: inputs:x"),
        (
            "/World/Ball.omni:xform",
            np.ones((3, 4, 4)),
            "bad value.*in the last column",
        ),
    ],
)
def test_bad_values_are_refused(unread, path, given, message):
    unread.set(X, [7, 8, 9])
    with pytest.raises(heddle.Error, match=message):
        unread.set(path, given)
    assert counts(unread) == [7, 8, 9]


def test_snapshots_hold_them(unread):
    uniform = unread.snapshot()
    unread.set(X, [7, 8, 9])
    own = unread.snapshot()
    unread.set(X, [4, 5, 6])
    unread.restore(own, np.array([True, False, False]))
    assert counts(unread) == [7, 5, 6]
    unread.restore(uniform, np.array([False, True, False]))
    assert counts(unread) == [7, 1, 6]
    unread.restore(uniform)
    assert counts(unread) == [1, 1, 1]
    unread.set(X, 2)
    unread.restore(own, np.array([False, False, True]))
    assert counts(unread) == [2, 2, 9]
    unread.restore(own)
    assert counts(unread) == [7, 8, 9]


def test_values_outlast_a_reload_and_a_rebuild(unread, tmp_path):
    radius = unread.bind(NODE, attribute="inputs:x")
    unread.set(X, [7, 8, 9])
    unread.set(f"{NODE}.inputs:tint", (0, 1, 2))
    unread.set(f"{NODE}.inputs:extra", 1.0, type="float")
    assert counts(unread) == [7, 8, 9]
    (script,) = (p for p in tmp_path.parent.glob("*.lua") if p.read_text() == UNREAD_SCRIPT)
    script.write_text(UNREAD_SCRIPT.replace("{inputs.x,", "{cuda.int(-inputs.x.value),"))
    assert unread.reload()
    radius.write(np.array([4, 5, 6], np.int32), indices=[0])
    unread.step()
    assert shown(unread) == [[count, 0, 1, 2, 5, 6] for count in (-4, -8, -9)]


def test_a_binding_reads_and_writes_rows(unread):
    tint = unread.bind("/Render/*/No*", attribute="inputs:tint")
    assert (tint.shape, tint.dtype, tint.paths) == ((3, 3), np.float32, (NODE,) * 3)
    assert tint.read().numpy().tolist() == [[2, 3, 4]] * 3
    rows = np.arange(9, dtype=np.float32).reshape(3, 3)
    tint.write(rows, indices=[2])
    unread.step()
    assert [row[1:4] for row in shown(unread)] == [[2, 3, 4], [2, 3, 4], [6, 7, 8]]
    with pytest.raises(heddle.Error, match="index outside its rows, and changed nothing"):
        tint.write(rows, indices=[0, 3])
    assert tint.read().numpy().tolist() == [[2, 3, 4], [2, 3, 4], [6, 7, 8]]
    unread.set(f"{NODE}.inputs:tint", (1, 1, 1))
    tint.write(rows, mask=[False, True, False])
    assert tint.read(np.empty_like(rows)).tolist() == [[1, 1, 1], [3, 4, 5], [1, 1, 1]]

    table = unread.bind([NODE], attribute="inputs:table")
    unread.set(f"{NODE}.inputs:table", [1, 2, 3, 4])
    with pytest.raises(heddle.Error, match="has changed since it was bound; bind it again"):
        table.read()


def test_a_binding_of_two_nodes_is_environment_major(device, tmp_path):
    other = variable("More", "Other.outputs:Out")
    scene = probe_scene(tmp_path, UNREAD_SCRIPT, INPUTS, source=UNREAD, beside=other)
    stage = heddle.Stage(scene)
    kernel = stage.get(f"{NODE}.info:spg:sourceAsset")
    text = scene.read_text().replace("[<Out>]", "[<Out>, <More>]")
    scene.write_text(
        text.replace(other, other + shader("Other", {}, ["Out"], kernel, extra=INPUTS))
    )
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        both = sim.bind("/Render/Test/*", attribute="inputs:x")
        assert both.paths == (NODE, "/Render/Test/Other") * 3
        both.write(np.arange(10, 16, dtype=np.int32), indices=[0, 3, 4, 5])
        assert counts(sim) == [10, 1, 14]
        assert sim.tensor("More").numpy()[:, 1].tolist() == [1, 13, 15]
        assert both.read().numpy().tolist() == [10, 1, 1, 13, 14, 15]


@pytest.mark.parametrize(
    ("prims", "attribute", "message"),
    [
        ("/World/Ball", "radius", "differ between environments"),
        (NODE, "inputs:mode", "only numbers can differ"),
        (NODE, "inputs:tnit", "the nearest are: inputs:tint"),
        ("/Absent", "inputs:x", "matches no prim"),
    ],
)
def test_other_attributes_cannot_be_bound(unread, prims, attribute, message):
    with pytest.raises(heddle.Error, match=message):
        unread.bind(prims, attribute=attribute)


@pytest.mark.parametrize(
    ("declaration", "given"),
    [
        ("bool inputs:x = false", np.array([True, False, True])),
        ("uchar inputs:x = 0", np.array([1, 200, 255])),
        ("uint inputs:x = 0", np.array([1, 2**32 - 1, 3])),
        ("half2 inputs:x = (0, 0)", np.arange(6, dtype=np.float16).reshape(3, 2) / 4),
        ("quatf inputs:x = (1, 0, 0, 0)", np.arange(12).reshape(3, 4)),
        ("matrix2d inputs:x = ((1, 0), (0, 1))", np.arange(12.0).reshape(3, 2, 2)),
        ("float[] inputs:x = [1]", np.empty((3, 0))),
        ("int2[] inputs:x = []", np.arange(-6, 6, dtype=np.int16).reshape(3, 2, 2)),
    ],
)
def test_a_script_that_reads_one_runs_for_each_environment(device, tmp_path, declaration, given):
    with open_probe(tmp_path, device, "inputs.x.value", declaration, ENVS) as sim:
        for values in (given, given[::-1], given[[1, 1, 1]]):
            sim.set(X, values)
            sim.step()
            assert shown(sim) == [row.ravel().tolist() for row in values]


WEIGHTS = """
extern "C" __global__ void kernel(int count, const double *weights, const double *fixed,
                                  double *out) {
    out[0] = count + 1;
    for (int i = 0; i < 63; i++) out[i + 1] = i < count ? weights[i] : fixed[1];
}
"""
WEIGHTS_SCRIPT = """
function kernel(inputs, outputs)
    local count, weights = 2 * inputs.x.value + 1, {}
    assert(count > 0, "the radius is negative")
    for place = 1, count do weights[place] = place / count end
    outputs.Out = cuda.empty({64}, cuda.double)
    return cuda.kernel{
        args = {
            cuda.int(count), cuda.array(weights, cuda.double), cuda.full({2}, 9, cuda.double),
            outputs.Out,
        },
        block = {1}, grid = {count == 61 and 2 or 1},
    }
end
"""


def test_numbers_and_tables_of_any_length_are_merged(device, tmp_path):
    scene = probe_scene(tmp_path, WEIGHTS_SCRIPT, "int inputs:x = 0", source=WEIGHTS)
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        for radii in ([0, 3, 1], [2, 2, 2], [20, 1, 0]):
            sim.set(X, radii)
            sim.step()
            wanted = [[*(np.arange(1, 2 * r + 2) / (2 * r + 1)), 9] for r in radii]
            assert shown(sim) == wanted
        for radii, message in (
            ([1, 1, 30], r"inputs:x differs.*for 0 and 2 the script gives different grids"),
            ([1, -1, 1], r"the radius is negative.*\(in environment 1\)"),
        ):
            sim.set(X, radii)
            with pytest.raises(heddle.Error, match=message):
                sim.step()
            assert shown(sim) == wanted


def test_a_script_that_counts_its_calls_is_warned(device, tmp_path):
    with open_probe(tmp_path, device, "inputs.x.value, calls", "int inputs:x = 0", ENVS) as sim:
        sim.set(X, [1, 2, 3])
        with pytest.raises(heddle.Error, match="depends on its earlier calls; count frames with"):
            sim.step()


def test_a_connected_input_follows_the_rows_of_its_source(device, tmp_path):
    inputs = "int inputs:y = 1\nint inputs:x.connect = <.inputs:y>\nint inputs:z = 1\n"
    inputs += "float inputs:w.connect = <.inputs:z>"
    with open_probe(tmp_path, device, "inputs.x.value", inputs, ENVS) as sim:
        sim.set(f"{NODE}.inputs:y", [4, 5, 6])
        assert counts(sim) == [4, 5, 6]
        with pytest.raises(heddle.Error, match=r"is connected.*inputs:y instead"):
            sim.set(X, [4, 5, 6])
        with pytest.raises(heddle.Error, match="float inputs:w that is connected to it"):
            sim.set(f"{NODE}.inputs:z", [4, 5, 6])


def test_a_captured_write_and_step_follow_their_array(gpu, tmp_path):
    torch = pytest.importorskip("torch")
    scene = probe_scene(tmp_path, UNREAD_SCRIPT, INPUTS, source=UNREAD)
    with heddle.Runtime(scene, ENVS, device=gpu, strict=True) as sim:
        values = torch.zeros(ENVS, dtype=torch.int32, device=gpu)
        bound = sim.bind(NODE, attribute="inputs:x")
        bound.write(values)
        sim.step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            bound.write(values, stream=torch.cuda.current_stream())
            sim.step(stream=torch.cuda.current_stream())
        values += torch.arange(4, 7, dtype=torch.int32, device=gpu)
        graph.replay()
        assert [row[0] for row in shown(sim)] == [4, 5, 6]


@pytest.mark.parametrize("envs", [1, ENVS])
def test_values_on_a_gpu_are_read_only_for_one_environment(gpu, tmp_path, envs):
    torch = pytest.importorskip("torch")
    with open_probe(tmp_path, gpu, "inputs.x.value", "float inputs:x = 0", envs) as sim:
        sim.set(X, torch.full((envs,), 5.0, device=gpu))
        if envs == 1:
            assert step(sim) == [5]
        else:
            with pytest.raises(heddle.Error, match=r"inputs:x has a value for each.*cuda\.float"):
                sim.step()
