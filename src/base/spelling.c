#include "base/spelling.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* In UTF-8, the capitals from À to Þ follow the byte 0xC3; × lies among them. */
static char lower_at(const char *string, size_t index) {
    unsigned char byte = (unsigned char)string[index];
    bool is_accented =
        index > 0 && string[index - 1] == '\xC3' && byte >= 0x80 && byte <= 0x9E && byte != 0x97;
    return (char)(is_accented || (byte >= 'A' && byte <= 'Z') ? byte + ('a' - 'A') : byte);
}

char *string_lower(arena *memory, const char *string) {
    char *lower = string_copy(memory, string);
    for (size_t index = 0; string[index]; index++) {
        lower[index] = lower_at(string, index);
    }
    return lower;
}

bool string_equal_in_any_case(const char *left, const char *right) {
    size_t index = 0;
    while (left[index] && lower_at(left, index) == lower_at(right, index)) {
        index++;
    }
    return !left[index] && !right[index];
}

/* `name` is the last element of `path`. Both cases of a letter take equally many bytes. */
static bool respell_name(const char *path, char *name) {
    char folder_path[PATH_MAX];
    snprintf(folder_path, sizeof folder_path, "%.*s.", (int)(name - path), path);
    DIR *folder = opendir(folder_path);
    if (!folder) {
        return false;
    }
    const struct dirent *entry = readdir(folder);
    while (entry && !string_equal_in_any_case(entry->d_name, name)) {
        entry = readdir(folder);
    }
    bool is_found = entry != NULL;
    if (is_found) {
        memcpy(name, entry->d_name, strlen(name) + 1);
    }
    closedir(folder);
    return is_found && access(path, F_OK) == 0;
}

const char *path_respell(arena *memory, const char *path) {
    char *spelt = string_copy(memory, path);
    for (char *name = spelt + strspn(spelt, "/"); *name; name += strspn(name, "/")) {
        char *end = name + strcspn(name, "/");
        char separator = *end;
        *end = '\0';
        if (access(spelt, F_OK) != 0 && !respell_name(spelt, name)) {
            return NULL;
        }
        *end = separator;
        name = end;
    }
    return spelt;
}

heddle_status fail_misspelt(const char *written, const char *existing) {
    return FAIL(HEDDLE_ERROR_NOT_FOUND,
                "%s does not exist, but %s does; letter case matters, so correct the spelling",
                written, existing);
}
