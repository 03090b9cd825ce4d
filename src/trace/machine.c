#include "trace/machine.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "trace/limits.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CI_VARIABLES                                                                   \
    "GITHUB_SERVER_URL GITHUB_REPOSITORY GITHUB_RUN_ID GITHUB_RUN_ATTEMPT GITHUB_JOB " \
    "CI_PIPELINE_ID CI_JOB_ID CI_JOB_NAME CI_JOB_URL JOB_NAME BUILD_NUMBER BUILD_URL " \
    "BUILDKITE_BUILD_ID BUILDKITE_JOB_ID BUILDKITE_BUILD_URL BUILDKITE_LABEL TRACEPARENT"

const char *machine_name(void)
{
    struct utsname names;
    return uname(&names) == 0 ? text_copy(names.nodename) : "";
}

struct machine_load machine_load(void)
{
    return (struct machine_load){
        .load = text_number_after(file_read_text("/proc/loadavg"), ""),
        .cpu_pressure = text_number_after(file_read_text("/proc/pressure/cpu"), "avg10="),
        .memory_pressure = text_number_after(file_read_text("/proc/pressure/memory"), "avg10="),
        .available_bytes = limits_available_bytes(),
    };
}

static const char *variables_as_json(const char *names)
{
    struct strings each = strings_split(names, " "), members = {0};
    FOR_EACH (name, &each)
        if (getenv(*name))
            strings_add(&members, text_format("\"%s\":%s", *name, json_string(getenv(*name))));
    return members.count ? text_format("{%s}", strings_join(&members, ",")) : NULL;
}

const char *machine_build_variables(void)
{
    return variables_as_json(BUILD_VARIABLES);
}

const char *machine_ci_variables(void)
{
    return variables_as_json(CI_VARIABLES);
}
