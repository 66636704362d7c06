#include "compile/engine.h"

build_request engine_request(arena *memory, const engine_kernel *kernel, int architecture) {
    return (build_request){
        .architecture = architecture,
        .label = kernel->file,
        .source = string_format(memory, "%s\n#include \"%s\"\n",
                                kernel->definitions ? kernel->definitions : "", kernel->file),
        .headers = kernel->files,
        .included = "",
        .is_engine = true,
    };
}
