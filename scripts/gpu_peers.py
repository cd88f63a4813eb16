#!/usr/bin/env python3
"""Times what a user would pick instead of kerngen, on the workloads of scripts/bench.

Needs an NVIDIA GPU, PyTorch and CuPy. Usage: gpu_peers.py [--json FILE] [WORKLOAD...]
A workload may also be a product or an attention as the sweep names them, such as gemm_float16_300x4000x512.
Each figure is the median of 20 launches between device events, after 3 warm-ups, on random data.
The floor is the workload's least traffic at the bandwidth of a device-to-device copy.
"""

import argparse
import json
import re
import statistics
from collections.abc import Callable
from functools import partial

import cupy as cp
import cupyx.scipy.ndimage as ndimage
import cupyx.scipy.sparse as sparse
import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

Run = Callable[[], object]
Workload = tuple[int, dict[str, Run]]  # least bytes moved, peers by name
N = 1 << 28


def median_ms(run: Run) -> float:
    for _ in range(3):
        run()
    times = []
    for _ in range(20):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda._sleep(300_000)  # keeps the GPU busy while Python enqueues, so its overhead is not timed
        start.record()
        run()
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return float(statistics.median(times))


def rand(*shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.randn(*shape, device="cuda").to(dtype)


def torch_peers(fn: Callable[..., object], *args: torch.Tensor) -> dict[str, Run]:
    compiled = torch.compile(fn, dynamic=False)
    return {"torch": lambda: fn(*args), "torch.compile": lambda: compiled(*args)}


def copy() -> Workload:
    x, y = rand(N), rand(N)
    return 8 * N, {"torch": lambda: y.copy_(x)}


def saxpy() -> Workload:
    x, y = rand(N), rand(N)
    cx, cy = cp.asarray(x), cp.asarray(y)
    kernel = cp.ElementwiseKernel("float32 a, float32 x", "float32 y", "y = a * x + y", "saxpy")
    return 12 * N, {"torch": lambda: y.add_(x, alpha=0.5), "cupy": lambda: kernel(0.5, cx, cy)}


def batch_saxpy() -> Workload:
    xs, ys = ([rand(8192) for _ in range(8192)] for _ in range(2))
    graph = torch.cuda.CUDAGraph()  # replayed, so that Python's walk over the lists is not timed
    with torch.cuda.graph(graph):
        torch._foreach_add_(ys, xs, alpha=0.5)
    return 12 * 8192 * 8192, {"torch": lambda: (graph.replay(), xs, ys)}


def gelu_f16() -> Workload:
    x, b = rand(N, dtype=torch.float16), rand(N, dtype=torch.float16)
    return 6 * N, torch_peers(lambda x, b: F.gelu(x + b, approximate="tanh"), x, b)


def blend_u8() -> Workload:
    x, y = (torch.randint(0, 256, (4 * N,), device="cuda", dtype=torch.uint8) for _ in range(2))
    cx, cy, out = cp.asarray(x), cp.asarray(y), cp.empty(4 * N, cp.uint8)
    kernel = cp.ElementwiseKernel("uint8 x, uint8 y", "uint8 z", "z = (3 * x + y) >> 2", "blend")
    peers = torch_peers(lambda x, y: ((3 * x.short() + y) >> 2).byte(), x, y)
    return 12 * N, peers | {"cupy": lambda: kernel(cx, cy, out)}


def total() -> Workload:
    x = rand(N)
    return 4 * N, torch_peers(lambda x: x.sum(), x) | {"cupy": cp.asarray(x).sum}


def argmax() -> Workload:
    x = rand(N)
    return 4 * N, torch_peers(lambda x: x.argmax(), x) | {"cupy": cp.asarray(x).argmax}


def sqdist() -> Workload:
    x, y = rand(N), rand(N)
    cx, cy = cp.asarray(x), cp.asarray(y)
    kernel = cp.ReductionKernel("T x, T y", "T z", "(x - y) * (x - y)", "a + b", "z = a", "0", "sqdist")
    return 8 * N, torch_peers(lambda x, y: ((x - y) ** 2).sum(), x, y) | {"cupy": lambda: kernel(cx, cy)}


def scan() -> Workload:
    x = rand(N)
    cx, out = cp.asarray(x), torch.empty_like(x)
    return 8 * N, {"torch": lambda: torch.cumsum(x, 0, out=out), "cupy": cx.cumsum}


def softmax(width: int) -> Workload:
    x = rand(N // width, width)
    return 8 * x.numel(), torch_peers(lambda x: x.softmax(1), x)


def top_k() -> Workload:
    x = rand(N)
    return 4 * N, torch_peers(lambda x: x.topk(1000), x)


def top_k_rows() -> Workload:
    x = rand(4096, 50257)
    return 4 * x.numel(), {"torch": lambda: x.topk(50)}


def nearest() -> Workload:
    queries, base = rand(1024, 128, dtype=torch.float16), rand(1 << 20, 128, dtype=torch.float16)
    return 0, {"torch": lambda: F.linear(queries, base).topk(10)}


def argsort_rows() -> Workload:
    x = rand(65536, 1000)
    return 16 * x.numel(), {"torch": lambda: x.sort()}


def cumsum_rows() -> Workload:
    x = rand(4096, 50257)
    return 8 * x.numel(), torch_peers(lambda x: x.cumsum(1), x)


def attention(dtype: torch.dtype, *shape: int) -> Workload:
    batch, queries, keys, heads, groups, width = shape
    q = rand(batch, heads, queries, width, dtype=dtype)
    k, v = (rand(batch, groups, keys, width, dtype=dtype) for _ in range(2))

    def attend(backend: SDPBackend) -> torch.Tensor:
        with sdpa_kernel(backend):
            return F.scaled_dot_product_attention(q, k, v, is_causal=queries > 1, enable_gqa=heads > groups)

    backends = {"FlashAttention-2": SDPBackend.FLASH_ATTENTION, "cuDNN": SDPBackend.CUDNN_ATTENTION}
    if dtype == torch.float32:
        backends = {"torch": SDPBackend.EFFICIENT_ATTENTION}
    return 2 * k.nbytes * (queries == 1), {name: partial(attend, backend) for name, backend in backends.items()}


def spmv() -> Workload:
    rows = 1 << 22
    lengths = (4 / torch.rand(rows, device="cuda").clamp_min(1e-6) ** 0.75).int()
    starts = F.pad(lengths.cumsum(0), (1, 0)).int()
    count = int(starts[-1])
    columns = torch.randint(0, rows, (count,), device="cuda", dtype=torch.int32)
    a = sparse.csr_matrix((cp.asarray(rand(count)), cp.asarray(columns), cp.asarray(starts)), shape=(rows, rows))
    x = cp.asarray(rand(rows))
    return 8 * count + 12 * rows, {"cusparse": lambda: a @ x}


def row_sort(width: int) -> Workload:
    x = rand(N // 4 // width, width)
    return 8 * x.numel(), torch_peers(lambda x: x.sort(1).values, x)


def batched_matmul(n: int) -> Workload:
    a, b = (rand(N // 4 // (n * n), n, n) for _ in range(2))
    peers: dict[str, Run] = {"cublas": lambda: torch.bmm(a, b)}
    if n <= 8:
        fused = torch.compile(lambda a, b: (a[..., None] * b[:, None]).sum(2), dynamic=False)
        peers["torch.compile"] = lambda: fused(a, b)
    return 12 * a.numel(), peers


def batched_solve(n: int) -> Workload:
    a, b = rand(1 << 20, n, n) + 4 * torch.eye(n, device="cuda"), rand(1 << 20, n, 1)
    return 4 * (a.numel() + 2 * b.numel()), {"torch": lambda: torch.linalg.solve_ex(a, b)}


def fft(n: int) -> Workload:
    x = torch.randn(N // 4 // n, n, device="cuda", dtype=torch.complex64)
    return 16 * x.numel(), {"cufft": lambda: torch.fft.fft(x)}


def cholesky(n: int) -> Workload:
    a = rand(N // 2 // n**2, n, n)
    definite = a @ a.mT + n * torch.eye(n, device="cuda")
    return 8 * definite.numel(), {"torch": lambda: torch.linalg.cholesky_ex(definite)}


def pad(x: torch.Tensor, radius: int) -> torch.Tensor:
    return F.pad(x[None, None], (radius,) * 4, mode="replicate")[0, 0]


def conv5x5() -> Workload:
    side = 8192
    x, w = rand(side, side), rand(5, 5)
    cx, cw, out, taps = cp.asarray(x), cp.asarray(w), cp.empty((side, side), cp.float32), w.tolist()

    def shifted(x: torch.Tensor) -> object:
        p = pad(x, 2)
        return sum(taps[i][j] * p[i : i + side, j : j + side] for i in range(5) for j in range(5))

    fused = torch.compile(shifted, dynamic=False)
    return 8 * x.numel(), {
        "torch": lambda: F.conv2d(x[None, None], w[None, None], padding=2),
        "torch.compile": lambda: fused(x),
        "cupy": lambda: ndimage.correlate(cx, cw, out, mode="nearest"),
    }


def median3x3() -> Workload:
    x = cp.asarray(rand(8192, 8192))
    out = cp.empty_like(x)
    return 8 * x.size, {"cupy": lambda: ndimage.median_filter(x, 3, output=out, mode="nearest")}


def transpose() -> Workload:
    return 8 * N, torch_peers(lambda x: x.t().contiguous(), rand(16384, 16384))


def histogram() -> Workload:
    x = torch.rand(N, device="cuda")
    cx, edges = cp.asarray(x), cp.linspace(0, 1, 257, dtype=cp.float32)
    return 4 * N, {"torch": lambda: torch.histc(x, 256, 0, 1), "cupy": lambda: cp.histogram(cx, edges)}


def sgemm() -> Workload:
    a, b = rand(4096, 4096), rand(4096, 4096)
    return 12 * a.numel(), {"cublas": lambda: a @ b}


def gemm(m: int, k: int, n: int, dtype: torch.dtype, tf32: bool = False) -> Workload:
    a, b = rand(m, k, dtype=dtype), rand(k, n, dtype=dtype)
    rows_of_b = b.t().contiguous()

    def product(right: torch.Tensor) -> object:
        torch.backends.cuda.matmul.allow_tf32 = tf32
        c = a @ right
        torch.backends.cuda.matmul.allow_tf32 = False
        return c

    peers: dict[str, Run] = {"cublas": lambda: product(b)}
    if not tf32:  # a layer may keep its weights either way round
        peers["cublas, transposed"] = lambda: product(rows_of_b.t())
    return 0, peers


def gemm_int8() -> Workload:
    x, w = (torch.randint(0, 100, (4096, 4096), device="cuda", dtype=torch.int8) for _ in range(2))
    return 0, {"cublas": lambda: torch._int_mm(x, w.t())}


def gemm_swiglu() -> Workload:
    x, gate, up = (rand(4096, 4096, dtype=torch.bfloat16) for _ in range(3))
    return 0, torch_peers(lambda x, gate, up: F.silu(F.linear(x, gate)) * F.linear(x, up), x, gate, up)


def gemv_int4() -> Workload:
    k, n = 8192, 28672
    x, scales = rand(1, k, dtype=torch.bfloat16), rand(k // 128, n, 2, dtype=torch.bfloat16)
    pairs = torch.randint(0, 256, (n, k // 2), device="cuda", dtype=torch.uint8)
    w = torch._convert_weight_to_int4pack(pairs, 8)
    return 0, {"torch": lambda: torch._weight_int4pack_mm(x, w, 128, scales)}


def pinned(up: bool) -> Workload:
    host, x = torch.randn(N // 4).pin_memory(), rand(N // 4)
    to, source = (x, host) if up else (host, x)
    return 0, {"torch": lambda: to.copy_(source, non_blocking=True)}


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "copy": copy,
    "saxpy": saxpy,
    "batch_saxpy": batch_saxpy,
    "gelu_f16": gelu_f16,
    "blend_u8": blend_u8,
    "sum": total,
    "argmax": argmax,
    "sqdist": sqdist,
    "scan": scan,
    "softmax_37": lambda: softmax(37),
    "softmax_4096": lambda: softmax(4096),
    "row_sort_16": lambda: row_sort(16),
    "argsort_rows": argsort_rows,
    "top_k_rows": top_k_rows,
    "top_k_long": top_k,
    "nearest": nearest,
    "cumsum_rows": cumsum_rows,
    "spmv": spmv,
    "attention_prefill": lambda: attention(torch.bfloat16, 4, 4096, 4096, 32, 8, 128),
    "attention_decode": lambda: attention(torch.bfloat16, 16, 1, 8192, 32, 8, 128),
    **{f"fft_{1 << bits}": partial(fft, 1 << bits) for bits in range(6, 13)},
    "cholesky_32": lambda: cholesky(32),
    "matmul_4x4": lambda: batched_matmul(4),
    "matmul_16x16": lambda: batched_matmul(16),
    "solve_6x6": lambda: batched_solve(6),
    "conv5x5": conv5x5,
    "median3x3": median3x3,
    "transpose": transpose,
    "histogram": histogram,
    "sgemm_4096": sgemm,
    "gemm_bf16": lambda: gemm(4096, 4096, 4096, torch.bfloat16),
    "gemm_odd": lambda: gemm(3001, 1537, 2049, torch.bfloat16),
    "gemm_tf32": lambda: gemm(4096, 4096, 4096, torch.float32, tf32=True),
    "gemm_int8": gemm_int8,
    "gemm_f64": lambda: gemm(4096, 4096, 4096, torch.float64),
    "gemm_decode": lambda: gemm(16, 8192, 28672, torch.bfloat16),
    "gemm_swiglu": gemm_swiglu,
    "gemv_int4": gemv_int4,
    "pinned_upload": lambda: pinned(up=True),
    "pinned_download": lambda: pinned(up=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json")
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    options = parser.parse_args()
    for name in options.workloads:
        if drawn := re.fullmatch(r"gemm_(b?float\d+)_(\d+)x(\d+)x(\d+)", name):
            m, k, n = map(int, drawn.groups()[1:])
            WORKLOADS[name] = partial(gemm, m, k, n, getattr(torch, drawn[1]))
        elif drawn := re.fullmatch(r"attention_(b?float\d+)_([\dx]+)", name):
            WORKLOADS[name] = partial(attention, getattr(torch, drawn[1]), *map(int, drawn[2].split("x")))
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False

    moved, peers = copy()
    bytes_per_ms = moved / median_ms(peers["torch"])
    print(f"{torch.cuda.get_device_name()}: copy {bytes_per_ms / 1e6:.0f} GB/s")
    results = {}
    for name in filter(WORKLOADS.__contains__, options.workloads):
        torch.compiler.reset()
        moved, peers = WORKLOADS[name]()
        row = {"floor": moved / bytes_per_ms}
        for peer, run in peers.items():
            try:
                row[peer] = median_ms(run)
            except Exception as error:  # one peer that cannot run must not lose the rest
                print(f"{name}: {peer} failed: {error!s:.200}")
        results[name] = row
        print(f"{name:14}", *(f"{peer} {ms:.3f} ms" for peer, ms in row.items()), sep="  ", flush=True)
        del peers
        cp.get_default_memory_pool().free_all_blocks()
    if options.json:
        with open(options.json, "w") as file:
            json.dump(results, file, indent=1)


if __name__ == "__main__":
    main()
