// Bodies under their own gravity, in units where G is 1.
#pragma once

// Keeps the force between two close bodies finite.
constexpr float softening_squared = 0.01f;

// Both arrays are in device memory.
struct System {
    float4 *positions, *velocities;
    int count;
};

// One leapfrog step. Returns the launch's status.
cudaError_t advance(System system, float time_step);
// Kinetic plus potential.
double total_energy(System system);
