// C = A B in single precision, for row-major matrices of any size.
//
// Memory cannot feed the multipliers unless each value that is loaded gets used many times, so the
// work is blocked twice. A block computes a tile of C from slices of A and B in shared memory, and
// a thread computes a patch of that tile from fragments in registers. Both levels have two
// buffers: the next slice and the next fragment are on their way while the present ones are used.
#include "common/device.cuh"
#include "common/reference.hpp"
#include "common/with_cublas.hpp"

#include <cmath>

constexpr int patch_m = 8;
constexpr int patch_n = 8;
constexpr int tile_m = 16 * patch_m, tile_n = 16 * patch_n;
constexpr int tile_k = 16;
constexpr int blocks_per_multiprocessor = 2;

// A warp's lanes stand 4 by 8. A patch is made of 4 by 4 squares that lie one warp apart, so that
// the lanes' 16-byte reads of shared memory are next to each other and meet in no bank.
constexpr int lanes_m = 4, lanes_n = 8;

template <typename T> struct Matrix {
    T *values;
    int rows, columns, row_stride;

    // The part from this element on. Past an edge, it has no rows or no columns.
    __device__ Matrix from(int row, int column) const
    {
        return {values + size_t(row) * row_stride + column, rows - row, columns - column,
                row_stride};
    }

    __device__ bool has_column(int column) const
    {
        return rows > 0 && column < columns;
    }
};

// With `whole_tiles` every access is known to be inside and aligned. Without, what lies outside a
// matrix reads as zero, which adds nothing to a product.
template <bool whole_tiles> __device__ float4 load_four(Matrix<const float> from)
{
    if (whole_tiles)
        return *reinterpret_cast<const float4 *>(from.values);
    auto one = [&](int i) { return from.has_column(i) ? from.values[i] : 0; };
    return {one(0), one(1), one(2), one(3)};
}

template <bool whole_tiles> __device__ void store_four(Matrix<float> to, const float *four)
{
    if (whole_tiles) {
        *reinterpret_cast<float4 *>(to.values) = {four[0], four[1], four[2], four[3]};
    } else {
#pragma unroll
        for (int i = 0; i < 4; i++)
            if (to.has_column(i))
                to.values[i] = four[i];
    }
}

// In shared memory. A is transposed, so that a fragment of it is contiguous too; the padding puts
// the stores that transpose it into different banks.
struct alignas(16) Slice {
    float a[tile_k][tile_m + 4];
    float b[tile_k][tile_n];
};

// One thread's part of a slice, on its way from global to shared memory.
template <bool whole_tiles> struct Delivery {
    static constexpr int b_threads_per_row = tile_n / 4;
    static constexpr int b_rows_at_once = block_size / b_threads_per_row;
    static constexpr int a_loads = tile_k / 8, b_loads = tile_k / b_rows_at_once;
    static_assert(block_size == 2 * tile_m, "two threads load each row of A");

    int a_row = threadIdx.x / 2, a_k = threadIdx.x % 2 * 4;
    int b_k = threadIdx.x / b_threads_per_row, b_column = threadIdx.x % b_threads_per_row * 4;
    Matrix<const float> a, b; // from this thread's first elements of the next slice
    float4 of_a[a_loads], of_b[b_loads];

    __device__ Delivery(Matrix<const float> all_a, Matrix<const float> all_b)
        : a(all_a.from(blockIdx.y * tile_m + a_row, a_k)),
          b(all_b.from(b_k, blockIdx.x * tile_n + b_column))
    {
    }

    __device__ void load_next()
    {
#pragma unroll
        for (int i = 0; i < a_loads; i++)
            of_a[i] = load_four<whole_tiles>(a.from(0, 8 * i));
#pragma unroll
        for (int i = 0; i < b_loads; i++)
            of_b[i] = load_four<whole_tiles>(b.from(b_rows_at_once * i, 0));
        a = a.from(0, tile_k);
        b = b.from(tile_k, 0);
    }

    __device__ void store(Slice &slice) const
    {
#pragma unroll
        for (int i = 0; i < a_loads; i++) {
            slice.a[a_k + 8 * i + 0][a_row] = of_a[i].x;
            slice.a[a_k + 8 * i + 1][a_row] = of_a[i].y;
            slice.a[a_k + 8 * i + 2][a_row] = of_a[i].z;
            slice.a[a_k + 8 * i + 3][a_row] = of_a[i].w;
        }
#pragma unroll
        for (int i = 0; i < b_loads; i++)
            *reinterpret_cast<float4 *>(&slice.b[b_k + b_rows_at_once * i][b_column]) = of_b[i];
    }
};

// What one patch needs of one k.
struct Fragment {
    float a[patch_m], b[patch_n];

    __device__ static void read_four(const float *from, float *to)
    {
        float4 four = *reinterpret_cast<const float4 *>(from);
        to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
    }

    __device__ void read(const Slice &slice, int k, int row, int column)
    {
#pragma unroll
        for (int i = 0; i < patch_m; i += 4)
            read_four(&slice.a[k][row + i * lanes_m], &a[i]);
#pragma unroll
        for (int j = 0; j < patch_n; j += 4)
            read_four(&slice.b[k][column + j * lanes_n], &b[j]);
    }

    __device__ void add_product_to(float (&patch)[patch_m][patch_n]) const
    {
#pragma unroll
        for (int i = 0; i < patch_m; i++)
#pragma unroll
            for (int j = 0; j < patch_n; j++)
                patch[i][j] += a[i] * b[j];
    }
};

