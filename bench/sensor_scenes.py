"""The scenes of the sensors' benchmark."""

import struct
import zlib
from dataclasses import dataclass

import numpy as np
import scenes

SIDE = 64  # pixels
GLOSSY = """
def Material "{name}" {{
    token outputs:surface.connect = </{name}/Surface.outputs:surface>
    def Shader "Surface" {{
        uniform token info:id = "UsdPreviewSurface"
        color3f inputs:diffuseColor{color}
        float inputs:roughness = 0.4
        token outputs:surface
    }}
    {nodes}
}}
"""
# A square is half a metre wide on the floor of 2,000 m.
CHECKS = """
    def Shader "Checks" {
        uniform token info:id = "UsdUVTexture"
        asset inputs:file = @checks.png@
        token inputs:wrapS = "repeat"
        token inputs:wrapT = "repeat"
        float2 inputs:st.connect = </Tiles/Repeat.outputs:result>
        float3 outputs:rgb
    }
    def Shader "Repeat" {
        uniform token info:id = "UsdTransform2d"
        float2 inputs:in.connect = </Tiles/Place.outputs:result>
        float2 inputs:scale = (2000, 2000)
        float2 outputs:result
    }
    def Shader "Place" {
        uniform token info:id = "UsdPrimvarReader_float2"
        string inputs:varname = "st"
        float2 outputs:result
    }
"""
BOUND = """
over "{path}" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
    rel material:binding = </{name}> (bindMaterialAs = "strongerThanDescendants")
}}
"""
SKY_AND_SUN = """
def DomeLight "Sky" {{
    float inputs:intensity = 500
    color3f inputs:color = (0.75, 0.85, 1)
}}
def DistantLight "Sun" {{
    float inputs:intensity = 2200
    bool inputs:shadow:enable = {shadows}
    float3 xformOp:rotateXYZ = (42, 0, -35)
    uniform token[] xformOpOrder = ["xformOp:rotateXYZ"]
}}
"""
LAMP = """
def SphereLight "Lamp" {{
    float inputs:intensity = 600000
    float inputs:radius = 0.1
    bool inputs:shadow:enable = {shadows}
    double3 xformOp:translate = (2, 1, 3)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}}
"""
CAMERA = """
def Camera "Camera" {{
    float horizontalAperture = {aperture}
    float verticalAperture = {aperture}
    float2 clippingRange = (0.05, 2000)
    double3 xformOp:translate = {position}
    float3 xformOp:rotateXYZ = {turn}
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
}}
def RenderProduct "View" {{
    rel camera = </Camera>
    uniform int2 resolution = ({side}, {side})
    rel orderedVars = [<LdrColor>, <DistanceToImagePlaneSD>]
    def RenderVar "LdrColor" {{
        uniform string sourceName = "LdrColor"
    }}
    def RenderVar "DistanceToImagePlaneSD" {{
        uniform string sourceName = "DistanceToImagePlaneSD"
    }}
}}
"""
# The cartpole has a floor, lights and a camera of its own.
BARE_CARTPOLE = """
over "Robot0" {
    over "Ground" (active = false) {}
    over "Sky" (active = false) {}
    over "Sun" (active = false) {}
}
"""
LIDAR = """
def OmniLidar "Lidar" (prepend apiSchemas = ["OmniSensorGenericLidarCoreAPI"]) {
    double3 xformOp:translate = (0, 0, 1)
    float xformOp:rotateX = 90
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
    bool omni:sensor:Core:instantLidar = true
    uint omni:sensor:Core:maxReturns = 1
    float omni:sensor:Core:rotPatternFiringResDeg = 0.703125
}
def RenderProduct "Scan" {
    rel camera = </Lidar>
    rel orderedVars = [<PointCloud>]
    def RenderVar "PointCloud" {
        uniform string sourceName = "PointCloud"
        token[] channels = ["Coordinates"]
    }
}
"""
LIDAR_RAYS = 128 * 512


