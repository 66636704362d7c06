/* Warnings about every physics type, schema and property that no step has read. */
#include <fnmatch.h>
#include <string.h>

#include "scene/physics/joints.h"
#include "scene/physics/section.h"

/* In place of a neutral value: no value makes a difference here. */
#define ANY_VALUE NAN
#define SOFT_LIMITS "the stiffness and damping of joint limits are ignored; limits are hard"
#define SOFT_CONTACTS "the stiffness and damping of contacts are ignored; contacts are hard"
#define SOFT_CONSTRAINTS "mjc:solref and solimp are ignored; contacts and equalities are hard"
#define NO_FLUID "there is no fluid, so mjc:option:density, viscosity and wind are ignored"
#define IDLE_DRIVE                                                                                 \
    "a drive is ignored unless it names a moving axis: angular, linear, or one such as rotX"
#define UNBREAKABLE "physics:breakForce and physics:breakTorque are ignored; joints do not break"

typedef struct known_property {
    const char *pattern;
    double neutral;
    const char *reason; /* or NULL for the usual words */
} known_property;

/* The first match counts. A property that is not here is reported whatever its value. */
static const known_property known_properties[] = {
    /* How another engine goes about its work, and what its tools leave behind. */
    {"physxScene:[bB]road[pP]haseType", ANY_VALUE, NULL},
    {"physxScene:enableG[pP][uU]Dynamics", ANY_VALUE, NULL},
    {"physxScene:gpu*", ANY_VALUE, NULL},
    {"physxScene:solverType", ANY_VALUE, NULL},
    {"physxScene:collisionSystem", ANY_VALUE, NULL},
    {"physxScene:enableStabilization", ANY_VALUE, NULL},
    {"physxScene:enableEnhancedDeterminism", ANY_VALUE, NULL},
    {"physxScene:enableSceneQuerySupport", ANY_VALUE, NULL},
    {"physxScene:frictionCorrelationDistance", ANY_VALUE, NULL},
    {"physxScene:frictionOffsetThreshold", ANY_VALUE, NULL},
    {"physx*IterationCount", ANY_VALUE, NULL},
    {"physx*:sleepThreshold", ANY_VALUE, NULL},
    {"physx*:stabilizationThreshold", ANY_VALUE, NULL},
    {"physxScene:frictionType", ANY_VALUE, NULL},
    {"physxJoint:enableProjection", ANY_VALUE, NULL},
    {"physxContactReport:*", ANY_VALUE, NULL},
    {"physxCookedData:*", ANY_VALUE, NULL},
    {"physxConvexDecompositionCollision:errorPercentage", ANY_VALUE, NULL},
    {"physxConvexDecompositionCollision:minThickness", ANY_VALUE, NULL},
    {"physxConvexDecompositionCollision:shrinkWrap", ANY_VALUE, NULL},
    {"physxConvexDecompositionCollision:voxelResolution", ANY_VALUE, NULL},
    {"physxMaterial:improvePatchFriction", ANY_VALUE, NULL},
    {"physics:engine", ANY_VALUE, NULL},
    {"physics:tensor:*", ANY_VALUE, NULL},
    {"physics:newton:articulation_index", ANY_VALUE, NULL},
    {"state:*:physics:appliedForce", ANY_VALUE, NULL},
    {"newton:maxSolverIterations", ANY_VALUE, NULL},
    {"mjc:compiler:setTotalMass", -1, NULL},
    {"mjc:compiler:bound*", 0, NULL},
    {"mjc:compiler:*", ANY_VALUE, NULL},
    {"mjc:group", ANY_VALUE, NULL},
    {"mjc:option:*iterations", ANY_VALUE, NULL},
    {"mjc:option:*tolerance", ANY_VALUE, NULL},
    {"mjc:option:integrator", ANY_VALUE, NULL},
    {"mjc:option:jacobian", ANY_VALUE, NULL},
    {"mjc:option:solver", ANY_VALUE, NULL},
    {"mjc:option:cone", ANY_VALUE, NULL},
    {"mjc:option:impratio", ANY_VALUE, NULL},
    {"mjc:option:magnetic", ANY_VALUE, NULL},
    {"mjc:option:sdf_*", ANY_VALUE, NULL},
    {"mjc:flag:autoreset", ANY_VALUE, NULL},
    {"mjc:flag:energy", ANY_VALUE, NULL},
    {"mjc:flag:eulerdamp", ANY_VALUE, NULL},
    {"mjc:flag:fwdinv", ANY_VALUE, NULL},
    {"mjc:flag:invdiscrete", ANY_VALUE, NULL},
    {"mjc:flag:island", ANY_VALUE, NULL},
    {"mjc:flag:midphase", ANY_VALUE, NULL},
    {"mjc:flag:*ccd", ANY_VALUE, NULL},
    {"mjc:flag:refsafe", ANY_VALUE, NULL},
    {"mjc:flag:sensor", ANY_VALUE, NULL},
    {"mjc:flag:warmstart", ANY_VALUE, NULL},
    {"mjc:rgba", ANY_VALUE, NULL},
    {"mjc:width", ANY_VALUE, NULL},
    {"mjc:lengthRange:*", ANY_VALUE, NULL},
    {"mjc:actDim", ANY_VALUE, NULL},
    {"mjc:jointInParent", ANY_VALUE, NULL},
    {"mjc:torqueScale", ANY_VALUE, NULL},
    /* What is not simulated. */
    {"mjc:flag:override", 0, NULL},
    {"mjc:flag:*", 1, NULL},
    {"mjc:option:density", 0, NO_FLUID},
    {"mjc:option:viscosity", 0, NO_FLUID},
    {"mjc:option:wind", 0, NO_FLUID},
    {"mjc:priority", 0, "mjc:priority is ignored; the greater of two frictions counts"},
    {"mjc:solref", 0, SOFT_CONSTRAINTS},
    {"mjc:solimp", 0, SOFT_CONSTRAINTS},
    {"mjc:solmix", 1, NULL},
    {"mjc:coef[234]", 0, "a joint follows another in proportion; mjc:coef2 to coef4 are ignored"},
    {"mjc:actEarly", 0, NULL},
    {"mjc:springdamper", 0, NULL},
    {"mjc:armature", 0, NULL},
    {"mjc:frictionloss", 0, NULL},
    {"physics:break[FT]or*", INFINITY, UNBREAKABLE},
    {"physics:startsAsleep", 0, NULL},
    {"physxLimit:*:stiffness", 0, SOFT_LIMITS},
    {"physxLimit:*:damping", 0, SOFT_LIMITS},
    {"physxLimit:*", 0, NULL},
    {"newton:limitStiffness", INFINITY, SOFT_LIMITS},
    {"newton:limitDamping", INFINITY, SOFT_LIMITS},
    {"mjc:sol*limit", 0, SOFT_LIMITS},
    {"physxMaterial:compliantContact*", 0, SOFT_CONTACTS},
    {"newton:contactStiffness", INFINITY, SOFT_CONTACTS},
    {"newton:contactDamping", INFINITY, SOFT_CONTACTS},
    {"newton:contactFrictionGain", INFINITY, NULL},
    {"newton:contactAdhesion", INFINITY, NULL},
    {"newton:*Friction", 0, NULL},
    {"newton:maxHullVertices", -1, NULL},
    {"newton:jointsAddMobility", 0, NULL},
    {"newton:collapse_fixed_joints", 0, NULL},
    {"physx*:enable*CCD*", 0, NULL},
    {"physxArticulation:articulationEnabled", 1, NULL},
    {"physxRigidBody:enableGyroscopicForces", 1, NULL},
    {"physxRigidBody:retainAccelerations", 0, NULL},
    {"physxRigidBody:locked*Axis", 0, NULL},
    {"physxRigidBody:maxContactImpulse", INFINITY, NULL},
    {"physxRigidBody:solveContact", 1, NULL},
    {"physxCollision:*orsionalPatchRadius", 0, NULL},
    {"physxConvex*Collision:hullVertexLimit", SCENE_MAX_HULL_POINTS, NULL},
    {"physxMimicJoint:*:naturalFrequency", 0, NULL},
    {"physxMimicJoint:*:dampingRatio", 0, NULL},
    {"mjc:*friction", 0, NULL},
    {"mjc:stiffness", 0, NULL},
    {"mjc:springref", 0, NULL},
    {"mjc:ref", 0, NULL},
    {"mjc:margin", 0, NULL},
    {"mjc:gap", 0, NULL},
    {"mjc:condim", 3, NULL},
    /* What is read elsewhere, but may stand where it has nothing to act on. */
    {"physxConvexDecompositionCollision:maxConvexHulls", ANY_VALUE, NULL},
    {"mjc:actuatorfrc*", ANY_VALUE, NULL},
    {"drive:*:physics:type", ANY_VALUE, NULL},
    {"drive:*:physics:maxForce", INFINITY, IDLE_DRIVE},
    {"drive:*:physics:stiffness", 0, IDLE_DRIVE},
    {"drive:*:physics:damping", 0, IDLE_DRIVE},
    {"drive:*:physics:targetPosition", 0, IDLE_DRIVE},
    {"drive:*:physics:targetVelocity", 0, IDLE_DRIVE},
    {"physics:lowerLimit", INFINITY, NULL},
    {"physics:upperLimit", INFINITY, NULL},
    {"physics:velocity", 0, NULL},
    {"physics:linearVelocity", 0, "physics:linearVelocity is ignored; name it physics:velocity"},
    {"physics:angularVelocity", 0, NULL},
    {"physics:kinematicEnabled", 0, NULL},
    {"physics:mass", 0, NULL},
    {"physics:density", 0, NULL},
    {"physxJoint:armature", 0, NULL},
    {"physxJoint:jointFriction", 0, NULL},
};

