/* heddle check: reports every problem of a scene, and runs no kernel. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "inspection.h"
#include "settings.h"

typedef struct tally {
    const options *chosen;
    size_t errors, warnings;
} tally;

static void show_problem(void *user, const heddle_problem *problem) {
    tally *found = user;
    bool is_error = problem->status != HEDDLE_OK;
    if (found->chosen->json) {
        printf("%s\n  {\"severity\": \"%s\"", found->errors + found->warnings ? "," : "",
               is_error ? "error" : "warning");
        print_json_string(", \"status\": ", is_error ? heddle_status_name(problem->status) : NULL);
        print_json_string(", \"message\": ", problem->message);
        putchar('}');
    } else if (is_error) {
        console_error("%s", problem->message);
    } else {
        console_log(HEDDLE_LOG_WARNING, "%s", problem->message);
    }
    ++*(is_error ? &found->errors : &found->warnings);
}

/* Standard output is for the report alone. */
static void show_line(void *user, heddle_log_level level, const char *message) {
    const options *chosen = user;
    if (level >= chosen->level) {
        fprintf(stderr, "heddle: %s\n", message);
    }
}

static bool check_scene(options *chosen, tally *found) {
    heddle_runtime_desc desc = options_describe_runtime(chosen);
    heddle_stage *stage = NULL;
    if (chosen->settings.count) {
        if (!edited_stage_open(chosen, &stage)) {
            heddle_stage_close(stage);
            heddle_problem refusal = {sizeof refusal, HEDDLE_ERROR_ARGUMENT, console_last_error()};
            if (chosen->json) {
                show_problem(found, &refusal);
            }
            found->errors = 1; /* which has been printed */
            return false;
        }
        desc = edited_stage_describe_runtime(stage, chosen);
    }
    desc.log = show_line;
    desc.user = chosen;
    heddle_status status = heddle_check(&desc, show_problem, found);
    if (status != HEDDLE_OK && status != HEDDLE_ERROR_STRICT && found->errors == 0) {
        show_problem(found, &(heddle_problem){sizeof(heddle_problem), status, heddle_last_error()});
    }
    heddle_stage_close(stage);
    return status == HEDDLE_OK;
}

static void show_verdict(const tally *found, bool has_passed) {
    if (found->chosen->json) {
        printf("],\n \"errors\": %zu, \"warnings\": %zu, \"ok\": %s}\n", found->errors,
               found->warnings, has_passed ? "true" : "false");
    } else if (found->chosen->level < HEDDLE_LOG_WARNING) {
        print_for_terminal(found->chosen->subject);
        printf(": %zu error%s, %zu warning%s\n", found->errors, found->errors == 1 ? "" : "s",
               found->warnings, found->warnings == 1 ? "" : "s");
    }
}

int command_check(char **arguments) {
    options chosen = options_default();
    chosen.is_inspecting = true;
    if (!options_parse(arguments, &chosen)) {
        return EXIT_USAGE;
    }
    if (!chosen.subject || chosen.dot) {
        console_error("%s; write `heddle check SCENE [--strict] [--json]`",
                      chosen.subject ? "--dot is for inspect" : "no scene was named");
        return EXIT_USAGE;
    }
    if (chosen.json) {
        print_json_string("{\"scene\": ", chosen.subject);
        printf(", \"problems\": [");
    }
    tally found = {.chosen = &chosen};
    bool has_passed = check_scene(&chosen, &found);
    show_verdict(&found, has_passed);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        console_error("cannot write the report: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
