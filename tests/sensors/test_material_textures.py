"""Textures in pictures: where they lie, how they are filtered, and what happens without them."""

import numpy as np
import pytest

import heddle

pytest.importorskip("PIL")
from PIL import Image

from support.looks import (
    BOUND,
    CORNERS,
    MATTE,
    coordinates,
    draw,
    linked,
    material,
    mdl_material,
    node,
    pixel_centres,
    plane,
    random_texture,
    reader,
    sample,
    save_texture,
    square,
    texture,
    textured,
)

X, Y = pixel_centres()
U, V = (X + 1) / 2, (Y + 1) / 2
MAPPED = square(BOUND + coordinates())
ALBEDO = "DiffuseAlbedoSD"


def assert_close(picture, wanted, tolerance=2e-3):
    np.testing.assert_allclose(picture, np.broadcast_to(wanted, picture.shape), atol=tolerance)


def turn(s, t, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return cosine * s - sine * t, sine * s + cosine * t


@pytest.mark.parametrize("prim", [MAPPED, plane()], ids=["mesh", "plane"])
@pytest.mark.parametrize("wrap", ["repeat", "mirror", "clamp", "black", None])
def test_a_texture_is_transformed_wrapped_and_scaled(device, tmp_path, prim, wrap):
    texels = random_texture(tmp_path)
    transform = node(
        "P",
        "UsdTransform2d",
        "float2 inputs:in.connect = <../R.outputs:result>\nfloat inputs:rotation = 30\n"
        "float2 inputs:scale = (2, 1.5)\nfloat2 inputs:translation = (-0.2, -0.7)",
    )
    levels = "float4 inputs:scale = (0.5, 1, 0.25, 1)\nfloat4 inputs:bias = (0.1, 0, 0.2, 0)"
    paint = textured("random.png", levels, transform, wrap=wrap, coordinates="P")
    s, t = turn(2 * U, 1.5 * V, 30)
    wanted = sample(texels, s - 0.2, t - 0.7, wrap or "black") * [0.5, 1, 0.25] + [0.1, 0, 0.2]
    assert_close(draw(tmp_path, device, prim + paint), wanted)


@pytest.mark.parametrize("channel", "rgba")
def test_one_channel_can_be_taken(device, tmp_path, channel):
    texels = random_texture(tmp_path, channels=4)
    nodes = texture("random.png", "float4 inputs:scale = (0.2, 0.4, 0.6, 0.8)") + reader()
    paint = material(MATTE + linked("diffuseColor", f"T.outputs:{channel}"), nodes)
    index = "rgba".index(channel)
    wanted = sample(texels, U, V)[..., [index]] * 0.2 * (index + 1)
    assert_close(draw(tmp_path, device, MAPPED + paint), wanted)


@pytest.mark.parametrize("space", ["sRGB", "auto"])
def test_colours_are_decoded(device, tmp_path, space):
    level = save_texture(tmp_path, "gray.png", np.full((2, 2, 3), 0.5))[0, 0]
    picture = draw(tmp_path, device, MAPPED + textured("gray.png", space=space))
    assert_close(picture, ((level + 0.055) / 1.055) ** 2.4)


def test_a_texture_without_inputs_repeats_over_the_main_coordinates(device, tmp_path):
    texels = random_texture(tmp_path)
    mesh = square(BOUND + coordinates([(s + 3, t - 2) for s, t in CORNERS], "map1"))
    paint = textured("random.png", wrap=None, coordinates=None)
    assert_close(draw(tmp_path, device, mesh + paint), sample(texels, U, V))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA"])
@pytest.mark.parametrize("options", [{}, {"compression": "tga_rle", "orientation": 1}])
def test_a_targa_file_shows_its_pixels(tmp_path, mode, options):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8)
    pixels[1] = pixels[0, 0]
    image = Image.fromarray(pixels).convert(mode)
    image.save(tmp_path / "t.tga", **options)
    wanted = sample(np.array(image.convert("RGBA")) / 255, U, V)
    for output, channels in [("rgb", [0, 1, 2]), ("a", [3])]:
        inputs = MATTE + linked("diffuseColor", f"T.outputs:{output}")
        prims = MAPPED + material(inputs, texture("t.tga") + reader())
        assert_close(draw(tmp_path, "cpu", prims), wanted[..., channels])
    (tmp_path / "t.tga").write_bytes((tmp_path / "t.tga").read_bytes()[:25])
    assert_close(draw(tmp_path, "cpu", MAPPED + textured("t.tga"), ["a damaged TGA"]), 0.25)


