/* Toolkit conflicts, from what the calls really used. */
#include "base/path.h"
#include "cuda/toolkit.h"
#include "findings/finding.h"
#include "model/members.h"

#include <stdlib.h>
#include <string.h>

static bool is_other_release(const char *a, const char *b)
{
    return a && b && !text_starts(b, a) && text_differs(toolkit_release(a), toolkit_release(b));
}

static void find_header_mismatch(struct inquiry *inquiry, struct subject subject,
                                 const struct measurement *unit)
{
    const struct component *headers = settings_component(unit->settings, TOOL_HEADERS);
    const char *toolkit = unit->settings->toolkit_version;
    if (!unit->source || !headers || !is_other_release(headers->version, toolkit))
        return;
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_HEADER_MISMATCH,
            .cause = headers->path,
            .severity = SEVERITY_ERROR,
            .message = text_format("nvcc %s compiled " FILES " with the headers of CUDA %s",
                                   toolkit, headers->version),
            .cost = "errors that name neither toolkit, or code that does not match its runtime",
            .fix = headers->origin
                       ? text_format("remove %s; nvcc finds its own headers", headers->origin)
                       : "reinstall the toolkit: its include folder belongs to another release",
            .explains = unit},
        subject,
        text_format("nvcc %s read cuda_runtime.h of CUDA %s from %s, %s", toolkit, headers->version,
                    headers->path,
                    headers->origin ? text_format("through %s", headers->origin)
                                    : "which no option names"));
}

static void find_tool_mismatch(struct inquiry *inquiry, struct subject subject,
                               const struct measurement *unit)
{
    const struct component *nvcc = settings_component(unit->settings, TOOL_NVCC);
    const char *toolkit = unit->settings->toolkit_version;
    FOR_EACH (tool, &unit->settings->components) {
        if (!nvcc || !is_other_release(tool->version, toolkit) || !component_is_device_tool(tool))
            continue;
        const char *root = path_folder(path_folder(nvcc->path));
        /* Projects swap in a newer ptxas for its better code. It reads all older PTX. */
        bool is_deliberate = tool->role == TOOL_PTXAS && !unit->exit_status &&
                             toolkit_compare_versions(tool->version, toolkit) > 0 &&
                             strtol(tool->version, NULL, 10) == strtol(toolkit, NULL, 10);
        finding_add(
            inquiry,
            (struct finding){
                .id = FINDING_TOOL_MISMATCH,
                .cause = root,
                .severity = is_deliberate ? SEVERITY_NOTE : SEVERITY_ERROR,
                .message = text_format("nvcc %s ran the %s of another release, for " FILES, toolkit,
                                       names_at(&tool_role_names, tool->role)),
                .cost = is_deliberate
                            ? "none if it is meant: the machine code is that ptxas's, whatever "
                              "--version says"
                            : "one step writes code that the next refuses or misreads, while "
                              "--version looks right",
                .fix = text_format("install all parts of the toolkit at %s from one release", root),
                .explains = unit},
            subject,
            text_format("nvcc %s ran %s %s, at %s", toolkit, names_at(&tool_role_names, tool->role),
                        tool->version, tool->path));
    }
}

/* The toolkit that linked, or else that compiled last, is taken as the intended one. */
static const char *intended_toolkit(const struct binary *binary)
{
    const struct measurement *newest = NULL;
    if (binary->link && binary->link->settings->toolkit_version)
        return binary->link->settings->toolkit_version;
    FOR_EACH (member, &binary->members)
        if (measurement_is_cuda(*member) && (*member)->settings->toolkit_version &&
            (!newest || (*member)->call_id > newest->call_id))
            newest = *member;
    return newest ? newest->settings->toolkit_version : NULL;
}

static void find_runtime_mismatch(struct inquiry *inquiry, const struct binary *binary,
                                  const char *expected)
{
    const struct component *runtime =
        binary->link ? settings_component(binary->link->settings, TOOL_CUDART) : NULL;
    if (!runtime || !is_other_release(runtime->version, expected))
        return;
    const char *origin = runtime->origin;
    bool breaks = binary->link->exit_status ||
                  strtol(runtime->version, NULL, 10) != strtol(expected, NULL, 10);
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_RUNTIME_MISMATCH,
            .cause = runtime->path,
            .severity = breaks ? SEVERITY_ERROR : SEVERITY_WARNING,
            .message =
                text_format("code from CUDA %s is linked with the runtime of CUDA %s, in " FILES,
                            expected, runtime->version),
            .cost = "undefined symbols, or structures whose layout differs between the code and "
                    "its runtime",
            .fix = text_format("link with the libcudart of CUDA %s%s%s", toolkit_release(expected),
                               origin ? ": remove " : "", text_or(origin, "")),
            .explains = binary->link},
        finding_subject(binary->link),
        text_format("built with CUDA %s, but linked with %s of CUDA %s%s", expected, runtime->path,
                    runtime->version,
                    text_differs(origin, runtime->path) ? text_format(", through %s", origin)
                                                        : ""));
}

