#include <algorithm>
#include <assert.h>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdlib.h>

namespace demo {

// sample keeps the greatest of every N values.
template <typename T, int N>
__global__ void sample(int n, const T *x, T *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    auto at = [=](int k) { return x[i * N + k]; };
    T best = std::numeric_limits<T>::lowest();
    for (int k = 0; k < N; k++) best = std::max(best, at(k));
    y[i] = best;
}

}  // namespace demo

__global__ void number_pages(int count, int n, int **pages) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) pages[blockIdx.y][i] = 1000 * blockIdx.y + i;
}

__global__ void standard(double *y) {
    assert(y != NULL);
    y[0] = FLT_MAX;
    y[1] = DBL_EPSILON;
    y[2] = M_PI;
    y[3] = std::sqrt(16.0);
    y[4] = std::int64_t(INT32_MIN) - UINT16_MAX;
    y[5] = -INFINITY;
}

__device__ __noinline__ int descend(int depth) {
    volatile int frame[64];
    frame[depth % 64] = depth;
    return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 64];
}

__global__ void recurse(int depth, size_t bytes, int *y) {
    y[0] = descend(depth);
    char *volatile memory = (char *)malloc(bytes);
    y[1] = memory != NULL;
    free(memory);
}

__global__ void crash(int *y) { *y = 1; }
