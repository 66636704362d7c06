/* Turning what a rehearsal found into warnings. */
#include <inttypes.h>

#include "nodes/checks/internal.h"

enum { MOST_COUNTS = 16 };

static diagnostics *report_of(const node *started) {
    return frame_describe(started->owner)->report;
}

bool grid_fits(const launch_outline *launch, int64_t columns, int64_t rows) {
    const launch_shape *shape = &launch->shape;
    return shape->grid[0] == divide_up((uint64_t)columns, shape->block[0]) &&
           shape->grid[1] == divide_up((uint64_t)rows, shape->block[1]);
}

bool may_have_count(const launch_outline *launch, const layout *form) {
    for (size_t port = 0; port < launch->ports; port++) {
        const layout *other = &launch->forms[port];
        if (other->element.code != kDLFloat && element_count(other) <= MOST_COUNTS &&
            (port < launch->inputs || !layout_equal(other, form))) {
            return true;
        }
    }
    return false;
}

static const char *suggest_grid(arena *memory, const launch_outline *launch, const layout *form) {
    const uint32_t *block = launch->shape.block;
    if (!layout_is_picture(form)) {
        return "make the grid cover it";
    }
    int64_t width = form->shape[1];
    int64_t height = form->shape[0];
    if (launch->extent[0] >= (uint64_t)width && launch->extent[1] >= (uint64_t)height) {
        return string_format(
            memory,
            "that is enough, so check the kernel's bounds, and that width and height are not "
            "swapped: shape is {height, width}, but %s.image takes the width first",
            launch->table);
    }
    if (launch->extent[1] == 1 && !grid_fits(launch, width, 1)) {
        return "make the grid cover it";
    }
    return string_format(
        memory, "%smake the grid {%" PRIu64 ", %" PRIu64 "%s}",
        grid_fits(launch, height, width) ? "width and height look swapped, so " : "",
        divide_up((uint64_t)width, block[0]), divide_up((uint64_t)height, block[1]),
        string_equal(launch->table, "slang") ? ", 1" : "");
}

static const char *describe_size(arena *memory, const layout *form) {
    return layout_is_picture(form)
               ? string_format(memory, "%" PRId64 " x %" PRId64 " pixels", form->shape[1],
                               form->shape[0])
               : string_format(memory, "%" PRIu64 " elements", element_count(form));
}

static const char *describe_extent(arena *memory, const launch_outline *launch) {
    const uint64_t *extent = launch->extent;
    const char *plane = string_format(memory, "%" PRIu64 " x %" PRIu64, extent[0], extent[1]);
    return extent[2] > 1 ? string_format(memory, "%s x %" PRIu64, plane, extent[2]) : plane;
}

heddle_status warn_of_partial_output(const node *planned, const launch_outline *launch,
                                     const char *output, const layout *form, const char *finding) {
    arena scratch = {0};
    heddle_status status = diagnostics_warn(
        report_of(planned),
        "%s: %s:%d: the output %s (%s) %s. The launch spans %s threads; %s. If it is meant to be "
        "partly written, add uniform token[] " SPARSE_ATTRIBUTE " = [\"%s\"] to the Shader",
        node_path(planned), planned->definition.script, launch->line, output,
        describe_size(&scratch, form), finding, describe_extent(&scratch, launch),
        suggest_grid(&scratch, launch, form), output);
    arena_free(&scratch);
    return status;
}

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

/* Whether the launch, laid over two axes of `domain`, reaches just that share of the elements. */
static bool stops_within(const launch_outline *launch, const layout *domain, uint64_t written,
                         uint64_t total) {
    for (int axis = 0; axis + 1 < domain->rank; axis++) {
        uint64_t rows = (uint64_t)domain->shape[axis];
        uint64_t columns = (uint64_t)domain->shape[axis + 1];
        uint64_t reached = least(launch->extent[0], columns) * least(launch->extent[1], rows);
        if (reached && total % (rows * columns) == 0 &&
            written == total / (rows * columns) * reached) {
            return true;
        }
    }
    return false;
}

/* Buffers are often larger than their contents, so only one that ends with the grid is suspect. */
static bool ends_with_grid(const launch_outline *launch, const layout *form, uint64_t written) {
    uint64_t total = element_count(form);
    if (written == 0 || launch->threads == 1 || may_have_count(launch, form)) {
        return false;
    }
    uint64_t threads = launch->threads <= (double)written ? (uint64_t)launch->threads : 0;
    if (threads && written % threads == 0 && total % (written / threads) == 0) {
        return true;
    }
    for (size_t port = 0; port < launch->ports; port++) {
        if (stops_within(launch, &launch->forms[port], written, total)) {
            return true;
        }
    }
    return false;
}