def write_checks(folder, side=256):
    is_dark = np.add(*np.indices((side, side)) // (side // 2)) % 2 == 1
    pixels = np.where(is_dark[..., None], (60, 85, 110), (170, 180, 190)).astype(np.uint8)
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    chunks = (
        b"IHDR" + struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    )
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    (folder / "checks.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def checkered_floor(folder):
    write_checks(folder)
    color = ".connect = </Tiles/Checks.outputs:rgb>"
    tiles = GLOSSY.format(name="Tiles", color=color, nodes=CHECKS)
    return tiles, BOUND.format(path="Floor", name="Tiles")


@dataclass
class Shot:
    """A camera on a robot or on still meshes, over the checkered floor."""

    title: str
    position: tuple[float, float, float]
    look_at: tuple[float, float, float]
    fov: float  # degrees
    hit: tuple[float, float]  # the least and the greatest share of pixels that see anything
    subject: tuple[float, float]  # and of those that see something other than the floor
    robot: scenes.Robot | None = None
    is_painted: bool = False  # the robot gets a glossy paint in place of its own materials
    extra: str = ""  # may name {shadows}
    meshes: str = ""

    def write(self, folder, shadows):
        tiles, overs = checkered_floor(folder)
        prims = tiles + (SKY_AND_SUN + self.extra).format(shadows=int(shadows)) + self.meshes
        paint = GLOSSY.format(name="Paint", color=" = (0.8, 0.35, 0.1)", nodes="")
        if self.robot:
            base = self.robot.write(folder, extra=prims + paint)
        else:
            base = folder / "meshes.usda"
            base.write_text(scenes.HEADER.format("") + scenes.FLOOR + prims + paint)
        overs += BOUND.format(path="Robot0", name="Paint") if self.is_painted else ""
        layers = [folder / "overs.usda", base]
        layers[0].write_text(scenes.HEADER.format("") + overs + self.camera())
        path = folder / "shot.usda"
        bare = BARE_CARTPOLE if self.robot and self.robot.name == "cartpole" else ""
        path.write_text(scenes.HEADER.format(", ".join(f"@{name}@" for name in layers)) + bare)
        return path

    def camera(self):
        back = np.subtract(self.position, self.look_at)
        pitch = np.degrees(np.arctan2(np.hypot(*back[:2]), back[2]))
        return CAMERA.format(
            position=self.position,
            turn=(float(pitch), 0, float(np.degrees(np.arctan2(back[0], -back[1])))),
            aperture=100 * np.tan(np.radians(self.fov) / 2),
            side=SIDE,
        )


def cartpole():
    return Shot(
        "Cartpole", (0, -4, 2), (0, 0, 1.36), 50, (0.64, 0.7), (0.01, 0.2), scenes.cartpole(), True
    )


def humanoid(source):
    robot = scenes.robots(source)[1]
    return Shot("Humanoid", (0, -1.6, 2), (0, 0, 0.1), 50, (1, 1), (0.05, 0.3), robot, True, LAMP)


def anymal(file):
    robot = scenes.Robot("anymal", file, 0.005, 40, height=0.72, stiffness=400)
    return Shot("ANYmal D", (0.92, -1.14, 1.21), (0, 0, 0.4), 45, (1, 1), (0.24, 0.3), robot)


def rock(triangles):
    """The attributes of a lumpy ball, whose shape is the same at any number of triangles."""
    rings = round(np.sqrt(triangles / 4))
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.arange(2 * rings) * np.pi / rings, indexing="ij"
    )
    points = np.stack(
        [np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], -1
    )
    points *= 1 + 0.12 * np.sin(6 * points + (1, 2, 3)).sum(-1, keepdims=True) / 2
    here = np.arange(down.size).reshape(down.shape)
    beside = np.roll(here, -1, 1)
    quads = np.stack([here[:-1], here[1:], beside[1:], beside[:-1]], -1)
    listed = ", ".join(f"({x:.5f}, {y:.5f}, {z:.5f})" for x, y, z in points.reshape(-1, 3))
    return (
        f"point3f[] points = [{listed}]\n"
        f"int[] faceVertexCounts = {[4] * (quads.size // 4)}\n"
        f"int[] faceVertexIndices = {quads.ravel().tolist()}\n"
    )


def rocks(triangles, places, size):
    copies = (
        f'def "Rock{index}" (prepend references = </Rock>) {{\n'
        f"double3 xformOp:translate = ({x}, {y}, {size})\n"
        f"float3 xformOp:scale = ({size}, {size}, {size})\n"
        'uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]\n}\n'
        for index, (x, y) in enumerate(places)
    )
    return f'class Mesh "Rock" {{\n{rock(triangles)}}}\n' + "".join(copies)


def rock_shot(triangles):
    meshes = rocks(triangles, [(0, 0)], 0.5)
    title = f"A rock of {triangles:,} triangles"
    return Shot(title, (0, -1.6, 1.9), (0, 0, 0.5), 46, (1, 1), (0.24, 0.35), meshes=meshes)


def write_rock_field(folder):
    """A lidar among 100 rocks of 20,000 triangles, up to 15 m away."""
    random = np.random.default_rng(0)
    angles, reaches = random.uniform(0, 2 * np.pi, 100), np.sqrt(random.uniform(3**2, 15**2, 100))
    places = np.stack([reaches * np.cos(angles), reaches * np.sin(angles)], -1).tolist()
    path = folder / "field.usda"
    path.write_text(scenes.HEADER.format("") + scenes.FLOOR + rocks(20_000, places, 1) + LIDAR)
    return path


def shake_rocks(sim):
    """Gives each rock its own heading in each environment, and returns a call that moves them."""
    transforms = sim.tensor("instance.transform")
    is_rock = np.array(["Rock" in path for path in transforms.labels])
    poses = transforms.numpy()
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, poses.shape[:2]) * is_rock
    turns = np.tile(np.eye(3, dtype=np.float32), (*angles.shape, 1, 1))
    turns[..., 0, 0] = turns[..., 1, 1] = np.cos(angles)
    turns[..., 1, 0], turns[..., 0, 1] = np.sin(angles), -np.sin(angles)

    def move():
        poses[..., :3] = turns @ poses[..., :3]
        transforms.write(poses)

    move()
    return move


def start(shot, sim):
    """Brings the scene to its usual state, and returns a call that advances it."""
    if not shot.robot:
        return shake_rocks(sim)
    scenes.stir(sim, shot.robot)
    for _ in range(round(2 / shot.robot.dt)):
        sim.step_physics(shot.robot.dt)
    return lambda: sim.step_physics(shot.robot.dt)
