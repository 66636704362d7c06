/* Putting the model together, and on the device. */
#include <heddle/runtime.h>

#include "physics/bodies/keys.h"
#include "physics/joint_keys/joint_keys.h"
#include "physics/playback/playback.h"
#include "physics/step/stepper.h"

enum { MOST_LINKS = 1U << 22U };

/* In seconds, unless the scene gives its own rate. */
#define LONGEST_SUBSTEP 0.01

static heddle_status upload_tables(physics *world) {
    const model_counts *counts = &world->counts;
#define UPLOAD(table, count)                                                                       \
    {                                                                                              \
        world->host.table, (count), sizeof *world->host.table, (const void **)&world->tables.table \
    }
    const struct {
        const void *items;
        size_t count, size;
        const void **address;
    } tables[] = {UPLOAD(links, counts->links),
                  UPLOAD(dofs, counts->dofs),
                  UPLOAD(trees, counts->trees),
                  UPLOAD(shapes, counts->shapes),
                  UPLOAD(loops, counts->loops),
                  UPLOAD(terms, counts->terms),
                  UPLOAD(attachments, counts->attachments),
                  UPLOAD(ties, counts->ties),
                  UPLOAD(actuators, counts->actuators),
                  UPLOAD(aids, counts->aids),
                  UPLOAD(level_starts, counts->levels + 1),
                  UPLOAD(level_links, counts->links),
                  UPLOAD(candidates, counts->candidates),
                  UPLOAD(filtered, counts->filtered),
                  UPLOAD(groups_collide, (size_t)counts->groups * counts->groups)};
#undef UPLOAD
    for (size_t index = 0; index < COUNT_OF(tables); index++) {
        TRY(upload_array(world->owner, tables[index].items, tables[index].count, tables[index].size,
                         tables[index].address));
    }
    return HEDDLE_OK;
}

static heddle_status check_limit(const char *what, uint64_t count, int most, const char *cure) {
    return count <= (uint64_t)most
               ? HEDDLE_OK
               : FAIL(HEDDLE_ERROR_ARGUMENT, "%s is %llu, over the limit of %d; %s", what,
                      (unsigned long long)count, most, cure);
}

static heddle_status build_model(physics *world, arena *scratch, const physics_settings *settings) {
    const scene_physics *authored = &world->model->physics;
    TRY(check_limit("the count of bodies and colliders",
                    authored->bodies.count + authored->colliders.count, MOST_LINKS,
                    "spread them over environments"));

    TRY(build_links(world));
    TRY(build_shapes(world, scratch));
    TRY(build_ties(world, build_actuators(world)));
    if (world->is_crowded || world->counts.candidates) {
        uint64_t capacity =
            settings->max_contacts ? settings->max_contacts : default_contact_capacity(world);
        TRY(check_limit("max_contacts", capacity, HEDDLE_MAX_CONTACTS, "give a lower one"));
        world->counts.contacts = (uint32_t)capacity;
    }
    TRY(add_state(world));
    add_rigid_keys(world);
    add_collider_keys(world);
    TRY(upload_tables(world));
    add_joint_keys(world, scratch);
    return stepper_create(world, settings->solver_iterations);
}

heddle_status physics_create(frame *owner, const scene *model, const physics_settings *settings,
                             physics **created) {
    *created = NULL;
    if (model->physics.bodies.count == 0) {
        return add_playback(owner, model, NULL);
    }
    physics *world = ARENA_NEW(frame_memory(owner), physics, 1);
    *world = (physics){.owner = owner, .model = model};
    arena scratch = {0};
    heddle_status status = build_model(world, &scratch, settings);
    arena_free(&scratch);
    TRY(status);
    *created = world;
    edits_guard_frame(world);
    return add_playback(owner, model, world);
}

uint32_t physics_default_substeps(const physics *world, double seconds) {
    double authored = world->model->physics.longest_substep;
    double rounding = 1e-3; /* a step that is a whole number of substeps gets no more */
    double count = ceil(seconds / (authored > 0 ? authored : LONGEST_SUBSTEP) - rounding);
    return (uint32_t)fmin(fmax(count, 1), UINT32_MAX);
}
