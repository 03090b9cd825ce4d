/* Time in seconds. */
#pragma once

#include <time.h>

static inline double clock_seconds(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline double clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return clock_seconds(now);
}

/* For durations: the same in every process, and never set back. */
static inline double clock_monotonic(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static inline double clock_unix(void)
{
    return clock_read(CLOCK_REALTIME);
}

static inline void clock_sleep_ms(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}
