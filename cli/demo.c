/* heddle demo: runs a scene that is installed with the command. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "files.h"

enum { DEMO_ENVS = 4 };

/* Whether `name` is an example's folder. Not all of them hold a scene. */
static bool find_scene(const file_path *examples, const char *name, file_path *scene) {
    return name[0] && name[0] != '.' && !strchr(name, '/') &&
           snprintf(scene->text, sizeof scene->text, "%s/%s/scene.usda", examples->text, name) <
               (int)sizeof scene->text &&
           access(scene->text, F_OK) == 0;
}

static int refuse_name(const file_path *examples, const char *name) {
    char names[1024] = "";
    struct dirent **entries = NULL;
    int count = scandir(examples->text, &entries, NULL, alphasort);
    for (int index = 0; index < count; index++) {
        file_path scene;
        size_t length = strlen(names);
        if (find_scene(examples, entries[index]->d_name, &scene)) {
            snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                     entries[index]->d_name);
        }
        free(entries[index]);
    }
    free((void *)entries);
    if (!names[0]) {
        console_error("there are no demos in %s; install Heddle again", examples->text);
        return EXIT_FAILURE;
    }
    console_error("there is no demo '%s'; use one of: %s", name, names);
    return EXIT_USAGE;
}

int command_demo(char **arguments) {
    options chosen = options_default();
    chosen.envs = DEMO_ENVS;
    if (!options_parse(arguments, &chosen)) {
        return EXIT_USAGE;
    }
    const char *name = chosen.subject ? chosen.subject : "grayscale";
    file_path examples, scene;
    if (!path_find_shared(&examples, "examples")) {
        return EXIT_FAILURE;
    }
    if (!find_scene(&examples, name, &scene)) {
        return refuse_name(&examples, name);
    }
    chosen.subject = scene.text;
    return run_scene(&chosen);
}
