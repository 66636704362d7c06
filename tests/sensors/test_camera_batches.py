"""Per-environment transforms, and the isolation of environments."""

from dataclasses import replace

import numpy as np
import pytest
from reference_scene import (
    Mesh,
    Plane,
    Shape,
    View,
    check_geometry,
    dome,
    globe,
    looking,
    open_scene,
    pose,
    prim,
    read_images,
    sun,
)

POINTS, FACES = globe(5, 7)
SOLIDS = [
    *(
        Shape(kind, pose((index - 2, 0, 0), (index, 1, 0)), kind=kind, axis="Y")
        for index, kind in enumerate(["Sphere", "Cube", "Capsule", "Cylinder", "Cone"])
    ),
    Mesh("Mesh", pose((0, -1, 1)), points=POINTS, faces=FACES, normals=POINTS),
    Plane("Plane", pose((0, 0, -1))),
]
LIGHTS = [dome(), sun((1, -1, 2))]
SCENE = [View(), *LIGHTS, *SOLIDS]


def scattered(random, center=(0, 0, 0)):
    """A transform for each of SOLIDS."""
    return np.float32(
        [
            pose(
                random.uniform(-1.5, 1.5, 3) + center,
                random.normal(size=3),
                random.uniform(0.3, 0.9, 3) * random.choice([-1, 1], 3),
            )
            for _ in SOLIDS
        ]
    )


def environment(images, env):
    return {name: image[env] for name, image in images.items()}


def assert_same_bits(first, second):
    for name, image in first.items():
        assert image.tobytes() == second[name].tobytes(), name


def test_the_tensors_start_at_the_world_transforms(tmp_path, device):
    outer, inner = pose((1, 2, 3), (0, 0, 1), (2, 2, 1)), pose((4, 0, 0), (0.5, 0, 0))
    group = prim("Xform", "Group", outer, Shape("Ball", inner, radius=9).usd())
    with open_scene(tmp_path, device, [View(), dome(), group], envs=2) as sim:
        instances, cameras = sim.tensor("instance.transform"), sim.tensor("camera.transform")
        assert (list(instances.labels), list(cameras.labels)) == (["/Group/Ball"], ["/Camera"])
        assert instances.numpy().shape == cameras.numpy().shape == (2, 1, 3, 4)
        world = outer @ np.vstack([inner, (0, 0, 0, 1)])
        np.testing.assert_allclose(instances.numpy()[1, 0], world, atol=1e-6)
        np.testing.assert_allclose(cameras.numpy()[1, 0], View().transform, atol=1e-6)


def test_written_transforms_show_in_the_next_frame(tmp_path, device):
    random = np.random.default_rng(3)
    with open_scene(tmp_path, device, SCENE, envs=2) as sim:
        for centers in ([(0, 0, 0), (900, -4000, 70)], [(-50, 0, 2e4), (0, 1, 0)]):
            poses = np.array([scattered(random, center) for center in centers])
            cameras = np.float32([[looking(np.add(c, (3, -4, 2)), c)] for c in centers])
            sim.tensor("instance.transform").write(poses)
            sim.tensor("camera.transform").write(cameras)
            sim.step()
            images = read_images(sim)
            for env in range(2):
                moved = [
                    replace(solid, transform=transform.astype(float))
                    for solid, transform in zip(SOLIDS, poses[env], strict=True)
                ]
                check_geometry(environment(images, env), View(cameras[env, 0].astype(float)), moved)


def test_an_environment_ignores_its_index_and_its_neighbours(tmp_path, device):
    random = np.random.default_rng(4)
    poses = scattered(random)
    results = []
    for envs, env in ((1, 0), (5, 3), (67, 66)):
        with open_scene(tmp_path, device, SCENE, envs=envs) as sim:
            batch = np.array([scattered(random) for _ in range(envs)])
            batch[env] = poses
            sim.tensor("instance.transform").write(batch)
            sim.step()
            results.append(environment(read_images(sim), env))
    assert len(set(results[0]["ids"])) > 4
    assert_same_bits(results[0], results[1])
    assert_same_bits(results[0], results[2])


@pytest.mark.parametrize(
    "broken",
    [
        np.zeros((3, 4)),
        pose(scale=(1, np.nan, 1)),
        pose((np.inf, 0, 0)),
        pose((0, np.nan, 0)),
        pose(turn=(1, 2, 3), scale=(1, 1, 0)) @ np.vstack([pose(turn=(3, 1, 1)), (0, 0, 0, 1)]),
    ],
    ids=["zero", "NaN scale", "infinite", "NaN position", "flattened"],
)
def test_a_broken_transform_hides_its_instance_and_its_shadow(tmp_path, device, broken):
    with open_scene(tmp_path, device, SCENE, envs=len(SOLIDS)) as sim:
        transforms = sim.tensor("instance.transform")
        results = []
        for transform in (broken, pose((0, 0, -1e7))):
            poses = transforms.numpy().copy()
            poses[np.diag_indices(len(SOLIDS))] = transform
            transforms.write(poses)
            sim.step()
            results.append(read_images(sim))
    assert_same_bits(*results)
    for env, ids in enumerate(results[0]["ids"]):
        assert env + 2 not in ids and ids.any()


def test_a_broken_camera_sees_the_background(tmp_path, device):
    with open_scene(tmp_path, device, SCENE, envs=3) as sim:
        cameras = [np.zeros((3, 4)), pose((np.nan, 0, 5)), View().transform]
        sim.tensor("camera.transform").write(np.float32(cameras)[:, None])
        sim.step()
        images = read_images(sim)
    assert images["ids"].any(1).tolist() == [False, False, True]
    assert np.isposinf(images["distance"][:2]).all()


def test_products_do_not_affect_each_other(tmp_path, device):
    other = View(looking((-3, 3, 1)), size=(19, 23), focal_length=None)
    measures = ["distance", "depth", "ids"]
    prims = [other.usd("Other"), View().usd("Bare", measures), *SCENE]
    with open_scene(tmp_path, device, prims, envs=2) as sim:
        sim.step()
        together, bare = read_images(sim), read_images(sim, "Bare", measures)
        check_geometry(environment(read_images(sim, "Other"), 1), other, SOLIDS)
    with open_scene(tmp_path, device, SCENE, envs=2) as sim:
        sim.step()
        assert_same_bits(read_images(sim), together)
    assert_same_bits(bare, together)
