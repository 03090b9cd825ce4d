#include "model/details.h"

#include "base/arena.h"
#include "cuda/demangle.h"
#include "model/details.sql.h"
#include "store/fields.h"

#include <sys/param.h>

#define FLAG(member) FIELD(struct recorded_flag, member)
#define STEP(member) FIELD(struct recorded_step, member)
#define CALL(member) FIELD(struct recorded_call, member)
#define KERNEL(member) FIELD(struct kernel, member)
#define INPUT(member) FIELD(struct object, member)
#define AMOUNT(member) FIELD(struct amounts, member)
#define USAGE(type, member) FIELD_AS(type, usage.member, #member)
#define MACHINE(member) FIELD_AS(struct recorded_call, machine.member, #member)

static const struct field flag_columns[] = {FLAG(unmasked), FLAG(origin), FLAG(effect), {0}};
static const struct field step_columns[] = {
    FIELD_NAMED(struct recorded_step, phase, "phase", phase_names),
    STEP(program),
    STEP(arch),
    STEP(unit),
    STEP(exit_status),
    STEP(offset_s),
    STEP(output_bytes),
    STEP(front_end_s),
    USAGE(struct recorded_step, wall_s),
    USAGE(struct recorded_step, cpu_s),
    USAGE(struct recorded_step, peak_rss_bytes),
    {0}};
static const struct field call_columns[] = {CALL(id),
                                            CALL(compiler),
                                            CALL(cwd),
                                            CALL(unmasked_argv),
                                            CALL(unmasked_environment),
                                            CALL(seal),
                                            CALL(flag_set),
                                            CALL(host_id),
                                            CALL(ci_id),
                                            CALL(exit_status),
                                            CALL(started_at),
                                            CALL(waited_s),
                                            USAGE(struct recorded_call, wall_s),
                                            USAGE(struct recorded_call, cpu_s),
                                            USAGE(struct recorded_call, peak_rss_bytes),
                                            MACHINE(load),
                                            MACHINE(cpu_pressure),
                                            MACHINE(memory_pressure),
                                            MACHINE(available_bytes),
                                            {0}};
static const struct field kernel_columns[] = {KERNEL(name),
                                              KERNEL(arch),
                                              KERNEL(registers),
                                              KERNEL(register_limit),
                                              KERNEL(max_threads),
                                              KERNEL(stack_bytes),
                                              KERNEL(spill_store_bytes),
                                              KERNEL(spill_load_bytes),
                                              KERNEL(shared_bytes),
                                              KERNEL(constant_bytes),
                                              KERNEL(code_bytes),
                                              KERNEL(code_hash),
                                              {0}};
static const struct field input_columns[] = {INPUT(path),  INPUT(member),          INPUT(digest),
                                             INPUT(bytes), INPUT(has_device_code), {0}};
static const struct field amount_columns[] = {AMOUNT(ptx_bytes), AMOUNT(device_code_bytes), {0}};

static struct db *db_of(const struct measurement *unit)
{
    return unit->build->history->db;
}

struct recorded_call details_call(const struct measurement *unit)
{
    struct recorded_call call = {0};
    db_select_one(db_of(unit), sql_call, call_columns,
                  VALUES(named("call", as_count(unit->call_id))), &call);
    call.argv = history_shown(unit->build->history, call.unmasked_argv);
    call.environment = history_shown(unit->build->history, call.unmasked_environment);
    return call;
}

struct recorded_calls details_calls_of(const struct recorded_build *build)
{
    struct recorded_calls calls = {0};
    DB_READ_ALL(&calls, build->history->db, sql_calls, call_columns,
                VALUES(named("build", as_text(build->id))));
    return calls;
}

/* Most flags stand in very many sets, and masking is slow. */
static void *show_flag(struct history *history, const void *flag)
{
    return (void *)history_shown(history, flag);
}

