"""The inputs of UsdPreviewSurface, the primvars that they read, and smooth normals."""

import numpy as np
import pytest

pytest.importorskip("PIL")
from support.looks import (
    BOUND,
    DOME,
    HDR,
    MATTE,
    SUN,
    coordinates,
    draw,
    linked,
    material,
    mdl_material,
    node,
    pixel_centres,
    plane,
    reader,
    save_texture,
    square,
    texture,
)

X, Y = pixel_centres()
BALL = f'def Sphere "Ball" {{\n{BOUND}}}\n'
NORMALS = "NormalSD"
SHINY = {"roughness": 0.4, "metallic": 0.2, "clearcoat": 0.6, "clearcoatRoughness": 0.4}


def constants(values):
    return "".join(
        f"{'color3f' if isinstance(value, tuple) else 'float'} inputs:{name} = {value}\n"
        for name, value in values.items()
    )


@pytest.mark.parametrize(
    ("name", "value", "others"),
    [
        ("diffuseColor", (0.2, 0.8, 0.4), {}),
        ("emissiveColor", (0.2, 0.8, 0.4), {}),
        ("specularColor", (0.2, 0.8, 0.4), {"useSpecularWorkflow": 1}),
        *((name, 0.8, {}) for name in [*SHINY, "occlusion"]),
        ("ior", 0.2, {}),
    ],
)
def test_an_input_is_the_same_from_a_constant_a_texture_or_a_primvar(
    device, tmp_path, name, value, others
):
    is_color = isinstance(value, tuple)
    save_texture(
        tmp_path, "t.png", np.broadcast_to(value if is_color else (0, value, 0), (2, 2, 3))
    )
    rest = constants({key: one for key, one in {**SHINY, **others}.items() if key != name})
    owner = f"{'color3f' if is_color else 'float'} primvars:own = {value}"

    def picture(inputs, nodes=""):
        prims = f'def Xform "Group" {{\n{owner}\n{BALL}}}\n{material(inputs, nodes)}'
        return draw(tmp_path, device, prims, light=DOME + SUN)

    wanted = picture(rest + constants({name: value}))
    assert np.abs(wanted - picture(constants({**SHINY, **others}))).max() > 0.01
    output = "T.outputs:rgb" if is_color else "T.outputs:g"
    from_texture = picture(rest + linked(name, output), texture("t.png") + reader())
    np.testing.assert_allclose(from_texture, wanted, rtol=5e-3, atol=1e-3)
    nodes = reader("own", kind="float3" if is_color else "float")
    np.testing.assert_allclose(
        picture(rest + linked(name, "R.outputs:result"), nodes), wanted, 1e-4
    )


def test_inputs_share_the_channels_of_one_texture(device, tmp_path):
    save_texture(tmp_path, "t.png", np.broadcast_to((0.6, 0.4, 0.8), (2, 2, 3)))
    names = {"occlusion": "r", "roughness": "g", "metallic": "b"}
    links = "".join(linked(name, f"T.outputs:{channel}") for name, channel in names.items())
    plain = constants(dict(zip(names, (0.6, 0.4, 0.8), strict=True)))
    pictures = [
        draw(
            tmp_path, device, BALL + material(inputs, texture("t.png") + reader()), light=DOME + SUN
        )
        for inputs in (links, plain)
    ]
    np.testing.assert_allclose(*pictures, rtol=5e-3)


@pytest.mark.parametrize(
    ("metallic", "diffuse", "reflectance"),
    [(0, (0.8, 0.4, 0.2), ((0.8 / 2.8) ** 2,) * 3), (1, (0, 0, 0), (0.8, 0.4, 0.2))],
)
def test_the_two_workflows_describe_the_same_surfaces(
    device, tmp_path, metallic, diffuse, reflectance
):
    metal = {"diffuseColor": (0.8, 0.4, 0.2), "metallic": metallic, "ior": 1.8}
    specular = {
        "useSpecularWorkflow": 1,
        "metallic": 0.5,
        "diffuseColor": diffuse,
        "specularColor": reflectance,
    }
    pictures = [
        draw(tmp_path, device, BALL + material(constants(inputs)), light=DOME + SUN)
        for inputs in (metal, specular)
    ]
    np.testing.assert_allclose(*pictures, rtol=1e-4)


