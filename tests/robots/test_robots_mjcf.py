"""MJCF models, converted and stepped beside MuJoCo."""

import mujoco
import numpy as np
import pytest
from pytest import approx

import heddle
from heddle.convert import scene_file
from support.worlds import World

pytestmark = pytest.mark.usefixtures("converters")

CONTROLS = [0.9, 0.5, 0.7, 1.0, -0.3, 0.6, 0.4, 0.5, 0.8, -1.0]


def load(path, device, **options):
    model = mujoco.MjModel.from_xml_path(str(path))
    return World(scene_file(path), device=device, **options), model, mujoco.MjData(model)


def write(folder, bodies, rest=""):
    path = folder / "model.xml"
    path.write_text(f"<mujoco><worldbody>{bodies}</worldbody>{rest}</mujoco>")
    return path


def of_bodies(sim, model, kind):
    labels = {path.split("/")[-1]: path for path in sim.tensor("rigid.masses").labels}
    paths = [labels[model.body(index).name] for index in range(1, model.nbody)]
    return sim.bind(paths, f"rigid_body_{kind}").read().numpy()


def test_masses_and_kinematics_are_mujocos(device, crane):
    sim, model, data = load(crane, device)
    assert of_bodies(sim, model, "mass") == approx(model.body_mass[1:], rel=1e-6, abs=2e-6)
    positions = sim.bind("/crane_1/Geometry/cart", "articulation_dof_position")
    assert positions.dof_names[:6] == ("rail", "swivel", "lean", "luff", "fold", "curl")
    assert positions.read().numpy()[0, :6] == approx(model.qpos0[:6], abs=1e-6)

    data.qpos[:6] = [0.3, -1, 0.8, 0.5, -0.7, 1.2]
    positions.write(np.float32([[*data.qpos[:6], 0, 0, 0]]))
    mujoco.mj_forward(model, data)
    poses = of_bodies(sim, model, "pose")
    assert poses[:, :3] == approx(data.xpos[1:], abs=1e-6)
    assert abs((poses[:, [6, 3, 4, 5]] * data.xquat[1:]).sum(1)) == approx(1, abs=1e-6)
    matrix = sim.bind("/crane_1/Geometry/cart", "articulation_mass_matrix").read().numpy()[0]
    columns = np.zeros((model.nv, model.nv))
    for column, unit in zip(columns, np.eye(model.nv), strict=True):
        mujoco.mj_mulM(model, data, column, unit)
    assert matrix[:6, :6] == approx(columns[:6, :6], abs=2e-5)


def test_actuators_and_tendons_move_it_as_in_mujoco(device, crane):
    sim, model, data = load(crane, device, envs=2)
    controls = sim.bind("/crane_1/Physics/*", "actuator_control")
    forces = sim.bind("/crane_1/Physics/*", "actuator_force")
    names = [model.actuator(index).name for index in range(model.nu)]
    assert [path.split("/")[-1] for path in controls.paths] == names * 2
    controls.write(np.float32(CONTROLS + [0] * model.nu))
    data.ctrl = CONTROLS
    for _ in range(8):
        sim.step(0.05)
        mujoco.mj_step(model, data, 500)
        assert sim["dof.positions"][:6] == approx(data.qpos[:6], abs=2e-3)
        assert forces.read().numpy()[: model.nu] == approx(data.actuator_force, 0.02, 0.02)
    mujoco.mj_forward(model, data)
    assert of_bodies(sim, model, "pose")[: model.nbody - 1, :3] == approx(data.xpos[1:], abs=1e-3)
    assert np.abs(data.qpos - model.qpos0)[:6].min() > 0.02
    assert np.abs(np.diff(sim.tensor("dof.positions").numpy(), axis=0)).max() > 0.1

    ranges = sim.bind("/crane_1/Physics/push|lift", "actuator_control_range").read().numpy()
    assert ranges[:2] == approx(model.actuator_ctrlrange[[0, 3]])
    sim.reset()
    assert not sim["actuator.controls"].any() and not sim["actuator.activations"].any()


def test_servos_follow_the_targets_of_their_dofs(device, crane):
    commanded, targeted = (World(scene_file(crane), device=device) for _ in range(2))
    fold, curl = 0.2, -0.1
    commanded["actuator.controls"] = [0, 0, 2 * 0.4, 0.3, 1.5 * (fold - curl / 2), 0, 0, fold]
    targeted["dof.position_targets"] = [0, 0, 0, 0.3, fold, curl]
    targeted["dof.velocity_targets"] = [0, 0.4]
    for sim in (commanded, targeted):
        sim.run(0.3, substeps=4)
    assert targeted["dof.positions"] == approx(commanded["dof.positions"], abs=1e-5)


SLIDER = '<body name="slider"><joint name="x" type="slide" axis="1 0 0"/><geom size="0.1"/></body>'


def test_a_stiff_servo_is_stable_and_keeps_to_its_force(device, tmp_path):
    servo = '<actuator><position joint="x" kp="1e9" kv="1e8" gear="-2"/></actuator>'
    slider = SLIDER.replace("axis=", 'actuatorfrcrange="-20 10" axis=')
    sim, model, _ = load(write(tmp_path, slider, servo), device)
    sim["actuator.controls"] = -2 * 0.05
    sim.step(0.02, substeps=1)
    assert sim["dof.velocities"] == approx(10 * 0.02 / model.body_mass[1])
    sim.run(2, substeps=1)
    assert sim["dof.positions"] == approx(0.05, abs=1e-5)


