#include "compile/shader/lower.h"
#include "compile/shader/shader.h"

heddle_status shader_lower(arena *memory, const lowering_request *request, shader_interface *takes,
                           const char **kernel) {
    (void)memory, (void)request, (void)takes, (void)kernel;
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "shaders are not supported");
}
