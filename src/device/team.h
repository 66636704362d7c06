/* Teams: threads of an engine kernel that share one piece of work, and wait for each other.
 *
 * On a GPU, TEAM_LANES chooses the team: 1, 2, 4, 8, 16 or 32 lanes of one warp, or with 0 one or
 * more whole blocks. On the CPU a team is one thread. All its members make the same calls.
 *
 *   team_sync     waits for the others, and shows their writes
 *   team_place    gives each member `count` places from `*end` on, in the order of the members,
 *                 and moves `*end` past them all
 *   team_any      whether the flag is true for any member
 *
 * A crew is CREW_LANES neighbours in a team, which add up numbers in a fixed order. */
#ifndef DEVICE_TEAM_H
#define DEVICE_TEAM_H

#include "device/kernel.h"

enum { TEAM_MAX_BLOCK_THREADS = 256, WARP_LANES = 32 };

typedef struct team {
    uint32_t member, size;
    uint32_t blocks;
    uint32_t turn;     /* which half of the totals the next team_place uses */
    uint32_t *meeting; /* [team_meeting_words], zero before the first launch; for several blocks */
} team;

KERNEL_FUNCTION uint32_t team_meeting_words(uint32_t blocks) {
    return 1 + 2 * blocks;
}

#define TEAM_FOR(index, members, count)                                                            \
    KERNEL_ROLLED for (uint32_t index = (members)->member; (index) < (count);                      \
                       (index) += (members)->size)

#ifdef __CUDACC_RTC__

#ifndef TEAM_LANES
#define TEAM_LANES 0
#endif
#ifndef CREW_LANES
#define CREW_LANES 4
#endif

#define team_atomic_add atomicAdd
#define team_atomic_max atomicMax
#define team_atomic_exchange atomicExch

/* The `lanes` neighbours in the warp that this thread is among. */
KERNEL_FUNCTION uint32_t lanes_mask(uint32_t lanes) {
    uint32_t first = (threadIdx.x % WARP_LANES) & ~(lanes - 1);
    return lanes == WARP_LANES ? 0xffffffffU : ((1U << lanes) - 1) << first;
}

/* The sum over this lane and those before it. */
KERNEL_FUNCTION uint32_t lanes_scan(uint32_t lanes, uint32_t value) {
    KERNEL_UNROLLED
    for (uint32_t reach = 1; reach < lanes; reach *= 2) {
        uint32_t earlier = __shfl_up_sync(lanes_mask(lanes), value, reach, lanes);
        value += threadIdx.x % lanes >= reach ? earlier : 0;
    }
    return value;
}

KERNEL_FUNCTION void crew_sync(void) {
    if (CREW_LANES > 1) {
        __syncwarp(lanes_mask(CREW_LANES));
    }
}

KERNEL_FUNCTION float crew_sum(float value) {
    KERNEL_UNROLLED
    for (uint32_t reach = 1; reach < CREW_LANES; reach *= 2) {
        value += __shfl_xor_sync(lanes_mask(CREW_LANES), value, reach);
    }
    return value;
}

#if TEAM_LANES

/* This thread's team, and in `*index` which of the launch's teams that is. */
KERNEL_FUNCTION team team_join(uint32_t, uint32_t *index) {
    *index = (blockIdx.x * blockDim.x + threadIdx.x) / TEAM_LANES;
    team joined = {threadIdx.x % TEAM_LANES, TEAM_LANES, 1, 0, NULL};
    return joined;
}

KERNEL_FUNCTION void team_sync(const team *) {
    if (TEAM_LANES > 1) {
        __syncwarp(lanes_mask(TEAM_LANES));
    }
}

KERNEL_FUNCTION uint32_t team_place(team *, uint32_t count, uint32_t *end) {
    uint32_t through = *end + lanes_scan(TEAM_LANES, count);
    *end = TEAM_LANES > 1 ? __shfl_sync(lanes_mask(TEAM_LANES), through, TEAM_LANES - 1, TEAM_LANES)
                          : through;
    return through - count;
}

KERNEL_FUNCTION bool team_any(team *, bool flag) {
    return TEAM_LANES > 1 ? __any_sync(lanes_mask(TEAM_LANES), flag) : flag;
}

#else

