__device__ float twice(float x);

__global__ void apply(float *x)
{
    *x = twice(*x);
}

int main()
{
}
