/* Staging the arguments of a checked launch, and running it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "compile/user/bounds_state.h"

/* With 16-byte elements, an int reaches one lead back, and an unsigned int two leads on. */
#define WIDEST_LEAD_BYTES (UINT64_C(1) << 35U)
#define NARROWEST_LEAD_BYTES (UINT64_C(1) << 20U) /* also a multiple of any page */
enum { LEADS_PER_SLOT = 4 };

bounds_checker *bounds_open(device *target, device_module *module, blob code,
                            const user_source *source, const kernel_probe *probe) {
    void *variable;
    if (!source->checks_bounds ||
        device_module_variable(target, module, "heddle_watcher", &variable) != HEDDLE_OK) {
        return NULL;
    }
    bounds_checker *checker = heap_allocate(sizeof *checker);
    checker->watcher = bounds_judge;
    checker->code = (blob){arena_copy(&checker->memory, code.data, code.size), code.size};
    checker->source = source;
    checker->probe = probe;
    *(struct bounds_watcher **)variable = &checker->watcher;
    return checker;
}

static void unmap(bounds_checker *checker) {
    if (checker->mapping) {
        munmap(checker->mapping, checker->slot_count * checker->slot_bytes);
    }
    checker->mapping = NULL;
    checker->slot_count = 0;
}

void bounds_close(bounds_checker *checker) {
    if (checker) {
        unmap(checker);
        arena_free(&checker->memory);
        free(checker);
    }
}

/* Arguments that pass the same memory share a slot. Returns the most bytes that one needs. */
static size_t assign_slots(bounds_checker *checker) {
    const checked_launch *launch = checker->launch;
    size_t most = 0;
    for (size_t index = 0; index < launch->region_count; index++) {
        const bounds_region *region = &launch->regions[index];
        bounds_slot *slot = checker->slots;
        while (slot < checker->slots + checker->slot_count &&
               slot->region->address != region->address) {
            slot++;
        }
        if (slot == checker->slots + checker->slot_count) {
            *slot = (bounds_slot){.region = region};
            checker->slot_count++;
        }
        slot->is_writable = slot->is_writable || region->is_writable;
        most = region->bytes > most ? region->bytes : most;
    }
    return round_up(most + DEVICE_ALIGNMENT, NARROWEST_LEAD_BYTES);
}

