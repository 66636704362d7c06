/* Fixed tendons: weighted sums of the positions of joints in one tree. */
#include "scene/physics/axes.h"
#include "scene/physics/joints.h"
#include "scene/physics/tendons.h"

typedef struct tendon_root {
    uint32_t tendon; /* SCENE_NONE if it is disabled */
} tendon_root;

/* Roots are found by their name and the body that their joint moves, or by their name and tree. */
static const char *root_key(physics_reader *reader, const char *kind, uint32_t index,
                            const char *name) {
    return string_format(reader->scratch, "%s %u %s", kind, index, name);
}

static double read_first(const section *from, const char *name, double fallback) {
    const usd_value *values = section_array(from, name);
    if (values && !values->count) {
        const char *full = section_name(from, name);
        REFUSE(from->reader, from->at, full, "%s must hold a finite number", full);
    }
    return array_number(values, 0, fallback);
}

static void add_term(const section *axis, const tendon_root *root) {
    physics_reader *reader = axis->reader;
    scene_term term;
    double gearing = read_first(axis, "gearing", 1);
    double coefficient = read_first(axis, "forceCoefficient", NAN);
    section_property(axis, "jointAxis"); /* a joint with one axis has no choice */
    if (!root || !find_joint_term(reader, axis->at, SCENE_NONE, &term)) {
        omit(reader->load, axis->at->prim,
             "a tendon's axis is ignored unless its joint has one moving axis, and its tree has a "
             "PhysxTendonAxisRootAPI of that name");
        return;
    }
    term.factor = (float)(gearing / joint_axis_unit(term.axis));
    if (fabs(coefficient - term.factor) > 1e-3 * fabs(coefficient)) {
        omit(reader->load, axis->at->prim,
             "a tendon's forceCoefficient is ignored; it pulls by its gearing, per radian");
    }
    if (root->tendon != SCENE_NONE) {
        ARRAY_PUSH(reader->memory, &reader->physics->fixed_tendons.items[root->tendon].terms, term);
    }
}

static void read_root(physics_reader *reader, physics_prim *at, uint32_t body, const char *name,
                      string_map *roots) {
    section own = open_instance(reader, at, "PhysxTendonAxisRootAPI", name, TENDON_PREFIX);
    scene_fixed_tendon tendon = {.name = name,
                                 .tree = reader->physics->bodies.items[body].tree,
                                 .spring = read_tendon_spring(&own),
                                 .rest_length =
                                     (float)section_number(&own, "restLength", ANY_NUMBER, 0)};
    section_limits(&own, "lowerLimit", "upperLimit", 1, tendon.limits);
    tendon_root *root = ARENA_NEW(reader->scratch, tendon_root, 1);
    root->tendon = SCENE_NONE;
    if (section_flag(&own, "tendonEnabled", true)) {
        root->tendon = (uint32_t)reader->physics->fixed_tendons.count;
        ARRAY_PUSH(reader->memory, &reader->physics->fixed_tendons, tendon);
    }
    string_map_put(reader->scratch, roots, root_key(reader, "body", body, name), root);
    string_map_put(reader->scratch, roots, root_key(reader, "tree", tendon.tree, name), root);
    add_term(&own, root);
}

/* An axis belongs to the nearest root above it, or else to one elsewhere in the tree. */
static void read_axis(physics_reader *reader, physics_prim *at, uint32_t body, const char *name,
                      string_map *roots) {
    const scene_body *bodies = reader->physics->bodies.items;
    section own = open_instance(reader, at, "PhysxTendonAxisAPI", name, TENDON_PREFIX);
    if (has_schema(at, "PhysxTendonAxisRootAPI", name)) {
        return;
    }
    const tendon_root *root = NULL;
    for (uint32_t above = body; !root && above != SCENE_NONE; above = bodies[above].parent) {
        root = string_map_get(roots, root_key(reader, "body", above, name));
    }
    add_term(&own, root ? root
                        : string_map_get(roots, root_key(reader, "tree", bodies[body].tree, name)));
}

static void read_each(physics_reader *reader, const char *schema, string_map *roots,
                      void (*read)(physics_reader *, physics_prim *, uint32_t, const char *,
                                   string_map *)) {
    for (uint32_t body = 0; body < reader->bodies.count; body++) {
        uint32_t joint = reader->physics->bodies.items[body].joint;
        if (joint == SCENE_NONE) {
            continue;
        }
        string_list names = schema_instances(reader, reader->joints.items[joint], schema);
        for (size_t index = 0; index < names.count; index++) {
            read(reader, reader->joints.items[joint], body, names.items[index], roots);
        }
    }
}

void read_fixed_tendons(physics_reader *reader) {
    string_map roots = {0};
    read_each(reader, "PhysxTendonAxisRootAPI", &roots, read_root);
    read_each(reader, "PhysxTendonAxisAPI", &roots, read_axis);
}