def test_each_texture_has_its_own_coordinates(device, tmp_path):
    texels = random_texture(tmp_path)
    swapped = coordinates([(0, 1), (0, 0), (1, 1), (1, 0)], "other", "faceVarying")
    mesh = square(BOUND + coordinates() + swapped + "int[] primvars:other:indices = [1, 0, 2, 3]")
    paint = material(
        MATTE + linked("diffuseColor") + linked("emissiveColor", "Graph.outputs:glow"),
        texture("random.png")
        + reader()
        + f"""string inputs:set = "other"
        asset inputs:picture = @random.png@
        def NodeGraph "Graph" {{
            float3 outputs:glow.connect = <E.outputs:rgb>
            {texture("", "asset inputs:file.connect = </M.inputs:picture>", name="E")}
            {reader("", inputs="string inputs:varname.connect = </M.inputs:set>")}
        }}""",
    )
    wanted = sample(texels, U, V) + 0.88213673 * sample(texels, V, U)
    assert_close(draw(tmp_path, device, mesh + paint), wanted, 4e-3)


def test_subsets_and_copies_keep_their_own_textures(device, tmp_path):
    texels = random_texture(tmp_path)
    halves = f"""def Mesh "Halves" {{
        point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
        int[] faceVertexCounts = [3, 3]
        int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
        color3f[] primvars:displayColor = [(0.1, 0.2, 0.3)]
        token visibility = "invisible"
        {coordinates([(0, 0)] * 4)}
        def GeomSubset "Upper" {{
            token familyName = "materialBind"
            int[] indices = [1]
            {BOUND}
        }}
    }}
    def "Copy" (references = </Halves>) {{
        token visibility = "inherited"
        {coordinates()}
    }}
    def "Beneath" (references = </Halves>) {{
        token visibility = "inherited"
        double3 xformOp:translate = (0, 0, -1)
        token[] xformOpOrder = ["xformOp:translate"]
    }}
    """
    picture = draw(tmp_path, device, textured("random.png") + halves)
    assert_close(picture[Y > X], sample(texels, U, V)[Y > X])
    assert_close(picture[Y < X], [0.1, 0.2, 0.3])


def shape_coordinates(kind):
    """Of a shape of radius 1 that stands along y, seen along z; and where they are compared."""
    around = 0.25 + np.arcsin(X) / (2 * np.pi)
    with np.errstate(invalid="ignore"):
        if kind == "Sphere":
            ring = np.sqrt(1 - Y**2)
            return 0.25 + np.arcsin(X / ring) / (2 * np.pi), 0.5 + np.arcsin(Y) / np.pi, 0.7 * ring
        if kind == "Cone":
            return 0.5 + np.arcsin(2 * X / (1 - Y)) / (2 * np.pi), V, 0.3 * (1 - Y) * (Y < 0.3)
    return {
        "Cube": (U, V, 1),
        "Cylinder": (around + 0.25, V, 0.8),
        "Cylinder_1": (around + 0.25, V, 0.8),
        "Capsule": (around + 0.25, 0.5 + Y / (2 + np.pi), 0.8),
    }[kind]


