"""Normals, albedo, positions, depths and the reported calibration, against closed forms."""

from dataclasses import replace

import numpy as np
import pytest
from output_scenes import FISHEYE, LENSES, labelled, mismatches, move, pixels, read, solids
from reference_scene import Mesh, Shape, View, cast, dome, globe, looking, open_scene, pose

import heddle
from support.scenes import WORLD, product, shader, variable, write_scene

DEPTH, POSITION = "DistanceToImagePlaneSD", "Camera3dPositionSD"
IMAGES = {
    "LdrColor": ("uchar4", np.uint8),
    "HdrColor": ("half4", np.float16),
    "NormalSD": ("float4", np.float32),
    "DistanceToCameraSD": ("float", np.float32),
    DEPTH: ("float", np.float32),
    "DepthSD": ("float", np.float32),
    "Depth": ("float", np.float32),
    "XRDepth": ("float", np.float32),
    "DiffuseAlbedoSD": ("uchar4", np.uint8),
    POSITION: ("float4", np.float32),
    "TargetMotionSD": ("float4", np.float32),
    "SemanticSegmentation": ("uint", np.uint32),
    "NonStableInstanceSegmentation": ("uint", np.uint32),
    "SemanticInstanceSegmentation": ("uint4", np.uint32),
    "StableIdSegmentation": ("uint4", np.uint32),
    "SelectionState": ("ushort4", np.uint16),
    "InstanceIndex": ("uint", np.uint32),
}
TABLES = [
    "SemanticIdMap",
    "SemanticIdMapDeltas",
    "StableIdMap",
    "StableIdMapDeltas",
    "StableIdSemanticIdMap",
    "InstanceMap",
    "InstanceIdTokenMapSD",
    "OcclusionSD",
    "BoundingBox2DTightSD",
    "BoundingBox2DLooseSD",
    "BoundingBox3DSD",
    "SemanticBoundingBox2DTight",
    "SemanticBoundingBox2DLoose",
    "SemanticBoundingBox3D",
    "CameraIntrinsics",
]


def rendered(folder, device, view, sources, prims=None, **options):
    sim = open_scene(folder, device, [*(prims or solids()), view.usd("", sources)], **options)
    sim.step()
    return sim


@pytest.mark.parametrize(("meters", "up"), [(1, "Z"), (0.01, "Y")])
@pytest.mark.parametrize("lens", LENSES)
def test_images_of_surfaces_match_closed_forms(tmp_path, device, lens, meters, up):
    view = LENSES[lens]
    sources = ("NormalSD", POSITION, "DepthSD", "DiffuseAlbedoSD")
    with rendered(tmp_path, device, view, sources, meters=meters, up=up) as sim:
        normal, position, depth, albedo = (pixels(sim, source) for source in sources)
    origins, directions = view.rays()
    near, far = view.clipping
    t, ids, normals = cast(solids(), origins, directions, near)
    hits = np.isfinite(t)
    assert set(ids) == {0, 2, 3, 4, 5}

    def where_hit(values, last):
        return np.where(hits[:, None], np.column_stack([values, np.full(len(t), last)]), 0)

    t = np.where(hits, t, far)
    local = (origins + t[:, None] * directions - view.transform[:, 3]) @ view.transform[:, :3]
    linear = np.array([solid.color for solid in solids()])[np.maximum(ids, 2) - 2]
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    buffered = (
        (1 / t - 1 / far) / (1 / near - 1 / far) if view.focal_length else (t - near) / (far - near)
    )
    assert mismatches(normal, where_hit(normals, 1), 1e-3) <= 2
    assert mismatches(position, where_hit(local, 1), 2e-4) <= 2
    assert mismatches(albedo, where_hit(255 * encoded, 255), 0.51) <= 2
    assert mismatches(depth, buffered, 1e-5) <= 2


def test_normals_are_the_smooth_ones(tmp_path, device):
    points, faces = globe(9, 12)
    transform = pose((0.2, 0, 0.1), (0.3, 0.4, 0.5), (1.5, 1, 0.8))
    mesh = Mesh("Globe", transform, points=points, faces=faces, normals=points)
    with rendered(tmp_path, device, View(), ["NormalSD"], [mesh]) as sim:
        normal = pixels(sim, "NormalSD")
    t, expected = mesh.cast(*View().rays(), 0)
    hits = np.isfinite(t)
    assert hits.sum() > 200
    assert mismatches(normal[hits, :3], expected[hits], 1e-3) <= 2


