/* Has exr.program.c decode a file, since tinyexr aborts, throws or loops on some damaged ones. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compile/compile.h"
#include "image/formats.h"

/* `exchange` holds the file, and gets the answer after it. */
static heddle_status run_program(const char *program, int exchange) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, exchange, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    const char *arguments[] = {program, NULL};
    pid_t child;
    int error = posix_spawn(&child, program, &files, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    if (error) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE, "%s cannot be run: %s", program, strerror(error));
    }
    /* A host that ignores SIGCHLD gets no exit status, so only the answer counts. */
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    return HEDDLE_OK;
}

static bool read_exactly(int exchange, size_t offset, void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t part = pread(exchange, (char *)data + done, bytes - done, (off_t)(offset + done));
        if (part <= 0) {
            return false;
        }
        done += (size_t)part;
    }
    return true;
}

static heddle_status ask_program(const char *program, int exchange, arena *memory, blob file,
                                 decoded_image *image) {
    if (exchange < 0 || !file_write_all(exchange, file.data, file.size)) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE, "%s cannot be given the file: %s", program,
                    strerror(errno));
    }
    TRY(run_program(program, exchange));
    exr_answer answer;
    if (!read_exactly(exchange, file.size, &answer, sizeof answer)) {
        return image_fail_damaged("EXR", "it cannot be decoded");
    }
    if (answer.problem[0]) {
        return FAIL(HEDDLE_ERROR_UNSUPPORTED, "%.*s", (int)sizeof answer.problem, answer.problem);
    }
    TRY(image_allocate(memory, answer.width, answer.height, PIXELS_FLOAT, image));
    return read_exactly(exchange, file.size + sizeof answer, image->pixels,
                        image->height * image_row_bytes(image))
               ? HEDDLE_OK
               : image_fail_damaged("EXR", "its pixels cannot be decoded");
}

heddle_status decode_exr(arena *memory, blob file, decoded_image *image) {
    const char *program = search_own_program(memory, "heddle-read-exr");
    if (!program) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE,
                    "it is an EXR file, and the program heddle-read-exr is not beside libheddle; "
                    "install tinyexr, and build Heddle anew");
    }
    int exchange = memfd_create("heddle-read-exr", MFD_CLOEXEC);
    heddle_status status = ask_program(program, exchange, memory, file, image);
    if (exchange >= 0) {
        close(exchange);
    }
    return status;
}
