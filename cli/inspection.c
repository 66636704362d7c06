/* What the forms share. */
#include "inspection.h"

#include <inttypes.h>
#include <stdio.h>

#include "formats/numbers.h"

void print_dtype(DLDataType dtype) {
    fputs(name_dtype(dtype).text, stdout);
}

void print_shape(const heddle_outline_tensor *tensor) {
    putchar('[');
    for (size_t axis = 0; axis < tensor->rank; axis++) {
        printf("%s%" PRId64, axis ? ", " : "", tensor->shape[axis]);
    }
    putchar(']');
}

bool are_of_one_composite(const heddle_outline_tensor *left, const heddle_outline_tensor *right) {
    return left->composite && right->composite && strcmp(left->composite, right->composite) == 0;
}

/* Returns the character's length, or 0 if it is not well formed. */
static int decode(const unsigned char *bytes, unsigned *code) {
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = bytes[0] < 0x80   ? 1
                 : bytes[0] < 0xC0 ? 0
                 : bytes[0] < 0xE0 ? 2
                                   : 3 + (bytes[0] >= 0xF0);
    *code = length == 1 ? bytes[0] : bytes[0] & (0xFFU >> (unsigned)length);
    for (int index = 1; index < length; index++) {
        if ((bytes[index] & 0xC0U) != 0x80) {
            return 0;
        }
        *code = *code << 6U | (bytes[index] & 0x3FU);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

void print_escaped(FILE *stream, const char *string, void (*escape)(FILE *stream, unsigned code)) {
    while (*string) {
        unsigned code;
        int length = decode((const unsigned char *)string, &code);
        if (!length) {
            fputs("\xEF\xBF\xBD", stream);
        } else if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == '"' || code == '\\') {
            escape(stream, code);
        } else {
            fwrite(string, 1, (size_t)length, stream);
        }
        string += length ? length : 1;
    }
}

static void escape_control(FILE *stream, unsigned code) {
    if (code == '"' || code == '\\') {
        fputc((int)code, stream);
    } else {
        fprintf(stream, "\\x%02x", code);
    }
}

void print_for_terminal(const char *name) {
    print_escaped(stdout, name, escape_control);
}
