#include "model/gaps.h"

#include "model/gaps.sql.h"
#include "store/write.h"

#include <sys/param.h>

enum { LONGEST_CALL_SECONDS = 24 * 3600 };

struct problem_row {
    int64_t call_id;
    const char *build_id, *code, *message;
};

#define PROBLEM(member) FIELD(struct problem_row, member)
static const struct field problem_columns[] = {
    PROBLEM(call_id), PROBLEM(build_id), PROBLEM(code), PROBLEM(message), {0}};

struct covered_calls {
    struct hash_map ids; /* of the scope's newest calls, and of their builds */
    int64_t newest_call;
    bool is_of_the_past; /* The scope is one build, and a later one is on record. */
};

static bool concerns(const struct problem_row *problem, const struct scope *scope,
                     const struct covered_calls *coverage)
{
    bool has_no_call = text_among(problem->code, "killed lost");
    /* A lost record may have been the only one of the newest build. */
    if (has_no_call && problem->call_id >= coverage->newest_call && !coverage->is_of_the_past)
        return true;
    if (scope->build)
        return text_equal(problem->build_id, scope->build->id);
    return hash_map_get(&coverage->ids, hash_number(0, problem->call_id)) ||
           ((has_no_call || text_equal(problem->code, "unseen")) &&
            hash_map_get(&coverage->ids, hash_text(0, problem->build_id)));
}

static struct covered_calls coverage_of(const struct scope *scope)
{
    struct covered_calls coverage = {.is_of_the_past =
                                         scope->build && scope->build->has_work &&
                                         scope->build != build_last_here(scope->history)};
    FOR_EACH (target, &scope->targets) {
        *hash_map_at(&coverage.ids, hash_number(0, target->latest->call_id)) = 1;
        *hash_map_at(&coverage.ids, hash_text(0, target->latest->build->id)) = 1;
        coverage.newest_call = MAX(coverage.newest_call, target->latest->call_id);
    }
    return coverage;
}

struct recording_problems gaps_problems(const struct scope *scope)
{
    struct recording_problems problems = {0};
    struct covered_calls coverage = {0};
    struct cursor cursor = db_select(scope->history->db, sql_problems, problem_columns, NO_VALUES);
    for (struct problem_row row; db_next(&cursor, &row);) {
        coverage = coverage.ids.count ? coverage : coverage_of(scope);
        struct recording_problem *same = NULL;
        FOR_EACH (known, &problems)
            same = known->code == row.code && known->message == row.message ? known : same;
        if (same && concerns(&row, scope, &coverage))
            same->calls++;
        else if (concerns(&row, scope, &coverage))
            *LIST_ADD(&problems) = (struct recording_problem){row.code, row.message, 1};
    }
    return problems;
}

/* Whether a problem of ours kept this unit's steps from being seen. */
static bool has_hidden_steps(const struct measurement *unit)
{
    return history_lists(unit->build->history, sql_without_steps, (uint64_t)unit->call_id);
}

const char *gaps_why_unjudged(const struct target *target)
{
    if (!target->latest->source)
        return NULL;
    if (!target->is_current)
        return target_why_unmeasured(target);
    return has_hidden_steps(target->measured) ? "steps not seen" : NULL;
}

struct measurement_list gaps_running_beside(const struct measurement *unit, double moment)
{
    int64_t span = store_call_id(moment + LONGEST_CALL_SECONDS, 0) - store_call_id(moment, 0);
    return measurement_read_all(measurement_select(unit->build->history, sql_beside,
                                                   VALUES(named("call", as_count(unit->call_id)),
                                                          named("moment", as_real(moment)),
                                                          named("span", as_count(span)))));
}
