"""The scenes of the physics benchmark, and the random efforts that stir them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import heddle

HEADER = '#usda 1.0\n(\nmetersPerUnit = 1\nupAxis = "Z"\nsubLayers = [{}]\n)\n'
FLOOR = """
def Plane "Floor" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
    double width = 2000
    double length = 2000
}
"""


def moved(position):
    return (
        f"double3 xformOp:translate = {tuple(map(float, position))}\n"
        'uniform token[] xformOpOrder = ["xformOp:translate"]\n'
    )


@dataclass
class Robot:
    name: str
    file: Path
    dt: float  # seconds
    effort: tuple[float, ...] | float  # the greatest, for each dof
    height: float = 0  # of its root, at the start
    gain: float = 1  # a factor on the authored gains
    stiffness: float = 0  # added to each dof's, with a fiftieth of it as damping

    def write(self, folder, count=1, extra=""):
        """A scene of `count` robots on a square grid, over a floor."""
        path = folder / f"{self.name}-{count}-{len(extra)}.usda"
        side = int(np.ceil(np.sqrt(count)))
        robots = (
            f'def "Robot{index}" (prepend references = @{self.file.resolve()}@) {{\n'
            f"{moved((4 * (index % side), 4 * (index // side), self.height))}}}\n"
            for index in range(count)
        )
        path.write_text(HEADER.format("") + "".join(robots) + FLOOR + extra)
        return path


def robots(folder):
    """`folder` has the ant.usda and humanoid.usda of Newton's examples."""
    return (
        Robot("ant", folder / "ant.usda", 0.01, 0.5, height=0.8),
        # Its gains are MuJoCo's, per radian. Read per degree, they would hold it rigid.
        Robot("humanoid", folder / "humanoid.usda", 0.005, 20, height=1.4, gain=np.pi / 180),
    )


def cartpole():
    return Robot("cartpole", heddle.example("cartpole"), 0.01, (10, 0))


def write_boxes(folder, count):
    """Tilted boxes of 20 cm, which fall into stacks of ten."""
    random = np.random.default_rng(0)
    side = int(np.ceil(np.sqrt(count / 10)))
    boxes = []
    for index in range(count):
        column, level = divmod(index, 10)
        place = 0.3 * np.array([column % side, column // side, level + 0.6])
        boxes.append(f"""
def Cube "Box{index}" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {{
    double size = 0.2
    double3 xformOp:translate = {tuple((place + random.uniform(-0.01, 0.01, 3)).tolist())}
    float3 xformOp:rotateXYZ = {tuple(random.uniform(-15, 15, 3).tolist())}
    uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
}}""")
    path = folder / f"boxes-{count}.usda"
    path.write_text(HEADER.format("") + FLOOR + "".join(boxes))
    return path


def stir(sim, robot):
    """Gives every dof a new random effort before each step, in the frame's own graph."""
    shape = sim.tensor("dof.forces").shape
    for name, share in (("dof.stiffnesses", 1), ("dof.dampings", 1 / 50)):
        gains = sim.tensor(name).numpy() * np.float32(robot.gain)
        sim.tensor(name).write(gains + np.float32(share * robot.stiffness))
    states, scales = sim.buffer("random.states", shape, "uint32"), sim.buffer("scales", shape)
    states.write(np.random.default_rng(0).integers(0, 2**32, shape, np.uint32))
    scales.write(np.resize(np.float32(robot.effort), shape))
    sim.add_pass(
        path=Path(__file__).with_name("torques.cu"),
        bindings={"states": states, "scales": scales, "forces": "dof.forces"},
        over="dof.forces",
        stage="before_physics",
    )
