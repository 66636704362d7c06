"""Renders the README's pictures into a folder. It needs Pillow, to lay them out."""

import argparse
import logging
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import heddle

STUDIO = heddle.example("studio")
PRODUCT = "/Render/Studio"
WIDTH = 1600  # of each row of pictures, in pixels
PALETTE = np.array(
    [(0, 0, 0), (40, 44, 52), (230, 90, 70), (70, 130, 230), (120, 200, 90), (240, 150, 50),
     (240, 210, 80), (90, 200, 200)], np.uint8
)  # fmt: skip


def render(stage, names, envs=1, prepare=lambda sim: None):
    with heddle.Runtime(stage, envs) as sim:
        prepare(sim)
        sim.refresh()
        return [sim.tensor(name).numpy() for name in names]


def studio(size):
    stage = heddle.Stage(STUDIO)
    stage.set(f"{PRODUCT}.resolution", size)
    return stage


def trace(stage, product, samples):
    stage.set(f"{product}.omni:rtx:rendermode", "PathTracing", type="token")
    stage.set(f"{product}.heddle:samples", samples, type="int")
    stage.set(f"{product}.heddle:fireflyLimit", 10, type="float")
    return render(stage, ["LdrColor"])[0][0, ..., :3]


def both_modes(samples):
    size = (WIDTH // 2, WIDTH * 9 // 32)
    fast = render(studio(size), ["LdrColor"])[0][0, ..., :3]
    return np.hstack([fast, trace(studio(size), PRODUCT, samples)])


def with_boxes(colors, boxes):
    picture = Image.fromarray(colors)
    for _, *corners in boxes[boxes[:, 0] >= 0].tolist():
        ImageDraw.Draw(picture).rectangle(corners, outline="white")
    return np.asarray(picture)


def fisheye(size):
    stage = studio(size)
    stage.set("/World/Camera.heddle:lens", "fisheye", type="token")
    stage.set("/World/Camera.focalLength", 9)
    stage.set("/World/Camera.heddle:maxFov", 180, type="float")
    stage.set("/World/Camera.xformOp:translate", (0.05, -1.55, 1))
    return render(stage, ["LdrColor"])[0][0, ..., :3]


def lidar_from_above(size):
    stage = heddle.Stage(STUDIO)
    stage.define(PRODUCT, active=False)
    names = stage.add_lidar(size=(1440, 64), elevations=(-55, 2), position=(0, -2, 1.5))
    stage.set("/Lidar.omni:sensor:Core:elementsCoordsType", "CARTESIAN")
    stage.set("/Lidar.omni:sensor:Core:outputFrameOfReference", "WORLD")
    stage.set("/Lidar.omni:sensor:Core:rangeAccuracyM", 0.003)
    points, flags = (values[0] for values in render(stage, [names["Coordinates"], names["Flags"]]))
    x, y, z = points[:, flags > 0]
    pixels_per_metre = size[0] / 6
    columns = np.floor(size[0] / 2 + x * pixels_per_metre).astype(int)
    rows = np.floor(size[1] * 0.6 - (0.6 * y + 0.8 * z) * pixels_per_metre).astype(int)
    inside = (columns >= 0) & (columns < size[0]) & (rows >= 0) & (rows < size[1])
    levels = np.clip(z[inside, None] / 1.2, 0, 1) ** 0.6
    picture = np.full((size[1], size[0], 3), 16, np.uint8)
    picture[rows[inside], columns[inside]] = (40, 100, 200) + levels * (215, 140, -130)
    return picture


def outputs():
    size = (WIDTH // 5, WIDTH // 8)
    names = ["DistanceToImagePlaneSD", "NormalSD", "SemanticSegmentation", "BoundingBox2DTightSD"]
    depth, normals, classes, boxes = (values[0] for values in render(studio(size), names))
    shades = (255 * np.clip(1.25 * (4 / depth) ** 2, 0, 1)).repeat(3, -1)
    labelled = with_boxes(PALETTE[classes[..., 0]], boxes)
    parts = [
        shades,
        127.5 * (normals[..., :3] + 1),
        labelled,
        fisheye(size),
        lidar_from_above(size),
    ]
    return np.hstack(parts).astype(np.uint8)


def randomise(sim):
    random = np.random.default_rng(3)
    ranges = [
        ("/World/*", "primvars:displayColor", 0, 0.8),
        ("/Looks/Tiles/Picture", "inputs:scale", 0.2, 1),
        ("/Looks/Tiles/Repeat", "inputs:rotation", 0, 90),
        ("/World/Sun", "xformOp:rotateXYZ", (20, 0, -120), (70, 0, 120)),
        ("/World/Sun", "inputs:intensity", 500, 4000),
        ("/World/Camera", "focalLength", 22, 42),
    ]
    for prims, attribute, least, most in ranges:
        bound = sim.bind(prims, attribute=attribute)
        bound.write(random.uniform(least, most, bound.shape).astype(np.float32))
    shown = sim.bind("/World/*Ball|*Ring|*Capsule|*Cone", attribute="visibility")
    shown.write(random.random(shown.shape) < 0.7)


def batch():
    across, down = 16, 2
    side = WIDTH // across
    (colors,) = render(studio((side, side)), ["LdrColor"], across * down, randomise)
    return np.vstack([np.hstack(row) for row in np.split(colors[..., :3], down)])


def portrait(file, size, samples):
    """The asset under a sky and a sun, seen from the front right."""
    with heddle.Stage(file) as stage:
        for path in stage.prims():
            if stage.type_name(path).endswith("Light"):
                stage.define(path, active=False)
        stage.add_light()
        color = stage.add_camera(size=size, fov=35, fill=0.95)["LdrColor"]
        return trace(stage, color.rpartition("/")[0], samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("assets", type=Path, nargs="*", help="USD files for a row of portraits")
    parser.add_argument("--samples", type=int, default=512)
    arguments = parser.parse_args()
    logging.getLogger("heddle").setLevel(logging.ERROR)
    pictures = {"modes": both_modes(arguments.samples), "outputs": outputs(), "batch": batch()}
    if arguments.assets:
        size = (WIDTH // len(arguments.assets), 320)
        row = [portrait(file, size, arguments.samples) for file in arguments.assets]
        pictures["assets"] = np.hstack(row)
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(arguments.folder / f"{name}.jpg", quality=92, subsampling=0)


if __name__ == "__main__":
    main()
