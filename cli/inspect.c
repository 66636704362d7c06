/* heddle inspect: shows a scene's prims, and the tensors, passes and memory that it leads to. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "inspection.h"
#include "settings.h"

static const inspection_form *form_of(const options *chosen) {
    return chosen->json ? &json_form : chosen->dot ? &dot_form : &text_form;
}

/* Standard output is for the report alone. */
static void show_line(void *user, heddle_log_level level, const char *message) {
    const options *chosen = user;
    fflush(stdout);
    if (level >= HEDDLE_LOG_WARNING) {
        console_log(level, "%s", message);
    } else if (chosen->level == HEDDLE_LOG_VERBOSE) {
        fprintf(stderr, "heddle: %s\n", message);
    }
}

static void show_outline(void *chosen, const heddle_outline *outline) {
    form_of(chosen)->outline(chosen, outline);
}

static bool show_stage(const inspection_form *form, heddle_stage *stage) {
    heddle_stage_info info = {.struct_size = sizeof info};
    const char *const *paths;
    size_t count;
    if (heddle_stage_prims(stage, &paths, &count) != HEDDLE_OK ||
        heddle_stage_describe(stage, &info) != HEDDLE_OK) {
        return false;
    }
    form->stage(&info, count);
    for (size_t index = 0; index < count; index++) {
        heddle_prim_info prim = {.struct_size = sizeof prim};
        if (heddle_stage_describe_prim(stage, paths[index], &prim) != HEDDLE_OK) {
            return false;
        }
        form->prim(paths[index], &prim, index, count);
    }
    return true;
}

static bool show_scene(options *chosen, heddle_stage **stage) {
    const inspection_form *form = form_of(chosen);
    if (!edited_stage_open(chosen, stage)) {
        return false;
    }
    heddle_runtime_desc desc = edited_stage_describe_runtime(*stage, chosen);
    desc.log = show_line;
    desc.user = chosen;
    if ((form->stage && !show_stage(form, *stage)) ||
        heddle_inspect(&desc, show_outline, chosen) != HEDDLE_OK) {
        return FAIL("%s", heddle_last_error());
    }
    return true;
}

int command_inspect(char **arguments) {
    options chosen = options_default();
    chosen.is_inspecting = true;
    chosen.device = "cpu";
    if (!options_parse(arguments, &chosen)) {
        return EXIT_USAGE;
    }
    if (!chosen.subject || (chosen.json && chosen.dot)) {
        console_error("%s; write `heddle inspect SCENE [--json | --dot]`",
                      chosen.subject ? "both --json and --dot were given" : "no scene was named");
        return EXIT_USAGE;
    }
    const inspection_form *form = form_of(&chosen);
    if (form->start) {
        form->start(&chosen);
    }
    heddle_stage *stage = NULL;
    const char *error = show_scene(&chosen, &stage) ? NULL : console_last_error();
    if (form->finish) {
        form->finish(error);
    }
    bool is_written = fflush(stdout) == 0 && !ferror(stdout);
    if (!error && !is_written) {
        console_error("cannot write the report: %s", strerror(errno));
    }
    heddle_stage_close(stage);
    return !error && is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
