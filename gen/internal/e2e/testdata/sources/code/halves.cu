#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdint.h>

__global__ void scale_halves(int n, T a, T *x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] = float(a) * float(x[i]);
}
