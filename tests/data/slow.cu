// Keeps cicc and ptxas busy for some seconds, with no large header.
template <int Seed> __global__ void churn(float *x)
{
    float value = x[Seed];
#pragma unroll
    for (int i = 0; i < 48; i++)
        value = sinf(value * (i + Seed)) + x[i];
    x[Seed] = value;
}

template <int... Seeds> void launch(float *x)
{
    const void *kernels[] = {(const void *)churn<Seeds>...};
    for (const void *kernel : kernels)
        cudaLaunchKernel(kernel, 1, 1, (void **)&x);
}

template void launch<1, 2, 3, 4, 5, 6, 7, 8>(float *);