static void *read_flags(struct history *history, const void *about)
{
    const struct measurement *unit = about;
    struct recorded_flags *flags = ARENA_NEW(struct recorded_flags);
    DB_READ_ALL(flags, history->db, sql_flags, flag_columns,
                VALUES(named("set", as_hash(unit->flag_set))));
    FOR_EACH (flag, flags)
        flag->spelling =
            history_once(history, show_flag, (uintptr_t)flag->unmasked, flag->unmasked);
    return flags;
}

const struct recorded_flags *details_flags(const struct measurement *unit)
{
    return history_once(unit->build->history, read_flags, unit->flag_set, unit);
}

const struct recorded_flag *details_flag_for(const struct measurement *unit, const char *effect)
{
    const struct recorded_flags *flags = details_flags(unit);
    const struct recorded_flag *last = NULL;
    FOR_EACH (flag, flags)
        last = text_equal(flag->effect, effect) ? flag : last;
    return last;
}

bool details_has_added_flags(const struct measurement *unit)
{
    return history_lists(unit->build->history, sql_sets_with_added_flags, unit->flag_set);
}

const struct recorded_flag *details_flag_named(const struct measurement *unit, const char *spelling)
{
    const struct recorded_flags *flags = details_flags(unit);
    FOR_EACH (flag, flags)
        if (text_equal(flag->spelling, spelling))
            return flag;
    return NULL;
}

bool details_has_abi_flags(const struct measurement *unit)
{
    return history_lists(unit->build->history, sql_sets_with_abi_flags, unit->flag_set);
}

bool details_has_capped_kernel(const struct measurement *unit)
{
    return history_lists(unit->build->history, sql_sets_with_capped_kernel, unit->kernel_set);
}

static struct cursor select_steps(struct db *db, const char *sql, int64_t call_id, int n)
{
    return db_select(db, sql, step_columns,
                     VALUES(named("call", as_count(call_id)), named("n", as_count(n))));
}

static void read_steps(struct cursor cursor, struct recorded_steps *steps)
{
    steps->count = 0;
    for (struct recorded_step step = {0}; db_next(&cursor, &step);)
        *LIST_ADD(steps) = step;
}

void details_steps_of_call(struct history *history, int64_t call_id, struct recorded_steps *steps)
{
    read_steps(select_steps(history->db, sql_steps, call_id, UNKNOWN), steps);
}

void details_read_steps(const struct measurement *unit, bool in_full, struct recorded_steps *steps)
{
    read_steps(
        select_steps(db_of(unit), in_full ? sql_steps : sql_step_usage, unit->call_id, unit->n),
        steps);
}

struct recorded_steps details_steps(const struct measurement *unit)
{
    struct recorded_steps steps = {0};
    details_read_steps(unit, true, &steps);
    return steps;
}

const struct recorded_step *details_failed_step(const struct measurement *unit)
{
    struct recorded_steps steps = {0};
    const struct recorded_step *first = NULL;
    if (unit->outcome == UNIT_FAILED)
        details_steps_of_call(unit->build->history, unit->call_id, &steps);
    FOR_EACH (step, &steps)
        if (step->exit_status > 0 &&
            (!first || step->offset_s + step->usage.wall_s < first->offset_s + first->usage.wall_s))
            first = step;
    /* Nobody saw the steps of a killed call end. */
    FOR_EACH (step, &steps)
        if (!first && unit->interrupted && step->usage.cpu_s == UNKNOWN)
            first = step;
    return first;
}

const char *details_failed_phase(const struct measurement *unit)
{
    const struct recorded_step *step = details_failed_step(unit);
    return step ? phase_name(step->phase) : NULL;
}

bool details_failed_in(const struct measurement *unit, enum phase phase)
{
    const struct recorded_step *step = details_failed_step(unit);
    return step && step->phase == phase;
}

void details_inputs(const struct measurement *link, struct object_list *inputs)
{
    inputs->count = 0;
    DB_READ_ALL(inputs, db_of(link), sql_inputs, input_columns,
                VALUES(named("set", as_hash(link->input_set))));
}

