// Times the CUDA C++ peers of scripts/bench. Build: nvcc -O2 -arch=native cuda_peers.cu
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

template <class Run> void report(const char *name, int runs, Run run) {
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    run();
    check(cudaEventRecord(start));
    for (int i = 0; i < runs; i++) run();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaGetLastError());
    float ms;
    check(cudaEventElapsedTime(&ms, start, stop));
    printf("%-28s %.3f ms\n", name, ms / runs);
}

__global__ void fill(float *x) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    x[i] = (i * 2654435761u % 1000003) / 1000003.f;
}

// Any bits will do, if each digit is uniform.
__global__ void scramble(unsigned long long *x) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    unsigned long long bits = i;
    for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15 + 1;
    x[i] = bits;
}

__device__ void sort_row(const float *x, float *y, float *a, int n) {
    size_t row = (blockIdx.x * (size_t)blockDim.x + threadIdx.x) * n;
    for (int i = 0; i < n; i++) a[i] = x[row + i];
    for (int pass = 0; pass < n; pass++)
        for (int i = pass & 1; i + 1 < n; i += 2) {
            float u = a[i], v = a[i + 1];
            a[i] = fminf(u, v), a[i + 1] = fmaxf(u, v);
        }
    for (int i = 0; i < n; i++) y[row + i] = a[i];
}

// The two usual ways to give a thread an array of run-time length.
__global__ void sort_malloc(const float *x, float *y, int n) {
    float *a = (float *)malloc(n * sizeof(float));
    if (!a) __trap();
    sort_row(x, y, a, n);
    free(a);
}

__global__ void sort_oversized(const float *x, float *y, int n) {
    float a[64];
    sort_row(x, y, a, n);
}

int main() {
    const int n = 1 << 28, rows = 1 << 22, launches = 50000;
    size_t scratch_bytes = 1u << 31;
    float *x, *y;
    void *scratch;
    check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 30));
    check(cudaMalloc(&x, n * sizeof(float)));
    check(cudaMalloc(&y, n * sizeof(float)));
    check(cudaMalloc(&scratch, scratch_bytes));
    fill<<<n / 256, 256>>>(x);

    report("sum cub", 20, [&] { check(cub::DeviceReduce::Sum(scratch, scratch_bytes, x, y, n)); });
    report("scan cub", 20, [&] { check(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, x, y, n)); });
    report("histogram cub", 20, [&] {
        check(cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, x, (int *)y, 257, 0.f, 1.f, n));
    });
    report("row_sort_16 malloc", 2, [&] { sort_malloc<<<rows / 256, 256>>>(x, y, 16); });
    report("row_sort_16 oversized array", 20, [&] { sort_oversized<<<rows / 256, 256>>>(x, y, 16); });

    const int items = n / 2;
    unsigned *values;
    check(cudaMalloc(&values, 2 * items * sizeof(unsigned)));
    auto *keys = (unsigned long long *)x, *sorted = (unsigned long long *)y;
    scramble<<<items / 256, 256>>>(keys);
    report("sort_u32 cub", 20, [&] {
        check(cub::DeviceRadixSort::SortKeys(scratch, scratch_bytes, (unsigned *)x, (unsigned *)y, items));
    });
    report("sort_pairs cub", 20, [&] {
        check(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, keys, sorted, values, values + items, items));
    });

    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; i++) fill<<<1, 256, 0, stream>>>(y);
    check(cudaDeviceSynchronize());
    std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
    printf("%-28s %.2f us\n", "launch c++", spent.count() / launches);
}
