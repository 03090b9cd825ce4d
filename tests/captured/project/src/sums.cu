#include "tile.cuh"

#include <thrust/device_vector.h>
#include <thrust/reduce.h>

float sum_of(const std::vector<float> &values)
{
    thrust::device_vector<float> copy(values.begin(), values.end());
    launch_tile<float, 4>(copy.data().get(), true);
    return thrust::reduce(copy.begin(), copy.end());
}
