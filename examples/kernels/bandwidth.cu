// How fast cudaMemcpy moves data between host and device, and within the device.
//
// The copy engines can only reach pinned memory. The driver passes pageable memory through a
// pinned buffer of its own, and that second copy is what makes it slower.
#include "common/device.cuh"

static void measure_host(Harness &harness, const std::string &kind, uint32_t *host,
                         DeviceArray<uint32_t> &device)
{
    size_t count = device.size(), bytes = device.bytes();
    for (size_t i = 0; i < count; i++)
        host[i] = pattern(i);

    auto upload = [&] { CHECK(cudaMemcpy(device.data(), host, bytes, cudaMemcpyHostToDevice)); };
    harness.result(kind + " up", harness.time(upload, device), gigabytes(bytes));
    harness.check_equal("wrong words from " + kind + " memory", device.count_wrong(pattern), 0);

    // Other words than the host holds, so that a copy that does nothing is seen.
    fill_with_pattern(device, count);
    auto download = [&] { CHECK(cudaMemcpy(host, device.data(), bytes, cudaMemcpyDeviceToHost)); };
    harness.result(kind + " down", harness.time(download), gigabytes(bytes));
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += host[i] != pattern(count + i);
    harness.check_equal("wrong words in " + kind + " memory", wrong, 0);
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "bandwidth", {"32-bit words", 1, 1 << 25, 1 << 30});
    DeviceArray<uint32_t> device(harness.size()), other(harness.size());

    std::vector<uint32_t> pageable(device.size());
    measure_host(harness, "pageable", pageable.data(), device);

    uint32_t *pinned;
    CHECK(cudaMallocHost(&pinned, device.bytes()));
    measure_host(harness, "pinned", pinned, device);
    CHECK(cudaFreeHost(pinned));

    // Each byte is both read from and written to the same memory, so it counts twice.
    fill_with_pattern(device);
    auto within = [&] {
        CHECK(cudaMemcpy(other.data(), device.data(), device.bytes(), cudaMemcpyDeviceToDevice));
    };
    harness.result("on device", harness.time(within, other), gigabytes(2.0 * device.bytes()));
    harness.check_equal("wrong words on the device", other.count_wrong(pattern), 0);
    return harness.finish();
}
