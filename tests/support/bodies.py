"""A small scene with bodies, and ways to look at its state."""

import numpy as np

from support.scenes import COLOR, DISTANCE, product, variable, write_scene

# The box is tilted, scaled and off-centre; it and the ball reach the floor within ten frames.
WORLD = """
def Xform "World" {
    def PhysicsScene "Physics" {
        vector3f physics:gravityDirection = (0, 0, -1)
        float physics:gravityMagnitude = 9.81
    }
    def Plane "Floor" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
        double width = 20
        double length = 20
        uniform token axis = "Z"
    }
    def Xform "Box" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
        float physics:mass = 2
        point3f physics:centerOfMass = (0.05, -0.02, 0.03)
        vector3f physics:angularVelocity = (20, -30, 40)
        double3 xformOp:translate = (1, 0.2, 0.35)
        float3 xformOp:rotateXYZ = (20, 10, 35)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
        def Cube "Shape" (prepend apiSchemas = ["PhysicsCollisionAPI"]) {
            color3f[] primvars:displayColor = [(0.1, 0.3, 0.9)]
            double3 xformOp:translate = (0.03, 0, 0.02)
            float3 xformOp:scale = (0.3, 0.2, 0.15)
            uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:scale"]
        }
    }
    def Sphere "Ball" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"]) {
        double radius = 0.25
        color3f[] primvars:displayColor = [(0.9, 0.3, 0.1)]
        double3 xformOp:translate = (-1, 0, 0.3)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def Xform "Robot" (prepend apiSchemas = ["PhysicsArticulationRootAPI"]) {
        def Xform "Base" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
            float physics:mass = 1
            float3 physics:diagonalInertia = (0.1, 0.1, 0.1)
            double3 xformOp:translate = (0, 0, 2)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }
        def PhysicsFixedJoint "Mount" {
            rel physics:body1 = </World/Robot/Base>
            point3f physics:localPos0 = (0, 0, 2)
        }
        def Xform "Arm" (prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsMassAPI"]) {
            float physics:mass = 1
            float3 physics:diagonalInertia = (0.02, 0.03, 0.04)
            point3f physics:centerOfMass = (0.4, 0, 0)
            double3 xformOp:translate = (0, 0, 2)
            uniform token[] xformOpOrder = ["xformOp:translate"]
            def Capsule "Shape" {
                double radius = 0.05
                double height = 0.7
                uniform token axis = "X"
                color3f[] primvars:displayColor = [(0.1, 0.8, 0.2)]
                double3 xformOp:translate = (0.4, 0, 0)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }
            def Camera "Eye" {
                float focalLength = 9
                float2 clippingRange = (0.01, 100)
                double3 xformOp:translate = (0.2, -0.2, 0.6)
                float3 xformOp:rotateXYZ = (10, 0, 0)
                uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ"]
            }
        }
        def PhysicsRevoluteJoint "Hinge" (prepend apiSchemas = ["PhysicsDriveAPI:angular"]) {
            rel physics:body0 = </World/Robot/Base>
            rel physics:body1 = </World/Robot/Arm>
            uniform token physics:axis = "Y"
            float drive:angular:physics:stiffness = 0.2
            float drive:angular:physics:damping = 0.01
            float drive:angular:physics:targetPosition = 10
        }
    }
    def Camera "Camera" {
        float focalLength = 18
        float2 clippingRange = (0.01, 100)
        double3 xformOp:translate = (0, 0, 4)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }
    def DomeLight "Sky" {
        float inputs:intensity = 800
    }
}
"""
BOX, BALL, ARM = "/World/Box", "/World/Ball", "/World/Robot/Arm"
ABOVE, EYE = "/Render/Above/", "/Render/Eye/"


def body_scene(folder, size=(25, 15)):
    """WORLD, seen from above and from the arm; with no `size`, it has no product."""
    if size is None:
        return write_scene(folder, "", WORLD)
    images = ([COLOR, DISTANCE], variable(COLOR) + variable(DISTANCE), size)
    eye = product("Eye", *images).replace("/World/Camera", f"{ARM}/Eye")
    return write_scene(folder, product("Above", *images) + eye, WORLD)


def row(sim, path, name="rigid.positions"):
    return sim.tensor(name).labels.index(path)


def change(sim, name, index, value):
    values = sim.tensor(name).numpy()
    values[index] = value
    sim.tensor(name).write(values)


def run(sim, frames):
    for _ in range(frames):
        sim.step()


def stir(sim):
    """Makes each environment differ from the others, and runs until there are contacts."""
    spread = np.arange(1, sim.envs + 1, dtype=np.float32)
    change(sim, "rigid.linear_velocities", np.s_[:, row(sim, BALL), 1], 0.1 * spread)
    change(sim, "dof.position_targets", np.s_[:, 0], -0.1 * spread)
    change(sim, "dof.forces", np.s_[:, 0], 0.2 * spread)
    run(sim, 15)
    assert sim.tensor("physics.contact_count").numpy().all()


# They hold slots, which differ between environments that are otherwise alike.
SLOT_KEYS = ("rigid.body_collider_", "collider.owner_body_indices", "collider.broad_phase")


def bits(sim, envs=slice(None), prefix=""):
    """The bytes of those environments, in each tensor whose name has the prefix."""
    return {
        name: tensor.numpy()[envs].tobytes()
        for name, tensor in sim.tensors().items()
        if name.startswith(prefix) and not name.startswith(SLOT_KEYS)
    }


def physics_bits(sim, envs=slice(None)):
    return bits(sim, envs, ("rigid.", "dof.", "physics.", "collider.", "reset."))


def differing(first, second):
    assert first.keys() == second.keys() and first
    return [name for name in first if first[name] != second[name]]


def rotation_matrix(quaternion):
    x, y, z, w = np.asarray(quaternion, np.float64) / np.linalg.norm(quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def body_frame(sim, env, path):
    """The 4x4 transform of a body's prim."""
    index = (env, row(sim, path))
    frame = np.eye(4)
    frame[:3, :3] = rotation_matrix(sim.tensor("rigid.orientations").numpy()[index])
    center = sim.tensor("rigid.mass_frames").numpy()[index][:3]
    frame[:3, 3] = sim.tensor("rigid.positions").numpy()[index][:3] - frame[:3, :3] @ center
    return frame
