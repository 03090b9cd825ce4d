/* Files and kernels that are over a budget of the config. */
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "findings/finding.h"
#include "model/kernels.h"

#include <fnmatch.h>

static const char *count_text(double count)
{
    return text_format("%.0f", count);
}

static const struct limit {
    enum finding_id id;
    const char *noun;
    const char *(*text)(double);
} limits[BUDGET_KINDS] = {
    [BUDGET_TIME] = {FINDING_TIME_BUDGET, "compile time", quantity_seconds},
    [BUDGET_MEMORY] = {FINDING_MEMORY_BUDGET, "memory", quantity_bytes},
    [BUDGET_SIZE] = {FINDING_SIZE_BUDGET, "size", quantity_bytes},
    [BUDGET_REGISTERS] = {FINDING_REGISTER_BUDGET, "registers", count_text},
    [BUDGET_SPILLS] = {FINDING_SPILL_BUDGET, "spills", quantity_bytes},
    [BUDGET_STACK] = {FINDING_STACK_BUDGET, "stack", quantity_bytes},
};

static bool names_kernel(const char *pattern, const char *name, const char *symbol)
{
    const char *plain = text_replace(demangle_family(name), "<...>", "");
    return !fnmatch(pattern, name, 0) || !fnmatch(pattern, plain, 0) ||
           !fnmatch(pattern, symbol, 0) || !fnmatch(text_format("*::%s", pattern), plain, 0);
}

/* The last budget that sets this limit for a file, or for a kernel if one is given. */
static const struct budget *budget_for(const struct config *config, enum budget_kind kind,
                                       struct subject subject, const struct built_kernel *built)
{
    const struct budget *last = NULL;
    FOR_EACH (budget, &config->budgets)
        if (budget->limits[kind] >= 0 &&
            (!budget->path ||
             path_matches(subject.source ? subject.source : subject.output, budget->path) ||
             (kind == BUDGET_SIZE && path_matches(subject.output, budget->path))) &&
            (!budget->kernel || !built ||
             names_kernel(budget->kernel, built->name, built->kernel->name)))
            last = budget;
    return last;
}

static struct finding breach_of(const struct budget *budget, enum budget_kind kind,
                                const char *relation)
{
    return finding_breach(limits[kind].id, budget->origin,
                          text_format("%s" FILES " %s the budget of %s for %s",
                                      kind >= BUDGET_REGISTERS ? "kernels in " : "", relation,
                                      limits[kind].text(budget->limits[kind]), limits[kind].noun));
}

static void check_file(struct inquiry *inquiry, const struct target *target, enum budget_kind kind)
{
    const struct measurement *unit = kind == BUDGET_SIZE ? target->made : target->measured;
    if (!unit)
        return;
    const double amounts[] = {[BUDGET_TIME] = unit->usage.wall_s,
                              [BUDGET_MEMORY] = (double)unit->usage.peak_rss_bytes,
                              [BUDGET_SIZE] = (double)unit->output_bytes};
    double amount = amounts[kind];
    struct subject subject = finding_subject(target->latest);
    const struct budget *budget = budget_for(inquiry->config, kind, subject, NULL);
    if (budget && amount > budget->limits[kind])
        finding_add(inquiry, breach_of(budget, kind, "over"), subject, limits[kind].text(amount));
}

static void check_kernel(struct inquiry *inquiry, const struct built_kernel *built,
                         enum budget_kind kind)
{
    const struct kernel *kernel = built->kernel;
    const int64_t amounts[] = {[BUDGET_REGISTERS] = kernel->registers,
                               [BUDGET_SPILLS] = kernel->spill_store_bytes,
                               [BUDGET_STACK] = kernel->stack_bytes};
    int64_t amount = amounts[kind];
    struct subject subject = {built->source, built->output, NULL};
    const struct budget *budget = budget_for(inquiry->config, kind, subject, built);
    /* Spills lie on the stack, so a small one settles it even where they are not marked. */
    bool may_exceed = budget && kind == BUDGET_SPILLS && amount < 0 &&
                      (double)built->kernel->stack_bytes > budget->limits[kind];
    if (!budget || ((double)amount <= budget->limits[kind] && !may_exceed))
        return;
    struct finding about = breach_of(budget, kind, may_exceed ? "may be over" : "over");
    about.severity = may_exceed ? SEVERITY_NOTE : SEVERITY_ERROR;
    finding_add(inquiry, about, subject,
                text_format("%s has %s on %s", built->name,
                            may_exceed
                                ? "an unknown amount, since this toolkit does not mark spills,"
                                : limits[kind].text((double)amount),
                            built->kernel->arch));
}

static int slowest_first(const void *left, const void *right)
{
    const struct target *a = left, *b = right;
    return ORDER_OF(b->measured ? b->measured->usage.wall_s : 0,
                    a->measured ? a->measured->usage.wall_s : 0);
}

static int most_registers_first(const void *left, const void *right)
{
    const struct built_kernel *a = left, *b = right;
    int order = ORDER_OF(b->kernel->registers, a->kernel->registers);
    order = order ? order : text_order(a->name, b->name);
    return order ? order : text_order(a->kernel->arch, b->kernel->arch);
}

static void check_files(struct inquiry *inquiry)
{
    struct target_list targets = {0};
    FOR_EACH (target, &inquiry->scope->targets)
        *LIST_ADD(&targets) = *target;
    LIST_SORT(&targets, slowest_first);
    for (enum budget_kind kind = 0; kind < BUDGET_REGISTERS; kind++)
        FOR_EACH (target, &targets)
            check_file(inquiry, target, kind);
}

static void check_kernels(struct inquiry *inquiry)
{
    struct built_kernels kernels = kernels_of_scope(inquiry->scope);
    LIST_SORT(&kernels, most_registers_first);
    for (enum budget_kind kind = BUDGET_REGISTERS; kind <= BUDGET_STACK; kind++)
        FOR_EACH (built, &kernels)
            if (built->is_current)
                check_kernel(inquiry, built, kind);
}

void find_budget_breaches(struct inquiry *inquiry)
{
    if (!inquiry->config->budgets.count)
        return;
    check_files(inquiry);
    check_kernels(inquiry);
}

const struct budget *finding_budget_for(const struct config *config, enum budget_kind kind,
                                        struct subject subject, enum finding_id *id)
{
    *id = limits[kind].id;
    return budget_for(config, kind, subject, NULL);
}
