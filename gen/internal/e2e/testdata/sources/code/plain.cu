// A file as nvcc takes it, host code and all.
#include <cuda_runtime.h>
#include <stdio.h>
#include <vector>
#include <types.h>
#include "cells.h"

#define CHECK(call) check((call), __LINE__)
static void check(cudaError_t status, int line) {
    if (status != cudaSuccess) fprintf(stderr, "%d: %s\n", line, cudaGetErrorString(status));
}

__constant__ real taps[4];
__constant__ real gain;

extern "C" __global__ void number_cells(int w, int h, int d, uint32_t *cells) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < w && y < h && z < d) cells[(z * h + y) * w + x] = CELL(x, y, z);
}

__global__ void add_bias(int n, const real *__restrict__ bias, real *__restrict__ y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += bias ? bias[i] : 1;
}

__global__ void __launch_bounds__(32) sum_groups(int groups, int width, const int *x, int *sums) {
    extern __shared__ int tile[];
    for (int i = threadIdx.x; i < width; i += blockDim.x) tile[i] = x[blockIdx.x * width + i];
    __syncthreads();
    if (threadIdx.x > 0) return;
    int sum = 0;
    for (int i = 0; i < width; i++) sum += tile[i];
    sums[blockIdx.x] = sum;
}

__global__ void filter(int n, const real *x, real *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = gain * (taps[0] * x[i] + taps[1] * x[i + 1] + taps[2] * x[i + 2]);
}

__global__ void reverse_quads(int n, float4 *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = make_float4(x[i].w, x[i].z, x[i].y, x[i].x);
}

__global__ void greet(int n) { printf("hello %d\n", n); }

void greet(cudaStream_t stream, const std::vector<int> &all);

void greet(cudaStream_t stream, const std::vector<int> &all) {
    for (int n : all) greet<<<1, 1, 0, stream>>>(n);
    CHECK(cudaStreamSynchronize(stream));
}

int main() { greet(0, {1, 2}); }
