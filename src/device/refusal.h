/* How a mirror's kernel says that a write could not take effect: see frame/mirror.h. */
#ifndef DEVICE_REFUSAL_H
#define DEVICE_REFUSAL_H

#include "device/kernel.h"

#define MIRROR_MAX_REASONS 31U
#define MIRROR_SLOT_BITS 27U
#define MIRROR_UNKNOWN_SLOT ((1U << MIRROR_SLOT_BITS) - 1U)

/* `reason` indexes the mirror's reasons, and `slot` is env * rows + row. One refusal is kept. */
KERNEL_FUNCTION void mirror_refuse(volatile uint32_t *alarm, uint32_t reason, uint64_t slot) {
    *alarm = (reason + 1U) << MIRROR_SLOT_BITS |
             (slot < MIRROR_UNKNOWN_SLOT ? (uint32_t)slot : MIRROR_UNKNOWN_SLOT);
}

#endif
