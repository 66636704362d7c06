/* --feed: files in place of the renderer's images. Failures print the command's error. */
#ifndef CLI_FEED_FEEDS_H
#define CLI_FEED_FEEDS_H

#include "formats/array_file.h"
#include "options.h"

typedef struct feed_set {
    const options *chosen;
    array_file *files; /* one for each of chosen->feeds */
} feed_set;

/* Needs `chosen`. Free the set even if this fails. */
bool feeds_read(feed_set *set);
void feeds_free(feed_set *set);

/* Gives a product the size of the pictures that feed it, if then nothing of it is rendered. */
bool feeds_lend_sizes(const feed_set *set, heddle_stage *stage);

bool feeds_apply(feed_set *set, heddle_stage *stage, heddle_runtime *runtime);

/* Whether a RenderVar's tensor goes by the name `given`. */
bool feed_names(const char *given, const char *tensor);

/* Whether some --feed names it. */
bool is_fed(const options *chosen, const char *tensor);

/* ---- arrays.c ---- */

typedef struct shape_text {
    char text[256];
} shape_text;

/* Such as "4, 64, 64". */
shape_text describe_shape(const int64_t *shape, int rank);
bool feed_array(const array_file *file, heddle_runtime *runtime, const heddle_tensor_info *target);

#endif
