/* Changing the scene of a runtime between steps. The next frame sees each change. */
#ifndef HEDDLE_EDIT_H
#define HEDDLE_EDIT_H

#include <heddle/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets an attribute in every environment: a node's value-input, such as
 * "/Render/Demo/Blur.inputs:radius"; a prim's transform, through "omni:xform" or one of its ops;
 * whatever a binding of an attribute can change, such as "/World/Sun.inputs:intensity"; or
 * what scripts read through `rtx`. `value` is as for heddle_stage_set, but quaternions are x, y,
 * z, w. Setting a node's source, a connection or a sourceName rebuilds the nodes that it touches.
 * A write that could have no effect is an error, and a failure changes nothing. */
HEDDLE_API heddle_status heddle_set(heddle_runtime *runtime, const char *path,
                                    const heddle_value *value);

/* Gives each environment its own value of an attribute that can be bound, until the next
 * heddle_set. The source has an axis of environments before those of the type: [envs] for a float,
 * [envs, 3] for a float3, [envs, N] for a float[]. Host data is converted, and data on a GPU has
 * the input's type. Another number of axes, or another kind of attribute, fails with
 * HEDDLE_ERROR_BINDING. */
HEDDLE_API heddle_status heddle_set_per_env(heddle_runtime *runtime, const char *path,
                                            const heddle_source_desc *source);

/* Takes up the nodes' kernels, scripts and assets that have changed on disk. If one does not work,
 * this fails, once for each edit, and the last good one goes on. `changed` may be NULL. */
HEDDLE_API heddle_status heddle_reload(heddle_runtime *runtime, bool *changed);

#ifdef __cplusplus
}
#endif
#endif
