"""Test scenes that both write themselves as USD and cast rays in float64.

The ray caster shares no method with the engine's: shapes are searched numerically through their
implicit functions, and meshes are tested triangle by triangle.
"""

from dataclasses import dataclass, field

import numpy as np

import heddle

IMAGES = {
    "color": "LdrColor",
    "distance": "DistanceToCameraSD",
    "depth": "DistanceToImagePlaneSD",
    "ids": "InstanceIndex",
}
EXPOSURE = 1.10267091 * 0.02 / 25


def pose(translate=(0, 0, 0), turn=(0, 0, 0), scale=(1, 1, 1)):
    """A [3, 4] transform. `turn` is an axis times an angle in radians."""
    angle = np.linalg.norm(turn)
    skew = np.cross(np.eye(3), np.divide(turn, angle or 1))
    rotation = np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew
    return np.column_stack([rotation * scale, translate])


def looking(eye, target=(0, 0, 0), up=(0, 0, 1)):
    back = np.subtract(eye, target, dtype=float)
    right = np.cross(up, back)
    axes = [axis / np.linalg.norm(axis) for axis in (right, np.cross(back, right), back)]
    return np.column_stack([*axes, eye])


def tuples(rows):
    return ", ".join(str(tuple(row)) for row in np.asarray(rows, float).tolist())


def prim(kind, name, transform, *lines):
    matrix = np.vstack([transform, (0, 0, 0, 1)]).T
    body = "\n".join(lines)
    return f"""def {kind} "{name}" {{
        matrix4d xformOp:transform = ({tuples(matrix)})
        uniform token[] xformOpOrder = ["xformOp:transform"]
        {body}
    }}
    """


def dome(intensity=800, *lines):
    return prim("DomeLight", "Sky", pose(), f"float inputs:intensity = {intensity}", *lines)


def sun(towards, intensity=2500, *lines, name="Sun"):
    transform = looking(towards, up=(0.1, 1, 0))
    return prim("DistantLight", name, transform, f"float inputs:intensity = {intensity}", *lines)


def encode(light):
    """The documented way from light to bytes."""
    x = np.asarray(light) * EXPOSURE
    linear = np.clip(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0, 1)
    return 255 * np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


@dataclass
class Solid:
    name: str
    transform: np.ndarray = field(default_factory=pose)
    color: tuple = (0.7, 0.4, 0.2)
    extra: str = ""

    def usd(self):
        color = f"color3f[] primvars:displayColor = [{self.color}]" if self.color else ""
        return prim(self.kind, self.name, self.transform, *self.attributes(), color, self.extra)

    def cast(self, origins, directions, near):
        """The distance [rays] and the world's unit normal [rays, 3], of either sense."""
        inverse = np.linalg.inv(self.transform[:, :3])
        local = (origins - self.transform[:, 3]) @ inverse.T, directions @ inverse.T
        with np.errstate(all="ignore"):
            t, normals = self.cast_locally(*local, near)
            normals = normals @ inverse
            return t, normals / np.linalg.norm(normals, axis=-1, keepdims=True)


@dataclass
class Shape(Solid):
    kind: str = "Sphere"
    axis: str = "Z"
    radius: float = 0.7
    height: float = 1.5  # also a cube's size

    def attributes(self):
        sizes = {"radius": self.radius, "height": self.height, "size": self.height}
        return [f'token axis = "{self.axis}"', *(f"double {k} = {v}" for k, v in sizes.items())]

    def implicit(self, points):
        """Convex, and negative inside."""
        index = "XYZ".index(self.axis)
        along = points[..., index]
        across = np.hypot(points[..., index - 1], points[..., index - 2])
        beyond = np.abs(along) - self.height / 2
        if self.kind == "Sphere":
            return np.hypot(across, along) - self.radius
        if self.kind == "Cube":
            return np.abs(points).max(-1) - self.height / 2
        if self.kind == "Capsule":
            return np.hypot(across, np.maximum(beyond, 0)) - self.radius
        taper = 0.5 - along / self.height if self.kind == "Cone" else 1
        return np.maximum(across - self.radius * taper, beyond)

    def cast_locally(self, origins, directions, near):
        def value(t):
            return self.implicit(origins + t[:, None] * directions)

        reach = np.linalg.norm(origins, axis=-1) + 2 * (self.radius + self.height)
        start = np.full(len(origins), float(near))
        end = start + reach / np.linalg.norm(directions, axis=-1)
        low, high = start, end
        for _ in range(50):
            first, second = 0.55 * low + 0.45 * high, 0.45 * low + 0.55 * high
            falls = value(first) > value(second)
            low, high = np.where(falls, first, low), np.where(falls, high, second)
        inner, outer = low, np.where(value(start) > 0, start, end)
        hits = value(inner) < 0
        for _ in range(50):
            middle = (inner + outer) / 2
            inside = value(middle) < 0
            inner, outer = np.where(inside, middle, inner), np.where(inside, outer, middle)
        points = (origins + inner[:, None] * directions)[:, None]
        steps = 1e-7 * self.radius * np.eye(3)
        gradient = self.implicit(points + steps) - self.implicit(points - steps)
        return np.where(hits, inner, np.inf), gradient


