/* How a host gives Heddle the assets that are neither files nor inside packages. */
#ifndef HEDDLE_RESOLVER_H
#define HEDDLE_RESOLVER_H

#include <stddef.h>

#include <heddle/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A resolver's answer. It arrives zeroed. Heddle is done with what it points to before it calls the
 * resolver again or returns to the host. */
typedef struct heddle_asset {
    const char *file;    /* a local file that holds the asset; or NULL, and then: */
    const void *data;    /* its bytes */
    size_t size;         /* of `data` */
    const char *problem; /* with a failure, for the message; may be NULL */
} heddle_asset;

/* Called for each URI that is read and whose scheme is not `file:`, on the thread that called
 * Heddle. Relative paths inside the asset arrive joined to its URI. It must not call back into the
 * same stage or runtime. */
typedef heddle_status (*heddle_resolver)(void *user, const char *uri, heddle_asset *asset);

#ifdef __cplusplus
}
#endif
#endif
