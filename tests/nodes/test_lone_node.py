"""heddle.Node: one node on arrays, with no scene."""

import numpy as np
import pytest

import heddle
from support.scenes import luma, luma_scene, random_colors, shader

# Copies bytes, whatever their type, and adds to each.
COPY = """
extern "C" __global__ void kernel(int bytes, int add, const unsigned char *in, unsigned char *out) {
    for (int i = threadIdx.x; i < bytes; i += blockDim.x) out[i] = in[i] + add;
}
"""
COPY_SCRIPT = """
calls = 0
function kernel(inputs, outputs)
    local data, bytes = inputs.In, inputs.In.dtype.bits // 8 * inputs.In.dtype.lanes
    assert(inputs.add.value < 100, "add is too much")
    calls = calls + 1
    info(string.format("seen %s %s {%s} call %d", data.bufferType, data.dtype.name,
                       table.concat(data.shape, ","), calls))
    for _, extent in ipairs(data.shape) do bytes = bytes * extent end
    outputs.Out = data.bufferType == "TEXTURE"
        and cuda.image(data.shape[2], data.shape[1], data.dtype)
        or cuda.empty(data.shape, data.dtype)
    return cuda.kernel{block = {32}, grid = {1}, args = {
        cuda.int(bytes), cuda.int(inputs.add), cuda.array(data), cuda.array(outputs.Out)}}
end
"""
PORTS = "opaque inputs:In\nint inputs:add = 0"


def write_node(folder, extra=PORTS, script=COPY_SCRIPT, more=""):
    (folder / "kernel.cu").write_text(COPY)
    (folder / "kernel.cu.lua").write_text(script)
    path = folder / "Copy.usda"
    path.write_text("#usda 1.0\n" + more + shader("Copy", {}, ["Out"], extra=extra))
    return path


@pytest.fixture
def node(tmp_path, device):
    with heddle.Node(write_node(tmp_path), device=device, strict=True) as opened:
        yield opened


def seen(caplog):
    return [message.split("seen ")[1] for message in caplog.messages if "seen " in message]


def test_it_gives_what_a_scene_gives(tmp_path, device):
    colors = random_colors(3, 4, 8)
    with heddle.Runtime(luma_scene(tmp_path), 3, device=device) as sim:
        sim.feed("LdrColor", colors)
        sim.step()
        expected = sim.tensor("Out").numpy()
    path = heddle.example().parent / "Luma.usda"
    with heddle.Node(path, device=device, envs=3, strict=True) as node:
        assert (node.inputs, node.outputs) == (("Color",), ("Gray",))
        gray = node.run({"Color": colors})["Gray"]
    np.testing.assert_array_equal(gray, expected, strict=True)
    np.testing.assert_allclose(gray[..., 0], luma(colors), atol=1)


def test_shapes_and_dtypes_change_from_run_to_run(node, caplog):
    caplog.set_level("INFO", "heddle")
    cases = [
        ((3, 5, 4), "uint8", None, "TEXTURE uchar4 {3,5}"),
        ((2, 7), "float32", None, "TEXTURE float {2,7}"),
        ((2, 7, 1), "uint32", None, "TEXTURE uint {2,7}"),
        ((4, 1, 3), "float16", None, "TEXTURE half3 {4,1}"),
        ((9,), "int64", None, "BUFFER int64 {9}"),
        ((2, 3, 5), "float64", None, "BUFFER double {2,3,5}"),
        ((6, 3), "float32", 3, "BUFFER float3 {6}"),
        ((6, 3), "float32", 1, "BUFFER float {6,3}"),
    ]
    for call, (shape, dtype, lanes, description) in enumerate(cases, 1):
        data = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
        result = node.run({"In": data}, buffers={"In": lanes} if lanes else None)["Out"]
        assert seen(caplog)[-1] == f"{description} call {call}"
        is_flat_image = len(shape) == 2 and not lanes
        np.testing.assert_array_equal(
            result, data[..., None] if is_flat_image else data, strict=True
        )


def test_strided_arrays_go_in_and_copies_come_out(node):
    data = random_colors(1, 6, 8)[0]
    first = node.run({"In": data[::-1, ::2]})["Out"]
    second = node.run({"In": data[:, :, 0].T})["Out"]
    node.close()
    np.testing.assert_array_equal(first, data[::-1, ::2])
    np.testing.assert_array_equal(second[..., 0], data[:, :, 0].T)


def test_values_last_for_one_run(node):
    data = np.arange(5, dtype=np.uint8)
    for values in ({"add": 4}, {}, {"add": 7}, {"add": 2}, {}):
        result = node.run({"In": data, **values})["Out"]
        np.testing.assert_array_equal(result, data + values.get("add", 0))
    with pytest.raises(heddle.Error, match=r"kernel.cu.lua:5: .*add is too much"):
        node.run({"In": data, "add": 100})
    np.testing.assert_array_equal(node.run({"In": data})["Out"], data)


