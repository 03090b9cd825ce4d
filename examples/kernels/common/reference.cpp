#include "reference.hpp"

#include "pattern.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reference
{

uint64_t pattern_sum(size_t first, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = first; i < first + count; i++)
        sum += pattern(i);
    return sum;
}

std::vector<double> product_row(const std::vector<float> &a, const std::vector<float> &b, int n,
                                int k, int row)
{
    std::vector<double> sums(n);
    for (size_t i = 0; i < size_t(k); i++)
        for (int column = 0; column < n; column++)
            sums[column] += double(a[size_t(row) * k + i]) * b[i * n + column];
    return sums;
}

double black_scholes(const Option &option)
{
    auto normal = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
    double spread = option.volatility * std::sqrt(double(option.years));
    double strike_today = option.strike * std::exp(-double(option.rate) * option.years);
    double d1 = std::log(option.spot / strike_today) / spread + spread / 2;
    return option.spot * normal(d1) - strike_today * normal(d1 - spread);
}

// The expected payoff over the leaves, by the binomial distribution, with no walk down the tree.
double binomial(const Option &option, int steps)
{
    double step_years = double(option.years) / steps;
    double up = std::exp(option.volatility * std::sqrt(step_years));
    double p = (std::exp(option.rate * step_years) - 1 / up) / (up - 1 / up);
    double expected = 0;
    for (int ups = 0, downs = steps; ups <= steps; ups++, downs--) {
        double log_paths = std::lgamma(steps + 1) - std::lgamma(ups + 1) - std::lgamma(downs + 1);
        double chance = std::exp(log_paths + ups * std::log(p) + downs * std::log(1 - p));
        expected += chance * std::max(option.spot * std::pow(up, ups - downs) - option.strike, 0.0);
    }
    return expected * std::exp(-double(option.rate) * option.years);
}

int topswops(std::vector<int> deck)
{
    int moves = 0;
    for (; deck[0] != 1; moves++)
        std::reverse(deck.begin(), deck.begin() + deck[0]);
    return moves;
}

std::vector<uint64_t> topswops_histogram(int cards)
{
    std::vector<int> deck(cards);
    std::iota(deck.begin(), deck.end(), 1);
    std::vector<uint64_t> decks_taking;
    do {
        size_t moves = topswops(deck);
        decks_taking.resize(std::max(decks_taking.size(), moves + 1));
        decks_taking[moves]++;
    } while (std::next_permutation(deck.begin(), deck.end()));
    return decks_taking;
}

namespace
{

struct Vector {
    double x, y, z;
};

// Strictly between 0 and 1.
double draw(uint64_t &drawn)
{
    return (pattern(drawn++) + 0.5) / 4294967296.0;
}

// Fresnel's equations in their form with angles, for unpolarised light.
double reflectance(double cosine, double index_from, double index_to)
{
    double in = std::acos(std::min(cosine, 1.0)), sine_out = std::sin(in) * index_from / index_to;
    if (sine_out >= 1)
        return 1;
    if (in < 1e-6)
        return std::pow((index_from - index_to) / (index_from + index_to), 2);
    double out = std::asin(sine_out);
    return (std::pow(std::sin(in - out) / std::sin(in + out), 2) +
            std::pow(std::tan(in - out) / std::tan(in + out), 2)) /
           2;
}

// Turns `old` by a Henyey-Greenstein angle towards a random direction at right angles to it.
Vector scatter(Vector old, double g, uint64_t &drawn)
{
    double u = 2 * draw(drawn) - 1;
    double cosine = g == 0 ? u : (1 + g * g - std::pow((1 - g * g) / (1 + g * u), 2)) / (2 * g);
    for (;;) {
        Vector any{2 * draw(drawn) - 1, 2 * draw(drawn) - 1, 2 * draw(drawn) - 1};
        double along = any.x * old.x + any.y * old.y + any.z * old.z;
        double square = any.x * any.x + any.y * any.y + any.z * any.z;
        if (square > 1 || square - along * along < 1e-3)
            continue;
        double scale = std::sqrt(std::max(1 - cosine * cosine, 0.0) / (square - along * along));
        double keep = cosine - scale * along;
        return {keep * old.x + scale * any.x, keep * old.y + scale * any.y,
                keep * old.z + scale * any.z};
    }
}

void follow_photon(const Slab &slab, double share, uint64_t &drawn, Light &light)
{
    double extinction = double(slab.absorption) + slab.scattering;
    Vector at{0, 0, 0}, heading{0, 0, 1};
    bool enters = draw(drawn) > reflectance(1, 1, slab.refractive_index);
    while (enters) {
        double free_path = -std::log(draw(drawn)) / extinction;
        double to_face = (heading.z > 0 ? slab.thickness - at.z : at.z) / std::fabs(heading.z);
        double step = std::min(free_path, to_face);
        at = {at.x + step * heading.x, at.y + step * heading.y, at.z + step * heading.z};
        if (to_face <= free_path) {
            if (draw(drawn) > reflectance(std::fabs(heading.z), slab.refractive_index, 1))
                break;
            heading.z = -heading.z;
        } else if (draw(drawn) < slab.absorption / extinction) {
            int layer = std::min<int>(at.z / slab.thickness * slab_layers, slab_layers - 1);
            light.absorbed[layer] += share;
            return;
        } else {
            heading = scatter(heading, slab.anisotropy, drawn);
        }
    }
    (enters && heading.z > 0 ? light.transmitted : light.reflected) += share;
    light.near_beam += std::hypot(at.x, at.y) < slab.thickness ? share : 0;
}

} // namespace

Light transport(const Slab &slab, int photons)
{
    Light light{};
    uint64_t drawn = uint64_t(1) << 62; // far from the numbers that seed the kernel
    for (int i = 0; i < photons; i++)
        follow_photon(slab, 1.0 / photons, drawn, light);
    return light;
}

} // namespace reference
