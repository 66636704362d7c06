#include "physics/step/layout.h"

#include <stdlib.h>
#include <string.h>

#include "physics/step/contacts.kernel.h"

enum {
    MOST_SMALL_TREES = 16,
    MOST_SMALL_QUADS = 1536, /* of shared memory, before any rows */
    MOST_LONE_LINKS = 5,     /* that one lane keeps in its registers */
    SMALL_BLOCK_THREADS = 64,
    MOST_RESIDENT_THREADS = 512, /* which leaves each 128 registers */
    BLOCK_GRANULE_BYTES = 256,
    BLOCK_OVERHEAD_BYTES = 1024 /* of shared memory, which the driver takes */
};

static uint32_t power_of_two_above(uint64_t least) {
    uint32_t power = 1;
    while (power < least) {
        power *= 2;
    }
    return power;
}

static uint64_t smaller(uint64_t one, uint64_t other) {
    return one < other ? one : other;
}

static void measure_trees(const physics *world, step_sizes *sizes) {
    uint32_t widest[2] = {0, 0};
    for (uint32_t tree = 0; tree < world->counts.trees; tree++) {
        uint32_t quads = world->host.trees[tree].quad_count;
        sizes->moving_trees += quads > 0;
        if (quads > widest[1]) {
            widest[1] = (uint32_t)smaller(quads, widest[0]);
            widest[0] = quads > widest[0] ? quads : widest[0];
        }
    }
    sizes->row_quads = widest[0] + widest[1];
    for (uint32_t link = 0; link < world->counts.links; link++) {
        sizes->spinning_links += world->host.links[link].spins_alone;
    }
}

