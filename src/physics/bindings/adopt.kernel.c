/* Turns the poses or velocities just written to jointed links into those of their dofs. */
#include "physics/bindings/parameters.kernel.h"
#include "physics/joint.kernel.h"

KERNEL_FUNCTION void adopt_item(const binding_parameters *parameters, uint64_t item) {
    cell at = cell_of(parameters, item, parameters->columns);
    uint32_t link = entry_at(parameters, at);
    if (parameters->tables.links[link].kind != LINK_JOINTED || !is_written(parameters, at)) {
        return;
    }
    physics_state own = state_at(parameters, at);
    if (parameters->format == FORMAT_POSE) {
        adopt_pose(&parameters->tables, &own, link);
    } else {
        adopt_velocity(&parameters->tables, &own, link);
    }
}

KERNEL(adopt_columns, binding_parameters, adopt_item)
