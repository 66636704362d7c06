/* MjcTendon: a sum of joints' positions, or a line through sites. */
#include "scene/physics/frames.h"
#include "scene/physics/joints.h"
#include "scene/physics/mujoco.h"

bool read_mujoco_range(const section *from, const char *flag, const char *range, float *limits) {
    enum { AUTOMATIC, OFF, ON };
    static const char *const choices[] = {"auto", "false", "true", NULL};
    arena *scratch = from->reader->scratch;
    const char *low_name = string_format(scratch, "%s:min", range);
    double low = section_number(from, low_name, ANY_BOUND, 0);
    double high = section_number(from, string_format(scratch, "%s:max", range), ANY_BOUND, 0);
    int choice = section_choice(from, flag, choices);
    bool is_limited = choice == ON || (choice == AUTOMATIC && (low != 0 || high != 0));
    if (is_limited && (low > high || low == INFINITY || high == -INFINITY)) {
        const char *full = section_name(from, low_name);
        REFUSE(from->reader, from->at, full, "%s must be less than mjc:%s:max", full, range);
    }
    limits[0] = is_limited ? (float)low : -INFINITY;
    limits[1] = is_limited ? (float)high : INFINITY;
    return is_limited;
}

uint32_t tree_of_term(const physics_reader *reader, scene_term term) {
    const uint32_t *bodies = reader->physics->joints.items[term.joint].bodies;
    return reader->physics->bodies.items[bodies[bodies[1] != SCENE_NONE]].tree;
}

/* The prims that mjc:path:indices picks, which may repeat. */
static physics_prim_list read_stops(const section *own) {
    physics_reader *reader = own->reader;
    physics_prim_list targets = section_targets(own, "path");
    const usd_value *indices = section_array(own, "path:indices");
    if (targets.count != usd_property_targets(section_property(own, "path"))->count) {
        return (physics_prim_list){0};
    }
    physics_prim_list stops = {0};
    for (size_t index = 0; indices && index < indices->count; index++) {
        double picked = usd_value_number(indices, index);
        if (picked < 0 || picked >= (double)targets.count) {
            REFUSE(reader, own->at, "mjc:path:indices",
                   "mjc:path:indices holds %g, but mjc:path has %zu targets", picked,
                   targets.count);
            return (physics_prim_list){0};
        }
        ARRAY_PUSH(reader->scratch, &stops, targets.items[(size_t)picked]);
    }
    return stops.count ? stops : targets;
}

/* `rest_length` arrives as the one to take if none is authored. */
static scene_spring read_spring(const section *own, float *limits, bool *are_hard,
                                float *rest_length) {
    scene_spring spring = {.stiffness = section_gain(own, "stiffness", 1),
                           .damping = section_gain(own, "damping", 1)};
    *are_hard = read_mujoco_range(own, "limited", "range", limits);
    const usd_value *lengths = section_array(own, "springlength");
    float low = (float)array_number(lengths, 0, -1);
    float high = (float)array_number(lengths, 1, low);
    *rest_length = low == -1 && high == -1 ? *rest_length : low;
    if (high > low && spring.stiffness > 0 && *are_hard) {
        omit(own->reader->load, own->at->prim,
             "a tendon with a range rests at the first mjc:springlength, and is never slack");
    } else if (high > low && spring.stiffness > 0) {
        /* A spring that is slack between two lengths is a soft limit. */
        spring.limit_stiffness = spring.stiffness;
        spring.stiffness = 0;
        limits[0] = low;
        limits[1] = high;
    }
    return spring;
}

