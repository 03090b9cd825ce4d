#include "findings/finding.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/utf8.h"
#include "report/outcome.h"

enum { NAMES_IN_A_LINE = 3, MOST_LINES = 6 };

static bool is_ignored(const struct config *config, const char *id, struct subject subject)
{
    FOR_EACH (rule, &config->ignore)
        if ((!rule->id || text_equal(rule->id, id)) &&
            (!rule->path || path_matches(subject.source, rule->path) ||
             path_matches(subject.output, rule->path)))
            return true;
    return false;
}

static struct finding *find_or_create(struct inquiry *inquiry, struct finding about)
{
    FOR_EACH (finding, &inquiry->findings) {
        if (!text_equal(finding->id, about.id) ||
            (about.cause && !text_equal(finding->cause, about.cause)))
            continue;
        if (about.severity > finding->severity) {
            finding->severity = about.severity;
            finding->message = about.message;
            finding->cost = about.cost;
            finding->fix = about.fix;
        }
        return finding;
    }
    struct finding *finding = LIST_ADD(&inquiry->findings);
    *finding = about;
    return finding;
}

/* `kind` keeps the different sorts of text apart. */
static size_t *seen(struct finding *finding, int kind, const char *text)
{
    return hash_map_at(&finding->seen, hash_text(hash_number(0, kind), text));
}

const struct explanation *finding_explanation(const struct inquiry *inquiry,
                                              const struct measurement *unit)
{
    return hash_map_find(&inquiry->explanations, hash_number(0, unit->call_id));
}

void finding_explain(struct inquiry *inquiry, struct finding about, const char *name,
                     const char *text)
{
    const struct measurement *unit = about.explains;
    if (!unit || !unit->exit_status || unit->interrupted)
        return;
    const struct explanation *known = finding_explanation(inquiry, unit);
    if (known && (known->about.is_proven || !about.is_proven))
        return;
    struct explanation *explanation = ARENA_NEW(struct explanation);
    *explanation = (struct explanation){about, name ? name : "a file", text};
    hash_map_put(&inquiry->explanations, hash_number(0, unit->call_id), explanation);
}

void finding_add(struct inquiry *inquiry, struct finding about, struct subject subject,
                 const char *text)
{
    enum { FILE_PATH, OUTPUT_PATH, TEXT, FIRST_LINE };
    const char *path = subject.source ? subject.source : subject.output;
    const char *name = subject.name ? subject.name : path ? path_shown(path) : NULL;
    finding_explain(inquiry, about, name, text);
    if (is_ignored(inquiry->config, about.id, subject))
        return;
    struct finding *finding = find_or_create(inquiry, about);
    if (path && !(*seen(finding, FILE_PATH, path))++)
        strings_add(&finding->files, path);
    if (subject.output && !(*seen(finding, OUTPUT_PATH, subject.output))++)
        strings_add(&finding->outputs, subject.output);

    text = text ? utf8_printable(text) : "";
    if (!*seen(finding, TEXT, text)) {
        LIST_ADD(&finding->evidence)->text = text;
        *seen(finding, TEXT, text) = finding->evidence.count;
    }
    size_t line = *seen(finding, TEXT, text) - 1;
    if (name && !(*seen(finding, FIRST_LINE + (int)line, name))++)
        strings_add(&finding->evidence.items[line].names, utf8_printable(name));
}

const char *finding_evidence(const struct finding *finding)
{
    struct strings lines = {0};
    FOR_EACH (evidence, &finding->evidence) {
        if (lines.count == MOST_LINES) {
            strings_add(&lines, text_format("and %zu more", finding->evidence.count - MOST_LINES));
            break;
        }
        strings_sort(&evidence->names);
        const char *names = strings_sample(&evidence->names, NAMES_IN_A_LINE);
        strings_add(&lines, *names ? text_format("%s: %s", names, evidence->text) : evidence->text);
    }
    return strings_join(&lines, "\n");
}

struct subject finding_subject(const struct measurement *unit)
{
    return (struct subject){unit->source, unit->output, NULL};
}

const char *finding_blame(const struct recorded_flag *flag, const char *otherwise)
{
    if (!flag)
        return otherwise;
    return text_equal(flag->origin, ORIGIN_COMMAND_LINE)
               ? text_format("%s is on the command line", flag->spelling)
               : text_format("%s came from %s", flag->spelling, path_shown(flag->origin));
}

struct finding finding_breach(const char *id, const char *origin, const char *message)
{
    return (struct finding){.id = id,
                            .cause = message,
                            .severity = SEVERITY_ERROR,
                            .message = message,
                            .cost = "the build is not what the project expects",
                            .fix = text_format("change the build, or the rule at %s", origin)};
}

void finding_judge_made(struct inquiry *inquiry, finding_rule *rule)
{
    FOR_EACH (target, &inquiry->scope->targets)
        if (target_product(target) && !target->is_outdated)
            rule(inquiry, finding_subject(target->latest), target_product(target));
}

void finding_judge_tried(struct inquiry *inquiry, finding_rule *rule)
{
    FOR_EACH (target, &inquiry->scope->targets)
        if (!target->is_outdated)
            rule(inquiry, finding_subject(target->latest),
                 target->latest->outcome == UNIT_FAILED ? target->latest : target_product(target));
    struct measurement_list tests = outcome_failed_tests(inquiry->build);
    FOR_EACH (test, &tests)
        rule(inquiry, (struct subject){.name = "a test of the configure step"}, *test);
}