def cast_triangles(corners, origins, directions, near):
    """The distance [rays], the triangle [rays] and its corners' weights [rays, 3]."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    offsets = origins[:, None] - corners[:, 0]
    p, q = np.cross(directions[:, None], second), np.cross(offsets, first)
    determinant = (p * first).sum(-1)
    u = (p * offsets).sum(-1) / determinant
    v = (q * directions[:, None]).sum(-1) / determinant
    t = (q * second).sum(-1) / determinant
    weights = np.stack([1 - u - v, u, v], -1)
    t = np.where((weights.min(-1) >= -1e-12) & (t >= near), t, np.inf)
    rays, nearest = np.arange(len(t)), t.argmin(1)
    return t[rays, nearest], nearest, weights[rays, nearest]


@dataclass
class Mesh(Solid):
    points: np.ndarray = None
    faces: np.ndarray = None  # [face, corner]; the reference takes each as a fan
    normals: np.ndarray = None  # [point, 3]
    kind = "Mesh"

    def attributes(self):
        yield f"point3f[] points = [{tuples(self.points)}]"
        yield f"int[] faceVertexCounts = {[len(face) for face in self.faces]}"
        yield f"int[] faceVertexIndices = {np.ravel(self.faces).tolist()}"
        yield 'uniform token subdivisionScheme = "none"'
        if self.normals is not None:
            yield f"normal3f[] normals = [{tuples(self.normals)}]"

    def cast_locally(self, origins, directions, near):
        faces = np.asarray(self.faces)
        fans = np.concatenate([faces[:, [0, k - 1, k]] for k in range(2, faces.shape[1])])
        corners = np.asarray(self.points, float)[fans]
        t, nearest, weights = cast_triangles(corners, origins, directions, near)
        if self.normals is not None:
            return t, (weights[..., None] * self.normals[fans[nearest]]).sum(1)
        return t, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[nearest]


@dataclass
class Plane(Mesh):
    axis: str = "Z"
    width: float = 3
    length: float = 1.6
    kind = "Plane"

    def __post_init__(self):
        width_axis, length_axis = {"X": (2, 1), "Y": (0, 2), "Z": (0, 1)}[self.axis]
        self.points, self.faces = np.zeros((4, 3)), [[0, 1, 2, 3]]
        self.points[:, width_axis] = np.array([-1, 1, 1, -1]) * self.width / 2
        self.points[:, length_axis] = np.array([-1, -1, 1, 1]) * self.length / 2

    def attributes(self):
        yield f'token axis = "{self.axis}"'
        yield f"double width = {self.width}\ndouble length = {self.length}"


def grid_faces(rows, columns):
    """Quads over points numbered row by row."""
    index = np.arange(rows * columns).reshape(rows, columns)
    corners = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack(corners, -1).reshape(-1, 4)


def globe(rows, columns):
    """A unit sphere's points and faces; the points of its seam and poles coincide exactly."""
    polar, azimuth = np.mgrid[0 : np.pi : rows * 1j, 0 : 2 * np.pi : columns * 1j]
    points = np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)
    return np.stack(points, -1).reshape(-1, 3).round(7), grid_faces(rows, columns)


