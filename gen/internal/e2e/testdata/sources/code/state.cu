__device__ int table[64];
__constant__ int step, offset;

__device__ int &cell() { return table[threadIdx.x]; }

__global__ void fill_table(int first) { cell() = first + step * threadIdx.x; }

__global__ void read_table(int *y) { y[threadIdx.x] = cell() + step + offset; }

__device__ int tickets;

__global__ void take_ticket(int delay, int *y) {
    for (const long long start = clock64(); clock64() - start < delay;) {}
    *y = atomicAdd(&tickets, 1);
}

__global__ void start_tickets(int first) { tickets = first; }

__global__ void count_launches(int delay, int *y) {
    static int launches;
    for (const long long start = clock64(); clock64() - start < delay;) {}
    *y = atomicAdd(&launches, 1);
}
