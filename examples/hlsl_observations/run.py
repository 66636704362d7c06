"""An HLSL pass turns colour and segmentation into channels-first observations.

python run.py [DEVICE]
"""

import math
import sys
from pathlib import Path

import numpy as np

import heddle

FOLDER = Path(__file__).parent
BALL = "/World/Ball"


def add_observer(sim: heddle.Runtime) -> heddle.Tensor:
    """Gives [envs, 4, height, width]: red, green and blue from 0 to 1, and the ball's mask."""
    envs, height, width, _ = sim.tensor("Color").shape
    planes = sim.buffer("observations", (4, height, width), per_env=True)
    sim.add_pass(
        path=FOLDER / "observe.hlsl",
        bindings={"g_Color": "Color", "g_Segmentation": "Segmentation", "g_Planes": planes},
        constants={"targetId": 2 + sim.tensor("instance.transform").labels.index(BALL)},
        groups=(math.ceil(width / 8), math.ceil(height / 8), envs),
        stage="after_sensors",
    )
    return planes


def place_balls(sim: heddle.Runtime, places: np.ndarray) -> None:
    """`places` is [envs, 2]: x and y."""
    entities = sim.tensor("entity.positions")
    positions = entities.numpy()
    positions[:, entities.labels.index(BALL), :2] = places
    entities.write(positions)


def main(device: str = "auto") -> None:
    with heddle.Runtime(FOLDER / "scene.usda", envs=3, device=device) as sim:
        observations = add_observer(sim)
        place_balls(sim, np.array([(-0.7, 0.4), (0, 0), (0.6, -0.5)]))
        sim.step()
        # A copy to the host keeps this to NumPy; torch.from_dlpack gives a view on the GPU.
        for planes in observations.numpy():
            rows, columns = np.nonzero(planes[3])
            color = planes[:3, rows, columns].mean(1)
            print(
                f"the ball is at column {columns.mean():.1f}, row {rows.mean():.1f},",
                "and its colour is {:.2f} {:.2f} {:.2f}".format(*color),
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