@dataclass
class View:
    """A camera and its product. The aperture is rendered as it stands, unless `policy` differs."""

    transform: np.ndarray = field(default_factory=lambda: looking((2.3, -4.1, 2.2)))
    size: tuple = (45, 34)
    aperture: tuple = (36, 27)
    offset: tuple = (0, 0)
    focal_length: float | None = 40  # None for an orthographic camera
    clipping: tuple = (0.01, 1e6)
    policy: str | None = "adjustPixelAspectRatio"
    camera_extra: str = ""
    product_extra: str = ""

    def usd(self, suffix="", images=tuple(IMAGES)):
        camera = prim(
            "Camera",
            f"Camera{suffix}",
            self.transform,
            f"float focalLength = {self.focal_length or 50}",
            f'token projection = "{"perspective" if self.focal_length else "orthographic"}"',
            f"float horizontalAperture = {self.aperture[0]}",
            f"float verticalAperture = {self.aperture[1]}",
            f"float horizontalApertureOffset = {self.offset[0]}",
            f"float verticalApertureOffset = {self.offset[1]}",
            f"float2 clippingRange = {self.clipping}",
            self.camera_extra,
        )
        policy = f'token aspectRatioConformPolicy = "{self.policy}"' if self.policy else ""
        variables = "\n".join(
            f'def RenderVar "{name}" {{ string sourceName = "{IMAGES.get(name, name)}" }}'
            for name in images
        )
        return f"""{camera}
        def RenderProduct "Product{suffix}" {{
            int2 resolution = {self.size}
            rel camera = </Camera{suffix}>
            rel orderedVars = [{", ".join(f"<{name}>" for name in images)}]
            {policy}
            {self.product_extra}
            {variables}
        }}
        """

    def rays(self):
        """Origins and directions [pixels, 3]; a step of 1 advances 1 along the view axis."""
        rows, columns = np.mgrid[: self.size[1], : self.size[0]].reshape(2, -1) + 0.5
        x = (columns / self.size[0] - 0.5) * self.aperture[0] + self.offset[0]
        y = (0.5 - rows / self.size[1]) * self.aperture[1] + self.offset[1]
        right, up, back, eye = self.transform.T
        across = np.outer(x, right) + np.outer(y, up)
        if self.focal_length:
            return eye + 0 * across, across / self.focal_length - back
        return eye + across / 10, 0 * across - back


def cast(solids, origins, directions, near):
    """The distance, the id, and the normal that faces the ray."""
    distances, normals = map(
        np.array, zip(*(solid.cast(origins, directions, near) for solid in solids), strict=True)
    )
    nearest, rays = distances.argmin(0), np.arange(len(origins))
    t, normal = distances[nearest, rays], normals[nearest, rays]
    normal = normal * -np.sign((normal * directions).sum(-1, keepdims=True))
    return t, np.where(np.isfinite(t), nearest + 2, 0), normal


def open_scene(folder, device, prims, envs=1, meters=1, up="Z", strict=True):
    text = "\n".join(item if isinstance(item, str) else item.usd() for item in prims)
    path = folder / "scene.usda"
    path.write_text(f'#usda 1.0\n(\nmetersPerUnit = {meters}\nupAxis = "{up}"\n)\n{text}')
    return heddle.Runtime(str(path), envs=envs, device=device, strict=strict)


def read_images(sim, suffix="", images=tuple(IMAGES)):
    """Each as [envs, pixels], or [envs, pixels, 4] for colour."""
    arrays = {name: sim.tensor(f"/Product{suffix}/{name}").numpy() for name in images}
    return {
        name: array.reshape((len(array), -1, 4) if name == "color" else (len(array), -1))
        for name, array in arrays.items()
    }


def render(folder, device, prims, **options):
    """The images of a single environment."""
    with open_scene(folder, device, prims, **options) as sim:
        sim.step()
        return {name: image[0] for name, image in read_images(sim).items()}


def check_geometry(images, view, solids, meters=1, tolerance=5e-5):
    """Two rays may fall on the other side of a silhouette, or graze it."""
    origins, directions = view.rays()
    t, ids, _ = cast(solids, origins, directions, view.clipping[0])
    hits = t < view.clipping[1]
    assert hits.sum() > 20, "the test's camera hardly sees anything"
    points = origins + np.where(hits, t, 0)[:, None] * directions
    distance = np.linalg.norm(points - view.transform[:, 3], axis=-1)
    agrees = images["ids"] == np.where(hits, ids, 0)
    for name, expected in (("depth", t), ("distance", distance)):
        agrees &= np.isclose(images[name], np.where(hits, expected * meters, np.inf), tolerance, 0)
    assert (~agrees).sum() <= 2
