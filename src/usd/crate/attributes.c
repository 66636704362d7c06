/* An attribute's default, time samples and array edits, as its declared type holds them. */
#include "usd/crate/reader.h"

typedef struct declaration {
    crate_reader *reader;
    crate_path *path;
    declared_type type;
} declaration;

static void refuse_value(const declaration *declared, const char *found) {
    crate_fail(declared->reader, HEDDLE_ERROR_SCENE,
               "%.200s is declared %s, but holds %s; set a value of its type",
               crate_path_text(declared->reader, declared->path), declared->type.name,
               found ? found : "something else");
}

static const usd_value *read_declared(const declaration *declared, crate_handle handle) {
    const usd_value *value = crate_value_as(declared->reader, handle, &declared->type);
    if (!value) {
        refuse_value(declared, crate_value_type_name(handle));
    }
    return value;
}

/* NULL for a handle of any other type. */
static const usd_value *read_numbers(crate_reader *reader, crate_handle handle,
                                     const char *type_name) {
    const char *stored = crate_value_type_name(handle);
    return stored && string_equal(stored, type_name) ? crate_value(reader, handle) : NULL;
}

/* Takes one step's one or two numbers. OpenUSD skips a step whose literal or size is not valid. */
static void read_step(cursor *input, uint64_t code, array_edit *edit) {
    static const array_step kinds[] = {
        {ARRAY_WRITE, ARRAY_FROM_LITERAL, 0, 0},    {ARRAY_WRITE, ARRAY_FROM_ELEMENT, 0, 0},
        {ARRAY_INSERT, ARRAY_FROM_LITERAL, 0, 0},   {ARRAY_INSERT, ARRAY_FROM_ELEMENT, 0, 0},
        {ARRAY_ERASE, ARRAY_FROM_NOTHING, 0, 0},    {ARRAY_MIN_SIZE, ARRAY_FROM_NOTHING, 0, 0},
        {ARRAY_MIN_SIZE, ARRAY_FROM_LITERAL, 0, 0}, {ARRAY_RESIZE, ARRAY_FROM_NOTHING, 0, 0},
        {ARRAY_RESIZE, ARRAY_FROM_LITERAL, 0, 0},   {ARRAY_MAX_SIZE, ARRAY_FROM_NOTHING, 0, 0},
    };
    if (code >= COUNT_OF(kinds)) {
        crate_damaged(input->reader, "an array edit has an unknown step");
        return;
    }
    array_step step = kinds[code];
    bool is_sizing = step.operation >= ARRAY_MIN_SIZE;
    int64_t first = take_signed(input, 8);
    int64_t second = step.source == ARRAY_FROM_NOTHING ? 0 : take_signed(input, 8);
    bool source_is_first = !is_sizing && step.source != ARRAY_FROM_NOTHING;
    step.from = source_is_first ? first : second;
    step.at = source_is_first ? second : first;
    bool lacks_literal =
        step.source == ARRAY_FROM_LITERAL && (uint64_t)step.from >= edit->literals.count;
    if (crate_spend(input->reader, 4, sizeof step) && !lacks_literal &&
        !(is_sizing && step.at < 0)) {
        ARRAY_PUSH(input->reader->memory, &edit->steps, step);
    }
}