/* These do nothing but through their properties, which are reported one by one. */
static const char *const passive_schemas[] = {"PhysxSceneAPI",
                                              "PhysxRigidBodyAPI",
                                              "PhysxArticulationAPI",
                                              "PhysxCollisionAPI",
                                              "PhysxConvexHullCollisionAPI",
                                              "PhysxConvexDecompositionCollisionAPI",
                                              "PhysxTriangleMeshCollisionAPI",
                                              "PhysxSDFMeshCollisionAPI",
                                              "PhysxCookedDataAPI",
                                              "PhysxMaterialAPI",
                                              "PhysxJointAPI",
                                              "PhysxLimitAPI",
                                              "PhysxContactReportAPI",
                                              "PhysicsMassAPI",
                                              "PhysicsMeshCollisionAPI",
                                              "PhysicsDriveAPI",
                                              "PhysicsJointStateAPI",
                                              "NewtonSceneAPI",
                                              "NewtonJointAPI",
                                              "MjcSceneAPI",
                                              "MjcJointAPI",
                                              "MjcCollisionAPI",
                                              "MjcMeshCollisionAPI",
                                              "MjcMaterialAPI",
                                              "MjcImageableAPI",
                                              "MjcSiteAPI",
                                              "MjcEqualityConnectAPI",
                                              "MjcEqualityWeldAPI",
                                              "NewtonSiteAPI",
                                              NULL};

