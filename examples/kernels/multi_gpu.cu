// A sum reduction split over all the GPUs there are. The kernel is in common/sum.cuh.
//
// One host thread is enough: launches return at once, so it starts every device before it waits
// for any. Only the partial sums cross the bus.
#include "common/reference.hpp"
#include "common/sum.cuh"

#include <memory>

// One device's part of the words. That device must be current when a part is made.
struct Part {
    Part(int device, size_t first, size_t count) : device(device), first(first), words(count)
    {
        fill_with_pattern(words, first);
    }

    ~Part()
    {
        CHECK(cudaSetDevice(device));
    }

    void start()
    {
        CHECK(cudaSetDevice(device));
        sum_words(words, total, blocks);
    }

    Sum wait() const
    {
        CHECK(cudaSetDevice(device));
        return total.to_host()[0];
    }

    int device;
    size_t first;
    DeviceArray<uint32_t> words;
    DeviceArray<Sum> total{1};
    unsigned blocks = resident_blocks(add_words);
};

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "multi_gpu", {"32-bit words", 1024, (1 << 27) + 3, 1LL << 32});
    int devices;
    CHECK(cudaGetDeviceCount(&devices));

    std::vector<std::unique_ptr<Part>> parts;
    for (int device = 0; device < devices; device++) {
        size_t first = harness.size() * device / devices;
        size_t end = harness.size() * (device + 1) / devices;
        CHECK(cudaSetDevice(device));
        Part &part = *parts.emplace_back(std::make_unique<Part>(device, first, end - first));

        std::string name = "device " + std::to_string(device);
        double seconds = harness.time([&] { part.start(); }, part.total);
        harness.result(name, seconds, gigabytes(part.words.bytes()));
        harness.check_equal("the sum on " + name, part.wait(),
                            reference::pattern_sum(first, end - first));
    }

    // Events belong to one device. These are the first one's, which idles until all have answered.
    Sum total = 0;
    auto on_all = [&] {
        total = 0;
        for (auto &part : parts)
            part->start();
        for (auto &part : parts)
            total += part->wait();
        CHECK(cudaSetDevice(0));
    };
    CHECK(cudaSetDevice(0));
    harness.result("all devices", harness.time(on_all), gigabytes(4.0 * harness.size()));
    harness.check_equal("the sum over all", total, reference::pattern_sum(0, harness.size()));
    return harness.finish();
}
