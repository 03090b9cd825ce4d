// Groups values by key and sums each group, with Thrust.
//
// This is the template-heavy file: a few lines that instantiate a radix sort and a segmented
// reduction, and so keep the compiler's front end far busier than any hand-written kernel here.
#include "common/device.cuh"

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>

constexpr uint32_t key_count = 1000;

struct KeyAt {
    __host__ __device__ uint32_t operator()(size_t i) const
    {
        return scramble(i) % key_count;
    }
};

struct ValueAt {
    __host__ __device__ uint32_t operator()(size_t i) const
    {
        return pattern(i);
    }
};

struct Grouping {
    size_t count;
    DeviceArray<uint32_t> keys{count}, values{count};
    // As large as the input: a sort that fails can leave a group for every key.
    DeviceArray<uint32_t> group_keys{count}, group_sums{count};
    size_t groups = 0;

    // Thrust checks its CUDA calls itself, and throws.
    void compute()
    {
        uint32_t *first_key = keys.data(), *first_value = values.data();
        thrust::tabulate(thrust::device, first_key, first_key + count, KeyAt{});
        thrust::tabulate(thrust::device, first_value, first_value + count, ValueAt{});
        thrust::sort_by_key(thrust::device, first_key, first_key + count, first_value);
        auto ends = thrust::reduce_by_key(thrust::device, first_key, first_key + count, first_value,
                                          group_keys.data(), group_sums.data());
        groups = ends.first - group_keys.data();
    }
};

// The CPU needs no sort: it adds each value to its key's bucket.
static void check_groups(Harness &harness, const Grouping &grouping)
{
    std::vector<uint32_t> sums(key_count), members(key_count);
    for (size_t i = 0; i < grouping.count; i++) {
        sums[KeyAt{}(i)] += ValueAt{}(i);
        members[KeyAt{}(i)]++;
    }
    std::vector<uint32_t> got_keys = grouping.group_keys.to_host();
    std::vector<uint32_t> got_sums = grouping.group_sums.to_host();
    size_t group = 0, wrong = 0;
    for (uint32_t key = 0; key < key_count; key++) {
        if (members[key]) {
            wrong += got_keys[group] != key || got_sums[group] != sums[key];
            group++;
        }
    }
    harness.check_equal("groups", grouping.groups, group);
    harness.check_equal("groups out of order or with a wrong sum", wrong, 0);
}

int main(int argc, char **argv)
try {
    Harness harness(argc, argv, "sort", {"pairs", 1, 1 << 23, 1 << 28});
    Grouping grouping{harness.size()};
    grouping.group_keys.poison();
    double seconds = harness.time([&] { grouping.compute(); }, grouping.group_sums);
    harness.result("Thrust", seconds, {double(grouping.count), "pairs/s"});
    check_groups(harness, grouping);
    return harness.finish();
} catch (const std::exception &error) {
    give_up(error.what());
}
