/* .cu files that the host compiler could take. */
#include "advise/recipes.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/quantity.h"

#include <string.h>

enum { PLAIN = 1, NEEDS_NVCC };

/* No kernel is not enough: a launch, a device variable or a built-in leaves none in the cubin. */
static bool needs_nvcc(const char *path, bool is_source)
{
    static const char *const signs[] = {"<<<",           "__constant__", "__managed__",
                                        "threadIdx",     "blockIdx",     "__shared__",
                                        "__syncthreads", "atomicAdd",    "__CUDACC__"};
    struct bytes text = file_map(path);
    bool found = !text.data && file_size(path) != 0;
    for (size_t i = 0; text.data && !found && i < COUNT_OF(signs); i++)
        found = memmem(text.data, text.size, signs[i], strlen(signs[i]));
    if (text.data && is_source && !found)
        found = memmem(text.data, text.size, "__device__", strlen("__device__"));
    file_unmap(text);
    return found;
}

/* Relocatable code may hold device functions for other files, behind any macro. */
static bool is_host_code(const struct schedule *schedule, size_t unit, struct hash_map *verdicts)
{
    const struct measurement *compile = schedule_unit(schedule, unit);
    if (compile->kernel_set || compile->settings->effective.relocatable > 0 ||
        schedule_seconds(schedule, unit, ON_PTXAS) <= 0 || !measurement_is_cuda(compile) ||
        needs_nvcc(compile->source, true))
        return false;
    struct include_tree tree = details_include_tree(compile);
    FOR_EACH (header, &tree) {
        size_t *verdict = hash_map_at(verdicts, hash_text(0, header->path));
        if (!*verdict)
            *verdict = header->is_system
                           ? (text_contains(header->path, "/cub/") ? NEEDS_NVCC : PLAIN)
                       : needs_nvcc(header->path, false) ? NEEDS_NVCC
                                                         : PLAIN;
        if (*verdict == NEEDS_NVCC)
            return false;
    }
    return tree.count;
}

/* The host compiler preprocesses once, as nvcc did for the host. */
static void compile_as_host(struct schedule *schedule, size_t unit)
{
    const struct task *task = schedule_task_of(schedule, unit);
    int n = schedule_unit(schedule, unit)->n;
    FOR_EACH_STEP (step, schedule, task)
        if (step->unit == n &&
            (*step->arch || step->phase == PHASE_CUDAFE || step->phase == PHASE_FATBINARY))
            step->seconds = 0;
}

void advise_on_host_code(struct advisor *advisor)
{
    struct schedule schedule = schedule_copy(advisor->schedule);
    struct hash_map verdicts = {0};
    struct advice tried = {0};
    for (size_t unit = 0; unit < schedule.compiles.count; unit++)
        if (is_host_code(&schedule, unit, &verdicts)) {
            compile_as_host(&schedule, unit);
            advice_add_probe(
                &tried, advisor, unit,
                (struct variant){.added = strings_split("-x c++ -include cuda_runtime.h", " "),
                                 .removed = strings_split("-x", " ")});
        }
    struct strings files = tried.files, objects = recipes_make_targets(advisor, &tried.probes);
    if (!files.count)
        return;
    advice_add(
        advisor,
        (struct advice){
            .id = "host-only",
            .files = files,
            .probes = tried.probes,
            .must_try_all = true,
            .title = text_format("compile %s without device code as C++",
                                 quantity_of((long long)files.count, "CUDA file")),
            .evidence = text_format("%s: no kernel and no launch, yet every device step runs",
                                    advice_names(&files)),
            .make = text_format("%s: NVCCFLAGS += -x c++ -include cuda_runtime.h, or whichever "
                                "variable holds nvcc's flags",
                                strings_join(&objects, " ")),
            .cmake =
                text_format("set_source_files_properties(%s PROPERTIES LANGUAGE CXX "
                            "COMPILE_OPTIONS \"-include;cuda_runtime.h\"), and link CUDA::cudart",
                            recipes_cmake_files(&files)),
            .price = "a kernel or a launch added to one of them no longer compiles"},
        &schedule);
}
