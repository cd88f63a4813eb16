// A program that leans on CUB, Thrust and variables that its host code sets.
#include <cinttypes>
#include <cub/cub.cuh>
#include <thrust/device_vector.h>

#define THREADS 64

__device__ int64_t gain;
__constant__ int64_t bias = 0;
namespace tables { __device__ int lut[2] = {1, 2}; }

__global__ void weigh(const int *x, int64_t *y) {
    __shared__ cub::BlockReduce<int64_t, THREADS>::TempStorage space;
    const int64_t total = cub::BlockReduce<int64_t, THREADS>(space).Sum(x[threadIdx.x] * tables::lut[threadIdx.x % 2]);
    if (threadIdx.x == 0) *y = total * gain + bias + (INT64_C(1) << 40);
}

int main() {
    const int64_t one = 1;
    const int lut[2] = {3, 4};
    cudaMemcpyToSymbol(gain, &one, sizeof one);
    cudaMemcpyToSymbol(bias, &one, sizeof one);
    cudaMemcpyToSymbol(tables::lut, lut, sizeof lut);
    thrust::device_vector<int> x(THREADS, 1);
    thrust::device_vector<int64_t> y(1);
    weigh<<<1, THREADS>>>(x.data().get(), y.data().get());
    printf("%" PRId64 "\n", int64_t(y[0]));
}
