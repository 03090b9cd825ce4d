/* The input is anything that `size` takes, wheels too. */
#include "size/scan.h"
#include "size/size.h"
#include "tests/fuzz/harness.h"

static int64_t sum_of(const struct rollup *rows)
{
    int64_t total = 0;
    FOR_EACH (row, rows) {
        REQUIRE((*row)->sums.shipped_bytes >= 0 && (*row)->sums.unpacked_bytes >= UNKNOWN);
        total += (*row)->sums.shipped_bytes;
    }
    return total;
}

void fuzz_one(struct bytes input)
{
    struct inventory inventory = {0}, empty = {.title = "nothing"};
    if (scan_bytes(&inventory, "input", input))
        return;
    for (enum size_grouping grouping = SIZE_BY_ARCH; grouping <= SIZE_BY_SYMBOL; grouping++) {
        const struct rollup *rows = rows_group(&inventory, grouping);
        int64_t total = sum_of(rows) + (rows->unnamed ? sum_of(rows->unnamed) : 0);
        REQUIRE(total == (int64_t)input.size);
    }
    struct document document = {0};
    struct size_request request = {.is_overview = true, .limit = 2};
    size_report(&document, &inventory, &request);
    size_compare(&document, &empty, &inventory, &request);
    size_compare(&document, &inventory, &empty, &request);
}
