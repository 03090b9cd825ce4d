#!/usr/bin/env bats
# Planted causes of a slow compile. The line that `explain --recompile` must name first ends with
# "// cause".
load ../helper

HEAVY='pow(x, 1.7) + lgamma(x) * sin(x) + erfinv(x)'

# Usage: blames KIND [FLAG...] <SOURCE
blames() {
    cat >planted.cu
    T -O2 -std=c++17 -arch=sm_80 "${@:2}" -c planted.cu
    T explain --recompile --format json planted.cu >answer.json
    is "$(jq -r '.cause | "\(.kind) \(.file | split("/")[-1]):\(.line)"' answer.json)" \
        "$1 $(grep -n '// cause' planted.cu ./*.cuh | cut -d: -f1,2 | sed 's|^\./||')"
}

@test "a heavy function in an unrolled loop, with that loop" {
    blames function <<END
__device__ __forceinline__ double heavy(double x) // cause
{
    return $HEAVY;
}
__global__ void run(double *x)
{
#pragma unroll
    for (int i = 0; i < 12; i++)
        x[i] = heavy(x[i]);
}
END
    is "$(jq -c '[.cause.name, .cause.copies, .cause.share > 0.85, .loops[0].line, .loops[0].copies]' answer.json)" '["heavy",12,true,8,12]'
    is "$(jq -r '.inlined[0].chain' answer.json)" "run > loop at planted.cu:8 x12"
}

@test "a function with many callers, behind wrappers, in a header" {
    printf '%s\n' '__device__ inline double heavy(double x) // cause' "{ return $HEAVY; }" >math.cuh
    blames function <<'END'
#include "math.cuh"
__device__ inline double inner(double x) { return heavy(x) + 1; }
__device__ inline double outer(double x) { return inner(x) * 2; }
__global__ void a(double *x) { x[0] = outer(x[1]) + outer(x[2]); }
__global__ void b(double *x) { x[0] = outer(x[3]) - outer(x[4]); }
__global__ void c(double *x) { x[0] = outer(x[5]) * outer(x[6]); }
END
}

@test "a long unrolled loop of plain code" {
    blames loop <<'END'
__global__ void run(float *x, int n)
{
    for (int j = 0; j < n; j++) {
#pragma unroll
        for (int i = 0; i < 512; i++) { // cause
            x[i] = x[i + j] * x[i + 7] + 1;
        }
    }
}
END
    is "$(jq .cause.copies answer.json)" 512
}

@test "nested loops whose product is large" {
    blames loop <<'END'
__global__ void run(float *a, float *b, float *c)
{
#pragma unroll
    for (int i = 0; i < 32; i++) { // cause
        float sum = c[i];
#pragma unroll
        for (int k = 0; k < 16; k++)
            sum += a[i * 16 + k] * b[k * 32 + i];
        c[i] = sum;
    }
}
END
}

@test "a loop that the compiler unrolls by itself" {
    blames loop <<'END'
__global__ void run(float *x)
{
    for (int i = 0; i < 16; i++) // cause
        x[i] = __sinf(x[i + 1]) * x[i + 2];
}
END
}

@test "a template that calls itself" {
    blames function <<'END'
template <int N> __device__ __forceinline__ float fold(float sum, float *x) // cause
{
    if constexpr (N == 1)
        return sum / *x + x[1];
    else
        return fold<N / 2>(fold<N / 2>(sum, x), x + N / 2);
}
__global__ void run(float *x) { *x = fold<128>(*x, x + threadIdx.x); }
END
}

@test "a member function that a macro calls again and again" {
    blames function <<'END'
struct Mixer {
    unsigned state;
    __device__ __forceinline__ void mix(const unsigned *x) // cause
    {
        state = (state ^ x[state % 7]) * 2654435761u;
        state += x[state % 11] % (state | 1);
    }
};
#define FOUR(x) x x x x
__global__ void run(unsigned *x)
{
    Mixer mixer{*x};
    FOUR(FOUR(FOUR(mixer.mix(x);)))
    *x = mixer.state;
}
END
}

@test "a lambda that a dispatcher inlines for each case" {
    blames function <<END
template <typename F> __device__ __forceinline__ double dispatch(int kind, double *x, F f)
{
    switch (kind) {
    case 0: return f(x[0]) + 1;
    case 1: return f(x[1] * 2) * x[5];
    case 2: return f(x[2] + 3) - x[6];
    default: return f(-x[3]) / x[7];
    }
}
__global__ void run(double *y, int kind)
{
    *y = dispatch(kind, y, [](double x) { return $HEAVY; }); // cause
}
END
}

@test "a library's algorithm is charged to the line that calls it" {
    blames line <<'END'
#include <cub/block/block_radix_sort.cuh>
__global__ void run(int *x)
{
    using Sort = cub::BlockRadixSort<int, 128, 8>;
    __shared__ Sort::TempStorage storage;
    int keys[8] = {x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[threadIdx.x]};
    Sort(storage).Sort(keys); // cause
    x[threadIdx.x] = keys[0] + keys[7];
}
END
    has "$(jq -r .cause.name answer.json)" BlockRadixSort
}

@test "one line of double-precision math" {
    blames line <<'END'
__global__ void run(double *x)
{
    x[0] = x[1] * 2;
    x[2] = jn(3, x[3]) + yn(4, x[4]) + tgamma(x[5]); // cause
    x[6] += 1;
}
END
}

@test "a loop that stays a loop is not blamed, under an old toolkit too" {
    printf '__global__ void run(float *x, int n)\n{\n#pragma unroll 1\n    for (int i = 0; i < n; i++)\n        x[i] = x[i] * x[i + 1];\n}\n' >rolled.cu
    with_toolkit 12.0 nvcc-trace -O2 -c rolled.cu
    is "$(json '.loops | length' explain --recompile rolled.cu)" 0
    sed -i 's/unroll 1/unroll 64/' rolled.cu
    with_toolkit 12.0 nvcc-trace -O2 -c rolled.cu
    is "$(json '.cause | .kind, .line' explain --recompile rolled.cu)" "loop 4"
}

@test "a loop is blamed in a folder whose name is not ASCII" {
    mkdir é && cd é && touch empty.cuh
    blames loop <<'END'
__global__ void run(float *x)
{
#pragma unroll
    for (int i = 0; i < 64; i++) // cause
        x[i] = x[i + 1] * x[i + 2];
}
END
}

@test "the loop is blamed, not a function in it that is smaller than a call" {
    touch empty.cuh
    blames loop <<'END'
static __device__ __forceinline__ void mad(float &sum, float a, float b)
{
    sum += a * b;
}
__global__ void run(float *x, float a)
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 256; i++) // cause
        mad(sum, sum, a);
    *x = sum;
}
END
    said=$(T explain --recompile planted.cu)
    lacks "$said" _INTERNAL_
}