static uint64_t constraint_quads(const step_sizes *sizes, uint64_t rows, uint64_t contacts) {
    return rows * row_stride(sizes) + contacts * contact_stride(sizes);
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

/* Shares a multiprocessor's memory among as many teams as leave each room for a likely load of
 * rows and contacts. Whatever does not fit there goes to the far array, which is slower. */
static void share_memory(const device_facts *facts, step_layout *chosen) {
    step_sizes *sizes = &chosen->sizes;
    const model_counts *counts = &sizes->counts;
    uint64_t all = sizes->spilled_quads;
    uint64_t likely =
        constraint_quads(sizes, counts->dofs / 3 + counts->ties, counts->contacts / 3);
    if (getenv("TUNE_LIKELY")) {
        likely = likely * atoi(getenv("TUNE_LIKELY")) / 100;
    }
    uint64_t fixed = near_quads(sizes) - message_quads(sizes);
    uint64_t least = fixed + (likely > message_quads(sizes) ? likely : message_quads(sizes));
    uint64_t teams = chosen->block_threads / chosen->team_lanes;
    uint64_t room = facts->max_shared_bytes + BLOCK_OVERHEAD_BYTES;
    if (getenv("TUNE_ROOM")) {
        room = 1024 * atoi(getenv("TUNE_ROOM"));
    }
    uint64_t blocks =
        smaller(room / (teams * least * sizeof(quad) + BLOCK_OVERHEAD_BYTES),
                (getenv("TUNE_THREADS") ? atoi(getenv("TUNE_THREADS")) : MOST_RESIDENT_THREADS) /
                    chosen->block_threads);
    if (getenv("TUNE_BLOCKS")) {
        blocks = atoi(getenv("TUNE_BLOCKS"));
    }
    chosen->resident_blocks = blocks ? (uint32_t)blocks : 1;
    uint64_t share = room / chosen->resident_blocks / BLOCK_GRANULE_BYTES * BLOCK_GRANULE_BYTES;
    uint64_t resident = smaller((share - BLOCK_OVERHEAD_BYTES) / teams / sizeof(quad) - fixed, all);
    if (resident == all || resident >= contact_stride(sizes)) {
        sizes->resident_quads = (uint32_t)resident;
        sizes->spilled_quads =
            resident == all ? 0 : (uint32_t)(all + contact_stride(sizes) - resident);
    }
}

static void choose_lanes(const device_facts *facts, step_layout *chosen) {
    const step_sizes *sizes = &chosen->sizes;
    const model_counts *counts = &sizes->counts;
    if (sizes->is_wide) {
        chosen->crew_lanes = (uint32_t)smaller(power_of_two_above(sizes->row_quads), WARP_LANES);
        chosen->block_threads = TEAM_MAX_BLOCK_THREADS;
        chosen->resident_blocks = MOST_RESIDENT_THREADS / TEAM_MAX_BLOCK_THREADS;
        return;
    }
    chosen->block_threads = SMALL_BLOCK_THREADS;
    if (getenv("TUNE_BLOCK")) {
        chosen->block_threads = atoi(getenv("TUNE_BLOCK"));
    }
    if (counts->quads == 1 && counts->dofs && counts->links <= MOST_LONE_LINKS &&
        counts->contacts + counts->ties == 0 && !getenv("TUNE_LANES")) {
        chosen->team_lanes = chosen->crew_lanes = 1;
        chosen->resident_blocks = MOST_RESIDENT_THREADS / 2 / SMALL_BLOCK_THREADS;
        return;
    }
    /* Memory limits how many teams fit, so a larger one may as well have more lanes. */
    enum { QUADS_PER_LANE = 32, FEWEST_LANES = 4 };
    uint64_t lanes = power_of_two_above(near_quads(sizes) / QUADS_PER_LANE);
    chosen->team_lanes = (uint32_t)smaller(lanes > FEWEST_LANES ? lanes : FEWEST_LANES, WARP_LANES);
    if (getenv("TUNE_LANES")) {
        chosen->team_lanes = atoi(getenv("TUNE_LANES"));
    }
    chosen->crew_lanes =
        (uint32_t)smaller(power_of_two_above(sizes->row_quads), chosen->team_lanes);
    if (getenv("TUNE_CREW")) {
        chosen->crew_lanes = atoi(getenv("TUNE_CREW"));
    }
    share_memory(facts, chosen);
}

heddle_status choose_layout(const physics *world, const device_facts *facts, step_layout *chosen) {
    *chosen = (step_layout){0};
    step_sizes *sizes = &chosen->sizes;
    size_arrays(world, sizes);
    uint64_t all = constraint_quads(sizes, (uint64_t)world->counts.dofs + world->counts.ties,
                                    world->counts.contacts);
    if (all > UINT32_MAX) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED,
                    "one environment's joints and %u contacts need %llu GiB, over the limit of 64; "
                    "lower max_contacts, or spread the bodies over environments",
                    world->counts.contacts, (unsigned long long)(all * sizeof(quad) >> 30U));
    }
    sizes->spilled_quads = (uint32_t)all;
    if (facts->kind == DEVICE_CUDA) {
        choose_lanes(facts, chosen);
    }
    return HEDDLE_OK;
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
    bool has_balls = false;
    for (uint32_t shape = 0; shape < world->counts.shapes; shape++) {
        solids |= 1U << world->host.shapes[shape].form.kind;
    }
    for (uint32_t tie = 0; tie < world->counts.ties; tie++) {
        ties |= 1U << world->host.ties[tie].kind;
    }
    for (uint32_t link = 0; link < world->counts.links; link++) {
        has_balls = has_balls || world->host.links[link].joint.is_ball;
    }
    text_append(source,
                "#define SOLID_KINDS %uU\n#define TIE_KINDS %uU\n#define MODEL_HAS_BALLS %d\n",
                world->counts.contacts ? solids : 0, ties, has_balls);
}

engine_kernel step_kernel(arena *memory, const physics *world, const step_layout *chosen) {
    text source = {.memory = memory};
    uint32_t crew = chosen->crew_lanes ? chosen->crew_lanes : 1;
    uint32_t lane_quads = (chosen->sizes.row_quads + crew - 1) / crew;
    text_append(&source,
                "#define TEAM_LANES %u\n#define CREW_LANES %u\n#define LANE_QUADS %u\n"
                "#define STEP_BLOCK_THREADS %u\n#define STEP_RESIDENT_BLOCKS %u\n",
                chosen->team_lanes, crew, lane_quads ? lane_quads : 1, chosen->block_threads,
                chosen->resident_blocks);
    if (getenv("TUNE_DEF")) {
        text_append(&source, "#define %s 1\n", getenv("TUNE_DEF"));
    }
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
