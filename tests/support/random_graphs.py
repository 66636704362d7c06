"""Random graphs of image nodes, as CUDA and as NumPy. Both round every operation to float32."""

import random
from dataclasses import dataclass

import numpy as np

from support.scenes import COLOR, lua_list, product, shader, variable, write_scene

# The coordinates that a node reads, in CUDA, and in NumPy before they are clamped.
OWN_PIXEL = {
    "x, y": lambda x, y, w, h: (x, y),
    "x + 0.5f, y + 0.5f": lambda x, y, w, h: (x, y),
    "(float)x, (float)y": lambda x, y, w, h: (x, y),
}
OTHER_PIXELS = {
    "x + 1, y": lambda x, y, w, h: (x + 1, y),
    "x, y - 1": lambda x, y, w, h: (x, y - 1),
    "x - 0.5f, y + 1.0f": lambda x, y, w, h: (x - 1, y + 1),
    "width - 1 - x, y": lambda x, y, w, h: (w - 1 - x, y),
    "x & ~1, y": lambda x, y, w, h: (x & ~1, y),
    "y, x": lambda x, y, w, h: (y, x),
    "x == width - 1 ? 0 : x, y": lambda x, y, w, h: (np.where(x == w - 1, 0, x), y),
    "x, y == 2 && x == 1 ? 0 : y": lambda x, y, w, h: (x, np.where((y == 2) & (x == 1), 0, y)),
}
READS = OWN_PIXEL | OTHER_PIXELS

# Every kernel has helpers and macros of the same names, with other meanings.
STORES = {
    "uchar4": """typedef uchar4 texel;
__device__ unsigned char byte_of(float v) { return (unsigned char)(v * 255.0f); }
__device__ texel pack(float4 v) {
    return make_uchar4(byte_of(v.x), byte_of(v.y), byte_of(v.z), byte_of(v.w));
}""",
    "float4": "typedef float4 texel;\n__device__ texel pack(float4 v) { return v; }",
    "float": "typedef float texel;\n__device__ texel pack(float4 v) { return v.y; }",
    "half4": """#include <cuda_fp16.h>
typedef ushort4 texel;
__device__ unsigned short bits(float v) { return __half_as_ushort(__float2half(v)); }
__device__ texel pack(float4 v) { return {bits(v.x), bits(v.y), bits(v.z), bits(v.w)}; }""",
}
ROUNDINGS = {
    "uchar4": lambda v: (v * np.float32(255)).astype(np.uint8),
    "float4": lambda v: v,
    "float": lambda v: v[..., 1:2],
    "half4": lambda v: v.astype(np.float16),
}
INDICES = """int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = threadIdx.y + blockDim.y * blockIdx.y;"""
WRITE = "surf2Dwrite(pack(v), out, x * sizeof(texel), y);"
INSIDE = f"{INDICES}\nif (x < width && y < height)"
RETURN = f"{INDICES}\nif (x >= width || y >= height) return;\n"
STRIDE = f"{INDICES}\nif (y < height) for (; x < width; x += blockDim.x)"
BODIES = {
    "returns": f"{RETURN}COMPUTE\n{WRITE}",
    "tests": f"{INSIDE} {{ COMPUTE\n{WRITE} }}",
    "strides": f"{STRIDE} {{ COMPUTE\n{WRITE} }}",
    "flips": f"{RETURN}COMPUTE\ny = height - 1 - y;\n{WRITE}",
    "points": f"{INSIDE} {{ COMPUTE\nout[y * width + x] = pack(v); }}",
    "shares": f"""{INDICES}
__shared__ float4 tile[1024];
int own = threadIdx.y * blockDim.x + threadIdx.x, last = blockDim.x * blockDim.y - 1;
if (x < width && y < height) {{ COMPUTE\ntile[last - own] = v; }}
__syncthreads();
if (x < width && y < height) {{ float4 v = tile[last - own];\n{WRITE} }}""",
}
BLOCKS = [(16, 16), (32, 32), (32, 8), (8, 4), (7, 3), (64, 1)]


