#include "validate/plan.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/proc.h"
#include "base/process.h"

#include <string.h>

/* Every toolkit from 12.0 to 13.x has it. */
#define ARCH_WITHOUT_GPU "sm_80"

const struct workload workloads[] = {
    {"sgemm", true, NULL, NULL},
    {"reduce", true, "common/with_cub.cu", NULL},
    {"scan", true, "common/with_cub.cu", NULL},
    {"permutations", false, NULL, NULL},
    {"binomial", false, NULL, NULL},
    {"bandwidth", false, NULL, NULL},
    {"copy", false, NULL, NULL},
    {"multi_gpu", false, NULL, NULL},
    {"photon", true, NULL, NULL},
    {"sort", false, NULL, NULL},
    {"integrate", true, NULL, "common/integrands.cu"},
    {0},
};

const struct flag_variant flag_variants[] = {
    {"debug", "-G", false},
    {"lineinfo", "-lineinfo", false},
    {"ptxas-O1", "-Xptxas -O1", false},
    {"cap", "-maxrregcount=32", false},
    {"ptx", "", true},
    {0},
};

const char *plan_installed_sources(void)
{
    return path_join(path_folder(path_folder(process_own_path())), "share/nvcc-trace/kernels");
}

const char *plan_find_sources(void)
{
    const char *in_tree = path_join(path_folder(process_own_path()), "../examples/kernels");
    const char *folder =
        file_is_folder(plan_installed_sources()) ? plan_installed_sources() : in_tree;
    return file_exists(path_join(folder, "common/harness.cpp")) ? path_real(folder) : NULL;
}

/* The newest machine code that a GPU runs, else the newest PTX; NULL if the toolkit has neither. */
static const char *arch_for(const struct strings *known, int gpu_arch)
{
    int best = 0;
    FOR_EACH (code, known) {
        int arch = (int)text_number_after(*code, "sm_");
        best = arch > best && arch <= gpu_arch ? arch : best;
    }
    const char *code = text_format("sm_%d", best);
    return !best ? NULL : gpu_code_fits(code, gpu_arch) ? code : text_format("compute_%d", best);
}

static const char *choose_archs(struct toolchain *toolchain, const struct gpu_driver *driver,
                                const char *arch)
{
    struct strings known = strings_split(
        process_ask((const char *[]){toolchain->nvcc, "--list-gpu-code", NULL}, NULL), "\n");
    if (arch && !strings_contain(&known, arch))
        return text_format("CUDA %s has no architecture '%s'; use one of: %s", toolchain->version,
                           arch, strings_join(&known, ", "));
    if (arch || !driver->gpus.count) {
        strings_add(&toolchain->archs, arch ? arch : ARCH_WITHOUT_GPU);
        return NULL;
    }
    FOR_EACH (gpu, &driver->gpus) {
        if (!arch_for(&known, gpu->arch))
            return text_format(
                "CUDA %s cannot compile for the %s (sm_%d); use an older toolkit, or "
                "hide that GPU with CUDA_VISIBLE_DEVICES",
                toolchain->version, gpu->name, gpu->arch);
        strings_add_once(&toolchain->archs, arch_for(&known, gpu->arch));
    }
    return NULL;
}

const char *plan_add_toolchain(struct validation *plan, const char *nvcc, const char *version,
                               const char *arch)
{
    struct toolchain toolchain = {.nvcc = nvcc, .version = version, .name = version};
    FOR_EACH (other, &plan->toolchains)
        if (text_equal(other->version, version))
            toolchain.name = text_format("%s#%zu", version, plan->toolchains.count + 1);
    const char *error = choose_archs(&toolchain, &plan->driver, arch);
    *LIST_ADD(&plan->toolchains) = toolchain;
    return error;
}

/* Calls that share NVCC_TRACE_BUILD are one build on any machine, so it must be like no other. */
static struct strings recording_settings(const char *database)
{
    static double first_call;
    first_call = first_call > 0 ? first_call : clock_unix();
    struct strings settings = strings_split(
        "NVCC_TRACE_DISABLE NVCC_TRACE_KEEP NVCC_TRACE_RUN NVCC_TRACE_RUN_LABEL", " ");
    strings_add(&settings, text_format("NVCC_TRACE_DB=%s", database));
    strings_add(&settings,
                text_format("NVCC_TRACE_BUILD=%s %f %s", proc_boot_id(), first_call, database));
    return settings;
}

struct job plan_nvcc_job(const struct validation *plan, const struct toolchain *toolchain,
                         bool is_ptx_only, const char *database, const char *options)
{
    struct job job = {.folder = plan->sources};
    if (database) {
        strings_add_all(&job.argv, (const char *[]){process_own_path(), "--", NULL});
        job.settings = recording_settings(database);
    } else {
        /* The nvcc may be a script that leads back to us. */
        strings_add(&job.settings, "NVCC_TRACE_DISABLE=1");
    }
    strings_add_all(&job.argv, (const char *[]){toolchain->nvcc, "-std=c++17", NULL});
    FOR_EACH (arch, &toolchain->archs) {
        const char *ptx = text_format("compute%s", strchr(*arch, '_'));
        strings_add(&job.argv,
                    text_format("-gencode=arch=%s,code=%s", ptx, is_ptx_only ? ptx : *arch));
    }
    strings_add_all(&job.argv, strings_split(options, " ").items);
    return job;
}
