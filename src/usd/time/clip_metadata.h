/* Composes a prim's `clips` and `clipSets` metadata. */
#ifndef USD_TIME_CLIP_METADATA_H
#define USD_TIME_CLIP_METADATA_H

#include "usd/compose/site.h"

typedef enum clip_key {
    CLIP_ASSET_PATHS,
    CLIP_PRIM_PATH,
    CLIP_ACTIVE,
    CLIP_TIMES,
    CLIP_MANIFEST,
    CLIP_INTERPOLATE_MISSING,
    CLIP_TEMPLATE,
    CLIP_TEMPLATE_START,
    CLIP_TEMPLATE_END,
    CLIP_TEMPLATE_STRIDE,
    CLIP_TEMPLATE_ACTIVE_OFFSET,
    CLIP_KEY_COUNT
} clip_key;

/* The strongest opinion on one key. */
typedef struct clip_setting {
    const usd_value *value; /* NULL if it is unauthored, or not of the key's type */
    usd_place place;        /* its file is NULL if it is unauthored */
    const site *at;
    size_t layer;
} clip_setting;

typedef struct clip_definition {
    const char *name;
    usd_place place;
    clip_setting settings[CLIP_KEY_COUNT];
    /* The strongest layer that names the clips' files, which gives the clips their strength. */
    const site *anchor;
    size_t layer;
} clip_definition;

typedef ARRAY(clip_definition *) clip_definitions;

const char *clip_key_name(clip_key key);

/* The sets that name files, strongest first, in the composer's working memory. */
MUST_CHECK heddle_status clip_metadata_compose(composer *state, const char *prim_path,
                                               const site_list *sites, clip_definitions *result);

#endif
