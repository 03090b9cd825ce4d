/* What a validation builds: the reference kernels, by each toolkit, with each variant of the flags.
 */
#pragma once

#include "cuda/gpu.h"
#include "experiment/scratch_build.h"

/* A program of examples/kernels. Its main source is NAME.cu. */
struct workload {
    const char *name;
    bool is_quick;
    const char *baseline_source; /* a library's version of the same work; may be NULL */
    const char *linked_source;   /* compiled separately, and device-linked; may be NULL */
};

struct flag_variant {
    const char *name, *flags;
    bool is_ptx_only;
};

/* Each ends with a zeroed entry. */
extern const struct workload workloads[];
extern const struct flag_variant flag_variants[];

struct toolchain {
    const char *nvcc, *version;
    const char *name;     /* the version, made unique */
    struct strings archs; /* like sm_90, or compute_90 where the GPU is newer than the toolkit */
};

struct validation {
    const char *sources; /* the folder */
    struct gpu_driver driver;
    size_t compiles, runs, jobs;
    progress_function *progress;
    struct {
        LIST_OF(struct workload);
    } workloads;
    struct {
        LIST_OF(struct toolchain);
    } toolchains;
    struct {
        LIST_OF(struct flag_variant);
    } variants; /* besides the release build */
};

/* The kernels of an installed copy, else those of the source tree; NULL if there are none. */
const char *plan_find_sources(void);
const char *plan_installed_sources(void);
/* `arch` is NULL for that of the GPUs. Returns NULL, or why this nvcc cannot be used. */
const char *plan_add_toolchain(struct validation *plan, const char *nvcc, const char *version,
                               const char *arch);
/* A call of nvcc with the options that all share, and then `options`, which are split at spaces.
 * It is recorded in `database` as part of the one build there, or is untraced if that is NULL. */
struct job plan_nvcc_job(const struct validation *plan, const struct toolchain *toolchain,
                         bool is_ptx_only, const char *database, const char *options);
