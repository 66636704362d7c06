"""The annotations for editors describe the sandbox as it is."""

import re
from collections import defaultdict
from pathlib import Path

import heddle
from support.scenes import node_scene

# Lua's own globals, which editors know already, and the script's function.
KNOWN = """_G _VERSION collectgarbage error ipairs math next pairs select string table tonumber
    tostring type warn kernel"""

SCRIPT = """
function kernel(inputs, outputs)
    outputs.Out = cuda.zeros({1}, cuda.int)
    self.stateful = false
    local launch = cuda.kernel{args = {}, block = {1}, grid = {1}, sharedMemSize = 0}
    local objects = {
        _G = _G, cuda = cuda, slang = slang, heddle = heddle,
        self = self, rtx = rtx, ["rtx.stage"] = rtx.stage,
        ["heddle.Dtype"] = cuda.int, ["heddle.Descriptor"] = outputs.Out,
        ["heddle.ValueInput"] = inputs.gain, ["heddle.Value"] = cuda.int(1),
        ["heddle.Array"] = cuda.ones({1}, cuda.int), ["heddle.Resource"] = cuda.array(outputs.Out),
        ["heddle.Launch"] = launch, ["heddle.Tiling"] = rtx.product.tiling,
        ["heddle.Binder"] = slang.ParameterBlock(), ["heddle.BindGroup"] = slang.bind{},
    }
    for owner, object in pairs(objects) do
        for member in pairs(object) do warning(owner, member) end
    end
    -- These are computed when read, so pairs may not list them.
    for _, member in ipairs{"frameId", "product"} do
        if rtx[member] then warning("rtx", member) end
    end
    return launch
end"""


def annotated_members(text):
    members = defaultdict(set)
    for line in text.splitlines():
        if found := re.match(r"---@class ([\w.]+)(?:: ([\w.]+))?", line):
            owner = found[1]
            members[owner] |= members[found[2]]
        elif found := re.match(r"---@field (\w+)", line):
            members[owner].add(found[1])
        elif found := re.match(r"(?:function )?(?:([\w.]+)\.)?(\w+)(?:\(| = )", line):
            members[found[1] or "_G"].add(found[2])
    return members


def test_the_annotations_name_every_member_and_no_other(device, tmp_path):
    source = 'extern "C" __global__ void kernel() {}'
    scene = node_scene(tmp_path, source, SCRIPT, inputs=(), extra="float inputs:gain = 1")
    present = defaultdict(set)
    with heddle.Runtime(scene, device=device) as sim:
        for line in sim.diagnostics():
            if found := re.fullmatch(r"/Render/Test/Node: (?:Lua: )?(\S+) (\w+)", line):
                present[found[1]].add(found[2])
    present["_G"] -= set(KNOWN.split())

    folder = Path(heddle.__file__).parent / "share/heddle/lua"
    texts = [(folder / name).read_text() for name in ("heddle.lua", "slang.lua")]
    annotated = annotated_members("".join(texts))
    assert all(text.startswith("---@meta") for text in texts)
    assert len(present) == 17
    assert present == {owner: annotated[owner] for owner in present}