void details_kernel_set(struct history *history, uint64_t set, struct kernel_list *kernels)
{
    kernels->count = 0;
    DB_READ_ALL(kernels, history->db, sql_kernels, kernel_columns,
                VALUES(named("set", as_hash(set))));
}

static void *read_kernels(struct history *history, const void *set)
{
    struct kernel_list *kernels = ARENA_NEW(struct kernel_list);
    details_kernel_set(history, *(const uint64_t *)set, kernels);
    return kernels;
}

const struct kernel_list *details_kernels(const struct measurement *unit)
{
    return history_once(unit->build->history, read_kernels, unit->kernel_set, &unit->kernel_set);
}

int64_t details_kernel_count(const struct measurement *unit)
{
    static const struct field count_column[] = {{.name = "kernels", .type = FIELD_COUNT}, {0}};
    int64_t count = 0;
    db_select_one(db_of(unit), sql_kernel_count, count_column,
                  VALUES(named("set", as_hash(unit->kernel_set))), &count);
    return count;
}

/* Demangling makes several copies of a name, which can be kilobytes long. */
static void *demangle(struct history *history, const void *symbol)
{
    (void)history;
    struct arena_mark mark = arena_mark();
    const char *name = text_lasting(demangle_short(symbol));
    arena_release(mark);
    return (void *)name;
}

const char *details_symbol_name(const struct measurement *unit, const char *symbol)
{
    return history_once(unit->build->history, demangle, (uintptr_t)symbol, symbol);
}

static void *find_origin(struct history *history, const void *name)
{
    (void)history;
    struct origin *origin = ARENA_NEW(struct origin);
    struct arena_mark mark = arena_mark();
    *origin = origin_of(name);
    origin->name = text_lasting(origin->name);
    arena_release(mark);
    return origin;
}

struct origin details_origin(const struct measurement *unit, const char *name)
{
    return *(struct origin *)history_once(unit->build->history, find_origin, hash_text(0, name),
                                          name);
}

struct function_list details_functions(const struct measurement *unit)
{
    struct function_list functions = {0};
    DB_READ_ALL(&functions, db_of(unit), sql_functions, function_fields,
                VALUES(named("set", as_hash(unit->function_set))));
    return functions;
}

struct size_list details_sizes(const struct measurement *unit)
{
    struct size_list sizes = {0};
    DB_READ_ALL(&sizes, db_of(unit), sql_sizes, size_fields,
                VALUES(named("set", as_hash(unit->size_set))));
    return sizes;
}

void details_read_headers(const struct measurement *unit, struct header_list *headers)
{
    header_lists_read(db_of(unit), &unit->build->history->header_rows, unit->header_set, headers);
}

struct header_list details_headers(const struct measurement *unit)
{
    struct header_list headers = {0};
    details_read_headers(unit, &headers);
    return headers;
}

struct include_tree details_include_tree(const struct measurement *unit)
{
    struct header_list headers = details_headers(unit);
    bool has_sizes = headers.count && headers.items[0].bytes >= 0;
    return has_sizes ? includes_tree(&headers, unit->settings->cuda_headers)
                     : (struct include_tree){0};
}

struct amounts details_amounts(const struct measurement *unit)
{
    struct amounts amounts = {UNKNOWN, UNKNOWN, UNKNOWN, (double)unit->host_code_bytes, UNKNOWN};
    db_select_one(db_of(unit), sql_amounts, amount_columns,
                  VALUES(named("functions", as_hash(unit->function_set)),
                         named("kernels", as_hash(unit->kernel_set))),
                  &amounts);
    struct arena_mark mark = arena_mark();
    struct header_list headers = details_headers(unit);
    if (headers.count && !unit->headers_are_partial)
        amounts.headers = (double)headers.count - 1;
    FOR_EACH (header, &headers)
        if (header->bytes >= 0)
            amounts.text_bytes = MAX(amounts.text_bytes, 0) + (double)header->bytes;
    arena_release(mark);
    return amounts;
}
