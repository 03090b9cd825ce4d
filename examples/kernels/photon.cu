// Monte Carlo transport of light through a slab that scatters and absorbs.
//
// A packet of photons hops a random distance, leaves part of its weight, and turns. The packet, the
// random generator and all tallies stay in registers, so the loop touches no memory at all. That
// makes it the kernel here that suffers most from a register cap or a worse register allocator.
#include "common/device.cuh"
#include "common/reference.hpp"

#include <cmath>

using reference::Light;
using reference::Slab;
using reference::slab_layers;

// A faint packet plays roulette: it mostly ends, and otherwise carries on for those that did.
constexpr float faint_weight = 0.01f, survival_chance = 0.125f;

// Enough to even out the lanes' work, and few enough for a thread to tally in single precision. It
// also gives every GPU the same grid, and so the same random numbers.
constexpr int packets_per_thread = 128;

// Blackman and Vigna's xoshiro128+.
struct Random {
    uint32_t a, b, c, d;

    __device__ explicit Random(uint64_t seed)
        : a(pattern(4 * seed)), b(pattern(4 * seed + 1)), c(pattern(4 * seed + 2)),
          d(pattern(4 * seed + 3))
    {
    }

    // Above 0 and up to 1, so that it has a logarithm.
    __device__ float next()
    {
        uint32_t result = a + d, shifted = b << 9;
        c ^= a, d ^= b, b ^= c, a ^= d, c ^= shifted;
        d = d << 11 | d >> 21;
        return ((result >> 8) + 1) / float(1 << 24);
    }
};

struct Packet {
    float3 at, heading;
    float weight;
};

template <typename T> struct Tally {
    T reflected, transmitted, near_beam, absorbed[slab_layers];
    T lost_at_roulette; // less what was won; with it, energy balances exactly and not just on
                        // average
};

// The share that a face reflects back into the slab, by Fresnel's equations.
__device__ float reflectance(float cosine, float index)
{
    float sine_out_squared = index * index * (1 - cosine * cosine);
    if (sine_out_squared >= 1)
        return 1;
    float cosine_out = sqrtf(1 - sine_out_squared);
    float s = (index * cosine - cosine_out) / (index * cosine + cosine_out);
    float p = (index * cosine_out - cosine) / (index * cosine_out + cosine);
    return (s * s + p * p) / 2;
}

__device__ float3 scatter(float3 old, float g, Random &random)
{
    // The inverse of Henyey and Greenstein's distribution.
    float u = 2 * random.next() - 1, ratio = (1 - g * g) / (1 + g * u);
    float cosine = g == 0 ? u : (1 + g * g - ratio * ratio) / (2 * g);
    float sine = sqrtf(fmaxf(1 - cosine * cosine, 0)), across, along;
    sincospif(2 * random.next(), &across, &along);
    across *= sine, along *= sine;

    // Two axes at right angles to `old`, with no special case at the poles (Duff and others).
    float sign = copysignf(1, old.z), a = -1 / (sign + old.z), b = old.x * old.y * a;
    float3 first{1 + sign * old.x * old.x * a, sign * b, -sign * old.x};
    float3 second{b, sign + old.y * old.y * a, -old.y};
    return {cosine * old.x + along * first.x + across * second.x,
            cosine * old.y + along * first.y + across * second.y,
            cosine * old.z + along * first.z + across * second.z};
}

__device__ Packet enter(const Slab &slab, Tally<float> &tally)
{
    float glare = reflectance(1, slab.refractive_index);
    tally.reflected += glare;
    tally.near_beam += glare;
    return {{0, 0, 0}, {0, 0, 1}, 1 - glare};
}

__device__ void meet_face(Packet &packet, const Slab &slab, Random &random, Tally<float> &tally)
{
    if (random.next() <= reflectance(fabsf(packet.heading.z), slab.refractive_index)) {
        packet.heading.z = -packet.heading.z;
        return;
    }
    float radius_squared = packet.at.x * packet.at.x + packet.at.y * packet.at.y;
    tally.transmitted += packet.heading.z > 0 ? packet.weight : 0;
    tally.reflected += packet.heading.z > 0 ? 0 : packet.weight;
    tally.near_beam += radius_squared < slab.thickness * slab.thickness ? packet.weight : 0;
    packet.weight = 0;
}

__device__ void interact(Packet &packet, const Slab &slab, Random &random, Tally<float> &tally)
{
    float deposit = packet.weight * slab.absorption / (slab.absorption + slab.scattering);
    int layer = min(int(packet.at.z / slab.thickness * slab_layers), slab_layers - 1);
    // absorbed[layer] would move the array to local memory: registers have no run-time index.
#pragma unroll
    for (int i = 0; i < slab_layers; i++)
        tally.absorbed[i] += i == layer ? deposit : 0;
    packet.weight -= deposit;
    packet.heading = scatter(packet.heading, slab.anisotropy, random);

    if (packet.weight < faint_weight) {
        float after = random.next() <= survival_chance ? packet.weight / survival_chance : 0;
        tally.lost_at_roulette += packet.weight - after;
        packet.weight = after;
    }
}