/* It is the object that must be deleted, so that is named, unless it is the binary itself. */
static struct subject as_object(const struct binary *binary, const struct measurement *member)
{
    bool has_own_object =
        member->output && !(binary->link && text_equal(member->output, binary->link->output));
    return (struct subject){member->source, member->output,
                            has_own_object ? path_shown(member->output) : NULL};
}

static void find_mixed_toolkits(struct inquiry *inquiry, const struct binary *binary,
                                const char *intended)
{
    bool has_failed = binary->link && binary->link->exit_status;
    FOR_EACH (member, &binary->members) {
        const char *used = (*member)->settings->toolkit_version;
        if (!is_other_release(used, intended) || !measurement_is_cuda(*member))
            continue;
        finding_add(
            inquiry,
            (struct finding){
                .id = FINDING_MIXED_TOOLKITS,
                .cause = intended,
                .severity = has_failed ? SEVERITY_ERROR : SEVERITY_WARNING,
                .message = text_format(FILES " built with another toolkit than CUDA %s", intended),
                .cost = toolkit_compare_versions(used, intended) > 0
                            ? "a toolkit cannot device-link objects from a newer one, nor is its "
                              "runtime made for them"
                            : "the binary holds two versions of CUDA's inline code, and only one "
                              "runtime",
                .fix = "delete these objects and rebuild; make does not notice a change of toolkit",
                .explains = binary->link},
            as_object(binary, *member),
            text_format("built with CUDA %s, but %s %s %s%s", used, binary->place,
                        binary->link && binary->link->settings->toolkit_version
                            ? "is linked with"
                            : "also holds code from",
                        intended, has_failed ? ", and the link failed" : ""));
    }
}

/* The same for "gcc 12.2.0" and "gcc 12.3.0"; 0 where it is not known. */
static uint64_t host_major(const struct measurement *unit)
{
    const char *version = unit->settings->host_compiler;
    return version && strchr(version, '.') && unit->language
               ? hash_bytes(0, version, strcspn(version, "."))
               : 0;
}

/* The member that stands for the compiler of most C++ files, or else of most C files. */
static const struct measurement *with_usual_host_compiler(const struct binary *binary)
{
    struct hash_map counts = {0};
    FOR_EACH (member, &binary->members)
        if (host_major(*member))
            ++*hash_map_at(&counts, host_major(*member));
    const struct measurement *usual = NULL;
    size_t best = 0;
    for (size_t i = 0; counts.count > 1 && i < binary->members.count; i++) {
        const struct measurement *member = binary->members.items[i];
        size_t rank = host_major(member)
                          ? hash_map_get(&counts, host_major(member)) +
                                !text_equal(member->language, "c") * binary->members.count
                          : 0;
        if (rank > best || (usual && rank == best && member->call_id > usual->call_id)) {
            usual = member;
            best = rank;
        }
    }
    return usual;
}

static void find_mixed_host_compilers(struct inquiry *inquiry, const struct binary *binary)
{
    const struct measurement *usual = with_usual_host_compiler(binary);
    FOR_EACH (member, &binary->members) {
        if (!usual || !host_major(*member) || host_major(*member) == host_major(usual))
            continue;
        const struct component *host = settings_component((*member)->settings, TOOL_HOST);
        finding_add(
            inquiry,
            (struct finding){
                .id = FINDING_MIXED_HOST_COMPILERS,
                .severity = text_equal((*member)->language, "c") ? SEVERITY_NOTE : SEVERITY_WARNING,
                .message = text_format(FILES " built with another host compiler than %s",
                                       usual->settings->host_compiler),
                .cost = "C++ objects can disagree about the standard library and about mangled "
                        "names; C objects are safe",
                .fix = "give nvcc the build's own compiler with -ccbin (CMAKE_CUDA_HOST_COMPILER), "
                       "and rebuild"},
            as_object(binary, *member),
            text_format("host code by %s (%s); the rest of %s by %s", host->version, host->path,
                        binary->place, usual->settings->host_compiler));
    }
}

void find_toolkit_conflicts(struct inquiry *inquiry)
{
    finding_judge_tried(inquiry, find_header_mismatch);
    finding_judge_tried(inquiry, find_tool_mismatch);
    const struct binary_list *binaries = members_of_binaries(inquiry->scope, LOOSE_BY_FOLDER);
    FOR_EACH (binary, binaries) {
        const char *intended = intended_toolkit(binary);
        find_runtime_mismatch(inquiry, binary, intended);
        find_mixed_toolkits(inquiry, binary, intended);
        find_mixed_host_compilers(inquiry, binary);
    }
}
