"""What runs, in which order and on which data: within a product, and across products."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import heddle
from support import bodies
from support.graphs import ENVS, aov, feed, level, mix, named, out, read
from support.scenes import COLOR, DISTANCE, WORLD, product, variable, write_scene

IN = named("In")


@pytest.fixture
def start(tmp_path, device):
    """Opens a strict runtime on the text of a Render scope."""
    opened = []

    def open_scene(render, world=WORLD, **options):
        scene = write_scene(tmp_path, render, world)
        opened.append(heddle.Runtime(scene, ENVS, device=device, **{"strict": True, **options}))
        return opened[-1]

    yield open_scene
    for sim in opened:
        sim.close()


def test_chains_fan_out_and_fan_in_run_in_order_whatever_the_order_of_prims(start):
    children = (
        variable("Sum", out("Join"))
        + mix("Join", out("Left"), out("Right"), gain=2)
        + mix("Right", out("Root"), offset=7)
        + mix("Left", out("Root"), gain=5)
        + mix("Root", aov("In"), gain=3)
        + variable("Half", out("Left"))
        + IN
    )
    sim = start(product("P", ["Sum", "In", "Half"], children))
    for seed in range(2):
        x = feed(sim, "In", seed)
        sim.step()
        assert_array_equal(read(sim, "Half"), 15 * x)
        assert_array_equal(read(sim, "Sum"), 33 * x + 7)
    assert not [name for name in sim.tensors() if "outputs:" in name]


def test_a_node_with_several_readers_and_no_input_runs_once_in_a_frame(start):
    children = mix("Count", step=1) + mix("Join", out("Count"), out("Count"), gain=10)
    sim = start(product("P", ["Out"], children + variable("Out", out("Join"))))
    for frame in (1, 2, 3):
        sim.step()
        assert level(sim, "Out") == 11 * frame


@pytest.mark.parametrize("listed", [["Out", "Mid"], ["Mid", "Out"], ["Out"]])
@pytest.mark.parametrize("through", ["Mid", "Again"])
def test_a_node_reads_what_another_published_in_the_same_frame(start, listed, through):
    children = (
        IN
        + mix("First", aov("In"), gain=2)
        + variable("Mid", out("First"))
        + named("Again", "Mid")
        + mix("Second", aov(through), offset=1)
        + variable("Out", out("Second"))
    )
    sim = start(product("P", listed, children))
    x = feed(sim, "In")
    sim.step()
    assert_array_equal(read(sim, "Out"), 2 * x + 1)
    assert ("/Render/P/Mid" in sim.tensors()) == ("Mid" in listed)


@pytest.mark.parametrize("consumer_is_first", [True, False])
@pytest.mark.parametrize("products", [None, ["Consumer"], ["Consumer", "Producer"]])
@pytest.mark.parametrize("edge", [aov("Mid"), out("Make")])
def test_another_product_is_read_without_lag(start, consumer_is_first, products, edge):
    made = IN + mix("Make", aov("In"), gain=2, step=1) + variable("Mid", out("Make"))
    taken = mix("Take", f"../Producer/{edge}", aov("../Producer/In")) + variable("Out", out("Take"))
    both = [product("Producer", ["In", "Mid"], made), product("Consumer", ["Out"], taken, (3, 3))]
    sim = start("".join(reversed(both) if consumer_is_first else both))
    for frame in (1, 2):
        x = feed(sim, "In", frame)
        sim.step(products=products)
        assert_array_equal(read(sim, "Mid"), 2 * x + frame)
        assert_array_equal(read(sim, "Out"), 3 * x + frame)


def test_two_products_may_each_read_the_other(start):
    first = mix("A", offset=1) + mix("C", aov("../Q/B_"), gain=3)
    first += variable("A_", out("A")) + variable("C_", out("C"))
    second = mix("B", aov("../P/A_"), gain=2) + variable("B_", out("B"))
    sim = start(product("P", ["A_", "C_"], first) + product("Q", ["B_"], second))
    sim.step()
    assert level(sim, "C_") == 6


def test_a_variable_may_show_the_node_of_another_product(start):
    first = product("P", ["Own"], mix("Count", step=1) + variable("Own", out("Count")))
    sim = start(product("Q", ["Far"], variable("Far", out("../P/Count"))) + first)
    sim.step(products=["Q"])
    sim.step()
    assert level(sim, "Own") == level(sim, "Far") == 2
    assert (sim.tensor("Far").name, sim.tensor("Far").product) == ("/Render/Q/Far", "/Render/Q")


def test_a_shader_outside_runs_for_each_product_with_its_own_memory(start):
    shared = IN + mix("Node", aov("In"), step=100) + variable("Out", out("Node"))
    listed = ["/Render/In", "/Render/Out"]
    sim = start(shared + product("A", listed, "") + product("B", listed, "", (5, 3)))
    first, second = feed(sim, "/Render/A/In", 1), feed(sim, "/Render/B/In", 2)
    sim.step(products=["A"])
    sim.step()
    assert_array_equal(read(sim, "/Render/A/Out"), first + 200)
    assert_array_equal(read(sim, "/Render/B/Out"), second + 100)


def test_a_product_that_lists_anothers_variables_runs_their_nodes_on_its_own_image(start):
    first = product("A", ["In", "Out"], IN + mix("Node", aov("In")) + variable("Out", out("Node")))
    sim = start(first + product("B", ["/Render/A/Out"], "", (5, 3)))
    x = feed(sim, "/Render/B/In")
    sim.step()
    assert_array_equal(read(sim, "/Render/B/Out"), x)
    assert read(sim, "/Render/A/Out").shape == (ENVS, 4, 8, 1)


def test_products_with_one_camera_and_resolution_each_run_their_nodes(start):
    def scaled(name, gain):
        children = IN + mix("Node", aov("In"), gain=gain) + variable("Out", out("Node"))
        return product(name, ["In", "Out"], children)

    sim = start(scaled("A", 2) + scaled("B", 4))
    sim.step()
    rendered = read(sim, "/Render/A/In")
    assert np.isfinite(rendered).any()
    assert_array_equal(read(sim, "/Render/A/Out"), 2 * rendered)
    assert_array_equal(read(sim, "/Render/B/Out"), 4 * rendered)


@pytest.mark.parametrize(
    "holder",
    [
        'def Material "Holder" {\n%s}\n',
        'class "Kind" {\n%s}\ndef "Holder" (instanceable = true; references = </Render/Kind>) {}\n',
    ],
)
def test_a_node_below_a_material_or_an_instance_runs(start, holder):
    listed = product("P", ["Out"], variable("Out", out("../Holder/Node")))
    sim = start(holder % mix("Node", offset=5) + listed)
    sim.step()
    assert level(sim, "Out") == 5


def test_a_tensor_is_found_by_path_prim_name_or_source_name(start):
    first = mix("A", offset=1) + named("Out", "one", out("A")) + IN
    second = mix("B", offset=2) + named("Out", "two", out("B")) + named("Depth")
    sim = start(product("P", ["Out", "In"], first) + product("Q", ["Out", "Depth"], second))
    sim.step()
    assert (level(sim, "/Render/P/Out"), level(sim, "one"), level(sim, "two")) == (1, 1, 2)
    assert sim.tensor("Depth").name == "/Render/Q/Depth"
    for name, choices in {"Out": "P/Out, /Render/Q/Out", DISTANCE: "P/In, /Render/Q/Depth"}.items():
        with pytest.raises(heddle.Error, match=f"several.*use a full name: /Render/{choices}"):
            sim.tensor(name)


# ---- Publishing under a name that is taken ----


def test_publishing_under_a_renderers_name_replaces_it_in_that_product_alone(start, caplog):
    caplog.set_level("INFO", "heddle")
    first = product("P", [DISTANCE], mix("Node", offset=5) + variable(DISTANCE, out("Node")))
    sim = start(first + product("Q", ["In"], IN, (9, 9)))
    sim.step()
    assert level(sim, f"/Render/P/{DISTANCE}") == 5
    assert read(sim, "In")[0, 4, 4, 0] == pytest.approx(9)
    assert f"/Render/P/{DISTANCE} replaces {DISTANCE} in /Render/P" in caplog.text


@pytest.mark.parametrize("listed", [["In", "New", "Out"], ["Out", "New", "In"]])
def test_the_host_and_later_nodes_get_the_replacement_with_a_warning(start, listed):
    children = (
        IN
        + mix("Early", aov("In"), gain=2)
        + mix("Replace", out("Early"), aov("In"))
        + named("New", DISTANCE, out("Replace"))
        + mix("Late", aov("In"), offset=1)
        + variable("Out", out("Late"))
    )
    sim = start(product("P", listed, children), strict=False)
    x = feed(sim, "In")
    sim.step()
    assert_array_equal(read(sim, "New"), 3 * x)
    assert_array_equal(read(sim, "In"), 3 * x)
    assert_array_equal(read(sim, "Out"), 3 * x + 1)
    (warning,) = sim.diagnostics()
    assert f"/Render/P/New publishes a node's output as {DISTANCE}, so /Render/P/In" in warning
    assert "another sourceName" in warning


def test_a_node_may_read_the_name_that_it_publishes(start):
    children = IN + mix("Node", aov("In"), gain=2) + named("Out", DISTANCE, out("Node"))
    sim = start(product("P", ["Out"], children))
    x = feed(sim, "In")
    for _ in range(2):
        sim.step()
        assert_array_equal(read(sim, "Out"), 2 * x)


def test_two_variables_that_publish_one_name_each_show_their_own_with_a_warning(start):
    children = mix("A", offset=1) + mix("B", offset=2) + named("Reader", "same")
    children += named("One", "same", out("A")) + named("Two", "same", out("B"))
    sim = start(product("P", ["One", "Two", "Reader"], children), strict=False)
    sim.step()
    assert [level(sim, name) for name in ("One", "Two", "Reader")] == [1, 2, 1]
    (warning,) = sim.diagnostics()
    assert "/Render/P/One and /Render/P/Two both publish same" in warning


# ---- Simulation state ----


@pytest.mark.parametrize(
    "key", ["rigid.positions", "dof.positions", "instance.transform", "entity.positions"]
)
def test_a_node_reads_this_frames_state(start, key):
    children = named("State", key) + mix("Node", aov("State"), gain=2)
    sim = start(product("P", ["Out"], children + variable("Out", out("Node"))), bodies.WORLD)
    seen = []
    for _ in range(3):
        sim.step()
        seen.append(read(sim, key))
        assert_array_equal(read(sim, "Out"), 2 * seen[-1], strict=True)
    assert not np.array_equal(seen[1], seen[2])


def test_listed_state_is_the_tensor_itself_and_nothing_is_rendered(tmp_path, device):
    listed = product("P", ["State"], named("State", "rigid.positions"))
    scene = write_scene(tmp_path, listed, bodies.WORLD)
    assert [step.name for step in heddle.inspect(scene).passes] == ["physics"]
    with heddle.Runtime(scene, ENVS, device=device, strict=True) as sim:
        shown = sim.tensors()["/Render/P/State"]
        assert shown.product == "/Render/P"
        shown.write(np.full(shown.shape, 3, np.float32))
        assert read(sim, "rigid.positions")[1, 0, 0] == 3
        sim.step()
        assert_array_equal(shown.numpy(), read(sim, "rigid.positions"))


def test_a_product_without_images_needs_no_camera(start):
    def without_camera(children):
        return product("P", ["Out"], children).replace("rel camera = </World/Camera>", "")

    sim = start(without_camera(mix("Node", offset=4) + variable("Out", out("Node"))))
    sim.step()
    assert level(sim, "Out") == 4
    with pytest.raises(heddle.Error, match="/Render/P: the product has no camera; add `rel camera"):
        start(without_camera(named("Out")))


# ---- Earlier frames ----


@pytest.mark.parametrize("listed", [["Out"], ["Out", "Mid", "Old"], ["Old", "Mid", "Out"]])
def test_earlier_frames_of_the_renderer_and_of_a_node(start, listed):
    children = (
        IN
        + mix("Make", aov("In"), gain=2)
        + variable("Mid", out("Make"))
        + named("Old", "Mid:-2")
        + named("Before", f"{DISTANCE}:-1")
        + mix("Take", aov("Old"), aov("Before"), gain=100)
        + variable("Out", out("Take"))
    )
    sim = start(product("P", listed, children))
    frames = [0, 0]
    for seed in range(4):
        frames.append(feed(sim, "In", seed))
        sim.step()
        assert_array_equal(read(sim, "Out"), 200 * frames[-3] + frames[-2])
        if "Old" in listed:
            assert_array_equal(read(sim, "Old"), 2 * frames[-3])


def test_the_suffix_is_the_last_and_zero_is_the_present(start):
    children = mix("Count", step=1) + named("Count_", "a:-x", out("Count"))
    children += named("Now", "a:-x:-0") + named("Old", "a:-x:-1") + named("Same", "a:-x")
    sim = start(product("P", ["Count_", "Now", "Old", "Same"], children))
    for _ in range(3):
        sim.step()
    assert [level(sim, name) for name in ("Now", "Old", "Same")] == [3, 2, 3]


@pytest.mark.parametrize("inputs", [(aov("In"), aov("Old")), (None, aov("Old"))])
def test_a_node_reads_its_own_earlier_output(start, inputs):
    children = IN + named("Old", "Out:-1") + mix("Node", *inputs, offset=1)
    sim = start(product("P", ["In", "Out"], children + variable("Out", out("Node"))))
    x = feed(sim, "In") if inputs[0] else 0
    for frame in (1, 2, 3):
        sim.step()
        assert_array_equal(read(sim, "Out"), frame * (x + 1))


@pytest.mark.parametrize("listed", [["First"], ["Second", "First"]])
def test_a_loop_through_an_earlier_frame_runs(start, listed):
    children = named("Old", "Second:-1") + mix("A", None, aov("Old"), offset=1)
    children += mix("B", out("A"), gain=2) + variable("First", out("A"))
    sim = start(product("P", listed, children + variable("Second", out("B")), (3, 3)))
    for expected in (1, 3, 7):
        sim.step()
        assert level(sim, "First") == expected


def test_an_intermediate_whose_earlier_frame_is_read_keeps_its_memory(start):
    children = named("Old", "Sum:-1") + variable("Sum", out("A")) + variable("Out", out("D"))
    children += mix("A", None, aov("Old"), offset=1) + mix("B", out("A"), gain=10)
    sim = start(product("P", ["Out"], children + mix("C", out("B")) + mix("D", out("C"))))
    for expected in (10, 20, 30):
        sim.step()
        assert level(sim, "Out") == expected


def test_earlier_state(start):
    sim = start(product("P", ["Old"], named("Old", "rigid.positions:-1")), bodies.WORLD)
    sim.step()
    before = read(sim, "rigid.positions")
    sim.step()
    assert_array_equal(read(sim, "Old"), before)


# ---- Failures ----


def test_a_failed_frame_launches_nothing_and_the_next_step_tries_again(start):
    first = mix("Count", step=1) + variable("Counted", out("Count"))
    first += mix("Frail", out("Count"), failing_call=2) + variable("Out", out("Frail"))
    reader = mix("Reader", aov("../P/Out"), gain=10) + variable("Read", out("Reader"))
    other = mix("Other", step=1) + variable("Apart", out("Other"))
    sim = start(
        product("Q", ["Apart"], other)
        + product("P", ["Counted", "Out"], first)
        + product("R", ["Read"], reader),
        bodies.WORLD,
    )

    def levels():
        return [level(sim, name) for name in ("Apart", "Counted", "Out", "Read")]

    sim.step()
    positions = read(sim, "rigid.positions")
    with pytest.raises(heddle.Error, match=r"/Render/P/Frail: .*Mix\.cu\.lua:\d+: .*told to fail"):
        sim.step()
    assert levels() == [1, 1, 1, 10]
    assert_array_equal(read(sim, "rigid.positions"), positions)
    sim.step(products=["Q"])
    assert levels() == [2, 1, 1, 10]
    sim.step()
    assert levels() == [3, 2, 2, 20]


# ---- Nodes that do not run ----


@pytest.mark.parametrize(
    ("idle", "path"),
    [
        (mix("Idle", aov("In"), file="gone.cu"), "/Render/P/Idle"),
        ('def Shader "Idle" {\ntoken info:id = "spg:rtx.spg.stdlib/Add"\n}\n', "/Render/P/Idle"),
        ('def Material "Look" {\n' + mix("Idle") + "}\n", "/Render/P/Look/Idle"),
        (
            'class "Kind" {\n' + mix("Idle") + "}\n"
            'def "Copy" (instanceable = true; references = </Render/P/Kind>) {}\n',
            "/Render/P/Copy/Idle",
        ),
    ],
)
def test_a_node_that_nothing_requests_is_not_loaded_and_warns(start, idle, path):
    (warning,) = start(product("P", ["In"], IN + idle), strict=False).diagnostics()
    assert f"{path} never runs" in warning
    assert "connect a listed RenderVar's omni:rtx:aov to its output" in warning


def test_a_connected_variable_that_is_not_listed_warns(start):
    children = IN + mix("Node") + variable("Out", out("Node"))
    first, second = start(product("P", ["In"], children), strict=False).diagnostics()
    assert "/Render/P/Out is not published; add it to the orderedVars of /Render/P" in first
    assert "/Render/P/Node never runs" in second


def test_materials_definitions_and_inactive_nodes_are_quiet(start):
    material = 'def Material "M" {\ndef Shader "S" {\ntoken info:id = "UsdPreviewSurface"\n}\n}\n'
    children = 'def "Node" (references = </Render/Definition>) {}\n' + variable("Out", out("Node"))
    children += mix("Off").replace('"Off"', '"Off" (active = false)')
    sim = start(material + mix("Definition", offset=3) + product("P", ["Out"], children))
    sim.step()
    assert level(sim, "Out") == 3


def test_no_nodes_reads_no_file_and_leaves_out_what_needs_one(tmp_path, device):
    children = IN + mix("Node", aov("In"), file="gone.cu") + variable("Out", out("Node"))
    children += named("Old", "Out:-1") + named("Again", "Out") + variable(COLOR, "Node.outputs:B")
    listed = ["In", "Out", "Old", "Again", COLOR]
    scene = write_scene(tmp_path, product("P", listed, children, (9, 9)))
    outline = heddle.inspect(scene, no_nodes=True)
    assert "nodes" not in {step.stage for step in outline.passes}
    with heddle.Runtime(scene, device=device, strict=True, no_nodes=True) as sim:
        sim.step()
        names = {name for name in sim.tensors() if name.startswith("/")}
        assert names == {"/Render/P/In", f"/Render/P/{COLOR}"}
        assert read(sim, "In")[0, 4, 4, 0] == pytest.approx(9)


@pytest.mark.parametrize(
    ("children", "message"),
    [
        (named("Out", "rigid.position"), r'no tensor "rigid.position"; the nearest are: rigid.pos'),
        (named("Out", f"{COLOR}:-"), r'/Render/P/Out: nothing is named .*"LdrColor:-1"'),
        (named("Out", f"{COLOR}:-99999999999999999999"), r"/Render/P/Out: at most \d+ earlier"),
        (named("Out", "Gone:-1"), r'/Render/P/Out: the camera does not render "Gone"'),
        (named("Out", "Out:-1", out("Node")) + mix("Node"), "cannot publish an earlier frame"),
        (
            variable("Out", out("Node"))
            + mix("Node", "X").replace("<../X>", f"[<../{aov('In')}>, <../{aov('Out')}>]"),
            "/Render/P/Node: inputs:A has 2 connections; give it one",
        ),
        (
            variable("Out", out("Node")) + mix("Node", aov("../Shared")),
            r"several other products list \(/Render/A, /Render/B\)",
        ),
        (
            variable("Out", out("Node")) + named("Old", "Out:-1") + mix("Node", aov("Old"), most=1),
            "A is too large.*whose shape only it can tell",
        ),
    ],
)
def test_bad_names_and_connections_are_refused(start, children, message):
    others = named("Shared") + "".join(product(name, ["/Render/Shared"], "") for name in "AB")
    with pytest.raises(heddle.Error, match=message):
        start(others + product("P", ["Out"], IN + children), bodies.WORLD)


def test_a_chain_has_a_limit(start):
    chain = mix("N0") + "".join(mix(f"N{n + 1}", out(f"N{n}")) for n in range(256))
    with pytest.raises(heddle.Error, match="a chain may have 256 nodes at most"):
        start(product("P", ["Out"], chain + variable("Out", out("N256"))))
