// Kernels with shared memory, a stack, a call, and a template.
__device__ __noinline__ float pick(const float *x, int i)
{
    float local[40];
    for (int j = 0; j < 40; j++)
        local[j] = x[j] * j;
    return local[i % 40];
}

namespace grid
{
template <int Size> __global__ void __launch_bounds__(Size) reverse(float *x)
{
    __shared__ float tile[Size * 8];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[Size - 1 - threadIdx.x];
}
template __global__ void reverse<64>(float *);
template __global__ void reverse<1024>(float *);
} // namespace grid

extern "C" __global__ void calls(float *x, int i)
{
    x[0] = pick(x, i);
}
