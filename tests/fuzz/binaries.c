/* The input is a cubin, a fatbin, an object or a static library. */
#include "base/value.h"
#include "binary/code.h"
#include "binary/object.h"
#include "binary/sizes.h"
#include "cuda/gpu.h"
#include "tests/fuzz/harness.h"

#include <string.h>

enum { UNPACK_LIMIT = 1024 * 1024 };

static void check_code(struct bytes input)
{
    struct kernel_list kernels = {0};
    struct function_list functions = {0};
    struct code_list entries = code_find(input, NULL);
    FOR_EACH (entry, &entries)
        code_read(entry, NULL, UNPACK_LIMIT, &kernels, &functions);
    FOR_EACH (kernel, &kernels) {
        REQUIRE(strlen(kernel->name) < UNPACK_LIMIT && kernel->code_bytes <= UNPACK_LIMIT);
        REQUIRE(kernel->registers >= UNKNOWN && kernel->max_threads >= UNKNOWN);
        REQUIRE(kernel->shared_bytes >= 0 && kernel->constant_bytes >= 0);
        REQUIRE(occupancy_of(kernel->arch, kernel->max_threads, kernel->registers,
                             kernel->shared_bytes) <= 1);
    }
    FOR_EACH (function, &functions)
        REQUIRE(strlen(function->name) < UNPACK_LIMIT && function->bytes > 0);
}

static void check_sizes(struct bytes input)
{
    struct size_list sizes = sizes_read(input, NULL, UNPACK_LIMIT);
    int64_t total = 0;
    FOR_EACH (row, &sizes) {
        REQUIRE(row->shipped_bytes >= 0 && row->unpacked_bytes >= UNKNOWN);
        total += row->shipped_bytes;
    }
    REQUIRE(total == (int64_t)input.size);
}

void fuzz_one(struct bytes input)
{
    fuzz_offer_file("input", input);
    check_code(input);
    check_sizes(input);
    struct object_list objects = {0};
    object_read_all("input", &objects);
    FOR_EACH (object, &objects) {
        REQUIRE(object->bytes <= (int64_t)input.size && object->host_code_bytes >= UNKNOWN);
        REQUIRE(!object->member || strlen(object->member) < input.size);
    }
}
