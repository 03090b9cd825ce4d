#include "cuda/monitor.h"

#include "base/value.h"

#include <dlfcn.h>

/* From nvml.h. */
enum { CLOCK_SM = 1, TEMPERATURE_GPU = 0 };

static struct {
    unsigned count;
    int (*device)(unsigned, void **);
    int (*clock)(void *, int, unsigned *);
    int (*temperature)(void *, int, unsigned *);
    int (*utilisation)(void *, unsigned *);
    int (*throttling)(void *, unsigned long long *);
} nvml;

static void load(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return;
    int (*init)(void) = dlsym(library, "nvmlInit_v2");
    int (*count)(unsigned *) = dlsym(library, "nvmlDeviceGetCount_v2");
    nvml.device = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
    nvml.clock = dlsym(library, "nvmlDeviceGetClockInfo");
    nvml.temperature = dlsym(library, "nvmlDeviceGetTemperature");
    nvml.utilisation = dlsym(library, "nvmlDeviceGetUtilizationRates");
    nvml.throttling = dlsym(library, "nvmlDeviceGetCurrentClocksThrottleReasons");
    if (!init || !count || !nvml.device || !nvml.clock || init() || count(&nvml.count))
        nvml.count = 0;
}

static struct gpu_reading read_device(void *device)
{
    unsigned clock, celsius, rates[2]; /* of the multiprocessors, and of the memory */
    unsigned long long reasons;
    return (struct gpu_reading){
        nvml.clock(device, CLOCK_SM, &clock) ? UNKNOWN : (double)clock,
        !nvml.temperature || nvml.temperature(device, TEMPERATURE_GPU, &celsius) ? UNKNOWN
                                                                                 : (double)celsius,
        !nvml.utilisation || nvml.utilisation(device, rates) ? 0 : rates[0],
        !nvml.throttling || nvml.throttling(device, &reasons) ? 0 : reasons,
    };
}

bool monitor_read(struct gpu_reading *reading)
{
    static bool tried;
    if (!tried)
        load();
    tried = true;
    bool found = false;
    for (unsigned i = 0; i < nvml.count; i++) {
        void *device;
        if (nvml.device(i, &device))
            continue;
        struct gpu_reading next = read_device(device);
        if (!found || next.utilisation > reading->utilisation)
            *reading = next;
        found = true;
    }
    return found;
}

const char *monitor_throttling(unsigned long long reasons)
{
    static const struct {
        unsigned long long bits;
        const char *name;
    } names[] = {{0x04, "power cap"},
                 {0x20 | 0x40, "heat"},
                 {0x08 | 0x80, "hardware slowdown"},
                 {0x10, "sync boost"}};
    struct strings found = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (reasons & names[i].bits)
            strings_add(&found, names[i].name);
    return found.count ? strings_join(&found, ", ") : NULL;
}
