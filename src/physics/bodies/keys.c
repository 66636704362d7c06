/* Making a mirror from a recipe. */
#include "physics/bodies/keys.h"

typedef struct key_state {
    const physics *world;
    const key_recipe *recipe;
    device_kernel kernel;
    key_parameters parameters;
} key_state;

static void *address_of(const physics *world, physics_field field) {
    return world->tensors[field] ? tensor_address(world->tensors[field]) : NULL;
}

static heddle_status prepare_packing(mirror *self, arena *scratch) {
    key_state *own = self->desc.state;
    const physics *world = own->world;
    size_t rows = (size_t)self->keys[0]->desc.form.shape[0];
    own->parameters = (key_parameters){.item_count = tensor_element_count(self->keys[0]),
                                       .shown = tensor_address(self->keys[0]),
                                       .mass_frames = address_of(world, PHYSICS_mass_frames),
                                       .inertias = address_of(world, PHYSICS_inertias),
                                       .is_disabled = address_of(world, PHYSICS_is_disabled),
                                       .materials = address_of(world, PHYSICS_materials),
                                       .rows = rows,
                                       .links = world->counts.links,
                                       .colliders = world->counts.shapes};
    engine_kernel wanted = {.name = own->recipe->kernel_name,
                            .host = own->recipe->kernel,
                            .file = "physics/bodies/keys.kernel.c",
                            .files = physics_embedded_files};
    TRY(frame_load_kernel(self->owner, &wanted, &own->kernel));
    key_source *sources = ARENA_NEW(scratch, key_source, rows);
    own->recipe->find_sources(world, sources);
    return upload_array(self->owner, sources, rows, sizeof *sources,
                        (const void **)&own->parameters.sources);
}

static heddle_status fill_constants(mirror *self, arena *scratch) {
    const key_state *own = self->desc.state;
    size_t count = divide_up(layout_bytes(&self->keys[0]->desc.form), sizeof(padded_vector));
    padded_vector *first = ARENA_NEW(scratch, padded_vector, count);
    padded_vector *steps = ARENA_NEW(scratch, padded_vector, count);
    own->recipe->describe(own->world, first, steps);
    return mirror_fill(self, self->keys[0], first, steps);
}

static heddle_status open_key(mirror *self) {
    const key_state *own = self->desc.state;
    arena scratch = {0};
    heddle_status status = own->recipe->describe ? fill_constants(self, &scratch) : HEDDLE_OK;
    if (status == HEDDLE_OK && own->recipe->kernel) {
        status = prepare_packing(self, &scratch);
    }
    arena_free(&scratch);
    return status;
}

static heddle_status pack_key(mirror *self) {
    const key_state *own = self->desc.state;
    return frame_emit_items(self->owner, own->kernel, own->parameters.item_count, &own->parameters,
                            sizeof own->parameters);
}

void add_key(physics *world, const key_recipe *recipe, size_t rows, const char *const *labels) {
    key_state *own = ARENA_NEW(frame_memory(world->owner), key_state, 1);
    *own = (key_state){.world = world, .recipe = recipe};
    tensor_desc key = {.name = recipe->name,
                       .form = mirror_layout(recipe->code, rows, recipe->words),
                       .labels = labels,
                       .structure = recipe->structure};
    frame_add_mirror(world->owner, &(mirror_desc){.keys = {key},
                                                  .open = open_key,
                                                  .pack = recipe->kernel ? pack_key : NULL,
                                                  .state = own});
}