def test_a_mesh_matches_mujoco(tmp_path, device):
    mujoco = pytest.importorskip("mujoco")
    around, across = np.mgrid[0 : 2 * np.pi : 17j, 0 : 2 * np.pi : 9j].reshape(2, -1)
    reach = 1 + 0.4 * np.cos(across)
    points = np.stack([reach * np.cos(around), reach * np.sin(around), 0.4 * np.sin(across)], -1)
    quads = globe(17, 9)[1]
    faces = np.concatenate([quads[:, [0, 2, 1]], quads[:, [0, 3, 2]]])
    transform = pose((0.3, -0.2, 0.1), (0.5, -0.3, 0.2), (1.1, 0.8, 1.3))
    spec = mujoco.MjSpec()
    placed = points @ transform[:, :3].T + transform[:, 3]
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    spec.add_mesh(name="ring", uservert=placed.ravel(), userface=faces.ravel(), inertia=shell)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="ring")
    model = spec.compile()
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)

    view = LENSES["perspective"]
    ring = Mesh("Ring", transform, points=points, faces=faces)
    with rendered(tmp_path, device, view, [DEPTH, "NormalSD"], [ring]) as sim:
        depth, normal = pixels(sim, DEPTH), pixels(sim, "NormalSD")[:, :3]
    origins, directions = view.rays()
    normals, geom = np.zeros_like(directions), np.zeros(1, np.int32)
    t = np.array(
        [
            mujoco.mj_ray(model, data, origin.copy(), direction.copy(), None, 1, -1, geom, found)
            for origin, direction, found in zip(origins, directions, normals, strict=True)
        ]
    )
    assert (t > 0).sum() > 150
    assert mismatches(depth, np.where(t > 0, t, np.inf), 1e-4) <= 2
    normals *= -np.sign((normals * directions).sum(-1, keepdims=True))
    assert mismatches(normal[t > 0], normals[t > 0], 1e-3) <= 2


def unproject(sim, lens, env=0):
    """What a user would do: the pixels that hit, as points of the world in stage units."""
    depth = read(sim, DEPTH)[env, ..., 0]
    rows, columns = np.nonzero(np.isfinite(depth))
    centres = np.stack([columns + 0.5, rows + 0.5, np.ones(len(rows))], -1)
    optical = centres @ np.linalg.inv(read(sim, "CameraIntrinsics")[env]).T
    if lens == "perspective":
        optical *= depth[rows, columns, None]
    optical[:, 2] = depth[rows, columns]
    local = optical * [1, -1, -1] / read(sim, "CameraParams.metersPerSceneUnit")[env]
    to_world = np.linalg.inv(read(sim, "CameraParams.cameraViewTransform")[env])
    return np.column_stack([local, np.ones(len(rows))]) @ to_world, centres


@pytest.mark.parametrize("lens", LENSES)
def test_unprojected_depth_lands_on_the_surface(tmp_path, device, lens):
    ball, view = solids()[0], LENSES[lens]
    sources = [DEPTH, "DepthSD", "CameraIntrinsics", "CameraParams"]
    with rendered(tmp_path, device, view, sources, [ball], envs=2, meters=0.01) as sim:
        move(sim, "/Camera", looking((-2, -3, 1), (1, -1, 0)), 1, "camera.transform")
        sim.step()
        for env in range(2):
            points, centres = unproject(sim, lens, env)
            local = (points[:, :3] - ball.transform[:, 3]) @ np.linalg.inv(ball.transform[:, :3]).T
            assert len(points) > 50
            np.testing.assert_allclose(np.linalg.norm(local, axis=-1), ball.radius, atol=5e-5)

            matrices = (
                read(sim, f"CameraParams.camera{name}")[env]
                for name in ("ViewTransform", "Projection")
            )
            clip = points @ np.matmul(*matrices)
            x, y, z = (clip[:, :3] / clip[:, 3:]).T
            found = np.stack([1 + x, 1 - y], -1) * view.size / 2
            np.testing.assert_allclose(found, centres[:, :2], atol=1e-3)
            columns, rows = centres[:, :2].astype(int).T
            np.testing.assert_allclose(z, read(sim, "DepthSD")[env, rows, columns, 0], atol=1e-5)
        assert read(sim, "CameraParams.cameraNearFar").tolist() == [[0.5, 30]] * 2
        assert read(sim, "CameraParams.renderProductResolution").tolist() == [[45, 34]] * 2
        assert read(sim, "CameraParams.cameraModel")[0] == list(LENSES).index(lens)


