#include "model/details.h"

#include "base/arena.h"
#include "cuda/demangle.h"
#include "model/details.sql.h"
#include "store/fields.h"

#define FLAG(member) FIELD(struct recorded_flag, member)
#define STEP(member) FIELD(struct recorded_step, member)
#define CALL(member) FIELD(struct recorded_call, member)
#define KERNEL(member) FIELD(struct kernel, member)
#define INPUT(member) FIELD(struct object, member)
#define HEADER(member) FIELD(struct header, member)
#define RANKED(member) FIELD(struct ranked_header, member)
#define AMOUNT(member) FIELD(struct amounts, member)
#define USAGE(type, member) FIELD_AS(type, usage.member, #member)
#define MACHINE(member) FIELD_AS(struct recorded_call, machine.member, #member)

static const struct field flag_columns[] = {FLAG(unmasked), FLAG(origin), FLAG(effect), {0}};
static const struct field step_columns[] = {STEP(phase_name),
                                            STEP(program),
                                            STEP(arch),
                                            STEP(unit),
                                            STEP(exit_status),
                                            STEP(offset_s),
                                            STEP(output_bytes),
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
static const struct field header_columns[] = {
    HEADER(path), HEADER(included_by), HEADER(bytes), HEADER(digest), {0}};
static const struct field ranked_columns[] = {
    RANKED(path), RANKED(chain), RANKED(is_system), RANKED(bytes), {0}};
static const struct field amount_columns[] = {
    AMOUNT(text_bytes), AMOUNT(ptx_bytes), AMOUNT(device_code_bytes), AMOUNT(headers), {0}};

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
static const char *shown_flag(struct history *history, const char *flag)
{
    const char *shown = history_recall(history, flag_columns, (uintptr_t)flag);
    return shown ? shown
                 : history_remember(history, flag_columns, (uintptr_t)flag,
                                    history_shown(history, flag));
}

static const struct recorded_flags *details_flag_set(struct history *history, uint64_t set)
{
    struct recorded_flags *flags = history_recall(history, sql_flags, set);
    if (flags)
        return flags;
    flags = ARENA_NEW(struct recorded_flags);
    DB_READ_ALL(flags, history->db, sql_flags, flag_columns, VALUES(named("set", as_hash(set))));
    FOR_EACH (flag, flags)
        flag->spelling = shown_flag(history, flag->unmasked);
    return history_remember(history, sql_flags, set, flags);
}

const struct recorded_flags *details_flags(const struct measurement *unit)
{
    return details_flag_set(unit->build->history, unit->flag_set);
}

const struct recorded_flag *details_flag_for(const struct measurement *unit, const char *effect)
{
    const struct recorded_flags *flags = details_flags(unit);
    const struct recorded_flag *last = NULL;
    FOR_EACH (flag, flags)
        last = text_equal(flag->effect, effect) ? flag : last;
    return last;
}

/* `sql` lists the few sets that have something, through an index of their own. */
static bool is_among_sets(struct history *history, const char *sql, uint64_t set)
{
    static const struct field id_column[] = {{"set_id", 0, FIELD_HASH}, {0}};
    struct hash_map *sets = history_recall(history, sql, 0);
    if (!sets) {
        sets = history_remember(history, sql, 0, ARENA_NEW(struct hash_map));
        struct cursor cursor = db_select(history->db, sql, id_column, NO_VALUES);
        for (uint64_t id; db_next(&cursor, &id);)
            hash_map_put(sets, hash_number(0, (int64_t)id), sets);
    }
    return hash_map_find(sets, hash_number(0, (int64_t)set));
}

bool details_has_added_flags(const struct measurement *unit)
{
    return is_among_sets(unit->build->history, sql_sets_with_added_flags, unit->flag_set);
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
    return is_among_sets(unit->build->history, sql_sets_with_abi_flags, unit->flag_set);
}

bool details_has_capped_kernel(const struct measurement *unit)
{
    return is_among_sets(unit->build->history, sql_sets_with_capped_kernel, unit->kernel_set);
}

bool details_next_step(struct cursor *cursor, struct recorded_step *step)
{
    if (!db_next(cursor, step))
        return false;
    step->phase = phase_named(step->phase_name);
    return true;
}

static struct cursor select_steps(struct db *db, const char *sql, int64_t call_id, int n)
{
    return db_select(db, sql, step_columns,
                     VALUES(named("call", as_count(call_id)), named("n", as_count(n))));
}

struct cursor details_select_step_usage(const struct measurement *unit)
{
    return select_steps(db_of(unit), sql_step_usage, unit->call_id, unit->n);
}

static void read_steps(struct cursor cursor, struct recorded_steps *steps)
{
    steps->count = 0;
    for (struct recorded_step step; details_next_step(&cursor, &step);)
        *LIST_ADD(steps) = step;
}

void details_steps_of_call(struct history *history, int64_t call_id, struct recorded_steps *steps)
{
    read_steps(select_steps(history->db, sql_steps, call_id, UNKNOWN), steps);
}

struct recorded_steps details_steps(const struct measurement *unit)
{
    struct recorded_steps steps = {0};
    read_steps(select_steps(db_of(unit), sql_steps, unit->call_id, unit->n), &steps);
    return steps;
}

struct recorded_step details_failed_step(const struct measurement *unit)
{
    struct recorded_step first = {0};
    struct recorded_steps steps = {0};
    if (unit->outcome == UNIT_FAILED)
        details_steps_of_call(unit->build->history, unit->call_id, &steps);
    FOR_EACH (step, &steps)
        if (step->exit_status > 0 && (!first.phase_name || step->offset_s + step->usage.wall_s <
                                                               first.offset_s + first.usage.wall_s))
            first = *step;
    /* Nobody saw the steps of a killed call end. */
    FOR_EACH (step, &steps)
        if (!first.phase_name && unit->interrupted && step->usage.cpu_s == UNKNOWN)
            first = *step;
    return first;
}

void details_inputs(const struct measurement *link, struct object_list *inputs)
{
    inputs->count = 0;
    DB_READ_ALL(inputs, db_of(link), sql_inputs, input_columns,
                VALUES(named("set", as_hash(link->input_set))));
}

void details_ranked_headers(const struct measurement *unit, struct ranked_headers *headers)
{
    headers->count = 0;
    DB_READ_ALL(headers, db_of(unit), sql_inclusions, ranked_columns,
                VALUES(named("set", as_hash(unit->header_set))));
}

void details_kernel_set(struct history *history, uint64_t set, struct kernel_list *kernels)
{
    kernels->count = 0;
    DB_READ_ALL(kernels, history->db, sql_kernels, kernel_columns,
                VALUES(named("set", as_hash(set))));
}

const struct kernel_list *details_kernels(const struct measurement *unit)
{
    struct history *history = unit->build->history;
    struct kernel_list *kernels = history_recall(history, sql_kernels, unit->kernel_set);
    if (kernels)
        return kernels;
    kernels = ARENA_NEW(struct kernel_list);
    details_kernel_set(history, unit->kernel_set, kernels);
    return history_remember(history, sql_kernels, unit->kernel_set, kernels);
}

int64_t details_kernel_count(const struct measurement *unit)
{
    static const struct field count_column[] = {{"kernels", 0, FIELD_COUNT}, {0}};
    int64_t count = 0;
    db_select_one(db_of(unit), sql_kernel_count, count_column,
                  VALUES(named("set", as_hash(unit->kernel_set))), &count);
    return count;
}

const char *details_symbol_name(const struct measurement *unit, const char *symbol)
{
    struct history *history = unit->build->history;
    const char *name = history_recall(history, kernel_columns, (uintptr_t)symbol);
    return name ? name
                : history_remember(history, kernel_columns, (uintptr_t)symbol,
                                   demangle_short(symbol));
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
    headers->count = 0;
    DB_READ_ALL(headers, db_of(unit), sql_headers, header_columns,
                VALUES(named("set", as_hash(unit->header_set))));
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
                  VALUES(named("call", as_count(unit->call_id)), named("n", as_count(unit->n)),
                         named("headers", as_hash(unit->header_set)),
                         named("functions", as_hash(unit->function_set)),
                         named("kernels", as_hash(unit->kernel_set))),
                  &amounts);
    return amounts;
}
