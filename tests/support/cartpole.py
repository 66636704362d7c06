"""The motion of examples/cartpole, in NumPy."""

import numpy as np

CART, POLE, ARM, INERTIA, GRAVITY = 1, 0.12, 0.5, 0.01, 9.81


def advance(state, force, dt, damping=0):
    """A semi-implicit Euler step of Lagrange's equations. `state` is [envs, 4].

    The cart's `damping` acts on its velocity at the end of the step.
    """
    angle, spin = state[:, 1], state[:, 3]
    mass = np.empty((len(state), 2, 2))
    mass[:, 0, 0], mass[:, 1, 1] = CART + POLE + dt * damping, INERTIA + POLE * ARM**2
    mass[:, 0, 1] = mass[:, 1, 0] = POLE * ARM * np.cos(angle)
    lever = POLE * ARM * np.sin(angle)
    efforts = np.stack([force - damping * state[:, 2] + lever * spin**2, lever * GRAVITY], 1)
    velocities = state[:, 2:] + dt * np.linalg.solve(mass, efforts[..., None])[..., 0]
    return np.hstack([state[:, :2] + dt * velocities, velocities])
