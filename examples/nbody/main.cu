// Lets a cold ball of bodies collapse, and checks that its energy is conserved.
#include "bodies.h"
#include "nbody.cuh"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "nbody: %s\n", cudaGetErrorString(status));
        std::exit(EXIT_FAILURE);
    }
}

int main()
{
    constexpr int count = 8192, steps = 200;
    constexpr size_t bytes = count * sizeof(float4);
    std::vector<vector> start(count);
    bodies_fill_ball(start.data(), count);

    System system = {nullptr, nullptr, count};
    check(cudaMalloc(&system.positions, bytes));
    check(cudaMalloc(&system.velocities, bytes));
    check(cudaMemcpy(system.positions, start.data(), bytes, cudaMemcpyHostToDevice));
    check(cudaMemset(system.velocities, 0, bytes));

    const double before = total_energy(system);
    for (int step = 0; step < steps; step++)
        check(advance(system, 0.005f));
    const double after = total_energy(system);
    std::printf("%d bodies, %d steps: energy %.5f, then %.5f\n", count, steps, before, after);
    return std::fabs(after / before - 1) < 1e-3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
