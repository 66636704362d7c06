/* One key as a mirror. */
#include "physics/joint_keys/joint_keys.h"
#include "physics/step/stepper.h"

typedef struct joint_key {
    joint_key_desc desc;
    physics *world;
    tensor *kept;
    device_kernel pack, apply;
    joint_key_parameters parameters;
} joint_key;

static const char *const reasons[REFUSED_COUNT] = {
    [REFUSED_GEOMETRY] = "bodies, anchors, axes, routes and a slider's rest offset cannot change; "
                         "store them as they were loaded",
    [REFUSED_DISABLING] = "only a joint that closes a loop can be disabled; set "
                          "physics:excludeFromArticulation on it",
    [REFUSED_MODE] = "driveMode must be 0 (none), 1 (position) or 2 (velocity) for a hinge or a "
                     "slider, and 0 or 3 (orientation) for a spherical joint",
    [REFUSED_GAIN] = "a compliance, damping or top speed must be 0 or more",
    [REFUSED_LIMITS] = "limits must be in order, and swings 0 or more",
    [REFUSED_SOFT_LIMITS] = "limits are hard, so leave their compliance at 0",
    [REFUSED_LOOP_SPEED] = "a joint that closes a loop has no top speed; set "
                           "physics:excludeFromArticulation on another of the loop",
    [REFUSED_LENGTH] = "a length must be finite, and 0 or more"};

static heddle_status load_kernel(const joint_key *own, const char *name, cpu_kernel host,
                                 device_kernel *kernel) {
    frame *owner = own->world->owner;
    engine_kernel wanted = {.name = name,
                            .host = host,
                            .file = own->desc.code->file,
                            .files = physics_embedded_files,
                            .definitions =
                                string_format(frame_memory(owner),
                                              "#define KIND_OF(parameters) %uU\n", own->desc.kind)};
    return frame_load_kernel(owner, &wanted, kernel);
}

static heddle_status prepare_writes(mirror *self) {
    joint_key *own = self->desc.state;
    const joint_key_desc *desc = &own->desc;
    tensor_desc kept = {
        .name = string_format(frame_memory(self->owner), "%s as last written", desc->name),
        .form = mirror_layout(kDLUInt, desc->row_count, desc->code->kept_words),
        .is_saved = true,
        .starts_as_zeros = true};
    TRY(own->kept ? HEDDLE_OK : frame_add_allocated(self->owner, &kept, &own->kept));
    TRY(desc->takes_arcs ? stepper_allow_arcs(own->world) : HEDDLE_OK);
    own->parameters.kept = tensor_address(own->kept);
    own->parameters.shadow = tensor_address(self->shadows[0]);
    own->parameters.alarm = self->alarm;
    return load_kernel(own, desc->code->apply_name, desc->code->apply, &own->apply);
}

static heddle_status open_key(mirror *self) {
    joint_key *own = self->desc.state;
    const joint_key_desc *desc = &own->desc;
    own->parameters = (joint_key_parameters){.item_count = tensor_element_count(self->keys[0]),
                                             .tables = own->world->tables,
                                             .state = physics_addresses(own->world),
                                             .key = tensor_address(self->keys[0]),
                                             .kind = desc->kind,
                                             .row_count = (uint32_t)desc->row_count,
                                             .point_count = desc->point_count,
                                             .counts = own->world->counts};
    if (desc->finish_rows) {
        desc->finish_rows(own->world, (void *)desc->rows, desc->row_count);
    }
    TRY(upload_array(self->owner, desc->rows, desc->row_count, desc->row_bytes,
                     &own->parameters.rows));
    TRY(desc->code->apply ? prepare_writes(self) : HEDDLE_OK);
    return load_kernel(own, desc->code->pack_name, desc->code->pack, &own->pack);
}

static heddle_status emit(const joint_key *own, device_kernel kernel) {
    return frame_emit_items(own->world->owner, kernel, own->parameters.item_count, &own->parameters,
                            sizeof own->parameters);
}

static heddle_status pack_key(mirror *self) {
    const joint_key *own = self->desc.state;
    return emit(own, own->pack);
}

static heddle_status apply_key(mirror *self) {
    const joint_key *own = self->desc.state;
    return emit(own, own->apply);
}

void add_joint_key(physics *world, const joint_key_desc *desc) {
    joint_key *own = ARENA_NEW(frame_memory(world->owner), joint_key, 1);
    own->desc = *desc;
    own->world = world;
    tensor_desc key = {
        .name = desc->name,
        .form = mirror_layout(desc->structure ? kDLUInt : kDLFloat, desc->row_count, desc->words),
        .writable = desc->code->apply != NULL,
        .labels = desc->labels,
        .structure = desc->structure};
    frame_add_mirror(world->owner,
                     &(mirror_desc){.keys = {key},
                                    .open = open_key,
                                    .pack = pack_key,
                                    .apply = desc->code->apply ? apply_key : NULL,
                                    .state = own,
                                    .reasons = reasons,
                                    .reason_count = desc->code->apply ? REFUSED_COUNT : 0,
                                    .shows_links = desc->shows_links});
}
