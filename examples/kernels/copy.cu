// One copy kernel with 4-, 8- and 16-byte accesses, against cudaMemcpy.
//
// All three are perfectly coalesced. They differ in how many bytes are in flight: bandwidth is
// that number over the latency, and the number of resident threads is fixed.
#include "common/device.cuh"

// Both arrays must be aligned for a Vector, as memory from cudaMalloc is.
template <typename Vector>
__global__ void copy_words(const uint32_t *__restrict__ from, uint32_t *__restrict__ to,
                           size_t count)
{
    constexpr size_t width = sizeof(Vector) / sizeof(uint32_t);
    size_t i = grid_index();
    if (i < count / width)
        reinterpret_cast<Vector *>(to)[i] = reinterpret_cast<const Vector *>(from)[i];
    // The first few threads also take the words that fill no vector.
    if (size_t word = count / width * width + i; word < count)
        to[word] = from[word];
}

template <typename Vector>
static void measure(Harness &harness, const std::string &name, const DeviceArray<uint32_t> &from,
                    DeviceArray<uint32_t> &to)
{
    unsigned blocks = blocks_for(from.bytes(), block_size * sizeof(Vector));
    auto copy = [&] {
        copy_words<Vector><<<blocks, block_size>>>(from.data(), to.data(), from.size());
        CHECK(cudaGetLastError());
    };
    harness.result(name, harness.time(copy, to), gigabytes(2.0 * from.bytes()), "cudaMemcpy");
    harness.check_equal("wrong words from " + name, to.count_wrong(pattern), 0);
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "copy", {"32-bit words", 1, (1 << 26) + 3, 1LL << 32});
    DeviceArray<uint32_t> from(harness.size()), to(harness.size());
    fill_with_pattern(from);

    auto with_memcpy = [&] {
        CHECK(cudaMemcpyAsync(to.data(), from.data(), from.bytes(), cudaMemcpyDeviceToDevice));
    };
    harness.result("cudaMemcpy", harness.time(with_memcpy), gigabytes(2.0 * from.bytes()));
    measure<uint32_t>(harness, "scalar", from, to);
    measure<uint2>(harness, "uint2", from, to);
    measure<uint4>(harness, "uint4", from, to);
    return harness.finish();
}
