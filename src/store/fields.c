#include "store/fields.h"

const struct field build_fields[] = {
    FIELD(struct build, id),
    FIELD(struct build, label),
    FIELD(struct build, host),
    FIELD(struct build, started_at),
    FIELD(struct build, ended_at),
    FIELD(struct build, has_work),
    FIELD(struct build, exit_status),
    FIELD(struct build, argv),
    FIELD(struct build, jobs),
    FIELD(struct build, root),
    FIELD(struct build, git_commit),
    FIELD(struct build, git_branch),
    FIELD(struct build, ci),
    FIELD(struct build, cores),
    FIELD(struct build, memory_bytes),
    FIELD(struct build, series_name),
    FIELD(struct build, leader),
    FIELD(struct build, pull_request),
    FIELD(struct build, git_base_branch),
    FIELD(struct build, git_merge_base),
    FIELD(struct build, folder),
    FIELD(struct build, project),
    {0},
};

const struct field run_fields[] = {
    FIELD(struct build_run, id),          FIELD(struct build_run, started_at),
    FIELD(struct build_run, ended_at),    FIELD(struct build_run, exit_status),
    FIELD(struct build_run, interrupted), {0},
};

const struct field commit_fields[] = {
    FIELD(struct commit, id),
    FIELD(struct commit, parents),
    {0},
};

const struct field record_fields[] = {
    FIELD(struct record, id),
    FIELD_AS(struct record, build.id, "build_id"),
    FIELD_NAMED(struct record, kind, "kind", call_kind_names),
    FIELD_NAMED(struct record, driver, "driver", driver_names),
    FIELD(struct record, toolkit_version),
    FIELD(struct record, exit_status),
    FIELD(struct record, interrupted),
    FIELD(struct record, started_at),
    FIELD_AS(struct record, usage.wall_s, "wall_s"),
    FIELD_AS(struct record, usage.cpu_s, "cpu_s"),
    FIELD_AS(struct record, usage.peak_rss_bytes, "peak_rss_bytes"),
    FIELD(struct record, waited_s),
    FIELD(struct record, cache),
    FIELD(struct record, intermediates),
    FIELD(struct record, configuration),
    FIELD_AS(struct record, machine.load, "load"),
    FIELD_AS(struct record, machine.available_bytes, "available_bytes"),
    FIELD_AS(struct record, machine.cpu_pressure, "cpu_pressure"),
    FIELD_AS(struct record, machine.memory_pressure, "memory_pressure"),
    {0},
};

/* `archs` is a list, which its column holds as JSON. */
const struct field effective_fields[] = {
    FIELD(struct effective_flags, device_debug),
    FIELD(struct effective_flags, lineinfo),
    FIELD(struct effective_flags, host_debug),
    FIELD(struct effective_flags, host_opt),
    FIELD(struct effective_flags, ptxas_opt),
    FIELD(struct effective_flags, maxrregcount),
    FIELD(struct effective_flags, fast_math),
    FIELD(struct effective_flags, fast_compile),
    FIELD(struct effective_flags, relocatable),
    FIELD(struct effective_flags, ndebug),
    {0},
};

const struct field unit_fields[] = {
    FIELD(struct unit, source),
    FIELD(struct unit, output),
    FIELD(struct unit, project_source),
    FIELD(struct unit, project_output),
    FIELD_NAMED(struct unit, outcome, "outcome", unit_outcome_names),
    FIELD(struct unit, language),
    FIELD_AS(struct unit, usage.wall_s, "wall_s"),
    FIELD_AS(struct unit, usage.cpu_s, "cpu_s"),
    FIELD_AS(struct unit, usage.peak_rss_bytes, "peak_rss_bytes"),
    FIELD(struct unit, source_digest),
    FIELD(struct unit, text_digest),
    FIELD(struct unit, input_digest),
    FIELD(struct unit, work_digest),
    FIELD(struct unit, headers_are_partial),
    FIELD_AS(struct unit, object.bytes, "output_bytes"),
    FIELD_AS(struct unit, object.digest, "output_digest"),
    FIELD_AS(struct unit, object.host_code_bytes, "host_code_bytes"),
    FIELD(struct unit, launch_code_bytes),
    FIELD_AS(struct unit, object.has_device_code, "has_device_code"),
    {0},
};

