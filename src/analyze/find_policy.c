/* Where the build differs from what the config asks for. */
#include "analyze/find_policy.sql.h"
#include "analyze/finding.h"
#include "base/json.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/demangle.h"

#include <fnmatch.h>
#include <stddef.h>

static const char *count_text(double count)
{
    return text_format("%.0f", count);
}

static const struct limit {
    const char *id, *column, *noun;
    size_t field; /* of struct budget */
    const char *(*text)(double);
    bool per_kernel;
} limits[] = {
    {"time-budget", "wall_s", "compile time", offsetof(struct budget, seconds), quantity_seconds,
     false},
    {"memory-budget", "peak_rss_bytes", "memory", offsetof(struct budget, memory_bytes),
     quantity_bytes, false},
    {"register-budget", "registers", "registers", offsetof(struct budget, registers), count_text,
     true},
    {"spill-budget", "spill_store_bytes", "spills", offsetof(struct budget, spill_bytes),
     quantity_bytes, true},
};

static struct finding breach(const char *id, const char *origin, const char *message)
{
    return (struct finding){.id = id,
                            .cause = message,
                            .severity = SEVERITY_ERROR,
                            .message = message,
                            .cost = "the build is not what the project expects",
                            .fix = text_format("change the build, or the rule at %s", origin)};
}

static void add_all(struct inquiry *inquiry, const char *sql, const char *parameter,
                    struct finding about)
{
    struct table *rows = db_query(inquiry->db, sql, VALUES(as_text(parameter)));
    FOR_EACH_ROW (row, rows)
        finding_add_row(inquiry, about, rows, row);
}

static void check_flags(struct inquiry *inquiry, const struct list_setting *flags, bool required)
{
    FOR_EACH (flag, &flags->values) {
        struct finding about =
            required ? breach("required-flag", flags->origin,
                              text_format("FILES built without the required %s", *flag))
                     : breach("forbidden-flag", flags->origin,
                              text_format("FILES built with the forbidden %s", *flag));
        struct table *rows = db_query(inquiry->db, sql_flag_uses, VALUES(as_text(*flag)));
        FOR_EACH_ROW (row, rows) {
            struct value *evidence = table_cell(rows, row, "evidence");
            if (required ? evidence->text || !text_equal(table_text(rows, row, "language"), "cuda")
                         : !evidence->text)
                continue;
            *evidence = required ? as_text(text_format("no %s", *flag)) : *evidence;
            finding_add_row(inquiry, about, rows, row);
        }
    }
}

static bool names_kernel(const char *pattern, const char *name, const char *symbol)
{
    const char *plain = text_replace(demangle_family(name), "<...>", "");
    return !fnmatch(pattern, name, 0) || !fnmatch(pattern, plain, 0) ||
           !fnmatch(pattern, symbol, 0) || !fnmatch(text_format("*::%s", pattern), plain, 0);
}

static double allowance(const struct budget *budget, const struct limit *limit)
{
    return *(const double *)((const char *)budget + limit->field);
}

static const struct budget *budget_for(const struct config *config, const struct limit *limit,
                                       const struct table *rows, size_t row)
{
    const char *source = table_text(rows, row, "source"), *output = table_text(rows, row, "output");
    const struct budget *last = NULL;
    FOR_EACH (budget, &config->budgets)
        if (allowance(budget, limit) >= 0 &&
            (!budget->path || path_matches(source ? source : output, budget->path)) &&
            (!budget->kernel || names_kernel(budget->kernel, table_text(rows, row, "name"),
                                             table_text(rows, row, "symbol"))))
            last = budget;
    return last;
}

static void check_limit(struct inquiry *inquiry, const struct limit *limit)
{
    struct table *rows =
        db_query(inquiry->db, limit->per_kernel ? sql_kernel_amounts : sql_file_amounts, NO_VALUES);
    FOR_EACH_ROW (row, rows) {
        const struct budget *budget = budget_for(inquiry->config, limit, rows, row);
        const struct value *amount = table_cell(rows, row, limit->column);
        /* Spills lie on the stack, so a small one settles it even where they are not marked. */
        bool may_exceed = budget && limit->per_kernel && !amount->type &&
                          table_number(rows, row, "stack_bytes") > allowance(budget, limit);
        if (!budget || (amount->real <= allowance(budget, limit) && !may_exceed))
            continue;
        struct finding about = breach(
            limit->id, budget->origin,
            text_format("%sFILES %s the budget of %s for %s",
                        limit->per_kernel ? "kernels in " : "", may_exceed ? "may be over" : "over",
                        limit->text(allowance(budget, limit)), limit->noun));
        about.severity = may_exceed ? SEVERITY_NOTE : SEVERITY_ERROR;
        const char *text = may_exceed
                               ? "an unknown amount, since this toolkit does not mark spills,"
                               : limit->text(amount->real);
        if (limit->per_kernel)
            text = text_format("%s has %s on %s", table_text(rows, row, "name"), text,
                               table_text(rows, row, "arch"));
        finding_add(inquiry, about,
                    (struct subject){table_text(rows, row, "source"),
                                     table_text(rows, row, "output"), NULL},
                    text);
    }
}

void find_policy_breaches(struct inquiry *inquiry)
{
    const struct config *config = inquiry->config;
    if (config->profile.value)
        add_all(inquiry, sql_wrong_profile, config->profile.value,
                breach("wrong-profile", config->profile.origin,
                       text_format("FILES not built for %s", config->profile.value)));
    if (config->toolkit.value)
        add_all(inquiry, sql_wrong_toolkit, config->toolkit.value,
                breach("wrong-toolkit", config->toolkit.origin,
                       text_format("FILES not built with CUDA %s", config->toolkit.value)));
    if (config->architectures.values.count)
        add_all(inquiry, sql_wrong_architectures, json_array(&config->architectures.values),
                breach("wrong-architectures", config->architectures.origin,
                       text_format("FILES not built for exactly %s",
                                   strings_join(&config->architectures.values, ", "))));
    check_flags(inquiry, &config->forbidden_flags, false);
    check_flags(inquiry, &config->required_flags, true);
    for (size_t i = 0; config->budgets.count && i < COUNT_OF(limits); i++)
        check_limit(inquiry, &limits[i]);
}
