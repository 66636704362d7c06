import pytest

ROBOT = """#usda 1.0
(
    defaultPrim = "Robot"
    metersPerUnit = 1
    upAxis = "Z"
    startTimeCode = 2
    endTimeCode = 12
    timeCodesPerSecond = 60
)

def Xform "Robot" (
    prepend variantSets = "tool"
    variants = { string tool = "ball" }
)
{
    double3 xformOp:translate = (1, 2, 3)
    double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 10: (10, 0, 0) }
    uniform token[] xformOpOrder = ["xformOp:translate"]
    asset picture = @./maps/paint.png@

    def Xform "Base"
    {
        def Cube "Hand" (prepend apiSchemas = ["PhysicsCollisionAPI"])
        {
            double size = 0.2
            rel proxyPrim = <../../Tool>
        }
    }

    variantSet "tool" = {
        "ball" {
            def Sphere "Tool" {}
        }
        "rod" {
            def Cylinder "Tool"
            {
                double radius = 0.25
            }
        }
        "lost" (references = @./lost.usda@) {}
    }
}
"""


@pytest.fixture
def robot(tmp_path):
    path = tmp_path / "robot.usda"
    path.write_text(ROBOT)
    return path
