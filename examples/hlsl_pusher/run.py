"""An HLSL pass moves a kinematic paddle, which pushes a crate: faster in each environment.

python run.py [DEVICE]
"""

import sys
from pathlib import Path

import numpy as np

import heddle

FOLDER = Path(__file__).parent
DT = 1 / 60


def add_pusher(sim: heddle.Runtime, speeds: np.ndarray) -> heddle.Pass:
    """`speeds` has one for each environment, in m/s."""
    bodies = sim.tensor("rigid.positions")  # [envs, bodies, 4]
    table = np.zeros(bodies.shape[:2], np.float32)
    table[:, bodies.labels.index("/World/Paddle")] = speeds
    sim.buffer("speeds", table.shape).write(table)
    return sim.add_pass(
        path=FOLDER / "push.hlsl",
        bindings={
            "g_Speeds": "speeds",
            "g_BodyTypes": "rigid.body_types",
            "g_Positions": "rigid.positions",
            "g_Orientations": "rigid.orientations",
            "g_TargetPositions": "rigid.kinematic_target_positions",
            "g_TargetOrientations": "rigid.kinematic_target_orientations",
            "g_TargetFlags": "rigid.kinematic_target_flags",
        },
        constants={"direction": (1, 0, 0), "dt": DT},
        over="rigid.positions",
        stage="before_physics",
    )


def main(device: str = "auto") -> None:
    speeds = np.array([0.1, 0.2, 0.3, 0.4])
    with heddle.Runtime(FOLDER / "scene.usda", envs=len(speeds), device=device) as sim:
        add_pusher(sim, speeds)
        for _ in range(120):
            sim.step_physics(DT)
        crates = sim.bind("/World/Crate", "rigid_body_pose").read().numpy()
    for speed, crate in zip(speeds, crates, strict=True):
        print(f"2 s at {speed} m/s push the crate {abs(crate[0]):.2f} m")


if __name__ == "__main__":
    main(*sys.argv[1:])
