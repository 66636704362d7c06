/* heddle new: writes a working node, a scene and a test, from the installed templates. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "files.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_LETTERS LETTERS "0123456789_-"

enum { NAME_LIMIT = 64, TEMPLATE_LIMIT = 16384 };

/* The words of the templates that are replaced. */
enum { WORD_FILE, WORD_SOURCE, WORD_PRIM, WORD_KERNEL, WORD_ANNOTATIONS, WORD_COUNT };
static const char *const words[WORD_COUNT] = {"NODE_FILE", "NODE_SOURCE", "NODE_PRIM",
                                              "NODE_KERNEL", "NODE_ANNOTATIONS"};

/* A written file's name is `start`, then the node's name if there is an `end`, then that. */
typedef struct part {
    const char *template, *start, *end, *purpose;
} part;

enum { LANGUAGE_PARTS = 2, PART_COUNT = 6 };

typedef struct language {
    const char *name;
    part parts[LANGUAGE_PARTS];
} language;

static const language languages[] = {
    {"cuda",
     {{"node.cu", "", ".cu", "the kernel"}, {"node.cu.lua", "", ".cu.lua", "its launch script"}}},
    {"slang",
     {{"node.slang", "", ".slang", "the shader"},
      {"node.slang.lua", "", ".slang.lua", "its launch script"}}}};

static const part common_parts[PART_COUNT - LANGUAGE_PARTS] = {
    {"node.usda", "", ".usda", "its inputs and outputs"},
    {"scene.usda", "scene.usda", NULL, "a scene that uses it"},
    {"test_node.py", "test_", ".py", "a unit test"},
    {"luarc.json", ".luarc.json", NULL, "completion in editors, for the script"}};

typedef struct project {
    const language *written_in;
    file_path folder, templates;
    file_path meanings[WORD_COUNT];
    file_path files[PART_COUNT];
} project;

static const part *part_at(const project *plan, size_t index) {
    return index < LANGUAGE_PARTS ? &plan->written_in->parts[index]
                                  : &common_parts[index - LANGUAGE_PARTS];
}

/* ---- Names ---- */

static bool check_name(const char *name) {
    size_t length = strlen(name);
    if (!strspn(name, LETTERS) || strspn(name, NAME_LETTERS) < length || length > NAME_LIMIT) {
        return FAIL("a node cannot be named '%s'; start with a letter, and use up to %d ASCII "
                    "letters, digits, _ and -",
                    name, NAME_LIMIT);
    }
    return strcasecmp(name, "scene") != 0 ||
           FAIL("a node cannot be named '%s', since scene.usda is the scene; choose another name",
                name);
}

/* The kernel's suffix keeps it clear of keywords, and of CUDA's and Lua's own names. */
static bool choose_names(const char *name, project *plan) {
    char identifier[NAME_LIMIT + 1] = "", lower[2 * NAME_LIMIT + 1] = "";
    for (size_t index = 0, length = 0; name[index]; index++) {
        unsigned char letter = name[index] == '-' ? '_' : name[index];
        identifier[index] = (char)letter;
        if (index && isupper(letter) && islower((unsigned char)name[index - 1])) {
            lower[length++] = '_';
        }
        lower[length++] = (char)tolower(letter);
    }
    bool is_render_var = strcmp(name, "LdrColor") == 0 || strcmp(name, "Result") == 0;
    bool is_taken = strcmp(lower, "heddle") == 0; /* by the code that calls a kernel */
    return path_format(&plan->meanings[WORD_FILE], "%s", name) &&
           path_format(&plan->meanings[WORD_SOURCE], "%s%s", name, part_at(plan, 0)->end) &&
           path_format(&plan->meanings[WORD_PRIM], "%s%s", identifier,
                       is_render_var ? "Node" : "") &&
           path_format(&plan->meanings[WORD_KERNEL], "%s%s_kernel", lower, is_taken ? "_node" : "");
}

/* As the inside of a JSON string. */
static bool find_annotations(file_path *escaped) {
    file_path folder;
    if (!path_find_shared(&folder, "lua")) {
        return false;
    }
    size_t length = 0;
    for (const char *next = folder.text; *next; next++) {
        if (length + sizeof "\\u0000" > sizeof escaped->text) {
            return FAIL("the path %.200s... is too long; install Heddle elsewhere", folder.text);
        }
        bool is_plain = (unsigned char)*next >= ' ' && *next != '"' && *next != '\\';
        length +=
            snprintf(escaped->text + length, sizeof "\\u0000", is_plain ? "%c" : "\\u%04x", *next);
    }
    return true;
}

static bool name_files(project *plan) {
    for (size_t index = 0; index < PART_COUNT; index++) {
        const char *end = part_at(plan, index)->end;
        struct stat facts;
        if (!path_format(&plan->files[index], "%s/%s%s%s", plan->folder.text,
                         part_at(plan, index)->start, end ? plan->meanings[WORD_FILE].text : "",
                         end ? end : "")) {
            return false;
        }
        if (lstat(plan->files[index].text, &facts) == 0) {
            return FAIL("%s exists, so nothing was written; choose another name, or remove it",
                        plan->files[index].text);
        }
    }
    return true;
}

/* ---- Writing ---- */

