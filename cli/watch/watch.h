/* --watch: writing the frames again after each edit. */
#ifndef CLI_WATCH_WATCH_H
#define CLI_WATCH_WATCH_H

#include "options.h"

/* Goes on until a signal stops it. Returns the exit status. */
int watch_scene(const options *chosen);

#endif
