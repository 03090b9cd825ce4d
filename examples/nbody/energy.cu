#include "nbody.cuh"

#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_reduce.h>

struct BodyEnergy {
    System system;

    __host__ __device__ double operator()(int i) const
    {
        const float4 me = system.positions[i], v = system.velocities[i];
        double energy = 0.5 * (v.x * v.x + v.y * v.y + v.z * v.z);
        for (int j = 0; j < i; j++) {
            const float4 other = system.positions[j];
            const float3 d = {other.x - me.x, other.y - me.y, other.z - me.z};
            energy -= other.w / sqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening_squared);
        }
        return me.w * energy;
    }
};

double total_energy(System system)
{
    const thrust::counting_iterator<int> first(0);
    return thrust::transform_reduce(thrust::device, first, first + system.count, BodyEnergy{system},
                                    0.0, thrust::plus<double>());
}