// Free paths have no memory, so a hop that a face cuts short needs no remainder.
__device__ void hop(Packet &packet, const Slab &slab, Random &random, Tally<float> &tally)
{
    float3 &at = packet.at, heading = packet.heading;
    float free_path = -logf(random.next()) / (slab.absorption + slab.scattering);
    float to_face = (heading.z > 0 ? slab.thickness - at.z : at.z) / fabsf(heading.z);
    float step = fminf(free_path, to_face);
    at = {at.x + step * heading.x, at.y + step * heading.y, at.z + step * heading.z};
    if (to_face <= free_path)
        meet_face(packet, slab, random, tally);
    else
        interact(packet, slab, random, tally);
}

__device__ void add_up(double *total, float own)
{
    double sum = warp_sum(double(own));
    if (threadIdx.x % warp_size == 0)
        atomicAdd(total, sum);
}

// `total` starts as zeros.
__global__ void transport(Slab slab, size_t photons, Tally<double> *total)
{
    Random random(grid_index());
    Tally<float> tally{};
    Packet packet{};
    // One loop, not one for each packet: a lane whose packet ends starts the next at once, and does
    // not wait for the longest path in its warp.
    for (size_t next = grid_index(); packet.weight > 0 || next < photons;) {
        if (!(packet.weight > 0)) {
            packet = enter(slab, tally);
            next += grid_threads();
        }
        hop(packet, slab, random, tally);
    }

    add_up(&total->reflected, tally.reflected);
    add_up(&total->transmitted, tally.transmitted);
    add_up(&total->near_beam, tally.near_beam);
    add_up(&total->lost_at_roulette, tally.lost_at_roulette);
#pragma unroll
    for (int i = 0; i < slab_layers; i++)
        add_up(&total->absorbed[i], tally.absorbed[i]);
}

static double sum_of_layers(const double *absorbed, int layers = slab_layers)
{
    double sum = 0;
    for (int i = 0; i < layers; i++)
        sum += absorbed[i];
    return sum;
}

// `cpu_photons` is infinite for an exact value. Packets vary less than whole photons, whose counts
// are binomial, so a right result lies within five of those standard deviations.
static void check_share(Harness &harness, const std::string &what, double weight, double expected,
                        double cpu_photons)
{
    double variance = expected * (1 - expected) * (1.0 / harness.size() + 1 / cpu_photons);
    harness.check_near(what, weight / harness.size(), expected, 5 * std::sqrt(variance));
}

static Tally<double> simulate(Harness &harness, const std::string &name, const Slab &slab)
{
    DeviceArray<Tally<double>> total(1);
    unsigned blocks = blocks_for(harness.size(), block_size * packets_per_thread);
    auto shine = [&] {
        total.clear();
        transport<<<blocks, block_size>>>(slab, harness.size(), total.data());
        CHECK(cudaGetLastError());
    };
    harness.result(name, harness.time(shine, total), {harness.size() / 1e3, "photons/ms"});

    Tally<double> got = total.to_host()[0];
    double absorbed = sum_of_layers(got.absorbed);
    double energy = got.reflected + got.transmitted + absorbed + got.lost_at_roulette;
    harness.check_near(name + ": energy", energy / harness.size(), 1, 1e-4);

    constexpr int cpu_photons = 200'000;
    Light cpu = reference::transport(slab, cpu_photons);
    auto check = [&](const char *what, double weight, double expected) {
        check_share(harness, name + ": " + what + ", against the CPU", weight, expected,
                    cpu_photons);
    };
    check("absorbed", absorbed, sum_of_layers(cpu.absorbed));
    check("absorbed in the front half", sum_of_layers(got.absorbed, slab_layers / 2),
          sum_of_layers(cpu.absorbed, slab_layers / 2));
    check("reflected", got.reflected, cpu.reflected);
    check("leaving near the beam", got.near_beam, cpu.near_beam);
    return got;
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "photon", {"photons", 1000, 1 << 25, 1LL << 32});
    Tally<double> got = simulate(harness, "thin slab", reference::published_slab);
    check_share(harness, "thin slab: absorbed, against van de Hulst", sum_of_layers(got.absorbed),
                1 - reference::published_reflected - reference::published_transmitted, INFINITY);
    check_share(harness, "thin slab: reflected, against van de Hulst", got.reflected,
                reference::published_reflected, INFINITY);

    // Its faces reflect, and its paths are long enough for roulette.
    simulate(harness, "tissue", {15, 85, 0.8f, 0.05f, 1.4f});
    return harness.finish();
}
