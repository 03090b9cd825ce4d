// A sum reduction against CUB's. The kernel is in common/sum.cuh.
#include "common/reference.hpp"
#include "common/sum.cuh"
#include "common/with_cub.hpp"

int main(int argc, char **argv)
{
    // The usual size is odd so that the last, partial vector is always tested.
    Harness harness(argc, argv, "reduce", {"32-bit words", 1, (1 << 27) + 3, 1 << 30});
    DeviceArray<uint32_t> words(harness.size());
    DeviceArray<Sum> total(1);
    fill_with_pattern(words);
    Sum expected = reference::pattern_sum(0, words.size());

    size_t scratch_bytes = 0;
    cub_sum(nullptr, scratch_bytes, words.data(), words.size(), total.data());
    DeviceArray<char> scratch(scratch_bytes);
    auto with_cub = [&] {
        cub_sum(scratch.data(), scratch_bytes, words.data(), words.size(), total.data());
    };
    harness.result("CUB", harness.time(with_cub, total), gigabytes(words.bytes()));
    harness.check_equal("CUB's sum", total.to_host()[0], expected);

    unsigned blocks = resident_blocks(add_words);
    double seconds = harness.time([&] { sum_words(words, total, blocks); }, total);
    harness.result("shuffle", seconds, gigabytes(words.bytes()), "CUB");
    harness.check_equal("the sum", total.to_host()[0], expected);
    return harness.finish();
}