const struct field step_fields[] = {
    FIELD_NAMED(struct step, phase, "phase", phase_names),
    FIELD(struct step, unit),
    FIELD(struct step, program),
    FIELD(struct step, arch),
    FIELD(struct step, offset_s),
    FIELD_AS(struct step, usage.wall_s, "wall_s"),
    FIELD_AS(struct step, usage.cpu_s, "cpu_s"),
    FIELD_AS(struct step, usage.peak_rss_bytes, "peak_rss_bytes"),
    FIELD(struct step, exit_status),
    FIELD(struct step, output_bytes),
    FIELD(struct step, front_end_s),
    {0},
};

const struct field problem_fields[] = {
    FIELD(struct problem, code),
    FIELD(struct problem, message),
    {0},
};

/* The key of a set hashes the fields below in their order, so that order is part of the format. */

const struct field flag_fields[] = {
    FIELD(struct flag, spelling),
    FIELD(struct flag, origin),
    {0},
};

const struct field component_fields[] = {
    FIELD_NAMED(struct component, role, "role", tool_role_names),
    FIELD(struct component, path),
    FIELD(struct component, version),
    FIELD(struct component, origin),
    {0},
};

const struct field input_fields[] = {
    FIELD(struct object, path),
    FIELD(struct object, member),
    FIELD_AS(struct object, digest, "output_digest"),
    FIELD(struct object, has_device_code),
    FIELD(struct object, bytes),
    {0},
};

const struct field header_fields[] = {
    FIELD(struct header, path),
    FIELD(struct header, included_by),
    FIELD(struct header, bytes),
    FIELD(struct header, digest),
    {0},
};

const struct field kernel_fields[] = {
    FIELD(struct kernel, name),
    FIELD(struct kernel, arch),
    FIELD(struct kernel, registers),
    FIELD(struct kernel, register_limit),
    FIELD(struct kernel, max_threads),
    FIELD(struct kernel, stack_bytes),
    FIELD(struct kernel, spill_store_bytes),
    FIELD(struct kernel, spill_load_bytes),
    FIELD(struct kernel, shared_bytes),
    FIELD(struct kernel, constant_bytes),
    FIELD(struct kernel, code_bytes),
    FIELD(struct kernel, code_hash),
    {0},
};

const struct field size_fields[] = {
    FIELD(struct size, arch),
    FIELD(struct size, kind),
    FIELD(struct size, shipped_bytes),
    FIELD(struct size, unpacked_bytes),
    {0},
};

const struct field function_fields[] = {
    FIELD(struct function, name),
    FIELD(struct function, arch),
    FIELD(struct function, is_kernel),
    FIELD(struct function, is_in_callers),
    FIELD(struct function, bytes),
    FIELD(struct function, digest),
    {0},
};

const struct field clue_fields[] = {
    FIELD(struct clue, kind),
    FIELD(struct clue, subject),
    FIELD(struct clue, detail),
    FIELD(struct clue, bytes),
    {0},
};

static const char *const outcomes[] = {[UNIT_MEASURED] = "measured",
                                       [UNIT_CACHED] = "cached",
                                       [UNIT_UNSEEN] = "unseen",
                                       [UNIT_FAILED] = "failed",
                                       [UNIT_UNRANKED] = "unranked"};
const struct names unit_outcome_names = NAMES_OF(outcomes, UNIT_UNRANKED);

static const char *const roles[] = {
    [TOOL_NVCC] = "nvcc",    [TOOL_HOST] = "host",     [TOOL_CICC] = "cicc",
    [TOOL_PTXAS] = "ptxas",  [TOOL_NVLINK] = "nvlink", [TOOL_HEADERS] = "headers",
    [TOOL_CUDART] = "cudart"};
const struct names tool_role_names = NAMES_OF(roles, TOOL_CUDART);

const struct component *component_find(const struct component_list *components, enum tool_role role)
{
    FOR_EACH (component, components)
        if (component->role == role)
            return component;
    return NULL;
}

const char *component_version(const struct component_list *components, enum tool_role role)
{
    const struct component *component = component_find(components, role);
    return component ? component->version : NULL;
}

bool component_is_device_tool(const struct component *component)
{
    return component->role >= TOOL_CICC && component->role <= TOOL_NVLINK;
}
