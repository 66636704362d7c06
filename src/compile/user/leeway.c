#include "compile/user/leeway.h"

#include <string.h>

typedef enum leeway { NO_LEEWAY, SAME_BITS, SURPLUS } leeway;

static bool is_whole(element_type type) {
    return type.code == kDLInt || type.code == kDLUInt || type.code == kDLBool;
}

static bool is_byte(element_type type) {
    return is_whole(type) && type.bits == 8;
}

/* Whether its low bytes say the same, as either a signed or an unsigned number. */
static bool survives_narrowing(const plan_argument *argument, element_type wanted) {
    uint64_t value = argument->value[0];
    if (wanted.code == kDLBool) {
        return value <= 1;
    }
    uint64_t all_ones = UINT64_MAX >> (64U - argument->type.bits);
    unsigned sign_bit = wanted.bits - 1U;
    return value >> wanted.bits == 0 || value >> sign_bit == all_ones >> sign_bit;
}

static leeway judge_value(const plan_argument *argument, element_type wanted) {
    element_type given = argument->type;
    if (has_same_lanes(given, wanted)) {
        return given.lanes > wanted.lanes ? SURPLUS : NO_LEEWAY;
    }
    bool is_packed = (is_byte(given) && given.lanes > 1) || (!is_whole(given) && given.bits == 16);
    if (is_packed && is_whole(wanted) && element_bytes(given) == element_bytes(wanted)) {
        return SAME_BITS;
    }
    if (!is_whole(given) || !is_whole(wanted) || given.lanes != 1 || wanted.lanes != 1 ||
        given.bits < wanted.bits || !survives_narrowing(argument, wanted)) {
        return NO_LEEWAY;
    }
    /* An int is the usual way to fill a bool, a char or a short. */
    return given.bits == 64 ? SURPLUS : SAME_BITS;
}

/* Atomics order floats by their bits, through a pointer to integers. */
static bool is_usual_view(const kernel_probe *probe, element_type given, element_type pointed) {
    return (is_byte(given) && pointed.code == kDLBool) ||
           (probe->declared.names_atomics && given.code == kDLFloat && is_whole(pointed) &&
            given.bits == pointed.bits);
}

static leeway judge(const kernel_probe *probe, const plan_argument *argument,
                    const kernel_parameter *parameter) {
    element_type wanted = parameter_type(parameter);
    if (parameter->code == TYPE_CODE_OTHER || element_equal(argument->type, wanted)) {
        return NO_LEEWAY;
    }
    if (argument->kind == ARGUMENT_VALUE && !parameter->is_pointer) {
        return judge_value(argument, wanted);
    }
    bool is_raw = argument->is_file && element_bytes(argument->type) == 1;
    return argument->kind == ARGUMENT_ARRAY && parameter->is_pointer &&
                   (is_raw || is_usual_view(probe, argument->type, wanted))
               ? SAME_BITS
               : NO_LEEWAY;
}

heddle_status leeway_apply(const kernel_probe *probe, launch_plan *plan, diagnostics *report,
                           const char *node, const char *script) {
    const kernel_signature *signature = &probe->signature;
    if (plan->argument_count > signature->count) {
        TRY(diagnostics_warn(report,
                             "%s: %s:%d: args has %d entries, but the kernel takes %d, so the rest "
                             "are ignored; list one for each parameter, in order",
                             node, script, plan->line, plan->argument_count, signature->count));
        plan->argument_count = signature->count;
    }
    for (int index = 0; index < plan->argument_count; index++) {
        plan_argument *argument = &plan->arguments[index];
        element_type wanted = parameter_type(&signature->parameters[index]);
        leeway found = judge(probe, argument, &signature->parameters[index]);
        if (found == SURPLUS) {
            element_name name = element_script_name(wanted);
            TRY(diagnostics_warn(
                report,
                "%s: %s:%d: args[%d] is cuda.%s, but the kernel takes '%s' there, "
                "and gets only that much of it; pass cuda.%s(...)",
                node, script, plan->line, index + 1, element_script_name(argument->type).text,
                signature->declared ? signature->declared[index] : name.text, name.text));
        }
        if (found != NO_LEEWAY) {
            argument->type = wanted;
            size_t kept = element_bytes(wanted);
            memset((char *)argument->value + kept, 0, sizeof argument->value - kept);
        }
    }
    return HEDDLE_OK;
}
