#include "compile/shader/lower.h"
#include "compile/shader/shader.h"

bool shader_language_of(const char *path, shader_language *language) {
    *language = string_ends_with(path, ".hlsl") ? LANGUAGE_HLSL : LANGUAGE_SLANG;
    return string_ends_with(path, ".hlsl") || string_ends_with(path, ".slang");
}

heddle_status shader_open(arena *memory, const shader_desc *desc, lowered_shader *opened) {
    (void)memory, (void)desc, (void)opened;
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "shaders are not supported");
}

heddle_status shader_lower(arena *memory, const lowering_request *request, shader_interface *takes,
                           const char **kernel) {
    (void)memory, (void)request, (void)takes, (void)kernel;
    return FAIL(HEDDLE_ERROR_UNSUPPORTED, "shaders are not supported");
}
