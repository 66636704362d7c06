/* How a plan's arguments reach a generated entry: as words, and as the C++ that unpacks them. */
#ifndef COMPILE_USER_ARGUMENTS_H
#define COMPILE_USER_ARGUMENTS_H

#include "compile/user/entry.h"

/* Where an argument's words start; for the count of arguments, how many words there are. */
size_t argument_first_word(const entry_request *entry, int index);

/* ", char *heddle_port0, ...": a parameter for each resource that the plan passes. */
void append_port_parameters(text *code, const entry_request *entry);
/* The arguments for those, given heddle_words and heddle_env. */
void append_port_addresses(text *code, const entry_request *entry);

/* The argument's expression, given the ports, heddle_words, heddle_env and heddle_step. It is for
 * the parameter at `position` of a kernel whose address has the type `kernel_type`. */
void append_argument(text *code, const entry_request *entry, int index, const char *kernel_type,
                     int position);

#endif
