/* Mistakes that a user's kernel survives, and flags for the host. */
#ifndef COMPILE_USER_MISUSE_H
#define COMPILE_USER_MISUSE_H

#include "device/device.h"

/* Tells a module's prelude where its flag is, which comes from device_allocate_flag. */
MUST_CHECK heddle_status misuse_connect(device *target, device_module *module,
                                        const volatile uint32_t *flag, device_stream stream);

/* Warns of what is flagged, and clears it. Never waits for the device. */
MUST_CHECK heddle_status misuse_report(volatile uint32_t *flag, diagnostics *report,
                                       const char *name, const char *path);

#endif
