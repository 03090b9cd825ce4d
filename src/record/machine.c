#include "record/machine.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CGROUPS "/sys/fs/cgroup"

enum { UNLIMITED = -1 };

/* A line of /proc/self/cgroup is "ID:CONTROLLERS:PATH". Version 2 names no controllers. */
static const char *own_cgroup(const char *controller)
{
    struct strings lines = strings_split(file_read_text("/proc/self/cgroup"), "\n");
    const char *unified = CGROUPS;
    FOR_EACH (line, &lines) {
        const char *names = strchr(*line, ':'), *path = names ? strchr(names + 1, ':') : NULL;
        if (!path)
            continue;
        struct strings each = strings_split(text_copy_n(names, (size_t)(path - names)), ":,");
        if (strings_contain(&each, controller))
            return text_format(CGROUPS "/%s%s", controller, path + 1);
        if (!each.count)
            unified = text_format(CGROUPS "%s", path + 1);
    }
    return unified;
}

/* In a container the deeper folders are missing, and the top one is the container's own. */
static double tightest(const char *controller, double (*read_limit)(const char *), double limit)
{
    for (const char *folder = path_absolute(own_cgroup(controller)); path_is_under(folder, CGROUPS);
         folder = path_folder(folder)) {
        double here = read_limit(folder);
        limit = here > 0 ? MIN(limit, here) : limit;
    }
    return limit;
}

static double number_in(const char *folder, const char *name)
{
    const char *text = file_read_text(path_join(folder, name));
    return text_starts(text, "-") ? UNLIMITED : text_number_after(text, "");
}

static double cores_of(const char *folder)
{
    const char *both = file_read_text(path_join(folder, "cpu.max"));
    double quota = both ? text_number_after(both, "") : number_in(folder, "cpu.cfs_quota_us");
    if (quota <= 0)
        return UNLIMITED;
    return ceil(quota /
                (both ? text_number_after(both, " ") : number_in(folder, "cpu.cfs_period_us")));
}

/* Past memory.high nothing is killed, but everything is throttled almost to a halt. */
static double memory_of(const char *folder)
{
    const char *most = file_read_text(path_join(folder, "memory.max"));
    if (!most)
        return number_in(folder, "memory.limit_in_bytes");
    double limit = text_number_after(most, ""), high = number_in(folder, "memory.high");
    return high > 0 && (limit <= 0 || high < limit) ? high : limit;
}

/* The page cache is given up on demand. The processes' own memory is not, and nor are files in a
 * tmpfs. Version 2 of cgroups names them as the first pair does, and version 1 as the second. */
static double memory_left_in(const char *folder)
{
    static const char *const kept[][2] = {{"\nanon ", "\nshmem "},
                                          {"\ntotal_rss ", "\ntotal_shmem "}};
    double limit = memory_of(folder);
    if (limit <= 0)
        return UNLIMITED;
    const char *lines = file_read_text(path_join(folder, "memory.stat"));
    const char *use = text_format("\n%s", text_or(lines, ""));
    const char *const *names = kept[!text_contains(use, kept[0][0])];
    double used =
        MAX(0, text_number_after(use, names[0])) + MAX(0, text_number_after(use, names[1]));
    return MAX(1, limit - used);
}

int limits_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)tightest("cpu", cores_of, (double)cores);
}

int64_t limits_memory_bytes(void)
{
    return (int64_t)tightest("memory", memory_of,
                             (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
}

/* What the machine could give without swapping; negative if it does not say. */
static int64_t limits_available_bytes(void)
{
    return (int64_t)(text_number_after(file_read_text("/proc/meminfo"), "MemAvailable:") * 1024);
}

int64_t limits_free_bytes(void)
{
    int64_t available = limits_available_bytes();
    return (int64_t)tightest("memory", memory_left_in,
                             (double)(available < 0 ? limits_memory_bytes() : available));
}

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
