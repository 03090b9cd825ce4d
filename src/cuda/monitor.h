/* Reads the GPUs' clocks through NVML, where the driver has it. */
#pragma once

#include "base/list.h"

struct gpu_reading {
    double clock_mhz, celsius; /* UNKNOWN where NVML does not tell */
    unsigned utilisation;      /* percent */
    unsigned long long throttle_reasons;
};

/* Reads the busiest GPU. False if there is none. */
bool monitor_read(struct gpu_reading *reading);
/* Like "power cap, heat"; NULL if nothing held the clock down. */
const char *monitor_throttling(unsigned long long reasons);