/* The leads are addresses without memory. Where even those are scarce, they shrink. */
static bool map_slots(bounds_checker *checker) {
    size_t room = assign_slots(checker);
    size_t lead = WIDEST_LEAD_BYTES;
    for (; checker->slot_count; lead /= 2) {
        if (lead < NARROWEST_LEAD_BYTES) {
            return false;
        }
        checker->slot_bytes = LEADS_PER_SLOT * lead + room;
        void *mapping = mmap(NULL, checker->slot_count * checker->slot_bytes, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (mapping != MAP_FAILED) {
            checker->mapping = mapping;
            break;
        }
    }
    for (size_t index = 0; index < checker->slot_count; index++) {
        checker->slots[index].start = checker->mapping + index * checker->slot_bytes + lead;
        if (mprotect(checker->slots[index].start, room, PROT_READ | PROT_WRITE) != 0) {
            return false;
        }
    }
    return true;
}

/* The entry adds the environment's offset to each address, so the words make up for that. */
static void stage(bounds_checker *checker, size_t env) {
    const checked_launch *launch = checker->launch;
    const uint64_t *words = (const uint64_t *)(launch->regions + launch->region_count);
    memcpy(checker->words, words, launch->word_count * sizeof *words);
    for (bounds_slot *slot = checker->slots; slot < checker->slots + checker->slot_count; slot++) {
        const bounds_region *region = slot->region;
        const char *share = region->address + env * region->stride;
        /* The copy is no better aligned than the share. */
        slot->start -= (uintptr_t)slot->start % DEVICE_ALIGNMENT;
        slot->start += (uintptr_t)share % DEVICE_ALIGNMENT;
        memcpy(slot->start, share, region->bytes);
        for (size_t word = 0; word < launch->word_count; word++) {
            if (words[word] == (uintptr_t)region->address) {
                checker->words[word] = (uintptr_t)slot->start - env * region->stride;
            }
        }
    }
}

static void keep_writes(const bounds_checker *checker, size_t env) {
    for (size_t index = 0; index < checker->slot_count; index++) {
        const bounds_slot *slot = &checker->slots[index];
        if (slot->is_writable) {
            memcpy(slot->region->address + env * slot->region->stride, slot->start,
                   slot->region->bytes);
        }
    }
}

/* A launch of one block, which runs all the user's. The worker calls it again for each fiber. */
static void run_checked(const void *parameters, const cpu_blocks *blocks) {
    const checked_launch *launch = parameters;
    bounds_checker *checker = launch->checker;
    if (blocks->worker->is_on_fiber) {
        launch->kernel(checker->words, blocks);
        return;
    }
    unmap(checker);
    checker->launch = launch;
    memset(checker->known_pages, UINT8_MAX, sizeof checker->known_pages);
    if (!map_slots(checker)) {
        blocks->worker->fault(blocks->worker, &(struct cpu_call){0},
                              "out of memory for the copies that check_bounds needs");
    }
    const uint32_t *grid = launch->shape.grid;
    uint64_t env_blocks = (uint64_t)grid[0] * grid[1] * grid[2];
    for (size_t env = 0; env < (size_t)launch->envs; env++) {
        stage(checker, env);
        launch->kernel(checker->words, &(cpu_blocks){launch->shape, env * env_blocks,
                                                     (env + 1) * env_blocks, blocks->worker});
        keep_writes(checker, env);
    }
    unmap(checker);
}

void bounds_emit(bounds_checker *checker, const device_launch *launch, int64_t envs,
                 const bounds_region *regions, size_t region_count, launch_sink sink,
                 void *context) {
    size_t bytes =
        sizeof(checked_launch) + region_count * sizeof *regions + launch->parameter_bytes;
    checked_launch *checked = heap_allocate(bytes);
    *checked = (checked_launch){.checker = checker,
                                .kernel = launch->kernel.host,
                                .shape = launch->shape,
                                .envs = envs,
                                .word_count = launch->parameter_bytes / sizeof(uint64_t)};
    for (size_t index = 0; index < region_count; index++) {
        if (regions[index].address) {
            checked->regions[checked->region_count++] = regions[index];
        }
    }
    memcpy(checked->regions + checked->region_count, launch->parameters, launch->parameter_bytes);
    device_launch whole = {.kernel.host = run_checked,
                           .shape = launch->shape,
                           .parameters = checked,
                           .parameter_bytes = bytes,
                           .label = launch->label};
    whole.shape.grid[0] = whole.shape.grid[1] = whole.shape.grid[2] = 1;
    sink(context, &whole);
    free(checked);
}

void bounds_emit_plan(bounds_checker *checker, device_kernel kernel, const entry_request *entry,
                      int64_t envs, launch_sink sink, void *context) {
    const launch_plan *plan = entry->plan;
    bounds_region regions[PLAN_MAX_ARGUMENTS];
    size_t count = 0;
    for (int index = 0; index < plan->argument_count; index++) {
        if (argument_has_resource(&plan->arguments[index])) {
            const plan_resource *resource = &entry->resources[plan->arguments[index].resource];
            size_t bytes = layout_bytes(&resource->form);
            regions[count] = (bounds_region){.address = resource->address,
                                             .stride = resource->is_shared ? 0 : bytes,
                                             .form = resource->form,
                                             .bytes = bytes,
                                             .argument = index,
                                             .is_writable = resource->is_output};
            snprintf(regions[count++].name, BOUNDS_NAME_CAPACITY, "%s", resource->name);
        }
    }
    uint64_t words[ENTRY_MAX_WORDS] = {0};
    device_launch launch = {.kernel = kernel,
                            .shape = plan->shape,
                            .parameters = words,
                            .parameter_bytes = entry_pack(entry, words) * sizeof words[0]};
    bounds_emit(checker, &launch, envs, regions, count, sink, context);
}
