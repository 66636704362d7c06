/* --profile: where a frame's time goes on the device. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "session.h"

/* Steps further frames, which are not saved, and prints a table. Prints the error. */
bool profile_print(const session *current);

#endif
