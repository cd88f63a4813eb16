__device__ int table[64];
__constant__ int step, offset;

__device__ int &cell() { return table[threadIdx.x]; }

__global__ void fill_table(int first) { cell() = first + step * threadIdx.x; }

__global__ void read_table(int *y) { y[threadIdx.x] = cell() + step + offset; }
