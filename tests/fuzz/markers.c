/* The input is preprocessed text. Its size also chooses where it is cut. */
#include "cuda/includes.h"

#include "tests/fuzz/harness.h"

#include <sys/param.h>

static struct header_list scan_in_pieces(struct bytes text, size_t piece)
{
    struct marker_scan scan = {0};
    for (size_t used = 0, offered = 0; offered < text.size;) {
        offered = MIN(offered + piece, text.size);
        used += markers_scan(&scan, (struct bytes){text.data + used, offered - used});
        REQUIRE(used <= offered);
    }
    return scan.headers;
}

void fuzz_one(struct bytes input)
{
    struct header_list whole = scan_in_pieces(input, input.size);
    struct header_list cut = scan_in_pieces(input, 1 + input.size % 61 + input.size / 64);
    REQUIRE(whole.count == cut.count);
    int64_t total = 0;
    for (size_t i = 0; i < whole.count; i++) {
        const struct header *a = &whole.items[i], *b = &cut.items[i];
        REQUIRE(text_equal(a->path, b->path) && a->bytes == b->bytes);
        REQUIRE(a->included_by == b->included_by && a->included_by < (int)i);
        total += a->bytes;
    }
    REQUIRE(total <= (int64_t)input.size);
}
