"""A small scene's rays are sieved, and a large one's walk the tree. Both must see the same."""

import numpy as np
import pytest
from reference_scene import (
    Mesh,
    Plane,
    Shape,
    View,
    dome,
    globe,
    looking,
    open_scene,
    pose,
    prim,
    read_images,
    sun,
)

import heddle

ENVS = 6
KINDS = ["Sphere", "Cube", "Capsule", "Cylinder", "Cone"]
SIEVED = 128  # instances, at most


def solid(index):
    name = f"Solid{index}"
    if index % 7 == 5:
        points, faces = globe(5, 6)
        return Mesh(name, points=points + np.array([0.9, 0, -0.4]), faces=faces)
    return Plane(name) if index % 7 == 6 else Shape(name, kind=KINDS[index % 7])


def lamp(name, position):
    lines = "float inputs:intensity = 400000", "float inputs:radius = 0.1"
    return prim("SphereLight", name, pose(position), *lines)


def scattered(count, center):
    """[envs, count, 3, 4]: a floor, and solids of which some are long, sheared or hidden."""
    random = np.random.default_rng(count)
    places = center + random.uniform(-2.5, 2.5, (ENVS * count, 3)) * (1, 1, 0.5)
    sizes = np.exp(random.normal(-1.6, 0.7, (ENVS * count, 3)))
    turns = random.normal(size=places.shape)
    poses = np.array(list(map(pose, places, turns, sizes))).reshape(ENVS, count, 3, 4)
    poses[1, :, :, 0] += 3 * poses[1, :, :, 1]
    poses[2, ::3] = 0
    poses[:, 0] = pose(np.subtract(center, (0, 0, 1.2)), scale=(40, 40, 1))
    return poses.astype(np.float32)


def draw(folder, device, prims, poses, cameras, padding):
    solids = [Plane("Floor"), *map(solid, range(1, poses.shape[1]))]
    hidden = [Shape(f"Hidden{index}") for index in range(padding)]
    with open_scene(folder, device, [*prims, *solids, *hidden], ENVS, strict=False) as sim:
        transforms = np.pad(poses, ((0, 0), (0, padding), (0, 0), (0, 0)))
        sim.tensor("instance.transform").write(transforms)
        sim.tensor("camera.transform").write(cameras)
        sim.step()
        return read_images(sim)


@pytest.mark.parametrize(
    ("count", "size", "focal_length", "center"),
    [
        (9, (45, 34), 40, (0, 0, 0)),
        (32, (150, 9), 12, (300, -700, 40)),
        (33, (20, 70), None, (0, 0, 0)),
        (SIEVED, (45, 34), 25, (5, 1, 0)),
    ],
)
def test_sieves_lose_nothing(tmp_path, device, count, size, focal_length, center):
    view = View(size=size, focal_length=focal_length, offset=(3, -2), aperture=(44, 38))
    view.product_extra = "int heddle:domeRays = 0"
    # One lamp is among the solids, and the last light is past those that get sieves.
    lights = [dome(200), sun((1, 2, 3), 900), lamp("Near", center), sun((-3, 1, 0.4), name="Low")]
    lights += [lamp("Far", np.add(center, (2, 1, 4))), sun((0, 0, 1), 300, name="Noon")]
    eyes = np.random.default_rng(1).normal(size=(ENVS, 3)) * np.linspace(0.3, 5, ENVS)[:, None]
    eyes[:, 2] = np.abs(eyes[:, 2])
    cameras = np.float32([[looking(center + eye, center)] for eye in eyes])
    arguments = tmp_path, device, [view, *lights], scattered(count, center), cameras
    sieved, walked = draw(*arguments, 0), draw(*arguments, SIEVED + 1 - count)
    assert len(np.unique(walked["ids"])) > 0.7 * count
    for name in ("ids", "depth"):
        np.testing.assert_array_equal(sieved[name], walked[name])
    assert np.abs(sieved["color"].astype(int) - walked["color"]).max() <= 1


def test_the_tree_is_added_when_an_output_first_needs_it(device):
    stage = heddle.Stage(heddle.example("studio"))
    stage.define("/Render/Studio", active=False)
    depth = stage.add_camera(size=(24, 16), outputs=["DepthSD"], name="Eye")["DepthSD"]
    with heddle.Runtime(stage, 2, device=device) as sim:
        sim.step()
        assert "instance.tree" not in [tensor.name for tensor in heddle.inspect(stage).tensors]
        sim.set(f"{depth}.sourceName", "OcclusionSD")
        sim.step()
        edited = sim.tensor(depth).numpy()
    stage.set(f"{depth}.sourceName", "OcclusionSD")
    assert "instance.tree" in [tensor.name for tensor in heddle.inspect(stage).tensors]
    with heddle.Runtime(stage, 2, device=device) as sim:
        sim.step()
        np.testing.assert_array_equal(edited, sim.tensor(depth).numpy())
    assert (edited[..., 2] > 0).any()
