"""Lifts boxes from PyTorch, lets them fall, and compares the result with free fall.

    python drop.py [DEVICE]

It takes the GPU if there is one. No array leaves the device until the comparison.
"""

import sys
from pathlib import Path

import torch

import heddle

ENVS, STEPS, DT, GRAVITY = 1024, 50, 0.01, 9.81


def main(device: str) -> int:
    with heddle.Runtime(Path(__file__).with_name("scene.usda"), ENVS, device=device) as sim:
        poses = sim.bind("/World/box*", "rigid_body_pose")
        state = poses.read(torch.empty(poses.shape, device=sim.device))  # [ENVS * 3, 7]

        heights = 5 + 5 * torch.rand(poses.count, device=sim.device)
        lifted = torch.rand(poses.count, device=sim.device) < 0.5
        state[:, 2] = heights
        poses.write(state, mask=lifted)  # the other boxes stay on the floor

        for _ in range(STEPS):
            sim.step(DT, substeps=1)
        poses.read(state)

        # Each step adds to the speed first, and then moves.
        fallen = GRAVITY * DT**2 * STEPS * (STEPS + 1) / 2
        error = (state[:, 2] - torch.where(lifted, heights - fallen, 0.25)).abs().max().item()
        print(f"{int(lifted.sum())} boxes fell {fallen:.3f} m on {sim.device}, error {error:.1e} m")
        return 0 if error < 2e-3 else 1


if __name__ == "__main__":
    default = "auto" if torch.cuda.is_available() else "cpu"
    sys.exit(main(sys.argv[1] if len(sys.argv) > 1 else default))
