/* Teams: threads of an engine kernel that share one piece of work, and wait for each other.
 *
 * On a GPU, TEAM_LANES chooses the team: 1, 2, 4, 8, 16 or 32 lanes of one warp, or with 0 one or
 * more whole blocks. On the CPU a team is one thread. All its members make the same calls.
 *
 *   team_sync     waits for the others, and shows their writes
 *   team_place    gives each member `count` places from `*end` on, in the order of the members,
 *                 and moves `*end` past them all
 *   team_any      whether the flag is true for any member; a team of blocks also waits here
 *   team_largest  for a team of blocks: waits, and gives the largest number, none being negative
 *   team_has_work, team_next_work   on a GPU: the pieces of a launch that this team takes
 *
 * A crew is CREW_LANES neighbours in a team, which add up numbers in a fixed order. */
#ifndef DEVICE_TEAM_H
#define DEVICE_TEAM_H

#include "device/kernel.h"

enum { TEAM_MAX_BLOCK_THREADS = 256, WARP_LANES = 32 };

typedef struct team {
    uint32_t member, size;
    uint32_t blocks;
    uint32_t turn;     /* which half of the totals is in use */
    uint32_t *meeting; /* [team_meeting_words], zero before the first launch; for several blocks */
} team;

KERNEL_FUNCTION uint32_t team_meeting_words(uint32_t blocks) {
    return 1 + 2 * blocks;
}

#define TEAM_FOR(index, members, count)                                                            \
    KERNEL_ROLLED for (uint32_t index = (members)->member; (index) < (count);                      \
                       (index) += (members)->size)

#ifdef __CUDACC_RTC__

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

KERNEL_FUNCTION void crew_sum(float *values, uint32_t count) {
    KERNEL_UNROLLED
    for (uint32_t reach = 1; reach < CREW_LANES; reach *= 2) {
        KERNEL_UNROLLED
        for (uint32_t index = 0; index < count; index++) {
            values[index] += __shfl_xor_sync(lanes_mask(CREW_LANES), values[index], reach);
        }
    }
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

/* The teams of a block take neighbouring pieces together, so some may be past the last. */
KERNEL_FUNCTION bool team_has_work(uint32_t piece, uint64_t pieces) {
    return piece - threadIdx.x / TEAM_LANES < pieces;
}

/* Pieces differ in cost, so a block takes the next that are free. Starting them together lets its
 * warps share the instructions that they fetch. `*counter` wraps back to zero. */
KERNEL_FUNCTION uint32_t team_next_work(uint32_t piece, uint64_t pieces, uint32_t teams,
                                        uint32_t *counter) {
    __shared__ uint32_t taken;
    uint32_t block_teams = blockDim.x / TEAM_LANES;
    if (teams >= pieces) {
        return piece + teams;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        taken = atomicInc(counter, (uint32_t)(pieces - 1) / block_teams);
    }
    __syncthreads();
    return teams + taken * block_teams + threadIdx.x / TEAM_LANES;
}

#define team_largest(members, value) (value)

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

#define team_has_work(piece, pieces) ((piece) < (pieces))
#define team_next_work(piece, pieces, teams, counter) ((piece) + (teams))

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
        asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
    } while (((before ^ now) & 0x80000000U) == 0);
    /* Only now, since acquiring empties the cache that other blocks are working from. */
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(now) : "l"(word) : "memory");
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

KERNEL_FUNCTION uint32_t combine_words(uint32_t one, uint32_t other, bool adds) {
    return adds ? one + other : max(one, other);
}

KERNEL_FUNCTION uint32_t warp_combine(uint32_t value, bool adds) {
    KERNEL_UNROLLED
    for (uint32_t reach = 1; reach < WARP_LANES; reach *= 2) {
        value = combine_words(value, __shfl_xor_sync(0xffffffffU, value, reach), adds);
    }
    return value;
}

/* Combines the totals before `own` into x, and all into y. */
KERNEL_FUNCTION uint2 combine_totals(const uint32_t *totals, uint32_t count, uint32_t own,
                                     bool adds) {
    uint2 combined = {0, 0};
    for (uint32_t index = threadIdx.x % WARP_LANES; index < count; index += WARP_LANES) {
        combined.x += index < own ? totals[index] : 0;
        combined.y = combine_words(combined.y, totals[index], adds);
    }
    return {warp_combine(combined.x, true), warp_combine(combined.y, adds)};
}

/* The sum over the warps before this one in x, and the sum or the largest of all in y. */
KERNEL_CALLED uint2 team_combine(team members, uint32_t value, bool adds) {
    __shared__ uint32_t warp_totals[2][TEAM_MAX_BLOCK_THREADS / WARP_LANES];
    value = warp_combine(value, adds);
    if (threadIdx.x % WARP_LANES == 0) {
        warp_totals[members.turn][threadIdx.x / WARP_LANES] = value;
    }
    __syncthreads();
    uint2 inner = combine_totals(warp_totals[members.turn], blockDim.x / WARP_LANES,
                                 threadIdx.x / WARP_LANES, adds);
    if (members.blocks == 1) {
        return inner;
    }
    uint32_t *totals = members.meeting + 1 + members.turn * members.blocks;
    if (threadIdx.x == 0) {
        totals[blockIdx.x % members.blocks] = inner.y;
        meet_blocks(members.meeting, members.blocks);
    }
    __syncthreads();
    uint2 outer = combine_totals(totals, members.blocks, blockIdx.x % members.blocks, adds);
    return {inner.x + outer.x, outer.y};
}

KERNEL_FUNCTION uint32_t team_place(team *members, uint32_t count, uint32_t *end) {
    members->turn ^= 1;
    uint2 sums = team_combine(*members, count, true);
    uint32_t first = *end + sums.x + lanes_scan(WARP_LANES, count) - count;
    *end += sums.y;
    return first;
}

KERNEL_FUNCTION float team_largest(team *members, float value) {
    members->turn ^= 1;
    return __uint_as_float(team_combine(*members, __float_as_uint(value), false).y);
}

KERNEL_FUNCTION bool team_any(team *members, bool flag) {
    return team_largest(members, flag) > 0;
}

#endif
#else

#define TEAM_LANES 1
#define CREW_LANES 1

#define team_sync(members) ((void)(members))
#define team_any(members, flag) ((void)(members), (flag))
#define team_largest(members, value) ((void)(members), (value))
#define crew_sync() ((void)0)
#define crew_sum(values, count) ((void)0)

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
