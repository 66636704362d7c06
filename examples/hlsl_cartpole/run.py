"""Cartpole, with its actions, observations, rewards and resets all in HLSL.

python run.py [DEVICE]
"""

import sys
from pathlib import Path

import numpy as np

import heddle

FOLDER = Path(__file__).parent
DT = 1 / 60
PARTS = {  # the fields of the shader's Slots
    "/World/Cartpole/Cart": "rigid.positions",
    "/World/Cartpole/Pole": "rigid.positions",
    "/World/Cartpole/Slider": "joint.slider",
    "/World/Cartpole/Hinge": "joint.hinge",
}
BINDINGS = {
    "g_Slots": "slots",
    "g_Actions": "actions",
    "g_Observations": "observations",
    "g_Rewards": "rewards",
    "g_Done": "done",
    "g_Episodes": "episodes",
    "g_Sliders": "joint.slider",
    "g_Hinges": "joint.hinge",
    "g_SliderStates": "joint.slider_runtime",
    "g_HingeStates": "joint.hinge_runtime",
    "g_Positions": "rigid.positions",
    "g_Orientations": "rigid.orientations",
    "g_LinearVelocities": "rigid.linear_velocities",
    "g_AngularVelocities": "rigid.angular_velocities",
}


def add_task(sim: heddle.Runtime, max_age: int = 200) -> None:
    """Adds the buffers actions, observations, rewards and done, and the passes between them."""
    slots = [sim.tensor(key).slot(prim, range(sim.envs)) for prim, key in PARTS.items()]
    sim.buffer("slots", (sim.envs, 4), "uint32").write(np.array(slots, np.uint32).T)
    sim.buffer("actions", per_env=True)
    sim.buffer("observations", 4, per_env=True)
    sim.buffer("rewards", per_env=True)
    sim.buffer("episodes", 2, "uint32", per_env=True)
    sim.buffer("done", dtype="uint32", per_env=True).write(np.ones(sim.envs, np.uint32))

    def add(entry: str, stage: str) -> heddle.Pass:
        constants = dict(
            envCount=sim.envs, maxAge=max_age, maxSpeed=2, maxTilt=0.2, bounds=(3, 0.8)
        )
        return sim.add_pass(
            path=FOLDER / "task.hlsl",
            entry=entry,
            bindings=BINDINGS,
            constants=constants,
            over="actions",
            stage=stage,
        )

    add("Act", "before_physics")
    add("Reward", "after_physics")
    add("Reset", "after_physics").run()  # starts the first episodes
    add("Observe", "after_sensors").run()


def main(device: str = "auto") -> None:
    policies = {"idle": (0, 0, 0, 0), "balancing": (0.05, 1.2, 0.58, 0.28)}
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
