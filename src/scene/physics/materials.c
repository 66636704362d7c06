#include "scene/physics/materials.h"

#include "scene/physics/section.h"

const physics_material *material_defined_by(physics_reader *reader, physics_prim *at) {
    static const char *const modes[] = {"average", "min", "multiply", "max", NULL};
    if (at->material || !at->readings) {
        return at->material;
    }
    section core = open_section(reader, at, "PhysicsMaterialAPI", "physics:");
    double sliding = section_number(&core, "dynamicFriction", NOT_NEGATIVE, 0);
    physics_material read = {
        .static_friction = (float)section_number(&core, "staticFriction", NOT_NEGATIVE, sliding),
        .dynamic_friction = (float)sliding,
        .restitution = (float)section_number(&core, "restitution", NOT_NEGATIVE, 0)};
    if (!core.is_applied) {
        return NULL;
    }
    if (read.restitution > 1) {
        REFUSE(reader, at, "physics:restitution", "physics:restitution must be from 0 to 1");
    }
    section physx = open_section(reader, at, "PhysxMaterialAPI", "physxMaterial:");
    read.density = section_number(&core, "density", NOT_NEGATIVE, 0);
    read.friction_mixing = (scene_mixing)section_choice(&physx, "frictionCombineMode", modes);
    read.restitution_mixing = (scene_mixing)section_choice(&physx, "restitutionCombineMode", modes);
    at->material = arena_copy(reader->scratch, &read, sizeof read);
    return at->material;
}

static const physics_material *bound_material(physics_reader *reader, const usd_prim *source) {
    const string_list *paths =
        usd_property_targets(usd_prim_property(source, "material:binding:physics"));
    bool is_for_physics = paths->count;
    if (!is_for_physics) {
        paths = usd_property_targets(usd_prim_property(source, "material:binding"));
    }
    physics_prim *target = string_map_get(&reader->prims_by_path, paths->items[0]);
    const physics_material *bound = target ? material_defined_by(reader, target) : NULL;
    if (!bound && is_for_physics) {
        omit(reader->load, source,
             "material:binding:physics is ignored; it names no defined prim with "
             "PhysicsMaterialAPI");
    }
    return bound;
}

const physics_material *material_of_collider(physics_reader *reader, physics_prim *at) {
    static const physics_material fallback = {.static_friction = 0.5F, .dynamic_friction = 0.5F};
    const physics_material *found =
        at->binding_source ? bound_material(reader, at->binding_source) : NULL;
    found = found ? found : material_defined_by(reader, at);
    return found ? found : &fallback;
}