def test_randomised_intrinsics_are_the_ones_rendered_with(tmp_path, device):
    ball = Shape("Ball", pose((0.4, 0, 0.2)), radius=1.2)
    sources = [DEPTH, "CameraIntrinsics", "CameraParams"]
    with rendered(tmp_path, device, LENSES["perspective"], sources, [ball], envs=2) as sim:
        focal_length = sim.bind("/Camera", attribute="focalLength")
        focal_length.write(np.array([20, 45], np.float32).reshape(focal_length.shape))
        sim.step()
        np.testing.assert_allclose(read(sim, "CameraIntrinsics")[:, 0, 0], [25, 56.25], 1e-6)
        for env in range(2):
            radii = np.linalg.norm(
                unproject(sim, "perspective", env)[0][:, :3] - (0.4, 0, 0.2), axis=-1
            )
            np.testing.assert_allclose(radii, 1.2, atol=5e-5)


def test_a_fisheye_reports_its_own_geometry(tmp_path, device):
    room = Shape("Room", pose((1, -2, 1), (0.2, 0.1, 0.4)), radius=6)
    sources = [POSITION, "DepthSD", "CameraIntrinsics", "CameraParams"]
    with rendered(tmp_path, device, FISHEYE, sources, [room], meters=0.01) as sim:
        position, depth = pixels(sim, POSITION), pixels(sim, "DepthSD")
        intrinsics = read(sim, "CameraIntrinsics")[0]
        rim = read(sim, "CameraParams.cameraFisheye")[0, 6]
        assert read(sim, "CameraParams.cameraModel")[0] == 2
    rows, columns = np.mgrid[:34, :45].reshape(2, -1) + 0.5
    u, v, _ = np.linalg.inv(intrinsics) @ [columns, rows, np.ones(len(rows))]
    angle = np.hypot(u, v)
    inside = position[:, 3] == 1
    assert inside.sum() > 500 and (inside != (angle <= rim)).sum() <= 2
    assert np.isinf(depth[~inside]).all()
    directions = np.stack(
        [u * np.sinc(angle / np.pi), -v * np.sinc(angle / np.pi), -np.cos(angle)], -1
    )
    local = directions[inside] * depth[inside, None] / 0.01
    np.testing.assert_allclose(position[inside, :3], local, atol=1e-4)
    points = local @ FISHEYE.transform[:, :3].T + FISHEYE.transform[:, 3]
    np.testing.assert_allclose(np.linalg.norm(points - (1, -2, 1), axis=-1), 6, atol=1e-4)


def everything():
    """With labels, a selection and light."""
    shapes = solids()
    shapes[1].extra = "int omni:selectionOutlineGroup = 3"
    return [dome(), *(labelled(solid, solid.name) for solid in shapes[:3]), shapes[3]]


def test_cameras_and_outputs_do_not_alter_each_other(tmp_path, device):
    small = replace(LENSES["orthographic"], size=(13, 9), transform=looking((-3, -3, 2)))
    sources = [*IMAGES, *TABLES]

    def second_frame(*products):
        with open_scene(tmp_path, device, [*everything(), *products], envs=2) as sim:
            sim.step()
            move(sim, "/Ball", pose((0.7, -1, 0.6)), 1)
            sim.step()
            return {
                name: tensor.numpy() for name, tensor in sim.tensors().items() if "Product" in name
            }

    together = second_frame(View().usd("A", sources), small.usd("B", sources))
    assert len(together) == 2 * len(sources)
    alone = second_frame(small.usd("B", sources))
    for source in ("NormalSD", "TargetMotionSD", "BoundingBox2DTightSD", "OcclusionSD"):
        alone |= second_frame(View().usd("A", [source]))
    for name, array in alone.items():
        np.testing.assert_array_equal(together[name], array, name)
    for source, (element, dtype) in IMAGES.items():
        image = together[f"/ProductB/{source}"]
        assert (image.shape, image.dtype) == ((2, 9, 13, 4 if "4" in element else 1), dtype)


def test_path_tracing_changes_only_the_colours(tmp_path, device):
    fast = View(size=(12, 9))
    traced = replace(fast, product_extra='token omni:rtx:rendermode = "PathTracing"')
    sources = ["LdrColor", "NormalSD", "TargetMotionSD", "BoundingBox2DTightSD", "OcclusionSD"]
    prims = [*everything(), fast.usd("A", sources), traced.usd("B", sources)]
    with open_scene(tmp_path, device, prims) as sim:
        sim.step()
        move(sim, "/Ball", pose((0.7, -1, 0.6)))
        sim.step()
        for source in sources:
            is_same = np.array_equal(read(sim, source, "ProductA"), read(sim, source, "ProductB"))
            assert is_same == (source != "LdrColor"), source


