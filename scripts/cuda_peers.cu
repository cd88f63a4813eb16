// Times the CUDA C++ peers of scripts/bench. Build: nvcc -O2 -arch=native cuda_peers.cu
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <string>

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
    printf("%-28s %.4f ms\n", name, ms / runs);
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

__global__ void saxpy(float a, const float *x, float *y, long long n) {
    long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

template <int bytes> struct alignas(4) payload { char at[bytes]; };

// Sorts random keys, with a payload if one is given.
template <class Key, class Payload = cub::NullType> void report_sort(const std::string &name, size_t items) {
    Key *keys;
    Payload *payloads;
    void *scratch = nullptr;
    size_t scratch_bytes;
    check(cudaMalloc(&keys, 2 * items * sizeof(Key)));
    check(cudaMalloc(&payloads, 2 * items * sizeof(Payload)));
    scramble<<<items * sizeof(Key) / 8 / 128, 128>>>((unsigned long long *)keys);
    auto sort = [&] {
        using sorter = cub::DeviceRadixSort;
        if constexpr (std::is_same_v<Payload, cub::NullType>) {
            check(sorter::SortKeys(scratch, scratch_bytes, keys, keys + items, (int)items));
        } else {
            check(sorter::SortPairs(scratch, scratch_bytes, keys, keys + items, payloads, payloads + items, (int)items));
        }
    };
    sort(); // only asks for the scratch
    check(cudaMalloc(&scratch, scratch_bytes));
    report((name + " cub").c_str(), 20, sort);
    for (void *memory : {(void *)keys, (void *)payloads, scratch}) check(cudaFree(memory));
}

void report_sorts() {
    const size_t items = 1 << 24;
    report_sort<uint32_t>("sort_u32", 1 << 27);
    report_sort<uint64_t, uint32_t>("sort_pairs", 1 << 27);
    for (int power : {10, 14, 18, 20, 22, 24, 30}) report_sort<uint32_t>("sort_log2_" + std::to_string(power), 1 << power);
    report_sort<uint8_t>("sort_key_1", items);
    report_sort<uint16_t>("sort_key_2", items);
    report_sort<uint32_t>("sort_key_4", items);
    report_sort<uint64_t>("sort_key_8", items);
    report_sort<uint32_t, uint8_t>("sort_payload_1", items);
    report_sort<uint32_t, uint32_t>("sort_payload_4", items);
    report_sort<uint32_t, uint64_t>("sort_payload_8", items);
    report_sort<uint32_t, payload<16>>("sort_payload_16", items);
    report_sort<uint32_t, payload<64>>("sort_payload_64", items);
}

// The time for each of many tiny launches, as scripts/bench takes it: the median of 5 rounds.
void report_launch(const float *x, float *y) {
    const int launches = 50000;
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    double rounds[5];
    for (double &round : rounds) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < launches; i++) saxpy<<<1, 256, 0, stream>>>(2, x, y, 256);
        check(cudaStreamSynchronize(stream));
        round = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(rounds, rounds + 5);
    printf("%-28s %.2f us\n", "launch c++", rounds[2] / launches);
}

int main() {
    const int n = 1 << 28, rows = 1 << 22;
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

    report_sorts();
    report_launch(x, y);
}
