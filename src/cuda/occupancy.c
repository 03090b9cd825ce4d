#include "cuda/occupancy.h"

#include "base/list.h"
#include "base/text.h"
#include "base/value.h"

#include <sys/param.h>

enum {
    WARP = 32,
    REGISTERS = 65536,
    REGISTER_UNIT = 256,
    MOST_THREADS = 1024,
    MOST_REGISTERS = 255
};

/* Per multiprocessor, from the CUDA programming guide. */
static const struct limits {
    int arch, warps, blocks, shared_kib, partitions;
} all_limits[] = {
    {50, 64, 32, 64, 4},   {52, 64, 32, 96, 4},   {53, 64, 32, 64, 4},   {60, 64, 32, 64, 2},
    {61, 64, 32, 96, 4},   {62, 64, 32, 64, 4},   {70, 64, 32, 96, 4},   {72, 64, 32, 96, 4},
    {75, 32, 16, 64, 4},   {80, 64, 32, 164, 4},  {86, 48, 16, 100, 4},  {87, 48, 16, 164, 4},
    {88, 48, 16, 100, 4},  {89, 48, 24, 100, 4},  {90, 64, 32, 228, 4},  {100, 64, 32, 228, 4},
    {101, 48, 24, 228, 4}, {103, 64, 32, 228, 4}, {110, 48, 24, 228, 4}, {120, 48, 24, 100, 4},
    {121, 48, 24, 100, 4},
};

static int64_t resident_blocks(const struct limits *limits, int64_t warps, int64_t registers,
                               int64_t shared_bytes)
{
    int64_t blocks = MIN(limits->blocks, limits->warps / warps);
    int64_t per_warp = roundup(registers * WARP, REGISTER_UNIT);
    if (per_warp)
        blocks =
            MIN(blocks, REGISTERS / limits->partitions / per_warp * limits->partitions / warps);
    /* From sm_80 on the driver keeps 1 KiB of each block's shared memory. */
    int64_t shared =
        limits->arch >= 80 ? roundup(shared_bytes + 1024, 128) : roundup(shared_bytes, 256);
    return shared ? MIN(blocks, limits->shared_kib * 1024L / shared) : blocks;
}

double occupancy_of(const char *arch, int64_t threads, int64_t registers, int64_t shared_bytes)
{
    if (threads < 1 || threads > MOST_THREADS || registers < 0 || registers > MOST_REGISTERS ||
        shared_bytes < 0)
        return UNKNOWN;
    int number = (int)text_number_after(arch, "sm_");
    int64_t warps = howmany(threads, WARP);
    for (const struct limits *limits = all_limits; limits < all_limits + COUNT_OF(all_limits);
         limits++)
        if (limits->arch == number)
            return (double)(resident_blocks(limits, warps, registers, shared_bytes) * warps) /
                   limits->warps;
    return UNKNOWN;
}
