// Runs grids.
#include "cuda_runtime.hpp"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>
#include <ucontext.h>
#include <vector>

thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace
{

constexpr unsigned warp_size = 32;
// More than a warp has lanes, so that a scan has to look back twice.
constexpr unsigned resident_blocks = 40;
constexpr size_t stack_bytes = 16 * 1024;

enum class State { ready, at_warp_barrier, at_block_barrier, done };

struct Lane {
    ucontext_t context;
    State state;
    uint64_t offered;
};

thread_local ucontext_t scheduler;
thread_local Lane *running;
thread_local uint64_t exchanged[warp_size];
thread_local const std::function<void()> *body;

void pause_as(State state)
{
    running->state = state;
    swapcontext(&running->context, &scheduler);
}

void run_lane()
{
    (*body)();
    running->state = State::done;
}

// Until each lane is done or at the block's barrier.
void run_warp(Lane *lanes, unsigned first_thread)
{
    for (unsigned waiting = warp_size; waiting;) {
        waiting = 0;
        for (unsigned i = 0; i < warp_size; i++) {
            running = &lanes[i];
            threadIdx = {first_thread + i, 0};
            if (running->state != State::done)
                swapcontext(&scheduler, &running->context);
            waiting += running->state == State::at_warp_barrier;
        }
        if (waiting % warp_size) {
            std::fprintf(stderr, "error: only %u lanes reached a call for the whole warp\n",
                         waiting);
            std::abort();
        }
        for (unsigned i = 0; i < warp_size; i++)
            exchanged[i] = lanes[i].offered;
    }
}

void run_block(std::vector<Lane> &lanes, char *stacks, unsigned block)
{
    for (Lane &lane : lanes) {
        getcontext(&lane.context);
        lane.context.uc_stack = {stacks + (&lane - lanes.data()) * stack_bytes, 0, stack_bytes};
        lane.context.uc_link = &scheduler;
        lane.state = State::ready;
        makecontext(&lane.context, run_lane, 0);
    }
    auto is_done = [](const Lane &lane) { return lane.state == State::done; };
    unsigned warps = lanes.size() / warp_size;
    while (!std::all_of(lanes.begin(), lanes.end(), is_done)) {
        for (unsigned turn = 0; turn < warps; turn++) {
            unsigned first = (block % 2 ? warps - 1 - turn : turn) * warp_size;
            run_warp(&lanes[first], first);
        }
        // In a large grid the first block lags, so that the others get far ahead of it.
        if (block == 0 && gridDim.x > resident_blocks)
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

} // namespace

void emulator::run_grid(dim3 grid, dim3 block, const std::function<void()> &thread)
{
    unsigned blocks = grid.x * grid.y;
    if (!blocks || block.x % warp_size) {
        std::fprintf(stderr, "error: a launch of %u blocks of %u threads\n", blocks, block.x);
        std::abort();
    }
    std::atomic<unsigned> next{0};
    auto work = [&] {
        std::vector<Lane> lanes(block.x);
        std::unique_ptr<char[]> stacks(new char[block.x * stack_bytes]);
        gridDim = grid, blockDim = block, body = &thread;
        for (unsigned i; (i = next++) < blocks;) {
            blockIdx = {i % grid.x, i / grid.x};
            run_block(lanes, stacks.get(), i);
        }
    };
    std::vector<std::thread> workers;
    while (workers.size() < std::min(blocks, resident_blocks))
        workers.emplace_back(work);
    for (std::thread &worker : workers)
        worker.join();
}

const uint64_t *emulator::exchange(uint64_t value)
{
    running->offered = value;
    pause_as(State::at_warp_barrier);
    return exchanged;
}

void emulator::block_barrier()
{
    pause_as(State::at_block_barrier);
}

unsigned __ballot_sync(unsigned, bool vote)
{
    // A warp that votes may be waiting for another block.
    if (threadIdx.x % warp_size == 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const uint64_t *votes = emulator::exchange(vote);
    unsigned ballot = 0;
    for (unsigned i = 0; i < warp_size; i++)
        ballot |= votes[i] << i;
    return ballot;
}

unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors)
{
    uint64_t bytes = uint64_t(high) << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

void sincospif(float turns, float *sine, float *cosine)
{
    sincosf(turns * float(M_PI), sine, cosine);
}
