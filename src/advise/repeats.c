/* Work that is done more than once: within the build, or again since an earlier one. */
#include "advise/advice.h"
#include "advise/repeats.sql.h"
#include "base/quantity.h"

enum { NAMED_KERNELS = 3 };

/* For a cache to hash a file and copy its object. */
static const double cache_hit_s = 0.03;

static size_t unit_at(const struct table *rows, size_t row)
{
    return (size_t)table_number(rows, row, "unit");
}

static void compile_once(struct counsel *counsel)
{
    struct table *rows = db_query(counsel->model->db, sql_duplicates, NO_VALUES);
    if (!rows->rows.count)
        return;
    struct model model = model_copy(counsel->model);
    struct strings files = {0};
    FOR_EACH_ROW (row, rows) {
        struct task *copy = model_task_of(&model, unit_at(rows, row));
        const struct task *first = model_task_of(&model, (size_t)table_number(rows, row, "first"));
        model_shorten(&model, unit_at(rows, row), PHASE_NAMES, 1);
        if (first != copy)
            copy->after = indexes_with(&copy->after, (size_t)(first - model.tasks.items));
        strings_add_once(&files, advice_source(counsel, unit_at(rows, row)));
    }
    advice_add(
        counsel,
        (struct advice){
            .id = "duplicate-compile",
            .files = files,
            .title = text_format("compile %s once",
                                 files.count == 1 ? advice_names(&files)
                                                  : quantity_of((long long)files.count, "file")),
            .evidence = text_format("%s: %s with the same text, flags and tools as an earlier one",
                                    advice_names(&files),
                                    quantity_of((long long)rows->rows.count, "compile")),
            .make = text_format("make %s once, and link that into each program",
                                advice_words(&files, ".o")),
            .cmake =
                text_format("add_library(shared_objects OBJECT %s), and link each target to it",
                            advice_words(&files, NULL)),
            .price = "those programs can no longer give it different flags"},
        simulate(&model, counsel->setup));
}

static void instantiate_once(struct counsel *counsel)
{
    struct table *rows = db_query(counsel->model->db, sql_repeated_kernels, NO_VALUES);
    struct table *kernels = db_query(counsel->model->db, sql_repeated_names, NO_VALUES);
    if (!rows->rows.count)
        return;
    struct model model = model_copy(counsel->model);
    struct strings files = {0}, names = {0};
    FOR_EACH_ROW (row, rows) {
        size_t unit = unit_at(rows, row);
        model_shorten(&model, unit, "cicc",
                      model_backend_share(&model, unit) * table_number(rows, row, "share"));
        model_shorten(&model, unit, "ptxas", table_number(rows, row, "share"));
        strings_add(&files, advice_source(counsel, unit));
    }
    FOR_EACH_ROW (row, kernels)
        strings_add(&names, table_text(kernels, row, "name"));
    advice_add(
        counsel,
        (struct advice){
            .id = "repeated-kernel",
            .files = files,
            .title = text_format("instantiate %s in one file each",
                                 quantity_of((long long)names.count, "kernel")),
            .evidence = text_format(
                "%s; launch each from a plain function in one .cu file, and call that from %s",
                strings_sample(&names, NAMED_KERNELS), advice_names(&files)),
            .make = "link that file's object into each program that used the kernel",
            .cmake = "add that file to a library that each of those targets links",
            .price = "each set of template arguments needs its function; the binary gets smaller"},
        simulate(&model, counsel->setup));
}

static void use_cache(struct counsel *counsel)
{
    struct model model = model_copy(counsel->model);
    struct table *rows =
        db_query(model.db, sql_unchanged, VALUES(*table_cell(model.build, 0, "id")));
    double repeated_s = 0;
    FOR_EACH_ROW (row, rows) {
        repeated_s += model_shorten(&model, unit_at(rows, row), PHASE_NAMES, 1);
        model.pieces.items[model_task_of(&model, unit_at(rows, row))->first].seconds = cache_hit_s;
    }
    if (rows->rows.count)
        advice_add(
            counsel,
            (struct advice){
                .id = "cache",
                .title = "use a compiler cache",
                .evidence = text_format(
                    "%zu of %s (%s) had been compiled before with the same text, flags and tools",
                    rows->rows.count, quantity_of((long long)model.units->rows.count, "file"),
                    quantity_seconds(repeated_s)),
                .make = "make NVCC='ccache nvcc' CC='ccache gcc' CXX='ccache g++'",
                .cmake = "-DCMAKE_CUDA_COMPILER_LAUNCHER=ccache, and the same for C and CXX",
                .price = "disk space, and a little time on each miss; it saves nothing on a first "
                         "build"},
            simulate(&model, counsel->setup));
}

void advise_on_repeated_work(struct counsel *counsel)
{
    compile_once(counsel);
    instantiate_once(counsel);
    use_cache(counsel);
}
