"""Pucks slide towards a wall at different speeds, each with a lidar and an IMU."""

import numpy as np

import heddle


def build_stage():
    stage = heddle.Stage()
    stage.add_ground()
    stage.define("/Wall", "Cube", ["PhysicsCollisionAPI"])
    stage.set("/Wall.xformOp:translate", (4, 0, 1))
    stage.define("/Puck", "Cube", ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])
    stage.set("/Puck.size", 0.2)
    stage.set("/Puck.xformOp:translate", (0, 0, 0.1))
    return stage


def main(device="auto"):
    stage = build_stage()
    lidar = stage.add_lidar("/Puck", size=(90, 4), elevations=(0, 15), position=(0, 0, 0.2))
    imu = stage.add_imu("/Puck")
    with heddle.Runtime(stage, envs=3, device=device, strict=True) as sim:
        velocities = np.zeros((3, 1, 4), np.float32)
        velocities[:, 0, 0] = (0, 3, 4)
        sim.tensor("rigid.linear_velocities").write(velocities)
        for _ in range(15):
            sim.step(1 / 60)
        # Azimuth, elevation and range; then columns and rows. A miss has a range of 0.
        ranges = sim.tensor(lidar["Coordinates"]).numpy()[:, 2].reshape(3, 90, 4)
        forces = sim.tensor(imu["LinearAcceleration"]).numpy()
    for distance, force in zip(ranges[:, 0, 0], forces, strict=True):
        print(f"the wall is {distance:.2f} m ahead; braking at {abs(force[0]):.1f} m/s^2")


if __name__ == "__main__":
    main()
