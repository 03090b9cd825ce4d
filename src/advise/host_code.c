/* .cu files that the host compiler could take. */
#include "advise/advice.h"
#include "analyze/headers.h"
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
static bool is_host_code(const struct model *model, size_t unit, struct hash_map *verdicts)
{
    const struct table *units = model->units;
    if (table_cell(units, unit, "kernel_set")->type || table_number(units, unit, "relocatable") ||
        model_seconds(model, unit, "ptxas") <= 0 ||
        !text_equal(table_text(units, unit, "language"), "cuda") ||
        needs_nvcc(table_text(units, unit, "source"), true))
        return false;
    struct include_tree tree = model_headers_of(model, unit);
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
static void compile_as_host(struct model *model, size_t unit)
{
    const struct task *task = model_task_of(model, unit);
    int n = (int)table_number(model->units, unit, "n");
    FOR_EACH_PIECE (piece, model, task)
        if (piece->unit == n &&
            (*piece->arch || piece->phase == PHASE_CUDAFE || piece->phase == PHASE_FATBINARY))
            piece->seconds = 0;
}

void advise_on_host_code(struct counsel *counsel)
{
    struct model model = model_copy(counsel->model);
    struct hash_map verdicts = {0};
    struct strings files = {0};
    FOR_EACH_ROW (unit, model.units)
        if (is_host_code(&model, unit, &verdicts)) {
            compile_as_host(&model, unit);
            strings_add_once(&files, advice_source(counsel, unit));
        }
    if (!files.count)
        return;
    advice_add(
        counsel,
        (struct advice){
            .id = "host-only",
            .files = files,
            .title = text_format("compile %s without device code as C++",
                                 quantity_of((long long)files.count, "CUDA file")),
            .evidence = text_format("%s: no kernel and no launch, yet every device step runs",
                                    advice_names(&files)),
            .make = text_format("%s: NVCCFLAGS += -x c++ -include cuda_runtime.h, or whichever "
                                "variable holds nvcc's flags",
                                advice_words(&files, ".o")),
            .cmake =
                text_format("set_source_files_properties(%s PROPERTIES LANGUAGE CXX "
                            "COMPILE_OPTIONS \"-include;cuda_runtime.h\"), and link CUDA::cudart",
                            advice_words(&files, NULL)),
            .price = "a kernel or a launch added to one of them no longer compiles"},
        simulate(&model, counsel->setup));
}
