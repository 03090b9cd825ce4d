// Tests the CPU references against what is known without them.
#include "common/pattern.hpp"
#include "common/reference.hpp"

#include <cmath>
#include <cstdio>
#include <numeric>
#include <string>

using namespace reference;

static bool all_hold = true;

static void near(const char *what, double got, double expected, double tolerance)
{
    bool holds = std::fabs(got - expected) <= tolerance;
    std::printf("%s %s: %.8g, expected %.8g\n", holds ? "ok" : "WRONG", what, got, expected);
    all_hold &= holds;
}

static void test_product()
{
    std::vector<double> row = product_row({1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}, 2, 3, 1);
    near("first column", row.at(0), 4 * 7 + 5 * 9 + 6 * 11, 0);
    near("second column", row.at(1), 4 * 8 + 5 * 10 + 6 * 12, 0);
}

static void test_sum()
{
    near("three words", pattern_sum(5, 3), double(pattern(5)) + pattern(6) + pattern(7), 0);
    near("the mean, past 32 bits", pattern_sum(0, 1 << 20) / 0x1p52, 0.5, 5 / std::sqrt(12 << 20));
}

// The discounted payoff, integrated over the normal distribution.
static double price_by_quadrature(Option o)
{
    double sum = 0, width = 1e-4, spread = o.volatility * std::sqrt(o.years);
    for (double z = -10; z < 10; z += width) {
        double end = o.spot * std::exp(o.rate * o.years - spread * spread / 2 + spread * z);
        sum += std::fmax(end - o.strike, 0) * std::exp(-z * z / 2) * width;
    }
    return sum / std::sqrt(2 * M_PI) * std::exp(-o.rate * o.years);
}

static void test_options()
{
    for (Option option : {Option{42, 40, 0.5f, 0.1f, 0.2f}, Option{30, 90, 4, 0.02f, 0.5f}}) {
        near("the formula", black_scholes(option), price_by_quadrature(option), 1e-5);
        near("a deep tree", binomial(option, 20000), price_by_quadrature(option), 1e-3);
    }
    // The price doubles or halves, so with no interest it rises one time in three.
    near("two steps", binomial({100, 100, 2, 0, float(std::log(2))}, 2), 300.0 / 9, 1e-4);
}

static void test_topswops()
{
    near("3142", topswops({3, 1, 4, 2}), 4, 0);
    near("decks of four with four moves", topswops_histogram(4).at(4), 2, 0);
    near("a record for 17 cards, from A000375",
         topswops({2, 10, 15, 11, 7, 14, 5, 16, 6, 4, 17, 13, 1, 3, 8, 9, 12}), 159, 0);
    for (int cards = 1, decks = 1; cards <= 10; decks *= ++cards) {
        std::vector<uint64_t> counts = topswops_histogram(cards);
        near("the longest game", counts.size() - 1, topswops_records[cards - 1], 0);
        near("decks", std::accumulate(counts.begin(), counts.end(), 0.0), decks, 0);
    }
}

static void test_transport()
{
    constexpr int photons = 4'000'000;
    auto share = [](const char *what, double got, double expected) {
        near(what, got, expected, 4 * std::sqrt(expected * (1 - expected) / photons));
    };
    Light light = transport(published_slab, photons);
    double absorbed = std::accumulate(light.absorbed, light.absorbed + slab_layers, 0.0);
    near("energy", light.reflected + light.transmitted + absorbed, 1, 1e-8);
    share("van de Hulst's reflectance", light.reflected, published_reflected);
    share("van de Hulst's transmittance", light.transmitted, published_transmitted);

    // Without scattering: Beer's law, and a geometric series of reflections between the faces.
    light = transport({1, 0, 0, 1, 1.5f}, photons);
    double face = 0.04, pass = std::exp(-1), echo = 1 / (1 - face * face * pass * pass);
    share("through tinted glass", light.transmitted, (1 - face) * (1 - face) * pass * echo);
    share("off it", light.reflected, face + (1 - face) * (1 - face) * face * pass * pass * echo);
    near("all on the axis", light.near_beam, light.reflected + light.transmitted, 1e-8);
    light = transport({1, 0, 0, 1, 1}, photons);
    share("the first layer", light.absorbed[0], 1 - std::exp(-1.0 / slab_layers));
}

int main(int argc, char **argv)
{
    const struct {
        std::string name;
        void (*run)();
    } tests[] = {{"product", test_product},
                 {"sum", test_sum},
                 {"options", test_options},
                 {"topswops", test_topswops},
                 {"transport", test_transport}};
    for (const auto &test : tests) {
        if (argc == 2 && test.name == argv[1]) {
            test.run();
            return !all_hold;
        }
    }
    return 2;
}