@dataclass
class Node:
    name: str
    reads: list  # of (a node's name or COLOR, a key of READS)
    dtype: str = "uchar4"
    body: str = "returns"
    block: tuple = (16, 16)
    gain: float = 0.75
    is_published: bool = False

    def source(self):
        ports = range(len(self.reads))
        compute = "float4 v = {0, 0, 0, 0};\n" + "".join(
            f"v = blend(v, tex2D<float4>(in{port}, {self.reads[port][1]}), gain);\n"
            for port in ports
        )
        textures = "".join(f"cudaTextureObject_t in{port}, " for port in ports)
        out = "texel *" if self.body == "points" else "cudaSurfaceObject_t "
        return f"""{STORES[self.dtype]}
#define BIAS {self.bias()}f
__device__ float blend(float sum, float added, float gain) {{
    float v = sum + added * gain + BIAS;
    return v - floorf(v);
}}
__device__ float4 blend(float4 a, float4 b, float gain) {{
    return {{blend(a.x, b.x, gain), blend(a.y, b.y, gain), blend(a.z, b.z, gain),
            blend(a.w, b.w, gain)}};
}}
extern "C" __global__ void kernel(int width, int height, float gain, {textures}{out}out) {{
{BODIES[self.body].replace("COMPUTE", compute)}
}}
"""

    def bias(self):
        return 0.1 + len(self.dtype) / 16

    def script(self):
        textures = "".join(
            f"cuda.TextureObject(inputs.In{port}), " for port in range(len(self.reads))
        )
        out = "cuda.array" if self.body == "points" else "cuda.SurfaceObject"
        grid = (
            f"grid = {{1, math.ceil(height / {self.block[1]})}}," if self.body == "strides" else ""
        )
        return f"""function kernel(inputs, outputs)
    local height, width = table.unpack(inputs.In0.shape)
    outputs.Out = cuda.image(width, height, cuda.{self.dtype})
    return cuda.kernel{{block = {lua_list(self.block)}, {grid} args = {{
        cuda.int(width), cuda.int(height), cuda.float(inputs.gain), {textures}{out}(outputs.Out)}}}}
end
"""

    def compute(self, images):
        _, height, width, _ = images[COLOR].shape
        y, x = np.mgrid[:height, :width]
        total = np.float32(0)
        for source, where in self.reads:
            column, row = READS[where](x, y, width, height)
            read = images[source][:, np.clip(row, 0, height - 1), np.clip(column, 0, width - 1)]
            read = read / np.float32(255) if read.dtype == np.uint8 else read.astype(np.float32)
            read = np.pad(read, [(0, 0)] * 3 + [(0, 4 - read.shape[-1])])
            total = total + read * np.float32(self.gain) + np.float32(self.bias())
            total = total - np.floor(total)
        return ROUNDINGS[self.dtype](total[:, ::-1] if self.body == "flips" else total)


def random_graph(seed):
    """Nodes in running order, the size (width, height), and the number of environments."""
    choose = random.Random(seed)
    nodes = []
    for index in range(choose.randint(3, 6)):
        earlier = [COLOR, *(node.name for node in nodes)]
        sources = [earlier[-1] if choose.random() < 0.8 else choose.choice(earlier)]
        sources += choose.choices(earlier, k=choose.choice([0, 0, 1, 2]))
        reads = [
            (source, choose.choice(list(OWN_PIXEL if choose.random() < 0.8 else OTHER_PIXELS)))
            for source in sources
        ]
        nodes.append(
            Node(
                f"Node{index}",
                reads,
                choose.choice(list(STORES)),
                choose.choice(list(BODIES)[: 2 if choose.random() < 0.7 else None]),
                choose.choice(BLOCKS),
                choose.randint(1, 40) / 16,
                choose.random() < 0.25,
            )
        )
    read = {source for node in nodes for source, _ in node.reads}
    for node in nodes:
        node.is_published |= node.name not in read
    size = [choose.choice([1, 32, 64, choose.randint(2, 70), choose.randint(2, 70)]) for _ in "xy"]
    return nodes, tuple(size), choose.choice([1, 2, 5, 8, 19])


def write_graph(folder, nodes, size):
    """A published node's RenderVar has its name with "Var" after it."""
    children = variable(COLOR)
    for node in nodes:
        (folder / f"{node.name}.cu").write_text(node.source())
        (folder / f"{node.name}.cu.lua").write_text(node.script())
        inputs = {
            f"In{port}": f"{COLOR}.omni:rtx:aov" if source == COLOR else f"{source}.outputs:Out"
            for port, (source, _) in enumerate(node.reads)
        }
        gain = f"float inputs:gain = {node.gain}"
        children += shader(node.name, inputs, ["Out"], f"{node.name}.cu", extra=gain)
        if node.is_published:
            children += variable(f"{node.name}Var", f"{node.name}.outputs:Out")
    listed = [COLOR, *(f"{node.name}Var" for node in nodes if node.is_published)]
    return write_scene(folder, product("Test", listed, children, size))


def compute_graph(nodes, colors):
    """Each published image, by the name of its RenderVar."""
    images = {COLOR: colors}
    for node in nodes:
        images[node.name] = node.compute(images)
    return {f"{node.name}Var": images[node.name] for node in nodes if node.is_published}
