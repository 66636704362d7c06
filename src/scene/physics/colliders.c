/* Colliders: their surfaces, and the bodies and prims that they belong to. */
#include "scene/physics/materials.h"
#include "scene/physics/section.h"
#include "scene/physics/solids.h"

#define CONTACT_OFFSET_METERS 0.002

/* Both schemas use -inf for "let the engine choose". */
static double read_offset(const section *from, const char *name, double fallback) {
    return section_number(from, name, ANY_BOUND, -INFINITY) == -INFINITY
               ? fallback
               : section_number(from, name, ANY_NUMBER, fallback);
}

static void read_offsets(physics_reader *reader, physics_prim *at, scene_collider *collider) {
    section physx = open_section(reader, at, "PhysxCollisionAPI", "physxCollision:");
    section newton = open_section(reader, at, NULL, "newton:");
    double rest = read_offset(&physx, "restOffset", read_offset(&newton, "contactMargin", 0));
    double gap = read_offset(&newton, "contactGap", CONTACT_OFFSET_METERS * reader->meter);
    double contact = read_offset(&physx, "contactOffset", fmax(rest, 0) + gap);
    if (contact < fmax(rest, 0)) {
        REFUSE(reader, at, "physxCollision:contactOffset",
               "the contact offset (%g) must be at least 0, and at least the rest offset (%g)",
               contact, rest);
    }
    collider->rest_offset = (float)rest;
    collider->contact_offset = (float)contact;
}

/* MuJoCo takes the greater of two frictions, and has none if both colliders have a condim of 1. */
static void read_mujoco_friction(physics_reader *reader, physics_prim *at,
                                 scene_collider *collider) {
    section mujoco = open_section(reader, at, "MjcCollisionAPI", "mjc:");
    double dimensions = section_number(&mujoco, "condim", ABOVE_ZERO, 3);
    if (mujoco.is_applied && collider->friction_mixing == MIX_AVERAGE) {
        collider->friction_mixing = MIX_MAXIMUM;
    }
    if (dimensions == 1) {
        collider->static_friction = collider->dynamic_friction = 0;
    } else if (dimensions > 3) {
        omit(reader->load, at->prim,
             "an mjc:condim above 3 is taken as 3; there is no twisting or rolling friction");
    }
}

/* The API on a prim that is no shape applies to the shapes below it, unless some have their own. */
static void find_collision_sources(physics_reader *reader) {
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        if (has_schema(at, "PhysicsCollisionAPI", NULL)) {
            at->collision_source = at;
            for (at = at->parent; at && !at->has_collision_below; at = at->parent) {
                at->has_collision_below = true;
            }
        }
    }
    for (size_t index = 0; index < reader->load->prims.count; index++) {
        physics_prim *at = reader->load->prims.items[index];
        physics_prim *source = at->parent ? at->parent->collision_source : NULL;
        scene_shape shape;
        if (source && !source->has_collision_below && source->owner == at->owner &&
            !at->is_prototype && !find_shape(source->prim, &shape)) {
            at->collision_source = source;
            source->has_shape_below = source->has_shape_below || find_shape(at->prim, &shape);
        }
    }
}

static void read_collider(physics_reader *reader, physics_prim *at) {
    physics_prim *source = at->collision_source ? at->collision_source : at;
    section core = open_section(reader, source, "PhysicsCollisionAPI", "physics:");
    bool is_enabled = section_flag(&core, "collisionEnabled", true);
    scene_shape kind;
    if (!core.is_applied) {
        return;
    }
    if (!find_shape(at->prim, &kind)) {
        if (!source->has_shape_below && !source->has_collision_below) {
            omit(reader->load, source->prim,
                 "only a Sphere, Capsule, Cube, Cylinder, Cone, Plane or Mesh collides");
        } else if (!is_enabled && source->has_collision_below) {
            omit(reader->load, source->prim,
                 "physics:collisionEnabled is ignored; set it on the colliders below");
        }
        return;
    }
    const physics_material *surface = material_of_collider(reader, at);
    scene_collider collider = {.prim = at->prim,
                               .body = owning_body(at),
                               .static_friction = surface->static_friction,
                               .dynamic_friction = surface->dynamic_friction,
                               .restitution = surface->restitution,
                               .friction_mixing = surface->friction_mixing,
                               .restitution_mixing = surface->restitution_mixing};
    read_offsets(reader, source, &collider);
    read_mujoco_friction(reader, source, &collider);
    mass_sum shape;
    if (!read_collider_solid(reader, at, kind, &collider, &shape)) {
        return;
    }
    /* One that is disabled still has its mass. */
    weigh_collider(reader, at, shape, surface->density);
    if (is_enabled && !reader->has_no_contacts) {
        at->collider = (uint32_t)reader->physics->colliders.count;
    }
    for (uint32_t piece = 0; at->first_collider + piece < end_of_own_colliders(at); piece++) {
        collider.shape = at->pieces.count ? at->pieces.items[piece] : collider.shape;
        ARRAY_PUSH(reader->memory, &reader->physics->colliders, collider);
        ARRAY_PUSH(reader->scratch, &reader->colliders, at);
    }
}

void read_collider_prims(physics_reader *reader) {
    reader->masses = ARENA_NEW(reader->scratch, mass_sum, reader->bodies.count);
    find_collision_sources(reader);
    physics_prim **prims = reader->load->prims.items;
    for (size_t index = 0; index < reader->load->prims.count; index++) {
        physics_prim *at = prims[index];
        at->first_collider = (uint32_t)reader->colliders.count;
        if (has_type(at, "Material")) {
            material_defined_by(reader, at); /* one that nothing binds needs no warning */
        } else if (at->readings || at->collision_source) {
            read_collider(reader, at);
        }
        at->end_collider = (uint32_t)reader->colliders.count;
    }
    for (size_t index = reader->load->prims.count; index-- > 0;) {
        physics_prim *parent = prims[index]->parent;
        if (parent && parent->end_collider < prims[index]->end_collider) {
            parent->end_collider = prims[index]->end_collider;
        }
    }
}
