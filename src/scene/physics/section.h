/* Reads physics properties, and notes each that is read, so that all the others can be reported. */
#ifndef SCENE_PHYSICS_SECTION_H
#define SCENE_PHYSICS_SECTION_H

#include "scene/physics/reader.h"

/* The properties of one schema on one prim. If the prim lacks the schema, they are fallbacks. */
typedef struct section {
    physics_reader *reader;
    physics_prim *at;
    const char *schema, *instance; /* each may be NULL */
    const char *prefix;            /* a "*" in it stands for the instance */
    bool is_applied;
} section;

/* Notes nothing. `instance` is NULL for a schema that is applied once. */
bool has_schema(const physics_prim *at, const char *schema, const char *instance);
/* The names under which a schema is applied. Notes nothing. */
string_list schema_instances(physics_reader *reader, const physics_prim *at, const char *schema);
/* With a NULL schema, the properties need none. */
section open_section(physics_reader *reader, physics_prim *at, const char *schema,
                     const char *prefix);
section open_instance(physics_reader *reader, physics_prim *at, const char *schema,
                      const char *instance, const char *prefix);
/* Nothing on the prim will be reported: it is switched off, or has a warning of its own. */
void pass_over(physics_prim *at);

/* The property's full name, until the next call on any section. */
const char *section_name(const section *from, const char *name);
/* NULL if it is absent, or if the schema is. */
const usd_property *section_property(const section *from, const char *name);
bool section_has(const section *from, const char *name);

typedef enum number_rule {
    ANY_NUMBER,
    NOT_NEGATIVE,
    ABOVE_ZERO,
    /* In these two, what is beyond SCENE_MAX_MAGNITUDE becomes infinite. */
    ANY_BOUND,
    BOUND_NOT_NEGATIVE
} number_rule;

double section_number(const section *from, const char *name, number_rule rule, double fallback);
/* A stiffness or damping, multiplied by `factor` and cut off at SCENE_MAX_MAGNITUDE. */
float section_gain(const section *from, const char *name, double factor);
/* Two bounds, each multiplied by `factor`. They must be in order. */
void section_limits(const section *from, const char *low, const char *high, double factor,
                    float *limits);
bool section_flag(const section *from, const char *name, bool fallback);
/* Zero if it has no value. */
vector3d section_vector(const section *from, const char *name, number_rule rule);
/* False, leaving the identity, if it has no value or is all zeros. */
bool section_rotation(const section *from, const char *name, matrix4 *rotation);
/* An array of finite numbers, or NULL. */
const usd_value *section_array(const section *from, const char *name);
/* The fallback if the array is NULL or too short. */
double array_number(const usd_value *array, size_t index, double fallback);
/* "" if it has no value. */
const char *section_text(const section *from, const char *name);
/* The position in `choices`, which ends with NULL; 0 if it has no value. */
int section_choice(const section *from, const char *name, const char *const *choices);
/* The prims that a relationship names. Other targets get a warning. */
physics_prim_list section_targets(const section *from, const char *name);
/* NULL if there is none. More than one, or a missing prim, is refused. */
physics_prim *section_target(const section *from, const char *name);

#endif
