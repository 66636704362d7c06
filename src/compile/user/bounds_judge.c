/* Judging the accesses of a checked kernel, and wording its faults. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compile/host/lines.h"
#include "compile/user/bounds_state.h"

enum { SMALLEST_PAGE_BYTES = 4096 };

static const char *describe_access(bounds_checker *self, const struct bounds_access *access) {
    return string_format(&self->memory, "%s %lu byte%s", access->is_write ? "writes" : "reads",
                         access->bytes, access->bytes == 1 ? "" : "s");
}

static const char *describe_argument(bounds_checker *self, const bounds_region *region) {
    if (self->source->is_shader) { /* whose kernel's parameters are ours */
        return string_format(&self->memory, "the resource that is bound to %s", region->name);
    }
    const char *const *declared = self->probe->signature.declared;
    return declared ? string_format(&self->memory, "argument %d ('%s', which is %s)",
                                    region->argument + 1, declared[region->argument], region->name)
                    : string_format(&self->memory, "argument %d (%s)", region->argument + 1,
                                    region->name);
}

/* Counts in what the parameter points to, since that is how the kernel indexes it. */
static const char *explain_overrun(bounds_checker *self, const bounds_region *region,
                                   const struct bounds_access *access, int64_t offset) {
    const kernel_parameter *parameter = &self->probe->signature.parameters[region->argument];
    bool is_sized = parameter->is_pointer && parameter->size && parameter->size < UINT16_MAX;
    int64_t size = is_sized ? parameter->size : (int64_t)element_bytes(region->form.element);
    bool starts_inside = offset >= 0 && offset < (int64_t)region->bytes;
    offset = starts_inside ? (int64_t)region->bytes : offset; /* the first byte that is outside */
    if (self->source->is_shader) {
        return string_format(&self->memory,
                             "%s out of bounds through %s: at byte %" PRId64
                             " of %zu; compare the index with the count that GetDimensions gives",
                             describe_access(self, access), describe_argument(self, region), offset,
                             region->bytes);
    }
    int64_t index = (offset - (offset < 0 ? size - 1 : 0)) / size;
    return string_format(&self->memory,
                         "%s out of bounds through %s: at index %" PRId64 " of %" PRId64
                         ", which is byte %" PRId64 " of %zu; check the index against the size",
                         describe_access(self, access), describe_argument(self, region), index,
                         (int64_t)region->bytes / size, offset, region->bytes);
}

static const char *judge_slot(bounds_checker *self, const bounds_slot *slot,
                              const struct bounds_access *access) {
    const bounds_region *region = slot->region;
    uint64_t offset = (uintptr_t)access->address - (uintptr_t)slot->start;
    if (offset > region->bytes || access->bytes > region->bytes - offset) {
        return explain_overrun(self, region, access, (int64_t)offset);
    }
    if (!access->is_write || slot->is_writable) {
        return NULL;
    }
    return string_format(&self->memory, "%s at byte %" PRIu64 " of %s, but that is %s",
                         describe_access(self, access), offset, describe_argument(self, region),
                         self->source->is_pass ? "read-only; leave the pointer's const in place"
                         : region->stride
                             ? "an input, and read-only; write to an output or self.memory"
                             : "shared by all environments, and read-only; write to an output or "
                               "self.memory");
}

/* Stacks, variables, the heap and raw addresses are all allowed, so long as they exist. */
static bool is_mapped(bounds_checker *self, uintptr_t address) {
    uintptr_t number = address / SMALLEST_PAGE_BYTES;
    uintptr_t *known = &self->known_pages[number % BOUNDS_KNOWN_PAGES];
    if (*known != number) {
        uintptr_t page = address - address % (uintptr_t)sysconf(_SC_PAGESIZE);
        unsigned char is_resident;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be no object's */
        if (mincore((void *)page, 1, &is_resident) != 0 && errno == ENOMEM) {
            return false;
        }
        *known = number;
    }
    return true;
}

static const char *judge(struct bounds_watcher *watcher, const struct bounds_access *access) {
    bounds_checker *self = (bounds_checker *)watcher;
    uintptr_t address = (uintptr_t)access->address;
    uintptr_t offset = address - (uintptr_t)self->mapping;
    if (offset < self->slot_count * self->slot_bytes) {
        return judge_slot(self, &self->slots[offset / self->slot_bytes], access);
    }
    offset = address - (uintptr_t)access->dynamic_shared;
    uint32_t shared_bytes = self->launch->shape.shared_bytes;
    if (offset < CPU_MAX_SHARED_BYTES && offset + access->bytes > shared_bytes) {
        return string_format(&self->memory,
                             "%s out of bounds, at byte %zu of the %u of its extern __shared__ "
                             "memory; check the index, or ask for more",
                             describe_access(self, access), (size_t)offset, shared_bytes);
    }
    if (is_mapped(self, address) && is_mapped(self, address + access->bytes - 1)) {
        return NULL;
    }
    return string_format(&self->memory,
                         "%s at the address 0x%zx, where there is no memory; check the pointer%s",
                         describe_access(self, access), (size_t)address,
                         address < SMALLEST_PAGE_BYTES ? ", which is null, as an empty array's is"
                                                       : " and the index");
}

static const char *explain_surface(struct bounds_watcher *watcher, unsigned argument, int x, int y,
                                   unsigned bytes) {
    bounds_checker *self = (bounds_checker *)watcher;
    for (size_t index = 0; index < self->launch->region_count; index++) {
        const bounds_region *region = &self->launch->regions[index];
        if ((unsigned)region->argument + 1 != argument || !region->form.is_image) {
            continue;
        }
        if (!region->is_writable) {
            return string_format(&self->memory,
                                 "makes a surface access to %s, but that is an input, and "
                                 "read-only; use tex2D, or check the order of args",
                                 describe_argument(self, region));
        }
        return string_format(
            &self->memory,
            "makes a surface access of %u bytes that is out of bounds or misaligned, to %s: at x = "
            "byte %d of %" PRId64 ", y = %d of %" PRId64
            "; check the bounds, and that x is in bytes",
            bytes, describe_argument(self, region), x,
            region->form.shape[1] * (int64_t)element_bytes(region->form.element), y,
            region->form.shape[0]);
    }
    return "makes a surface access with a handle that is not one; check the order of args";
}

static const char *explain_index(struct bounds_watcher *watcher, long long index,
                                 const char *type) {
    return string_format(&((bounds_checker *)watcher)->memory,
                         "uses the index %lld, which is out of bounds for an array of type %s",
                         index, type);
}

static const char *place(struct bounds_watcher *watcher, const char *reason,
                         const unsigned long *callers, int caller_count, const char **file,
                         int *line) {
    bounds_checker *self = (bounds_checker *)watcher;
    if (!*file || strstr(*file, "compile/prelude/")) {
        lines_find(&self->memory, self->code, callers, caller_count, file, line);
    }
    /* The line tables put the compiler's folder before a relative path. */
    const char *path = self->source->path;
    if (*file && string_ends_with(*file, string_format(&self->memory, "/%s", path))) {
        *file = path;
    }
    const char *subject = self->source->is_shader ? "the shader"
                                                  : string_format(&self->memory, "the kernel '%s'",
                                                                  self->source->function);
    return string_format(&self->memory, "%s%s%s %s", subject, *file ? "" : " of ",
                         *file ? "" : path, reason);
}

const struct bounds_watcher bounds_judge = {judge, explain_surface, explain_index, place};
