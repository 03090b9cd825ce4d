/* The parts of a record that are read only when an answer asks for them. What several units share
 * is read once, and must not be changed. */
#pragma once

#include "cuda/includes.h"
#include "cuda/origin.h"
#include "model/measurement.h"

struct recorded_flag {
    const char *spelling; /* as an answer may show it */
    const char *unmasked; /* only to be compared */
    const char *origin, *effect;
};

struct recorded_flags {
    LIST_OF(struct recorded_flag);
};

struct recorded_step {
    const char *program, *arch;
    enum phase phase;
    int unit, exit_status;
    double offset_s, front_end_s;
    struct usage usage;
    int64_t output_bytes;
};

struct recorded_steps {
    LIST_OF(struct recorded_step);
};

/* One call, whatever units it has. */
struct recorded_call {
    int64_t id;
    const char *compiler, *cwd, *argv, *environment;  /* The last two are JSON. */
    const char *unmasked_argv, *unmasked_environment; /* only to be run again */
    uint64_t flag_set, host_id, ci_id, seal;
    int exit_status;
    double started_at, waited_s;
    struct usage usage;
    struct machine_load machine;
};

struct recorded_calls {
    LIST_OF(struct recorded_call);
};

/* The sizes that a unit's time follows. Each is UNKNOWN where it was not recorded. */
struct amounts {
    double text_bytes, ptx_bytes, device_code_bytes, host_code_bytes;
    double headers; /* Their number stands in where the text has no size, as in a host compile. */
};

struct recorded_call details_call(const struct measurement *unit);
/* In the order in which they started, without their arguments and environment. */
struct recorded_calls details_calls_of(const struct recorded_build *build);

const struct recorded_flags *details_flags(const struct measurement *unit);
/* The last flag that bears on this column of `call`, or NULL. */
const struct recorded_flag *details_flag_for(const struct measurement *unit, const char *effect);
const struct recorded_flag *details_flag_named(const struct measurement *unit,
                                               const char *spelling);
/* Whether any flag is from elsewhere than the command line. This is quicker than reading them. */
bool details_has_added_flags(const struct measurement *unit);
/* The same for a flag that names a macro of libstdc++. */
bool details_has_abi_flags(const struct measurement *unit);
struct recorded_steps details_steps(const struct measurement *unit);
/* The step of a failed unit that failed first. NULL if there is none. */
const struct recorded_step *details_failed_step(const struct measurement *unit);
/* The name of that step's phase, or NULL. */
const char *details_failed_phase(const struct measurement *unit);
bool details_failed_in(const struct measurement *unit, enum phase phase);
/* Unless `in_full`, only each step's phase and usage, which is quicker to read. */
void details_read_steps(const struct measurement *unit, bool in_full, struct recorded_steps *steps);

/* These fill a list that the caller may use again. The first gives the steps of all its units. */
void details_steps_of_call(struct history *history, int64_t call_id, struct recorded_steps *steps);
void details_inputs(const struct measurement *link, struct object_list *inputs);
void details_read_headers(const struct measurement *unit, struct header_list *headers);
void details_kernel_set(struct history *history, uint64_t set, struct kernel_list *kernels);

/* Each `name` is the mangled one. */
const struct kernel_list *details_kernels(const struct measurement *unit);
int64_t details_kernel_count(const struct measurement *unit);
/* Whether any kernel has a register limit and a stack. This is quicker than reading them. */
bool details_has_capped_kernel(const struct measurement *unit);
/* Demangled, without the return type and the parameters. */
const char *details_symbol_name(const struct measurement *unit, const char *symbol);
/* Of a kernel with such a name. */
struct origin details_origin(const struct measurement *unit, const char *name);
struct function_list details_functions(const struct measurement *unit);
struct size_list details_sizes(const struct measurement *unit);
struct header_list details_headers(const struct measurement *unit);
struct include_tree details_include_tree(const struct measurement *unit);
struct amounts details_amounts(const struct measurement *unit);
