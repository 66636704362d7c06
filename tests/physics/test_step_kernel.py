"""Each form of the step kernel compiles for old and recent GPUs. This needs NVRTC, but no GPU."""

import subprocess

import pytest

from support.worlds import ball, body, bystanders, floor, joint, placed, prim, solid, write_world

SKIPPED = 77
PENDULUM = [body("Bob", (0, 0, 0)), joint("Revolute", "Pivot", (None, "Bob"))]
CONE = ["float physics:coneAngle0Limit = 20"]
MOTOR = prim("MjcActuator", "Motor", lines=["rel mjc:target = </Pivot>"])
SERVO = [
    'token mjc:biasType = "affine"',
    "double[] mjc:biasPrm = [0, -1]",
    "rel mjc:target = </Pivot>",
]
EVERYTHING = [
    *PENDULUM,
    MOTOR,
    prim("MjcActuator", "Servo", lines=SERVO),
    floor(),
    *bystanders(),
    *(solid(kind, kind, placed((0, 0, 5))) for kind in ("Cube", "Cone", "Capsule")),
    body("Tray", (0, 0, 0), lines=["bool physics:kinematicEnabled = 1"]),
    joint("Spherical", "Socket", ("Cube", "Cone"), lines=CONE),
    joint("Revolute", "Loop", ("Cube", "Cone")),
    joint("Distance", "Rope", ("Tray", "Capsule"), lines=["float physics:maxDistance = 9"]),
]


@pytest.mark.parametrize(
    ("prims", "lanes", "architecture"),
    [([*PENDULUM, MOTOR], 1, 90), ([floor(), ball("Ball", (0, 0, 1))], 4, 75), (EVERYTHING, 0, 75)],
)
def test_the_step_compiles(build_folder, tmp_path, prims, lanes, architecture):
    command = [build_folder / "tests" / "physics_kernel", write_world(tmp_path, *prims)]
    done = subprocess.run([*command, str(architecture)], capture_output=True, text=True)
    if done.returncode == SKIPPED:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    assert f"#define TEAM_LANES {lanes}\n" in done.stdout