@pytest.mark.parametrize(
    "levels", ["", "float4 inputs:scale = (2, 2, 2, 1)\nfloat4 inputs:bias = (-1, -1, -1, 0)"]
)
@pytest.mark.parametrize(
    ("corners", "along_s", "along_t"),
    [
        ([(0, 0), (1, 0), (1, 1), (0, 1)], (1, 0, 0), (0, 1, 0)),
        ([(0, 0), (0, 3), (2, 3), (2, 0)], (0, 1, 0), (1, 0, 0)),  # mirrored
        ([(0, 0), (0, -1), (1, -1), (1, 0)], (0, 1, 0), (-1, 0, 0)),
    ],
)
def test_a_normal_map_tilts_along_the_coordinates(
    device, tmp_path, levels, corners, along_s, along_t
):
    tilt = (
        save_texture(tmp_path, "n.png", np.broadcast_to((0.7, 0.35, 0.9), (2, 2, 3)))[0, 0] * 2 - 1
    )
    normal = tilt @ np.array([along_s, along_t, (0, 0, 1)]) / np.linalg.norm(tilt)
    mesh = square(BOUND + coordinates(corners))
    paint = material(MATTE + linked("normal"), texture("n.png", levels, space="auto") + reader())
    tilted = draw(tmp_path, device, mesh + paint, light=SUN)
    flat = draw(tmp_path, device, mesh + material(MATTE), light=SUN)
    first, second = np.radians([20, 25])
    sun = [np.cos(first) * np.sin(second), -np.sin(first), np.cos(first) * np.cos(second)]
    np.testing.assert_allclose(tilted / flat, normal @ sun / sun[2], rtol=2e-3)
    measured = draw(tmp_path, device, mesh + paint, image=NORMALS, images=(HDR, NORMALS))
    np.testing.assert_allclose(measured, np.broadcast_to((0, 0, 1), measured.shape), atol=1e-6)


TINTED = material(MATTE + linked("diffuseColor", "R.outputs:result"), reader("tint", kind="float3"))
RAMP = [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]


@pytest.mark.parametrize(
    "interpolation", ["constant", "uniform", "vertex", "varying", "faceVarying"]
)
@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_primvar_has_any_interpolation(device, tmp_path, interpolation, is_indexed):
    varies = interpolation not in ("constant", "uniform")
    values = RAMP if varies else [(0.1, 0.2, 0.3)]
    body = f"color3f[] primvars:tint = {values[::-1] if is_indexed else values}"
    body += f' (interpolation = "{interpolation}")\n'
    body += f"int[] primvars:tint:indices = {[*range(len(values))][::-1]}" * is_indexed
    wanted = np.dstack([(X + 1) / 2, (Y + 1) / 2, X * 0 + 1]) if varies else values[0]
    picture = draw(tmp_path, device, square(BOUND + body) + TINTED)
    np.testing.assert_allclose(picture, np.broadcast_to(wanted, picture.shape), atol=1e-5)


def test_a_prim_without_the_primvar_gets_the_fallback(device, tmp_path):
    nodes = reader("tint", inputs="float3 inputs:fallback = (0.3, 0.2, 0.1)", kind="float3")
    paint = material(MATTE + linked("diffuseColor", "R.outputs:result"), nodes)
    np.testing.assert_allclose(draw(tmp_path, device, BALL + paint)[8, 8], (0.3, 0.2, 0.1), 1e-5)
    picture = draw(tmp_path, device, BALL + TINTED, ["/Ball: the prim lacks primvars:tint"])
    np.testing.assert_allclose(picture[8, 8], 0.25, 1e-5)


def test_an_instancer_gives_each_copy_its_primvar(device, tmp_path):
    instancer = f"""def PointInstancer "Balls" {{
        rel prototypes = <Ball>
        int[] protoIndices = [0, 0]
        point3f[] positions = [(-1, 0, 0), (1, 0, 0)]
        color3f[] primvars:tint = [(0.1, 0.2, 0.3), (0.6, 0.5, 0.4)] (interpolation = "vertex")
        {BALL}
    }}
    """
    picture = draw(tmp_path, device, instancer + TINTED)
    np.testing.assert_allclose(picture[8, [2, 13]], [(0.1, 0.2, 0.3), (0.6, 0.5, 0.4)], 1e-5)


def test_the_display_colour_can_feed_another_input(device, tmp_path):
    inputs = MATTE + "color3f inputs:diffuseColor = (0.1, 0.1, 0.1)\n"
    nodes = reader("displayColor", kind="float3")
    paint = material(inputs + linked("emissiveColor", "R.outputs:result"), nodes)
    mesh = square(BOUND + "color3f[] primvars:displayColor = [(1, 0.5, 0)]")
    wanted = 0.1 + 0.88213673 * np.array([1, 0.5, 0])
    np.testing.assert_allclose(draw(tmp_path, device, mesh + paint)[3, 3], wanted, 1e-5)


