"""Scenes for the tests of lights, rendered as linear radiance."""

import numpy as np
from reference_scene import EXPOSURE, open_scene, prim

NO_SHADOWS = "bool inputs:shadow:enable = false"


def light(kind, transform, *lines, name="Lamp", **inputs):
    """Inputs are floats, colours or flags, and `_` in a name stands for `:`."""
    types = {bool: "bool", tuple: "color3f"}
    authored = [
        f"{types.get(type(value), 'float')} inputs:{key.replace('_', ':')} = {str(value).lower()}"
        for key, value in inputs.items()
    ]
    return prim(kind, name, transform, *authored, *lines)


def material(name, color, **inputs):
    lines = "\n".join(f"float inputs:{key} = {value}" for key, value in inputs.items())
    return f"""def Material "{name}" {{
        token outputs:surface.connect = <S.outputs:surface>
        def Shader "S" {{
            token info:id = "UsdPreviewSurface"
            color3f inputs:diffuseColor = {color}
            {lines}
            token outputs:surface
        }}
    }}
    """


def open_lit(folder, device, view, prims, dome_rays=0, **options):
    view.product_extra = f"bool omni:rtx:rt:fp32Target = true\nint heddle:domeRays = {dome_rays}"
    product = view.usd(images=["color"]).replace("LdrColor", "HdrColor")
    return open_scene(folder, device, [product, *prims], **options)


def read_radiance(sim):
    """[envs, pixels, 3], in the units of a dome's intensity."""
    sim.refresh()
    image = sim.tensor("/Product/color").numpy()
    return image.reshape(len(image), -1, 4)[..., :3].astype(float) / EXPOSURE


def radiance(folder, device, view, prims, **options):
    with open_lit(folder, device, view, prims, **options) as sim:
        return read_radiance(sim)[0]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def on_floor(view):
    """Where each pixel's ray meets z = 0."""
    origins, directions = view.rays()
    return origins - origins[:, 2:] / directions[:, 2:] * directions


def on_ball(view):
    """Which pixels see the unit sphere, away from its rim; and there its normals and the eye."""
    origins, directions = view.rays()
    eyes = -unit(directions)
    nearest = origins - eyes * (origins * eyes).sum(-1, keepdims=True)
    facing = np.sqrt(np.maximum(1 - (nearest**2).sum(-1, keepdims=True), 0))
    seen = facing[:, 0] > 0.35
    return seen, (nearest + facing * eyes)[seen], eyes[seen]


def sphere_grid(rows):
    """Directions [rows, 2 * rows, 3] as a lat-long map has them, and their solid angles."""
    latitude = np.pi * (0.5 - (np.arange(rows)[:, None] + 0.5) / rows)
    longitude = np.pi * (1 - (np.arange(2 * rows) + 0.5) / rows)
    level = np.cos(latitude) + 0 * longitude
    parts = level * np.sin(longitude), np.sin(latitude) + 0 * level, level * np.cos(longitude)
    return np.stack(parts, -1), level * (np.pi / rows) ** 2
