"""What is reported, what passes quietly, and what is refused."""

import pytest
from physics_text import BODY, COLLIDER, MASS, ROOT, body, floats, joint, placed, prim, targets


def hinge(*lines, apis=()):
    return body("A") + "\n" + joint("Revolute", "J", "", "A", *lines, apis=apis)


def test_harmless_settings_are_quiet(load):
    load(
        prim(
            "PhysicsScene",
            "S",
            "token physxScene:broadphaseType = 'MBP'",
            "bool physxScene:enableCCD = 0",
            "bool physxScene:enableGPUDynamics = 1",
            apis=["PhysxSceneAPI"],
        ),
        body(
            "B",
            floats("physxRigidBody", sleepThreshold=1),
            floats("physxContactReport", threshold=1),
            targets("physics:simulationOwner", "S"),
            "token physics:approximation = 'convexHull'",
            "vector3f physics:linearVelocity = (0, 0, 0)",
            apis=["PhysxRigidBodyAPI", "PhysxContactReportAPI", "PhysicsMeshCollisionAPI"],
        ),
        hinge(
            floats("physics", breakTorque="inf"),
            floats("physxLimit:angular", stiffness=0),
            apis=["PhysxLimitAPI:angular"],
        ),
    )


WARNINGS = {
    '/A: physics:mass is ignored; add "PhysicsMassAPI"': body("A", floats("physics", mass=2)),
    '/A: physics:velocity is ignored; add "PhysicsRigidBodyAPI"': prim(
        "Cube", "A", "vector3f physics:velocity = (1, 0, 0)"
    ),
    'add "PhysicsDriveAPI:angular"': hinge(floats("drive:angular:physics", damping=1)),
    "/J: a drive is ignored": hinge(
        floats("drive:linear:physics", damping=1), apis=["PhysicsDriveAPI:linear"]
    ),
    "/A: physics:linearVelocity is ignored; name it": body(
        "A", "vector3f physics:linearVelocity = (1, 0, 0)"
    ),
    "/A: physics:mas is ignored": body("A", floats("physics", mas=0), apis=[MASS]),
    "/A: mjc:solmix is ignored": body("A", floats("mjc", solmix=2)),
    "/A: physics:simulationOwner is ignored": body("A", targets("physics:simulationOwner", "A")),
    "/A: the schema PhysxVehicleAPI is ignored": body("A", apis=["PhysxVehicleAPI"]),
    "/J: the schema PhysicsLimitAPI:distance": hinge(apis=["PhysicsLimitAPI:distance"]),
    "/G: prims of type PhysxPhysicsGearJoint": prim(
        "PhysxPhysicsGearJoint",
        "G",
        floats("physics", gearRatio=2),
        "token visibility = 'invisible'",
    ),
    "/J: physics:breakForce and": hinge(floats("physics", breakForce=100)),
    "/J: the stiffness and damping of joint limits": hinge(
        floats("physxLimit:angular", stiffness=1, damping=1)
    ),
    "/J: physxJoint:jointFriction is taken as": hinge(
        floats("physxJoint", jointFriction=1), apis=["PhysxJointAPI"]
    ),
    "/J: a joint does nothing": prim("Cube", "A") + "\n" + joint("Revolute", "J", "", "A"),
    "/R: PhysicsArticulationRootAPI is ignored": prim("Xform", "R", body("A"), apis=[ROOT]),
    "/P: a Plane on a dynamic body": prim("Plane", "P", apis=[BODY, COLLIDER]),
    "/I/A: physics below a PointInstancer": prim(
        "PointInstancer", "I", body("A"), "token purpose = 'guide'"
    ),
    "/X: only a Sphere": prim("Xform", "X", apis=[COLLIDER]),
    "/M: an empty Mesh": prim("Mesh", "M", "token purpose = 'guide'", apis=[COLLIDER]),
    "/S: a prim with a size or scale of 0": prim(
        "Sphere", "S", "double radius = 0", "token purpose = 'guide'", apis=[COLLIDER]
    ),
    "/A: material:binding:physics is ignored": body(
        "A", targets("material:binding:physics", "Gone")
    ),
    "/A: a target of physics:filteredPairs": body(
        "A", targets("physics:filteredPairs", "Gone"), apis=["PhysicsFilteredPairsAPI"]
    ),
    "/J: a tendon's axis is ignored": hinge(apis=["PhysxTendonAxisAPI:t"]),
    "/A: a spatial tendon does nothing": body("A", apis=["PhysxTendonAttachmentRootAPI:t"]),
}


@pytest.mark.parametrize("fragment", WARNINGS)
def test_what_is_not_honoured_is_reported(load, fragment):
    load(WARNINGS[fragment], warns=[fragment])


ERRORS = {
    "/A: physics:mass must not be negative": body("A", floats("physics", mass=-1), apis=[MASS]),
    "/A: physics:velocity must be finite": body("A", "vector3f physics:velocity = (nan, 0, 0)"),
    "/A: physics:velocity is declared as float": body("A", floats("physics", velocity=1)),
    "/A: the body's world transform is singular": body("A", placed(scale=(1, 0, 1))),
    "/A: the mass (": body("A", "double size = 1e-9"),
    "/A: the collider must be at most 1e15": prim(
        "Cube", "A", "double size = 1e9", placed(scale=(1e9, 1, 1)), apis=[COLLIDER]
    ),
    "/A: the contact offset": body(
        "A", floats("physxCollision", contactOffset=1, restOffset=2), apis=["PhysxCollisionAPI"]
    ),
    "/M: physics:restitution must be from 0 to 1": prim(
        "Material", "M", floats("physics", restitution=2), apis=["PhysicsMaterialAPI"]
    ),
    "/J: physics:lowerLimit must be less than": hinge(
        floats("physics", lowerLimit=2, upperLimit=1)
    ),
    '/J: "W" is not valid for physics:axis': hinge("token physics:axis = 'W'"),
    "/J: physics:body0 names /Gone": hinge(targets("physics:body0", "Gone")),
    "/J: physics:body0 has 2 targets": hinge(targets("physics:body0", "A", "J")),
    "/J: physics:body0 is declared as string": hinge("string physics:body0 = '/A'"),
    "/J: newton:mimicJoint must name the joint": hinge(apis=["NewtonMimicAPI"]),
    "/J: newton:mimicJoint names the joint itself": hinge(
        targets("newton:mimicJoint", "J"), apis=["NewtonMimicAPI"]
    ),
    "/S: newton:timeStepsPerSecond must be greater": prim(
        "PhysicsScene", "S", "int newton:timeStepsPerSecond = 0"
    ),
}


@pytest.mark.parametrize("fragment", ERRORS)
def test_invalid_values_are_refused(try_load, fragment):
    error = try_load(ERRORS[fragment]).error
    assert fragment in error and "scene.usda:" in error
