#include "compile/shader/translate.h"

#include <string.h>

#include "compile/shader/file_system.h"
#include "compile/shader/lower.h"
#include "compile/shader/messages.h"
#include "compile/shader/slang_library.h"

/* Layouts depend on the target, so the code and the declared layout take a request each. */
typedef enum purpose { FOR_CODE, FOR_LAYOUT, FOR_ENTRY_LIST, PURPOSE_COUNT } purpose;

typedef struct translation {
    arena *memory;
    const shader_desc *desc;
    shader_files *files;
    const slang_library *slang;
    void *requests[PURPOSE_COUNT];
    const char *warnings;
    translated_shader *result;
} translation;

static const char *whole_text(const translation *job) {
    return string_format(
        job->files->memory, "#include \"<heddle>/heddle_preamble.slang\"\n%s#line 1\n%s\n",
        job->desc->language == LANGUAGE_HLSL ? "#include \"<heddle>/heddle_hlsl.hlsli\"\n" : "",
        job->files->root->contents.data);
}

static bool run_request(translation *job, purpose goal) {
    /* The CUDA target has no typed buffers, and to our prelude one is a row of texels. */
    static const char *const options[] = {"-enable-machine-readable-diagnostics",
                                          "-DBuffer=Texture1D", "-DRWBuffer=RWTexture1D"};
    const slang_library *slang = job->slang;
    const shader_desc *desc = job->desc;
    void *request = job->requests[goal] = slang->create_request(slang->session);
    slang->take_options(request, options, goal == FOR_CODE ? (int)COUNT_OF(options) : 1);
    slang->set_file_system(request, slang_file_system_create(job->files));
    slang->add_folder(request, "<folders>"); /* or it would not ask for #include <name> */
    int declared_target = desc->is_pass ? TARGET_HLSL : TARGET_SPIRV;
    slang->add_target(request, goal == FOR_CODE ? TARGET_CUDA : declared_target);
    slang->set_flags(request, goal == FOR_CODE ? 0 : FLAG_NO_CODE);
    slang->set_matrix_layout(request, desc->is_pass ? MATRIX_COLUMN_MAJOR : MATRIX_ROW_MAJOR);
    int unit = slang->add_unit(request,
                               desc->language == LANGUAGE_HLSL ? SOURCE_HLSL : SOURCE_SLANG, NULL);
    slang->add_text(request, unit, job->files->root->name, whole_text(job));
    if (goal != FOR_ENTRY_LIST) {
        slang->add_entry(request, unit, desc->entry, ENTRY_COMPUTE);
    }
    return slang->compile(request) >= 0;
}

static heddle_status refuse(translation *job, purpose goal) {
    const char *output = job->slang->messages(job->requests[goal]);
    slang_messages messages = slang_messages_read(job->files, output);
    return FAIL(HEDDLE_ERROR_COMPILE, "%s does not compile; correct the lines below\n%s",
                job->files->root->path, messages.errors ? messages.errors : output);
}

static heddle_status translate(const slang_library *slang, void *context) {
    translation *job = context;
    job->slang = slang;
    if (!run_request(job, FOR_LAYOUT)) {
        return refuse(job, FOR_LAYOUT);
    }
    if (!run_request(job, FOR_CODE)) {
        return refuse(job, FOR_CODE);
    }
    job->warnings =
        slang_messages_read(job->files, slang->messages(job->requests[FOR_CODE])).warnings;
    size_t bytes = 0;
    const char *code = slang->code(job->requests[FOR_CODE], 0, &bytes);
    lowering_request request = {.library = slang->handle,
                                .reflection = slang->reflection(job->requests[FOR_LAYOUT]),
                                .cuda = string_copy_length(job->files->memory, code, bytes),
                                .path = job->files->root->path,
                                .is_pass = job->desc->is_pass};
    return shader_lower(job->memory, &request, &job->result->takes, &job->result->kernel);
}

static void destroy_requests(const slang_library *slang, void *context) {
    translation *job = context;
    for (int goal = 0; goal < PURPOSE_COUNT; goal++) {
        if (job->requests[goal]) {
            slang->destroy_request(job->requests[goal]);
        }
    }
}

heddle_status shader_translate(arena *memory, const shader_desc *desc, shader_files *files,
                               translated_shader *result) {
    *result = (translated_shader){0};
    translation job = {.memory = memory, .desc = desc, .files = files, .result = result};
    heddle_status status = slang_use(files->memory, translate, destroy_requests, &job);
    if (job.warnings && desc->report) {
        diagnostics_log(desc->report, HEDDLE_LOG_INFO, "%s", job.warnings);
    }
    return status;
}
