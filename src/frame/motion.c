/* Putting keys of animation on the device. */
#include "frame/state.h"

heddle_status upload_motion(frame *owner, const motion_keys *keys, motion_tables *tables) {
    if (!owner->motion.steps) {
        const void *steps;
        const void *numbers;
        TRY(upload_array(owner, keys->steps.items, keys->steps.count, sizeof(motion_step), &steps));
        TRY(upload_array(owner, keys->numbers.items, keys->numbers.count, sizeof(double),
                         &numbers));
        owner->motion = (motion_tables){.steps = steps,
                                        .numbers = numbers,
                                        .start_time = keys->start_time,
                                        .time_codes_per_second = keys->time_codes_per_second};
    }
    *tables = owner->motion;
    return HEDDLE_OK;
}