@pytest.mark.parametrize("kind", ["Cube", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule"])
def test_shapes_have_coordinates(device, tmp_path, kind):
    texels = random_texture(tmp_path)
    sizes = "double radius = 1\ndouble height = 2\ndouble radiusTop = 1.0001\ntoken axis = 'Y'\n"
    prim = f'def {kind} "Shape" {{\n{BOUND}{sizes}}}\n'
    header = "metersPerUnit = 0.01\nupAxis = 'Y'"
    picture = draw(tmp_path, device, prim + textured("random.png"), header=header)
    s, t, reach = shape_coordinates(kind)
    inside = np.abs(X) < reach
    assert_close(picture[inside], sample(texels, s[inside], t[inside]), 4e-3)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("Plane", "token axis = 'Y'\nfloat3 xformOp:rotateXYZ = (90, 0, 0)"),
        ("Plane", "token axis = 'X'\nfloat3 xformOp:rotateXYZ = (-90, -90, 0)"),
        *(("Cube", f"float3 xformOp:rotateXYZ = {angles}") for angles in [(0, 0, 0), (-90, 0, 0)]),
        ("Cube", "float3 xformOp:rotateXYZ = (-90, 90, 0)"),
        ("Cube", "float3 xformOp:rotateXYZ = (-90, 180, 0)"),
    ],
)
def test_flat_faces_show_the_picture_upright(device, tmp_path, kind, body):
    texels = random_texture(tmp_path)
    prim = f'def {kind} "Shape" {{\n{BOUND}{body}\ntoken[] xformOpOrder = ["xformOp:rotateXYZ"]}}\n'
    picture = draw(tmp_path, device, prim + textured("random.png"), header="upAxis = 'Z'")
    assert_close(picture, sample(texels, U, V))


@pytest.mark.parametrize("prim", [square, plane])
def test_a_grazing_texture_is_blurred_only_where_it_is_dense(device, tmp_path, prim):
    """A square of 64 pixels is tilted until it is 8 high. Its texture is 16 by 2 texels."""
    body = (
        f"{BOUND}float xformOp:rotateX = {np.degrees(np.arccos(1 / 8))}\n"
        f"token[] xformOpOrder = ['xformOp:rotateX']\n{coordinates() if prim is square else ''}"
    )
    stripes = np.tile((np.arange(16) % 2)[None, :, None], (2, 1, 3))
    save_texture(tmp_path, "along.png", stripes)
    save_texture(tmp_path, "across.png", stripes.transpose(1, 0, 2))
    along, across = (
        draw(tmp_path, device, prim(body) + textured(file), size=64)[28:36]
        for file in ("along.png", "across.png")
    )
    s = (pixel_centres(64)[0][28:36] + 1) / 2
    assert_close(along, sample(stripes, s, s))
    assert_close(across, 0.5)


