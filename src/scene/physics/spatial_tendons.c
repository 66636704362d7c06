/* Spatial tendons: lines through points on the bodies of one tree, from a root to each leaf. */
#include "scene/physics/frames.h"
#include "scene/physics/tendons.h"

#define ROOT_SCHEMA "PhysxTendonAttachmentRootAPI"
#define LEAF_SCHEMA "PhysxTendonAttachmentLeafAPI"

enum { MAX_ATTACHMENTS = 1024 }; /* on one path; this also ends a cycle */

typedef struct tendon_root {
    uint32_t tendon; /* SCENE_NONE if it is disabled */
} tendon_root;

static const char *root_key(const section *attachment) {
    return string_format(attachment->reader->scratch, "%u %s", attachment->at->body,
                         attachment->instance);
}

/* The root's and the leaf's schemas each include the plain one. */
static section open_attachment(physics_reader *reader, physics_prim *at, const char *name) {
    section plain = open_instance(reader, at, "PhysxTendonAttachmentAPI", name, TENDON_PREFIX);
    plain.is_applied =
        plain.is_applied || has_schema(at, ROOT_SCHEMA, name) || has_schema(at, LEAF_SCHEMA, name);
    return plain;
}

static scene_attachment read_attachment(const section *from) {
    matrix4 stretch = transform_in_owner(from->at);
    vector3d position = transform_point(&stretch, section_vector(from, "localPos", ANY_NUMBER));
    return (scene_attachment){.body = from->at->body,
                              .position = vector_from_doubles(position.at),
                              .factor = (float)section_number(from, "gearing", ANY_NUMBER, 1)};
}

static void read_root(physics_reader *reader, physics_prim *at, const char *name,
                      string_map *roots) {
    section own = open_instance(reader, at, ROOT_SCHEMA, name, TENDON_PREFIX);
    scene_spatial_tendon tendon = {.name = name,
                                   .tree = reader->physics->bodies.items[at->body].tree,
                                   .spring = read_tendon_spring(&own)};
    tendon_root *root = ARENA_NEW(reader->scratch, tendon_root, 1);
    root->tendon = SCENE_NONE;
    if (section_flag(&own, "tendonEnabled", true)) {
        root->tendon = (uint32_t)reader->physics->spatial_tendons.count;
        ARRAY_PUSH(reader->memory, &reader->physics->spatial_tendons, tendon);
    }
    string_map_put(reader->scratch, roots, root_key(&own), root);
}

/* False, after a failure, if there is none in the same tree. */
static bool move_to_parent(section *attachment) {
    physics_reader *reader = attachment->reader;
    const scene_body *bodies = reader->physics->bodies.items;
    physics_prim *link = section_target(attachment, "parentLink");
    const char *name = section_text(attachment, "parentAttachment");
    if (link && link->body != SCENE_NONE &&
        bodies[link->body].tree == bodies[attachment->at->body].tree) {
        section parent = open_attachment(reader, link, name);
        if (parent.is_applied) {
            *attachment = parent;
            return true;
        }
    }
    const char *full = section_name(attachment, "parentLink");
    REFUSE(reader, attachment->at, full,
           "%s and parentAttachment must name a tendon attachment on a body of the same "
           "articulation",
           full);
    return false;
}

static void read_leaf(physics_reader *reader, physics_prim *at, const char *name,
                      string_map *roots) {
    section leaf = open_instance(reader, at, LEAF_SCHEMA, name, TENDON_PREFIX);
    scene_tendon_path path = {
        .name = string_format(reader->memory, "%s:%s", usd_prim_path(at->prim), name),
        .rest_length = (float)section_number(&leaf, "restLength", ANY_NUMBER, -1)};
    section_limits(&leaf, "lowerLimit", "upperLimit", 1, path.limits);
    section attachment = open_attachment(reader, at, name);
    ARRAY(scene_attachment) upwards = {0};
    ARRAY_PUSH(reader->scratch, &upwards, read_attachment(&attachment));
    const tendon_root *root = NULL;
    while (!root && upwards.count < MAX_ATTACHMENTS && move_to_parent(&attachment)) {
        ARRAY_PUSH(reader->scratch, &upwards, read_attachment(&attachment));
        root = string_map_get(roots, root_key(&attachment));
    }
    if (!root) {
        REFUSE(reader, at, NULL,
               "the tendon's leaf \"%s\" reaches no root within %d attachments; look for a cycle",
               name, MAX_ATTACHMENTS);
    } else if (root->tendon != SCENE_NONE) {
        while (upwards.count) {
            ARRAY_PUSH(reader->memory, &path.attachments, upwards.items[--upwards.count]);
        }
        ARRAY_PUSH(reader->memory, &reader->physics->spatial_tendons.items[root->tendon].paths,
                   path);
    }
}

static void read_each(physics_reader *reader, const char *schema, string_map *roots,
                      void (*read)(physics_reader *, physics_prim *, const char *, string_map *)) {
    for (size_t body = 0; body < reader->bodies.count; body++) {
        string_list names = schema_instances(reader, reader->bodies.items[body], schema);
        for (size_t index = 0; index < names.count; index++) {
            read(reader, reader->bodies.items[body], names.items[index], roots);
        }
    }
}

static void check_root(physics_reader *reader, physics_prim *at, const char *name,
                       string_map *roots) {
    section own = open_attachment(reader, at, name);
    const tendon_root *root = string_map_get(roots, root_key(&own));
    if (root->tendon != SCENE_NONE &&
        !reader->physics->spatial_tendons.items[root->tendon].paths.count) {
        omit(reader->load, at->prim, "a spatial tendon does nothing without a " LEAF_SCHEMA);
    }
}

void read_spatial_tendons(physics_reader *reader) {
    string_map roots = {0};
    read_each(reader, ROOT_SCHEMA, &roots, read_root);
    read_each(reader, LEAF_SCHEMA, &roots, read_leaf);
    read_each(reader, ROOT_SCHEMA, &roots, check_root);
}
