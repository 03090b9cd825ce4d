/* A stand-in for libnvidia-ml.so.1: one GPU, whose clock is in the file "clock". */
#include <stdio.h>
#include <stdlib.h>

enum { FULL_CLOCK = 2000, THERMAL_SLOWDOWN = 0x20 };

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    *device = NULL;
    return (int)index;
}

int nvmlDeviceGetClockInfo(void *device, int type, unsigned *clock)
{
    (void)device, (void)type;
    char line[16] = "";
    FILE *file = fopen("clock", "r");
    int missing = !file || !fgets(line, sizeof line, file);
    *clock = (unsigned)strtoul(line, NULL, 10);
    return (file && fclose(file) != 0) || missing;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *device, unsigned long long *reasons)
{
    unsigned clock;
    int status = nvmlDeviceGetClockInfo(device, 0, &clock);
    *reasons = clock < FULL_CLOCK ? THERMAL_SLOWDOWN : 0;
    return status;
}
