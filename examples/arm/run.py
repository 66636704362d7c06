"""A URDF arm with a floor, a cube and a wrist camera. Run it in this folder."""

import heddle.convert

stage = heddle.Stage(heddle.convert.scene_file("arm.urdf", stiffness=2000, damping=100))
stage.add_ground()
stage.define("/Cube", "Cube", ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])
stage.set("/Cube.size", 0.05)
stage.set("/Cube.xformOp:translate", (0.39, 0, 0.025))
camera = stage.add_camera("/arm/Geometry/base/turret/upper_arm/forearm/hand")["LdrColor"]
sim = heddle.Runtime(stage, envs=16)
sim.step()
