// Plays Topswops with every order of a deck, to find the longest game. While the top card is some
// k above 1, a move reverses the top k cards.
//
// An array that is indexed at run time would live in local memory. So a deck is one 64-bit number,
// four bits a card, and a move is a few shifts. The work is all integer logic and divergent loops.
#include "common/device.cuh"
#include "common/reference.hpp"

#include <algorithm>

// The top card is in the lowest bits, and cards count from 0.
using Deck = unsigned long long;
using Count = unsigned long long;

constexpr int most_cards = 13, deck_bits = 4 * most_cards;
constexpr Deck sorted_deck = 0xcba9876543210;
constexpr int move_limit = 127; // above any real game, so that a wrong move cannot loop for ever

// A thread fixes all cards but the top five, and plays every order of those.
constexpr int own_cards = 5, own_orders = 120;

struct Outcome {
    Count decks_taking[move_limit + 1];
    Deck longest; // with its moves above the cards, so that the largest number wins
};

__device__ Deck swap_cards(Deck deck, int i, int j)
{
    Deck difference = (deck >> 4 * i ^ deck >> 4 * j) & 15;
    return deck ^ difference << 4 * i ^ difference << 4 * j;
}

// Fisher and Yates's shuffle of places `from` down to `to`, with the digits of `rank` in place of
// random numbers. Each rank gives another order.
__device__ Deck shuffle(Deck deck, unsigned rank, int from, int to)
{
    for (int place = from; place >= to; place--) {
        deck = swap_cards(deck, place, rank % (place + 1));
        rank /= place + 1;
    }
    return deck;
}

__device__ uint32_t reverse_eight(uint32_t cards)
{
    uint32_t pairs = __byte_perm(cards, 0, 0x0123);
    return (pairs & 0x0f0f0f0f) << 4 | (pairs >> 4 & 0x0f0f0f0f);
}

__device__ int play(Deck deck)
{
    int moves = 0;
    for (int top; (top = deck & 15) != 0 && moves < move_limit; moves++) {
        Deck reversed = Deck(reverse_eight(deck)) << 32 | reverse_eight(deck >> 32);
        deck = (deck & ~Deck(15) << 4 * top) | reversed >> (60 - 4 * top);
    }
    return moves;
}

// `outcome` starts as zeros.
__global__ void search(int cards, unsigned ranks, Outcome *outcome)
{
    // Counting in shared memory first leaves each block one global atomic for each length.
    __shared__ unsigned decks_taking[move_limit + 1];
    __shared__ Deck longest;
    static_assert(move_limit < block_size, "a thread for each length");
    if (threadIdx.x <= move_limit)
        decks_taking[threadIdx.x] = 0;
    if (threadIdx.x == 0)
        longest = 0;
    __syncthreads();

    if (grid_index() < ranks) {
        Deck start = shuffle(sorted_deck, grid_index(), cards - 1, own_cards), best = 0;
        for (unsigned order = 0; order < own_orders; order++) {
            Deck deck = shuffle(start, order, own_cards - 1, 1);
            int moves = play(deck);
            atomicAdd(&decks_taking[moves], 1u);
            best = max(best, Deck(moves) << deck_bits | deck);
        }
        atomicMax(&longest, best);
    }
    __syncthreads();

    if (threadIdx.x <= move_limit && decks_taking[threadIdx.x])
        atomicAdd(&outcome->decks_taking[threadIdx.x], Count(decks_taking[threadIdx.x]));
    if (threadIdx.x == 0)
        atomicMax(&outcome->longest, longest);
}

static Count factorial(int n)
{
    return n > 1 ? n * factorial(n - 1) : 1;
}

static void search_all(int cards, DeviceArray<Outcome> &outcome)
{
    unsigned ranks = factorial(cards) / own_orders, blocks = blocks_for(ranks, block_size);
    outcome.clear();
    search<<<blocks, block_size>>>(cards, ranks, outcome.data());
    CHECK(cudaGetLastError());
}

// The CPU's count of moves, or -1 if this is no order of the cards.
static int replay(Deck packed, int cards)
{
    std::vector<int> deck, sorted;
    for (int place = 0; place < cards; place++) {
        deck.push_back((packed >> 4 * place & 15) + 1);
        sorted.push_back(place + 1);
    }
    bool is_deck = std::is_permutation(deck.begin(), deck.end(), sorted.begin());
    return is_deck ? reference::topswops(deck) : -1;
}

static void check_against_cpu(Harness &harness, int cards)
{
    DeviceArray<Outcome> outcome(1);
    search_all(cards, outcome);
    Outcome got = outcome.to_host()[0];
    std::vector<uint64_t> expected = reference::topswops_histogram(cards);
    expected.resize(move_limit + 1);
    int wrong = 0;
    for (int moves = 0; moves <= move_limit; moves++)
        wrong += got.decks_taking[moves] != expected[moves];
    harness.check_equal("counts unlike the CPU's for " + std::to_string(cards) + " cards", wrong,
                        0);
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "permutations", {"cards", own_cards, 11, most_cards});
    int cards = harness.size(), record = reference::topswops_records[cards - 1];
    DeviceArray<Outcome> outcome(1);
    double seconds = harness.time([&] { search_all(cards, outcome); }, outcome);
    harness.result("topswops", seconds, {double(factorial(cards)), "perms/s"});

    Outcome got = outcome.to_host()[0];
    Count played = 0;
    for (Count decks : got.decks_taking)
        played += decks;
    harness.check_equal("decks played", played, factorial(cards));
    harness.check_equal("the longest game", got.longest >> deck_bits, record);
    harness.check_equal("its deck, played on the CPU", replay(got.longest, cards), record);
    // Card 1 is on top, or where the top card sends it from. Either way the rest is in any order.
    harness.check_equal("games of no move", got.decks_taking[0], factorial(cards - 1));
    harness.check_equal("games of one move", got.decks_taking[1], factorial(cards - 1));
    check_against_cpu(harness, std::min(cards, 9));
    return harness.finish();
}
