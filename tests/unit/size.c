#include "base/arena.h"
#include "base/file.h"
#include "binary/ptx.h"
#include "size/gpus.h"
#include "size/rows.h"
#include "size/scan.h"
#include "tests/unit/check.h"

#include <string.h>

/* Returns whether the file was read. One that is refused must be named. */
static bool check_rows_or_error(struct bytes image)
{
    struct inventory inventory = {0};
    const char *error = scan_bytes(&inventory, "input", image);
    CHECK(!error || text_starts(error, "cannot read input"));
    for (enum size_grouping grouping = SIZE_BY_ARCH; !error && grouping <= SIZE_BY_SYMBOL;
         grouping++) {
        const struct rollup *rows = rows_group(&inventory, grouping);
        int64_t total = 0;
        FOR_EACH (row, rows) {
            CHECK((*row)->sums.shipped_bytes >= 0);
            total += (*row)->sums.shipped_bytes;
        }
        for (size_t i = 0; rows->unnamed && i < rows->unnamed->count; i++) {
            CHECK(rows->unnamed->items[i]->sums.shipped_bytes >= 0);
            total += rows->unnamed->items[i]->sums.shipped_bytes;
        }
        CHECK(total == (int64_t)image.size);
    }
    return !error;
}

static struct strings make_samples(void)
{
    make_file(
        "test -e size.tgz || { nvcc -c -arch=sm_90 -Xfatbin=-compress-all --keep $DATA/calls.cu && "
        "ld -r -b binary calls.sm_90.cubin calls.fatbin -o arrays.o && "
        "ar rc size.a calls.o arrays.o && python3 -m zipfile -c size.whl size.a calls.ptx && "
        "tar czf size.tgz size.whl calls.fatbin; }",
        "size.tgz");
    return words_of(
        "calls.o calls.fatbin calls.sm_90.cubin arrays.o size.a size.whl size.tgz calls.ptx");
}

TEST(a_damaged_file_is_refused_or_its_rows_add_up_in_every_grouping)
{
    struct strings files = make_samples();
    FOR_EACH (file, &files) {
        struct bytes sound = file_read(*file, SIZE_MAX);
        CHECK(check_rows_or_error(sound));
        for (int round = 0; round < 100; round++) {
            struct arena_mark mark = arena_mark();
            check_rows_or_error(random_damage(sound));
            arena_release(mark);
        }
    }
}

TEST(a_file_that_is_cut_short_is_refused)
{
    struct strings files = make_samples();
    FOR_EACH (file, &files) {
        struct bytes sound = file_read(*file, SIZE_MAX);
        /* PTX can end after any function, and zip and gzip end in a few bytes that no one reads. */
        for (int round = 0; round < 50 && !text_ends(*file, ".ptx"); round++)
            CHECK(!check_rows_or_error((struct bytes){sound.data, random_below(sound.size - 8)}));
    }
}

static void list_symbol(void *context, const struct symbol *symbol)
{
    buffer_format(context, "%s %.*s %lld;", rows_role_name(symbol->role), (int)symbol->name.size,
                  symbol->name.data, (long long)symbol->total_bytes);
}

static void keep_digest(void *context, const struct symbol *symbol)
{
    *(uint64_t *)context = symbol->digest;
}

static bool walk_ptx(const char *body, symbol_visitor *visit, void *context)
{
    const char *text = text_format(".version 8.8\n.target sm_90\n%s", body);
    return ptx_walk_symbols((struct bytes){text, strlen(text)}, visit, context);
}

TEST(the_symbols_of_ptx_are_its_bodies_and_its_initialised_variables)
{
    struct buffer seen = {0};
    CHECK(walk_ptx(".extern .func f(); .global .u32 unset; .const .align 4 .b8 t[2] = {1, 2};"
                   ".entry k(.param .u64 .ptr .global p) { /* } */ { \"}\" } } .func g {}",
                   list_symbol, &seen));
    CHECK_TEXT(buffer_text(&seen), "data t 34;kernel k 56;function g 10;");
    CHECK(!walk_ptx(".entry k() { ret;", list_symbol, &seen));
    CHECK(!walk_ptx(".global .b8 t[2] = {1,", list_symbol, &seen));
}

TEST(a_ptx_function_has_one_digest_wherever_it_is_in_its_file)
{
    uint64_t first = 0, later = 0, other = 0;
    walk_ptx(".entry k { .local __local_depot0[8]; bra $L__BB0_2; }", keep_digest, &first);
    walk_ptx(".entry k { .local __local_depot17[8]; bra $L__BB17_2; }", keep_digest, &later);
    walk_ptx(".entry k { .local __local_depot0[8]; bra $L__BB0_3; }", keep_digest, &other);
    CHECK(first && first == later && first != other);
}

/* The expected answers are the rules of NVIDIA's compatibility guides. */
TEST(code_runs_on_its_family_and_ptx_on_all_that_follows)
{
    static const struct {
        const char *archs, *directly, *by_jit;
    } cases[] = {
        {"sm_80", "sm_80 to sm_89", NULL},
        {"sm_86 compute_86", "sm_86, sm_89", "sm_90 and newer"},
        {"sm_90a compute_90a", "sm_90", NULL},
        {"sm_100f", "sm_100, sm_103", NULL},
        {"compute_100f", NULL, "sm_100, sm_103"},
        {"sm_75 sm_90 compute_80", "sm_75, sm_90", "sm_80 to sm_89, sm_100 and newer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct gpu_coverage coverage = {.inventory = &(struct inventory){0}};
        *LIST_ADD(&coverage) = (struct arch_set){words_of(cases[i].archs), 1};
        struct gpu_list gpus = gpus_judge(&coverage, NULL);
        CHECK_TEXT(gpus_with(&gpus, RUNS_DIRECTLY), cases[i].directly);
        CHECK_TEXT(gpus_with(&gpus, RUNS_BY_JIT), cases[i].by_jit);
    }
}