@pytest.mark.parametrize(
    ("inputs", "buffers", "message"),
    [
        ({}, None, "/Node/Copy lacks its input 'In'"),
        ({"Inn": np.zeros(3)}, None, "no input 'Inn'; its opaque inputs are: In; .* are: add"),
        ({"In": [1, 2]}, None, "In: a list cannot be shared through DLPack"),
        ({"In": np.zeros(3, np.complex64)}, None, "inputs:In: nodes take no complex64"),
        ({"In": np.zeros((0, 4))}, None, "axis 0 has length 0"),
        ({"In": np.zeros((1,) * 9)}, None, "it has 9 axes"),
        ({"In": np.zeros((1, 70000))}, None, "65536 pixels on a side at most"),
        ({"In": np.zeros((4, 2))}, {"In": 3}, "cannot be a buffer with 3 lanes"),
        ({"In": np.zeros(3)}, {"Inn": 1}, "buffers names 'Inn'"),
        ({"In": np.zeros(3), "add": "much"}, None, "inputs:add"),
    ],
)
def test_bad_inputs_are_named(node, inputs, buffers, message):
    with pytest.raises(heddle.Error, match=message):
        node.run(inputs, buffers=buffers)


def test_a_batch_needs_its_axis(tmp_path, device):
    node = heddle.Node(write_node(tmp_path), device=device, envs=2)
    with pytest.raises(heddle.Error, match="envs is 2, so give it a first axis of that length"):
        node.run({"In": np.zeros((3, 4))})


def test_choosing_the_shader(tmp_path):
    other = shader("Other", {}, ["Else"])
    assert heddle.Node(write_node(tmp_path, more=other), "cpu", prim="Other").outputs == ("Else",)
    with pytest.raises(heddle.Error, match="several Shaders; set prim to one of: /Other, /Copy"):
        heddle.Node(tmp_path / "Copy.usda", "cpu")
    with pytest.raises(heddle.Error, match="has no Shader '/Kopy'; set prim to one of"):
        heddle.Node(tmp_path / "Copy.usda", "cpu", prim="/Kopy")
    path = write_node(tmp_path, more='(defaultPrim = "Copy")\n' + other)
    assert heddle.Node(path, "cpu").values == ("add",)
    with pytest.raises(heddle.Error, match="does not declare the node's ports"):
        heddle.Node(tmp_path / "kernel.cu", "cpu")
    with pytest.raises(heddle.Error, match=r"Missing\.usda"):
        heddle.Node(tmp_path / "Missing.usda", "cpu")


def test_a_shader_is_taken_out_of_its_scene(tmp_path, device):
    colors = random_colors(1, 4, 8)[0]
    with heddle.Node(luma_scene(tmp_path), device=device, strict=True) as node:
        gray = node.run({"Color": colors})["Gray"]
    np.testing.assert_allclose(gray[..., 0], luma(colors), atol=1)


def test_warnings_and_strictness(tmp_path, device):
    script = COPY_SCRIPT.replace("calls = calls + 1", "warning('mind the gap')")
    path, data = write_node(tmp_path, script=script), np.arange(5, dtype=np.uint8)
    with heddle.Node(path, device=device) as node:
        node.run({"In": data})
        node.run({"In": data})
        [warning] = node.diagnostics()
    assert "mind the gap" in warning
    with pytest.raises(heddle.Error, match="the node is closed"):
        node.run({"In": data})
    with pytest.raises(heddle.Error, match="mind the gap"):
        heddle.Node(path, device=device, strict=True).run({"In": data})


def test_state_lasts_through_new_values_until_a_reset(tmp_path, device):
    path = write_node(
        tmp_path,
        script=COPY_SCRIPT.replace(
            "dtype)\n    return", "dtype)\n    self.stateful = true\n    return"
        ),
    )
    (tmp_path / "kernel.cu").write_text(COPY.replace("out[i] =", "out[i] +="))
    data = np.arange(5, dtype=np.uint8)
    with heddle.Node(path, device, strict=True) as node:
        np.testing.assert_array_equal(node.run({"In": data, "add": 3})["Out"], data + 3)
        np.testing.assert_array_equal(node.run({"In": data})["Out"], 2 * data + 3)
        np.testing.assert_array_equal(node.run({"In": data, "add": 1})["Out"], 3 * data + 4)
        node.reset()
        np.testing.assert_array_equal(node.run({"In": data})["Out"], data)


