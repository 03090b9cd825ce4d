// Device memory that frees itself, and a few things that most kernels need.
#pragma once

#include "harness.hpp"
#include "pattern.hpp"

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;
// The most that is sure to launch even if a debug build takes 255 registers a thread.
constexpr int block_size = 256;
constexpr int warps_per_block = block_size / warp_size;

constexpr unsigned blocks_for(size_t items, size_t items_per_block)
{
    return (items + items_per_block - 1) / items_per_block;
}

// As many blocks as the current device holds at once: the grid for a grid-stride loop.
template <typename Kernel> unsigned resident_blocks(Kernel kernel)
{
    int device, multiprocessors, blocks_each;
    CHECK(cudaGetDevice(&device));
    CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, block_size, 0));
    return multiprocessors * blocks_each;
}

__device__ inline size_t grid_index()
{
    return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

__device__ inline size_t grid_threads()
{
    return size_t(gridDim.x) * blockDim.x;
}

// Every lane must call this, and every lane gets the sum.
template <typename T> __device__ T warp_sum(T value)
{
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(whole_warp, value, distance);
    return value;
}

template <typename T> class DeviceArray
{
  public:
    explicit DeviceArray(size_t count) : count_(count)
    {
        CHECK(cudaMalloc(&data_, bytes()));
    }

    explicit DeviceArray(const std::vector<T> &host) : DeviceArray(host.size())
    {
        CHECK(cudaMemcpy(data_, host.data(), bytes(), cudaMemcpyHostToDevice));
    }

    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;

    ~DeviceArray()
    {
        CHECK(cudaFree(data_));
    }

    T *data() const
    {
        return data_;
    }

    size_t size() const
    {
        return count_;
    }

    size_t bytes() const
    {
        return count_ * sizeof(T);
    }

    void clear()
    {
        CHECK(cudaMemsetAsync(data_, 0, bytes()));
    }

    // All bits set: NaN, or the largest integer. What a kernel fails to write then fails its check.
    void poison()
    {
        CHECK(cudaMemsetAsync(data_, 0xff, bytes()));
    }

    std::vector<T> to_host() const
    {
        std::vector<T> host(count_);
        CHECK(cudaMemcpy(host.data(), data_, bytes(), cudaMemcpyDeviceToHost));
        return host;
    }

    // Compares on the host, a piece at a time. Calls expected(0), expected(1), ... in order.
    template <typename Function> size_t count_wrong(Function expected) const
    {
        std::vector<T> piece(1 << 20);
        size_t wrong = 0;
        for (size_t first = 0; first < count_; first += piece.size()) {
            if (piece.size() > count_ - first)
                piece.resize(count_ - first);
            CHECK(cudaMemcpy(piece.data(), data_ + first, piece.size() * sizeof(T),
                             cudaMemcpyDeviceToHost));
            for (size_t i = 0; i < piece.size(); i++)
                wrong += piece[i] != expected(first + i);
        }
        return wrong;
    }

  private:
    T *data_ = nullptr;
    size_t count_;
};

template <typename T> __global__ void write_pattern(T *words, size_t count, size_t first)
{
    if (size_t i = grid_index(); i < count)
        words[i] = pattern(first + i);
}

// Fills it with pattern(first), pattern(first + 1), ...
template <typename T> void fill_with_pattern(DeviceArray<T> &words, size_t first = 0)
{
    unsigned blocks = blocks_for(words.size(), block_size);
    write_pattern<T><<<blocks, block_size>>>(words.data(), words.size(), first);
    CHECK(cudaGetLastError());
}
