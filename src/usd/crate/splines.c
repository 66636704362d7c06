/* Splines: a packed record with versions of its own, then the knots' custom data. */
#include <stdlib.h>

#include "usd/crate/reader.h"

enum { WITH_ALGORITHMS = 2, WITH_LOOP_BOUNDARIES = 3, NEWEST_SPLINE_VERSION = 4 };

typedef struct spline_form {
    unsigned version;
    size_t value_bytes;
    bool is_hermite;
} spline_form;

static unsigned bits_of(uint64_t byte, unsigned first, unsigned count) {
    return (unsigned)(byte >> first) & ((1U << count) - 1);
}

static void require(const cursor *input, bool is_valid) {
    if (!is_valid) {
        crate_damaged(input->reader, "a spline is not valid");
    }
}

static spline_form read_form(cursor *input) {
    enum { FLOAT_VALUES = 2, HALF_VALUES = 3 };
    uint64_t byte = take_unsigned(input, 1);
    spline_form form = {bits_of(byte, 0, 4), sizeof(double), bits_of(byte, 7, 1)};
    require(input, form.version >= 1 && form.version <= NEWEST_SPLINE_VERSION);
    unsigned type = bits_of(byte, 4, form.version >= WITH_LOOP_BOUNDARIES ? 3 : 2);
    if (type == FLOAT_VALUES || type == HALF_VALUES) {
        form.value_bytes = type == FLOAT_VALUES ? 4 : 2;
    }
    return form;
}

static void read_extrapolation(cursor *input, const spline_form *form, spline *curve) {
    uint64_t modes = take_unsigned(input, 1);
    uint64_t boundaries = form->version >= WITH_LOOP_BOUNDARIES ? take_unsigned(input, 1) : 0;
    spline_extrapolation *ends[] = {&curve->pre, &curve->post};
    for (unsigned end = 0; end < 2; end++) {
        ends[end]->mode = bits_of(modes, 3 * end, 3);
        require(input, ends[end]->mode <= SPLINE_EXTRAPOLATE_OSCILLATE);
        ends[end]->has_loop_boundary = bits_of(boundaries, end, 1);
        ends[end]->loop_boundary = ends[end]->has_loop_boundary ? take_real(input, 8) : 0;
    }
    for (unsigned end = 0; end < 2; end++) {
        ends[end]->slope = ends[end]->mode == SPLINE_EXTRAPOLATE_SLOPED ? take_real(input, 8) : 0;
    }
    if (bits_of(modes, 6, 1)) {
        spline_inner_loop *loop = &curve->inner_loop;
        loop->start = take_real(input, 8);
        loop->end = take_real(input, 8);
        loop->loops_before = (int32_t)take_signed(input, 4);
        loop->loops_after = (int32_t)take_signed(input, 4);
        loop->value_offset = take_real(input, 8);
        require(input, loop->loops_before >= 0 && loop->loops_after >= 0);
    }
}

static void read_knot(cursor *input, const spline_form *form, spline_knot *knot) {
    uint64_t flags = take_unsigned(input, 1);
    knot->is_dual = bits_of(flags, 0, 1);
    knot->interpolation = bits_of(flags, 1, 2);
    knot->time = take_real(input, 8);
    knot->value = take_real(input, form->value_bytes);
    knot->pre_value = knot->is_dual ? take_real(input, form->value_bytes) : knot->value;
    if (!form->is_hermite) {
        knot->pre.width = take_real(input, 8);
        knot->post.width = take_real(input, 8);
    }
    knot->pre.slope = take_real(input, form->value_bytes);
    knot->post.slope = take_real(input, form->value_bytes);
    uint64_t algorithms = form->version >= WITH_ALGORITHMS ? take_unsigned(input, 1) : 0;
    knot->pre.algorithm = bits_of(algorithms, 0, 4);
    knot->post.algorithm = bits_of(algorithms, 4, 4);
    const double numbers[] = {knot->time,       knot->value,     knot->pre_value, knot->pre.width,
                              knot->post.width, knot->pre.slope, knot->post.slope};
    for (size_t index = 0; index < COUNT_OF(numbers); index++) {
        require(input, isfinite(numbers[index]));
    }
    require(input, knot->pre.width >= 0 && knot->post.width >= 0 &&
                       knot->pre.algorithm <= SPLINE_TANGENT_AUTO_EASE &&
                       knot->post.algorithm <= SPLINE_TANGENT_AUTO_EASE);
}

static void read_record(cursor *input, spline *curve) {
    enum { SMALLEST_KNOT_BYTES = 15 };
    crate_reader *reader = input->reader;
    spline_form form = read_form(input);
    curve->is_hermite = form.is_hermite;
    read_extrapolation(input, &form, curve);
    /* A spline with no type of value has no count either. */
    size_t count = input->at < input->end ? take_unsigned(input, 4) : 0;
    require(input, count <= (size_t)(input->end - input->at) / SMALLEST_KNOT_BYTES);
    curve->knots.items = crate_allocate(reader, reader->memory, count, sizeof(spline_knot));
    for (; crate_ok(reader) && curve->knots.count < count; curve->knots.count++) {
        read_knot(input, &form, &curve->knots.items[curve->knots.count]);
    }
    curve->knots.capacity = curve->knots.count;
    spline_sort_knots(reader->scratch, curve);
}

static int compare_with_knot(const void *time, const void *knot) {
    double difference = *(const double *)time - ((const spline_knot *)knot)->time;
    return difference < 0 ? -1 : difference != 0;
}

const spline *crate_spline(crate_reader *reader, crate_handle handle) {
    cursor input = crate_open(reader, handle, CRATE_SPLINE);
    cursor record = take_part(&input, take_count(&input, 1));
    spline *curve = crate_allocate(reader, reader->memory, 1, sizeof *curve);
    if (!curve) {
        return NULL;
    }
    curve->pre.mode = curve->post.mode = SPLINE_EXTRAPOLATE_HELD;
    if (record.at < record.end) {
        read_record(&record, curve);
    }
    for (size_t left = take_count(&input, 16); left && curve->knots.count; left--) {
        double time = take_real(&input, 8);
        const name_table *custom_data = take_custom_data(&input);
        spline_knot *knot =
            bsearch(&time, curve->knots.items, curve->knots.count, sizeof *knot, compare_with_knot);
        if (knot) {
            knot->custom_data = custom_data;
        }
    }
    return curve;
}
