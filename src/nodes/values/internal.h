/* What the files of this folder share. */
#ifndef NODES_VALUES_INTERNAL_H
#define NODES_VALUES_INTERNAL_H

#include "nodes/values/inputs.h"

/* What has been set at one path. It keeps its address as long as the live scene. */
typedef struct setting {
    const char *path;
    const usd_value *value; /* NULL until it is set */
    blob contents;          /* of an asset */
    arena memory;           /* holds those two, and nothing older */
} setting;

struct live_scene {
    frame *owner;
    const scene *model;
    arena memory;
    string_map settings; /* by path, with inputs:X for a Shader's params:X */
    ARRAY(setting *) all_settings;
    ARRAY(node_values *) nodes;
    uint64_t edits; /* counts the changes; it gives value-inputs their versions */
};

/* An attribute as the stage has it. */
typedef struct attribute {
    const usd_prim *prim;
    const char *name;
    const char *type;
    const usd_property *property; /* NULL if only a schema defines it */
    const usd_value *authored;    /* at the start time; may be NULL, like the next */
    const usd_value *fallback;
    setting *set;
} attribute;

/* An attribute, then the one that it is connected to, and so on. */
typedef ARRAY(attribute) attribute_chain;

typedef struct input_link {
    attribute_chain chain;
    const attribute *source; /* in the chain: what gives the value */
    arena memory;            /* holds a value that was converted, and an authored asset */
} input_link;

struct node_values {
    live_scene *live;
    const usd_prim *prim;
    const scene_product *product;
    script_value_input *inputs; /* [count], like the links */
    input_link *links;
    size_t count;
    uint64_t planned_edits; /* those of the live scene at the latest call */
    arena memory;
};

/* ---- attributes.c ---- */

/* "X" of inputs:X and params:X; else NULL. */
const char *input_name_of(const char *name);
/* Made at the first request. */
setting *setting_of(live_scene *live, const usd_prim *prim, const char *name);
/* NULL if nothing has asked for it. */
setting *setting_find(const live_scene *live, const usd_prim *prim, const char *name);
/* False if the prim has no such attribute. It leaves `set` NULL. */
bool attribute_find(arena *memory, const usd_prim *prim, const char *name, attribute *found);
/* Adds what the chain's last attribute is connected to, up to an attribute that is not connected.
 * `*dangling` becomes a target that does not exist or can hold no value; or else NULL. */
MUST_CHECK heddle_status chain_follow(live_scene *live, arena *memory, attribute_chain *chain,
                                      const char **dangling);
/* The last attribute that has a value, or else a fallback; NULL if none has either. */
const attribute *chain_source(const attribute_chain *chain);
/* At the start time. */
const usd_value *attribute_value(const attribute *source);

/* ---- inputs.c ---- */

/* `*value` as the type `type`, which it must fit. */
MUST_CHECK heddle_status value_as_type(const usd_prim *prim, arena *memory, const char *type,
                                       const usd_value **value);
/* Brings up to date every input whose chain holds the setting. */
MUST_CHECK heddle_status inputs_follow(live_scene *live, const setting *changed);

#endif
