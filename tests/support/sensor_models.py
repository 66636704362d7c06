"""The node library's models in NumPy. tests/nodes/test_library_opencv.py holds them to OpenCV."""

import numpy as np

from support.scenes import product, variable, write_scene

PATTERNS = ("RGGB", "GRBG", "GBRG", "BGGR")
# In OpenCV's order.
PINHOLE = {"k1": -0.28, "k2": 0.09, "p1": 0.004, "p2": -0.003, "k3": -0.01, "k4": 0.05}
PINHOLE |= {"k5": 0.02, "k6": 0.003, "s1": 0.005, "s2": -0.002, "s3": 0.004, "s4": 0.001}
PINHOLE |= {"tauX": 0.03, "tauY": -0.05}
FISHEYE = {"k1": -0.04, "k2": 0.012, "k3": -0.006, "k4": 0.001}


def library_node(name, identifier, inputs, extra=""):
    """A Shader; `inputs` maps each port to a sibling's attribute."""
    ports = "".join(f"opaque inputs:{port}.connect = <../{to}>\n" for port, to in inputs.items())
    return f'def Shader "{name}" {{\nuniform token info:id = "{identifier}"\n{ports}{extra}\n}}\n'


def chain_scene(folder, source, nodes, size=(8, 4), extra="", **world):
    """The camera's `source` through `nodes`, a dict of names and inputs, to /Render/Test/Out."""
    children, previous = extra + "\n" + variable(source), f"{source}.omni:rtx:aov"
    for name, inputs in nodes.items():
        children += library_node(name, f"heddle:{name}", {"Input": previous}, inputs)
        previous = f"{name}.outputs:Output"
    children += variable("Out", previous)
    return write_scene(folder, product("Test", [source, "Out"], children, size), **world)


def from_srgb(codes):
    level = codes / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def to_srgb(light):
    """Unrounded."""
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def luminance(light):
    return light[..., :3] @ [0.2126, 0.7152, 0.0722]


def correlate(image, kernel, edges):
    """Of [H, W, ...] and an odd [h, w]; `edges` is a mode of np.pad."""
    margins = [(side // 2, side // 2) for side in kernel.shape] + [(0, 0)] * (image.ndim - 2)
    padded = np.pad(image.astype(np.float64), margins, edges)
    windows = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape, axis=(0, 1))
    return np.einsum("...ij,ij->...", windows, kernel)


def gaussian(image, sigma):
    radius = int(np.ceil(3 * sigma))
    row = np.exp(-0.5 * (np.arange(-radius, radius + 1)[None] / sigma) ** 2)
    row /= row.sum()
    return correlate(correlate(image, row, "edge"), row.T, "edge")


def filters(pattern, height, width):
    """[H, W] of 0 for red, 1 for green and 2 for blue."""
    cell = np.array(["RGB".index(letter) for letter in pattern]).reshape(2, 2)
    return np.tile(cell, (height, width))[:height, :width]


def bilinear(raw, pattern):
    colors = filters(pattern, *raw.shape)
    square = np.outer([1, 2, 1], [1, 2, 1]) / 4
    cross = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4
    kernels = enumerate((square, cross, square))
    return np.dstack([correlate(raw * (colors == at), kernel, "reflect") for at, kernel in kernels])


def malvar(raw, pattern):
    """With the four 5x5 filters of the paper."""

    def apply(top):
        return correlate(raw, np.array(top + top[1::-1]) / 8, "reflect")

    green = apply([[0, 0, -1, 0, 0], [0, 0, 2, 0, 0], [-1, 2, 4, 2, -1]])
    in_row = apply([[0, 0, 0.5, 0, 0], [0, -1, 0, -1, 0], [-1, 4, 5, 4, -1]])
    in_column = apply([[0, 0, -1, 0, 0], [0, -1, 4, -1, 0], [0.5, 0, 5, 0, 0.5]])
    opposite = apply([[0, 0, -1.5, 0, 0], [0, 2, 0, 2, 0], [-1.5, 0, 6, 0, -1.5]])
    colors = filters(pattern, *raw.shape)

    def plane(color):
        rows = (colors == color).any(axis=1, keepdims=True) & (colors == 1)
        return np.select(
            [colors == color, colors == 2 - color, rows], [raw, opposite, in_row], in_column
        )

    return np.dstack([plane(0), np.where(colors == 1, raw, green), plane(2)])


def project(rays, intrinsics, model, lens):
    """The pixels [..., 2] that see the points (x, y, 1); `lens` has coefficients by name."""
    k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y = (
        lens.get(name, 0) for name in PINHOLE
    )
    x, y = np.moveaxis(rays, -1, 0)
    r2 = x * x + y * y
    if model == "fisheye":
        angle = np.arctan(np.sqrt(r2))
        bent = angle * np.polyval([k4, k3, k2, k1, 1], angle**2)
        points = rays * (bent / np.sqrt(np.maximum(r2, 1e-30)))[..., None]
        return points * intrinsics[:2] + intrinsics[2:]
    radial = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
    u = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + s1 * r2 + s2 * r2 * r2
    v = y * radial + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + s3 * r2 + s4 * r2 * r2
    (cx, cy), (sx, sy) = np.cos([tau_x, tau_y]), np.sin([tau_x, tau_y])
    turn = np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]]) @ [[1, 0, 0], [0, cx, sx], [0, -sx, cx]]
    tilt = [[turn[2, 2], 0, -turn[0, 2]], [0, turn[2, 2], -turn[1, 2]], [0, 0, 1]] @ turn
    points = np.stack([u, v, np.ones_like(u)], -1) @ tilt.T
    return points[..., :2] / points[..., 2:] * intrinsics[:2] + intrinsics[2:]


def pixel_grid(height, width):
    """[H, W, 2] of column and row."""
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
