/* How a mirror's kernel says that a write could not take effect: see frame/mirror.h. */
#ifndef DEVICE_REFUSAL_H
#define DEVICE_REFUSAL_H

#include "device/kernel.h"

#define MIRROR_UNKNOWN_SLOT 0xFFFFFFFEU

/* `reason` indexes the mirror's reasons, and `slot` is env * rows + row. One slot is kept for each
 * reason. */
KERNEL_FUNCTION void mirror_refuse(volatile uint32_t *alarm, uint32_t reason, uint64_t slot) {
    alarm[reason] = (slot < MIRROR_UNKNOWN_SLOT ? (uint32_t)slot : MIRROR_UNKNOWN_SLOT) + 1U;
}

#endif