@pytest.mark.parametrize("kind", ["motor", "position"])
def test_a_control_that_is_no_number_flags_its_environment(device, tmp_path, kind):
    path = write(tmp_path, SLIDER, f'<actuator><{kind} joint="x" ctrlrange="-1 1"/></actuator>')
    sim = World(scene_file(path), 2, strict=False, device=device)
    sim.tensor("actuator.controls").write(np.float32([[np.nan], [np.inf]]))
    sim.step()
    assert sim.tensor("physics.diverged").numpy().tolist() == [1, 0]


def test_ropes_and_equalities_hold(device, tmp_path):
    bodies = """
        <site name="nail" pos="0 0 2"/>
        <body name="upper" pos="0 0 1.8"><freejoint/><geom size="0.02"/><site name="a"/></body>
        <body name="lower" pos="0 0 1.6"><freejoint/><geom size="0.02"/><site name="b"/></body>
        <body name="gear" pos="1 0 1"><joint name="one" ref="30" damping="1"/><geom size="0.1"/>
          <body name="wheel" pos="0 0 1"><joint name="two" ref="10"/><geom size="0.1"/></body>
        </body>"""
    rest = """
        <tendon>
          <spatial range="0 0.5"><site site="nail"/><site site="a"/></spatial>
          <spatial stiffness="5" damping="0.5" springlength="0 0.3">
            <site site="a"/><site site="b"/>
          </spatial>
        </tendon>
        <equality><joint joint1="two" joint2="one" polycoef="0.1 -2 0 0 0"/></equality>
        <actuator><position joint="one" kp="10"/></actuator>"""
    sim, model, data = load(write(tmp_path, bodies, rest), device)
    data.ctrl = sim["actuator.controls"] = [1]
    sim.run(3)
    mujoco.mj_step(model, data, 1500)
    assert of_bodies(sim, model, "pose")[:, :3] == approx(data.xpos[1:], abs=2e-3)
    assert sim["dof.positions"] == approx(data.qpos[-2:], abs=1e-3)


def test_welds_and_connections_keep_the_authored_poses(device, tmp_path):
    bodies = """
        <body name="post" pos="0 0.5 1" euler="10 40 70"><geom size="0.05"/></body>
        <body name="sign" pos="0.3 0 1" euler="50 0 20"><freejoint/><geom size="0.05"/></body>
        <body name="lamp" pos="1 0 1" euler="0 0 30"><freejoint/><geom size="0.05"/></body>"""
    rest = """
        <equality>
          <weld body1="post" body2="sign" anchor="0.1 0.05 0"/>
          <connect body1="lamp" body2="post" anchor="0 0 0.2"/>
        </equality>"""
    sim, model, _ = load(write(tmp_path, bodies, rest), device)
    sim.run(0.5)
    assert of_bodies(sim, model, "pose")[:, :3] == approx(model.body_pos[1:], abs=1e-3)


def test_contacts_are_filtered_and_rub_as_in_mujoco(device, tmp_path):
    def box(name, place, options):
        shape = f'<geom type="box" size="0.1 0.1 0.05" {options}/>'
        return f'<body name="{name}" pos="{place}"><freejoint/>{shape}</body>'

    floor = '<geom type="plane" size="9 9 1" friction="0.1" condim="1" conaffinity="3"/>'
    bodies = [
        box("rough", "0 0 0.05", 'friction="0.35"'),
        box("slippery", "0 1 0.05", 'condim="1"'),
        box("ghost", "0 2 0.05", 'contype="4" conaffinity="4"'),
        box("other", "0 0 0.1", 'contype="2" conaffinity="0" friction="0.6"'),
    ]
    path = write(tmp_path, floor + "".join(bodies), '<option gravity="2.5 0 -9.81"/>')
    sim, model, data = load(path, device)
    sim.run(0.5)
    mujoco.mj_step(model, data, 250)
    assert data.xpos[2, 0] > 0.3 and data.xpos[3, 2] < -1
    assert of_bodies(sim, model, "pose")[:, :3] == approx(data.xpos[1:], abs=0.02)


def test_what_is_not_honoured_is_named(tmp_path):
    bodies = """
        <camera name="eye"/><site name="a" pos="-1 0 0"/><geom name="post" size="0.1" pos="0 0 1"/>
        <body name="drone" pos="1 0 0">
          <joint name="x" type="slide" stiffness="0 1" damping="0 1"/>
          <geom size="0.1" condim="4"/><site name="b"/>
        </body>"""
    rest = """
        <tendon>
          <spatial name="belt"><site site="a"/><geom geom="post"/><site site="b"/></spatial>
        </tendon>
        <actuator>
          <motor name="rotor" site="b" delay="0.01" nsample="9"/><motor name="pull" tendon="belt"/>
          <motor name="x" joint="x" damping="1" armature="1"/>
        </actuator>"""
    scene = scene_file(write(tmp_path, bodies, rest))
    sim = World(scene, device="cpu", strict=False)
    warnings = "\n".join(sim.diagnostics())
    assert "/Physics/belt: a spatial tendon is ignored" in warnings
    assert "/Physics/rotor, /MuJoCo_Model/Physics/pull: an actuator does nothing" in warnings
    assert "condim above 3" in warnings and "model.xml: cameras are not supported" in warnings
    for lost in ("'s damping", "'s armature", "'s delay", "of a stiffness", "of a damping"):
        assert lost in warnings
    sim["actuator.controls"] = [1, 2, 3]
    sim.step()
    assert sim["actuator.forces"].tolist() == [0, 0, 3]
    with pytest.raises(heddle.Error):
        World(scene, device="cpu")
