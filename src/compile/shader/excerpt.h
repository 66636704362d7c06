/* The tokens of a shader's file around the place of a message. */
#ifndef COMPILE_SHADER_EXCERPT_H
#define COMPILE_SHADER_EXCERPT_H

#include "compile/fusion/tokens.h"
#include "compile/shader/messages.h"

typedef struct excerpt {
    /* Those outside directives. The first and the last are a TOKEN_END, which stops every walk. */
    ARRAY(token) tokens;
    const token *place;
} excerpt;

/* With no place. */
excerpt excerpt_of_text(arena *memory, const char *source);
excerpt excerpt_of_file(arena *memory, const shader_file *file);
/* Its place is NULL if the message points into a macro, or a #line may have moved it. */
excerpt excerpt_of_message(arena *memory, const slang_message *message);

/* How often the user's files declare a function of this name, as they were written. */
int excerpt_declarations(const shader_files *files, token name);

/* The bracket that pairs with this one, or a TOKEN_END. Any other token is its own partner. */
const token *excerpt_partner(const token *bracket);
/* The opening bracket that `inner` lies directly within, or a TOKEN_END. */
const token *excerpt_opener(const token *inner);
/* The first token of the declaration or statement that has `inner` outside all brackets. */
const token *excerpt_statement(const token *inner);
/* The comma, semicolon or closing bracket that ends the expression which goes on from `inner`. */
const token *excerpt_end(const token *inner);

#endif
