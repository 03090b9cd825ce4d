// Integrates over [0, 1] by the midpoint rule, calling a device function in another file.
//
// This is the separately compiled program. The call cannot be inlined, and the kernel's registers
// and stack are only settled when nvlink has seen both files.
#include "common/device.cuh"
#include "common/integrands.cuh"

#include <cmath>

// Adds to `*area`.
__global__ void integrate(Integrand integrand, size_t strips, double *area)
{
    double width = 1.0 / strips, heights = 0;
    for (size_t i = grid_index(); i < strips; i += grid_threads())
        heights += evaluate(integrand, (i + 0.5) * width);
    heights = warp_sum(heights);
    if (threadIdx.x % warp_size == 0)
        atomicAdd(area, heights * width);
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "integrate", {"strips", 1000, 1 << 25, 1LL << 32});
    const struct {
        const char *name;
        Integrand integrand;
        double area;
    } cases[] = {
        {"a quarter circle", Integrand::quarter_circle, M_PI / 4},
        {"exp(-x^2)", Integrand::bell, std::sqrt(M_PI) / 2 * std::erf(1.0)},
        {"x sin 10x", Integrand::wave, std::sin(10.0) / 100 - std::cos(10.0) / 10},
    };

    DeviceArray<double> areas(std::size(cases));
    unsigned blocks = resident_blocks(integrate);
    auto integrate_all = [&] {
        areas.clear();
        for (size_t i = 0; i < areas.size(); i++) {
            integrate<<<blocks, block_size>>>(cases[i].integrand, harness.size(), areas.data() + i);
            CHECK(cudaGetLastError());
        }
    };
    harness.result("midpoint", harness.time(integrate_all, areas),
                   {double(areas.size() * harness.size()), "calls/s"});

    // The circle's vertical end makes its error fall only with the power 1.5 of the strips.
    double tolerance = std::pow(harness.size(), -1.5) + 1e-11;
    std::vector<double> got = areas.to_host();
    for (size_t i = 0; i < got.size(); i++)
        harness.check_near(std::string("the area under ") + cases[i].name, got[i], cases[i].area,
                           tolerance);
    return harness.finish();
}