static const known_property *look_up(physics_reader *reader, string_map *cache, const char *name) {
    static const known_property unknown = {0};
    const known_property *found = string_map_get(cache, name);
    for (size_t index = 0; !found && index < COUNT_OF(known_properties); index++) {
        found = fnmatch(known_properties[index].pattern, name, 0) ? NULL : &known_properties[index];
    }
    found = found ? found : &unknown;
    string_map_put(reader->scratch, cache, name, (void *)found);
    return found;
}

static bool makes_no_difference(const physics_reader *reader, const usd_property *property,
                                const known_property *known) {
    const usd_value *value = usd_property_value(property);
    const string_list *targets = usd_property_targets(property);
    if (known->pattern && isnan(known->neutral)) {
        return true;
    }
    if (!value) {
        return !targets->count ||
               (string_equal(usd_property_name(property), "physics:simulationOwner") &&
                reader->scene_prim &&
                string_list_contains(targets, usd_prim_path(reader->scene_prim->prim)));
    }
    if (isinf(known->neutral)) {
        return usd_value_is_numeric(value) && value->count &&
               !is_in_range(usd_value_number(value, 0));
    }
    return known->pattern && is_neutral(value, known->neutral);
}

static void omit_properties(physics_reader *reader, const physics_prim *at, string_map *cache) {
    for (size_t index = 0; index < usd_prim_property_count(at->prim); index++) {
        const usd_property *property = usd_prim_property_at(at->prim, index);
        const char *name = usd_property_name(property);
        const char *missing = at->readings[index];
        if ((missing && !*missing) || !is_physics_property(name)) {
            continue;
        }
        const known_property *known = look_up(reader, cache, name);
        if (makes_no_difference(reader, property, known)) {
            continue;
        }
        if (missing) {
            omit(reader->load, at->prim, "%s is ignored; add \"%s\" to apiSchemas", name, missing);
        } else if (known->reason) {
            omit(reader->load, at->prim, "%s", known->reason);
        } else {
            omit(reader->load, at->prim, "%s is ignored", name);
        }
    }
}

static void omit_schemas(physics_reader *reader, const physics_prim *at) {
    const string_list *schemas = usd_prim_api_schemas(at->prim);
    for (size_t index = 0; index < schemas->count; index++) {
        const char *applied = schemas->items[index];
        if (at->readings[usd_prim_property_count(at->prim) + index] ||
            !is_physics_schema(applied)) {
            continue;
        }
        const char *name = string_copy_length(reader->scratch, applied, strcspn(applied, ":"));
        if (string_ends_with(name, "ArticulationRootAPI")) {
            omit(reader->load, at->prim,
                 "%s is ignored; it marks no jointed bodies, or another prim marks them", name);
        } else if (!is_listed(name, passive_schemas)) {
            omit(reader->load, at->prim, "the schema %s is ignored", applied);
        }
    }
}

/* What a converter could not bring over, which it leaves in its output. */
static void repeat_warnings(physics_reader *reader, physics_prim *at) {
    section own = open_section(reader, at, NULL, "heddle:");
    const usd_value *lines = usd_property_value(section_property(&own, "warnings"));
    for (size_t line = 0; lines && !usd_value_is_numeric(lines) && line < lines->count; line++) {
        omit(reader->load, at->prim, "%s", ((const char *const *)lines->data)[line]);
    }
}

void omit_unread_physics(physics_reader *reader) {
    static const char *const read_types[] = {"PhysicsScene", "MjcActuator", "MjcTendon", NULL};
    string_map cache = {0};
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        repeat_warnings(reader, at);
        const char *type = usd_prim_type(at->prim);
        if (is_physics_schema(type) && !is_joint_prim(at) && !at->group &&
            !is_listed(type, read_types)) {
            omit(reader->load, at->prim, "prims of type %s are ignored%s", type,
                 string_ends_with(type, "PhysicsJoint")
                     ? "; joint types are named like PhysicsDistanceJoint"
                     : "");
        } else {
            omit_schemas(reader, at);
            omit_properties(reader, at, &cache);
        }
    }
}
