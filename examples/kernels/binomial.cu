// Prices European calls on a Cox-Ross-Rubinstein tree.
//
// Each step back in time makes a node the weighted mean of itself and its upper neighbour. One warp
// holds a whole level in registers, a run of nodes in each lane, so a step needs one shuffle for
// the node at the end of the run, and neither shared memory nor a barrier.
#include "common/device.cuh"
#include "common/reference.hpp"

#include <cmath>

using reference::Option;

constexpr int nodes_per_lane = 32;
constexpr int steps = warp_size * nodes_per_lane - 1;

__global__ void price_options(const Option *options, float *prices, int count)
{
    int index = grid_index() / warp_size, lane = threadIdx.x % warp_size;
    if (index >= count) // whole warps leave, so the shuffles below still have every lane
        return;
    Option option = options[index];

    // The factors for a step are close to 1. expm1f keeps the digits that subtracting would lose.
    float step_years = option.years / steps;
    float jump = option.volatility * sqrtf(step_years);
    float chance_up =
        (expm1f(option.rate * step_years) - expm1f(-jump)) / (expm1f(jump) - expm1f(-jump));

    float value[nodes_per_lane];
#pragma unroll
    for (int i = 0; i < nodes_per_lane; i++) {
        int ups = lane * nodes_per_lane + i;
        value[i] = fmaxf(option.spot * expf(jump * (2 * ups - steps)) - option.strike, 0);
    }

    // Nodes above the shrinking level fill with values that never reach the root.
    for (int step = 0; step < steps; step++) {
        float next_lane = __shfl_down_sync(whole_warp, value[0], 1);
#pragma unroll
        for (int i = 0; i < nodes_per_lane; i++) {
            float above = i + 1 < nodes_per_lane ? value[i + 1] : next_lane;
            value[i] += chance_up * (above - value[i]);
        }
    }

    // Discounting once keeps a rounded factor from being raised to the power of 1023.
    if (lane == 0)
        prices[index] = value[0] * expf(-option.rate * option.years);
}

static std::vector<Option> random_options(size_t count)
{
    std::vector<Option> options(count);
    size_t drawn = 0;
    for (Option &option : options)
        option = {pattern_between(drawn++, 20, 100), pattern_between(drawn++, 20, 100),
                  pattern_between(drawn++, 0.25f, 4), pattern_between(drawn++, 0.01f, 0.08f),
                  pattern_between(drawn++, 0.1f, 0.5f)};
    return options;
}

// Over every `step`th option. NaN if any price is.
template <typename Price>
static double worst_error(const std::vector<Option> &options, const std::vector<float> &prices,
                          size_t step, Price expected)
{
    double worst = 0;
    for (size_t i = 0; i < options.size() && !std::isnan(worst); i += step)
        if (double error = std::fabs(prices[i] - expected(options[i])); !(error <= worst))
            worst = error;
    return worst;
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "binomial", {"options", 1, 1 << 15, 1 << 24});
    std::vector<Option> host_options = random_options(harness.size());
    DeviceArray<Option> options(host_options);
    DeviceArray<float> prices(options.size());

    unsigned blocks = blocks_for(options.size(), warps_per_block);
    auto price = [&] {
        price_options<<<blocks, block_size>>>(options.data(), prices.data(), options.size());
        CHECK(cudaGetLastError());
    };
    harness.result("warp", harness.time(price, prices), {double(options.size()), "options/s"});

    // The tree differs from the formula by its finite steps, and from the CPU's only by rounding.
    std::vector<float> got = prices.to_host();
    auto on_tree = [](const Option &option) { return reference::binomial(option, steps); };
    harness.check_near("the largest error against Black-Scholes",
                       worst_error(host_options, got, 1, reference::black_scholes), 0, 0.02);
    harness.check_near("the largest error against the CPU's tree",
                       worst_error(host_options, got, got.size() / 256 + 1, on_tree), 0, 0.002);
    return harness.finish();
}