/* Two arrays: the literals, and runs of steps. A run starts with its code above a 56-bit count. */
static const usd_value *read_array_edit(const declaration *declared, crate_handle handle) {
    crate_reader *reader = declared->reader;
    crate_handle literals_handle = (handle ^ HANDLE_IS_ARRAY_EDIT) | HANDLE_IS_ARRAY;
    const usd_value *program = NULL;
    if (handle_content(handle)) {
        cursor input = cursor_at(reader, handle_content(handle));
        literals_handle = take_unsigned(&input, 8);
        program = read_numbers(reader, take_unsigned(&input, 8), "int64[]");
        if (!program) {
            crate_damaged(reader, "an array edit has no steps");
        } else if (take_unsigned(&input, 1)) {
            return read_declared(declared, literals_handle); /* marked as a whole array */
        }
    }
    const usd_value *literals = read_declared(declared, literals_handle);
    if (literals && (!literals->is_array || literals->is_edit)) {
        refuse_value(declared, "an array edit");
    }
    if (!literals || !crate_spend(reader, 1, sizeof(array_edit))) {
        return NULL;
    }
    array_edit *edit = array_edit_create(reader->memory, literals);
    if (program && crate_spend(reader, usd_value_bytes(program), 1)) {
        const uint8_t *start = program->data;
        cursor input = {reader, start, start + usd_value_bytes(program)};
        while (input.at < input.end && crate_ok(reader)) {
            uint64_t left = take_unsigned(&input, 7);
            for (uint64_t code = take_unsigned(&input, 1); left && crate_ok(reader); left--) {
                read_step(&input, code, edit);
            }
        }
    }
    return &edit->value;
}

/* NULL for a block. */
static const usd_value *read_value(const declaration *declared, crate_handle handle) {
    handle = crate_unwrap(declared->reader, handle);
    if (handle_type(handle) == CRATE_BLOCK || !declared->type.element) {
        return NULL;
    }
    return (handle & HANDLE_IS_ARRAY_EDIT ? read_array_edit : read_declared)(declared, handle);
}

static cursor open_times(crate_reader *reader, crate_handle handle, size_t *count) {
    const usd_value *array = read_numbers(reader, handle, "double[]");
    if (array) {
        const uint8_t *start = array->data;
        *count = array->count;
        return (cursor){reader, start, start + usd_value_bytes(array)};
    }
    cursor times = crate_open(reader, handle, CRATE_DOUBLE_VECTOR);
    *count = take_count(&times, 8);
    return times;
}

static void read_samples(const declaration *declared, crate_handle handle, spec *attribute) {
    crate_reader *reader = declared->reader;
    cursor input = crate_open(reader, handle, CRATE_TIME_SAMPLES);
    size_t count;
    take_jump(&input);
    cursor times = open_times(reader, take_unsigned(&input, 8), &count);
    take_jump(&input);
    if (take_count(&input, 8) != count) {
        crate_damaged(reader, "time samples have more or fewer values than times");
    }
    time_sample *samples = crate_allocate(reader, reader->memory, count, sizeof *samples);
    crate_count_walk(reader, count * WALK_SAMPLE);
    for (size_t index = 0; crate_ok(reader) && index < count; index++) {
        samples[index].time = take_real(&times, 8);
        samples[index].value = read_value(declared, take_unsigned(&input, 8));
    }
    if (crate_ok(reader)) {
        attribute->property.samples.items = samples;
        attribute->property.samples.count = attribute->property.samples.capacity = count;
        spec_sort_samples(reader->scratch, attribute);
    }
}

void crate_fill_attribute(crate_reader *reader, crate_path *path, const attribute_handles *handles,
                          spec *attribute) {
    declared_type type = declared_type_named(attribute->type_name);
    if (type.element) { /* an old spelling gets its present name */
        attribute->type_name = type.is_array ? type.element->array_name : type.element->name;
    }
    attribute->property.has_unknown_type = !type.element;
    declaration declared = {reader, path, type};
    if (handle_type(handles->default_value) == CRATE_ANIMATION_BLOCK) {
        attribute->property.blocks_animation = true;
    } else if (handles->default_value) {
        attribute->property.has_default = true;
        attribute->property.default_value = read_value(&declared, handles->default_value);
    }
    if (handles->samples) {
        read_samples(&declared, handles->samples, attribute);
    }
    if (handles->spline && type.element) {
        value_kind kind = type.element->kind;
        if (type.is_array || type.element->columns > 1 || !value_kind_is_real(kind)) {
            refuse_value(&declared, "a spline");
        }
        attribute->property.spline = crate_spline(reader, handles->spline);
    }
}
