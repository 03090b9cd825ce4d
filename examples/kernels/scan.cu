// An inclusive prefix sum, modulo 2^32, that reads and writes each word once.
//
// A tile needs the sum of everything before it. Waiting for its neighbour to finish would put the
// tiles in single file. So each tile publishes its own sum at once, and then looks back, adding up
// such sums until it meets a tile that already knows its whole prefix. This is Merrill and
// Garland's "decoupled look-back".
#include "common/device.cuh"
#include "common/with_cub.hpp"

// A warp takes this many rows of 32 vectors. Large tiles mean few look-backs.
constexpr int rows = 16;
constexpr int row_words = warp_size * 4, warp_words = rows * row_words;
constexpr int tile_words = warps_per_block * warp_words;
// A block loads nothing while it looks back, so others must be there to keep the memory busy.
constexpr int blocks_per_multiprocessor = 2;

// What a tile has published: a state in the high half, and a sum in the low. One 64-bit store
// carries both, so no reader can see one without the other, and no fence is needed.
using Notice = unsigned long long;
constexpr Notice nothing_yet = 0, own_sum = 1ULL << 32, whole_prefix = 2ULL << 32;

__device__ uint32_t warp_inclusive_sum(uint32_t value, int lane)
{
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
        uint32_t below = __shfl_up_sync(whole_warp, value, distance);
        value += lane >= distance ? below : 0;
    }
    return value;
}

// The sum of all tiles before `tile`. A whole warp calls this, and reads 32 notices at a time.
__device__ uint32_t look_back(volatile Notice *notices, int tile, uint32_t tile_sum, int lane)
{
    if (lane == 0)
        notices[tile] = own_sum | tile_sum;
    uint32_t before = 0;
    unsigned complete = 0;
    for (int other = tile - 1 - lane; !complete; other -= warp_size) {
        Notice notice = whole_prefix; // of zero, before the first tile
        do {
            if (other >= 0)
                notice = notices[other];
        } while (__any_sync(whole_warp, notice == nothing_yet));
        complete = __ballot_sync(whole_warp, notice >= whole_prefix);
        // The nearest whole prefix already holds all that lies behind it.
        bool counts = !complete || lane < __ffs(complete);
        before += warp_sum(counts ? uint32_t(notice) : 0);
    }
    if (lane == 0)
        notices[tile] = whole_prefix | (before + tile_sum);
    return before;
}

template <bool is_whole> __device__ uint4 load_four(const uint32_t *words, size_t i, size_t count)
{
    if (is_whole)
        return *reinterpret_cast<const uint4 *>(words + i);
    auto one = [&](size_t at) { return at < count ? words[at] : 0; };
    return {one(i), one(i + 1), one(i + 2), one(i + 3)};
}

template <bool is_whole>
__device__ void store_four(uint32_t *words, size_t i, size_t count, uint4 four)
{
    if (is_whole) {
        *reinterpret_cast<uint4 *>(words + i) = four;
    } else {
        const uint32_t each[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int j = 0; j < 4; j++)
            if (i + j < count)
                words[i + j] = each[j];
    }
}

__device__ uint4 plus(uint4 four, uint32_t value)
{
    return {four.x + value, four.y + value, four.z + value, four.w + value};
}

template <bool is_whole>
__device__ void scan_tile(const uint32_t *words, uint32_t *sums, size_t count, Notice *notices,
                          int tile)
{
    int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
    size_t first = size_t(tile) * tile_words + warp * warp_words + lane * 4;

    // All loads come first, so that all are in flight together.
    uint4 held[rows];
#pragma unroll
    for (int row = 0; row < rows; row++)
        held[row] = load_four<is_whole>(words, first + row * row_words, count);

    uint32_t warp_total = 0;
#pragma unroll
    for (uint4 &four : held) {
        four.y += four.x, four.z += four.y, four.w += four.z;
        uint32_t through_lane = warp_inclusive_sum(four.w, lane);
        four = plus(four, warp_total + through_lane - four.w);
        warp_total += __shfl_sync(whole_warp, through_lane, warp_size - 1);
    }

    // Holds each warp's total at the first barrier, and all that precedes it at the second.
    __shared__ uint32_t of_warp[warps_per_block];
    if (lane == 0)
        of_warp[warp] = warp_total;
    __syncthreads();
    if (warp == 0) {
        uint32_t total = lane < warps_per_block ? of_warp[lane] : 0;
        uint32_t through_warp = warp_inclusive_sum(total, lane);
        uint32_t tile_sum = __shfl_sync(whole_warp, through_warp, warp_size - 1);
        uint32_t before = look_back(notices, tile, tile_sum, lane);
        if (lane < warps_per_block)
            of_warp[lane] = before + through_warp - total;
    }
    __syncthreads();

#pragma unroll
    for (int row = 0; row < rows; row++)
        store_four<is_whole>(sums, first + row * row_words, count, plus(held[row], of_warp[warp]));
}

// `board` starts as zeros: a counter, and then a notice for each tile.
__global__ void __launch_bounds__(block_size, blocks_per_multiprocessor)
    scan(const uint32_t *__restrict__ words, uint32_t *__restrict__ sums, size_t count,
         Notice *board)
{
    // Blocks may start in any order. Taking tiles by ticket means that a block only ever waits for
    // blocks that are already running.
    __shared__ int tile;
    if (threadIdx.x == 0)
        tile = atomicAdd(board, 1ULL);
    __syncthreads();
    if (size_t(tile + 1) * tile_words <= count)
        scan_tile<true>(words, sums, count, board + 1, tile);
    else
        scan_tile<false>(words, sums, count, board + 1, tile);
}

static size_t count_wrong_sums(const DeviceArray<uint32_t> &sums)
{
    return sums.count_wrong([sum = uint32_t(0)](size_t i) mutable { return sum += pattern(i); });
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "scan", {"32-bit words", 1, (1 << 26) + 3, 1 << 30});
    DeviceArray<uint32_t> words(harness.size()), sums(harness.size());
    fill_with_pattern(words);
    Rate moved = gigabytes(words.bytes() + sums.bytes());

    size_t scratch_bytes = 0;
    cub_scan(nullptr, scratch_bytes, words.data(), words.size(), sums.data());
    DeviceArray<char> scratch(scratch_bytes);
    auto with_cub = [&] {
        cub_scan(scratch.data(), scratch_bytes, words.data(), words.size(), sums.data());
    };
    harness.result("CUB", harness.time(with_cub, sums), moved);
    harness.check_equal("wrong sums from CUB", count_wrong_sums(sums), 0);

    unsigned tiles = blocks_for(words.size(), tile_words);
    DeviceArray<Notice> board(1 + tiles);
    auto with_look_back = [&] {
        board.clear();
        scan<<<tiles, block_size>>>(words.data(), sums.data(), words.size(), board.data());
        CHECK(cudaGetLastError());
    };
    harness.result("look-back", harness.time(with_look_back, sums), moved, "CUB");
    harness.check_equal("wrong sums", count_wrong_sums(sums), 0);
    return harness.finish();
}