/* These return why the tendon cannot act, or NULL. */
static const char *read_fixed(const section *own, const physics_prim_list *stops) {
    physics_reader *reader = own->reader;
    const usd_value *factors = section_array(own, "path:coef");
    scene_fixed_tendon tendon = {.name = usd_prim_path(own->at->prim)};
    for (size_t index = 0; index < stops->count; index++) {
        scene_term term;
        if (!find_joint_term(reader, stops->items[index], SCENE_NONE, &term) ||
            (index && tree_of_term(reader, term) != tendon.tree)) {
            return "a fixed tendon is ignored unless its joints have one axis, and are in one tree";
        }
        term.factor = (float)array_number(factors, index, 1);
        tendon.tree = tree_of_term(reader, term);
        tendon.rest_length +=
            term.factor * reader->physics->joints.items[term.joint].axes[term.axis].spring_position;
        ARRAY_PUSH(reader->memory, &tendon.terms, term);
    }
    tendon.spring = read_spring(own, tendon.limits, &tendon.has_hard_limits, &tendon.rest_length);
    own->at->tendon =
        (scene_transmission){.kind = TRANSMISSION_FIXED_TENDON,
                             .tendon = (uint32_t)reader->physics->fixed_tendons.count};
    ARRAY_PUSH(reader->memory, &reader->physics->fixed_tendons, tendon);
    return NULL;
}

/* False if `body` would be in a third tree. */
static bool note_tree(const physics_reader *reader, uint32_t body, uint32_t *trees) {
    if (body == SCENE_NONE) {
        return true;
    }
    uint32_t tree = reader->physics->bodies.items[body].tree;
    uint32_t *place = &trees[trees[0] != SCENE_NONE && trees[0] != tree];
    *place = *place == SCENE_NONE ? tree : *place;
    return *place == tree;
}

static const char *read_spatial(const section *own, const physics_prim_list *stops) {
    physics_reader *reader = own->reader;
    const usd_value *branches = section_array(own, "path:segments");
    const usd_value *divisors = section_array(own, "path:divisors");
    scene_tendon_path path = {.name = usd_prim_path(own->at->prim), .rest_length = -1};
    uint32_t trees[2] = {SCENE_NONE, SCENE_NONE};
    for (size_t index = 0; index < stops->count; index++) {
        const physics_prim *site = stops->items[index];
        double branch = array_number(branches, index, 0);
        double divisor = array_number(divisors, (size_t)fmax(branch, 0), 1);
        if (!has_schema(site, "MjcSiteAPI", NULL) && !has_schema(site, "NewtonSiteAPI", NULL)) {
            return "a spatial tendon is ignored unless it runs through sites alone; it cannot wrap "
                   "around a shape";
        }
        if (!note_tree(reader, owning_body(site), trees) || divisor <= 0) {
            return "a spatial tendon is ignored if it ties three trees, or a divisor is not "
                   "positive";
        }
        matrix4 placed = transform_in_owner(site);
        bool continues = index && branch == array_number(branches, index - 1, 0);
        ARRAY_PUSH(reader->memory, &path.attachments,
                   (scene_attachment){owning_body(site),
                                      vector_from_doubles(transform_row(&placed, 3).at),
                                      continues ? (float)(1 / divisor) : 0});
    }
    if (trees[0] == SCENE_NONE) {
        return "a spatial tendon does nothing unless one of its sites is on a body";
    }
    scene_spatial_tendon tendon = {.name = usd_prim_path(own->at->prim), .tree = trees[0]};
    tendon.spring = read_spring(own, path.limits, &tendon.has_hard_limits, &path.rest_length);
    ARRAY_PUSH(reader->memory, &tendon.paths, path);
    own->at->tendon =
        (scene_transmission){.kind = TRANSMISSION_SPATIAL_TENDON,
                             .tendon = (uint32_t)reader->physics->spatial_tendons.count};
    ARRAY_PUSH(reader->memory, &reader->physics->spatial_tendons, tendon);
    return NULL;
}

void read_mujoco_tendons(physics_reader *reader) {
    static const char *const types[] = {"spatial", "fixed", NULL};
    for (size_t index = 0; index < reader->authored.count; index++) {
        physics_prim *at = reader->authored.items[index];
        if (!has_type(at, "MjcTendon")) {
            continue;
        }
        section own = open_section(reader, at, NULL, "mjc:");
        physics_prim_list stops = read_stops(&own);
        const char *flaw = !stops.count ? "a tendon is ignored unless its mjc:path names prims"
                           : section_choice(&own, "type", types) ? read_fixed(&own, &stops)
                                                                 : read_spatial(&own, &stops);
        if (flaw) {
            omit(reader->load, at->prim, "%s", flaw);
            pass_over(at);
        }
    }
}
