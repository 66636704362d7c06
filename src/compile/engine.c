#include "compile/engine.h"

#include "compile/build.h"

heddle_status engine_compile(arena *memory, const engine_kernel *kernel, int architecture,
                             diagnostics *report, blob *binary) {
    build_request request = {
        .architecture = architecture,
        .label = kernel->file,
        .source = string_format(memory, "%s\n#include \"%s\"\n",
                                kernel->definitions ? kernel->definitions : "", kernel->file),
        .headers = kernel->files,
        .included = "",
        .is_engine = true,
    };
    build_output output;
    TRY(build(memory, &request, report, &output));
    *binary = output.code;
    return HEDDLE_OK;
}
