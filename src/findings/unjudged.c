/* Rules of the config that could not be applied, because their files were compiled out of our
 * sight. To pass over them in silence would let a gate pass on what it never checked. */
#include "base/path.h"
#include "findings/finding.h"
#include "model/gaps.h"
#include "model/members.h"

/* What the records tell of a file that was compiled. */
struct knowledge {
    bool has_toolkit, has_archs, has_command_line, has_time, has_kernels;
    const char *reason;
};

static void add(struct inquiry *inquiry, enum finding_id id, const char *origin,
                struct subject subject, const char *reason)
{
    finding_add(inquiry,
                (struct finding){.id = id,
                                 .cause = text_format("unseen %s", origin),
                                 .severity = SEVERITY_ERROR,
                                 .message = text_format(
                                     "the rule at %s could not be checked for " FILES, origin),
                                 .cost = "a check that passed now would hide a breach of that rule",
                                 .fix = "run the build so that its compiles are seen "
                                        "(docs/builds.md), or list these under 'ignore'"},
                subject, reason);
}

/* The profile and the memory are known from the steps alone, which none of these files has. */
static void check_rules(struct inquiry *inquiry, struct subject subject, struct knowledge known)
{
    const struct config *config = inquiry->config;
    if (config->profile.value)
        add(inquiry, FINDING_WRONG_PROFILE, config->profile.origin, subject, known.reason);
    if (config->toolkit.value && !known.has_toolkit)
        add(inquiry, FINDING_WRONG_TOOLKIT, config->toolkit.origin, subject, known.reason);
    if (config->architectures.values.count && !known.has_archs)
        add(inquiry, FINDING_WRONG_ARCHITECTURES, config->architectures.origin, subject,
            known.reason);
    if (config->forbidden_flags.values.count && !known.has_command_line)
        add(inquiry, FINDING_FORBIDDEN_FLAG, config->forbidden_flags.origin, subject, known.reason);
    if (config->required_flags.values.count && !known.has_command_line)
        add(inquiry, FINDING_REQUIRED_FLAG, config->required_flags.origin, subject, known.reason);
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        enum finding_id id;
        const struct budget *budget = finding_budget_for(config, kind, subject, &id);
        bool is_known =
            kind != BUDGET_MEMORY && (kind < BUDGET_REGISTERS ? known.has_time : known.has_kernels);
        if (budget && !is_known)
            add(inquiry, id, budget->origin, subject, known.reason);
    }
}

static void find_outdated(struct inquiry *inquiry)
{
    FOR_EACH (target, &inquiry->scope->targets)
        if (target->is_outdated)
            finding_add(inquiry,
                        (struct finding){
                            .id = FINDING_STALE_RECORD,
                            .severity = SEVERITY_ERROR,
                            .message = "the record of " FILES " is out of date",
                            .cost = "what is on disk now was not checked, and may have any flags",
                            .fix = "remove those outputs, and build again under nvcc-trace"},
                        finding_subject(target->made),
                        text_format("%s was built again untraced, and holds other code",
                                    path_shown(target->made->output)));
}

void find_unjudged(struct inquiry *inquiry)
{
    find_outdated(inquiry);
    FOR_EACH (target, &inquiry->scope->targets) {
        const struct measurement *unit = target->latest;
        /* A cache hit and a failure were not compiled, and have findings of their own. */
        if (unit->outcome == UNIT_CACHED || unit->outcome == UNIT_FAILED ||
            !measurement_is_cuda(unit) || !gaps_why_unjudged(target))
            continue;
        check_rules(inquiry, finding_subject(unit),
                    (struct knowledge){.has_toolkit = unit->settings->toolkit_version,
                                       .has_archs = unit->settings->archs,
                                       .has_command_line = true,
                                       .has_time = unit->usage.wall_s >= 0,
                                       .has_kernels = unit->size_set || unit->kernel_set,
                                       .reason = gaps_why_unjudged(target)});
    }
    struct object_list untraced = members_untraced(inquiry->scope);
    FOR_EACH (object, &untraced)
        check_rules(
            inquiry,
            (struct subject){NULL, object->path,
                             object->member
                                 ? text_format("%s(%s)", path_shown(object->path), object->member)
                                 : NULL},
            (struct knowledge){
                .reason = "its device code reached a link, and its compile was not traced"});
}
