#include "compile/build.h"

#include <inttypes.h>
#include <string.h>

#include "compile/cache.h"
#include "compile/host.h"
#include "compile/nvrtc.h"

/* Raise this with any change to the options that nvrtc.c passes, or to the cached value. */
enum { RECIPE_REVISION = 1 };

typedef struct toolchain {
    const nvrtc_library *nvrtc; /* NULL for the host */
    host_compiler host;
} toolchain;

static void append_header_hashes(text *key, const embedded_file *files) {
    for (; files->name; files++) {
        text_append(key, "%016" PRIx64 " ", hash_bytes(files->text, strlen(files->text)));
    }
}

static blob make_key(arena *memory, const toolchain *tools, const build_request *request) {
    text key = {.memory = memory};
    text_append(&key, "%d\n%s\narchitecture %d engine %d probe %d\n", RECIPE_REVISION,
                tools->nvrtc ? tools->nvrtc->identity : tools->host.identity, request->architecture,
                request->is_engine, request->is_probe);
    append_header_hashes(&key, device_embedded_files);
    append_header_hashes(&key, request->headers);
    text_append(&key, "\n%zu\n%s%s", strlen(request->source), request->source, request->included);
    return (blob){key.data, key.length};
}

/* With line information, NVRTC copies file names into its PTX without escaping them. */
static bool is_plain_path(const char *path) {
    return !path || !strpbrk(path, "\"\\\n\r");
}

static heddle_status run_compiler(arena *memory, const toolchain *tools,
                                  const build_request *request, build_output *output) {
    *output = (build_output){0};
    if (tools->nvrtc) {
        nvrtc_request job = {.source = request->source,
                             .headers = request->headers,
                             .include_folder = request->include_folder,
                             .architecture = request->architecture,
                             .is_engine = request->is_engine,
                             .wants_line_info = !request->is_probe &&
                                                is_plain_path(request->label) &&
                                                is_plain_path(request->include_folder),
                             .wants_ptx = request->is_probe};
        return nvrtc_compile(memory, tools->nvrtc, &job, &output->code);
    }
    host_request job = {.source = request->source,
                        .include_folder = request->include_folder,
                        .quick = request->is_probe};
    host_output compiled;
    TRY(host_compile(memory, &tools->host, &job, &compiled));
    *output = (build_output){compiled.library, compiled.has_mutable_globals};
    return HEDDLE_OK;
}

/* A cached value is the code, then one byte for has_mutable_globals. */
static bool load_output(arena *memory, blob key, build_output *output) {
    blob value;
    if (!cache_load(memory, key, &value) || value.size == 0) {
        return false;
    }
    size_t bytes = value.size - 1;
    *output = (build_output){{string_copy_length(memory, value.data, bytes), bytes},
                             value.data[bytes] != 0};
    return true;
}

static void store_output(arena *memory, blob key, const build_output *output, diagnostics *report) {
    text value = {.memory = memory};
    text_append_bytes(&value, output->code.data, output->code.size);
    text_append_bytes(&value, &output->has_mutable_globals, 1);
    cache_store(key, (blob){value.data, value.length}, report);
}

heddle_status build(arena *memory, const build_request *request, diagnostics *report,
                    build_output *output) {
    toolchain tools = {0};
    TRY(request->architecture == ARCHITECTURE_HOST ? host_compiler_find(memory, &tools.host)
                                                   : nvrtc_library_load(&tools.nvrtc));
    blob key = request->included ? make_key(memory, &tools, request) : (blob){0};
    if (key.data && load_output(memory, key, output)) {
        return HEDDLE_OK;
    }
    TRY(diagnostics_progress(report, "%s %s", request->is_probe ? "checking" : "compiling",
                             request->label));
    TRY(run_compiler(memory, &tools, request, output));
    if (request->check_included) {
        TRY(request->check_included(memory, request->context));
    }
    if (key.data) {
        store_output(memory, key, output, report);
    }
    return HEDDLE_OK;
}
