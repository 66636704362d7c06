/* What the host offers: memory and a processor's name. */
#ifndef DEVICE_CPU_MACHINE_H
#define DEVICE_CPU_MACHINE_H

#include <stddef.h>

/* `root` is put before /proc and /sys: "" for this machine. */

/* The least of the system's available memory and the room left in this process's cgroups. */
size_t machine_available_bytes(const char *root);
void machine_processor_name(const char *root, char *name, size_t capacity);

#endif
