/* One node's value-inputs, kept up to date, and the calls of its script. */
#ifndef NODES_VALUES_INPUTS_H
#define NODES_VALUES_INPUTS_H

#include "nodes/script/script.h"
#include "nodes/values/values.h"

typedef struct node_values node_values;

/* Follows the connections of `desc->values` and loads their assets. It then points those, and
 * `desc->host`, at copies that it keeps up to date. Close `*opened` even if this fails. */
MUST_CHECK heddle_status node_values_open(live_scene *live, const usd_prim *prim,
                                          const scene_product *product, script_desc *desc,
                                          node_values **opened);
/* Accepts NULL. */
void node_values_close(node_values *self);

/* [the definition's values], as they now are. */
const script_value_input *node_values_inputs(const node_values *self);

/* Plans a frame, as script_call does. With `has_plan`, `result` holds a plan that no frame has
 * used, which stays unless something that the script can see has changed. */
MUST_CHECK heddle_status node_values_plan(node_values *self, script **program, const layout *inputs,
                                          bool has_plan, script_result *result);

#endif
