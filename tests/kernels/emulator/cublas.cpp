// A stand-in for libcublas, which multiplies column-major matrices as BLAS defines it.
extern "C" {

int cublasCreate_v2(void **handle)
{
    static int state;
    *handle = &state;
    return 0;
}

int cublasDestroy_v2(void *handle)
{
    return !handle;
}

int cublasSgemm_v2(void *handle, int transpose_a, int transpose_b, int m, int n, int k,
                   const float *alpha, const float *a, int a_stride, const float *b, int b_stride,
                   const float *beta, float *c, int c_stride)
{
    for (int column = 0; column < n; column++) {
        for (int row = 0; row < m; row++) {
            float sum = 0;
            for (int i = 0; i < k; i++)
                sum += a[row + i * a_stride] * b[i + column * b_stride];
            c[row + column * c_stride] = *alpha * sum;
        }
    }
    return !handle || transpose_a || transpose_b || *beta != 0;
}
}
