#include "compile/host/messages.h"

#include <string.h>

enum { REPORTED_LINES = 40 };

static bool is_noise(const char *line) {
    static const char *const fragments[] = {
        "compilation terminated",  " error generated.",  " errors generated.",
        "too many errors emitted", "ld returned 1 exit", "linker command failed",
        ": in function `",         ": At global scope:", "more undefined references"};
    for (size_t index = 0; index < COUNT_OF(fragments); index++) {
        if (strstr(line, fragments[index])) {
            return true;
        }
    }
    return false;
}

static void append_without(text *message, const char *line, const char *unwanted) {
    for (const char *found = strstr(line, unwanted); found; found = strstr(line, unwanted)) {
        text_append_bytes(message, line, (size_t)(found - line));
        line = found + strlen(unwanted);
    }
    text_append(message, "%s", line);
}

/* Quoted source and the rest of an include chain. Clang does not indent its quotes. */
static bool continues_previous(const char *line) {
    return line[0] == ' ' || !strstr(line, ": ");
}

const char *messages_trim(arena *memory, const char *log, const char *folder) {
    const char *prefix = string_format(memory, "%s/", folder);
    text message = {.memory = memory};
    text_append(&message, "%s", "");
    int lines = 0;
    bool is_hidden = false;
    char *rest = NULL;
    for (char *line = strtok_r(string_copy(memory, log), "\n", &rest);
         line && lines < REPORTED_LINES; line = strtok_r(NULL, "\n", &rest)) {
        /* Notes about the preludes, such as each overload of min(), bury the error. */
        bool is_ours = strstr(line, prefix) || string_starts_with(line, "<scratch space>");
        bool is_aside = is_ours && !strstr(line, "error: ") && !strstr(line, "undefined ");
        if (is_aside || !continues_previous(line)) {
            is_hidden = is_aside;
        }
        /* The linker names each use of an undefined function; the first is enough. */
        const char *undefined = strstr(line, "undefined reference");
        bool is_repeat = undefined && strstr(message.data, undefined);
        if (!is_hidden && !is_repeat && !is_noise(line)) {
            text_append(&message, "%s", lines++ ? "\n" : "");
            append_without(&message, line, prefix);
        }
    }
    return message.data;
}
