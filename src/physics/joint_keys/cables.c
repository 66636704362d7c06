/* The paths of spatial tendons as routed cables. */
#include "physics/joint_keys/joint_keys.h"

#define LENGTHS_FILE "physics/joint_keys/lengths.kernel.c"

const joint_key_code length_code = {LENGTHS_FILE, "pack_lengths", "apply_lengths",
                                    pack_lengths, apply_lengths,  LENGTH_SETTINGS_WORDS};

typedef struct cable_segment {
    uint32_t points[2], env, cable;
} cable_segment;

typedef struct cable_list {
    ARRAY(cable_row) rows;
    ARRAY(attachment_model) points;
    ARRAY(cable_segment) segments;
    string_list labels, point_labels, segment_labels;
} cable_list;

/* A tendon that has no spring, but is kept from growing too long, is a cable by that limit. */
static bool shows_limits(const scene_spatial_tendon *tendon) {
    bool has_longest = false;
    for (size_t path = 0; path < tendon->paths.count; path++) {
        has_longest = has_longest || isfinite(tendon->paths.items[path].limits[1]);
    }
    return has_longest && tendon->spring.stiffness == 0 &&
           (tendon->has_hard_limits || tendon->spring.limit_stiffness > 0);
}

static void add_route(arena *memory, const attachment_model *points, uint32_t count,
                      const char *label, cable_list *list) {
    for (uint32_t point = 0; point < count; point++) {
        uint32_t here = (uint32_t)list->points.count;
        ARRAY_PUSH(memory, &list->points, points[point]);
        ARRAY_PUSH(memory, &list->point_labels, label);
        if (point > 0 && points[point].factor != 0) { /* else a pulley starts a branch here */
            ARRAY_PUSH(memory, &list->segments,
                       (cable_segment){{here - 1, here}, 0, (uint32_t)list->rows.count - 1});
            ARRAY_PUSH(memory, &list->segment_labels, label);
        }
    }
}

static void list_cables(const physics *world, cable_list *list) {
    arena *memory = frame_memory(world->owner);
    size_t first_row = 0; /* of the tendon in hand */
    for (uint32_t index = 0; index < world->counts.ties; index++) {
        const tie_model *tie = &world->host.ties[index];
        if (tie->kind != TIE_PATH || tie->role != ROLE_PLAIN) {
            continue;
        }
        const scene_spatial_tendon *tendon =
            &world->model->physics.spatial_tendons.items[tie->tendon];
        if (list->rows.count &&
            world->host.ties[list->rows.items[first_row].spring].tendon != tie->tendon) {
            first_row = list->rows.count;
        }
        const char *label = world->path_names[list->rows.count];
        ARRAY_PUSH(
            memory, &list->rows,
            (cable_row){index, index + shows_limits(tendon), (uint32_t)list->points.count, 0});
        ARRAY_PUSH(memory, &list->labels, label);
        list->rows.items[first_row].paths++;
        add_route(memory, world->host.attachments + tie->first, tie->count, label, list);
    }
}

static heddle_status fill_segments(mirror *self) {
    const cable_list *list = self->desc.state;
    uint32_t points = (uint32_t)list->points.count;
    cable_segment *steps =
        ARENA_NEW(frame_memory(self->owner), cable_segment, list->segments.count);
    for (size_t index = 0; index < list->segments.count; index++) {
        steps[index] = (cable_segment){{points, points}, 1, (uint32_t)list->rows.count};
    }
    return mirror_fill(self, self->keys[0], list->segments.items, steps);
}

void add_cable_keys(physics *world) {
    static const joint_key_code points = {
        .file = LENGTHS_FILE, .pack_name = "pack_route_points", .pack = pack_route_points};
    cable_list *list = ARENA_NEW(frame_memory(world->owner), cable_list, 1);
    list_cables(world, list);
    add_joint_key(world, &(joint_key_desc){.name = "constraint.routed_cable_descriptors",
                                           .structure = "GpuRoutedCableConstraint",
                                           .code = &length_code,
                                           .labels = list->labels.items,
                                           .rows = list->rows.items,
                                           .row_count = list->rows.count,
                                           .row_bytes = sizeof(cable_row),
                                           .kind = KEY_CABLE,
                                           .point_count = (uint32_t)list->points.count,
                                           .words = CABLE_WORDS});
    add_joint_key(world, &(joint_key_desc){.name = "constraint.routed_cable_route_points",
                                           .structure = "GpuRoutedCableRoutePoint",
                                           .code = &points,
                                           .labels = list->point_labels.items,
                                           .rows = list->points.items,
                                           .row_count = list->points.count,
                                           .row_bytes = sizeof(attachment_model),
                                           .kind = KEY_CABLE,
                                           .words = POINT_WORDS});
    tensor_desc segments = {.name = "constraint.routed_cable_debug_segments",
                            .form = mirror_layout(kDLUInt, list->segments.count, 4),
                            .labels = list->segment_labels.items,
                            .structure = "GpuRoutedCableDebugSegment"};
    frame_add_mirror(world->owner,
                     &(mirror_desc){.keys = {segments}, .open = fill_segments, .state = list});
}
