#include "compile/host/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* These would change the output behind the cache's back, or load the host's tools into the
 * compiler. The first two are replaced. */
static const char *const dropped_variables[] = {
    "LC_ALL=", "TMPDIR=", "LD_PRELOAD=", "CPATH=", "CPLUS_INCLUDE_PATH=", "DEPENDENCIES_OUTPUT="};

static string_list make_environment(arena *memory, const char *folder) {
    string_list variables = {0};
    for (char **variable = environ; variable && *variable; variable++) {
        bool is_dropped = false;
        for (size_t index = 0; index < COUNT_OF(dropped_variables); index++) {
            is_dropped |= string_starts_with(*variable, dropped_variables[index]);
        }
        if (!is_dropped) {
            ARRAY_PUSH(memory, &variables, *variable);
        }
    }
    ARRAY_PUSH(memory, &variables, "LC_ALL=C");
    ARRAY_PUSH(memory, &variables, string_format(memory, "TMPDIR=%s", folder));
    ARRAY_PUSH(memory, &variables, NULL);
    return variables;
}

/* Returns 0 or an error number. */
static int spawn(string_list arguments, string_list environment, const char *log, pid_t *child) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);

    /* A compiler waits for children of its own, which it cannot do with SIGCHLD ignored. */
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawn(child, arguments.items[0], &files, &attributes,
                            (char *const *)arguments.items, (char *const *)environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

heddle_status process_run(arena *memory, string_list arguments, const char *folder,
                          process_result *result) {
    const char *log = path_resolve(memory, folder, "log");
    ARRAY_PUSH(memory, &arguments, NULL);
    pid_t child = 0;
    int error = spawn(arguments, make_environment(memory, folder), log, &child);
    if (error) {
        return FAIL(HEDDLE_ERROR_UNAVAILABLE, "cannot run the C++ compiler %s: %s",
                    arguments.items[0], strerror(error));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    blob printed;
    TRY(file_read(memory, log, &printed));
    *result = (process_result){status != 0, printed.data};
    return HEDDLE_OK;
}
