// The right answers, from the CPU. These are written to be plainly right, not fast, and where
// there is a choice they take another method than the kernel that they check.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace reference
{

// pattern(first) + ... + pattern(first + count - 1)
uint64_t pattern_sum(size_t first, size_t count);

// One row of a b, where a is m by k and b is k by n, both row-major.
std::vector<double> product_row(const std::vector<float> &a, const std::vector<float> &b, int n,
                                int k, int row);

// A European call.
struct Option {
    float spot, strike, years, rate, volatility;
};

double black_scholes(const Option &option);
// On a Cox-Ross-Rubinstein tree.
double binomial(const Option &option, int steps);

// Topswops: while the top card is some k above 1, reverse the top k cards. Returns the moves.
int topswops(std::vector<int> deck);
// For each number of moves up to the most, how many decks take it.
std::vector<uint64_t> topswops_histogram(int cards);
// The most moves for 1 to 13 cards: sequence A000375 of the OEIS.
constexpr int topswops_records[] = {0, 1, 2, 4, 7, 10, 16, 22, 30, 38, 51, 65, 80};

// A flat layer in air, lit by a thin beam at right angles. Lengths are in centimetres.
struct Slab {
    float absorption, scattering; // per centimetre
    float anisotropy;             // Henyey and Greenstein's g
    float thickness, refractive_index;
};

constexpr int slab_layers = 32;

// Where the light ends up, as shares of the beam.
struct Light {
    double reflected, transmitted;
    double near_beam;             // of these two, what leaves within one thickness of the axis
    double absorbed[slab_layers]; // by depth
};

// Follows whole photons, each of which ends in one place.
Light transport(const Slab &slab, int photons);

// From van de Hulst, "Multiple Light Scattering" (1980), as quoted by Wang, Jacques and Zheng in
// their paper on MCML (1995).
constexpr Slab published_slab{10, 90, 0.75f, 0.02f, 1};
constexpr double published_reflected = 0.09739, published_transmitted = 0.66096;

} // namespace reference
