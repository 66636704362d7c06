"""One Slang node alone, for tests."""

import heddle


def write_node(folder, source, body, inputs=(), outputs=("Out",), values="", **names):
    """Writes the shader, a script whose function has `body` from line 2 on, and node.usda."""
    file, entry = names.get("file", "node.slang"), names.get("entry", "run")
    if source is not None:
        (folder / file).write_text(source)
    (folder / f"{file}.lua").write_text(f"function {entry}(inputs, outputs)\n{body}\nend\n")
    lines = [
        f"uniform asset info:spg:sourceAsset = @{file}@",
        f'uniform token info:spg:sourceAsset:subIdentifier = "{entry}"',
        *(f"opaque inputs:{port}" for port in inputs),
        *(f"opaque outputs:{port}" for port in outputs),
        values,
    ]
    path = folder / "node.usda"
    path.write_text('#usda 1.0\ndef Shader "Node" {\n' + "\n".join(lines) + "\n}\n")
    return path


def compute(body, threads="1, 1, 1", entry="run"):
    """An entry point, whose thread's index is `id`."""
    return (
        f'[shader("compute")] [numthreads({threads})]\n'
        f"void {entry}(uint3 id : SV_DispatchThreadID) {{\n{body}\n}}\n"
    )


def run_node(path, device, inputs=None, buffers=None, **options):
    """The outputs of one frame, which may give no warning."""
    with heddle.Node(path, device, strict=True, **options) as node:
        return node.run(inputs, buffers=buffers)


def run_with_warnings(path, device, inputs=None, buffers=None):
    """The outputs of a second frame, and the warnings of both."""
    with heddle.Node(path, device) as node:
        node.run(inputs, buffers=buffers)
        return node.run(inputs, buffers=buffers), node.diagnostics()