@pytest.mark.parametrize(
    ("scheme", "degrees", "is_smooth"),
    [
        (None, 20, True),
        (None, 45, False),
        ("none", 20, False),
        ("bilinear", 20, False),
        ("catmullClark", 45, True),
    ],
)
def test_a_roof_without_normals_is_smooth_or_sharp(device, tmp_path, scheme, degrees, is_smooth):
    slope = float(np.tan(np.radians(degrees)))
    roof = f"""def Mesh "Roof" {{
        point3f[] points = {[(x, y, -slope * abs(x)) for x in (-1, 0, 1) for y in (-1, 1)]}
        int[] faceVertexCounts = [4, 3, 3]
        int[] faceVertexIndices = [0, 2, 3, 1, 2, 4, 5, 2, 5, 3]
        {f'token subdivisionScheme = "{scheme}"' if scheme else ""}
    }}"""
    warns = ["/Roof: subdivisionScheme only smooths"] * (scheme == "catmullClark")
    picture = draw(tmp_path, device, roof, warns, NORMALS)
    faces = np.dstack([np.sign(X) * slope, 0 * X, 1 + 0 * X]) / np.hypot(slope, 1)
    share = np.abs(X)[..., None] if is_smooth else 1
    wanted = share * faces + (1 - share) * np.array([0, 0, 1])
    wanted /= np.linalg.norm(wanted, axis=-1, keepdims=True)
    np.testing.assert_allclose(picture, wanted, atol=1e-5)


def test_a_normal_map_takes_no_light_from_behind_the_surface(device, tmp_path):
    save_texture(tmp_path, "n.png", np.broadcast_to((0.95, 0.5, 0.7), (2, 2, 3)))
    paint = material(MATTE + linked("normal"), texture("n.png") + reader())
    low, behind = (
        draw(tmp_path, device, plane() + paint, light=SUN.replace("20, 25", f"0, {angle}"))
        for angle in (80, 110)
    )
    assert low.min() > 0.01 and not behind.any()


@pytest.mark.parametrize(
    ("nodes", "warning"),
    [
        ("", "inputs:diffuseColor is connected to something that is missing"),
        ('def "R" {}', "no Shader's output"),
        (reader("tint", kind="float3"), "lacks primvars:tint"),
        (reader("displayColor", kind="float3"), "lacks primvars:displayColor"),
        (reader("", kind="float3"), "names no primvar"),
    ],
)
def test_an_input_that_gets_nothing_keeps_its_own_value(tmp_path, nodes, warning):
    own = "float3 inputs:diffuseColor = (0.9, 0.9, 0.9)\n"
    paint = material(MATTE + own + linked("diffuseColor", "R.outputs:result"), nodes)
    np.testing.assert_allclose(draw(tmp_path, "cpu", plane() + paint, [warning]), 0.9, rtol=1e-5)


def test_a_subset_has_its_own_fallback_for_the_display_color(device, tmp_path):
    red = reader("displayColor", inputs="float3 inputs:fallback = (1, 0, 0)", kind="float3")
    subset = f"""def GeomSubset "All" {{
        uniform token familyName = "materialBind"
        int[] indices = [0]
        {BOUND}}}"""
    paint = material(MATTE + linked("diffuseColor", "R.outputs:result"), red)
    np.testing.assert_allclose(
        draw(tmp_path, device, square(subset) + paint)[8, 8], (1, 0, 0), 1e-5
    )


def test_emission_under_a_mask_that_is_not_read_is_left_out(tmp_path):
    glowing = "bool inputs:enable_emission = true\nfloat inputs:emissive_intensity = 5000\n"
    masked = glowing + "asset inputs:emissive_mask_texture = @led.png@"
    lamp, prop, plain = (
        draw(tmp_path, "cpu", plane() + mdl_material(inputs), ["MDL"])
        for inputs in (glowing, masked, "")
    )
    assert lamp[..., 0].min() > 4 and np.array_equal(prop, plain)


@pytest.mark.parametrize(("weight", "warns"), [(1, []), (0, ["MaterialX inputs other than"])])
def test_only_an_unusual_specular_weight_is_warned_of(tmp_path, weight, warns):
    surface = node("S", "ND_standard_surface_surfaceshader", f"float inputs:specular = {weight}")
    output = "token outputs:mtlx:surface.connect = <S.outputs:out>"
    paint = f'def Material "M" {{\n{output}\n{surface}}}'
    assert draw(tmp_path, "cpu", plane() + paint, warns).min() > 0.7


@pytest.mark.parametrize(("space", "wanted"), [("raw", 128 / 255), ("sRGB", 0.2159)])
def test_a_domes_texture_has_a_color_space(tmp_path, space, wanted):
    save_texture(tmp_path, "sky.png", np.full((4, 8, 3), 128 / 255))
    file = f'\nasset inputs:texture:file = @sky.png@ (colorSpace = "{space}")\n}}'
    np.testing.assert_allclose(
        draw(tmp_path, "cpu", "", light=DOME.replace("}", file)), wanted, 2e-3
    )