template <bool whole_tiles>
__global__ void __launch_bounds__(block_size, blocks_per_multiprocessor)
    sgemm(Matrix<const float> a, Matrix<const float> b, Matrix<float> c)
{
    // Lanes zigzag over two rows, so that neighbours read the same address, which is broadcast.
    int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
    int row = warp / 2 * lanes_m * patch_m + (lane / 16 * 2 + lane % 2) * 4;
    int column = warp % 2 * lanes_n * patch_n + lane / 2 % lanes_n * 4;

    __shared__ Slice slices[2];
    Delivery<whole_tiles> delivery(a, b);
    Fragment fragments[2];
    float patch[patch_m][patch_n] = {};

    delivery.load_next();
    delivery.store(slices[0]);
    __syncthreads();
    fragments[0].read(slices[0], 0, row, column);

    for (int k_left = a.columns; k_left > 0;) {
        // Unrolled, so that the place of each slice is a constant and takes no register.
#pragma unroll
        for (int now = 0; now < 2; now++) {
            k_left -= tile_k;
            if (!whole_tiles || k_left > 0)
                delivery.load_next();
#pragma unroll
            for (int k = 0; k < tile_k - 1; k++) {
                fragments[(k + 1) % 2].read(slices[now], k + 1, row, column);
                fragments[k % 2].add_product_to(patch);
            }
            // One barrier is enough: all reads of the other slice came before the previous one.
            delivery.store(slices[1 - now]);
            __syncthreads();
            fragments[0].read(slices[1 - now], 0, row, column);
            fragments[1].add_product_to(patch);
        }
    }

    c = c.from(blockIdx.y * tile_m + row, blockIdx.x * tile_n + column);
#pragma unroll
    for (int i = 0; i < patch_m; i++)
#pragma unroll
        for (int j = 0; j < patch_n; j += 4)
            store_four<whole_tiles>(c.from(i / 4 * 4 * lanes_m + i % 4, j * lanes_n), &patch[i][j]);
}

static std::vector<float> random_matrix(int rows, int columns, size_t seed)
{
    std::vector<float> values(size_t(rows) * columns);
    for (size_t i = 0; i < values.size(); i++)
        values[i] = pattern_between((seed << 40) + i, -1, 1);
    return values;
}

struct Product {
    int m, n, k;
    std::vector<float> host_a = random_matrix(m, k, 1), host_b = random_matrix(k, n, 2);
    DeviceArray<float> a{host_a}, b{host_b}, c{size_t(m) * n};

    void compute() const
    {
        dim3 grid(blocks_for(n, tile_n), blocks_for(m, tile_m));
        bool whole_tiles = m % tile_m == 0 && n % tile_n == 0 && k % (2 * tile_k) == 0;
        auto kernel = whole_tiles ? sgemm<true> : sgemm<false>;
        kernel<<<grid, block_size>>>({a.data(), m, k, k}, {b.data(), k, n, n}, {c.data(), m, n, n});
        CHECK(cudaGetLastError());
    }

    // Each of the k additions rounds a sum of about sqrt(k), so the errors add up to about k ulps
    // of 1. One missing term is typically 0.25.
    bool is_wrong(double got, double expected) const
    {
        return !(std::fabs(got - expected) <= 1e-6 * k);
    }

    void check_rows(Harness &harness, int row_step) const
    {
        std::vector<float> got = c.to_host();
        size_t wrong = 0;
        for (int row = m - 1; row >= 0; row -= row_step) {
            std::vector<double> expected = reference::product_row(host_a, host_b, n, k, row);
            for (int column = 0; column < n; column++)
                wrong += is_wrong(got[size_t(row) * n + column], expected[column]);
        }
        std::string shape = std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
        harness.check_equal("values unlike the CPU's at " + shape, wrong, 0);
    }
};

static void check_small_shapes(Harness &harness)
{
    const int shapes[][3] = {{1, 1, 1}, {129, 67, 13}, {50, 259, 131}, {2 * tile_m, tile_n, 64}};
    for (auto [m, n, k] : shapes) {
        Product product{m, n, k};
        product.c.poison();
        product.compute();
        product.check_rows(harness, 1);
    }
}

int main(int argc, char **argv)
{
    Harness harness(argc, argv, "sgemm", {"rows and columns", 1, 4096, 32768});
    check_small_shapes(harness);

    int n = harness.size();
    Product product{n, n, n};
    Rate operations{2e-9 * n * n * n, "GFLOP/s"};
    std::vector<float> from_cublas;
    if (Cublas cublas; cublas.found()) {
        auto multiply = [&] {
            cublas.multiply(product.a.data(), product.b.data(), product.c.data(), n, n, n);
        };
        harness.result("cuBLAS", harness.time(multiply, product.c), operations);
        from_cublas = product.c.to_host();
    } else {
        harness.skip("the comparison with cuBLAS: no libcublas that starts is on the library path");
    }

    double seconds = harness.time([&] { product.compute(); }, product.c);
    harness.result("tiled", seconds, operations, "cuBLAS");
    // All of a large product would take the CPU minutes.
    product.check_rows(harness, n / 8 + 1);
    if (!from_cublas.empty()) {
        std::vector<float> got = product.c.to_host();
        size_t wrong = 0;
        for (size_t i = 0; i < got.size(); i++)
            wrong += product.is_wrong(got[i], from_cublas[i]);
        harness.check_equal("values unlike cuBLAS's", wrong, 0);
    }
    return harness.finish();
}
