/* heddle inspect, for people. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "inspection.h"

enum { NAME_COLUMN_LIMIT = 48 };

static void print_after(const char *before, const char *name) {
    fputs(before, stdout);
    print_for_terminal(name);
}

static void print_bytes(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++) {
        amount /= 1024;
    }
    printf("%.*f %s", unit ? 1 : 0, amount, units[unit]);
}

static void print_stage(const heddle_stage_info *info, size_t prim_count) {
    printf("Stage\n  metersPerUnit %g, kilogramsPerUnit %g, upAxis %c\n", info->meters_per_unit,
           info->kilograms_per_unit, info->up_axis);
    printf("  time codes %g to %g, %g a second\n", info->start_time, info->end_time,
           info->time_codes_per_second);
    print_after("  defaultPrim ", info->default_prim ? info->default_prim : "none");
    printf("\n\nLayers (%zu)\n", info->layer_count);
    for (size_t index = 0; index < info->layer_count; index++) {
        print_after("  ", info->layers[index]);
        putchar('\n');
    }
    printf("\nPrims (%zu)\n", prim_count);
}

static void print_names(const char *before, const char *const *names, size_t count,
                        const char *after) {
    for (size_t index = 0; index < count; index++) {
        print_after(index ? ", " : before, names[index]);
    }
    fputs(count ? after : "", stdout);
}

static void print_prim(const char *path, const heddle_prim_info *info, size_t index, size_t count) {
    (void)index, (void)count;
    print_after("  ", path);
    print_after(info->type[0] ? "  " : "", info->type);
    fputs(info->is_instance ? "  instance" : "", stdout);
    print_names("  [", info->schemas, info->schema_count, "]");
    for (size_t position = 0; position < info->variant_set_count; position++) {
        const heddle_variant_set *set = &info->variant_sets[position];
        print_after("  {", set->name);
        print_after("=", set->selection);
        print_names(" of ", set->variants, set->variant_count, "");
        putchar('}');
    }
    putchar('\n');
}

static void print_size(const heddle_outline_tensor *tensor) {
    bool is_on_demand = tensor->bytes == 0;
    for (size_t axis = 0; axis < tensor->rank; axis++) {
        is_on_demand = is_on_demand && tensor->shape[axis] > 0;
    }
    if (is_on_demand) {
        fputs("on demand", stdout);
    } else {
        print_bytes(tensor->bytes);
    }
}

/* Returns their bytes. */
static uint64_t print_tensors(const heddle_outline *outline) {
    size_t width = 0;
    for (size_t index = 0; index < outline->tensor_count; index++) {
        size_t length = strlen(outline->tensors[index]->name);
        bool counts = !outline->tensors[index]->is_internal && length <= NAME_COLUMN_LIMIT;
        width = counts && length > width ? length : width;
    }
    uint64_t bytes = 0;
    for (size_t index = 0; index < outline->tensor_count; index++) {
        const heddle_outline_tensor *tensor = outline->tensors[index];
        size_t length = strlen(tensor->name);
        if (!tensor->is_internal) {
            print_after("  ", tensor->name);
            printf("%*s  ", length < width ? (int)(width - length) : 0, "");
            print_dtype(tensor->dtype);
            putchar(' ');
            print_shape(tensor);
            fputs("  ", stdout);
            print_size(tensor);
            puts(tensor->writable ? "  writable" : "");
            bytes += tensor->bytes;
        }
    }
    return bytes;
}

static void print_uses(const heddle_outline *outline, const char *before, const size_t *indices,
                       size_t count) {
    for (size_t index = 0; index < count; index++) {
        const heddle_outline_tensor *used = outline->tensors[indices[index]];
        size_t first = index;
        while (index + 1 < count &&
               are_of_one_composite(used, outline->tensors[indices[index + 1]])) {
            index++;
        }
        print_after(first ? ", " : before, index > first ? used->composite : used->name);
        if (index > first) {
            printf(" (%zu fields)", index + 1 - first);
        }
    }
    fputs(count ? "\n" : "", stdout);
}

static void print_outline(const options *chosen, const heddle_outline *outline) {
    printf("\nTensors, for %" PRId64 " environment%s\n", chosen->envs,
           chosen->envs == 1 ? "" : "s");
    uint64_t listed_bytes = print_tensors(outline);
    printf("\nPasses (%zu)\n", outline->pass_count);
    for (size_t index = 0; index < outline->pass_count; index++) {
        const heddle_outline_pass *pass = outline->passes[index];
        print_after("  ", pass->name);
        printf("  (%s)\n", pass->stage);
        print_uses(outline, "    reads  ", pass->reads, pass->read_count);
        print_uses(outline, "    writes ", pass->writes, pass->write_count);
        print_names("    launch ", &pass->note, pass->note != NULL, "\n");
    }
    fputs("\nMemory\n  ", stdout);
    print_bytes(outline->memory_bytes);
    fputs(", of which ", stdout);
    print_bytes(listed_bytes);
    puts(" is the tensors above");
}

const inspection_form text_form = {
    .stage = print_stage, .prim = print_prim, .outline = print_outline};
