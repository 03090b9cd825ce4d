// Stands in for the reference kernels: quick to compile, and it runs the command in PRETEND, with
// what it was built as in BUILT.
#include <stdlib.h>

__global__ void scale(float *x)
{
    x[threadIdx.x] *= 2;
}

#define TEXT(number) #number
#define TEXT_OF(macro) TEXT(macro)

int main()
{
#ifdef __CUDACC_DEBUG__
    setenv("BUILT", "debug", 1);
#else
    setenv("BUILT", TEXT_OF(__CUDACC_VER_MAJOR__), 1);
#endif
    return WEXITSTATUS(system("eval \"$PRETEND\""));
}
