__global__ void saxpy(int count, float a, const float *x, float *y)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] += a * x[i];
}

// `x` and `y` are in device memory. Returns NULL, or what went wrong.
extern "C" const char *launch_saxpy(int count, float a, const float *x, float *y)
{
    saxpy<<<(count + 255) / 256, 256>>>(count, a, x, y);
    const cudaError_t status = cudaGetLastError();
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
