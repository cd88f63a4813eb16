#include "types.h"

__kernel void number_cells(int w, int h, int d, __global uint32_t *cells) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < w && y < h && z < d) cells[(z * h + y) * w + x] = CELL(x, y, z);
}

__kernel void add_bias(int n, __global const real *bias, __global real *y) {
    int i = get_global_id(0);
    if (i < n) y[i] += bias ? bias[i] : 1;
}

__kernel void sum_groups(int groups, int width, __global const int *x, __global int *sums, __local int *tile) {
    for (int i = get_local_id(0); i < width; i += get_local_size(0)) tile[i] = x[get_group_id(0) * width + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0) return;
    int sum = 0;
    for (int i = 0; i < width; i++) sum += tile[i];
    sums[get_group_id(0)] = sum;
}

__kernel void filter(int n, __global const float *x, __global float *y, __constant float *taps, real gain) {
    int i = get_global_id(0);
    if (i < n) y[i] = gain * (taps[0] * x[i] + taps[1] * x[i + 1] + taps[2] * x[i + 2]);
}

__kernel void reverse_quads(int n, __global float4 *x) {
    int i = get_global_id(0);
    if (i < n) x[i] = x[i].wzyx;
}

__kernel void greet(int n) { printf("hello %d\n", n); }
