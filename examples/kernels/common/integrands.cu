#include "integrands.cuh"

__device__ double evaluate(Integrand integrand, double x)
{
    switch (integrand) {
    case Integrand::quarter_circle:
        return sqrt(1 - x * x);
    case Integrand::bell:
        return exp(-x * x);
    default:
        return x * sin(10 * x);
    }
}
