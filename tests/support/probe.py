"""A node that shows what its launch script sees: it copies one array to its output."""

import heddle
from support.scenes import WORLD, product, shader, variable, write_scene

NODE = "/Render/Test/Node"
LENGTH = 64

COPY = f"""
extern "C" __global__ void kernel(const double *numbers, double *out) {{
    for (int i = 0; i < {LENGTH}; i++) out[i] = numbers[i];
}}
"""


def showing(expression, before=""):
    """A script whose output is the count of the numbers in `expression`, and then those."""
    return f"""
local function flatten(list, into)
    for _, item in ipairs(list) do
        if type(item) == "table" then flatten(item, into)
        elseif type(item) == "string" then flatten({{item:byte(1, -1)}}, into)
        elseif type(item) == "boolean" then into[#into + 1] = item and 1 or 0
        else into[#into + 1] = item end
    end
    return into
end
local calls = 0
function kernel(inputs, outputs)
    calls = calls + 1
    {before}
    local numbers = flatten({{{expression}}}, {{0}})
    numbers[1] = #numbers - 1
    for place = #numbers + 1, {LENGTH} do numbers[place] = 0 end
    outputs.Out = cuda.empty({{{LENGTH}}}, cuda.double)
    return cuda.kernel{{
        args = {{cuda.array(numbers, cuda.double), cuda.array(outputs.Out)}},
        block = {{1}}, grid = {{1}},
    }}
end
"""


def probe_scene(folder, script, inputs="", world=WORLD, source=COPY, beside="", listed=()):
    """Runs `source` as NODE. Sources share a path, so that equal ones are compiled once."""
    name = f"probe{abs(hash(source))}"
    kernel = folder.parent / f"{name}.cu"
    kernel.write_text(source)
    (folder.parent / f"{name}.cu.lua").write_text(script)
    children = (
        variable("Out", "Node.outputs:Out")
        + shader("Node", {}, ["Out"], file=kernel, extra=inputs)
        + "".join(map(variable, listed))
        + beside
    )
    return write_scene(folder, product("Test", ["Out", *listed], children, (32, 24)), world)


def open_probe(folder, device, expression, inputs="", envs=1, before="", strict=True, **scene):
    path = probe_scene(folder, showing(expression, before), inputs, **scene)
    return heddle.Runtime(path, envs, device=device, strict=strict)


def shown(sim):
    """What the script showed in each environment."""
    return [row[1 : 1 + int(row[0])].tolist() for row in sim.tensor("Out").numpy()]


def step(sim, **options):
    """The same for the next frame of one environment, or of equal ones."""
    sim.step(**options)
    first, *others = shown(sim)
    assert all(other == first for other in others)
    return first