def test_a_refresh_leaves_other_environments_alone(tmp_path, device):
    sources = [*IMAGES, *TABLES, "CameraParams"]
    with rendered(tmp_path, device, View(size=(20, 15)), sources, everything(), envs=2) as sim:
        names = [name for name in sim.tensors() if "Product" in name]
        before = {name: sim.tensor(name).numpy() for name in names}
        move(sim, "/Camera", looking((-2, -4, 1)), tensor="camera.transform")
        sim.refresh(np.array([False, True]))
        changed = set()
        for name in names:
            after = sim.tensor(name).numpy()
            np.testing.assert_array_equal(after[0], before[name][0], name)
            changed |= set() if np.array_equal(after[1], before[name][1]) else {name[9:]}
    assert {
        "NormalSD",
        "SelectionState",
        "OcclusionSD",
        "CameraParams.cameraViewTransform",
    } < changed


def test_labels_take_no_memory_until_an_output_needs_them(tmp_path, device):
    def memory(prims, source):
        with rendered(tmp_path, device, View(size=(8, 8)), [source], prims, envs=4) as sim:
            return sim.memory_bytes

    plain = memory([dome(), *solids()], "InstanceIndex")
    assert memory(everything(), "InstanceIndex") == plain
    assert device != "cpu" or memory(everything(), "SemanticSegmentation") > plain


def test_an_empty_scene_gives_the_values_of_a_miss(tmp_path, device):
    sources = [*IMAGES, *TABLES]
    with rendered(tmp_path, device, View(size=(4, 3)), sources, [dome()], strict=False) as sim:
        sim.step()
        for source in IMAGES.keys() - {"LdrColor", "HdrColor"}:
            assert (read(sim, source) == (np.inf if "Distance" in source else 0)).all(), source
        for source in ("BoundingBox2DTightSD", "BoundingBox3DSD", "OcclusionSD"):
            assert (read(sim, source) == -1).all()


def test_every_image_is_a_nodes_input(tmp_path, device):
    """One node copies them all. Halves come out as floats."""
    ports = {name: element.replace("half", "float") for name, (element, _) in IMAGES.items()}
    parameters = ", ".join(
        f"cudaTextureObject_t in{name}, cudaSurfaceObject_t out{name}" for name in ports
    )
    copies = "\n".join(
        f"surf2Dwrite(tex2D<{element}>(in{name}, x, y), out{name}, x * sizeof({element}), y);"
        for name, element in ports.items()
    )
    (tmp_path / "kernel.cu").write_text(
        f'typedef unsigned int uint;\nextern "C" __global__ void kernel({parameters}) {{\n'
        f"int x = threadIdx.x, y = threadIdx.y;\n{copies}\n}}"
    )
    outputs = "\n".join(
        f"outputs.Out{name} = cuda.image(8, 4, cuda.{e})" for name, e in ports.items()
    )
    arguments = ", ".join(
        f"cuda.TextureObject(inputs.{name}), cuda.SurfaceObject(outputs.Out{name})"
        for name in ports
    )
    (tmp_path / "kernel.cu.lua").write_text(
        f"function kernel(inputs, outputs)\n{outputs}\n"
        f"return cuda.kernel({{args = {{{arguments}}}, block = {{8, 4}}, grid = {{1, 1}}}})\nend"
    )
    copied = [f"Out{name}" for name in ports]
    children = (
        "".join(variable(name) for name in ports)
        + "".join(variable(name, f"Node.outputs:{name}") for name in copied)
        + shader("Node", {name: f"{name}.omni:rtx:aov" for name in ports}, copied)
    )
    world = labelled(WORLD, "ball").replace(
        "def Camera", "int omni:selectionOutlineGroup = 7\ndef Camera"
    )
    path = write_scene(tmp_path, product("Test", [*ports, *copied], children), world)
    with heddle.Runtime(path, 2, device=device) as sim:
        sim.step()
        sim.step()
        for name in ports:
            image = read(sim, name, "Render/Test")
            assert len(np.unique(image)) > 1, name
            np.testing.assert_array_equal(read(sim, f"Out{name}", "Render/Test"), image, name)


@pytest.mark.parametrize(
    ("view", "message"),
    [
        (View(size=(0, 8)), "/Product: resolution is 0 x 8"),
        (View(aperture=(0, 20)), "/Camera: horizontalAperture"),
        (View(transform=pose(scale=(0, 0, 0))), "/Camera: .* scale of 0"),
    ],
)
def test_a_camera_without_size_is_named(tmp_path, view, message):
    with pytest.raises(heddle.Error, match=message):
        open_scene(tmp_path, "cpu", [view])


def test_an_unknown_source_lists_every_known_one(tmp_path):
    with pytest.raises(heddle.Error, match=r"Normals.*NormalSD.*OcclusionSD.*CameraParams"):
        open_scene(tmp_path, "cpu", [View().usd("", ["Normals"])])
