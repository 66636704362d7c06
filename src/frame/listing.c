/* The frame's passes, for whoever describes it. */
#include "frame/state.h"

const pass_desc *frame_pass_at(const frame *owner, size_t index) {
    return index < owner->passes.count ? &owner->passes.items[index]->desc : NULL;
}
