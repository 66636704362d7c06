"""Measures the physics figures in docs/performance.md, and fails if a GPU misses a target."""

import argparse
import logging
import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scenes
from timing import device_seconds, show

import heddle

TARGETS = {"cartpole": 1000e6, "ant": 45e6, "humanoid": 15e6}  # steps per second
SETTLING_SECONDS = 3  # in which the humanoid falls, and the boxes land


def settle_and_time(sim, dt, repeats):
    """Seconds for one step, and the contacts in it, of a run whose state is checked."""
    for _ in range(round(SETTLING_SECONDS / dt)):
        sim.step_physics(dt)
    seconds = device_seconds(lambda: sim.step_physics(dt), sim.device, repeats)
    positions = sim.tensor("rigid.positions").numpy()[..., :3]
    assert np.isfinite(positions).all() and positions[..., 2].min() > 0, "a body left the floor"
    assert not sim.tensor("physics.diverged").numpy().any(), "an environment diverged"
    assert not sim.tensor("physics.overflow").numpy().any(), "contacts were dropped"
    assert len(np.unique(positions, axis=0)) == sim.envs, "the environments do not differ"
    return seconds, sim.tensor("physics.contact_count").numpy().mean()


def measure_batch(robot, scene, device):
    envs = 256 if device == "cpu" else 16384
    with heddle.Runtime(scene, envs, device=device) as sim:
        scenes.stir(sim, robot)
        is_small = robot.name == "cartpole"
        seconds, contacts = settle_and_time(sim, robot.dt, 1000 if is_small else 50)
        dofs = sim.tensor("dof.positions").shape[1] + (0 if is_small else 6)
    target = TARGETS[robot.name]
    print(f"{envs:,} x {robot.name}: {dofs} dofs, {contacts:.1f} contacts, {robot.dt * 1e3:g} ms")
    return show(
        f"steps per second (at least {target / 1e6:,.0f} M)",
        f"{envs / seconds / 1e6:,.2f} M, {seconds * 1e6:.1f} us a step",
        None if device == "cpu" else envs / seconds >= target,
    )


def measure_one_world(title, scene, device, robot=None):
    with heddle.Runtime(scene, device=device) as sim:
        if robot:
            scenes.stir(sim, robot)
        seconds, contacts = settle_and_time(sim, robot.dt if robot else 0.01, 10)
    show(title, f"{seconds * 1e3:.2f} ms a step, {contacts:,.0f} contacts")


def time_mujoco(model, robot, steps):
    """Seconds for a step, and its contacts. One call takes all the steps, without Python."""
    import mujoco
    from mujoco import rollout

    random = np.random.default_rng(0)
    data = mujoco.MjData(model)
    state = np.zeros(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS))
    mujoco.mj_getState(model, data, state, mujoco.mjtState.mjSTATE_FULLPHYSICS)
    times, contacts = [], []
    for _ in range(12):
        forces = random.uniform(-robot.effort, robot.effort, (steps, model.nv))
        forces[:, :6] = 0
        start = time.perf_counter()
        states, _ = rollout.rollout(
            model, data, state, forces, control_spec=mujoco.mjtState.mjSTATE_QFRC_APPLIED
        )
        times.append((time.perf_counter() - start) / steps)
        contacts.append(data.ncon)
        state = states[0, -1]
    assert not data.warning.number.any(), "MuJoCo diverged"
    return np.median(times[3:]), np.mean(contacts[3:])


def measure_one_core(robot, scene):
    import mujoco
    from twin import Twin

    print("The humanoid on one core")
    os.environ["HEDDLE_THREADS"] = "1"
    with heddle.Runtime(scene, 16, device="cpu") as sim:
        scenes.stir(sim, robot)
        model = Twin(scene, sim, robot.dt).model
        seconds, contacts = settle_and_time(sim, robot.dt, 50)
    del os.environ["HEDDLE_THREADS"]
    show("Heddle", f"{16 / seconds:,.0f} steps/s, {contacts:.1f} contacts")
    seconds, contacts = time_mujoco(model, robot, 800)
    show(f"MuJoCo {mujoco.__version__}", f"{1 / seconds:,.0f} steps/s, {contacts:.1f} contacts")


def measure_robots(folder, source, device):
    ant, humanoid = scenes.robots(source)
    verdicts = [measure_batch(robot, robot.write(folder), device) for robot in (ant, humanoid)]
    if device != "cpu":
        print("Humanoids side by side in one environment")
        for count in (1024, 4096):
            measure_one_world(f"{count:,}", humanoid.write(folder, count), device, humanoid)
    measure_one_core(humanoid, humanoid.write(folder))
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--robots", type=Path, help="a folder with ant.usda and humanoid.usda of Newton's examples"
    )
    arguments = parser.parse_args()
    logging.getLogger("heddle").setLevel(logging.ERROR)  # the robots have settings for PhysX
    cartpole = scenes.cartpole()
    with heddle.Runtime(cartpole.file, device=arguments.device) as sim:
        device = sim.device
        print(f"Heddle {heddle.__version__} on {device} ({sim.device_name})")
    with tempfile.TemporaryDirectory() as temporary:
        verdicts = [measure_batch(cartpole, cartpole.file, device)]
        print("Boxes in one environment")
        for count in (100, 1000) if device == "cpu" else (1000, 10_000, 40_000, 160_000):
            measure_one_world(f"{count:,}", scenes.write_boxes(Path(temporary), count), device)
        if arguments.robots:
            verdicts += measure_robots(Path(temporary), arguments.robots, device)
        else:
            print("The ant and the humanoid were not measured: name their folder with --robots")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
