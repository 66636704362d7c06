/* The check of launch arguments against what a precompiled file shows of its kernel. */
#include "compile/binary/file.h"

bool binary_signature(const binary_file *file, kernel_parameter parameters[PLAN_MAX_ARGUMENTS],
                      kernel_signature *signature) {
    size_t count = file->parameters.count;
    if (!file->has_parameters || count > PLAN_MAX_ARGUMENTS) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        const binary_parameter *shown = &file->parameters.items[index];
        bool is_narrow = shown->bytes == 1 || shown->bytes == 2 || shown->bytes == 4;
        bool is_integer = is_narrow && shown->kind != PARAMETER_FLOAT && !shown->is_array;
        parameters[index] = (kernel_parameter){.code = is_integer ? kDLUInt : TYPE_CODE_OTHER,
                                               .bits = (uint8_t)(8 * shown->bytes),
                                               .lanes = 1};
    }
    *signature = (kernel_signature){.count = (int)count, .parameters = parameters};
    return true;
}

static bool is_number(const plan_argument *argument) {
    return argument->kind == ARGUMENT_VALUE || argument->kind == ARGUMENT_ENV;
}

static bool is_texture(const binary_parameter *parameter) {
    return parameter->is_read_as_floats || parameter->is_read_as_integers;
}

static bool fits(const plan_argument *argument, const binary_parameter *parameter) {
    size_t bytes = is_number(argument) ? element_bytes(argument->type) : sizeof(uint64_t);
    bool is_float = is_number(argument) && argument->type.code == kDLFloat;
    /* Halves travel as integers. */
    bool wants_integer = parameter->kind == PARAMETER_INTEGER && argument->type.bits > 16;
    if (bytes != parameter->bytes ||
        (is_float ? wants_integer : parameter->kind == PARAMETER_FLOAT)) {
        return false;
    }
    if (is_number(argument)) {
        return true; /* it may be an address or a handle of the user's own */
    }
    if (is_texture(parameter) || parameter->is_surface) {
        return argument->kind == (parameter->is_surface ? ARGUMENT_SURFACE : ARGUMENT_TEXTURE);
    }
    return !parameter->is_pointer || argument->kind == ARGUMENT_ARRAY;
}

static const char *describe_parameter(arena *memory, const binary_parameter *parameter) {
    if (parameter->is_surface || is_texture(parameter)) {
        return parameter->is_surface ? "a surface" : "a texture";
    }
    static const char *const kinds[] = {"a parameter", "an integer", "a float"};
    return parameter->is_pointer
               ? "a pointer"
               : string_format(memory, "%s of %zu bytes", kinds[parameter->kind], parameter->bytes);
}

static bool passes_pointer_to(const launch_plan *plan, int resource) {
    for (int index = 0; index < plan->argument_count; index++) {
        if (plan->arguments[index].kind == ARGUMENT_ARRAY &&
            plan->arguments[index].resource == resource) {
            return true;
        }
    }
    return false;
}

/* Why no precompiled kernel can take it, or NULL. */
static const char *find_obstacle(const launch_plan *plan, const plan_argument *argument,
                                 const plan_resource *resources) {
    if (argument->kind == ARGUMENT_GATHERED) {
        return "each environment has its own value, which a precompiled kernel can take only "
               "through a pointer; pass its cuda.array, or use the kernel's .cu source";
    }
    if (argument->kind == ARGUMENT_RANDOM) {
        return "a precompiled kernel cannot take that; seed a generator of its own from heddle.env "
               "and rtx.frameId, or use the kernel's .cu source";
    }
    if (!argument_is_handle(argument)) {
        return NULL;
    }
    element_type type = resources[argument->resource].form.element;
    bool is_surface = argument->kind == ARGUMENT_SURFACE;
    if (type.bits > 32 || (is_surface && type.lanes == 3)) {
        return "CUDA has no such texture or surface for a precompiled kernel; use 1, 2 or 4 lanes "
               "of up to 32 bits, or a cuda.array";
    }
    return is_surface && passes_pointer_to(plan, argument->resource)
               ? "it is also passed as a cuda.array, and a precompiled kernel's surface is a copy; "
                 "pass it one way"
               : NULL;
}

static heddle_status check_argument(arena *memory, const binary_file *file, const launch_plan *plan,
                                    int index, const plan_resource *resources) {
    const plan_argument *argument = &plan->arguments[index];
    const char *obstacle = find_obstacle(plan, argument, resources);
    if (obstacle) {
        return FAIL(HEDDLE_ERROR_BINDING, "args[%d] is %s, but %s", index + 1,
                    argument_describe(memory, argument, resources), obstacle);
    }
    if (!file->has_parameters) {
        return HEDDLE_OK;
    }
    const binary_parameter *parameter = &file->parameters.items[index];
    if (!fits(argument, parameter)) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "args[%d] is %s, but the kernel takes %s there; pass that or change the kernel",
                    index + 1, argument_describe(memory, argument, resources),
                    describe_parameter(memory, parameter));
    }
    return HEDDLE_OK;
}

heddle_status binary_check_arguments(const binary_file *file, const launch_plan *plan,
                                     const plan_resource *resources) {
    if (file->has_parameters && file->parameters.count != (size_t)plan->argument_count) {
        return FAIL(HEDDLE_ERROR_BINDING,
                    "args has %d entries, but the kernel takes %zu; list one for each, in order",
                    plan->argument_count, file->parameters.count);
    }
    arena scratch = {0};
    heddle_status status = HEDDLE_OK;
    for (int index = 0; status == HEDDLE_OK && index < plan->argument_count; index++) {
        status = check_argument(&scratch, file, plan, index, resources);
    }
    arena_free(&scratch);
    return status;
}
