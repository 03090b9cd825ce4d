/* Debug flags that cost compile time. */
#include "advise/advice.h"
#include "advise/debug_flags.sql.h"
#include "base/quantity.h"

/* docs/faster.md says where the usual shares come from. Without one, only history counts. */
static const struct debug_flag {
    const char *column, *flag, *phases;
    double usual_share;
    const char *cmake, *price;
} debug_flags[] = {
    {"device_debug", "-G", "", 0, "remove -G from CMAKE_CUDA_FLAGS and the targets' options",
     "cuda-gdb cannot show variables; the kernels get much faster"},
    {"lineinfo", "-lineinfo", "", 0,
     "remove -lineinfo from CMAKE_CUDA_FLAGS and the targets' options",
     "profilers and compute-sanitizer cannot name source lines"},
    {"host_debug", "-g", "cc1plus cc1 as", 0.2,
     "-DCMAKE_BUILD_TYPE=Release in place of RelWithDebInfo, or remove -g",
     "host code has no lines or variables in a debugger"},
};

static void try_without(struct counsel *counsel, const struct debug_flag *debug)
{
    struct table *rows = db_query(
        counsel->model->db, text_replace(sql_without_flag, "$column", debug->column), NO_VALUES);
    if (!rows->rows.count)
        return;
    struct model model = model_copy(counsel->model);
    struct strings files = {0};
    size_t known = 0;
    FOR_EACH_ROW (row, rows) {
        size_t unit = (size_t)table_number(rows, row, "unit");
        const struct value *ratio = table_cell(rows, row, "ratio");
        known += ratio->type != VALUE_NULL;
        model_shorten(&model, unit, ratio->type ? PHASE_NAMES : debug->phases,
                      ratio->type ? 1 - ratio->real : debug->usual_share);
        strings_add(&files, advice_source(counsel, unit));
    }
    advice_add(
        counsel,
        (struct advice){
            .id = "debug-flag",
            .files = files,
            .title = text_format("leave out %s when not debugging", debug->flag),
            .evidence = text_format(
                "it is on in %s; its cost is %s", quantity_of((long long)files.count, "file"),
                known ? text_format("known from earlier builds for %zu of them", known)
                      : text_format("taken as the usual one; 'nvcc-trace try' measures it")),
            .make = text_format("remove %s from the compiler's flags", debug->flag),
            .cmake = debug->cmake,
            .price = debug->price},
        simulate(&model, counsel->setup));
}

void advise_on_debug_flags(struct counsel *counsel)
{
    for (size_t i = 0; i < COUNT_OF(debug_flags); i++)
        try_without(counsel, &debug_flags[i]);
}
