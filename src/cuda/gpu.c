#include "cuda/gpu.h"

#include "base/list.h"
#include "base/text.h"
#include "base/value.h"

#include <dlfcn.h>
#include <sys/param.h>

/* From cuda.h. */
enum { ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76, ERROR_STUB_LIBRARY = 34, ERROR_NO_DEVICE = 100 };

struct api {
    int (*init)(unsigned);
    int (*version)(int *);
    int (*count)(int *);
    int (*device)(int *, int);
    int (*name)(char *, int, int);
    int (*attribute)(int *, int, int);
};

static bool load(struct api *api)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return false;
    *api = (struct api){dlsym(library, "cuInit"),           dlsym(library, "cuDriverGetVersion"),
                        dlsym(library, "cuDeviceGetCount"), dlsym(library, "cuDeviceGet"),
                        dlsym(library, "cuDeviceGetName"),  dlsym(library, "cuDeviceGetAttribute")};
    return api->init && api->version && api->count && api->device && api->name && api->attribute;
}

static void add_gpu(const struct api *api, int ordinal, struct gpu_driver *driver)
{
    char name[256] = "";
    int device, major, minor;
    if (!api->device(&device, ordinal) && !api->name(name, sizeof name - 1, device) &&
        !api->attribute(&major, ATTRIBUTE_MAJOR, device) &&
        !api->attribute(&minor, ATTRIBUTE_MINOR, device))
        *LIST_ADD(&driver->gpus) = (struct gpu){text_copy(name), major * 10 + minor};
}

struct gpu_driver gpu_find_driver(void)
{
    struct api api;
    if (!load(&api))
        return (struct gpu_driver){.problem = "libcuda.so.1 was not found"};
    int status = api.init(0), version = 0, count = 0;
    if (status == ERROR_STUB_LIBRARY || api.version(&version) || !version)
        return (struct gpu_driver){
            .problem = "libcuda.so.1 is the toolkit's stub, which is only for linking"};
    struct gpu_driver driver = {.cuda_version =
                                    text_format("%d.%d", version / 1000, version % 1000 / 10)};
    if (status || api.count(&count))
        driver.problem = status == ERROR_NO_DEVICE
                             ? "it sees no GPU"
                             : text_format("it fails to start, with CUDA error %d", status);
    for (int i = 0; i < count; i++)
        add_gpu(&api, i, &driver);
    return driver;
}

/* These share no machine code with the GPUs whose numbers are next to theirs. */
static bool is_tegra(int arch)
{
    return text_among(text_format("%d", arch), "32 53 62 72 87 88 101 110");
}

bool gpu_code_fits(const char *code, int gpu_arch)
{
    int arch = (int)text_number_after(code, "_");
    /* An "a" ties code to one architecture, and an "f" to one family. */
    if (text_ends(code, "a"))
        return arch == gpu_arch;
    if (text_among(code, "compute_* lto_*") && !text_ends(code, "f"))
        return arch <= gpu_arch;
    return arch == gpu_arch || (arch < gpu_arch && arch / 10 == gpu_arch / 10 && !is_tegra(arch) &&
                                !is_tegra(gpu_arch));
}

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
