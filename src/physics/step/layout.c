#include "physics/step/layout.h"

#include <string.h>

#include "physics/step/contacts.kernel.h"

enum {
    MOST_SMALL_TREES = 16,
    MOST_SMALL_QUADS = 1536, /* of shared memory, before any rows */
    MOST_LONE_LINKS = 5,     /* that one lane keeps in its registers */
    SMALL_BLOCK_THREADS = 64,
    MOST_RESIDENT_THREADS = 512 /* which leaves each 128 registers */
};

static uint32_t power_of_two_above(uint64_t least) {
    uint32_t power = 1;
    while (power < least) {
        power *= 2;
    }
    return power;
}

static void measure_trees(const physics *world, step_sizes *sizes) {
    uint32_t widest[2] = {0, 0};
    for (uint32_t tree = 0; tree < world->counts.trees; tree++) {
        uint32_t quads = world->host.trees[tree].quad_count;
        sizes->moving_trees += quads > 0;
        widest[1] = larger(widest[1], smaller(quads, widest[0]));
        widest[0] = larger(widest[0], quads);
    }
    sizes->row_quads = widest[0] + widest[1];
    for (uint32_t link = 0; link < world->counts.links; link++) {
        sizes->spinning_links += world->host.links[link].spins_alone;
    }
}

static void size_arrays(const physics *world, step_sizes *sizes) {
    const model_counts *counts = &world->counts;
    *sizes = (step_sizes){.counts = *counts};
    measure_trees(world, sizes);
    uint32_t constraints = counts->dofs + counts->ties + counts->contacts;
    sizes->groups = sizes->moving_trees > 1 ? constraints : 0;
    sizes->is_wide = world->is_crowded || sizes->moving_trees > MOST_SMALL_TREES ||
                     near_quads(sizes) > MOST_SMALL_QUADS;
    sizes->pairs = counts->candidates;
    if (sizes->is_wide) {
        sizes->groups = constraints;
        sizes->pairs = PAIRS_PER_CONTACT * counts->contacts;
        sizes->cells = power_of_two_above(2 * (uint64_t)counts->shapes);
    }
}

static void choose_lanes(step_layout *chosen) {
    enum { QUADS_PER_LANE = 32, FEWEST_LANES = 4 };
    const step_sizes *sizes = &chosen->sizes;
    const model_counts *counts = &sizes->counts;
    chosen->block_threads = sizes->is_wide ? TEAM_MAX_BLOCK_THREADS : SMALL_BLOCK_THREADS;
    chosen->resident_blocks = MOST_RESIDENT_THREADS / chosen->block_threads;
    chosen->crew_lanes = smaller(power_of_two_above(sizes->row_quads), WARP_LANES);
    if (sizes->is_wide) {
        return;
    }
    if (counts->quads == 1 && counts->links <= MOST_LONE_LINKS &&
        counts->contacts + counts->ties == 0) {
        chosen->team_lanes = 1;
        chosen->resident_blocks /= 2;
        return;
    }
    /* Memory limits how many teams fit, so a larger one may as well have more lanes. */
    uint32_t lanes = power_of_two_above(near_quads(sizes) / QUADS_PER_LANE);
    chosen->team_lanes = smaller(larger(lanes, FEWEST_LANES), WARP_LANES);
    chosen->crew_lanes = smaller(chosen->crew_lanes, chosen->team_lanes);
}

step_layout choose_layout(const physics *world) {
    step_layout chosen = {0};
    size_arrays(world, &chosen.sizes);
    choose_lanes(&chosen);
    return chosen;
}

/* ---- Specialising the kernel ---- */

static void append_words(text *source, const void *data, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)data + offset, sizeof word);
        text_append(source, "%s%uU", offset ? "," : "{", word);
    }
    text_append(source, "}\n");
}

#define DEFINE_WORDS(source, name, items, count)                                                   \
    (text_append((source), "#define " name " "),                                                   \
     append_words((source), (items), (count) * sizeof *(items)))

static void define_kinds(text *source, const physics *world) {
    uint32_t solids = 0;
    uint32_t ties = 0;
    uint32_t roles = 0;
    bool has_balls = false;
    for (uint32_t shape = 0; shape < world->counts.shapes; shape++) {
        solids |= 1U << world->host.shapes[shape].form.kind;
    }
    for (uint32_t tie = 0; tie < world->counts.ties; tie++) {
        ties |= 1U << world->host.ties[tie].kind;
        roles |= 1U << world->host.ties[tie].role;
    }
    for (uint32_t link = 0; link < world->counts.links; link++) {
        has_balls = has_balls || world->host.links[link].joint.is_ball;
    }
    text_append(source,
                "#define SOLID_KINDS %uU\n#define TIE_KINDS %uU\n#define TIE_ROLES %uU\n"
                "#define MODEL_HAS_BALLS %d\n#define MODEL_TAKES_ARCS %d\n",
                world->counts.contacts ? solids : 0, ties, roles, has_balls, world->takes_arcs);
}

engine_kernel step_kernel(arena *memory, const physics *world, const step_layout *chosen) {
    text source = {.memory = memory};
    uint32_t crew = chosen->crew_lanes;
    uint32_t lane_quads = divide_up(chosen->sizes.row_quads, crew);
    text_append(&source,
                "#define TEAM_LANES %u\n#define CREW_LANES %u\n#define LANE_QUADS %u\n"
                "#define STEP_BLOCK_THREADS %u\n#define STEP_RESIDENT_BLOCKS %u\n",
                chosen->team_lanes, crew, lane_quads ? lane_quads : 1, chosen->block_threads,
                chosen->resident_blocks);
    define_kinds(&source, world);
    DEFINE_WORDS(&source, "STEP_SIZES", &chosen->sizes, 1);
    if (chosen->team_lanes == 1) {
        text_append(&source, "#define MODEL_LOOP KERNEL_UNROLLED\n");
        DEFINE_WORDS(&source, "STEP_LINKS", world->host.links, world->counts.links);
        DEFINE_WORDS(&source, "STEP_DOFS", world->host.dofs, world->counts.dofs);
        DEFINE_WORDS(&source, "STEP_TREES", world->host.trees, world->counts.trees);
    }
    return (engine_kernel){.name = "physics_step",
                           .host = physics_step,
                           .file = "physics/step/step.kernel.c",
                           .files = physics_embedded_files,
                           .definitions = source.data};
}