KERNEL_FUNCTION team team_join(uint32_t blocks, uint32_t *index) {
    *index = blockIdx.x / blocks;
    team joined = {blockIdx.x % blocks * blockDim.x + threadIdx.x, blocks * blockDim.x, blocks, 0,
                   NULL};
    return joined;
}

/* The blocks' arrivals add up to the top bit, so the word is ready again once that flips. */
KERNEL_CALLED void meet_blocks(uint32_t *word, uint32_t blocks) {
    uint32_t arrival = blockIdx.x % blocks ? 1 : 0x80000000U - (blocks - 1);
    uint32_t before;
    uint32_t now;
    asm volatile("atom.release.gpu.add.u32 %0, [%1], %2;"
                 : "=r"(before)
                 : "l"(word), "r"(arrival)
                 : "memory");
    do {
        asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
    } while (((before ^ now) & 0x80000000U) == 0);
}

KERNEL_FUNCTION void team_sync(const team *members) {
    __syncthreads();
    if (members->blocks > 1) {
        if (threadIdx.x == 0) {
            meet_blocks(members->meeting, members->blocks);
        }
        __syncthreads();
    }
}

/* Adds up totals[0, count) into y, and those before `own` into x. */
KERNEL_FUNCTION uint2 warp_sums(const uint32_t *totals, uint32_t count, uint32_t own) {
    uint2 sums = {0, 0};
    KERNEL_ROLLED
    for (uint32_t index = threadIdx.x % WARP_LANES; index < count; index += WARP_LANES) {
        sums.x += index < own ? totals[index] : 0;
        sums.y += totals[index];
    }
    KERNEL_UNROLLED
    for (uint32_t reach = 1; reach < WARP_LANES; reach *= 2) {
        sums.x += __shfl_xor_sync(0xffffffffU, sums.x, reach);
        sums.y += __shfl_xor_sync(0xffffffffU, sums.y, reach);
    }
    return sums;
}

/* The sum over the members before this one in x, and over all in y. */
KERNEL_CALLED uint2 team_scan(team members, uint32_t count) {
    __shared__ uint32_t warp_totals[2][TEAM_MAX_BLOCK_THREADS / WARP_LANES];
    uint32_t through = lanes_scan(WARP_LANES, count);
    if (threadIdx.x % WARP_LANES == WARP_LANES - 1) {
        warp_totals[members.turn][threadIdx.x / WARP_LANES] = through;
    }
    __syncthreads();
    uint2 sums =
        warp_sums(warp_totals[members.turn], blockDim.x / WARP_LANES, threadIdx.x / WARP_LANES);
    sums.x += through - count;
    if (members.blocks > 1) {
        uint32_t *totals = members.meeting + 1 + members.turn * members.blocks;
        if (threadIdx.x == 0) {
            totals[blockIdx.x % members.blocks] = sums.y;
        }
        team_sync(&members);
        uint2 outer = warp_sums(totals, members.blocks, blockIdx.x % members.blocks);
        sums = {sums.x + outer.x, outer.y};
    }
    return sums;
}

KERNEL_FUNCTION uint32_t team_place(team *members, uint32_t count, uint32_t *end) {
    uint2 sums = team_scan(*members, count);
    members->turn ^= 1;
    *end += sums.y;
    return *end - sums.y + sums.x;
}

KERNEL_FUNCTION bool team_any(team *members, bool flag) {
    uint32_t end = 0;
    team_place(members, flag, &end);
    return end > 0;
}

#endif
#else

#define TEAM_LANES 1
#define CREW_LANES 1

#define team_sync(members) ((void)(members))
#define team_any(members, flag) ((void)(members), (flag))
#define crew_sync() ((void)0)
#define crew_sum(value) (value)

KERNEL_FUNCTION uint32_t team_atomic_add(uint32_t *word, uint32_t count) {
    *word += count;
    return *word - count;
}

KERNEL_FUNCTION void team_atomic_max(uint64_t *word, uint64_t value) {
    *word = value > *word ? value : *word;
}

KERNEL_FUNCTION uint32_t team_atomic_exchange(uint32_t *word, uint32_t value) {
    uint32_t old = *word;
    *word = value;
    return old;
}

#define team_place(members, count, end) ((void)(members), team_atomic_add((end), (count)))

#endif
#endif