static bool read_template(const project *plan, const char *name, char text[TEMPLATE_LIMIT]) {
    file_path path;
    if (!path_format(&path, "%s/%s", plan->templates.text, name)) {
        return false;
    }
    FILE *stream = fopen(path.text, "rbe");
    size_t length = stream ? fread(text, 1, TEMPLATE_LIMIT, stream) : 0;
    if (stream) {
        fclose(stream);
    }
    if (length == 0 || length == TEMPLATE_LIMIT) {
        return FAIL("cannot read the template %s; install Heddle again", path.text);
    }
    text[length] = '\0';
    return true;
}

static void fill_in(const project *plan, const char *text, FILE *stream) {
    while (*text) {
        int word = 0;
        while (word < WORD_COUNT && !starts_with(text, words[word])) {
            word++;
        }
        if (word < WORD_COUNT) {
            fputs(plan->meanings[word].text, stream);
            text += strlen(words[word]);
        } else {
            fputc(*text++, stream);
        }
    }
}

static bool write_part(const project *plan, size_t index) {
    char text[TEMPLATE_LIMIT];
    const char *path = plan->files[index].text;
    if (!read_template(plan, part_at(plan, index)->template, text)) {
        return false;
    }
    folders_make_for(path);
    FILE *stream = fopen(path, "wbxe");
    if (stream) {
        fill_in(plan, text, stream);
    }
    bool is_written = stream && !ferror(stream);
    is_written = stream && fclose(stream) == 0 && is_written;
    int reason = errno;
    if (stream && !is_written) {
        unlink(path);
    }
    return is_written || FAIL("cannot write %s: %s; choose another folder", path, strerror(reason));
}

/* Writes all the files, or none. */
static bool write_parts(const project *plan) {
    bool had_folder = access(plan->folder.text, F_OK) == 0;
    size_t written = 0;
    while (written < PART_COUNT && write_part(plan, written)) {
        written++;
    }
    if (written == PART_COUNT) {
        return true;
    }
    while (written > 0) {
        unlink(plan->files[--written].text);
    }
    if (!had_folder) {
        rmdir(plan->folder.text);
    }
    return false;
}

static void print_for_shell(const char *path) {
    const char *quote = path[strspn(path, NAME_LETTERS "./")] ? "'" : "";
    printf("%s%s", path[0] == '-' ? "./" : "", quote);
    for (; *path; path++) {
        printf(*path == '\'' ? "'\\%c'" : "%c", *path);
    }
    fputs(quote, stdout);
}

static void print_next_steps(const project *plan) {
    int width = (int)(strlen(plan->meanings[WORD_FILE].text) + strlen(".luarc.json"));
    printf("Wrote, in %s:\n", plan->folder.text);
    for (size_t index = 0; index < PART_COUNT; index++) {
        printf("  %-*s %s\n", width, last_name(plan->files[index].text),
               part_at(plan, index)->purpose);
    }
    fputs("\nNext:\n  cd ", stdout);
    print_for_shell(plan->folder.text);
    puts("\n  heddle run scene.usda --watch   # writes out/View/Result.0000.png after each edit\n"
         "  heddle check scene.usda\n"
         "  python -m pytest");
}

static bool choose_language(const char *name, project *plan) {
    for (size_t index = 0; name && index < COUNT_OF(languages); index++) {
        if (strcmp(name, languages[index].name) == 0) {
            plan->written_in = &languages[index];
            return true;
        }
    }
    return FAIL("--language takes cuda or slang; write, say, `heddle new Blur --language slang`");
}

/* Gives the node's folder; or NULL, after an error. */
static const char *read_arguments(char **arguments, project *plan) {
    const char *folder = NULL;
    bool has_dashes = false, is_wrong = false;
    for (; *arguments && !is_wrong; arguments++) {
        const char *next = *arguments;
        if (has_dashes || next[0] != '-') {
            is_wrong = folder != NULL;
            folder = next;
        } else if (strcmp(next, "--") == 0) {
            has_dashes = true;
        } else if (strcmp(next, "--language") == 0 || starts_with(next, "--language=")) {
            if (!choose_language(strchr(next, '=') ? strchr(next, '=') + 1 : *++arguments, plan)) {
                return NULL;
            }
        } else {
            is_wrong = true;
        }
    }
    if (!folder || is_wrong) {
        console_error("`heddle new` takes one name, and no option but --language; write, say, "
                      "`heddle new Blur`");
        return NULL;
    }
    return folder;
}

int command_new(char **arguments) {
    project plan = {.written_in = languages};
    const char *folder = read_arguments(arguments, &plan);
    if (!folder) {
        return EXIT_USAGE;
    }
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/') {
        length--;
    }
    if (!path_format(&plan.folder, "%.*s", (int)length, folder) ||
        !check_name(last_name(plan.folder.text))) {
        return EXIT_USAGE;
    }
    if (!choose_names(last_name(plan.folder.text), &plan) ||
        !find_annotations(&plan.meanings[WORD_ANNOTATIONS]) ||
        !path_find_shared(&plan.templates, "templates") || !name_files(&plan) ||
        !write_parts(&plan)) {
        return EXIT_FAILURE;
    }
    print_next_steps(&plan);
    return EXIT_SUCCESS;
}
