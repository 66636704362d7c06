#include "compile/shader/shader.h"

#include <string.h>

#include "compile/shader/lower.h"
#include "compile/shader/translate.h"

bool shader_language_of(const char *path, shader_language *language) {
    static const struct {
        const char *ending;
        shader_language language;
    } endings[] = {{".slang", LANGUAGE_SLANG},
                   {".slang-module", LANGUAGE_SLANG},
                   {".hlsl", LANGUAGE_HLSL},
                   {".hlsli", LANGUAGE_HLSL}};
    arena scratch = {0};
    const char *ending = strrchr(usd_asset_name(&scratch, path), '.');
    bool is_shader = false;
    for (size_t index = 0; ending && index < COUNT_OF(endings); index++) {
        if (string_equal_in_any_case(ending, endings[index].ending)) {
            *language = endings[index].language;
            is_shader = true;
        }
    }
    arena_free(&scratch);
    return is_shader;
}

/* The kernel includes nothing of the user's. */
static user_source describe_kernel(arena *memory, const shader_desc *desc,
                                   const shader_files *files, const char *kernel) {
    static const embedded_file no_files[] = {{0}};
    user_source source = {
        .path = string_copy(memory, files->root->path),
        .function = SHADER_KERNEL_NAME,
        .is_pass = desc->is_pass,
        .is_shader = true,
        .text = kernel,
        .includes = {
            .summary = "\n", .are_known = true, .copies = no_files, .aliased_text = kernel}};
    for (size_t index = 0; index < files->tried.count; index++) {
        ARRAY_PUSH(memory, &source.includes.sought,
                   string_copy(memory, files->tried.items[index]->path));
    }
    return source;
}

heddle_status shader_open(arena *memory, const shader_desc *desc, lowered_shader *opened) {
    shader_files files = {.memory = memory, .document = desc->document};
    for (size_t index = 0; index < desc->include_folder_count; index++) {
        TRY(include_folder_add(memory, desc->include_folders[index], &files.folders));
    }
    TRY(shader_files_start(&files, desc->path, desc->text));
    if (desc->report) {
        TRY(diagnostics_progress(desc->report, "compiling %s", files.root->path));
    }
    translated_shader translated;
    TRY(shader_translate(memory, desc, &files, &translated));
    *opened = (lowered_shader){translated.takes,
                               describe_kernel(memory, desc, &files, translated.kernel)};
    return HEDDLE_OK;
}
