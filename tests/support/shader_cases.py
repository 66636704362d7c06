"""Runs a shader as a pass, and checks many expressions with one compilation."""

import numpy as np

import heddle


def run_shader(device, source, buffers, groups=1, language="hlsl"):
    """Binds a copy of each array to the resource of its name, and returns them after one run."""
    stage = heddle.Stage()
    stage.define("/World", "Xform")
    with heddle.Runtime(stage, device=device, strict=True) as sim:
        for name, array in buffers.items():
            sim.buffer(name, shape=array.shape, dtype=array.dtype).write(array)
        bindings = {name: name for name in buffers}
        sim.add_pass(source=source, language=language, bindings=bindings, groups=groups).run()
        return {name: sim.tensor(name).numpy() for name in buffers}


def check_cases(device, cases, columns, head="", body="", language="hlsl", threads=(1,), rtol=0.0):
    """Compares each expression with its expectation, in a thread for each row of three words.

    An expression sees the words as floats x, y, z, as unsigned u, v, w and as ints i, j, k, and
    its thread's number in the group as `thread`.
    """
    rows = np.stack([column.view(np.uint32) for column in columns], axis=1)
    size = int(np.prod(threads))
    stores = "\n".join(
        f"results[{len(cases)} * row + {index}] = double({expression});"
        for index, expression in enumerate(cases)
    )
    source = f"""{head}
        StructuredBuffer<uint> words;
        RWStructuredBuffer<double> results;
        [numthreads({", ".join(map(str, (*threads, 1, 1)[:3]))})]
        void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {{
            uint row = group.x * {size} + thread;
            uint u = words[3 * row], v = words[3 * row + 1], w = words[3 * row + 2];
            int i = asint(u), j = asint(v), k = asint(w);
            float x = asfloat(u), y = asfloat(v), z = asfloat(w);
            {body}
            {stores}
        }}"""
    buffers = {"words": rows.ravel(), "results": np.zeros(len(rows) * len(cases))}
    found = run_shader(device, source, buffers, len(rows) // size, language)["results"]
    wrong = []
    for index, (expression, expected) in enumerate(cases.items()):
        column = found[index :: len(cases)]
        expected = np.broadcast_to(np.asarray(expected, np.float64), column.shape)
        for row in np.flatnonzero(~np.isclose(column, expected, rtol, rtol, equal_nan=True))[:1]:
            wrong.append(f"{expression} is {column[row]} in row {row}, not {expected[row]}")
    assert not wrong, "\n".join(wrong)
