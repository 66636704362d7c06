#include "sensors/images/maps.kernel.h"

KERNEL_FUNCTION void fill_row(const map_parameters *parameters, uint64_t item) {
    const labels *names = &parameters->names;
    uint64_t env = item / parameters->row_count;
    uint32_t row = (uint32_t)(item - env * parameters->row_count);
    uint32_t *words = (uint32_t *)parameters->filled;
    if (parameters->mask && !parameters->mask[env]) {
        return;
    }
    if (parameters->kind == OUTPUT_CLASS_MAP) {
        words[item] = row;
    } else if (parameters->kind == OUTPUT_INSTANCE_MAP) {
        words[item] = names->objects[row];
    } else if (parameters->kind == OUTPUT_STABLE_CLASS_MAP) {
        /* The class follows what the instance shows, which only its slot knows. */
        const solid_kind solid = parameters->placements[item].solid;
        const stable_id id = label_stable_id(names, solid);
        words += (item - row + solid.instance) * STABLE_CLASS_WORDS;
        for (uint32_t word = 0; word < 4; word++) {
            words[word] = id.words[word];
        }
        words[4] = label_class(names, solid);
    } else {
        const stable_id *ids =
            parameters->kind == OUTPUT_STABLE_MAP ? names->instance_ids : names->object_ids;
        ((stable_id *)parameters->filled)[item] = kernel_load(&ids[row]);
    }
}

KERNEL(fill_map, map_parameters, fill_row)