def test_a_floor_fades_to_its_average_towards_the_horizon(device, tmp_path):
    save_texture(tmp_path, "checks.png", (np.indices((16, 16, 3))[:2] // 8).sum(0) % 2)
    camera = """def Camera "Camera" {
        float focalLength = 20
        double3 xformOp:translate = (0.3, 0, 2)
        float3 xformOp:rotateXYZ = (75, 0, 20)
        token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
    }"""
    inputs = "float2 inputs:in.connect = <../R.outputs:result>\nfloat2 inputs:scale = (500, 500)"
    paint = textured("checks.png", "", node("P", "UsdTransform2d", inputs), coordinates="P")
    floor = plane(BOUND + "double width = 1000\ndouble length = 1000")
    picture = draw(tmp_path, device, floor + paint, size=64, camera=camera)
    assert_close(picture[17:22], 0.5, 0.01)
    assert picture[-4:].min() < 0.01
    assert picture[-4:].max() > 0.99


def decode(albedo):
    level = albedo / 255
    return np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)


def test_mdl_materials_show_their_textures_with_one_warning(device, tmp_path):
    texels = random_texture(tmp_path)
    paint = mdl_material(
        'asset inputs:diffuse_texture = @random.png@ (colorSpace = "raw")\n'
        "color3f inputs:diffuse_tint = (1, 0.5, 1)\nfloat inputs:albedo_brightness = 0.8\n"
        "float2 inputs:texture_scale = (2, 1)\nfloat2 inputs:texture_translate = (0.1, 0.3)\n"
        "float inputs:texture_rotate = 40\nfloat inputs:opacity_constant = 0.5"
    )
    others = "".join(
        mdl_material("", name, name)
        + f'def Sphere "Tiny{name}" {{\ndouble radius = 0.001\nrel material:binding = </{name}>}}\n'
        for name in ("OmniSurface", "Unknown")
    )
    mesh = square(BOUND + coordinates(name="UVMap"))
    warning = "/M, /OmniSurface, /Unknown: MDL is not run"
    picture = draw(tmp_path, device, mesh + paint + others, [warning], ALBEDO)
    s, t = turn(2 * U + 0.1 - 0.5, V + 0.3 - 0.5, -40)
    assert_close(decode(picture), sample(texels, s + 0.5, t + 0.5) * [0.8, 0.4, 0.8], 0.01)


def test_materialx_shows_its_image(device, tmp_path):
    texels = random_texture(tmp_path)
    image = (
        'asset inputs:file = @random.png@ (colorSpace = "lin_rec709")\n'
        "float2 inputs:uvtiling = (2, 1)\nfloat2 inputs:uvoffset = (0.1, 0.3)\n"
        "float2 inputs:texcoord.connect = <../R.outputs:out>"
    )
    surface = "float inputs:base = 0.5\nfloat inputs:specular_IOR = 1\n"
    surface += linked("base_color", "C.outputs:out")
    paint = f"""def Material "M" {{
        token outputs:mtlx:surface.connect = <S.outputs:out>
        {node("S", "ND_standard_surface_surfaceshader", surface)}
        {node("C", "ND_convert_color4_color3", linked("in", "T.outputs:out"))}
        {node("T", "ND_tiledimage_color4", image)}
        {node("R", "ND_geompropvalue_vector2", 'string inputs:geomprop = "st"')}
    }}"""
    assert_close(draw(tmp_path, device, MAPPED + paint), sample(texels, 2 * U - 0.1, V - 0.3) / 2)


@pytest.mark.parametrize("file", ["missing.png", "damaged.png", "tile.<UDIM>.png"])
@pytest.mark.parametrize(
    ("inputs", "wanted"),
    [
        ("", 0.25),
        ("float4 inputs:fallback = (1, 0.5, 0, 1)\nfloat inputs:scale = 0.5", [0.5, 0.25, 0]),
    ],
)
def test_a_texture_that_cannot_be_read_has_a_stand_in(device, tmp_path, file, inputs, wanted):
    random_texture(tmp_path)
    (tmp_path / "damaged.png").write_bytes((tmp_path / "random.png").read_bytes()[:50])
    assert_close(draw(tmp_path, device, MAPPED + textured(file, inputs), ["/M/T"]), wanted)


def test_normals_need_no_texture(device, tmp_path):
    picture = draw(tmp_path, device, MAPPED + textured("missing.png"), image="NormalSD")
    assert_close(picture, [0, 0, 1])


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("", "/Square: the mesh lacks primvars:st"),
        (coordinates(CORNERS[:3]), "/Square: primvars:st is ignored"),
    ],
)
def test_a_mesh_without_coordinates_gets_the_average(device, tmp_path, body, warning):
    texels = save_texture(tmp_path, "t.png", np.random.default_rng(1).random((4, 4, 3)))
    picture = draw(tmp_path, device, square(BOUND + body) + textured("t.png", wrap=None), [warning])
    assert_close(picture, texels.mean(axis=(0, 1)))


@pytest.mark.parametrize("number", ["nan", "inf", "1e30"])
def test_coordinates_that_are_not_finite_count_as_zero(device, tmp_path, number):
    texels = random_texture(tmp_path)
    mesh = square(BOUND + coordinates(f"[({number}, 0), (1, 0), (1, 1), (0, 1)]"))
    picture = draw(tmp_path, device, mesh + textured("random.png"), ["/Square: primvars:st has"])
    assert_close(picture, sample(texels, U, V))


@pytest.mark.parametrize(
    ("body", "inputs", "message"),
    [
        (coordinates() + "int[] primvars:st:indices = [0, 1, 2, 4]", "", "/Square: index 3 of"),
        (coordinates() + "int[] primvars:st:indices = [0, -1, 2, 3]", "", "/Square: index 1 of"),
        ("string primvars:st = 'a'", "", "/Square: a material reads primvars:st"),
        ("", "float4 inputs:bias = (nan, 0, 0, 0)", "/M/T: inputs:bias must be finite"),
        ("", "asset[] heddle:files = [@a.png@]\nint heddle:file = 1", "/M/T: heddle:file is 1"),
        ("", "int[] heddle:files = [1]", "/M/T: heddle:files must be declared asset"),
    ],
)
def test_bad_input_is_refused_by_name(tmp_path, body, inputs, message):
    with pytest.raises(heddle.Error, match=message):
        draw(tmp_path, "cpu", square(BOUND + body) + textured("a.png", inputs))
