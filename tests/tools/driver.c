/* A stand-in for libcuda.so.1, with one GPU. */
#include <stdio.h>

#ifndef VERSION
#define VERSION 13000
#define ARCH 90
#endif

enum { ATTRIBUTE_MAJOR = 75 };

int cuInit(unsigned flags)
{
    return (int)flags;
}

int cuDriverGetVersion(int *version)
{
    *version = VERSION;
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    return snprintf(name, (size_t)size, "Stand-in %d", device) < 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute == ATTRIBUTE_MAJOR ? ARCH / 10 : ARCH % 10;
    return device;
}