static const char *describe_found(arena *memory, const layout *form, const uint32_t *tally) {
    uint32_t first = ~tally[TALLY_FOUND_START];
    uint32_t last = tally[TALLY_FOUND_END] - 1;
    if (!layout_is_picture(form)) {
        return string_format(memory, "from element %u to %u", first, last);
    }
    uint32_t width = (uint32_t)form->shape[1];
    uint32_t columns = tally[TALLY_OTHER_COLUMN_END];
    uint32_t rows = (uint32_t)divide_up(tally[TALLY_OTHER_END], width);
    bool leaves_corner = element_count(form) - tally[TALLY_FOUND] == (uint64_t)columns * rows;
    if (leaves_corner && columns && columns < width && rows < form->shape[0]) {
        return string_format(memory, "from x = %u on and from y = %u on", columns, rows);
    }
    return string_format(memory, "within x = %u to %u, y = %u to %u",
                         ~tally[TALLY_FOUND_COLUMN_START], tally[TALLY_FOUND_COLUMN_END] - 1,
                         first / width, last / width);
}

/* Along one axis, of which [start, end) is written. A stencil leaves as much at the end as at the
 * start, or one more if it has an even size; a short grid leaves only the end. */
static bool has_margins(uint64_t start, uint64_t end, uint64_t size, uint64_t threads) {
    return size - end <= start || (size - end == start + 1 && threads >= size);
}

/* Whether all is written but a border, as by a kernel that returns where it lacks neighbours. */
static bool skips_border(const launch_outline *launch, const layout *form, const uint32_t *tally) {
    uint64_t written = element_count(form) - tally[TALLY_FOUND];
    if (!layout_is_picture(form) || written == 0) {
        return false;
    }
    uint64_t width = (uint64_t)form->shape[1], height = (uint64_t)form->shape[0];
    uint64_t left = ~tally[TALLY_OTHER_COLUMN_START], right = tally[TALLY_OTHER_COLUMN_END];
    uint64_t top = ~tally[TALLY_OTHER_START] / width;
    uint64_t bottom = divide_up(tally[TALLY_OTHER_END], width);
    bool may_be_swapped = left + top == 0 && right == bottom && width != height;
    return written == (right - left) * (bottom - top) && !may_be_swapped &&
           has_margins(left, right, width, launch->extent[0]) &&
           has_margins(top, bottom, height, launch->extent[1]);
}

static heddle_status report(arena *memory, const node *started, const watched_resource *watched,
                            const uint32_t *tally) {
    const launch_outline *launch = &started->checks->outline;
    const layout *form = &watched->form;
    uint32_t found = tally[TALLY_FOUND];
    if (tally[TALLY_OVERRUN]) {
        TRY(diagnostics_warn(report_of(started),
                             "%s: %s writes past the end of the output %s (%s), into the next "
                             "environment's or other memory. The launch spans %s threads; check "
                             "the index in the kernel. check_bounds on the CPU finds the line",
                             node_path(started), started->definition.source, watched->name,
                             describe_size(memory, form), describe_extent(memory, launch)));
    }
    if (found && !watched->is_output) {
        return diagnostics_warn(report_of(started),
                                "%s: %s writes to its input %s, %s, which others may read too; "
                                "write to an output or self.memory instead. check_bounds on the "
                                "CPU finds the line",
                                node_path(started), started->definition.source, watched->name,
                                describe_found(memory, form, tally));
    }
    if (!found ||
        (!layout_is_picture(form) && !ends_with_grid(launch, form, element_count(form) - found))) {
        return HEDDLE_OK;
    }
    if (skips_border(launch, form, tally)) {
        started->checks->bordered_outputs |= UINT64_C(1) << (watched->resource - launch->inputs);
        return HEDDLE_OK;
    }
    return warn_of_partial_output(started, launch, watched->name, form,
                                  string_format(memory, "has %u left unwritten, %s", found,
                                                describe_found(memory, form, tally)));
}

heddle_status findings_report(const node *started, const watched_resource *watched) {
    uint32_t tally[TALLY_WORDS];
    for (int word = 0; word < TALLY_WORDS; word++) {
        tally[word] = *watched->tally[word];
    }
    arena scratch = {0};
    heddle_status status = report(&scratch, started, watched, tally);
    arena_free(&scratch);
    return status;
}
