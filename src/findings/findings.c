#include "findings/findings.h"

#include "base/json.h"
#include "base/quantity.h"

static const char *const severity_names[] = {"note", "warning", "error"};

struct strings findings_ids(void)
{
    return strings_split(
        "nvcc-unusable path-shadowed env-mismatch header-mismatch runtime-mismatch "
        "tool-mismatch mixed-toolkits mixed-host-compilers driver-too-old "
        "no-gpu-code jit-only mixed-debug device-debug host-unoptimized "
        "ptxas-unoptimized mixed-ndebug mixed-fast-math injected-flags "
        "duplicate-arch register-cap out-of-memory wrong-profile wrong-toolkit "
        "wrong-architectures forbidden-flag required-flag time-budget "
        "memory-budget register-budget spill-budget time-regression memory-regression "
        "spill-regression total-time-regression register-regression size-regression "
        "size-budget stack-budget not-measured build-failed arch-unsupported "
        "host-compiler-unsupported libc-unsupported disk-full binary-too-large stale-toolkit "
        "stub-driver link-arch-mismatch mixed-abi cache-bypassed stale-record",
        " ");
}

static void add_row(struct table *table, struct finding *finding)
{
    strings_sort(&finding->files);
    strings_sort(&finding->outputs);
    const char *message =
        text_replace(finding->message, FILES, quantity_of((long long)finding->files.count, "file"));
    table_add(table,
              VALUES(as_text(finding->id), as_text(severity_names[finding->severity]),
                     as_text(message), as_text(finding_evidence(finding)), as_text(finding->cost),
                     as_text(finding->fix), as_text(json_array(&finding->files)),
                     as_text(json_array(&finding->outputs))));
}

void find_causes_of_failure(struct inquiry *inquiry)
{
    find_unsupported(inquiry);
    find_lack_of_space(inquiry);
    find_lack_of_memory(inquiry);
    find_toolkit_conflicts(inquiry);
    find_dropped_kernels(inquiry);
    find_mixed_abi(inquiry);
    find_wrong_commands(inquiry);
}

/* A failed build comes before all else. */
static int rank_of(const struct finding *finding)
{
    return (int)finding->severity + text_equal(finding->id, "build-failed");
}

struct table *findings_collect(struct inquiry inquiry)
{
    if (inquiry.scope) {
        find_causes_of_failure(&inquiry);
        find_failed_build(&inquiry);
        find_setup_mistakes(&inquiry);
        find_wrong_loads(&inquiry);
        find_flag_mistakes(&inquiry);
        find_mixed_binaries(&inquiry);
        find_register_caps(&inquiry);
        find_policy_breaches(&inquiry);
        find_budget_breaches(&inquiry);
        find_unjudged(&inquiry);
    }
    if (inquiry.survey)
        find_machine_trouble(&inquiry);

    struct table *table = table_new("id severity message evidence cost fix files output_files");
    for (int rank = SEVERITY_ERROR + 1; rank >= SEVERITY_NOTE; rank--)
        FOR_EACH (finding, &inquiry.findings)
            if (rank_of(finding) == rank)
                add_row(table, finding);
    return table;
}

static size_t count_exactly(const struct table *findings, size_t severity)
{
    size_t count = 0;
    FOR_EACH_ROW (row, findings)
        count += text_equal(table_text(findings, row, "severity"), severity_names[severity]);
    return count;
}

size_t findings_count(const struct table *findings, const char *least_severity)
{
    size_t count = 0;
    for (size_t severity = COUNT_OF(severity_names); severity--;) {
        count += count_exactly(findings, severity);
        if (text_equal(least_severity, severity_names[severity]))
            return count;
    }
    return 0;
}

const char *findings_tally(const struct table *findings)
{
    struct strings parts = {0};
    for (size_t severity = COUNT_OF(severity_names); severity--;)
        if (count_exactly(findings, severity))
            strings_add(&parts, quantity_of((long long)count_exactly(findings, severity),
                                            severity_names[severity]));
    return parts.count ? strings_join(&parts, ", ") : "no findings";
}
