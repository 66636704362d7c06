"""Passes among the physics, on the cartpole example."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import heddle
from support.cartpole import ARM, CART, POLE, advance

FOLDER = Path(__file__).resolve().parents[2] / "examples/cartpole"
EXAMPLE = runpy.run_path(str(FOLDER / "run.py"))


def cartpole(device, envs=3, **options):
    return heddle.Runtime(FOLDER / "scene.usda", envs, device=device, strict=True, **options)


def read_state(sim):
    return np.hstack([sim.tensor(f"dof.{name}").numpy() for name in ("positions", "velocities")])


def test_the_task_agrees_with_numpy(device):
    random, ages, endings = np.random.default_rng(0), np.zeros(130, int), set()
    with cartpole(device, 130) as sim:
        EXAMPLE["add_task"](sim, max_age=40)
        for _ in range(90):
            expected = sim.tensor("observations").numpy().astype(float)
            actions = random.uniform(-1.5, 1.5, 130).astype(np.float32)
            sim.tensor("actions").write(actions)
            sim.step(1 / 60, substeps=4, products=[])
            for _ in range(4):
                expected = advance(expected, 10 * actions.clip(-1, 1), 1 / 240)
            observations, rewards, done = (
                sim.tensor(name).numpy() for name in ("observations", "rewards", "done")
            )
            ages += 1
            has_failed = abs(expected[:, 1]) > 0.8
            is_clear = abs(abs(expected[:, 1]) - 0.8) > 1e-3
            assert (done == has_failed | (ages == 40))[is_clear].all()
            assert (
                abs(rewards - np.where(has_failed, 0, np.cos(expected[:, 1])))[is_clear].max()
                < 1e-3
            )
            assert observations[~done] == pytest.approx(expected[~done], abs=2e-3)
            pushes = abs(observations[done, 2:])
            assert not observations[done, :2].any()
            assert ((pushes > 0) & (pushes <= 0.5)).all()
            assert (observations == read_state(sim)).all()
            endings |= set(has_failed[done])
            ages[done] = 0
    assert endings == {True, False}


def test_the_example_balances_its_poles(device, capsys):
    EXAMPLE["main"](device)
    idle, balancing = map(int, re.findall(r"reward of (\d+)", capsys.readouterr().out))
    assert idle < 100 < 195 < balancing


def test_a_split_batch_and_a_restored_snapshot_draw_the_same_numbers(device):
    def play(sim):
        for _ in range(7):
            sim.step(products=[])
        return sim.tensor("observations").numpy()

    with cartpole(device, 4, seed=5) as whole, cartpole(device, 2, seed=5, first_env=2) as part:
        for sim in (whole, part):
            EXAMPLE["add_task"](sim, max_age=3)
        first = play(whole)
        assert len(np.unique(first[:, 3])) == 4
        assert (play(part) == first[2:]).all()
        saved = whole.snapshot()
        second = play(whole)
        whole.restore(saved)
        assert (play(whole) == second).all()


def test_a_controller_runs_once_before_each_substep(device):
    source = """
    __global__ void hold(const float2 *positions, const float2 *velocities, float2 *forces,
                         float2 *log, float target, int heddle_substep, float heddle_substep_dt) {
        int env = threadIdx.x;
        forces[env].x = 400 * (target - positions[env].x) - 30 * velocities[env].x;
        if (env == 0) log[heddle_substep] = {log[heddle_substep].x + 1, heddle_substep_dt};
    }"""
    with cartpole(device) as sim:
        expected = np.random.default_rng(1).uniform(-0.4, 0.4, (3, 4)).astype(np.float32)
        sim.tensor("dof.positions").write(expected[:, :2])
        sim.tensor("dof.velocities").write(expected[:, 2:])
        log = sim.buffer("log", (6, 2))
        bindings = {name: f"dof.{name}" for name in ("positions", "velocities", "forces")}
        sim.add_pass(
            source,
            bindings={**bindings, "log": log},
            constants={"target": 0.2},
            threads=3,
            stage="substep",
        )
        for _ in range(4):
            sim.step(0.02, substeps=5, products=[])
        for _ in range(20):
            expected = advance(expected, 400 * (0.2 - expected[:, 0]) - 30 * expected[:, 2], 0.004)
        assert log.numpy() == pytest.approx(np.array([[4, 0.004]] * 5 + [[0, 0]]))
        assert read_state(sim) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("stage", [None, "after_physics", "after_sensors"])
def test_links_follow_the_dofs_that_a_pass_writes(device, stage):
    source = """__global__ void place(float2 *positions) {
        positions[threadIdx.x] = {1.0f * threadIdx.x, 0.5f};
    }"""
    with cartpole(device) as sim:
        task = sim.add_pass(source, bindings={"positions": "dof.positions"}, threads=3, stage=stage)
        (sim.step if stage else task.run)()
        bodies = sim.tensor("rigid.positions")
        pole = bodies.numpy()[:, bodies.labels.index("/World/Cartpole/Pole"), :3]
        expected = [[env + ARM * np.sin(0.5), -0.18, 1.2 + ARM * np.cos(0.5)] for env in range(3)]
        assert pole == pytest.approx(np.array(expected), abs=1e-5)


def test_over_counts_the_bodies_of_all_environments(device):
    source = """__global__ void heights(const float4 *positions, float *out, int heddle_count) {
        if (threadIdx.x < heddle_count) out[threadIdx.x] = positions[threadIdx.x].z;
    }"""
    with cartpole(device) as sim:
        bodies, out = sim.tensor("rigid.positions"), sim.buffer("out", 7)
        sim.add_pass(source, bindings={"positions": bodies, "out": out}, over=bodies).run()
        assert out.numpy() == pytest.approx([1.2, 1.7] * 3 + [0])


def test_a_reset_clears_only_per_env_buffers(device):
    with cartpole(device) as sim:
        own, shared = sim.buffer("own", 3, "uint8", per_env=True), sim.buffer("shared", 3, "uint8")
        own.write(np.ones((3, 3), np.uint8))
        shared.write(np.ones(3, np.uint8))
        sim.reset(np.array([False, True, False]))
        assert own.numpy().tolist() == [[1] * 3, [0] * 3, [1] * 3]
        assert shared.numpy().all()


def test_a_binding_reaches_a_pass_through_a_buffer(device):
    source = "__global__ void main(const float *mass, float *sum) { *sum = mass[0] + mass[1]; }"
    with cartpole(device) as sim:
        masses = sim.bind("/World/Cartpole", "articulation_body_mass")
        copy, total = sim.buffer("masses", masses.shape), sim.buffer("total", 1)
        with pytest.raises(heddle.Error, match=r"a binding's copy.*read the binding into"):
            sim.add_pass(source, bindings={"mass": masses.read(), "sum": total})
        masses.read(copy)
        sim.add_pass(source, bindings={"mass": copy, "sum": total}, threads=1).run()
        assert total.numpy() == pytest.approx([CART + POLE])


def test_no_buffer_can_take_the_name_of_a_bindings_tensor(device):
    with cartpole(device) as sim:
        name = sim.bind("/World/Cartpole", "articulation_body_mass").read().name
        with pytest.raises(heddle.Error, match="cannot name a buffer"):
            sim.buffer(name)
