#include "device/cpu/machine.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/base.h"

enum { LINE_CAPACITY = 1024 };

typedef struct cgroup_version {
    const char *marker; /* precedes the group's path in /proc/self/cgroup */
    const char *mount, *limit_file, *usage_file;
    const char *cache_key; /* in memory.stat: usage that the system can reclaim */
} cgroup_version;

static const cgroup_version cgroup_versions[] = {
    {"0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file "},
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
     "total_inactive_file "},
};

/* Copies what follows `key` on the first line that has it. Not file_read: these files have no
 * size. */
static bool read_field(const char *folder, const char *name, const char *key,
                       char value[LINE_CAPACITY]) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s%s", folder, name);
    FILE *file = length < (int)sizeof path ? fopen(path, "re") : NULL;
    if (!file) {
        return false;
    }
    const char *found = NULL;
    while (!found && fgets(value, LINE_CAPACITY, file)) {
        found = strstr(value, key);
    }
    fclose(file);
    if (found) {
        found += strlen(key);
        found += strspn(found, " \t:");
        memmove(value, found, strlen(found) + 1);
        *strchrnul(value, '\n') = 0;
    }
    return found != NULL;
}

static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t fallback) {
    char value[LINE_CAPACITY];
    bool is_number = read_field(folder, name, key, value) && value[0] >= '0' && value[0] <= '9';
    return is_number ? strtoull(value, NULL, 10) : fallback;
}

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

/* A limit on any enclosing group binds too. */
static uint64_t cgroup_room(const char *root, const cgroup_version *version) {
    char group[LINE_CAPACITY];
    uint64_t room = UINT64_MAX;
    if (!read_field(root, "/proc/self/cgroup", version->marker, group)) {
        return room;
    }
    for (;;) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s%s%s", root, version->mount, group);
        uint64_t limit = read_number(folder, version->limit_file, "", UINT64_MAX);
        uint64_t used = read_number(folder, version->usage_file, "", 0);
        used -= least(used, read_number(folder, "/memory.stat", version->cache_key, 0));
        room = least(room, limit - least(limit, used));
        char *slash = strrchr(group, '/');
        if (!slash) {
            return room;
        }
        *slash = 0;
    }
}

size_t machine_available_bytes(const char *root) {
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t bytes = read_number(root, "/proc/meminfo", "MemAvailable", installed / 1024) * 1024;
    for (size_t index = 0; index < COUNT_OF(cgroup_versions); index++) {
        bytes = least(bytes, cgroup_room(root, &cgroup_versions[index]));
    }
    return bytes;
}

void machine_processor_name(const char *root, char *name, size_t capacity) {
    char model[LINE_CAPACITY];
    bool is_known = read_field(root, "/proc/cpuinfo", "model name", model);
    snprintf(name, capacity, "%.*s", (int)capacity - 1, is_known ? model : "CPU");
}
