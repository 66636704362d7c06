"""Cartpole, with its actions, observations, rewards and resets all inside the frame.

python run.py [DEVICE]
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import heddle

FOLDER = Path(__file__).parent
DT = 1 / 60


def add_task(sim: heddle.Runtime, max_age: int = 200) -> None:
    """Adds the buffers actions, observations, rewards and done, and the passes between them."""
    sim.buffer("actions", per_env=True)
    sim.buffer("observations", 4, per_env=True)
    sim.buffer("age", dtype="int32", per_env=True)
    # Not per_env, since the last step of an episode must outlast its reset.
    sim.buffer("rewards", sim.envs)
    sim.buffer("done", sim.envs, "bool")

    common: dict[str, Any] = {"path": FOLDER / "task.cu", "over": "actions"}
    sim.add_pass(
        **common,
        entry="act",
        bindings={"actions": "actions", "forces": "dof.forces"},
        constants={"max_force": 10},
        stage="before_physics",
    )
    sim.add_pass(
        **common,
        entry="judge",
        bindings={
            "positions": "dof.positions",
            "age": "age",
            "rewards": "rewards",
            "done": "done",
            "reset": "reset.requested",
        },
        constants={"bounds": (3, 0.8), "max_age": max_age},
        stage="after_physics",
    )
    observe = sim.add_pass(
        **common,
        entry="observe",
        bindings={
            "positions": "dof.positions",
            "velocities": "dof.velocities",
            "age": "age",
            "observations": "observations",
        },
        constants={"max_push": 0.5},
        stage="after_sensors",
    )
    observe.run()  # the first observation


def main(device: str = "auto") -> None:
    policies = {"idle": (0, 0, 0, 0), "balancing": (0.1, 3.5, 0.2, 0.8)}
    for name, gains in policies.items():
        with heddle.Runtime(FOLDER / "scene.usda", envs=16, device=device) as sim:
            add_task(sim)
            reward, episodes = 0.0, 0
            for _ in range(400):
                # Copies to the host keep this to NumPy; torch.from_dlpack gives views on the GPU.
                sim.tensor("actions").write(
                    sim.tensor("observations").numpy() @ np.array(gains, "f")
                )
                sim.step(DT, products=[])  # leave `products` out for the camera's pictures too
                reward += float(sim.tensor("rewards").numpy().sum())
                episodes += int(sim.tensor("done").numpy().sum())
        print(f"{name}: {episodes} episodes, with a reward of {reward / episodes:.0f} each")


if __name__ == "__main__":
    main(*sys.argv[1:])