def test_each_run_is_one_call_with_values_of_any_type(tmp_path, device, caplog):
    caplog.set_level("INFO", "heddle")
    ports = f"""{PORTS}
        quatf inputs:turn = (1, 2, 3, 4)
        float[] inputs:list = [5]
        token inputs:mode = "near"
        color3f inputs:tint = (1, 1, 1)"""
    report = """info("given " .. table.concat({calls, inputs.mode.value,
        table.concat(inputs.turn.value, ","), table.concat(inputs.list.value, ","),
        inputs.tint.value[3]}, " "))
    for _, extent"""
    path = write_node(tmp_path, ports, COPY_SCRIPT.replace("for _, extent", report))
    values = {"turn": (6, 7, 8, 9), "list": np.array([1.5, 2]), "mode": "far", "tint": [0, 0, 0.5]}
    with heddle.Node(path, device, strict=True) as node:
        for given in (values, {}, values):
            node.run({"In": np.zeros(5, np.uint8), **given})
    assert [line.split("given ")[1] for line in caplog.messages if "given " in line] == [
        "1 far 6.0,7.0,8.0,9.0 1.5,2.0 0.5",
        "2 near 2.0,3.0,4.0,1.0 5.0 1.0",
        "3 far 6.0,7.0,8.0,9.0 1.5,2.0 0.5",
    ]


def test_a_value_with_no_default_must_be_given(tmp_path, device):
    data = np.arange(5, dtype=np.uint8)
    path = write_node(tmp_path, "opaque inputs:In\nint inputs:add")
    with heddle.Node(path, device, strict=True) as node:
        for add in (2, 5):
            np.testing.assert_array_equal(node.run({"In": data, "add": add})["Out"], data + add)
        with pytest.raises(heddle.Error, match="inputs:add has no value"):
            node.run({"In": data})


def test_each_environment_may_have_its_own_value(tmp_path, device):
    script = COPY_SCRIPT.replace("assert(inputs.add.value < 100", "assert(true")
    data = np.zeros((2, 5), np.uint8)
    with heddle.Node(write_node(tmp_path, script=script), device, envs=2, strict=True) as node:
        result = node.run({"In": data, "add": [3, 4]})["Out"]
        np.testing.assert_array_equal(result, [[3] * 5, [4] * 5])
        np.testing.assert_array_equal(node.run({"In": data})["Out"], data)


def test_a_vector_is_one_value_even_if_it_is_as_long_as_the_batch(device):
    means = np.arange(9.0).reshape(3, 3)
    with heddle.Node("heddle:Normalize", device, envs=3, strict=True) as node:
        for mean in (means[1], means):
            result = node.run({"Input": np.zeros((3, 1, 1, 3), np.float32), "mean": mean})
            assert (result["Output"][..., 0, 0] == -mean).all()


def test_a_kernels_file_is_refused_with_a_shader_that_works(tmp_path):
    write_node(tmp_path)
    with pytest.raises(heddle.Error, match=r"write .*kernel.usda") as refusal:
        heddle.Node(tmp_path / "kernel.cu.lua", "cpu")
    (tmp_path / "kernel.usda").write_text(str(refusal.value).partition("\n")[2])
    assert heddle.Node(tmp_path / "kernel.usda", "cpu").values == ("gain",)
    with pytest.raises(heddle.Error, match=r"name .*kernel.usda instead"):
        heddle.Node(tmp_path / "kernel.cu", "cpu")


def test_an_input_may_stay_unconnected(tmp_path, device):
    script = COPY_SCRIPT.replace("cuda.int(inputs.add)", "cuda.int(inputs.Mask and 1 or 2)")
    data = np.arange(5, dtype=np.uint8)
    path = write_node(tmp_path, f"{PORTS}\nopaque inputs:Mask", script)
    with heddle.Node(path, device, strict=True) as node:
        np.testing.assert_array_equal(node.run({"In": data, "Mask": None})["Out"], data + 2)
        np.testing.assert_array_equal(node.run({"In": data, "Mask": data})["Out"], data + 1)


def test_the_product_has_the_size_of_the_first_image(tmp_path, device):
    script = COPY_SCRIPT.replace("cuda.int(inputs.add)", "cuda.int(rtx.product.resolution[1])")
    with heddle.Node(write_node(tmp_path, script=script), device, strict=True) as node:
        for width in (7, 9):
            assert (node.run({"In": np.zeros((2, width), np.uint8)})["Out"] == width).all()


def test_ids_name_built_in_and_library_nodes(device):
    colors = random_colors(1, 4, 8)[0]
    with heddle.Node("spg:rtx.spg.stdlib/Swizzle", device, strict=True) as node:
        result = node.run({"Input": colors, "swizzle": "zyxw"})["Output"]
    np.testing.assert_array_equal(result, colors[..., [2, 1, 0, 3]])
    assert "sigma" in heddle.Node("heddle:Blur", device).values
    with pytest.raises(heddle.Error, match="heddle:Blurr"):
        heddle.Node("heddle:Blurr", device)
