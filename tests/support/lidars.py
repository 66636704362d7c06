"""Scenes with a lidar, and ways to read its cloud."""

import numpy as np

import heddle
from support.bodies import rotation_matrix
from support.worlds import numbers, placed, prim, write_world

CLOUD = "/Scan/Cloud"
VALID, NEXT_SCAN = 0x40, 0x20
LEVEL = (90, 0, -90)  # turns a lidar's forward, left and up onto X, Y and Z
SMALL = {"rotPatternFiringResDeg": 6.0, "elevationDeg": [-20.0, 0.0, 7.0], "rangeAccuracyM": 0.0}
RANGES = {"includeInvalidPoints": True, "maxReturns": 1}
ARRAYS = ("azimuthDeg", "elevationDeg", "fireTimeNs", "channelId")


def setting(name, value):
    name = f"emitterState:s001:{name}" if name in ARRAYS else name
    first = value[0] if isinstance(value, list) else value
    kind = {bool: "bool", int: "uint", float: "float", str: "token"}[type(first)]
    text = {bool: str(value).lower(), str: f'"{value}"'}.get(type(value), value)
    return f"{kind}{'[]' if isinstance(value, list) else ''} omni:sensor:Core:{name} = {text}"


def lidar(position=(0, 0, 0), turn=LEVEL, size=(1, 1, 1), lines=(), name="Lidar", **settings):
    """A setting of None is left out."""
    own = [setting(key, value) for key, value in (SMALL | settings).items() if value is not None]
    lines = [*placed(position, turn, size), *own, *lines]
    return prim("OmniLidar", name, ["OmniSensorGenericLidarCoreAPI"], lines)


def scan_product(channels, sensor="/Lidar", name="Scan"):
    listed = ", ".join(f'"{channel}"' for channel in channels)
    cloud = ['uniform string sourceName = "PointCloud"', f"token[] channels = [{listed}]"]
    lines = [f"rel camera = <{sensor}>", "rel orderedVars = <Cloud>"]
    return prim("RenderProduct", name, [], [*lines, prim("RenderVar", "Cloud", [], cloud)])


def sphere(name, position, radius, lines=()):
    return prim("Sphere", name, [], [f"double radius = {radius}", *placed(position), *lines])


def drifting(name, velocity, *children, spin=(0, 0, 0)):
    """A body that starts at the origin. `spin` is in degrees a second."""
    lines = [
        "float physics:mass = 1",
        "float3 physics:diagonalInertia = (1, 1, 1)",
        "point3f physics:centerOfMass = (0, 0, 0)",
        f"vector3f physics:velocity = {numbers(velocity)}",
        f"vector3f physics:angularVelocity = {numbers(spin)}",
    ]
    return prim("Xform", name, ["PhysicsRigidBodyAPI", "PhysicsMassAPI"], [*lines, *children])


def scanning(folder, device, *prims, channels=("Coordinates",), sensor="/Lidar", **options):
    """A strict runtime without gravity."""
    path = write_world(folder, *prims, scan_product(channels, sensor), gravity=0)
    return heddle.Runtime(path, device=device, **{"strict": True} | options)


def param(sim, name, env=0):
    return sim.tensor(f"{CLOUD}.params:{name}").numpy()[env]


def counts(sim):
    return sim.tensor(f"{CLOUD}.Counts").numpy()[:, 0].tolist()


def points(sim, channel="Coordinates", env=0, cloud=CLOUD):
    """The entries that were delivered, one to a row."""
    count = sim.tensor(f"{cloud}.Counts").numpy()[env, 0]
    values = sim.tensor(f"{cloud}.{channel}").numpy()[env]
    return (values.T if channel == "Coordinates" else values)[:count]


def cloud_bits(sim, env=0):
    """All that the latest frame delivered."""
    fields = [name[len(CLOUD) + 1 :] for name in sim.tensors() if name.startswith(CLOUD + ".")]
    found = {name: points(sim, name, env).tobytes() for name in fields if ":" not in name}
    if counts(sim)[env]:
        found |= {name: param(sim, name[7:], env).tobytes() for name in fields if ":" in name}
    return found


def directions(azimuths, elevations):
    azimuths, elevations = np.radians(np.broadcast_arrays(azimuths, elevations))
    level = np.cos(elevations)
    return np.stack([level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)], -1)


def small_beams():
    """Azimuths, elevations and seconds of SMALL's beams, in firing order."""
    ticks = np.repeat(np.arange(60), 3)
    return -6.0 * ticks, np.tile(SMALL["elevationDeg"], 60), ticks / 600


def sphere_range(rays, center, radius):
    """From the origin along unit rays; 0 for a miss."""
    center = np.broadcast_to(center, rays.shape)
    along = np.sum(rays * center, -1)
    square = along**2 - np.sum(center**2, -1) + radius**2
    root = np.sqrt(np.maximum(square, 0))
    distance = np.where(along > root, along - root, along + root)
    return np.where((square > 0) & (distance > 0), distance, 0)


def turned(degrees):
    """The matrix of a rotateXYZ."""
    matrix = np.eye(3)
    for axis, angle in zip(np.eye(3), np.radians(degrees) / 2, strict=True):
        matrix = rotation_matrix(np.append(axis * np.sin(angle), np.cos(angle))) @ matrix
    return matrix
