/* A step that reports where its time went. */
#include "runtime/runtime.h"

heddle_status heddle_profile(heddle_runtime *runtime, const heddle_step_desc *desc,
                             heddle_profile_callback report, void *user) {
    TRY(check_runtime(runtime));
    if (!report) {
        return FAIL(HEDDLE_ERROR_ARGUMENT, "report is NULL; pass a function");
    }
    pass_times times = {0};
    frame_time_steps(runtime->frame, &times);
    heddle_status status = heddle_step(runtime, desc);
    frame_time_steps(runtime->frame, NULL);
    status = status == HEDDLE_OK ? heddle_sync(runtime) : status;
    for (size_t index = 0; status == HEDDLE_OK && index < times.passes.count; index++) {
        const pass_time *pass = &times.passes.items[index];
        report(user, &(heddle_pass_time){.struct_size = sizeof(heddle_pass_time),
                                         .name = pass->name,
                                         .seconds = pass->seconds,
                                         .launches = pass->launches});
    }
    arena_free(&times.memory);
    return status;
}
