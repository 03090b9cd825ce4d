/* Binaries whose members were built with flags that do not belong together. */
#include "base/path.h"
#include "findings/finding.h"
#include "model/members.h"

static bool has_debug_device(const struct measurement *unit)
{
    return measurement_is_cuda(unit) && unit->settings->effective.device_debug > 0;
}

static bool has_optimised_device(const struct measurement *unit)
{
    return measurement_is_cuda(unit) && !unit->settings->effective.device_debug;
}

static bool has_debug_host(const struct measurement *unit)
{
    return unit->settings->effective.host_debug > 0 &&
           text_among(unit->settings->effective.host_opt, "0 g");
}

static bool has_optimised_host(const struct measurement *unit)
{
    const char *level = unit->settings->effective.host_opt;
    return level && !text_among(level, "0 g") && !has_debug_device(unit);
}

static bool is_release(const struct measurement *unit)
{
    return has_optimised_host(unit) || (has_optimised_device(unit) && !has_debug_host(unit));
}

static size_t count_members(const struct binary *binary, bool (*counts)(const struct measurement *))
{
    size_t count = 0;
    FOR_EACH (member, &binary->members)
        count += counts(*member);
    return count;
}

static void add_debug(struct inquiry *inquiry, const struct binary *binary,
                      const struct measurement *unit, enum severity severity, const char *evidence)
{
    bool on_device = has_debug_device(unit),
         has_own_object =
             unit->output && !(binary->link && text_equal(unit->output, binary->link->output));
    struct subject subject = finding_subject(unit);
    subject.name = has_own_object
                       ? text_format("%s (%s)", path_shown(unit->source), path_base(unit->output))
                       : NULL;
    finding_add(inquiry,
                (struct finding){
                    .id = FINDING_MIXED_DEBUG,
                    .cause = on_device ? "device" : "host",
                    .severity = severity,
                    .message = text_format("debug %s code in " FILES ", among optimised ones",
                                           on_device ? "device" : "host"),
                    .cost = on_device ? FINDING_DEBUG_COST
                                      : "unoptimised host code often runs several times slower",
                    .fix = "rebuild these with the flags of the rest, and link again; "
                           "keep debug objects in a folder of their own"},
                subject, evidence);
}

static void find_debug_device(struct inquiry *inquiry, const struct binary *binary)
{
    if (!count_members(binary, has_debug_device))
        return;
    size_t releases = count_members(binary, is_release),
           others = releases ? releases : count_members(binary, has_optimised_device);
    FOR_EACH (member, &binary->members)
        /* -G on the one kernel under study, in a debug build, is a way of working. */
        if (others && has_debug_device(*member))
            add_debug(inquiry, binary, *member, releases ? SEVERITY_ERROR : SEVERITY_NOTE,
                      text_format("%s; %zu of the %zu files in %s %s",
                                  finding_blame(details_flag_for(*member, "device_debug"),
                                                "debug device code"),
                                  others, binary->members.count, binary->place,
                                  releases ? "are optimised" : "have optimised kernels"));
}

static void find_debug_host(struct inquiry *inquiry, const struct binary *binary)
{
    size_t others =
        count_members(binary, has_debug_host) ? count_members(binary, has_optimised_host) : 0;
    FOR_EACH (member, &binary->members)
        if (others && has_debug_host(*member) && text_among((*member)->language, "c c++"))
            add_debug(
                inquiry, binary, *member, SEVERITY_NOTE,
                text_format("host code with -g and no -O; %zu of the %zu files in %s are optimised",
                            others, binary->members.count, binary->place));
}

static const struct switch_rule {
    enum finding_id id;
    const char *effect, *flag, *cost;
    size_t field; /* of struct effective_flags */
} switch_rules[] = {
    {FINDING_MIXED_NDEBUG, "ndebug", "NDEBUG",
     "asserts stay in some files, and shared inline code and classes can differ between them",
     offsetof(struct effective_flags, ndebug)},
    {FINDING_MIXED_FAST_MATH, "fast_math", "-use_fast_math",
     "the same device function gives different results in different files",
     offsetof(struct effective_flags, fast_math)},
};

/* UNKNOWN for a file that the switch does not concern. */
static int switch_of(const struct measurement *unit, const struct switch_rule *rule)
{
    int is_on = *(const int *)((const char *)&unit->settings->effective + rule->field);
    return measurement_is_cuda(unit) || text_equal(unit->language, "c++") ? is_on : UNKNOWN;
}

/* The smaller side is named. */
static void find_mixed_switch(struct inquiry *inquiry, const struct binary *binary,
                              const struct switch_rule *rule)
{
    size_t counts[2][2] = {{0}}; /* by the switch, and by whether the file is CUDA */
    FOR_EACH (member, &binary->members)
        if (switch_of(*member, rule) >= 0)
            counts[switch_of(*member, rule) > 0][measurement_is_cuda(*member)]++;
    size_t off = counts[0][0] + counts[0][1], on = counts[1][0] + counts[1][1];
    if (!on || !off)
        return;
    /* setuptools, for one, gives Python's own flags to C++ files alone. */
    bool is_by_language = counts[0][0] + counts[1][1] == 0 || counts[0][1] + counts[1][0] == 0;
    const char *with = text_format("built with %s", rule->flag),
               *without = text_format("built without %s", rule->flag);
    struct finding about = {
        .id = rule->id,
        .severity = is_by_language ? SEVERITY_NOTE : SEVERITY_WARNING,
        .message = text_format("%s differs between " FILES " and the rest of a binary", rule->flag),
        .cost = rule->cost,
        .fix = text_format("give %s to all of a binary's files or to none", rule->flag)};
    FOR_EACH (member, &binary->members)
        if (switch_of(*member, rule) == (on <= off))
            finding_add(
                inquiry, about, finding_subject(*member),
                text_format("%s; %zu of the %zu files in %s are %s",
                            on <= off ? finding_blame(details_flag_for(*member, rule->effect), with)
                                      : without,
                            on <= off ? off : on, on + off, binary->place,
                            on <= off ? without : with));
}

void find_mixed_binaries(struct inquiry *inquiry)
{
    const struct binary_list *binaries = members_of_binaries(inquiry->scope, LOOSE_BY_BUILD);
    FOR_EACH (binary, binaries) {
        find_debug_device(inquiry, binary);
        find_debug_host(inquiry, binary);
        for (size_t i = 0; i < COUNT_OF(switch_rules); i++)
            find_mixed_switch(inquiry, binary, &switch_rules[i]);
    }
}
