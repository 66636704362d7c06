"""What the tests of the camera's outputs share."""

import numpy as np
from reference_scene import Mesh, Shape, View, globe, pose, tuples

LENSES = {
    "perspective": View(aperture=(36, 21), offset=(3, -2), focal_length=30, clipping=(0.5, 30)),
    "orthographic": View(aperture=(52, 33), offset=(3, -2), focal_length=None, clipping=(0.5, 30)),
}
FISHEYE = View(
    focal_length=9,
    clipping=(0.5, 30),
    camera_extra='token heddle:lens = "fisheye"\nfloat heddle:maxFov = 180',
)


def solids():
    """Tilted, stretched and off-centre; they overlap in the usual view."""
    points, faces = globe(7, 9)
    return [
        Shape("Ball", pose((0.9, -0.9, 0.5), (0.3, 0.5, 0.1), (1, 0.7, 0.8)), (0.8, 0.1, 0.002)),
        Shape("Crate", pose((0.1, 0.6, 0.1), (0.5, -0.2, 0.7), (1.2, 0.8, 0.6)), kind="Cube"),
        Shape(
            "Pill", pose((-1.3, -0.4, 0), (0.2, 0.9, 0), (0.5, 0.6, 0.5)), kind="Capsule", axis="Y"
        ),
        Mesh(
            "Rock",
            pose((1.4, 1.2, -0.3), (-0.4, 0.1, 0.8), (0.9, 0.5, 0.7)),
            (0.2, 0.5, 0.9),
            points=points + np.array([0.2, 0, 0.1]),
            faces=faces,
        ),
    ]


def labelled(text, *names, taxonomy="class"):
    """Gives UsdSemantics labels to the first prim of the text."""
    head, body = (text if isinstance(text, str) else text.usd()).split("{", 1)
    labels = ", ".join(f'"{name}"' for name in names)
    return (
        f'{head} (prepend apiSchemas = ["SemanticsLabelsAPI:{taxonomy}"]) {{\n'
        f"token[] semantics:labels:{taxonomy} = [{labels}]\n{body}"
    )


def group(name, *children, transform=None):
    matrix = np.vstack([pose() if transform is None else transform, (0, 0, 0, 1)]).T
    body = "\n".join(child if isinstance(child, str) else child.usd() for child in children)
    return f"""def Xform "{name}" {{
        matrix4d xformOp:transform = ({tuples(matrix)})
        uniform token[] xformOpOrder = ["xformOp:transform"]
        {body}
    }}
    """


def chain(outer, inner):
    return outer @ np.vstack([inner, (0, 0, 0, 1)])


def read(sim, source, product="Product"):
    return sim.tensor(f"/{product}/{source}").numpy()


def pixels(sim, source, env=0):
    """[pixels, lanes] of one environment, or [pixels] for a single lane."""
    image = read(sim, source)[env]
    return image.reshape(-1, image.shape[-1]).squeeze()


def move(sim, path, transform, env=slice(None), tensor="instance.transform"):
    transforms = sim.tensor(tensor)
    values = transforms.numpy()
    values[env, transforms.labels.index(path)] = transform
    transforms.write(values)


def project(view, points):
    """The column and row [points, 2], and the depth, of points in the world."""
    x, y, z = ((points - view.transform[:, 3]) @ view.transform[:, :3]).T
    factor = view.focal_length / -z if view.focal_length else 10
    column = ((x * factor - view.offset[0]) / view.aperture[0] + 0.5) * view.size[0]
    row = (0.5 - (y * factor - view.offset[1]) / view.aperture[1]) * view.size[1]
    return np.stack([column, row], -1), -z


def mismatches(found, expected, tolerance):
    """How many pixels differ. A ray or two may graze a silhouette or an edge."""
    agrees = np.isclose(found, expected, 0, tolerance)
    return (~agrees.reshape(len(agrees), -1).all(1)).sum()
