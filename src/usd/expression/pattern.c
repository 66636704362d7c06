/* Regular expressions, by the C library, within limits: it copies a subpattern for each repeat,
 * and backtracks on a back-reference. */
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "usd/expression/terms.h"
#include "usd/scene_path.h"

enum { PATTERN_LIMIT = 256, STRING_LIMIT = 1024, EXPANSION_LIMIT = 512, ANCHOR_LIMIT = 16 };

/* How many copies the repeat at `at` makes of what it follows; 1 if there is none. */
static size_t copies_at(const char *at) {
    if (*at != '{') {
        return *at == '+' ? 2 : 1;
    }
    char *rest;
    size_t copies = strtoul(at + 1, &rest, 10);
    size_t most = *rest == ',' ? strtoul(rest + 1, NULL, 10) : 0;
    copies = most > copies ? most : copies;
    return copies < EXPANSION_LIMIT ? copies + 1 : EXPANSION_LIMIT;
}

/* An upper bound on the size of the expanded pattern: a repeat that follows a group or another
 * repeat is taken to copy all that came before. */
static bool is_cheap(const char *pattern) {
    size_t size = 0;
    size_t anchors = 0;
    for (const char *at = pattern; *at && size <= EXPANSION_LIMIT; at++) {
        if (*at == '\\' && is_digit(at[1])) {
            return false;
        }
        anchors += *at == '^' || *at == '$' || (*at == '\\' && at[1] && strchr("bB<>`'", at[1]));
        bool copies_all = at > pattern && strchr(")}+*?", at[-1]);
        anchors *= copies_all ? copies_at(at) : 1;
        size = copies_all ? size * copies_at(at) + 1 : size + copies_at(at);
    }
    return size <= EXPANSION_LIMIT && anchors <= ANCHOR_LIMIT;
}

heddle_status pattern_matches(const char *pattern, const char *string, bool *found) {
    if (strlen(pattern) > PATTERN_LIMIT || strlen(string) > STRING_LIMIT || !is_cheap(pattern)) {
        return FAIL(HEDDLE_ERROR_SCENE,
                    "matches_regex is limited to strings of %d bytes, and patterns of %d with few "
                    "repeats and no back-references; simplify it",
                    STRING_LIMIT, PATTERN_LIMIT);
    }
    locale_t previous = plain_locale_enter();
    regex_t compiled;
    bool is_valid =
        pattern[0] && regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE) == 0;
    if (is_valid) {
        *found = regexec(&compiled, string, 0, NULL, 0) == 0;
        regfree(&compiled);
    }
    uselocale(previous);
    return is_valid ? HEDDLE_OK
                    : FAIL(HEDDLE_ERROR_SCENE, "\"%s\" is not a regular expression", pattern);
}
